//! The whole search for one frame: descend from the best start, then repair what is still wrong while that helps.

mod repair;
mod speck;

use rigfarm_check::solving::{fine_camera, sharpened};
use rigfarm_render::{Camera, Sprite};

use self::repair::repair;
use super::fine::Closeup;
use super::looks;
use super::refine::{to_fine_pixels, to_pixels};
use super::residue::Residue;
use super::study::{Match, Study};
use crate::model::clue::Clue;
use crate::model::figure::Level;
use crate::model::prior::Prior;
use crate::model::unknowns::Posture;

/// A frame with nothing plainly wrong and an MAE under this is as good as another renderer can show.
const EXACT_MAE: f64 = 0.8;
/// With an MAE under this, nothing is left to search for.
const SETTLED_MAE: f64 = 2.5;
/// From this MAE on, a frame is worth a second search.
pub const WANTING_MAE: f64 = 3.0;
/// From this MAE on, a descent that starts at the finest level gets nowhere.
const FAR_MAE: f64 = 25.0;
/// From this MAE on, more is wrong than fractions of a pixel.
const ROUGH_MAE: f64 = 12.0;
/// A descent starts at the level where the figure is about this many px long.
const COARSE_SIZE: f64 = 36.0;
/// Gauss-Newton steps at a coarse level, and at the finest.
const COARSE_STEPS: usize = 8;
const FINE_STEPS: usize = 7;
/// The same for each nudge of a polish.
const POLISH_STEPS: usize = 4;
/// The nudge of the fine steps that end each descent, in px.
const SEARCH_NUDGE: f64 = 0.2;
/// A descent is repeated at most this often, while it leaves under this share of the MAE.
const MOST_DESCENTS: usize = 3;
const PROGRESS: f64 = 0.8;
/// The clue of a part counts for half with this loss left at each pixel, so that noise gets no keys.
const USUAL_MISFIT: f64 = 0.01;
/// The clue of a part that is wholly in doubt counts for this much.
const LEAST_TRUST: f64 = 0.02;

/// A posture for one frame, and what the picture says about it.
#[derive(Clone, Debug)]
pub struct Capture {
    pub posture: Posture,
    pub clues: Vec<Clue>,
    /// By part, for those that are drawn.
    pub matches: Vec<Option<Match>>,
    pub mae: f64,
    /// After a polish, the loss of all its pixels.
    pub loss: f64,
    pub is_settled: bool,
}

impl Capture {
    /// Whether it is far enough out to be worth a second thorough search.
    pub fn is_far_out(&self) -> bool {
        self.mae >= WANTING_MAE
    }

    /// Whether more is wrong than a polish will mend.
    pub fn is_wanting(&self) -> bool {
        self.is_far_out() || self.matches.iter().flatten().any(Match::is_wrong)
    }

    pub fn is_exact(&self) -> bool {
        self.is_settled && self.mae < EXACT_MAE
    }
}

struct Judged {
    capture: Capture,
    gain: f64,
    residue: Residue,
}

impl Judged {
    async fn new(study: &Study<'_>, posture: Posture) -> Self {
        let pose = study.poser.pose(&posture);
        let frame = study.frame(&pose, study.finest);
        let mut residue = Residue::new(study, &frame);
        let mut matches = vec![None; study.figure().scene().parts.len()];
        let mut clues = Vec::new();
        for (mut clue, matched) in study.clues(&pose, study.finest).await {
            clue.trust = (1.0 / (1.0 + matched.mean_loss() / USUAL_MISFIT)).max(LEAST_TRUST);
            matches[clue.part] = Some(matched);
            clues.push(clue);
        }
        // A thin part can be plainly wrong and still fill no cell.
        let is_wrong = |sprite: &&Sprite| {
            matches[sprite.part()].is_some_and(|matched: Match| matched.is_wrong())
        };
        frame
            .sprites
            .iter()
            .filter(is_wrong)
            .for_each(|sprite| residue.include(sprite.bounds()));
        let gain = study.gain(&posture).await;
        let is_settled = residue.is_clean() && residue.mae < SETTLED_MAE;
        Self {
            capture: Capture {
                posture,
                clues,
                matches,
                mae: residue.mae,
                loss: f64::INFINITY,
                is_settled,
            },
            gain,
            residue,
        }
    }

    /// Takes another posture if it is better.
    async fn offer(&mut self, study: &Study<'_>, posture: Posture) -> bool {
        let is_better = posture != self.capture.posture && study.gain(&posture).await > self.gain;
        if is_better {
            *self = Self::new(study, posture).await;
        }
        is_better
    }

    /// The parts that are drawn, and in at least this much doubt.
    fn doubtful(&self, least: f64) -> Vec<usize> {
        let matches = &self.capture.matches;
        (0..matches.len())
            .filter(|&part| matches[part].is_some_and(|matched| matched.doubt() >= least))
            .collect()
    }

    /// The parts that could show something, and do not.
    fn absent(&self, study: &Study<'_>) -> Vec<usize> {
        let parts = &study.figure().scene().parts;
        (0..parts.len())
            .filter(|&part| self.capture.matches[part].is_none() && !parts[part].choices.is_empty())
            .collect()
    }

