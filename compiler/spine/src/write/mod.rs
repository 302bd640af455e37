//! The writer: loaded data of any version and format, as 4.3 JSON.

mod animations;
mod object;
mod setup;

use crate::SkeletonData;

impl SkeletonData {
    /// The skeleton as a Spine 4.3 JSON export, without the editor's colours, icons and visibility.
    ///
    /// Older data is translated key for key. 4.3 solves some constraints differently, so it may not pose the same.
    pub fn to_json(&self) -> serde_json::Value {
        setup::skeleton(self)
            .put("animations", animations::all(self))
            .into()
    }
}
