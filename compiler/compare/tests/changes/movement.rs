//! How far things move, against distances worked out from the rigs' own numbers.

use rigfarm_compare::{Movement, Ruler};
use rigfarm_runtime::{RuntimeError, shot};
use rigfarm_shot::Page;
use rigfarm_spine::Atlas;
use serde_json::{Value, json};

use crate::gltf_file::{File, QUARTER_TURN, STILL};
use crate::skeleton::{hero, hero_with, load};

const WALK: [Option<usize>; 2] = [Some(0); 2];

fn of_hero(
    animations: [Option<usize>; 2],
    times: &[f64],
    edit: impl FnOnce(&mut Value),
) -> Movement {
    let atlas = Atlas::parse(
        "page.png\nbody\nbounds: 0, 0, 1, 1\narm\nbounds: 0, 0, 1, 1\n",
        "hero.atlas",
    )
    .unwrap();
    let [old, new] = [hero(), hero_with(edit)].map(|json| {
        shot::<RuntimeError>(load(&json), &atlas, None, |_| Ok(Page::white().into())).unwrap()
    });
    Ruler::new(&old, &new).measure(animations, times)
}

#[track_caller]
fn assert_near(got: f64, want: f64) {
    assert!((got - want).abs() < 1e-5, "got {got}, want {want}");
}

#[test]
fn nothing_moves_in_a_rig_against_itself() {
    assert_eq!(of_hero(WALK, &[], |_| {}), Movement::default());
}

#[test]
fn a_turn_is_measured_at_the_farthest_vertex() {
    let movement = of_hero(WALK, &[], |json| {
        json["animations"]["walk"]["bones"]["arm"]["rotate"][1]["value"] = json!(80)
    });
    let [arm] = &movement.parts[..] else {
        panic!("{movement:?}")
    };
    // The chord of 60° is as long as the radius.
    assert_near(arm.distance, 10.0);
    assert_eq!((&*arm.name, arm.time), ("arm", 0.5));
    let socket = movement.bone.unwrap();
    assert_eq!(socket.name, "socket");
    assert_near(socket.distance, 7.0);
}

#[test]
fn a_key_between_frames_is_measured_at_its_own_time() {
    let movement = of_hero(WALK, &[0.015], |json| {
        json["animations"]["walk"]["bones"]["root"] =
            json!({"translatex": [{"time": 0.01}, {"time": 0.015, "value": 3}, {"time": 0.02}]});
    });
    assert!((movement.parts[0].distance - 3.0).abs() < 1e-3);
    assert_eq!(movement.parts[0].time, 0.015);
}

#[test]
fn a_part_that_only_one_side_draws_has_no_distance() {
    let movement = of_hero([None; 2], &[], |json| {
        json["slots"][0]["attachment"] = Value::Null
    });
    assert_eq!(movement.unmatched, ["body"]);
    assert_eq!(movement.parts, []);
}

fn of_knight(animation: usize, edit: impl FnOnce(&mut File)) -> Movement {
    let [old, new] = [File::with(|_| {}), File::with(edit)].map(|model| model.shot().unwrap());
    Ruler::new(&old, &new).measure([Some(animation); 2], &[])
}

#[test]
fn a_move_along_the_line_of_sight_is_measured() {
    let reverse = |file: &mut File| {
        file.key(
            0,
            0,
            "translation",
            &[[0.0; 3], [0.0, 0.0, -1.0], [0.0, 0.0, -2.0]],
        )
    };
    let movement = of_knight(0, reverse);
    assert_eq!(
        (movement.parts[0].shift, movement.parts[0].time),
        ([0.0, 0.0, -4.0], 1.0)
    );
    assert_eq!(of_knight(1, reverse), Movement::default());
}

#[test]
fn a_joint_that_turns_is_measured_at_its_skin() {
    let movement = of_knight(1, |file| {
        file.key(1, 1, "rotation", &[STILL, QUARTER_TURN, QUARTER_TURN])
    });
    assert_near(movement.parts[0].distance, 2_f64.sqrt());
}
