//! What the settings ask to be drawn of one rig.

use rigfarm_open::{Candidate, Pattern, Playlist, Settings};
use rigfarm_render::View;

use super::case::Case;

/// A rig in one skin, playing its animations or one transition.
pub(crate) struct Look {
    pub skin: Option<String>,
    pub playlist: Playlist,
    pub cases: Vec<Case>,
}

/// All the cases of one rig.
pub(crate) struct Plan {
    pub looks: Vec<Look>,
    /// Those that `exclude` names.
    pub excluded: Vec<Case>,
}

impl Look {
    /// Seconds of crossfade, if it plays a transition.
    pub fn mix(&self) -> Option<f64> {
        self.playlist.play.as_ref().map(|_| self.playlist.mix)
    }
}

impl Plan {
    pub fn new(candidate: &Candidate, settings: &Settings) -> Self {
        let mut looks = Vec::new();
        for skin in skins(candidate, settings) {
            for playlist in playlists(candidate, settings) {
                let animations = match &playlist.play {
                    Some(steps) => vec![steps.clone()],
                    None => candidate.animations(),
                };
                looks.push(Look {
                    cases: cases(candidate, settings, &skin, animations),
                    skin: skin.clone(),
                    playlist,
                });
            }
        }
        Self {
            looks,
            excluded: Vec::new(),
        }
    }

    /// `rig` is the name that the settings know the rig by.
    pub fn without(mut self, exclusions: &[Pattern], rig: &str) -> Self {
        for look in &mut self.looks {
            let is_excluded = |case: &mut Case| {
                exclusions
                    .iter()
                    .any(|pattern| excludes(pattern, case, rig))
            };
            self.excluded.extend(look.cases.extract_if(.., is_excluded));
        }
        self.looks.retain(|look| !look.cases.is_empty());
        self
    }

    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        self.looks.iter().flat_map(|look| &look.cases)
    }
}

/// A dot inside an animation's name ends no part here, so that `walk` does not hide `walk.001`.
pub(crate) fn excludes(pattern: &Pattern, case: &Case, rig: &str) -> bool {
    let name = case.name(rig);
    let end = case.plain_name(rig).len();
    pattern.matches_keeping(&name, end - case.animation_name().len()..end)
}

/// `None` is the default skin alone.
pub(crate) fn skins(candidate: &Candidate, settings: &Settings) -> Vec<Option<String>> {
    match (candidate, &settings.skins) {
        (Candidate::Gltf(..), _) => vec![None],
        (_, Some(listed)) => {
            let listed = listed.iter().cloned();
            listed
                .map(|skin| (skin != "default").then_some(skin))
                .collect()
        }
        (_, None) => {
            let others = candidate.skins().into_iter().take(settings.max_skins);
            [None].into_iter().chain(others.map(Some)).collect()
        }
    }
}

fn playlists(candidate: &Candidate, settings: &Settings) -> Vec<Playlist> {
    let mut playlists = vec![Playlist::default()];
    if let Candidate::Spine(rig) = candidate {
        let transitions = settings.transitions.iter();
        for steps in transitions.filter(|steps| rig.data().find_animation(steps).is_none()) {
            playlists.push(transition(steps, settings.mix));
        }
    }
    playlists
}

pub(crate) fn transition(steps: &str, mix: f64) -> Playlist {
    Playlist {
        play: Some(steps.to_owned()),
        mix,
        overlays: Vec::new(),
    }
}

fn cases(
    candidate: &Candidate,
    settings: &Settings,
    skin: &Option<String>,
    animations: Vec<String>,
) -> Vec<Case> {
    let mut animations = Vec::from_iter(animations.into_iter().map(Some));
    if animations.is_empty() {
        animations.push(None);
    }
    let views = match candidate {
        Candidate::Gltf(..) if !settings.views.is_empty() => &settings.views,
        _ => &[View::FRONT][..],
    };
    let mut cases = Vec::new();
    for &view in views {
        for &fps in &settings.rates {
            for &size in &settings.sizes {
                cases.extend(animations.iter().map(|animation| Case {
                    skin: skin.clone(),
                    animation: animation.clone(),
                    fps,
                    size,
                    view: (view != View::FRONT).then_some(view),
                }));
            }
        }
    }
    cases
}
