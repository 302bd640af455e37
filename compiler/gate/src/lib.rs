//! Named assertions over Spine 4.3 data, and a structural [`diff`].
//!
//! Spine's loaders accept much that is wrong: the file loads, plays and lies. Each [`Rule`] names one such fault.
//! [`run`] judges the text itself and the skeleton as read back from it, and gives every rule one verdict. It never
//! panics, and no rule can be switched off.
//!
//! ```
//! use rigfarm_gate::{Input, PageFolder};
//!
//! let skeleton = r#"{"skeleton": {"spine": "4.3"}, "bones": [{"name": "root", "transform": "noScale"}]}"#;
//! let report = rigfarm_gate::run(&Input::new(skeleton, "", &PageFolder(".".into())));
//! assert!(!report.green);
//! assert_eq!(report.failures().next().unwrap().name, "A02_NO_BONE_TRANSFORM_KEY");
//! ```
//!
//! Internal to rigfarm: use the `rigfarm` crate.

pub mod diff;
mod document;
mod export;
mod facts;
pub mod guide;
mod input;
mod page_image;
mod posing;
mod report;
mod rule;
mod rules;
mod skip;
mod subject;

pub use export::{ExportError, read_as_4_3, read_as_written};
pub use facts::{Axis, GeneratedMesh, Generator, SpecFacts, StageBounds};
pub use input::{Emitted, Input, PageFolder, Pages, Profile, UnknownProfile};
pub use report::{REPORT_SPEC, Report, Row, Stats, Status};
pub use rule::{Kind, Rule};
pub use rules::{RETIRED, RULES, find_rule};

/// Gives every rule its verdict.
pub fn run(input: &Input) -> Report {
    let root = serde_json::from_str(input.emitted.skeleton.trim_start_matches('\u{feff}')).ok();
    let subject = subject::Subject::new(input, root.as_ref());
    let assertions: Vec<Row> = RULES.iter().map(|rule| rule.judge(&subject)).collect();
    let green = assertions.iter().all(|row| row.status != Status::Fail);
    Report {
        spec: REPORT_SPEC.to_owned(),
        profile: input.profile,
        green,
        assertions,
        stats: subject.stats(),
    }
}
