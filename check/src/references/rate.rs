//! The rate of frames that record none, or only a rounded one, from their number and the length of their animation.
//!
//! Frames at twice the rate look just like a rig that is twice too fast, so a rig under test is believed only so far.

use rigfarm_render::Reference;
use rigfarm_render::frames::{FrameFolder, Poses, Rate, SetFiles, Timing, USUAL_RATES};
use rigfarm_shot::{Shot, frame_count};

use super::{References, find_animation};
use crate::CheckError;

/// rigfarm's default rate and the Spine editor's: the only ones that a single animation under test can settle.
const DEFAULT_RATES: [f64; 2] = [12.0, 30.0];
/// Rigs that have a say. More would seldom change the majority, and each must be opened by every shard.
const MOST_RIGS: usize = 32;
/// Bone matrices that differ by less than this are one pose, but for rounding.
const SAME_POSE: f64 = 1e-3;

/// How far the lengths of a rig's animations can be believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lengths {
    /// They are part of what is being judged.
    UnderTest,
    /// The frames were drawn from this rig.
    Trusted,
}

/// What one rig says of one set.
#[derive(Clone, Copy, Debug)]
struct Length {
    animation: usize,
    seconds: f64,
    /// Whether the set has a frame at the animation's end; `None` if that cannot be told.
    has_closing_frame: Option<bool>,
}

/// How well a count of frames suits a length at some rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    WithinAFrame,
    WithoutClosingFrame,
    Exact,
}

impl Length {
    fn fit(&self, frames: usize, fps: f64) -> Fit {
        let own = frame_count(self.seconds, fps);
        if own == frames && self.has_closing_frame != Some(false) {
            Fit::Exact
        } else if own - 1 == frames && self.has_closing_frame != Some(true) {
            Fit::WithoutClosingFrame
        } else if own.abs_diff(frames) <= 1 {
            Fit::WithinAFrame
        } else {
            Fit::No
        }
    }
}

impl Fit {
    /// A set's vote for a rate.
    fn weight(self) -> usize {
        match self {
            Self::No => 0,
            Self::WithinAFrame => 1,
            Self::WithoutClosingFrame | Self::Exact => 2,
        }
    }
}

/// The sum of the differences of all channels.
fn distance(a: &Reference, b: &Reference) -> u64 {
    let [a, b] = [a, b].map(Reference::to_image);
    a.pixels()
        .as_flattened()
        .iter()
        .zip(b.pixels().as_flattened())
        .map(|(a, b)| u64::from(a.abs_diff(*b)))
        .sum()
}

/// Whether a set's last frame is its first again: far nearer to it than the frames beside either are.
fn ends_as_it_starts(folder: &FrameFolder, set: &SetFiles) -> Result<bool, CheckError> {
    let count = set.frames.len();
    if count < 3 {
        return Ok(false);
    }
    let first = folder.read_frame(set, 0)?;
    let last = folder.read_frame(set, count - 1)?;
    let first_step = distance(&first, &folder.read_frame(set, 1)?);
    let last_step = distance(&last, &folder.read_frame(set, count - 2)?);
    Ok(4 * distance(&first, &last) < first_step.min(last_step))
}

/// Whether an animation's bones end where they start, and are elsewhere just before.
fn is_cycle(shot: &Shot, animation: usize, seconds: f64) -> bool {
    const STEPS: usize = 16;
    let Ok(mut poses) = Poses::new(shot, Some(animation), STEPS as f64 / seconds, 0.0) else {
        return false;
    };
    let start = poses.at(0).bones.clone();
    let mut is_at_start = |step: usize| {
        let numbers = poses
            .at(step)
            .bones
            .iter()
            .flat_map(|bone| bone.0.as_flattened());
        numbers
            .zip(start.iter().flat_map(|bone| bone.0.as_flattened()))
            .all(|(a, b)| (a - b).abs() < SAME_POSE)
    };
    !is_at_start(STEPS - 1) && is_at_start(STEPS)
}

