//! A full `check` of one rig's frames at 256 px, from the PNG files to the report: faithful, and with every bone off.
//!
//! `RIGFARM_BENCH_SKELETON` names a Spine JSON export. With `RIGFARM_CORPUS` set to a folder that holds `ual/`, the
//! mannequin's walk is checked too, in two views, with one joint turned.

use std::path::Path;
use std::sync::Arc;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use rigfarm_check::{References, check};
use rigfarm_open::{Options, PageCache, open};
use rigfarm_render::frames::{Keep, Plan, Renderer, write_frame_set};
use rigfarm_render::{Cpu, Style, View};
use rigfarm_shot::{Animation, Edit, Frames, Movement, Playback, Pose, PoseSource, Shot};
use rigfarm_speed::{Outcome, candidates};

fn checks(criterion: &mut Criterion, skeleton: &Path) -> Outcome<()> {
    let cpu = Cpu::default();
    let scratch = tempfile::tempdir()?;
    let load = |path: &Path| {
        open(path, &Options::default(), &PageCache::default()).map(|opened| opened.shot)
    };
    let shot = load(skeleton)?;
    let frames = scratch.path().join("frames");
    let takes = Plan::default().takes(&shot)?;
    write_frame_set(
        &Renderer::new(&cpu, &shot, Style::default()),
        &takes,
        &Keep::default(),
        &frames,
    )?;
    let loose = candidates(skeleton, 1, &scratch.path().join("loose"))?.remove(0);
    let run = |path: &Path| -> Outcome<_> {
        Ok(check(
            &cpu,
            &load(path)?,
            &References::open(&frames, None)?,
            &Default::default(),
        )?)
    };
    let mut group = criterion.benchmark_group("check");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    for (name, path) in [("faithful", skeleton), ("loose", &loose)] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| run(path).expect("it can be checked"))
        });
    }
    group.finish();
    Ok(())
}

/// A Shot, or its frames, with one edit made throughout.
struct Edited<T>(T, Edit);

impl PoseSource for Edited<Shot> {
    fn animations(&self) -> &[Animation] {
        self.0.source().animations()
    }

    fn play(&self, playback: Playback) -> Box<dyn Frames + '_> {
        Box::new(Edited(self.0.source().play(playback), self.1))
    }
}

impl Frames for Edited<Box<dyn Frames + '_>> {
    fn next_into(&mut self, pose: &mut Pose) {
        self.0.next_into(pose);
        self.0
            .editable()
            .expect("it is a rig")
            .pose(&[self.1], pose);
    }
}

fn solid_checks(criterion: &mut Criterion, model: &Path) -> Outcome<()> {
    let cpu = Cpu::default();
    let shot = open(model, &Options::default(), &PageCache::default())?.shot;
    let plan = Plan {
        animations: vec!["Walk_Loop".into()],
        views: vec![View::FRONT, View::SIDE],
        ..Plan::default()
    };
    let mut group = criterion.benchmark_group("check");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    for (joint, turn) in [
        ("upperarm_r", [0.0, 10.0, 0.0]),
        ("thigh_l", [0.0, 0.0, 10.0]),
        ("spine_02", [0.0, 10.0, 0.0]),
    ] {
        let bone = shot
            .scene()
            .bones
            .iter()
            .position(|bone| bone.name == joint)
            .ok_or("the model lacks a joint")?;
        let edit = Edit::Bone {
            bone,
            by: Movement {
                turn,
                ..Movement::NONE
            },
        };
        let turned = Shot::new(
            (**shot.scene()).clone(),
            Arc::new(Edited(shot.clone(), edit)),
        )?;
        let frames = tempfile::tempdir()?;
        let renderer = Renderer::new(&cpu, &turned, Style::default());
        write_frame_set(
            &renderer,
            &plan.takes(&turned)?,
            &Keep::default(),
            frames.path(),
        )?;
        let run = || {
            check(
                &cpu,
                &shot,
                &References::open(frames.path(), None)?,
                &Default::default(),
            )
        };
        group.bench_function(joint, |bencher| {
            bencher.iter(|| run().expect("it can be checked"))
        });
    }
    group.finish();
    Ok(())
}

fn everything(criterion: &mut Criterion) {
    if let Some(corpus) = std::env::var_os("RIGFARM_CORPUS") {
        solid_checks(criterion, &Path::new(&corpus).join("ual/UAL1_Standard.glb"))
            .expect("the model can be drawn");
    }
    match std::env::var_os("RIGFARM_BENCH_SKELETON") {
        Some(skeleton) => checks(criterion, skeleton.as_ref()).expect("the rig can be drawn"),
        None => eprintln!("set RIGFARM_BENCH_SKELETON to a Spine JSON export"),
    }
}

criterion_group!(benches, everything);
criterion_main!(benches);
