//! The most work that one unvetted candidate may cause.
//!
//! Each limit is on a count, never on time, so a candidate is refused on every machine or on none. Each is far above
//! what real rigs need; `docs/batch.md` has their figures.

/// A count, and the most that it may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// What is counted, in the plural.
    pub what: &'static str,
    /// The most allowed.
    pub most: u64,
}

/// Files read, counting one each time that it is named.
pub const FILES: Limit = Limit {
    what: "files to read",
    most: 1 << 13,
};
/// Their bytes.
pub const BYTES: Limit = Limit {
    what: "bytes to read",
    most: 1 << 27,
};
/// Pixels of pages and other images, which take 4 bytes each however well they compress: four pages of 4096².
pub const IMAGE_PIXELS: Limit = Limit {
    what: "pixels of images",
    most: 1 << 26,
};
/// Bones, or a model's nodes.
pub const BONES: Limit = Limit {
    what: "bones",
    most: 1 << 11,
};
/// Slots.
pub const SLOTS: Limit = Limit {
    what: "slots",
    most: 1 << 10,
};
/// Constraints.
pub const CONSTRAINTS: Limit = Limit {
    what: "constraints",
    most: 1 << 9,
};
/// Attachments in all skins, counting each frame of a sequence.
pub const ATTACHMENTS: Limit = Limit {
    what: "attachments and sequence frames",
    most: 1 << 14,
};
/// Triangles and vertex weights, counting each linked mesh, sequence frame, instance and morph target again.
pub const GEOMETRY: Limit = Limit {
    what: "triangles and vertex weights",
    most: 1 << 22,
};
/// A name is copied for each mesh, bone or frame that bears it.
pub const NAME_BYTES: Limit = Limit {
    what: "bytes in one name",
    most: 1 << 10,
};
/// The length of one animation.
pub const SECONDS: Limit = Limit {
    what: "seconds in one animation",
    most: 3600,
};
/// Updates of bones, constraints, path vertices and springs in one pose.
pub const SOLVER_STEPS: Limit = Limit {
    what: "bone, constraint and physics steps in a pose",
    most: 1 << 15,
};
/// Solver steps, timelines and vertices over all the poses that the gate or the full check goes through.
pub const PLAYING_STEPS: Limit = Limit {
    what: "steps to play every animation",
    most: 1 << 27,
};
/// Numbers decoded from a model's accessors, which may overlap or be sparse.
pub const ACCESSOR_NUMBERS: Limit = Limit {
    what: "numbers in accessors",
    most: 1 << 25,
};
/// A model's channels in one animation, counting each morph target of a weights channel.
pub const CHANNELS: Limit = Limit {
    what: "channels in one animation",
    most: 1 << 15,
};
/// Vertex weights that a spec's generators make.
pub const GENERATED_WEIGHTS: Limit = Limit {
    what: "generated vertex weights",
    most: 1 << 17,
};
/// Pixels and edges that a spec's generators visit.
pub const GENERATOR_STEPS: Limit = Limit {
    what: "steps to generate meshes",
    most: 1 << 29,
};
/// Keys that a spec's tracks expand to.
pub const KEYS: Limit = Limit {
    what: "keys",
    most: 1 << 17,
};
/// Offsets that a spec's deform keys expand to.
pub const DEFORM_OFFSETS: Limit = Limit {
    what: "deform offsets",
    most: 1 << 20,
};
/// Meshes drawn in one frame.
pub const DRAWS: Limit = Limit {
    what: "meshes in a frame",
    most: 1 << 11,
};
/// Triangles drawn in one frame, those that fill clips included.
pub const TRIANGLES: Limit = Limit {
    what: "triangles in a frame",
    most: 1 << 18,
};
/// The boxes about one frame's triangles, added up, in whole frames.
pub const OVERDRAW: Limit = Limit {
    what: "layers of overdraw in a frame",
    most: 1 << 8,
};
/// What the full check redraws to try each part of one frame once among those that it touches, in whole frames.
pub const OVERLAP: Limit = Limit {
    what: "layers of overlap between the parts of a frame",
    most: 1 << 11,
};

/// A count that is past its [`Limit`]. Counting may have stopped there.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the candidate has {found} or more {}; the limit is {}. Simplify it or, if you trust it, judge it alone with \
     `rigfarm check`",
    limit.what,
    limit.most
)]
pub struct OverLimit {
    /// The limit that was passed.
    pub limit: Limit,
    /// The count.
    pub found: u64,
}

impl OverLimit {
    /// A name for the kind of trouble that never changes.
    pub const CODE: &'static str = "work-limit";
}

impl Limit {
    /// Fails if the count is past the limit.
    pub fn check(self, found: u64) -> Result<(), OverLimit> {
        if found > self.most {
            Err(OverLimit { limit: self, found })
        } else {
            Ok(())
        }
    }
}
