//! Time from spec files to gated Spine data in memory: reading, two compiles, and every assertion.
//!
//! With `RIGFARM_CORPUS` naming a folder that holds `rigc/`, rigc's `look` is built too.

use std::path::{Path, PathBuf};

use criterion::{Criterion, criterion_group, criterion_main};
use rigfarm_rig::{Inputs, Options, Packing, Placement, build};

fn builds(criterion: &mut Criterion) {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cli/author/specs/meshes");
    let look = std::env::var_os("RIGFARM_CORPUS")
        .map(|corpus| ("look", PathBuf::from(corpus).join("rigc/look")));
    let mut group = criterion.benchmark_group("build");
    for (name, folder) in [("meshes", own)].into_iter().chain(look) {
        let inputs = Inputs::new(folder.join("rig.json"), folder.join("motion.json"));
        for (suffix, placement) in [
            ("", Placement::Linked),
            ("-packed", Placement::Packed(Packing::default())),
        ] {
            let options = Options {
                placement,
                ..Options::default()
            };
            group.bench_function(format!("{name}{suffix}"), |bencher| {
                bencher.iter(|| build(&inputs, &options).expect("the specs build"));
            });
        }
    }
    group.finish();
}

criterion_group!(benches, builds);
criterion_main!(benches);
