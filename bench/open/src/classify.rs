//! Telling what a file is, from its name and a glance at its content.

use std::io::Read;
use std::path::Path;

use rigfarm_files::{Fence, FileError, decode_text, read_bytes};
use serde::de::IgnoredAny;

use crate::names::{BUILT, RIG_SPEC, Stem, extension, file_name, has_json_name, has_rig_name};
use crate::specs::sibling;

/// Enough for the opening of any export, in any encoding.
const GLANCE_BYTES: u64 = 256;
/// Endings under which engines and editors keep a copy of any file.
const WRAPPER_ENDINGS: [&str; 9] = [
    "txt", "bytes", "bin", "dat", "asset", "bak", "backup", "old", "orig",
];

/// What a file is to a search for rigs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    /// An export, a model or a rig spec. It may yet be refused.
    Rig,
    /// It has a JSON name and is not JSON, so it may be a damaged rig.
    BrokenJson,
    Atlas,
    /// It looks like a rig, and is not read for this reason.
    Unsupported(&'static str),
    Other,
}

pub(crate) fn classify(path: &Path, fence: &Fence) -> FileKind {
    if Stem::of_atlas(path).is_some() {
        return FileKind::Atlas;
    }
    if !has_rig_name(path) {
        return unsupported(path, fence).map_or(FileKind::Other, FileKind::Unsupported);
    }
    if path.ends_with(BUILT) || is_refused_link(path, fence) {
        return FileKind::Rig;
    }
    match (has_json_name(path), path.is_file()) {
        (false, true) => FileKind::Rig,
        (false, false) => FileKind::Unsupported("it is a link to nothing, or not a regular file"),
        (true, true) if opens_as_skeleton(&glance(path)) => FileKind::Rig,
        (true, _) => classify_json(path),
    }
}

/// Whether a file may be a rig by its name, and is a link to something that must not be read to find out.
pub fn is_refused_link(path: &Path, fence: &Fence) -> bool {
    !fence.is_open() && has_rig_name(path) && path.is_symlink() && fence.admit(path).is_err()
}

/// What to export in place of a file that another program's format holds.
pub(crate) fn other_format(path: &Path) -> Option<&'static str> {
    Some(match extension(path).as_str() {
        "spine" => {
            "it is a Spine editor project. Exports of 3.8 to 4.3 are read: in the editor choose Export, then JSON \
             or Binary"
        }
        "fbx" | "blend" | "dae" => "of 3D formats only glTF is read; export it as .glb",
        "dbbin" | "scml" | "scon" | "moc3" => "of 2D formats only Spine's is read",
        _ => return None,
    })
}

fn unsupported(path: &Path, fence: &Fence) -> Option<&'static str> {
    if file_name(path).ends_with("motion.json") {
        let has_rig = sibling(path, "motion.json", RIG_SPEC).is_some_and(|rig| rig.exists());
        return (!has_rig && may_glance(path, fence) && mentions(path, "rigc-motion/"))
            .then_some("it is a motion spec with no rig spec of the same name");
    }
    if WRAPPER_ENDINGS.contains(&extension(path).as_str()) && may_glance(path, fence) {
        let head = glance(path);
        return (opens_as_skeleton(&head)
            || opens_as_binary_skeleton(&head)
            || head.starts_with(b"glTF"))
        .then_some("it holds a rig, but its ending is not a rig's; rename it, or name it alone");
    }
    other_format(path)
}

fn may_glance(path: &Path, fence: &Fence) -> bool {
    path.is_file() && fence.admit(path).is_ok()
}

fn glance(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    // A file that cannot be read opens as nothing.
    _ = std::fs::File::open(path).and_then(|file| file.take(GLANCE_BYTES).read_to_end(&mut head));
    head
}

fn mentions(path: &Path, tag: &str) -> bool {
    rigfarm_files::read_text(path).is_ok_and(|text| text.contains(tag))
}

/// Whether the text opens with a `skeleton` object, as every export does, even one that is cut short.
fn opens_as_skeleton(head: &[u8]) -> bool {
    let marks = head
        .iter()
        .filter(|byte| byte.is_ascii_graphic() && **byte != b'"');
    marks.take(11).eq(b"{skeleton:{")
}

/// Whether the version follows an eight-byte hash and its own length, as it does since Spine 4.0.
fn opens_as_binary_skeleton(head: &[u8]) -> bool {
    matches!(head.get(9..13), Some([b'4', b'.', b'0'..=b'9', b'.']))
}

/// The keys that tell the kinds of JSON document apart.
#[derive(serde::Deserialize)]
struct Keys {
    spec: Option<serde_json::Value>,
    skeleton: Option<serde_json::Value>,
    bones: Option<IgnoredAny>,
    /// DragonBones' list of rigs.
    armature: Option<IgnoredAny>,
}

/// Of a JSON file that does not open as an export does.
fn classify_json(path: &Path) -> FileKind {
    let bytes = match read_bytes(path) {
        Ok(bytes) => bytes,
        // It may stand for a rig, and whoever reads it says what it is.
        Err(FileError::LfsPointer(_)) => return FileKind::Rig,
        Err(_) => return FileKind::BrokenJson,
    };
    let Some(text) = decode_text(&bytes) else {
        return FileKind::BrokenJson;
    };
    if let Some(motion) = sibling(path, RIG_SPEC, "motion.json")
        && (text.contains("rigc-rig/") || motion.is_file())
    {
        return FileKind::Rig;
    }
    match serde_json::from_str::<Keys>(&text) {
        Ok(keys) => keys.kind(&text),
        Err(_) if text.contains("\"spec\"") => FileKind::Other,
        Err(_) if serde_json::from_str::<IgnoredAny>(&text).is_ok() => FileKind::Other,
        Err(_) => FileKind::BrokenJson,
    }
}

impl Keys {
    fn kind(&self, text: &str) -> FileKind {
        let tag = self
            .spec
            .as_ref()
            .and_then(|spec| spec.as_str())
            .unwrap_or_default();
        let has_version = self
            .skeleton
            .as_ref()
            .is_some_and(|header| header["spine"].is_string());
        let has_bones = self.bones.is_some() && self.spec.is_none();
        if has_version || (has_bones && text.contains("\"slots\"")) {
            FileKind::Rig
        } else if tag.starts_with("rigc-rig/") {
            FileKind::Unsupported("it is a rig spec whose name does not end in rig.json")
        } else if self.armature.is_some() {
            FileKind::Unsupported("it is DragonBones data, and of 2D formats only Spine's is read")
        } else {
            FileKind::Other
        }
    }
}
