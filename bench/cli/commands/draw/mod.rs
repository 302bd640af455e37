//! Drawing a rig, measuring it against frames or fitting it to them, and finding out what the machine can do.

mod check;
mod doctor;
mod fit;
mod fitted_args;
mod pose;
mod render;

use crate::cli::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Draw every frame of every animation, with contact sheets
    Render(render::Args),
    /// Measure a candidate against reference frames, and say what is wrong
    Check(check::Args),
    /// Mend a rig, or make one from loose images, so that it draws reference frames
    Fit(fit::Args),
    /// Find where each loose image lies in one picture
    Pose(pose::PoseArgs),
    /// Find how a rig is posed in one picture
    Chainfit(pose::ChainfitArgs),
    /// List the adapters, test them against the oracle, and say what `auto` would use
    Doctor(doctor::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Render(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Fit(args) => args.run(),
            Self::Pose(args) => args.run(),
            Self::Chainfit(args) => args.run(),
            Self::Doctor(args) => args.run(),
        }
    }
}

/// Reads `x,y,w,h`.
fn parse_box(text: &str) -> Result<[f64; 4], String> {
    let numbers: Option<Vec<f64>> = text
        .split(',')
        .map(|part| {
            part.trim()
                .parse()
                .ok()
                .filter(|value: &f64| value.is_finite())
        })
        .collect();
    match numbers.as_deref() {
        Some(&[x, y, width, height]) if width > 0.0 && height > 0.0 => Ok([x, y, width, height]),
        _ => Err("expected x,y,w,h in world units, with a positive w and h".into()),
    }
}

pub(super) fn parse_fps(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|fps| crate::bounds::FPS.contains(fps))
        .ok_or_else(|| "expected a number from 1 to 1000".into())
}
