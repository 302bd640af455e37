//! Holding a back end against the oracle, on seeded random scenes that are built to be awkward.

mod benchmark;
mod scene;

use std::sync::Arc;

pub use benchmark::{Benchmark, Rate};
pub use scene::SceneSpec;

use crate::job::{
    Cells, Context, Flow, Frame, Kernel, Moves, Probe, Reference, ScoreJob, Sprite, StatsJob,
    Sweep, Want,
};
use crate::{Backend, Oracle, Rect, RenderError};

/// Runs one kernel on the scenes of a recipe: enough to catch a driver that gets integer arithmetic wrong.
///
/// # Errors
/// [`RenderError::Device`], naming the kernel and the recipe, at the first result that is not the oracle's.
pub fn one_kernel(
    backend: &dyn Backend,
    kernel: Kernel,
    recipe: &SceneSpec,
) -> Result<(), RenderError> {
    compare(backend, kernel, recipe, &pictures(recipe)?)
}

/// The same for every kernel, and each of some recipes.
pub fn thorough(
    backend: &dyn Backend,
    recipes: impl IntoIterator<Item = SceneSpec>,
) -> Result<(), RenderError> {
    recipes.into_iter().try_for_each(|recipe| {
        let pictures = pictures(&recipe)?;
        let mut kernels = Kernel::ALL.into_iter();
        kernels.try_for_each(|kernel| compare(backend, kernel, &recipe, &pictures))
    })
}

/// A recipe's frames, each with the next one's picture as its reference.
fn pictures(recipe: &SceneSpec) -> Result<(Vec<Frame>, Vec<Reference>), RenderError> {
    let frames = recipe.frames()?;
    let mut references: Vec<Reference> = Oracle
        .draw(&frames)?
        .iter()
        .zip(&frames)
        .map(|(image, frame)| Reference::new(image, frame.background))
        .collect();
    references.rotate_left(1);
    Ok((frames, references))
}

fn compare(
    backend: &dyn Backend,
    kernel: Kernel,
    recipe: &SceneSpec,
    (frames, references): &(Vec<Frame>, Vec<Reference>),
) -> Result<(), RenderError> {
    let pairs = frames.iter().zip(references);
    let wrong = match kernel {
        Kernel::Draw => first_wrong(backend, |one| one.draw(frames)),
        Kernel::Digest => {
            let frames = [&frames[..], &[frames[0].with_sprites(Vec::new())]].concat();
            first_wrong(backend, |one| one.digest(&frames))
        }
        Kernel::Score => {
            let jobs =
                Vec::from_iter(pairs.map(|(frame, reference)| ScoreJob { frame, reference }));
            first_wrong(backend, |one| one.score(&jobs))
        }
        Kernel::Stats => first_wrong(backend, |one| one.stats(&stats_jobs(frames, references))),
        Kernel::Probe => {
            let probes = Vec::from_iter(pairs.flat_map(|(frame, wanted)| probes(frame, wanted)));
            first_wrong(backend, |one| one.probe(&probes))
        }
    };
    wrong?.map_or(Ok(()), |job| {
        let kernel = format!("{kernel:?}").to_lowercase();
        Err(RenderError::Device(format!(
            "its {kernel} kernel differs from the oracle on job {job} of {recipe:?}"
        )))
    })
}

fn stats_jobs<'a>(frames: &'a [Frame], references: &'a [Reference]) -> Vec<StatsJob<'a>> {
    let both = |(frame, reference): (&'a Frame, &'a Reference)| {
        let plain = StatsJob::new(frame, reference);
        let other = frames.first();
        let hole = Rect::sized(8, 10);
        [
            StatsJob {
                other,
                edge_level: 40,
                ..plain
            },
            StatsJob {
                hole,
                drawn_is_ink: true,
                ..plain
            },
        ]
    };
    frames.iter().zip(references).flat_map(both).collect()
}

/// Two sprites from the middle of the frame, tried in every way.
fn probes(frame: &Frame, reference: &Reference) -> Vec<Probe> {
    let sprites: Vec<Arc<Sprite>> = frame.sprites.iter().cloned().map(Arc::new).collect();
    let (beneath, rest) = sprites.split_at(sprites.len() / 2);
    let (subject, above) = rest.split_at(rest.len().min(2));
    let context = Context::new(beneath.to_vec(), above.to_vec(), reference.clone());
    let sweep = |peaks_only| {
        Want::Sweep(Sweep {
            reach: 3,
            spacing: 2,
            stride: 3,
            peaks_only,
        })
    };
    let wants = [
        Want::Gain,
        Want::Totals,
        Want::Step(Cells::One),
        Want::Step(Cells::Triangles),
        Want::Coverage(Cells::Triangles),
        Want::Color,
        sweep(false),
        sweep(true),
    ];
    let nudged = |sprite: &Arc<Sprite>| {
        sprite
            .moved(|_| [[0.98, 0.1, 5.25], [-0.1, 0.98, -1.5]])
            .map(Arc::new)
    };
    let moved = Probe::new(
        &context,
        subject.iter().filter_map(nudged).collect(),
        Want::Coverage(Cells::One),
    );
    let by_depth = Context::solid(beneath.iter().chain(above).cloned(), reference.clone());
    let among = Probe::new(&by_depth, subject.to_vec(), Want::Step(Cells::Triangles));
    let patched = Probe::by_patches(&context, subject.to_vec(), &[2, 0, 3, 3, 2, 1, 0, 3]);
    // A card projects the cells of a few unknowns, and leaves those of many to the host.
    let flowing = [(&context, 1), (&by_depth, 3), (&context, 9)].map(|(context, unknowns)| {
        Probe::along(context, subject.to_vec(), flow(subject, unknowns))
    });
    wants
        .into_iter()
        .map(|want| Probe::new(&context, subject.to_vec(), want))
        .chain([moved, among, patched])
        .chain(flowing)
        .collect()
}

/// Uneven moves of every vertex. The first unknown leaves all but one sprite still.
fn flow(sprites: &[Arc<Sprite>], unknowns: usize) -> Arc<Flow> {
    let uneven = |number: usize| (number * number % 23) as f64 / 16.0 - 0.7;
    let of_sprite = |(first, sprite): (usize, &Arc<Sprite>)| {
        let moves = (first..unknowns).map(|unknown| Moves {
            unknown,
            vertices: (0..sprite.vertex_count())
                .map(|vertex| [uneven(vertex + 3 * unknown), uneven(2 * vertex + unknown)])
                .collect(),
        });
        (sprite.mesh(), moves.collect())
    };
    let meshes = sprites.iter().enumerate().map(of_sprite).collect();
    Arc::new(Flow { unknowns, meshes })
}

/// The first job of a call on which a back end differs from the oracle.
fn first_wrong<T: PartialEq>(
    backend: &dyn Backend,
    call: impl Fn(&dyn Backend) -> Result<Vec<T>, RenderError>,
) -> Result<Option<usize>, RenderError> {
    let found = call(backend)?;
    let expected = call(&Oracle)?;
    Ok((0..found.len().max(expected.len())).find(|&job| found.get(job) != expected.get(job)))
}
