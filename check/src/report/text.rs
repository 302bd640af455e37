//! The report for people: the diagnosis first, then the figures.

use std::collections::BTreeSet;
use std::fmt::{self, Formatter};

use super::{ChangeVerdict, FrameReport, Report, SetReport, Source, Unexplained};
use crate::Blending;
use crate::ranking::worst;

/// Findings that the text lists; the JSON has them all.
const FINDINGS_SHOWN: usize = 6;
/// A set longer than this lists only its worst frames.
const SHORT_SET: usize = 24;
const WORST_SHOWN: usize = 8;

/// A report as text; see [`Report::text`].
#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    report: &'a Report,
    all_frames: bool,
}

impl Report {
    /// The report for people. Long sets list only their worst frames, unless `all_frames` is set.
    pub fn text(&self, all_frames: bool) -> Text<'_> {
        Text {
            report: self,
            all_frames,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.text(false).fmt(f)
    }
}

impl SetReport {
    /// The frame or tile with the largest share unexplained, and the same in words.
    pub(crate) fn most_unexplained(&self) -> Option<(Unexplained, String)> {
        let frame = self.unexplained.map(|frame| (frame, "frame"));
        let tile = self
            .sheet
            .as_ref()
            .and_then(|sheet| sheet.unexplained)
            .map(|tile| (tile, "the sheet's tile"));
        let (most, noun) = worst(frame.into_iter().chain(tile), |(one, _)| one.share)?;
        let [x, y, width, height] = most.largest_patch;
        let words = format!(
            "{} px ({:.1}%) are unexplained in {noun} {}; the largest patch is {width}x{height} px at ({x}, {y})",
            most.pixels,
            100.0 * most.share,
            most.frame
        );
        Some((most, words))
    }

    /// The frames worth a look, in order: all of a short set, or else the worst by each measure, and each whose
    /// change disagrees.
    pub fn listed_frames(&self, all: bool) -> Vec<&FrameReport> {
        let mut listed: Vec<&FrameReport> = self.frames.iter().collect();
        if !all && listed.len() > SHORT_SET {
            listed.sort_by(|a, b| b.mae.total_cmp(&a.mae));
            let disagrees = |frame: &FrameReport| {
                frame
                    .change
                    .is_some_and(|change| change.verdict != ChangeVerdict::Agrees)
            };
            let rest = listed.split_off(WORST_SHOWN);
            let is_worst = |frame: &FrameReport| {
                frame.index as i64 == self.worst_drift_frame
                    || self
                        .unexplained
                        .is_some_and(|most| most.frame == frame.index)
            };
            listed.extend(
                rest.into_iter()
                    .filter(|frame| disagrees(frame) || is_worst(frame)),
            );
            listed.sort_by_key(|frame| frame.index);
        }
        listed
    }
}

fn or_blank(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "—".into(), |value| value.to_string())
}

fn frame_name(index: i64) -> String {
    or_blank((index >= 0).then(|| format!("f{index:04}")))
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let report = self.report;
        diagnosis(f, report)?;
        header(f, report)?;
        report
            .animations
            .iter()
            .try_for_each(|set| self.set(f, set))?;
        rollup(f, report)?;
        report
            .gate
            .iter()
            .try_for_each(|verdict| write!(f, "\n{verdict}"))
    }
}

fn diagnosis(f: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    let frames: usize = report.animations.iter().map(|set| set.compared).sum();
    let mae = report.mean_mae();
    let drift = report.worst_drift();
    let slots = report
        .animations
        .iter()
        .flat_map(|set| &set.frames)
        .flat_map(|frame| &frame.slots);
    let unplaced = BTreeSet::from_iter(slots.filter(|slot| slot.misfit).map(|slot| &slot.slot));
    let unplaced = match unplaced.len() {
        0 => String::new(),
        count => format!(", with {count} part(s) not placed"),
    };
    writeln!(
        f,
        "diagnosis   MAE {mae:.2} and worst drift {drift:.1} px{unplaced}, over {frames} frame(s)"
    )?;
    if report.findings.is_empty() {
        writeln!(f, "  {}", without_findings(report))?;
    }
    for (number, finding) in (1..).zip(&report.findings).take(FINDINGS_SHOWN) {
        let share = if finding.share > 0.0 {
            format!(", {:.0}% of the error", 100.0 * finding.share)
        } else {
            String::new()
        };
        let left = finding
            .mae_left
            .map(|mae| format!(", leaves MAE {mae:.2}"))
            .unwrap_or_default();
        writeln!(
            f,
            "  {number}. {}  [{}{share}{left}]",
            finding.message, finding.code
        )?;
    }
    if let Some(more @ 1..) = report.findings.len().checked_sub(FINDINGS_SHOWN) {
        writeln!(f, "  and {more} more, which --json lists")?;
    }
    writeln!(f)
}

