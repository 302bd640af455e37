//! Measuring one animation of two versions of a rig.

use std::collections::BTreeSet;

use rigfarm_compare::{self as compare, Move, Nature, Ruler};
use rigfarm_render::{Camera, RenderError, Viewport};
use rigfarm_shot::{Scene, Space};

use super::concern::{Concern, attachments_of, may_show};
use super::framing::{box_for_both, views};
use super::moments::{Moment, Track, moments};
use super::pictures::{FrameError, Stage};
use super::poses::{Scenes, Tally};
use crate::regress::baseline::record::Entry;
use crate::regress::case::Case;
use crate::regress::cause::{Cause, Kind};
use crate::regress::film::Projector;
use crate::regress::loaded::LoadedRig;
use crate::regress::outcome::Difference;

/// A move of under this many pixels is rounding: it is about the rasteriser's own step.
const LEAST_DRIFT: f64 = 0.005;
/// Up to this many times in all, every key that differs is drawn. Past it, only each change's greatest.
const FEW_TIMES: usize = 12;

/// Two versions of a rig in one skin. Threads may share it.
pub(crate) struct Pair<'a> {
    pub old: &'a Projector<'a>,
    pub new: &'a Projector<'a>,
    /// The new version.
    pub rig: &'a LoadedRig,
    ruler: Ruler<'a>,
    pub(super) scenes: Scenes<'a>,
}

/// How some changes show in one animation.
pub(crate) struct Effect<'a> {
    pub causes: Vec<Cause>,
    pub difference: Difference,
    /// The bone whose origin moved farthest, and how many pixels.
    pub farthest_bone: Option<(String, f64)>,
    /// The part and the mesh of all that the new side draws.
    pub drawn: BTreeSet<(usize, usize)>,
    /// Unless no pixel differs: what drew the sides, and their error in each frame.
    pub(super) pictures: Option<(Stage<'a>, Vec<FrameError>)>,
    pub(super) tracks: [Track<'a>; 2],
    /// The accepted one.
    pub(super) viewport: Option<Viewport>,
}

impl Effect<'_> {
    /// Whether any pixel differs.
    pub fn shows(&self) -> bool {
        self.pictures.is_some()
    }

    /// `slot "hand" moved by up to 3.20 px (MAE 7.255 at frame 3)`; empty if nothing moved or shows.
    pub fn sentence(&self) -> String {
        let drift = self.difference.worst_drift;
        // A model's pictures may be from any side, and in a box of their own.
        let distance = self.difference.view.and(self.difference.worst_distance);
        let units = distance.map_or(String::new(), |distance| {
            format!(", or {distance:.3} units")
        });
        let mut phrases = Vec::new();
        for cause in &self.causes {
            phrases.push(match cause.kind {
                Kind::Moved => format!("{} by up to {drift:.2} px{units}", cause.phrase()),
                _ => cause.phrase(),
            });
        }
        if let Some((bone, far)) = self.farthest_bone.as_ref().filter(|_| drift == 0.0) {
            phrases.push(format!("bone {bone:?} moved by up to {far:.2} px"));
        }
        if !self.shows() {
            return phrases.join("; ");
        }
        if phrases.is_empty() {
            phrases.push("the pixels differ".into());
        }
        phrases.join("; ") + &self.difference.figures()
    }
}

impl<'a> Pair<'a> {
    pub fn new(old: &'a Projector<'a>, new: &'a Projector<'a>, rig: &'a LoadedRig) -> Self {
        Self {
            old,
            new,
            rig,
            ruler: Ruler::new(old.shot(), new.shot()),
            scenes: Scenes::new(old.shot().scene(), new.shot().scene()),
        }
    }

