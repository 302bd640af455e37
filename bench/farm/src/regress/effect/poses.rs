//! What differs between two poses' lists of draws, slot by slot.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::OnceLock;

use rigfarm_shot::{Draw, Mesh, Pose, Scene, Space};

use crate::regress::cause::Kind;

/// The two sides' scenes, with their parts paired by name.
pub(super) struct Scenes<'a> {
    pub old: &'a Scene,
    pub new: &'a Scene,
    /// For each old part, the new one of its name.
    new_parts: Vec<Option<usize>>,
    /// For each mesh of a solid scene, how its surface differs from its counterpart's.
    surfaces: Vec<OnceLock<Option<Kind>>>,
}

/// What the poses of an animation show.
#[derive(Default)]
pub(super) struct Tally {
    /// The slots that differ in each way.
    pub slots: BTreeMap<Kind, Vec<String>>,
    /// The part and the mesh of each draw of the new side.
    pub drawn: BTreeSet<(usize, usize)>,
}

impl Tally {
    pub fn note(&mut self, kind: Kind, slot: &str) {
        let slots = self.slots.entry(kind).or_default();
        if !slots.iter().any(|known| known == slot) {
            slots.push(slot.to_owned());
        }
    }

    pub fn names(&self, slot: &str) -> bool {
        self.slots.values().flatten().any(|known| known == slot)
    }
}

impl<'a> Scenes<'a> {
    pub fn new(old: &'a Scene, new: &'a Scene) -> Self {
        let by_name: HashMap<&str, usize> = new
            .parts
            .iter()
            .enumerate()
            .map(|(at, part)| (&*part.name, at))
            .collect();
        Self {
            old,
            new,
            new_parts: old
                .parts
                .iter()
                .map(|part| by_name.get(&*part.name).copied())
                .collect(),
            surfaces: vec![OnceLock::new(); new.meshes.len()],
        }
    }

    /// For each new draw, the index of the old one that it stands for: the next of the same part.
    pub fn counterparts(&self, old: &Pose, new: &Pose) -> Vec<Option<usize>> {
        let mut waiting = vec![Vec::new(); self.new.parts.len()];
        for (at, draw) in old.draws.iter().enumerate().rev() {
            if let Some(part) = self.new_parts[draw.part] {
                waiting[part].push(at);
            }
        }
        new.draws
            .iter()
            .map(|draw| waiting[draw.part].pop())
            .collect()
    }

    pub fn compare(&self, old: &Pose, new: &Pose, tally: &mut Tally) {
        let counterparts = self.counterparts(old, new);
        let mut is_kept = vec![false; old.draws.len()];
        counterparts
            .iter()
            .flatten()
            .for_each(|&at| is_kept[at] = true);
        let mut old_order = (0..old.draws.len()).filter(|&at| is_kept[at]);
        for (draw, counterpart) in new.draws.iter().zip(counterparts) {
            let slot = &self.new.parts[draw.part].name;
            tally.drawn.insert((draw.part, draw.mesh));
            let Some(at) = counterpart else {
                tally.note(Kind::Added, slot);
                continue;
            };
            if old_order.next() != Some(at) {
                tally.note(Kind::Order, slot);
            }
            for kind in self.differences((old, &old.draws[at]), (new, draw)) {
                tally.note(kind, slot);
            }
        }
        for (draw, _) in old
            .draws
            .iter()
            .zip(is_kept)
            .filter(|(_, is_kept)| !is_kept)
        {
            tally.note(Kind::Removed, &self.old.parts[draw.part].name);
        }
    }

    fn differences(
        &self,
        (old_pose, old): (&Pose, &Draw),
        (new_pose, new): (&Pose, &Draw),
    ) -> Vec<Kind> {
        let old_mesh = &self.old.meshes[old.mesh];
        let new_mesh = &self.new.meshes[new.mesh];
        if old_mesh.name != new_mesh.name || old_mesh.vertex_count() != new_mesh.vertex_count() {
            return vec![Kind::Attachment];
        }
        let mut kinds = Vec::new();
        if colour(old) != colour(new) {
            kinds.push(Kind::Tint);
        }
        if outline(self.old, old_pose, old) != outline(self.new, new_pose, new) {
            kinds.push(Kind::Clip);
        }
        // A flat mesh has other UVs on another page after any repack, so there only the data can tell.
        if self.new.space == Space::Solid {
            kinds.extend(*self.surfaces[new.mesh].get_or_init(|| self.surface(old_mesh, new_mesh)));
        }
        kinds
    }

    fn surface(&self, old: &Mesh, new: &Mesh) -> Option<Kind> {
        let old_page = old.page.map(|page| self.old.pages[page].digest());
        let new_page = new.page.map(|page| self.new.pages[page].digest());
        if old_page != new_page {
            Some(Kind::Page)
        } else if old.colors != new.colors || old.opacity != new.opacity {
            Some(Kind::Tint)
        } else {
            let is_same = old.uvs == new.uvs
                && old.repeat == new.repeat
                && old.triangles == new.triangles
                && old.normals == new.normals
                && old.cull == new.cull;
            (!is_same).then_some(Kind::Region)
        }
    }
}

/// In the levels that are drawn.
fn colour(draw: &Draw) -> ([u8; 4], [u8; 3], rigfarm_shot::Blend) {
    let level = |value: f64| (value * 255.0).round() as u8;
    (draw.tint.map(level), draw.dark.map(level), draw.blend)
}

/// What clips a draw: whether it is convex and inverse, and its corners in hundredths of a unit.
fn outline(scene: &Scene, pose: &Pose, draw: &Draw) -> Option<(bool, bool, Vec<i64>)> {
    let clip = pose.clips[draw.clip?];
    let places = pose
        .world_vertices(&scene.meshes[clip.mesh], clip.shape)
        .flatten();
    let corners = places.map(|value| (value * 100.0).round() as i64).collect();
    Some((clip.convex, clip.inverse, corners))
}
