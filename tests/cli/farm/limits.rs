//! A small candidate that asks for much work gets an error row that names the count and the limit.

use image::{GrayImage, Rgba, RgbaImage};
use serde_json::{Value, json};

use super::rigs::{Farm, squares};

const BATCH: &str = "batch tries --frames frames --out out";

fn list(count: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

/// A root, and a chain of bones that hangs from it.
fn chain(count: usize) -> Value {
    let name = |index: usize| {
        if index == 0 {
            "root".to_owned()
        } else {
            format!("b{index}")
        }
    };
    let bone = |index: usize| match index {
        0 => json!({"name": "root"}),
        _ => json!({"name": name(index), "parent": name(index - 1)}),
    };
    list(count, bone)
}

/// One triangle, whose box is the square from the origin to `side`, drawn `count` times.
fn stack(count: usize, side: f64) -> Value {
    let vertices = [0.0, 0.0, side, 0.0, 0.0, side];
    json!({"type": "mesh", "uvs": [0, 0, 1, 0, 0, 1], "vertices": vertices, "triangles": ([0, 1, 2].repeat(count))})
}

/// [`squares`] with one mesh in place of both.
fn showing(mesh: Value) -> Value {
    let mut rig = squares(0);
    rig["skins"][0]["attachments"] = json!({"large": {"white": mesh}});
    rig
}

fn edited(edit: impl FnOnce(&mut Value)) -> Value {
    let mut rig = squares(0);
    edit(&mut rig);
    rig
}

#[track_caller]
fn assert_refused(farm: &Farm, candidate: &str, expected: &str) {
    let error = farm.error_of("out", candidate);
    assert_eq!(error["code"], "work-limit", "{candidate}: {error}");
    assert!(
        error["message"].as_str().unwrap().contains(expected),
        "{candidate}: {error}"
    );
}

#[test]
fn overdraw_is_counted_exactly_and_alike_on_every_back_end() {
    let farm = Farm::with_ranked(1);
    farm.run("render tries/050.json --viewport 0,0,16,16 --max 256 --out frames")
        .exits(0);
    farm.write("tries/at.json", showing(stack(256, 16.0)));
    farm.write("tries/past.json", showing(stack(257, 16.0)));
    // Only skinning shows that these are small: one far vertex, in no triangle, spreads the mesh over the frame.
    let mut small = stack(20_000, 0.5);
    small["vertices"] = json!([0, 0, 0.5, 0, 0, 0.5, 16, 16]);
    small["uvs"] = json!([0, 0, 1, 0, 0, 1, 1, 1]);
    farm.write("tries/small.json", showing(small));
    let mut grows = showing(stack(100_000, 0.01));
    grows["animations"]["still"]["bones"]["root"]["scale"] =
        json!([{}, {"time": 0.05, "x": 1600, "y": 1600}]);
    farm.write("tries/grows.json", grows);

    farm.run(&format!("{BATCH} --backend cpu")).exits(1);
    assert_eq!(farm.error_of("out", "tries/at.json"), Value::Null);
    assert_eq!(farm.error_of("out", "tries/small.json"), Value::Null);
    assert_refused(
        &farm,
        "tries/past.json",
        "frame 0: the candidate has 257 or more layers of overdraw in a frame; the limit is 256",
    );
    assert_refused(
        &farm,
        "tries/grows.json",
        "frame 1: the candidate has 100000 or more layers",
    );
    farm.run("batch tries --frames frames --out again --backend oracle")
        .exits(1);
    assert_eq!(
        farm.read("again/results.jsonl"),
        farm.read("out/results.jsonl")
    );
}

#[test]
fn a_candidate_that_is_heavy_only_once_it_is_framed_is_not_drawn_so() {
    let farm = Farm::with_ranked(1);
    farm.run("render tries/050.json --viewport 0,0,16,16 --max 256 --out frames")
        .exits(0);
    farm.write("tries/heavy.json", showing(stack(100_000, 16.0)));
    for options in ["--fit", "--measures all --top 0"] {
        farm.run(&format!("{BATCH} {options}")).exits(1);
        assert_refused(&farm, "tries/heavy.json", "layers of overdraw");
    }
}

#[test]
fn each_count_of_a_skeleton_has_its_limit() {
    let slot = |index| json!({"name": format!("s{index}"), "bone": "root"});
    let spring = |index, fps| json!({"type": "physics", "name": format!("p{index}"), "bone": "root", "x": 1, "fps": fps});
    let frames = |index| {
        (
            format!("a{index}"),
            json!({"width": 1, "height": 1, "sequence": {"count": 10_000}}),
        )
    };
    let link = |index| {
        (
            format!("l{index}"),
            json!({"type": "linkedmesh", "source": "white", "path": "white"}),
        )
    };
    let bare = |rig: &mut Value| rig["skins"] = json!([]);
    let cases = [
        (
            edited(|rig| rig["bones"] = chain(3000)),
            "3000 or more bones; the limit is 2048",
        ),
        (
            edited(|rig| {
                bare(rig);
                rig["slots"] = list(1025, slot);
            }),
            "1025 or more slots; the limit is 1024",
        ),
        (
            edited(|rig| rig["constraints"] = list(513, |index| spring(index, 60))),
            "513 or more constraints",
        ),
        // One bone, then for each spring that bone again and a quarter of a second of steps.
        (
            edited(|rig| rig["constraints"] = list(200, |index| spring(index, 1000))),
            "50201 or more bone, constraint and physics steps",
        ),
        (
            edited(|rig| {
                rig["skins"][0]["attachments"] =
                    json!({"large": Value::from_iter((0..2).map(frames))})
            }),
            "20000 or more attachments",
        ),
        (
            edited(|rig| {
                let all = (0..100)
                    .map(link)
                    .chain([("white".to_owned(), stack(49_997, 1.0))]);
                rig["skins"][0]["attachments"] = json!({"large": Value::from_iter(all)});
            }),
            "5050000 or more triangles and vertex weights",
        ),
        (
            edited(|rig| rig["animations"]["x".repeat(2000)] = json!({})),
            "2000 or more bytes in one name",
        ),
        (
            showing(stack(262_145, 0.01)),
            "262145 or more triangles in a frame",
        ),
        (
            edited(|rig| {
                rig["animations"]["long"] = json!({"bones": {"root": {"rotate": [{"time": 4000}]}}})
            }),
            "4000 or more seconds",
        ),
        (
            edited(|rig| {
                rig["bones"] = chain(2000);
                (0..1000).for_each(|index| rig["animations"][format!("a{index}")] = json!({}));
            }),
            "steps to play every animation",
        ),
    ];
    let farm = Farm::with_ranked(1);
    cases
        .iter()
        .enumerate()
        .for_each(|(index, (rig, _))| farm.write(&format!("tries/case{index}.json"), rig));
    farm.run(BATCH).exits(1);
    for (index, (_, expected)) in cases.iter().enumerate() {
        assert_refused(&farm, &format!("tries/case{index}.json"), expected);
    }
    assert_eq!(farm.rows("out")[0]["meanMae"], 0.0);
    farm.run("check tries/case0.json --frames frames --gate")
        .exits(0);
}

/// Small squares on the last `count` bones of a rig.
fn with_slots(bones: Value, count: usize) -> Value {
    let names: Vec<Value> = bones
        .as_array()
        .unwrap()
        .iter()
        .rev()
        .map(|bone| bone["name"].clone())
        .collect();
    let slot = |index| json!({"name": format!("s{index}"), "bone": names[index % names.len()], "attachment": "white"});
    let square = |index| {
        (
            format!("s{index}"),
            json!({"white": {"x": 8, "y": 8, "width": 1, "height": 1}}),
        )
    };
    edited(|rig| {
        rig["slots"] = list(count, slot);
        rig["skins"][0]["attachments"] = Value::from_iter((0..count).map(square));
        rig["bones"] = bones.clone();
    })
}

#[test]
fn the_full_check_refuses_too_many_parts_and_too_deep_a_tree_even_of_a_trusted_rig() {
    let farm = Farm::with_ranked(1);
    for (rig, expected) in [
        (
            with_slots(chain(1), 3000),
            "3000 or more parts; the full check's limit is 1500",
        ),
        (
            with_slots(chain(3000), 100),
            "or more bones above its parts",
        ),
    ] {
        farm.write("tries/large.json", rig);
        // A pinned box needs no framing, which would else be the first to refuse.
        for flags in ["", " --viewport 0,0,16,16"] {
            let ran = farm.run(&format!("check tries/large.json --frames frames{flags}"));
            let ran = ran.exits(1);
            assert!(
                ran.stderr.contains("error[work-limit]") && ran.stderr.contains(expected),
                "{ran:?}"
            );
        }
    }
}

#[test]
fn parts_that_all_overlap_are_scored_but_not_tracked() {
    let farm = Farm::with_ranked(1);
    farm.run("render tries/050.json --viewport 0,0,16,16 --max 256 --out frames")
        .exits(0);
    let mut rig = with_slots(chain(1), 100);
    for slot in rig["skins"][0]["attachments"]
        .as_object_mut()
        .unwrap()
        .values_mut()
    {
        slot["white"] = json!({"x": 8, "y": 8, "width": 16, "height": 16});
    }
    farm.write("tries/pile.json", rig);
    farm.run(&format!("{BATCH} --top 2")).exits(0);
    assert!(
        farm.rows("out")[1]["finding"]
            .as_str()
            .unwrap()
            .contains("layers of overlap")
    );
    farm.run(&format!("{BATCH} --measures all")).exits(1);
    // 100 × 100 pairs, each of two triangles that span the frame and of four vertices: 2 + 4 × 32 / 256² layers.
    assert_refused(&farm, "tries/pile.json", "20020 or more layers of overlap");
}

#[test]
fn pages_are_counted_by_their_headers_each_time_that_they_are_named() {
    let farm = Farm::with_ranked(1);
    let page =
        |index: usize| format!("blank.png\nsize: 1024, 1024\nr{index}\nbounds: 0, 0, 4, 4\n\n");
    let region = |index: usize| (format!("r{index}"), json!({"width": 1, "height": 1}));
    farm.write(
        "tries/many/skeleton.atlas",
        (0..65).map(page).collect::<String>(),
    );
    let rig = edited(|rig| {
        rig["skins"][0]["attachments"] = json!({"large": Value::from_iter((0..65).map(region))})
    });
    farm.write("tries/many/skeleton.json", rig);
    GrayImage::new(1024, 1024)
        .save(farm.path("tries/many/blank.png"))
        .unwrap();
    farm.run(BATCH).exits(1);
    assert_refused(
        &farm,
        "tries/many",
        &format!(
            "{} or more pixels of images; the limit is {}",
            65 << 20,
            64 << 20
        ),
    );
}

#[test]
fn a_model_that_repeats_or_inflates_its_data_is_refused() {
    let farm = Farm::with_ranked(1);
    let write = |name: &str, edit: &dyn Fn(&mut Value)| {
        farm.model(&format!("tries/{name}"));
        let path = format!("tries/{name}/quad.gltf");
        let mut model = farm.json(&path);
        edit(&mut model);
        farm.write(&path, model);
    };
    let zeros = |count: usize| json!([{"componentType": 5126, "count": count, "type": "VEC3"}]);
    let untextured = json!([{"primitives": [{"attributes": {"POSITION": 0}}]}]);
    write("nodes", &|model| model["nodes"] = list(3000, |_| json!({})));
    write("sparse", &|model| {
        model["accessors"] = zeros(30_000_000);
        model["meshes"] = untextured.clone();
    });
    write("copies", &|model| {
        model["accessors"] = zeros(3000);
        model["meshes"] = untextured.clone();
        model["nodes"] = list(2000, |_| json!({"mesh": 0}));
    });
    farm.run(BATCH).exits(1);
    assert_refused(&farm, "tries/nodes/quad.gltf", "3000 or more bones");
    assert_refused(
        &farm,
        "tries/sparse/quad.gltf",
        "90000000 or more numbers in accessors",
    );
    assert_refused(
        &farm,
        "tries/copies/quad.gltf",
        "8000000 or more triangles and vertex weights",
    );
}

#[test]
fn a_spec_that_expands_too_far_is_refused_while_it_compiles() {
    let farm = Farm::with_ranked(1);
    RgbaImage::from_pixel(250, 250, Rgba([9, 9, 9, 255]))
        .save(farm.path("tries/art.png"))
        .unwrap();
    let write = |name: &str, bones: usize, attachments: Value, edit: &dyn Fn(&mut Value)| {
        let slots = json!([{"name": "s", "bone": "root", "attachment": "m0"}]);
        let skins = json!({"default": {"s": attachments}});
        let mut rig = json!({"spec": "rigc-rig/1", "name": "x", "images": "..", "bones": chain(bones), "slots": slots, "skins": skins});
        rig["skeleton"] = json!({"width": null, "height": null});
        rig["invariants"] = json!({"meshSlots": 1});
        let mut motion = json!({"spec": "rigc-motion/1", "archetype": "x", "cut": "x", "easings": {}, "animations": {}});
        edit(&mut motion);
        farm.write(&format!("tries/{name}/rig.json"), rig);
        farm.write(&format!("tries/{name}/motion.json"), motion);
    };
    let generated =
        |generator: Value| json!({"type": "mesh", "image": "art.png", "generator": generator});
    let grid = |side: usize| generated(json!({"kind": "grid", "cols": side, "rows": side}));
    let many = |count: usize, one: Value| {
        Value::from_iter((0..count).map(|index| (format!("m{index}"), one.clone())))
    };
    write("grids", 1, many(500, grid(250)), &|_| {});
    let spans = list(
        5000,
        |_| json!({"bone": "root", "from": [0, 0], "to": [9, 9]}),
    );
    write(
        "spans",
        1,
        many(
            1,
            generated(
                json!({"kind": "segments", "cell": 1, "bones": spans, "falloff": {"radius": 1}}),
            ),
        ),
        &|_| {},
    );
    write("deform", 1, many(1, grid(100)), &|motion| {
        let keys = list(5000, |index| json!({"t": index}));
        let deform = json!([{"slot": "s", "attachment": "m0", "keys": keys}]);
        motion["animations"]["still"] = json!({"duration": 4999, "tracks": [], "deform": deform});
    });
    write("group", 1001, many(1, grid(2)), &|motion| {
        motion["groups"] = json!({"all": list(1000, |index| json!(format!("b{}", index + 1)))});
        let keys = list(1000, |index| json!({"t": index, "v": [1]}));
        motion["animations"]["still"] = json!({"duration": 999, "tracks": [{"group": "all", "property": "rotate", "keys": keys}]});
    });
    write("long", 1, many(1, grid(2)), &|motion| {
        let track = json!({"bone": "root", "property": "rotate", "keys": [{"t": 4000, "v": [1]}]});
        motion["animations"]["still"] = json!({"duration": 4000, "tracks": [track]});
    });
    farm.run(BATCH).exits(1);
    assert_refused(
        &farm,
        "tries/grids",
        "187500 or more generated vertex weights",
    );
    assert_refused(&farm, "tries/spans", "steps to generate meshes");
    assert_refused(&farm, "tries/deform", "50000000 or more deform offsets");
    assert_refused(&farm, "tries/group", "1000000 or more keys");
    assert_refused(&farm, "tries/long", "4000 or more seconds");
}

#[test]
fn an_attempt_at_a_rung_is_held_to_the_same_limits() {
    let farm = Farm::with_ranked(1);
    let rung = "name = \"one\"\nskeleton = \"tries/050.json\"";
    farm.write(
        "ladder.toml",
        format!("spec = \"rigfarm-ladder/1\"\nname = \"mine\"\n[[rung]]\n{rung}\n"),
    );
    // Only the gate tries each animation in each skin.
    let many_skins = edited(|rig| {
        rig["bones"] = chain(500);
        (0..300).for_each(|index| rig["animations"][format!("a{index}")] = json!({}));
        rig["skins"]
            .as_array_mut()
            .unwrap()
            .extend((0..300).map(|index| json!({"name": format!("k{index}")})));
    });
    farm.write("tries/skins.json", &many_skins);
    farm.run(BATCH).exits(0);
    for rig in [
        showing(stack(100_000, 16.0)),
        edited(|rig| rig["bones"] = chain(3000)),
        many_skins,
    ] {
        farm.write("tries/one.json", rig);
        farm.run("ladder --ladder . --candidates tries --out report")
            .exits(1);
        assert_eq!(
            farm.json("report/ladder.json")["attempts"][0]["error"]["code"],
            "work-limit"
        );
    }
}
