//! Opens one Spine rig in a window, or two side by side on one clock. Saving a rig's files reloads it.
//!
//! `cargo run --release --example viewer -- RIG [OTHER]`

mod controls;
mod panel;
mod view;

use std::path::PathBuf;

use bevy::asset::AssetPath;
use bevy::asset::io::AssetSourceBuilder;
use bevy::camera::CompositingSpace;
use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use bevy_rigfarm::{RigError, RigFailed, RigPlugin, SpineRig};

/// The rigs' files. Each folder is an asset source of its own, so that it is watched.
#[derive(Resource)]
struct Files(Vec<PathBuf>);

/// One of the rigs, and the camera that shows it.
#[derive(Component)]
struct Pane {
    index: usize,
    file: String,
    /// Why its files cannot be shown as they now are.
    error: Option<RigError>,
}

fn source_name(index: usize) -> String {
    format!("rig{index}")
}

fn main() -> AppExit {
    let files: Result<Vec<_>, _> = std::env::args_os()
        .skip(1)
        .map(std::path::absolute)
        .collect();
    let files = files.unwrap_or_default();
    if !(1..=2).contains(&files.len()) || !files.iter().all(|file| file.is_file()) {
        eprintln!("usage: viewer RIG [OTHER], each a Spine export's .json or .skel file");
        return AppExit::from_code(2);
    }
    let mut app = App::new();
    for (index, file) in files.iter().enumerate() {
        let folder = file.parent().unwrap_or(file).to_string_lossy();
        let source = AssetSourceBuilder::platform_default(&folder, None);
        app.register_asset_source(source_name(index), source);
    }
    let window = Window {
        title: "rigfarm viewer".into(),
        ..default()
    };
    let plugins = DefaultPlugins
        .set(WindowPlugin {
            primary_window: Some(window),
            ..default()
        })
        .set(AssetPlugin {
            file_path: files[0]
                .parent()
                .unwrap_or(&files[0])
                .to_string_lossy()
                .into(),
            watch_for_changes_override: Some(true),
            ..default()
        });
    app.add_plugins((plugins, RigPlugin))
        .add_plugins((controls::plugin, panel::plugin, view::plugin))
        .insert_resource(ClearColor(Color::srgb_u8(74, 78, 86)))
        .insert_resource(Files(files))
        .add_systems(Startup, open)
        .add_observer(note_error)
        .run()
}

fn open(mut commands: Commands, files: Res<Files>, server: Res<AssetServer>) {
    for (index, file) in files.0.iter().enumerate() {
        let name = PathBuf::from(file.file_name().unwrap_or_default());
        let pane = Pane {
            index,
            file: name.display().to_string(),
            error: None,
        };
        let path = AssetPath::from_path_buf(name).with_source(source_name(index));
        let layer = RenderLayers::layer(index + 1);
        commands.spawn((SpineRig(server.load(path)), pane, layer.clone()));
        let camera = Camera {
            order: index as isize,
            ..default()
        };
        commands.spawn((
            Camera2d,
            camera,
            CompositingSpace::Srgb,
            layer,
            view::PaneCamera(index),
        ));
    }
}

fn note_error(failed: On<RigFailed>, mut panes: Query<&mut Pane>) {
    if let Ok(mut pane) = panes.get_mut(failed.entity) {
        pane.error = Some(failed.error.clone());
    }
}
