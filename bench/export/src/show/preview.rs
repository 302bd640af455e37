//! A preview of candidates: each animation in each skin.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use rigfarm_files::did_you_mean;
use rigfarm_open::{Candidate, Opened, Options, PageCache};
use rigfarm_page::{Clip, Finding, Preview, Side, Tone};
use rigfarm_render::{Backend, RenderError, View};

use super::{PageRenderer, Showing, Staged, animation_names, meant};
use crate::ExportError;

/// Bytes of frames from which skins that nobody asked for stop playing, and such views are left out. With the stills
/// that follow, a page stays near the 25 MB that mail often takes.
const BYTES_FOR_UNASKED: usize = 17 << 20;
/// Further bytes for a still of each other skin.
const BYTES_FOR_STILLS: usize = 4 << 20;
/// What a page of 3D models offers, the most telling first.
const USUAL_VIEWS: [View; 5] = [
    View::THREE_QUARTER,
    View::FRONT,
    View::LEFT,
    View::BACK,
    View::RIGHT,
];

/// How much of one skin a page has room for.
enum Share {
    All,
    FirstAnimation,
    FirstFrame,
}

impl Share {
    /// `bytes` are on the page. `whole` is what the first skin took, unless this is the first or was asked for.
    fn of_skin(bytes: usize, whole: Option<usize>) -> Self {
        match whole {
            Some(_) if bytes > BYTES_FOR_UNASKED => Self::FirstFrame,
            Some(whole) if bytes + whole > BYTES_FOR_UNASKED => Self::FirstAnimation,
            _ => Self::All,
        }
    }
}

impl Showing {
    /// Draws candidates side by side. Empty `animations` means all. Empty `skins` means the one in `options`, or else
    /// all that fit a page of moderate size.
    pub fn preview(
        &self,
        candidates: &[Candidate],
        options: &Options,
        (animations, skins): (&[String], &[String]),
        backend: &dyn Backend,
    ) -> Result<Preview, ExportError> {
        let pages = PageCache::default();
        let plain: Vec<Opened> = candidates
            .iter()
            .map(|one| Ok(one.open_whole(options, &pages)?.1))
            .collect::<Result<_, ExportError>>()?;
        let names = chosen_animations(&plain, animations)?;
        let mut preview = describe(&plain);
        let page_renderer = self.page_renderer(backend);
        let offered = offered_skins(candidates, options, skins);
        let mut warnings = Vec::new();
        let is_solid = candidates
            .iter()
            .all(|one| matches!(one, Candidate::Gltf(_)));
        let views = match &self.views[..] {
            [] if is_solid => &USUAL_VIEWS,
            [] => &[View::FRONT][..],
            asked => asked,
        };
        let mut first_skin_bytes = None;
        let mut brief = Vec::new();
        for (index, skin) in offered.iter().enumerate() {
            let most_bytes =
                BYTES_FOR_UNASKED.max(first_skin_bytes.unwrap_or(0)) + BYTES_FOR_STILLS;
            if skins.is_empty() && page_renderer.bytes() > most_bytes {
                let left_out: Vec<&String> = offered[index..].iter().flatten().collect();
                warnings.push(format!(
                    "To keep the page small, these skins are left out: {left_out:?}. Choose with --skins."
                ));
                break;
            }
            let options = Options {
                skin: skin.clone(),
                ..options.clone()
            };
            let dressed = self.dress(candidates, &options, views[0], &pages)?;
            for blank in dressed.iter().flatten().filter(|one| one.bounds.is_blank()) {
                let worn = skin
                    .as_ref()
                    .map_or(String::new(), |skin| format!(" in the skin {skin:?}"));
                warnings.push(format!(
                    "{} draws nothing{worn}.",
                    blank.opened.path.display()
                ));
            }
            // Blank frames are shown only where there is nothing else to show.
            let is_last_chance = preview.clips.is_empty() && index + 1 == offered.len();
            if !is_last_chance && dressed.iter().flatten().all(|one| one.bounds.is_blank()) {
                continue;
            }
            let bytes = page_renderer.bytes();
            let share = Share::of_skin(bytes, first_skin_bytes.filter(|_| skins.is_empty()));
            let (shown, frames) = match share {
                Share::All => (&names[..], usize::MAX),
                Share::FirstAnimation => (&names[..1], usize::MAX),
                Share::FirstFrame => (&names[..1], 1),
            };
            brief.extend(
                skin.iter()
                    .filter(|_| shown.len() < names.len() || frames == 1),
            );
            for &animation in shown {
                let clip =
                    page_renderer.clip(candidates, &dressed, animation, frames, &mut warnings)?;
                preview.clips.push(Clip {
                    skin: skin.clone(),
                    view: is_solid.then(|| views[0].to_string()),
                    ..clip
                });
            }
            first_skin_bytes.get_or_insert(page_renderer.bytes());
        }
        if !brief.is_empty() {
            warnings.push(format!(
                "To keep the page small, these skins show only the first animation, or its first frame: {brief:?}. Choose with --skins."
            ));
        }
        for (index, &view) in views.iter().enumerate().skip(1) {
            if self.views.is_empty() && page_renderer.bytes() > BYTES_FOR_UNASKED {
                let left_out = Vec::from_iter(views[index..].iter().map(View::to_string));
                warnings.push(format!(
                    "To keep the page small, these views are left out: {left_out:?}. Choose with --view or --animation."
                ));
                break;
            }
            let seen = plain
                .iter()
                .map(|one| self.stage(one.clone(), view).map(Some));
            let seen = seen.collect::<Result<Vec<_>, _>>()?;
            for &animation in &names {
                let clip =
                    page_renderer.clip(candidates, &seen, animation, usize::MAX, &mut warnings)?;
                preview.clips.push(Clip {
                    view: Some(view.to_string()),
                    ..clip
                });
            }
        }
        let mut seen = BTreeSet::new();
        warnings.retain(|warning| seen.insert(warning.clone()));
        preview.findings.extend(
            warnings
                .into_iter()
                .map(|text| Finding::new(Tone::Warn, text)),
        );
        Ok(preview)
    }

