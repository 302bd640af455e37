//! Chains: the bone tree cut into limbs, and each limb's share of the error.

use rigfarm_render::{BACKGROUND_TOLERANCE, ErrorMap, Rect, Reference};
use rigfarm_shot::Scene;

use crate::report::Chain;
use crate::track::Tracked;

const UNLABELLED: u32 = u32::MAX;

pub(crate) struct Chains {
    pub roster: Vec<Chain>,
    /// The chain of each part.
    pub of_part: Vec<usize>,
}

/// One frame's error on the reference's ink, in deltas.
#[derive(Clone, Debug, Default)]
pub(crate) struct Attribution {
    /// Total delta and pixels, for each chain.
    pub by_chain: Vec<(u64, u64)>,
    pub unattributed: u64,
}

impl Chains {
    /// A chain starts at a root or below a fork, and runs while there is one child. A fork that would be a chain by
    /// itself joins its parent's.
    pub fn new(scene: &Scene) -> Self {
        let mut children = vec![0; scene.bones.len()];
        scene
            .bones
            .iter()
            .filter_map(|bone| bone.parent)
            .for_each(|parent| children[parent] += 1);
        let starts_chain = |&bone: &usize| {
            scene.bones[bone]
                .parent
                .is_none_or(|parent| children[parent] > 1 && children[bone] < 2)
        };
        let head_of = |bone: usize| scene.lineage(bone).find(starts_chain).unwrap_or(bone);
        let heads: Vec<usize> = (0..scene.bones.len()).filter(starts_chain).collect();
        let of_bone: Vec<usize> = (0..scene.bones.len())
            .map(|bone| heads.partition_point(|&head| head < head_of(bone)))
            .collect();
        let mut roster: Vec<Chain> = heads
            .iter()
            .map(|&head| Chain {
                name: scene.bones[head].name.clone(),
                bones: Vec::new(),
                slots: Vec::new(),
            })
            .collect();
        let mut has_slot = vec![false; scene.bones.len()];
        let mut named = vec![false; heads.len()];
        for part in &scene.parts {
            roster[of_bone[part.bone]].slots.push(part.name.clone());
            has_slot[part.bone] = true;
        }
        for ((bone, &chain), has_slot) in scene.bones.iter().zip(&of_bone).zip(has_slot) {
            roster[chain].bones.push(bone.name.clone());
            if has_slot && !std::mem::replace(&mut named[chain], true) {
                roster[chain].name.clone_from(&bone.name);
            }
        }
        Self {
            roster,
            of_part: scene.parts.iter().map(|part| of_bone[part.bone]).collect(),
        }
    }

    /// Gives each pixel of the reference's ink to the chain that drew nearest to it, if that is within the chain's reach.
    pub fn attribute(
        &self,
        map: &ErrorMap,
        reference: &Reference,
        parts: &[Tracked],
    ) -> Attribution {
        let mut boxes = vec![Rect::default(); self.roster.len()];
        for part in parts {
            let chain = self.of_part[part.part];
            boxes[chain] = boxes[chain].join(part.footprint.ink);
        }
        let reach = |chain: usize| {
            (0.75 * boxes[chain].width().max(boxes[chain].height()) as f32 + 0.5)
                .floor()
                .clamp(4.0, 32.0)
        };
        let labelled = |&entry: &u32| {
            ErrorMap::owner(entry).map_or((f32::INFINITY, UNLABELLED), |part| {
                (0.0, self.of_part[part] as u32)
            })
        };
        let mut nearest: Vec<(f32, u32)> = map.entries.iter().map(labelled).collect();
        // Only ink that the candidate does not cover needs a label from elsewhere.
        if map.score.union_pixels > map.score.candidate_pixels {
            spread_labels(&mut nearest, map.area.width());
        }
        let mut attribution = Attribution {
            by_chain: vec![(0, 0); self.roster.len()],
            unattributed: 0,
        };
        for ((pixel, &entry), (distance, chain)) in reference
            .pixels(map.area)
            .iter()
            .zip(&map.entries)
            .zip(nearest)
        {
            if pixel[3] <= BACKGROUND_TOLERANCE {
                continue;
            }
            let delta = u64::from(ErrorMap::delta(entry));
            match attribution
                .by_chain
                .get_mut(chain as usize)
                .filter(|_| distance == 0.0 || distance <= reach(chain as usize))
            {
                Some((error, pixels)) => (*error, *pixels) = (*error + delta, *pixels + 1),
                None => attribution.unattributed += delta,
            }
        }
        attribution
    }
}

/// A two-pass chamfer transform with steps 1 and √2. The second pass is the first one on the reversed picture.
fn spread_labels(nearest: &mut [(f32, u32)], width: usize) {
    const DIAGONAL: f32 = std::f32::consts::SQRT_2;
    for _ in 0..2 {
        let mut above: &[(f32, u32)] = &[];
        for row in nearest.chunks_mut(width) {
            for x in 0..width {
                if row[x].0 == 0.0 {
                    continue;
                }
                let west = x.wrapping_sub(1);
                let neighbours = [
                    (row.get(west), 1.0),
                    (above.get(x), 1.0),
                    (above.get(west), DIAGONAL),
                    (above.get(x + 1), DIAGONAL),
                ];
                row[x] = neighbours
                    .into_iter()
                    .fold(row[x], |best, (neighbour, step)| match neighbour {
                        Some(&(distance, label)) if distance + step < best.0 => {
                            (distance + step, label)
                        }
                        _ => best,
                    });
            }
            above = row;
        }
        nearest.reverse();
    }
}

#[cfg(test)]
mod tests {
    use rigfarm_shot::{Bone, Part};

    use super::*;

    #[test]
    fn a_lone_fork_joins_its_parent_and_a_lone_leaf_stays() {
        let tree = [
            ("root", None),
            ("target", Some(0)),
            ("hip", Some(0)),
            ("thigh", Some(2)),
            ("shin", Some(3)),
            ("tail", Some(2)),
        ];
        let scene = Scene {
            bones: tree
                .map(|(name, parent)| Bone {
                    name: name.into(),
                    parent,
                    ..Bone::default()
                })
                .into(),
            parts: [("belt", 2), ("boot", 4)]
                .map(|(name, bone)| Part {
                    name: name.into(),
                    bone,
                    choices: Vec::new(),
                })
                .into(),
            ..Scene::default()
        };
        let chains = Chains::new(&scene);
        let listed: Vec<_> = chains
            .roster
            .iter()
            .map(|chain| format!("{}: {}", chain.name, chain.bones.join(" ")))
            .collect();
        assert_eq!(
            listed,
            [
                "hip: root hip",
                "target: target",
                "shin: thigh shin",
                "tail: tail"
            ]
        );
        assert_eq!(chains.of_part, [0, 2]);
    }

    #[test]
    fn labels_spread_to_the_nearest_source() {
        let mut nearest = vec![(f32::INFINITY, UNLABELLED); 10];
        nearest[0] = (0.0, 7);
        nearest[9] = (0.0, 8);
        spread_labels(&mut nearest, 5);
        assert_eq!(
            nearest.iter().map(|pixel| pixel.1).collect::<Vec<_>>(),
            [7, 7, 7, 8, 8, 7, 7, 8, 8, 8]
        );
        assert_eq!(nearest[6].0, std::f32::consts::SQRT_2);
    }
}
