//! The arguments that name a candidate and say how to dress and play it. Commands flatten them in.

use std::path::{Path, PathBuf};

use rigfarm::{Error, Look, OpenOptions, Playlist};

/// `CANDIDATE` or `--candidate`.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct CandidatePath {
    /// A Spine export, a glTF model or a rig spec; or a folder with a build, specs or one rig
    #[arg(id = "candidate_path", value_name = "CANDIDATE")]
    plain: Option<PathBuf>,
    /// The same, as a flag
    #[arg(long, value_name = "PATH", conflicts_with = "candidate_path")]
    candidate: Option<PathBuf>,
}

/// Where a rig's settings and art are, if not where a search finds them.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct ArtArgs {
    /// The settings [default: the nearest rigfarm.toml, in the folder or above it]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// An atlas or a folder of loose images, in place of the nearest that has the skeleton's regions; may be repeated
    #[arg(long, value_name = "PATH", help_heading = HEADING)]
    pub atlas: Vec<PathBuf>,
}

/// How a candidate is dressed and played.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct LookArgs {
    #[command(flatten)]
    pub art: ArtArgs,
    /// The skin to wear, or several as a+b
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    pub skin: Option<String>,
    /// Draw only these slots; of a glTF model, these nodes or meshes
    #[arg(long, value_name = "A,B", conflicts_with = "hide", help_heading = HEADING)]
    pub slot: Vec<String>,
    /// Leave out these slots, nodes or meshes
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
    /// Also play the animations of these glTF files, or of the folders that hold them, bound by joint name
    #[arg(long, value_name = "PATH", num_args = 1.., help_heading = HEADING)]
    pub clips: Vec<PathBuf>,
    /// The scene of a glTF model, by name or index [default: the file's own choice]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    pub scene: Option<String>,
}

const HEADING: &str = "Dressing and playing";

impl CandidatePath {
    /// The path, if either form was given.
    pub fn given(&self) -> Option<&Path> {
        self.plain.as_deref().or(self.candidate.as_deref())
    }

    pub fn path(&self) -> Result<&Path, Error> {
        self.given().ok_or_else(|| {
            Error::usage(
                "name a candidate: a Spine export, a glTF model, a rig spec, or the folder of one",
            )
        })
    }
}

impl ArtArgs {
    pub fn open_options(&self) -> OpenOptions {
        OpenOptions {
            settings: self.config.clone(),
        }
    }

    pub fn look(&self) -> Look {
        Look {
            atlases: self.atlas.clone(),
            ..Look::default()
        }
    }
}

impl LookArgs {
    pub fn look(&self) -> Result<Look, Error> {
        if self.mix.is_some() && self.play.is_none() && self.overlay.is_empty() {
            return Err(Error::usage(
                "--mix sets the crossfade between the steps of --play or --overlay; give one of those",
            ));
        }
        Ok(Look {
            skin: self.skin.clone(),
            slots: self.slot.clone(),
            hide: self.hide.clone(),
            playlist: Playlist {
                play: self.play.clone(),
                mix: self.mix.unwrap_or(0.0),
                overlays: self.overlay.clone(),
            },
            pma: self.pma,
            clips: self.clips.clone(),
            scene: self.scene.clone(),
            ..self.art.look()
        })
    }
}
