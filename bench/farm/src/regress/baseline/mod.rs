//! A stored baseline: the accepted rigs by content, and the digests of their frames.
//!
//! ```text
//! <baseline>/baseline.json
//! <baseline>/files/<hash>
//! ```
//!
//! A file is named after its content, and so never changes. Accepting adds files, swaps the index by one rename, and
//! only then removes what the index no longer names. A crash at any point leaves one whole baseline.

pub(crate) mod capture;
mod first_index;
pub(crate) mod index;
pub(crate) mod opening;
pub(crate) mod packed;
pub(crate) mod record;
pub(crate) mod restore;
pub(crate) mod store;
pub(crate) mod version;
pub(crate) mod writer;
