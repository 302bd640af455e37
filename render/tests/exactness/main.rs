//! Every back end against the oracle, and the oracle against what can be derived.
//!
//! Without an adapter the GPU tests are reported as ignored; with `RIGFARM_REQUIRE_GPU=1` they fail instead.

mod derived;
mod raster;
mod sketch;

use std::sync::{Barrier, Condvar, Mutex};
use std::time::Duration;

use libtest_mimic::{Arguments, Failed, Trial};
use rigfarm_render::self_test::{SceneSpec, thorough};
use rigfarm_render::{Adapter, Backend, Cpu, Gpu, GpuTuning, Oracle, Reference, RenderError};

/// Flat and solid scenes in turn, of sizes that leave partial blocks and tiles.
fn recipes(count: u64) -> impl Iterator<Item = SceneSpec> {
    (1..=count).map(|seed| {
        let size = [1 + (seed * 37 % 90) as u32, 1 + (seed * 53 % 70) as u32];
        SceneSpec {
            seed,
            size,
            solid: seed % 3 == 0,
            ..SceneSpec::default()
        }
    })
}

fn extreme_recipes() -> [SceneSpec; 3] {
    let base = SceneSpec {
        meshes: 5,
        ..SceneSpec::default()
    };
    [
        SceneSpec {
            seed: 7,
            size: [8192, 5],
            ..base
        },
        SceneSpec {
            seed: 8,
            size: [5, 8192],
            solid: true,
            ..base
        },
        SceneSpec {
            seed: 9,
            page_side: 1024,
            ..base
        },
    ]
}

fn open(tuning: GpuTuning) -> Result<Gpu, Failed> {
    Ok(Adapter::all()
        .first()
        .ok_or("no GPU adapter; on Debian, install mesa-vulkan-drivers")?
        .open(tuning)?)
}

fn gpu_matches_on_random_scenes() -> Result<(), Failed> {
    Ok(thorough(
        &open(GpuTuning::default())?,
        recipes(36).chain(extreme_recipes()),
    )?)
}

fn gpu_matches_with_the_hardware_tile() -> Result<(), Failed> {
    Ok(thorough(
        &open(GpuTuning {
            tile: Some([16, 16]),
            timestamps: true,
            ..GpuTuning::default()
        })?,
        recipes(9),
    )?)
}

/// Each scene is freed before the next is made, so meshes come to lie at one address. Later ones need other shaders.
fn gpu_scores_frames_as_they_are_made() -> Result<(), Failed> {
    let recipes = Vec::from_iter(recipes(12));
    let mut make = |at: usize| Ok(recipes[at].frames()?.remove(0));
    let mut references = Vec::new();
    for recipe in &recipes {
        let next = recipe.frames()?.remove(1);
        let background = Oracle.draw(&[next.with_sprites(Vec::new())])?[0].pixels()[0];
        references.push(Reference::new(&Oracle.draw(&[next])?[0], background));
    }
    let expected = Oracle.score_as_made(&references, &mut make)?;
    for binding_bytes in [None, Some(1 << 18)] {
        let gpu = open(GpuTuning {
            binding_bytes,
            ..GpuTuning::default()
        })?;
        let mut failing = |at: usize| (at < 9).then(|| make(at)).ok_or(RenderError::Stopped)?;
        let failed = gpu.score_as_made(&references, &mut failing);
        assert!(matches!(failed, Err(RenderError::Stopped)), "{failed:?}");
        assert_eq!(gpu.score_as_made(&references, &mut make)?, expected);
    }
    Ok(())
}

