//! Enumerations that JSON spells out and binary files number.

/// An enumeration with a fixed spelling for each value.
pub trait Named: Copy + PartialEq + 'static {
    /// Every value. Where binary files number them from 0, this is the order.
    const ALL: &'static [Self];

    /// The spelling in JSON.
    fn name(self) -> &'static str;

    /// The value with this spelling.
    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|value| value.name() == name)
    }
}

macro_rules! named {
    ($(#[$doc:meta] $name:ident { $($variant:ident $text:literal),* $(,)? })*) => {$(
        #[$doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant),*
        }

        impl Named for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),*];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text),*
                }
            }
        }
    )*};
}

named! {
    /// The editor series that wrote a file, oldest first. Layouts, defaults and posing rules all follow it.
    Version { V3_8 "3.8", V4_0 "4.0", V4_1 "4.1", V4_2 "4.2", V4_3 "4.3" }
    /// How a skeleton was stored.
    Format { Json "json", Binary "binary" }
    /// What a bone takes from its parent's transform.
    Inherit {
        Normal "normal",
        OnlyTranslation "onlyTranslation",
        NoRotationOrReflection "noRotationOrReflection",
        NoScale "noScale",
        NoScaleOrReflection "noScaleOrReflection",
    }
    /// How a slot's colour meets what lies beneath.
    Blend { Normal "normal", Additive "additive", Multiply "multiply", Screen "screen" }
    /// What happens to a bone's Y scale when a constraint stretches it along X.
    ScaleYMode { None "none", Uniform "uniform", Volume "volume" }
    /// A quantity that a transform constraint or a slider reads or writes. `as usize` indexes arrays of six.
    Property { Rotate "rotate", X "x", Y "y", ScaleX "scaleX", ScaleY "scaleY", ShearY "shearY" }
    /// The unit of a path constraint's position.
    PositionMode { Fixed "fixed", Percent "percent" }
    /// The meaning of a path constraint's spacing.
    SpacingMode { Length "length", Fixed "fixed", Percent "percent", Proportional "proportional" }
    /// How a path constraint turns its bones.
    RotateMode { Tangent "tangent", Chain "chain", ChainScale "chainScale" }
    /// How a sequence steps through its frames.
    SequenceMode {
        Hold "hold",
        Once "once",
        Loop "loop",
        PingPong "pingpong",
        OnceReverse "onceReverse",
        LoopReverse "loopReverse",
        PingPongReverse "pingpongReverse",
    }
    /// The kinds of attachment.
    AttachmentType {
        Region "region",
        BoundingBox "boundingbox",
        Mesh "mesh",
        LinkedMesh "linkedmesh",
        Path "path",
        Point "point",
        Clipping "clipping",
    }
    /// The kinds of constraint.
    ConstraintType { Ik "ik", Path "path", Transform "transform", Physics "physics", Slider "slider" }
    /// What a bone timeline keys.
    BoneChannels {
        Rotate "rotate",
        Translate "translate",
        TranslateX "translatex",
        TranslateY "translatey",
        Scale "scale",
        ScaleX "scalex",
        ScaleY "scaley",
        Shear "shear",
        ShearX "shearx",
        ShearY "sheary",
    }
    /// What a colour timeline keys. The light colour's channels come first, then the dark colour's three.
    ColorChannels { Rgba "rgba", Rgb "rgb", Rgba2 "rgba2", Rgb2 "rgb2", Alpha "alpha" }
    /// What a path constraint's timeline keys. `mix` has three channels: rotate, x and y.
    PathChannels { Position "position", Spacing "spacing", Mix "mix" }
    /// A value of a physics constraint that can be keyed. `as usize` indexes arrays of seven.
    PhysicsValue {
        Inertia "inertia",
        Strength "strength",
        Damping "damping",
        Mass "mass",
        Wind "wind",
        Gravity "gravity",
        Mix "mix",
    }
    /// A value of a slider that can be keyed.
    SliderValue { Time "time", Mix "mix" }
}

impl Version {
    /// The series of a version such as `4.2.43` or `4.3.75-beta`, if it is one that is read.
    pub fn parse(text: &str) -> Option<Self> {
        let continues = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
        Self::ALL.iter().copied().find(|series| {
            text.strip_prefix(series.name())
                .is_some_and(|rest| !continues(rest))
        })
    }
}

impl BoneChannels {
    /// Values in a key.
    pub fn count(self) -> usize {
        if matches!(self, Self::Translate | Self::Scale | Self::Shear) {
            2
        } else {
            1
        }
    }
}

impl ColorChannels {
    /// Values in a key.
    pub fn count(self) -> usize {
        match self {
            Self::Rgba => 4,
            Self::Rgb => 3,
            Self::Rgba2 => 7,
            Self::Rgb2 => 6,
            Self::Alpha => 1,
        }
    }
}

impl PathChannels {
    /// Values in a key.
    pub fn count(self) -> usize {
        if self == Self::Mix { 3 } else { 1 }
    }
}
