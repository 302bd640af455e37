//! Every timeline of every animation, as one flat list.

use std::fmt;

use serde_json::Value;

use super::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Group {
    Slot,
    Bone,
    Ik,
    Transform,
    Path,
    Physics,
    Slider,
    Attachment,
    DrawOrder,
    DrawOrderFolder,
    Events,
}

impl Group {
    /// Its key in an animation. For the constraint groups that is also the constraint's `type`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Slot => "slots",
            Self::Bone => "bones",
            Self::Ik => "ik",
            Self::Transform => "transform",
            Self::Path => "path",
            Self::Physics => "physics",
            Self::Slider => "slider",
            Self::Attachment => "attachments",
            Self::DrawOrder => "drawOrder",
            Self::DrawOrderFolder => "drawOrderFolder",
            Self::Events => "events",
        }
    }

    pub fn is_constraint(self) -> bool {
        matches!(
            self,
            Self::Ik | Self::Transform | Self::Path | Self::Physics | Self::Slider
        )
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Timeline<'a> {
    pub animation: &'a str,
    pub group: Group,
    /// The slot, bone or constraint; empty for draw order and events.
    pub target: &'a str,
    /// Such as `rotate` or `deform`; empty in the groups that have one timeline a target.
    pub property: &'a str,
    /// The skin and placeholder of an attachment timeline.
    pub attachment: [&'a str; 2],
    /// The slots of a draw-order folder.
    pub folder: &'a [Value],
    pub keys: &'a [Value],
}

pub(crate) fn key_time(key: &Value) -> f64 {
    key.number("time", 0.0)
}

pub(super) fn all(root: &Value) -> Vec<Timeline<'_>> {
    use Group::*;
    let mut all = Vec::new();
    for (animation, groups) in root["animations"].members() {
        let blank = Timeline {
            animation,
            group: Events,
            target: "",
            property: "",
            attachment: [""; 2],
            folder: &[],
            keys: &[],
        };
        for group in [Slot, Bone, Ik, Transform, Path, Physics, Slider] {
            for (target, body) in groups[group.key()].members() {
                let on_target = Timeline {
                    group,
                    target,
                    ..blank
                };
                if matches!(group, Ik | Transform) {
                    all.push(Timeline {
                        keys: body.items(),
                        ..on_target
                    });
                } else {
                    all.extend(by_property(on_target, body));
                }
            }
        }
        for (skin, slots) in groups["attachments"].members() {
            for (target, placeholders) in slots.members() {
                for (placeholder, body) in placeholders.members() {
                    let on_target = Timeline {
                        group: Attachment,
                        target,
                        attachment: [skin, placeholder],
                        ..blank
                    };
                    all.extend(by_property(on_target, body));
                }
            }
        }
        let whole = |group: Group| {
            groups.get(group.key()).map(|keys| Timeline {
                group,
                keys: keys.items(),
                ..blank
            })
        };
        all.extend(whole(DrawOrder));
        all.extend(
            groups["drawOrderFolder"]
                .items()
                .iter()
                .map(|entry| Timeline {
                    group: DrawOrderFolder,
                    folder: entry["slots"].items(),
                    keys: entry["keys"].items(),
                    ..blank
                }),
        );
        all.extend(whole(Events));
    }
    all
}

fn by_property<'a>(on_target: Timeline<'a>, body: &'a Value) -> impl Iterator<Item = Timeline<'a>> {
    body.members().map(move |(property, keys)| Timeline {
        property,
        keys: keys.items(),
        ..on_target
    })
}

