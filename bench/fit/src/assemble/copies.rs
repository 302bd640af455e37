//! Images that a frame shows more than once, as it does the wheels of a cart.

use rigfarm_check::solving::spread;

use super::flat::{Finder, Sightings};
use super::pictures::Picture;
use crate::FitError;
use crate::footage::{Captures, Footage};
use crate::learn::Learned;
use crate::model::figure::Level;
use crate::model::unknowns::{KNOBS, Posture};
use crate::search::capture::{Capture, capture};
use crate::search::study::Match;
use crate::takes::Cameras;

/// Frames in which copies are looked for. A copy must show in half of them.
const SAMPLES: usize = 4;
/// Rounds of that search. Each can add one copy of each image.
const MOST_ROUNDS: usize = 5;
/// A copy shows if it and its original are in less doubt than this, and explain this share of what they draw.
const MOST_DOUBT: f64 = 0.15;
const LEAST_EXPLAINED: f64 = 0.85;

/// What was found with a flat rig, as a posture of one that has more images after those. They are not shown.
pub fn widened(found: &Capture, footage: &Footage<'_>) -> Posture {
    let mut wider = footage.unchanged();
    // The root, and a bone for each image.
    let bones = ..KNOBS * (1 + found.matches.len());
    wider.amounts[bones].copy_from_slice(&found.posture.amounts[bones]);
    wider.looks.clone_from(&found.posture.looks);
    wider
}

fn shows(matched: Option<Match>) -> bool {
    matched.is_some_and(|one| one.doubt() < MOST_DOUBT && one.gain > LEAST_EXPLAINED * one.own)
}

impl<'a> Finder<'a> {
    /// The copies of some `pictures` that explain more of the frames than their `captures` do.
    pub fn copies(
        &self,
        pictures: &[Picture],
        captures: &Captures,
        (cameras, unit): (&'a Cameras, f64),
        finest: Level,
    ) -> Result<Vec<Picture>, FitError> {
        let samples = spread(captures.len(), SAMPLES);
        let least = samples.len().div_ceil(2);
        let found_in = |&still: &usize| Some((still, captures[still].clone()?));
        let mut found = Vec::from_iter(samples.iter().filter_map(found_in));
        let mut copies = Vec::new();
        let mut wanted = Vec::from_iter(0..pictures.len());
        let mut known = pictures.to_vec();
        for _ in 0..MOST_ROUNDS {
            found.retain(|(_, one)| !one.is_settled);
            if found.len() < least || wanted.is_empty() || self.job.is_interrupted() {
                break;
            }
            let first = known.len();
            known.extend(wanted.iter().map(|&original| pictures[original].clone()));
            let (_, mut footage, leeway) = self.footage(&known, cameras, unit)?;
            footage.finest = finest;
            let prior = Learned::nothing(&footage).open_prior(&leeway, 0);
            let start = |(still, one): &(usize, Capture)| (*still, [widened(one, &footage)]);
            let jobs = Vec::from_iter(found.iter().map(start));
            let again = footage.study(&jobs, async |study, starts| {
                capture(study, &prior, starts, true).await
            })?;
            found = jobs.iter().map(|job| job.0).zip(again).collect();
            let mut tried = first..;
            wanted.retain(|&original| {
                let pair = [original, tried.next().unwrap_or_default()];
                let showing = found
                    .iter()
                    .filter(|(_, one)| pair.iter().all(|&part| shows(one.matches[part])));
                showing.count() >= least
            });
            copies.extend(wanted.iter().map(|&original| pictures[original].clone()));
        }
        Ok(copies)
    }
}

/// Any copy may have been found in any other's place. This gives each the sighting that is nearest to its last.
pub fn keep_apart(pictures: &[Picture], sightings: &mut [Sightings]) {
    for first in 0..pictures.len() {
        let is_same = |&other: &usize| pictures[other].name == pictures[first].name;
        let twins = Vec::from_iter((0..pictures.len()).filter(is_same));
        if twins.len() > 1 && twins[0] == first {
            follow(&twins, sightings);
        }
    }
}

fn follow(twins: &[usize], sightings: &mut [Sightings]) {
    let mut last = vec![None; twins.len()];
    for still in 0..sightings[0].len() {
        let mut seen = Vec::from_iter(twins.iter().filter_map(|&one| sightings[one][still].take()));
        let mut free = Vec::from_iter(0..twins.len());
        loop {
            let pairs = (0..free.len()).flat_map(|twin| (0..seen.len()).map(move |at| (twin, at)));
            let distance = |&(twin, at): &(usize, usize)| {
                last[free[twin]].map_or(f64::MAX, |last| seen[at].translation.distance(last))
            };
            let Some((twin, at)) = pairs.min_by(|a, b| distance(a).total_cmp(&distance(b))) else {
                break;
            };
            let twin = free.remove(twin);
            let map = seen.remove(at);
            last[twin] = Some(map.translation);
            sightings[twins[twin]][still] = Some(map);
        }
    }
}
