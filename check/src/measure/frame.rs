//! Everything that is measured in one frame.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec2;
use rigfarm_render::{Camera, Cpu, ErrorMap, Frame, FrameStats, Image, Rect, Reference};
use rigfarm_shot::{Pose, Scene};

use super::Measurer;
use super::chains::Attribution;
use super::change::change;
use super::matches::Match;
use super::patches::Patch;
use super::sharpen::sharpened;
use super::unexplained::{Coverage, coverage};
use crate::framing::content::Profile;
use crate::lockstep::{Port, StatsRequest};
use crate::plane_map::degrees;
use crate::ranking::worst;
use crate::report::{Blob, ContentBox, FrameReport, SlotReport, TextureFloor};
use crate::track::{Guide, Hints, Skeleton, Tracked, track};

/// What a frame's measures need, made ready on the calling thread.
#[derive(Clone)]
pub(crate) struct FrameJob {
    pub index: usize,
    pub file: String,
    pub frame: Frame,
    pub reference: Reference,
    /// The same pose enlarged, if the reference is antialiased.
    pub fine: Option<Frame>,
    /// Both sides' frame before, if that is compared too.
    pub previous: Option<(Frame, Reference)>,
    /// The same pose with other texels.
    pub retextured: Option<Frame>,
    /// What `frame` shows, and how it is seen.
    pub pose: Arc<Pose>,
    pub camera: Camera,
    /// From a delay, or the solver's edits.
    pub guide: Option<Guide>,
    /// Where edits that move nothing were seen to put pixels right.
    pub wrong_looks: Vec<Patch>,
    /// The label of a sheet's tile; `None` for a whole frame.
    pub label: Option<Rect>,
    /// How far a part may be moved to explain the reference, in px of this frame.
    pub allowed_drift: f64,
    /// The reference was compressed with loss, or cut down to a palette.
    pub is_lossy: bool,
}

pub(crate) struct Measured {
    pub report: FrameReport,
    pub boxes: Option<(ContentBox, ContentBox)>,
    pub attribution: Attribution,
    /// For each part that covers what lies beneath it; empty if the frame is identical.
    pub matches: Vec<(usize, Match)>,
}

/// A tile smaller than this on its longer side has too few pixels to a part for drift.
const LEAST_TRACKED_TILE: usize = 96;

fn share(total: u64, pixels: u64) -> f64 {
    if pixels == 0 {
        0.0
    } else {
        total as f64 / 3.0 / pixels as f64
    }
}

impl FrameJob {
    /// The job as tracking sees it: with antialiasing taken out of its reference.
    fn sharpened(&self) -> Cow<'_, Self> {
        let Some(fine) = &self.fine else {
            return Cow::Borrowed(self);
        };
        Cow::Owned(Self {
            reference: sharpened(&self.frame, fine, &self.reference),
            fine: None,
            ..self.clone()
        })
    }

    /// An area of a frame, with `samples` by `samples` to a pixel.
    pub(super) fn picture(&self, frame: &Frame, samples: u32, area: Rect) -> Option<Image> {
        let mut image = Cpu::default().picture(&frame.zoomed(area, samples)?);
        if samples > 1 {
            image = image.shrunk(samples);
        }
        Some(self.unlabelled(image, area))
    }

    /// A picture of an area with a tile's label blanked, as it is in the reference.
    pub(super) fn unlabelled(&self, mut image: Image, area: Rect) -> Image {
        if let Some(label) = self.label {
            let blank = Image::filled(
                label.width() as u32,
                label.height() as u32,
                self.reference.background(),
            );
            image.paste(&blank, label.left - area.left, label.top - area.top);
        }
        image
    }

    async fn track(
        &self,
        measurer: &Measurer<'_>,
        is_identical: bool,
        port: &Port,
    ) -> Vec<Tracked> {
        let scene = measurer.scene;
        let rect = self.frame.rect();
        if self.label.is_some() && rect.width().max(rect.height()) < LEAST_TRACKED_TILE {
            return Vec::new();
        }
        let projection = self.camera.projection();
        let joints = self
            .pose
            .bones
            .iter()
            .map(|bone| projection.after(bone).origin());
        let hints = match &self.guide {
            Some(guide) => Hints::towards(guide, &self.pose, scene, &self.camera),
            None => Hints::still(scene),
        };
        let skeleton = Skeleton {
            scene,
            joints: joints.map(|[x, y, _]| DVec2::new(x, y)).collect(),
            hints: &hints,
            other_art: measurer.other_art,
        };
        track(&self.frame, &self.reference, &skeleton, is_identical, port).await
    }
}

