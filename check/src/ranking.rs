//! Ordering things by a score. Of equals, the earlier comes first.

/// The first item with the largest value above 0.
pub(crate) fn worst<T>(items: impl IntoIterator<Item = T>, value: impl Fn(&T) -> f64) -> Option<T> {
    let scored = items.into_iter().map(|item| (value(&item), item));
    let positive = scored.filter(|one| one.0 > 0.0);
    let first = positive.reduce(|best, one| if one.0 > best.0 { one } else { best });
    first.map(|one| one.1)
}

/// The items by falling value.
pub(crate) fn ranked<T>(items: impl IntoIterator<Item = T>, value: impl Fn(&T) -> f64) -> Vec<T> {
    let mut scored = Vec::from_iter(items.into_iter().map(|item| (value(&item), item)));
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|one| one.1).collect()
}

/// Of some scored items, those over `least`, by falling score.
pub(crate) fn leaders<T>(
    scored: impl IntoIterator<Item = (T, f64)>,
    least: f64,
) -> impl Iterator<Item = T> {
    let over = scored.into_iter().filter(|one| one.1 > least);
    ranked(over, |one| one.1).into_iter().map(|one| one.0)
}
