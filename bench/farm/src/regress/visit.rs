//! One rig of a regression run: every skin and animation of it, against what was accepted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use rigfarm_open::{Candidate, FoundRig, Opened, Options, Playlist, Settings};
use rigfarm_render::frames::{Poses, Renderer, Take, fit_viewport};
use rigfarm_render::{Backend, Camera, RenderError, Style, View, Viewport};

use super::RegressRequest;
use super::baseline::{AcceptedCase, Drawn, Writer};
use super::case::Case;

use super::diagnosis::Changed;
use super::film::{Film, shoot};
use super::outcome::{Gallery, Row, Status};
use super::prune::NOT_ASKED_FOR;
use super::signature::{Cause, Kind, Signer};
use crate::FarmError;
use crate::error::{ErrorRow, contained};
use crate::evidence::Evidence;
use crate::shared_pages::SharedPages;

/// Pixels of each side of one result that go on the page: 64 frames at the usual size.
pub(super) const PICTURED_PIXELS: usize = 64 * 256 * 256;

pub(super) struct Visit<'a> {
    pub name: &'a str,
    pub settings: Settings,
    /// The rig's part of the baseline, by [`Case::key`].
    pub accepted: BTreeMap<String, &'a AcceptedCase>,
    pub request: &'a RegressRequest,
    pub backend: &'a dyn Backend,
    pub pages: &'a SharedPages,
    pub writer: Option<&'a Writer>,
    pub gallery: &'a Mutex<Gallery>,
}

/// One result.
pub(super) struct Visited {
    pub row: Row,
    /// The entry to set in the baseline, or with `None` to remove from it.
    pub change: Option<(Case, Option<AcceptedCase>)>,
    /// Whether it is known to draw nothing.
    is_blank: bool,
}

impl From<Row> for Visited {
    fn from(row: Row) -> Self {
        Self {
            row,
            change: None,
            is_blank: false,
        }
    }
}

/// The rig in one skin, playing its animations or one transition.
struct Look<'a> {
    renderer: Renderer<'a>,
    signer: Signer<'a>,
    /// For each view, the box that holds every pose; `None` if nothing is drawn. An unchanged run never needs it.
    boxes: Vec<(View, OnceLock<Option<Viewport>>)>,
}

impl Look<'_> {
    fn fitted(&self, case: &Case) -> Result<Option<Viewport>, RenderError> {
        let view = case.view.unwrap_or(View::FRONT);
        let known = self
            .boxes
            .iter()
            .find(|(own, _)| *own == view)
            .map(|(_, known)| known);
        // No lock is held while fitting, which itself uses the thread pool.
        let found = match known.and_then(OnceLock::get) {
            Some(&found) => found,
            None => match fit_viewport(self.renderer.shot, view, case.size) {
                Err(RenderError::NothingToDraw) => None,
                fitted => Some(fitted?),
            },
        };
        known.inspect(|known| _ = known.set(found));
        found
            .map(
                |Viewport {
                     x,
                     y,
                     width,
                     height,
                     ..
                 }| Viewport::of_box([x, y, width, height], case.size),
            )
            .transpose()
    }

    fn shoot(
        &self,
        case: &Case,
        animation: Option<usize>,
        viewport: Viewport,
    ) -> Result<(Take, Film), RenderError> {
        let take = Take {
            dir: rigfarm_files::portable_name(
                &case.take_name(),
                &["frames.json".into(), "slots.json".into()],
            ),
            animation,
            fps: case.fps,
            sampled: Poses::new(self.renderer.shot, animation, case.fps, 0.0)?.count(),
            camera: Camera {
                viewport,
                view: case.view.unwrap_or(View::FRONT),
            },
        };
        shoot(&self.renderer, &take).map(|film| (take, film))
    }

    fn shoot_fitted(
        &self,
        case: &Case,
        animation: Option<usize>,
    ) -> Result<Option<(Take, Film)>, RenderError> {
        self.fitted(case)?
            .map(|viewport| self.shoot(case, animation, viewport))
            .transpose()
    }
}