/// With 256 KiB a binding these need bands, sliced references, texel banks, several batches and several passes.
fn gpu_matches_when_forced_to_split() -> Result<(), Failed> {
    let tuning = GpuTuning {
        binding_bytes: Some(1 << 18),
        pass_triangles: Some(1024),
        ..GpuTuning::default()
    };
    let wide = |seed| SceneSpec {
        seed,
        size: [300, 330],
        page_side: 300,
        solid: seed % 2 == 0,
        ..SceneSpec::default()
    };
    let dense = |seed| SceneSpec {
        seed,
        meshes: 10,
        // A blended surface of a solid scene is drawn up to three times, and a frame must fit one binding.
        triangles: if seed % 2 == 0 { 55 } else { 110 },
        solid: seed % 2 == 0,
        ..SceneSpec::default()
    };
    thorough(&open(tuning)?, (1..=3).map(wide))?;
    Ok(thorough(
        &open(GpuTuning {
            binding_bytes: Some(1 << 19),
            ..tuning
        })?,
        (1..=4).map(dense),
    )?)
}

/// Mesa 22 ends an invocation's loops after 65,535 iterations, without a word.
fn gpu_matches_past_the_loop_limit() -> Result<(), Failed> {
    let one_tile = |solid| {
        SceneSpec {
            size: [4, 4],
            meshes: 40,
            triangles: 3000,
            solid,
            ..SceneSpec::default()
        }
        .frames()
    };
    let frames = [
        one_tile(false)?.remove(0),
        one_tile(true)?.remove(0),
        derived::filling_triangle(2048),
        // Each triangle of a whole workgroup is large.
        derived::veils(128, 40),
    ];
    // Only the hardware's tile sifts its triangles.
    for tile in [None, Some([16, 16])] {
        let gpu = open(GpuTuning {
            tile,
            ..GpuTuning::default()
        })?;
        for frame in frames.chunks(1) {
            assert_eq!(gpu.draw(frame)?, Cpu::default().draw(frame)?);
        }
    }
    Ok(())
}

fn pages_over_the_limit_are_refused() -> Result<(), Failed> {
    let gpu = open(GpuTuning {
        binding_bytes: Some(1 << 16),
        ..GpuTuning::default()
    })?;
    let outcome = gpu.draw(
        &SceneSpec {
            page_side: 512,
            ..SceneSpec::default()
        }
        .frames()?,
    );
    assert!(
        matches!(outcome, Err(RenderError::OverAdapterLimit("pages"))),
        "{outcome:?}"
    );
    Ok(())
}

fn a_lost_device_is_an_error() -> Result<(), Failed> {
    let gpu = open(GpuTuning::default())?;
    let frames = SceneSpec::default().frames()?;
    gpu.draw(&frames)?;
    gpu.destroy();
    for _ in 0..2 {
        let outcome = gpu.draw(&frames);
        assert!(
            matches!(outcome, Err(RenderError::Device(_))),
            "{outcome:?}"
        );
    }
    Ok(())
}

fn threads_share_one_device() -> Result<(), Failed> {
    let gpu = open(GpuTuning::default())?;
    std::thread::scope(|scope| {
        let threads: Vec<_> = recipes(4)
            .map(|recipe| (recipe, &gpu))
            .map(|(recipe, gpu)| scope.spawn(move || thorough(gpu, [recipe])))
            .collect();
        threads
            .into_iter()
            .try_for_each(|thread| Ok(thread.join().unwrap()?))
    })
}

/// With 256 KiB a binding the pool of pages is renewed every few draws, while other threads upload into it.
fn uploads_survive_other_threads() -> Result<(), Failed> {
    let gpu = open(GpuTuning {
        binding_bytes: Some(1 << 18),
        ..GpuTuning::default()
    })?;
    let draw_fresh_pages = |thread: u64| -> Result<(), Failed> {
        for seed in 1000 * thread..1000 * thread + 120 {
            let frames = SceneSpec {
                seed,
                size: [8, 8],
                meshes: 2,
                page_side: 64,
                ..SceneSpec::default()
            }
            .frames()?;
            assert!(
                gpu.draw(&frames[..1])? == Cpu::default().draw(&frames[..1])?,
                "seed {seed}"
            );
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (1..=8)
            .map(|thread| scope.spawn(move || draw_fresh_pages(thread)))
            .collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap())
    })
}

