//! Which nodes a scene holds.

use crate::error::{GltfError, Problem, entry};
use crate::model::{Body, Model};
use crate::node::unique_names;

impl Body {
    /// By node. A file without scenes shows every node.
    pub fn shown_in(&self, scene: usize) -> Result<Vec<bool>, Problem> {
        let scenes = &self.container.document.scenes;
        let mut shown = vec![scenes.is_empty(); self.nodes.len()];
        if scenes.is_empty() {
            return Ok(shown);
        }
        for &root in &entry(scenes, scene, "scenes", "scene")?.nodes {
            entry(&self.nodes, root, "nodes", format_args!("scenes[{scene}]"))?;
            shown[root] = true;
        }
        for &node in &self.order {
            shown[node] |= self.nodes[node].parent.is_some_and(|parent| shown[parent]);
        }
        Ok(shown)
    }
}

impl Model {
    /// The names of its scenes. One that has none is `scene_N`.
    pub fn scenes(&self) -> Vec<String> {
        let scenes = self.body.container.document.scenes.iter();
        unique_names(scenes.map(|scene| scene.name.as_deref()), "scene")
    }

    /// Index of the scene that is drawn.
    pub fn scene(&self) -> usize {
        self.scene
    }

    /// It, with another scene drawn.
    pub fn in_scene(&self, scene: usize) -> Result<Self, GltfError> {
        let shown = self.body.shown_in(scene);
        Ok(Self {
            scene,
            shown: shown.map_err(|problem| problem.at(self.path()))?.into(),
            ..self.clone()
        })
    }
}
