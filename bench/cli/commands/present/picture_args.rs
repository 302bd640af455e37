//! The flags that say how pictures for people look.

use rigfarm::{PageOptions, Rgba, View, parse_background};

/// How the frames of a preview or a ballot are drawn.
#[derive(clap::Args, Clone, Debug)]
pub struct ShowingArgs {
    /// Frames a second
    #[arg(long, default_value = "24", value_parser = clap::value_parser!(u8).range(1..=240), help_heading = HEADING)]
    fps: u8,
    /// Pixels on the frame's longer side
    #[arg(long, value_name = "PIXELS", default_value = "448", value_parser = clap::value_parser!(u32).range(16..=4096), help_heading = HEADING)]
    max: u32,
    /// Make each pixel the mean of N by N samples
    #[arg(long, value_name = "N", default_value = "2", value_parser = clap::value_parser!(u32).range(1..=8), help_heading = HEADING)]
    supersample: u32,
    /// transparent, white, black, or RRGGBB in hex [default: e8e8e8]
    #[arg(long, value_name = "COLOUR", value_parser = parse_background, help_heading = HEADING)]
    background: Option<Rgba>,
    /// Where a 3D model is seen from: front, back, left, right, top, three-quarter or YAW:PITCH in degrees [default:
    /// several in a preview, and front in a ballot]
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true, help_heading = HEADING)]
    view: Vec<View>,
    /// Fit each candidate to its frame, in place of one camera for all; for rigs built at different scales
    #[arg(long, help_heading = HEADING)]
    frame_each: bool,
}

const HEADING: &str = "Frames";

impl ShowingArgs {
    pub fn options(&self) -> PageOptions {
        PageOptions {
            fps: self.fps.into(),
            size: self.max,
            supersample: self.supersample,
            background: self.background,
            views: self.view.clone(),
            frame_each: self.frame_each,
            ..PageOptions::default()
        }
    }
}
