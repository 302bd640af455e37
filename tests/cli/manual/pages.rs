//! The commands that the manual shows are run, and its links lead somewhere.

use super::{page, scratch_checkout};
use crate::run::{in_checkout, rigfarm};

/// Runs the `rigfarm` lines of each `sh` block, in order. They exit 0, or as a closing `# exits N` says. Every line of a
/// `text` block, but for `...`, was printed by the block before it.
fn follow(name: &str) {
    let folder = scratch_checkout();
    let squeezed = |text: &str| {
        text.replace('\\', "/")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let mut printed = String::new();
    let mut commands = 0;
    for (kind, body) in page(name)
        .split("```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap())
    {
        if kind == "sh" {
            printed.clear();
            for line in body
                .replace("\\\n", "")
                .lines()
                .filter_map(|line| line.strip_prefix("rigfarm "))
            {
                let (line, remark) = line.split_once('#').unwrap_or((line, ""));
                let code = remark
                    .strip_prefix(" exits ")
                    .map_or(0, |code| code.parse().unwrap());
                let ran = rigfarm(folder.path(), line.split_whitespace()).exits(code);
                printed.extend([ran.stdout, ran.stderr]);
                commands += 1;
            }
        } else if kind == "text" {
            for line in body.lines().filter(|line| line.trim() != "...") {
                assert!(
                    squeezed(&printed).contains(&squeezed(line)),
                    "{name} shows\n{line}\nbut found\n{printed}"
                );
            }
        }
    }
    assert!(commands > 0, "{name} shows no command");
}

#[test]
fn the_readme_can_be_followed() {
    follow("README.md");
}

#[test]
fn the_pages_on_checking_the_ladder_and_exactness_can_be_followed() {
    ["docs/check.md", "docs/ladder.md", "docs/exactness.md"]
        .into_iter()
        .for_each(follow);
}

#[test]
fn the_walks_can_be_followed() {
    follow("docs/walks.md");
}

#[test]
fn the_page_on_fitting_can_be_followed() {
    follow("docs/fit.md");
}

#[test]
fn the_page_on_projects_can_be_followed() {
    follow("docs/projects.md");
}

#[test]
fn the_formats_page_can_be_followed() {
    follow("docs/formats.md");
}

#[test]
fn moving_from_rigc_can_be_followed() {
    follow("docs/from-rigc.md");
}

#[test]
fn the_readme_lists_every_page_and_no_link_is_broken() {
    let names = in_checkout("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let pages: Vec<String> = names
        .filter(|name| name.ends_with(".md"))
        .map(|name| format!("docs/{name}"))
        .collect();
    let readme = page("README.md");
    let mut problems = Vec::new();
    for name in pages.iter().map(String::as_str).chain(["README.md"]) {
        if name != "README.md" && !readme.contains(&format!("]({name})")) {
            problems.push(format!("README.md does not list {name}"));
        }
        let text = page(name);
        let targets = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        let is_broken = |target: &&str| {
            !target.contains("://") && !in_checkout(name).with_file_name(target).exists()
        };
        problems.extend(
            targets
                .filter(is_broken)
                .map(|target| format!("{name} links to {target}")),
        );
    }
    assert!(problems.is_empty(), "{problems:#?}");
}
