//! Which atlas regions a region or mesh shows, and how large it is.

use std::path::Path;

use glam::DVec2;
use rigfarm_files::work;
use serde_json::Value;

use super::Context;
use crate::art::Art;
use crate::emit::{Object, number};
use crate::read::{Name, Place};
use crate::spec::Sequence;

const MAX_FRAMES: usize = 10_000;
const MAX_DIGITS: usize = 32;

/// What an attachment says about its image.
pub(super) struct Stated<'a> {
    pub at: Place,
    /// Its `name`, else its placeholder.
    pub name: &'a Name,
    /// Where `image` is.
    pub folder: &'a Path,
    pub image: Option<&'a Name>,
    pub path: Option<&'a Name>,
    pub size: [Option<f64>; 2],
    /// Whether the size is a generator's window, which need not be the image's.
    pub is_window: bool,
    pub sequence: Option<&'a Sequence>,
}

#[derive(Default)]
pub(super) struct Picture {
    /// Unless that is the attachment's name.
    pub path: Option<String>,
    pub size: Option<DVec2>,
    /// The one image that it shows, if that is known yet.
    pub art: Option<Art>,
    pub sequence: Option<Value>,
}

impl Picture {
    /// The keys that end the attachment.
    pub fn size_and_sequence(&self) -> Object {
        let size = |axis: usize| self.size.map(|size| number(size[axis]));
        Object::new()
            .maybe("width", size(0))
            .maybe("height", size(1))
            .maybe("sequence", self.sequence.clone())
    }
}

pub(super) fn resolve(cx: &Context, stated: &Stated) -> Picture {
    let named = stated.path.unwrap_or(stated.name);
    let (path, frames) = match (stated.sequence, stated.image) {
        (Some(_), Some(image)) => {
            cx.problems.conflict(
                image.at,
                r#"a "sequence" names its own frames; remove "image""#,
            );
            return Picture::default();
        }
        (Some(sequence), None) => (
            named.text.clone(),
            sequence_frames(cx, stated.folder, named, sequence),
        ),
        (None, Some(image)) => {
            let region = cx.library.region_name(image, stated.path.map(Name::as_str));
            let art = find(
                cx,
                &Name::new(&region, image.at),
                Some(&cx.library.locate(stated.folder, image)),
            );
            if let Some(path) = stated.path.filter(|path| path.text != region) {
                find(cx, path, None);
            }
            (
                stated.path.map_or(region, |path| path.text.clone()),
                art.into_iter().collect(),
            )
        }
        (None, None) if stated.size.contains(&None) => {
            cx.problems.missing(
                stated.at,
                r#"state an "image", or both "width" and "height""#,
            );
            return Picture::default();
        }
        (None, None) => (
            named.text.clone(),
            find(cx, named, None).into_iter().collect(),
        ),
    };
    let sequence = stated.sequence.map(|sequence| {
        let unless = |value: usize, default: usize| (value != default).then_some(value);
        let object = Object::new()
            .put("count", sequence.count)
            .maybe("start", unless(sequence.start, 1));
        object
            .maybe("digits", sequence.digits)
            .maybe("setup", unless(sequence.setup, 0))
            .into()
    });
    // A runtime matches names byte for byte, so the skeleton takes a given atlas's spelling.
    let path = match stated.sequence {
        None => cx.library.spelling(path),
        Some(_) => path,
    };
    let size = size(cx, stated, &frames);
    Picture {
        path: Some(path).filter(|path| *path != stated.name.text),
        size,
        art: frames.into_iter().next(),
        sequence,
    }
}

fn find(cx: &Context, region: &Name, file: Option<&Path>) -> Option<Art> {
    cx.library
        .find(&mut cx.regions.borrow_mut(), region, file, cx.problems)
}

fn sequence_frames(cx: &Context, folder: &Path, stem: &Name, sequence: &Sequence) -> Vec<Art> {
    let Sequence {
        at,
        count,
        start,
        setup,
        ..
    } = *sequence;
    let digits = sequence.digits.unwrap_or(0);
    let problems = cx.problems;
    let sound = problems.require(
        (1..=MAX_FRAMES).contains(&count),
        at.key("count"),
        count,
        format_args!("1 to {MAX_FRAMES}"),
    ) && problems.require(
        digits <= MAX_DIGITS,
        at.key("digits"),
        digits,
        format_args!("at most {MAX_DIGITS}"),
    );
    if !sound || !cx.affords(work::ATTACHMENTS, count) || !cx.affords_name(stem) {
        return Vec::new();
    }
    problems.require(
        setup < count,
        at.key("setup"),
        setup,
        format_args!("below the count, {count}"),
    );
    let frame = |number: usize| {
        let region = format!("{}{number:0digits$}", stem.text);
        find(
            cx,
            &Name::new(&region, at),
            Some(&cx.library.locate(folder, &format!("{region}.png"))),
        )
    };
    (start..start + count).filter_map(frame).collect()
}

/// A stated size wins, if it is within a texel of the measured one.
fn size(cx: &Context, stated: &Stated, frames: &[Art]) -> Option<DVec2> {
    let side = |axis: usize, key: &'static str| {
        let measured = frames
            .first()
            .filter(|first| frames.iter().all(|art| art.size[axis] == first.size[axis]));
        let texel = measured.and_then(|art| art.texel);
        match (stated.size[axis], measured, texel) {
            (Some(value), Some(art), Some(texel))
                if !stated.is_window && !art.admits(axis, value) =>
            {
                let region = &art.region;
                let measured = art.size[axis];
                let required =
                    format!("within one texel ({texel}) of the {key} of {region:?}, {measured}");
                cx.problems.art(
                    stated.at.key(key),
                    format!("found {value}; it must be {required}, or be left out"),
                );
            }
            (None, None, _) if !frames.is_empty() => {
                cx.problems.missing(
                    stated.at,
                    format!("the frames differ in {key}, so {key:?} must be stated"),
                );
            }
            _ => {}
        }
        stated.size[axis].or(measured.map(|art| art.size[axis]))
    };
    let width = side(0, "width");
    let height = side(1, "height");
    Some(DVec2::new(width?, height?))
}
