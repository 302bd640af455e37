//! Linked, copied, packed and given pages.

use rigfarm_spine::Atlas;

use super::project::Project;

#[test]
fn each_image_is_a_page_named_by_the_way_to_it() {
    let project = Project::new();
    project.build("constraints", "").exits(0);
    let page = "../../images/tile.png\nsize: 40, 40\nfilter: Linear, Linear\npma: false\n";
    let region = "tile\nbounds: 0, 0, 40, 40\noffsets: 0, 0, 40, 40\nrotate: 0\n";
    assert_eq!(
        project.text("out/constraints/skeleton.atlas"),
        [page, region].concat()
    );
}

#[test]
fn a_build_with_copied_images_stands_alone() {
    let project = Project::new();
    project.build("slots", "--copy-images").exits(0);
    std::fs::remove_dir_all(project.path("images")).unwrap();
    project.run("validate out/slots").exits(0);
    assert_eq!(
        project.json("out/slots/skeleton.json")["skeleton"]["images"],
        "../slots/"
    );
}

#[test]
fn rebuilding_never_removes_an_image_that_it_reads() {
    let project = Project::new();
    project
        .build("slots", "--copy-images --out images")
        .exits(0);
    project.build("constraints", "--out images").exits(0);
    assert!(project.path("images/strip.png").exists());
    project.build("slots", "--pack").exits(0);
    project
        .build("slots", "--atlas-in out/slots/skeleton.atlas")
        .exits(0);
    project.run("validate out/slots").exits(0);
    project.build("slots", "").exits(0);
    assert!(!project.path("out/slots/skeleton.png").exists());
}

#[test]
fn packing_keeps_every_pixel_repeats_the_edges_and_leaves_the_skeleton_alone() {
    let project = Project::new();
    project.build("slots", "").exits(0);
    let loose = project.text("out/slots/skeleton.json");
    for (flags, pages, padding) in [
        ("", 1, 2),
        ("--page-size 64", 2, 2),
        ("--page-edges free --padding 5", 1, 5),
    ] {
        project.build("slots", &format!("--pack {flags}")).exits(0);
        assert_eq!(project.text("out/slots/skeleton.json"), loose);
        let atlas = Atlas::parse(&project.text("out/slots/skeleton.atlas"), "atlas").unwrap();
        assert_eq!(
            (atlas.pages.len(), atlas.regions.len()),
            (pages, 5),
            "{flags}"
        );
        for region in &atlas.regions {
            let open = |file: String| image::open(project.path(&file)).unwrap().into_rgba8();
            let page = open(format!("out/slots/{}", atlas.pages[region.page].name));
            let part = open(format!("images/{}.png", region.name));
            assert_eq!(
                (page.width() * page.height()).is_power_of_two(),
                !flags.contains("free")
            );
            let [left, top] = region.position;
            let [width, height] = region.size;
            for (x, y) in (-padding..width + padding)
                .flat_map(|x| (-padding..height + padding).map(move |y| (x, y)))
            {
                let nearest =
                    part.get_pixel(x.clamp(0, width - 1) as u32, y.clamp(0, height - 1) as u32);
                assert_eq!(page.get_pixel((left + x) as u32, (top + y) as u32), nearest);
            }
        }
    }
    let ran = project.build("slots", "--pack --page-size 60").exits(1);
    assert!(ran.stderr.contains("raise --page-size"), "{}", ran.stderr);
}

/// `tile` at half size, as an older packer on Windows might write it.
const HALF: &str = "\r\nimages\\TILE.png\r\n\tsize: 40, 40\r\n\tscale: 0.5\r\ntile\r\n\tbounds: 0, 0, 20, 20\r\n\r\n";

#[test]
fn a_stated_size_within_one_texel_of_a_given_region_wins() {
    let project = Project::new();
    project.write("half.atlas", HALF);
    let build = || project.build("constraints", "--atlas-in half.atlas");
    let width = || {
        project.json("out/constraints/skeleton.json")["skins"][0]["attachments"]["cart"]["tile"]["width"].take()
    };
    build().exits(0);
    assert_eq!(width(), 40);
    let atlas = "../../images/tile.png\nsize: 40, 40\nscale: 0.5\ntile\nbounds: 0, 0, 20, 20\n";
    assert_eq!(project.text("out/constraints/skeleton.atlas"), atlas);
    project.replace(
        "constraints/rig.json",
        r#""image": "tile.png""#,
        r#""width": 42, "height": 39"#,
    );
    build().exits(0);
    assert_eq!(width(), 42);
    project.replace("constraints/rig.json", "42", "43");
    assert!(
        build()
            .exits(1)
            .stderr
            .contains("found 43; it must be within one texel (2)")
    );
}

#[test]
fn a_stated_size_wins_over_an_atlas_too_old_to_state_its_scale() {
    let project = Project::new();
    let old = "\nimages/tile.png\nsize: 40, 40\ntile\n  xy: 0, 0\n  size: 20, 20\n  orig: 20, 20\n";
    project.write("old.atlas", old);
    project.replace(
        "constraints/rig.json",
        r#""image": "tile.png""#,
        r#""width": 40, "height": 40"#,
    );
    project
        .build("constraints", "--atlas-in old.atlas")
        .exits(0);
    let skeleton = project.json("out/constraints/skeleton.json");
    assert_eq!(
        skeleton["skins"][0]["attachments"]["cart"]["tile"]["width"],
        40
    );
}

#[test]
fn a_given_atlas_must_hold_each_region_on_its_page() {
    let project = Project::new();
    for (old, new, message) in [
        (
            "\ntile",
            "\ntiles",
            "no region \"tile\"; did you mean \"tiles\"",
        ),
        ("0, 0,", "30, 0,", "must lie on its page"),
    ] {
        project.write("half.atlas", HALF.replace(old, new));
        let ran = project
            .build("constraints", "--atlas-in half.atlas")
            .exits(1);
        assert!(ran.stderr.contains(message), "{}", ran.stderr);
    }
}

#[test]
fn generators_read_their_art_from_a_given_atlas() {
    let project = Project::new();
    project.build("meshes", "--pack --out packed").exits(0);
    project
        .build("meshes", "--atlas-in packed/skeleton.atlas")
        .exits(0);
    assert_eq!(
        project.json("out/meshes/skeleton.json")["skins"],
        project.json("packed/skeleton.json")["skins"]
    );
}

#[test]
fn two_files_of_one_name_need_their_folders_in_a_path() {
    let project = Project::new();
    project.write(
        "images/red/tile.png",
        std::fs::read(project.path("images/tile.png")).unwrap(),
    );
    project.replace(
        "slots/rig.json",
        r#""mesh", "image": "tile.png""#,
        r#""mesh", "image": "red/tile.png""#,
    );
    assert!(
        project
            .build("slots", "")
            .exits(1)
            .stderr
            .contains("both make the region \"tile\"")
    );
    project.replace(
        "slots/rig.json",
        r#""red/tile.png""#,
        r#""red/tile.png", "path": "red/tile""#,
    );
    project.build("slots", "--copy-images").exits(0);
    assert!(
        project.path("out/slots/tile.png").exists()
            && project.path("out/slots/tile~2.png").exists()
    );
}
