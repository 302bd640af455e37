//! One result, with what accepting it would do to the baseline.

use rigfarm_compare::Change;

use super::baseline::record::Entry;
use super::case::Case;
use super::outcome::Row;
use crate::digest::Digest;

pub(crate) struct Judged<'a> {
    pub row: Row,
    pub subject: Subject<'a>,
    /// It differs, and passes only by the tolerance.
    pub is_tolerated: bool,
    /// Those of the rig's changes that were measured in it, if a tolerance could excuse them.
    pub in_sight: Vec<&'a Change>,
}

pub(crate) enum Subject<'a> {
    /// An animation that was compared, or is new.
    Animation {
        case: &'a Case,
        /// Its place among the plan's looks.
        look: usize,
        /// The place of the entry that it was held against.
        entry: Option<usize>,
        /// Its new entry, if it has been drawn already.
        filmed: Option<Box<Entry>>,
    },
    /// What belongs to no animation.
    Rig,
    /// An entry, by its place, that nothing stands for any more.
    Missing(usize),
    /// An error, with a hash of the rig's files if that is all there is to compare.
    Error(Option<Digest>),
    /// A known error that no longer happens.
    Mended,
}

impl<'a> Judged<'a> {
    pub fn new(row: Row, subject: Subject<'a>) -> Self {
        Self {
            row,
            subject,
            is_tolerated: false,
            in_sight: Vec::new(),
        }
    }
}
