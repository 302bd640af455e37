//! One clip, from its plan to its frames.

use std::collections::BTreeSet;

use glam::DVec3;

use crate::base::base_frames;
use crate::error::Refusal;
use crate::joints::NAMES;
use crate::landmarks::Landmarks;
use crate::layer;
use crate::library::Library;
use crate::measure::implied_speed;
use crate::motion::Motion;
use crate::passes::feet::{Legs, chosen};
use crate::passes::reach::Reacher;
use crate::passes::{fingers, life, rules};
use crate::pose::{Pose, reflect_point};
use crate::report::Finding;
use crate::resolve::Resolver;
use crate::skeleton::Skeleton;
use crate::spec::{Form, Layer, Plan, Spec};

/// The most frames over which a part is eased off the end of the part before.
const JOIN_FRAMES: f64 = 6.0;
/// How far, in degrees and in metres, a loop's ends may differ without a finding.
const SEAM_DEGREES: f64 = 3.0;
const SEAM_METRES: f64 = 0.01;

/// `previous` is the last frame of the part before.
pub fn compile(
    plan: &Plan,
    library: &Library,
    body: &Skeleton,
    landmarks: &Landmarks,
    previous: Option<&Pose>,
) -> Result<Motion, Refusal> {
    let spec = &plan.spec;
    // A mirrored clip is built as written, on the body's reflection, and turned over at the end.
    let flip = |pose: Pose| if spec.mirror { pose.mirrored() } else { pose };
    let skeleton = if spec.mirror { &body.mirrored() } else { body };
    let landmarks = if spec.mirror {
        &landmarks.mirrored()
    } else {
        landmarks
    };
    let stature = body.rest.pelvis.y / library.rest.pelvis.y;
    let mut resolver = Resolver::new(library, plan, previous.cloned().map(flip), stature);
    for name in spec.poses.keys() {
        resolver.pose(name)?;
    }
    let mut frames = base_frames(&mut resolver)?;
    let last = frames.len() - 1;
    let rest = &library.rest;
    let mut notes = Vec::new();
    let legs = Legs { skeleton, rest };
    let mut holds = legs.as_they_are(&frames, chosen(spec.keep_feet.as_ref()));

    let first = Layer {
        keys: spec.keys.clone(),
        mask: spec.mask.clone(),
        drag: spec.drag.clone(),
        additive: spec.additive,
    };
    let mut keys = BTreeSet::new();
    let mut tracks = Vec::new();
    for layer in std::iter::once(&first).chain(&spec.layers) {
        tracks.extend(layer::apply(layer, &mut frames, &mut resolver, &mut notes)?);
        keys.extend(
            layer
                .keys
                .iter()
                .map(|key| plan.frame(key.f.0) as usize)
                .filter(|&frame| frame <= last),
        );
    }
    notes.extend(seam(plan, &frames));
    legs.hold(&mut frames, &holds);
    fingers::shape(&mut frames, spec, &tracks, library);
    if let Some(breathe) = spec.breathe.as_ref().and_then(Form::settings) {
        life::breathe(&mut frames, &breathe, plan, rest);
    }

    let joined = resolver
        .previous
        .clone()
        .filter(|_| spec.join != Some(false));
    let fade = (keys.range(1..).next().map_or(last, |&key| key) as f64).min(JOIN_FRAMES);
    let join = |frames: &mut [Pose]| {
        joined
            .iter()
            .for_each(|previous| rules::join(frames, previous, fade, spec.looping))
    };
    // Joined before planting too, so that feet are pinned where the part before left them.
    join(&mut frames);
    legs.plant(&frames, plan, &mut holds)?;
    if let Some(lock) = spec.look_lock.as_ref().and_then(Form::settings) {
        life::look_lock(&mut frames, &lock, spec.looping);
    }
    for spring in springs(spec)? {
        life::spring(&mut frames, spring, spec.looping);
    }
    join(&mut frames);
    rules::enforce(&mut frames, rest, &mut notes);
    // The limbs are solved last, so that neither a spring nor a rule can move one that is held.
    let reacher = Reacher {
        skeleton,
        landmarks,
        library,
    };
    let mut courses = reacher.feet(&frames, &tracks, &mut holds);
    legs.hold(&mut frames, &holds);
    if spec.ground != Some(false) {
        legs.ground(&mut frames);
    }
    courses.extend(reacher.hands(&mut frames, &tracks));
    let miss = reacher.miss(&frames, &courses, &mut notes);
    if let Some(previous) = joined {
        frames[0] = previous;
    }
    if spec.looping {
        frames[last] = frames[0].clone();
    }

    let velocity = velocity(spec, &frames, skeleton)?;
    let base_pose = match &spec.base {
        Some(Form::Word(name)) => Some(name),
        Some(Form::Object(base)) => base.pose.as_ref(),
        _ => None,
    };
    let home = spec
        .blend_with
        .as_ref()
        .or(base_pose)
        .map(|name| Ok((name.clone(), flip(resolver.pose(name)?))));
    Ok(Motion {
        frames: frames.into_iter().map(flip).collect(),
        velocity: if spec.mirror {
            reflect_point(velocity)
        } else {
            velocity
        },
        keys,
        miss,
        home: home.transpose()?.filter(|_| !spec.looping),
        notes,
    })
}

