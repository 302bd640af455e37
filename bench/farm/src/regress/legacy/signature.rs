//! `slots.json`: hashes of what each slot does in an animation, which are all that version 1 kept of the rig.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::OnceLock;

use rigfarm_files::{FileError, read_bytes};
use rigfarm_open::Opened;
use rigfarm_render::RenderError;
use rigfarm_render::frames::{Poses, Take};
use rigfarm_shot::{Mesh, Page};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::digest::{Digest, Fields};
use crate::regress::cause::{Cause, Kind};

/// Positions are hashed in steps of this share of a pixel, which is the rasteriser's own step.
const STEPS_A_PIXEL: f64 = 256.0;

spec_tag!(SignatureSpec, "rigfarm-slots/1");

/// `slots.json`: hashes of what each slot does in one accepted animation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Signature {
    /// The format.
    spec: SignatureSpec,
    /// Each slot that is ever drawn, in the rig's order.
    slots: Vec<Slot>,
    /// A hash of each page's texels, by the name of its file.
    pages: BTreeMap<String, Digest>,
}

/// Hashes over all frames of one slot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Slot {
    name: String,
    /// Which attachment it shows.
    attachment: Digest,
    /// Where its vertices are.
    position: Digest,
    /// Its tint, alpha and blend mode.
    color: Digest,
    /// The texels of its attachments.
    art: Digest,
    /// The outline that clips it.
    clip: Digest,
    /// The slot drawn before it.
    order: Digest,
}

/// Makes the signatures of one rig in one skin, and hashes each mesh's texels once.
pub(crate) struct Signer<'a> {
    opened: &'a Opened,
    art: Vec<OnceLock<Digest>>,
}

#[derive(Default)]
struct Trace {
    attachment: Fields,
    position: Fields,
    color: Fields,
    clip: Fields,
    order: Fields,
    meshes: BTreeSet<usize>,
}

impl<'a> Signer<'a> {
    pub fn new(opened: &'a Opened) -> Self {
        Self {
            opened,
            art: vec![OnceLock::new(); opened.shot.scene().meshes.len()],
        }
    }

    /// The signature of a take's first frames.
    pub fn sign(&self, take: &Take, frames: usize) -> Result<Signature, RenderError> {
        let shot = &self.opened.shot;
        let projection = take.camera.projection();
        let scene = shot.scene();
        let mut poses = Poses::new(shot, take.animation, take.fps, 0.0)?;
        let mut traces = BTreeMap::<usize, Trace>::new();
        for index in 0..frames {
            let pose = poses.at(index);
            let mut beneath = "";
            let outline = |mesh: usize, shape| -> Vec<u8> {
                let places = pose
                    .world_vertices(&scene.meshes[mesh], shape)
                    .flat_map(|at| projection.point(at));
                places
                    .flat_map(|value| ((value * STEPS_A_PIXEL).round() as i32).to_le_bytes())
                    .collect()
            };
            for draw in &pose.draws {
                let trace = traces.entry(draw.part).or_default();
                let mesh = &scene.meshes[draw.mesh];
                let levels = draw
                    .tint
                    .iter()
                    .chain(&draw.dark)
                    .map(|value| (value * 255.0).round() as u8);
                trace
                    .attachment
                    .add((index as u64).to_le_bytes())
                    .add(&mesh.name);
                trace.position.add(outline(draw.mesh, draw.shape));
                trace
                    .color
                    .add(levels.chain([draw.blend as u8]).collect::<Vec<u8>>());
                trace.clip.add(draw.clip.map_or(Vec::new(), |at| {
                    outline(pose.clips[at].mesh, pose.clips[at].shape)
                }));
                trace.order.add(std::mem::replace(
                    &mut beneath,
                    &scene.parts[draw.part].name,
                ));
                trace.meshes.insert(draw.mesh);
            }
        }
        let slot = |(&part, trace): (&usize, &Trace)| Slot {
            name: scene.parts[part].name.clone(),
            attachment: trace.attachment.finish(),
            position: trace.position.finish(),
            color: trace.color.finish(),
            art: trace
                .meshes
                .iter()
                .map(|&mesh| self.art(mesh))
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect(),
            clip: trace.clip.finish(),
            order: trace.order.finish(),
        };
        Ok(Signature {
            spec: SignatureSpec::Current,
            slots: traces.iter().map(slot).collect(),
            pages: self.pages(),
        })
    }

