//! Each export, decoded by other code, gives back the numbered frames.

use std::fs::{self, File};
use std::io::BufReader;

use image::codecs::png::PngDecoder;
use image::{AnimationDecoder, GenericImageView, RgbaImage};
use serde_json::json;

use super::{Desk, put, skeleton};

/// What a player shows for each frame of a GIF, and for how many hundredths.
fn play_gif(desk: &Desk, name: &str) -> Vec<(RgbaImage, u16)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options
        .read_info(File::open(desk.at(name)).unwrap())
        .unwrap();
    let mut screen = RgbaImage::new(decoder.width().into(), decoder.height().into());
    let mut shown = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let place = |at: usize| {
            (
                u32::from(frame.left) + at as u32 % u32::from(frame.width),
                u32::from(frame.top) + at as u32 / u32::from(frame.width),
            )
        };
        let pixels = frame.buffer.as_chunks::<4>().0;
        for (at, &pixel) in pixels.iter().enumerate().filter(|(_, pixel)| pixel[3] != 0) {
            screen[place(at)] = pixel.into();
        }
        shown.push((screen.clone(), frame.delay));
        if frame.dispose == gif::DisposalMethod::Background {
            (0..pixels.len()).for_each(|at| screen[place(at)] = [0; 4].into());
        }
    }
    shown
}

#[test]
fn a_gif_keeps_time_and_leaves_no_trail() {
    let desk = Desk::new();
    for background in ["white", "transparent"] {
        desk.run(&format!(
            "render a.json --max 96 --gif --background {background}"
        ))
        .exits(0);
        let shown = play_gif(&desk, "render/swing/swing.gif");
        // The thirteenth frame is the first again, so a loop leaves it out.
        assert_eq!(
            (shown.len(), shown.iter().map(|frame| frame.1).sum::<u16>()),
            (12, 100)
        );
        for (index, (picture, _)) in shown.iter().enumerate() {
            for (got, drawn) in picture
                .pixels()
                .zip(desk.frame("render/swing", index).pixels())
            {
                assert_eq!(got[3] == 255, drawn[3] >= 128);
                assert!(
                    got[3] == 0 || (0..3).all(|c| got[c].abs_diff(drawn[c]) <= 32),
                    "{got:?} for {drawn:?}"
                );
            }
        }
        assert_eq!(play_gif(&desk, "render/go/go.gif").len(), 7);
    }
    desk.run("render a.json --max 96 --gif --once").exits(0);
    assert_eq!(play_gif(&desk, "render/swing/swing.gif").len(), 13);
    assert!(
        desk.run("render a.json --gif --fps 60")
            .exits(2)
            .stderr
            .contains("--fps 50")
    );
}

#[test]
fn an_apng_holds_the_exact_frames() {
    let desk = Desk::new();
    for background in ["102030", "transparent"] {
        desk.run(&format!(
            "render a.json --max 96 --fps 25 --apng --once --background {background}"
        ))
        .exits(0);
        let file =
            BufReader::new(File::open(desk.at("render/swing@25fps/swing@25fps.apng")).unwrap());
        let frames = PngDecoder::new(file)
            .unwrap()
            .apng()
            .unwrap()
            .into_frames()
            .collect_frames()
            .unwrap();
        assert_eq!(frames.len(), 26);
        for (index, frame) in frames.iter().enumerate() {
            assert_eq!(frame.delay().numer_denom_ms(), (40, 1));
            assert!(
                *frame.buffer() == desk.frame("render/swing@25fps", index),
                "frame {index}"
            );
        }
    }
    assert_eq!(desk.frame("render/swing@25fps", 0)[(0, 0)].0, [0; 4]);
}

#[test]
fn sprites_are_cut_out_again_by_their_index_across_pages() {
    let desk = Desk::new();
    desk.run("render a.json --max 64 --animation swing --background transparent --sprites --sprite-page 130").exits(0);
    let first = desk.json("render/swing/sprites.json");
    let later = first["meta"]["related_multi_packs"]
        .as_array()
        .unwrap()
        .iter();
    let pages: Vec<_> = later
        .map(|name| desk.json(&format!("render/swing/{}", name.as_str().unwrap())))
        .chain([first.clone()])
        .collect();
    let names = first["animations"]["swing"].as_array().unwrap();
    assert_eq!(names.len(), 13);
    for (index, name) in names.iter().enumerate() {
        let (page, sprite) = pages
            .iter()
            .find_map(|page| Some((page, page["frames"].get(name.as_str()?)?)))
            .unwrap();
        let number = |area: &str, key: &str| sprite[area][key].as_u64().unwrap() as u32;
        let sheet = desk.picture(&format!(
            "render/swing/{}",
            page["meta"]["image"].as_str().unwrap()
        ));
        assert!(sheet.width().max(sheet.height()) <= 130 && sprite["trimmed"] == true);
        let cell = sheet.view(
            number("frame", "x"),
            number("frame", "y"),
            number("frame", "w"),
            number("frame", "h"),
        );
        let mut whole = RgbaImage::new(number("sourceSize", "w"), number("sourceSize", "h"));
        image::imageops::replace(
            &mut whole,
            &*cell,
            number("spriteSourceSize", "x").into(),
            number("spriteSourceSize", "y").into(),
        );
        assert!(whole == desk.frame("render/swing", index), "frame {index}");
    }
}

