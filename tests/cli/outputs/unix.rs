//! Faults that a test can bring about only on Unix.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;

use super::{BINARY, Desk, FOLDER_WRITERS};

const SIGINT: i32 = 2;
const NOBODY: u32 = 65534;

#[track_caller]
fn assert_unwritable(command: &mut Command, line: &str) {
    let output = command.args(line.split(' ')).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(3) && stderr.contains("cannot write"),
        "{line}: {}: {stderr}",
        output.status
    );
}

/// Runs rigfarm so that each write to a file fails part way, as on a disk that fills.
fn with_one_block_a_file(desk: &Desk) -> Command {
    let mut shell = desk.command("sh");
    shell.args(["-c", r#"trap '' XFSZ; ulimit -f 1; exec "$0" "$@""#, BINARY]);
    shell
}

#[test]
fn a_disk_that_fills_keeps_the_last_result() {
    let desk = Desk::new();
    for (line, _) in FOLDER_WRITERS {
        assert_unwritable(&mut with_one_block_a_file(&desk), line);
        assert_eq!(desk.visible("out").len(), 0, "{line}");
        desk.run(line).exits(0);
        let before = desk.visible("out");
        assert_unwritable(&mut with_one_block_a_file(&desk), line);
        assert!(desk.visible("out") == before, "{line}");
        desk.clear("out");
    }
}

#[test]
fn a_disk_that_fills_keeps_the_file_that_was_to_be_replaced() {
    let desk = Desk::new();
    for line in [
        "info spine --json out/file.html",
        "preview spine --out out/file.html",
    ] {
        desk.run(line).exits(0);
        let before = desk.files("out");
        assert_unwritable(&mut with_one_block_a_file(&desk), line);
        assert!(desk.files("out") == before, "{line}");
        desk.clear("out");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_stdout_is_the_machines_failure() {
    let desk = Desk::new();
    for line in ["sample spine", "info spine --json -", "schema rig"] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        assert_unwritable(desk.command(BINARY).stdout(full), line);
    }
}

#[test]
fn a_read_only_folder_is_named_and_left_as_it_was() {
    let desk = Desk::new();
    desk.write("out/notes.txt", "theirs");
    let set_mode =
        |name, mode| fs::set_permissions(desk.path(name), Permissions::from_mode(mode)).unwrap();
    // Root may write anywhere, so it runs a copy of the binary as another user.
    let is_root = desk.path("out").metadata().unwrap().uid() == 0;
    if is_root {
        assert!(
            desk.command("cp")
                .args([BINARY, "rigfarm"])
                .status()
                .unwrap()
                .success()
        );
        assert!(
            desk.command("chmod")
                .args(["-R", "a+rwX", "."])
                .status()
                .unwrap()
                .success()
        );
    }
    set_mode("out", 0o555);
    for line in FOLDER_WRITERS
        .map(|(line, _)| line)
        .into_iter()
        .chain(["info spine --json out/info.json"])
    {
        let mut command = desk.command(if is_root {
            desk.path("rigfarm")
        } else {
            BINARY.into()
        });
        assert_unwritable(
            if is_root {
                command.uid(NOBODY).gid(NOBODY)
            } else {
                &mut command
            },
            line,
        );
    }
    set_mode("out", 0o755);
    assert_eq!(
        desk.files("out"),
        [("notes.txt".to_owned(), b"theirs".to_vec())].into()
    );
}

#[test]
fn ctrl_c_ends_the_run_at_once_and_keeps_the_last_result() {
    let desk = Desk::new();
    desk.run("render spine --out out").exits(0);
    let before = desk.visible("out");
    // A shell starts its background jobs deaf to Ctrl-C, and their children inherit that. Perl can undo it.
    let mut listening = desk.command("perl");
    listening.args(["-e", r#"$SIG{INT} = "DEFAULT"; exec @ARGV"#, BINARY]);
    let child = desk.catch_at_work(listening);
    assert!(
        desk.command("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    let output = child.wait_with_output().unwrap();
    // Death by the signal is what makes a shell's loop stop too.
    assert_eq!(
        (
            output.status.signal(),
            &*String::from_utf8_lossy(&output.stderr)
        ),
        (Some(SIGINT), "")
    );
    assert!(desk.visible("out") == before);
}

#[test]
fn a_link_is_judged_by_what_it_leads_to() {
    let desk = Desk::new();
    symlink("spine/skeleton.json", desk.path("link.json")).unwrap();
    desk.refuses(
        "info spine --json link.json",
        "output-in-the-way",
        "link.json",
    );
    symlink("reports/info.json", desk.path("latest.json")).unwrap();
    desk.run("info spine --json latest.json").exits(0);
    desk.run("validate spine --json latest.json").exits(0);
    assert!(desk.path("latest.json").is_symlink() && desk.path("reports/info.json").is_file());
}

#[test]
fn a_log_that_the_shell_appends_to_keeps_its_text() {
    let desk = Desk::new();
    for redirected in [
        "/dev/stdout >> log",
        "/dev/stderr 2>> log",
        "/dev/fd/3 3>> log",
    ] {
        desk.write("log", "earlier\n");
        let script = format!(r#""$0" info spine --json {redirected}"#);
        assert!(
            desk.command("sh")
                .args(["-c", &script, BINARY])
                .output()
                .unwrap()
                .status
                .success()
        );
        let log = fs::read_to_string(desk.path("log")).unwrap();
        assert!(
            log.starts_with("earlier\n{") && log.contains("rigfarm-info/1"),
            "{redirected}: {log}"
        );
    }
}
