//! Plays what the specs build beside the export, and reports where they draw differently.

use std::sync::Arc;

use glam::DVec2;
use rigfarm_runtime::{Player, Rig, RuntimeError, Skeleton, SkinSet, Take};
use rigfarm_spine::{AttachmentKind, Blend, BoneId, Named, SkeletonData, SlotId, Version};

use super::findings::Findings;

/// Frames a second: the editor's own default, so that most keys are landed on.
const FPS: f64 = 30.0;
/// Frames of one animation in the default skin. A longer one is stepped through more coarsely.
const MAX_FRAMES: f64 = 600.0;
/// The same in each named skin, since a rig may have hundreds.
const MAX_FRAMES_IN_SKIN: f64 = 30.0;
/// How far a vertex may stray, as a share of the longer side of all that an animation draws. It is a tenth of a pixel
/// in a picture of 256.
const POSITION_TOLERANCE: f64 = 1.0 / 2560.0;
/// How far a colour channel may stray: half a step of its byte.
const COLOR_TOLERANCE: f64 = 1.0 / 510.0;

/// Adds a block for each animation that draws differently, in the first skin in which it does.
pub(super) fn compare(export: SkeletonData, built: SkeletonData, findings: &mut Findings) {
    let outcome =
        Rig::new(export).and_then(|export| compare_rigs([export, Rig::new(built)?], findings));
    if let Err(error) = outcome {
        findings.block("the file", format!("it cannot be played: {error}"));
    }
}

/// Here and below, a pair is the export's and then the build's.
fn compare_rigs(rigs: [Arc<Rig>; 2], findings: &mut Findings) -> Result<(), RuntimeError> {
    let export = rigs[0].data();
    let named_skins = export
        .skins
        .iter()
        .map(|skin| skin.name.as_str())
        .filter(|&name| name != "default");
    let skins = Vec::from_iter([None].into_iter().chain(named_skins.map(Some)).map(|skin| {
        let worn = rigs.each_ref().map(|rig| {
            SkinSet::new(
                rig,
                skin.and_then(|name| rig.data().find_skin(name)).as_slice(),
            )
        });
        (skin, worn)
    }));
    let animations = export
        .animations
        .iter()
        .map(|animation| Some(animation.name.as_str()));
    for animation in [None].into_iter().chain(animations) {
        for (skin, worn) in &skins {
            let max_frames = if skin.is_some() {
                MAX_FRAMES_IN_SKIN
            } else {
                MAX_FRAMES
            };
            if let Some(detail) = difference(worn, animation, max_frames)? {
                let played = animation.map_or("the setup pose".into(), |name| {
                    format!("animation {name:?}")
                });
                let in_skin = skin
                    .map(|name| format!(" in skin {name:?}"))
                    .unwrap_or_default();
                findings.block(&(played + &in_skin), detail);
                break;
            }
        }
    }
    Ok(())
}

/// What one slot adds to a frame.
struct Draw {
    slot: SlotId,
    /// The atlas region; none for a clip.
    region: Option<String>,
    blend: Blend,
    /// The light colour's RGBA, then the dark colour's RGB.
    colors: Vec<f64>,
    vertices: Vec<[f64; 2]>,
}

/// The first difference that is not of position, or else the greatest of position if it would show.
fn difference(
    worn: &[Arc<SkinSet>; 2],
    animation: Option<&str>,
    max_frames: f64,
) -> Result<Option<String>, RuntimeError> {
    let takes = [
        take(worn[0].rig(), animation)?,
        take(worn[1].rig(), animation)?,
    ];
    let duration = takes[0].as_ref().map_or(0.0, |take| take.duration);
    let built_duration = takes[1].as_ref().map_or(0.0, |take| take.duration);
    if (duration - built_duration).abs() > 0.5 / FPS {
        return Ok(Some(format!(
            "it lasts {built_duration:.3} s, and the export's lasts {duration:.3} s"
        )));
    }
    let fps = FPS.min(max_frames / duration);
    let mut players = [0, 1].map(|side| Player::new(&worn[side], takes[side].as_ref(), fps, 0.0));
    let slots = &worn[0].rig().data().slots;
    let mut low = DVec2::INFINITY;
    let mut high = DVec2::NEG_INFINITY;
    let mut farthest = 0.0;
    let mut worst = None;
    for frame in 0..=(duration * fps).ceil() as usize {
        let time = (frame as f64 / fps).min(duration);
        players.iter_mut().for_each(Player::next_frame);
        let skeletons = players.each_ref().map(Player::skeleton);
        let [theirs, ours] = skeletons.map(draws);
        if let Some((slot, what)) = unlike(&theirs, &ours) {
            return Ok(Some(format!(
                "at {time:.3} s, slot {:?} differs from the export's in {what}",
                slots[slot].name
            )));
        }
        for (theirs, ours) in theirs.iter().zip(&ours) {
            let mut apart = 0.0;
            for (&their_vertex, &our_vertex) in theirs.vertices.iter().zip(&ours.vertices) {
                low = low.min(their_vertex.into());
                high = high.max(their_vertex.into());
                apart = DVec2::from(their_vertex)
                    .distance(our_vertex.into())
                    .max(apart);
            }
            if apart > farthest {
                farthest = apart;
                worst = Some((time, theirs.slot, skeletons.map(Skeleton::clone)));
            }
        }
    }
    let tolerance = POSITION_TOLERANCE * (high - low).max_element();
    Ok(worst.filter(|_| farthest > tolerance).map(|(time, slot, skeletons)| {
        let cause = cause(&skeletons, slot, tolerance).unwrap_or_default();
        format!("at {time:.3} s, slot {:?} is drawn {farthest:.2} units from where the export has it{cause}", slots[slot].name)
    }))
}

