//! Bevy's pictures, judged by the `rigfarm` command against its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use bevy::camera::{CompositingSpace, RenderTarget};
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy_rigfarm::*;
use image::RgbaImage;
use serde_json::Value;

use crate::game::{Game, synthetic};

const GREY: [u8; 4] = [128, 128, 128, 255];
/// A whole number of nanoseconds a frame, so that both clocks reach a key on the same frame.
const FPS: f64 = 8.0;

struct Studio {
    game: Game,
    target: Handle<Image>,
    camera: Entity,
}

impl Studio {
    fn new(folder: &Path, [width, height]: [u32; 2]) -> Self {
        let mut game = Game::rendering(folder);
        let world = game.app.world_mut();
        let target = Image::new_target_texture(width, height, TextureFormat::Rgba8UnormSrgb, None);
        let target = world.add_asset(target);
        world.insert_resource(ClearColor(Srgba::from_u8_array(GREY).into()));
        let camera = world
            .spawn((Camera2d, RenderTarget::from(target.clone())))
            .id();
        Self {
            game,
            target,
            camera,
        }
    }

    fn set_camera(&mut self, settings: impl Bundle) {
        self.game
            .app
            .world_mut()
            .entity_mut(self.camera)
            .insert(settings);
    }

    /// The frame after this many seconds.
    fn shoot(&mut self, seconds: f64) -> RgbaImage {
        let taken = Arc::new(Mutex::new(None));
        let keep = taken.clone();
        let screenshot = Screenshot::image(self.target.clone());
        let mut screenshot = self.game.app.world_mut().spawn(screenshot);
        screenshot.observe(move |on: On<ScreenshotCaptured>| {
            *keep.lock().unwrap() = Some(on.image.clone())
        });
        self.game.step(seconds);
        self.game.until(|_| taken.lock().unwrap().is_some());
        let image = taken.lock().unwrap().take().unwrap();
        RgbaImage::from_raw(image.width(), image.height(), image.data.unwrap()).unwrap()
    }

    /// The first frame that is more than the background, since shaders and pages reach the device in their own time.
    fn first_picture(&mut self) -> RgbaImage {
        let mut pictures = (0..50).map(|_| self.shoot(0.0));
        let is_inked = |pixel: &image::Rgba<u8>| pixel[3] > 0 && pixel[0].abs_diff(GREY[0]) > 9;
        pictures
            .find(|picture| picture.pixels().any(is_inked))
            .expect("nothing is drawn")
    }
}

