//! What is wrong with a clip, and what to do about it.

use crate::joints::NAMES;
use crate::library::Library;
use crate::motion::Motion;
use crate::pose::{FPS, first_greatest};
use crate::range::worst_excursion;
use crate::report::{Finding, Metrics};
use crate::spec::Expect;
use crate::trunk::Overlap;

const FAST_DEGREES: f64 = 60.0;
const DIP_CM: f64 = 2.0;
const SINK_CM: f64 = 8.0;
const AIRBORNE_SHARE: f64 = 0.25;
const SLIDE_METRES: f64 = 0.05;
const OFF_BALANCE_CM: f64 = 25.0;
const FROZEN_SECONDS: f64 = 1.5;
const TWINNED_DEGREES: f64 = 3.0;
const HEAD_DEGREES: f64 = 6.0;
const CROSSFADE_DEGREES: f64 = 20.0;
/// A hull is a little larger than the skin, so a hand that only touches may be this far into it.
const INSIDE_METRES: f64 = 0.02;

pub fn validate(
    motion: &Motion,
    metrics: &Metrics,
    overlap: Option<Overlap>,
    expect: &Expect,
    library: &Library,
) -> Vec<Finding> {
    let mut findings = motion.notes.clone();
    findings.extend(worst_excursion(
        &motion.frames,
        library,
        expect.rom.map_or(0.0, |extra| extra.0),
    ));
    if metrics.foot_sink_cm > DIP_CM {
        let fails = metrics.foot_sink_cm > SINK_CM;
        let depth = metrics.foot_sink_cm;
        let (code, verb) = if fails {
            ("feet-sink", "sink")
        } else {
            ("feet-dip", "dip")
        };
        let message = format!(
            "feet {verb} {depth:.0} cm below the floor — leave ground on, or add a key in between"
        );
        findings.push(Finding {
            fails,
            ..Finding::warn(code, message)
        });
    }
    let mut warn = |fires: bool, code: &'static str, message: String| {
        findings.extend(fires.then(|| Finding::warn(code, message)))
    };

    let steps = || {
        motion
            .frames
            .windows(2)
            .map(|pair| pair[0].farthest_from(&pair[1]))
    };
    if metrics.max_deg_per_frame > FAST_DEGREES && !expect.snap {
        let (step, degrees) = first_greatest(steps().map(|step| step.1));
        let bone = NAMES[steps().nth(step).unwrap_or_default().0];
        let advice = "put more frames between the keys, or declare expect.snap";
        warn(
            true,
            "fast-frame",
            format!(
                "fast frame {degrees:.0}°/frame on {bone} (f{}) — {advice}",
                step + 1
            ),
        );
    }
    warn(
        metrics.airborne_share > AIRBORNE_SHARE && !expect.airborne,
        "airborne",
        format!(
            "feet off the floor {:.0}% of the time — lower the pelvis, or declare expect.airborne",
            100.0 * metrics.airborne_share
        ),
    );
    warn(
        metrics.planted_slide > SLIDE_METRES && !expect.slide,
        "slide",
        format!(
            "planted feet slide {:.0} cm — use plant or keepFeet, or declare expect.slide",
            100.0 * metrics.planted_slide
        ),
    );
    // A gait is a controlled fall.
    warn(
        metrics.com_outside_cm > OFF_BALANCE_CM
            && metrics.implied_speed.is_none()
            && !expect.off_balance,
        "off-balance",
        format!(
            "centre of mass outside the feet by {:.0} cm — move pelvisPos over them, or declare expect.offBalance",
            metrics.com_outside_cm
        ),
    );
    warn(
        metrics.frozen_seconds >= FROZEN_SECONDS.min((motion.frames.len() - 1) as f64 / FPS)
            && !expect.still,
        "still",
        format!(
            "completely still for {:.1} s — add breathe, or declare expect.still",
            metrics.frozen_seconds
        ),
    );
    warn(
        metrics.asymmetry_deg < TWINNED_DEGREES && !expect.symmetric,
        "symmetric",
        format!(
            "left and right nearly identical ({:.1}°) — offset one side, or declare expect.symmetric",
            metrics.asymmetry_deg
        ),
    );
    let wanted = expect.contrast.map_or(0.0, |contrast| contrast.0);
    warn(
        metrics.contrast < wanted,
        "contrast",
        format!(
            "contrast {:.1} < {wanted} — make the strike shorter, or the holds around it longer",
            metrics.contrast
        ),
    );
    warn(
        metrics.head_world_range_deg > HEAD_DEGREES && expect.head_stable,
        "head-swings",
        format!(
            "head swings {:.0}° in world — add lookLock",
            metrics.head_world_range_deg
        ),
    );
    let home = motion.home.as_ref().map_or("", |home| &home.0);
    for (code, verb, degrees, declared) in [
        ("entry", "start", metrics.entry_deg, expect.entry),
        ("exit", "end", metrics.exit_deg, expect.exit),
    ] {
        let degrees = degrees.unwrap_or(0.0);
        let message = format!(
            "{verb}s {degrees:.1}° from {home}, so a crossfade will pop — {verb} on {home}, or declare expect.{code}"
        );
        warn(degrees > CROSSFADE_DEGREES && !declared, code, message);
    }
    findings.extend(hand_inside(overlap, expect));
    findings
}

/// The usual cause is `bend` under a raised arm, which folds the forearm across the chest.
fn hand_inside(overlap: Option<Overlap>, expect: &Expect) -> Option<Finding> {
    let Overlap {
        metres,
        hand,
        joint,
        frame,
    } = overlap.filter(|one| one.metres > INSIDE_METRES && !expect.hand_inside)?;
    let what = format!(
        "{} is {:.0} cm inside the body at {} (f{frame})",
        NAMES[hand],
        100.0 * metres,
        NAMES[joint]
    );
    let advice =
        "give it a target with reach, add a key that leads round, or declare expect.handInside";
    Some(Finding::warn("hand-inside", format!("{what} — {advice}")))
}
