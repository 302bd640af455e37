//! One attempt at one rung: validate, diff, check, and the verdict.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rigfarm_check::{
    CandidateFiles, Clause, Lengths, Outcome, References, Thresholds, check, judge,
};
use rigfarm_files::Fence;
use rigfarm_files::work::OverLimit;
use rigfarm_gate::diff::{Diff, compare};
use rigfarm_gate::{Profile, RULES, Stats, Status};
use rigfarm_open::{Options, PageCache};
use rigfarm_render::{Backend, Fault};
use rigfarm_shot::Shot;
use schemars::JsonSchema;
use serde::Serialize;

use super::advice::open_references;
use super::entry::{LoadedAttempt, Reading};
use super::frames::{Answer, Frames};
use super::{Ladder, Rung, Source, clauses};
use crate::error::FarmError;

/// The `spec` tag of a [`Bench`].
pub const BENCH_SPEC: &str = "rigfarm-bench/1";

/// How to judge an attempt.
#[derive(Clone, Debug, Default)]
pub struct BenchOptions {
    /// The attempt's atlases, in place of those that a search finds.
    pub atlases: Vec<PathBuf>,
    /// Frames to check against, in place of the rung's.
    pub frames: Option<PathBuf>,
    /// Their rate, if they have no `frames.json`.
    pub fps: Option<f64>,
    /// The gate's rulebook.
    pub profile: Profile,
    /// What the attempt is read through.
    pub fence: Fence,
}

/// All that is known of one attempt. Its JSON has rigc's fields under rigc's names, and adds the verdict.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Bench {
    /// `rigfarm-bench/1`.
    pub spec: &'static str,
    /// The rung's name.
    pub rung: String,
    /// Whether no clause fails or has a hole.
    pub passed: bool,
    /// G1 to G5, G7 and G8. Those about the whole rig have an empty `set`.
    pub clauses: Vec<Clause>,
    /// The gate's rulebook.
    pub profile: Profile,
    /// The attempt's files.
    pub candidate: CandidateFiles,
    /// The gate's verdicts; `null` for a glTF model.
    pub validate: Option<Validation>,
    /// The comparison with the rung's skeleton, if both are Spine data.
    pub diffs: Vec<Comparison>,
    /// The comparison with the frames; `null` if the attempt cannot be drawn.
    pub check: Option<rigfarm_check::Report>,
    #[serde(skip)]
    pub(super) shot: Option<Shot>,
    /// The frames, at the rate that they were compared at.
    #[serde(skip)]
    pub(super) references: Arc<References>,
}

/// The gate's verdicts, by outcome.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Validation {
    failures: Vec<Remark>,
    passed: Vec<String>,
    skipped: Vec<Remark>,
    profile_skipped: Vec<Remark>,
    profile: Profile,
    stats: Stats,
    /// The same, rule by rule.
    #[serde(skip)]
    pub report: rigfarm_gate::Report,
}

/// What a rule said: the fault or the reason for a skip, and the rule's kind.
#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Remark {
    assertion: &'static str,
    reason: String,
    kind: String,
}

impl From<rigfarm_gate::Report> for Validation {
    fn from(report: rigfarm_gate::Report) -> Self {
        let rows = |status| {
            RULES
                .iter()
                .zip(&report.assertions)
                .filter(move |(_, row)| row.status == status)
        };
        let remarks = |status| {
            let reasons = rows(status).flat_map(|(rule, row)| {
                row.messages
                    .iter()
                    .map(move |reason| (rule, reason.clone()))
            });
            reasons
                .map(|(rule, reason)| Remark {
                    assertion: rule.name,
                    reason,
                    kind: rule.kind.to_string(),
                })
                .collect()
        };
        Self {
            failures: remarks(Status::Fail),
            passed: rows(Status::Pass)
                .map(|(_, row)| row.name.clone())
                .collect(),
            skipped: remarks(Status::Skip),
            profile_skipped: remarks(Status::Prof),
            profile: report.profile,
            stats: report.stats.clone(),
            report,
        }
    }
}

/// A diff against a rung's skeleton.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    label: String,
    role: &'static str,
    reference_path: String,
    /// The measures.
    #[serde(flatten)]
    pub diff: Diff,
}

/// A rung that is ready to judge attempts.
pub(super) struct Task<'a> {
    pub rung: &'a Rung,
    pub references: Arc<References>,
    answer: Option<Answer>,
    /// What reports call the frames, whose folder may be a temporary one.
    frames_label: String,
    _frames: Option<Frames>,
}

impl Ladder {
    /// Judges one attempt: a build folder, an export, a model or a spec pair.
    pub fn bench(
        &self,
        backend: &dyn Backend,
        rung: &Rung,
        attempt: &Source,
        options: &BenchOptions,
    ) -> Result<Bench, FarmError> {
        let pages = PageCache::default();
        self.task(
            backend,
            rung,
            options.frames.as_deref().map(|path| (path, options.fps)),
            &pages,
        )?
        .judge(backend, Path::new(""), attempt, options, &pages)
    }

