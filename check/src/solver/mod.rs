//! The solver: the fewest edits to the rig that explain the pictures, each of which was drawn and worked.
//!
//! Edits are chosen on a few sampled moments. Then all moments are gone through, to fit each one's keys and to measure
//! what is left. Moments that are left much worse than the samples join those, and the choice is made again.

mod amounts;
mod board;
mod clip;
mod finding;
mod heat;
mod keys;
mod landmarks;
mod lookalikes;
mod mend;
mod moment;
mod pixels;
mod proof;
mod propose;
mod select;
mod slopes;
mod standing;
mod swing;
mod term;
mod timetable;
mod window;

use std::collections::BTreeSet;

pub(crate) use finding::findings;
use rigfarm_shot::{Scene, Space};

use crate::CheckError;
use crate::measure::sets::Compared;
use crate::report::worst;
use crate::session::{Session, spread};
use crate::track::Guide;
use board::Board;
use finding::blame::Outlines;
use mend::{Cause, Mended};
use select::Lone;
use term::{Subject, Term};
use timetable::{Correction, Entry, FrameId, Timetable};

/// The moments are cut into this many runs. Each gives two samples: its middle and its worst.
const FLAT_RUNS: usize = 4;
/// A solid moment has several views, and each costs more.
const SOLID_RUNS: usize = 2;
/// Tracking a frame of more slots than this takes seconds, so such a rig gets one run and few rounds.
const MANY_PARTS: usize = 400;
/// Choices of edits, at most, and the moments that join the samples for each after the first.
const MOST_CHOICES: usize = 3;
const NEW_SAMPLES: usize = 2;
/// With this many edits of the setup pose, what such a moment shows is one more fault, and no reason to doubt the rest.
const MANY_CONSTANTS: usize = 4;
/// A moment joins the samples if it is left this many times as hot as any of them...
const OUTLIER: f64 = 3.0;
/// ...and this much hotter still, which is some twenty pixels that are plainly wrong...
const OUTLIER_HEAT: f64 = 300.0;
/// ...and has kept this share of its own heat.
const OUTLIER_SHARE: f64 = 0.3;
/// A cause that is worth less than this share of the greatest is left for the next check.
const MINOR: f64 = 0.002;
/// Where nothing speaks for another fault, keys on a spring may leave this share of the heat: what it felt between frames is unknown.
const SWUNG_KEYS_LEFT: f64 = 0.1;
/// Where there is no heat, error tells moments apart: a slight tint has only that.
const ERROR_WEIGHT: f64 = 1e-3;

/// The edits that were kept, and what they do in every moment.
#[derive(Default)]
pub(crate) struct Solution {
    /// Most valuable first.
    causes: Vec<Cause>,
    /// One for each moment; none if every frame is identical.
    moments: Vec<Mended>,
    correction: Correction,
    outlines: Outlines,
}

impl Solution {
    fn heat(&self) -> f64 {
        self.moments.iter().map(|moment| moment.heat).sum()
    }

    fn share_left(&self) -> f64 {
        let mae = |made: usize| {
            self.moments
                .iter()
                .map(|one| one.mae_after(made))
                .sum::<f64>()
        };
        mae(self.causes.len()) / mae(0)
    }

    fn is_keyed(&self) -> bool {
        self.causes.iter().any(Cause::is_keyed)
    }

    fn is_stained(&self) -> bool {
        self.moments.iter().any(Mended::is_stained)
    }

    /// Its edits of the setup pose, if they are so many that a new choice should start from them.
    fn many_constants(&self) -> Option<Vec<Term>> {
        let constants = &self.correction.constants;
        (constants.len() >= MANY_CONSTANTS).then(|| constants.clone())
    }

    /// An earlier one stays unless this leaves less heat.
    fn or_better(self, earlier: Option<Self>) -> Self {
        let earlier = earlier.filter(|earlier| earlier.heat() <= self.heat());
        earlier.unwrap_or(self)
    }

    /// For each frame that a delay or the edits help with.
    pub fn guides(&self, session: &Session<'_>, sets: &[Compared<'_>]) -> Vec<(FrameId, Guide)> {
        let entries = Timetable::new(session, sets).entries;
        let frames = entries.into_iter().zip(&self.moments);
        let guided = frames.filter_map(|(entry, mended)| Some((entry, mended.guide.as_ref()?)));
        let each_view = |(entry, guide): (Entry, &Guide)| {
            Vec::from_iter(entry.frames.iter().map(|&frame| (frame, guide.clone())))
        };
        guided.flat_map(each_view).collect()
    }
}

