//! A skin set with its atlas: meshes to draw, and the draw list of a posed skeleton.

use std::sync::Arc;

use glam::DVec2;
use rigfarm_files::did_you_mean;
use rigfarm_shot::{self as shot, Clip, Draw, Filter, Filters, Freedom, Page, Pose, Scene, Shape};
use rigfarm_spine::{
    Atlas, AtlasPage, AtlasRegion, Attachment, AttachmentId, AttachmentKind, Blend, BoneId,
    ConstraintKind, Image, Region, SkeletonData, Slot, SlotId, Vertices,
};

use crate::math::{RADIANS, single, unit};
use crate::{RuntimeError, Skeleton, SkinSet};

/// The most influences and triangles in a scene, counting a copy for each linked mesh and each sequence frame.
pub const MAX_SCENE_NUMBERS: usize = 1 << 23;

/// Turns posed skeletons into draw lists over the meshes of a [`Scene`]. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Drawable {
    pub(crate) skin_set: Arc<SkinSet>,
    /// By attachment: its mesh, or its first frame's.
    pub(crate) first_mesh: Arc<[Option<usize>]>,
    /// By mesh.
    attachments: Arc<[AttachmentId]>,
    /// By mesh: its first four vertices in its bone's space, which are a region's corners.
    pub(crate) corners: Arc<[[DVec2; 4]]>,
    /// By slot.
    hidden: Vec<bool>,
}

impl Drawable {
    /// Builds the meshes that a skin set can show. `load_page` is called once for each page that they use.
    ///
    /// # Errors
    /// If the atlas lacks the region of an attachment that the skin set can show, or `load_page` fails.
    pub fn new<E: From<RuntimeError>>(
        skin_set: &Arc<SkinSet>,
        atlas: &Atlas,
        mut load_page: impl FnMut(&AtlasPage) -> Result<Arc<Page>, E>,
    ) -> Result<(Self, Scene), E> {
        let data = &*skin_set.rig.data;
        check_size(skin_set)?;
        skin_set.missing_regions(atlas).next().map_or(Ok(()), Err)?;
        let regions = atlas.by_name();
        let mut scene = bare_scene(skin_set);
        let mut first_mesh = vec![None; data.attachments.len()];
        let mut attachments = Vec::new();
        let mut scene_pages = vec![None; atlas.pages.len()];
        for id in skin_set.attachments() {
            let attachment = &data.attachments[id];
            let bone = data.slots[attachment.slot].bone;
            let first = scene.meshes.len();
            if let AttachmentKind::Clipping(clipping) = &attachment.kind {
                scene
                    .meshes
                    .push(bound_mesh(attachment, bone, &clipping.vertices));
            }
            for region in attachment
                .image()
                .into_iter()
                .flat_map(region_names)
                .map(|name| &regions[&*name])
            {
                let declared = &atlas.pages[region.page];
                let page = match scene_pages[region.page] {
                    Some(page) => page,
                    None => {
                        scene.pages.push(load_page(declared)?);
                        *scene_pages[region.page].insert(scene.pages.len() - 1)
                    }
                };
                let size = declared
                    .size
                    .unwrap_or([scene.pages[page].width(), scene.pages[page].height()]);
                let mesh = textured_mesh(attachment, bone, region, size.map(f64::from));
                scene.meshes.push(shot::Mesh {
                    page: Some(page),
                    repeat: declared.repeat,
                    filters: page_filters(declared),
                    ..mesh
                });
            }
            first_mesh[id] = (scene.meshes.len() > first).then_some(first);
            if let Some(image) = attachment.image() {
                let choices = (first..scene.meshes.len()).map(|mesh| shot::Choice {
                    mesh,
                    placeholder: attachment.placeholder.clone(),
                    frame: image.sequence.map(|_| mesh - first),
                    freedom: match attachment.vertices() {
                        None => Freedom::Free,
                        Some(Vertices::Rigid(_)) => Freedom::Shift,
                        Some(Vertices::Weighted { .. }) => Freedom::Fixed,
                    },
                });
                scene.parts[attachment.slot.0].choices.extend(choices);
            }
            attachments.resize(scene.meshes.len(), id);
        }
        let drawable = Self {
            skin_set: Arc::clone(skin_set),
            first_mesh: first_mesh.into(),
            attachments: attachments.into(),
            corners: scene.meshes.iter().map(first_corners).collect(),
            hidden: vec![false; data.slots.len()],
        };
        Ok((drawable, scene))
    }