    /// `given` are frames to take in place of the rung's, and their rate.
    pub(super) fn task<'a>(
        &self,
        backend: &dyn Backend,
        rung: &'a Rung,
        given: Option<(&Path, Option<f64>)>,
        pages: &PageCache,
    ) -> Result<Task<'a>, FarmError> {
        let fps = given.map_or(rung.fps, |(_, fps)| fps);
        let given = given.map(|(path, _)| path);
        let answer = self.answer(rung, pages)?;
        let frames = given
            .is_none()
            .then(|| self.frames(backend, rung, answer.as_ref(), false))
            .transpose()?;
        let folder = given
            .or(frames.as_ref().map(|frames| &*frames.folder))
            .unwrap_or(Path::new(""));
        let mut references = open_references(folder, fps)?.kept();
        if let Some(answer) = &answer {
            references = references.timed([answer.shot.clone()], None, Lengths::Trusted)?;
        }
        let frames_label = given
            .or(rung.frames.as_deref())
            .map_or(rung.name.clone(), |path| path.display().to_string());
        Ok(Task {
            rung,
            references: Arc::new(references),
            answer,
            frames_label,
            _frames: frames,
        })
    }
}

impl Task<'_> {
    /// The rung's skin, or else the one that the frames are named for.
    fn skin_for(&self, entry: &LoadedAttempt) -> Result<Option<String>, FarmError> {
        let (Ok(opened), None) = (&entry.opened, &self.rung.skin) else {
            return Ok(self.rung.skin.clone());
        };
        let animations: Vec<&str> = opened
            .shot
            .source()
            .animations()
            .iter()
            .map(|one| one.name.as_str())
            .collect();
        Ok(self
            .references
            .named_skin(&opened.path, &animations, &opened.skins)?)
    }

    /// `folder` is where the attempt's paths start from.
    pub fn judge(
        &self,
        backend: &dyn Backend,
        folder: &Path,
        attempt: &Source,
        options: &BenchOptions,
        pages: &PageCache,
    ) -> Result<Bench, FarmError> {
        let Self { rung, answer, .. } = self;
        let mut references = self.references.clone();
        let read = |skin| {
            let looks = Options {
                atlases: options.atlases.clone(),
                skin,
                ..Options::default()
            };
            Reading {
                folder,
                options: looks,
                profile: Some(options.profile),
                pages,
                fence: options.fence.renewed(),
            }
            .read(attempt)
        };
        let mut entry = read(rung.skin.clone())?;
        let skin = self.skin_for(&entry)?;
        if skin != rung.skin {
            entry = read(skin.clone())?;
        }
        let candidate = CandidateFiles {
            skeleton: attempt.label(),
            atlas: options
                .atlases
                .first()
                .map(|path| path.display().to_string()),
        };
        let texts = entry
            .skeleton
            .as_ref()
            .zip(answer.as_ref().and_then(|answer| answer.skeleton.as_ref()));
        let diff = texts.and_then(|(ours, theirs)| compare(ours, theirs, &[]).ok());
        let mut all = vec![
            clauses::validity(entry.gate.as_ref()),
            clauses::inventory(diff.as_ref()),
        ];

        let checked = entry.opened.and_then(|opened| {
            let answer = answer.as_ref().map(|answer| &answer.shot);
            if !references.is_timed() {
                references =
                    Arc::new(references.timed([opened.shot.clone()], None, Lengths::UnderTest)?);
            }
            all.push(clauses::animations(
                &opened.shot,
                answer,
                &references.folder().sets,
            ));
            let options = rigfarm_check::Options {
                skin,
                ..Default::default()
            };
            Ok((
                check(backend, &opened.shot, &references, &options)?,
                opened.shot,
            ))
        });
        let (report, shot) = match checked {
            Ok((mut report, shot)) => {
                let verdict = judge(&report, &Thresholds::default());
                all.extend_from_slice(&verdict.clauses);
                report.gate = Some(verdict);
                report.candidate = candidate.clone();
                report.frames_dir = self.frames_label.clone();
                report.frames_root = self.frames_label.clone();
                (Some(report), Some(shot))
            }
            // A clause already says why it cannot be drawn.
            Err(error)
                if error.fault() == Fault::Content
                    && error.code() != OverLimit::CODE
                    && all.iter().any(clauses::fails) =>
            {
                all.push(Clause {
                    clause: "G2",
                    set: String::new(),
                    outcome: Outcome::Hole,
                    detail: "it cannot be checked".into(),
                });
                (None, None)
            }
            Err(error) => return Err(error),
        };
        all.sort_by_key(|clause| clause.clause);
        let reference_path = rung
            .skeleton
            .as_ref()
            .map(Source::label)
            .unwrap_or_default();
        Ok(Bench {
            spec: BENCH_SPEC,
            rung: rung.name.clone(),
            passed: !all.iter().any(clauses::fails),
            clauses: all,
            profile: options.profile,
            candidate,
            validate: entry.gate.map(Validation::from),
            diffs: Vec::from_iter(diff.map(|diff| Comparison {
                label: rung.name.clone(),
                role: "rung",
                reference_path,
                diff,
            })),
            check: report,
            shot,
            references,
        })
    }
}

impl Bench {
    /// The report for people: each step's own text, then a summary that ends in the verdict.
    pub fn text(&self, all_frames: bool) -> String {
        let mut text = String::new();
        let mut section =
            |title: &str, body: &dyn std::fmt::Display| text += &format!("══ {title} ══\n{body}\n");
        self.validate
            .iter()
            .for_each(|validation| section("validate", &validation.report));
        self.diffs
            .iter()
            .for_each(|comparison| section("diff", &comparison.diff));
        self.check
            .iter()
            .for_each(|report| section("check", &report.text(all_frames)));
        let clauses = self.clauses.iter().map(|one| {
            format!(
                "  {}  {}\n",
                format!("{:?}", one.outcome).to_uppercase(),
                clauses::describe(one)
            )
        });
        section("clauses", &clauses.collect::<String>());
        text + &format!(
            "rigfarm: rung {} {}",
            self.rung,
            if self.passed { "passed" } else { "failed" }
        )
    }
}
