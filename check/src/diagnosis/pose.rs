//! Findings about bones and slots that are out of place.

use glam::DVec2;
use rigfarm_shot::{Scene, Space};

use super::motion::{Axes, Kind, Move};
use super::suspects::{Account, Suspect, accounts};
use super::{Case, Exhibit, inquest};
use crate::plane_map::degrees;
use crate::report::{Finding, FindingCode, Fix};

/// A fault in every frame is in the setup pose if a constant one explains this share. A constraint varies the rest.
const STEADY: f64 = 0.75;

pub(super) fn findings(case: &Case<'_>) -> Vec<Finding> {
    // Where a whole set is late, every bone is off, and none is at fault.
    let exhibits: Vec<&Exhibit<'_>> = case
        .exhibits
        .iter()
        .filter(|exhibit| !exhibit.late)
        .collect();
    let frames: Vec<_> = exhibits.iter().map(|exhibit| exhibit.evidence).collect();
    let mut accounts = accounts(case.scene, &frames);
    accounts.extend(inquest::account(&frames));
    let depth = |account: &Account| {
        case.scene
            .lineage(bone_of(case.scene, account.suspect))
            .count()
    };
    accounts.sort_by_key(depth);
    let mut causes: Vec<(&Account, Finding)> = Vec::new();
    for account in &accounts {
        let finding = describe(case, &exhibits, account);
        match causes
            .iter_mut()
            .find(|(cause, _)| follows_from(case.scene, account, cause))
        {
            Some((_, cause)) => cause.share += finding.share,
            None => causes.push((account, finding)),
        }
    }
    causes.into_iter().map(|(_, finding)| finding).collect()
}

fn bone_of(scene: &Scene, suspect: Suspect) -> usize {
    match suspect {
        Suspect::Bone(bone) => bone,
        Suspect::Part(part) => scene.parts[part].bone,
    }
}

/// The name of the part that hangs from a bone or from those below it, if just one does.
fn only_part(scene: &Scene, bone: usize) -> Option<String> {
    let mut parts = scene
        .parts
        .iter()
        .filter(|part| scene.lineage(part.bone).any(|above| above == bone));
    parts
        .next()
        .filter(|_| parts.next().is_none())
        .map(|part| part.name.clone())
}

/// A constraint bends a limb to make up for a fault above it, so what it drives is not named again.
fn follows_from(scene: &Scene, effect: &Account, cause: &Account) -> bool {
    let (Suspect::Bone(above), below) = (cause.suspect, bone_of(scene, effect.suspect)) else {
        return false;
    };
    let is_driven = |bone: usize| scene.bones[bone].driver.is_some();
    let same_driver = is_driven(above) && scene.bones[above].driver == scene.bones[below].driver;
    let hangs_from = scene.lineage(below).any(|bone| bone == above)
        && scene.lineage(below).take(2).any(is_driven);
    !effect.constant && (same_driver || hangs_from)
}