pub(crate) fn solve(session: &Session<'_>, sets: &[Compared<'_>]) -> Result<Solution, CheckError> {
    let timetable = Timetable::new(session, sets);
    let heats = heats(&timetable)?;
    let is_on_time = sets.iter().all(|set| set.delay.seconds == 0.0);
    if is_on_time && heats.iter().all(|&heat| heat == 0.0) {
        return Ok(Solution::default());
    }
    let mut samples = first_samples(&heats, runs(session.renderer.shot.scene()));
    let mut best: Option<Solution> = None;
    for _ in 0..MOST_CHOICES {
        let solution = match best.as_ref().and_then(Solution::many_constants) {
            Some(constants) => solve_from(&timetable, &samples, &heats, &constants)?,
            None => solve_on(&timetable, &samples, &heats)?,
        };
        let outliers = outliers(&solution.moments, &samples, &heats);
        best = Some(solution.or_better(best));
        if outliers.is_empty() {
            break;
        }
        samples.extend(outliers);
    }
    let best = best.unwrap_or_default();
    let outlines = Outlines::of(&timetable, &best, &samples)?;
    Ok(Solution { outlines, ..best })
}

/// The share of the error that is left by one edit that explains nearly everything; 1 if there is none.
pub(crate) fn left_by_one_edit(
    session: &Session<'_>,
    sets: &[Compared<'_>],
) -> Result<f64, CheckError> {
    let timetable = Timetable::new(session, sets);
    let heats = heats(&timetable)?;
    let samples = first_samples(&heats, runs(timetable.scene()));
    let moments = timetable.moments(
        &Vec::from_iter(samples.iter().copied()),
        &Correction::default(),
    )?;
    let unedited = Board::new(session.renderer.backend, &moments, Vec::new())?;
    Ok(match select::lone(&unedited)? {
        Some(Lone::Conclusive(board)) => board.error() / unedited.error(),
        Some(Lone::Swaying(board)) => {
            swung_alone(&timetable, board, &samples, &heats)?.map_or(1.0, |one| one.share_left())
        }
        None => 1.0,
    })
}

fn solve_on(
    timetable: &Timetable<'_>,
    samples: &BTreeSet<usize>,
    heats: &[f64],
) -> Result<Solution, CheckError> {
    let backend = timetable.session.renderer.backend;
    let numbers = Vec::from_iter(samples.iter().copied());
    let none = Correction::default();
    let moments = timetable.moments(&numbers, &none)?;
    let unedited = Board::new(backend, &moments, Vec::new())?;
    let mut start = None;
    let mut swung: Option<Solution> = None;
    match select::lone(&unedited)? {
        Some(Lone::Conclusive(board)) => start = Some(board),
        Some(Lone::Swaying(board)) => swung = swung_alone(timetable, board, samples, heats)?,
        None => {}
    }
    // Keys leave springs a little off, but a constant's stains are another fault's.
    let is_whole = |one: &mut Solution| one.is_keyed() || !one.is_stained();
    if let Some(solution) = swung.take_if(is_whole) {
        return Ok(solution);
    }
    let mut board = select::select(&unedited, start)?;
    // Without its clip a rig gains by hiding or shrinking one slot after another, none of which is at fault.
    if board.is_stained() && !board.terms.is_empty() && clip::unclipped(&unedited).is_some() {
        board = unedited;
    }
    Ok(conclude(timetable, &board, samples, heats)?.or_better(swung))
}

/// The same from edits that fewer samples bore out.
fn solve_from(
    timetable: &Timetable<'_>,
    samples: &BTreeSet<usize>,
    heats: &[f64],
    constants: &[Term],
) -> Result<Solution, CheckError> {
    let numbers = Vec::from_iter(samples.iter().copied());
    let moments = timetable.moments(&numbers, &Correction::default())?;
    let unedited = Board::new(timetable.session.renderer.backend, &moments, Vec::new())?;
    let start = select::settled(unedited.with(constants)?)?;
    conclude(
        timetable,
        &select::select(&unedited, Some(start))?,
        samples,
        heats,
    )
}

/// One edit that swings springs, if it explains nearly everything once they have felt it.
fn swung_alone(
    timetable: &Timetable<'_>,
    board: Board<'_>,
    samples: &BTreeSet<usize>,
    heats: &[f64],
) -> Result<Option<Solution>, CheckError> {
    // Until then, even an edit of the setup pose seems to need keys.
    for board in select::held_steady(&board)?.into_iter().chain([board]) {
        let solution = conclude(timetable, &board, samples, heats)?;
        let most_left = match holds_all_error(timetable, &solution.correction, heats) {
            true => SWUNG_KEYS_LEFT,
            false => select::LONE_LEFT,
        };
        if solution.heat() <= most_left * heats.iter().sum::<f64>() {
            return Ok(Some(solution));
        }
    }
    Ok(None)
}

/// Whether only animations with keys have any error, and some frame has none, as a wrong setup pose would not allow.
fn holds_all_error(timetable: &Timetable<'_>, correction: &Correction, heats: &[f64]) -> bool {
    let keyed = timetable.animations_with(|moment| !correction.keys_of(moment).is_empty());
    let mut wrong = (0..heats.len()).filter(|&moment| heats[moment] > 0.0);
    heats.contains(&0.0) && wrong.all(|moment| keyed.binary_search(&moment).is_ok())
}

/// Takes the edits of the samples to all moments.
fn conclude(
    timetable: &Timetable<'_>,
    board: &Board<'_>,
    samples: &BTreeSet<usize>,
    heats: &[f64],
) -> Result<Solution, CheckError> {
    let mut causes = swung_causes(timetable, board, samples, swing::MOST_SWINGS)?;
    loop {
        let correction = keys::correction(timetable, &causes, samples)?;
        let moments = timetable.each(&correction, async |moment, port| {
            mend::mend(moment, &causes, &correction, heats[moment.number], port).await
        })?;
        // Edits that the samples bore out can still do more harm than good elsewhere.
        let mae = |made: usize| -> f64 { moments.iter().map(|one| one.mae_after(made)).sum() };
        let cuts = (0..=causes.len()).rev();
        let best = cuts.min_by(|&a, &b| mae(a).total_cmp(&mae(b))).unwrap_or(0);
        if best == causes.len() {
            return Ok(Solution {
                causes,
                moments,
                correction,
                outlines: Outlines::default(),
            });
        }
        causes.truncate(best);
    }
}

/// The causes, once the edits of the setup pose have been fitted again to the swing that they give.
fn swung_causes(
    timetable: &Timetable<'_>,
    board: &Board<'_>,
    samples: &BTreeSet<usize>,
    swings: usize,
) -> Result<Vec<Cause>, CheckError> {
    let constants = board.terms.iter().filter(|term| term.moment.is_none());
    let felt = Correction {
        constants: constants.cloned().collect(),
        ..Correction::default()
    };
    if swings == 0 || !felt.constants.iter().any(|term| term.sways(board.scene())) {
        return causes(board);
    }
    let moments = timetable.moments(&Vec::from_iter(samples.iter().copied()), &felt)?;
    let swung = Board::new(board.backend, &moments, board.terms.clone())?;
    let heat = swung.heat();
    let settled = select::settled(swung)?;
    match settled.heat() < swing::QUICK_SWING * heat {
        true => swung_causes(timetable, &settled, samples, swings - 1),
        false => causes(&settled),
    }
}

/// The board's terms as causes, most valuable first.
fn causes(board: &Board<'_>) -> Result<Vec<Cause>, CheckError> {
    let mut worths = Vec::from_iter(board.worths()?);
    worths.sort_by(|a, b| b.1.total_cmp(&a.1));
    let least = worths
        .first()
        .map_or(0.0, |greatest| MINOR * greatest.1)
        .max(0.0);
    worths.retain(|one| one.1 > least);
    let scene = board.scene();
    let moved = Vec::from_iter(worths.iter().map(|one| one.0.0));
    let mut earlier = (0..).map(|at| &moved[..at]);
    worths.retain(|&((subject, is_keyed), _)| {
        !(swings_after(
            scene,
            subject.bone(scene),
            earlier.next().unwrap_or_default(),
        ) && is_keyed)
    });
    board.each(&worths, async |&(cause, worth), _| {
        let terms = Vec::from_iter(
            board
                .terms
                .iter()
                .filter(|term| term.cause() == cause)
                .cloned(),
        );
        let lookalikes = lookalikes::of(board, &terms).await;
        Cause {
            terms,
            worth,
            lookalikes,
        }
    })
}

/// Whether a bone hangs on a spring, below one of some bones that are edited. Keys are chosen with springs as they
/// stand, and those magnify what a fit leaves, so what is still off there says little.
fn swings_after(scene: &Scene, bone: usize, edited: &[Subject]) -> bool {
    let mut lineage = scene.lineage(bone);
    let is_edited = |above: usize| edited.contains(&Subject::Bone(above));
    lineage.any(|above| scene.bones[above].is_sprung) && scene.lineage(bone).any(is_edited)
}

/// For each moment, 0 if it is identical to the reference.
fn heats(timetable: &Timetable<'_>) -> Result<Vec<f64>, CheckError> {
    timetable.each(&Correction::default(), async |moment, _| {
        let standing = standing::Standing::new(moment, Vec::new());
        standing.heat() + ERROR_WEIGHT * standing.error()
    })
}

fn runs(scene: &Scene) -> usize {
    match scene.space {
        Space::Solid => SOLID_RUNS,
        Space::Flat if scene.parts.len() > MANY_PARTS => 1,
        Space::Flat => FLAT_RUNS,
    }
}

fn first_samples(heats: &[f64], runs: usize) -> BTreeSet<usize> {
    let moments = Vec::from_iter(0..heats.len());
    let hottest = moments
        .chunks(heats.len().div_ceil(runs))
        .filter_map(|run| worst(run, |&&moment| heats[moment]));
    hottest.copied().chain(spread(heats.len(), runs)).collect()
}

fn outliers(moments: &[Mended], samples: &BTreeSet<usize>, heats: &[f64]) -> Vec<usize> {
    let usual = samples
        .iter()
        .map(|&sample| moments[sample].heat)
        .fold(0.0, f64::max);
    let is_outlier = |&at: &usize| {
        moments[at].heat > (OUTLIER * usual + OUTLIER_HEAT).max(OUTLIER_SHARE * heats[at])
    };
    let is_stained = |&at: &usize| moments[at].is_stained();
    let mut outliers = Vec::from_iter((0..moments.len()).filter(is_outlier).filter(is_stained));
    outliers.sort_by(|&a, &b| moments[b].heat.total_cmp(&moments[a].heat));
    outliers.truncate(NEW_SAMPLES);
    outliers
}
