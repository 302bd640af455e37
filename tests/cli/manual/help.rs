//! Help, completions, and rigc's commands that are not here.

use super::{ask, page};

fn commands() -> Vec<String> {
    let help = ask("--help").exits(0).stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next());
    let names: Vec<String> = names
        .filter(|name| *name != "help")
        .map(str::to_owned)
        .collect();
    assert!(names.len() >= 15, "{names:?}");
    names
}

#[test]
fn every_commands_help_has_an_example_that_uses_only_its_flags() {
    for name in commands() {
        let help = ask(&format!("{name} --help")).exits(0).stdout;
        let (flags, examples) = help
            .split_once("\nExample")
            .unwrap_or_else(|| panic!("{name} has no example"));
        assert!(
            examples.contains(&format!("rigfarm {name}")),
            "{name}: {examples}"
        );
        let is_in_flag = |letter: char| letter.is_ascii_alphanumeric() || letter == '-';
        let known: Vec<&str> = flags.split(|letter| !is_in_flag(letter)).collect();
        for line in examples
            .lines()
            .filter(|line| line.trim().starts_with(&format!("rigfarm {name} ")))
        {
            for word in line
                .split_whitespace()
                .filter(|word| word.starts_with("--"))
            {
                assert!(
                    known.contains(&word.split('=').next().unwrap()),
                    "{word} in {line}"
                );
            }
        }
    }
}

#[test]
fn the_command_reference_is_in_step_with_the_parser() {
    let printed = ask("commands").exits(0).stdout;
    assert!(
        commands()
            .iter()
            .all(|name| printed.contains(&format!("\n## {name}\n")))
    );
    assert!(
        printed == page("docs/commands.md"),
        "run: cargo run -- commands > docs/commands.md"
    );
}

#[test]
fn every_shell_is_told_of_every_command() {
    let commands = commands();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = ask(&format!("completions {shell}")).exits(0).stdout;
        assert!(
            commands.iter().all(|name| script.contains(name)) && script.contains("max-drift"),
            "{shell}"
        );
    }
    ask("completions csh").exits(2);
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_a_flag() {
    let script = r#"source <("$0" completions bash); COMP_WORDS=(rigfarm check --fram); COMP_CWORD=2
        _rigfarm rigfarm --fram check; echo "${COMPREPLY[*]}""#;
    let bash = std::process::Command::new("bash")
        .args(["-c", script, env!("CARGO_BIN_EXE_rigfarm")])
        .output()
        .unwrap();
    assert_eq!(
        String::from_utf8_lossy(&bash.stdout),
        "--frames --framing\n"
    );
}

#[test]
fn what_only_rigc_has_is_refused_by_name() {
    for name in ["inspect", "repack", "bonedist", "skills"] {
        let stderr = ask(&format!("{name} --candidate spine")).exits(2).stderr;
        assert!(
            stderr.starts_with(&format!(
                "error[not-built]: rigfarm does not have rigc's `{name}`;"
            )),
            "{stderr}"
        );
    }
    for flag in ["--geometry", "--folds", "--environment"] {
        let stderr = ask(&format!("render --candidate spine {flag}"))
            .exits(2)
            .stderr;
        assert!(stderr.contains("rigc") && stderr.contains(flag), "{stderr}");
    }
}

#[test]
fn a_misspelt_command_is_offered_the_near_one() {
    assert!(ask("rendre").exits(2).stderr.contains("'render'"));
}
