//! Skins: their attachments, the links between meshes, and the bones and constraints they switch on.

use indexmap::IndexMap;
use rigfarm_gate::StageBounds;
use serde_json::{Map, Value};

use super::attachment::{self, Site};
use super::{Built, Context, Kind, parts, stage};
use crate::emit::{Object, editor_order, names};
use crate::read::{Name, Named, Problems, Word};
use crate::spec::ConstraintKind;

const DEFAULT: &str = "default";

/// Skin, then slot, then placeholder.
#[derive(Default)]
pub(crate) struct Skins(Named<Named<Named<Built>>>);

impl Skins {
    /// Every attachment, after its skin, slot and placeholder.
    pub fn iter(&self) -> impl Iterator<Item = ([&Name; 3], &Built)> {
        self.0.iter().flat_map(|(skin, slots)| {
            slots.iter().flat_map(move |(slot, held)| {
                held.iter()
                    .map(move |(name, built)| ([skin, slot, name], built))
            })
        })
    }

    /// What any skin puts in a slot.
    pub fn in_slot(&self, slot: &str) -> impl Iterator<Item = (&Name, &Built)> {
        self.0
            .values()
            .filter_map(move |slots| slots.get(slot))
            .flatten()
    }

    pub fn placeholders(&self, slot: &str) -> Vec<&str> {
        self.in_slot(slot)
            .map(|(name, _)| name.as_str())
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .collect()
    }

    /// Whether any skin has the placeholder; if not, reports that.
    pub fn require_placeholder(&self, slot: &Name, name: &Name, problems: &Problems) -> bool {
        let found = self
            .0
            .values()
            .any(|slots| slots.get(slot).is_some_and(|held| held.contains_key(name)));
        if !found {
            problems.unknown(
                name,
                format_args!("attachment in the slot {slot}"),
                self.placeholders(slot),
            );
        }
        found
    }

    pub fn get(&self, skin: &str, slot: &str, name: &str) -> Option<&Built> {
        self.0.get(skin)?.get(slot)?.get(name)
    }

    /// The attachment, or a report of which of the three names missed.
    pub(super) fn find(&self, cx: &Context, [skin, slot, name]: [&Name; 3]) -> Option<&Built> {
        let found = self.get(skin, slot, name);
        match self.0.get(skin) {
            _ if found.is_some() || cx.slot(slot).is_none() => {}
            None => cx
                .problems
                .unknown(skin, "skin", self.0.keys().map(Name::as_str)),
            Some(slots) => {
                let known = slots
                    .get(slot)
                    .into_iter()
                    .flat_map(IndexMap::keys)
                    .map(Name::as_str);
                cx.problems.unknown(
                    name,
                    format_args!("attachment in the slot {slot} of the skin {skin}"),
                    known,
                );
            }
        }
        found
    }

    fn slot_mut(&mut self, skin: Name, slot: &Name) -> &mut Named<Built> {
        self.0
            .entry(skin)
            .or_default()
            .entry(slot.clone())
            .or_default()
    }
}

pub(super) fn build(cx: &Context, stage: Option<StageBounds>) -> Skins {
    let mut skins = Skins::default();
    for (slot, placeholder, built) in cx
        .manifest
        .map(|manifest| parts::build(cx, manifest))
        .unwrap_or_default()
    {
        skins
            .slot_mut(Name::new(DEFAULT, slot.at), &slot)
            .insert(placeholder, built);
    }
    let cut: Vec<Name> = skins.iter().map(|([_, slot, _], _)| slot.clone()).collect();
    for (skin, spec) in &cx.rig.skins {
        skins.0.entry(skin.clone()).or_default();
        for (slot, held) in &spec.0.attachments {
            if cut.contains(slot) {
                cx.problems.conflict(
                    slot.at,
                    format!("the manifest also fills the slot {slot}; keep one"),
                );
            }
            let bone = cx
                .slot(slot)
                .and_then(|(_, slot)| cx.bones.0.get_index_of(slot.bone.as_str()));
            for (placeholder, attachment) in held {
                let site = Site {
                    slot,
                    bone,
                    placeholder,
                    folder: &cx.specs.images_folder,
                };
                skins.slot_mut(skin.clone(), slot).insert(
                    placeholder.clone(),
                    attachment::build(cx, &site, attachment),
                );
            }
        }
    }
    if let Some((spec, stage)) = stage::stage_box(cx).zip(stage) {
        cx.problems.require(
            skins.in_slot(&spec.slot).next().is_none(),
            spec.slot.at,
            &spec.slot,
            "a slot that no skin fills",
        );
        let built =
            stage::bounding_box(cx, spec, stage).map(|built| (spec.attachment.clone(), built));
        skins
            .slot_mut(Name::new(DEFAULT, spec.at), &spec.slot)
            .extend(built);
    }
    for built in skins
        .0
        .values_mut()
        .flat_map(IndexMap::values_mut)
        .flat_map(IndexMap::values_mut)
    {
        built.deform_points = built
            .vertices
            .as_ref()
            .map(|vertices| vertices.deform_points(&cx.bones))
            .unwrap_or_default();
    }
    for ([skin, slot, name], built) in skins.iter() {
        if skin.as_str() != DEFAULT && skins.get(DEFAULT, slot, name).is_some() {
            let message = format!(
                "the skin \"default\" also has {name} in the slot {slot}, which the editor cannot hold"
            );
            cx.problems
                .conflict(name.at, message + "; move that one into a skin of its own");
        }
        check_link(cx, &skins, built);
    }
    cx.regions.borrow().check_borrowed(cx.problems);
    check_members(cx);
    skins
}

