//! Lists the ladder's files for `include_bytes!`: its description, and everything in each folder that holds a brief.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut files = vec![PathBuf::from("ladder.toml")];
    for folder in listing(Path::new("."))?
        .into_iter()
        .filter(|folder| folder.join("brief.md").is_file())
    {
        gather(&folder, &mut files)?;
    }
    println!("cargo::rerun-if-changed=.");
    let entry = |file: &PathBuf| {
        let name = file.to_string_lossy().replace('\\', "/");
        let name = name.trim_start_matches("./");
        format!(
            "({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {name:?}))),\n"
        )
    };
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(
        out.join("files.rs"),
        format!("&[\n{}]\n", files.iter().map(entry).collect::<String>()),
    )
}

/// Sorted, and without hidden files.
fn listing(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    Ok(entries.iter().map(fs::DirEntry::path).collect())
}

fn gather(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for path in listing(folder)? {
        if path.is_dir() {
            gather(&path, files)?
        } else {
            files.push(path)
        }
    }
    Ok(())
}
