//! Reading and posing one Spine skeleton on one thread. `RIGFARM_BENCH_SKELETON` names another than the synthetic one.

use std::hint::black_box;
use std::path::PathBuf;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rigfarm_open::{Options, PageCache, open};
use rigfarm_shot::{Playback, Pose, frame_count};
use rigfarm_spine::SkeletonData;

const FPS: f64 = 12.0;

fn spine(criterion: &mut Criterion) {
    let synthetic =
        || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../tests/synthetic/4.3/slots.json");
    let path = std::env::var_os("RIGFARM_BENCH_SKELETON").map_or_else(synthetic, PathBuf::from);
    let bytes = std::fs::read(&path).unwrap();
    let pages = PageCache::default();
    let shot = open(&path, &Options::default(), &pages).unwrap().shot;
    let counts: Vec<usize> = shot
        .source()
        .animations()
        .iter()
        .map(|one| frame_count(one.duration, FPS))
        .collect();
    let mut group = criterion.benchmark_group("spine");

    group.throughput(Throughput::Bytes(bytes.len() as u64));
    group.bench_function("read", |bencher| {
        bencher.iter(|| SkeletonData::from_bytes(black_box(&bytes), "").unwrap())
    });

    // From the files to a Shot, with its pages already decoded, as each candidate of a batch is.
    group.throughput(Throughput::Elements(1));
    group.bench_function("open", |bencher| {
        bencher.iter(|| open(&path, &Options::default(), &pages).unwrap())
    });

    // Timelines, constraints and the draw list, over every frame of every animation.
    let mut pose = Pose::default();
    group.throughput(Throughput::Elements(counts.iter().sum::<usize>() as u64));
    group.bench_function("pose", |bencher| {
        bencher.iter(|| {
            for (animation, &count) in counts.iter().enumerate() {
                let mut frames = shot.source().play(Playback {
                    animation: Some(animation),
                    fps: FPS,
                    offset: 0.0,
                });
                (0..count).for_each(|_| frames.next_into(black_box(&mut pose)));
            }
        });
    });
    group.finish();
}

criterion_group!(benches, spine);
criterion_main!(benches);