fn take(rig: &Rig, animation: Option<&str>) -> Result<Option<Take>, RuntimeError> {
    animation
        .map(|name| Ok(Take::of(rig, rig.animation(name)?)))
        .transpose()
}

/// The clips, and the images that are not wholly transparent, back to front.
fn draws(skeleton: &Skeleton) -> Vec<Draw> {
    let data = skeleton.skin_set().rig().data();
    let mut draws = Vec::new();
    for &slot in skeleton.draw_order() {
        let mut vertices = Vec::new();
        let Some(shown) = skeleton.world_vertices(slot, &mut vertices) else {
            continue;
        };
        let attachment = &data.attachments[shown];
        let pose = skeleton.slot(slot);
        let light = [0, 1, 2, 3].map(|channel| pose.color[channel] * attachment.color[channel]);
        let (region, colors) = match attachment.image() {
            Some(image) if light[3] > 0.0 => {
                let frame = pose
                    .frame
                    .or(image.sequence.map(|sequence| sequence.setup))
                    .unwrap_or(0);
                (
                    Some(image.region_name(frame)),
                    [&light[..], &pose.dark].concat(),
                )
            }
            None if matches!(attachment.kind, AttachmentKind::Clipping(_)) => (None, Vec::new()),
            _ => continue,
        };
        draws.push(Draw {
            slot,
            region,
            blend: data.slots[slot].blend,
            colors,
            vertices,
        });
    }
    draws
}

/// The first slot that differs in anything but position, and in what. A build keeps the export's slots in their order.
fn unlike(theirs: &[Draw], ours: &[Draw]) -> Option<(SlotId, &'static str)> {
    for (draws, others) in [(theirs, ours), (ours, theirs)] {
        if theirs.len() != ours.len()
            && let Some(lone) = draws
                .iter()
                .find(|draw| others.iter().all(|other| other.slot != draw.slot))
        {
            return Some((lone.slot, "whether it shows"));
        }
    }
    theirs.iter().zip(ours).find_map(|(theirs, ours)| {
        let mut channels = theirs.colors.iter().zip(&ours.colors);
        let what = if theirs.slot != ours.slot {
            "its place in the draw order"
        } else if theirs.region != ours.region || theirs.vertices.len() != ours.vertices.len() {
            "its attachment"
        } else if theirs.blend != ours.blend
            || channels.any(|(a, b)| (a - b).abs() > COLOR_TOLERANCE)
        {
            "its colour"
        } else {
            return None;
        };
        Some((theirs.slot, what))
    })
}

/// For older data: the first constraint to move a bone that the slot hangs from, among the bones that have strayed.
fn cause([theirs, ours]: &[Skeleton; 2], slot: SlotId, tolerance: f64) -> Option<String> {
    let data = theirs.skin_set().rig().data();
    if data.version == Version::V4_3 {
        return None;
    }
    let mut carries = vec![false; data.bones.len()];
    let mut holders = vec![data.slots[slot].bone];
    let shown = theirs
        .slot(slot)
        .attachment
        .and_then(|id| data.attachments[id].vertices());
    if let Some(rigfarm_spine::Vertices::Weighted { influences, .. }) = shown {
        holders.extend(influences.iter().map(|influence| influence.bone));
    }
    for holder in holders {
        std::iter::successors(Some(holder), |&bone| data.bones[bone].parent)
            .for_each(|bone| carries[bone.0] = true);
    }
    let has_strayed = |bone: BoneId| {
        // The axes are compared at the tip of a bone of 100 units.
        let reach = [100.0, 100.0, 100.0, 100.0, 1.0, 1.0];
        let both = theirs.world(bone).zip(ours.world(bone));
        both.is_some_and(|(a, b)| {
            (0..6).any(|index| (a[index] - b[index]).abs() * reach[index] > tolerance / 10.0)
        })
    };
    let constraint = data.constraints.iter().find(|constraint| {
        constraint.runs
            && constraint
                .kind
                .bones()
                .iter()
                .any(|&bone| carries[bone.0] && has_strayed(bone))
    })?;
    Some(format!(
        "; specs build Spine 4.3 data, which solves the {} constraint {:?} differently from {}",
        constraint.kind.type_of().name(),
        constraint.name,
        data.version.name()
    ))
}