    fn art(&self, index: usize) -> Digest {
        let scene = self.opened.shot.scene();
        let mesh = &scene.meshes[index];
        *self.art[index].get_or_init(|| {
            mesh.page
                .map(|page| texels_under(mesh, &scene.pages[page]))
                .unwrap_or_default()
        })
    }

    /// A glTF model's images need have no files, and go by their numbers.
    fn pages(&self) -> BTreeMap<String, Digest> {
        let pages = &self.opened.shot.scene().pages;
        let files = Vec::from_iter(self.opened.files_as(rigfarm_open::Role::Art));
        let file_name = |at: usize| {
            files
                .get(at)
                .filter(|_| files.len() == pages.len())?
                .path
                .file_name()
        };
        let name = |at| {
            file_name(at).map_or_else(
                || format!("image {at}"),
                |name| name.to_string_lossy().into_owned(),
            )
        };
        pages
            .iter()
            .enumerate()
            .map(|(at, page)| (name(at), Digest::from_iter([page.digest()])))
            .collect()
    }
}

/// The texels in the box about a mesh's UVs.
fn texels_under(mesh: &Mesh, page: &Page) -> Digest {
    let span = |axis: usize, side: u32| {
        let places = || {
            mesh.uvs.iter().map(|uv| {
                (f64::from(uv[axis]) * f64::from(side))
                    .round()
                    .clamp(0.0, side.into()) as usize
            })
        };
        let wraps = mesh.repeat[axis] && mesh.uvs.iter().any(|uv| !(0.0..=1.0).contains(&uv[axis]));
        let start = places().min().unwrap_or(0).min(side as usize - 1);
        if wraps {
            0..side as usize
        } else {
            start..places().max().unwrap_or(0).max(start + 1)
        }
    };
    let columns = span(0, page.width());
    let rows = span(1, page.height());
    rows.map(|row| page.texels()[row * page.width() as usize..][columns.clone()].as_flattened())
        .collect()
}

impl Signature {
    /// `None` if it is lost or damaged, which costs only the causes. One that can still be fetched is an error.
    pub fn read(path: &Path) -> Result<Option<Self>, FileError> {
        match read_bytes(path) {
            Ok(bytes) => Ok(serde_json::from_slice(&bytes).ok()),
            Err(error @ FileError::LfsPointer(_)) => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// What differs from an earlier signature of as many frames.
    pub fn causes_since(&self, old: &Self) -> Vec<Cause> {
        let mut earlier: BTreeMap<&str, &Slot> = old
            .slots
            .iter()
            .map(|slot| (slot.name.as_str(), slot))
            .collect();
        let pages: Vec<String> = self
            .pages
            .iter()
            .filter(|&(name, digest)| old.pages.get(name) != Some(digest))
            .map(|(name, _)| name.clone())
            .collect();
        let mut slots = BTreeMap::<Kind, Vec<String>>::new();
        for new in &self.slots {
            let kinds = match earlier.remove(new.name.as_str()) {
                None => vec![(Kind::Added, true)],
                // Another attachment has other vertices and texels too, which is no news.
                Some(old) if old.attachment != new.attachment => vec![(Kind::Attachment, true)],
                Some(old) => vec![
                    (Kind::Moved, old.position != new.position),
                    (Kind::Tint, old.color != new.color),
                    (
                        if pages.is_empty() {
                            Kind::Region
                        } else {
                            Kind::Page
                        },
                        old.art != new.art,
                    ),
                    (Kind::Clip, old.clip != new.clip),
                    (Kind::Order, old.order != new.order),
                ],
            };
            for (kind, _) in kinds.into_iter().filter(|&(_, differs)| differs) {
                slots.entry(kind).or_default().push(new.name.clone());
            }
        }
        for name in earlier.into_keys() {
            slots
                .entry(Kind::Removed)
                .or_default()
                .push(name.to_owned());
        }
        if slots.keys().any(|&kind| kind <= Kind::Attachment) {
            // A slot that comes or goes changes what its neighbour lies on.
            slots.remove(&Kind::Order);
        }
        if slots.is_empty() && !pages.is_empty() {
            // The filter reaches one texel beyond a region.
            slots.insert(Kind::Page, Vec::new());
        }
        let cause = |(kind, slots)| Cause {
            kind,
            slots,
            pages: if kind == Kind::Page {
                pages.clone()
            } else {
                Vec::new()
            },
        };
        slots.into_iter().map(cause).collect()
    }
}
