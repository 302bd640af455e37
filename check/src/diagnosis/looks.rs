//! Findings about what is shown: missing and extra parts, draw order, tints, and parts that match nowhere.

use std::collections::BTreeMap;

use super::evidence::Patch;
use super::repair::Cure;
use super::tint::{PLAIN_TINT, strength};
use super::{Case, Exhibit};
use crate::report::{Finding, FindingCode, Place, worst};

/// Something unexplained is reported from this many pixels of patch in one frame.
const LEAST_PATCH_PX: f64 = 6.0;
/// Unexplained things reported, at most.
const MOST_PATCHES: usize = 3;

/// Frames that bear on one fault, each with what was found there and the error that it explains.
type Dossier<'a, T> = Vec<(&'a Exhibit<'a>, T, f64)>;

fn collect<'a, K: Ord, T>(
    case: &'a Case<'a>,
    clues: impl Fn(&Exhibit<'_>) -> Vec<(K, T, f64)>,
) -> BTreeMap<K, Dossier<'a, T>> {
    let mut dossiers = BTreeMap::<K, Dossier<'a, T>>::new();
    for exhibit in case.exhibits.iter().filter(|exhibit| !exhibit.late) {
        clues(exhibit).into_iter().for_each(|(key, clue, error)| {
            dossiers
                .entry(key)
                .or_default()
                .push((exhibit, clue, error))
        });
    }
    dossiers
}

impl Case<'_> {
    /// A finding about one part. `words` gets the part's quoted name and where the fault shows.
    fn about<T>(
        &self,
        code: FindingCode,
        part: Option<usize>,
        dossier: &Dossier<'_, T>,
        words: impl Fn(&str, &str) -> String,
    ) -> Finding {
        let mut finding = self.finding(
            code,
            &dossier
                .iter()
                .map(|&(exhibit, _, error)| (exhibit, error))
                .collect::<Vec<_>>(),
        );
        finding.slot = part.map(|part| self.scene.parts[part].name.clone());
        let name = finding
            .slot
            .as_ref()
            .map(|slot| format!("{} {slot:?}", self.part_noun()))
            .unwrap_or_default();
        Finding {
            message: words(&name, &self.when(&finding.spans)),
            ..finding
        }
    }
}

pub(super) fn findings<'a>(case: &'a Case<'a>) -> Vec<Finding> {
    let mut findings = cures(case);
    findings.extend(tints(case));
    let is_named = |findings: &[Finding], part: usize| {
        findings
            .iter()
            .any(|one| one.slot.as_ref() == Some(&case.scene.parts[part].name))
    };
    let misfits = collect(case, |exhibit| exhibit.evidence.misfits.clone());
    for (&part, dossier) in misfits
        .iter()
        .filter(|(part, _)| !is_named(&findings, **part))
        .collect::<Vec<_>>()
    {
        let words = |name: &str, when: &str| {
            format!(
                "{name} matches nothing near it in the reference {when}: it is far off, covered, or has other art"
            )
        };
        findings.push(case.about(FindingCode::SlotUnplaced, Some(part), dossier, words));
    }
    let patches = collect(case, |exhibit| {
        // A patch that is mostly on one part which matches nowhere is that part's fault. One across several is not.
        let is_misfit = |(patch, first_error): &(Patch, f64)| {
            *first_error > 0.7 * patch.error
                && patch
                    .near
                    .is_some_and(|part| misfits.get(&part).is_some_and(|own| own[0].1))
        };
        let groups = merged(exhibit.evidence.patches.iter());
        // What lies beneath a missing part changes as it moves, so it is known by its rank.
        let ranked = groups
            .into_iter()
            .filter(|group| !is_misfit(group))
            .enumerate();
        ranked
            .take(MOST_PATCHES)
            .map(|(rank, (patch, _))| (rank, patch, patch.error))
            .collect()
    });
    for dossier in patches.values() {
        let Some(&(exhibit, patch, _)) =
            worst(dossier, |one| one.1.pixels).filter(|one| one.1.pixels >= LEAST_PATCH_PX)
        else {
            continue;
        };
        let (centre, pixels) = (
            patch.centre / exhibit.tile_scale,
            patch.pixels / (exhibit.tile_scale * exhibit.tile_scale),
        );
        let place = format!(
            "about {pixels:.0} px at ({:.0}, {:.0}) in frame {}",
            centre.x, centre.y, exhibit.evidence.index
        );
        let mut finding = case.about(FindingCode::PartMissing, patch.near, dossier, |name, when| {
            let beside = if name.is_empty() { String::new() } else { format!(" on or beside {name}") };
            format!("the reference shows something{beside} that the candidate does not draw, {when} ({place})")
        });
        finding.other_slot = finding.slot.take();
        finding.set = Some(case.sets[exhibit.set].dir.clone());
        finding.place = Some(Place {
            frame: exhibit.evidence.index,
            x: centre.x,
            y: centre.y,
        });
        findings.push(finding);
    }
    findings
}

