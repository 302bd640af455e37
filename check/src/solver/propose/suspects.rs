//! Which parts and bones could be behind the heat in one moment.

use std::collections::BTreeSet;

use rigfarm_render::{Rect, Sprite};
use rigfarm_shot::{Edit, Scene};

use crate::CheckError;
use crate::plane_map::corners;
use crate::ranking::{leaders, ranked};
use crate::solver::board::{Board, PRICE};
use crate::solver::heat::Stain;
use crate::solver::slopes::{Projection, Slopes, vertices};
use crate::solver::standing::Standing;
use crate::solver::term::{Knob, Subject, Term};
use crate::solver::window::saving_of;

/// Parts that are suspected for being hot, and as many again for lying under the largest stain.
const HOT_PARTS: usize = 3;
const PARTS_IN_THE_WAY: usize = 2;
/// Bones above each that are suspected, and bones in all.
const ANCESTORS: usize = 6;
const MOST_BONES: usize = 8;
const MOST_JOINTS: usize = 4;
/// Bones that are suspected for being at the largest stain.
const MOST_PIVOTS: usize = 6;
/// Parts that are suspected for being hidden, and the share of its box in which such a one shows.
const MOST_HIDDEN: usize = 2;
const HIDDEN_SHARE: f64 = 0.05;
/// One whose box is this near to a stain, in px, may reach it by any slight move.
const BESIDE_PX: f64 = 6.0;
/// A bone has a say in the vertices that it moves by this share of the most.
const INFLUENCED: f64 = 0.1;

/// Likeliest first.
pub(super) fn parts(board: &Board<'_>, standing: &Standing<'_>) -> Result<Vec<usize>, CheckError> {
    let mut parts = in_the_way(board, standing)?;
    let others = hot_or_stained(standing)
        .into_iter()
        .filter(|part| !parts.contains(part));
    parts.extend(Vec::from_iter(others));
    Ok(parts)
}

/// The parts that the picture is most the better without. A glow or smoke hides such a part from all other signs.
fn in_the_way(board: &Board<'_>, standing: &Standing<'_>) -> Result<Vec<usize>, CheckError> {
    let sight = &standing.sights[0];
    let is_stained = |sprite: &&Sprite| {
        let mut stains = sight.stains().iter().take(HOT_PARTS);
        standing.is_flat() && stains.any(|stain| stain.bounds.touches(sprite.bounds()))
    };
    let stained = sight.frame.sprites.iter().filter(is_stained);
    let parts = Vec::from_iter(stained.map(Sprite::part));
    let saved = board.each(&parts, async |&part, port| {
        saving_of(standing, Edit::Show { part, mesh: None }, port).await
    })?;
    let best = leaders(parts.into_iter().zip(saved), PRICE);
    Ok(best.take(PARTS_IN_THE_WAY).collect())
}

fn hot_or_stained(standing: &Standing<'_>) -> Vec<usize> {
    let mut parts = Vec::from_iter(standing.hot_parts().into_iter().take(HOT_PARTS));
    let sight = &standing.sights[0];
    if standing.is_flat() {
        // A thin part leaves no stain, and its heat may go to what lies over or under it.
        let stained = sight.stains().first().map(|stain| stain.bounds);
        let wrong = stained.unwrap_or_else(|| sight.heat.bounds());
        let overlap = |sprite: &Sprite| {
            sprite.bounds().meet(wrong).area() as f64 / sprite.bounds().join(wrong).area() as f64
        };
        let sprites = sight.frame.sprites.iter();
        let under = leaders(sprites.map(|sprite| (sprite.part(), overlap(sprite))), 0.0);
        let others = Vec::from_iter(under.take(HOT_PARTS).filter(|part| !parts.contains(part)));
        parts.extend(others);
    }
    parts
}

/// The sprites that hardly show, and could reach a stain. One may peep out there in the reference, and it has
/// no heat of its own. Those come first that need the least turn for that.
pub(super) fn hidden<'a>(standing: &'a Standing<'_>, stain: &Stain) -> Vec<&'a Sprite> {
    let sight = &standing.sights[0];
    let seen = sight.heat.pixels_by_owner(standing.scene().parts.len());
    let is_hidden = |sprite: &&Sprite| {
        (seen[sprite.part()].len() as f64) < HIDDEN_SHARE * sprite.bounds().area() as f64
    };
    let ease = |sprite: &Sprite| {
        let joint = standing.joint(standing.scene().parts[sprite.part()].bone);
        let [low, high] = corners(sprite.bounds());
        let gap = stain.centre.distance(stain.centre.max(low).min(high));
        let lever = (joint - low).abs().max((high - joint).abs()).length();
        let is_in_reach = gap < BESIDE_PX || stain.centre.distance(joint) < lever;
        f64::from(is_in_reach) * low.distance(high) / gap.max(BESIDE_PX)
    };
    let hidden = sight.frame.sprites.iter().filter(is_hidden);
    let best = leaders(hidden.map(|sprite| (sprite, ease(sprite))), 0.0);
    best.take(MOST_HIDDEN).collect()
}

