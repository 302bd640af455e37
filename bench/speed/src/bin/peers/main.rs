//! Runs rigfarm beside its peers on the same work, and prints each ratio with its target. `peers.sh` starts it.

mod card;
mod child;
mod hardware;
mod rows;

use std::path::PathBuf;

use clap::Parser;
use rigfarm_speed::Outcome;

use rows::{Bench, Row};

#[derive(Parser)]
struct Args {
    /// Spine JSON skeletons of 4.2 or 4.3, each beside its atlas
    #[arg(required = true)]
    skeletons: Vec<PathBuf>,
    /// The release build of rigfarm
    #[arg(long)]
    rigfarm: PathBuf,
    /// The checkout, for its oracles
    #[arg(long)]
    checkout: PathBuf,
    /// A Python that has skia-python
    #[arg(long)]
    python: PathBuf,
    /// odiff's native program
    #[arg(long)]
    odiff: PathBuf,
    /// Measure only these
    #[arg(long, value_enum, value_delimiter = ',')]
    only: Vec<Row>,
}

fn main() -> Outcome<()> {
    if std::env::args().nth(1).as_deref() == Some(child::WORD) {
        return child::Work::parse_from(std::env::args_os().skip(1)).run();
    }
    let Args {
        skeletons,
        rigfarm,
        checkout,
        python,
        odiff,
        only,
    } = Args::parse();
    let bench = Bench::new(rigfarm, checkout, python, odiff, &skeletons)?;
    println!("{}\n", bench.machine()?);
    println!("{}", rigfarm_speed::table::HEADING);
    let mut rows = only;
    if rows.is_empty() {
        rows.extend(<Row as clap::ValueEnum>::value_variants());
        rows.retain(|row| !matches!(row, Row::Hardware));
    }
    rows.iter().try_for_each(|&row| bench.measure(row))
}
