//! What a model holds, for `rigfarm info`.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::Model;
use crate::wording::listed;

/// What a glTF file holds. No image is read to make it.
#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Inventory {
    /// Always `rigfarm-info3d/1`.
    spec: &'static str,
    /// The program that wrote the file.
    generator: Option<String>,
    /// Their names, in the file's order.
    scenes: Vec<String>,
    /// All nodes, whichever scene holds them.
    nodes: usize,
    /// Names of the nodes that some skin uses, in the file's order.
    joints: Vec<String>,
    skins: usize,
    meshes: Vec<MeshFacts>,
    materials: usize,
    images: usize,
    animations: Vec<AnimationFacts>,
    /// All that the file uses, required or not.
    extensions: Vec<String>,
    /// What was mended or left out on reading.
    warnings: Vec<String>,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct MeshFacts {
    name: String,
    /// The nodes that show it.
    nodes: Vec<String>,
    primitives: usize,
    vertices: usize,
    triangles: usize,
    morph_targets: usize,
}

#[derive(Debug, JsonSchema, Serialize)]
struct AnimationFacts {
    name: String,
    /// In seconds.
    duration: f64,
    channels: usize,
}

impl Model {
    /// Counts and names of what the file holds.
    pub fn inventory(&self) -> Inventory {
        let body = &self.body;
        let document = &self.body.container.document;
        let joints: BTreeSet<usize> = body
            .skins
            .iter()
            .flat_map(|skin| skin.joints.iter().copied())
            .collect();
        let mut holders = vec![Vec::new(); body.meshes.len()];
        for node in &body.nodes {
            if let Some(mesh) = node.mesh {
                holders[mesh].push(node.name.clone());
            }
        }
        let meshes = body
            .meshes
            .iter()
            .zip(holders)
            .map(|(mesh, nodes)| MeshFacts {
                name: mesh.name.clone(),
                nodes,
                primitives: mesh.primitives.len(),
                vertices: mesh
                    .primitives
                    .iter()
                    .map(|primitive| primitive.positions.len())
                    .sum(),
                triangles: mesh
                    .primitives
                    .iter()
                    .map(|primitive| primitive.triangles.len())
                    .sum(),
                morph_targets: mesh.targets,
            });
        let animations = self.animations().iter().map(|animation| AnimationFacts {
            name: animation.name.clone(),
            duration: animation.duration(),
            channels: animation.channels.len(),
        });
        let mut warnings = self.warnings().to_vec();
        if self.drawn().next().is_none() && !body.is_bare {
            warnings.push("the scene has no triangles, so nothing is drawn".to_owned());
        }
        Inventory {
            spec: "rigfarm-info3d/1",
            generator: document.asset.generator.clone(),
            scenes: self.scenes(),
            nodes: body.nodes.len(),
            joints: joints
                .into_iter()
                .map(|joint| body.nodes[joint].name.clone())
                .collect(),
            skins: body.skins.len(),
            meshes: meshes.collect(),
            materials: document.materials.len(),
            images: document.images.len(),
            animations: animations.collect(),
            extensions: document.extensions_used.clone(),
            warnings,
        }
    }
}

impl fmt::Display for Inventory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "format      glTF 2.0{}",
            self.generator
                .as_ref()
                .map_or(String::new(), |by| format!(", by {by}"))
        )?;
        if self.scenes.len() > 1 {
            writeln!(f, "scenes      {}", self.scenes.join(", "))?;
        }
        writeln!(f, "nodes       {}", self.nodes)?;
        writeln!(
            f,
            "skins       {} (joints: {})",
            self.skins,
            self.joints.len()
        )?;
        writeln!(
            f,
            "materials   {} (images: {})",
            self.materials, self.images
        )?;
        if !self.extensions.is_empty() {
            writeln!(f, "extensions  {}", self.extensions.join(", "))?;
        }
        writeln!(f, "meshes      {}", self.meshes.len())?;
        for MeshFacts {
            name,
            nodes,
            vertices,
            triangles,
            morph_targets,
            ..
        } in &self.meshes
        {
            let morphs = if *morph_targets > 0 {
                format!(", {morph_targets} morph targets")
            } else {
                String::new()
            };
            let held = match &nodes[..] {
                [] => String::new(),
                [node] if node == name => String::new(),
                _ => format!("; on {}", listed(nodes)),
            };
            writeln!(
                f,
                "  {name}: {vertices} vertices, {triangles} triangles{morphs}{held}"
            )?;
        }
        writeln!(f, "animations  {}", self.animations.len())?;
        let width = self
            .animations
            .iter()
            .map(|animation| animation.name.chars().count())
            .max()
            .unwrap_or(0)
            .min(60);
        for (
            index,
            AnimationFacts {
                name,
                duration,
                channels,
            },
        ) in self.animations.iter().enumerate()
        {
            writeln!(
                f,
                "  {index:>3}  {name:width$}  {duration:7.3} s  {channels} channels"
            )?;
        }
        self.warnings
            .iter()
            .try_for_each(|warning| writeln!(f, "warning: {warning}"))
    }
}
