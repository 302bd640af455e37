//! A game whose clock the test steps.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_rigfarm::*;

/// A bone `hand` on a bone `arm`. Each animation lasts a second.
pub const ARM: &str = r#"{"skeleton": {"spine": "4.3"},
    "bones": [{"name": "root"}, {"name": "arm", "parent": "root"}, {"name": "hand", "parent": "arm", "x": 10}],
    "events": {"step": {"audio": "step.ogg"}},
    "animations": {
        "slide": {"bones": {"arm": {"translatex": [{}, {"time": 1, "value": 80}]}},
                  "events": [{"time": 0.5, "name": "step", "int": 7}]},
        "far": {"bones": {"arm": {"translatex": [{"value": 200}, {"time": 1, "value": 200}]}}},
        "lift": {"bones": {"arm": {"translatey": [{"value": 40}, {"time": 1, "value": 40}]}}}}}"#;

pub struct Game {
    pub app: App,
}

/// What observers were told.
#[derive(Resource, Default)]
pub struct Heard {
    pub events: Vec<RigEvent>,
    pub ends: Vec<AnimationEnded>,
    pub errors: Vec<RigError>,
}

pub fn synthetic() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/synthetic")
}

fn assets_in(folder: &Path, is_watched: bool) -> AssetPlugin {
    AssetPlugin {
        file_path: folder.canonicalize().unwrap().to_str().unwrap().to_owned(),
        watch_for_changes_override: Some(is_watched),
        ..default()
    }
}

impl Game {
    /// With no renderer. It watches its files.
    pub fn server(folder: &Path) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, assets_in(folder, true), TransformPlugin));
        app.add_plugins(ImagePlugin::default());
        Self::start(app)
    }

    pub fn rendering(folder: &Path) -> Self {
        let plugins = DefaultPlugins
            .set(assets_in(folder, false))
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            })
            .set(RenderPlugin {
                synchronous_pipeline_compilation: true,
                ..default()
            })
            .disable::<WinitPlugin>()
            .disable::<PipelinedRenderingPlugin>();
        let mut app = App::new();
        if std::env::var_os("RUST_LOG").is_some() {
            app.add_plugins(plugins);
        } else {
            app.add_plugins(plugins.disable::<LogPlugin>());
        }
        Self::start(app)
    }

    fn start(mut app: App) -> Self {
        app.add_plugins(RigPlugin).init_resource::<Heard>();
        app.add_observer(|on: On<RigEvent>, mut heard: ResMut<Heard>| {
            heard.events.push(on.clone())
        });
        app.add_observer(|on: On<AnimationEnded>, mut heard: ResMut<Heard>| {
            heard.ends.push(on.clone())
        });
        app.add_observer(|on: On<RigFailed>, mut heard: ResMut<Heard>| {
            heard.errors.push(on.error.clone())
        });
        app.world_mut()
            .resource_mut::<Time<Virtual>>()
            .set_max_delta(Duration::MAX);
        while app.plugins_state() == bevy::app::PluginsState::Adding {
            std::thread::yield_now();
        }
        app.finish();
        app.cleanup();
        let mut game = Self { app };
        game.step(0.0);
        game
    }

    pub fn step(&mut self, seconds: f64) {
        let step = TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds));
        self.app.insert_resource(step).update();
    }

    /// Runs frames of no length, while other threads load or draw.
    #[track_caller]
    pub fn until(&mut self, mut is_done: impl FnMut(&Self) -> bool) {
        let started = Instant::now();
        while !is_done(self) {
            assert!(
                started.elapsed().as_secs() < 30,
                "it never came; errors: {:?}",
                self.heard().errors
            );
            std::thread::sleep(Duration::from_millis(1));
            self.step(0.0);
        }
    }

    pub fn spawn(&mut self, file: &str, more: impl Bundle) -> Entity {
        let handle = self
            .app
            .world()
            .resource::<AssetServer>()
            .load(file.to_owned());
        self.app.world_mut().spawn((SpineRig(handle), more)).id()
    }

    /// Spawns a rig, and waits for its first pose.
    #[track_caller]
    pub fn show(&mut self, file: &str, more: impl Bundle) -> Entity {
        let rig = self.spawn(file, more);
        self.until(|game| game.is_posed(rig));
        rig
    }

    pub fn is_posed(&self, rig: Entity) -> bool {
        self.app.world().get::<Posed>(rig).is_some()
    }

    pub fn posed(&self, rig: Entity) -> &Posed {
        self.app.world().get(rig).unwrap()
    }

    pub fn place(&self, rig: Entity, bone: &str) -> Vec2 {
        self.posed(rig).bone(bone).unwrap().translation
    }

    pub fn edit<C: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, C> {
        self.app.world_mut().get_mut(entity).unwrap()
    }

    pub fn heard(&self) -> &Heard {
        self.app.world().resource()
    }

    pub fn codes(&self) -> Vec<&'static str> {
        self.heard().errors.iter().map(|error| error.code).collect()
    }
}
