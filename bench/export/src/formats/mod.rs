//! The files that hold a whole animation.

mod apng;
mod gif;
mod palette;
mod sprites;

use rigfarm_render::frames::{Poses, Renderer, Take};
use rigfarm_render::{Image, Rect, RenderError};
pub(crate) use sprites::SpriteIndex;

/// Pixels of finished frames held at once.
const PIXELS_AT_ONCE: usize = 1 << 23;

/// Which files to make of each animation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Formats {
    /// `<set>.gif`.
    pub gif: bool,
    /// `<set>.apng`.
    pub apng: bool,
    /// `sprites.png` and `sprites.json`, on pages of at most this many pixels a side.
    pub sprites: Option<u32>,
    /// GIF and APNG play once and stop, in place of looping.
    pub once: bool,
}

/// Takes a file's name and its bytes.
type Sink<'a> = &'a mut dyn FnMut(&str, &[u8]) -> Result<(), RenderError>;

impl Formats {
    /// Refuses a rate that a chosen format cannot keep.
    pub(crate) fn allow(&self, fps: f64) -> Result<(), RenderError> {
        if self.gif && fps > gif::FASTEST {
            let most = gif::FASTEST;
            return Err(RenderError::BadRequest(format!(
                "browsers slow down a GIF of over {most} frames a second, and the rate is {fps}; give --fps {most}, or --apng"
            )));
        }
        Ok(())
    }

    pub(crate) fn write(&self, run: &FrameRun<'_>, sink: Sink<'_>) -> Result<(), RenderError> {
        if self.gif || self.apng {
            let played = if self.once {
                run.clone()
            } else {
                run.as_cycle()?
            };
            if self.gif {
                sink(
                    &format!("{}.gif", run.take.dir),
                    &gif::encode(&played, self.once)?,
                )?;
            }
            if self.apng {
                sink(
                    &format!("{}.apng", run.take.dir),
                    &apng::encode(&played, self.once)?,
                )?;
            }
        }
        self.sprites
            .map_or(Ok(()), |side| sprites::write(run, side, sink))
    }
}

/// Some frames of a take. They are drawn afresh for each pass, so memory does not grow with their number.
#[derive(Clone)]
pub(crate) struct FrameRun<'a> {
    pub renderer: &'a Renderer<'a>,
    pub take: &'a Take,
    /// Ascending, and not empty.
    pub frames: Vec<usize>,
    /// The last frame is known to be the first, one loop later, though physics may not repeat to the pixel.
    pub comes_round: bool,
}

impl FrameRun<'_> {
    fn rect(&self) -> Rect {
        self.take.camera.viewport.rect()
    }

    /// Passes each picture through `convert`, on any thread, and then to `consume`, in order.
    fn each<T: Send>(
        &self,
        convert: impl Fn(Image) -> T + Sync,
        mut consume: impl FnMut(T) -> Result<(), RenderError>,
    ) -> Result<(), RenderError> {
        let mut poses = Poses::new(self.renderer.shot, self.take.animation, self.take.fps, 0.0)?;
        self.frames
            .chunks((PIXELS_AT_ONCE / self.rect().area()).clamp(1, 256))
            .try_for_each(|frames| {
                let converted = self.renderer.draw_poses(
                    &mut poses,
                    &self.take.camera,
                    frames,
                    |_, image| Ok(convert(image)),
                )?;
                converted.into_iter().try_for_each(&mut consume)
            })
    }

    /// Without its last frame if that is the first again, since a loop would then show it twice.
    fn as_cycle(&self) -> Result<Self, RenderError> {
        let mut cycle = self.clone();
        if let [first, _, .., last] = self.frames[..] {
            let ends = self
                .renderer
                .draw(self.take, &[first, last], |_, image| Ok(image))?;
            if self.comes_round || ends.first() == ends.last() {
                cycle.frames.pop();
            }
        }
        Ok(cycle)
    }
}

/// The least rectangle that holds the pixels of `whole` whose index is `wanted`.
fn bounds(whole: Rect, wanted: impl Fn(usize) -> bool) -> Rect {
    let of_row = |y| {
        let mut found = whole.columns().filter(|&x| wanted(whole.index(x, y)));
        let left = found.next()?;
        Some(Rect {
            left,
            top: y,
            right: found.next_back().unwrap_or(left) + 1,
            bottom: y + 1,
        })
    };
    whole
        .rows()
        .filter_map(of_row)
        .fold(Rect::default(), Rect::join)
}

/// No format has a frame without pixels.
fn at_least_a_pixel(rect: Rect) -> Rect {
    if rect.is_empty() {
        Rect::pixel(0, 0)
    } else {
        rect
    }
}

fn unencodable(error: impl std::fmt::Display) -> RenderError {
    RenderError::BadRequest(format!("the animation cannot be encoded: {error}"))
}
