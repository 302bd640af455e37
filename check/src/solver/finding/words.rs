//! A fix in words: what is wrong, and what to do.

use glam::{DVec2, DVec3};
use rigfarm_shot::Affine;

use crate::report::{Fix, Shown};
use crate::solver::slopes::Projection;

/// An axis within this cosine of one of a joint's own, which is 14°, is called by that one's name.
const ALONG: f64 = 0.97;
/// An excess of this share or more is told as a multiple: "3.0 times", not "200%".
const MANY_TIMES: f64 = 2.0;

/// `a`, `a and b`, or `a, b and c`.
pub(super) fn list(items: &[String]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Rounded, so that nothing prints as −0.0.
pub(super) fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0 + 0.0
}

/// Whether a factor prints as 1.000.
pub(super) fn is_one(factor: f64) -> bool {
    (factor - 1.0).abs() < 0.0005
}

/// Whole numbers from 10 up, and one decimal below.
fn rounded(value: f64) -> String {
    if value >= 9.95 {
        format!("{value:.0}")
    } else {
        format!("{value:.1}")
    }
}

/// What a movement says is wrong. `to_pixels` starts from the space of its shift. One that `varies` is the worst of many.
pub(super) fn displacement(
    fix: &Fix,
    to_pixels: &Affine,
    varies: bool,
    is_in_one_frame: bool,
) -> String {
    let up_to = if varies { "up to " } else { "" };
    let projection = Projection::new(to_pixels);
    let sized = |factor: f64, [more, less]: [&str; 2]| {
        let excess = 1.0 / factor.abs() - 1.0;
        let percent = rounded(100.0 * excess.abs());
        match excess {
            MANY_TIMES.. => Some(format!("{up_to}{} times too {more}", rounded(excess + 1.0))),
            0.005.. => Some(format!("{up_to}{percent}% too {more}")),
            ..=-0.005 => Some(format!("{up_to}{percent}% too {less}")),
            _ => None,
        }
    };
    let mut faults = Vec::new();
    if let Some(degrees) = fix.rotation_deg {
        // Pixels have y down, so a space that is not mirrored has a negative determinant.
        let is_upright = projection
            .vector(DVec3::X)
            .perp_dot(projection.vector(DVec3::Y))
            < 0.0;
        let way = match fix.axis {
            Some(axis) => format!("about {}", axis_name(axis)),
            None if (degrees < 0.0) == is_upright => "counter-clockwise".into(),
            None => "clockwise".into(),
        };
        faults.push(format!(
            "turned {up_to}{}° too far {way}",
            rounded(degrees.abs())
        ));
    }
    faults.extend(fix.scale.and_then(|scale| sized(scale, ["large", "small"])));
    if let Some([x, y]) = fix.stretch {
        faults.extend((x * y < 0.0).then(|| "mirrored".into()));
        faults.extend(sized(x, ["long", "short"]));
        faults.extend(sized(y, ["thick", "thin"]));
    }
    faults.extend(
        fix.shear
            .map(|[x, y]| format!("sheared by {up_to}{}°", rounded((x - y).abs()))),
    );
    if let Some([x, y]) = fix.shift {
        let offset = -projection.vector(DVec3::new(x, y, fix.shift_z.unwrap_or(0.0)));
        let direction = if is_in_one_frame || varies {
            too_far(offset)
        } else {
            "out of place".into()
        };
        faults.push(format!("{up_to}{:.1} px {direction}", offset.length()));
    }
    format!(
        "is {}",
        if faults.is_empty() {
            "slightly off".into()
        } else {
            list(&faults)
        }
    )
}

fn axis_name(axis: [f64; 3]) -> String {
    match axis
        .iter()
        .zip(["x", "y", "z"])
        .find(|(value, _)| value.abs() >= ALONG)
    {
        Some((_, name)) => format!("its own {name} axis"),
        None => "an axis between its own".into(),
    }
}

/// An offset in pixels.
fn too_far(offset: DVec2) -> String {
    let across = (offset.x.abs() > 0.4 * offset.y.abs()).then_some(if offset.x < 0.0 {
        "left"
    } else {
        "right"
    });
    let down = (offset.y.abs() > 0.4 * offset.x.abs()).then_some(if offset.y < 0.0 {
        "up"
    } else {
        "down"
    });
    format!(
        "too far {}",
        Vec::from_iter(down.into_iter().chain(across)).join(" and ")
    )
}

/// Every amount of a fix, as steps.
pub(super) fn advice(fix: &Fix) -> String {
    let hundredths = |value: f64| (value * 100.0).round() / 100.0 + 0.0;
    let turn = fix
        .rotation_deg
        .map(|degrees| match fix.axis.map(|axis| axis.map(hundredths)) {
            Some([x, y, z]) => format!("turn it by {degrees:.1}° about ({x:.2}, {y:.2}, {z:.2})"),
            None => format!("add {degrees:.1} to its rotation"),
        });
    let shift = fix.shift.map(|[x, y]| match fix.shift_z {
        Some(z) => format!("add ({x:.4}, {y:.4}, {z:.4}) to its translation"),
        None => format!("add ({:.1}, {:.1}) to its x and y", tenths(x), tenths(y)),
    });
    let scale = fix
        .scale
        .map(|scale| format!("multiply its scale by {scale:.3}"));
    let stretch = fix.stretch.map(|[x, y]| match [x, y].map(is_one) {
        [false, true] => format!("multiply its scaleX by {x:.3}"),
        [true, false] => format!("multiply its scaleY by {y:.3}"),
        _ => format!("multiply its scaleX by {x:.3} and its scaleY by {y:.3}"),
    });
    let shear = fix
        .shear
        .map(|[x, y]| format!("add ({:.1}, {:.1}) to its shear", tenths(x), tenths(y)));
    let colour = fix.tint.filter(|tint| tint[..3] != [1.0; 3]);
    let colour = colour.map(|[r, g, b, _]| {
        format!("multiply its red, green and blue by {r:.2}, {g:.2} and {b:.2}")
    });
    let alpha = fix
        .tint
        .filter(|tint| tint[3] != 1.0)
        .map(|tint| format!("multiply its alpha by {:.2}", tint[3]));
    Vec::from_iter(
        [turn, scale, stretch, shear, shift, colour, alpha]
            .into_iter()
            .flatten(),
    )
    .join(" and ")
}

pub(super) fn tint([red, green, blue, alpha]: [f64; 4]) -> &'static str {
    match alpha {
        _ if [red, green, blue] != [1.0; 3] => "has the wrong tint",
        ..1.0 => "is too opaque",
        _ => "is too transparent",
    }
}

/// `"eyes-open"`, or `frame 3 of "fish"`.
pub(super) fn attachment(shown: &Shown) -> String {
    let name = shown
        .attachment
        .as_ref()
        .map_or("nothing".into(), |name| format!("{name:?}"));
    shown.sequence_index.map_or(name.clone(), |index| {
        format!("index {index} of the sequence {name}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stretch_along_one_axis_names_only_that() {
        let fix = Fix {
            stretch: Some([1.0002, 0.25]),
            ..Fix::default()
        };
        assert_eq!(advice(&fix), "multiply its scaleY by 0.250");
        let fault = displacement(&fix, &Affine::IDENTITY, false, false);
        assert_eq!(fault, "is 4.0 times too thick");
    }
}