/// What can be said when no cause was found.
fn without_findings(report: &Report) -> String {
    let unexplained = report
        .animations
        .iter()
        .filter_map(|set| Some((set, set.most_unexplained()?)));
    match worst(unexplained, |(_, (most, _))| most.share) {
        Some((set, (_, words))) => format!("no cause was found, but in {:?}, {words}", set.dir),
        None if report
            .animations
            .iter()
            .all(|set| set.mean_mae_frame == 0.0) =>
        {
            "every compared frame is identical".into()
        }
        None => "no part is misplaced, missing, tinted or late".into(),
    }
}

fn header(f: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    writeln!(f, "candidate   {}", report.candidate.skeleton)?;
    report
        .candidate
        .atlas
        .iter()
        .try_for_each(|atlas| writeln!(f, "atlas       {atlas}"))?;
    writeln!(f, "frames      {}", report.frames_dir)?;
    report
        .skin
        .iter()
        .try_for_each(|skin| writeln!(f, "skin        {skin}"))?;
    writeln!(
        f,
        "blend       {}",
        if report.blend == Blending::Spine {
            "spine"
        } else {
            "normal: every mode is drawn as normal, as rigc does"
        }
    )?;
    if let Some(texture) = &report.texture_from {
        writeln!(
            f,
            "texture     {}; {} region(s) unmatched",
            texture.atlas,
            texture.unmatched.len()
        )?;
    }
    report
        .notes
        .iter()
        .try_for_each(|note| writeln!(f, "note        {note}"))
}

impl Text<'_> {
    fn set(&self, f: &mut Formatter<'_>, set: &SetReport) -> fmt::Result {
        let played = or_blank(
            set.candidate_animation
                .as_ref()
                .map(|name| format!("{name:?}")),
        );
        writeln!(
            f,
            "\n── {} — candidate animation {played}, {} fps ──",
            set.dir, set.fps
        )?;
        writeln!(
            f,
            "frames      {} compared; the reference has {}, the candidate {}",
            set.compared, set.reference_frames, set.candidate_frames
        )?;
        set.notes
            .iter()
            .try_for_each(|note| writeln!(f, "note        {note}"))?;
        if set.compared == 0 {
            return Ok(());
        }
        framing(f, set)?;
        figures(f, set)?;
        // Where nothing is off, the tables would be all zeros.
        if self.all_frames || set.worst_mae > 0.0 {
            chain_table(f, set)?;
            frame_table(f, &set.listed_frames(self.all_frames))?;
        }
        Ok(())
    }
}

fn framing(f: &mut Formatter<'_>, set: &SetReport) -> fmt::Result {
    let (Some(view), Some(framing)) = (set.viewport, &set.framing_fit) else {
        return Ok(());
    };
    let source = match framing.source {
        Source::Declared => "the box in frames.json",
        Source::Pinned => "--viewport",
        Source::Derived if framing.settled => "a box fitted to the pixels",
        Source::Derived => "a box fitted to the pixels, unsettled",
    };
    writeln!(
        f,
        "framed to   {source}: {:.2},{:.2},{:.2},{:.2} at {:.4} px a unit",
        view.x, view.y, view.width, view.height, view.scale
    )?;
    let fit = &framing.fit;
    writeln!(
        f,
        "content     outlines differ by x{:.4} and ({:+.2}, {:+.2}) px, rms {:.2} px",
        fit.scale, fit.dx, fit.dy, fit.rms
    )
}

fn figures(f: &mut Formatter<'_>, set: &SetReport) -> fmt::Result {
    let overdraw = if set.ink_ratio > 1.5 {
        format!("; OVERDRAW: {:.2} times the reference's ink", set.ink_ratio)
    } else {
        String::new()
    };
    let worst_frame = frame_name(set.worst_mae_frame);
    writeln!(
        f,
        "MAE         mean {:.2}, worst {:.2} at {worst_frame}, over the reference {:.2}{overdraw}",
        set.mean_mae, set.worst_mae, set.mean_mae_reference
    )?;
    set.texture_floor.iter().try_for_each(|floor| {
        writeln!(
            f,
            "texture     floor {:.2}, above it {:.2}",
            floor.floor, floor.above_floor
        )
    })?;
    let (attributed, drawn) = set.frames.iter().fold((0, 0), |sum, frame| {
        (sum.0 + frame.attributed, sum.1 + frame.drawn)
    });
    let place = set
        .worst_drift_slot
        .as_ref()
        .map(|slot| format!(" {slot:?} at {}", frame_name(set.worst_drift_frame)))
        .unwrap_or_default();
    writeln!(
        f,
        "slot drift  worst {:.1} px{place}; {attributed} of {drawn} placed",
        set.worst_drift
    )?;
    set.most_unexplained()
        .iter()
        .try_for_each(|(_, words)| writeln!(f, "left over   {words}"))?;
    if set.time_offset != 0.0 {
        writeln!(
            f,
            "timing      {:.3} s {}",
            set.time_offset.abs(),
            if set.time_offset > 0.0 {
                "late"
            } else {
                "early"
            }
        )?;
    }
    writeln!(
        f,
        "per-frame   {} of {} changes disagree",
        set.change_disagreements, set.change_pairs
    )?;
    let Some(sheet) = &set.sheet else {
        return Ok(());
    };
    let drift = sheet.worst_drift.as_ref().and_then(|tile| {
        Some(format!(
            "; worst drift {:.1} px {:?} at tile {}",
            tile.worst_drift?,
            tile.worst_slot.as_ref()?,
            tile.index
        ))
    });
    write!(
        f,
        "sheet       {} tiles, MAE mean {:.2}, worst {:.2}{}",
        sheet.compared,
        sheet.mean_mae,
        sheet.worst_mae,
        drift.unwrap_or_default()
    )?;
    writeln!(
        f,
        "; {} change(s) disagree",
        sheet.change_disagreements.len()
    )
}

