//! Why a skeleton cannot be posed or drawn.

use rigfarm_files::did_you_mean;
use rigfarm_shot::SceneError;
use rigfarm_spine::SpineError;

/// Why a skeleton cannot be posed or drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RuntimeError {
    /// The data contradicts itself.
    #[error(transparent)]
    Data(#[from] SpineError),
    /// A skin, bone, slot or animation was asked for by a name that nothing has.
    #[error("there is no {kind} {name:?}{hint}")]
    UnknownName {
        /// `skin`, `bone`, `slot`, `attachment` or `animation`; of a glTF model also `scene` and `node or mesh`.
        kind: &'static str,
        /// The name asked for.
        name: String,
        /// The nearest names, or else the first few.
        hint: String,
    },
    /// A list of animations to play is malformed.
    #[error("{0}")]
    Playlist(String),
    /// The atlas lacks an attachment's image.
    #[error("{attachment} needs the region {region:?}, which the atlas does not have{hint}")]
    MissingRegion {
        /// The attachment, with its slot and skin.
        attachment: String,
        /// The name looked for.
        region: String,
        /// The nearest names.
        hint: String,
    },
    /// Its meshes, with a copy for each link and sequence frame, hold more than [`crate::MAX_SCENE_NUMBERS`].
    #[error(
        "its meshes hold over {} influences and triangles, which is the limit",
        crate::MAX_SCENE_NUMBERS
    )]
    TooLarge,
    /// A mesh has a number that cannot be drawn.
    #[error(transparent)]
    Scene(#[from] SceneError),
}

impl RuntimeError {
    /// A name for the kind of trouble that never changes.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Data(error) => error.code(),
            Self::UnknownName { kind: "skin", .. } => "unknown-skin",
            Self::UnknownName {
                kind: "attachment", ..
            } => "unknown-attachment",
            Self::UnknownName { kind: "bone", .. } => "unknown-bone",
            Self::UnknownName { kind: "slot", .. } => "unknown-slot",
            Self::UnknownName {
                kind: "node or mesh",
                ..
            } => "unknown-slot",
            Self::UnknownName { kind: "scene", .. } => "unknown-scene",
            Self::UnknownName { .. } => "unknown-animation",
            Self::Playlist(_) => "bad-play-list",
            Self::MissingRegion { .. } => "missing-region",
            Self::TooLarge => "spine-limit",
            Self::Scene(_) => "spine-invalid",
        }
    }

    /// The error for a name that is not among `known`.
    pub fn unknown<'a>(
        kind: &'static str,
        name: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Self {
        const LISTED: usize = 40;
        let mut hint = did_you_mean(name, known.clone());
        if hint.is_empty() {
            let listed: Vec<String> = known
                .clone()
                .take(LISTED)
                .map(|name| format!("{name:?}"))
                .collect();
            hint = match known.count() {
                0 => "; the file has none".to_owned(),
                1..=LISTED => format!("; it has {}", listed.join(", ")),
                count => format!("; it has {} and {} more", listed.join(", "), count - LISTED),
            };
        }
        Self::UnknownName {
            kind,
            name: name.to_owned(),
            hint,
        }
    }
}