    pub fn scene(&self) -> &'a Scene {
        self.scenes.new
    }

    /// The viewport whose pixels distances are given in: the accepted one, or else the one that would be.
    pub fn scale_box(
        &self,
        entry: Option<&Entry>,
        old: &Case,
        new: &Case,
    ) -> Result<Option<Viewport>, RenderError> {
        if let Some(accepted) = entry.map(Entry::viewport).transpose()?.flatten() {
            return Ok(Some(accepted));
        }
        match self.old.fitted(old)? {
            None => self.new.fitted(new),
            fitted => Ok(fitted),
        }
    }

    /// `cases` are the old and the new. Distances are in the pixels of `viewport`, which is the accepted one.
    pub fn measure(
        &self,
        [old_case, case]: [&Case; 2],
        concern: &Concern<'_>,
        viewport: Option<Viewport>,
    ) -> Result<Effect<'a>, RenderError> {
        let tracks = [track(self.old, old_case)?, track(self.new, case)?];
        let scale = viewport.map_or(1.0, |viewport| viewport.scale);
        let key_times = key_times(concern);
        let mut movement = self
            .ruler
            .measure(tracks.map(|track| track.animation), &key_times);
        movement
            .parts
            .retain(|part| part.distance * scale >= LEAST_DRIFT);

        let frames = [tracks[0].frames()?, tracks[1].frames()?];
        let times = times_to_draw(concern, key_times, movement.parts.first(), tracks);
        let moments = moments(frames[0].max(frames[1]), case.fps, times);
        let mut tally = Tally::default();
        for part in &movement.parts {
            tally.note(Kind::Moved, &part.name);
        }
        for (old, new) in tracks[0].poses(&moments)?.zip(tracks[1].poses(&moments)?) {
            self.scenes.compare(&old, &new, &mut tally);
        }
        let pages = self.note_repainted(concern, case, &mut tally);

        let pictures = match !tally.slots.is_empty() || concern.own.iter().any(may_show) {
            true => self.draw(tracks, &moments, case, viewport, (&movement.parts, &tally))?,
            false => None,
        };
        let mut difference = self.difference(movement.parts.first(), scale, concern);
        if let Some((stage, errors)) = &pictures {
            add_errors(&mut difference, errors);
            difference.view = (self.scene().space == Space::Solid).then_some(stage.camera.view);
        }
        let bone = movement.bone.map(|bone| (bone.name, bone.distance * scale));
        Ok(Effect {
            causes: causes(&tally, frames[0] != frames[1], pages, pictures.as_ref()),
            difference,
            farthest_bone: bone.filter(|(_, far)| *far >= LEAST_DRIFT),
            drawn: tally.drawn,
            pictures,
            tracks,
            viewport,
        })
    }

    /// Notes the slots that show an attachment or a region which the data says is different, and names the pages.
    fn note_repainted(&self, concern: &Concern<'_>, case: &Case, tally: &mut Tally) -> Vec<String> {
        let scene = self.scene();
        let names =
            |&(part, mesh): &(usize, usize)| (&*scene.parts[part].name, &*scene.meshes[mesh].name);
        let drawn = BTreeSet::from_iter(tally.drawn.iter().map(names));
        let atlas = &self.rig.art.in_skin(Some(case.skin_name())).atlas;
        let mut pages = BTreeSet::new();
        for change in concern
            .all()
            .filter(|change| change.place.animation.is_none())
        {
            let object = &change.object;
            if object.kind == compare::Kind::Image {
                pages.insert(object.name.clone());
            }
            let touched = attachments_of(change, &self.rig.candidate);
            for (slot, _) in touched.into_iter().filter(|one| drawn.contains(one)) {
                if object.kind == compare::Kind::Region {
                    tally.note(Kind::Page, slot);
                    let page = atlas
                        .find(&object.name)
                        .map(|region| &atlas.pages[region.page].name);
                    pages.extend(
                        page.and_then(|name| name.rsplit('/').next())
                            .map(str::to_owned),
                    );
                } else if !tally.names(slot) {
                    tally.note(Kind::Region, slot);
                }
            }
        }
        pages.into_iter().collect()
    }

    /// From the first view in which any pixel differs.
    fn draw(
        &self,
        tracks: [Track<'a>; 2],
        moments: &[Moment],
        case: &Case,
        accepted: Option<Viewport>,
        (moves, tally): (&[Move], &Tally),
    ) -> Result<Option<(Stage<'a>, Vec<FrameError>)>, RenderError> {
        let mut views = views(self.scene().space, case.view(), moves);
        if tally.slots.is_empty() {
            views.truncate(1);
        }
        for view in views {
            let accepted = accepted.filter(|_| view == case.view());
            let Some(viewport) = box_for_both(tracks, moments, view, accepted, case.size)? else {
                continue;
            };
            let stage = Stage {
                renderers: [&self.old.renderer, &self.new.renderer],
                tracks,
                camera: Camera { viewport, view },
            };
            let errors = stage.errors(moments)?;
            if errors.iter().any(|error| error.score.frame_delta > 0) {
                return Ok(Some((stage, errors)));
            }
        }
        Ok(None)
    }

    fn difference(&self, farthest: Option<&Move>, scale: f64, concern: &Concern<'_>) -> Difference {
        let Some(farthest) = farthest else {
            return Difference::default();
        };
        Difference {
            worst_drift: farthest.distance * scale,
            worst_drift_slot: Some(farthest.name.clone()),
            worst_distance: Some(farthest.distance),
            bone: self.changed_bone(&farthest.name, concern),
            ..Difference::default()
        }
    }

    /// The nearest bone above a slot that the data says was changed, or else the first that was.
    fn changed_bone(&self, slot: &str, concern: &Concern<'_>) -> Option<String> {
        let objects = concern.all().filter(may_show);
        let objects = objects.map(|change| &change.object);
        let bones = objects
            .filter(|object| matches!(object.kind, compare::Kind::Bone | compare::Kind::Node));
        let changed = Vec::from_iter(bones.map(|object| &object.name));
        let scene = self.scene();
        let part = scene.parts.iter().find(|part| part.name == slot)?;
        let mut above = scene.lineage(part.bone).map(|bone| &scene.bones[bone].name);
        above
            .find(|name| changed.contains(name))
            .or(changed.first().copied())
            .cloned()
    }
}

