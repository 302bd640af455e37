//! The quick measure: pixel error alone, for ranking many candidates.

use rigfarm_render::frames::Poses;
use rigfarm_render::{Backend, Image, Score};
use rigfarm_shot::Shot;

use crate::framing::{self, Framed};
use crate::ranking::ranked;
use crate::session::{FrameSet, Session, mean};
use crate::{CheckError, Options, References};

/// A candidate's error over every reference frame. Its MAE equals that of [`crate::check`] in the same box.
#[derive(Clone, Debug, PartialEq)]
pub struct Scored {
    /// The total error of all frames over their total ink, in levels. It can pass 255.
    pub score: f64,
    /// The mean of the frames' union MAE, 0 to 255.
    pub mean_mae: f64,
    /// The largest of any frame.
    pub worst_mae: f64,
    /// How many frames were compared.
    pub frames: usize,
    /// The most frames by which an animation is longer or shorter than its set.
    pub length_error: usize,
    /// Each set.
    pub sets: Vec<ScoredSet>,
}

/// One set of a [`Scored`].
#[derive(Clone, Debug, PartialEq)]
pub struct ScoredSet {
    /// The set's name.
    pub dir: String,
    /// The mean of its frames' union MAE.
    pub mean_mae: f64,
}

/// Scores a candidate in the frames' own viewport, or with `fit` in the one that suits it best.
///
/// # Errors
/// Also if the candidate lacks any set's animation, or has nothing to draw: neither is a good score.
pub fn score(
    backend: &dyn Backend,
    shot: &Shot,
    references: &References,
    options: &Options,
    fit: bool,
) -> Result<Scored, CheckError> {
    let mut session = Session::new(backend, shot, references, options)?;
    let frame_sets = compared_sets(&session)?;
    let framings = framing::settle(&mut session, &frame_sets, fit)?;
    let sums = frame_sums(&session, &frame_sets, &framings)?;
    let mut sets = Vec::with_capacity(frame_sets.len());
    let mut rest = &sums[..];
    for frame_set in &frame_sets {
        let own = rest.split_off(..frame_set.compared).unwrap_or_default();
        sets.push(ScoredSet {
            dir: frame_set.files.dir.clone(),
            mean_mae: mean(own.iter().map(Score::mae)),
        });
    }
    Ok(Scored {
        score: error_over_ink(&sums),
        mean_mae: mean(sums.iter().map(Score::mae)),
        worst_mae: sums.iter().map(Score::mae).fold(0.0, f64::max),
        frames: sums.len(),
        length_error: frame_sets
            .iter()
            .map(|frame_set| frame_set.candidate_frames.abs_diff(frame_set.files.sampled))
            .max()
            .unwrap_or(0),
        sets,
    })
}

/// One set as [`score`] sees it, with pictures.
#[derive(Clone, Debug)]
pub struct Glimpse {
    /// The set's name.
    pub dir: String,
    /// Frames a second.
    pub fps: f64,
    /// Each compared frame's index and union MAE.
    pub errors: Vec<(usize, f64)>,
    /// The index of the frame with the highest.
    pub worst: usize,
    /// That frame and others at even steps: each one's index, reference and candidate.
    pub pictures: Vec<(usize, Image, Image)>,
}

