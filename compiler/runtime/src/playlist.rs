//! What to play, as a user writes it, and the takes that it comes to.

use rigfarm_spine::AnimationId;

use crate::{Cue, Rig, RuntimeError};

/// The name and the seconds of each animation.
type Repertoire<'a> = [(&'a str, f64)];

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
        let name = &rig.data.animations[animation].name;
        Self::whole(animation.0, (name, rig.duration(animation)))
    }

    fn whole(index: usize, (name, duration): (&str, f64)) -> Self {
        Self {
            name: name.to_owned(),
            duration,
            tracks: vec![vec![(Cue::new(AnimationId(index)), 0.0)]],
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
    /// Looks up the names in a skeleton.
    pub fn takes(&self, rig: &Rig) -> Result<Vec<Take>, RuntimeError> {
        let all = rig.data.animations.iter().enumerate();
        let timed = all.map(|(at, one)| (one.name.as_str(), rig.duration(AnimationId(at))));
        self.takes_from(&Vec::from_iter(timed))
    }

    /// Looks up the names among the animations of a rig of any kind.
    pub fn takes_from(&self, animations: &Repertoire<'_>) -> Result<Vec<Take>, RuntimeError> {
        if !(self.mix.is_finite() && self.mix >= 0.0) {
            return Err(RuntimeError::Playlist(format!(
                "the mix is {}; it must be 0 or more seconds",
                self.mix
            )));
        }
        let mut takes = match &self.play {
            None => (0..animations.len())
                .map(|index| Take::whole(index, animations[index]))
                .collect(),
            Some(list) => {
                let (track, duration) = self.track(animations, list)?;
                vec![Take {
                    name: list.clone(),
                    duration,
                    tracks: vec![track],
                }]
            }
        };
        for list in &self.overlays {
            let (track, _) = self.track(animations, list)?;
            takes
                .iter_mut()
                .for_each(|take| take.tracks.push(track.clone()));
        }
        Ok(takes)
    }

    /// A track's cues and its duration. Each crossfade ends as the step before it does.
    fn track(
        &self,
        animations: &Repertoire<'_>,
        list: &str,
    ) -> Result<(Vec<(Cue, f64)>, f64), RuntimeError> {
        let mut cues = Vec::new();
        let mut start = 0.0;
        let mut last_length = 0.0_f64;
        for (cue, length) in split_names(list, ',', |text| step(animations, text))? {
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
fn step(animations: &Repertoire<'_>, text: &str) -> Result<(Cue, f64), RuntimeError> {
    let names = animations.iter().map(|one| one.0);
    let find = |name: &str| names.clone().position(|own| own == name);
    let mut name = text;
    let mut cue = Cue::new(None);
    let mut length = None;
    let mut looping = None;
    while find(name).is_none()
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
            _ if find(rest).is_none() => break,
            _ => {
                let wanted = "a length such as 1.5s, a weight from 0% to 100%, loop, once or add";
                return Err(RuntimeError::Playlist(format!(
                    "{text:?} has the option {option:?}; it must be {wanted}"
                )));
            }
        }
        name = rest;
    }
    let found = find(name).or_else(|| find(name.trim()));
    if found.is_none() && name.trim() != "none" {
        return Err(RuntimeError::unknown("animation", name, names));
    }
    cue.animation = found.map(AnimationId);
    cue.looping = looping.unwrap_or(length.is_some());
    let own_length = found.map_or(0.0, |index| animations[index].1);
    Ok((cue, length.unwrap_or(own_length)))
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