fn track<'a>(projector: &Projector<'a>, case: &Case) -> Result<Track<'a>, RenderError> {
    Ok(Track {
        shot: projector.shot(),
        animation: projector.animation(case)?,
        fps: case.fps,
    })
}

/// Rising, and each once.
fn key_times(concern: &Concern<'_>) -> Vec<f64> {
    let mut times = Vec::from_iter(
        concern
            .own
            .iter()
            .flat_map(|change| change.place.times.iter().copied()),
    );
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}

/// The most telling first.
fn times_to_draw(
    concern: &Concern<'_>,
    key_times: Vec<f64>,
    farthest: Option<&Move>,
    tracks: [Track<'_>; 2],
) -> Vec<f64> {
    let mut times = Vec::from_iter(farthest.map(|farthest| farthest.time));
    times.extend(tracks.map(|track| track.duration()));
    // The farthest move stands for all the others.
    let others = concern
        .own
        .iter()
        .filter(|change| matches!(change.nature, Nature::Colour | Nature::Structure));
    times.extend(others.filter_map(|change| change.place.time));
    if key_times.len() <= FEW_TIMES {
        times.extend(key_times);
    }
    times
}

fn add_errors(difference: &mut Difference, errors: &[FrameError]) {
    let total: f64 = errors.iter().map(|error| error.score.mae()).sum();
    difference.mean_mae = total / errors.len() as f64;
    // Of equals, the first.
    let worst = errors
        .iter()
        .rev()
        .max_by(|a, b| a.score.mae().total_cmp(&b.score.mae()));
    if let Some(FrameError { moment, score }) = worst {
        difference.worst_mae = score.mae();
        difference.worst_frame = moment.frame;
        difference.worst_time = Some(moment.time);
    }
}

fn causes(
    tally: &Tally,
    has_other_length: bool,
    pages: Vec<String>,
    pictures: Option<&(Stage<'_>, Vec<FrameError>)>,
) -> Vec<Cause> {
    let mut causes = Vec::new();
    if has_other_length {
        causes.push(Cause::new(Kind::Length, Vec::new()));
    }
    if let Some((_, errors)) = pictures {
        let was_blank = errors.iter().all(|error| error.score.reference_pixels == 0);
        let is_blank = errors.iter().all(|error| error.score.candidate_pixels == 0);
        if was_blank != is_blank {
            causes.push(Cause::new(Kind::Blank, Vec::new()));
        }
    }
    // Only a move is known without a picture.
    for (&kind, slots) in tally
        .slots
        .iter()
        .filter(|(kind, _)| pictures.is_some() || **kind == Kind::Moved)
    {
        let mut cause = Cause::new(kind, slots.clone());
        if kind == Kind::Page {
            cause.pages.clone_from(&pages);
        }
        causes.push(cause);
    }
    causes
}
