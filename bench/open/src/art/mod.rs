//! A skeleton's art: one atlas, several, or loose images, always seen as one atlas.

mod defold;
mod index;
mod joined;
mod loose;
mod name_match;
mod search;
mod shown;
mod source;

pub use joined::{Art, atlas_text};

pub(crate) use index::ArtIndex;
pub(crate) use name_match::evident_atlas;
pub(crate) use search::Search;
pub use shown::ShownArt;
pub(crate) use source::named_art;
