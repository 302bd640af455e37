//! A rung's reference frames: found on disk, or redrawn from its answer and verified against their digests.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use rigfarm_files::{Fence, FileError, OutputFolder};
use rigfarm_open::{Options, PageCache};
use rigfarm_render::frames::{
    FrameFolder, Keep, Plan, Renderer, SIDECAR_NAME, SetRecord, Sidecar, Take, frame_name,
    stage_frame_set, write_frame_set,
};
use rigfarm_render::{Backend, Camera, RASTER_RULES, RenderError, Style, View};
use rigfarm_shot::Shot;
use tempfile::TempDir;

use super::entry::Reading;
use super::{Ladder, Rung};
use crate::{BackendPool, FarmError};

/// A rung's reference rig.
pub(super) struct Answer {
    pub shot: Shot,
    /// Its 4.3 JSON, if it is Spine data.
    pub skeleton: Option<String>,
}

/// A folder that holds a rung's whole frame set.
pub(super) struct Frames {
    pub folder: PathBuf,
    _redrawn: Option<TempDir>,
}

impl Ladder {
    pub(super) fn answer(
        &self,
        rung: &Rung,
        pages: &PageCache,
    ) -> Result<Option<Answer>, FarmError> {
        let Some(source) = &rung.skeleton else {
            return Ok(None);
        };
        let atlases = rung
            .atlas
            .iter()
            .map(|atlas| self.folder.join(atlas))
            .collect();
        let options = Options {
            atlases,
            skin: rung.skin.clone(),
            ..Options::default()
        };
        let entry = Reading {
            folder: &self.folder,
            options,
            profile: None,
            pages,
            fence: Fence::default(),
        }
        .read(source)?;
        Ok(Some(Answer {
            shot: entry.opened?.shot,
            skeleton: entry.skeleton,
        }))
    }

    /// `with_sheets` also draws the contact sheets of a set that is redrawn.
    pub(super) fn frames(
        &self,
        backend: &dyn Backend,
        rung: &Rung,
        answer: Option<&Answer>,
        with_sheets: bool,
    ) -> Result<Frames, FarmError> {
        let stored = rung
            .frames
            .as_ref()
            .map(|frames| FrameFolder::root_for(&self.folder.join(frames)).to_owned());
        let sidecar_path = stored.as_ref().map(|folder| folder.join(SIDECAR_NAME));
        let sidecar = sidecar_path
            .as_deref()
            .filter(|path| path.is_file())
            .map(Sidecar::read)
            .transpose()?;
        let is_whole = |folder: &Path| {
            sidecar
                .as_ref()
                .is_none_or(|sidecar| is_on_disk(folder, sidecar))
        };
        if let Some(folder) = stored.filter(|folder| is_whole(folder)) {
            return Ok(Frames {
                folder,
                _redrawn: None,
            });
        }
        let refuse = |problem| RenderError::BadFrames {
            path: sidecar_path.clone().unwrap_or_default(),
            problem,
        };
        let shot = &answer
            .ok_or_else(|| {
                refuse(
                    "frames are missing, and the rung has no skeleton to redraw them from".into(),
                )
            })?
            .shot;
        let redrawn = tempfile::tempdir()
            .map_err(|error| FileError::Unwritable(std::env::temp_dir(), error))?;
        let keep = Keep {
            sheet: Keep::default().sheet.filter(|_| with_sheets),
            skin: rung.skin.clone(),
            ..Keep::default()
        };
        let (takes, style) = match &sidecar {
            Some(sidecar) => (
                recorded_takes(sidecar, shot).map_err(refuse)?,
                sidecar.style(),
            ),
            None => (plan(rung)?.takes(shot)?, Style::default()),
        };
        let drawn = write_frame_set(
            &Renderer::new(backend, shot, style),
            &takes,
            &keep,
            redrawn.path(),
        )?;
        sidecar
            .map_or(Ok(()), |sidecar| verify(&sidecar, &drawn))
            .map_err(refuse)?;
        Ok(Frames {
            folder: redrawn.path().to_owned(),
            _redrawn: Some(redrawn),
        })
    }

