//! Many specs to one report and, if none fails, one GLB.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rigfarm_gltf::{Animation, Model};
use rigfarm_shot::{Mesh, Shot};

use crate::compile::compile;
use crate::error::{ClipError, Refusal, SpecError};
use crate::joints::Side;
use crate::landmarks::Landmarks;
use crate::library::Library;
use crate::measure::measure;
use crate::motion::Motion;
use crate::pose::Pose;
use crate::props;
use crate::report::{ClipReport, Finding, Report};
use crate::skeleton::{Skeleton, World};
use crate::spec::{Spec, SpecFile, plans};
use crate::trunk::Trunk;
use crate::validate::validate;

/// The longest run of frames that a contact sheet skips.
const SHEET_GAP: usize = 6;
/// The most frames in all the clips of one spec.
const MAX_SPEC_FRAMES: usize = 60_000;

/// Compiles specs against one library, for one body.
#[derive(Debug)]
pub struct Compiler<'a> {
    library: &'a Library,
    model: Model,
    skeleton: Skeleton,
    trunk: Trunk,
    landmarks: Landmarks,
}

/// What a contact sheet shows of one clip.
#[derive(Clone, Debug)]
pub struct Storyboard {
    /// The clip's name.
    pub name: String,
    /// What its author meant.
    pub intent: Option<String>,
    /// The frames to show, ascending, each with whether it holds a key. Neighbours are at most six apart.
    pub frames: Vec<(usize, bool)>,
    /// For every frame, where the left hand, right hand, left foot and right foot are, without root motion.
    pub paths: Vec<[[f64; 3]; 4]>,
    /// The body playing the clip in place, as its only animation.
    model: Model,
    props: Vec<Mesh>,
}

struct Compiled {
    report: ClipReport,
    storyboard: Storyboard,
    animation: Animation,
}

/// Compiled and validated clips.
#[derive(Debug)]
pub struct Batch {
    report: Report,
    refusals: Vec<SpecError>,
    storyboards: Vec<Storyboard>,
    baked: Model,
}

impl<'a> Compiler<'a> {
    /// Bakes onto `body`, which has the library's joints, or else onto the first file of the library.
    pub fn new(library: &'a Library, body: Option<&Model>) -> Result<Self, ClipError> {
        let model = body.unwrap_or(&library.model).clone();
        let skeleton = Skeleton::of(&model)?;
        skeleton.check_axes(&library.rest, &model)?;
        let trunk = Trunk::of(&model, &skeleton);
        Ok(Self {
            library,
            landmarks: Landmarks::of(&model, &skeleton, &trunk),
            trunk,
            model,
            skeleton,
        })
    }

    /// Compiles and validates every spec. One that is refused does not stop the others.
    pub fn compile(&self, specs: &[SpecFile]) -> Batch {
        let results: Vec<_> = specs
            .par_iter()
            .map(|spec| self.compile_file(spec))
            .collect();
        let mut clips = Vec::new();
        let mut refusals = Vec::new();
        let mut storyboards = Vec::new();
        let mut animations = Vec::new();
        let mut owners = BTreeMap::new();
        for (spec, result) in specs.iter().zip(results) {
            let claim = |compiled: Vec<Compiled>| {
                for Compiled {
                    report: ClipReport { name, file, .. },
                    ..
                } in &compiled
                {
                    if let Some(owner) = owners.insert(name.clone(), file.clone()) {
                        let message =
                            format!("{owner} already makes a clip named {name:?}; rename one");
                        return Err(spec.place(Refusal::new("duplicate-name", name, message)));
                    }
                }
                Ok(compiled)
            };
            match result.and_then(claim) {
                Ok(compiled) => {
                    for Compiled {
                        report,
                        storyboard,
                        animation,
                    } in compiled
                    {
                        clips.push(report);
                        storyboards.push(storyboard);
                        animations.push(animation);
                    }
                }
                Err(error) => {
                    let name = spec
                        .path
                        .file_stem()
                        .unwrap_or_default()
                        .to_string_lossy()
                        .into_owned();
                    let findings = vec![Finding::fail(error.code(), error.to_string())];
                    clips.push(ClipReport::new(
                        name,
                        spec.path.display().to_string(),
                        0,
                        None,
                        findings,
                    ));
                    refusals.push(error);
                }
            }
        }
        let ok = !clips.is_empty() && clips.iter().all(|clip| clip.ok);
        let report = Report {
            spec: "rigfarm-clip-report/1",
            ok,
            clips,
        };
        Batch {
            report,
            refusals,
            storyboards,
            baked: self.model.with_animations(animations),
        }
    }

