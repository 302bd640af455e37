//! Joining the shards of one run into the results that a single process would have written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::FarmError;
use crate::results::{Results, begin_output};
use crate::shard_file::{Label, ShardFile, files_in};
use crate::summary::{RunFacts, Summary};

const RIGS_CHANGED: &str =
    "the rigs were changed between the two, or their atlases or images were; run both again";

/// Merges the shards in these folders, or one level below them, and writes the reports into `out`.
///
/// If shards are missing the reports are still written, the summary lists them, and there is no `results.jsonl`.
///
/// # Errors
/// [`FarmError::ForeignShard`] if the shards are not of one run, and [`FarmError::MissingShard`] if there are none.
pub fn merge(folders: &[PathBuf], out: &Path) -> Result<Summary, FarmError> {
    let started = Instant::now();
    let mut labels = BTreeMap::<usize, (Label, PathBuf)>::new();
    let mut joined = None::<Results>;
    let mut notes = Vec::new();
    for folder in folders {
        let paths = shards_at(folder);
        if paths.is_empty() {
            notes.push(format!("{} holds no finished shard", folder.display()));
        }
        for path in paths {
            let ShardFile { label, results, .. } = match ShardFile::read(&path) {
                Ok(file) => file,
                Err(problem) => {
                    notes.push(problem);
                    continue;
                }
            };
            if admit(&mut labels, label, path)? {
                match &mut joined {
                    Some(joined) => joined.absorb(results)?,
                    None => joined = Some(results),
                }
            }
        }
    }
    let (Some(results), Some((first, _))) = (joined, labels.values().next()) else {
        return Err(FarmError::MissingShard(format!(
            "every shard is missing: {}",
            notes.join("; ")
        )));
    };
    for (label, path) in labels.values() {
        if let Some((_, other)) = labels
            .get(&label.shard.next().index())
            .filter(|(next, _)| next.inputs != label.next_inputs)
        {
            return Err(foreign(other, path, RIGS_CHANGED));
        }
    }
    let mut summary = Summary::blank(
        first.id,
        RunFacts {
            seconds: started.elapsed().as_secs_f64(),
            ..RunFacts::default()
        },
    );
    summary.missing_shards = (1..=first.shard.count())
        .filter(|index| !labels.contains_key(index))
        .collect();
    if !summary.missing_shards.is_empty() {
        summary.notes = notes;
    }
    results.publish(begin_output(out)?, summary)
}

fn shards_at(path: &Path) -> Vec<PathBuf> {
    let own = if path.is_file() {
        vec![path.to_owned()]
    } else {
        files_in(path)
    };
    if !own.is_empty() {
        return own;
    }
    let mut below: Vec<PathBuf> = path
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    below.sort();
    below.iter().flat_map(|folder| files_in(folder)).collect()
}

/// Whether the shard is a new one. A second copy of one is not an error, since a task may be run twice.
fn admit(
    labels: &mut BTreeMap<usize, (Label, PathBuf)>,
    label: Label,
    path: PathBuf,
) -> Result<bool, FarmError> {
    match (labels.values().next(), labels.get(&label.shard.index())) {
        (Some((first, other)), _) if first.id != label.id => Err(foreign(
            &path,
            other,
            "the list of rigs, the reference or baseline, the settings or rigfarm's version differ",
        )),
        (Some((first, other)), _) if first.shard.count() != label.shard.count() => Err(foreign(
            &path,
            other,
            &format!("it is shard {}, and that is {}", label.shard, first.shard),
        )),
        (_, Some((twin, other))) if *twin != label => Err(foreign(&path, other, RIGS_CHANGED)),
        (_, Some(_)) => Ok(false),
        _ => Ok(labels.insert(label.shard.index(), (label, path)).is_none()),
    }
}

fn foreign(path: &Path, other: &Path, reason: &str) -> FarmError {
    FarmError::ForeignShard(format!(
        "{} is from another run than {}: {reason}",
        path.display(),
        other.display()
    ))
}
