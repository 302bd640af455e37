//! Contact sheets: every frame of a take, small, in a ruled grid.

use std::io::{BufRead, BufReader, Seek, Write};

use rigfarm_files::FileError;
use tempfile::SpooledTempFile;

use super::{Poses, Renderer, Take};
use crate::{Camera, Font, Image, MAX_FRAME_SIDE, Pen, Rect, RenderError, Rgba, Viewport};

const RULE: Rgba = [176, 176, 176, 255];
const LABEL: Rgba = [96, 96, 96, 255];
const USUAL_COLUMNS: usize = 8;
/// Tiles drawn in one call, rounded up to whole rows.
const TILES_AT_ONCE: usize = 32;
/// A longer sheet waits in a temporary file.
const BYTES_IN_MEMORY: usize = 1 << 20;

/// How a contact sheet is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SheetStyle {
    /// Tiles in a row, at most.
    pub columns: usize,
    /// Pixels on a tile's longer side.
    pub tile: u32,
    /// Write each frame's index in its corner.
    pub labels: bool,
}

impl Default for SheetStyle {
    fn default() -> Self {
        Self {
            columns: USUAL_COLUMNS,
            tile: 128,
            labels: true,
        }
    }
}

/// Where the tiles of a sheet lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SheetGrid {
    /// Tiles in a row.
    pub columns: usize,
    /// Tiles in all.
    pub tiles: usize,
    /// A tile's width.
    pub tile_width: u32,
    /// A tile's height.
    pub tile_height: u32,
    /// Tile pixels for each frame pixel.
    pub scale: f64,
}

impl SheetGrid {
    /// The grid for `tiles` frames of a viewport.
    pub fn new(viewport: &Viewport, tiles: usize, style: SheetStyle) -> Self {
        let scale =
            f64::from(style.tile) / f64::from(viewport.pixel_width.max(viewport.pixel_height));
        let side = |pixels: u32| ((f64::from(pixels) * scale + 0.5).floor() as u32).max(1);
        let columns = style.columns.min(tiles).max(1);
        Self {
            columns,
            tiles,
            tile_width: side(viewport.pixel_width),
            tile_height: side(viewport.pixel_height),
            scale,
        }
    }

    /// The grid that gives a sheet of this size, since a frame set does not record it. Eight columns are preferred.
    pub fn recover(viewport: &Viewport, tiles: usize, sheet: Rect) -> Option<Self> {
        let with_columns = |columns: usize| {
            let longer =
                (sheet.width() / columns).max(sheet.height() / tiles.div_ceil(columns)) as u32;
            // A side is the tile and its rule; the sheet's last rule may or may not have been divided away.
            let sizes = [longer.saturating_sub(1), longer.saturating_sub(2)]
                .into_iter()
                .filter(|&tile| tile > 0);
            sizes
                .map(|tile| {
                    Self::new(
                        viewport,
                        tiles,
                        SheetStyle {
                            columns,
                            tile,
                            labels: true,
                        },
                    )
                })
                .find(|grid| grid.rect() == sheet)
        };
        [USUAL_COLUMNS]
            .into_iter()
            .chain(1..=64)
            .filter(|&columns| columns <= tiles)
            .find_map(with_columns)
    }

    /// The whole sheet.
    pub fn rect(&self) -> Rect {
        let last = self.tile_rect(self.tiles.next_multiple_of(self.columns).saturating_sub(1));
        Rect {
            left: 0,
            top: 0,
            right: last.right + 1,
            bottom: last.bottom + 1,
        }
    }

    /// One tile, in the sheet.
    pub fn tile_rect(&self, index: usize) -> Rect {
        let left = 1 + (index % self.columns) as i32 * (self.tile_width as i32 + 1);
        let top = 1 + (index / self.columns) as i32 * (self.tile_height as i32 + 1);
        Rect {
            left,
            top,
            right: left + self.tile_width as i32,
            bottom: top + self.tile_height as i32,
        }
    }

    /// The corner of a tile that its label may cover.
    pub fn label_rect(index: usize) -> Rect {
        Rect::sized(6 * (index.checked_ilog10().unwrap_or(0) + 1) + 2, 10)
    }