    /// Descends again for as long as that removes much of the error.
    async fn descend(&mut self, study: &Study<'_>, prior: &Prior) {
        for _ in 0..MOST_DESCENTS {
            let before = self.capture.mae;
            if self.capture.is_settled {
                break;
            }
            self.offer(
                study,
                refined(study, prior, self.capture.posture.clone()).await,
            )
            .await;
            if self.capture.mae > PROGRESS * before {
                break;
            }
        }
    }
}

/// `starts` holds at least one posture. Unless it `is_thorough`, it only descends from the best of them.
pub async fn capture(
    study: &Study<'_>,
    prior: &Prior,
    starts: &[Posture],
    is_thorough: bool,
) -> Capture {
    let poses = Vec::from_iter(starts.iter().map(|start| study.poser.pose(start)));
    let best = |gains: Vec<f64>| {
        &starts[(0..starts.len())
            .rev()
            .max_by(|&a, &b| gains[a].total_cmp(&gains[b]))
            .unwrap_or(0)]
    };
    let start = best(study.gains(&poses, study.finest).await);
    let mut judged = Judged::new(study, start.clone()).await;
    if judged.capture.is_exact() {
        return finished(study, judged).await;
    }
    let prior = &prior.turned_as(&start.amounts, study.figure().unknowns.bones);
    if judged.capture.mae < FAR_MAE {
        judged
            .offer(study, refined(study, prior, start.clone()).await)
            .await;
    }
    if !judged.capture.is_settled {
        let coarse = Level::within(study.size() / COARSE_SIZE);
        let start = best(study.gains(&poses, coarse).await).clone();
        judged
            .offer(study, descended(study, prior, start, coarse).await)
            .await;
    }
    judged.descend(study, prior).await;
    if is_thorough {
        repair(study, prior, &mut judged).await;
    }
    if speck::is_speck(study) && judged.capture.mae >= SETTLED_MAE {
        let scanned = speck::scan(study, prior, judged.capture.posture.clone());
        judged.offer(study, scanned.clone()).await;
        judged
            .offer(study, refined(study, prior, scanned).await)
            .await;
    }
    finished(study, judged).await
}

async fn finished(study: &Study<'_>, judged: Judged) -> Capture {
    let mut posture = judged.capture.posture.clone();
    looks::simplify(study, &mut posture).await;
    match posture == judged.capture.posture && study.finest == Level::EXACT {
        true => judged.capture,
        false => judge(study, posture).await,
    }
}

/// The best posture within a few pixels of one.
async fn refined(study: &Study<'_>, prior: &Prior, posture: Posture) -> Posture {
    let posture = to_pixels(study, prior, posture, study.finest, FINE_STEPS).await;
    if study.mae(&posture).await >= ROUGH_MAE {
        return posture;
    }
    to_fine_pixels(study, prior, posture, SEARCH_NUDGE, POLISH_STEPS).await
}

async fn descended(
    study: &Study<'_>,
    prior: &Prior,
    mut posture: Posture,
    coarse: Level,
) -> Posture {
    for level in coarse
        .down_to(study.finest)
        .filter(|&level| level != study.finest)
    {
        posture = to_pixels(study, prior, posture, level, COARSE_STEPS).await;
    }
    refined(study, prior, posture).await
}

/// An antialiased reference as it would be if it were drawn sharp, as far as a posture can tell.
fn sharp_study<'a>(study: &Study<'a>, posture: &Posture) -> Option<Study<'a>> {
    let fine =
        fine_camera(&Camera::from(study.viewport)).filter(|_| study.finest != Level::EXACT)?;
    let pose = study.poser.pose(posture);
    let large = study.figure().frame(&pose, &fine, Level::EXACT);
    let reference = sharpened(
        &study.frame(&pose, Level::EXACT),
        &large,
        study.reference(Level::SMOOTH),
    );
    Some(study.sharpened(reference))
}

/// How well a posture draws a frame as it is.
pub async fn judge(study: &Study<'_>, posture: Posture) -> Capture {
    let sharp = sharp_study(study, &posture);
    Judged::new(sharp.as_ref().unwrap_or(study), posture)
        .await
        .capture
}

/// A posture that is within a pixel or so, fitted to the last fraction of one, with clues to match.
pub async fn polish(
    study: &Study<'_>,
    prior: &Prior,
    mut posture: Posture,
    nudges: &[f64],
) -> Capture {
    let sharp = sharp_study(study, &posture);
    let study = sharp.as_ref().unwrap_or(study);
    for &nudge in nudges {
        posture = to_fine_pixels(study, prior, posture, nudge, POLISH_STEPS).await;
    }
    let finest = nudges[nudges.len() - 1];
    if speck::is_speck(study) && study.mae(&posture).await >= SETTLED_MAE {
        posture = speck::scan(study, prior, posture);
        posture = to_fine_pixels(study, prior, posture, finest / 4.0, POLISH_STEPS).await;
    }
    let pose = study.poser.pose(&posture);
    let mut capture = Judged::new(study, posture).await.capture;
    let closeup = Closeup::new(study, &pose);
    capture.loss = closeup.loss();
    let clues = closeup.clues(study, &pose, finest);
    for (coarse, fine) in capture.clues.iter_mut().zip(clues) {
        *coarse = fine.trusted(coarse.trust);
    }
    capture
}
