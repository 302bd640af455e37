//! What to play, as a user writes it, and the takes that it comes to.

use rigfarm_spine::AnimationId;

use crate::{Cue, Rig, RuntimeError};

/// Transitions and layers to play in place of single animations.
///
/// A track is a comma-separated list of steps, each `NAME[:OPTION]...`. `none` plays nothing. The options are `1.5s`
/// (repeat it for that long), `loop`, `once`, `60%` (its weight) and `add`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Playlist {
    /// The base track. Without one, each of the rig's animations is a take of its own.
    pub play: Option<String>,
    /// Seconds of crossfade between the steps of a track.
    pub mix: f64,
    /// Tracks that go over the base, lowest first.
    pub overlays: Vec<String>,
}

/// One thing that can be played from start to end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Take {
    /// An animation's name, or the base track as written.
    pub name: String,
    /// In seconds.
    pub duration: f64,
    /// Each track's cues, with the seconds that the cue before plays first.
    pub tracks: Vec<Vec<(Cue, f64)>>,
}

impl Take {
    /// One animation, once.
    pub fn of(rig: &Rig, animation: AnimationId) -> Self {
        let name = rig.data.animations[animation].name.clone();
        Self {
            name,
            duration: rig.duration(animation),
            tracks: vec![vec![(Cue::new(animation), 0.0)]],
        }
    }

    /// The animation, if that is all there is to it.
    pub(crate) fn single(&self) -> Option<AnimationId> {
        let [track] = &self.tracks[..] else {
            return None;
        };
        let [(cue, _)] = track[..] else { return None };
        cue.animation.filter(|_| cue == Cue::new(cue.animation))
    }
}

impl Playlist {
    /// Looks up the names.
    pub fn takes(&self, rig: &Rig) -> Result<Vec<Take>, RuntimeError> {
        if !(self.mix.is_finite() && self.mix >= 0.0) {
            return Err(RuntimeError::Playlist(format!(
                "the mix is {}; it must be 0 or more seconds",
                self.mix
            )));
        }
        let mut takes = match &self.play {
            None => (0..rig.data.animations.len())
                .map(|index| Take::of(rig, AnimationId(index)))
                .collect(),
            Some(list) => {
                let (track, duration) = self.track(rig, list)?;
                vec![Take {
                    name: list.clone(),
                    duration,
                    tracks: vec![track],
                }]
            }
        };
        for list in &self.overlays {
            let (track, _) = self.track(rig, list)?;
            takes
                .iter_mut()
                .for_each(|take| take.tracks.push(track.clone()));
        }
        Ok(takes)
    }

    /// A track's cues and its duration. Each crossfade ends as the step before it does.
    fn track(&self, rig: &Rig, list: &str) -> Result<(Vec<(Cue, f64)>, f64), RuntimeError> {
        let mut cues = Vec::new();
        let mut start = 0.0;
        let mut last_length = 0.0_f64;
        for (cue, length) in split_names(list, ',', |text| step(rig, text))? {
            let fade = if cues.is_empty() { 0.0 } else { self.mix };
            let delay = (last_length - fade).max(0.0);
            cues.push((Cue { fade, ..cue }, delay));
            start += delay;
            last_length = length;
        }
        let fade = cues.last().map_or(0.0, |(cue, _)| cue.fade);
        Ok((cues, start + f64::max(last_length, fade)))
    }
}

/// One step's cue and length. Options are taken off the end until a name is left, which may itself hold colons.
fn step(rig: &Rig, text: &str) -> Result<(Cue, f64), RuntimeError> {
    let mut name = text;
    let mut cue = Cue::new(None);
    let mut length = None;
    let mut looping = None;
    while rig.data.find_animation(name).is_none()
        && let Some((rest, option)) = name.rsplit_once(':')
    {
        let number = |unit| {
            option
                .strip_suffix(unit)?
                .parse::<f64>()
                .ok()
                .filter(|n| n.is_finite() && *n >= 0.0)
        };
        match (option, number('s'), number('%')) {
            ("loop" | "once", ..) => looping = Some(option == "loop"),
            ("add", ..) => cue.additive = true,
            (_, Some(seconds), _) => length = Some(seconds),
            (_, _, Some(percent)) if percent <= 100.0 => cue.weight = percent / 100.0,
            _ if rig.data.find_animation(rest).is_none() => break,
            _ => {
                let wanted = "a length such as 1.5s, a weight from 0% to 100%, loop, once or add";
                return Err(RuntimeError::Playlist(format!(
                    "{text:?} has the option {option:?}; it must be {wanted}"
                )));
            }
        }
        name = rest;
    }
    cue.animation = match rig
        .animation(name)
        .or_else(|error| rig.animation(name.trim()).map_err(|_| error))
    {
        Err(_) if name.trim() == "none" => None,
        found => Some(found?),
    };
    cue.looping = looping.unwrap_or(length.is_some());
    Ok((
        cue,
        length.unwrap_or(
            cue.animation
                .map_or(0.0, |animation| rig.duration(animation)),
        ),
    ))
}

/// Reads a list whose names may themselves hold the separator: the longest run of pieces that `find` accepts is one
/// item. The error is that of the first piece that starts none.
pub fn split_names<T, E>(
    list: &str,
    separator: char,
    find: impl Fn(&str) -> Result<T, E>,
) -> Result<Vec<T>, E> {
    /// Separators in one name.
    const REACH: usize = 8;
    let mut items = Vec::new();
    let mut rest = Some(list);
    while let Some(text) = rest {
        let ends: Vec<usize> = text
            .match_indices(separator)
            .map(|(at, _)| at)
            .chain([text.len()])
            .take(REACH + 1)
            .collect();
        let longer = ends[1..]
            .iter()
            .rev()
            .find_map(|&end| Some((find(&text[..end]).ok()?, end)));
        let (item, end) =
            longer.map_or_else(|| find(&text[..ends[0]]).map(|item| (item, ends[0])), Ok)?;
        items.push(item);
        rest = text[end..].strip_prefix(separator);
    }
    Ok(items)
}
