//! `rigfarm doctor`

use std::path::PathBuf;

use rigfarm::DoctorOptions;

use crate::console;
use crate::exit::{Exit, Outcome};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rigfarm doctor --json machine.json\n  rigfarm doctor --bench")]
pub struct Args {
    /// Also time the CPU and each adapter on a built-in scene, holding every score against the oracle's
    #[arg(long)]
    bench: bool,
    /// Write the findings as JSON; - is stdout
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Outcome {
        let options = DoctorOptions {
            bench: self.bench,
            listener: Some(console::listener()),
        };
        let report = rigfarm::doctor(&options)?;
        console::publish(&report, self.json.as_deref(), &report)?;
        Ok(Exit::from_self_test(report.passed()))
    }
}
