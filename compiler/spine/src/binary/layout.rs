//! How each version's binary layout differs from the next newer one's.

use crate::Version;

#[derive(Clone, Copy)]
pub struct Layout {
    /// One typed constraint list in evaluation order, with sliders and transform mappings; also folders, links across
    /// slots, and a bone's inherit mode before its length.
    pub unified_constraints: bool,
    /// Flags bytes say which fields are stored. Physics, `referenceScale`, icons and `visible` came with them, and
    /// skins and events stopped sharing their names.
    pub flagged: bool,
    /// Sequences exist, so attachment timelines have a kind.
    pub sequences: bool,
    /// Each channel has absolute control points, its own mix and timelines of its own; a curve comes with the key that
    /// ends it; and counts that only help allocation are stored.
    pub separate_channels: bool,
}

const V4_3: Layout = Layout {
    unified_constraints: true,
    flagged: true,
    sequences: true,
    separate_channels: true,
};
const V4_2: Layout = Layout {
    unified_constraints: false,
    ..V4_3
};
const V4_1: Layout = Layout {
    flagged: false,
    ..V4_2
};
const V4_0: Layout = Layout {
    sequences: false,
    ..V4_1
};
const V3_8: Layout = Layout {
    separate_channels: false,
    ..V4_0
};

impl Layout {
    pub fn of(version: Version) -> Self {
        match version {
            Version::V4_3 => V4_3,
            Version::V4_2 => V4_2,
            Version::V4_1 => V4_1,
            Version::V4_0 => V4_0,
            Version::V3_8 => V3_8,
        }
    }
}
