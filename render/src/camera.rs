//! From world space to pixels.

use std::fmt;
use std::str::FromStr;

use rigfarm_shot::Affine;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{MAX_FRAME_SIDE, Rect, RenderError};

/// The box of the world that a frame shows, and its size in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Viewport {
    /// The left edge, in world units.
    pub x: f64,
    /// The bottom edge; y is up.
    pub y: f64,
    /// In world units.
    pub width: f64,
    /// In world units.
    pub height: f64,
    /// Pixels a unit.
    pub scale: f64,
    /// The frame's width.
    pub pixel_width: u32,
    /// The frame's height.
    pub pixel_height: u32,
}

impl Viewport {
    /// The box `[x, y, width, height]`, with `longest` pixels on its longer side.
    pub fn of_box([x, y, width, height]: [f64; 4], longest: u32) -> Result<Self, RenderError> {
        let scale = f64::from(longest) / width.max(height);
        let pixels = |units: f64| ((units * scale + 0.5).floor() as u32).max(1);
        Self {
            x,
            y,
            width,
            height,
            scale,
            pixel_width: pixels(width),
            pixel_height: pixels(height),
        }
        .validated()
    }

    /// Refuses a box that is empty or not finite, and a frame over [`MAX_FRAME_SIDE`].
    pub fn validated(self) -> Result<Self, RenderError> {
        let Self {
            x,
            y,
            width,
            height,
            scale,
            pixel_width,
            pixel_height,
        } = self;
        let finite = [x, y, width, height, scale]
            .iter()
            .all(|value| value.is_finite());
        if !finite || width <= 0.0 || height <= 0.0 || scale <= 0.0 {
            let found = format!("{x},{y},{width},{height} at {scale} px a unit");
            return Err(RenderError::BadRequest(format!(
                "the viewport {found} needs a finite, positive size"
            )));
        }
        if [pixel_width, pixel_height]
            .iter()
            .any(|side| !(1..=MAX_FRAME_SIDE).contains(side))
        {
            let problem = format!(
                "the frame is {pixel_width}x{pixel_height}; each side must be 1 to {MAX_FRAME_SIDE}"
            );
            return Err(RenderError::BadRequest(problem));
        }
        Ok(self)
    }

    /// The frame's pixels.
    pub fn rect(&self) -> Rect {
        Rect::sized(self.pixel_width, self.pixel_height)
    }

    /// The viewport of the same frame size in which what lay at pixel p lies at `scale·p + (dx, dy)`.
    pub fn refitted(&self, scale: f64, dx: f64, dy: f64) -> Self {
        let new_scale = self.scale * scale;
        let width = self.width / scale;
        let height = self.height / scale;
        let top = self.y + self.height + dy / new_scale;
        Self {
            x: self.x - dx / new_scale,
            y: top - height,
            width,
            height,
            scale: new_scale,
            ..*self
        }
    }

    /// The same box and top-left corner at `factor` times the scale, on a frame of the given size.
    pub fn resized(&self, factor: f64, pixel_width: u32, pixel_height: u32) -> Self {
        Self {
            scale: self.scale * factor,
            pixel_width,
            pixel_height,
            ..*self
        }
    }
}

/// The direction from which a solid scene is seen, in degrees. The default looks along −z with y up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct View {
    /// How far the eye has gone round the y axis, from +z towards +x.
    pub yaw: f64,
    /// How far the eye has risen above the horizon.
    pub pitch: f64,
}

const NAMED_VIEWS: [(&str, View); 7] = [
    ("front", View::FRONT),
    ("side", View::SIDE),
    ("back", View::BACK),
    ("top", View::TOP),
    ("left", View::LEFT),
    ("right", View::RIGHT),
    ("three-quarter", View::THREE_QUARTER),
];

impl View {
    /// From +z.
    pub const FRONT: Self = Self {
        yaw: 0.0,
        pitch: 0.0,
    };
    /// From +x.
    pub const SIDE: Self = Self {
        yaw: 90.0,
        pitch: 0.0,
    };
    /// From −z.
    pub const BACK: Self = Self {
        yaw: 180.0,
        pitch: 0.0,
    };
    /// From +x, a glTF model's own left. It is [`Self::SIDE`] counted the other way round, so that each keeps its name.
    pub const LEFT: Self = Self {
        yaw: -270.0,
        pitch: 0.0,
    };
    /// From −x.
    pub const RIGHT: Self = Self {
        yaw: 270.0,
        pitch: 0.0,
    };
    /// From the front left and a little above, where motion along every axis shows.
    pub const THREE_QUARTER: Self = Self {
        yaw: 42.0,
        pitch: 12.0,
    };
    /// From above, with +z towards the bottom of the frame.
    pub const TOP: Self = Self {
        yaw: 0.0,
        pitch: 90.0,
    };

