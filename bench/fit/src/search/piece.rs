//! One part taken off the rig, so that it can be tried anywhere in the frame.

use std::rc::Rc;
use std::sync::Arc;

use glam::{DAffine2, DMat2, DVec2, DVec3};
use rigfarm_check::solving::{Evaluation, Field, Normal, Objective, Pace, descend};
use rigfarm_render::{Cells, Context, Probe, Rect, Sprite, Want};
use rigfarm_shot::{Draw, Pose};

use super::study::{Match, Study};
use crate::model::clue::Clue;
use crate::model::figure::Level;
use crate::model::ink::Outline;

/// A piece is searched for at the coarsest level that leaves it this much area, in px², and this half width, in px.
const SEARCH_AREA: f64 = 80.0;
const SEARCH_HALF_WIDTH: f64 = 1.8;
/// The cost of a squared change of shape, for each pixel. A pixel that is explained saves about 5.
const STIFFNESS: f64 = 3.0;
/// The same for its size. Anything gains by covering more of what is yet to be explained.
const SIZE_STIFFNESS: f64 = 20.0;
const NUDGE: f64 = 1e-6;

/// A part as some pose has it.
pub struct Template {
    pub draw: Draw,
    pub outline: Outline,
    /// Where its bone starts, in px.
    pub joint: DVec2,
    /// Holds it where the pose has it.
    pin: Clue,
    /// By level, with the centre of its ink at `drawn_at`.
    sprites: Vec<Option<Sprite>>,
    drawn_at: DVec2,
}

/// A template in some place.
#[derive(Clone)]
pub struct Piece {
    pub template: Rc<Template>,
    /// The pixel of its centre, radians clockwise, and the logarithms of its size, its stretch and its skew.
    pub amounts: [f64; 6],
}

/// The amounts from here on change a piece's shape.
const SHAPE: usize = 3;

impl Piece {
    /// A draw where its pose has it; `None` if it has no ink.
    pub fn new(study: &Study<'_>, pose: &Pose, draw: &Draw) -> Option<Self> {
        let poser = &study.poser;
        let outline = study
            .figure()
            .outline(draw.mesh, &poser.points(pose, draw))?;
        // What lies outside the frame is not drawn, so it is drawn in the middle. A clip would move with it.
        let size = DVec2::new(
            study.viewport.pixel_width.into(),
            study.viewport.pixel_height.into(),
        );
        let drawn_at = if draw.clip.is_some() {
            outline.centre
        } else {
            size / 2.0
        };
        let shift = (drawn_at - outline.centre) / study.viewport.scale;
        let mut alone = Pose {
            draws: vec![*draw],
            ..pose.clone()
        };
        for bone in &mut alone.bones {
            bone.0[0][3] += shift.x;
            bone.0[1][3] -= shift.y;
        }
        let sprite = |level| study.frame(&alone, Level(level)).sprites.pop();
        let template = Template {
            draw: *draw,
            outline,
            joint: poser.joint(pose, study.figure().scene().parts[draw.part].bone),
            pin: Clue::pin(poser, pose, draw, 1.0),
            sprites: (0..=Level::COARSEST.0).map(sprite).collect(),
            drawn_at,
        };
        Some(Self {
            template: Rc::new(template),
            amounts: [outline.centre.x, outline.centre.y, 0.0, 0.0, 0.0, 0.0],
        })
    }

    pub fn part(&self) -> usize {
        self.template.draw.part
    }

    pub fn mesh(&self) -> usize {
        self.template.draw.mesh
    }

    pub fn centre(&self) -> DVec2 {
        DVec2::from_slice(&self.amounts)
    }

    pub fn at(&self, centre: DVec2, turn: f64) -> Self {
        let mut piece = self.clone();
        piece.amounts[..SHAPE].copy_from_slice(&[centre.x, centre.y, turn]);
        piece
    }

    /// The level that it is searched for at.
    pub fn search_level(&self) -> Level {
        let Outline {
            area, half_width, ..
        } = self.template.outline;
        let size = libm::exp(self.amounts[SHAPE]);
        Level::within(
            size * (area / SEARCH_AREA)
                .sqrt()
                .min(half_width / SEARCH_HALF_WIDTH),
        )
    }

    /// From the pixels of the template's pose to its own.
    pub fn map(&self) -> DAffine2 {
        map(&self.amounts, self.template.outline.centre)
    }

    pub fn joint(&self) -> DVec2 {
        self.map().transform_point2(self.template.joint)
    }

    pub fn pin(&self, weight: f64) -> Clue {
        self.template.pin.clone().moved(self.map()).trusted(weight)
    }

    pub fn sprite(&self, level: Level) -> Option<Arc<Sprite>> {
        let DAffine2 {
            matrix2,
            translation,
        } = map(&self.amounts, self.template.drawn_at);
        let rows = [0, 1].map(|axis| {
            matrix2
                .row(axis)
                .extend(translation[axis] / level.shrink())
                .to_array()
        });
        self.template.sprites[level.0]
            .as_ref()?
            .moved(|_| rows)
            .map(Arc::new)
    }