fn describe(case: &Case<'_>, exhibits: &[&Exhibit<'_>], account: &Account) -> Finding {
    let (scene, suspect) = (case.scene, account.suspect);
    let shows: Vec<(&Exhibit<'_>, f64)> = account
        .shows
        .iter()
        .map(|&(at, error, _)| (exhibits[at], error))
        .collect();
    let &(worst, _, worst_px) = account
        .shows
        .iter()
        .max_by(|a, b| a.2.total_cmp(&b.2))
        .unwrap_or(&(0, 0.0, 0.0));
    let (found, exhibit) = (account.frames[worst].found, exhibits[worst]);
    let throughout = account.constant && 2 * account.shows.len() > account.seen
        || account.shows.len() == account.seen
            && (account.steadiness > STEADY || shows.iter().any(|one| one.0.set != exhibit.set));
    let name = |suspect| match suspect {
        Suspect::Bone(bone) => scene.bones[bone].name.clone(),
        Suspect::Part(part) => scene.parts[part].name.clone(),
    };
    let bone = &scene.bones[bone_of(scene, suspect)];
    let (code, noun) = match suspect {
        Suspect::Part(_) if scene.space == Space::Flat => (FindingCode::SlotPlacement, "slot"),
        _ => (
            if throughout {
                FindingCode::BoneSetup
            } else {
                FindingCode::BoneKey
            },
            if scene.space == Space::Flat {
                "bone"
            } else {
                "joint"
            },
        ),
    };
    let mut finding = case.finding(code, &shows);
    let (fault, fix) = fault(
        account,
        found,
        suspect.axes(scene, exhibit.evidence),
        exhibit.tile_scale,
        worst_px,
        scene.space == Space::Flat,
    );
    let when = if throughout {
        "wherever it shows".into()
    } else {
        case.when(&finding.spans)
    };
    finding.message = format!("{noun} {:?} {fault} {when}", name(suspect));
    if let (true, Some(advice)) = (throughout && account.constant, advice(&fix)) {
        finding.message += &format!(
            "; {advice} in the {}",
            if noun == "slot" {
                "attachment"
            } else {
                "setup pose"
            }
        );
    }
    if noun != "slot" {
        (finding.bone, finding.constraint) = (Some(bone.name.clone()), bone.driver.clone());
    }
    match (
        &finding.constraint,
        bone.steers.as_ref().filter(|_| noun != "slot"),
    ) {
        (Some(driver), _) => finding.message += &format!("; the constraint {driver:?} drives it"),
        (None, Some(follower)) => {
            finding.message += &format!("; the constraint {follower:?} follows it")
        }
        (None, None) => {}
    }
    finding.slot = [suspect]
        .iter()
        .chain(&account.equivalents)
        .find(|one| matches!(one, Suspect::Part(_)))
        .map(|&part| name(part))
        .or_else(|| only_part(scene, bone_of(scene, suspect)));
    finding.equivalents = account
        .equivalents
        .iter()
        .map(|&other| name(other))
        .filter(|other| *other != name(suspect))
        .take(3)
        .collect();
    if !finding.equivalents.is_empty() {
        let others: Vec<String> = finding
            .equivalents
            .iter()
            .map(|other| format!("{other:?}"))
            .collect();
        finding.message += &format!(
            " (the same fault in {} would look alike)",
            others.join(" or ")
        );
    }
    Finding { fix, ..finding }
}

/// What is wrong, in words, and the change that mends it.
fn fault(
    account: &Account,
    found: Move,
    Axes { outer, own }: Axes,
    tile_scale: f64,
    worst_px: f64,
    flat: bool,
) -> (String, Fix) {
    let (angle, scale, shift) = (
        degrees(found.factor()),
        found.factor().length(),
        found.shift / tile_scale,
    );
    let up_to = if account.constant || account.shows.len() == 1 {
        ""
    } else {
        "up to "
    };
    let (mut faults, mut fix) = (Vec::new(), Fix::default());
    let any = matches!(account.kind, Kind::Any | Kind::Stretch);
    // In degrees, as a share, and in px: less than this of a mixed move is put down to noise.
    let [least_turn, least_growth, least_shift] = if account.is_sparse {
        [1e-6; 3]
    } else {
        [1.5, 0.04, 0.3 * worst_px]
    };
    if account.kind == Kind::Turn || (any && angle.abs() >= least_turn) {
        faults.push(format!(
            "turned {up_to}{}° too far {}",
            rounded(angle.abs()),
            if angle < 0.0 {
                "counter-clockwise"
            } else {
                "clockwise"
            }
        ));
        fix.rotation_deg = flat.then(|| angle * -outer.determinant().signum());
    }
    let sized = |scale: f64, [more, less]: [&str; 2]| {
        format!(
            "{up_to}{}% too {}",
            rounded(100.0 * (1.0 / scale - 1.0).abs()),
            if scale < 1.0 { more } else { less }
        )
    };
    if account.kind == Kind::Stretch {
        let sides = [
            (DVec2::X, ["wide", "narrow"]),
            (DVec2::Y, ["tall", "short"]),
        ];
        let sides = sides.map(|(side, words)| (found.scale_along(side), words));
        faults.extend(
            sides
                .iter()
                .filter(|side| (side.0 - 1.0).abs() >= 0.015)
                .map(|side| sized(side.0, side.1)),
        );
        // A stretch along the picture's diagonal changes neither side.
        faults.extend((found.skew.y.abs() > found.skew.x.abs()).then(|| "slanted".into()));
        let is_along_axes = found
            .skew
            .dot(own.x_axis.rotate(own.x_axis).normalize_or_zero())
            .abs()
            > 0.9 * found.skew.length();
        let is_bone = matches!(account.suspect, Suspect::Bone(_));
        fix.stretch = (is_bone && is_along_axes)
            .then(|| [own.x_axis, own.y_axis].map(|axis| found.scale_along(axis)));
    } else if account.kind == Kind::Scale || (any && (scale - 1.0).abs() >= least_growth) {
        faults.push(sized(scale, ["large", "small"]));
        fix.scale = flat.then_some(scale);
    }
    if account.kind == Kind::Shift
        || (any && (faults.is_empty() || found.shift.length() >= least_shift))
    {
        let direction = if account.constant && account.shows.len() > 1 {
            "out of place".into()
        } else {
            too_far(-shift)
        };
        faults.push(format!("{up_to}{:.1} px {direction}", shift.length()));
        fix.shift = flat.then(|| (outer.inverse() * found.shift).to_array());
    }
    (format!("is {}", faults.join(" and ")), fix)
}

/// Whole numbers from 10 up, and one decimal below.
fn rounded(value: f64) -> String {
    if value >= 9.95 {
        format!("{value:.0}")
    } else {
        format!("{value:.1}")
    }
}

/// Rounded, so that nothing prints as −0.0.
pub(super) fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0 + 0.0
}

/// An offset in pixels, in words.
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
        down.into_iter()
            .chain(across)
            .collect::<Vec<_>>()
            .join(" and ")
    )
}

fn advice(fix: &Fix) -> Option<String> {
    let turn = fix
        .rotation_deg
        .map(|degrees| format!("add {degrees:.1} to its rotation"));
    let shift = fix
        .shift
        .map(|shift| shift.map(tenths))
        .map(|[x, y]| format!("add ({x:.1}, {y:.1}) to its x and y"));
    let scale = fix
        .scale
        .map(|scale| format!("multiply its scale by {scale:.3}"));
    let stretch = fix
        .stretch
        .map(|[x, y]| format!("multiply its scaleX by {x:.3} and its scaleY by {y:.3}"));
    [turn, scale, stretch, shift]
        .into_iter()
        .flatten()
        .reduce(|all, one| format!("{all} and {one}"))
}
