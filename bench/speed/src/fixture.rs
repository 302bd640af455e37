//! The files that a measurement starts from.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rigfarm_open::{Options, PageCache, open};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Outcome;

/// Writes `count` candidates into a new folder, beside one copy of the atlas and its pages. Each has every bone turned by
/// its own amount, up to 2°, so no two share a frame. The rest of the file keeps its text.
pub fn candidates(skeleton: &Path, count: usize, folder: &Path) -> Outcome<Vec<PathBuf>> {
    fs::create_dir_all(folder)?;
    for file in &open(skeleton, &Options::default(), &PageCache::default())?.files[1..] {
        fs::write(
            folder.join(file.path.file_name().ok_or("a file has no name")?),
            fs::read(&file.path)?,
        )?;
    }
    let text = fs::read_to_string(skeleton)?;
    let sections: BTreeMap<String, &RawValue> = serde_json::from_str(&text)?;
    let original = sections
        .get("bones")
        .ok_or("the skeleton has no bones")?
        .get();
    let write = |number: usize| {
        let mut bones: Vec<Value> = serde_json::from_str(original)?;
        for (index, bone) in bones.iter_mut().enumerate() {
            let turn = ((number + 1) * (2 * index + 1) * 1597 % 4001) as f64 / 1000.0 - 2.0;
            bone["rotation"] = (bone["rotation"].as_f64().unwrap_or(0.0) + turn).into();
        }
        let path = folder.join(format!("candidate-{number:04}.json"));
        fs::write(
            &path,
            text.replacen(original, &serde_json::to_string(&bones)?, 1),
        )?;
        Ok(path)
    };
    (0..count).map(write).collect()
}

/// The frames of a frame set, without its contact sheets.
pub fn frames_in(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let mut frames = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            frames.extend(frames_in(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "png")
            && !path.ends_with("contact.png")
        {
            frames.push(path);
        }
    }
    Ok(frames)
}