/// Patches that touch, as one, which keeps the place of the first; with each, the error of that first. Worst first.
fn merged<'a>(patches: impl Iterator<Item = &'a Patch>) -> Vec<(Patch, f64)> {
    let mut groups: Vec<(Patch, f64)> = Vec::new();
    for patch in patches {
        match groups
            .iter_mut()
            .find(|(group, _)| group.bounds.grown(3).touches(patch.bounds))
        {
            Some((group, _)) => {
                (group.pixels, group.error) =
                    (group.pixels + patch.pixels, group.error + patch.error);
                group.bounds = group.bounds.join(patch.bounds);
            }
            None => groups.push((*patch, patch.error)),
        }
    }
    groups.sort_by(|a, b| b.0.error.total_cmp(&a.0.error));
    groups
}

fn cures<'a>(case: &'a Case<'a>) -> Vec<Finding> {
    // A slot in the wrong layer crosses different ones in different frames, and is still one fault.
    let key = |cure: Cure| match cure {
        Cure::Reorder { moves, front, .. } => Cure::Reorder {
            moves,
            front: usize::from(moves == front),
            back: 0,
        },
        other => other,
    };
    let dossiers = collect(case, |exhibit| {
        exhibit
            .evidence
            .cures
            .iter()
            .map(|&(cure, saved)| (key(cure), cure, saved))
            .collect()
    });
    let (name, mesh_name) = (
        |part: usize| &case.scene.parts[part].name,
        |mesh: usize| &case.scene.meshes[mesh].name,
    );
    let describe = |dossier: &Dossier<'_, Cure>| {
        Some(match worst(dossier, |one| one.2)?.1 {
            Cure::Remove { part } => {
                case.about(FindingCode::PartExtra, Some(part), dossier, |name, when| {
                    format!("{name} is not in the reference {when}")
                })
            }
            Cure::Show { part, mesh } => case.about(
                FindingCode::PartMissing,
                Some(part),
                dossier,
                |name, when| {
                    format!(
                        "{name} is missing {when}: the reference shows {:?} there",
                        mesh_name(mesh)
                    )
                },
            ),
            Cure::Swap { part, mesh } => case.about(
                FindingCode::WrongAttachment,
                Some(part),
                dossier,
                |name, when| format!("{name} should show {:?} {when}", mesh_name(mesh)),
            ),
            Cure::Reorder { front, back, .. } => Finding {
                other_slot: Some(name(back).clone()),
                ..case.about(
                    FindingCode::DrawOrder,
                    Some(front),
                    dossier,
                    |front, when| format!("{front} should be in front of {:?} {when}", name(back)),
                )
            },
        })
    };
    dossiers.values().filter_map(describe).collect()
}

fn tints<'a>(case: &'a Case<'a>) -> Vec<Finding> {
    let dossiers = collect(case, |exhibit| exhibit.evidence.tints.clone());
    let describe = |(&part, dossier): (&usize, &Dossier<'_, [f64; 4]>)| {
        let total: f64 = dossier.iter().map(|one| one.2).sum();
        let factors: [f64; 4] = std::array::from_fn(|c| {
            dossier.iter().map(|one| one.1[c] * one.2).sum::<f64>() / total
        });
        let strength = strength(factors);
        // A slight tint that comes and goes is more likely the reference's filtering.
        let shown = case.exhibits.iter().filter(|exhibit| {
            dossier.iter().any(|one| one.0.set == exhibit.set)
                && exhibit.evidence.shown.contains(&part)
        });
        if strength < 0.015 || (strength < PLAIN_TINT && 2 * dossier.len() < shown.count()) {
            return None;
        }
        let [r, g, b, a] = factors;
        let fault = if (a - 1.0).abs() == strength {
            format!(
                "is too {} {{}}: multiply its alpha by {a:.2}",
                if a < 1.0 { "opaque" } else { "transparent" }
            )
        } else {
            format!(
                "has the wrong tint {{}}: multiply its red, green and blue by {r:.2}, {g:.2} and {b:.2}"
            )
        };
        let mut finding = case.about(FindingCode::Tint, Some(part), dossier, |name, when| {
            format!("{name} {}", fault.replacen("{}", when, 1))
        });
        finding.fix.tint = Some(factors);
        Some(finding)
    };
    dossiers.iter().filter_map(describe).collect()
}
