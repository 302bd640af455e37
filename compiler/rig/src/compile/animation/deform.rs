//! Deform keys: runs of offsets, stated or computed.

use glam::DVec2;
use rigfarm_files::work;

use super::keys::{Keyframe, TimelineStyle};
use super::{Timelines, models};
use crate::compile::vertices::Vertices;
use crate::compile::{Built, Context, Kind, generated};
use crate::emit::{Object, numbers, round6};
use crate::spec::{DeformKey, DeformModel, DeformTrack};

/// Numbers of the deform array from `start` on; the rest are 0.
#[derive(Default)]
struct Run {
    start: usize,
    values: Vec<f64>,
}

impl Run {
    fn spread(&self, length: usize) -> Vec<f64> {
        let mut all = vec![0.0; length];
        all[self.start..][..self.values.len()].copy_from_slice(&self.values);
        all
    }

    /// The same offsets, with each pair following its influence.
    fn reordered(&self, order: &[usize]) -> Self {
        let stated = self.spread(2 * order.len());
        let mut values: Vec<f64> = order
            .iter()
            .flat_map(|&pair| [stated[2 * pair], stated[2 * pair + 1]])
            .collect();
        values.truncate(
            values
                .iter()
                .rposition(|&value| value != 0.0)
                .map_or(0, |last| last + 1),
        );
        let start = values.iter().position(|&value| value != 0.0).unwrap_or(0);
        Self {
            start,
            values: values.split_off(start),
        }
    }
}

pub(super) fn compile(timelines: &mut Timelines, track: &DeformTrack) {
    let cx = timelines.cx;
    let name = &track.attachment;
    let Some((skin, keyed)) = timelines.keyed_attachment(track.skin.as_ref(), &track.slot, name)
    else {
        return;
    };
    let has_vertices = !matches!(keyed.kind, Kind::Region | Kind::Point);
    cx.problems.require(
        has_vertices,
        name.at,
        name,
        "a mesh, bounding box, clipping polygon or path",
    );
    let source = keyed
        .link
        .as_ref()
        .and_then(|link| timelines.skins.get(&link.skin, &link.slot, &link.source));
    let built = source.unwrap_or(keyed);
    let Some(vertices) = &built.vertices else {
        return;
    };
    // Each track goes through the vertices even if it has no keys, so none does after a refusal.
    if cx.fence.verdict().is_err() {
        return;
    }
    let pairs = vertices.pairs();
    if !cx.affords(
        work::DEFORM_OFFSETS,
        pairs
            .iter()
            .sum::<usize>()
            .saturating_mul(track.keys.len().max(1)),
    ) {
        return;
    }
    let order = vertices.reordering();
    let mut keys = Vec::new();
    for key in &track.keys {
        let mut run = match &key.transform {
            Some(model) => computed_run(timelines, track, key, model, (built, vertices)),
            None => stated_run(cx, key, &pairs),
        }
        .unwrap_or_default();
        if let Some(order) = &order {
            run = run.reordered(order);
        }
        let stored = run
            .spread(2 * pairs.iter().sum::<usize>())
            .iter()
            .map(|&value| value as f32)
            .collect();
        let fields = Object::new().maybe("offset", (run.start > 0).then_some(run.start));
        let keyframe = Keyframe::new(
            key.at,
            key.t,
            fields.filled("vertices", numbers(run.values)),
        );
        let mut keyframe = keyframe.curved(vec![0.0], &key.ease, &key.curve);
        keyframe.stored = stored;
        keys.push(keyframe);
    }
    let keys = timelines.keys(
        track.at.key("keys"),
        keys,
        TimelineStyle {
            blends: true,
            ..TimelineStyle::default()
        },
    );
    timelines.insert(
        &["attachments", &skin, &track.slot, name, "deform"],
        name.at,
        keys,
    );
}

/// `pairs` is how many pairs each vertex has.
fn stated_run(cx: &Context, key: &DeformKey, pairs: &[usize]) -> Option<Run> {
    let problems = cx.problems;
    let Some(values) = key.vertices.as_ref().and_then(|values| values.0.clone()) else {
        if key.offset.or(key.from_vertex).is_some() {
            problems.conflict(
                key.at,
                r#"a key without "vertices" is the setup shape, and has no start"#,
            );
        }
        return None;
    };
    let start = match (key.offset, key.from_vertex) {
        (offset, None) => offset.unwrap_or(0),
        (None, Some(first)) => {
            let mut covered = pairs
                .iter()
                .enumerate()
                .skip(first)
                .take(values.len().div_ceil(2));
            if let Some((vertex, count)) = covered.find(|(_, count)| **count > 1) {
                let remedy = "such a vertex has a pair for each bone, so use \"offset\"";
                problems.conflict(
                    key.at.key("fromVertex"),
                    format!("vertex {vertex} has {count} bones; {remedy}"),
                );
            }
            2 * (pairs.iter().take(first).sum::<usize>() + first.saturating_sub(pairs.len()))
        }
        (Some(_), Some(_)) => {
            problems.conflict(
                key.at.key("fromVertex"),
                r#"a key has "offset" or "fromVertex", not both"#,
            );
            return None;
        }
    };
    let length = 2 * pairs.iter().sum::<usize>();
    let found = format_args!("{} numbers from index {start}", values.len());
    let required = format_args!("within the attachment's {length}");
    let fits = problems.require(
        start + values.len() <= length,
        key.at.key("vertices"),
        found,
        required,
    );
    (fits && !values.is_empty()).then_some(Run { start, values })
}

fn computed_run(
    timelines: &mut Timelines,
    track: &DeformTrack,
    key: &DeformKey,
    model: &DeformModel,
    (built, vertices): (&Built, &Vertices),
) -> Option<Run> {
    let cx = timelines.cx;
    let at = key.at.key("transform");
    if key.vertices.is_some() || key.offset.or(key.from_vertex).is_some() {
        cx.problems
            .conflict(at, r#"a "transform" covers every vertex, so it takes no "vertices", "offset" or "fromVertex""#);
    }
    let own = vertices.own_points();
    let (shifts, formula) = models::evaluate(cx, model, built, &built.deform_points)?;
    let (farthest, most) = shifts
        .iter()
        .map(|&shift| round6(shift.length()))
        .enumerate()
        .fold(
            (0, 0.0),
            |best, next| if next.1 > best.1 { next } else { best },
        );
    let space = if own.is_some() {
        "its own space"
    } else {
        "the world"
    };
    let line = format!(
        "t={} {formula}  in {space}; vertex {farthest} moves most, by {most}",
        key.t
    );
    timelines.note(
        format!("DEFORM {} {}", track.slot.text, track.attachment.text),
        line,
    );

    let mut offsets: Vec<DVec2> = Vec::new();
    match vertices {
        Vertices::Weighted(all) if own.is_none() => {
            for (vertex, (influences, shift)) in all.iter().zip(shifts).enumerate() {
                let total: f64 = influences.iter().map(|influence| influence.weight).sum();
                let found = format_args!("weights that sum to {total} on vertex {vertex}");
                cx.problems
                    .require((total - 1.0).abs() <= 1e-3, at, found, "1 for a transform")
                    .then_some(())?;
                for influence in influences {
                    offsets.push(
                        generated::undo(cx, &cx.bones[influence.bone].world, influence.bone, at)?
                            .transform_vector2(shift),
                    );
                }
            }
        }
        _ => offsets = shifts,
    }
    Some(Run {
        start: 0,
        values: offsets
            .iter()
            .flat_map(DVec2::to_array)
            .map(round6)
            .collect(),
    })
}
