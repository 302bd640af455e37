//! Slot drift: each part is moved until the redrawn picture matches the reference.
//!
//! Parts are taken front to back, in rounds, each seeing the others' latest estimates. Those that do not overlap move
//! at once. A part is stepped from its own estimate and from its relatives', and searched for if it still fits badly.
//! Those that fit or are hidden seldom move, so one glance at them all ends a round.

mod attribute;
mod census;
mod climb;
mod displacement;
mod hints;
mod look;
mod other_art;
mod patches;
mod pin;
mod polish;
mod regroup;
mod rounds;
mod search;
mod seeds;
mod stretch;
mod subject;
mod tie;

use std::sync::Arc;

use glam::DVec2;
use rigfarm_render::{Cells, Context, Frame, Probe, ProbeSums, Reference, Sprite, Want};
use rigfarm_shot::{Scene, Space};

pub(crate) use attribute::Tracked;
pub(crate) use climb::Fit;
pub(crate) use hints::{CORNERS, Guide, Hints, Trust};
pub(crate) use other_art::OtherArt;
pub use subject::shares;

use crate::lockstep::Port;
use census::Census;
use climb::{Climber, Trial};
use subject::{Subject, Warp, bounds};

/// A part that shows fewer pixels than this cannot be placed by its own.
const FAINT_PX: f64 = 3.0;
/// With this many, and this much to gain in loss units, it does not fit by chance.
const PLAIN_PX: f64 = 16.0;
const PLAIN_GAIN: f64 = 10.0;

/// The candidate's bones in one frame.
pub(crate) struct Skeleton<'a> {
    pub scene: &'a Scene,
    /// Each bone's origin, in pixels.
    pub joints: Vec<DVec2>,
    pub hints: &'a Hints,
    /// What other frames have shown.
    pub other_art: &'a OtherArt,
}

/// Why a part is not moved, whatever its neighbours do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Hold {
    Free,
    /// Its pixels prove that it is in place.
    Pinned,
    /// It matches nowhere in other frames, and not where it is in this one.
    GivenUp,
}

/// A part, and what is known of it so far.
struct Piece {
    subject: Subject,
    census: Census,
    warp: Warp,
    sprites: Vec<Arc<Sprite>>,
    fit: Fit,
    /// Peaks that lost to the estimate.
    rivals: Vec<Warp>,
    /// Seeds that have been stepped from.
    tried: Vec<Warp>,
    /// How often it has been searched for.
    searches: usize,
    /// Something that it overlaps has moved since it was last looked at.
    disturbed: bool,
    /// Its pixels bear out the place that the solver gave it, so no other is tried.
    is_confirmed: bool,
    hold: Hold,
}

impl Piece {
    /// Where the candidate has it, from the sums of its coverage there.
    fn new(subject: Subject, sums: &ProbeSums) -> Self {
        Self {
            census: Census::new(&subject, sums),
            warp: subject.still(),
            sprites: subject.sprites.clone(),
            fit: Fit::of(sums),
            rivals: Vec::new(),
            tried: Vec::new(),
            searches: 0,
            disturbed: false,
            is_confirmed: false,
            hold: Hold::Free,
            subject,
        }
    }

    fn is_exact(&self) -> bool {
        self.fit.is_exact(self.census.visible)
    }

    fn is_right(&self) -> bool {
        self.hold == Hold::Pinned || self.is_exact()
    }

    /// Whether it shows too little to be placed by its own pixels, both in the candidate and at its estimate.
    fn is_faint(&self) -> bool {
        self.census.visible.max(self.fit.visible) < FAINT_PX
    }

    /// Whether a place where it fits so is likelier than not, though it may be too poor to report.
    fn is_likely_at(&self, fit: &Fit) -> bool {
        fit.gain > 0.5 * fit.own && !fit.is_hiding(self.census.visible)
    }

    /// In px, at its estimate.
    fn drift(&self) -> DVec2 {
        self.census.motion(&self.subject, &self.warp).0
    }

    /// Whether its estimate can guide its relatives.
    fn is_witness(&self) -> bool {
        let fits = self.fit.gain > 0.7 * self.fit.own && self.fit.gain > 15.0;
        self.hold == Hold::Pinned || fits && self.fit.visible >= 8.0
    }
}

