//! What the page shows of one animation: pictures, drift and error over time, in a form that a shard can carry.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rayon::prelude::*;
use rigfarm_check::{CheckError, Glimpse, References, Report};
use rigfarm_page::{Arrow, Clip, Finding, Mark, Picture, Plot, Side, Tone};
use rigfarm_render::frames::{Renderer, Take};
use rigfarm_render::{Backend, Image};
use rigfarm_shot::Shot;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::FarmError;

/// Drift below this many pixels gets no arrow.
pub(crate) const LEAST_ARROW: f64 = 0.05;
/// Frames redrawn at a time.
const AT_ONCE: usize = 16;

/// A check's sets as clips for a page: both sides' pictures, drift arrows, plots and findings.
///
/// Each side gets about `pixels` pixels of pictures in all. If the sets hold more, frames are taken at even steps, and
/// each set's worst is always among them.
pub fn clips(
    backend: &dyn Backend,
    shot: &Shot,
    references: &References,
    report: &Report,
    pixels: usize,
) -> Result<Vec<Clip>, CheckError> {
    let sets = Evidence::of_report(backend, shot, references, report, pixels)?;
    Ok(sets.into_iter().map(Clip::from).collect())
}

/// Reference frames as a page holds them, by set and index. Every candidate of a batch shows much the same ones.
#[derive(Default)]
pub(crate) struct EncodedReferences(Mutex<BTreeMap<(String, usize), String>>);

impl EncodedReferences {
    fn get(&self, set: &str, index: usize, image: &Image) -> String {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (set.to_owned(), index);
        let kept = known().get(&key).cloned();
        kept.unwrap_or_else(|| {
            let encoded = encode(image);
            known().insert(key, encoded.clone());
            encoded
        })
    }
}

impl Evidence {
    pub fn of_glimpse(glimpse: Glimpse, references: &EncodedReferences) -> Self {
        let pictures = glimpse.pictures.par_iter();
        let (wanted, drawn) = pictures
            .map(|(index, wanted, drawn)| {
                (references.get(&glimpse.dir, *index, wanted), encode(drawn))
            })
            .unzip();
        let errors = glimpse.errors.into_iter();
        Self {
            name: glimpse.dir,
            fps: glimpse.fps,
            sides: vec![("reference".into(), wanted), ("candidate".into(), drawn)],
            pictured: glimpse.pictures.iter().map(|picture| picture.0).collect(),
            worst: glimpse.worst,
            measures: errors.map(|(index, error)| (index, error, None)).collect(),
            ..Self::default()
        }
    }
}

/// One animation, as the page shows it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Evidence {
    pub name: String,
    pub fps: f64,
    /// The label of each side, and its PNG files in base 64.
    pub sides: Vec<(String, Vec<String>)>,
    /// The frame index of each picture.
    pub pictured: Vec<usize>,
    /// The frame to open at.
    pub worst: usize,
    /// Frame, slot, its centre, and its drift.
    pub arrows: Vec<(usize, String, [f64; 2], [f64; 2])>,
    /// Events, boxes and points.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<Mark>,
    /// Each compared frame's index, error, and worst drift.
    pub measures: Vec<(usize, f64, Option<f64>)>,
    pub findings: Vec<String>,
}

impl Evidence {
    /// See [`clips`]. The set with the highest error comes first.
    pub fn of_report(
        backend: &dyn Backend,
        shot: &Shot,
        references: &References,
        report: &Report,
        pixels: usize,
    ) -> Result<Vec<Self>, CheckError> {
        let step = (references.pixels() as usize).div_ceil(pixels.max(1));
        let mut sets: Vec<_> = report.animations.iter().enumerate().collect();
        sets.sort_by(|a, b| b.1.mean_mae.total_cmp(&a.1.mean_mae));
        let mut all = Vec::new();
        for (at, set) in sets {
            let worst = usize::try_from(set.worst_mae_frame).unwrap_or(0);
            let indices = set.frames.iter().map(|frame| frame.index).enumerate();
            let pictured: Vec<usize> = indices
                .filter(|&(position, index)| position % step.max(1) == 0 || index == worst)
                .map(|(_, index)| index)
                .collect();
            let mut wanted = Vec::new();
            let mut drawn = Vec::new();
            for indices in pictured.chunks(AT_ONCE) {
                let pairs = rigfarm_check::redraw(backend, shot, references, report, at, indices)?;
                let encoded: Vec<_> = pairs
                    .par_iter()
                    .map(|(reference, candidate)| (encode(reference), encode(candidate)))
                    .collect();
                for (reference, candidate) in encoded {
                    wanted.push(reference);
                    drawn.push(candidate);
                }
            }
            let arrows = set
                .frames
                .iter()
                .filter(|frame| pictured.binary_search(&frame.index).is_ok())
                .flat_map(|frame| {
                    frame
                        .slots
                        .iter()
                        .filter(|slot| slot.drift >= Some(LEAST_ARROW))
                        .filter_map(|slot| {
                            let centre = slot.visible_centre?;
                            Some((
                                frame.index,
                                slot.slot.clone(),
                                centre,
                                [slot.drift_x?, slot.drift_y?],
                            ))
                        })
                });
            let findings = report
                .findings
                .iter()
                .filter(|finding| finding.set.as_ref() == Some(&set.dir));
            all.push(Self {
                name: set.dir.clone(),
                fps: set.fps,
                sides: vec![("reference".into(), wanted), ("candidate".into(), drawn)],
                worst,
                arrows: arrows.collect(),
                marks: Vec::new(),
                pictured,
                measures: set
                    .frames
                    .iter()
                    .map(|frame| (frame.index, frame.mae, frame.worst_drift))
                    .collect(),
                findings: findings.map(|finding| finding.message.clone()).collect(),
            });
        }
        Ok(all)
    }

