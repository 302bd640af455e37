//! What plays, when, and in which skins.

use bevy::prelude::*;
use bevy_rigfarm::{Animator, Play, Posed, RigAsset, Skins, SpineRig};

use crate::Pane;

/// Seconds of a step by the arrow keys, and of a crossfade between animations.
const STEP: f64 = 1.0 / 30.0;
const FADE: f64 = 0.2;

/// The clock that both rigs keep.
#[derive(Resource, Default)]
pub struct Playback {
    pub animation: Option<String>,
    pub time: f64,
    /// The longer of the two rigs'.
    pub duration: f64,
    pub is_paused: bool,
    /// A time to jump to.
    pub sought: Option<f64>,
}

pub fn plugin(app: &mut App) {
    let systems = (choose_animation, choose_skins, keep_time, forget_errors);
    app.init_resource::<Playback>()
        .add_systems(Update, systems.chain());
}

/// The name that is `by` places after `current`, round the end.
fn cycled(names: &[&String], current: Option<&String>, by: isize) -> Option<String> {
    let at = names.iter().position(|&name| Some(name) == current);
    let next = at.map_or(0, |at| (at as isize + by).rem_euclid(names.len() as isize));
    names.get(next as usize).map(|&name| name.clone())
}

fn direction(keys: &ButtonInput<KeyCode>, back: KeyCode, on: KeyCode) -> isize {
    isize::from(keys.just_pressed(on)) - isize::from(keys.just_pressed(back))
}

fn choose_animation(
    keys: Res<ButtonInput<KeyCode>>,
    mut playback: ResMut<Playback>,
    mut rigs: Query<(&Pane, &Posed, &mut Animator)>,
) {
    let mut names = Vec::new();
    for (_, posed, _) in rigs.iter().sort_by_key::<&Pane, _>(|pane| pane.index) {
        for animation in &posed.rig().data().animations {
            if !names.contains(&&animation.name) {
                names.push(&animation.name);
            }
        }
    }
    let by = direction(&keys, KeyCode::ArrowUp, KeyCode::ArrowDown);
    playback.animation = cycled(&names, playback.animation.as_ref(), by);
    if by != 0 {
        playback.time = 0.0;
    }

    playback.duration = 0.0;
    for (_, posed, mut animator) in &mut rigs {
        let name = playback.animation.clone();
        let found = name
            .as_ref()
            .and_then(|name| posed.rig().animation(name).ok());
        let duration = found.map_or(0.0, |id| posed.rig().duration(id));
        playback.duration = playback.duration.max(duration);
        let wanted = name.filter(|_| found.is_some());
        if posed.playing(0).map(|(name, _)| name) != wanted.as_deref() {
            let fade = if by == 0 || playback.is_paused {
                0.0
            } else {
                FADE
            };
            animator.play(wanted.map_or(Play::nothing(), Play::new).fade(fade));
            animator.seek(0, playback.time);
        }
    }
}

/// S changes the top skin, A keeps it and adds another, and D takes it off. With Shift they dress the second rig.
fn choose_skins(keys: Res<ButtonInput<KeyCode>>, mut rigs: Query<(&Pane, Ref<Posed>, &mut Skins)>) {
    let chosen = usize::from(keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]));
    for (pane, posed, mut skins) in &mut rigs {
        let names = posed.rig().data().skins.iter().map(|skin| &skin.name);
        let names = Vec::from_iter(names.filter(|&name| name != "default"));
        let is_pressed = |key| pane.index == chosen && keys.just_pressed(key);
        let next = cycled(&names, skins.0.last(), 1);
        if is_pressed(KeyCode::KeyS) || is_pressed(KeyCode::KeyD) {
            skins.0.pop();
        }
        if is_pressed(KeyCode::KeyS) || is_pressed(KeyCode::KeyA) {
            skins.0.extend(next);
        }
        if posed.is_added() {
            let all = posed.rig().data().skins.iter();
            let others = all.filter(|skin| skin.name != "default");
            let fullest = others.rev().max_by_key(|skin| skin.attachments.len());
            skins.0.extend(fullest.map(|skin| skin.name.clone()));
        }
    }
}

fn keep_time(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    mut playback: ResMut<Playback>,
    mut animators: Query<&mut Animator>,
) {
    playback.is_paused ^= keys.just_pressed(KeyCode::Space);
    let steps = direction(&keys, KeyCode::ArrowLeft, KeyCode::ArrowRight);
    if steps != 0 {
        playback.is_paused = true;
        playback.sought = Some(((playback.time / STEP).round() + steps as f64) * STEP);
    }
    if !playback.is_paused {
        playback.time += time.delta_secs_f64();
    }
    let duration = playback.duration;
    let jump = playback.sought.take().map(|time| time.clamp(0.0, duration));
    // `max` turns the NaN of an animation with no length into 0.
    let wrap = (playback.time > duration).then(|| (playback.time % duration).max(0.0));
    playback.time = jump.or(wrap).unwrap_or(playback.time);
    for mut animator in &mut animators {
        animator.speed = if playback.is_paused { 0.0 } else { 1.0 };
        if jump.or(wrap).is_some() {
            animator.seek(0, playback.time);
        }
        if jump.is_some() {
            animator.settle();
        }
    }
}

fn forget_errors(
    mut events: MessageReader<AssetEvent<RigAsset>>,
    mut rigs: Query<(&SpineRig, &mut Pane)>,
) {
    for event in events.read() {
        for (rig, mut pane) in &mut rigs {
            if event.is_loaded_with_dependencies(&rig.0) {
                pane.error = None;
            }
        }
    }
}
