//! The oracle against answers that follow from geometry and from the blend formulas, worked in f64.

use std::sync::Arc;

use libtest_mimic::Trial;
use rigfarm_render::{
    Backend, BackendInfo, Cells, Context, Flow, Frame, FrameStats, Image, Moves, Oracle, Probe,
    ProbeSums, Reference, RenderError, Rgba, Score, ScoreJob, Sprite, StatsJob, Sweep, Want,
    self_test,
};
use rigfarm_shot::{Alpha, Blend, Clip, Cull, Filter, Filters, Opacity, Page, Shape, Space};

use crate::sketch::{Sketch, stored};

const WHITE: Rgba = [255; 4];
const BLACK: Rgba = [0, 0, 0, 255];

pub fn filling_triangle(side: u32) -> Frame {
    let mut sketch = Sketch::new(side);
    let mesh = sketch.mesh(
        &[
            [-10.0, -10.0, 0.0],
            [9000.0, -10.0, 0.0],
            [-10.0, 9000.0, 0.0],
        ],
        &[[0, 1, 2]],
    );
    sketch.show(mesh, [1.0; 4]);
    sketch.frame(BLACK).unwrap()
}

/// Half of a 32×11 box, in white on black.
pub fn slanted_edge() -> Frame {
    let mut sketch = Sketch::new(40);
    let mesh = sketch.mesh(
        &[[4.0, 4.0, 0.0], [36.0, 4.0, 0.0], [4.0, 15.0, 0.0]],
        &[[0, 1, 2]],
    );
    sketch.show(mesh, [1.0; 4]);
    sketch.frame(BLACK).unwrap()
}

/// Translucent squares that each fill the frame.
pub fn veils(side: u32, count: u32) -> Frame {
    let mut sketch = Sketch::new(side);
    for veil in 0..count {
        sketch.square(
            [0.0, 0.0, side.into(), side.into()],
            0.0,
            [f64::from(veil % 3) / 2.0, 0.6, 0.2, 0.1],
        );
    }
    sketch.frame(BLACK).unwrap()
}

fn a_jittered_grid_covers_each_pixel_once() {
    let mut sketch = Sketch::new(40);
    // Half-pixel jitter puts many vertices and edges exactly on pixel centres.
    let point = |i: u32| {
        [i % 9, i / 9].map(|step| f64::from(step) * 6.0 - 4.0 + f64::from((i * 7 + step) % 4) * 0.5)
    };
    let points: Vec<[f64; 3]> = (0..81).map(point).map(|[x, y]| [x, y, 0.0]).collect();
    let cell = |i: u32| [[i, i + 1, i + 9], [i + 9, i + 10, i + 1]];
    let mesh = sketch.mesh(
        &points,
        &(0..72)
            .filter(|i| i % 9 < 8)
            .flat_map(cell)
            .collect::<Vec<_>>(),
    );
    sketch.show(mesh, [0.2, 0.2, 0.2, 1.0]).blend = Blend::Additive;
    assert_eq!(sketch.draw(BLACK), Image::filled(40, 40, [51, 51, 51, 255]));
}

fn a_page_at_its_own_size_is_copied_and_at_twice_is_bilinear() {
    let texels: Vec<Rgba> = (0..16).map(|i| [i * 16, 255 - i * 9, i * i, 255]).collect();
    for zoom in [1, 2] {
        let mut sketch = Sketch::new(4 * zoom);
        sketch.scene.pages.push(Arc::new(
            Page::new(4, 4, texels.clone(), Alpha::Straight).unwrap(),
        ));
        sketch.square(
            [0.0, 0.0, f64::from(4 * zoom), f64::from(4 * zoom)],
            0.0,
            [1.0; 4],
        );
        sketch.scene.meshes[0].page = Some(0);
        let image = sketch.draw(BLACK);
        for (x, y) in image.rect().pixels() {
            let [u, v] =
                [x, y].map(|at| ((f64::from(at) + 0.5) / f64::from(zoom) - 0.5).clamp(0.0, 3.0));
            let share = |i: usize| {
                (1.0 - (u - (i % 4) as f64).abs()).max(0.0)
                    * (1.0 - (v - (i / 4) as f64).abs()).max(0.0)
            };
            let expected = [0, 1, 2, 3].map(|c| {
                (0..16)
                    .map(|i| share(i) * f64::from(texels[i][c]))
                    .sum::<f64>()
                    .round() as u8
            });
            assert_eq!(image.get(x, y), Some(expected), "({x}, {y}) at zoom {zoom}");
        }
    }
}

