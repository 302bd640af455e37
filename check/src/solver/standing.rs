//! A moment as it is with some edits made: what trials are held against.

use std::sync::{Arc, OnceLock};

use glam::DVec2;
use rigfarm_render::{ErrorMap, Frame, Rect, Reference, Sprite};
use rigfarm_shot::{Edit, Pose, Scene, Space};

use super::heat::{Heat, Stain};
use super::moment::Moment;
use super::term::{Term, edits_in};
use crate::lockstep::Port;
use crate::measure::sharpen::sharpened;
use crate::ranking::leaders;
use crate::track::{Hints, OtherArt, Skeleton, Tracked, is_in_place, track};

/// A stain's error counts this many times beside heat, which another renderer's edges also give.
const STAIN_WEIGHT: f64 = 4.0;
/// Heat reaches this far beyond what causes it, in px.
const BLUR_PX: i32 = 2;

#[derive(Clone)]
pub(super) struct Standing<'a> {
    pub moment: &'a Moment<'a>,
    pub edits: Vec<Edit>,
    pub pose: Pose,
    /// One for each view.
    pub sights: Vec<Sight>,
}

#[derive(Clone)]
pub(super) struct Sight {
    pub frame: Frame,
    /// The frame's, to be shared by probes.
    pub sprites: Vec<Arc<Sprite>>,
    /// With antialiasing taken out, as far as the frame can tell.
    pub reference: Reference,
    pub heat: Heat,
    /// Against the view's own reference, unless that is antialiased.
    pub mae: Option<f64>,
    stains: OnceLock<Vec<Stain>>,
}

impl Sight {
    /// Largest first.
    pub fn stains(&self) -> &[Stain] {
        self.stains.get_or_init(|| self.heat.stains())
    }

    pub fn sprite_of(&self, part: usize) -> Option<&Sprite> {
        self.frame.sprites.iter().find(|one| one.part() == part)
    }

    /// A part's box, and as far round it as its heat is blurred. Empty if it is not drawn.
    pub fn place_of(&self, part: usize) -> Rect {
        let own = self.sprites.iter().filter(|one| one.part() == part);
        let boxes = own.map(|sprite| sprite.bounds().grown(BLUR_PX));
        boxes.fold(Rect::default(), Rect::join)
    }

    pub fn is_stained(&self) -> bool {
        self.stains().iter().any(Stain::is_plain)
    }
}

