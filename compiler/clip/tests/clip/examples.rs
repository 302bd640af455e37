//! The figure's example specs pass, and their hands go where their intents say.

use glam::DVec3;
use rigfarm_clip::SpecFile;

use crate::played::{Played, compile, figure_folder};

fn example(name: &str) -> Played {
    let spec = SpecFile::open(&figure_folder().join(format!("clips/{name}.json"))).unwrap();
    Played::all(&compile(spec)).remove(0)
}

#[test]
fn the_examples_pass_without_a_warning_and_give_the_same_bytes_each_time() {
    let files = std::fs::read_dir(figure_folder().join("clips")).unwrap();
    let specs: Vec<SpecFile> = files
        .map(|file| SpecFile::open(&file.unwrap().path()).unwrap())
        .collect();
    assert!(specs.len() >= 4);
    for spec in specs {
        let batch = compile(spec.clone());
        assert!(
            batch
                .report()
                .clips
                .iter()
                .all(|clip| clip.codes.is_empty()),
            "{}",
            batch.report()
        );
        assert!(batch.to_glb().unwrap() == compile(spec).to_glb().unwrap());
    }
}

#[test]
fn hands_come_to_the_face_the_hip_and_the_jaw() {
    // The places are from a joint, in its axes; the hand is its middle knuckle, which lies a few centimetres off the skin.
    for (name, frame, hand, joint, place) in [
        ("hand_to_face", 15, "middle_01_r", "Head", [0.0, 0.11, 0.1]),
        (
            "come_here",
            18,
            "middle_01_l",
            "spine_01",
            [0.15, 0.0, 0.03],
        ),
        (
            "loose_arrow",
            32,
            "middle_01_r",
            "Head",
            [-0.07, 0.02, 0.05],
        ),
    ] {
        let clip = example(name);
        let target = clip.at(joint, frame) + clip.rotation(joint, frame) * DVec3::from(place);
        let metres = clip.at(hand, frame).distance(target);
        assert!(metres < 0.1, "{name}: {metres}");
    }
}

#[test]
fn a_pointing_and_a_pushing_arm_are_nearly_straight_and_level() {
    for (name, frame, ahead) in [
        ("point", 16, DVec3::new(-0.6, 0.0, 0.8)),
        ("push_button", 17, DVec3::Z),
    ] {
        let clip = example(name);
        let arm = clip.at("hand_r", frame) - clip.at("upperarm_r", frame);
        // The arm is 54 cm long.
        assert!(arm.dot(ahead) > 0.5, "{name}: {arm}");
    }
}
