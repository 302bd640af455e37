//! From one file to its clips: the parts of a set, and variants.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Spec, Variant};
use crate::error::Refusal;

/// The most clips that one file may make.
const MAX_CLIPS: usize = 256;

type Fields = Map<String, Value>;

/// One clip to compile.
#[derive(Clone, Debug)]
pub struct Plan {
    pub name: String,
    pub spec: Spec,
    /// Multiplies every frame number.
    pub time_scale: f64,
    /// Multiplies every offset.
    pub amp: f64,
    /// The index, among the file's plans, of the part before this one.
    pub previous: Option<usize>,
}

impl Plan {
    /// A frame number of the spec as a frame of this clip.
    pub fn frame(&self, written: f64) -> f64 {
        (written * self.time_scale).round()
    }
}

/// A variant, both checked and as written.
type Change<'a> = (&'a Variant, &'a Value);

/// The file's clips: the plain one, or the parts in order, and then the same for each variant.
pub fn plans(fields: &Fields) -> Result<Vec<Plan>, Refusal> {
    let whole = typed(fields)?;
    let of_parts: usize = whole.parts.iter().map(|part| 1 + part.variants.len()).sum();
    let count = of_parts.max(1) * (1 + whole.variants.len());
    if count > MAX_CLIPS {
        return Err(Refusal::new(
            "spec-limit",
            "variants",
            format!("it makes {count} clips; the limit is {MAX_CLIPS}"),
        ));
    }
    let nests = |spec: &Spec| !spec.parts.is_empty() || !spec.variants.is_empty();
    let variants = whole
        .parts
        .iter()
        .chain([&whole])
        .flat_map(|spec| &spec.variants);
    if whole.parts.iter().any(|part| !part.parts.is_empty())
        || variants
            .filter_map(|one| one.replaced.as_deref())
            .any(nests)
    {
        return Err(Refusal::invalid(
            "parts",
            "a part may not hold parts, and an override neither parts nor variants",
        ));
    }
    let mut plans = Vec::new();
    for outer in std::iter::once(None).chain(changes(&whole, fields).map(Some)) {
        if whole.parts.is_empty() {
            plans.push(plan(fields.clone(), outer.as_slice(), None)?);
        }
        let mut previous = None;
        for (part, written) in whole
            .parts
            .iter()
            .zip(list(fields, "parts").filter_map(Value::as_object))
        {
            let merged = inherit(fields, written);
            let plain = plans.len();
            plans.push(plan(merged.clone(), outer.as_slice(), previous)?);
            for inner in changes(part, written) {
                plans.push(plan(
                    merged.clone(),
                    &[&[inner], outer.as_slice()].concat(),
                    previous,
                )?);
            }
            previous = Some(plain);
        }
    }
    Ok(plans)
}

fn list<'a>(fields: &'a Fields, name: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    fields
        .get(name)
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
}

fn changes<'a>(spec: &'a Spec, fields: &'a Fields) -> impl Iterator<Item = Change<'a>> {
    spec.variants.iter().zip(list(fields, "variants"))
}

fn typed(fields: &Fields) -> Result<Spec, Refusal> {
    Spec::deserialize(fields).map_err(|error| Refusal::invalid("name", error.to_string()))
}

/// Lays `over` on `fields`. A length given either way replaces the length given the other.
fn overlay(fields: &mut Fields, over: &Fields) {
    if over.contains_key("duration") || over.contains_key("frames") {
        fields.retain(|name, _| name != "duration" && name != "frames");
    }
    fields.extend(over.clone());
}

/// A part with the set's fields under its own, and the custom poses of both.
fn inherit(set: &Fields, part: &Fields) -> Fields {
    let shared = set
        .iter()
        .filter(|(name, _)| !["name", "parts", "variants"].contains(&name.as_str()));
    let mut fields: Fields = shared
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect();
    overlay(&mut fields, part);
    let poses = [set, part]
        .into_iter()
        .filter_map(|spec| spec.get("poses")?.as_object())
        .flat_map(Fields::clone);
    fields.insert("poses".into(), poses.collect::<Fields>().into());
    fields
}

fn plan(
    mut fields: Fields,
    changes: &[Change<'_>],
    previous: Option<usize>,
) -> Result<Plan, Refusal> {
    for (variant, written) in changes {
        if let Some(over) = written["override"].as_object() {
            overlay(&mut fields, over);
        }
        if variant.hands.is_some() {
            fields.insert("hands".into(), written["hands"].clone());
        }
    }
    let spec = typed(&fields)?;
    let name = spec.name.clone().filter(|name| !name.trim().is_empty());
    let name = name.ok_or_else(|| {
        Refusal::invalid("parts", "a spec, and each part of a set, needs a \"name\"")
    })?;
    let mut plan = Plan {
        name,
        spec,
        time_scale: 1.0,
        amp: 1.0,
        previous,
    };
    for (variant, _) in changes {
        let stem = plan.name.strip_suffix("_Loop").unwrap_or(&plan.name);
        plan.name = format!("{stem}{}{}", variant.suffix, &plan.name[stem.len()..]);
        plan.time_scale *= variant.time_scale.map_or(1.0, |scale| scale.0);
        plan.amp *= variant.amp.map_or(1.0, |amp| amp.0);
        plan.spec.mirror ^= variant.mirror;
        plan.spec.intent = variant.intent.clone().or(plan.spec.intent);
    }
    Ok(plan)
}