struct Tracker<'a> {
    skeleton: &'a Skeleton<'a>,
    reference: &'a Reference,
    port: &'a Port,
    /// Back to front.
    pieces: Vec<Piece>,
    /// All parts move at once, and only those that are plainly lost are searched for. A mesh is bent only by steps, and only
    /// once it has been found and shows plainly for each bone.
    is_brief: bool,
}

/// Whether a third of the parts are exactly right. Next to none are in a rig that is loose all over, or in blurred frames.
pub(crate) fn are_many_right(right: usize, all: usize) -> bool {
    3 * right >= all
}

/// A frame's parts, back to front. Solid parts are ordered by their mean depth.
fn subjects(frame: &Frame, scene: &Scene, may_bend: impl Fn(&Sprite) -> bool) -> Vec<Subject> {
    let solid = scene.space == Space::Solid;
    let mut groups: Vec<Vec<Arc<Sprite>>> = Vec::new();
    for sprite in &frame.sprites {
        match groups
            .iter_mut()
            .rfind(|group| solid && group[0].part() == sprite.part())
        {
            Some(group) => group.push(Arc::new(sprite.clone())),
            None => groups.push(vec![Arc::new(sprite.clone())]),
        }
    }
    if solid {
        let depth = |sprite: &Sprite, vertex| {
            sprite
                .anchors(vertex)
                .map(|anchor| anchor.weight * anchor.point[2])
                .sum::<f64>()
        };
        let mean_depth =
            |group: &Vec<Arc<Sprite>>| {
                crate::session::mean(group.iter().flat_map(|sprite| {
                    (0..sprite.vertex_count()).map(|vertex| depth(sprite, vertex))
                }))
            };
        groups.sort_by_cached_key(|group| (mean_depth(group) * 256.0) as i64);
    }
    groups
        .into_iter()
        .map(|group| {
            let may_bend = may_bend(&group[0]);
            Subject::new(scene, group, may_bend)
        })
        .collect()
}

fn context<'s>(
    layers: impl Iterator<Item = &'s Vec<Arc<Sprite>>> + Clone,
    own: usize,
    scene: &Scene,
    reference: &Reference,
) -> Arc<Context> {
    let (beneath, above) = (
        layers.clone().take(own).flatten().cloned(),
        layers.skip(own + 1).flatten().cloned(),
    );
    match scene.space {
        Space::Flat => Context::new(beneath.collect(), above.collect(), reference.clone()),
        Space::Solid => Context::solid(beneath.chain(above), reference.clone()),
    }
}

/// Finds each part of a frame in the reference, back to front. If the two are `identical`, nothing is moved.
pub(crate) async fn track(
    frame: &Frame,
    reference: &Reference,
    skeleton: &Skeleton<'_>,
    identical: bool,
    port: &Port,
) -> Vec<Tracked> {
    let may_bend = |mesh: &Sprite| !identical && !skeleton.carries_whole(mesh);
    let subjects = subjects(frame, skeleton.scene, may_bend);
    let mut tracker = Tracker::new(subjects, reference, skeleton, port).await;
    if !identical {
        tracker.take_hints();
    }
    if !identical && !skeleton.trusts_hints() {
        tracker.confirm().await;
        tracker.hold_fast(frame);
        tracker.let_bend().await;
        tracker.place_all().await;
        tracker.polish().await;
    }
    tracker.attribute(identical).await
}

/// Whether a part fits exactly where it is, or its pixels prove that it is in place.
pub(crate) async fn is_in_place(
    frame: &Frame,
    reference: &Reference,
    skeleton: &Skeleton<'_>,
    part: usize,
    port: &Port,
) -> bool {
    let subjects = subjects(frame, skeleton.scene, |_| false);
    let mut tracker = Tracker::new(subjects, reference, skeleton, port).await;
    tracker.hold_fast(frame);
    let mut pieces = tracker.pieces.iter();
    pieces.any(|piece| piece.subject.part == part && piece.is_right())
}

