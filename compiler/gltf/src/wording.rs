//! Names in messages.

/// The most names in one message.
const LISTED: usize = 12;

/// `"a", "b" and 3 more`.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let first = names.by_ref().take(LISTED);
    let first = Vec::from_iter(first.map(|name| format!("{:?}", name.as_ref()))).join(", ");
    match names.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