/// `auto` tries a card in the background, while a batch holds every thread of the pool.
fn a_first_call_needs_no_thread_of_the_pool() -> Result<(), Failed> {
    let gpu = open(GpuTuning::default())?;
    let frames = SceneSpec::default().frames()?;
    let all_held = Barrier::new(rayon::current_num_threads() + 1);
    let (done, changed) = (Mutex::new(false), Condvar::new());
    std::thread::scope(|scope| {
        let caller = scope.spawn(|| {
            all_held.wait();
            let drawn = gpu.draw(&frames);
            *done.lock().unwrap() = true;
            changed.notify_all();
            drawn
        });
        let gave_up = rayon::broadcast(|_| {
            all_held.wait();
            let patience = Duration::from_secs(120);
            let waited = changed.wait_timeout_while(done.lock().unwrap(), patience, |done| !*done);
            waited.unwrap().1.timed_out()
        });
        assert!(!gave_up.contains(&true));
        assert_eq!(caller.join().unwrap()?, Cpu::default().draw(&frames)?);
        Ok(())
    })
}

/// More translucent layers than the CPU will defer, so it starts again from the back.
fn cpu_matches_under_heavy_overdraw() -> Result<(), Failed> {
    let frames = [derived::veils(512, 20)];
    assert_eq!(
        Cpu::default().draw(&frames)?,
        rigfarm_render::Oracle.draw(&frames)?
    );
    Ok(())
}

type Test = fn() -> Result<(), Failed>;

fn main() {
    let skip_gpu = std::env::var_os("RIGFARM_REQUIRE_GPU").is_none() && Adapter::all().is_empty();
    let on_gpu: [(&str, Test); 13] = [
        (
            "scores_frames_as_they_are_made",
            gpu_scores_frames_as_they_are_made,
        ),
        ("matches_on_random_scenes", gpu_matches_on_random_scenes),
        (
            "matches_with_the_hardware_tile",
            gpu_matches_with_the_hardware_tile,
        ),
        (
            "matches_when_forced_to_split",
            gpu_matches_when_forced_to_split,
        ),
        (
            "matches_past_the_loop_limit",
            gpu_matches_past_the_loop_limit,
        ),
        (
            "pages_over_the_limit_are_refused",
            pages_over_the_limit_are_refused,
        ),
        ("a_lost_device_is_an_error", a_lost_device_is_an_error),
        ("threads_share_one_device", threads_share_one_device),
        (
            "uploads_survive_other_threads",
            uploads_survive_other_threads,
        ),
        (
            "a_first_call_needs_no_thread_of_the_pool",
            a_first_call_needs_no_thread_of_the_pool,
        ),
        (
            "raster_stays_near_the_oracle",
            raster::stays_near_the_oracle,
        ),
        (
            "raster_msaa_softens_only_edges",
            raster::msaa_softens_only_edges,
        ),
        (
            "raster_measures_its_own_pictures",
            raster::measures_its_own_pictures,
        ),
    ];
    let mut trials =
        Vec::from(on_gpu.map(|(name, test)| {
            Trial::test(format!("gpu::{name}"), test).with_ignored_flag(skip_gpu)
        }));
    trials.extend(Cpu::every_level().into_iter().map(|cpu| {
        let large = SceneSpec {
            seed: 4,
            size: [530, 300],
            ..SceneSpec::default()
        };
        let name = format!("cpu::matches_on_random_scenes::{}", cpu.info().device);
        Trial::test(name, move || {
            Ok(thorough(
                &cpu,
                recipes(60).chain(extreme_recipes()).chain([large]),
            )?)
        })
    }));
    trials.push(Trial::test(
        "cpu::matches_under_heavy_overdraw",
        cpu_matches_under_heavy_overdraw,
    ));
    trials.extend(derived::trials());
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