fn rigfarm(work: &Path, rig: &Path, words: &str) {
    let program = std::env::var_os("RIGFARM").expect("RIGFARM names the rigfarm command");
    let mut words = words.split(' ');
    let mut command = Command::new(program);
    command
        .current_dir(work)
        .args(words.next())
        .arg(rig)
        .args(words);
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn read_json(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Has rigfarm draw every animation, puts Bevy's frames in the place of those, and gives rigfarm's mean MAE against them.
fn mean_mae(rig: &Path, camera: impl Bundle) -> f64 {
    let work = tempfile::tempdir().unwrap();
    let work = work.path();
    rigfarm(
        work,
        rig,
        &format!("render --out frames --fps {FPS} --max 384 --background 808080"),
    );
    let mut sidecar = read_json(work.join("frames/frames.json"));
    let [x, y, scale, width, height] = ["x", "y", "scale", "pixelWidth", "pixelHeight"]
        .map(|name| sidecar["viewport"][name].as_f64().unwrap() as f32);

    let mut studio = Studio::new(rig.parent().unwrap(), [width as u32, height as u32]);
    let top = y + sidecar["viewport"]["height"].as_f64().unwrap() as f32;
    let centre = Transform::from_xyz(x + width / scale / 2.0, top - height / scale / 2.0, 0.0);
    studio.set_camera((
        camera,
        centre.with_scale(vec3(1.0 / scale, 1.0 / scale, 1.0)),
    ));
    let file = rig.file_name().unwrap().to_str().unwrap();
    let first = studio.game.show(file, ());
    studio.first_picture();
    *studio.game.edit(first) = Visibility::Hidden;

    for set in sidecar["sets"].as_array_mut().unwrap() {
        let entity = studio.game.show(file, ());
        let animation = set["animation"].as_str().unwrap();
        studio
            .game
            .edit::<Animator>(entity)
            .play(animation)
            .settle();
        let folder = work.join("frames").join(set["dir"].as_str().unwrap());
        for frame in 0..set["written"].as_u64().unwrap() {
            let path = folder.join(format!("f{frame:04}.png"));
            assert!(path.exists());
            studio.shoot(1.0 / FPS).save(path).unwrap();
        }
        studio.game.app.world_mut().despawn(entity);
        set.as_object_mut().unwrap().remove("digests");
    }
    fs::write(work.join("frames/frames.json"), sidecar.to_string()).unwrap();
    rigfarm(work, rig, "batch --frames frames --out scores --top 0");
    let mae = read_json(work.join("scores/results.jsonl"))["meanMae"]
        .as_f64()
        .unwrap();
    println!("{}: mean MAE {mae:.2}", rig.display());
    mae
}

/// rigfarm blends encoded colour, as Spine does, and takes one sample a pixel.
fn like_rigfarm() -> impl Bundle {
    (CompositingSpace::Srgb, Msaa::Off)
}

#[test]
fn blend_modes_tints_clips_and_order_are_drawn_as_rigfarm_draws_them() {
    let folder = tempfile::tempdir().unwrap();
    for (from, to) in [
        ("slots.json", "slots.json"),
        ("shapes.atlas", "slots.atlas"),
        ("shapes.png", "shapes.png"),
    ] {
        fs::copy(synthetic().join("4.3").join(from), folder.path().join(to)).unwrap();
    }
    assert!(mean_mae(&folder.path().join("slots.json"), like_rigfarm()) < 0.5);
}

#[test]
#[ignore = "needs the real rigs in RIGFARM_CORPUS"]
fn real_rigs_are_drawn_as_rigfarm_draws_them() {
    let corpus = PathBuf::from(std::env::var_os("RIGFARM_CORPUS").unwrap());
    for name in ["spineboy", "raptor", "coin"] {
        let rig = corpus.join(format!("spine/4.3/{name}/{name}-pro.json"));
        assert!(mean_mae(&rig, like_rigfarm()) <= 2.0);
        assert!(mean_mae(&rig, CompositingSpace::Srgb) <= 2.0);
    }
}

#[test]
fn a_rig_that_cannot_be_loaded_shows_a_red_cross() {
    let mut studio = Studio::new(&synthetic(), [100, 100]);
    studio.game.spawn("README.md", ());
    studio.game.until(|game| !game.codes().is_empty());
    let picture = studio.first_picture();
    let is_red = |x, y| picture[(x, y)][0] > 200 && picture[(x, y)][1] < 50;
    assert!(is_red(50, 50) && is_red(20, 20) && is_red(20, 80));
    assert!(!is_red(50, 20));
}

#[test]
fn rigs_sort_whole_among_sprites_and_keep_their_colour_under_any_camera() {
    let folder = tempfile::tempdir().unwrap();
    let skeleton = r#"{"skeleton": {"spine": "4.3"}, "bones": [{"name": "root"}],
        "slots": [{"name": "a", "bone": "root", "attachment": "r"}],
        "skins": [{"name": "default", "attachments": {"a": {"r": {"width": 40, "height": 40}}}}]}"#;
    fs::write(folder.path().join("tile.json"), skeleton).unwrap();
    fs::write(
        folder.path().join("tile.atlas"),
        "tile.png\nr\nbounds: 0, 0, 2, 2\n",
    )
    .unwrap();
    let page = RgbaImage::from_pixel(2, 2, [200, 100, 50, 255].into());
    page.save(folder.path().join("tile.png")).unwrap();

    let mut studio = Studio::new(folder.path(), [100, 100]);
    studio
        .game
        .show("tile.json", Transform::from_xyz(-20.0, 0.0, 0.0));
    studio.first_picture();
    let red = Tint(Color::srgb(1.0, 0.0, 0.0));
    studio
        .game
        .show("tile.json", (red, Transform::from_xyz(20.0, 0.0, 2.0)));
    let bar = Sprite::from_color(Color::BLACK, vec2(100.0, 10.0));
    studio
        .game
        .app
        .world_mut()
        .spawn((bar, Transform::from_xyz(0.0, 0.0, 1.0)));

    for space in [CompositingSpace::Linear, CompositingSpace::Srgb] {
        studio.set_camera(space);
        (0..5).for_each(|_| studio.game.step(0.0));
        let picture = studio.shoot(0.0);
        for (at, expected) in [
            ((30, 40), [200, 100, 50]),
            ((30, 50), [0, 0, 0]),
            ((70, 50), [200, 0, 0]),
        ] {
            let is_near =
                (0..3).all(|channel| picture[at][channel].abs_diff(expected[channel]) <= 1);
            assert!(is_near, "{space:?} {at:?}: {:?}", picture[at]);
        }
    }
}