    /// The skin set it draws.
    pub fn skin_set(&self) -> &Arc<SkinSet> {
        &self.skin_set
    }

    /// Leaves a slot's image out of draw lists. A clip in it still clips.
    pub fn hide(&mut self, slot: SlotId) {
        self.hidden[slot] = true;
    }

    /// The attachment that one of the scene's meshes was made from.
    pub fn attachment_of(&self, mesh: usize) -> AttachmentId {
        self.attachments[mesh]
    }

    /// Replaces `pose` with the bones and draw list of a skeleton in this drawable's skin set. A draw's part is its slot.
    /// Nothing is allocated once `pose` has grown to size.
    pub fn draw(&self, skeleton: &Skeleton, pose: &mut Pose) {
        let data = &*self.skin_set.rig.data;
        let rules = self.skin_set.rig.rules;
        pose.bones.clear();
        pose.bones.extend(skeleton.matrices());
        pose.draws.clear();
        pose.clips.clear();
        pose.shapes.clear();
        let mut clip = None;
        let mut clip_end = None;
        for &slot in skeleton.draw_order() {
            let state = skeleton.slot(slot);
            let shown = state
                .attachment
                .and_then(|id| Some((&data.attachments[id], self.first_mesh[id]?)));
            let mut shape = || match skeleton.deform(slot) {
                [] => Shape::Rest,
                offsets => {
                    pose.shapes.extend_from_slice(offsets);
                    Shape::Deformed(pose.shapes.len() - offsets.len())
                }
            };
            if let Some((
                Attachment {
                    kind: AttachmentKind::Clipping(clipping),
                    ..
                },
                mesh,
            )) = shown
            {
                if clip.is_none() || (clip_end == Some(slot) && rules.clip_can_end_clip) {
                    clip = Some(pose.clips.len());
                    clip_end = clipping.end;
                    pose.clips.push(Clip {
                        part: slot.0,
                        mesh,
                        shape: shape(),
                        convex: clipping.convex,
                        inverse: clipping.inverse,
                    });
                }
                continue;
            }
            if let Some((attachment, first)) = shown.filter(|_| !self.hidden[slot]) {
                let sequence = attachment.image().and_then(|image| image.sequence);
                let frame = sequence.map_or(0, |frames| {
                    state.frame.unwrap_or(frames.setup).min(frames.count - 1)
                });
                let draw = painted(
                    &data.slots[slot],
                    attachment,
                    first + frame,
                    state.color,
                    state.dark,
                );
                pose.draws.push(Draw {
                    shape: shape(),
                    clip,
                    part: slot.0,
                    ..draw
                });
            }
            clip.take_if(|_| clip_end == Some(slot));
        }
    }
}

fn first_corners(mesh: &shot::Mesh) -> [DVec2; 4] {
    std::array::from_fn(|at| {
        mesh.influences
            .get(at)
            .map_or(DVec2::ZERO, |one| DVec2::from_slice(&one.position))
    })
}

/// How a page is sampled. One with no `filter` line is `Nearest`, as in the official runtimes. Every mipmap filter
/// takes a mean of texels when art is shrunk, so it counts as linear.
pub fn page_filters(page: &AtlasPage) -> Filters {
    let [minify, magnify] = match &page.filter {
        None => [Filter::Nearest; 2],
        Some(names) => names.each_ref().map(|name| {
            if name.eq_ignore_ascii_case("nearest") {
                Filter::Nearest
            } else {
                Filter::Linear
            }
        }),
    };
    Filters { minify, magnify }
}

/// An attachment's mesh at rest, in a slot that has these colours.
#[inline]
fn painted(
    slot: &Slot,
    attachment: &Attachment,
    mesh: usize,
    color: [f64; 4],
    dark: [f64; 3],
) -> Draw {
    Draw {
        tint: std::array::from_fn(|channel| color[channel] * attachment.color[channel]),
        dark: if slot.dark.is_some() { dark } else { [0.0; 3] },
        blend: match slot.blend {
            Blend::Normal => shot::Blend::Normal,
            Blend::Additive => shot::Blend::Additive,
            Blend::Multiply => shot::Blend::Multiply,
            Blend::Screen => shot::Blend::Screen,
        },
        ..Draw::new(attachment.slot.0, mesh)
    }
}

