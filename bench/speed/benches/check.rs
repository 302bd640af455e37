//! A full `check` of one rig's frames at 256 px, from the PNG files to the report: faithful, and with every bone off.
//!
//! `RIGFARM_BENCH_SKELETON` names a Spine JSON export. Without it nothing is measured.

use std::path::Path;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use rigfarm_check::{References, check};
use rigfarm_open::{Options, PageCache, open};
use rigfarm_render::frames::{Keep, Plan, Renderer, write_frame_set};
use rigfarm_render::{Cpu, Style};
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

fn everything(criterion: &mut Criterion) {
    match std::env::var_os("RIGFARM_BENCH_SKELETON") {
        Some(skeleton) => checks(criterion, skeleton.as_ref()).expect("the rig can be drawn"),
        None => eprintln!("set RIGFARM_BENCH_SKELETON to a Spine JSON export"),
    }
}

criterion_group!(benches, everything);
criterion_main!(benches);
