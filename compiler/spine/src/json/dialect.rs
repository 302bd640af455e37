//! How each version's JSON differs from the next newer one's.

use super::raw::Mixes;
use crate::Version;

/// The spellings and defaults of one version.
#[derive(Clone, Copy)]
pub struct Dialect {
    /// One `constraints` array, transform `properties`, sliders, folders, and `source` for `target` and `parent`.
    pub unified_constraints: bool,
    /// An unknown bone or slot timeline is an error rather than passed over.
    pub strict_timeline_names: bool,
    /// The defaults of a physics constraint's inertia and damping.
    pub inertia_and_damping: [f64; 2],
    /// The default of a physics `mix` key.
    pub physics_mix_key: f64,
    /// A transform key's `mixScaleY` defaults to its `mixScaleX`, not to 1.
    pub key_scale_y_follows_x: bool,
    /// Physics exists, and a bone's `transform` is called `inherit` and can be keyed.
    pub physics_and_inherit: bool,
    /// Sequences exist, and what was called `deform` is `attachments` in an animation and `timelines` in a link.
    pub sequences: bool,
    /// Each channel has absolute control points, its own mix, and timelines of its own.
    pub separate_channels: bool,
}

const V4_3: Dialect = Dialect {
    unified_constraints: true,
    strict_timeline_names: true,
    inertia_and_damping: [0.5, 0.85],
    physics_mix_key: 1.0,
    key_scale_y_follows_x: false,
    physics_and_inherit: true,
    sequences: true,
    separate_channels: true,
};
const V4_2: Dialect = Dialect {
    unified_constraints: false,
    strict_timeline_names: false,
    inertia_and_damping: [1.0, 1.0],
    physics_mix_key: 0.0,
    key_scale_y_follows_x: true,
    ..V4_3
};
const V4_1: Dialect = Dialect {
    physics_and_inherit: false,
    ..V4_2
};
const V4_0: Dialect = Dialect {
    sequences: false,
    ..V4_1
};
const V3_8: Dialect = Dialect {
    separate_channels: false,
    ..V4_0
};

impl Dialect {
    pub fn of(version: Version) -> Self {
        match version {
            Version::V4_3 => V4_3,
            Version::V4_2 => V4_2,
            Version::V4_1 => V4_1,
            Version::V4_0 => V4_0,
            Version::V3_8 => V3_8,
        }
    }

    /// All six mixes, with this version's defaults.
    pub fn mixes(&self, mixes: Mixes, scale_y_follows_x: bool) -> [f64; 6] {
        if !self.separate_channels {
            return mixes.paired.map(|mix| mix.unwrap_or(1.0));
        }
        let [rotate, x, y, scale_x, scale_y, shear_y] = mixes.separate;
        [
            rotate,
            x,
            y.or(x),
            scale_x,
            scale_y.or(scale_x.filter(|_| scale_y_follows_x)),
            shear_y,
        ]
        .map(|mix| mix.unwrap_or(1.0))
    }
}