impl Timeline<'_> {
    pub fn is(&self, group: Group, property: &str) -> bool {
        self.group == group && self.property == property
    }

    /// Curve channels: 0 if it takes no curve, `None` if Spine 4.3 has no such timeline.
    pub fn channels(&self) -> Option<usize> {
        use Group::*;
        Some(match (self.group, self.property) {
            (Slot, "attachment")
            | (Bone, "inherit")
            | (Physics, "reset")
            | (Attachment, "sequence") => 0,
            (DrawOrder | DrawOrderFolder | Events, _) => 0,
            (
                Bone,
                "rotate" | "translatex" | "translatey" | "scalex" | "scaley" | "shearx" | "sheary",
            ) => 1,
            (Physics, "inertia" | "strength" | "damping" | "mass" | "wind" | "gravity" | "mix") => {
                1
            }
            (Slot, "alpha")
            | (Path, "position" | "spacing")
            | (Slider, "time" | "mix")
            | (Attachment, "deform") => 1,
            (Bone, "translate" | "scale" | "shear") | (Ik, _) => 2,
            (Slot, "rgb") | (Path, "mix") => 3,
            (Slot, "rgba") => 4,
            (Slot, "rgb2") | (Transform, _) => 6,
            (Slot, "rgba2") => 7,
            _ => return None,
        })
    }

    /// The parts of its target's pose that it writes. Two timelines of a target collide if they share one.
    pub fn written(&self) -> Vec<&str> {
        match (self.group, self.property) {
            (Group::Bone, "translate") => vec!["translatex", "translatey"],
            (Group::Bone, "scale") => vec!["scalex", "scaley"],
            (Group::Bone, "shear") => vec!["shearx", "sheary"],
            (Group::Slot, "rgba") => vec!["rgb", "alpha"],
            (Group::Slot, "rgba2") => vec!["rgb", "alpha", "dark"],
            (Group::Slot, "rgb2") => vec!["rgb", "dark"],
            (Group::DrawOrderFolder, _) => self.folder.iter().filter_map(Value::as_str).collect(),
            (_, property) => vec![property],
        }
    }

    pub fn keys_constraint(&self, constraint: &Value) -> bool {
        constraint["type"] == self.group.key()
            && match (self.group, self.target) {
                (Group::Physics, "") => {
                    self.property == "reset" || constraint.flag(&format!("{}Global", self.property))
                }
                _ => constraint.name() == self.target,
            }
    }

    /// Every value that one channel takes at a corner of its polyline: the keys, and nine samples a Bezier span.
    pub fn posed_values(&self, channel: usize, value: impl Fn(&Value) -> f64) -> Vec<f64> {
        let mut values: Vec<f64> = self.keys.iter().map(&value).collect();
        for pair in self.keys.windows(2) {
            let curve = pair[0].numbers("curve");
            let Some(&[_, near, _, far]) = curve.as_chunks().0.get(channel) else {
                continue;
            };
            let from = value(&pair[0]);
            let to = value(&pair[1]);
            values.extend((1..10).map(|step| {
                let s = f64::from(step) / 10.0;
                let r = 1.0 - s;
                r * r * r * from + 3.0 * r * s * (r * near + s * far) + s * s * s * to
            }));
        }
        values
    }

    /// Its kind without its target, such as `bones.rotate` or `ik`.
    pub fn kind(&self) -> String {
        if self.property.is_empty() {
            self.group.key().to_owned()
        } else {
            format!("{}.{}", self.group.key(), self.property)
        }
    }

    /// What it keys, without the animation.
    pub fn subject(&self) -> String {
        let Self {
            target,
            property,
            attachment: [skin, placeholder],
            ..
        } = self;
        match self.group {
            Group::Slot => format!("slot {target:?} {property}"),
            Group::Bone => format!("bone {target:?} {property}"),
            Group::Ik | Group::Transform => format!("{} {target:?}", self.group.key()),
            Group::Path | Group::Physics | Group::Slider => {
                format!("{} {target:?} {property}", self.group.key())
            }
            Group::Attachment => {
                format!("{property} of {placeholder:?} (slot {target:?}, skin {skin:?})")
            }
            Group::DrawOrder | Group::DrawOrderFolder | Group::Events => {
                self.group.key().to_owned()
            }
        }
    }

    /// One of its keys, for a message.
    pub fn at(&self, key: &Value) -> String {
        format!("{self}, key at {} s", key_time(key))
    }
}

impl fmt::Display for Timeline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "animation {:?}, {}", self.animation, self.subject())
    }
}