impl<'a> Standing<'a> {
    /// With those of some terms that hold in the moment.
    pub fn new<'t>(moment: &'a Moment<'a>, terms: impl IntoIterator<Item = &'t Term>) -> Self {
        let edits = edits_in(terms, moment.number);
        let pose = moment.pose(&edits);
        Self::of_frames(moment, edits, moment.frames(&pose), pose)
    }

    /// The same moment with other edits.
    pub fn with_edits(&self, edits: Vec<Edit>) -> Self {
        let pose = self.moment.pose(&edits);
        Self::of_frames(self.moment, edits, self.frames(&pose), pose)
    }

    /// A frame of another pose for each view. What has been drawn of this one is not drawn again.
    pub fn frames(&self, pose: &Pose) -> Vec<Frame> {
        let frames = self.moment.frames(pose).into_iter().zip(&self.sights);
        frames
            .map(|(frame, sight)| frame.sharing(&sight.frame))
            .collect()
    }

    fn of_frames(moment: &'a Moment<'a>, edits: Vec<Edit>, frames: Vec<Frame>, pose: Pose) -> Self {
        let mut sights = Vec::new();
        for (view, frame) in moment.views.iter().zip(frames) {
            let reference = match &view.fine {
                Some(fine) => sharpened(&frame, &moment.frame(&pose, fine), &view.reference),
                None => view.reference.clone(),
            };
            let map = ErrorMap::new(&frame, &reference);
            sights.push(Sight {
                mae: view.fine.is_none().then(|| map.score.mae()),
                heat: Heat::of(map),
                stains: OnceLock::new(),
                sprites: frame.sprites.iter().cloned().map(Arc::new).collect(),
                frame,
                reference,
            });
        }
        Self {
            moment,
            edits,
            pose,
            sights,
        }
    }

    /// The same moment with some more terms made.
    pub fn with_terms(&self, terms: &[Term]) -> Self {
        self.with_edits(self.edits_and(terms.iter().map(|term| term.edit)))
    }

    pub fn scene(&self) -> &'a Scene {
        self.moment.renderer.shot.scene()
    }

    pub fn is_flat(&self) -> bool {
        self.scene().space == Space::Flat
    }

    /// What a part shows, if anything.
    pub fn mesh_of(&self, part: usize) -> Option<usize> {
        let draw = self.pose.draws.iter().find(|draw| draw.part == part);
        draw.map(|draw| draw.mesh)
    }

    /// A part in the first view, with some more edits made.
    pub fn sprite_with(&self, part: usize, more: impl IntoIterator<Item = Edit>) -> Option<Sprite> {
        let mut alone = self.moment.pose(&self.edits_and(more));
        alone.draws.retain(|draw| draw.part == part);
        let camera = &self.moment.views[0].camera;
        self.moment.frame(&alone, camera).sprites.pop()
    }

    /// Where a bone starts in the first view, in px.
    pub fn joint(&self, bone: usize) -> DVec2 {
        let projection = self.moment.views[0].camera.projection();
        DVec2::from_slice(&projection.point(self.pose.bones[bone].origin()))
    }

    pub fn heat(&self) -> f64 {
        self.sights.iter().map(|sight| sight.heat.total).sum()
    }

    /// Its heat, with more for what is plainly wrong.
    pub fn urgency(&self) -> f64 {
        let stains = self.sights.iter().flat_map(Sight::stains);
        self.heat() + STAIN_WEIGHT * stains.map(|stain| stain.error).sum::<f64>()
    }

    pub fn error(&self) -> f64 {
        self.sights.iter().map(|sight| sight.heat.error).sum()
    }

    /// Its edits, and then some more.
    pub fn edits_and(&self, more: impl IntoIterator<Item = Edit>) -> Vec<Edit> {
        self.edits.iter().copied().chain(more).collect()
    }

    /// The parts that are uppermost where there is heat, hottest first.
    pub fn hot_parts(&self) -> Vec<usize> {
        let mut heats = vec![0.0; self.scene().parts.len()];
        self.sights
            .iter()
            .for_each(|sight| sight.heat.add_by_owner(&mut heats));
        for stain in self.sights.iter().flat_map(Sight::stains) {
            stain
                .owner
                .inspect(|&(part, share)| heats[part] += STAIN_WEIGHT * share * stain.error);
        }
        leaders(heats.into_iter().enumerate(), 0.0).collect()
    }

    /// Where the tracker finds each part in the first view. In 3D it finds none: a plane cannot hold their moves.
    pub async fn tracked(&self, port: &Port) -> Vec<Tracked> {
        let sight = &self.sights[0];
        if !self.is_flat() || sight.heat.total == 0.0 {
            return Vec::new();
        }
        let (hints, other_art) = Default::default();
        let skeleton = self.skeleton(&hints, &other_art);
        track(&sight.frame, &sight.reference, &skeleton, false, port).await
    }

    /// Whether a part's pixels in the first view are right, as far as it shows in the reference.
    pub async fn has_in_place(&self, part: usize, port: &Port) -> bool {
        let sight = &self.sights[0];
        let (hints, other_art) = Default::default();
        let skeleton = self.skeleton(&hints, &other_art);
        is_in_place(&sight.frame, &sight.reference, &skeleton, part, port).await
    }

    fn skeleton<'s>(&'s self, hints: &'s Hints, other_art: &'s OtherArt) -> Skeleton<'s> {
        let bones = 0..self.pose.bones.len();
        Skeleton {
            scene: self.scene(),
            joints: bones.map(|bone| self.joint(bone)).collect(),
            hints,
            other_art,
        }
    }
}
