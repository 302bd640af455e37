//! What this process has read, and the single files that it is going to write.
//!
//! Every read passes through this crate, so no command has to list its inputs, and a page that only an atlas names is
//! known as well as a path on the command line.

use std::collections::{HashMap, HashSet};
use std::fs::Metadata;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::SystemTime;

use crate::{FileError, OutputKind};

static RUN: OnceLock<Mutex<Run>> = OnceLock::new();

#[derive(Default)]
struct Run {
    /// Paths as they were spelt. Filed by stamp, so that only the few that could be an output are ever resolved.
    inputs: HashMap<Stamp, HashSet<PathBuf>>,
    /// Resolved paths.
    outputs: Vec<(PathBuf, OutputKind)>,
}

/// A file's size and time. Equal stamps are a hint within one run, and are never stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stamp(u64, Option<SystemTime>);

impl Stamp {
    pub fn of(facts: &Metadata) -> Self {
        Self(facts.len(), facts.modified().ok())
    }
}

/// Makes the rest of this process one run: no output replaces a file that it has read, or another of its outputs.
///
/// A program that does many jobs, where one may rewrite what another read, does not call this.
pub fn begin_run() {
    RUN.get_or_init(Mutex::default);
}

fn current() -> Option<MutexGuard<'static, Run>> {
    RUN.get()
        .map(|run| run.lock().unwrap_or_else(PoisonError::into_inner))
}

pub(crate) fn note_input(path: &Path, facts: &Metadata) {
    // A search for rigs opens every JSON file, an earlier report too. One that really is an input is safe without
    // this, since no command reads the kind of JSON that it writes.
    let is_json = path
        .file_name()
        .is_some_and(|name| name.to_string_lossy().to_lowercase().contains(".json"));
    if !is_json && let Some(mut run) = current() {
        run.inputs
            .entry(Stamp::of(facts))
            .or_default()
            .insert(path.to_owned());
    }
}

pub(crate) fn is_input(path: &Path, facts: &Metadata) -> bool {
    let Some(alike) = current().and_then(|run| run.inputs.get(&Stamp::of(facts)).cloned()) else {
        return false;
    };
    let real = resolve(path);
    alike.iter().any(|input| resolve(input) == real)
}

/// Sets a path aside for one output. The same output may ask again.
pub(crate) fn note_output(path: &Path, kind: OutputKind) -> Result<(), FileError> {
    let Some(mut run) = current() else {
        return Ok(());
    };
    let output = (resolve(path), kind);
    if run.outputs.contains(&output) {
        return Ok(());
    }
    if run
        .outputs
        .iter()
        .any(|(other, _)| overlap(other, &output.0))
    {
        return Err(FileError::NamedTwice(path.to_owned()));
    }
    run.outputs.push(output);
    Ok(())
}

/// Fails if a path that was set aside is needed for the files that are to go in a folder.
pub(crate) fn require_unclaimed<'a>(
    root: &Path,
    names: impl IntoIterator<Item = &'a str>,
) -> Result<(), FileError> {
    let Some(run) = current().filter(|run| !run.outputs.is_empty()) else {
        return Ok(());
    };
    let real_root = resolve(root);
    for name in names {
        let path = real_root.join(name);
        if let Some((claimed, _)) = run
            .outputs
            .iter()
            .find(|(claimed, _)| overlap(claimed, &path))
        {
            return Err(FileError::NamedTwice(claimed.clone()));
        }
    }
    Ok(())
}

/// Whether two files are one, or one stands where the other needs a folder.
fn overlap(one: &Path, other: &Path) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

/// Where a path leads once its missing folders are made: absolute, with no link and no `..`.
pub fn resolve(path: &Path) -> PathBuf {
    let mut real = Path::new(".").canonicalize().unwrap_or_default();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(part);
        match real.canonicalize() {
            Ok(known) => real = known,
            // A link to a file that is yet to be written. A circle of links gives another error.
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                if let Ok(target) = real.read_link() {
                    real = resolve(&real.with_file_name(target));
                }
            }
            Err(_) => {}
        }
    }
    real
}
