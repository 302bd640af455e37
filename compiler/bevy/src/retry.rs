//! Loading a rig again when a file that made it fail is mended. Bevy watches only the files of a load that succeeded.

use std::collections::HashMap;
use std::convert::Infallible;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoadError, AssetLoadFailedEvent, AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;

use crate::RigAsset;
use crate::loader::LoadFailure;

/// A file that is loaded only to hear when it changes.
#[derive(Asset, TypePath)]
struct Watched;

#[derive(TypePath)]
struct WatchedLoader;

/// The files of one rig that failed.
struct Watch {
    rig: AssetPath<'static>,
    read: Vec<Handle<Watched>>,
    missing: Vec<Handle<Watched>>,
}

impl AssetLoader for WatchedLoader {
    type Asset = Watched;
    type Settings = ();
    type Error = Infallible;

    async fn load(
        &self,
        _: &mut dyn Reader,
        (): &(),
        _: &mut LoadContext<'_>,
    ) -> Result<Watched, Infallible> {
        Ok(Watched)
    }
}

pub(crate) fn plugin(app: &mut App) {
    if app.world().resource::<AssetServer>().watching_for_changes() {
        app.init_asset::<Watched>()
            .register_asset_loader(WatchedLoader)
            .add_systems(Last, retry);
    }
}

/// Our own account of a failed load, if it came as far as our loader.
pub(crate) fn failure_of(error: &AssetLoadError) -> Option<&LoadFailure> {
    match error {
        AssetLoadError::AssetLoaderError(error) => error.error().downcast_ref(),
        _ => None,
    }
}

impl Watch {
    fn is_touched_by(&self, event: &AssetEvent<Watched>) -> bool {
        let has_come = self.missing.iter().any(|file| event.is_added(file));
        has_come || self.read.iter().any(|file| event.is_modified(file))
    }
}

fn retry(
    mut watches: Local<HashMap<AssetId<RigAsset>, Watch>>,
    mut failures: MessageReader<AssetLoadFailedEvent<RigAsset>>,
    mut changes: MessageReader<AssetEvent<Watched>>,
    server: Res<AssetServer>,
) {
    for failed in failures.read() {
        if let Some(failure) = failure_of(&failed.error) {
            let watch = Watch {
                rig: failed.path.clone(),
                read: failure.read.iter().map(|path| server.load(path)).collect(),
                missing: failure
                    .missing
                    .iter()
                    .map(|path| server.load(path))
                    .collect(),
            };
            watches.insert(failed.id, watch);
        }
    }
    watches.retain(|&id, _| server.is_managed(id) && !server.is_loaded(id));
    for event in changes.read() {
        for watch in watches.values().filter(|watch| watch.is_touched_by(event)) {
            server.reload(&watch.rig);
        }
    }
}
