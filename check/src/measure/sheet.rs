//! Comparing with a contact sheet, for the frames that are not on disk.

use rigfarm_render::frames::SheetGrid;
use rigfarm_render::{Camera, Image, Reference};

use super::summary::most_unexplained;
use super::{FrameJob, JobMaker, Measured};
use crate::CheckError;
use crate::ranking::{ranked, worst};
use crate::report::{ChangeVerdict, FrameReport, SheetReport, TileReport, index_or_none};
use crate::session::{FrameSet, Session, mean};

/// A contact sheet whose grid is known.
pub(crate) struct Sheet {
    file: String,
    image: Image,
    pub grid: SheetGrid,
}

pub(crate) enum Opened {
    /// There is no sheet, or every frame is on disk.
    NotNeeded,
    /// With the reason.
    Refused(String),
    Sheet(Sheet),
}

pub(crate) fn open(
    session: &Session<'_>,
    frame_set: &FrameSet<'_>,
    camera: &Camera,
) -> Result<Opened, CheckError> {
    let Some(path) = frame_set
        .files
        .sheet
        .as_ref()
        .filter(|_| frame_set.files.frames.len() < frame_set.files.sampled)
    else {
        return Ok(Opened::NotNeeded);
    };
    let image = session.references.folder().read_image(path)?;
    let tiles = frame_set.files.sampled;
    Ok(
        match SheetGrid::recover(&camera.viewport, tiles, image.rect()) {
            Some(grid) => Opened::Sheet(Sheet {
                file: path.display().to_string(),
                image,
                grid,
            }),
            None => Opened::Refused(format!(
                "the contact sheet is left out: no grid of {tiles} such frames is {}x{}",
                image.width(),
                image.height()
            )),
        },
    )
}

impl Sheet {
    pub fn enqueue(
        &self,
        mut maker: JobMaker<'_>,
        background: [u8; 4],
        mut push: impl FnMut(FrameJob) -> Result<(), CheckError>,
    ) -> Result<(), CheckError> {
        maker.scale = self.grid.scale;
        (0..self.grid.tiles).try_for_each(|index| {
            let mut tile = self.image.cropped(self.grid.tile_rect(index));
            let label = SheetGrid::label_rect(index);
            tile.paste(
                &Image::filled(label.width() as u32, label.height() as u32, background),
                0,
                0,
            );
            push(maker.job(
                index,
                String::new(),
                Reference::new(&tile, background),
                Some(label),
            )?)
        })
    }

    pub fn report(&self, measured: &[Measured]) -> SheetReport {
        let frames: Vec<&FrameReport> = measured.iter().map(|one| &one.report).collect();
        let tile = |frame: &&FrameReport| TileReport {
            index: frame.index,
            mae: frame.mae,
            worst_drift: frame.worst_drift.map(|drift| drift / self.grid.scale),
            worst_slot: frame.worst_slot.clone(),
            change: frame.change,
        };
        let by_mae = ranked(frames.clone(), |frame| frame.mae);
        let disagrees = |frame: &&&FrameReport| {
            frame
                .change
                .is_some_and(|change| change.verdict != ChangeVerdict::Agrees)
        };
        SheetReport {
            file: self.file.clone(),
            columns: self.grid.columns,
            tile_width: self.grid.tile_width,
            tile_height: self.grid.tile_height,
            tile_scale: self.grid.scale,
            tiles: self.grid.tiles,
            compared: self.grid.tiles,
            mean_mae: mean(frames.iter().map(|frame| frame.mae)),
            mean_mae_reference: mean(frames.iter().map(|frame| frame.mae_reference)),
            worst_mae: by_mae.first().map_or(0.0, |frame| frame.mae),
            worst_tile: index_or_none(worst(&frames, |frame| frame.mae).map(|frame| frame.index)),
            worst: by_mae.iter().take(8).map(tile).collect(),
            worst_drift: worst(&frames, |frame| frame.worst_drift.unwrap_or(0.0)).map(tile),
            unexplained: most_unexplained(&frames),
            change_disagreements: frames.iter().filter(disagrees).map(tile).collect(),
        }
    }
}