#[test]
fn a_supersampled_pixel_is_the_mean_of_a_larger_frame_on_every_back_end() {
    let desk = Desk::new();
    let line = "render a.json --animation go --viewport -40,-20,160,80";
    desk.run(&format!("{line} --max 192 --out large")).exits(0);
    for backend in ["oracle", "cpu"] {
        desk.run(&format!(
            "{line} --max 64 --supersample 3 --gif --backend {backend} --out {backend}"
        ))
        .exits(0);
    }
    let large = desk.frame("large/go", 2);
    for (x, y, pixel) in desk.frame("cpu/go", 2).enumerate_pixels() {
        let sum = |c: usize| {
            large
                .view(3 * x, 3 * y, 3, 3)
                .pixels()
                .map(|sample| u32::from(sample.2[c]))
                .sum::<u32>()
        };
        assert_eq!(pixel.0, [0, 1, 2, 3].map(|c| ((sum(c) + 4) / 9) as u8));
    }
    assert_eq!(desk.json("cpu/frames.json")["supersample"], 3);
    assert!(
        fs::read(desk.at("cpu/go/go.gif")).unwrap()
            == fs::read(desk.at("oracle/go/go.gif")).unwrap()
    );
    assert!(
        desk.run("render a.json --max 8000 --supersample 2")
            .exits(2)
            .stderr
            .contains("supersampled 2 times")
    );
}

fn sprung() -> Desk {
    let desk = Desk::new();
    let mut rig = skeleton(80.0);
    rig["constraints"] = json!([{"type": "physics", "name": "spring", "bone": "bob", "x": 1, "y": 1, "gravity": 10, "inertia": 0.8, "damping": 0.9}]);
    rig["animations"]["still"] = json!({"bones": {"arm": {"translate": [{}, {"time": 1}]}}});
    put(&desk.at("a.json"), &rig);
    desk
}

#[test]
fn a_range_has_the_frames_of_the_full_run() {
    let desk = sprung();
    desk.run("render a.json --max 64 --out full").exits(0);
    desk.run("render a.json --max 64 --range 8-10 --gif --out part")
        .exits(0);
    assert!(
        (8..=10).all(|index| desk.frame("part/swing", index) == desk.frame("full/swing", index))
    );
    assert!(
        ["swing/f0007.png", "swing/f0011.png", "go"]
            .iter()
            .all(|name| !desk.at("part").join(name).exists())
    );
    assert_eq!(play_gif(&desk, "part/swing/swing.gif").len(), 3);
    assert_eq!(desk.json("part/frames.json")["range"], json!([8, 10]));
    assert!(
        desk.run("render a.json --range 13-")
            .exits(2)
            .stderr
            .contains("the last frame is 12")
    );
    desk.run("render a.json --range 5-2").exits(2);
}

#[test]
fn a_warm_up_equals_the_end_of_a_longer_run_and_is_recorded() {
    let desk = sprung();
    let line = "render a.json --viewport -60,-60,220,140 --max 128";
    let distance = |a: RgbaImage, b: RgbaImage| {
        a.iter()
            .zip(b.iter())
            .map(|(a, b)| a.abs_diff(*b))
            .max()
            .unwrap()
    };
    for (animation, warm_up) in [("still", "2s"), ("swing", "2x")] {
        desk.run(&format!("{line} --animation {animation} --out cold"))
            .exits(0);
        desk.run(&format!(
            "{line} --animation {animation} --warm-up {warm_up} --gif --out warm"
        ))
        .exits(0);
        desk.run(&format!("{line} --play {animation}:3s --out long"))
            .exits(0);
        let warm = |index| desk.frame(&format!("warm/{animation}"), index);
        assert!((0..=12).all(|index| distance(
            warm(index),
            desk.frame(&format!("long/{animation}_3s"), 24 + index)
        ) <= 1));
        assert!(distance(warm(0), desk.frame(&format!("cold/{animation}"), 0)) > 30);
        assert_eq!(desk.json("warm/frames.json")["warmUp"], warm_up);
    }
    assert_eq!(play_gif(&desk, "warm/swing/swing.gif").len(), 12);
    let refusal = rigfarm_render::frames::FrameFolder::open(&desk.at("warm"), None).unwrap_err();
    assert!(refusal.to_string().contains("--warm-up"));
    assert!(
        desk.run("render b.json --max 32 --warm-up 1s")
            .exits(0)
            .stderr
            .contains("no physics")
    );
    assert_eq!(desk.json("render/frames.json").get("warmUp"), None);
}

#[test]
fn contact_sheets_take_columns_a_tile_size_and_labels() {
    let desk = Desk::new();
    let line = "render a.json --animation go --viewport -60,-20,200,100 --max 40";
    desk.run(&format!("{line} --columns 3 --tile 40 --no-labels"))
        .exits(0);
    let sheet = desk.picture("render/go/contact.png");
    assert_eq!(sheet.dimensions(), (3 * 41 + 1, 3 * 21 + 1));
    assert!(sheet.view(42, 22, 40, 20).to_image() == desk.frame("render/go", 4));
    desk.run(&format!("{line} --no-sheets")).exits(0);
    assert!(!desk.at("render/go/contact.png").exists());
}
