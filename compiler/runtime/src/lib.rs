//! Poses Spine skeletons of versions 3.8 to 4.3, each by its own version's rules. It does no I/O and draws nothing, and
//! the same input gives the same bits on every machine.
//!
//! | Type | What it is |
//! |---|---|
//! | [`Rig`] | a skeleton file, ready to pose; immutable and shared |
//! | [`SkinSet`] | a rig in one or more skins; immutable and shared |
//! | [`Skeleton`] | one instance: seek it, edit its bones, update it, read it |
//! | [`Mixer`] | tracks, crossfades and events, applied to a skeleton |
//! | [`Drawable`] | a skin set with its atlas: static meshes, and a draw list for each frame |
//! | [`Player`], [`shot`] | playing at a fixed rate, and as rigfarm's Shot |
//!
//! ```
//! use rigfarm_runtime::{Cue, Mixer, SkinSet, Physics, Rig, Skeleton};
//! use rigfarm_spine::SkeletonData;
//!
//! let text = r#"{"skeleton": {"spine": "4.3"}, "bones": [{"name": "root"}], "animations": {
//!     "left": {"bones": {"root": {"translate": [{"x": -10}]}}},
//!     "right": {"bones": {"root": {"translate": [{"x": 30}]}}}}}"#;
//! let rig = Rig::new(SkeletonData::from_json(text, "dot.json")?)?;
//! let mut skeleton = Skeleton::new(&SkinSet::new(&rig, &[]));
//!
//! let mut mixer = Mixer::default();
//! mixer.play(0, Cue::new(rig.animation("left")?));
//! mixer.play(0, Cue { fade: 1.0, ..Cue::new(rig.animation("right")?) });
//! mixer.advance(&rig, 0.5);
//! mixer.apply(&mut skeleton);
//! skeleton.update(0.5, Physics::Update);
//!
//! let [.., x, y] = skeleton.world(rig.data().find_bone("root").unwrap()).unwrap();
//! assert_eq!([x, y], [10.0, 0.0]);
//! # Ok::<(), rigfarm_runtime::RuntimeError>(())
//! ```

mod apply;
mod drawable;
mod error;
mod held_frame;
mod keys;
mod markers;
mod math;
mod mixer;
mod player;
mod playlist;
mod rig;
mod rules;
mod schedule;
mod skeleton;
mod skin_set;
mod solve;
mod state;

pub use drawable::{Drawable, MAX_SCENE_NUMBERS, missing_regions, page_filters};
pub use error::RuntimeError;
pub use mixer::{Cue, Mixer};
pub use player::{Player, shot};
pub use playlist::{Playlist, Take, split_names};
pub use rig::Rig;
pub use skeleton::{Fired, Skeleton};
pub use skin_set::SkinSet;
pub use solve::Physics;
pub use state::SlotPose;
