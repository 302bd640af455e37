//! Events, boxes and points, as marks on the pictures of both sides.

use rigfarm_compare::{Change, Kind};
use rigfarm_page::{Mark, MarkKind};
use rigfarm_render::Camera;
use rigfarm_shot::{Frames, Marker, Outline};

use super::concern::Concern;
use super::moments::{Moment, Track};

/// Boxes and points on one picture, and events on one. More would hide it, and swell the page.
const MOST_MARKS: usize = 12;

/// The boxes and points that one animation has at some moments, on each side. Those that changed come first.
pub(super) struct Markers(Vec<(usize, usize, Marker)>);

/// Whether a change can be drawn as a mark.
pub(crate) fn is_marked(change: &Change) -> bool {
    let is_key = change.place.time.is_some();
    matches!(change.object.kind, Kind::Box | Kind::Point)
        || (change.object.kind == Kind::Event && is_key)
}

impl Markers {
    /// One that has changed is among them whether or not it is attached.
    pub fn new(tracks: [Track<'_>; 2], moments: &[Moment], concern: &Concern<'_>) -> Self {
        let objects = concern.own.iter().map(|change| &change.object);
        let changed = objects.filter_map(|one| Some((one.slot.as_deref()?, &*one.name)));
        let changed = Vec::from_iter(changed);
        let read = |frames: &dyn Frames| {
            let mut markers = frames.markers(&changed);
            markers.retain(|one| {
                one.outline
                    .corners()
                    .as_flattened()
                    .iter()
                    .all(|at| at.is_finite())
            });
            markers.sort_by_key(|one| changed.iter().all(|(_, name)| *name != one.name));
            markers.truncate(MOST_MARKS);
            markers
        };
        let mut all = Vec::new();
        for (side, track) in tracks.into_iter().enumerate() {
            for (moment, markers) in moments.iter().zip(track.read(moments, read)) {
                all.extend(markers.into_iter().map(|one| (side, moment.frame, one)));
            }
        }
        Self(all)
    }

    /// In world space.
    pub fn corners(&self) -> impl Iterator<Item = [f64; 2]> {
        let outlines = self.0.iter().map(|(.., marker)| marker.outline.corners());
        outlines.flatten().copied()
    }

    pub fn marks(self, camera: &Camera) -> impl Iterator<Item = Mark> + use<> {
        let projection = camera.projection();
        // A hundredth of a pixel is enough, and keeps the page small.
        let pixel = move |&[x, y]: &[f64; 2]| {
            let [x, y, _] = projection.point([x, y, 0.0]);
            [x, y].map(|at| (100.0 * at).round() / 100.0)
        };
        let unit = 1.0 / camera.viewport.scale;
        self.0.into_iter().map(move |(side, frame, marker)| {
            let (kind, corners) = match marker.outline {
                Outline::Box(corners) => (MarkKind::Box, corners),
                Outline::Point([place, ahead]) => {
                    let ahead = [0, 1].map(|axis| place[axis] + unit * (ahead[axis] - place[axis]));
                    (MarkKind::Point, vec![place, ahead])
                }
            };
            Mark {
                frame,
                side,
                kind,
                label: marker.name,
                corners: corners.iter().map(pixel).collect(),
            }
        })
    }
}

/// Each event of either side, on the picture that is nearest to it in time. A lone picture has only its own.
pub(super) fn events(tracks: [Track<'_>; 2], moments: &[Moment]) -> Vec<Mark> {
    let mut marks = Vec::<Mark>::new();
    for (side, track) in tracks.into_iter().enumerate() {
        let mut counts = vec![0; moments.len()];
        let keys = track.animation.map(|at| track.shot.source().events(at));
        for (time, name) in keys.into_iter().flatten() {
            let away = |at: &usize| (moments[*at].frame as f64 - time * track.fps).abs();
            let nearest = (0..moments.len()).min_by(|a, b| away(a).total_cmp(&away(b)));
            let nearest = nearest.filter(|at| moments.len() > 1 || away(at) <= 0.5);
            if let Some(at) = nearest.filter(|&at| counts[at] < MOST_MARKS) {
                counts[at] += 1;
                marks.push(Mark {
                    frame: moments[at].frame,
                    side,
                    kind: MarkKind::Event,
                    label: format!("{name} at {time:.2} s"),
                    corners: Vec::new(),
                });
            }
        }
    }
    marks
}