/// A 12×12 page with a colour of its own in each texel, drawn `side` pixels wide.
fn numbered_page(side: u32, minify: Filter, magnify: Filter) -> Sketch {
    let texels = (0..144).map(|i| [i % 12 * 20, i / 12 * 20, i % 2 * 255, 255]);
    let page = Page::new(12, 12, texels.collect(), Alpha::Straight).unwrap();
    let mut sketch = Sketch::new(side);
    sketch.scene.pages.push(Arc::new(page));
    sketch.square([0.0, 0.0, side.into(), side.into()], 0.0, [1.0; 4]);
    sketch.scene.meshes[0].page = Some(0);
    sketch.scene.meshes[0].filters = Filters { minify, magnify };
    sketch
}

/// At 6 px every centre lies between two texels, and takes the later one.
fn nearest_takes_the_texel_under_each_centre() {
    for side in [5, 6, 12, 17, 36] {
        let image = numbered_page(side, Filter::Nearest, Filter::Nearest).draw(BLACK);
        for (x, y) in image.rect().pixels() {
            let [column, row] = [x, y].map(|at| ((2 * at + 1) * 6 / side as i32) as u8);
            let expected = [column * 20, row * 20, column % 2 * 255, 255];
            assert_eq!(image.get(x, y), Some(expected), "({x}, {y}) at {side} px");
        }
    }
}

fn the_size_drawn_chooses_between_two_filters() {
    use Filter::{Linear, Nearest};
    for (side, is_magnified) in [(5, false), (11, false), (12, true), (13, true), (36, true)] {
        let draw = |minify, magnify| {
            let mut sketch = numbered_page(side, minify, magnify);
            // Off the pixel grid, so that the filters differ even at the page's own size.
            sketch.pose.bones[0].0[0][3] = 0.3;
            sketch.draw(BLACK)
        };
        assert_ne!(draw(Linear, Linear), draw(Nearest, Nearest));
        for (minify, magnify) in [(Linear, Nearest), (Nearest, Linear)] {
            let chosen = if is_magnified { magnify } else { minify };
            assert_eq!(draw(minify, magnify), draw(chosen, chosen), "{side} px");
        }
    }
}

fn raster_rules_1_filter_every_page_linearly() {
    let mut old = numbered_page(17, Filter::Nearest, Filter::Nearest);
    old.style.raster_rules = 1;
    let linear = numbered_page(17, Filter::Linear, Filter::Linear);
    assert_eq!(old.draw(BLACK), linear.draw(BLACK));
}

fn tints_and_blends_follow_their_formulas() {
    let texel = [200, 90, 30, 180];
    let light = [0.9, 0.6, 0.8, 0.7];
    let dark = [0.3, 0.1, 0.5];
    let beneath = [40, 150, 220, 255];
    for mode in [
        Blend::Normal,
        Blend::Additive,
        Blend::Multiply,
        Blend::Screen,
    ] {
        let mut sketch = Sketch::new(1);
        sketch.scene.pages.push(Arc::new(
            Page::new(1, 1, vec![texel], Alpha::Straight).unwrap(),
        ));
        let draw = sketch.square([0.0, 0.0, 1.0, 1.0], 0.0, light);
        draw.dark = dark;
        draw.blend = mode;
        sketch.scene.meshes[0].page = Some(0);
        let drawn = sketch.draw(beneath).pixels()[0];
        for c in 0..3 {
            let t = f64::from(texel[c]) / 255.0;
            let d = f64::from(beneath[c]) / 255.0;
            let alpha = 180.0 / 255.0 * light[3];
            let s = alpha * (t * light[c] + (1.0 - t) * dark[c]);
            let expected = match mode {
                Blend::Normal => s + d * (1.0 - alpha),
                Blend::Additive => (s + d).min(1.0),
                Blend::Multiply => s * d + d * (1.0 - alpha),
                Blend::Screen => s + d * (1.0 - s),
            };
            assert!(
                (f64::from(drawn[c]) - 255.0 * expected).abs() <= 1.5,
                "{mode:?} channel {c}: {drawn:?}, {expected}"
            );
        }
    }
}

