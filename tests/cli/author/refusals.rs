//! Every refusal is seen to fire: `refusals.txt` holds one edit for each.

use rigfarm_rig::{BuildError, Inputs, Options, build};

use super::project::Project;

#[test]
fn each_edit_is_refused_with_its_reason() {
    let project = Project::new();
    project.draw("clear.png", 40, &["."]);
    image::GrayImage::new(40, 40)
        .save(project.path("images/black.png"))
        .unwrap();
    project.draw("islands.png", 4, &["##.#"]);
    project.draw("pinch.png", 4, &["##.", "#.#", "###"]);
    project.draw(
        "notch.png",
        4,
        &[".....", ".#.#.", ".#.#.", ".###.", "....."],
    );
    let mut missed = Vec::new();
    for row in include_str!("refusals.txt")
        .lines()
        .filter(|row| !row.is_empty() && !row.starts_with('#'))
    {
        let [file, old, new, message] = row.split('|').map(str::trim).collect::<Vec<_>>()[..]
        else {
            panic!("{row}")
        };
        let (inputs, _) =
            Inputs::from_cuts(&project.path("cuts.json"), file.split('/').next().unwrap()).unwrap();
        let file = format!("{file}.json");
        let sound = project.text(&file);
        project.replace(&file, old, new);
        match build(&inputs, &Options::default()) {
            Err(BuildError::Spec(problems))
                if problems
                    .iter()
                    .any(|problem| problem.message.contains(message)) => {}
            other => missed.push(format!(
                "{row}\n  {}",
                other.map_or_else(|error| error.to_string(), |_| "built".into())
            )),
        }
        project.write(&file, sound);
    }
    assert!(missed.is_empty(), "{}", missed.join("\n"));
}

#[test]
fn an_integer_name_may_not_displace_a_sliders_animation() {
    let project = Project::new();
    project.replace(
        "constraints/motion.json",
        r#""turn": {"#,
        r#""10": {"duration": 0}, "9": {"duration": 0}, "turn": {"#,
    );
    let skeleton = project.skeleton("constraints");
    assert_eq!(
        skeleton["animations"]
            .as_object()
            .unwrap()
            .keys()
            .collect::<Vec<_>>(),
        ["9", "10", "lift", "turn", "work"]
    );
    for file in ["constraints/motion.json", "constraints/rig.json"] {
        project.replace(file, r#""lift""#, r#""1 lift""#);
    }
    assert!(
        project
            .build("constraints", "")
            .exits(1)
            .stderr
            .contains("named by a plain integer")
    );
}

#[test]
fn a_mix_that_runtimes_would_take_as_zero_is_warned_of() {
    let project = Project::new();
    project.replace("constraints/rig.json", r#""mixY": 1,"#, "");
    assert!(
        project
            .build("constraints", "")
            .exits(0)
            .stderr
            .contains("runtimes take \"mixY\" as 0")
    );
}
