//! The node tree.

use std::collections::BTreeSet;

use glam::{DAffine3, DMat4, DQuat, DVec3};

use crate::document::{self, Document};
use crate::error::{Problem, entry, within};
use crate::limits;

/// A node's place in its parent's space: scaled, then rotated, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In the parent's units.
    pub translation: DVec3,
    /// Of unit length.
    pub rotation: DQuat,
    /// Along the node's own axes.
    pub scale: DVec3,
}

impl Transform {
    /// The map from the node's space to its parent's.
    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// One node of the file.
#[derive(Clone, Debug)]
pub struct Node {
    /// Unique in the file: an unnamed node is `node_N`, and a repeated name gains `~2`, `~3` and so on.
    pub name: String,
    /// Index of the parent node.
    pub parent: Option<usize>,
    /// Where it is when nothing animates it.
    pub rest: Transform,
    /// The rest transform as written, which a zero scale would not survive being taken apart.
    pub(crate) rest_matrix: DAffine3,
    pub(crate) mesh: Option<usize>,
    pub(crate) skin: Option<usize>,
}

/// The nodes, and their indices with every parent before its children.
pub(crate) fn read_nodes(document: &Document) -> Result<(Vec<Node>, Vec<usize>), Problem> {
    within("nodes", document.nodes.len(), limits::NODES)?;
    let names = unique_names(
        document.nodes.iter().map(|node| node.name.as_deref()),
        "node",
    );
    let mut nodes = Vec::new();
    for (index, (node, name)) in document.nodes.iter().zip(names).enumerate() {
        let object = format!("nodes[{index}]");
        node.mesh
            .map(|mesh| entry(&document.meshes, mesh, "meshes", &object))
            .transpose()?;
        node.skin
            .map(|skin| entry(&document.skins, skin, "skins", &object))
            .transpose()?;
        let (rest, rest_matrix) = rest_of(node);
        nodes.push(Node {
            name,
            parent: None,
            rest,
            rest_matrix,
            mesh: node.mesh,
            skin: node.skin,
        });
    }
    for (index, node) in document.nodes.iter().enumerate() {
        for &child in &node.children {
            entry(
                &nodes,
                child,
                "nodes",
                format_args!("nodes[{index}].children"),
            )?;
            if let Some(other) = nodes[child].parent.replace(index) {
                let rule = format!(
                    "it is a child of both nodes[{other}] and nodes[{index}]; a node has one parent"
                );
                return Err(Problem::invalid(format!("nodes[{child}]"), rule));
            }
        }
    }
    let mut order: Vec<usize> = (0..nodes.len())
        .filter(|&index| nodes[index].parent.is_none())
        .collect();
    let mut next = 0;
    while let Some(&index) = order.get(next) {
        order.extend(&document.nodes[index].children);
        next += 1;
    }
    if order.len() < nodes.len() {
        let reached: BTreeSet<usize> = order.into_iter().collect();
        let lost = (0..nodes.len())
            .find(|index| !reached.contains(index))
            .unwrap_or_default();
        return Err(Problem::invalid(
            format!("nodes[{lost}]"),
            "its parents form a cycle",
        ));
    }
    Ok((nodes, order))
}

fn rest_of(node: &document::Node) -> (Transform, DAffine3) {
    if let Some(columns) = &node.matrix {
        let matrix = DAffine3::from_mat4(DMat4::from_cols_array(columns));
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        return (
            Transform {
                translation,
                rotation: unit(rotation),
                scale,
            },
            matrix,
        );
    }
    let rest = Transform {
        translation: node.translation.map_or(DVec3::ZERO, DVec3::from),
        rotation: node.rotation.map_or(DQuat::IDENTITY, |rotation| {
            unit(DQuat::from_array(rotation))
        }),
        scale: node.scale.map_or(DVec3::ONE, DVec3::from),
    };
    (rest, rest.matrix())
}

/// The rotation at unit length; no rotation at all if it has no length.
pub(crate) fn unit(rotation: DQuat) -> DQuat {
    Some(rotation / rotation.length())
        .filter(|unit| unit.is_finite())
        .unwrap_or(DQuat::IDENTITY)
}

/// glTF names are optional and may repeat. The first bearer of a name keeps it.
pub(crate) fn unique_names<'a>(
    names: impl Iterator<Item = Option<&'a str>>,
    kind: &str,
) -> Vec<String> {
    let names: Vec<Option<&str>> = names
        .map(|name| name.filter(|name| !name.is_empty()))
        .collect();
    let authored: BTreeSet<&str> = names.iter().flatten().copied().collect();
    let mut copies = std::collections::BTreeMap::<String, usize>::new();
    let rename = |(index, name): (usize, &Option<&str>)| {
        let stem = name.map_or_else(|| format!("{kind}_{index}"), str::to_owned);
        let copy = copies.entry(stem.clone()).or_default();
        if *copy == 0 && (name.is_some() || !authored.contains(stem.as_str())) {
            *copy = 1;
            return stem;
        }
        loop {
            *copy = (*copy + 1).max(2);
            let candidate = format!("{stem}~{copy}");
            if !authored.contains(candidate.as_str()) {
                return candidate;
            }
        }
    };
    names.iter().enumerate().map(rename).collect()
}
