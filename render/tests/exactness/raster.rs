//! How far a rasteriser that we did not write lies from the exact path.

use libtest_mimic::Failed;
use rigfarm_render::self_test::SceneSpec;
use rigfarm_render::{Adapter, Backend, Image, Oracle, Raster, Reference, ScoreJob, StatsJob};

use crate::derived::{filling_triangle, slanted_edge};

fn open(msaa: bool) -> Result<Raster, Failed> {
    Ok(Raster::open(
        Adapter::all().first().ok_or("no GPU adapter")?,
        msaa,
    )?)
}

/// The mean difference of a channel, and the share of pixels with one that differs by over 8.
fn distance(found: &[Image], expected: &[Image]) -> (f64, f64) {
    let pairs = found
        .iter()
        .zip(expected)
        .flat_map(|(a, b)| a.pixels().iter().zip(b.pixels()));
    let steps: Vec<[u8; 4]> = pairs
        .map(|(a, b)| std::array::from_fn(|c| a[c].abs_diff(b[c])))
        .collect();
    let total: f64 = steps
        .as_flattened()
        .iter()
        .map(|&step| f64::from(step))
        .sum();
    let far = steps
        .iter()
        .filter(|steps| steps.iter().any(|&step| step > 8))
        .count();
    (
        total / (4 * steps.len()) as f64,
        far as f64 / steps.len() as f64,
    )
}

/// The scenes have every blend mode, tints, clips, depth, slivers, and pages of pure noise.
pub fn stays_near_the_oracle() -> Result<(), Failed> {
    let raster = open(false)?;
    assert!(!raster.info().exact);
    for seed in 1..=8 {
        let frames = SceneSpec {
            seed,
            size: [150, 110],
            solid: seed % 4 == 0,
            ..SceneSpec::default()
        }
        .frames()?;
        let (mean, far) = distance(&raster.draw(&frames)?, &Oracle.draw(&frames)?);
        assert!(
            mean < 0.5 && far < 0.01,
            "seed {seed}: a mean of {mean}, and {far} of the pixels far off"
        );
    }
    Ok(())
}

/// White on black, so a pixel's level is the share of its samples that is covered.
pub fn msaa_softens_only_edges() -> Result<(), Failed> {
    let frames = [slanted_edge()];
    let levels = |image: &Image| {
        image
            .pixels()
            .iter()
            .map(|pixel| pixel[0])
            .collect::<Vec<_>>()
    };
    let hard = open(false)?.draw(&frames)?;
    let soft = open(true)?.draw(&frames)?;
    assert_eq!(hard, Oracle.draw(&frames)?);
    let partial = levels(&soft[0])
        .iter()
        .filter(|level| (1..255).contains(*level))
        .count();
    assert!(
        (16..=64).contains(&partial),
        "{partial} partial pixels along an edge 32 px long"
    );
    let area = levels(&soft[0])
        .iter()
        .map(|&level| f64::from(level) / 255.0)
        .sum::<f64>();
    assert!((area - 32.0 * 11.0 / 2.0).abs() < 2.0, "{area}");
    Ok(())
}

/// Where its picture is the oracle's, so are its sums. Sizes are mixed, and one frame is empty.
pub fn measures_its_own_pictures() -> Result<(), Failed> {
    let raster = open(false)?;
    let edge = slanted_edge();
    let frames = [edge.with_sprites(Vec::new()), edge, filling_triangle(70)];
    let gray = |rect: rigfarm_render::Rect| {
        Image::filled(rect.width() as u32, rect.height() as u32, [90, 90, 90, 255])
    };
    let blanks = Oracle.draw(
        &frames
            .each_ref()
            .map(|frame| frame.with_sprites(Vec::new())),
    )?;
    let references = Vec::from_iter(
        blanks
            .iter()
            .map(|blank| Reference::new(&gray(blank.rect()), blank.pixels()[0])),
    );
    let scores = Vec::from_iter(
        frames
            .iter()
            .zip(&references)
            .map(|(frame, reference)| ScoreJob { frame, reference }),
    );
    assert_eq!(raster.score(&scores)?, Oracle.score(&scores)?);
    let stats_jobs = [StatsJob {
        other: Some(&frames[0]),
        ..StatsJob::new(&frames[1], &references[1])
    }];
    assert_eq!(raster.stats(&stats_jobs)?, Oracle.stats(&stats_jobs)?);
    assert_eq!(raster.draw(&frames[..1])?, blanks[..1]);
    Ok(())
}
