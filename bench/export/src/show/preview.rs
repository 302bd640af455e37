//! A preview of candidates: each animation in each skin.

use std::borrow::Cow;
use std::path::Path;

use rigfarm_files::did_you_mean;
use rigfarm_open::{Candidate, Opened, Options, PageCache};
use rigfarm_page::{Clip, Finding, Preview, Side, Tone};
use rigfarm_render::{Backend, RenderError, Viewport};

use super::{PageRenderer, Showing, animation_names};
use crate::ExportError;
use crate::folder::wants_a_skin;

/// Once a page holds this many bytes of frames, skins that nobody asked for are left out.
const BYTES_FOR_UNASKED_SKINS: usize = 32 << 20;

/// A candidate in one skin and its box, if it has that skin and draws something in it.
type Dressed = Option<(Opened, Viewport)>;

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
            .map(|one| one.open(options, &pages))
            .collect::<Result<_, _>>()?;
        let names = chosen_animations(&plain, animations)?;
        let mut preview = describe(&plain);
        let page_renderer = self.page_renderer(backend);
        let wardrobe = wardrobe(&plain, options, skins);
        let mut blank = None;
        for (index, skin) in wardrobe.iter().enumerate() {
            if skins.is_empty() && page_renderer.bytes() > BYTES_FOR_UNASKED_SKINS {
                let left_out: Vec<&String> = wardrobe[index..].iter().flatten().collect();
                let text = format!(
                    "To keep the page small, these skins are left out: {left_out:?}. Choose with --skins."
                );
                preview.findings.push(Finding::new(Tone::Warn, text));
                break;
            }
            let options = Options {
                skin: skin.clone(),
                ..options.clone()
            };
            let has_it = |candidate: &Candidate| {
                skin.as_ref()
                    .is_some_and(|skin| candidate.skins().contains(skin))
            };
            let mut dressed: Vec<Dressed> = Vec::new();
            for candidate in candidates {
                if !has_it(candidate) && candidates.iter().any(has_it) {
                    dressed.push(None);
                    continue;
                }
                let opened = candidate.open(&options, &pages)?;
                dressed.push(match self.own_box(&opened) {
                    Err(
                        error @ ExportError::Rig {
                            error: RenderError::NothingToDraw,
                            ..
                        },
                    ) => {
                        let worn = skin
                            .as_ref()
                            .map_or(String::new(), |skin| format!(" in the skin {skin:?}"));
                        let text = format!("{} draws nothing{worn}.", opened.path.display());
                        preview.findings.push(Finding::new(Tone::Warn, text));
                        blank.get_or_insert(error);
                        None
                    }
                    fitted => Some((opened, fitted?)),
                });
            }
            if dressed.iter().any(Option::is_some) {
                for &animation in &names {
                    preview.clips.push(Clip {
                        skin: skin.clone(),
                        ..page_renderer.clip(candidates, &dressed, animation)?
                    });
                }
            }
        }
        blank
            .filter(|_| preview.clips.is_empty())
            .map_or(Ok(preview), Err)
    }
}

impl PageRenderer<'_> {
    fn bytes(&self) -> usize {
        self.bytes.load(std::sync::atomic::Ordering::Relaxed)
    }

    fn clip(
        &self,
        candidates: &[Candidate],
        dressed: &[Dressed],
        animation: Option<&str>,
    ) -> Result<Clip, ExportError> {
        let boxes: Vec<Viewport> = dressed.iter().flatten().map(|&(_, own)| own).collect();
        let side = |(candidate, dressed): (&Candidate, &Dressed)| {
            let frames = match dressed {
                Some((opened, own))
                    if animation.is_none_or(|name| opened.shot.find_animation(name).is_some()) =>
                {
                    self.draw(opened, animation, self.showing.framing(*own, &boxes)?)?
                }
                _ => Vec::new(),
            };
            Ok(Side {
                label: candidate.path().display().to_string(),
                frames,
            })
        };
        let sides: Vec<Side> = candidates
            .iter()
            .zip(dressed)
            .map(side)
            .collect::<Result<_, ExportError>>()?;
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
    if let Some(name) = wanted.iter().find(|name| !known.contains(&name.as_str())) {
        let hint = did_you_mean(name, known.iter().copied());
        return Err(RenderError::BadRequest(format!(
            "there is no animation {name:?} among {known:?}{hint}"
        )));
    }
    Ok(match (wanted, &known[..]) {
        ([], []) => vec![None],
        ([], _) => known.into_iter().map(Some).collect(),
        _ => wanted.iter().map(|name| Some(name.as_str())).collect(),
    })
}

/// The skins to show, in order. `None` is no skin.
fn wardrobe(plain: &[Opened], options: &Options, asked: &[String]) -> Vec<Option<String>> {
    if !asked.is_empty() || options.skin.is_some() {
        return options
            .skin
            .iter()
            .chain(asked)
            .cloned()
            .map(Some)
            .collect();
    }
    let mut skins = if plain.iter().all(wants_a_skin) {
        Vec::new()
    } else {
        vec![None]
    };
    for skin in plain
        .iter()
        .flat_map(|opened| &opened.skins)
        .cloned()
        .map(Some)
    {
        if !skins.contains(&skin) {
            skins.push(skin);
        }
    }
    skins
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
        // The page offers the skins that these warnings ask for.
        let is_answered =
            |code| wants_a_skin(opened) && matches!(code, "nothing-visible" | "no-skin-chosen");
        let warnings = opened
            .warnings
            .iter()
            .filter(|warning| !is_answered(warning.code));
        preview
            .findings
            .extend(warnings.map(|warning| Finding::new(Tone::Warn, format!("{path}: {warning}"))));
    }
    preview
}
