//! What a regression run is asked to do.

use std::path::PathBuf;

use rigfarm_open::Pattern;

use crate::typed::{flag, path_word};

/// What a regression run is asked to do.
#[derive(Clone, Debug, Default)]
pub struct RegressRequest {
    /// The folder of rigs.
    pub assets: PathBuf,
    /// The baseline's folder, which need not exist yet; or a plain folder of rigs, which is only read.
    pub baseline: PathBuf,
    /// The settings, in place of the nearest `rigfarm.toml`.
    pub config: Option<PathBuf>,
    /// Frames a second, in place of the settings' rate for all rigs.
    pub fps: Option<f64>,
    /// Pixels on the frame's longer side, likewise.
    pub size: Option<u32>,
    /// How many skins of each rig to draw, `default` apart, likewise.
    pub max_skins: Option<usize>,
    /// Take the new and changed results that any of these name into the baseline.
    pub accept: Vec<Pattern>,
    /// Remove what is missing from the baseline: all of it, or with `accept` what that names.
    pub prune: bool,
    /// Draw every accepted animation, and verify its digest.
    pub redraw: bool,
}

impl RegressRequest {
    /// The words of the command that makes this comparison again.
    pub(crate) fn command(&self) -> Vec<String> {
        let flags = [
            flag("baseline", Some(path_word(&self.baseline, "BASELINE_DIR"))),
            flag(
                "config",
                self.config
                    .as_ref()
                    .map(|path| path_word(path, "SETTINGS_FILE")),
            ),
            flag("fps", self.fps),
            flag("max", self.size),
            flag("max-skins", self.max_skins),
        ];
        let start = [
            "rigfarm".into(),
            "regress".into(),
            path_word(&self.assets, "ASSET_DIR"),
        ];
        start
            .into_iter()
            .chain(flags.into_iter().flatten())
            .collect()
    }

    pub(crate) fn accepts_everything(&self) -> bool {
        self.accept.iter().any(Pattern::is_everything)
    }

    pub(crate) fn changes_baseline(&self) -> bool {
        self.prune || !self.accept.is_empty()
    }
}
