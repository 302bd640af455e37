//! How a page shows one rig's verdict: the cause first, and the animations that fail.

use rigfarm_check::{CheckError, Clause, Glimpse, Outcome, References, Report, Verdict};
use rigfarm_page::{self as page, Clip, Finding, Tone};
use rigfarm_render::Backend;
use rigfarm_shot::Shot;

use crate::evidence::{EncodedReferences, Evidence, clips};
use crate::summary::counted;

/// Pixels of each side on a page about one rig: 200 frames at the usual size.
pub const PIXELS_OF_ONE_RIG: usize = 200 * 256 * 256;

fn fails(clause: &&Clause) -> bool {
    matches!(clause.outcome, Outcome::Fail | Outcome::Hole)
}

/// What a clause asks, in words.
fn topic(clause: &str) -> &str {
    match clause {
        "G1" => "Valid rig",
        "G2" => "Parts in place",
        "G3" => "Same motion",
        "G4" => "Same length",
        "G5" => "Same parts",
        "G7" => "Contact sheet",
        "G8" => "Nothing missing, extra or tinted",
        "MAE" => "Pixel error",
        other => other,
    }
}

/// A sentence for each clause that fails, in one set or, for an empty `set`, in the whole rig.
pub(crate) fn failures(clauses: &[Clause], set: &str) -> Vec<Finding> {
    let own = clauses
        .iter()
        .filter(|clause| clause.set == set)
        .filter(fails);
    let sentence = |Clause { clause, detail, .. }: &Clause| {
        format!("Fails \"{}\" ({clause}): {detail}", topic(clause))
    };
    own.map(|clause| Finding::new(Tone::Bad, sentence(clause)))
        .collect()
}

/// Marks each animation that fails, says why under its own findings, and puts those animations first.
pub(crate) fn marked(mut clips: Vec<Clip>, clauses: &[Clause]) -> Vec<Clip> {
    for clip in &mut clips {
        let failures = failures(clauses, &clip.name);
        if !failures.is_empty() {
            clip.tone = Tone::Bad;
        }
        clip.findings.extend(failures);
    }
    clips.sort_by_key(|clip| clip.tone != Tone::Bad);
    clips
}

/// The page of `check --out`.
pub fn check_page(
    backend: &dyn Backend,
    shot: &Shot,
    references: &References,
    report: &Report,
) -> Result<String, CheckError> {
    let mut clips = clips(backend, shot, references, report, PIXELS_OF_ONE_RIG)?;
    // The page lists every finding above the viewer.
    clips.iter_mut().for_each(|clip| clip.findings.clear());
    let findings = report
        .findings
        .iter()
        .map(|finding| finding.message.clone());
    let name = &report.candidate.skeleton;
    Ok(rig_page(
        "Check",
        name,
        report.gate.as_ref(),
        findings.collect(),
        clips,
    ))
}

/// The page of `fit`. `notes` say what it could not explain.
pub fn fit_page(name: &str, verdict: &Verdict, notes: Vec<String>, sets: Vec<Glimpse>) -> String {
    let encoded = EncodedReferences::default();
    let clips = sets
        .into_iter()
        .map(|set| Evidence::of_glimpse(set, &encoded).into());
    rig_page("Fit", name, Some(verdict), notes, clips.collect())
}

fn rig_page(
    title: &str,
    name: &str,
    verdict: Option<&Verdict>,
    findings: Vec<String>,
    clips: Vec<Clip>,
) -> String {
    let clips = marked(clips, verdict.map_or(&[], |verdict| &verdict.clauses));
    let failing = clips.iter().filter(|clip| clip.tone == Tone::Bad).count();
    let (tone, status, headline) = match verdict.map(|verdict| verdict.passed) {
        Some(true) => (Tone::Good, "pass", "It passes the gate.".to_owned()),
        Some(false) => (
            Tone::Bad,
            "fail",
            format!("It fails the gate in {}.", counted(failing, "animation")),
        ),
        None => (
            Tone::Plain,
            "measured",
            format!("{}.", counted(findings.len(), "finding")),
        ),
    };
    let row = page::Row {
        name: name.to_owned(),
        status: status.into(),
        tone,
        findings: findings
            .into_iter()
            .map(|text| Finding::new(Tone::Warn, text))
            .collect(),
        clips,
        ..page::Row::default()
    };
    let page = page::Report {
        title: title.into(),
        findings: vec![Finding::new(tone, headline)],
        rows: vec![row],
        ..page::Report::default()
    };
    page.html()
}