    pub fn bounds(&self) -> Rect {
        self.sprite(Level::SMOOTH)
            .map(|sprite| sprite.bounds())
            .unwrap_or_default()
    }

    /// Whether it is the same mesh as another, and nowhere farther from it than this, in px.
    pub fn is_near(&self, other: &Self, distance: f64) -> bool {
        let pose = |piece: &Self| {
            piece
                .template
                .pin
                .corners()
                .map(|corner| piece.map().transform_point2(corner))
        };
        self.mesh() == other.mesh()
            && pose(self)
                .iter()
                .zip(pose(other))
                .all(|(a, b)| a.distance(b) <= distance)
    }

    /// For one of the amounts that change its shape.
    fn stiffness(&self, unknown: usize, level: Level) -> f64 {
        let each = if unknown == SHAPE {
            SIZE_STIFFNESS
        } else {
            STIFFNESS
        };
        each * self.template.outline.area / (level.shrink() * level.shrink())
    }

    /// What its change of shape costs, in loss units.
    pub fn strain(&self, level: Level) -> f64 {
        let amounts = self.amounts.iter().enumerate().skip(SHAPE);
        amounts
            .map(|(unknown, amount)| self.stiffness(unknown, level) * amount * amount)
            .sum()
    }

    /// The best place near its own, and how well it matches there.
    pub async fn refined(
        self,
        study: &Study<'_>,
        context: &Arc<Context>,
        level: Level,
        most_steps: usize,
    ) -> (Self, Match) {
        let settled_px = if level == study.finest { 0.02 } else { 0.1 };
        let pace = Pace {
            most_steps,
            settled_px,
            longest_step_px: 4.0,
            ..Pace::PIXELS
        };
        let start = self.amounts.to_vec();
        let mut placing = Placing {
            study,
            context,
            level,
            best: (self, Match::default()),
        };
        descend(&mut placing, start, pace).await;
        placing.best
    }
}

/// Takes `from` to the centre that the amounts give.
fn map(amounts: &[f64; 6], from: DVec2) -> DAffine2 {
    let [x, y, turn, size, stretch, skew] = *amounts;
    let shape = DMat2::from_cols_array(&[
        libm::exp(stretch),
        skew,
        skew,
        (1.0 + skew * skew) * libm::exp(-stretch),
    ]);
    let linear = DMat2::from_angle(turn) * shape * libm::exp(size);
    DAffine2::from_mat2_translation(linear, DVec2::new(x, y) - linear * from)
}

struct Placing<'a> {
    study: &'a Study<'a>,
    context: &'a Arc<Context>,
    level: Level,
    best: (Piece, Match),
}

impl Objective for Placing<'_> {
    fn longest_step(&self, unknown: usize) -> f64 {
        [f64::INFINITY, f64::INFINITY, 0.5, 0.2, 0.2, 0.2][unknown]
    }

    async fn evaluate(&mut self, amounts: &[f64], to_beat: f64) -> Evaluation {
        let mut piece = self.best.0.clone();
        piece.amounts.copy_from_slice(amounts);
        let Some(sprite) = piece.sprite(self.level) else {
            return Evaluation {
                gain: f64::NEG_INFINITY,
                ..Evaluation::default()
            };
        };
        let probe = Probe::new(self.context, vec![sprite.clone()], Want::Step(Cells::One));
        let sums = self.study.port.probe(vec![probe]).await.remove(0);
        let matched = Match::new(&sums, &sprite);
        let gain = matched.gain - piece.strain(self.level);
        let shrink = self.level.shrink();
        let origin = (DVec2::from(sums.origin.map(f64::from)) + 0.5) * shrink;
        let back = map(&piece.amounts, DVec2::ZERO).inverse();
        let field = |unknown: usize| {
            let mut nudged = piece.amounts;
            nudged[unknown] += NUDGE;
            let change = map(&nudged, DVec2::ZERO) * back;
            let shift = (change.transform_point2(origin) - origin) / shrink;
            let linear = change.matrix2 - DMat2::IDENTITY;
            let along = |axis: usize| {
                DVec3::new(shift[axis], linear.x_axis[axis], linear.y_axis[axis]) / NUDGE
            };
            (unknown, Field([along(0), along(1)]))
        };
        let mut normal = Normal::new(amounts.len());
        normal.add_cell(&sums.cells[0], &std::array::from_fn::<_, 6, _>(field));
        for (unknown, &amount) in amounts.iter().enumerate().skip(SHAPE) {
            normal.add_spring(unknown, piece.stiffness(unknown, self.level), amount);
        }
        let radius = piece.template.outline.radius;
        let reach = [1.0, 1.0, radius, radius, radius, radius]
            .map(|px| px / shrink)
            .into();
        if gain > to_beat {
            self.best = (piece, matched);
        }
        Evaluation {
            gain,
            normal,
            reach,
            least_rise: 0.0,
        }
    }
}
