//! Which frames of a changed animation go on the page, and in what box.

use std::collections::BTreeSet;

use rigfarm_render::{Camera, RenderError, View};

use super::concern::Concern;
use super::framing::box_around;
use super::marks::{Markers, events, is_marked};
use super::measure::{Effect, Pair};
use super::moments::{Moment, moments};
use super::pictures::Stage;
use crate::evidence::Evidence;
use crate::regress::case::Case;
use crate::regress::outcome::PICTURED_PIXELS;

/// Frames that are shown because a change is at them, beside those at even steps.
const MOST_NAMED: usize = 8;

impl Pair<'_> {
    /// Both sides' pictures of about so many frames; `None` if no pixel, event, box or point differs.
    pub fn evidence(
        &self,
        effect: &Effect<'_>,
        concern: &Concern<'_>,
        case: &Case,
        frames: usize,
    ) -> Result<Option<Evidence>, RenderError> {
        let tracks = effect.tracks;
        let (viewport, view, errors) = match &effect.pictures {
            Some((Stage { camera, .. }, errors)) => {
                (Some(camera.viewport), camera.view, &errors[..])
            }
            None if concern.own.iter().copied().any(is_marked) => {
                (effect.viewport, case.view(), &[][..])
            }
            None => return Ok(None),
        };
        // Each frame is shown at its own worst moment.
        let mut all = Vec::from_iter(errors.iter().map(|error| error.moment));
        if all.is_empty() {
            all = moments(tracks[0].frames()?.max(tracks[1].frames()?), case.fps, []);
        }
        let named = changed_frames(concern, case.fps, all.len() - 1);
        let worst = match named.first() {
            Some(&first) if !effect.shows() => first,
            _ => effect.difference.worst_frame,
        };
        let area = viewport.map_or(1, |viewport| viewport.rect().area().max(1));
        let shown = chosen(
            all,
            (PICTURED_PIXELS / area).clamp(1, frames),
            worst,
            &named,
        );

        let markers = Markers::new(tracks, &shown, concern);
        let Some(viewport) = box_around(viewport, markers.corners(), case.size)? else {
            return Ok(None);
        };
        let stage = Stage {
            renderers: [&self.old.renderer, &self.new.renderer],
            tracks,
            camera: Camera { viewport, view },
        };
        let seen = Case {
            view: effect.difference.view.filter(|view| *view != View::FRONT),
            ..case.clone()
        };
        Ok(Some(Evidence {
            name: seen.take_name(),
            worst,
            marks: markers
                .marks(&stage.camera)
                .chain(events(tracks, &shown))
                .collect(),
            ..stage.evidence(&self.scenes, errors, &shown)?
        }))
    }
}

/// The frames nearest to the changes: first where each is greatest, and then where each begins and ends.
fn changed_frames(concern: &Concern<'_>, fps: f64, last: usize) -> Vec<usize> {
    let places = concern.own.iter().map(|change| &change.place);
    let greatest = places.clone().filter_map(|place| place.time);
    let ends = places.filter_map(|place| place.span).flatten();
    let frames = greatest
        .chain(ends)
        .map(|time| ((time * fps).round() as usize).min(last));
    let mut seen = BTreeSet::new();
    frames
        .filter(|&frame| seen.insert(frame))
        .take(MOST_NAMED)
        .collect()
}

/// About `room` frames at even steps, with the worst, the named, and the last, which shows a change of length.
fn chosen(mut all: Vec<Moment>, room: usize, worst: usize, named: &[usize]) -> Vec<Moment> {
    let last = all.len() - 1;
    let step = all.len().div_ceil(room);
    let is_wanted =
        |frame: usize| frame.is_multiple_of(step) || frame == last || named.contains(&frame);
    all.retain(|moment| moment.frame == worst || (room > 1 && is_wanted(moment.frame)));
    all
}
