//! Grouping images that take each other's place into slots.

use glam::{DAffine2, DVec2};
use rigfarm_check::solving::mean;

use super::flat::Sightings;
use super::pictures::Picture;

/// Images of one slot may be seen together in this share of the rarer one's frames, by mistake.
const TOGETHER: f64 = 0.2;
/// They lie this many of the larger one's radii apart at most, and it is at most this many times as wide.
const NEAR: f64 = 1.0;
const LARGER: f64 = 2.5;

pub struct Slot {
    /// The most often seen first.
    pub members: Vec<Member>,
    /// Of its first image, even while it shows another.
    pub sightings: Sightings,
}

pub struct Member {
    pub picture: usize,
    /// From its own space to that of the slot's first image.
    pub placement: DAffine2,
}

fn count(sightings: &Sightings) -> usize {
    sightings.iter().flatten().count()
}

/// In each frame that shows both: the map from the part's space to the host's.
pub fn relative(host: &Sightings, part: &Sightings) -> Vec<DAffine2> {
    host.iter()
        .zip(part)
        .filter_map(|(host, part)| Some(host.as_ref()?.inverse() * *part.as_ref()?))
        .collect()
}

/// The turn and shift that are most like some maps, about a point; and how far they scatter that point.
fn middle(maps: &[DAffine2], point: DVec2) -> Option<(DAffine2, f64)> {
    let places = || maps.iter().map(|map| map.transform_point2(point));
    let place = places().sum::<DVec2>() / maps.len() as f64;
    let turn = maps
        .iter()
        .map(|map| map.matrix2.x_axis.normalize_or_zero())
        .sum::<DVec2>()
        .try_normalize()?;
    let scatter = mean(places().map(|one| one.distance_squared(place))).sqrt();
    Some((
        DAffine2::from_angle_translation(turn.to_angle(), place - turn.rotate(point)),
        scatter,
    ))
}

/// A slot for each image that was seen, or for several. `unit` is the world units to a texel.
pub fn group(pictures: &[Picture], sightings: &[Sightings], unit: f64) -> Vec<Slot> {
    let mut seen =
        Vec::from_iter((0..pictures.len()).filter(|&picture| count(&sightings[picture]) > 0));
    seen.sort_by_key(|&picture| std::cmp::Reverse(count(&sightings[picture])));
    let world = vec![Some(DAffine2::IDENTITY); sightings.first().map_or(0, Vec::len)];
    let hosts = Vec::from_iter(
        seen.iter()
            .map(|&picture| &sightings[picture])
            .chain([&world]),
    );
    let mut slots: Vec<Slot> = Vec::new();
    for &picture in &seen {
        let own = &sightings[picture];
        // How far it lies from a slot's place, in radii, as the host that both are steadiest beside has it.
        let fit = |slot: &Slot| {
            let pair = [&pictures[slot.members[0].picture], &pictures[picture]];
            let [smaller, larger] =
                [f64::min, f64::max].map(|pick| unit * pick(pair[0].radius(), pair[1].radius()));
            if relative(&slot.sightings, own).len() as f64 > TOGETHER * count(own) as f64
                || larger > LARGER * smaller
            {
                return None;
            }
            let [centre, own_centre] = pair.map(|picture| picture.centre * unit);
            let beside = |host: &&Sightings| {
                let maps = [&slot.sightings, own].map(|part| relative(host, part));
                let is_shared =
                    2 * maps[0].len() > count(&slot.sightings) && 2 * maps[1].len() > count(own);
                let (first, first_scatter) = middle(&maps[0], centre).filter(|_| is_shared)?;
                let (second, second_scatter) = middle(&maps[1], own_centre)?;
                Some((first_scatter + second_scatter, first.inverse() * second))
            };
            let (scatter, placement) = hosts
                .iter()
                .filter_map(beside)
                .min_by(|a, b| a.0.total_cmp(&b.0))?;
            let distance =
                (placement.transform_point2(own_centre).distance(centre) + 0.2 * scatter) / larger;
            (distance < NEAR).then_some((distance, placement))
        };
        let fits = slots
            .iter()
            .enumerate()
            .filter_map(|(at, slot)| Some((at, fit(slot)?)));
        match fits.min_by(|a, b| a.1.0.total_cmp(&b.1.0)) {
            Some((at, (_, placement))) => {
                slots[at].members.push(Member { picture, placement });
                for (known, own) in slots[at].sightings.iter_mut().zip(own) {
                    *known = known.or(own.map(|own| own * placement.inverse()));
                }
            }
            None => slots.push(Slot {
                members: vec![Member {
                    picture,
                    placement: DAffine2::IDENTITY,
                }],
                sightings: own.clone(),
            }),
        }
    }
    slots
}