fn region_names(image: &Image) -> impl Iterator<Item = String> + '_ {
    (0..image.frame_count()).map(|frame| image.region_name(frame))
}

/// An error for each attachment, in any skin, that needs a region the atlas lacks.
pub fn missing_regions<'a>(
    data: &'a SkeletonData,
    atlas: &'a Atlas,
) -> impl Iterator<Item = RuntimeError> + 'a {
    lacking_regions(data, data.attachments.iter(), atlas)
}

impl SkinSet {
    /// An error for each attachment that it can show, and that needs a region the atlas lacks.
    pub fn missing_regions<'a>(
        &'a self,
        atlas: &'a Atlas,
    ) -> impl Iterator<Item = RuntimeError> + 'a {
        let data = &*self.rig.data;
        lacking_regions(
            data,
            self.attachments().map(|id| &data.attachments[id]),
            atlas,
        )
    }
}

fn lacking_regions<'a>(
    data: &'a SkeletonData,
    attachments: impl Iterator<Item = &'a Attachment> + 'a,
    atlas: &'a Atlas,
) -> impl Iterator<Item = RuntimeError> + 'a {
    let regions = atlas.by_name();
    attachments.filter_map(move |attachment| {
        let on_a_page = |name: &String| {
            regions
                .get(name)
                .is_some_and(|region| region.page < atlas.pages.len())
        };
        let region = region_names(attachment.image()?).find(|name| !on_a_page(name))?;
        let slot = &data.slots[attachment.slot].name;
        let skin = &data.skins[attachment.skin].name;
        Some(RuntimeError::MissingRegion {
            attachment: format!(
                "attachment {:?} of slot {slot:?} in skin {skin:?}",
                attachment.placeholder
            ),
            hint: did_you_mean(&region, regions.keys().copied()),
            region,
        })
    })
}

fn check_size(skin_set: &SkinSet) -> Result<(), RuntimeError> {
    let numbers = |attachment: &Attachment| {
        let triangles = if let AttachmentKind::Mesh(mesh) = &attachment.kind {
            mesh.geometry.triangles.len()
        } else {
            2
        };
        let influences = attachment.vertices().map_or(0, |vertices| {
            vertices.count().max(vertices.deform_len() / 2)
        });
        (triangles + influences.max(4))
            .saturating_mul(attachment.image().map_or(1, Image::frame_count))
    };
    let total = skin_set
        .attachments()
        .map(|id| numbers(&skin_set.rig.data.attachments[id]))
        .fold(0, usize::saturating_add);
    if total <= MAX_SCENE_NUMBERS {
        Ok(())
    } else {
        Err(RuntimeError::TooLarge)
    }
}

/// Bones and parts, with no meshes yet.
fn bare_scene(skin_set: &SkinSet) -> Scene {
    let data = &*skin_set.rig.data;
    let bone = |bone: &rigfarm_spine::Bone| shot::Bone {
        name: bone.name.clone(),
        parent: bone.parent.map(|id| id.0),
        ..shot::Bone::default()
    };
    let mut bones: Vec<shot::Bone> = data.bones.iter().map(bone).collect();
    for (constraint, _) in data
        .constraints
        .iter()
        .zip(&skin_set.active_constraints)
        .filter(|(_, active)| **active)
    {
        let slid = if let ConstraintKind::Slider(slider) = &constraint.kind {
            skin_set.rig.keyed_bones(slider.animation)
        } else {
            Vec::new()
        };
        for &bone in constraint.kind.bones().iter().chain(&slid) {
            bones[bone].is_sprung |= matches!(constraint.kind, ConstraintKind::Physics(_));
            bones[bone]
                .driver
                .get_or_insert_with(|| constraint.name.clone());
        }
        for bone in followed_bones(skin_set, &constraint.kind) {
            bones[bone]
                .steers
                .get_or_insert_with(|| constraint.name.clone());
        }
    }
    let part = |slot: &Slot| shot::Part {
        name: slot.name.clone(),
        bone: slot.bone.0,
        choices: Vec::new(),
    };
    let parts = data.slots.iter().map(part).collect();
    Scene {
        bones,
        parts,
        ..Scene::default()
    }
}

