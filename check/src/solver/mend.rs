//! Making the chosen edits in every moment, and measuring what each leaves.

use std::sync::Arc;

use rigfarm_render::{Score, Sprite};
use rigfarm_shot::{Affine, BoneKeys, Edit, Movement, Pose};

use super::heat::Stain;
use super::moment::{Moment, posed};
use super::standing::{Sight, Standing};
use super::term::{Subject, Term, edits_in};
use super::timetable::Correction;
use crate::lockstep::Port;
use crate::measure::patches::Patch;
use crate::track::{Guide, Trust};

/// Stains kept from one frame, at most.
const MOST_STAINS: usize = 3;
/// Edits explain a moment if they leave under this share of its heat.
const EXPLAINED: f64 = 0.1;
/// Nothing has moved in it if edits of looks alone leave under this share, and no stain.
const STILL: f64 = 0.02;
/// A move or a delay leaves nothing to mend under this heat: two pixels that are plainly wrong.
const SPECK_HEAT: f64 = 30.0;

/// What makes one finding.
pub(super) struct Cause {
    /// One that holds everywhere, or keys for some of the samples.
    pub terms: Vec<Term>,
    /// What the loss in the samples would rise by without it.
    pub worth: f64,
    pub lookalikes: Vec<Subject>,
}

/// What one cause does in one moment.
pub(super) struct Effect {
    /// `None` where it needs no key.
    pub term: Option<Term>,
    /// Whether it changes what is drawn.
    pub shows: bool,
    /// The MAE with this and all earlier causes, summed over the views.
    pub mae: f64,
    /// A keyed bone's timelines, with the edit made.
    pub values: Option<BoneKeys>,
    /// What its slot showed before.
    pub mesh: Option<usize>,
    /// From the space that its shift is in to the first view's pixels.
    pub to_pixels: Affine,
}

/// A stain, and the parts whose boxes hold most of it.
pub(super) struct Leftover {
    pub stain: Stain,
    pub holders: Vec<usize>,
}

/// One view of a moment, with all the edits made.
pub(super) struct MendedView {
    /// The largest.
    pub stains: Vec<Leftover>,
    /// The sum of the deltas.
    pub error: f64,
    /// What the edits that move nothing put right, beside those that do.
    pub wrong_looks: Vec<Patch>,
}

pub(super) struct Mended {
    /// Before any edit but a delay, for each view.
    pub maes: Vec<f64>,
    /// One for each cause.
    pub effects: Vec<Effect>,
    /// What all the edits leave.
    pub heat: f64,
    pub views: Vec<MendedView>,
    /// If a delay or the edits help.
    pub guide: Option<Guide>,
}

impl Cause {
    pub fn subject(&self) -> Subject {
        self.terms[0].subject()
    }

    pub fn is_keyed(&self) -> bool {
        self.terms[0].moment.is_some()
    }

    /// Whether it moves something, where others change looks.
    pub fn is_move(&self) -> bool {
        !self.terms[0].knobs.is_empty()
    }

    /// A key that has all its knobs, and as yet no amounts.
    pub fn still_key(&self, moment: usize) -> Term {
        let mut term = self.terms[0].times(0.0).at(Some(moment));
        self.terms.iter().for_each(|key| term.widen(&key.knobs));
        term
    }
}

impl Mended {
    pub fn is_stained(&self) -> bool {
        let mut stains = self.views.iter().flat_map(|view| &view.stains);
        stains.any(|one| one.stain.is_plain())
    }

    /// Summed over the views, with the first so many causes' edits made.
    pub fn mae_after(&self, made: usize) -> f64 {
        made.checked_sub(1)
            .map_or(self.maes.iter().sum(), |last| self.effects[last].mae)
    }
}

/// `first_heat` is the moment's before any edit but a delay.
pub(super) async fn mend(
    moment: &Moment<'_>,
    causes: &[Cause],
    correction: &Correction,
    first_heat: f64,
    port: &Port,
) -> Mended {
    let made = [&correction.constants, correction.keys_of(moment.number)].concat();
    let standing = Standing::new(moment, &made);
    let terms = causes.iter().map(|cause| {
        let own = |term: &&Term| term.cause() == cause.terms[0].cause();
        made.iter().find(own).cloned()
    });
    let first = posed(&*moment.unedited, &[]);
    let (maes, effects) = effects(&standing, &first, causes, terms.collect(), port).await;
    let is_changed = standing.pose != first;
    let leaves_under = |share: f64| is_changed && standing.heat() < share * first_heat;
    let has_moved = moment.is_retimed
        || standing.pose.bones != first.bones
        || made.iter().any(|term| term.movement().is_some());
    let is_stained = standing.sights.iter().any(Sight::is_stained);
    let is_explained = leaves_under(EXPLAINED) || moment.is_retimed && !is_stained;
    // Several moves can stand in for one another, and leave small parts off.
    let moves = causes.iter().filter(|cause| cause.is_move()).count();
    let is_lone = match moves + usize::from(moment.is_retimed) {
        0 => causes.len() == 1,
        moves => moves == 1,
    };
    let trust = match () {
        () if !is_explained => Trust::Guess,
        () if is_stained => Trust::Solved,
        () if !has_moved && leaves_under(STILL) => Trust::Whole,
        () if is_lone && standing.heat() < SPECK_HEAT => Trust::Whole,
        () if is_lone => Trust::Near,
        () => Trust::Solved,
    };
    let guide = (moment.is_retimed || leaves_under(1.0)).then(|| Guide {
        pose: Arc::new(standing.pose.clone()),
        trust,
    });
    Mended {
        maes,
        effects,
        heat: standing.heat(),
        views: views(&standing, &made),
        guide,
    }
}

