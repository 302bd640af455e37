//! The arguments that name a candidate and say how to dress and play it. Commands flatten them in.

use std::path::{Path, PathBuf};

use rigfarm_open::{Candidate, OpenError, Opened, Options, PageCache, Playlist};

use crate::console;
use crate::failure::{Exit, Failure};

/// `CANDIDATE` or `--candidate`, with its options.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct CandidateArgs {
    #[command(flatten)]
    pub named: CandidatePath,
    #[command(flatten)]
    pub look: LookArgs,
}

/// `CANDIDATE` or `--candidate` alone.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct CandidatePath {
    /// A build folder, a Spine .json or .skel, or a .glb or .gltf
    #[arg(id = "candidate_path", value_name = "CANDIDATE")]
    plain: Option<PathBuf>,
    /// The same, as a flag
    #[arg(long, value_name = "PATH", conflicts_with = "candidate_path")]
    candidate: Option<PathBuf>,
}

/// The options alone, for commands that name their candidates in another way.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct LookArgs {
    /// The atlas, if it is not the evident one beside the skeleton
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub atlas: Option<PathBuf>,
    /// The skin to wear, or several as a+b
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    pub skin: Option<String>,
    /// Draw only these slots
    #[arg(long, value_name = "A,B", conflicts_with = "hide", help_heading = HEADING)]
    pub slot: Vec<String>,
    /// Leave out these slots
    #[arg(long, value_name = "A,B", help_heading = HEADING)]
    pub hide: Vec<String>,
    /// Play animations one after another, as in walk:2s,run. A step takes the options :1.5s (repeat for that long),
    /// :loop, :once, :60% and :add; `none` plays nothing
    #[arg(long, value_name = "STEPS", help_heading = HEADING)]
    pub play: Option<String>,
    /// Seconds of crossfade between steps [default: 0]
    #[arg(long, value_name = "SECONDS", help_heading = HEADING)]
    pub mix: Option<f64>,
    /// Play steps on a track above the others, as in aim:60%; may be repeated
    #[arg(long, value_name = "STEPS", help_heading = HEADING)]
    pub overlay: Vec<String>,
    /// Take pages as premultiplied, or with =false as straight, whatever the atlas says
    #[arg(long, value_name = "BOOL", help_heading = HEADING)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub pma: Option<bool>,
}

const HEADING: &str = "Spine candidates";

impl CandidatePath {
    /// The path, if either form was given.
    pub fn given(&self) -> Option<&Path> {
        self.plain.as_deref().or(self.candidate.as_deref())
    }

    pub fn path(&self) -> Result<&Path, Failure> {
        self.given().ok_or_else(|| {
            Failure::usage("name a candidate: a build folder, a .json or .skel, or a .glb or .gltf")
        })
    }

    pub fn read(&self) -> Result<Candidate, Failure> {
        Ok(Candidate::read(self.path()?)?)
    }
}

impl LookArgs {
    pub fn options(&self) -> Options {
        Options {
            atlas: self.atlas.clone(),
            skin: self.skin.clone(),
            slots: self.slot.clone(),
            hide: self.hide.clone(),
            playlist: Playlist {
                play: self.play.clone(),
                mix: self.mix.unwrap_or(0.0),
                overlays: self.overlay.clone(),
            },
            pma: self.pma,
        }
    }

    /// Makes a candidate ready to draw, and prints its warnings.
    pub fn open(&self, candidate: &Candidate) -> Result<Opened, Failure> {
        if self.mix.is_some() && self.play.is_none() && self.overlay.is_empty() {
            return Err(Failure::usage(
                "--mix sets the crossfade between the steps of --play or --overlay; give one of those",
            ));
        }
        let opened = candidate.open(&self.options(), &PageCache::default())?;
        opened.warnings.iter().for_each(|warning| {
            console::warn(format_args!("{}: {warning}", opened.path.display()))
        });
        Ok(opened)
    }
}

impl From<OpenError> for Failure {
    fn from(error: OpenError) -> Self {
        Self::new(
            if error.is_usage() {
                Exit::Usage
            } else {
                Exit::Refused
            },
            error.code(),
            &error,
        )
    }
}
