//! A finding for each edit that was kept.

use std::collections::BTreeSet;

use rigfarm_shot::Edit;

use super::fix::{choice, fix};
use super::{Case, words};
use crate::report::{Finding, FindingCode, Fix, Key, KeyValues};
use crate::solver::mend::{Cause, Effect};
use crate::solver::term::{Subject, Term};

/// Lookalikes that a finding names, at most.
const MOST_LOOKALIKES: usize = 3;
/// A slot's keys are this much before their frames, in seconds, so that no rounding makes a stepped one a frame late.
const STEP_LEAD: f64 = 1e-4;

/// One cause, and what it does in each moment.
struct Record<'a> {
    case: &'a Case<'a>,
    cause: &'a Cause,
    effects: Vec<&'a Effect>,
    /// The moment in which it does most.
    worst: usize,
    /// Its term there.
    term: &'a Term,
}

pub(super) fn findings(case: &Case<'_>) -> Vec<Finding> {
    let causes = &case.solution.causes;
    let mae_after = |made| case.solution.mae_after(made);
    let share = case.share(mae_after(0) - mae_after(causes.len()));
    let worth: f64 = causes.iter().map(|cause| cause.worth).sum();
    let finding = |(at, cause): (usize, &Cause)| {
        Some(Finding {
            share: share * cause.worth / worth,
            mae_left: Some(mae_after(at + 1) / case.frames),
            ..describe(case, at)?
        })
    };
    causes.iter().enumerate().filter_map(finding).collect()
}

fn describe(case: &Case<'_>, at: usize) -> Option<Finding> {
    let moments = &case.solution.moments;
    let effects = Vec::from_iter(moments.iter().map(|moment| &moment.effects[at]));
    let saved = |moment: usize| moments[moment].mae_after(at) - effects[moment].mae;
    let showing = Vec::from_iter((0..moments.len()).filter(|&moment| effects[moment].shows));
    // Keys are told of by their largest, and all else by where it saves most.
    let size = |moment: usize| {
        (
            effects[moment].term.as_ref().map_or(0.0, Term::size),
            saved(moment),
        )
    };
    let worst = showing.iter().copied().reduce(|best, moment| {
        if size(moment) > size(best) {
            moment
        } else {
            best
        }
    })?;
    let frames = |&moment: &usize| {
        case.timetable.entries[moment]
            .frames
            .iter()
            .map(move |&frame| (frame, moment))
    };
    let shows = showing
        .iter()
        .flat_map(frames)
        .map(|(frame, moment)| (frame, saved(moment)))
        .collect();
    let record = Record {
        case,
        cause: &case.solution.causes[at],
        worst,
        term: effects[worst].term.as_ref()?,
        effects,
    };
    let mut finding = case.finding(record.code(), shows);
    finding.fix = record.fix();
    match record.term.edit {
        Edit::Bone { .. } | Edit::Placement { .. } => record.tell_of_move(&mut finding),
        _ => record.tell_of_look(&mut finding),
    }
    Some(finding)
}