    /// `None` for a candidate that lacks a skin that another has.
    fn dress(
        &self,
        candidates: &[Candidate],
        options: &Options,
        view: View,
        pages: &PageCache,
    ) -> Result<Vec<Option<Staged>>, ExportError> {
        let has_it = |candidate: &Candidate| {
            options
                .skin
                .as_ref()
                .is_some_and(|skin| candidate.has_skin(skin))
        };
        let mut dressed = Vec::new();
        for candidate in candidates {
            if !has_it(candidate) && candidates.iter().any(has_it) {
                dressed.push(None);
            } else {
                dressed.push(Some(self.stage(candidate.open(options, pages)?, view)?));
            }
        }
        Ok(dressed)
    }
}

impl PageRenderer<'_> {
    fn bytes(&self) -> usize {
        self.bytes.load(std::sync::atomic::Ordering::Relaxed)
    }

    fn clip(
        &self,
        candidates: &[Candidate],
        dressed: &[Option<Staged>],
        animation: Option<&str>,
        most_frames: usize,
        warnings: &mut Vec<String>,
    ) -> Result<Clip, ExportError> {
        let plays = |one: &&Staged| {
            animation.is_none_or(|name| one.opened.shot.find_animation(name).is_some())
        };
        let cast = Vec::from_iter(dressed.iter().map(|one| one.as_ref().filter(plays)));
        let playing = Vec::from_iter(cast.iter().copied().flatten());
        let mut drawn = self
            .draw_all(&playing, animation, most_frames, warnings)?
            .into_iter();
        let mut sides = Vec::new();
        for (candidate, staged) in candidates.iter().zip(cast) {
            sides.push(Side {
                label: candidate.path().display().to_string(),
                frames: staged.and_then(|_| drawn.next()).unwrap_or_default(),
            });
        }
        let findings = Vec::from_iter(compare(&sides));
        let name = animation.unwrap_or("setup pose").to_owned();
        let tone = findings.first().map_or(Tone::Plain, |finding| finding.tone);
        Ok(Clip {
            name,
            tone,
            fps: self.showing.fps,
            sides,
            findings,
            ..Clip::default()
        })
    }
}