/// Shows what [`score`] measures, without the cost of a diagnosis. The set with the highest error comes first, and each
/// side gets about `pixels` pixels of pictures in all.
pub fn glimpse(
    backend: &dyn Backend,
    shot: &Shot,
    references: &References,
    options: &Options,
    fit: bool,
    pixels: usize,
) -> Result<Vec<Glimpse>, CheckError> {
    let mut session = Session::new(backend, shot, references, options)?;
    let frame_sets = compared_sets(&session)?;
    let framings = framing::settle(&mut session, &frame_sets, fit)?;
    let mut sums = frame_sums(&session, &frame_sets, &framings)?.into_iter();
    let step = (references.pixels() as usize)
        .div_ceil(pixels.max(1))
        .max(1);
    let mut glimpses = Vec::new();
    for (frame_set, framed) in frame_sets.iter().zip(framings) {
        let errors = Vec::from_iter(sums.by_ref().take(frame_set.compared).map(|sum| sum.mae()));
        let all = Vec::from_iter(0..errors.len());
        let worst = all
            .iter()
            .copied()
            .rev()
            .max_by(|&a, &b| errors[a].total_cmp(&errors[b]));
        let chosen = Vec::from_iter(
            all.iter()
                .copied()
                .filter(|&at| at % step == 0 || Some(at) == worst),
        );
        let samples = session.samples(frame_set, &chosen)?;
        let drawn = backend.draw(&session.frames(&samples, &frame_set.camera(framed.viewport))?)?;
        let indices = frame_set.indices(&all);
        let pictures = chosen.iter().zip(&samples).zip(drawn);
        let pictures = pictures
            .map(|((&at, sample), drawn)| (indices[at], sample.reference.to_image(), drawn));
        glimpses.push(Glimpse {
            dir: frame_set.files.dir.clone(),
            fps: frame_set.files.fps,
            worst: worst.map_or(0, |at| indices[at]),
            pictures: pictures.collect(),
            errors: indices.into_iter().zip(errors).collect(),
        });
    }
    let error = |one: &Glimpse| mean(one.errors.iter().map(|frame| frame.1));
    Ok(ranked(glimpses, error))
}

fn compared_sets<'a>(session: &Session<'a>) -> Result<Vec<FrameSet<'a>>, CheckError> {
    let all = (0..session.references.folder().sets.len()).map(|set| session.frame_set(set));
    let mut frame_sets = all.collect::<Result<Vec<_>, _>>()?;
    frame_sets.retain(|frame_set| frame_set.compared > 0);
    Ok(frame_sets)
}

/// Both totals depend on the pictures alone, so nothing that a candidate draws unseen can change the result.
fn error_over_ink(frames: &[Score]) -> f64 {
    let delta: u64 = frames.iter().map(|frame| frame.frame_delta).sum();
    let ink: u64 = frames.iter().map(|frame| frame.reference_pixels).sum();
    delta as f64 / 3.0 / ink.max(1) as f64
}

/// Short sets share a call to the back end.
fn frame_sums(
    session: &Session<'_>,
    frame_sets: &[FrameSet<'_>],
    framings: &[Framed],
) -> Result<Vec<Score>, CheckError> {
    let renderer = &session.renderer;
    let of_set = |(at, set): (usize, &FrameSet<'_>)| (0..set.compared).map(move |one| (at, one));
    let all = Vec::from_iter(frame_sets.iter().enumerate().flat_map(of_set));
    let mut sums = Vec::with_capacity(all.len());
    let mut drew = false;
    let mut playing: Option<(usize, Poses<'_>)> = None;
    for places in all.chunks(renderer.backend.info().frames_ahead()) {
        let mut references = Vec::with_capacity(places.len());
        for own in places.chunk_by(|a, b| a.0 == b.0) {
            let positions = Vec::from_iter(own.iter().map(|place| place.1));
            let set = frame_sets[own[0].0].set;
            references.extend(session.references.load_all(set, &positions)?);
        }
        let mut make = |place: usize| {
            let (at, position) = places[place];
            let set = &frame_sets[at];
            playing.take_if(|playing| playing.0 != at);
            let (_, poses) = match &mut playing {
                Some(playing) => playing,
                none => none.insert((at, session.poses(set, 0.0)?)),
            };
            let camera = set.camera(framings[at].viewport);
            let frame = renderer.frame_at(poses, &camera, set.files.frames[position].0)?;
            drew |= !frame.sprites.is_empty();
            Ok(frame)
        };
        sums.extend(renderer.backend.score_as_made(&references, &mut make)?);
    }
    if drew {
        Ok(sums)
    } else {
        Err(CheckError::CandidateBlank)
    }
}
