//! How a change shows in what is drawn, slot by slot.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Names that a phrase spells out.
const NAMED: usize = 3;

/// A kind of change. Those that say the most come first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    /// The animation has another number of frames.
    Length,
    /// It drew nothing and now does, or the other way round.
    Blank,
    /// Slots are drawn that were not.
    Added,
    /// Slots are no longer drawn.
    Removed,
    /// Slots show other attachments, or show them at other times.
    Attachment,
    /// Slots moved, turned or changed shape.
    Moved,
    /// The tint, alpha or blend mode of slots changed.
    Tint,
    /// A page changed where slots take their art from it.
    Page,
    /// Slots take their art from another part of a page.
    Region,
    /// The outline that clips slots changed.
    Clip,
    /// Slots are drawn in another order.
    Order,
    /// Slots reach out of the viewport of a baseline that holds only pixels, where they cannot be compared.
    Outside,
}

impl Kind {
    pub fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// One way in which what is drawn differs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Cause {
    /// What sort of change it is.
    pub kind: Kind,
    /// The slots that it touches.
    pub slots: Vec<String>,
    /// For `page`, the names of the images.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pages: Vec<String>,
}

impl Cause {
    pub fn new(kind: Kind, slots: Vec<String>) -> Self {
        Self {
            kind,
            slots,
            pages: Vec::new(),
        }
    }

    /// `slots "a", "b" moved`.
    pub fn phrase(&self) -> String {
        let slots = listed("slot", &self.slots);
        let pages = listed("page", &self.pages);
        match self.kind {
            Kind::Length => "it has another number of frames".into(),
            Kind::Blank => "it drew nothing, or now draws nothing".into(),
            Kind::Added => format!("{slots} appeared"),
            Kind::Removed => format!("{slots} disappeared"),
            Kind::Attachment => format!("the attachment of {slots} changed"),
            Kind::Moved => format!("{slots} moved"),
            Kind::Tint => format!("the tint of {slots} changed"),
            Kind::Page if self.slots.is_empty() => format!("{pages} changed"),
            Kind::Page if self.pages.is_empty() => format!("the art of {slots} changed"),
            Kind::Page => format!("{pages} changed under {slots}"),
            Kind::Region => format!("the art of {slots} is laid on differently"),
            Kind::Clip => format!("the clipping of {slots} changed"),
            Kind::Order => format!("the draw order of {slots} changed"),
            Kind::Outside => format!("{slots} left the baseline's viewport"),
        }
    }
}

/// `slot "a"`, or `slots "a", "b", "c" and 2 more`.
fn listed(noun: &str, names: &[String]) -> String {
    let quoted = Vec::from_iter(names.iter().take(NAMED).map(|name| format!("{name:?}")));
    let quoted = quoted.join(", ");
    match names.len() {
        1 => format!("{noun} {quoted}"),
        count if count > NAMED => format!("{noun}s {quoted} and {} more", count - NAMED),
        _ => format!("{noun}s {quoted}"),
    }
}
