//! An export may draw an image at any size, and a spec only at its own. So the difference goes into the scale.

use rigfarm_spine::{AttachmentKind, SkeletonData};

use crate::art::Library;

/// A skeleton that draws the same, and in which each attachment has the size of its region in `library`.
pub(super) fn unstretched(skeleton: &SkeletonData, library: &Library) -> SkeletonData {
    let mut skeleton = skeleton.clone();
    for attachment in &mut skeleton.attachments {
        let image = attachment.image();
        let Some(art) = image.and_then(|image| library.given(&image.region_name(0))) else {
            continue;
        };
        // Returns the factor that this takes out of a side.
        let resize = |axis: usize, side: &mut f64| {
            if art.admits(axis, *side) || art.size[axis] <= 0.0 {
                return 1.0;
            }
            std::mem::replace(side, art.size[axis]) / art.size[axis]
        };
        match &mut attachment.kind {
            AttachmentKind::Region(region) => {
                region.scale_x *= resize(0, &mut region.width);
                region.scale_y *= resize(1, &mut region.height);
            }
            // Its vertices alone say how large it is drawn.
            AttachmentKind::Mesh(mesh) => {
                resize(0, &mut mesh.width);
                resize(1, &mut mesh.height);
            }
            _ => {}
        }
    }
    skeleton
}