/// The bones that a constraint reads.
fn followed_bones(skin_set: &SkinSet, constraint: &ConstraintKind) -> Vec<BoneId> {
    let data = &*skin_set.rig.data;
    match constraint {
        ConstraintKind::Ik(ik) => vec![ik.target],
        ConstraintKind::Transform(transform) => vec![transform.source],
        ConstraintKind::Physics(_) => Vec::new(),
        ConstraintKind::Slider(slider) => slider.driver.iter().map(|driver| driver.bone).collect(),
        ConstraintKind::Path(path) => {
            let shapes = skin_set
                .attachments()
                .map(|id| &data.attachments[id])
                .filter(|one| one.slot == path.slot);
            let bones_of = |vertices: &Vertices| match vertices {
                Vertices::Rigid(_) => vec![data.slots[path.slot].bone],
                Vertices::Weighted { influences, .. } => {
                    influences.iter().map(|one| one.bone).collect()
                }
            };
            shapes
                .filter_map(Attachment::vertices)
                .flat_map(bones_of)
                .collect()
        }
    }
}

fn influence(bone: BoneId, [x, y]: [f64; 2], weight: f64) -> shot::Influence {
    shot::Influence {
        bone: bone.0 as u32,
        weight: weight as f32,
        position: [x, y, 0.0],
    }
}

fn rigid_mesh(
    attachment: &Attachment,
    bone: BoneId,
    positions: impl Iterator<Item = [f64; 2]>,
) -> shot::Mesh {
    let influences: Vec<_> = positions
        .map(|position| influence(bone, position, 1.0))
        .collect();
    let starts = (0..=influences.len() as u32).collect();
    shot::Mesh {
        name: attachment.name.clone(),
        starts,
        influences,
        ..shot::Mesh::default()
    }
}

fn bound_mesh(attachment: &Attachment, bone: BoneId, vertices: &Vertices) -> shot::Mesh {
    match vertices {
        Vertices::Rigid(positions) => rigid_mesh(
            attachment,
            bone,
            positions.iter().map(|position| position.map(single)),
        ),
        Vertices::Weighted { starts, influences } => shot::Mesh {
            name: attachment.name.clone(),
            starts: starts.clone(),
            influences: influences
                .iter()
                .map(|one| influence(one.bone, one.position.map(single), one.weight))
                .collect(),
            ..shot::Mesh::default()
        },
    }
}

fn textured_mesh(
    attachment: &Attachment,
    bone: BoneId,
    region: &AtlasRegion,
    [width, height]: [f64; 2],
) -> shot::Mesh {
    let uv = |[x, y]: [f64; 2]| [(x / width) as f32, (y / height) as f32];
    match &attachment.kind {
        AttachmentKind::Mesh(rigfarm_spine::Mesh { geometry, .. }) => shot::Mesh {
            uvs: geometry
                .uvs
                .iter()
                .map(|&fraction| uv(region.mesh_position(fraction)))
                .collect(),
            triangles: geometry.triangles.clone(),
            ..bound_mesh(attachment, bone, &geometry.vertices)
        },
        AttachmentKind::Region(rectangle) => {
            let [offset, size, original] = [region.offset, region.size, region.original]
                .map(|pair| DVec2::from(pair.map(f64::from)));
            // A wholly transparent image is trimmed to nothing.
            let original = original.max(DVec2::ONE);
            let corners = region_corners(rectangle, offset / original, (offset + size) / original);
            // Official runtimes honour no other turn for a region attachment.
            let degrees = if region.degrees == 90 { 90 } else { 0 };
            let packed = AtlasRegion {
                degrees,
                position: region.position,
                size: region.size,
                ..AtlasRegion::default()
            };
            shot::Mesh {
                uvs: [[0.0, size.y], [0.0, 0.0], [size.x, 0.0], [size.x, size.y]]
                    .map(|at| uv(packed.page_position(at)))
                    .into(),
                triangles: vec![[0, 1, 2], [2, 3, 0]],
                ..rigid_mesh(attachment, bone, corners.into_iter().map(Into::into))
            }
        }
        _ => shot::Mesh::default(),
    }
}

/// In the bone's space, clockwise from the bottom left: the part of a region between two fractions of its image.
pub(crate) fn region_corners(region: &Region, low: DVec2, high: DVec2) -> [DVec2; 4] {
    let size = DVec2::new(
        region.width * region.scale_x,
        region.height * region.scale_y,
    );
    let turned = unit(region.rotation * RADIANS);
    let centre = DVec2::new(region.x, region.y);
    [low, low.with_y(high.y), high, high.with_y(low.y)]
        .map(|corner| turned.rotate((corner - 0.5) * size) + centre)
}
