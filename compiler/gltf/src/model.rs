//! A whole glTF file, checked and ready to pose.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rigfarm_files::{Fence, FileError, did_you_mean, read_bytes, work};

use crate::accessor::Decoder;
use crate::animation::{Animation, Channel, Property, read_channels};
use crate::container::{Container, EXTENSIONS, files_named};
use crate::error::{GltfError, Problem, within};
use crate::limits;
use crate::mesh::{Mesh, Primitive, Skin, read_mesh, read_skin, vector_at};
use crate::node::{Node, Transform, read_nodes, unique_names};

/// A glTF file in which every index and count holds. Images are not read until they are needed. Clones share data.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) body: Arc<Body>,
    animations: Arc<[Animation]>,
}

/// All of a model but its animations.
#[derive(Debug)]
pub(crate) struct Body {
    pub container: Container,
    pub nodes: Vec<Node>,
    /// Node indices, parents first.
    pub order: Vec<usize>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    /// Each node's morph weights when nothing animates them.
    pub rest_weights: Vec<Vec<f64>>,
    pub warnings: Vec<String>,
}

/// Every node at one instant.
#[derive(Clone, Debug, Default)]
pub struct NodePoses {
    /// Node space to world space, by node index.
    pub worlds: Vec<DAffine3>,
    /// Morph weights, by node index.
    pub weights: Vec<Vec<f64>>,
    pub(crate) locals: Vec<Transform>,
}

/// One primitive, as one node shows it.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub node: usize,
    pub mesh: &'a Mesh,
    /// Index within the mesh.
    pub index: usize,
    pub primitive: &'a Primitive,
    /// Set only if the primitive has joints and weights.
    pub skin: Option<&'a Skin>,
}

impl Model {
    /// Reads a `.glb` or `.gltf` file, told apart by content, with the buffers that it names.
    pub fn open(path: &Path) -> Result<Self, GltfError> {
        Self::parse(
            &read_bytes(path).map_err(|error| Problem::from(error).at(path))?,
            path,
        )
    }

    /// Reads a file's bytes. `path` names it in messages, and external buffers and images lie beside it.
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self, GltfError> {
        Self::parse_within(bytes, path, &Fence::default())
    }

    /// As [`Self::parse`], with its buffers, and later its images, read and counted through a fence.
    pub fn parse_within(bytes: &[u8], path: &Path, fence: &Fence) -> Result<Self, GltfError> {
        Container::open(bytes, path, fence)
            .and_then(Self::decode)
            .map_err(|problem| problem.at(path))
    }

    /// The [`Self::external_files`] of the model that these bytes hold, without reading any of them.
    pub fn files_named(bytes: &[u8], path: &Path) -> Result<Vec<PathBuf>, GltfError> {
        files_named(bytes, path).map_err(|problem| problem.at(path))
    }

    /// What its buffers and images are read through.
    pub fn fence(&self) -> &Fence {
        &self.body.container.fence
    }

    fn decode(container: Container) -> Result<Self, Problem> {
        let document = &container.document;
        container
            .fence
            .spend(work::BONES, document.nodes.len() as u64)?;
        let mut decoder = Decoder::new(&container);
        let mut warnings = Vec::new();
        for name in document
            .extensions_used
            .iter()
            .filter(|name| !EXTENSIONS.contains(&name.as_str()))
        {
            warnings.push(format!("the optional extension {name:?} is ignored"));
        }
        let (nodes, order) = read_nodes(document)?;
        let meshes = (0..document.meshes.len())
            .map(|index| read_mesh(document, index, &mut decoder, &mut warnings));
        let meshes = meshes.collect::<Result<Vec<_>, _>>()?;
        let skins = (0..document.skins.len()).map(|index| read_skin(document, index, &mut decoder));
        let skins = skins.collect::<Result<Vec<_>, _>>()?;
        let names = unique_names(
            document
                .animations
                .iter()
                .map(|animation| animation.name.as_deref()),
            "animation",
        );
        let mut animations = Vec::new();
        for (index, name) in names.into_iter().enumerate() {
            animations.push(Animation {
                name,
                channels: read_channels(document, index, &meshes, &mut decoder)?,
            });
        }
        let weights_of = |node: &crate::document::Node| {
            let Some(mesh) = node.mesh else {
                return Vec::new();
            };
            let given = node
                .weights
                .as_ref()
                .unwrap_or(&document.meshes[mesh].weights);
            (0..meshes[mesh].targets)
                .map(|target| given.get(target).copied().unwrap_or(0.0))
                .collect()
        };
        let rest_weights = document.nodes.iter().map(weights_of).collect();
        let body = Body {
            container,
            nodes,
            order,
            meshes,
            skins,
            rest_weights,
            warnings,
        };
        body.check_placements()?;
        if !body.container.fence.is_open() {
            body.check_workload(&animations).map_err(FileError::from)?;
        }
        Ok(Self {
            body: Arc::new(body),
            animations: animations.into(),
        })
    }