impl Measurer<'_> {
    pub async fn measure(&self, job: &FrameJob, port: &Port) -> Measured {
        let FrameJob {
            frame,
            reference,
            label,
            ..
        } = job;
        let request = StatsRequest {
            frame: frame.clone(),
            reference: reference.clone(),
            other: None,
            edge_level: self.edge_level,
            label: *label,
        };
        let (map, picture) = ErrorMap::with_picture(frame, reference);
        let floor = match job.retextured.clone() {
            Some(other) => Some(texture_floor(
                &port
                    .stats(StatsRequest {
                        other: Some(other),
                        ..request.clone()
                    })
                    .await,
            )),
            None => None,
        };
        let other = job.previous.as_ref().map(|(frame, _)| frame.clone());
        let stats = port.stats(StatsRequest { other, ..request }).await;
        let judged = job.sharpened();
        let score = stats.score;
        let rect = frame.rect();
        let sharp_score = match job.fine {
            Some(_) => ErrorMap::new(frame, &judged.reference).score,
            None => score,
        };
        let is_identical = sharp_score.frame_delta == 0;
        let mut parts = judged.track(self, is_identical, port).await;
        let coverage = match picture.filter(|_| score.frame_delta > 0) {
            Some(picture) => coverage(job, &picture, &mut parts, score.reference_pixels),
            None => Coverage {
                candidate_ink: score.reference_pixels,
                unexplained: None,
            },
        };
        let slots = slot_reports(self.scene, &job.pose, &parts);
        let report = FrameReport {
            index: job.index,
            file: job.file.clone(),
            mae: score.mae(),
            mae_reference: share(score.union_delta, score.reference_pixels),
            mae_frame: share(score.frame_delta, rect.area() as u64),
            union_pixels: score.union_pixels,
            candidate_pixels: score.candidate_pixels,
            reference_pixels: score.reference_pixels,
            candidate_ink: coverage.candidate_ink,
            unexplained: coverage.unexplained,
            worst_slot: worst(&slots, |slot| slot.drift.unwrap_or(0.0))
                .map(|slot| slot.slot.clone()),
            worst_drift: slots.iter().filter_map(|slot| slot.drift).reduce(f64::max),
            attributed: slots.iter().filter(|slot| slot.drift.is_some()).count(),
            drawn: slots.iter().filter(|slot| slot.candidate.is_some()).count(),
            change: job
                .previous
                .as_ref()
                .map(|before| change(job, before, &stats)),
            texture_floor: floor,
            slots,
            ..FrameReport::default()
        };
        let reference_box = Profile::of_reference(reference, self.edge_level).content_box();
        let boxes = Profile::of_candidate(&stats)
            .content_box()
            .zip(reference_box);
        let attribution = self.chains.attribute(&map, reference, &parts);
        Measured {
            report,
            boxes,
            attribution,
            matches: parts
                .iter()
                .filter(|_| !is_identical)
                .filter_map(Match::of)
                .collect(),
        }
    }
}

fn texture_floor(stats: &FrameStats) -> TextureFloor {
    let union = stats.score.union_pixels;
    let ink = stats.score.reference_pixels;
    TextureFloor {
        floor: share(stats.to_other.union, union),
        above_floor: share(stats.other_to_reference.union, union),
        floor_reference: share(stats.to_other.ink, ink),
        above_floor_reference: share(stats.other_to_reference.ink, ink),
    }
}

/// One for each part that the pose lists, whether or not it draws.
fn slot_reports(scene: &Scene, pose: &Pose, parts: &[Tracked]) -> Vec<SlotReport> {
    let listed = BTreeSet::from_iter(pose.draws.iter().map(|draw| draw.part));
    let report = |&part: &usize| {
        let unmeasured = SlotReport {
            slot: scene.parts[part].name.clone(),
            method: "none",
            ..SlotReport::default()
        };
        match parts
            .iter()
            .find(|tracked| tracked.part == part && tracked.footprint.pixels > 0.0)
        {
            Some(tracked) => slot_report(tracked, unmeasured),
            None => SlotReport {
                blank: Some("not-drawn"),
                ambiguity: Some("it draws no pixel of the frame"),
                ..unmeasured
            },
        }
    };
    let mut slots: Vec<SlotReport> = listed.iter().map(report).collect();
    slots.sort_by_cached_key(|slot| slot.slot.to_lowercase());
    slots
}

fn slot_report(tracked: &Tracked, unmeasured: SlotReport) -> SlotReport {
    let footprint = tracked.footprint;
    let fit = tracked.fit;
    let width = footprint.ink.width();
    let height = footprint.ink.height();
    let pixels = (footprint.pixels + 0.5) as u64;
    let drawn = SlotReport {
        candidate: Some(Blob {
            cx: footprint.centre.x,
            cy: footprint.centre.y,
            width,
            height,
            pixels,
        }),
        confidence: (fit.own > 0.0).then(|| (fit.gain / fit.own).clamp(0.0, 1.0)),
        visible_pixels: tracked.visible,
        visible_centre: (tracked.visible > 0.0).then(|| tracked.centre.to_array()),
        misfit: tracked.misfit,
        ..unmeasured
    };
    match tracked.motion {
        Ok(motion) => SlotReport {
            method: "registration",
            drift: Some(motion.drift.length()),
            drift_x: Some(motion.drift.x),
            drift_y: Some(motion.drift.y),
            rotation_deg: Some(degrees(motion.factor)),
            scale: Some(motion.factor.length()),
            affine: Some(tracked.affine.rows()),
            uncertainty: Some(motion.uncertainty),
            ..drawn
        },
        Err(blank) => SlotReport {
            blank: Some(blank.describe().0),
            ambiguity: Some(blank.describe().1),
            ..drawn
        },
    }
}
