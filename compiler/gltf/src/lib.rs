//! Reads, poses and writes glTF 2.0 for rigfarm.
//!
//! [`Model::open`] checks every index and count once, so nothing after it can fail on geometry. A model then becomes a
//! [`rigfarm_shot::Shot`] to draw, a [`Sample`] or an [`Inventory`] to print, or a GLB again.
//!
//! ```no_run
//! let model = rigfarm_gltf::Model::open("fox.glb".as_ref())?;
//! let mut posture = rigfarm_gltf::NodePoses::default();
//! model.pose(model.find_animation("Walk"), 0.25, &mut posture);
//! println!("{}", posture.worlds[0].translation);
//! # Ok::<(), rigfarm_gltf::GltfError>(())
//! ```
//!
//! Internal to rigfarm: use the `rigfarm` crate.

mod accessor;
mod animation;
mod armature;
mod builder;
mod channels;
mod compression;
mod container;
mod contents;
mod document;
mod error;
mod extensions;
mod inventory;
mod ktx2;
mod lending;
pub mod limits;
mod material;
mod mesh;
mod mixer;
mod model;
mod node;
mod palette;
mod pieces;
mod sample;
mod scene;
mod shot;
mod surface;
mod target;
mod uri;
mod wording;
mod write;

pub use animation::{Animation, Channel};
pub use builder::{GlbBuilder, Usage};
pub use container::is_gltf;
pub use contents::{Contents, Keys};
pub use document::Interpolation;
pub use error::{GltfError, Problem};
pub use inventory::Inventory;
pub use lending::Outline;
pub use mixer::{Step, Take};
pub use model::{Model, NodePoses};
pub use node::{Node, Transform};
pub use sample::Sample;
pub use shot::Dressed;
