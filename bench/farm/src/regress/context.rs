//! What all the rigs of a regression run share.

use std::sync::{Mutex, PoisonError};

use rigfarm_open::{PageCache, Pattern};

use super::baseline::capture::PageNames;
use super::baseline::store::Store;
use super::outcome::{Gallery, Row};
use super::paths::RelativePaths;
use super::request::RegressRequest;
use super::selection::Selection;
use crate::error::{ErrorRow, FarmError, contained};
use crate::evidence::Evidence;

pub(crate) struct Context<'a> {
    pub request: &'a RegressRequest,
    pub paths: &'a RelativePaths,
    /// Patterns for the skins and animations to leave out.
    pub exclusions: &'a [Pattern],
    pub selection: Selection<'a>,
    pub store: Store,
    pub pages: PageCache,
    pub page_names: PageNames,
    pub gallery: Mutex<Gallery>,
}

impl Context<'_> {
    /// As [`contained`], with no path of this machine in the message.
    pub fn contained<T>(
        &self,
        work: impl FnOnce() -> Result<T, FarmError>,
    ) -> Result<Result<T, ErrorRow>, FarmError> {
        Ok(contained(work)?.map_err(|error| self.remark(&error.code, &error.message)))
    }

    /// An error or a warning, as a row holds it.
    pub fn remark(&self, code: &str, message: &str) -> ErrorRow {
        ErrorRow {
            code: code.to_owned(),
            message: self.paths.rewrite(message),
        }
    }

    /// Draws a result's pictures, if it is among the worst so far. `draw` is told whether they will play, or one will do.
    pub fn picture(
        &self,
        row: &Row,
        draw: impl FnOnce(bool) -> Result<Option<Evidence>, FarmError>,
    ) -> Result<(), FarmError> {
        let gallery = || self.gallery.lock().unwrap_or_else(PoisonError::into_inner);
        if !row.is_open() || self.request.accepts_everything() {
            return Ok(());
        }
        let room = gallery().room_for(row);
        if let Some(evidence) = room.map(draw).transpose()?.flatten() {
            gallery().add(row.clone(), evidence);
        }
        Ok(())
    }
}
