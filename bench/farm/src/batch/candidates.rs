//! Finding the candidates of a batch, and reading one.

use std::path::{Path, PathBuf};

use rigfarm_check::References;
use rigfarm_files::read_bytes;
use rigfarm_open::{Candidate, Finder, FoundRig, Opened, Options, PassedOver, RIG_KINDS, slashed};
use rigfarm_shot::Shot;

use crate::dress::dress_for;
use crate::error::{FarmError, contained};

pub(super) struct Candidates {
    /// Sorted by name.
    pub named: Vec<(String, FoundRig)>,
    /// What was passed over.
    pub notes: Vec<String>,
}

/// Each file that is named, and every rig under each folder.
pub(super) fn find(
    paths: &[PathBuf],
    finder: &Finder,
    look: &Options,
) -> Result<Candidates, FarmError> {
    if let Some(first) = paths
        .first()
        .filter(|_| !paths.iter().any(|path| path.exists()))
    {
        read_bytes(first)?;
    }
    let mut named = Vec::<(String, FoundRig)>::new();
    let mut passed_over = Vec::new();
    let mut any_rig = false;
    for path in paths {
        if !path.is_dir() {
            // Files of one folder share its listing and its settings.
            let neighbour = named
                .last()
                .map(|(_, rig)| rig)
                .filter(|rig| rig.path.parent() == path.parent());
            let rig =
                neighbour.map_or_else(|| finder.file(path), |neighbour| neighbour.beside(path));
            named.push((slashed(path), rig));
            any_rig = true;
            continue;
        }
        let project = finder.project(path)?;
        let in_path = |one: PassedOver| PassedOver {
            path: slashed(&path.join(&one.path)),
            ..one
        };
        passed_over.extend(project.passed_over(look).into_iter().map(in_path));
        any_rig |= !project.rigs.is_empty();
        if project.rigs.is_empty() {
            // It gets a row that says so.
            named.push((slashed(path), project.rig_at(path.clone())));
        }
        named.extend(
            project
                .rigs
                .into_iter()
                .map(|rig| (name_under(path, &rig), rig)),
        );
    }
    let notes = PassedOver::notes(&passed_over);
    if !any_rig {
        let places = Vec::from_iter(paths.iter().take(3).map(|path| slashed(path))).join(" or ");
        let problem = format!("there is no candidate under {places}: no {RIG_KINDS}");
        return Err(FarmError::NothingSelected(
            [vec![problem], notes].concat().join("; "),
        ));
    }
    named.sort_unstable_by(|a, b| (&a.0, &a.1.path).cmp(&(&b.0, &b.1.path)));
    named.dedup_by(|a, b| a.0 == b.0 && a.1.path == b.1.path);
    named.shrink_to_fit();
    Ok(Candidates { named, notes })
}

/// A folder that is itself a build keeps the spelling that it was named by.
fn name_under(folder: &Path, rig: &FoundRig) -> String {
    slashed(if rig.shown() == folder {
        folder
    } else {
        rig.shown()
    })
}

/// A candidate, and how it is dressed for these frames.
pub(super) fn read(
    rig: &FoundRig,
    look: &Options,
    frames: &References,
) -> Result<(Candidate, Options), FarmError> {
    let candidate = rig.read()?;
    let (options, _) = dress_for(frames, rig, &candidate, look)?;
    Ok((candidate, options))
}

/// The candidates' Shots, in an order whose first few are spread evenly over the whole list. Every shard settles the
/// rate of frames that record none by the same sample.
pub(super) fn sample<'a, C>(
    candidates: &'a [C],
    open: impl Fn(&'a C) -> Result<Opened, FarmError> + 'a,
) -> impl Iterator<Item = Shot> + 'a {
    let mut order = Vec::from_iter(0..candidates.len());
    order.sort_unstable_by_key(|at| at.reverse_bits());
    // A candidate that cannot be opened has no say, and gets its row of error later.
    let shot = move |at: usize| Some(contained(|| open(&candidates[at])).ok()?.ok()?.shot);
    order.into_iter().filter_map(shot)
}
