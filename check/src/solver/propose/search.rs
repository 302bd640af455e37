//! Looking for a part wherever the reference has something unexplained, at every angle and with each of its attachments.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec2;
use rigfarm_render::{Context, Probe, ProbeSums, Rect, Sprite, Sweep, Want};
use rigfarm_shot::Edit;

use super::suspects::movers;
use crate::CheckError;
use crate::lockstep::Port;
use crate::plane_map::{PlaneMap, degrees, middle};
use crate::ranking::{leaders, ranked, worst};
use crate::solver::board::Board;
use crate::solver::landmarks::{self, Survey};
use crate::solver::standing::Standing;
use crate::solver::term::{Knob, SHIFT, Subject, TURN_AND_SHIFT, Term};

/// Parts that are looked for, attachments tried for each, and stains at which they are tried.
const MOST_PARTS: usize = 4;
const MOST_CHOICES: usize = 4;
const MOST_STAINS: usize = 3;
/// Other parts are tried unturned at the largest stain, the nearest first, and the best few are looked for too. Their
/// boxes have up to this many times the area of its own.
const MOST_SCREENED: usize = 32;
const MOST_STRAYS: usize = 2;
const STRAY_AREA: usize = 16;
/// Angles tried, evenly round.
const ANGLES: usize = 24;
/// Grid steps each way from a stain's middle, and the pixels that each offset is judged by.
const REACH: u8 = 12;
const SAMPLES: f64 = 64.0;
/// The best places by those few pixels, which are then judged by all.
const PEAKS: usize = 12;
/// Bones above a part that are tried as the cause of its being where it was found.
const ANCESTORS: usize = 2;
/// Attachments whose best places are tried, at most.
const MOST_FINDS: usize = 3;

/// A part with one attachment.
struct Quarry {
    /// Empty if that is the one that it shows.
    shown: Vec<Term>,
    sprite: Sprite,
}

/// For each find, and each subject that could be its cause, the start that puts the part there.
pub(super) fn families(
    board: &Board<'_>,
    standing: &Standing<'_>,
    parts: &[usize],
) -> Result<Vec<Vec<Vec<Term>>>, CheckError> {
    if !standing.is_flat() {
        return Ok(Vec::new());
    }
    let stains = standing.sights[0].stains().iter().take(MOST_STAINS);
    let stains = Vec::from_iter(stains.map(|stain| stain.bounds));
    let suspects = &parts[..parts.len().min(MOST_PARTS)];
    let strays = strays(board, standing, suspects)?;
    let searched = suspects.iter().chain(&strays);
    let quarries = Vec::from_iter(searched.flat_map(|&part| quarries(standing, part)));
    let places = board.each(&quarries, async |quarry, port| {
        best_place(standing, &quarry.sprite, &stains, ANGLES, port).await
    })?;
    let placed = quarries.iter().zip(places);
    let placed = placed.filter_map(|(quarry, place)| Some((quarry, place?)));
    let mut finds = ranked(placed, |(_, (_, gain))| *gain);
    finds.truncate(MOST_FINDS);
    let families = board.each(&finds, async |&(quarry, (map, _)), _| {
        causes(standing, &board.terms, quarry, map).await
    })?;
    Ok(families.concat())
}

/// The parts, other than the `suspects`, that would do most good at the largest stain. One that is out of place may be
/// hidden where it is, or far from any heat.
fn strays(
    board: &Board<'_>,
    standing: &Standing<'_>,
    suspects: &[usize],
) -> Result<Vec<usize>, CheckError> {
    let sight = &standing.sights[0];
    let Some(stain) = sight.stains().first().filter(|stain| stain.is_plain()) else {
        return Ok(Vec::new());
    };
    let sizes = stain.pixels..STRAY_AREA * stain.bounds.area();
    let could_fill = |sprite: &&Arc<Sprite>| {
        sizes.contains(&sprite.bounds().area()) && !suspects.contains(&sprite.part())
    };
    let mut sprites = Vec::from_iter(sight.sprites.iter().filter(could_fill));
    sprites.sort_by_key(|sprite| distance(standing, sprite, stain.centre) as u32);
    sprites.truncate(MOST_SCREENED);
    let places = board.each(&sprites, async |sprite, port| {
        best_place(standing, sprite, &[stain.bounds], 1, port).await
    })?;
    let gains = places
        .into_iter()
        .map(|place| place.map_or(0.0, |place| place.1));
    let parts = sprites.iter().map(|sprite| sprite.part());
    Ok(leaders(parts.zip(gains), 0.0).take(MOST_STRAYS).collect())
}

/// From a pixel to a sprite or to its bone, whichever is nearer.
fn distance(standing: &Standing<'_>, sprite: &Sprite, pixel: DVec2) -> f64 {
    let joint = standing.joint(standing.scene().parts[sprite.part()].bone);
    let to_sprite = pixel.distance(middle(sprite.bounds()));
    to_sprite.min(pixel.distance(joint))
}

