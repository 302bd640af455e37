//! A table of results, each beside its target.

/// The heading that [`report`] prints its rows under.
pub const HEADING: &str = "| Work | For each rig | Result | Target | Met |\n|---|---|---|---|---|";

/// What a result should be.
#[derive(Clone, Copy)]
pub enum Target {
    /// This or more.
    AtLeast(f64),
    /// This or less.
    AtMost(f64),
}

/// Prints one row.
pub fn report(work: &str, details: &str, result: f64, unit: &str, target: Target) {
    let (met, target) = match target {
        Target::AtLeast(least) => (result >= least, format!("at least {least}")),
        Target::AtMost(most) => (result <= most, format!("at most {most}")),
    };
    let digits = if result < 10.0 {
        2
    } else {
        usize::from(result < 100.0)
    };
    println!(
        "| {work} | {details} | {result:.digits$}{unit} | {target}{unit} | {} |",
        if met { "yes" } else { "NO" }
    );
}
