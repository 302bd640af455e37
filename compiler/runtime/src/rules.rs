//! How each version poses, as differences from the next newer one. No other file asks for the version.

use rigfarm_spine::Version;

/// When a bone's local pose and its world transform are brought back into agreement after a constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalSync {
    /// Each is recomputed when it is next needed, and an edit puts the bone's descendants out of date.
    Lazy,
    /// At once, bone by bone.
    Eager,
    /// A local pose is recovered only when read, and updating a bone discards what constraints did to it.
    Forgetful,
}

/// How a local pose is recovered from a world transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recovery {
    /// So that it reproduces the transform.
    Exact,
    /// By inherit mode, with an approximate shear.
    ByMode,
    /// As if the bone inherited normally, with that shear's sign reversed.
    AsNormal,
}

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub local_sync: LocalSync,
    pub recovery: Recovery,
    /// A parent's X axis whose squared length is at most this has no direction.
    pub flat_parent: f64,
    /// That axis is measured without the skeleton's own scale.
    pub unscales_parent: bool,
    pub ik_epsilon: f64,
    /// IK takes exactly −180° to 180°.
    pub ik_wraps_upwards: bool,
    /// Two-bone IK sets the parent's shear to 0.
    pub ik_clears_shear: bool,
    /// Two-bone IK is skipped unless both bones inherit normally.
    pub ik_needs_normal_inherit: bool,
    /// IK guards against a flat parent, and follows the signs of the skeleton's scale.
    pub ik_guards: bool,
    /// Two-bone IK stretches Y by its Y scale mode.
    pub ik_pair_scales_y: bool,
    /// `stretch` alone sets the child's y to 0.
    pub ik_stretch_straightens: bool,
    /// Transform constraints map properties: world values leave out the skeleton's scale, rotation reads from 0 to 360,
    /// and shear and local scale blend like everything else.
    pub mapped_transforms: bool,
    /// A local transform constraint turns the short way round.
    pub local_turns_short: bool,
    /// A local transform constraint leaves a negative scale alone. Unless relative, it writes shear to the animated
    /// pose, where it shows from the next frame on and adds up.
    pub local_shear_lingers: bool,
    /// A transform constraint whose only mix is `mixScaleY` runs.
    pub lone_scale_y_runs: bool,
    /// Scale, local shear and a path's translation apply at a negative mix.
    pub negative_mixes: bool,
    /// Every key of a JSON transform timeline takes the first key's `mixShearY`.
    pub repeats_first_shear_mix: bool,
    /// `length` spacing never gives a negative gap, and a closed path is searched afresh for each bone.
    pub tidy_paths: bool,
    /// A bone of no length leaves a gap on a path.
    pub short_bones_take_room: bool,
    /// Physics interpolates between its steps.
    pub physics_lags: bool,
    /// Every colour channel is limited to 0…1, not only the light colour of `rgba` and `rgba2`.
    pub clamps_all_colors: bool,
    /// A sequence key counts the frames of the attachment shown, not of the one keyed.
    pub counts_shown_frames: bool,
    /// A clip's end slot ends it even while showing another clip.
    pub clip_can_end_clip: bool,
    /// A rotate timeline takes a bone the short way from where it was, which can change the way that IK then turns it.
    pub keys_turn_short: bool,
}

const V4_3: Rules = Rules {
    local_sync: LocalSync::Lazy,
    recovery: Recovery::Exact,
    flat_parent: 0.00001 * 0.00001,
    unscales_parent: true,
    ik_epsilon: 0.00001,
    ik_wraps_upwards: true,
    ik_clears_shear: false,
    ik_needs_normal_inherit: true,
    ik_guards: true,
    ik_pair_scales_y: true,
    ik_stretch_straightens: true,
    mapped_transforms: true,
    local_turns_short: false,
    local_shear_lingers: false,
    lone_scale_y_runs: true,
    negative_mixes: true,
    repeats_first_shear_mix: false,
    tidy_paths: true,
    short_bones_take_room: true,
    physics_lags: true,
    clamps_all_colors: true,
    counts_shown_frames: true,
    clip_can_end_clip: true,
    keys_turn_short: false,
};

const V4_2: Rules = Rules {
    local_sync: LocalSync::Eager,
    recovery: Recovery::ByMode,
    flat_parent: 0.0001,
    ik_epsilon: 0.0001,
    ik_wraps_upwards: false,
    ik_clears_shear: true,
    mapped_transforms: false,
    repeats_first_shear_mix: true,
    tidy_paths: false,
    physics_lags: false,
    clamps_all_colors: false,
    counts_shown_frames: false,
    clip_can_end_clip: false,
    ..V4_3
};

const V4_1: Rules = Rules {
    recovery: Recovery::AsNormal,
    unscales_parent: false,
    ik_needs_normal_inherit: false,
    local_turns_short: true,
    ..V4_2
};

const V4_0: Rules = Rules {
    ik_guards: false,
    lone_scale_y_runs: false,
    ..V4_1
};

const V3_8: Rules = Rules {
    local_sync: LocalSync::Forgetful,
    ik_pair_scales_y: false,
    ik_stretch_straightens: false,
    local_shear_lingers: true,
    negative_mixes: false,
    repeats_first_shear_mix: false,
    short_bones_take_room: false,
    keys_turn_short: true,
    ..V4_0
};

impl Rules {
    pub fn of(version: Version) -> &'static Self {
        match version {
            Version::V4_3 => &V4_3,
            Version::V4_2 => &V4_2,
            Version::V4_1 => &V4_1,
            Version::V4_0 => &V4_0,
            Version::V3_8 => &V3_8,
        }
    }
}
