//! Reading a library, compiling and validating specs, and writing their GLB.
//!
//! It always runs on the project's figure. With `RIGFARM_CORPUS` set to a folder that holds `ual/`, it also runs on
//! Quaternius' library and the specs in `ual/specs`.

#![allow(missing_docs, reason = "criterion's macros define public functions")]

use std::path::{Path, PathBuf};

use criterion::{Criterion, criterion_group, criterion_main};
use rigfarm_clip::{Compiler, Library, SpecFile};

fn measure(criterion: &mut Criterion, name: &str, files: &[PathBuf], specs: &Path) {
    let mut paths: Vec<PathBuf> = specs
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    let specs: Vec<SpecFile> = paths
        .iter()
        .map(|path| SpecFile::open(path).unwrap())
        .collect();
    let library = Library::open(files).unwrap();
    let compiler = Compiler::new(&library, None).unwrap();
    let batch = compiler.compile(&specs);
    assert!(batch.report().ok, "{}", batch.report());

    let mut group = criterion.benchmark_group(format!("clip/{name}"));
    group.sample_size(20);
    group.bench_function("read library", |bencher| {
        bencher.iter(|| Library::open(files).unwrap())
    });
    group.bench_function(
        format!("compile and validate {} specs", specs.len()),
        |bencher| {
            bencher.iter(|| compiler.compile(&specs));
        },
    );
    group.bench_function("write GLB", |bencher| {
        bencher.iter(|| batch.to_glb().unwrap())
    });
    group.finish();
}

fn clips(criterion: &mut Criterion) {
    let figure = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../reference/figure");
    measure(
        criterion,
        "figure",
        &[figure.join("figure.glb")],
        &figure.join("clips"),
    );
    if let Some(corpus) = std::env::var_os("RIGFARM_CORPUS") {
        let ual = Path::new(&corpus).join("ual");
        let files = ["UAL1_Standard.glb", "UAL2_Standard.glb"].map(|name| ual.join(name));
        measure(criterion, "ual", &files, &ual.join("specs"));
    }
}

criterion_group!(benches, clips);
criterion_main!(benches);