fn views(standing: &Standing<'_>, made: &[Term]) -> Vec<MendedView> {
    let moves = made.iter().filter(|term| term.movement().is_some());
    let moves = edits_in(moves, standing.moment.number);
    let only_moved = (moves != standing.edits).then(|| standing.with_edits(moves));
    let view = |(at, sight): (usize, &Sight)| MendedView {
        stains: leftovers(sight),
        error: sight.heat.error,
        wrong_looks: match &only_moved {
            Some(moved) => moved.sights[at].heat.mended_in(&sight.heat),
            None => Vec::new(),
        },
    };
    standing.sights.iter().enumerate().map(view).collect()
}

fn leftovers(sight: &Sight) -> Vec<Leftover> {
    let leftover = |stain: &Stain| {
        let holds = |sprite: &&Arc<Sprite>| {
            let held = sprite.bounds().grown(1).meet(stain.bounds).area();
            2 * held >= stain.bounds.area()
        };
        let holders = sight.sprites.iter().filter(holds);
        Leftover {
            stain: stain.clone(),
            holders: holders.map(|sprite| sprite.part()).collect(),
        }
    };
    sight
        .stains()
        .iter()
        .take(MOST_STAINS)
        .map(leftover)
        .collect()
}

/// Each view's MAE with no edit, and what each cause's term then does, one after another.
async fn effects(
    standing: &Standing<'_>,
    first: &Pose,
    causes: &[Cause],
    terms: Vec<Option<Term>>,
    port: &Port,
) -> (Vec<f64>, Vec<Effect>) {
    let moment = standing.moment;
    let scene = standing.scene();
    let projection = moment.views[0].camera.projection();
    let mut frames = vec![standing.frames(first)];
    let mut made = Vec::new();
    let mut effects = Vec::new();
    let mut rig = &*moment.unedited;
    // For each cause, which of the frames has its edit and all earlier ones.
    let mut drawn = Vec::new();
    for (cause, term) in causes.iter().zip(terms) {
        // Springs remember the keys of earlier moments, even where there is none.
        let sways = cause.terms[0].sways(scene);
        if sways {
            rig = &*moment.rig;
        }
        made.extend(term.clone());
        // Constants come before keys, as a rig's setup pose comes before its animations.
        made.sort_by_key(|term| term.moment.is_some());
        let mut shows = false;
        if sways || term.is_some() {
            let edited = standing.frames(&posed(rig, &edits_in(&made, moment.number)));
            let mut pairs = frames[frames.len() - 1].iter().zip(&edited);
            let differs = !pairs.all(|(old, new)| old.draws_as(new));
            frames.extend(differs.then_some(edited));
            shows = differs && term.is_some();
        }
        drawn.push(frames.len() - 1);
        let by = term
            .as_ref()
            .and_then(Term::movement)
            .unwrap_or(Movement::NONE);
        let subject = cause.subject();
        effects.push(Effect {
            shows,
            mae: 0.0,
            values: match cause.terms[0].edit {
                Edit::Bone { bone, .. } if cause.is_keyed() => Some(moment.rig.keys(bone, &by)),
                _ => None,
            },
            mesh: first
                .draws
                .iter()
                .find(|draw| Some(draw.part) == subject.part() && draw.tint[3] > 0.0)
                .map(|draw| draw.mesh),
            to_pixels: projection.after(&subject.space(scene, first)),
            term,
        });
    }
    let mut maes = vec![0.0; frames.len()];
    let mut firsts = Vec::new();
    for (at, (view, sight)) in moment.views.iter().zip(&standing.sights).enumerate() {
        let mut own = Vec::from_iter(frames.iter().map(|views| views[at].clone()));
        let last = own.pop_if(|last| sight.mae.is_some() && last.draws_as(&sight.frame));
        let scores = port.score(own, std::slice::from_ref(&view.reference)).await;
        let own = Vec::from_iter(scores.iter().map(Score::mae).chain(last.and(sight.mae)));
        maes.iter_mut().zip(&own).for_each(|(sum, mae)| *sum += mae);
        firsts.push(own[0]);
    }
    for (effect, drawn) in effects.iter_mut().zip(drawn) {
        effect.mae = maes[drawn];
    }
    (firsts, effects)
}
