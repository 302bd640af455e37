//! Which extensions are read, which make no difference to a picture, and which are refused.

pub(crate) const DRACO: &str = "KHR_draco_mesh_compression";
pub(crate) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub(crate) const POINTER: &str = "KHR_animation_pointer";

const READ: [&str; 8] = [
    DRACO,
    MESHOPT[0],
    MESHOPT[1],
    POINTER,
    "EXT_texture_webp",
    "KHR_mesh_quantization",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// How the names begin of those that move no surface and hide none. What is drawn of materials is among them.
const HARMLESS: [&str; 12] = [
    "EXT_lights_",
    "EXT_mesh_features",
    "EXT_structural_metadata",
    "KHR_audio",
    "KHR_implicit_shapes",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_physics_",
    "KHR_xmp",
    "OMI_",
    // A texture that has no other image is left out, with a warning of its own.
    "EXT_texture_avif",
    "MSFT_texture_dds",
];

/// Whether a file that uses this extension is posed and drawn as its author meant.
pub(crate) fn is_understood(name: &str) -> bool {
    READ.contains(&name) || HARMLESS.iter().any(|start| name.starts_with(start))
}
