//! A whole glTF file, checked and ready to pose.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rigfarm_files::{Fence, FileError, read_bytes, work};

use crate::accessor::Decoder;
use crate::animation::{Animation, Channel, Property};
use crate::channels::read_animations;
use crate::container::{Container, files_named};
use crate::error::{GltfError, Problem, within};
use crate::extensions::is_understood;
use crate::limits;
use crate::material::unread_textures;
use crate::mesh::{Mesh, Primitive, Skin, read_mesh, read_skin, vector_at};
use crate::mixer::Take;
use crate::node::{Node, Transform, read_nodes};

/// A glTF file in which every index and count holds. Images are not read until they are needed. Clones share data.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) body: Arc<Body>,
    pub(crate) animations: Arc<[Animation]>,
    /// How many of the animations, from the first, are those of its own JSON.
    pub(crate) own_animations: usize,
    /// What is played in place of the animations, if anything is.
    pub(crate) takes: Option<Arc<[Take]>>,
    pub(crate) scene: usize,
    /// By node: whether the scene holds it.
    pub(crate) shown: Arc<[bool]>,
    pub(crate) warnings: Arc<[String]>,
}

/// What all uses of one file share.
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
    /// It has joints or animations and no triangle, so its skeleton is drawn.
    pub is_bare: bool,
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
            .filter(|name| !is_understood(name))
        {
            warnings.push(format!("the optional extension {name:?} is ignored"));
        }
        let (nodes, order) = read_nodes(document)?;
        let meshes = (0..document.meshes.len())
            .map(|index| read_mesh(document, index, &mut decoder, &mut warnings));
        let meshes = meshes.collect::<Result<Vec<_>, _>>()?;
        let skins = (0..document.skins.len()).map(|index| read_skin(document, index, &mut decoder));
        let skins = skins.collect::<Result<Vec<_>, _>>()?;
        let animations = read_animations(document, &meshes, &mut decoder, &mut warnings)?;
        warnings.extend(unread_textures(document));
        let mut primitives = meshes.iter().flat_map(|mesh| &mesh.primitives);
        let is_bare = primitives.all(|primitive| primitive.triangles.is_empty())
            && !(animations.is_empty() && skins.is_empty());
        let scene = document.scene.unwrap_or(0);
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
            is_bare,
        };
        body.check_placements()?;
        if !body.container.fence.is_open() {
            body.check_workload(&animations).map_err(FileError::from)?;
        }
        Ok(Self {
            shown: body.shown_in(scene)?.into(),
            scene,
            body: Arc::new(body),
            own_animations: animations.len(),
            animations: animations.into(),
            takes: None,
            warnings: warnings.into(),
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
        &self.warnings
    }

    /// The same body with other animations. Channels of nodes that it lacks are dropped.
    pub fn with_animations(&self, mut animations: Vec<Animation>) -> Self {
        for animation in &mut animations {
            animation
                .channels
                .retain(|channel| channel.node < self.body.nodes.len());
        }
        Self {
            animations: animations.into(),
            own_animations: 0,
            ..self.clone()
        }
    }

    /// It, playing these takes in place of its animations.
    pub fn with_takes(&self, takes: Vec<Take>) -> Self {
        Self {
            takes: Some(takes.into()),
            ..self.clone()
        }
    }

    /// The index of the animation with this name.
    pub fn find_animation(&self, name: &str) -> Option<usize> {
        self.animations.iter().position(|one| one.name == name)
    }

    /// What [`Self::pose`] plays: its takes if it has been given any, and else its animations.
    pub fn playable(&self) -> Vec<rigfarm_shot::Animation> {
        let whole = |one: &Animation| rigfarm_shot::Animation {
            name: one.name.clone(),
            duration: one.duration(),
            keyed_bones: one.keyed_nodes(),
        };
        let mixed = |take: &Take| rigfarm_shot::Animation {
            name: take.name.clone(),
            duration: take.duration,
            keyed_bones: take.keyed_nodes(&self.animations),
        };
        match &self.takes {
            Some(takes) => takes.iter().map(mixed).collect(),
            None => self.animations.iter().map(whole).collect(),
        }
    }

    /// Whether it is drawn as its skeleton, for want of any triangle.
    pub fn is_bare(&self) -> bool {
        self.body.is_bare
    }

    /// The primitives of the scene that have triangles.
    pub(crate) fn drawn(&self) -> impl Iterator<Item = Placed<'_>> {
        let placed = self.body.placed();
        placed.filter(|one| self.shown[one.node] && !one.primitive.triangles.is_empty())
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
        if let Some(takes) = &self.takes {
            if let Some(take) = animation.and_then(|index| takes.get(index)) {
                self.mix(take, seconds, posture);
            }
        } else if let Some(animation) = animation.and_then(|index| self.animations.get(index)) {
            animation.pose(seconds, posture);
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

    /// Each vertex of the scene's surfaces: the node that moves it most, and its place in that node's space.
    pub fn vertices_by_node(&self) -> impl Iterator<Item = (usize, DVec3)> {
        self.drawn().flat_map(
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
