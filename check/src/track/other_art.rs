//! Art that no move makes match, as the tracker found it in a few frames. In the others it then takes few steps.

use std::collections::{BTreeMap, BTreeSet};

use super::{CORNERS, PLAIN_PX, Tracked, are_many_right};
use crate::ranking::worst;

/// A mesh matches nowhere if it matches poorly in so many frames, and is found elsewhere in none.
const POOR_MATCHES: usize = 3;
/// A mesh is alone at fault if it has this share of the loss of all parts that are not in place.
const SOLE_SHARE: f64 = 0.7;

#[derive(Clone, Debug, Default)]
pub(crate) struct OtherArt {
    /// A third of the parts are in place, so what is wrong is local.
    pub has_many_right: bool,
    /// Meshes that match nowhere.
    pub unplaceable: BTreeSet<usize>,
    /// A mesh that alone is wrong, and that the tracker makes match fairly but not cleanly.
    pub ill_fitting: Option<usize>,
    /// A part that the solver could not make fit either.
    pub unfitting: Option<usize>,
}

impl OtherArt {
    /// From each part of each frame.
    pub fn of(parts: &[&Tracked]) -> Self {
        let unplaceable = unplaceable(parts);
        let plain = parts.iter().filter(|part| part.visible >= PLAIN_PX);
        let (right, wrong): (Vec<&Tracked>, Vec<_>) = plain.partition(|part| part.is_in_place());
        let has_many_right = are_many_right(right.len(), right.len() + wrong.len());
        let is_placeable = |part: &&Tracked| !unplaceable.contains(&part.sprites[0].mesh());
        let sole = sole_misfit(&wrong);
        Self {
            has_many_right,
            ill_fitting: sole.filter(is_placeable).map(|part| part.part),
            unfitting: None,
            unplaceable,
        }
    }
}

fn unplaceable(parts: &[&Tracked]) -> BTreeSet<usize> {
    let mut poor = BTreeMap::<usize, usize>::new();
    let mut placed = BTreeSet::new();
    for part in parts {
        let mesh = part.sprites[0].mesh();
        *poor.entry(mesh).or_default() += usize::from(part.is_unmatched());
        placed.extend((part.motion.is_ok() && part.is_moved()).then_some(mesh));
    }
    poor.retain(|mesh, count| *count >= POOR_MATCHES && !placed.contains(mesh));
    poor.into_keys().collect()
}

/// The mesh that has nearly all that is still wrong where the tracker put the parts.
fn sole_misfit<'a>(wrong: &[&'a Tracked]) -> Option<&'a Tracked> {
    let mut losses = BTreeMap::<usize, f64>::new();
    for part in wrong {
        *losses.entry(part.part).or_default() += part.fit.total_loss();
    }
    let (&culprit, &loss) = worst(&losses, |one| *one.1)?;
    let own = Vec::from_iter(wrong.iter().copied().filter(|part| part.part == culprit));
    let is_mesh = own[0].sprites[0].vertex_count() > CORNERS;
    let is_sole = loss >= SOLE_SHARE * losses.values().sum::<f64>();
    // One that only lacks something on top of it stays where it is. One whose bones alone are off fits cleanly.
    let is_bent = |part: &&&Tracked| part.is_moved() && !part.fit.is_clean();
    let is_mostly_bent = 2 * own.iter().filter(is_bent).count() > own.len().max(2);
    (is_mesh && is_sole && is_mostly_bent).then_some(own[0])
}