fn check_link(cx: &Context, skins: &Skins, built: &Built) {
    let Some(link) = &built.link else { return };
    let Some(source) = skins.find(cx, [&link.skin, &link.slot, &link.source]) else {
        return;
    };
    let found = match source.kind {
        Kind::Mesh | Kind::Unread => return,
        _ if std::ptr::eq(source, built) => "this mesh itself",
        Kind::LinkedMesh => "another linked mesh",
        _ => "no mesh",
    };
    cx.problems.value(
        link.source.at,
        format!(
            "{} is {found}; it must be a mesh with geometry of its own",
            link.source
        ),
    );
}

/// A skin lists exactly those bones and constraints that say `"skin": true`.
fn check_members(cx: &Context) {
    let skins = || cx.rig.skins.values().map(|skin| &skin.0);
    let check = |what: &str, declared: Vec<(&Name, bool)>, listed: Vec<&Name>| {
        for name in &listed {
            match declared.iter().find(|(other, _)| other == name) {
                None => {
                    cx.problems
                        .unknown(name, what, declared.iter().map(|(name, _)| name.as_str()))
                }
                Some((_, false)) => cx.problems.conflict(
                    name.at,
                    format!("the {what} {name} must say \"skin\": true"),
                ),
                Some(_) => {}
            }
        }
        for (name, _) in declared
            .iter()
            .filter(|(name, required)| *required && !listed.contains(name))
        {
            let message = format!(
                "the {what} {name} says \"skin\": true, but no skin lists it, so it is never active"
            );
            cx.problems.conflict(name.at, message);
        }
    };
    let bones = cx.rig.bones.iter().map(|bone| (&bone.name, bone.skin));
    check(
        "bone",
        bones.collect(),
        skins().flat_map(|skin| &skin.bones).collect(),
    );
    for &kind in ConstraintKind::ALL {
        let listed = skins().flat_map(|skin| skin.constraints(kind));
        check(
            &format!("{} constraint", kind.word()),
            cx.constraints.of_kind(kind).collect(),
            listed.collect(),
        );
    }
}

pub(super) fn emit(cx: &Context, skins: &Skins) -> Vec<Value> {
    let named = editor_order(
        skins.0.iter().filter(|(name, _)| name.as_str() != DEFAULT),
        cx.problems,
    );
    let emit_skin = |(name, slots): (&Name, &Named<Named<Built>>)| {
        let mut object = Object::new().put("name", name.as_str());
        if let Some(skin) = cx.rig.skins.get(name) {
            object = object.filled("bones", names(&skin.0.bones));
            for &kind in ConstraintKind::ALL {
                object = object.filled(kind.word(), names(skin.0.constraints(kind)));
            }
        }
        let emit_slot = |(slot, held): (&Name, &Named<Built>)| {
            (
                slot.text.clone(),
                held.iter()
                    .map(|(name, built)| (name.as_str(), built.json.clone()))
                    .collect(),
            )
        };
        object
            .put(
                "attachments",
                editor_order(slots, cx.problems)
                    .into_iter()
                    .map(emit_slot)
                    .collect::<Map<_, _>>(),
            )
            .into()
    };
    skins
        .0
        .get_key_value(DEFAULT)
        .into_iter()
        .chain(named)
        .map(emit_skin)
        .collect()
}