fn quarries(standing: &Standing<'_>, part: usize) -> Vec<Quarry> {
    let current = standing.mesh_of(part);
    let others = standing.scene().parts[part]
        .choices
        .iter()
        .filter(|choice| Some(choice.mesh) != current);
    let shows = others.map(|choice| {
        vec![Term::plain(Edit::Show {
            part,
            mesh: Some(choice.mesh),
        })]
    });
    let quarry = |shown: Vec<Term>| {
        let sprite = standing.sprite_with(part, shown.iter().map(|term| term.edit))?;
        Some(Quarry { shown, sprite })
    };
    [Vec::new()]
        .into_iter()
        .chain(shows)
        .take(MOST_CHOICES)
        .filter_map(quarry)
        .collect()
}

/// The map that takes a sprite to where it gains most, and how much more that is than what its slot gains now.
async fn best_place(
    standing: &Standing<'_>,
    sprite: &Sprite,
    stains: &[Rect],
    angles: usize,
    port: &Port,
) -> Option<(PlaneMap, f64)> {
    let sight = &standing.sights[0];
    let own = sight
        .sprites
        .iter()
        .position(|other| other.part() == sprite.part())?;
    let context = Context::new(
        sight.sprites[..own].to_vec(),
        sight.sprites[own + 1..].to_vec(),
        sight.reference.clone(),
    );
    let bounds = sprite.bounds();
    let stride = (bounds.area() as f64 / 2.0 / SAMPLES).sqrt().max(1.0) as u16;
    let mut probes = Vec::new();
    let mut tried = Vec::new();
    let round_stains = stains
        .iter()
        .flat_map(|&stain| (0..angles).map(move |angle| (stain, angle)));
    for (stain, angle) in [(bounds, 0)].into_iter().chain(round_stains) {
        let side = stain
            .width()
            .max(stain.height())
            .max(bounds.width().max(bounds.height()) / 2);
        let grid = Sweep {
            reach: REACH,
            spacing: side.div_ceil(2 * usize::from(REACH)).clamp(1, 8) as u8,
            stride,
            peaks_only: true,
        };
        let turn = DVec2::Y * TAU * angle as f64 / angles as f64;
        let map = PlaneMap::about(middle(bounds), turn, middle(stain) - middle(bounds));
        if let Some(moved) = sprite.moved(|_| map.rows()) {
            probes.push(Probe::new(
                &context,
                vec![Arc::new(moved)],
                Want::Sweep(grid),
            ));
            tried.push((map, grid));
        }
    }
    let peak = |(sums, (map, grid)): (ProbeSums, (PlaneMap, Sweep))| {
        let (at, gain) = sums.sweep.into_iter().enumerate().max_by_key(|one| one.1)?;
        let shift = map.shift + DVec2::from(grid.offset(at).map(f64::from));
        Some((PlaneMap { shift, ..map }, gain as f64))
    };
    let peaks = port
        .probe(probes)
        .await
        .into_iter()
        .zip(tried)
        .filter_map(peak);
    let placed = |map: PlaneMap| Some((map, Arc::new(sprite.moved(|_| map.rows())?)));
    let mut places = vec![(PlaneMap::IDENTITY, sight.sprites[own].clone())];
    places.extend(leaders(peaks, f64::MIN).take(PEAKS).filter_map(placed));
    let probe = |place: &(_, Arc<Sprite>)| Probe::new(&context, vec![place.1.clone()], Want::Gain);
    let sums = port.probe(places.iter().map(probe).collect()).await;
    let gains = sums.iter().map(|one| (one.gain - sums[0].gain) as f64);
    worst(places.iter().map(|place| place.0).zip(gains), |place| {
        place.1
    })
}

async fn causes(
    standing: &Standing<'_>,
    kept: &[Term],
    quarry: &Quarry,
    map: PlaneMap,
) -> Vec<Vec<Vec<Term>>> {
    let Quarry { shown, sprite } = quarry;
    let bounds = sprite.bounds();
    let reach = bounds.width().min(bounds.height()) as f64 / 3.0;
    let spots =
        [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|side| middle(bounds) + side * reach);
    let mut survey = Survey::new(standing.moment);
    let pose = standing
        .moment
        .pose(&standing.edits_and(shown.iter().map(|term| term.edit)));
    survey.add(
        &pose,
        sprite.part(),
        spots.into_iter().map(|spot| (spot, map.apply(spot), 10.0)),
    );
    let kept = [kept, shown].concat();
    let bones = movers(standing.scene(), [sprite.mesh()], ANCESTORS)
        .into_iter()
        .map(Subject::Bone);
    let turn = degrees(map.factor);
    let mut families = Vec::new();
    for subject in bones.chain([Subject::Placement(sprite.part(), None)]) {
        // A parent that is mirrored turns the other way.
        let turned =
            |sign: f64| Term::still(subject, TURN_AND_SHIFT).with(Knob::Turn(2), sign * turn);
        for starts in [
            vec![Term::still(subject, SHIFT)],
            vec![turned(1.0), turned(-1.0)],
        ] {
            let mut family = Vec::new();
            for start in starts {
                let (terms, _) = landmarks::fit(&[&survey], &kept, vec![start]).await;
                family.push([&shown[..], &terms].concat());
            }
            families.push(family);
        }
    }
    families
}
