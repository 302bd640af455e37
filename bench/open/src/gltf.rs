//! A glTF model with its buffers and images.

use rigfarm_gltf::Model;
use rigfarm_spine::Warning;

use crate::error::OpenError;
use crate::file::{InputFile, Role};
use crate::opened::Opened;
use crate::options::Options;

/// Decodes the textures of a model that was read from `file`, and makes it ready to draw.
pub(crate) fn open(
    model: &Model,
    file: &InputFile,
    options: &Options,
) -> Result<Opened, OpenError> {
    options.refuse_for_gltf(&file.path)?;
    let shot = model.shot()?;
    let mut files = vec![file.clone()];
    let fence = model.fence().renewed();
    for path in model.external_files() {
        files.push(InputFile::new(&path, Role::Art, &fence.read_bytes(&path)?));
    }
    let mended = model.warnings().iter().map(|message| Warning {
        code: "gltf-mended",
        message: message.clone(),
    });
    let empty = shot.scene().meshes.is_empty().then(|| Warning {
        code: "nothing-visible",
        message: "nothing is visible: the default scene has no triangles".into(),
    });
    let path = file.path.clone();
    let warnings = mended.chain(empty).collect();
    Ok(Opened {
        whole: shot.clone(),
        shot,
        hidden: Vec::new(),
        path,
        skins: Vec::new(),
        files,
        warnings,
    })
}
