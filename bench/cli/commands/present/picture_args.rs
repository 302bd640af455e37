//! The flags that say how pictures for people look.

use rigfarm_export::{ExportError, Showing};
use rigfarm_render::{Rgba, Style, View, premultiply};

use crate::failure::Failure;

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
    /// Where a 3D model is seen from: front, side, back, top or YAW:PITCH in degrees
    #[arg(long, default_value = "front", allow_hyphen_values = true, help_heading = HEADING)]
    view: View,
    /// Fit each candidate to its frame, in place of one camera for all; for rigs built at different scales
    #[arg(long, help_heading = HEADING)]
    frame_each: bool,
}

const HEADING: &str = "Frames";

impl ShowingArgs {
    pub fn showing(&self) -> Showing {
        let Self {
            fps,
            max,
            supersample,
            background,
            view,
            frame_each,
        } = *self;
        Showing {
            fps: fps.into(),
            longest: max,
            view,
            style: style_on(background),
            supersample,
            frame_each,
        }
    }
}

pub fn style_on(background: Option<Rgba>) -> Style {
    background.map_or_else(Style::default, |background| Style {
        background,
        ..Style::default()
    })
}

/// Gives a premultiplied colour.
pub fn parse_background(text: &str) -> Result<Rgba, String> {
    let lower = text.to_ascii_lowercase();
    let hex = match lower.as_str() {
        "transparent" | "none" => "00000000",
        "white" => "fff",
        "black" => "000",
        other => other.strip_prefix('#').unwrap_or(other),
    };
    let digits: Option<Vec<u8>> = hex
        .chars()
        .map(|digit| digit.to_digit(16).map(|value| value as u8))
        .collect();
    let bytes: Vec<u8> = match digits.as_deref() {
        Some(short @ [_, _, _]) => short.iter().map(|digit| digit * 17).collect(),
        Some(long) if long.len() % 2 == 0 => {
            long.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect()
        }
        _ => Vec::new(),
    };
    match bytes[..] {
        [red, green, blue] => Ok([red, green, blue, 255]),
        [red, green, blue, alpha] => Ok(premultiply([red, green, blue, alpha])),
        _ => Err("expected transparent, white, black, or RGB, RRGGBB or RRGGBBAA in hex".into()),
    }
}

impl From<ExportError> for Failure {
    fn from(error: ExportError) -> Self {
        Self::new(error.fault().into(), error.code(), &error)
    }
}