    /// Draws each rung's `frames` folder from its skeleton: the digests, the contact sheets, and with `keep-frames`
    /// the frames. Returns the folders.
    pub fn record(
        &self,
        backends: &BackendPool,
        rungs: &[&Rung],
    ) -> Result<Vec<PathBuf>, FarmError> {
        if self.is_built_in() {
            return Err(FarmError::Request(
                "only a ladder on disk can be recorded; name it with --ladder".into(),
            ));
        }
        if let Some(name) = backends.inexact() {
            return Err(FarmError::Inexact(name));
        }
        let pages = PageCache::default();
        backends.map(rungs, |backend, rung| {
            let Some((frames, answer)) = rung.frames.as_ref().zip(self.answer(rung, &pages)?)
            else {
                return Err(FarmError::Request(format!(
                    "rung {:?} needs a skeleton and a frames folder to be recorded",
                    rung.name
                )));
            };
            let folder = self.folder.join(frames);
            let output = OutputFolder::begin(&folder, "frames")?;
            let store = |name: &str, content: &mut dyn BufRead| {
                let is_frame = name
                    .rsplit_once('/')
                    .is_some_and(|(_, file)| file.starts_with('f'));
                if rung.keep_frames || !is_frame {
                    Ok(output.copy(name, content)?)
                } else {
                    Ok(())
                }
            };
            let keep = Keep {
                small: rung.keep_frames,
                skin: rung.skin.clone(),
                ..Keep::default()
            };
            stage_frame_set(
                &Renderer::new(backend, &answer.shot, Style::default()),
                &plan(rung)?.takes(&answer.shot)?,
                &keep,
                &store,
            )?;
            output.commit(SIDECAR_NAME)?;
            Ok(folder)
        })
    }
}

fn plan(rung: &Rung) -> Result<Plan, FarmError> {
    let usual = Plan::default();
    let views = rung
        .views
        .iter()
        .map(|view| view.parse())
        .collect::<Result<_, _>>();
    let views =
        views.map_err(|problem| FarmError::Request(format!("rung {:?}: {problem}", rung.name)))?;
    Ok(Plan {
        fps: rung.fps.unwrap_or(usual.fps),
        longest: rung.max.unwrap_or(usual.longest),
        views,
        ..usual
    })
}

fn is_on_disk(folder: &Path, sidecar: &Sidecar) -> bool {
    let has_frames = |set: &SetRecord| {
        set.stored_indices(sidecar.range)
            .all(|index| folder.join(&set.dir).join(frame_name(index)).is_file())
    };
    sidecar.sets.iter().all(has_frames)
}

fn recorded_takes(sidecar: &Sidecar, shot: &Shot) -> Result<Vec<Take>, String> {
    let take = |set: &SetRecord| {
        if set.digests.len() != set.stored_indices(sidecar.range).count() {
            return Err(format!(
                "frames of {:?} are missing, and it lacks the digests to verify a redraw against",
                set.dir
            ));
        }
        let find = |name: &String| {
            shot.find_animation(name)
                .ok_or_else(|| format!("the rung's skeleton has no animation {name:?}"))
        };
        Ok(Take {
            dir: set.dir.clone(),
            animation: set.animation.as_ref().map(find).transpose()?,
            fps: set.fps,
            sampled: set.sampled,
            camera: Camera {
                viewport: set.viewport.unwrap_or(sidecar.viewport),
                view: set.view.unwrap_or(View::FRONT),
            },
        })
    };
    sidecar.sets.iter().map(take).collect()
}

fn verify(recorded: &Sidecar, drawn: &Sidecar) -> Result<(), String> {
    for set in &recorded.sets {
        let redrawn = drawn
            .sets
            .iter()
            .find(|other| other.dir == set.dir)
            .map_or(&[][..], |other| &other.digests);
        if let Some((index, _)) = set
            .stored_indices(recorded.range)
            .zip(&set.digests)
            .find(|&(index, digest)| redrawn.get(index) != Some(digest))
        {
            let cause = match recorded.raster_rules {
                Some(..=RASTER_RULES) => {
                    "the skeleton or its art has changed since it was recorded"
                }
                _ => "it was recorded under other raster rules",
            };
            return Err(format!(
                "frame {index} of {:?} is redrawn with another digest: {cause}; `ladder --record` takes the new frames",
                set.dir
            ));
        }
    }
    Ok(())
}