fn springs(spec: &Spec) -> Result<&[crate::spec::Spring], Refusal> {
    match &spec.spring {
        Some(Form::Object(spring)) => Ok(std::slice::from_ref(spring)),
        Some(Form::List(springs)) => Ok(springs),
        Some(Form::Switch(true)) => Err(Refusal::invalid(
            "spring",
            "a spring names its bones: {\"bones\": [\"Head\"]}",
        )),
        _ => Ok(&[]),
    }
}

fn velocity(spec: &Spec, frames: &[Pose], skeleton: &Skeleton) -> Result<DVec3, Refusal> {
    let travel = match &spec.travel {
        Some(Form::Word(_)) => Some(Default::default()),
        other => other.as_ref().and_then(Form::settings),
    };
    let Some(travel) = travel else {
        return Ok(DVec3::ZERO);
    };
    let direction = travel.dir.map_or(Some(DVec3::Z), |dir| {
        DVec3::from(dir.map(|part| part.0)).try_normalize()
    });
    let direction = direction.ok_or_else(|| {
        Refusal::invalid("dir", "travel.dir is [0, 0, 0]; it must be a direction")
    })?;
    let speed = travel
        .speed
        .map(|speed| speed.0)
        .or_else(|| implied_speed(frames, skeleton, direction));
    let no_gait = "travel takes its speed from the gait, but no foot pushes along the floor; give {\"speed\": …}";
    Ok(direction * speed.ok_or_else(|| Refusal::invalid("travel", no_gait))?)
}

/// A loop whose keys or base do not come round by themselves.
fn seam(plan: &Plan, frames: &[Pose]) -> Option<Finding> {
    let first = frames.first()?;
    let last = frames.last()?;
    let (joint, degrees) = last.farthest_from(first);
    let metres = last.pelvis.distance(first.pelvis);
    let gap = match () {
        () if degrees > SEAM_DEGREES => format!("{degrees:.0}° on {}", NAMES[joint]),
        () if metres > SEAM_METRES => format!("{:.0} cm at the pelvis", metres * 100.0),
        () => return None,
    };
    if plan.spec.looping {
        let advice = "it is closed by a jump; take the key off the last frame, and fit the length to the base clip";
        return Some(Finding::warn(
            "loop-seam",
            format!("loop seam {gap} — {advice}"),
        ));
    }
    let advice = "the name says it loops, but it does not close; set \"loop\": true";
    plan.name
        .ends_with("_Loop")
        .then(|| Finding::fail("loop-seam", format!("loop seam {gap} — {advice}")))
}