fn chain_table(f: &mut Formatter<'_>, set: &SetReport) -> fmt::Result {
    let mut chains: Vec<_> = set
        .chains
        .iter()
        .filter(|chain| chain.drew_slots > 0)
        .collect();
    chains.sort_by(|a, b| b.mae_share.total_cmp(&a.mae_share));
    writeln!(
        f,
        "\n{:22}{:>5}   {:36}{:>7}{:>12}{:>9}",
        "chain", "slots", "worst slot drift", "mean", "MAE in it", "share"
    )?;
    for chain in chains
        .iter()
        .take(WORST_SHOWN)
        .filter(|chain| chain.mae_share >= 0.005)
    {
        let place = chain.worst_drift_slot.as_ref().map(|slot| {
            format!(
                "{:.1} px {slot:?} {}",
                chain.worst_drift,
                frame_name(chain.worst_drift_frame)
            )
        });
        let slots = format!("{}/{}", chain.drew_slots, chain.slots);
        writeln!(
            f,
            "{:22}{slots:>5}   {:36}{:4.1} px{:12.2}{:8.1}%",
            chain.chain,
            or_blank(place),
            chain.mean_drift,
            chain.mae,
            100.0 * chain.mae_share
        )?;
    }
    Ok(())
}

fn frame_table(f: &mut Formatter<'_>, frames: &[&FrameReport]) -> fmt::Result {
    writeln!(
        f,
        "\n{:5}{:>9}{:>11}{:>8}{:>7}   {:22}{:>5}{:>8}   note",
        "frame", "MAE", "union px", "Δpx", "ref Δ", "worst slot", "drift", "slots"
    )?;
    for frame in frames {
        let own = or_blank(frame.change.map(|change| change.candidate));
        let theirs = or_blank(frame.change.map(|change| change.reference));
        let motion = match frame.change.map(|change| change.verdict) {
            Some(ChangeVerdict::Moves) => Some("moves while the reference holds".to_owned()),
            Some(ChangeVerdict::Holds) => Some("holds while the reference moves".to_owned()),
            _ => None,
        };
        let lost = frame
            .slots
            .iter()
            .filter(|slot| slot.misfit)
            .map(|slot| format!("{:?} unplaced", slot.slot));
        let line = format!(
            "{}{:9.2}{:11}{own:>8}{theirs:>7}   {:22}{:>5}{:>8}   {}",
            frame_name(frame.index as i64),
            frame.mae,
            frame.union_pixels,
            or_blank(frame.worst_slot.as_ref()),
            or_blank(frame.worst_drift.map(|drift| format!("{drift:.1}"))),
            format!("{}/{}", frame.attributed, frame.drawn),
            motion
                .into_iter()
                .chain(lost.take(3))
                .collect::<Vec<_>>()
                .join("; ")
        );
        writeln!(f, "{}", line.trim_end())?;
    }
    Ok(())
}

/// Each chain's share over all sets, largest first.
fn rollup(f: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    let total: f64 = report
        .animations
        .iter()
        .map(|set| set.chain_denominator)
        .sum();
    if report.animations.len() < 2 || total == 0.0 {
        return Ok(());
    }
    let error_of = |name: &str| {
        report
            .animations
            .iter()
            .flat_map(|set| &set.chains)
            .filter(|one| one.chain == name)
            .map(|one| one.error)
            .sum::<f64>()
    };
    let mut shares: Vec<_> = report
        .chains
        .iter()
        .map(|chain| (error_of(&chain.name) / total, chain))
        .filter(|one| one.0 >= 0.005)
        .collect();
    shares.sort_by(|a, b| b.0.total_cmp(&a.0));
    writeln!(f, "\n── all sets, by chain ──")?;
    shares
        .iter()
        .take(WORST_SHOWN)
        .try_for_each(|(share, chain)| {
            writeln!(
                f,
                "{:22}{:5.1}%   {}",
                chain.name,
                100.0 * share,
                chain.slots.join(", ")
            )
        })
}
