//! A rig from loose images: find each in every frame, group them into slots, order those, and join them into a tree.
//! The rig that this gives is then fitted as any other.

mod copies;
mod flat;
mod joints;
mod order;
mod pictures;
mod skeleton;
mod slots;

use std::path::Path;

use rigfarm_spine::{SkeletonData, Skin};

use self::flat::Flat;
pub(crate) use self::flat::{Finder, flat_map};
pub(crate) use self::pictures::read as read_pictures;
use self::skeleton::Plan;
use self::slots::Seen;
use crate::mend::{Fitted, Studio};
use crate::passes::survey;
use crate::report::animation_fits;
use crate::takes::takes;
use crate::wardrobe::Wardrobe;
use crate::{FitError, Job};

/// Makes a skeleton, with its animations, from the images in and below a folder. The wardrobe must dress it in those.
pub fn assemble(job: Job<'_>, wardrobe: &Wardrobe, folder: &Path) -> Result<Fitted, FitError> {
    if !job.options.bones.is_empty() {
        return Err(FitError::Request(
            "loose images have no bones to choose from yet".into(),
        ));
    }
    let pictures = &pictures::read(folder)?;
    let mut empty = skeleton::flat(&[], 1.0, glam::DVec2::ZERO, &[])?;
    let takes = &takes(&job, wardrobe, &mut empty)?;
    for take in takes {
        if let Some(animation) = take.animation {
            crate::keys::end_at(empty.animation_mut(animation), take.duration);
        }
    }
    let flat = Flat::find(job, wardrobe, takes, pictures, &empty.animations)?;
    let seen = Seen {
        pictures: &flat.pictures,
        sightings: &flat.sightings,
        takes: &flat.takes,
        unit: flat.unit,
    };
    let slots = seen.slots();
    if slots.is_empty() {
        return Err(FitError::NothingFound(pictures.len()));
    }
    let plan = Plan::new(&flat, slots);
    let rigged = SkeletonData {
        animations: empty.animations.clone(),
        ..plan.skeleton()?
    };

    let mut studio = Studio {
        job,
        wardrobe,
        takes,
        cameras: &flat.cameras,
        finest: flat.finest,
    };
    let footage = studio.footage(&rigged)?;
    let first = survey(
        &footage,
        (0..footage.stills.len()).map(|still| plan.posture(&footage, still)),
    )?;
    let mut data = studio.fit(&rigged, &first)?;
    // `check` asks for the skin that the frames record. An empty one shows the default skin's images.
    let recorded = job.references.recorded_skin();
    if let Some(name) = recorded.filter(|&name| data.skins.iter().all(|skin| skin.name != name)) {
        data.skins.push(Skin {
            name: name.into(),
            ..Skin::default()
        });
    }
    let after = studio.survey(&data)?.1;
    let before = Vec::from_iter(studio.survey(&empty)?.1.iter().map(|capture| capture.mae));
    empty.animations.clear();
    let is_unseen = |picture: &&pictures::Picture| {
        data.attachments
            .iter()
            .all(|one| one.placeholder != picture.name)
    };
    Ok(Fitted {
        animations: animation_fits(&footage, (&empty, &before), (&data, &after)),
        unseen: pictures
            .iter()
            .filter(is_unseen)
            .map(|picture| picture.name.clone())
            .collect(),
        shot: wardrobe.dress(&data)?,
        sets: takes.iter().map(|take| take.set).collect(),
        is_original: false,
        data,
    })
}
