//! Frames a second through each stage, and on each back end.
//!
//! The rig is the ladder's fox. To time others, list their files in `RIGFARM_BENCH_RIGS`, separated as in `PATH`.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rigfarm_render::{
    Adapter, Backend, Cells, Cpu, CpuStageTimes, GpuTuning, Image, Oracle, Raster, Reference,
    StatsJob, Style, Want,
};
use rigfarm_rig::{Inputs, Options, build};
use rigfarm_speed::{Outcome, Workload, pose_all};

/// Frames that a back end is given in one call.
const FRAMES_A_CALL: usize = 32;

fn rigs(scratch: &Path) -> Outcome<Vec<PathBuf>> {
    if let Some(list) = std::env::var_os("RIGFARM_BENCH_RIGS") {
        return Ok(std::env::split_paths(&list).collect());
    }
    let answer = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../reference/fox/answer");
    let out = scratch.join("fox");
    let options = Options {
        out: Some(out.clone()),
        placement: rigfarm_rig::Placement::Packed(Default::default()),
        ..Options::default()
    };
    build(
        &Inputs::new(answer.join("rig.json"), answer.join("motion.json")),
        &options,
    )?
    .write()?;
    Ok(vec![out])
}

/// Each on one thread.
fn stages(criterion: &mut Criterion, name: &str, work: &Workload) -> Outcome<()> {
    let cpu = Cpu::default();
    let jobs = work.jobs(&work.frames);
    let mut group = criterion.benchmark_group(format!("stage/{name}"));
    group.throughput(Throughput::Elements(jobs.len() as u64));
    group.bench_function("load", |bencher| {
        bencher.iter(|| work.reload().expect("it loaded before"))
    });
    group.bench_function("pose", |bencher| {
        bencher.iter(|| pose_all(&work.shot, &work.takes).expect("it posed before"))
    });
    type Pick = fn(CpuStageTimes) -> Duration;
    let picks: [(&str, Pick); 4] = [
        ("skin", |times| times.skin),
        ("bin", |times| times.bin),
        ("fine", |times| times.fine),
        ("measure", |times| times.measure),
    ];
    for (stage, pick) in picks {
        let once = |_| {
            jobs.iter()
                .map(|job| pick(cpu.time_stages(job).expect("the sizes agree")))
                .sum::<Duration>()
        };
        group.bench_function(stage, |bencher| {
            bencher.iter_custom(|passes| (0..passes).map(once).sum())
        });
    }
    let image = cpu.draw(&work.frames[..1])?.remove(0);
    let png = image.to_png();
    group.throughput(Throughput::Elements(1));
    group.bench_function("png-encode", |bencher| {
        bencher.iter(|| black_box(&image).to_png())
    });
    group.bench_function("png-decode", |bencher| {
        bencher.iter(|| Image::from_png(black_box(&png)))
    });
    group.bench_function("reference", |bencher| {
        bencher.iter(|| Reference::new(black_box(&image), Style::default().background))
    });
    group.finish();
    Ok(())
}

/// Each on all cores.
fn back_ends(criterion: &mut Criterion, name: &str, work: &Workload) -> Outcome<()> {
    let mut all: Vec<Box<dyn Backend>> = vec![Box::new(Oracle), Box::new(Cpu::default())];
    if let Some(adapter) = Adapter::all().first() {
        all.extend([
            Box::new(adapter.open(GpuTuning::default())?) as _,
            Box::new(Raster::open(adapter, false)?) as _,
        ]);
    }
    let frames = &work.frames[..work.frames.len().min(FRAMES_A_CALL)];
    let scores = work.jobs(frames);
    let steps = work.probes(0, Want::Step(Cells::One));
    let stats_jobs = Vec::from_iter(
        scores
            .iter()
            .map(|job| StatsJob::new(job.frame, job.reference)),
    );
    for backend in all {
        let mut group = criterion.benchmark_group(format!("{}/{name}", backend.info().name));
        group.throughput(Throughput::Elements(frames.len() as u64));
        group.bench_function("draw", |bencher| {
            bencher.iter(|| backend.draw(frames).expect("it draws"))
        });
        group.bench_function("score", |bencher| {
            bencher.iter(|| backend.score(&scores).expect("it scores"))
        });
        group.bench_function("stats", |bencher| {
            bencher.iter(|| backend.stats(&stats_jobs).expect("it stats_jobs"))
        });
        group.throughput(Throughput::Elements(steps.len() as u64));
        group.bench_function("step", |bencher| {
            bencher.iter(|| backend.probe(&steps).expect("it probes"))
        });
        group.finish();
    }
    Ok(())
}

fn everything(criterion: &mut Criterion) {
    let mut run = || -> Outcome<()> {
        let scratch = tempfile::tempdir()?;
        for (path, longest) in rigs(scratch.path())?
            .iter()
            .flat_map(|path| [(path, 256), (path, 1024)])
        {
            let name = format!(
                "{}/{longest}",
                path.file_stem().unwrap_or_default().display()
            );
            let work = Workload::new(path, longest)?;
            stages(criterion, &name, &work)?;
            back_ends(criterion, &name, &work)?;
        }
        Ok(())
    };
    run().expect("the rigs can be drawn");
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    targets = everything
}
criterion_main!(benches);
