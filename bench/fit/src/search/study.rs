//! One reference frame beside the rig, at each level of the pyramid.

use std::sync::Arc;

use rigfarm_check::solving::{CellSums, Port};
use rigfarm_render::{
    Camera, Context, Frame, LOSS_UNIT, Probe, ProbeSums, Reference, Sprite, Viewport, Want,
};
use rigfarm_shot::{Blend, Pose};

use crate::model::clue::Clue;
use crate::model::figure::{Figure, Level};
use crate::model::poser::Poser;
use crate::model::unknowns::Posture;
use crate::options::Edits;

/// The cost of moving a part by 1 px even where nothing of it shows. It also outweighs the rounding of a step's sums.
pub const HIDDEN_WEIGHT: f64 = 0.02;
/// Pixels that count as wrong in every part, so that a few which agree by chance prove nothing.
const BENEFIT_OF_DOUBT: f64 = 3.0;

/// A part is plainly wrong with this much doubt, and this many wrong pixels.
const WRONG_DOUBT: f64 = 0.3;
const WRONG_PIXELS: f64 = 8.0;

/// A figure that is under this share of its frame counts as if it were so large, up to this many times its size.
const USUAL_SIZE: f64 = 1.0 / 6.0;
const MOST_SMALLNESS: f64 = 6.0;

pub struct Study<'a> {
    pub poser: Poser<'a>,
    pub port: &'a Port,
    pub edits: Edits,
    /// The level whose art is drawn most as the reference was.
    pub finest: Level,
    pub viewport: Viewport,
    /// By level.
    references: Vec<Reference>,
    /// By level, the context of a whole pose. It is kept, since the back end prepares each context once.
    blanks: Vec<Arc<Context>>,
}

/// How well one part matches, with the others as they are. Areas are in the level's pixels.
#[derive(Clone, Copy, Debug, Default)]
pub struct Match {
    /// What it saves of the loss, and what it would if it were exactly right.
    pub gain: f64,
    pub own: f64,
    pub visible: f64,
    /// The visible area that is plainly wrong.
    pub bad: f64,
    /// The loss that is left where it shows.
    pub misfit: f64,
}

impl Match {
    pub fn new(sums: &ProbeSums, sprite: &Sprite) -> Self {
        let loss = |sum: i64| sum as f64 / LOSS_UNIT as f64;
        let gain = loss(sums.gain);
        let own = loss(sums.own);
        if sprite.blend() != Blend::Normal {
            // Light covers nothing, so it is judged by the share of itself that it fails to explain.
            let bad = (own - gain).clamp(0.0, own);
            return Self {
                gain,
                own,
                visible: own,
                bad,
                misfit: bad,
            };
        }
        Self {
            gain,
            own,
            visible: sums.visible as f64 / 255.0,
            bad: sums.bad as f64 / 255.0,
            misfit: loss(sums.misfit) / 255.0,
        }
    }

    /// The loss that is left at each pixel that shows.
    pub fn mean_loss(&self) -> f64 {
        self.misfit / self.visible.max(1.0)
    }

    pub fn is_wrong(&self) -> bool {
        self.bad >= WRONG_PIXELS && self.doubt() >= WRONG_DOUBT
    }

    /// From 0 for a part that is plainly right to 1 for one that is wrong or hidden.
    pub fn doubt(&self) -> f64 {
        (self.bad + BENEFIT_OF_DOUBT) / (self.visible + BENEFIT_OF_DOUBT)
    }
}

fn blank(reference: &Reference) -> Arc<Context> {
    Context::new(Vec::new(), Vec::new(), reference.clone())
}

impl<'a> Study<'a> {
    pub fn new(
        poser: Poser<'a>,
        viewport: Viewport,
        reference: Reference,
        finest: Level,
        edits: Edits,
        port: &'a Port,
    ) -> Self {
        let mut image = reference.to_image();
        let mut references = vec![reference.clone(), reference.clone()];
        while references.len() <= Level::COARSEST.0 {
            image = image.shrunk(2);
            references.push(Reference::new(&image, reference.background()));
        }
        Self {
            poser,
            port,
            edits,
            finest,
            viewport,
            blanks: references.iter().map(blank).collect(),
            references,
        }
    }