/// The left column is the paper that the art was painted on; the bottom row lies over half-transparent normal art.
fn stored_blend_modes_look_right_over_the_colour_that_they_leave_alone() {
    for (mode, paper) in [
        (Blend::Additive, BLACK),
        (Blend::Screen, BLACK),
        (Blend::Multiply, WHITE),
    ] {
        for background in [[0; 4], [10, 20, 30, 77]] {
            let mut sketch = Sketch::new(2);
            let level = f64::from(paper[0] / 255);
            sketch.square([0.0, 1.0, 2.0, 2.0], 0.0, [0.3, 0.6, 0.1, 0.5]);
            let plain = stored(&sketch, background);
            assert_eq!(plain, sketch.draw(background));
            sketch
                .square([0.0, 0.0, 1.0, 2.0], 0.0, [level, level, level, 1.0])
                .blend = mode;
            sketch
                .square([1.0, 0.0, 2.0, 2.0], 0.0, [0.8, 0.4, 0.2, 1.0])
                .blend = mode;
            let mut image = stored(&sketch, background);
            for y in 0..2 {
                assert_eq!(image.get(0, y), plain.get(0, y), "{mode:?}");
            }
            let mut backdrop = Image::filled(1, 1, background);
            backdrop.flatten(paper);
            image.flatten(paper);
            let direct = sketch.draw(backdrop.pixels()[0]);
            let levels = image.pixels().as_flattened().iter();
            for (found, wanted) in levels.zip(direct.pixels().as_flattened()) {
                assert!(
                    found.abs_diff(*wanted) <= 2,
                    "{mode:?}: {found} for {wanted}"
                );
            }
            sketch.style.raster_rules = 1;
            assert_eq!(stored(&sketch, background).pixels()[0][3], 255);
        }
    }
}

fn clips_show_the_polygon_its_hull_or_the_outside() {
    let letter_l = [
        [2.0, 2.0],
        [5.0, 2.0],
        [5.0, 7.0],
        [10.25, 7.0],
        [10.25, 10.0],
        [2.0, 10.0],
    ]
    .map(|[x, y]| [x, y, 0.0]);
    for (convex, inverse) in [(false, false), (true, false), (false, true)] {
        let mut sketch = Sketch::new(12);
        let mesh = sketch.mesh(&letter_l, &[]);
        sketch.pose.clips.push(Clip {
            part: 0,
            mesh,
            shape: Shape::Rest,
            convex,
            inverse,
        });
        sketch.square([0.0, 0.0, 12.0, 12.0], 0.0, [1.0; 4]).clip = Some(0);
        let image = sketch.draw(BLACK);
        for (x, y) in image.rect().pixels() {
            let in_box = (2..10).contains(&x) && (2..10).contains(&y);
            let in_hull = (f64::from(x) - 4.5) / 5.25 < (f64::from(y) - 1.5) / 5.0;
            let inside = in_box
                && if convex || inverse {
                    in_hull
                } else {
                    x < 5 || y >= 7
                };
            assert_eq!(
                image.get(x, y) != Some(BLACK),
                inside != inverse,
                "({x}, {y}) convex {convex} inverse {inverse}"
            );
        }
    }
}

fn the_nearer_front_face_wins_and_is_lit() {
    let mut sketch = Sketch::new(4);
    sketch.scene.space = Space::Solid;
    for (z, tint) in [
        (5.0, [1.0, 0.0, 0.0, 1.0]),
        (5.0, [0.0, 1.0, 0.0, 1.0]),
        (1.0, [0.0, 0.0, 1.0, 1.0]),
    ] {
        sketch.square([0.0, 0.0, 4.0, 4.0], z, tint);
    }
    sketch.square([0.0, 0.0, 4.0, 4.0], 9.0, [1.0; 4]).mirrored = true;
    for mesh in &mut sketch.scene.meshes {
        mesh.opacity = Opacity::Cutoff(0.0);
        mesh.cull = Cull::Back;
        mesh.normals = vec![[0.0, 0.0, 1.0]; 4];
    }
    // Ambient 88/256, and the rest times the light's z of 202/256.
    assert_eq!(sketch.draw(BLACK), Image::filled(4, 4, [219, 0, 0, 255]));
}

