//! Holding a back end against the oracle, on seeded random scenes that are built to be awkward.

mod benchmark;
mod scene;

use std::sync::Arc;

pub use benchmark::{Benchmark, Rate};
pub use scene::SceneSpec;

use crate::job::{
    Cells, Context, Frame, Probe, Reference, ScoreJob, Sprite, StatsJob, Sweep, Want,
};
use crate::{Backend, Oracle, Rect, RenderError};

/// Draws and scores one small flat scene: enough to catch a driver that gets integer arithmetic wrong.
pub fn quick(backend: &dyn Backend) -> Result<(), RenderError> {
    let recipe = SceneSpec::default();
    let (frames, references) = pictures(&recipe)?;
    compare_drawing(backend, &recipe, &frames, &references)
}

/// Runs every kernel on the scenes of each recipe.
///
/// # Errors
/// [`RenderError::Device`], naming the kernel and the recipe, at the first result that is not the oracle's.
pub fn thorough(
    backend: &dyn Backend,
    recipes: impl IntoIterator<Item = SceneSpec>,
) -> Result<(), RenderError> {
    recipes.into_iter().try_for_each(|recipe| {
        let (frames, references) = pictures(&recipe)?;
        compare_drawing(backend, &recipe, &frames, &references)?;
        let stats_jobs = stats_jobs(&frames, &references);
        same(
            "stats",
            &recipe,
            &backend.stats(&stats_jobs)?,
            &Oracle.stats(&stats_jobs)?,
        )?;
        let probes: Vec<Probe> = frames
            .iter()
            .zip(&references)
            .flat_map(|(frame, wanted)| probes(frame, wanted))
            .collect();
        same(
            "probe",
            &recipe,
            &backend.probe(&probes)?,
            &Oracle.probe(&probes)?,
        )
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

fn compare_drawing(
    backend: &dyn Backend,
    recipe: &SceneSpec,
    frames: &[Frame],
    references: &[Reference],
) -> Result<(), RenderError> {
    same(
        "draw",
        recipe,
        &backend.draw(frames)?,
        &Oracle.draw(frames)?,
    )?;
    let jobs: Vec<ScoreJob<'_>> = frames
        .iter()
        .zip(references)
        .map(|(frame, reference)| ScoreJob { frame, reference })
        .collect();
    same(
        "score",
        recipe,
        &backend.score(&jobs)?,
        &Oracle.score(&jobs)?,
    )
}

fn stats_jobs<'a>(frames: &'a [Frame], references: &'a [Reference]) -> Vec<StatsJob<'a>> {
    let both = |(frame, reference): (&'a Frame, &'a Reference)| {
        let plain = StatsJob::new(frame, reference);
        let other = frames.first();
        let hole = Rect::sized(8, 10);
        [
            StatsJob {
                want_map: true,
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
    let sweep = Want::Sweep(Sweep {
        reach: 3,
        spacing: 2,
        stride: 3,
    });
    let wants = [
        Want::Totals,
        Want::Step(Cells::One),
        Want::Step(Cells::Triangles),
        Want::Coverage(Cells::Triangles),
        sweep,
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
    let among = Probe::new(&by_depth, subject.to_vec(), Want::Step(Cells::One));
    wants
        .into_iter()
        .map(|want| Probe::new(&context, subject.to_vec(), want))
        .chain([moved, among])
        .collect()
}

fn same<T: PartialEq>(
    kernel: &str,
    recipe: &SceneSpec,
    found: &[T],
    expected: &[T],
) -> Result<(), RenderError> {
    match (0..found.len().max(expected.len())).find(|&job| found.get(job) != expected.get(job)) {
        None => Ok(()),
        Some(job) => Err(RenderError::Device(format!(
            "its {kernel} kernel differs from the oracle on job {job} of {recipe:?}"
        ))),
    }
}
