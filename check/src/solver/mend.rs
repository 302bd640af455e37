//! Making the chosen edits in every moment: fitting its own keys, and measuring what each edit leaves.

use std::collections::BTreeSet;

use rigfarm_render::Score;
use rigfarm_shot::{Affine, BoneKeys, Edit, Movement, Pose};

use super::displacement::hints;
use super::heat::Stain;
use super::keys::fit_keys;
use super::moment::{Moment, Timetable};
use super::standing::{Sight, Standing};
use super::term::{Subject, Term, edits_in};
use crate::CheckError;
use crate::lockstep::{self, Port};
use crate::track::{Hints, Trust};

/// Moments that are mended together: at most this many, and of about this many pixels.
const MOMENTS_AT_ONCE: usize = 128;
const PIXELS_AT_ONCE: usize = 1 << 25;
/// Stains kept from one frame, at most.
const MOST_STAINS: usize = 3;
/// Edits explain a moment if they leave under this share of its heat.
const EXPLAINED: f64 = 0.1;
/// Nothing has moved in it if edits of looks alone leave under this share, and no stain.
const STILL: f64 = 0.02;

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

pub(super) struct Mended {
    /// Before any edit but a delay, for each view.
    pub maes: Vec<f64>,
    /// One for each cause.
    pub effects: Vec<Effect>,
    /// What all the edits leave: heat, and for each view, the largest stains and the sum of the deltas.
    pub heat: f64,
    pub stains: Vec<(Vec<Stain>, f64)>,
    /// For each view, if the edits help.
    pub hints: Vec<Hints>,
}

impl Cause {
    pub fn subject(&self) -> Subject {
        self.terms[0].subject()
    }

    pub fn is_keyed(&self) -> bool {
        self.terms[0].moment.is_some()
    }
}

impl Mended {
    /// Summed over the views, with the first so many causes' edits made.
    pub fn mae_after(&self, made: usize) -> f64 {
        made.checked_sub(1)
            .map_or(self.maes.iter().sum(), |last| self.effects[last].mae)
    }
}

pub(super) fn each_moment<T: Send>(
    timetable: &Timetable<'_>,
    swaying: Vec<Edit>,
    work: impl AsyncFn(&Moment<'_>, &Port) -> T + Sync,
) -> Result<Vec<T>, CheckError> {
    let pixels = |entry: &super::moment::Entry| {
        entry
            .frames
            .iter()
            .map(|frame| timetable.sets[frame.0].framed.viewport.rect().area())
            .sum()
    };
    let largest: usize = timetable.entries.iter().map(pixels).max().unwrap_or(1);
    let mut loader = timetable.loader(swaying);
    let mut results = Vec::new();
    for numbers in Vec::from_iter(0..timetable.entries.len())
        .chunks((PIXELS_AT_ONCE / largest).clamp(1, MOMENTS_AT_ONCE))
    {
        results.extend(lockstep::run(
            timetable.session.renderer.backend,
            &loader.load(numbers)?,
            &work,
        )?);
    }
    Ok(results)
}

/// `heats` has each moment's before any edit.
pub(super) fn mend_all(
    timetable: &Timetable<'_>,
    causes: &[Cause],
    samples: &BTreeSet<usize>,
    heats: &[f64],
) -> Result<Vec<Mended>, CheckError> {
    let swaying = timetable.swaying(causes.iter().map(|cause| &cause.terms[0]));
    each_moment(timetable, swaying, async |moment, port| {
        let animation = timetable.set_of(moment.number).frame_set.animation;
        let is_akin = |sample: &&usize| timetable.set_of(**sample).frame_set.animation == animation;
        let before = samples.range(..=moment.number).next_back().filter(is_akin);
        let after = samples.range(moment.number..).next().filter(is_akin);
        mend(
            moment,
            causes,
            [before.copied(), after.copied()],
            heats[moment.number],
            port,
        )
        .await
    })
}

async fn mend(
    moment: &Moment<'_>,
    causes: &[Cause],
    neighbours: [Option<usize>; 2],
    first_heat: f64,
    port: &Port,
) -> Mended {
    let constants = causes
        .iter()
        .filter(|cause| !cause.is_keyed())
        .map(|cause| cause.terms[0].clone());
    let constants = Vec::from_iter(constants);
    let mut standing = Standing::new(moment, edits_in(&constants, moment.number));
    let keys = fit_keys(&standing, &constants, causes, neighbours, port).await;
    if !keys.is_empty() {
        standing = standing.with_keys(&keys);
    }
    let terms = causes.iter().map(|cause| {
        let own = |term: &&Term| term.cause() == cause.terms[0].cause();
        constants.iter().chain(&keys).find(own).cloned()
    });
    let first = moment.pose(&[]);
    let (maes, effects) = effects(&standing, &first, causes, terms.collect(), port).await;
    let leaves_under =
        |share: f64| !standing.edits.is_empty() && standing.heat() < share * first_heat;
    let views = moment.views.iter().filter(|_| leaves_under(1.0));
    let mut terms = constants.iter().chain(&keys);
    let moves_nothing = terms.all(|term| term.movement().is_none());
    let is_stained = standing.sights.iter().any(Sight::is_stained);
    let trust = match () {
        () if moves_nothing && !is_stained && leaves_under(STILL) => Trust::Still,
        () if leaves_under(EXPLAINED) => Trust::Solved,
        () => Trust::Guess,
    };
    let hints = views.map(|view| {
        hints(
            standing.scene(),
            &first,
            &standing.pose,
            &view.camera,
            trust,
        )
    });
    let stains = standing.sights.iter().map(|sight| {
        (
            sight.stains().iter().take(MOST_STAINS).cloned().collect(),
            sight.heat.error,
        )
    });
    Mended {
        maes,
        effects,
        heat: standing.heat(),
        stains: stains.collect(),
        hints: hints.collect(),
    }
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
    for (cause, term) in causes.iter().zip(terms) {
        let mut shows = false;
        if let Some(term) = &term {
            made.push(term.clone());
            // Constants come before keys, as a rig's setup pose comes before its animations.
            made.sort_by_key(|term| term.moment.is_some());
            let edited = standing.frames(&moment.pose(&edits_in(&made, moment.number)));
            shows = !frames[frames.len() - 1]
                .iter()
                .zip(&edited)
                .all(|(old, new)| old.draws_as(new));
            frames.extend(shows.then_some(edited));
        }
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
    let mut drawn = 0;
    for effect in &mut effects {
        drawn += usize::from(effect.shows);
        effect.mae = maes[drawn];
    }
    (firsts, effects)
}