/// How two sides differ.
fn compare(sides: &[Side]) -> Option<Finding> {
    let [first, second] = sides else { return None };
    if let Some(empty) = sides.iter().find(|side| side.frames.is_empty()) {
        return Some(Finding::new(
            Tone::Warn,
            format!("{} has nothing to show here.", empty.label),
        ));
    }
    let count = first.frames.len().max(second.frames.len());
    let differing: Vec<usize> = (0..count)
        .filter(|&at| first.frames.get(at) != second.frames.get(at))
        .collect();
    let Some(&earliest) = differing.first() else {
        return Some(Finding::new(Tone::Good, "Every frame is the same."));
    };
    let text = format!("{} of {count} frames differ. The first is", differing.len());
    Some(Finding {
        tone: Tone::Warn,
        text,
        frame: Some(earliest),
    })
}

/// `None` is the setup pose, for candidates without animations.
fn chosen_animations<'a>(
    all: &'a [Opened],
    wanted: &'a [String],
) -> Result<Vec<Option<&'a str>>, RenderError> {
    let known = animation_names(all);
    let wanted = Vec::from_iter(wanted.iter().map(|name| meant(name, &known)));
    if let Some(name) = wanted.iter().find(|name| !known.contains(name)) {
        let hint = did_you_mean(name, known.iter().copied());
        return Err(RenderError::BadRequest(format!(
            "there is no animation {name:?} among {known:?}{hint}"
        )));
    }
    Ok(match (&wanted[..], &known[..]) {
        ([], []) => vec![None],
        ([], _) => known.into_iter().map(Some).collect(),
        _ => wanted.into_iter().map(Some).collect(),
    })
}

/// The skins to show, each candidate's whole one first. `None` is no skin, which is offered if some candidate is whole so.
fn offered_skins(
    candidates: &[Candidate],
    options: &Options,
    asked: &[String],
) -> Vec<Option<String>> {
    if !asked.is_empty() || options.skin.is_some() {
        return options
            .skin
            .iter()
            .chain(asked)
            .cloned()
            .map(Some)
            .collect();
    }
    let whole = Vec::from_iter(
        candidates
            .iter()
            .map(|one| one.whole_skins().into_iter().next()),
    );
    // Whole characters come before single hats and shoes, in case the page has no room for all.
    let whole_ones = candidates.iter().flat_map(Candidate::whole_skins);
    let named = whole_ones
        .chain(candidates.iter().flat_map(Candidate::skins))
        .map(Some);
    let mut seen = BTreeSet::new();
    whole
        .into_iter()
        .chain(named)
        .filter(|skin| seen.insert(skin.clone()))
        .collect()
}

/// A file's name, or a build's folder's.
fn short_name(path: &Path) -> Cow<'_, str> {
    let folder = path
        .parent()
        .filter(|_| path.ends_with("skeleton.json"))
        .and_then(Path::file_name);
    folder
        .or(path.file_name())
        .unwrap_or_default()
        .to_string_lossy()
}

/// The page without its clips.
fn describe(plain: &[Opened]) -> Preview {
    let title = Vec::from_iter(plain.iter().map(|opened| short_name(&opened.path))).join(" · ");
    let mut preview = Preview {
        title,
        ..Preview::default()
    };
    for opened in plain {
        let scene = opened.shot.scene();
        let path = opened.path.display();
        let counts = [
            (scene.bones.len(), "bone"),
            (scene.parts.len(), "part"),
            (opened.shot.source().animations().len(), "animation"),
            (opened.skins.len(), "skin"),
        ];
        let counted = counts.iter().filter(|(count, _)| *count > 0);
        let words = counted
            .map(|&(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
        preview
            .facts
            .push((path.to_string(), Vec::from_iter(words).join(", ")));
        let warnings = opened
            .warnings
            .iter()
            .map(|warning| format!("{path}: {warning}"));
        preview
            .findings
            .extend(warnings.map(|text| Finding::new(Tone::Warn, text)));
    }
    preview
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_skins_get_less_as_the_page_fills() {
        let share = |mib: usize, whole: Option<usize>| {
            Share::of_skin(mib << 20, whole.map(|mib| mib << 20))
        };
        assert!(matches!(share(8, Some(8)), Share::All));
        assert!(matches!(share(16, Some(8)), Share::FirstAnimation));
        assert!(matches!(share(18, Some(8)), Share::FirstFrame));
        assert!(matches!(share(100, None), Share::All));
    }
}