    /// A take that has nothing to be compared with.
    pub fn of_take(
        renderer: &Renderer<'_>,
        take: &Take,
        label: &str,
        pixels: usize,
    ) -> Result<Self, FarmError> {
        let step = (take.sampled * take.camera.viewport.rect().area()).div_ceil(pixels.max(1));
        let pictured: Vec<usize> = (0..take.sampled).step_by(step.max(1)).collect();
        let sides = vec![(
            label.to_owned(),
            renderer.draw(take, &pictured, |_, image| Ok(encode(&image)))?,
        )];
        Ok(Self {
            name: take.dir.clone(),
            fps: take.fps,
            sides,
            pictured,
            ..Self::default()
        })
    }

    /// Drops all but the worst frame's pictures.
    pub fn keep_only_worst(&mut self) {
        let Some(at) = self.pictured.iter().position(|&frame| frame == self.worst) else {
            return;
        };
        for (_, pictures) in &mut self.sides {
            *pictures = Vec::from_iter(pictures.get(at).cloned());
        }
        self.pictured = vec![self.worst];
        self.arrows.retain(|arrow| arrow.0 == self.worst);
        self.marks.retain(|mark| mark.frame == self.worst);
        self.measures
            .iter_mut()
            .for_each(|measure| measure.2 = None);
    }

    /// Gives the sides other names.
    pub fn labelled(mut self, labels: [&str; 2]) -> Self {
        self.sides
            .iter_mut()
            .zip(labels)
            .for_each(|((own, _), label)| *own = label.into());
        self
    }

    fn plot(&self, title: &str, value: impl Fn(f64, Option<f64>) -> Option<f64>) -> Option<Plot> {
        let length = self
            .measures
            .last()?
            .0
            .min(rigfarm_render::frames::MAX_FRAMES)
            + 1;
        let mut values = vec![f64::NAN; length];
        for &(index, error, drift) in self.measures.iter().filter(|measure| measure.0 < length) {
            values[index] = value(error, drift).unwrap_or(f64::NAN);
        }
        values.iter().any(|value| value.is_finite()).then(|| Plot {
            title: title.into(),
            values,
            limit: None,
        })
    }
}

pub(crate) fn encode(image: &Image) -> String {
    STANDARD.encode(image.to_page_png())
}

impl From<Evidence> for Clip {
    fn from(evidence: Evidence) -> Self {
        let plots = [
            evidence.plot("Error (MAE)", |error, _| Some(error)),
            evidence.plot("Worst drift (px)", |_, drift| drift),
        ];
        let picture = |text: String| Picture::Png(STANDARD.decode(text).unwrap_or_default());
        let side = |(label, frames): (String, Vec<String>)| Side {
            label,
            frames: frames.into_iter().map(picture).collect(),
        };
        Self {
            name: evidence.name,
            tone: if evidence.findings.is_empty() {
                Tone::Plain
            } else {
                Tone::Warn
            },
            fps: evidence.fps,
            sides: evidence.sides.into_iter().map(side).collect(),
            frame_numbers: evidence.pictured,
            start: evidence.worst,
            arrows: evidence
                .arrows
                .into_iter()
                .map(|(frame, part, centre, [dx, dy])| Arrow {
                    frame,
                    part,
                    centre,
                    dx,
                    dy,
                })
                .collect(),
            marks: evidence.marks,
            plots: plots.into_iter().flatten().collect(),
            findings: evidence
                .findings
                .into_iter()
                .map(|text| Finding::new(Tone::Warn, text))
                .collect(),
            ..Self::default()
        }
    }
}
