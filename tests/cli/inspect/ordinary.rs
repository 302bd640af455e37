//! Files as studios have them. Each must give the same texels and poses as the clean file, or a message that says why
//! not.

use std::sync::Arc;

use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use rigfarm_open::{OpenError, Opened, Options, PageCache, open};

use super::{ATLAS, Folder, SKELETON};

impl Folder {
    fn open(&self, name: &str) -> Result<Opened, OpenError> {
        open(
            &self.path().join(name),
            &Options::default(),
            &PageCache::default(),
        )
    }

    fn paint(&self, name: &str, image: impl Into<DynamicImage>, format: ImageFormat) {
        self.write(name, "");
        image
            .into()
            .save_with_format(self.path().join(name), format)
            .unwrap();
    }
}

fn codes(opened: &Opened) -> Vec<&str> {
    opened.warnings.iter().map(|warning| warning.code).collect()
}

#[track_caller]
fn assert_same(opened: &Opened, clean: &Opened) {
    let facts = |one: &Opened| {
        (
            one.shot.scene().pages.clone(),
            one.shot.scene().meshes[0].uvs.clone(),
            one.shot.source().setup(),
        )
    };
    assert_eq!((facts(opened), codes(opened)), (facts(clean), vec![]));
}

/// White, fading out to the right.
fn soft(premultiplied: bool) -> RgbaImage {
    RgbaImage::from_fn(16, 16, |x, _| {
        let alpha = x as u8 * 16;
        let level = if premultiplied { x as u8 * 16 } else { 255 };
        Rgba([level, level, level, alpha])
    })
}