fn blended_surfaces_are_drawn_far_to_near_in_any_order() {
    let red = (5.0, [1.0, 0.0, 0.0, 0.6]);
    let blue = (1.0, [0.0, 0.0, 1.0, 0.6]);
    let drawn = |order: [(f64, [f64; 4]); 2], raster_rules| {
        let mut sketch = Sketch::new(4);
        sketch.scene.space = Space::Solid;
        sketch.style.raster_rules = raster_rules;
        for (z, tint) in order {
            sketch.square([0.0, 0.0, 4.0, 4.0], z, tint);
        }
        sketch.draw(BLACK).pixels()[5]
    };
    // 0.6 of the nearer, and 0.4 of 0.6 of the farther.
    assert_eq!(
        [drawn([red, blue], 3), drawn([blue, red], 3)],
        [[153, 0, 61, 255]; 2]
    );
    assert_eq!(drawn([red, blue], 2), [61, 0, 153, 255]);
}

fn a_blended_shell_hides_what_its_opaque_texels_cover() {
    let mut sketch = Sketch::new(4);
    sketch.scene.space = Space::Solid;
    sketch.square([0.0, 0.0, 4.0, 4.0], 5.0, [1.0, 0.0, 0.0, 1.0]);
    // It lies behind the first on the left, and comes through it on the right.
    let slanted = [
        [0.0, 4.0, 1.0],
        [4.0, 4.0, 9.0],
        [4.0, 0.0, 9.0],
        [0.0, 0.0, 1.0],
    ];
    let mesh = sketch.mesh(&slanted, &[[0, 1, 2], [2, 3, 0]]);
    sketch.show(mesh, [0.0, 0.0, 1.0, 1.0]);
    let [red, blue] = [[255, 0, 0, 255], [0, 0, 255, 255]];
    assert_eq!(sketch.draw(BLACK).pixels()[..4], [red, red, blue, blue]);
}

fn a_glow_is_screened_over_its_surface_alone() {
    let mut sketch = Sketch::new(4);
    sketch.scene.space = Space::Solid;
    sketch.square([0.0, 0.0, 4.0, 4.0], 1.0, [0.4, 0.0, 0.0, 1.0]);
    sketch.square([2.0, 0.0, 4.0, 4.0], 1.02, [0.0, 0.0, 1.0, 1.0]);
    sketch.square([0.0, 0.0, 4.0, 4.0], 1.0, [0.4, 1.0, 0.0, 1.0]);
    let opacities = [Opacity::Cutoff(0.0), Opacity::Cutoff(0.0), Opacity::Glow];
    for (mesh, opacity) in sketch.scene.meshes.iter_mut().zip(opacities) {
        mesh.opacity = opacity;
    }
    // 1 − 0.6² of red.
    let [lit, covered] = [[163, 255, 0, 255], [0, 0, 255, 255]];
    assert_eq!(
        sketch.draw(BLACK).pixels()[..4],
        [lit, lit, covered, covered]
    );
    sketch.style.raster_rules = 2;
    assert_eq!(sketch.draw(BLACK).pixels()[0], [102, 0, 0, 255]);
}

fn a_shifted_square_scores_its_two_strips() {
    let picture = |left: f64| {
        let mut sketch = Sketch::new(20);
        sketch.square([left, 5.0, left + 10.0, 15.0], 0.0, [0.4, 0.4, 0.4, 1.0]);
        sketch
    };
    let frame = picture(4.0).frame(BLACK).unwrap();
    let reference = Reference::new(&picture(6.0).draw(BLACK), BLACK);
    let delta = 40 * 3 * 102;
    let expected = Score {
        union_delta: delta,
        frame_delta: delta,
        union_pixels: 120,
        candidate_pixels: 100,
        reference_pixels: 100,
    };
    assert_eq!(
        Oracle
            .score(&[ScoreJob {
                frame: &frame,
                reference: &reference
            }])
            .unwrap(),
        [expected]
    );

    let subject = vec![Arc::new(frame.sprites[0].clone())];
    let probe = Probe::new(
        &Context::new(vec![], vec![], reference),
        subject,
        Want::Coverage(Cells::One),
    );
    let coverage = Oracle.probe(&[probe]).unwrap().remove(0);
    assert_eq!(
        (coverage.visible, coverage.ink.left, coverage.ink.area()),
        (100 * 255, 4, 100)
    );
    assert_eq!(
        f64::from(coverage.origin[0]) + coverage.cells[0][1] as f64 / coverage.visible as f64,
        8.5
    );
    // Nothing covers it, so all of its alpha shows.
    assert_eq!(coverage.alpha, coverage.cells[0][..3]);
}

