//! The labels, and the timeline that scrubs.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use bevy::ui::RelativeCursorPosition;
use bevy_rigfarm::{Posed, Skins};

use crate::controls::Playback;
use crate::{Files, Pane};

/// Of the strip under the panes, in logical pixels.
pub const HEIGHT: f32 = 88.0;
const HELP: &str = "Space play   Left/Right step   Up/Down animation   S/A/D next, add, drop skin (Shift: second rig)   \
    drag pan   wheel zoom   F fit";

#[derive(Component)]
pub struct Timeline;

#[derive(Component)]
struct Progress;

#[derive(Component)]
enum Label {
    Pane(usize),
    Clock,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, lay_out)
        .add_systems(Update, (scrub, write_labels));
}

fn lay_out(mut commands: Commands, files: Res<Files>) {
    let panes = files.0.len();
    let over_panes = Camera {
        order: panes as isize,
        clear_color: ClearColorConfig::Custom(Color::NONE),
        output_mode: bevy::camera::CameraOutputMode::Write {
            blend_state: Some(
                bevy::render::render_resource::BlendState::PREMULTIPLIED_ALPHA_BLENDING,
            ),
            clear_color: ClearColorConfig::None,
        },
        ..default()
    };
    commands.spawn((
        Camera2d,
        over_panes,
        IsDefaultUiCamera,
        RenderLayers::none(),
    ));
    let small = TextFont::from_font_size(14.0);
    for index in 0..panes {
        let share = 100.0 / panes as f32;
        let corner = Node {
            position_type: PositionType::Absolute,
            left: percent(share * index as f32),
            width: percent(share),
            padding: px(12).all(),
            ..default()
        };
        commands.spawn((
            corner,
            children![(Label::Pane(index), Text::default(), small.clone())],
        ));
    }
    let strip = Node {
        position_type: PositionType::Absolute,
        bottom: px(0),
        width: percent(100),
        height: px(HEIGHT),
        padding: px(12).horizontal(),
        flex_direction: FlexDirection::Column,
        justify_content: JustifyContent::SpaceEvenly,
        ..default()
    };
    let bar = Node {
        height: px(18),
        ..default()
    };
    let timeline = (
        Timeline,
        bar,
        Interaction::default(),
        RelativeCursorPosition::default(),
    );
    let progress = (
        Progress,
        Node::default(),
        BackgroundColor(Color::srgb_u8(96, 165, 250)),
    );
    commands.spawn((
        strip,
        BackgroundColor(Color::srgb_u8(28, 30, 34)),
        children![
            (Label::Clock, Text::default(), small.clone()),
            (
                timeline,
                BackgroundColor(Color::srgb_u8(60, 63, 70)),
                children![progress]
            ),
            (
                Text::new(HELP),
                small,
                TextColor(Color::srgb_u8(170, 174, 182))
            ),
        ],
    ));
}

fn scrub(
    mut playback: ResMut<Playback>,
    timeline: Single<(&Interaction, &RelativeCursorPosition), With<Timeline>>,
    mut progress: Single<&mut Node, With<Progress>>,
) {
    if let (Interaction::Pressed, Some(cursor)) = (timeline.0, timeline.1.normalized) {
        playback.is_paused = true;
        playback.sought = Some(f64::from(cursor.x + 0.5) * playback.duration);
    }
    progress.width = percent(100.0 * playback.time / playback.duration.max(f64::EPSILON));
}

fn write_labels(
    playback: Res<Playback>,
    mut labels: Query<(&Label, &mut Text)>,
    rigs: Query<(&Pane, &Skins, Option<&Posed>)>,
) {
    for (label, mut text) in &mut labels {
        let words = match *label {
            Label::Clock => clock_text(&playback),
            Label::Pane(index) => {
                let own = rigs.iter().filter(|(pane, ..)| pane.index == index);
                own.map(|(pane, skins, posed)| pane_text(pane, skins, posed))
                    .collect()
            }
        };
        text.set_if_neq(Text(words));
    }
}

fn clock_text(playback: &Playback) -> String {
    let animation = playback.animation.as_deref().unwrap_or("setup pose");
    let state = if playback.is_paused {
        "paused"
    } else {
        "playing"
    };
    format!(
        "{animation}   {:.2} / {:.2} s   {state}",
        playback.time, playback.duration
    )
}

fn pane_text(pane: &Pane, skins: &Skins, posed: Option<&Posed>) -> String {
    let mut lines = vec![pane.file.clone()];
    if !skins.0.is_empty() {
        lines.push(format!("skins: {}", skins.0.join(" + ")));
    }
    if posed.is_some_and(|posed| posed.playing(0).is_none()) {
        lines.push("it has no such animation".to_owned());
    }
    lines.extend(pane.error.as_ref().map(ToString::to_string));
    lines.join("\n")
}