    /// The same with another reference at the exact level, which is then the finest.
    pub fn sharpened(&self, reference: Reference) -> Self {
        let mut references = self.references.clone();
        let mut blanks = self.blanks.clone();
        blanks[Level::EXACT.0] = blank(&reference);
        references[Level::EXACT.0] = reference;
        Self {
            references,
            blanks,
            finest: Level::EXACT,
            ..*self
        }
    }

    pub fn figure(&self) -> &'a Figure {
        self.poser.figure
    }

    pub fn reference(&self, level: Level) -> &Reference {
        &self.references[level.0]
    }

    /// The longer side of the reference's ink, in px.
    pub fn size(&self) -> f64 {
        let ink = self.reference(Level::SMOOTH).bounds();
        ink.width().max(ink.height()) as f64
    }

    /// What its pixels count for beside what is expected of a posture. A small figure has too few to speak for itself.
    pub fn emphasis(&self) -> f64 {
        let side = f64::from(self.viewport.pixel_width.max(self.viewport.pixel_height));
        let smallness = (USUAL_SIZE * side / self.size().max(1.0)).clamp(1.0, MOST_SMALLNESS);
        smallness * smallness
    }

    pub fn frame(&self, pose: &Pose, level: Level) -> Frame {
        let rect = self.reference(level).rect();
        let viewport = self.viewport.resized(
            1.0 / level.shrink(),
            rect.width() as u32,
            rect.height() as u32,
        );
        self.figure().frame(pose, &Camera::from(viewport), level)
    }

    pub fn sprites(&self, pose: &Pose, level: Level) -> Vec<Arc<Sprite>> {
        self.frame(pose, level)
            .sprites
            .into_iter()
            .map(Arc::new)
            .collect()
    }

    pub fn context(
        &self,
        beneath: &[Arc<Sprite>],
        above: &[Arc<Sprite>],
        level: Level,
    ) -> Arc<Context> {
        Context::new(beneath.into(), above.into(), self.reference(level).clone())
    }

    /// What each pose saves of a blank frame's loss.
    pub async fn gains(&self, poses: &[Pose], level: Level) -> Vec<f64> {
        let probe = |pose| Probe::new(&self.blanks[level.0], self.sprites(pose, level), Want::Gain);
        let sums = self.port.probe(poses.iter().map(probe).collect()).await;
        sums.iter()
            .map(|sums| sums.gain as f64 / LOSS_UNIT as f64)
            .collect()
    }

    pub async fn gain(&self, posture: &Posture) -> f64 {
        self.gains(&[self.poser.pose(posture)], self.finest).await[0]
    }

    pub async fn mae(&self, posture: &Posture) -> f64 {
        let frame = self.frame(&self.poser.pose(posture), self.finest);
        let scores = self
            .port
            .score(
                vec![frame],
                std::slice::from_ref(self.reference(self.finest)),
            )
            .await;
        scores[0].mae()
    }

    /// Each part that is drawn, tried between all the others.
    pub async fn clues(&self, pose: &Pose, level: Level) -> Vec<(Clue, Match)> {
        let sprites = self.sprites(pose, level);
        let probe = |(at, sprite): (usize, &Arc<Sprite>)| {
            let context = self.context(&sprites[..at], &sprites[at + 1..], level);
            Probe::new(
                &context,
                vec![sprite.clone()],
                Want::Step(Clue::cells(sprite)),
            )
        };
        let sums = self
            .port
            .probe(sprites.iter().enumerate().map(probe).collect())
            .await;
        let weight = HIDDEN_WEIGHT / (level.shrink() * level.shrink());
        let clue = |(sprite, sums): (&Arc<Sprite>, &ProbeSums)| {
            let draw = pose.draws.iter().find(|draw| draw.part == sprite.part())?;
            let cells = sums
                .cells
                .iter()
                .map(|cell| (cell[0] != 0 || cell[12] != 0).then(|| CellSums::new(cell)));
            let clue = Clue::of_cells(
                &self.poser,
                pose,
                draw,
                (sprite, cells.collect(), sums.origin, level),
                weight,
            );
            Some((clue, Match::new(sums, sprite)))
        };
        sprites.iter().zip(&sums).filter_map(clue).collect()
    }
}
