use std::fs;

use bevy_rigfarm::*;
use tempfile::TempDir;

use crate::game::{ARM, Game, synthetic};

/// `hero-pro.json`, with `hero.atlas` and its page.
fn export() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (from, to) in [
        ("slots.json", "hero-pro.json"),
        ("shapes.atlas", "hero.atlas"),
        ("shapes.png", "shapes.png"),
    ] {
        fs::copy(synthetic().join("4.3").join(from), folder.path().join(to)).unwrap();
    }
    folder
}

#[test]
fn a_reload_goes_on_playing_and_a_bad_one_keeps_the_last_good_rig() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("arm.json");
    fs::write(&file, ARM).unwrap();
    let mut game = Game::server(folder.path());
    let rig = game.show("arm.json", Animator::playing("slide"));
    game.step(0.25);

    fs::write(&file, ARM.replace(r#"{"arm":"#, r#"{"amr":"#)).unwrap();
    game.until(|game| !game.codes().is_empty());
    assert!(game.heard().errors[0].message.contains(r#"no bone "amr""#));
    game.step(0.25);
    assert_eq!(game.place(rig, "arm").x, 40.0);
    let late = game.show("arm.json", Animator::playing("far"));
    assert_eq!(game.place(late, "arm").x, 200.0);

    fs::write(&file, ARM.replace("80", "800")).unwrap();
    game.until(|game| game.place(rig, "arm").x == 400.0);
}

#[test]
fn each_fault_of_the_art_has_the_commands_code_and_mending_it_loads_the_rig() {
    let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";
    let faults: [(&str, Option<&[u8]>, &str); 5] = [
        ("shapes.png", None, "missing-page"),
        ("shapes.png", Some(b"not a picture"), "bad-page"),
        ("shapes.png", Some(pointer), "file-lfs-pointer"),
        (
            "hero.atlas",
            Some(b"shapes.png\nother\nbounds: 0, 0, 1, 1\n"),
            "missing-region",
        ),
        ("hero.atlas", None, "no-atlas"),
    ];
    for (name, content, code) in faults {
        let folder = export();
        let file = folder.path().join(name);
        let whole = fs::read(&file).unwrap();
        match content {
            Some(content) => fs::write(&file, content).unwrap(),
            None => fs::remove_file(&file).unwrap(),
        }
        let mut game = Game::server(folder.path());
        let rig = game.spawn("hero-pro.json", ());
        game.until(|game| !game.codes().is_empty());
        assert_eq!(game.codes(), [code]);
        assert!(!game.is_posed(rig));

        fs::write(&file, whole).unwrap();
        game.until(|game| game.is_posed(rig));
    }
}

#[test]
fn files_as_windows_saves_them_load() {
    let folder = export();
    for name in ["hero-pro.json", "hero.atlas"] {
        let file = folder.path().join(name);
        let text = format!(
            "\u{feff}{}",
            fs::read_to_string(&file).unwrap().replace('\n', "\r\n")
        );
        fs::write(
            &file,
            Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)),
        )
        .unwrap();
    }
    let mut game = Game::server(folder.path());
    let rig = game.show("hero-pro.json", ());
    assert_eq!(game.posed(rig).rig().data().animations.len(), 8);
}

#[test]
fn a_skeleton_that_is_not_there_is_told() {
    let folder = export();
    let mut game = Game::server(folder.path());
    game.spawn("villain.json", ());
    game.until(|game| !game.codes().is_empty());
    assert_eq!(game.codes(), ["file-unreadable"]);
}