    /// World space to view space: x right, y up, z towards the eye.
    pub fn rotation(&self) -> Affine {
        let (sy, cy) = libm::sincos(self.yaw.to_radians());
        let (sp, cp) = libm::sincos(self.pitch.to_radians());
        Affine([
            [cy, 0.0, -sy, 0.0],
            [-sp * sy, cp, -sp * cy, 0.0],
            [cp * sy, sp, cp * cy, 0.0],
        ])
    }
}

impl FromStr for View {
    type Err = String;

    /// Reads a view's name, or `YAW:PITCH`.
    fn from_str(text: &str) -> Result<Self, String> {
        let angle = |text: &str| {
            text.trim()
                .parse::<f64>()
                .ok()
                .filter(|value| value.is_finite())
        };
        let angles = || {
            text.split_once(':').and_then(|(yaw, pitch)| {
                Some(Self {
                    yaw: angle(yaw)?,
                    pitch: angle(pitch)?,
                })
            })
        };
        let named = NAMED_VIEWS
            .iter()
            .find(|(name, _)| *name == text)
            .map(|&(_, view)| view);
        named
            .or_else(angles)
            .ok_or_else(|| "a view is front, back, left (or side), right, top, three-quarter, or YAW:PITCH in degrees".to_owned())
    }
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match NAMED_VIEWS.iter().find(|(_, view)| view == self) {
            Some((name, _)) => f.write_str(name),
            None => write!(f, "{}:{}", self.yaw, self.pitch),
        }
    }
}

/// An orthographic camera: a direction, and a box in view space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The box that the frame shows.
    pub viewport: Viewport,
    /// Where the eye is.
    pub view: View,
}

impl Camera {
    /// World space to pixels: x right, y down, z towards the eye. The frame's top-left corner is the origin.
    pub fn projection(&self) -> Affine {
        let Viewport {
            x,
            y,
            height,
            scale,
            ..
        } = self.viewport;
        let to_pixels = Affine([
            [scale, 0.0, 0.0, -x * scale],
            [0.0, -scale, 0.0, (y + height) * scale],
            [0.0, 0.0, scale, 0.0],
        ]);
        if self.view == View::FRONT {
            to_pixels
        } else {
            to_pixels.after(&self.view.rotation())
        }
    }
}

impl From<Viewport> for Camera {
    fn from(viewport: Viewport) -> Self {
        Self {
            viewport,
            view: View::FRONT,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_gives_the_frame_size_that_rigc_records() {
        let viewport =
            Viewport::of_box([0.0, 0.0, 2176.3545350924305, 990.1468401930714], 256).unwrap();
        assert_eq!(
            (viewport.scale, viewport.pixel_width, viewport.pixel_height),
            (0.11762789374256415, 256, 116)
        );
    }

    #[test]
    fn refitting_moves_pixels_as_asked() {
        let viewport = Viewport::of_box([-8.0, 4.0, 64.0, 32.0], 128).unwrap();
        let place = |viewport| Camera::from(viewport).projection().point([10.0, 20.0, 0.0]);
        let [x, y, _] = place(viewport);
        let [moved_x, moved_y, _] = place(viewport.refitted(2.0, 3.0, -5.0));
        assert_eq!((moved_x, moved_y), (2.0 * x + 3.0, 2.0 * y - 5.0));
    }

    #[test]
    fn the_side_view_looks_from_positive_x() {
        assert_eq!(
            "side"
                .parse::<View>()
                .unwrap()
                .rotation()
                .point([1.0, 0.0, 0.0])[2],
            1.0
        );
        assert_eq!(View::TOP.rotation().point([0.0, 1.0, 0.0])[2], 1.0);
        let nearness = |name: &str| {
            name.parse::<View>()
                .unwrap()
                .rotation()
                .point([1.0, 0.0, 0.0])[2]
        };
        assert_eq!([nearness("left"), nearness("right")], [1.0, -1.0]);
        assert!("port".parse::<View>().is_err());
    }
}
