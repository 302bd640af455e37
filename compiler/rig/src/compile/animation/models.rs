//! The formulas that a deform key can state in place of a table of offsets.

use glam::{DVec2, FloatExt};

use crate::compile::{Built, Context};
use crate::emit::round6;
use crate::read::{Place, Word};
use crate::spec::{Axis, DeformModel, Envelope, Ramp, Turn, TurnModel};

/// Each point's shift, and the formula in words.
pub(super) fn evaluate(
    cx: &Context,
    model: &DeformModel,
    built: &Built,
    points: &[DVec2],
) -> Option<(Vec<DVec2>, String)> {
    let require = |holds: bool, at: Place, found: &dyn std::fmt::Display, required: &str| {
        cx.problems
            .require(holds, at, found, required)
            .then_some(())
    };
    // Shifts on `axis` by a function of the other coordinate.
    let sideways = |at: Place, along: Axis, axis: Axis, shift: &dyn Fn(f64) -> f64| {
        require(
            along != axis,
            at.key("axis"),
            &format_args!("{:?}", axis.word()),
            "the other one than \"along\"",
        )?;
        Some(
            points
                .iter()
                .map(|point| on_axis(axis as usize, shift(point[along as usize])))
                .collect::<Vec<_>>(),
        )
    };
    let (at, envelope, changes, mut shifts, formula) = match model {
        DeformModel::Unread => return None,
        DeformModel::Yaw(it) | DeformModel::Pitch(it) => {
            let kind = if matches!(model, DeformModel::Yaw(_)) {
                Turn::Yaw
            } else {
                Turn::Pitch
            };
            let surface = it
                .radius
                .map_or("the depth map".into(), |radius| format!("radius {radius}"));
            let formula = format!(
                "{} {}° about {} on {surface}",
                kind.word(),
                it.degrees,
                it.about
            );
            (
                it.at,
                &it.envelope,
                it.degrees % 360.0 != 0.0,
                turn(cx, it, kind, built, points)?,
                formula,
            )
        }
        DeformModel::Affine(it) => {
            let found = format!("{:?}", it.scale.to_array());
            require(
                it.scale[0] * it.scale[1] > 0.0,
                it.at.key("scale"),
                &found,
                "two numbers of one sign, or the mesh folds",
            )?;
            let shift = |point: &DVec2| (it.scale - 1.0) * (point - it.about);
            let formula = format!("affine {found} about {:?}", it.about.to_array());
            (
                it.at,
                &it.envelope,
                it.scale != DVec2::ONE,
                points.iter().map(shift).collect(),
                formula,
            )
        }
        DeformModel::Wave(it) => {
            require(
                it.wavelength != 0.0,
                it.at.key("wavelength"),
                &0,
                "a length",
            )?;
            let shift = |along: f64| {
                it.amplitude * libm::sin((360.0 * along / it.wavelength + it.phase).to_radians())
            };
            let formula = format!(
                "wave amplitude {} wavelength {} phase {}°",
                it.amplitude, it.wavelength, it.phase
            );
            (
                it.at,
                &it.envelope,
                it.amplitude != 0.0,
                sideways(it.at, it.along, it.axis, &shift)?,
                formula,
            )
        }
        DeformModel::Bend(it) => {
            require(
                it.from != it.to,
                it.at.key("to"),
                &it.to,
                "another number than \"from\"",
            )?;
            require(it.power >= 1, it.at.key("power"), &it.power, "1 or more")?;
            let shift = |along: f64| {
                it.amount * libm::pow((along - it.from) / (it.to - it.from), it.power as f64)
            };
            let formula = format!(
                "bend {} from {} to {} power {}",
                it.amount, it.from, it.to, it.power
            );
            (
                it.at,
                &it.envelope,
                it.amount != 0.0,
                sideways(it.at, it.along, it.axis, &shift)?,
                formula,
            )
        }
    };
    if let Some(envelope) = envelope {
        for (shift, factor) in shifts.iter_mut().zip(factors(cx, envelope, built, points)?) {
            *shift *= factor;
        }
    }
    if changes && shifts.iter().all(|shift| shift.map(round6) == DVec2::ZERO) {
        cx.problems.value(
            at,
            "this states a change, but moves no vertex of the attachment",
        );
    }
    Some((shifts, formula))
}

fn on_axis(axis: usize, value: f64) -> DVec2 {
    DVec2::AXES[axis] * value
}

fn turn(
    cx: &Context,
    model: &TurnModel,
    kind: Turn,
    built: &Built,
    points: &[DVec2],
) -> Option<Vec<DVec2>> {
    let across: Vec<f64> = points
        .iter()
        .map(|point| point[kind as usize] - model.about)
        .collect();
    let depths = match (model.radius, model.depth, &built.depths) {
        (Some(radius), false, _) => {
            let widest = across
                .iter()
                .fold(0.0, |widest: f64, across| widest.max(across.abs()));
            let required =
                format_args!("at least {widest}, the farthest that a vertex lies from the axis");
            cx.problems
                .require(radius >= widest, model.at.key("radius"), radius, required)
                .then_some(())?;
            across
                .iter()
                .map(|across| (radius * radius - across * across).sqrt())
                .collect()
        }
        (None, true, Some(depths)) => depths.clone(),
        (None, true, None) => {
            cx.problems.missing(
                model.at.key("depth"),
                "the attachment has no \"depth\" map to read",
            );
            return None;
        }
        _ => {
            cx.problems.conflict(
                model.at,
                r#"state exactly one of "radius" and "depth": true"#,
            );
            return None;
        }
    };
    let (sin, cos) = libm::sincos(model.degrees.to_radians());
    Some(
        across
            .iter()
            .zip(depths)
            .map(|(across, depth)| on_axis(kind as usize, across * (cos - 1.0) - depth * sin))
            .collect(),
    )
}

fn factors(cx: &Context, envelope: &Envelope, built: &Built, points: &[DVec2]) -> Option<Vec<f64>> {
    let at = envelope.at;
    let problems = cx.problems;
    match *envelope {
        Envelope {
            axis: Some(axis),
            from: Some(from),
            to: Some(to),
            shape: Some(shape),
            mask: None,
            ..
        } => {
            problems.require(
                (axis.length() - 1.0).abs() <= 1e-3,
                at.key("axis"),
                format_args!("{axis}"),
                "of length 1",
            );
            problems
                .require(from != to, at.key("to"), to, "another number than \"from\"")
                .then_some(())?;
            let ramp = points
                .iter()
                .map(|&point| ((axis.dot(point) - from) / (to - from)).clamp(0.0, 1.0));
            Some(
                ramp.map(|u| {
                    if shape == Ramp::Smooth {
                        u.smoothstep(0.0, 1.0)
                    } else {
                        u
                    }
                })
                .collect(),
            )
        }
        Envelope {
            axis: None,
            from: None,
            to: None,
            shape: None,
            mask: Some(ref mask),
            ..
        } => {
            let own = built.soft.as_ref().filter(|soft| soft.mask == mask.text);
            if own.is_none() {
                problems.unknown(
                    mask,
                    "soft mask on this attachment",
                    built.soft.iter().map(|soft| soft.mask.as_str()),
                );
            }
            own.map(|soft| soft.levels.clone())
        }
        _ => {
            problems.conflict(
                at,
                r#"an envelope states either "axis", "from", "to" and "shape", or "mask" alone"#,
            );
            None
        }
    }
}
