//! The file as a whole: it loads, it is 4.3, and it is what the specs asked for.

use rigfarm_files::did_you_mean;

use crate::document::{CONSTRAINT_TYPES, Json, shown};
use crate::rule::{Kind, Rule};
use crate::skip::{Skip, some};

pub(super) const A00: Rule = Rule {
    name: "A00_ROUNDTRIP_PARSE",
    kind: Kind::Validity,
    holds: "The skeleton and the atlas load, and every attachment finds its region.",
    reason: "A game stops at a file that does not load. The rules that pose the skeleton cannot run either.",
    remedy: "Mend the object that the message names. Another rule often names the same fault more exactly.",
    skips: "",
    check: |subject, faults| {
        faults.extend(subject.load_errors());
        Ok(())
    },
};

pub(super) const A01: Rule = Rule {
    name: "A01_NO_LEGACY_TOPLEVEL_CONSTRAINT_ARRAYS",
    kind: Kind::Validity,
    holds: "There is no top-level `ik`, `transform`, `path`, `physics` or `slider` array.",
    reason: "A 4.3 runtime reads only the one `constraints` array. Constraints in the older arrays vanish without \
             an error.",
    remedy: "Move each entry into `constraints`, in update order, and give it a `type`.",
    skips: "",
    check: |subject, faults| {
        let root = subject.document()?.root;
        for kind in CONSTRAINT_TYPES
            .into_iter()
            .filter(|kind| root.get(kind).is_some())
        {
            faults.push(format!(
                "the file has a top-level {kind:?}; its entries must be in \"constraints\" with \"type\": {kind:?}"
            ));
        }
        Ok(())
    },
};

pub(super) const A02: Rule = Rule {
    name: "A02_NO_BONE_TRANSFORM_KEY",
    kind: Kind::Validity,
    holds: "No bone has a `transform` key.",
    reason: "That is the name `inherit` had up to 4.1. A 4.3 runtime ignores it, and the bone inherits everything.",
    remedy: "Rename the key to `inherit`.",
    skips: "",
    check: |subject, faults| {
        for bone in subject
            .document()?
            .bones
            .all
            .iter()
            .filter(|bone| bone.get("transform").is_some())
        {
            faults.push(format!(
                "bone {:?} has \"transform\": {}; the key must be \"inherit\"",
                bone.name(),
                shown(bone, "transform")
            ));
        }
        Ok(())
    },
};

pub(super) const A09: Rule = Rule {
    name: "A09_ANIMATION_DURATION_MATCHES_SPEC",
    kind: Kind::Validity,
    holds: "The file has the motion spec's animations. Each ends at most 1/60 s before its declared duration, and \
            at most one float32 step after it.",
    reason: "Spine stores no duration: the last key is the end. A short animation loops early, and a key past the \
             end is never reached.",
    remedy: "Put a key on the declared `duration`, or declare the time of the last key.",
    skips: "no motion spec, or no animation",
    check: |subject, faults| {
        let document = subject.document()?;
        let declared = &subject.input.facts.ok_or(Skip::NoSubject)?.durations;
        for name in document
            .animation_names()
            .filter(|name| declared.iter().all(|(known, _)| known != name))
        {
            faults.push(format!(
                "animation {name:?} is in the skeleton but not in the motion spec"
            ));
        }
        for (name, duration) in some(declared)? {
            let end = document.duration(name) as f32;
            let stored = *duration as f32;
            if !document.root["animations"].has(name) {
                let hint = did_you_mean(name, document.animation_names());
                faults.push(format!(
                    "animation {name:?} is in the motion spec but not in the skeleton{hint}"
                ));
            } else if end > stored.next_up() || f64::from(end.next_up()) < duration - 1.0 / 60.0 {
                faults.push(format!(
                    "animation {name:?} ends at {end} s; the motion spec declares {duration} s"
                ));
            }
        }
        Ok(())
    },
};

pub(super) const A16: Rule = Rule {
    name: "A16_SKELETON_VERSION_4_3",
    kind: Kind::Validity,
    holds: "`skeleton.spine` is `4.3`, `4.3.N` or `4.3.N-suffix`.",
    reason: "A runtime never checks the label, and misreads data of another version. The editor refuses to import it.",
    remedy: "Export from Spine 4.3. Older data can still be drawn and checked; it is only not valid 4.3.",
    skips: "",
    check: |subject, faults| {
        let header = &subject.document()?.root["skeleton"];
        if !header.text("spine").is_some_and(is_4_3) {
            faults.push(format!(
                "skeleton.spine is {}; it must be 4.3, 4.3.N or 4.3.N-suffix",
                shown(header, "spine")
            ));
        }
        Ok(())
    },
};

