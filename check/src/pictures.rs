//! Pictures of a check: reference, candidate, difference, and drift arrows on the parts.

use std::path::Path;

use glam::DVec2;
use rayon::prelude::*;
use rigfarm_files::{OutputFolder, portable_name};
use rigfarm_render::frames::{SIDECAR_NAME, frame_name};
use rigfarm_render::{Backend, Font, Image, Pen, Rect, RenderError, Rgba};
use rigfarm_shot::Shot;

use crate::report::{FrameReport, Report, SetReport, SlotReport};
use crate::session::Session;
use crate::{CheckError, Options, References};

const PAPER: Rgba = [250, 250, 250, 255];
const INK: Rgba = [40, 40, 48, 255];
const ARROW: Rgba = [214, 24, 60, 255];
const UNPLACED: Rgba = [150, 40, 200, 255];
/// Small content is magnified until a pane is about this wide or tall.
const PANE_PX: usize = 420;
const GAP: i32 = 8;
const LINE: i32 = 16;
/// Slots that get a line of text, and the least drift that does, in px.
const SLOTS_SHOWN: usize = 8;
const NOTICEABLE_PX: f64 = 0.3;

/// The reference and the candidate as they were compared, for some ascending frame indices of one set of a report.
pub fn redraw(
    backend: &dyn Backend,
    shot: &Shot,
    references: &References,
    report: &Report,
    set: usize,
    indices: &[usize],
) -> Result<Vec<(Image, Image)>, CheckError> {
    let unknown = || RenderError::BadRequest("the report compared no such frame".into());
    let checked = report
        .animations
        .get(set)
        .filter(|_| set < references.folder().sets.len())
        .ok_or_else(unknown)?;
    let play_as = checked.candidate_animation.clone();
    let skin = report.skin.clone();
    let options = Options {
        play_as,
        skin,
        blend: Some(report.blend),
        ..Options::default()
    };
    let session = Session::new(backend, shot, references, &options)?;
    let frame_set = session.frame_set(set)?;
    let position = |index: &usize| {
        frame_set
            .files
            .frames
            .binary_search_by_key(index, |frame| frame.0)
            .map_err(|_| unknown())
    };
    let samples = session.samples(
        &frame_set,
        &indices
            .iter()
            .map(position)
            .collect::<Result<Vec<_>, _>>()?,
    )?;
    let drawn = backend.draw(&session.frames(
        &samples,
        &frame_set.camera(checked.viewport.ok_or_else(unknown)?),
    )?)?;
    Ok(samples
        .iter()
        .map(|sample| sample.reference.to_image())
        .zip(drawn)
        .collect())
}

/// Writes a picture of each [listed frame](SetReport::listed_frames), and `worst.png` for the one with the largest MAE.
/// `page` is written beside them, as `index.html`.
pub fn write_pictures(
    backend: &dyn Backend,
    shot: &Shot,
    references: &References,
    report: &Report,
    all_frames: bool,
    page: &str,
    folder: &Path,
) -> Result<(), CheckError> {
    let output = OutputFolder::begin(folder, "check")?;
    output.write("index.html", page.as_bytes())?;
    let mut taken = Vec::from([SIDECAR_NAME, "worst.png", "index.html"].map(str::to_owned));
    let by_mae = report
        .animations
        .iter()
        .flat_map(|set| &set.frames)
        .reduce(|worst, frame| if frame.mae > worst.mae { frame } else { worst });
    for (at, set) in report.animations.iter().enumerate() {
        let dir = portable_name(&set.dir, &taken);
        for frames in set.listed_frames(all_frames).chunks(16) {
            let pairs = redraw(
                backend,
                shot,
                references,
                report,
                at,
                &frames.iter().map(|frame| frame.index).collect::<Vec<_>>(),
            )?;
            frames
                .par_iter()
                .zip(pairs)
                .try_for_each(|(&frame, (reference, candidate))| {
                    let png = compose(report, set, frame, &reference, &candidate).to_png();
                    if by_mae.is_some_and(|worst| std::ptr::eq(worst, frame)) {
                        output.write("worst.png", &png)?;
                    }
                    output.write(&format!("{dir}/{}", frame_name(frame.index)), &png)
                })?;
        }
        taken.push(dir);
    }
    // The mark keeps these pictures from being taken for reference frames.
    let comparison =
        serde_json::json!({ "candidate": report.candidate.skeleton, "frames": report.frames_dir });
    output.write(
        SIDECAR_NAME,
        format!(
            "{:#}\n",
            serde_json::json!({ "spec": "rigfarm-comparison/1", "comparison": comparison })
        )
        .as_bytes(),
    )?;
    Ok(output.commit(SIDECAR_NAME)?)
}