impl Visit<'_> {
    pub fn rig(&self, subject: Option<&FoundRig>) -> Result<Vec<Visited>, FarmError> {
        let Some(subject) = subject else {
            return Ok(self
                .accepted
                .values()
                .map(|entry| self.missing(entry, "the rig is gone"))
                .collect());
        };
        let options = Options {
            atlases: subject.atlases_of(&self.settings),
            pma: self.settings.pma,
            ..Options::default()
        };
        let candidate = match contained(|| Ok(subject.read()?))? {
            Ok(read) => read,
            Err(trouble) => return Ok(vec![Row::broken(self.name, trouble).into()]),
        };
        let mut visited = Vec::<Visited>::new();
        let mut unseen = self.accepted.clone();
        let looks = self.looks(&candidate, options);
        for options in &looks {
            let skin = &options.skin;
            let transition = &options.playlist.play;
            match contained(|| self.pages.open(&candidate, options))? {
                Ok(opened) => {
                    let cases = self.cases(&opened, options);
                    cases
                        .iter()
                        .for_each(|(case, _)| _ = unseen.remove(&case.key()));
                    visited.extend(self.look(&opened, &cases)?);
                }
                Err(trouble) => {
                    // What could not be looked for is not known to be missing.
                    unseen.retain(|_, AcceptedCase { case, .. }| {
                        case.skin != *skin
                            || transition
                                .as_ref()
                                .is_some_and(|_| case.animation != *transition)
                    });
                    if !visited
                        .iter()
                        .any(|earlier| earlier.row.error.as_ref() == Some(&trouble))
                    {
                        let parts = [
                            Some(self.name),
                            skin.as_deref().or(transition.as_ref().map(|_| "default")),
                            transition.as_deref(),
                        ];
                        let name = parts.into_iter().flatten().collect::<Vec<_>>().join(":");
                        let mut row = Row::broken(self.name, trouble);
                        row.name = name;
                        row.skin = skin.clone();
                        row.animation = transition.clone();
                        visited.push(row.into());
                    }
                }
            }
        }
        if visited.iter().all(|one| one.is_blank) {
            let trouble = ErrorRow {
                code: "nothing-to-draw".into(),
                message: "nothing is drawn in any skin or animation".into(),
            };
            return Ok(vec![Row::broken(self.name, trouble).into()]);
        }
        let animations: BTreeSet<Option<String>> = visited
            .iter()
            .map(|one| one.row.animation.clone())
            .collect();
        visited.extend(unseen.into_values().map(|entry| {
            let is_worn = looks.iter().any(|options| options.skin == entry.case.skin);
            let is_owned = entry
                .case
                .skin
                .as_ref()
                .is_none_or(|skin| candidate.skins().contains(skin));
            let reason = match (
                is_worn || is_owned,
                animations.contains(&entry.case.animation),
            ) {
                (false, _) => "the skin is gone",
                (_, false) => "the animation is gone",
                _ => NOT_ASKED_FOR,
            };
            self.missing(entry, reason)
        }));
        Ok(visited)
    }

    fn missing(&self, entry: &AcceptedCase, reason: &str) -> Visited {
        let mut row = Row::new(&entry.case, Status::Missing, reason);
        row.accepted = self.request.prunes(&row.name);
        Visited {
            change: row.accepted.then(|| (entry.case.clone(), None)),
            ..row.into()
        }
    }

    /// Each skin with its animations, and with each transition.
    fn looks(&self, candidate: &Candidate, base: Options) -> Vec<Options> {
        let Candidate::Spine(rig) = candidate else {
            return vec![Options::default()];
        };
        let Settings {
            skins,
            max_skins,
            transitions,
            mix,
            ..
        } = &self.settings;
        let every = || {
            ["default".to_owned()]
                .into_iter()
                .chain(rig.skins().into_iter().take(*max_skins))
                .collect()
        };
        let transitions = transitions
            .iter()
            .filter(|steps| rig.data().find_animation(steps).is_none());
        let playlists = transitions.map(|steps| Playlist {
            play: Some(steps.clone()),
            mix: *mix,
            overlays: Vec::new(),
        });
        let playlists: Vec<Playlist> = [Playlist::default()].into_iter().chain(playlists).collect();
        let mut looks = Vec::new();
        for skin in skins.clone().unwrap_or_else(every) {
            let skin = Some(skin).filter(|skin| skin != "default");
            looks.extend(playlists.iter().map(|playlist| Options {
                skin: skin.clone(),
                playlist: playlist.clone(),
                ..base.clone()
            }));
        }
        looks
    }

    /// Each case, with the index of its animation.
    fn cases(&self, opened: &Opened, options: &Options) -> Vec<(Case, Option<usize>)> {
        let all = opened.shot.source().animations();
        let animations: Vec<Option<usize>> = if all.is_empty() {
            vec![None]
        } else {
            (0..all.len()).map(Some).collect()
        };
        let is_flat = opened.shot.scene().space == rigfarm_shot::Space::Flat;
        let mut cases = Vec::new();
        for &view in if is_flat {
            &[View::FRONT][..]
        } else {
            &self.settings.views
        } {
            for (&fps, &size) in self
                .settings
                .rates
                .iter()
                .flat_map(|fps| self.settings.sizes.iter().map(move |size| (fps, size)))
            {
                cases.extend(animations.iter().map(|&index| {
                    let animation = index.map(|at| all[at].name.clone());
                    let view = Some(view).filter(|&view| view != View::FRONT);
                    (
                        Case {
                            rig: self.name.to_owned(),
                            skin: options.skin.clone(),
                            animation,
                            fps,
                            size,
                            view,
                        },
                        index,
                    )
                }));
            }
        }
        cases
    }

    fn look(
        &self,
        opened: &Opened,
        cases: &[(Case, Option<usize>)],
    ) -> Result<Vec<Visited>, FarmError> {
        let views = self.settings.views.iter().copied().chain([View::FRONT]);
        let look = Look {
            // `rigfarm-baseline/1` holds frames of raster rules 1.
            renderer: Renderer::new(
                self.backend,
                &opened.shot,
                Style {
                    raster_rules: 1,
                    ..Style::default()
                },
            ),
            signer: Signer::new(opened),
            boxes: views.map(|view| (view, OnceLock::new())).collect(),
        };
        for (case, _) in cases.iter().filter(|(case, _)| self.drawn(case).is_none()) {
            // Fitted once here, and not by every thread at once. Each case that needs a box meets any error again.
            if contained(|| Ok(look.fitted(case)?))?.is_err() {
                break;
            }
        }
        let visit = |(case, animation): &(Case, Option<usize>)| {
            Ok(
                contained(|| self.case(&look, case, *animation))?.unwrap_or_else(|trouble| {
                    let mut row = Row::new(case, Status::Error, &trouble.message);
                    row.error = Some(trouble);
                    row.into()
                }),
            )
        };
        cases.par_iter().map(visit).collect()
    }

    fn drawn(&self, case: &Case) -> Option<&Drawn> {
        self.accepted.get(&case.key())?.drawn.as_ref()
    }

    fn case(
        &self,
        look: &Look<'_>,
        case: &Case,
        animation: Option<usize>,
    ) -> Result<Visited, FarmError> {
        let is_known = self.accepted.contains_key(&case.key());
        let old = self.drawn(case);
        let shot = match old {
            Some(old) => Some(look.shoot(case, animation, old.viewport)?),
            None => look.shoot_fitted(case, animation)?,
        };
        let digest = shot.as_ref().and_then(|(_, film)| film.digest);
        let outside = shot.iter().flat_map(|(_, film)| &film.outside);
        let strays: Vec<String> = outside
            .filter(|slot| old.is_some_and(|old| !old.outside.contains(slot)))
            .cloned()
            .collect();
        let is_blank = digest.is_none() && strays.is_empty();
        let remark = if is_blank { "it draws nothing" } else { "" };
        if is_known && digest == old.map(|old| old.digest) && strays.is_empty() {
            return Ok(Visited {
                is_blank,
                ..Row::new(case, Status::Unchanged, remark).into()
            });
        }
        let mut row = match is_known {
            true => Row::new(case, Status::Changed, ""),
            false => Row::new(
                case,
                Status::New,
                [self.novelty(case), remark].join(if is_blank { ", and " } else { "" }),
            ),
        };
        if is_known && (is_blank || old.is_none()) {
            row.causes.push(Cause::new(Kind::Blank, Vec::new()));
            row.message = (if is_blank {
                "it now draws nothing"
            } else {
                "it drew nothing before"
            })
            .into();
        }
        if let Some(writer) = self.writer.filter(|_| self.request.accepts(&row.name)) {
            // The viewport stays for as long as it holds the rig.
            let shot = if strays.is_empty() {
                shot
            } else {
                look.shoot_fitted(case, animation)?
            };
            let entry = AcceptedCase {
                case: case.clone(),
                drawn: shot
                    .map(|shot| store(writer, look, case, shot))
                    .transpose()?
                    .flatten(),
            };
            row.accepted = true;
            return Ok(Visited {
                row,
                change: Some((case.clone(), Some(entry))),
                is_blank,
            });
        }
        match (shot.filter(|_| !is_blank), old) {
            (Some((take, _)), Some(old)) => {
                let folder = self.request.baseline.join(&old.folder);
                let changed = Changed {
                    renderer: &look.renderer,
                    signer: &look.signer,
                    take: &take,
                    case,
                    old,
                    folder: &folder,
                    strays,
                };
                changed.diagnose(&mut row, self.settings.tolerance, |row, evidence| {
                    self.picture(row, evidence)
                })?;
            }
            (Some((take, _)), None) => self.picture(&row, &|| {
                Evidence::of_take(&look.renderer, &take, "new", PICTURED_PIXELS)
            })?,
            (None, _) => {}
        }
        Ok(Visited {
            is_blank,
            ..row.into()
        })
    }

    fn novelty(&self, case: &Case) -> &'static str {
        let has = |is_alike: &dyn Fn(&Case) -> bool| {
            self.accepted.values().any(|entry| is_alike(&entry.case))
        };
        match (
            has(&|old| old.skin == case.skin),
            has(&|old| old.animation == case.animation),
        ) {
            _ if self.accepted.is_empty() => "the rig is new",
            (false, _) => "the skin is new",
            (_, false) => "the animation is new",
            _ => "the settings now ask for it",
        }
    }

    /// Draws a result's pictures, if it is among the worst so far.
    fn picture(
        &self,
        row: &Row,
        draw: &dyn Fn() -> Result<Evidence, FarmError>,
    ) -> Result<(), FarmError> {
        let gallery = || self.gallery.lock().unwrap_or_else(PoisonError::into_inner);
        if gallery().has_room_for(row) {
            let evidence = draw()?;
            gallery().add(row.clone(), evidence);
        }
        Ok(())
    }
}

fn store(
    writer: &Writer,
    look: &Look<'_>,
    case: &Case,
    (take, film): (Take, Film),
) -> Result<Option<Drawn>, FarmError> {
    let Some(digest) = film.digest else {
        return Ok(None);
    };
    let folder = writer.store(
        case,
        &look.renderer,
        &take,
        digest,
        &look.signer.sign(&take, take.sampled)?,
    )?;
    Ok(Some(Drawn {
        digest,
        frames: take.sampled,
        viewport: take.camera.viewport,
        outside: film.outside,
        folder,
    }))
}
