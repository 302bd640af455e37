//! Pan and zoom, which both panes share.

use bevy::camera::Viewport;
use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;
use bevy_rigfarm::runtime::{Physics, Skeleton, SkinSet};
use bevy_rigfarm::{Posed, Skins};

use crate::Files;
use crate::controls::Playback;
use crate::panel::{HEIGHT, Timeline};

/// The share of a pane that a fitted rig fills, and the zoom of one notch of the wheel.
const FILL: f32 = 0.9;
const NOTCH: f32 = 1.15;
/// Poses of an animation that a fitted view holds.
const FITTED_POSES: u8 = 24;

#[derive(Component)]
pub struct PaneCamera(pub usize);

#[derive(Resource)]
struct View {
    centre: Vec2,
    /// The rigs' units in a logical pixel.
    scale: f32,
    /// The user has moved it, so it no longer follows the animation.
    is_held: bool,
}

pub fn plugin(app: &mut App) {
    let view = View {
        centre: Vec2::ZERO,
        scale: 1.0,
        is_held: false,
    };
    app.insert_resource(view)
        .add_systems(Update, (fit, pan_and_zoom, aim_cameras).chain());
}

fn pane_size(window: &Window, files: &Files) -> Vec2 {
    vec2(
        window.width() / files.0.len() as f32,
        window.height() - HEIGHT,
    )
    .max(Vec2::ONE)
}

/// The box around a rig's images, all through an animation.
fn reach(posed: &Posed, skins: &Skins, animation: Option<&str>) -> Rect {
    let rig = posed.rig();
    let skins = Vec::from_iter(skins.0.iter().filter_map(|name| rig.skin(name).ok()));
    let mut skeleton = Skeleton::new(&SkinSet::new(rig, &skins));
    let mut vertices = Vec::new();
    let mut whole = Rect::EMPTY;
    for pose in 0..=FITTED_POSES {
        if let Some(id) = animation.and_then(|name| rig.animation(name).ok()) {
            skeleton.seek(
                id,
                rig.duration(id) * f64::from(pose) / f64::from(FITTED_POSES),
            );
        }
        skeleton.update(0.0, Physics::Off);
        for &slot in skeleton.draw_order() {
            let shown = skeleton.world_vertices(slot, &mut vertices);
            if shown.is_some_and(|id| rig.data().attachments[id].image().is_some()) {
                let points = vertices.iter().map(|&[x, y]| vec2(x as f32, y as f32));
                whole = points.fold(whole, |whole, point| whole.union_point(point));
            }
        }
    }
    whole
}

fn fit(
    mut fitted: Local<(Option<String>, Rect)>,
    mut view: ResMut<View>,
    rigs: Query<(&Posed, Ref<Skins>)>,
    keys: Res<ButtonInput<KeyCode>>,
    playback: Res<Playback>,
    window: Single<&Window>,
    files: Res<Files>,
) {
    view.is_held &= !keys.just_pressed(KeyCode::KeyF);
    let (animation, whole) = &mut *fitted;
    if *animation != playback.animation || rigs.iter().any(|(_, skins)| skins.is_changed()) {
        animation.clone_from(&playback.animation);
        let boxes = rigs
            .iter()
            .map(|(posed, skins)| reach(posed, &skins, animation.as_deref()));
        *whole = boxes.fold(Rect::EMPTY, |whole, one| whole.union(one));
    }
    if !view.is_held && !whole.is_empty() {
        view.centre = whole.center();
        view.scale = (whole.size() / pane_size(&window, &files)).max_element() / FILL;
    }
}

fn pan_and_zoom(
    mut last_cursor: Local<Option<Vec2>>,
    mut view: ResMut<View>,
    buttons: Res<ButtonInput<MouseButton>>,
    wheel: Res<AccumulatedMouseScroll>,
    timeline: Single<&Interaction, With<Timeline>>,
    window: Single<&Window>,
    files: Res<Files>,
) {
    let before = std::mem::replace(&mut *last_cursor, window.cursor_position());
    let Some(cursor) = *last_cursor else {
        return;
    };
    // The window's y runs down.
    let to_world = vec2(view.scale, -view.scale);
    let is_dragged = buttons.pressed(MouseButton::Left) && !buttons.just_pressed(MouseButton::Left);
    if is_dragged && **timeline != Interaction::Pressed {
        view.centre -= (cursor - before.unwrap_or(cursor)) * to_world;
        view.is_held = true;
    }
    let notches = match wheel.unit {
        MouseScrollUnit::Line => wheel.delta.y,
        MouseScrollUnit::Pixel => wheel.delta.y / MouseScrollUnit::SCROLL_UNIT_CONVERSION_FACTOR,
    };
    // The point under the cursor stays there.
    let size = pane_size(&window, &files);
    let offset = (vec2(cursor.x % size.x, cursor.y) - size / 2.0) * to_world;
    let zoom = ops::powf(NOTCH, -notches);
    view.centre += offset * (1.0 - zoom);
    view.scale *= zoom;
    view.is_held |= notches != 0.0;
}

fn aim_cameras(
    mut cameras: Query<(&PaneCamera, &mut Camera, &mut Transform)>,
    view: Res<View>,
    window: Single<&Window>,
    files: Res<Files>,
) {
    let size = (pane_size(&window, &files) * window.scale_factor()).as_uvec2();
    for (PaneCamera(index), mut camera, mut transform) in &mut cameras {
        camera.viewport = Some(Viewport {
            physical_position: uvec2(*index as u32 * size.x, 0),
            physical_size: size,
            ..default()
        });
        transform.translation = view.centre.extend(0.0);
        transform.scale = Vec2::splat(view.scale).extend(1.0);
    }
}