fn is_4_3(version: &str) -> bool {
    let Some(rest) = version.strip_prefix("4.3.") else {
        return version == "4.3";
    };
    let (patch, suffix) = rest.split_once('-').unwrap_or((rest, "final"));
    !patch.is_empty() && patch.bytes().all(|byte| byte.is_ascii_digit()) && !suffix.is_empty()
}

pub(super) const A18: Rule = Rule {
    name: "A18_DETERMINISTIC_EMIT",
    kind: Kind::Validity,
    holds: "A second compile of the same inputs gives the same bytes.",
    reason: "Caches, reviews and baselines all take a changed file for a changed rig.",
    remedy: "Build again while nothing writes to the specs or images. If it persists, the compiler is at fault: \
             report it.",
    skips: "judging files on disk, with no second compile",
    check: |subject, faults| {
        let first = subject.input.emitted;
        let second = subject.input.second_compile.ok_or(Skip::NoSubject)?;
        for (file, first, second) in [
            ("skeleton", first.skeleton, second.skeleton),
            ("atlas", first.atlas, second.atlas),
        ] {
            if first != second {
                let line = 1 + first
                    .lines()
                    .zip(second.lines())
                    .take_while(|(ours, theirs)| ours == theirs)
                    .count();
                faults.push(format!("two compiles of the {file} differ from line {line}; they must be byte-identical"));
            }
        }
        Ok(())
    },
};

pub(super) const A26: Rule = Rule {
    name: "A26_SLOT_DRAW_ORDER",
    kind: Kind::Archetype,
    holds: "The slots are those of the rig spec, in its order.",
    reason: "The slots array is the setup draw order. A moved slot draws on the wrong side of its neighbours.",
    remedy: "Build again from the rig spec, or move the slot there.",
    skips: "no slot table in a rig spec",
    check: |subject, faults| {
        let found = Vec::from_iter(subject.document()?.slots.names());
        let table = some(&subject.facts()?.slots)?;
        let pair = |index: usize| {
            [
                found.get(index).copied(),
                table.get(index).map(|name| name.as_str()),
            ]
        };
        if let Some(index) =
            (0..found.len().max(table.len())).find(|&index| pair(index)[0] != pair(index)[1])
        {
            let [found, required] = pair(index)
                .map(|name| name.map_or("absent".to_owned(), |name| format!("{name:?}")));
            faults.push(format!(
                "slot {index} is {found}; in the rig spec it is {required}"
            ));
        }
        Ok(())
    },
};

pub(super) const A38: Rule = Rule {
    name: "A38_SKIN_MEMBERS_ARE_SKIN_REQUIRED",
    kind: Kind::Validity,
    holds: "A bone or constraint is in some skin's list exactly when it has `skin: true`. A bone also counts as \
            listed if a descendant is.",
    reason: "A listed member without the flag is active in every skin. A flagged one that no skin lists is never \
             active.",
    remedy: "Set `skin: true` and list the member in a skin, or do neither.",
    skips: "no skin lists a member, and nothing has `skin: true`",
    check: |subject, faults| {
        let document = subject.document()?;
        let skin_listing = |list: &str, name: &str| {
            document
                .skins
                .all
                .iter()
                .find(|skin| skin.names(list).any(|listed| listed == name))
                .map(Json::name)
        };
        let listed_bones = document
            .skins
            .all
            .iter()
            .flat_map(|skin| skin.names("bones"));
        let above_listed: std::collections::BTreeSet<&str> = listed_bones
            .flat_map(|bone| document.ancestors(bone))
            .collect();
        let bones = document
            .bones
            .all
            .iter()
            .map(|bone| ("bone", "bones", bone));
        let constraints = document
            .constraints
            .iter()
            .filter_map(|at| at.text("type").map(|kind| (kind, kind, at)));
        let members = bones
            .chain(constraints)
            .map(|(kind, list, at)| (kind, at, skin_listing(list, at.name())));
        for (kind, member, skin) in
            some(members.filter(|(_, member, skin)| skin.is_some() || member.flag("skin")))?
        {
            let name = member.name();
            match skin {
                Some(skin) if !member.flag("skin") => {
                    faults.push(format!(
                        "{kind} {name:?} is listed by skin {skin:?}; it must have \"skin\": true"
                    ));
                }
                None if !(kind == "bone" && above_listed.contains(name)) => {
                    faults.push(format!(
                        "{kind} {name:?} has \"skin\": true; some skin must list it"
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    },
};
