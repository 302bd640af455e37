//! Where each part lies in one picture: loose images each on its own, or a rig's through its bones.

use std::path::Path;

use glam::DVec2;
use rigfarm_render::{ErrorMap, Rect};
use rigfarm_spine::{AttachmentKind, SkeletonData};
use schemars::JsonSchema;
use serde::Serialize;

use crate::assemble::{Finder, flat_map, read_pictures};
use crate::footage::Footage;
use crate::keys::attachments_by_mesh;
use crate::learn::Learned;
use crate::model::leeway::Leeway;
use crate::model::unknowns::{KNOBS, Knob};
use crate::search::capture::{Capture, capture, polish};
use crate::search::study::Match;
use crate::takes::{Cameras, Take};
use crate::wardrobe::Wardrobe;
use crate::{FitError, Job, rounded};

/// The picture is the first frame of the first set, and shows no animation.
const TAKES: [Take; 1] = [Take {
    set: 0,
    animation: None,
    fps: 1.0,
    duration: 0.0,
}];
/// A camera that is framed on another pose is out by up to these factors, so each is tried.
const ZOOMS: [f64; 5] = [1.0, 0.87, 1.15, 0.75, 1.33];
/// A part is sure in less doubt than this, and occluded with under this share of it showing.
const SURE_DOUBT: f64 = 0.15;
const LEAST_VISIBLE: f64 = 0.05;

/// One image or slot in a picture.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PartPlace {
    /// The image's name without its extension, or the slot's.
    pub part: String,
    /// Where it lies; null if it is refused.
    pub placement: Option<Placement>,
    /// Why it has no place; null if it has one.
    pub refusal: Option<Refusal>,
    /// Through a rig: how its bone is posed.
    #[serde(flatten)]
    pub hinge: Option<Hinge>,
}

/// A part's place, in the picture's pixels.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Placement {
    /// The middle of the image, from the left edge. For a mesh it is the middle of the ink.
    pub x: f64,
    /// The same from the top edge.
    pub y: f64,
    /// Clockwise. For a mesh it is its bone's.
    pub rotation_deg: f64,
    /// Pixels of the picture to one of the image.
    pub scale: f64,
    /// The mean colour error where it shows, 0 to 1.
    pub residual: f64,
    /// The share of what shows of it that is plainly wrong.
    pub unexplained: f64,
    /// The share of it that later parts leave showing.
    pub visible_share: f64,
    /// Its box: x, y, width and height.
    pub bbox: [i32; 4],
}

/// Why a part has no place.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Refusal {
    /// `no-match`, `occluded` or `empty-part`.
    pub reason: &'static str,
    /// The same in words.
    pub detail: &'static str,
}

/// How a slot's bone is posed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hinge {
    /// `anchor` if its own pixels place it, `chain` if the bones around it had a say, or `unplaced`.
    pub role: &'static str,
    /// The bone's name.
    pub bone: String,
    /// The value of the bone's `rotate` key.
    pub hinge_deg: f64,
    /// That plus its setup rotation.
    pub local_rotation_deg: f64,
    /// The x of the bone's `scale` key.
    pub stretch: f64,
}

const NO_MATCH: Refusal = Refusal {
    reason: "no-match",
    detail: "nothing in the picture looks like it",
};
const OCCLUDED: Refusal = Refusal {
    reason: "occluded",
    detail: "the parts in front of it leave too little to go by",
};
const EMPTY: Refusal = Refusal {
    reason: "empty-part",
    detail: "the image is wholly transparent",
};

/// Finds each image in and below a folder. The wardrobe must dress a skeleton in those.
pub fn place_images(
    job: Job<'_>,
    wardrobe: &Wardrobe,
    folder: &Path,
) -> Result<Vec<PartPlace>, FitError> {
    let pictures = read_pictures(folder)?;
    let finder = Finder {
        job,
        wardrobe,
        takes: &TAKES,
        animations: &[],
    };
    let (cameras, unit) = finder.cameras(finder.scale(&pictures)?);
    let (data, footage, leeway) = finder.footage(&pictures, &cameras, unit)?;
    let mut places = places(&footage, wardrobe, &data, &search(&footage, &leeway)?)?;
    for (place, picture) in places.iter_mut().zip(&pictures) {
        place.part.clone_from(&picture.name);
        place.hinge = None;
        if picture.area == 0.0 {
            place.refusal = Some(EMPTY);
        }
    }
    places.sort_by(|a, b| a.part.cmp(&b.part));
    Ok(places)
}

/// Poses a rig from its setup pose, and gives each slot that can show an image.
pub fn place_rig(
    job: Job<'_>,
    wardrobe: &Wardrobe,
    data: &SkeletonData,
) -> Result<Vec<PartPlace>, FitError> {
    let shot = wardrobe.dress(data)?;
    let framed = Cameras::new(&job, &shot, &TAKES, wardrobe.skin())?;
    let mut best: Option<(f64, Vec<PartPlace>)> = None;
    for &zoom in if framed.are_declared {
        &ZOOMS[..1]
    } else {
        &ZOOMS
    } {
        let cameras = framed.zoomed(zoom);
        let footage = Footage::new(job, shot.clone(), &TAKES, &cameras)?;
        let found = search(&footage, &Leeway::of_one_pose(&footage))?;
        if best.as_ref().is_none_or(|best| found.mae < best.0) {
            best = Some((found.mae, places(&footage, wardrobe, data, &found)?));
        }
        if found.is_settled {
            break;
        }
    }
    let parts = best
        .into_iter()
        .flat_map(|best| best.1)
        .zip(&shot.scene().parts);
    Ok(parts
        .filter(|(_, part)| !part.choices.is_empty())
        .map(|(place, _)| place)
        .collect())
}