/// For each set whose rate is open, the rig's animation, if it has one that lasts.
fn lengths_of(
    folder: &FrameFolder,
    closes: &[bool],
    shot: &Shot,
    play_as: Option<&str>,
) -> Vec<Option<Length>> {
    let length = |(set, &closes): (&SetFiles, &bool)| {
        let animation = find_animation(folder, set, shot, play_as)
            .ok()
            .flatten()
            .filter(|_| set.rate != Rate::Known)?;
        let seconds = Some(shot.source().animations()[animation].duration)
            .filter(|&seconds| seconds > 0.0)?;
        let has_closing_frame = if closes {
            Some(true)
        } else {
            is_cycle(shot, animation, seconds).then_some(false)
        };
        Some(Length {
            animation,
            seconds,
            has_closing_frame,
        })
    };
    folder.sets.iter().zip(closes).map(length).collect()
}

/// The reading of an animated file's delays that suits the most rigs best; the likeliest among equals.
fn best_timing<'a>(timings: &'a [Timing], lengths: &[Length]) -> &'a Timing {
    let mut votes = vec![0; timings.len()];
    for length in lengths {
        let fits: Vec<Fit> = timings
            .iter()
            .map(|timing| length.fit(timing.frames(), timing.fps))
            .collect();
        let best = fits.iter().copied().max().filter(|&fit| fit != Fit::No);
        if let Some(at) = fits.iter().position(|&fit| Some(fit) == best) {
            votes[at] += 1;
        }
    }
    &timings[(0..timings.len())
        .rev()
        .max_by_key(|&at| votes[at])
        .unwrap_or(0)]
}

/// What one rig makes of all the sets that have no rate.
struct RateVote<'a> {
    sets: Vec<(&'a SetFiles, Length)>,
    /// The usual rates that suit them best; none if no rate suits half of them.
    rates: Vec<f64>,
}

impl<'a> RateVote<'a> {
    fn new(folder: &'a FrameFolder, lengths: &[Option<Length>]) -> Option<Self> {
        let unrated = folder
            .sets
            .iter()
            .zip(lengths)
            .filter(|(set, _)| set.rate == Rate::Unknown);
        let sets: Vec<_> = unrated
            .filter_map(|(set, length)| Some((set, (*length)?)))
            .collect();
        let fits = |fps: f64| {
            sets.iter()
                .map(move |(set, length)| length.fit(set.sampled, fps))
        };
        let weights = USUAL_RATES.map(|fps| {
            let suited = fits(fps).filter(|&fit| fit != Fit::No).count();
            if 2 * suited >= sets.len() {
                fits(fps).map(Fit::weight).sum()
            } else {
                0
            }
        });
        let best = weights
            .iter()
            .copied()
            .max()
            .filter(|&weight: &usize| weight > 0);
        let mut rates: Vec<f64> = USUAL_RATES
            .into_iter()
            .zip(weights)
            .filter(|&(_, own)| Some(own) == best)
            .map(|(fps, _)| fps)
            .collect();
        // In an animation of a few frames, neighbouring rates give the same count.
        if rates.first() == Some(&USUAL_RATES[0]) && fits(USUAL_RATES[0]).all(|fit| fit != Fit::No)
        {
            rates.truncate(1);
        }
        (!sets.is_empty()).then_some(Self { sets, rates })
    }

    /// Whether this rig alone would settle `fps`.
    fn settles(&self, fps: f64, lengths: Lengths) -> bool {
        let suited = self
            .sets
            .iter()
            .filter(|(set, length)| length.fit(set.sampled, fps) > Fit::WithinAFrame);
        let animations: std::collections::BTreeSet<usize> =
            suited.map(|(_, length)| length.animation).collect();
        self.rates == [fps]
            && (lengths == Lengths::Trusted || DEFAULT_RATES.contains(&fps) || animations.len() > 1)
    }

    fn count_and_length(&self) -> String {
        let (set, length) = self.sets[0];
        format!(
            "{:?} has {} frames, and its animation lasts {} s",
            set.dir,
            set.sampled,
            rounded(length.seconds)
        )
    }
}

fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

