//! What the specs declare and the emitted data cannot say about itself.

/// The spec-side facts that assertions read. Everything refers by name; what is left at its default is "not declared".
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SpecFacts {
    /// The rig's `name`.
    pub rig_name: String,
    /// The rig's slot table, in order (A26).
    pub slots: Vec<String>,
    /// Each animation of the motion spec, with its declared duration in seconds (A09).
    pub durations: Vec<(String, f64)>,
    /// The working area (A14, A19, A50).
    pub stage: Option<StageBounds>,
    /// `skeleton.stageBox`, as slot and attachment (A50).
    pub stage_box: Option<(String, String)>,
    /// The region of the manifest's base plate (A19).
    pub base_plate: Option<String>,
    /// Every mesh that a generator or the manifest made (A20, A21, A28).
    pub generated_meshes: Vec<GeneratedMesh>,
    /// `invariants.meshSlots` (A13).
    pub mesh_slots: Option<usize>,
    /// `invariants.meshTriangles` (A13).
    pub mesh_triangles: Option<usize>,
    /// `invariants.axisBone` (A24, A29, A30).
    pub axis_bone: Option<String>,
    /// `invariants.massBone` (A29, A30).
    pub mass_bone: Option<String>,
    /// `invariants.detached`, as `bone` and `notUnder` (A25).
    pub detached: Vec<(String, String)>,
    /// The slots of `invariants.deformMayFold` (A39).
    pub deform_may_fold: Vec<String>,
    /// `invariants.consumerDrivenMix`, as type (`ik` or `transform`) and constraint (A47, A48).
    pub consumer_driven_mix: Vec<(String, String)>,
    /// Whether `invariants.idleDrivesMeshes` is declared (A15).
    pub idle_drives_meshes: bool,
    /// `invariants.axes` (A51).
    pub axes: Vec<Axis>,
    /// The manifest's `stroke.contact_depth` (A29).
    pub contact_depth: Option<f64>,
    /// The manifest's `stroke.cap_containment_ceiling` (A30).
    pub cap_containment_ceiling: Option<f64>,
}

/// A rectangle in world space, y up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StageBounds {
    /// The left edge.
    pub x: f64,
    /// The bottom edge.
    pub y: f64,
    /// Extent along x.
    pub width: f64,
    /// Extent along y.
    pub height: f64,
}

/// A mesh whose vertices the compiler placed.
#[derive(Clone, Debug, PartialEq)]
pub struct GeneratedMesh {
    /// The skin that holds it.
    pub skin: String,
    /// Its slot.
    pub slot: String,
    /// Its placeholder.
    pub attachment: String,
    /// How it was made.
    pub generator: Generator,
    /// The bones that the generator names (controls, chain, segments or the soft bone), without the slot's own.
    pub bones: Vec<String>,
    /// The `soft` bone, which may share the outline with the slot's bone.
    pub soft_bone: Option<String>,
}

/// A mesh generator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generator {
    /// Two pinned rings of `hull` vertices each, an inner ring and a centre.
    Ring,
    /// The left edge from top to bottom, then the right edge from bottom to top.
    Ribbon,
    /// A lattice.
    Grid,
    /// The art's outline.
    Contour,
    /// Cells weighted by their distance to bones.
    Segments,
}

/// Bones that must lie along the line through two others.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// A label.
    pub name: String,
    /// The two bones whose origins give the line.
    pub through: [String; 2],
    /// The bones whose x axis must follow it.
    pub bones: Vec<String>,
    /// The greatest angle allowed, in degrees.
    pub tolerance: f64,
}