/// Each part that shows plainly, and how well it fits where it is.
pub(crate) async fn fits(
    frame: &Frame,
    reference: &Reference,
    scene: &Scene,
    port: &Port,
) -> Vec<(usize, Fit)> {
    let subjects = subjects(frame, scene, |_| false);
    let probes = first_probes(&subjects, scene, reference, |_| Want::Totals);
    let sums = port.probe(probes).await;
    let parts = subjects.iter().map(|subject| subject.part);
    let shows = |(_, fit): &(usize, Fit)| fit.visible >= PLAIN_PX && fit.own > PLAIN_GAIN;
    parts.zip(sums.iter().map(Fit::of)).filter(shows).collect()
}

fn first_probes(
    subjects: &[Subject],
    scene: &Scene,
    reference: &Reference,
    want: impl Fn(Cells) -> Want,
) -> Vec<Probe> {
    let layers = subjects.iter().map(|subject| &subject.sprites);
    let probe = |(own, subject): (usize, &Subject)| {
        Probe::new(
            &context(layers.clone(), own, scene, reference),
            subject.sprites.clone(),
            want(subject.cells),
        )
    };
    subjects.iter().enumerate().map(probe).collect()
}

impl<'a> Tracker<'a> {
    async fn new(
        subjects: Vec<Subject>,
        reference: &'a Reference,
        skeleton: &'a Skeleton<'a>,
        port: &'a Port,
    ) -> Self {
        let sums = port
            .probe(first_probes(
                &subjects,
                skeleton.scene,
                reference,
                Want::Coverage,
            ))
            .await;
        let piece = |(subject, sums)| Piece::new(subject, &sums);
        Self {
            skeleton,
            reference,
            port,
            pieces: subjects.into_iter().zip(sums).map(piece).collect(),
            is_brief: false,
        }
    }

    /// Whether a piece may still be moved.
    fn is_open(&self, own: usize) -> bool {
        let piece = &self.pieces[own];
        let is_fixed = piece.hold != Hold::Free || self.skeleton.is_certain_of(piece);
        !is_fixed && (!piece.is_confirmed || piece.disturbed)
    }

    fn climber(&self, own: usize) -> Climber<'_> {
        let context = context(
            self.pieces.iter().map(|piece| &piece.sprites),
            own,
            self.skeleton.scene,
            self.reference,
        );
        let piece = &self.pieces[own];
        let bones = piece.subject.bones.len() as f64;
        let other_art = self.skeleton.other_art;
        // The solver has tried the bones of a mesh that is bent by under a pixel.
        let says_little = piece.fit.is_lost()
            || piece.census.visible < PLAIN_PX * bones
            || other_art.unfitting == Some(piece.subject.part)
            || other_art.has_many_right && !piece.fit.has_speck();
        let is_rigid = self.skeleton.hints.trust >= Trust::Near || self.is_brief && says_little;
        Climber {
            subject: &piece.subject,
            context,
            port: self.port,
            noise: piece.fit.noise(),
            is_brief: self.is_brief,
            is_rigid: is_rigid && piece.subject.cells == Cells::Triangles,
        }
    }

    /// Moves those of some pieces that have a better place.
    fn adopt(&mut self, turn: &[usize], better: Vec<Option<Trial>>) {
        for (&own, trial) in turn.iter().zip(better) {
            if let Some(Trial { fit, warp, .. }) = trial {
                self.pieces[own].fit = fit;
                self.place(own, warp);
            }
        }
    }

    /// Moves a piece, and tells those that it overlaps.
    fn place(&mut self, own: usize, warp: Warp) {
        let piece = &mut self.pieces[own];
        let Some(sprites) = piece
            .subject
            .sprites_at(&warp)
            .filter(|_| warp != piece.warp)
        else {
            return;
        };
        let swept = bounds(&piece.sprites).join(bounds(&sprites)).grown(2);
        let noticeable = piece.subject.distance(&piece.warp, &warp) > 0.1;
        piece.warp = warp;
        piece.sprites = sprites;
        piece.is_confirmed = false;
        for (_, other) in self
            .pieces
            .iter_mut()
            .enumerate()
            .filter(|(at, other)| *at != own && bounds(&other.sprites).touches(swept))
        {
            other.disturbed |= noticeable;
        }
    }
}
