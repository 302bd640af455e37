//! Grouping images that take each other's place into slots.

use std::cmp::Reverse;
use std::ops::Range;

use glam::{DAffine2, DVec2};
use rigfarm_check::solving::mean;

use super::flat::Sightings;
use super::pictures::Picture;

/// How far the frames may speak against two images sharing a slot.
struct Tolerance {
    /// The share of the rarer one's frames in which both are seen, by mistake. One such frame is always allowed.
    together: f64,
    /// How far apart they lie, in the larger one's radii.
    distance: f64,
}

const OF_STRANGERS: Tolerance = Tolerance {
    together: 0.2,
    distance: 1.0,
};
/// For images whose names are over half alike.
const OF_NAMESAKES: Tolerance = Tolerance {
    together: 0.5,
    distance: 3.0,
};
/// One image of a slot is at most this many times as wide as another.
const LARGER: f64 = 2.5;
/// Beside a unit of that distance: a unit by which the frames disagree about it.
const SCATTER_COST: f64 = 0.2;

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

/// What is known of the images.
pub struct Seen<'a> {
    pub pictures: &'a [Picture],
    /// By picture.
    pub sightings: &'a [Sightings],
    /// The stills of each animation.
    pub takes: &'a [Range<usize>],
    /// World units to a texel.
    pub unit: f64,
}

/// How one slot's images would lie in another.
#[derive(Clone, Copy)]
struct Union {
    placement: DAffine2,
    /// From the place that they would take, in radii.
    distance: f64,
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

impl Slot {
    fn absorb(&mut self, other: Self, placement: DAffine2) {
        self.members
            .extend(other.members.iter().map(|member| Member {
                picture: member.picture,
                placement: placement * member.placement,
            }));
        for (known, own) in self.sightings.iter_mut().zip(other.sightings) {
            *known = known.or(own.map(|own| own * placement.inverse()));
        }
    }
}

impl Seen<'_> {
    /// A slot for each image that was seen, or for several. Of those that could share one, the pair whose names start
    /// most alike goes first, since look-alikes side by side give no other sign.
    pub fn slots(&self) -> Vec<Slot> {
        let alone = |picture: usize| Slot {
            members: vec![Member {
                picture,
                placement: DAffine2::IDENTITY,
            }],
            sightings: self.sightings[picture].clone(),
        };
        let mut slots = Vec::from_iter((0..self.pictures.len()).map(alone));
        slots.retain(|slot| count(&slot.sightings) > 0);
        slots.sort_by_key(|slot| Reverse(count(&slot.sightings)));
        while let Some(([first, second], union)) = self.likeliest(&slots) {
            let absorbed = slots.remove(second);
            slots[first].absorb(absorbed, union.placement);
        }
        slots
    }

    fn likeliest(&self, slots: &[Slot]) -> Option<([usize; 2], Union)> {
        let pairs =
            (0..slots.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let kinship = |pair: &[usize; 2]| Reverse(self.shared_start(pair.map(|at| &slots[at])));
        let mut pairs = Vec::from_iter(pairs);
        pairs.sort_by_cached_key(kinship);
        let union = |&pair: &[usize; 2]| Some((pair, self.union(pair.map(|at| &slots[at]))?));
        let nearest = |alike: &[[usize; 2]]| {
            let unions = alike.iter().filter_map(union);
            unions.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
        };
        pairs
            .chunk_by(|a, b| kinship(a) == kinship(b))
            .find_map(nearest)
    }

    /// How many bytes the names of two slots' first images start with alike.
    fn shared_start(&self, slots: [&Slot; 2]) -> usize {
        let [first, second] = slots.map(|slot| self.first_picture(slot).stem().bytes());
        first.zip(second).take_while(|(a, b)| a == b).count()
    }

    fn first_picture(&self, slot: &Slot) -> &Picture {
        &self.pictures[slot.members[0].picture]
    }

    /// `None` unless the second slot takes the first one's place.
    fn union(&self, slots: [&Slot; 2]) -> Option<Union> {
        let pictures = slots.map(|slot| self.first_picture(slot));
        let [smaller, larger] = [f64::min, f64::max]
            .map(|pick| self.unit * pick(pictures[0].radius(), pictures[1].radius()));
        let sightings = slots.map(|slot| &slot.sightings);
        let longer_name = pictures[0].stem().len().max(pictures[1].stem().len());
        let are_namesakes = 2 * self.shared_start(slots) > longer_name;
        let tolerance = if are_namesakes {
            OF_NAMESAKES
        } else {
            OF_STRANGERS
        };
        if larger > LARGER * smaller || !take_turns(sightings, tolerance.together) {
            return None;
        }
        let centres = pictures.map(|picture| picture.centre * self.unit);
        let union = |(placement, scatter): (DAffine2, f64)| {
            let apart = placement.transform_point2(centres[1]).distance(centres[0]);
            Union {
                placement,
                distance: (apart + SCATTER_COST * scatter) / larger,
            }
        };
        let mut ways = Vec::from_iter(self.beside_a_host(sightings, centres));
        ways.extend(middle(&self.handovers(sightings), centres[1]));
        ways.sort_by(|a, b| a.1.total_cmp(&b.1));
        ways.into_iter()
            .map(union)
            .find(|one| one.distance < tolerance.distance)
    }

    /// The second's placement in the first, and its scatter, by the image that both are steadiest beside.
    fn beside_a_host(&self, pair: [&Sightings; 2], centres: [DVec2; 2]) -> Option<(DAffine2, f64)> {
        let world = vec![Some(DAffine2::IDENTITY); pair[0].len()];
        let beside = |host: &Sightings| {
            let [first, second] = [0, 1].map(|at| {
                let maps = relative(host, pair[at]);
                middle(&maps, centres[at]).filter(|_| 2 * maps.len() > count(pair[at]))
            });
            let (first, second) = first.zip(second)?;
            Some((first.0.inverse() * second.0, first.1 + second.1))
        };
        let hosts = self.sightings.iter().chain([&world]);
        hosts.filter_map(beside).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Wherever the second comes as the first goes, or goes as it comes: the map from its space to where the first's pace
    /// would have taken that. None, unless that is how it mostly comes and goes.
    fn handovers(&self, [first, second]: [&Sightings; 2]) -> Vec<DAffine2> {
        let mut ends = 0;
        let mut maps = Vec::new();
        for take in self.takes {
            let forwards = Vec::from_iter(take.clone());
            for stills in [Vec::from_iter(take.clone().rev()), forwards] {
                for at in 1..stills.len() {
                    let [off, on] = [stills[at - 1], stills[at]];
                    let Some(arrived) = second[on].filter(|_| second[off].is_none()) else {
                        continue;
                    };
                    ends += 1;
                    if let Some(last) = first[off].filter(|_| first[on].is_none()) {
                        let earlier = first[stills[at.saturating_sub(2)]].unwrap_or(last);
                        let expected = last * earlier.inverse() * last;
                        maps.push(expected.inverse() * arrived);
                    }
                }
            }
        }
        if 2 * maps.len() < ends {
            maps.clear();
        }
        maps
    }
}

fn take_turns([first, second]: [&Sightings; 2], most_together: f64) -> bool {
    let both = first.iter().zip(second);
    let together = both.filter(|(a, b)| a.is_some() && b.is_some()).count();
    let rarer = count(first).min(count(second));
    together < rarer && together as f64 <= (most_together * rarer as f64).max(1.0)
}
