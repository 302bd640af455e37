//! Keys for ik and transform constraints, which each hold several named values.

use super::Timelines;
use super::keys::{Keyframe, TimelineStyle};
use crate::emit::{Object, number};
use crate::read::{Place, Problems};
use crate::spec::{Constraint, ConstraintKind, IkKey, IkTrack, TransformKey, TransformTrack};

/// A runtime gives a field that is left out its default, not the previous key's value, which is never what was meant.
fn require_alike<const N: usize>(
    problems: &Problems,
    fields: [&str; N],
    keys: &[(Place, [bool; N])],
) {
    for (index, field) in fields.iter().enumerate() {
        let lacking = keys.iter().find(|(_, stated)| !stated[index]);
        if let Some((at, _)) = lacking.filter(|_| keys.iter().any(|(_, stated)| stated[index])) {
            problems.missing(
                *at,
                format!(
                    "{field:?} is stated on other keys of this track; state it on all or on none"
                ),
            );
        }
    }
}

pub(super) fn ik(timelines: &mut Timelines, track: &IkTrack) {
    let problems = timelines.cx.problems;
    let Some(Constraint::Ik(setup)) =
        timelines
            .cx
            .constraints
            .find(ConstraintKind::Ik, &track.constraint, problems)
    else {
        return;
    };
    let stated = |key: &IkKey| {
        let [bend, compress, stretch] =
            [key.bend_positive, key.compress, key.stretch].map(|flag| flag.is_some());
        (
            key.at,
            [
                key.mix.is_some(),
                key.softness.is_some(),
                bend,
                compress,
                stretch,
            ],
        )
    };
    let stated: Vec<_> = track.keys.iter().map(stated).collect();
    require_alike(
        problems,
        ["mix", "softness", "bendPositive", "compress", "stretch"],
        &stated,
    );
    let keys = track.keys.iter().map(|key| {
        let mix = key.mix.unwrap_or(1.0);
        let softness = key.softness.unwrap_or(0.0);
        problems.require(
            (0.0..=1.0).contains(&mix),
            key.at.key("mix"),
            mix,
            "from 0 to 1",
        );
        let fields = Object::new()
            .number("mix", mix, 1.0)
            .number("softness", softness, 0.0)
            .flag(
                "bendPositive",
                key.bend_positive.unwrap_or(setup.bend_positive),
                true,
            )
            .flag("compress", key.compress.unwrap_or(setup.compress), false)
            .flag("stretch", key.stretch.unwrap_or(setup.stretch), false);
        Keyframe::new(key.at, key.t, fields).curved(vec![mix, softness], &key.ease, &key.curve)
    });
    let keys = timelines.keys(
        track.at.key("keys"),
        keys.collect(),
        TimelineStyle::default(),
    );
    timelines.insert(&["ik", &track.constraint], track.constraint.at, keys);
}

/// The channels of a transform key, in order.
pub(crate) const MIXES: [&str; 6] = [
    "mixRotate",
    "mixX",
    "mixY",
    "mixScaleX",
    "mixScaleY",
    "mixShearY",
];

pub(super) fn transform(timelines: &mut Timelines, track: &TransformTrack) {
    let problems = timelines.cx.problems;
    timelines
        .cx
        .constraints
        .find(ConstraintKind::Transform, &track.constraint, problems);
    let mixes = |key: &TransformKey| {
        [
            key.mix_rotate,
            key.mix_x,
            key.mix_y,
            key.mix_scale_x,
            key.mix_scale_y,
            key.mix_shear_y,
        ]
    };
    let stated: Vec<_> = track
        .keys
        .iter()
        .map(|key| (key.at, mixes(key).map(|mix| mix.is_some())))
        .collect();
    require_alike(problems, MIXES, &stated);
    let keys = track.keys.iter().map(|key| {
        let mut values = mixes(key).map(|mix| mix.unwrap_or(1.0));
        let mix_x = values[1];
        values[2] = key.mix_y.unwrap_or(mix_x);
        let written = MIXES
            .iter()
            .zip(values)
            .filter(|(name, value)| *value != 1.0 || **name == "mixY" && mix_x != 1.0);
        let fields = written.fold(Object::new(), |fields, (name, value)| {
            fields.put(name, number(value))
        });
        Keyframe::new(key.at, key.t, fields).curved(values.to_vec(), &key.ease, &key.curve)
    });
    let keys = timelines.keys(
        track.at.key("keys"),
        keys.collect(),
        TimelineStyle::default(),
    );
    timelines.insert(&["transform", &track.constraint], track.constraint.at, keys);
}