impl Record<'_> {
    fn code(&self) -> FindingCode {
        match self.term.edit {
            Edit::Bone { .. } if self.cause.is_keyed() => FindingCode::BoneKey,
            Edit::Bone { .. } => FindingCode::BoneSetup,
            Edit::Placement { .. } => FindingCode::SlotPlacement,
            Edit::Tint { .. } => FindingCode::Tint,
            Edit::Order { .. } => FindingCode::DrawOrder,
            Edit::Show { mesh: None, .. } => FindingCode::PartExtra,
            Edit::Show { .. } if self.effects[self.worst].mesh.is_none() => {
                FindingCode::PartMissing
            }
            Edit::Show { .. } => FindingCode::WrongAttachment,
        }
    }

    fn fix(&self) -> Fix {
        let Case {
            scene, timetable, ..
        } = self.case;
        let mut whole = fix(scene, self.term.edit);
        if let Edit::Placement { part, .. } = self.term.edit {
            let moved = self
                .effects
                .iter()
                .filter(|effect| effect.shows)
                .filter_map(|effect| choice(scene, part, effect.mesh?));
            whole.attachments = BTreeSet::from_iter(moved.map(|choice| choice.placeholder.clone()))
                .into_iter()
                .collect();
        }
        if self.cause.is_keyed() {
            whole.animation = self.case.animation(timetable.set_of(self.worst));
            whole.frame = Some(timetable.entries[self.worst].index);
            whole.keys = self.keys();
        }
        whole
    }

    /// One for each compared frame of each animation in which the cause shows.
    fn keys(&self) -> Vec<Key> {
        let timetable = &self.case.timetable;
        let animation = |moment: usize| timetable.set_of(moment).frame_set.animation;
        let moments = 0..self.effects.len();
        let faulty = BTreeSet::from_iter(
            moments
                .clone()
                .filter(|&moment| self.effects[moment].shows)
                .map(animation),
        );
        let key = |moment: usize| {
            let set = timetable.set_of(moment);
            let effect = self.effects[moment];
            let frame = timetable.entries[moment].index;
            let unedited = match self.term.edit {
                Edit::Show { part, .. } => Some(Edit::Show {
                    part,
                    mesh: effect.mesh,
                }),
                _ => None,
            };
            let edit = effect.term.as_ref().map(|term| term.edit).or(unedited);
            let lead = if effect.values.is_some() {
                0.0
            } else {
                STEP_LEAD
            };
            Key {
                animation: self.case.animation(set),
                frame,
                time: (frame as f64 / set.frame_set.files.fps - lead).max(0.0),
                fix: edit
                    .map(|edit| fix(self.case.scene, edit))
                    .unwrap_or_default(),
                values: effect.values.clone().map(KeyValues::from),
            }
        };
        moments
            .filter(|&moment| faulty.contains(&animation(moment)))
            .map(key)
            .collect()
    }

    /// `in frame 5`, with its animation if the finding's first span is of another.
    fn in_worst_frame(&self, finding: &Finding) -> String {
        let timetable = &self.case.timetable;
        let entry = &timetable.entries[self.worst];
        let dir = |frame: &super::FrameId| &timetable.sets[frame.0].frame_set.files.dir;
        if entry
            .frames
            .iter()
            .any(|frame| Some(dir(frame)) == finding.set.as_ref())
        {
            format!("in frame {}", entry.index)
        } else {
            format!("in frame {} of {:?}", entry.index, dir(&entry.frames[0]))
        }
    }

    fn varies(&self) -> bool {
        let mut edits = self
            .effects
            .iter()
            .filter_map(|effect| effect.term.as_ref().map(|term| term.edit));
        edits.any(|edit| edit != self.term.edit)
    }

    fn name(&self, subject: Subject) -> String {
        let scene = self.case.scene;
        subject
            .part()
            .map_or(&scene.bones[subject.bone(scene)].name, |part| {
                &scene.parts[part].name
            })
            .clone()
    }

    fn tell_of_move(&self, finding: &mut Finding) {
        let scene = self.case.scene;
        let subject = self.cause.subject();
        let name = self.name(subject);
        let is_in_one_frame = self.effects.iter().filter(|effect| effect.shows).count() == 1;
        let fault = words::displacement(
            &finding.fix,
            &self.effects[self.worst].to_pixels,
            self.varies(),
            is_in_one_frame,
        );
        let advice = words::advice(&finding.fix);
        let noun = if self.case.is_flat() { "bone" } else { "joint" };
        finding.message = match subject {
            Subject::Bone(_) if self.cause.is_keyed() => {
                format!(
                    "{noun} {name:?} {fault} {}; {}, {advice}",
                    self.case.when(&finding.spans),
                    self.in_worst_frame(finding)
                )
            }
            Subject::Bone(_) => {
                format!("{noun} {name:?} {fault} wherever it shows; {advice} in the setup pose")
            }
            _ => {
                let names = Vec::from_iter(
                    finding
                        .fix
                        .attachments
                        .iter()
                        .map(|name| format!("{name:?}")),
                );
                let plural = if names.len() > 1 { "s" } else { "" };
                format!(
                    "slot {name:?} {fault} wherever it shows; {advice} in the attachment{plural} {}",
                    words::list(&names)
                )
            }
        };
        let part = [subject]
            .iter()
            .chain(&self.cause.lookalikes)
            .find_map(|subject| subject.part());
        finding.slot = part
            .or_else(|| self.only_part(subject.bone(scene)))
            .map(|part| scene.parts[part].name.clone());
        if let Subject::Bone(bone) = subject {
            let bone = &scene.bones[bone];
            finding.bone = Some(name.clone());
            finding.constraint.clone_from(&bone.driver);
            match (&bone.driver, &bone.steers) {
                (Some(driver), _) => {
                    finding.message += &format!("; the constraint {driver:?} drives it")
                }
                (None, Some(follower)) => {
                    finding.message += &format!("; the constraint {follower:?} follows it")
                }
                (None, None) => {}
            }
        }
        let others = self
            .cause
            .lookalikes
            .iter()
            .map(|&other| self.name(other))
            .filter(|other| *other != name);
        finding.equivalents = others.take(MOST_LOOKALIKES).collect();
        if !finding.equivalents.is_empty() {
            let others =
                Vec::from_iter(finding.equivalents.iter().map(|other| format!("{other:?}")));
            finding.message += &format!(
                " (the same fault in {} would look alike)",
                others.join(" or ")
            );
        }
    }

    /// The part that hangs from a bone or from those below it, if just one does.
    fn only_part(&self, bone: usize) -> Option<usize> {
        let scene = self.case.scene;
        let mut parts = (0..scene.parts.len()).filter(|&part| {
            scene
                .lineage(scene.parts[part].bone)
                .any(|above| above == bone)
        });
        parts.next().filter(|_| parts.next().is_none())
    }

    fn tell_of_look(&self, finding: &mut Finding) {
        let case = self.case;
        let name = |part: usize| case.scene.parts[part].name.clone();
        let when = case.when(&finding.spans);
        let in_worst = if self.varies() {
            format!("{}, ", self.in_worst_frame(finding))
        } else {
            String::new()
        };
        let shown = finding
            .fix
            .show
            .as_ref()
            .map(words::attachment)
            .unwrap_or_default();
        finding.slot = self.cause.subject().part().map(name);
        let slot = self
            .cause
            .subject()
            .part()
            .map(|part| case.part(part))
            .unwrap_or_default();
        finding.message = match (self.term.edit, finding.code) {
            (Edit::Tint { factors, .. }, _) => format!(
                "{slot} {} {when}: {in_worst}{}",
                words::tint(factors),
                words::advice(&finding.fix)
            ),
            (
                Edit::Order {
                    part,
                    other,
                    in_front,
                },
                _,
            ) => {
                let [front, back] = if in_front {
                    [part, other]
                } else {
                    [other, part]
                };
                finding.slot = Some(name(front));
                finding.other_slot = Some(name(back));
                let step = if in_front { "in front of" } else { "behind" };
                format!(
                    "{} should be just in front of {:?} {when}: {in_worst}move {:?} to just {step} {:?}",
                    case.part(front),
                    name(back),
                    name(part),
                    name(other)
                )
            }
            (_, FindingCode::PartExtra) => format!("{slot} is not in the reference {when}"),
            (_, FindingCode::PartMissing) => {
                format!("{slot} is missing {when}: {in_worst}the reference shows {shown} there")
            }
            _ if self.varies() => format!(
                "{slot} shows the wrong attachment {when}: {in_worst}it should show {shown}"
            ),
            _ => format!("{slot} should show {shown} {when}"),
        };
    }
}
