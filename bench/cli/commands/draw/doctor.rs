//! `rigfarm doctor`

use std::path::PathBuf;

use rigfarm::DoctorOptions;

use crate::cli::console;
use crate::cli::exit::{Exit, Outcome};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rigfarm doctor --json machine.json\n  rigfarm doctor --bench")]
pub struct Args {
    /// Also time the CPU and each card on a built-in scene, and on a batch, a check and a fit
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
            listener: None,
        };
        // Drivers print on stderr as they load. What matters of it is in the report.
        let quiet = gag::Gag::stderr();
        let report = rigfarm::doctor(&options);
        drop(quiet);
        let report = report?;
        console::publish(&report, self.json.as_deref(), &report)?;
        Ok(Exit::from_self_test(report.passed()))
    }
}