/// The part of the frames that has content, and how much it is magnified.
struct Zoom {
    crop: Rect,
    zoom: i32,
}

impl Zoom {
    fn new(pictures: [&Image; 2], background: Rgba) -> Self {
        let whole = pictures[0].rect();
        let inked = whole.pixels().filter(|&(x, y)| {
            pictures
                .iter()
                .any(|picture| picture.get(x, y) != Some(background))
        });
        let content = inked
            .fold(Rect::default(), |all, (x, y)| all.join(Rect::pixel(x, y)))
            .grown(6)
            .meet(whole);
        let crop = if content.is_empty() { whole } else { content };
        Self {
            crop,
            zoom: (PANE_PX / crop.width().max(crop.height())).clamp(1, 12) as i32,
        }
    }

    fn pane(&self, color: impl Fn(i32, i32) -> Rgba) -> Image {
        let mut pane = Image::filled(
            self.crop.width() as u32 * self.zoom as u32,
            self.crop.height() as u32 * self.zoom as u32,
            PAPER,
        );
        for (x, y) in pane.rect().pixels() {
            pane.set(
                x,
                y,
                color(
                    self.crop.left + x / self.zoom,
                    self.crop.top + y / self.zoom,
                ),
            );
        }
        pane
    }

    fn place(&self, point: DVec2) -> DVec2 {
        (point - DVec2::new(self.crop.left.into(), self.crop.top.into())) * f64::from(self.zoom)
    }
}

fn mix(a: Rgba, b: Rgba, share_of_b: f64) -> Rgba {
    std::array::from_fn(|c| {
        (f64::from(a[c]) + (f64::from(b[c]) - f64::from(a[c])) * share_of_b + 0.5) as u8
    })
}

/// Black where the two agree, then through red and yellow to white.
fn heat(a: Rgba, b: Rgba) -> Rgba {
    let step = (0..3).map(|c| a[c].abs_diff(b[c])).max().unwrap_or(0);
    let level = (f64::from(step) / 255.0).sqrt() * 3.0;
    [level, level - 1.0, level - 2.0, 1.0].map(|channel| (channel.clamp(0.0, 1.0) * 255.0) as u8)
}

