//! Posed geometry as JSON: format `rigfarm-sample/1`.

use std::collections::BTreeMap;
use std::sync::Arc;

use rigfarm_runtime::{Drawable, Player, RuntimeError, Take};
use rigfarm_shot::{Affine, Draw, Page, Pose, Scene, Shape, frame_count};
use rigfarm_spine::{AttachmentId, BoneId, Named, SkeletonData};
use schemars::JsonSchema;
use serde::ser::{Serialize, SerializeSeq, Serializer};

use crate::spine::Notes;
use crate::{OpenError, Options, PageCache, SpineRig};

/// The most frames in one sample.
pub const MAX_SAMPLE_FRAMES: usize = 100_000;

/// Every frame of one animation. Frames are posed as they are serialised, so memory stays flat.
#[derive(Debug, JsonSchema, serde::Serialize)]
pub struct Sample {
    /// Always `rigfarm-sample/1`.
    spec: &'static str,
    /// The editor version that the file declares.
    version: String,
    /// What is played; null for the setup pose.
    animation: Option<String>,
    /// The skins asked for.
    skin: Option<String>,
    fps: f64,
    /// In seconds.
    duration: f64,
    #[schemars(with = "Vec<Frame>")]
    frames: Frames,
}

#[derive(JsonSchema, serde::Serialize)]
struct Frame<'a> {
    index: usize,
    /// `index / fps`.
    time: f64,
    /// `[a, b, c, d, x, y]`, taking (u, v) to (a·u + b·v + x, c·u + d·v + y); null if the skin leaves the bone
    /// inactive, or it is not finite.
    bones: BTreeMap<&'a str, Option<[f64; 6]>>,
    /// Back to front.
    draws: Vec<Drawn<'a>>,
    /// Those keyed after the frame before, up to and including this one.
    events: Vec<Event<'a>>,
    /// Whether every number was finite.
    #[serde(skip)]
    is_whole: bool,
}

#[derive(JsonSchema, serde::Serialize)]
struct Drawn<'a> {
    slot: &'a str,
    attachment: &'a str,
    page: &'a str,
    blend: &'static str,
    /// The slot's colour times the attachment's: straight RGBA, 0 to 1.
    color: [f64; 4],
    dark: Option<[f64; 3]>,
    /// World x and y in turn, before clipping.
    vertices: Vec<f64>,
    /// Page u and v in turn, v downwards.
    uvs: &'a [f32],
    triangles: &'a [u32],
    clip: Option<Clip<'a>>,
}

#[derive(JsonSchema, serde::Serialize)]
struct Clip<'a> {
    slot: &'a str,
    /// World x and y in turn.
    polygon: Vec<f64>,
    convex: bool,
    inverse: bool,
}

#[derive(JsonSchema, serde::Serialize)]
struct Event<'a> {
    name: &'a str,
    time: f64,
    int: i64,
    float: f64,
    string: &'a str,
}

#[derive(Debug)]
struct Frames {
    drawable: Drawable,
    scene: Scene,
    /// By the scene's page.
    page_names: Vec<String>,
    /// Before its first frame.
    player: Player,
    fps: f64,
    count: usize,
}

impl SpineRig {
    /// Samples an animation, or the play list, or else the setup pose. Pages are read only if the atlas omits their
    /// size.
    pub fn sample(
        &self,
        options: &Options,
        animation: Option<&str>,
        fps: f64,
    ) -> Result<Sample, OpenError> {
        let skin_set = self.skin_set(options)?;
        let take = self
            .take(options, animation)
            .map_err(|error| self.refusal(error))?;
        let art = self.art(options)?;
        let blank = Arc::new(Page::white());
        let mut page_names = Vec::new();
        let (mut drawable, scene) = self.drawable(&skin_set, &art, |page| {
            page_names.push(page.name.clone());
            let load = || {
                self.load_page(
                    &art,
                    page,
                    None,
                    &PageCache::default(),
                    &mut Notes::default(),
                )
            };
            if page.size.is_some() {
                Ok(Arc::clone(&blank))
            } else {
                load()
            }
        })?;
        self.hidden_slots(options)?
            .into_iter()
            .for_each(|slot| drawable.hide(slot));
        let duration = take.as_ref().map_or(0.0, |take| take.duration);
        let count = frame_count(duration, fps);
        if count > MAX_SAMPLE_FRAMES {
            return Err(OpenError::TooManyFrames(
                self.path().to_owned(),
                count,
                MAX_SAMPLE_FRAMES,
            ));
        }
        let frames = Frames {
            player: Player::new(&skin_set, take.as_ref(), fps, 0.0),
            drawable,
            scene,
            page_names,
            fps,
            count,
        };
        let animation = take.map(|take| take.name);
        let version = self.data().header.spine.clone();
        let skin = options.skin.clone();
        Ok(Sample {
            spec: "rigfarm-sample/1",
            version,
            animation,
            skin,
            fps,
            duration,
            frames,
        })
    }