/// The rate that most of the rigs that suit any agree on. One that suits 12 fps is never outvoted, only doubted.
fn agreed_rate(opinions: &[RateVote<'_>], lengths: Lengths) -> Option<f64> {
    let voters = opinions
        .iter()
        .filter(|opinion| !opinion.rates.is_empty())
        .count();
    let is_agreed = |&fps: &f64| {
        2 * opinions
            .iter()
            .filter(|opinion| opinion.settles(fps, lengths))
            .count()
            > voters
    };
    let fps = USUAL_RATES.into_iter().find(is_agreed)?;
    (fps == USUAL_RATES[0]
        || opinions
            .iter()
            .all(|opinion| opinion.rates != [USUAL_RATES[0]]))
    .then_some(fps)
}

fn ask(opinions: &[RateVote<'_>]) -> CheckError {
    let lead = opinions
        .iter()
        .find(|opinion| !opinion.rates.is_empty())
        .unwrap_or(&opinions[0]);
    let is_likely = |fps: &f64| opinions.iter().any(|opinion| opinion.rates.contains(fps));
    let mut likely: Vec<f64> = USUAL_RATES.into_iter().filter(is_likely).collect();
    let doubt = match likely.len() {
        _ if opinions
            .iter()
            .any(|opinion| !opinion.rates.is_empty() && opinion.rates != lead.rates) =>
        {
            "but the candidates' lengths disagree"
        }
        0 => "which suits no usual rate",
        1 => "but a rig of the wrong speed would give the same count at another rate",
        _ => "which suits more than one rate",
    };
    if likely.is_empty() {
        let (set, length) = lead.sets[0];
        likely = vec![12.0, 24.0, 30.0, 60.0];
        likely.extend(
            Some(rounded((set.sampled - 1) as f64 / length.seconds))
                .filter(|fps| fps.fract() == 0.0),
        );
    }
    CheckError::RateUnknown {
        evidence: format!("{}, {doubt}", lead.count_and_length()),
        likely,
    }
}

impl References {
    /// Whether every set's rate is settled. If not, the frames must be [timed](Self::timed) before they are compared.
    pub fn is_timed(&self) -> bool {
        self.folder.sets.iter().all(|set| set.rate == Rate::Known)
    }

    /// The same frames with every rate settled, by the lengths of the animations of the first few of `rigs`.
    ///
    /// # Errors
    /// [`CheckError::RateUnknown`] if those leave a doubt.
    pub fn timed(
        &self,
        rigs: impl IntoIterator<Item = Shot>,
        play_as: Option<&str>,
        lengths: Lengths,
    ) -> Result<Self, CheckError> {
        let folder = &self.folder;
        let mut timed = folder.clone();
        if self.is_timed() {
            return Ok(self.with_folder(timed));
        }
        let closes = folder
            .sets
            .iter()
            .map(|set| Ok(set.rate != Rate::Known && ends_as_it_starts(folder, set)?));
        let closes: Vec<bool> = closes.collect::<Result<_, CheckError>>()?;
        let of_rigs = rigs
            .into_iter()
            .map(|shot| lengths_of(folder, &closes, &shot, play_as));
        let of_rigs: Vec<_> = of_rigs
            .filter(|lengths| lengths.iter().any(Option::is_some))
            .take(MOST_RIGS)
            .collect();

        let opinions: Vec<_> = of_rigs
            .iter()
            .filter_map(|lengths| RateVote::new(folder, lengths))
            .collect();
        // An animation that is missing or has no length is as wrong at one rate as at another.
        let (fps, grounds) = match opinions.is_empty() {
            true => (USUAL_RATES[0], "for want of an animation's length to go by"),
            false => (
                agreed_rate(&opinions, lengths).ok_or_else(|| ask(&opinions))?,
                "from the number of frames and the animation's length",
            ),
        };
        for (at, set) in timed.sets.iter_mut().enumerate() {
            let grounds = match &folder.sets[at].rate {
                Rate::Known => continue,
                Rate::Unknown => {
                    set.set_fps(fps);
                    grounds
                }
                Rate::OneOf(timings) => {
                    set.set_timing(best_timing(
                        timings,
                        &Vec::from_iter(of_rigs.iter().filter_map(|own| own[at])),
                    ));
                    "from the file's delays"
                }
            };
            let dir = &set.dir;
            let fps = set.fps;
            timed.notes.push(format!(
                "{dir:?} is taken to be at {fps} fps, {grounds}; give --fps if it is not"
            ));
        }
        Ok(self.with_folder(timed))
    }
}