fn compose(
    report: &Report,
    set: &SetReport,
    frame: &FrameReport,
    reference: &Image,
    candidate: &Image,
) -> Image {
    let lens = Zoom::new([reference, candidate], report.background);
    let both = |x, y| {
        (
            reference.get(x, y).unwrap_or(PAPER),
            candidate.get(x, y).unwrap_or(PAPER),
        )
    };
    let mut off: Vec<&SlotReport> = frame
        .slots
        .iter()
        .filter(|slot| slot.misfit || slot.drift >= Some(NOTICEABLE_PX))
        .collect();
    off.sort_by(|a, b| {
        b.drift
            .unwrap_or(f64::MAX)
            .total_cmp(&a.drift.unwrap_or(f64::MAX))
    });
    let mut arrows = lens.pane(|x, y| mix(mix(both(x, y).0, both(x, y).1, 0.6), PAPER, 0.45));
    off.iter().enumerate().for_each(|(at, slot)| {
        mark(
            &mut arrows,
            &lens,
            slot,
            (at < SLOTS_SHOWN).then_some(at + 1),
        )
    });
    let panes = [
        ("reference", lens.pane(|x, y| both(x, y).0)),
        ("candidate", lens.pane(|x, y| both(x, y).1)),
        (
            "difference",
            lens.pane(|x, y| mix(heat(both(x, y).0, both(x, y).1), both(x, y).0, 0.08)),
        ),
        ("drift", arrows),
    ];

    let shows_here = |finding: &&crate::Finding| {
        finding
            .spans
            .iter()
            .any(|span| span.set == set.dir && span.frames.contains(&frame.index))
    };
    let pitch = (panes[0].1.width() as i32).max(150) + GAP;
    let height = panes[0].1.height() as i32;
    let text_width = 4 * pitch - 2 * Font::Large.cell()[0];
    let mut lines = vec![(
        format!("{} frame {}: MAE {:.2}", set.dir, frame.index, frame.mae),
        INK,
    )];
    lines.extend(
        report
            .findings
            .iter()
            .filter(shows_here)
            .take(2)
            .flat_map(|finding| Font::Large.wrap(&finding.message, text_width))
            .map(|line| (line, INK)),
    );
    lines.extend((1..=SLOTS_SHOWN).zip(off).map(|(number, slot)| {
        (
            format!("{number}  {}", describe(slot)),
            if slot.misfit { UNPLACED } else { ARROW },
        )
    }));
    let text_top = GAP + LINE + height + GAP;
    let mut picture = Image::filled(
        (4 * pitch + GAP) as u32,
        (text_top + LINE * lines.len() as i32 + GAP) as u32,
        PAPER,
    );
    for (left, (title, pane)) in (GAP..).step_by(pitch as usize).zip(&panes) {
        Pen::new(&mut picture, INK).text(title, [left, GAP], Font::Large);
        picture.paste(pane, left, GAP + LINE);
    }
    for (top, (line, color)) in (text_top..).step_by(LINE as usize).zip(&lines) {
        Pen::new(&mut picture, *color).text(line, [GAP, top], Font::Large);
    }
    picture
}

fn describe(slot: &SlotReport) -> String {
    match (
        slot.drift,
        slot.drift_x,
        slot.drift_y,
        slot.rotation_deg,
        slot.scale,
    ) {
        (Some(drift), Some(x), Some(y), Some(turn), Some(scale)) => {
            format!(
                "{}: {drift:.1} px ({x:+.1}, {y:+.1}), {turn:+.1}°, x{scale:.2}",
                slot.slot
            )
        }
        _ => format!("{}: {}", slot.slot, slot.ambiguity.unwrap_or_default()),
    }
}

/// An arrow from where a slot is to where it should be, or a cross on one that could not be placed.
fn mark(pane: &mut Image, lens: &Zoom, slot: &SlotReport, number: Option<usize>) {
    let Some(centre) = slot.visible_centre.map(DVec2::from) else {
        return;
    };
    let from = lens.place(centre);
    let drift = slot.drift_x.zip(slot.drift_y).map(DVec2::from);
    let to = lens.place(centre + drift.unwrap_or_default());
    let back = (from - to).normalize_or_zero() * 6.0;
    let (color, strokes) = match drift {
        Some(_) => (
            ARROW,
            vec![
                (from, to),
                (to, to + back + back.perp() * 0.6),
                (to, to + back - back.perp() * 0.6),
            ],
        ),
        None => (
            UNPLACED,
            [DVec2::splat(5.0), DVec2::splat(5.0).perp()]
                .map(|arm| (from - arm, from + arm))
                .into(),
        ),
    };
    let pixel = |point: DVec2| point.as_ivec2().to_array();
    for (ink, width) in [(PAPER, 4), (color, 2)] {
        strokes
            .iter()
            .for_each(|&(a, b)| Pen::new(pane, ink).line(pixel(a), pixel(b), width));
    }
    if let Some(number) = number {
        let [x, y] = pixel(from + back.normalize_or(DVec2::X) * 11.0 - DVec2::new(4.0, 6.0));
        pane.paste(&Image::filled(9, 13, PAPER), x - 1, y);
        Pen::new(pane, color).text(&number.to_string(), [x, y], Font::Large);
    }
}