/// A flow that is affine in x and y can be worked out from the moments of the one cell that holds all pixels.
fn a_flow_gives_the_step_of_its_own_field() {
    let corners = [[4.0, 15.0], [14.0, 15.0], [14.0, 5.0], [4.0, 5.0]];
    let picture = |left: f64| {
        let mut sketch = Sketch::new(20);
        sketch.square([left, 5.0, left + 10.0, 15.0], 0.0, [0.1, 0.1, 0.1, 1.0]);
        sketch
    };
    let subject = vec![Arc::new(
        picture(4.0).frame(BLACK).unwrap().sprites.remove(0),
    )];
    let reference = Reference::new(&picture(5.0).draw(BLACK), BLACK);
    let context = Context::new(vec![], vec![], reference);
    // A shift across, and a growth down from the line through the centres of the origin's row.
    let shift = Moves {
        unknown: 0,
        vertices: vec![[1.0, 0.0]; 4],
    };
    let growth = Moves {
        unknown: 1,
        vertices: corners.map(|[_, y]| [0.0, (y - 10.5) / 8.0]).into(),
    };
    let flow = Arc::new(Flow {
        unknowns: 2,
        meshes: [(0, vec![shift, growth])].into(),
    });
    let probes = [
        Probe::new(&context, subject.clone(), Want::Step(Cells::One)),
        Probe::along(&context, subject, flow),
    ];
    let [whole, along]: [_; 2] = Oracle.probe(&probes).unwrap().try_into().unwrap();
    assert_eq!(whole.origin[1], 10);
    let cell = whole.cells[0];
    let unit = i64::from(along.flow_unit);
    let slope = unit / 8;
    let expected = [
        cell[18] * unit,
        cell[0] * unit * unit,
        cell[23] * slope,
        cell[8] * unit * slope,
        cell[17] * slope * slope,
    ];
    assert_eq!(along.normal, expected);
    // The step is towards the reference, which is 1 px to the right.
    let step = -along.normal[0] as f64 * unit as f64 / along.normal[1] as f64;
    assert!((0.5..1.5).contains(&step), "{step}");
}

/// A grey square, and the context whose reference has it some way to the right and below.
fn displaced_square(right: f64, down: f64) -> (Vec<Arc<Sprite>>, Arc<Context>) {
    let picture = |x: f64, y: f64| {
        let mut sketch = Sketch::new(32);
        sketch.square([x, y, x + 10.0, y + 10.0], 0.0, [0.3, 0.3, 0.3, 1.0]);
        sketch
    };
    let square = picture(11.0, 11.0).frame(BLACK).unwrap().sprites.remove(0);
    let wanted = picture(11.0 + right, 11.0 + down).draw(BLACK);
    let context = Context::new(vec![], vec![], Reference::new(&wanted, BLACK));
    (vec![Arc::new(square)], context)
}

fn a_patch_has_the_sums_of_its_triangles() {
    let (subject, context) = displaced_square(1.0, 0.0);
    let probes = [
        Probe::new(&context, subject.clone(), Want::Step(Cells::One)),
        Probe::new(&context, subject.clone(), Want::Step(Cells::Triangles)),
        Probe::by_patches(&context, subject.clone(), &[1, 1]),
        Probe::by_patches(&context, subject, &[1]),
    ];
    let [whole, apart, joined, swapped]: [_; 4] =
        Oracle.probe(&probes).unwrap().try_into().unwrap();
    assert_ne!(apart.cells[0], apart.cells[1]);
    assert_eq!(joined.cells, [[0; _], whole.cells[0]]);
    assert_eq!(swapped.cells, [apart.cells[1], apart.cells[0]]);
}