    /// The camera that draws a tile of frames that `camera` draws.
    pub fn camera(&self, camera: &Camera) -> Camera {
        Camera {
            viewport: camera
                .viewport
                .resized(self.scale, self.tile_width, self.tile_height),
            ..*camera
        }
    }
}

/// The PNG of a take's contact sheet. Tiles are drawn afresh, not scaled down, and compressed a few rows at a time.
pub(super) fn contact_sheet(
    renderer: &Renderer<'_>,
    take: &Take,
    style: SheetStyle,
) -> Result<impl BufRead + use<>, RenderError> {
    let grid = SheetGrid::new(&take.camera.viewport, take.sampled, style);
    let pitch = style.tile as usize + 1;
    let rows = take.sampled.div_ceil(grid.columns);
    if !(1..=MAX_FRAME_SIDE).contains(&style.tile)
        || grid.columns * pitch > 1 << 16
        || rows * pitch > 1 << 30
    {
        return Err(RenderError::BadRequest(format!(
            "a sheet of {} by {rows} tiles of {} px is out of bounds",
            grid.columns, style.tile
        )));
    }
    let unwritable = |error: std::io::Error| FileError::Unwritable(std::env::temp_dir(), error);
    let sheet = grid.rect();
    let camera = grid.camera(&take.camera);
    let mut bytes = SpooledTempFile::new(BYTES_IN_MEMORY);
    let mut encoder = png::Encoder::new(&mut bytes, sheet.width() as u32, sheet.height() as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    let mut writer = encoder
        .write_header()
        .map_err(|error| unwritable(error.into()))?;
    let mut stream = writer
        .stream_writer_with_size(1 << 16)
        .map_err(|error| unwritable(error.into()))?;
    let mut poses = Poses::new(renderer.shot, take.animation, take.fps, 0.0)?;
    for indices in
        Vec::from_iter(0..take.sampled).chunks(TILES_AT_ONCE.next_multiple_of(grid.columns))
    {
        let first = indices[0];
        let last = indices[indices.len() - 1];
        let top = grid.tile_rect(first).top - 1;
        let bottom = if last + 1 == take.sampled {
            sheet.bottom
        } else {
            grid.tile_rect(last).bottom
        };
        let mut strip = Image::filled(sheet.width() as u32, (bottom - top) as u32, RULE);
        for (mut tile, &index) in renderer
            .draw_poses(&mut poses, &camera, indices, |_, tile| Ok(tile))?
            .into_iter()
            .zip(indices)
        {
            if style.labels {
                Pen::new(&mut tile, LABEL).text(&index.to_string(), [2, 2], Font::Small);
            }
            strip.paste(
                &tile,
                grid.tile_rect(index).left,
                grid.tile_rect(index).top - top,
            );
        }
        stream.write_all(&strip.to_straight()).map_err(unwritable)?;
    }
    stream
        .finish()
        .and_then(|()| writer.finish())
        .map_err(|error| unwritable(error.into()))?;
    bytes.rewind().map_err(unwritable)?;
    Ok(BufReader::with_capacity(1 << 16, bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn viewport(width: u32, height: u32) -> Viewport {
        Viewport::of_box([0.0, 0.0, width.into(), height.into()], width.max(height)).unwrap()
    }

    #[test]
    fn sheets_have_the_sizes_that_rigc_gives() {
        let size = |tiles| SheetGrid::new(&viewport(256, 168), tiles, SheetStyle::default()).rect();
        assert_eq!(
            (size(15), size(30)),
            (Rect::sized(1033, 171), Rect::sized(1033, 341))
        );
    }

    #[test]
    fn the_grid_is_recovered_from_wide_and_tall_sheets() {
        for (width, height, tiles, columns, tile) in [
            (256, 55, 30, 8, 128),
            (97, 256, 5, 8, 64),
            (200, 200, 9, 3, 171),
            (50, 40, 3, 1, 20),
        ] {
            let grid = SheetGrid::new(
                &viewport(width, height),
                tiles,
                SheetStyle {
                    columns,
                    tile,
                    labels: true,
                },
            );
            assert_eq!(
                SheetGrid::recover(&viewport(width, height), tiles, grid.rect()),
                Some(grid)
            );
        }
        assert_eq!(
            SheetGrid::recover(&viewport(256, 168), 15, Rect::sized(1000, 171)),
            None
        );
    }
}