    fn take(
        &self,
        options: &Options,
        animation: Option<&str>,
    ) -> Result<Option<Take>, RuntimeError> {
        let mut takes = options.playlist.takes(self.rig())?;
        let Some(name) = animation.or(options.playlist.play.as_deref()) else {
            return Ok(None);
        };
        match rigfarm_shot::by_name_or_index(name, takes.iter().map(|take| take.name.as_str())) {
            Some(index) => Ok(Some(takes.swap_remove(index))),
            None => Err(RuntimeError::unknown(
                "animation",
                name,
                takes.iter().map(|take| take.name.as_str()),
            )),
        }
    }
}

impl Sample {
    /// Says so if some frame is not finite, and so lacks bones and draws.
    pub fn warning(&self) -> Option<String> {
        let check = |frame: &Frame<'_>| {
            if frame.is_whole {
                Ok(())
            } else {
                Err(frame.index)
            }
        };
        let first = self.frames.each(check).err()?;
        Some(format!(
            "frame {first} is the first that is not finite: such bones are null and their draws are left out; \
             look for a scale or mass of 0, or a huge value"
        ))
    }
}

impl Frames {
    fn each<E>(&self, mut visit: impl FnMut(&Frame) -> Result<(), E>) -> Result<(), E> {
        let rig = self.drawable.skin_set().rig();
        let mut player = self.player.clone();
        let mut pose = Pose::default();
        let data = rig.data();
        (0..self.count).try_for_each(|index| {
            player.next_frame();
            self.drawable.draw(player.skeleton(), &mut pose);
            let has_finite_bones = pose.bones.iter().all(Affine::is_finite);
            let left_out = pose.leave_out_non_finite(&self.scene);
            let bones = data.bones.iter().enumerate().map(|(at, bone)| {
                (
                    &*bone.name,
                    player.skeleton().world(BoneId(at)).filter(is_finite),
                )
            });
            let events = player
                .events()
                .iter()
                .map(|&fired| rig.event(fired))
                .map(|key| Event {
                    name: &data.events[key.value.event].name,
                    time: key.time,
                    int: key.value.payload.int,
                    float: key.value.payload.float,
                    string: &key.value.payload.string,
                });
            visit(&Frame {
                index,
                time: index as f64 / self.fps,
                bones: bones.collect(),
                draws: pose
                    .draws
                    .iter()
                    .map(|draw| self.drawn(data, &pose, draw))
                    .collect(),
                events: events.collect(),
                is_whole: has_finite_bones && left_out.is_empty(),
            })
        })
    }

    fn drawn<'a>(&'a self, data: &'a SkeletonData, pose: &Pose, draw: &Draw) -> Drawn<'a> {
        let mesh = &self.scene.meshes[draw.mesh];
        let slot = &data.slots[draw.part];
        let world = |mesh: usize, shape: Shape| {
            pose.world_vertices(&self.scene.meshes[mesh], shape)
                .flat_map(|[x, y, _]| [x, y])
                .collect()
        };
        let slot_of =
            |attachment: AttachmentId| &*data.slots[data.attachments[attachment].slot].name;
        Drawn {
            slot: &slot.name,
            attachment: &mesh.name,
            page: mesh.page.map_or("", |page| &self.page_names[page]),
            blend: slot.blend.name(),
            color: draw.tint,
            dark: slot.dark.map(|_| draw.dark),
            vertices: world(draw.mesh, draw.shape),
            uvs: mesh.uvs.as_flattened(),
            triangles: mesh.triangles.as_flattened(),
            clip: draw.clip.map(|index| pose.clips[index]).map(|clip| Clip {
                slot: slot_of(self.drawable.attachment_of(clip.mesh)),
                polygon: world(clip.mesh, clip.shape),
                convex: clip.convex,
                inverse: clip.inverse,
            }),
        }
    }
}

fn is_finite(matrix: &[f64; 6]) -> bool {
    matrix.iter().all(|number| number.is_finite())
}

impl Serialize for Frames {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.count))?;
        self.each(|frame| list.serialize_element(frame))?;
        list.end()
    }
}
