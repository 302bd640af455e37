//! The gate's answer, as data and as text.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Profile;

/// The `spec` tag of a [`Report`].
pub const REPORT_SPEC: &str = "build-report/1";

/// One verdict for every rule. Its `Display` is the PASS, FAIL, SKIP and PROF lines and the two summary lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// `build-report/1`.
    pub spec: String,
    /// The rulebook that judged.
    pub profile: Profile,
    /// Whether no rule failed.
    pub green: bool,
    /// Every rule, in the order of their numbers.
    pub assertions: Vec<Row>,
    /// The size of what was judged.
    pub stats: Stats,
}

/// One rule's verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    /// Such as `A05_CURVE_ARRAY_LENGTH`.
    pub name: String,
    /// How it went.
    pub status: Status,
    /// For FAIL, each fault: the object, the value found and the value required. For SKIP and PROF, the reason.
    pub messages: Vec<String>,
}

/// A verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    /// It was measured, and holds.
    Pass,
    /// It was measured, and does not hold.
    Fail,
    /// There was nothing to measure. Never a pass.
    Skip,
    /// It is not in the profile.
    Prof,
}

/// Counts of what the data holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    /// Atlas pages.
    pub pages: usize,
    /// Atlas regions.
    pub regions: usize,
    /// Bones.
    pub bones: usize,
    /// Slots.
    pub slots: usize,
    /// Animations.
    pub animations: usize,
    /// The header's version label.
    pub version: Option<String>,
    /// Region attachments, over all skins.
    pub region_attachments: usize,
    /// Meshes and linked meshes, over all skins.
    pub mesh_attachments: usize,
    /// Physics constraints.
    pub physics_constraints: usize,
    /// The rig spec's name, if there was one.
    pub rig: Option<String>,
}

impl Report {
    /// How many rules ended with this status.
    pub fn count(&self, status: Status) -> usize {
        self.assertions
            .iter()
            .filter(|row| row.status == status)
            .count()
    }

    /// The rules that failed.
    pub fn failures(&self) -> impl Iterator<Item = &Row> {
        self.assertions
            .iter()
            .filter(|row| row.status == Status::Fail)
    }
}

/// One line a message, each ending in a newline.
impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        self.messages
            .iter()
            .try_for_each(|message| match self.status {
                Status::Fail => writeln!(f, "  FAIL  {name}: {message} (see rigfarm guide {name})"),
                Status::Skip => writeln!(f, "  SKIP  {name}: {message}"),
                Status::Prof => writeln!(f, "  PROF  {name}: {message}"),
                Status::Pass => Ok(()),
            })?;
        if self.status == Status::Pass {
            writeln!(f, "  PASS  {name}")
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.assertions.iter().try_for_each(|row| row.fmt(f))?;
        let [passed, failed, skipped, outside] =
            [Status::Pass, Status::Fail, Status::Skip, Status::Prof]
                .map(|status| self.count(status));
        let profile = self.profile;
        let stats = &self.stats;
        writeln!(
            f,
            "  ..    {} assertions: {} measured ({passed} passed, {failed} failed), {skipped} skipped, \
             {outside} not in profile \"{profile}\"",
            self.assertions.len(),
            passed + failed,
        )?;
        writeln!(
            f,
            "  ..    pages={} regions={} bones={} slots={} animations={} version={} regionAttachments={} \
             meshAttachments={} physicsConstraints={} rig={} profile={profile}",
            stats.pages,
            stats.regions,
            stats.bones,
            stats.slots,
            stats.animations,
            stats.version.as_deref().unwrap_or("none"),
            stats.region_attachments,
            stats.mesh_attachments,
            stats.physics_constraints,
            stats.rig.as_deref().unwrap_or("none"),
        )
    }
}