    /// The file it was read from.
    pub fn path(&self) -> &Path {
        &self.body.container.path
    }

    /// The buffer files and then the image files that it names. An image that is missing is left out.
    pub fn external_files(&self) -> Vec<PathBuf> {
        self.body.container.external_files()
    }

    /// The nodes, in the file's order.
    pub fn nodes(&self) -> &[Node] {
        &self.body.nodes
    }

    /// The animations, in the file's order.
    pub fn animations(&self) -> &[Animation] {
        &self.animations
    }

    /// What was mended or left out on reading.
    pub fn warnings(&self) -> &[String] {
        &self.body.warnings
    }

    /// The same body with other animations. Channels of nodes that it lacks are dropped.
    pub fn with_animations(&self, mut animations: Vec<Animation>) -> Self {
        for animation in &mut animations {
            animation
                .channels
                .retain(|channel| channel.node < self.body.nodes.len());
        }
        Self {
            body: self.body.clone(),
            animations: animations.into(),
        }
    }

    /// The animation with this index or, failing that, this name.
    pub fn find_animation(&self, wanted: &str) -> Result<usize, GltfError> {
        let names = || {
            self.animations
                .iter()
                .map(|animation| animation.name.as_str())
        };
        let by_index = wanted
            .parse()
            .ok()
            .filter(|&index: &usize| index < self.animations.len());
        by_index
            .or_else(|| names().position(|name| name == wanted))
            .ok_or_else(|| {
                let listed: Vec<String> = names()
                    .enumerate()
                    .take(12)
                    .map(|(at, name)| format!("{at} {name:?}"))
                    .collect();
                let choices = match self.animations.len() {
                    0 => "the file has none".to_owned(),
                    count if count > listed.len() => {
                        format!("the file has {count}{}", did_you_mean(wanted, names()))
                    }
                    _ => format!(
                        "the file has {}{}",
                        listed.join(", "),
                        did_you_mean(wanted, names())
                    ),
                };
                Problem::NoAnimation {
                    wanted: wanted.to_owned(),
                    choices,
                }
                .at(self.path())
            })
    }

    /// Replaces `posture` with an animation's at a time, or with the rest pose. Nothing loops: the end keys hold.
    pub fn pose(&self, animation: Option<usize>, seconds: f64, posture: &mut NodePoses) {
        let Body {
            nodes,
            rest_weights,
            ..
        } = &*self.body;
        posture.weights.clone_from(rest_weights);
        posture.locals.clear();
        posture.locals.extend(nodes.iter().map(|node| node.rest));
        if let Some(animation) = animation.and_then(|index| self.animations.get(index)) {
            animation.apply(seconds, &mut posture.locals);
            for channel in animation
                .channels
                .iter()
                .filter(|channel| channel.property == Property::Weights)
            {
                channel.weights(seconds, &mut posture.weights[channel.node]);
            }
        }
        self.place(posture);
    }

    /// Works out the world transforms from the local ones.
    pub(crate) fn place(&self, posture: &mut NodePoses) {
        let Body { nodes, order, .. } = &*self.body;
        posture.worlds.resize(nodes.len(), DAffine3::IDENTITY);
        for &index in order {
            let node = &nodes[index];
            let local = &posture.locals[index];
            let local = if *local == node.rest {
                node.rest_matrix
            } else {
                local.matrix()
            };
            posture.worlds[index] = node
                .parent
                .map_or(local, |parent| posture.worlds[parent] * local);
        }
    }