fn a_sweep_for_peaks_keeps_the_best_of_each_block() {
    let (subject, context) = displaced_square(4.0, -2.0);
    let grid = |peaks_only| Sweep {
        reach: 3,
        spacing: 2,
        stride: 1,
        peaks_only,
    };
    let probes =
        [false, true].map(|thin| Probe::new(&context, subject.clone(), Want::Sweep(grid(thin))));
    let [all, peaks]: [_; 2] = Oracle.probe(&probes).unwrap().try_into().unwrap();
    let kept = Vec::from_iter((0..49).filter(|&at| peaks.sweep[at] > i64::MIN));
    let block = |at: usize| (at % 7 / 3, at / 7 / 3);
    assert_eq!(kept.len(), 9);
    for &at in &kept {
        let rivals = (0..49).filter(|&other| block(other) == block(at));
        assert_eq!(Some(peaks.sweep[at]), rivals.map(|at| all.sweep[at]).max());
    }
    let best = kept.into_iter().max_by_key(|&at| peaks.sweep[at]).unwrap();
    assert_eq!(grid(true).offset(best), [4, -2]);
}

fn poses_out_of_bounds_are_refused_by_part() {
    let mut sketch = Sketch::new(8);
    sketch.square([1e6, 0.0, 2e6, 8.0], 0.0, [1.0; 4]);
    assert!(sketch.frame(BLACK).unwrap().sprites.is_empty());
    sketch.square([0.0, 0.0, 1e6, 8.0], 0.0, [1.0; 4]);
    assert!(
        matches!(sketch.frame(BLACK), Err(RenderError::OutOfRange { part, .. }) if part == "part-1")
    );
    sketch.pose.bones[0].0[0][0] = f64::NAN;
    assert!(
        matches!(sketch.frame(BLACK), Err(RenderError::NotFinite { part }) if part == "part-0")
    );
    sketch.pose.draws[0].mesh = 9;
    assert!(matches!(
        sketch.frame(BLACK),
        Err(RenderError::PoseMismatch)
    ));
}

/// The oracle with one bit of one pixel wrong.
struct OffByOne;

impl Backend for OffByOne {
    fn info(&self) -> BackendInfo {
        Oracle.info()
    }

    fn draw(&self, frames: &[Frame]) -> Result<Vec<Image>, RenderError> {
        let mut images = Oracle.draw(frames)?;
        images[1].pixels_mut()[100][2] ^= 1;
        Ok(images)
    }

    fn score(&self, jobs: &[ScoreJob<'_>]) -> Result<Vec<Score>, RenderError> {
        Oracle.score(jobs)
    }

    fn stats(&self, jobs: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError> {
        Oracle.stats(jobs)
    }

    fn probe(&self, probes: &[Probe]) -> Result<Vec<ProbeSums>, RenderError> {
        Oracle.probe(probes)
    }
}

fn the_self_test_catches_one_wrong_bit() {
    assert!(
        self_test::thorough(&OffByOne, [Default::default()])
            .unwrap_err()
            .to_string()
            .contains("draw kernel differs from the oracle on job 1")
    );
}

pub fn trials() -> Vec<Trial> {
    macro_rules! trials {
        ($($test:ident),*) => {
            vec![$(Trial::test(concat!("oracle::", stringify!($test)), || { $test(); Ok(()) })),*]
        };
    }
    trials![
        a_jittered_grid_covers_each_pixel_once,
        a_page_at_its_own_size_is_copied_and_at_twice_is_bilinear,
        nearest_takes_the_texel_under_each_centre,
        the_size_drawn_chooses_between_two_filters,
        raster_rules_1_filter_every_page_linearly,
        tints_and_blends_follow_their_formulas,
        stored_blend_modes_look_right_over_the_colour_that_they_leave_alone,
        clips_show_the_polygon_its_hull_or_the_outside,
        the_nearer_front_face_wins_and_is_lit,
        blended_surfaces_are_drawn_far_to_near_in_any_order,
        a_blended_shell_hides_what_its_opaque_texels_cover,
        a_glow_is_screened_over_its_surface_alone,
        a_shifted_square_scores_its_two_strips,
        a_flow_gives_the_step_of_its_own_field,
        a_patch_has_the_sums_of_its_triangles,
        a_sweep_for_peaks_keeps_the_best_of_each_block,
        poses_out_of_bounds_are_refused_by_part,
        the_self_test_catches_one_wrong_bit
    ]
}
