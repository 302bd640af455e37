//! Which mesh of the new Shot each of the old can be measured against, vertex by vertex.

use std::collections::{BTreeSet, HashMap};

use glam::DVec3;
use rigfarm_shot::{Mesh, Pose, Shape, Shot, Space};

/// A mesh's probes are its outermost vertices, both ways along each of these.
const PROBE_AXES: [[f64; 3]; 7] = [
    [1.0, 0.0, 0.0],
    [0.0, 1.0, 0.0],
    [0.0, 0.0, 1.0],
    [1.0, 1.0, 1.0],
    [1.0, 1.0, -1.0],
    [1.0, -1.0, 1.0],
    [-1.0, 1.0, 1.0],
];

pub struct Twin {
    /// Its index in the new scene.
    pub mesh: usize,
    /// Set for a solid mesh that is bound alike on both sides.
    pub shortcut: Option<Shortcut>,
}

pub struct Shortcut {
    /// The old and new index of each bone that it follows.
    pub bones: Vec<[usize; 2]>,
    pub probes: Vec<usize>,
}

/// By old mesh. `partners` gives each old bone's new index.
pub fn twins(old: &Shot, new: &Shot, partners: &[Option<usize>]) -> Vec<Option<Twin>> {
    let new_meshes: HashMap<MeshName, usize> = mesh_names(new).into_iter().zip(0..).collect();
    let setup = old.source().setup();
    let is_solid = old.scene().space == Space::Solid;
    let twin = |(before, name): (&Mesh, MeshName)| {
        let mesh = *new_meshes.get(&name)?;
        let now = &new.scene().meshes[mesh];
        if before.vertex_count() != now.vertex_count() || before.triangles != now.triangles {
            return None;
        }
        let shortcut = is_solid
            .then(|| Shortcut::new([before, now], partners, &setup))
            .flatten();
        Some(Twin { mesh, shortcut })
    };
    old.scene()
        .meshes
        .iter()
        .zip(mesh_names(old))
        .map(twin)
        .collect()
}

impl Shortcut {
    fn new([old, new]: [&Mesh; 2], partners: &[Option<usize>], setup: &Pose) -> Option<Self> {
        let is_bound_alike = old.starts == new.starts
            && old
                .influences
                .iter()
                .zip(&new.influences)
                .all(|(old, new)| {
                    partners[old.bone as usize] == Some(new.bone as usize)
                        && old.weight == new.weight
                        && old.position == new.position
                });
        if !is_bound_alike
            || !old
                .morphs
                .iter()
                .map(|one| &one.positions)
                .eq(new.morphs.iter().map(|one| &one.positions))
        {
            return None;
        }
        let both = old.influences.iter().zip(&new.influences);
        let bones: BTreeSet<[usize; 2]> = both
            .map(|(old, new)| [old.bone as usize, new.bone as usize])
            .collect();
        let places: Vec<DVec3> = setup
            .world_vertices(old, Shape::Rest)
            .map(DVec3::from)
            .collect();
        let mut probes = BTreeSet::new();
        for axis in PROBE_AXES.map(DVec3::from) {
            let by_reach =
                |a: &usize, b: &usize| places[*a].dot(axis).total_cmp(&places[*b].dot(axis));
            probes.extend((0..places.len()).min_by(by_reach));
            probes.extend((0..places.len()).max_by(by_reach));
        }
        Some(Self {
            bones: bones.into_iter().collect(),
            probes: probes.into_iter().collect(),
        })
    }
}

/// A mesh's part, its own name, and how many before it have both.
type MeshName<'a> = (&'a str, &'a str, usize);

fn mesh_names(shot: &Shot) -> Vec<MeshName<'_>> {
    let scene = shot.scene();
    let mut owners = vec![None; scene.meshes.len()];
    for part in &scene.parts {
        part.choices
            .iter()
            .for_each(|choice| owners[choice.mesh] = Some(&*part.name));
    }
    for draw in &shot.source().setup().draws {
        owners[draw.mesh] = Some(&*scene.parts[draw.part].name);
    }
    let mut counts = HashMap::<(&str, &str), usize>::new();
    // A clip's outline is no choice, and takes the part of the mesh before it.
    let mut part = "";
    let mut names = Vec::new();
    for (mesh, owner) in scene.meshes.iter().zip(owners) {
        part = owner.unwrap_or(part);
        let count = counts.entry((part, &mesh.name)).or_default();
        names.push((part, &*mesh.name, *count));
        *count += 1;
    }
    names
}
