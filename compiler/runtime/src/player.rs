//! Playing a take at a fixed rate, and offering that as a Shot.

use std::sync::Arc;

use rigfarm_shot::{
    self as shot, Edit, EditablePose, Frames, Marker, Page, Playback, Pose, PoseSource, Scene, Shot,
};
use rigfarm_spine::{AnimationId, Atlas, AtlasPage, BoneId, SkeletonData, Timeline};

use crate::apply::Mix;
use crate::held_frame::{HeldFrame, moved};
use crate::{
    Drawable, Fired, Mixer, Physics, Playlist, Rig, RuntimeError, Skeleton, SkinSet, Take,
};

/// Steps through a take, frame by frame.
///
/// The clock is a running sum of 1/fps, as in a game, so a key that falls on a frame may be reached on the next.
/// Physics starts from rest on the first frame.
#[derive(Clone, Debug)]
pub struct Player {
    skeleton: Skeleton,
    driver: Driver,
    step: f64,
    offset: f64,
    /// `None` before the first frame.
    clock: Option<f64>,
}

#[derive(Clone, Debug)]
enum Driver {
    Single {
        animation: AnimationId,
        previous: f64,
        events: Vec<Fired>,
    },
    Mixed(Mixer),
}

impl Player {
    /// Prepares to play a take, or to hold the setup pose. `offset` seconds are added to each frame's time.
    pub fn new(skin_set: &Arc<SkinSet>, take: Option<&Take>, fps: f64, offset: f64) -> Self {
        let driver = match take.and_then(Take::single) {
            Some(animation) => Driver::Single {
                animation,
                previous: -1.0,
                events: Vec::new(),
            },
            None => {
                let mut mixer = Mixer::default();
                for (track, cues) in take.iter().flat_map(|take| take.tracks.iter().enumerate()) {
                    cues.iter()
                        .for_each(|&(cue, delay)| mixer.queue(track, cue, Some(delay)));
                }
                Driver::Mixed(mixer)
            }
        };
        Self {
            skeleton: Skeleton::new(skin_set),
            driver,
            step: 1.0 / fps,
            offset,
            clock: None,
        }
    }

    /// Poses the next frame.
    pub fn next_frame(&mut self) {
        self.next_frame_with(&[]);
    }

    /// The same, with some bones moved for as long as the constraints run.
    fn next_frame_with(&mut self, edits: &[Edit]) {
        let (elapsed, physics) = self.animate();
        let mut unedited = Vec::new();
        for edit in edits {
            if let Edit::Bone { bone, by } = *edit {
                let local = self.skeleton.local_mut(BoneId(bone));
                unedited.push((bone, std::mem::replace(local, moved(*local, &by))));
            }
        }
        self.skeleton.update(elapsed, physics);
        for (bone, local) in unedited.into_iter().rev() {
            *self.skeleton.local_mut(BoneId(bone)) = local;
        }
    }

    /// Applies the timelines for the next frame, and says how its constraints are to run.
    fn animate(&mut self) -> (f64, Physics) {
        let before = self.clock;
        let clock = *self
            .clock
            .insert(before.map_or(0.0, |clock| clock + self.step));
        let time = (clock + self.offset).max(0.0);
        match &mut self.driver {
            Driver::Single {
                animation,
                previous,
                events,
            } => {
                let time = time.min(self.skeleton.skin_set.rig.duration(*animation));
                events.clear();
                self.skeleton
                    .target()
                    .apply_animation(*animation, time, Mix::REPLACE);
                self.skeleton.fire(
                    *animation,
                    std::mem::replace(previous, time),
                    time,
                    Some(events),
                );
            }
            Driver::Mixed(mixer) => {
                let is_under_way = before.is_some_and(|clock| clock + self.offset >= 0.0);
                if time > 0.0 {
                    mixer.advance(
                        &self.skeleton.skin_set.rig,
                        if is_under_way { self.step } else { time },
                    );
                }
                mixer.apply(&mut self.skeleton);
            }
        }
        match before {
            Some(_) => (self.step, Physics::Update),
            None => (0.0, Physics::Reset),
        }
    }

    /// The skeleton as the last frame left it.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// The events keyed after the frame before, up to and including the last frame.
    pub fn events(&self) -> &[Fired] {
        match &self.driver {
            Driver::Single { events, .. } => events,
            Driver::Mixed(mixer) => mixer.events(),
        }
    }
}