#[test]
fn any_encoding_line_ending_and_margin_reads_the_same() {
    let clean = Folder::hero().open("hero.json").unwrap();
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| format!("\n\n{text}\n\n").replace('\n', "\r\n").into_bytes(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    for encode in encodings {
        let folder = Folder::hero();
        folder
            .write("hero.json", encode(SKELETON))
            .write("hero.atlas", encode(ATLAS));
        assert_same(&folder.open("").unwrap(), &clean);
    }
}

#[test]
fn engine_style_names_are_paired_and_read_by_content() {
    let clean = Folder::hero().open("hero.json").unwrap();
    for (skeleton, atlas) in [
        ("hero.json.txt", "hero.atlas.txt"),
        ("HERO.JSON", "Hero.ATLAS"),
        ("hero-pro.skel.bytes", "hero.atlas"),
    ] {
        let folder = Folder::hero();
        folder
            .rename("hero.json", skeleton)
            .rename("hero.atlas", atlas)
            .write("other.atlas", "")
            .write("package.json", "{}");
        assert_same(&folder.open("").unwrap(), &clean);
    }
}

#[test]
fn several_rigs_or_atlases_get_the_evident_pairing_or_a_list() {
    let folder = Folder::hero();
    folder
        .write("hero-pma.atlas", "")
        .write("hero-ess.json", SKELETON)
        .write("villain.json", SKELETON)
        .write("ghost.atlas", "");
    assert!(
        folder.open("hero-ess.json").unwrap().files[1]
            .path
            .ends_with("hero.atlas")
    );
    assert!(
        folder
            .open("")
            .unwrap_err()
            .to_string()
            .ends_with(r#"one of "hero-ess.json", "hero.json", "villain.json""#)
    );
    let villain = folder.open("villain.json").unwrap();
    assert!(villain.files[1].path.ends_with("hero.atlas"));
}

#[test]
fn a_page_is_found_through_backslashes_and_case_in_any_format() {
    let clean = Folder::hero().open("hero.json").unwrap();
    let deep = DynamicImage::from(soft(false)).to_rgba16().into();
    let grey = DynamicImage::from(soft(false)).to_luma_alpha8().into();
    for (image, format) in [
        (deep, ImageFormat::Png),
        (grey, ImageFormat::Png),
        (DynamicImage::from(soft(false)), ImageFormat::WebP),
    ] {
        let folder = Folder::hero();
        folder
            .write("hero.atlas", ATLAS.replace("hero.png", "Art\\PAGE.png"))
            .paint("art/page.png", image, format);
        assert_same(&folder.open("hero.json").unwrap(), &clean);
    }
}

#[test]
fn a_resized_page_keeps_its_uvs_and_gets_a_warning_with_both_sizes() {
    let folder = Folder::hero();
    let clean = Folder::hero().open("hero.json").unwrap();
    folder.paint("hero.png", RgbaImage::new(8, 4), ImageFormat::Png);
    let opened = folder.open("hero.json").unwrap();
    assert_eq!(
        opened.shot.scene().meshes[0].uvs,
        clean.shot.scene().meshes[0].uvs
    );
    assert!(
        opened.warnings[0]
            .message
            .contains("is 8x4, but hero.atlas says 16x16"),
        "{:?}",
        opened.warnings
    );
}

#[test]
fn premultiplied_pages_are_flagged_recognised_in_3_8_or_warned_of() {
    let folder = Folder::hero();
    let clean = Folder::hero().open("hero.json").unwrap();
    let forced = |pma| {
        open(
            folder.path(),
            &Options {
                pma: Some(pma),
                ..Options::default()
            },
            &PageCache::default(),
        )
        .unwrap()
    };
    folder.write("hero.atlas", ATLAS.replace("size", "pma: true\nsize"));
    assert_eq!(codes(&folder.open("").unwrap()), ["page-alpha"]);
    assert_same(&forced(false), &clean);
    folder.paint("hero.png", soft(true), ImageFormat::Png);
    assert_same(&folder.open("").unwrap(), &clean);
    folder.write("hero.atlas", ATLAS);
    assert_eq!(codes(&folder.open("").unwrap()), ["page-alpha"]);
    assert_same(&forced(true), &clean);
    folder.write("hero.json", SKELETON.replace("4.3.13", "3.8.99"));
    assert_same(&folder.open("").unwrap(), &clean);
}

#[test]
fn a_rig_that_needs_a_skin_says_so_and_lists_them() {
    let folder = Folder::hero();
    folder.write("hero.json", SKELETON.replace("\"default\"", "\"plain\""));
    let message = &folder.open("").unwrap().warnings[0].message;
    assert_eq!(
        message,
        r#"nothing is visible: there is no default skin; choose with --skin from "plain", "騎士""#
    );
    folder.write(
        "hero.json",
        SKELETON.replace(r#", "hat": {"art": {"type": "point"}}"#, ""),
    );
    assert_eq!(codes(&folder.open("").unwrap()), ["no-skin-chosen"]);
}

#[test]
fn missing_and_broken_pages_are_named() {
    let folder = Folder::hero();
    folder.rename("hero.png", "hero2.png");
    assert!(
        folder
            .open("")
            .unwrap_err()
            .to_string()
            .ends_with(r#"its page "hero.png" is missing; did you mean "hero2.png"?"#)
    );
    assert_eq!(
        folder
            .write("hero.png", "not a picture")
            .open("")
            .unwrap_err()
            .code(),
        "bad-page"
    );
    assert_eq!(
        folder
            .write("hero.atlas", ATLAS.replace("hero.png", "."))
            .open("")
            .unwrap_err()
            .code(),
        "file-unreadable"
    );
}

#[test]
fn candidates_with_equal_pages_share_one() {
    let first = Folder::hero();
    let second = Folder::hero();
    let cache = PageCache::default();
    let from_disk = open(first.path(), &Options::default(), &cache).unwrap();
    let from_copy = open(second.path(), &Options::default(), &cache).unwrap();
    assert!(Arc::ptr_eq(
        &from_disk.shot.scene().pages[0],
        &from_copy.shot.scene().pages[0]
    ));
    assert_same(&from_copy, &from_disk);
}

#[test]
fn hidden_slots_leave_the_shot_but_not_its_framing() {
    let options = Options {
        hide: vec!["body".into()],
        ..Options::default()
    };
    let opened = open(Folder::hero().path(), &options, &PageCache::default()).unwrap();
    assert_eq!(
        (
            [&opened.shot, &opened.whole].map(|shot| shot.source().setup().draws.len()),
            opened.hidden
        ),
        ([0, 1], vec![0])
    );
}

pub fn paint_page(folder: &Folder) {
    folder.paint("hero.png", soft(false), ImageFormat::Png);
}