/// The bones that can move some meshes: those that they are tied to, those above, and what constraints follow.
pub(super) fn movers(
    scene: &Scene,
    meshes: impl IntoIterator<Item = usize>,
    ancestors: usize,
) -> BTreeSet<usize> {
    let influences = meshes
        .into_iter()
        .flat_map(|mesh| &scene.meshes[mesh].influences);
    let tied = BTreeSet::from_iter(influences.map(|one| one.bone as usize));
    let mut bones = BTreeSet::from_iter(
        tied.iter()
            .flat_map(|&bone| scene.lineage(bone).take(1 + ancestors)),
    );
    if bones.iter().any(|&bone| scene.bones[bone].driver.is_some()) {
        let steering = (0..scene.bones.len()).filter(|&bone| scene.bones[bone].steers.is_some());
        bones.extend(steering.flat_map(|bone| scene.lineage(bone).take(1 + ancestors)));
    }
    bones
}

/// The bones that move some parts, by the heat where each has a say, over the square root of that area.
pub(super) fn bones(standing: &Standing<'_>, kept: &[Term], parts: &[usize]) -> Vec<usize> {
    let (scored, most) = if standing.is_flat() {
        (flat_bones(standing, kept, parts), MOST_BONES)
    } else {
        (joints(standing, parts), MOST_JOINTS)
    };
    let score = |(bone, (heat, area)): Scored| (bone, heat / (1.0 + area).sqrt());
    leaders(scored.into_iter().map(score), 0.0)
        .take(most)
        .collect()
}

/// A bone, with the heat and the area of what it moves.
type Scored = (usize, (f64, f64));

fn flat_bones(standing: &Standing<'_>, kept: &[Term], parts: &[usize]) -> Vec<Scored> {
    let scene = standing.scene();
    let meshes = standing
        .pose
        .draws
        .iter()
        .filter(|draw| parts.contains(&draw.part))
        .map(|draw| draw.mesh);
    let bones = Vec::from_iter(movers(scene, meshes, ANCESTORS));
    // A bone that a constraint places may answer to only one of these.
    let ways = [Knob::Turn(2), Knob::Shift(0)];
    let terms = Vec::from_iter(
        bones
            .iter()
            .map(|&bone| Term::still(Subject::Bone(bone), &ways)),
    );
    let slopes = Slopes::new(standing.moment, &standing.pose, kept, &terms);
    let projection = Projection::new(&standing.moment.views[0].camera.projection());
    let mut boxes = vec![Rect::default(); bones.len()];
    for (draw, slopes) in standing
        .pose
        .draws
        .iter()
        .filter_map(|draw| Some((draw, slopes.0.get(&draw.mesh)?)))
    {
        let points = vertices(scene, &standing.pose, draw);
        for (unknown, moves) in slopes {
            let least = INFLUENCED * moves.iter().map(|one| one.length()).fold(0.0, f64::max);
            for (&point, _) in points
                .iter()
                .zip(moves)
                .filter(|(_, one)| one.length() >= least)
            {
                let pixel = projection.point(point).clamp_length_max(1e6).as_ivec2();
                let own = &mut boxes[unknown / ways.len()];
                *own = own.join(Rect::pixel(pixel.x, pixel.y).grown(2));
            }
        }
    }
    let heat = &standing.sights[0].heat;
    bones
        .into_iter()
        .zip(
            boxes
                .into_iter()
                .map(|own| (heat.within(own).0, own.area() as f64)),
        )
        .collect()
}

fn joints(standing: &Standing<'_>, parts: &[usize]) -> Vec<Scored> {
    let scene = standing.scene();
    let mut heats = vec![0.0; scene.parts.len()];
    let mut moved = vec![(0.0, 0.0); scene.bones.len()];
    standing
        .sights
        .iter()
        .for_each(|sight| sight.heat.add_by_owner(&mut heats));
    for (part, heat) in scene.parts.iter().zip(heats) {
        scene
            .lineage(part.bone)
            .for_each(|joint| moved[joint].0 += heat);
    }
    for sprite in standing.sights.iter().flat_map(|sight| &sight.sprites) {
        let lineage = scene.lineage(scene.parts[sprite.part()].bone);
        lineage.for_each(|joint| moved[joint].1 += sprite.bounds().area() as f64);
    }
    let above = parts
        .iter()
        .flat_map(|&part| scene.lineage(scene.parts[part].bone).take(1 + ANCESTORS));
    BTreeSet::from_iter(above)
        .into_iter()
        .map(|joint| (joint, moved[joint]))
        .collect()
}

/// The bones of a flat rig that draw something and are nearest to the largest stain. A limb that is turned out of sight
/// leaves no heat on itself, but its joint is beside where it should be.
pub(super) fn pivots(standing: &Standing<'_>) -> Vec<usize> {
    let sight = &standing.sights[0];
    let Some(stain) = sight.stains().first().filter(|_| standing.is_flat()) else {
        return Vec::new();
    };
    let [low, high] = corners(stain.bounds);
    let distance = |&bone: &usize| {
        let joint = standing.joint(bone);
        joint.distance(joint.max(low).min(high)) + joint.distance(stain.centre) / 4.0
    };
    let drawing = sight
        .sprites
        .iter()
        .flat_map(|sprite| sprite.bones())
        .flat_map(|&bone| standing.scene().lineage(bone).take(2));
    let mut bones = ranked(BTreeSet::from_iter(drawing), |bone| -distance(bone));
    bones.truncate(MOST_PIVOTS);
    bones
}