struct Source {
    drawable: Drawable,
    takes: Vec<Take>,
    animations: Vec<shot::Animation>,
}

impl PoseSource for Source {
    fn animations(&self) -> &[shot::Animation] {
        &self.animations
    }

    fn events(&self, animation: usize) -> Vec<(f64, &str)> {
        let data = &*self.drawable.skin_set.rig.data;
        let played = self.takes.get(animation).and_then(Take::single);
        let timelines = played.iter().flat_map(|&id| &data.animations[id].timelines);
        let keys = timelines.flat_map(|timeline| match timeline {
            Timeline::Events { keys } => &keys[..],
            _ => &[],
        });
        keys.map(|key| (key.time, &*data.events[key.value.event].name))
            .collect()
    }

    fn play(
        &self,
        Playback {
            animation,
            fps,
            offset,
        }: Playback,
    ) -> Box<dyn Frames + '_> {
        let take = animation.and_then(|index| self.takes.get(index));
        Box::new(Stream {
            drawable: &self.drawable,
            player: Player::new(&self.drawable.skin_set, take, fps, offset),
            edits: Vec::new(),
        })
    }
}

struct Stream<'a> {
    drawable: &'a Drawable,
    player: Player,
    /// What the springs feel.
    edits: Vec<Edit>,
}

impl Frames for Stream<'_> {
    fn next_into(&mut self, pose: &mut Pose) {
        self.player.next_frame_with(&self.edits);
        self.drawable.draw(&self.player.skeleton, pose);
    }

    fn skip(&mut self) {
        self.player.next_frame_with(&self.edits);
    }

    fn markers(&self, also: &[(&str, &str)]) -> Vec<Marker> {
        self.player.skeleton.markers(also)
    }

    fn swing_as_if(&mut self, edits: &[Edit]) {
        self.edits = edits.to_vec();
    }

    fn editable(&self) -> Option<Arc<dyn EditablePose>> {
        Some(self.hold(self.player.clone(), (0.0, Physics::Pose)))
    }

    fn next_editable(&self) -> Option<Arc<dyn EditablePose>> {
        let mut player = self.player.clone();
        let step = player.animate();
        Some(self.hold(player, step))
    }
}

impl Stream<'_> {
    fn hold(&self, player: Player, step: (f64, Physics)) -> Arc<dyn EditablePose> {
        Arc::new(HeldFrame {
            skeleton: player.skeleton,
            drawable: self.drawable.clone(),
            playing: match player.driver {
                Driver::Single {
                    animation,
                    previous,
                    ..
                } => Some((animation, previous)),
                Driver::Mixed(_) => None,
            },
            step,
        })
    }
}

impl Drawable {
    /// A Shot of this drawable's scene, whose animations are `takes`.
    pub fn shot(&self, scene: Scene, takes: Vec<Take>) -> Result<Shot, RuntimeError> {
        let describe = |take: &Take| {
            let played = take
                .tracks
                .iter()
                .flatten()
                .filter_map(|(cue, _)| cue.animation);
            let mut keyed_bones: Vec<usize> = played
                .flat_map(|id| self.skin_set.rig.keyed_bones(id))
                .map(|bone| bone.0)
                .collect();
            keyed_bones.sort_unstable();
            keyed_bones.dedup();
            shot::Animation {
                name: take.name.clone(),
                duration: take.duration,
                keyed_bones,
            }
        };
        let animations = takes.iter().map(describe).collect();
        Ok(Shot::new(
            scene,
            Arc::new(Source {
                drawable: self.clone(),
                takes,
                animations,
            }),
        )?)
    }
}

/// A Shot of a skeleton's own animations, in skins named as `a+b`. `load_page` is called once for each page shown.
pub fn shot<E: From<RuntimeError>>(
    data: impl Into<Arc<SkeletonData>>,
    atlas: &Atlas,
    skins: Option<&str>,
    load_page: impl FnMut(&AtlasPage) -> Result<Arc<Page>, E>,
) -> Result<Shot, E> {
    let rig = Rig::new(data)?;
    let (drawable, scene) = Drawable::new(&SkinSet::named(&rig, skins)?, atlas, load_page)?;
    Ok(drawable.shot(scene, Playlist::default().takes(&rig)?)?)
}
