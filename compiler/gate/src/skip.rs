//! A rule that has nothing to measure.

use std::borrow::Cow;

/// Why a rule measured nothing.
pub(crate) enum Skip {
    /// For the rule's own [`skips`](crate::Rule::skips).
    NoSubject,
    Because(Cow<'static, str>),
}

/// The things that a rule is about, or a skip if there are none.
pub(crate) fn some<T>(subjects: impl IntoIterator<Item = T>) -> Result<Vec<T>, Skip> {
    Some(Vec::from_iter(subjects))
        .filter(|all| !all.is_empty())
        .ok_or(Skip::NoSubject)
}