    /// Each vertex of the default scene's surfaces: the node that moves it most, and its place in that node's space.
    pub fn vertices_by_node(&self) -> impl Iterator<Item = (usize, DVec3)> {
        let shown = self
            .body
            .placed()
            .filter(|one| self.nodes()[one.node].shown && one.primitive.is_surface);
        shown.flat_map(
            |Placed {
                 node,
                 primitive,
                 skin,
                 ..
             }| {
                let mut shares = Vec::new();
                (0..primitive.positions.len()).map(move |vertex| {
                    let place = vector_at(&primitive.positions, vertex);
                    primitive.shares(vertex, usize::MAX, &mut shares);
                    match skin.zip(shares.iter().max_by(|a, b| a.1.total_cmp(&b.1))) {
                        Some((skin, &(joint, _))) => (
                            skin.joints[joint],
                            skin.inverse_binds[joint].transform_point3(place),
                        ),
                        None => (node, place),
                    }
                })
            },
        )
    }
}

impl Body {
    /// Every primitive of every node, by node index and then primitive index.
    pub fn placed(&self) -> impl Iterator<Item = Placed<'_>> {
        let with_mesh = self
            .nodes
            .iter()
            .enumerate()
            .filter_map(|(at, node)| Some((at, node, &self.meshes[node.mesh?])));
        with_mesh.flat_map(move |(node, facts, mesh)| {
            mesh.primitives
                .iter()
                .enumerate()
                .map(move |(index, primitive)| {
                    let skin = facts
                        .skin
                        .filter(|_| !primitive.bindings.is_empty())
                        .map(|skin| &self.skins[skin]);
                    Placed {
                        node,
                        mesh,
                        index,
                        primitive,
                        skin,
                    }
                })
        })
    }

    /// Fails if making a Shot of it, or posing that, is more work than an unvetted candidate may cause.
    fn check_workload(&self, animations: &[Animation]) -> Result<(), work::OverLimit> {
        let geometry = |Placed { primitive, .. }| {
            // Flat shading gives each corner a vertex of its own.
            let corners = if primitive.normals.is_empty() {
                3 * primitive.triangles.len()
            } else {
                0
            };
            let vertices = primitive.positions.len().max(corners);
            let weights = vertices * (4 * primitive.bindings.len()).max(1);
            (primitive.triangles.len() + weights * (1 + primitive.targets.len())) as u64
        };
        let names = self
            .nodes
            .iter()
            .map(|node| &node.name)
            .chain(self.meshes.iter().map(|mesh| &mesh.name));
        work::NAME_BYTES.check(names.map(String::len).max().unwrap_or(0) as u64)?;
        work::ATTACHMENTS.check(self.placed().count() as u64)?;
        work::GEOMETRY.check(self.placed().map(geometry).sum())?;
        for animation in animations {
            let width = |channel: &Channel| match channel.property {
                Property::Weights => self.rest_weights[channel.node].len() as u64,
                _ => 1,
            };
            work::CHANNELS.check(animation.channels.iter().map(width).sum())?;
            work::SECONDS.check(animation.duration().ceil() as u64)?;
        }
        Ok(())
    }

    fn check_placements(&self) -> Result<(), Problem> {
        let mut corners = 0_usize;
        for Placed {
            node,
            mesh,
            primitive,
            skin,
            ..
        } in self.placed()
        {
            let own = primitive
                .positions
                .len()
                .max(3 * primitive.triangles.len())
                .max(1);
            corners = corners.saturating_add(own.saturating_mul(1 + primitive.targets.len()));
            within(
                "or more triangle corners, morph targets included",
                corners,
                limits::PLACED_CORNERS,
            )?;
            let Some(joints) = skin.map(|skin| skin.joints.len()) else {
                continue;
            };
            if let Some(joint) = primitive.last_joint().filter(|&joint| joint >= joints) {
                let rule = format!(
                    "its mesh {:?} follows joint {joint}, but its skin has {joints}",
                    mesh.name
                );
                return Err(Problem::invalid(format!("nodes[{node}]"), rule));
            }
        }
        Ok(())
    }
}