    fn compile_file(&self, file: &SpecFile) -> Result<Vec<Compiled>, SpecError> {
        let mut compiled = Vec::new();
        let mut endings = Vec::<Pose>::new();
        let mut total = 0;
        for plan in plans(&file.fields()?).map_err(|refusal| file.place(refusal))? {
            let previous = plan.previous.map(|part| &endings[part]);
            let motion = compile(
                &plan,
                self.library,
                &self.skeleton,
                &self.landmarks,
                previous,
            )
            .map_err(|refusal| file.place(refusal))?;
            total += motion.frames.len();
            if total > MAX_SPEC_FRAMES {
                let message = format!(
                    "its clips have {total} frames or more; the limit for one spec is {MAX_SPEC_FRAMES}"
                );
                return Err(file.place(Refusal::new("spec-limit", "name", message)));
            }
            let bake = |velocity| {
                let overflow = || {
                    Refusal::invalid(
                        &plan.name,
                        format!("{} has a pose that is not finite", plan.name),
                    )
                };
                self.skeleton
                    .bake(&plan.name, &motion.frames, velocity)
                    .ok_or_else(|| file.place(overflow()))
            };
            let animation = bake(motion.velocity)?;
            let in_place = if motion.velocity == glam::DVec3::ZERO {
                animation.clone()
            } else {
                bake(glam::DVec3::ZERO)?
            };
            let worlds: Vec<World> = motion
                .frames
                .iter()
                .map(|pose| self.skeleton.world(pose))
                .collect();
            let metrics = measure(&motion, &worlds, &self.skeleton);
            let expect = plan.spec.expect.clone().unwrap_or_default();
            let findings = validate(
                &motion,
                &metrics,
                self.trunk.deepest_hand(&worlds),
                &expect,
                self.library,
            );
            let path = file.path.display().to_string();
            let report = ClipReport::new(
                plan.name.clone(),
                path,
                motion.frames.len(),
                Some(metrics),
                findings,
            );
            let storyboard = Storyboard {
                frames: sheet_frames(&motion),
                paths: worlds.iter().map(extremities).collect(),
                model: self.model.with_animations(vec![in_place]),
                props: self.props(&plan.spec),
                name: plan.name,
                intent: plan.spec.intent,
            };
            endings.extend(motion.frames.last().cloned());
            compiled.push(Compiled {
                report,
                storyboard,
                animation,
            });
        }
        Ok(compiled)
    }

    fn props(&self, spec: &Spec) -> Vec<Mesh> {
        let written = spec.props.unwrap_or_default();
        let held = match spec.mirror {
            true => [written.r, written.l],
            false => [written.l, written.r],
        };
        let mesh = |(side, prop): (Side, Option<_>)| {
            Some(props::mesh(
                prop?,
                side,
                &self.model,
                &self.skeleton,
                &self.landmarks,
            ))
        };
        Side::BOTH.into_iter().zip(held).filter_map(mesh).collect()
    }
}

fn extremities(world: &World) -> [[f64; 3]; 4] {
    [
        Side::Left.arm()[3],
        Side::Right.arm()[3],
        Side::Left.leg()[2],
        Side::Right.leg()[2],
    ]
    .map(|joint| world.positions[joint].to_array())
}

/// Every key and both ends, with long gaps filled evenly.
fn sheet_frames(motion: &Motion) -> Vec<(usize, bool)> {
    let mut frames = vec![0];
    for next in motion.keys.iter().copied().chain([motion.frames.len() - 1]) {
        let from = frames[frames.len() - 1];
        let pieces = (next - from).div_ceil(SHEET_GAP);
        frames.extend((1..=pieces).map(|piece| from + (next - from) * piece / pieces));
    }
    frames
        .into_iter()
        .map(|frame| (frame, motion.keys.contains(&frame)))
        .collect()
}

impl Batch {
    /// The verdicts and figures.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The specs that could not be compiled. Each is also a failed entry of the report.
    pub fn refusals(&self) -> &[SpecError] {
        &self.refusals
    }

    /// One for each clip that compiled, whether or not it passed: a picture helps most when it did not.
    pub fn storyboards(&self) -> &[Storyboard] {
        &self.storyboards
    }

    /// The body with every clip as an animation. Refused unless every clip passed.
    pub fn to_glb(&self) -> Result<Vec<u8>, ClipError> {
        match (
            self.report.clips.iter().filter(|clip| !clip.ok).count(),
            self.report.clips.len(),
        ) {
            (_, 0) => Err(ClipError::Empty),
            (0, _) => Ok(self.baked.to_glb()?),
            (failed, total) => Err(ClipError::Failed { failed, total }),
        }
    }
}

impl Storyboard {
    /// The body to draw, with its props. Its one animation is the clip, at 30 frames a second and without root motion.
    pub fn shot(&self) -> Result<Shot, ClipError> {
        let armed = props::with_props(self.model.shot()?, &self.props);
        armed.map_err(|error| ClipError::Skeleton {
            path: self.model.path().to_owned(),
            problem: error.to_string(),
        })
    }
}
