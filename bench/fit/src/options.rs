//! What a fit may change, and what it runs with.

use std::sync::atomic::{AtomicBool, Ordering};

use rigfarm_check::References;
use rigfarm_farm::Progress;
use rigfarm_render::Backend;

/// The kinds of change that a fit may make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edits {
    /// Bones and regions in the setup pose.
    pub setup: bool,
    /// Bones' keys, and animations' lengths.
    pub keys: bool,
    /// Which attachment, or which frame of a sequence, a slot shows.
    pub attachments: bool,
    /// Slots' colours.
    pub colours: bool,
    /// The draw order.
    pub order: bool,
}

impl Edits {
    /// Every kind.
    pub const ALL: Self = Self {
        setup: true,
        keys: true,
        attachments: true,
        colours: true,
        order: true,
    };
}

/// What a fit may change.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The animations to fit; all that have frames if it is empty.
    pub animations: Vec<String>,
    /// The bones that may change, with their slots; all if it is empty.
    pub bones: Vec<String>,
    /// The kinds of change.
    pub edits: Edits,
    /// How far dropping a key may move a vertex that plainly shows, in px.
    pub tolerance: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            animations: Vec::new(),
            bones: Vec::new(),
            edits: Edits::ALL,
            tolerance: 0.02,
        }
    }
}

/// The frames, and all that a fit to them runs with.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// What draws and measures.
    pub backend: &'a dyn Backend,
    /// The frames, with their rates settled.
    pub references: &'a References,
    /// What may change.
    pub options: &'a Options,
    /// Who is told how far it is.
    pub progress: &'a dyn Progress,
    /// Once this is set, no more frames are searched, and what has been found is keyed.
    pub interrupt: &'a AtomicBool,
}

impl Job<'_> {
    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }
}