fn search(footage: &Footage<'_>, leeway: &Leeway) -> Result<Capture, FitError> {
    let prior = Learned::nothing(footage).open_prior(leeway, 0);
    let found = footage.study(&[(0, [footage.unchanged()])], async |study, starts| {
        polish(
            study,
            &prior,
            capture(study, &prior, starts, true).await.posture,
            &[crate::passes::FINEST_NUDGE],
        )
        .await
    })?;
    found
        .into_iter()
        .next()
        .ok_or_else(|| FitError::Request("there is no picture".into()))
}

/// One for each slot.
fn places(
    footage: &Footage<'_>,
    wardrobe: &Wardrobe,
    data: &SkeletonData,
    found: &Capture,
) -> Result<Vec<PartPlace>, FitError> {
    let attachments = attachments_by_mesh(footage, wardrobe, data)?;
    let poser = footage.poser(0);
    let pose = &poser.pose(&found.posture);
    let maps = footage.study(&[(0, ())], async |study, ()| {
        let frame = study.frame(pose, study.finest);
        ErrorMap::new(&frame, study.reference(study.finest)).entries
    })?;
    let placement = |slot: usize, matched: &Match| {
        let draw = pose.draws.iter().find(|draw| draw.part == slot)?;
        let points = poser.points(pose, draw);
        let outline = footage.figure.outline(draw.mesh, &points)?;
        let bone = flat_map(&pose.bones[data.slots[slot].bone.0]).matrix2;
        let (centre, axis, size) = match &data.attachments[attachments[draw.mesh]?].kind {
            AttachmentKind::Region(region) => {
                let origin = poser.joint(pose, data.slots[slot].bone.0);
                let offset =
                    bone * DVec2::new(region.x, region.y) * footage.cameras.viewports[0].scale;
                let axis = DVec2::from_angle(region.rotation.to_radians()) * region.scale_x;
                (
                    origin + offset * DVec2::new(1.0, -1.0),
                    bone * axis,
                    region.scale_x * region.scale_y,
                )
            }
            _ => (outline.centre, bone.x_axis, 1.0),
        };
        let own = maps
            .iter()
            .flatten()
            .filter(|&&entry| ErrorMap::owner(entry) == Some(slot));
        let bounds = points
            .iter()
            .map(|point| Rect::pixel(point.x.floor() as i32, point.y.floor() as i32))
            .fold(Rect::default(), Rect::join);
        Some(Placement {
            x: rounded(centre.x, 2),
            y: rounded(centre.y, 2),
            rotation_deg: rounded(-axis.to_angle().to_degrees(), 2),
            scale: rounded(
                (bone.determinant() * size).abs().sqrt() * footage.cameras.viewports[0].scale,
                4,
            ),
            residual: rounded(
                rigfarm_check::solving::mean(
                    own.map(|&entry| f64::from(ErrorMap::delta(entry)) / 765.0),
                ),
                4,
            ),
            unexplained: rounded(matched.bad / matched.visible.max(1.0), 3),
            visible_share: rounded((matched.visible / outline.area).min(1.0), 3),
            bbox: [
                bounds.left,
                bounds.top,
                bounds.width() as i32,
                bounds.height() as i32,
            ],
        })
    };
    let place = |(at, slot): (usize, &rigfarm_spine::Slot)| {
        let matched = found.matches[at].unwrap_or_default();
        let placement = placement(at, &matched);
        let refusal = match &placement {
            Some(placement) if placement.visible_share < LEAST_VISIBLE => Some(OCCLUDED),
            Some(_) if !matched.is_wrong() => None,
            _ => Some(NO_MATCH),
        };
        let amounts = &found.posture.amounts[KNOBS * slot.bone.0..];
        let turn = Knob::Turn.difference(amounts[Knob::Turn as usize], 0.0);
        let hinge = Hinge {
            role: match refusal {
                Some(_) => "unplaced",
                None if matched.doubt() < SURE_DOUBT => "anchor",
                None => "chain",
            },
            bone: data.bones[slot.bone].name.clone(),
            hinge_deg: rounded(turn, 2),
            local_rotation_deg: rounded(data.bones[slot.bone].setup.rotation + turn, 2),
            stretch: rounded(libm::exp(amounts[Knob::ScaleX as usize]), 4),
        };
        PartPlace {
            part: slot.name.clone(),
            placement: placement.filter(|_| refusal.is_none()),
            refusal,
            hinge: Some(hinge),
        }
    };
    Ok(data.slots.iter().enumerate().map(place).collect())
}
