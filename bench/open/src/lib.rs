//! Finding rigs and opening them. Internal to rigfarm: use the `rigfarm` crate.
//!
//! A [`Finder`] gives the [`Project`] under a folder, or the one [`FoundRig`] that a path stands for. That is read as a
//! [`Candidate`], which is [`Opened`] in a skin, with the [`Art`] that its project has for it.

mod art;
mod bodies;
mod candidate;
mod classify;
mod compared;
mod error;
mod file;
mod find;
mod found;
mod gate_art;
mod gltf;
mod inventory;
mod names;
mod opened;
mod options;
mod pages;
mod pattern;
mod precedents;
mod project_inventory;
mod retexture;
mod root;
mod sample;
mod settings;
mod specs;
mod spine;
mod walk;
mod whole_skin;

pub use rigfarm_runtime::Playlist;
pub use rigfarm_spine::Warning;

pub use crate::art::{Art, ShownArt, atlas_text};
pub use crate::candidate::Candidate;
pub use crate::classify::is_refused_link;
pub use crate::compared::Compared;
pub use crate::error::{OpenError, RIG_KINDS};
pub use crate::file::{InputFile, Role};
pub use crate::find::{Finder, PassedOver, Project, rigs_directly_in};
pub use crate::found::FoundRig;
pub use crate::gate_art::GateArt;
pub use crate::gltf::{ModelFile, ModelRig};
pub use crate::inventory::Inventory;
pub use crate::names::{is_image_name, rig_stem, slashed};
pub use crate::opened::Opened;
pub use crate::options::Options;
pub use crate::pages::PageCache;
pub use crate::pattern::Pattern;
pub use crate::precedents::Precedents;
pub use crate::project_inventory::{ProjectInventory, RigFacts};
pub use crate::retexture::Retextured;
pub use crate::root::SETTINGS_FILE;
pub use crate::sample::{MAX_SAMPLE_FRAMES, Sample};
pub use crate::settings::{
    Settings, SettingsFile, Tolerance, USUAL_FPS, USUAL_SIZE, parse_background,
};
pub use crate::specs::specs_at;
pub use crate::spine::SpineRig;

/// Finds the rig that a path stands for, reads it and makes it ready to draw.
pub fn open(
    path: &std::path::Path,
    options: &Options,
    pages: &PageCache,
) -> Result<Opened, OpenError> {
    let found = Finder::default().rig(path)?;
    let candidate = found.read()?;
    candidate.open(&found.complete(options, &candidate)?, pages)
}
