//! The properties that a track can key, and how each one's keys are written.

use std::ops::RangeInclusive;

/// What a track keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Bone,
    Slot,
    Physics,
    Path,
    Slider,
}

impl Target {
    pub const ALL: [Self; 5] = [
        Self::Slot,
        Self::Bone,
        Self::Path,
        Self::Physics,
        Self::Slider,
    ];

    /// Its key in a track, and its group in a Spine animation.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Bone => ("bone", "bones"),
            Self::Slot => ("slot", "slots"),
            Self::Physics => ("physics", "physics"),
            Self::Path => ("path", "path"),
            Self::Slider => ("slider", "slider"),
        }
    }
}

/// What a key holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Holds {
    /// Numbers under these names, and the value that a runtime takes for one left out.
    Numbers(&'static [&'static str], f64),
    /// Colours under these names, with so many channels each.
    Colors(&'static [(&'static str, usize)]),
    Placeholder,
    InheritMode,
    Nothing,
}

#[derive(Debug)]
pub(crate) struct Property {
    pub target: Target,
    pub name: &'static str,
    pub holds: Holds,
    /// Whether even defaults are written.
    pub in_full: bool,
}

impl Property {
    pub fn find(target: Target, name: &str) -> Option<&'static Self> {
        PROPERTIES
            .iter()
            .find(|property| property.target == target && property.name == name)
    }

    /// How many numbers `v` has.
    pub fn channels(&self) -> usize {
        match self.holds {
            Holds::Numbers(names, _) => names.len(),
            Holds::Colors(colors) => colors.iter().map(|(_, channels)| channels).sum(),
            _ => 0,
        }
    }

    /// The values allowed, and how to say that.
    pub fn range(&self) -> Option<(RangeInclusive<f64>, &'static str)> {
        match (self.target, self.name) {
            (Target::Slot, "alpha") | (Target::Physics, "damping") => {
                Some((0.0..=1.0, "from 0 to 1"))
            }
            (Target::Physics, "strength" | "mix") => Some((0.0..=f64::MAX, "0 or more")),
            (Target::Physics, "mass") => Some((f64::MIN_POSITIVE..=f64::MAX, "above 0")),
            _ => None,
        }
    }

    /// The parts of a slot's tint that it keys: 1 for the light colour, 2 for alpha and 4 for the dark colour.
    pub fn tint_parts(name: &str) -> u8 {
        match name {
            "rgb" => 1,
            "alpha" => 2,
            "rgba" => 3,
            "rgb2" => 5,
            "rgba2" => 7,
            _ => 0,
        }
    }
}

const fn brief(target: Target, name: &'static str, holds: Holds) -> Property {
    Property {
        target,
        name,
        holds,
        in_full: false,
    }
}

const fn full(target: Target, name: &'static str, holds: Holds) -> Property {
    Property {
        target,
        name,
        holds,
        in_full: true,
    }
}

const ZERO: Holds = Holds::Numbers(&["value"], 0.0);
const ONE: Holds = Holds::Numbers(&["value"], 1.0);

pub(crate) static PROPERTIES: [Property; 30] = [
    brief(Target::Bone, "rotate", ZERO),
    brief(Target::Bone, "translate", Holds::Numbers(&["x", "y"], 0.0)),
    brief(Target::Bone, "translatex", ZERO),
    brief(Target::Bone, "translatey", ZERO),
    brief(Target::Bone, "scale", Holds::Numbers(&["x", "y"], 1.0)),
    brief(Target::Bone, "scalex", ONE),
    brief(Target::Bone, "scaley", ONE),
    brief(Target::Bone, "shear", Holds::Numbers(&["x", "y"], 0.0)),
    full(Target::Bone, "shearx", ZERO),
    full(Target::Bone, "sheary", ZERO),
    full(Target::Bone, "inherit", Holds::InheritMode),
    brief(Target::Slot, "attachment", Holds::Placeholder),
    brief(Target::Slot, "rgba", Holds::Colors(&[("color", 4)])),
    full(Target::Slot, "rgb", Holds::Colors(&[("color", 3)])),
    full(Target::Slot, "alpha", ZERO),
    full(
        Target::Slot,
        "rgba2",
        Holds::Colors(&[("light", 4), ("dark", 3)]),
    ),
    full(
        Target::Slot,
        "rgb2",
        Holds::Colors(&[("light", 3), ("dark", 3)]),
    ),
    brief(Target::Physics, "inertia", ZERO),
    brief(Target::Physics, "strength", ZERO),
    brief(Target::Physics, "damping", ZERO),
    brief(Target::Physics, "mass", ZERO),
    brief(Target::Physics, "wind", ZERO),
    full(Target::Physics, "gravity", ZERO),
    brief(Target::Physics, "mix", ONE),
    full(Target::Physics, "reset", Holds::Nothing),
    brief(Target::Path, "position", ZERO),
    full(Target::Path, "spacing", ZERO),
    full(
        Target::Path,
        "mix",
        Holds::Numbers(&["mixRotate", "mixX", "mixY"], 1.0),
    ),
    full(Target::Slider, "time", ONE),
    full(Target::Slider, "mix", ONE),
];
