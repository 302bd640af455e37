//! Taking the flicker out of attachments and the draw order. A frame that barely tells two looks apart takes the one that
//! needs fewer keys.

use std::ops::Range;

use super::Passes;
use crate::FitError;
use crate::model::unknowns::{Looks, Posture};
use crate::search::capture::judge;

/// What a key must save, in loss units: about forty pixels that are 13 levels out.
const KEY_PRICE: f64 = 40.0;
/// A frame is tried with the looks of those up to this many before and after it.
const WINDOW: usize = 4;

/// One timeline of steps.
#[derive(Clone, Copy)]
enum Track {
    Order,
    Attachment(usize),
}

impl Track {
    /// The looks that it alone sets.
    fn pick(self, looks: &Looks) -> Looks {
        let mut picked = Looks::default();
        self.copy(looks, &mut picked);
        picked
    }

    fn copy(self, from: &Looks, to: &mut Looks) {
        match self {
            Self::Order => to.reorders.clone_from(&from.reorders),
            Self::Attachment(part) => {
                to.shown.remove(&part);
                to.shown.extend(from.shown.get_key_value(&part));
            }
        }
    }
}

/// For each frame, which of its choices to take. A choice is a value and its loss, and each change of value has a `price`.
fn cheapest_path<T: PartialEq>(rest: &T, frames: &[Vec<(T, f64)>], price: f64) -> Vec<usize> {
    let mut totals = vec![(rest, 0.0)];
    let mut origins: Vec<Vec<usize>> = Vec::new();
    let cheapest = |costs: &mut dyn Iterator<Item = f64>| {
        let best = costs.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        best.unwrap_or_default()
    };
    for choices in frames {
        let arrivals = Vec::from_iter(choices.iter().map(|(value, _)| {
            let cost = |&(before, total): &(&T, f64)| total + price * f64::from(before != value);
            cheapest(&mut totals.iter().map(cost))
        }));
        let ends = choices.iter().zip(&arrivals);
        totals = Vec::from_iter(ends.map(|((value, loss), arrival)| (value, arrival.1 + loss)));
        origins.push(arrivals.iter().map(|arrival| arrival.0).collect());
    }
    let mut choice = cheapest(&mut totals.iter().map(|total| total.1)).0;
    let mut path = vec![0; frames.len()];
    for (taken, origins) in path.iter_mut().zip(&origins).rev() {
        *taken = choice;
        choice = origins[choice];
    }
    path
}

impl Passes<'_, '_> {
    pub(super) fn steady(&mut self) -> Result<(), FitError> {
        let parts = self.footage.figure.scene().parts.len();
        for take in 0..self.footage.takes.len() {
            for track in (0..parts).map(Track::Attachment).chain([Track::Order]) {
                self.steady_track(self.footage.stills_of(take), track)?;
            }
        }
        Ok(())
    }

    fn steady_track(&mut self, stills: Range<usize>, track: Track) -> Result<(), FitError> {
        let posture = |still: usize| Some((still, &self.captures[still].as_ref()?.posture));
        let postures = Vec::from_iter(stills.filter_map(posture));
        let values = Vec::from_iter(postures.iter().map(|one| track.pick(&one.1.looks)));
        let rest = Looks::default();
        if values.iter().all(|value| *value == rest) {
            return Ok(());
        }
        // A frame's own value comes first, and so wins a tie.
        let variants = |(at, &(still, own)): (usize, &(usize, &Posture))| {
            let near = &values[at.saturating_sub(WINDOW)..values.len().min(at + WINDOW + 1)];
            let mut variants = vec![own.clone()];
            for value in near.iter().chain([&rest]) {
                let mut variant = own.clone();
                track.copy(value, &mut variant.looks);
                if !variants.contains(&variant) {
                    variants.push(variant);
                }
            }
            (still, variants)
        };
        let jobs = Vec::from_iter(postures.iter().enumerate().map(variants));
        let choices = self.footage.study(&jobs, async |study, variants| {
            let poses = Vec::from_iter(variants.iter().map(|one| study.poser.pose(one)));
            let gains = study.gains(&poses, study.finest).await;
            let values = variants.iter().map(|one| track.pick(&one.looks));
            Vec::from_iter(values.zip(gains.iter().map(|gain| -gain)))
        })?;
        let path = cheapest_path(&rest, &choices, KEY_PRICE);
        let changed = jobs.into_iter().zip(path).filter(|(_, taken)| *taken > 0);
        let jobs = Vec::from_iter(
            changed.map(|((still, mut variants), taken)| (still, variants.swap_remove(taken))),
        );
        let judged = self.footage.study(&jobs, async |study, posture| {
            judge(study, posture.clone()).await
        })?;
        for ((still, _), capture) in jobs.iter().zip(judged) {
            self.captures[*still] = Some(capture);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_look_is_kept_only_if_it_saves_more_than_its_two_keys() {
        let frames = |saving: f64| {
            [
                vec![('a', 0.0), ('b', 50.0)],
                vec![('b', 0.0), ('a', saving)],
                vec![('a', 0.0), ('b', 50.0)],
            ]
        };
        assert_eq!(cheapest_path(&'a', &frames(19.0), 10.0), [0, 1, 0]);
        assert_eq!(cheapest_path(&'a', &frames(21.0), 10.0), [0, 0, 0]);
    }
}
