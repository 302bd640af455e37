//! From specs to skeleton JSON. Every stage reports what it refuses and carries on, so one run finds all faults.

mod animation;
mod attachment;
mod bones;
mod constraints;
mod generated;
mod invariants;
mod parts;
mod picture;
mod skins;
mod slots;
mod stage;
mod vertices;

use std::cell::RefCell;

pub(crate) use animation::{Computed, GROUPS, Holds, MIXES, Property, Target};
pub(crate) use attachment::{Built, Kind};
use bones::Bones;
use constraints::Constraints;
use indexmap::IndexMap;
use rigfarm_files::Fence;
use rigfarm_files::work::{self, Limit};
use rigfarm_gate::SpecFacts;
use serde_json::{Map, Value};
pub(crate) use skins::Skins;
pub(crate) use vertices::{Influence, from_run};

use crate::art::{Library, Regions};
use crate::emit::{Object, find_overflow, number, round6};
use crate::load::Specs;
use crate::read::{Name, Problems};
use crate::spec::{Manifest, MotionSpec, RigSpec, Slot};

/// The version that the header declares.
const SPINE_VERSION: &str = "4.3.13";

/// What a compile makes. It has not been through the gate, and never leaves this crate.
pub(crate) struct Compiled {
    /// Its header lacks the bounds and the derived `images`.
    pub skeleton: Value,
    pub regions: Regions,
    pub facts: SpecFacts,
    pub skins: Skins,
    pub computed: Vec<Computed>,
    /// Each bone's world x, y and rotation at setup, before constraints.
    pub bone_places: Vec<[f64; 3]>,
}

/// What every stage may consult.
struct Context<'a> {
    specs: &'a Specs,
    rig: &'a RigSpec,
    motion: &'a MotionSpec,
    manifest: Option<&'a Manifest>,
    problems: &'a Problems,
    library: &'a Library,
    fence: &'a Fence,
    regions: RefCell<Regions>,
    bones: Bones<'a>,
    slots: IndexMap<&'a str, &'a Slot>,
    constraints: Constraints,
}

impl Context<'_> {
    /// Counts work that a few words of a spec can ask for, and says whether to do it. The fence keeps any refusal.
    fn affords(&self, limit: Limit, amount: usize) -> bool {
        self.fence.spend(limit, amount as u64).is_ok()
    }

    /// As [`Self::affords`], for a name that is about to be copied many times. Lengths do not add up.
    fn affords_name(&self, name: &str) -> bool {
        name.len() as u64 <= work::NAME_BYTES.most || self.affords(work::NAME_BYTES, name.len())
    }

    fn bone(&self, name: &Name) -> Option<usize> {
        self.bones.find(name, self.problems)
    }

    /// A slot and its place in the draw order.
    fn slot(&self, name: &Name) -> Option<(usize, &Slot)> {
        let found = self
            .slots
            .get_full(name.as_str())
            .map(|(index, _, slot)| (index, *slot));
        if found.is_none() {
            self.problems
                .unknown(name, "slot", self.slots.keys().copied());
        }
        found
    }
}

/// The result means nothing if `problems` has gained any, or `fence` has refused something.
pub(crate) fn compile(
    specs: &Specs,
    library: &Library,
    fence: &Fence,
    problems: &Problems,
) -> Compiled {
    let Specs {
        rig,
        motion,
        manifest,
        ..
    } = specs;
    if problems.require(
        !rig.name.is_empty(),
        rig.name.at,
        "an empty string",
        "a name",
    ) && let Some(archetype) = &motion.archetype
    {
        let required = format_args!("the rig's name, {}", rig.name);
        problems.require(*archetype == rig.name, archetype.at, archetype, required);
    }
    let (bones, bones_json) = bones::compile(rig, manifest.as_ref(), problems);
    let cx = Context {
        specs,
        rig,
        motion,
        manifest: manifest.as_ref(),
        problems,
        library,
        fence,
        regions: RefCell::default(),
        bones,
        slots: slots::table(rig, problems),
        constraints: Constraints::gather(rig, motion, problems),
    };
    let stage = stage::resolve(&cx);
    let skins = skins::build(&cx, stage);
    let (animations, computed) = animation::compile(&cx, &skins);
    let skeleton: Value = Object::new()
        .put("skeleton", header(rig))
        .put("bones", bones_json)
        .put("slots", slots::compile(&cx, &skins))
        .filled("constraints", constraints::compile(&cx, &skins))
        .put("skins", skins::emit(&cx, &skins))
        .filled("events", events(&cx))
        .put("animations", animations)
        .into();
    let facts = invariants::facts(&cx, &skins, stage);
    if let Some(way) = find_overflow(&skeleton).filter(|_| problems.count() == 0) {
        problems.value(
            rig.at,
            format!(
                "the skeleton's {} comes out too large for a 32-bit float",
                &way[1..]
            ),
        );
    }
    let worlds = cx.bones.0.values().map(|bone| bone.world);
    let bone_places = worlds
        .map(|world| {
            [
                world.translation.x,
                world.translation.y,
                world.x_axis.to_angle().to_degrees(),
            ]
            .map(round6)
        })
        .collect();
    Compiled {
        skeleton,
        regions: cx.regions.take(),
        facts,
        skins,
        computed,
        bone_places,
    }
}

fn header(rig: &RigSpec) -> Object {
    let object = Object::new().put("spine", SPINE_VERSION);
    let Some(header) = &rig.skeleton else {
        return object;
    };
    object
        .maybe("fps", header.fps.map(number))
        .number(
            "referenceScale",
            header.reference_scale.unwrap_or(100.0),
            100.0,
        )
        .text("images", header.images.as_ref())
        .maybe(
            "audio",
            header
                .audio
                .as_ref()
                .map(|audio| audio.0.as_ref().map(Name::as_str)),
        )
}

fn events(cx: &Context) -> Map<String, Value> {
    let mut events = Map::new();
    for (name, event) in &cx.rig.events {
        for (key, value) in [("volume", event.volume), ("balance", event.balance)] {
            if value.is_some() && event.audio.as_ref().is_none_or(|audio| audio.is_empty()) {
                cx.problems.conflict(
                    event.at.key(key),
                    format!("{key:?} is read only beside \"audio\""),
                );
            }
        }
        let json = Object::new()
            .maybe("int", (event.int != 0).then_some(event.int))
            .number("float", event.float, 0.0)
            .text(
                "string",
                event.string.as_ref().filter(|text| !text.is_empty()),
            )
            .text("audio", event.audio.as_ref())
            .maybe("volume", event.volume.map(number))
            .number("balance", event.balance.unwrap_or(0.0), 0.0);
        events.insert(name.text.clone(), json.into());
    }
    events
}

/// A stated colour, once checked: six hex digits, or eight if it may have an alpha.
fn color<'a>(stated: Option<&'a Name>, has_alpha: bool, problems: &Problems) -> Option<&'a str> {
    let stated = stated?;
    let digits = stated.strip_prefix('#').unwrap_or(stated);
    let holds = digits.bytes().all(|c| c.is_ascii_hexdigit())
        && (digits.len() == 6 || has_alpha && digits.len() == 8);
    let required = if has_alpha {
        "a colour in hex, rrggbbaa"
    } else {
        "a colour in hex, rrggbb"
    };
    problems
        .require(holds, stated.at, stated, required)
        .then_some(digits)
}

/// A stated tint, unless it is opaque white.
fn tint<'a>(stated: Option<&'a Name>, problems: &Problems) -> Option<&'a str> {
    color(stated, true, problems).filter(|digits| !digits.eq_ignore_ascii_case("ffffffff"))
}
