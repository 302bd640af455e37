//! What the candidate could show but does not: the first suspects when something is missing.

use std::collections::BTreeMap;
use std::sync::Arc;

use rigfarm_render::frames::Renderer;
use rigfarm_render::{Camera, Sprite};
use rigfarm_shot::{Draw, Pose, Shape, Space};

/// Attachments tried for each slot, at most.
const MESHES_A_PART: usize = 8;
/// With no more alpha than this, an attachment is not showing.
const FAINT: f64 = 0.05;

/// An attachment that is not showing, as it would draw.
#[derive(Clone, Debug)]
pub(crate) struct Spare {
    pub mesh: usize,
    pub sprite: Arc<Sprite>,
}

/// What each slot could show. What it shows in some pose comes first, and has that pose's colour and blend mode.
/// Each has the most alpha that it ever gets, or all if it gets none.
#[derive(Debug, Default)]
pub(crate) struct Wardrobe(BTreeMap<usize, Vec<Draw>>);

impl Wardrobe {
    pub fn new(renderer: &Renderer<'_>) -> Self {
        let (mut wardrobe, source) = (Self::default(), renderer.shot.source());
        if renderer.shot.scene().space == Space::Solid {
            return wardrobe;
        }
        for animation in [None]
            .into_iter()
            .chain((0..source.animations().len()).map(Some))
        {
            let Ok(mut poses) =
                rigfarm_render::frames::Poses::new(renderer.shot, animation, 12.0, 0.0)
            else {
                continue;
            };
            (0..poses.count().min(120)).for_each(|index| {
                poses
                    .at(index)
                    .draws
                    .iter()
                    .for_each(|draw| wardrobe.add(draw))
            });
        }
        renderer
            .shot
            .scene()
            .parts
            .iter()
            .flat_map(|part| &part.choices)
            .for_each(|draw| wardrobe.add(draw));
        wardrobe
            .0
            .values_mut()
            .flatten()
            .filter(|draw| draw.tint[3] <= FAINT)
            .for_each(|draw| draw.tint[3] = 1.0);
        wardrobe
    }

    fn add(&mut self, draw: &Draw) {
        let known = self.0.entry(draw.part).or_default();
        if let Some(same) = known.iter_mut().find(|other| other.mesh == draw.mesh) {
            same.tint[3] = same.tint[3].max(draw.tint[3]);
        } else if known.len() < MESHES_A_PART {
            known.push(Draw {
                shape: Shape::Rest,
                clip: None,
                ..*draw
            });
        }
    }

    /// All that is not showing in a pose.
    pub fn spares(&self, renderer: &Renderer<'_>, pose: &Pose, camera: &Camera) -> Vec<Spare> {
        let shows = |spare: &&Draw| {
            pose.draws.iter().any(|draw| {
                (draw.part, draw.mesh) == (spare.part, spare.mesh) && draw.tint[3] > FAINT
            })
        };
        let mut alone = Pose {
            bones: pose.bones.clone(),
            ..Pose::default()
        };
        let place = |&draw: &Draw| {
            alone.draws = vec![draw];
            Some(Spare {
                mesh: draw.mesh,
                sprite: Arc::new(renderer.frame(&alone, camera).ok()?.sprites.pop()?),
            })
        };
        self.0
            .values()
            .flatten()
            .filter(|spare| !shows(spare))
            .filter_map(place)
            .collect()
    }
}
