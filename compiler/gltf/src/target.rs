//! What a channel drives, whether it names a node or has a `KHR_animation_pointer`.

use crate::animation::Property;
use crate::document::{self, Document};
use crate::error::{Problem, entry};

/// One property of some nodes.
pub(crate) struct Target {
    /// Several, for the weights of a mesh that several nodes show.
    pub nodes: Vec<usize>,
    pub property: Property,
    /// The morph target, if only one weight is driven.
    pub morph: Option<usize>,
}

impl Target {
    /// `None` for what is not played, such as a material's colour.
    pub fn read(
        written: &document::Target,
        document: &Document,
        object: &str,
    ) -> Result<Option<Self>, Problem> {
        let target = match (written.pointer(), written.node) {
            (Some(pointer), _) => Self::pointed_at(pointer, document),
            (None, Some(node)) => Some(Self::of_path(node, &written.path, object)?),
            (None, None) => None,
        };
        for &node in target.iter().flat_map(|target| &target.nodes) {
            entry(&document.nodes, node, "nodes", object)?;
        }
        Ok(target)
    }

    fn of_path(node: usize, path: &str, object: &str) -> Result<Self, Problem> {
        let property = property_named(path).ok_or_else(|| {
            let rule = format!("its path is {path:?}, not translation, rotation, scale or weights");
            Problem::invalid(object, rule)
        })?;
        Ok(Self {
            nodes: vec![node],
            property,
            morph: None,
        })
    }

    fn pointed_at(pointer: &str, document: &Document) -> Option<Self> {
        let steps = Vec::from_iter(pointer.split('/'));
        let (list, index, path, morph) = match steps[..] {
            ["", list, index, path] => (list, index, path, None),
            ["", list, index, "weights", morph] => {
                (list, index, "weights", Some(morph.parse().ok()?))
            }
            _ => return None,
        };
        let index: usize = index.parse().ok()?;
        let property = property_named(path)?;
        let nodes = match (list, property) {
            ("nodes", _) => vec![index],
            // A node's own weights replace its mesh's.
            ("meshes", Property::Weights) => (document.nodes.iter().enumerate())
                .filter(|(_, node)| node.mesh == Some(index) && node.weights.is_none())
                .map(|(at, _)| at)
                .collect(),
            _ => return None,
        };
        Some(Self {
            nodes,
            property,
            morph,
        })
    }
}

fn property_named(path: &str) -> Option<Property> {
    Some(match path {
        "translation" => Property::Translation,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        "weights" => Property::Weights,
        _ => return None,
    })
}
