//! The authoring guide is followed from top to bottom, as a reader would.

use serde_json::Value;

use super::project::Project;

/// Objects gain members and arrays gain items, as the guide says of its additions.
fn merge(into: &mut Value, addition: Value) {
    match (into, addition) {
        (Value::Object(into), Value::Object(members)) => {
            members
                .into_iter()
                .for_each(|(key, member)| merge(into.entry(key).or_insert(Value::Null), member));
        }
        (Value::Array(into), Value::Array(items)) => into.extend(items),
        (into, value) => *into = value,
    }
}

#[test]
fn every_example_builds_and_prints_what_the_guide_shows() {
    const BUILD: &str = "build --rig rig.json --motion motion.json --out spine";
    let project = Project::new();
    let guide = std::fs::read_to_string(crate::run::in_checkout("docs/authoring.md")).unwrap();
    let mut printed = String::new();
    let mut sections = 0;
    let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    for section in guide
        .split("\n## ")
        .filter(|section| section.contains("```"))
    {
        for (info, body) in section
            .split("```")
            .skip(1)
            .step_by(2)
            .map(|block| block.split_once('\n').unwrap())
        {
            match info.split_whitespace().collect::<Vec<_>>()[..] {
                ["json", file] => {
                    let mut spec = if project.path(file).exists() {
                        project.json(file)
                    } else {
                        Value::Null
                    };
                    merge(&mut spec, serde_json::from_str(body).unwrap());
                    project.write(file, spec.to_string());
                }
                ["json", file, "whole"] => project.write(file, body),
                ["sh", ref rest @ ..] => {
                    let run = |line: &str| {
                        project
                            .run(line.strip_prefix("rigfarm ").unwrap())
                            .exits(i32::from(rest == ["refused"]))
                    };
                    printed = body
                        .lines()
                        .map(run)
                        .flat_map(|ran| [ran.stdout, ran.stderr])
                        .collect();
                }
                ["text"] => body.lines().for_each(|line| {
                    assert!(
                        squeezed(&printed).contains(&squeezed(line)),
                        "{line}\n{printed}"
                    )
                }),
                _ => panic!("a block that nothing checks: {info}"),
            }
        }
        project.run(BUILD).exits(0);
        sections += 1;
    }
    assert!(sections >= 10, "{sections}");
}
