//! A Spine skeleton with its atlas and pages.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rigfarm_files::{Fence, FileError, decode_text, work};
use rigfarm_runtime::{Drawable, Rig, RuntimeError, SkinSet, split_names};
use rigfarm_shot::{Alpha, Page, Scene};
use rigfarm_spine::{Atlas, AtlasPage, SkeletonData, SlotId, Version, Warning};

use crate::error::quoted;
use crate::locate::{Missing, atlas_for, file_name, folder_of, page_file};
use crate::{InputFile, OpenError, Opened, Options, PageCache};

/// A skeleton that has been read. Its atlas and pages are read only when it is drawn.
#[derive(Clone, Debug)]
pub struct SpineRig {
    pub(crate) file: InputFile,
    rig: Arc<Rig>,
    /// An atlas that came with it in memory.
    pub(crate) atlas: Option<Arc<AtlasFile>>,
    /// What its atlas and pages are read through.
    pub(crate) fence: Fence,
}

/// An atlas that has been read. Its pages lie in the folder of its path.
#[derive(Debug)]
pub(crate) struct AtlasFile {
    pub file: InputFile,
    pub atlas: Atlas,
}

impl AtlasFile {
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Arc<Self>, OpenError> {
        let text = decode_text(bytes).ok_or_else(|| FileError::NotText(path.to_owned()))?;
        let atlas = Atlas::parse(&text, &path.display().to_string())?;
        Ok(Arc::new(Self {
            file: InputFile::new(path, bytes),
            atlas,
        }))
    }
}

/// The files read and the doubts raised on the way to a Shot.
#[derive(Default)]
pub(crate) struct Notes {
    pub files: Vec<InputFile>,
    pub warnings: Vec<Warning>,
}

impl SpineRig {
    /// Reads a skeleton from the bytes of a JSON or binary file. `path` names it, and its atlas is looked for beside
    /// that.
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self, OpenError> {
        let data = SkeletonData::from_bytes(bytes, &path.display().to_string())?;
        let rig = Rig::new(data).map_err(|error| OpenError::Runtime(path.to_owned(), error))?;
        Ok(Self {
            file: InputFile::new(path, bytes),
            rig,
            atlas: None,
            fence: Fence::default(),
        })
    }

    /// Reads a skeleton and an atlas that exist only in memory, as if they were `skeleton.json` and `skeleton.atlas` in
    /// the folder `images`.
    pub fn from_text(skeleton: &str, atlas: &str, images: &Path) -> Result<Self, OpenError> {
        let read = Self::parse(skeleton.as_bytes(), &images.join("skeleton.json"))?;
        Ok(Self {
            atlas: Some(AtlasFile::parse(
                atlas.as_bytes(),
                &images.join("skeleton.atlas"),
            )?),
            ..read
        })
    }

    /// Puts it behind a fence, which limits its work and through which its atlas and pages will be read.
    pub fn within(self, fence: &Fence) -> Result<Self, OpenError> {
        if !fence.is_open() {
            self.data().check_workload().map_err(FileError::from)?;
        }
        Ok(Self {
            fence: fence.clone(),
            ..self
        })
    }

    /// The skeleton's file.
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// The skeleton, ready to pose.
    pub fn rig(&self) -> &Arc<Rig> {
        &self.rig
    }

    /// The skeleton's data.
    pub fn data(&self) -> &Arc<SkeletonData> {
        self.rig.data()
    }

    /// The names of its skins other than `default`, in file order.
    pub fn skins(&self) -> Vec<String> {
        self.data()
            .skins
            .iter()
            .map(|skin| skin.name.clone())
            .filter(|name| name != "default")
            .collect()
    }

    pub(crate) fn refusal(&self, error: RuntimeError) -> OpenError {
        OpenError::Runtime(self.file.path.clone(), error)
    }

    /// The atlas named, or else its own. A skeleton with no images needs none.
    pub(crate) fn atlas(&self, named: Option<&Path>) -> Result<Option<Arc<AtlasFile>>, OpenError> {
        let path: PathBuf = match (named, &self.atlas) {
            (Some(path), _) => path.to_owned(),
            (None, Some(own)) => return Ok(Some(Arc::clone(own))),
            _ if self
                .data()
                .attachments
                .iter()
                .all(|attachment| attachment.image().is_none()) =>
            {
                return Ok(None);
            }
            _ => atlas_for(self.path())?,
        };
        AtlasFile::parse(&self.fence.read_bytes(&path)?, &path).map(Some)
    }

    pub(crate) fn open(&self, options: &Options, pages: &PageCache) -> Result<Opened, OpenError> {
        let skin_set = self.skin_set(options)?;
        let takes = options
            .playlist
            .takes(&self.rig)
            .map_err(|error| self.refusal(error))?;
        let hidden = self.hidden_slots(options)?;
        let atlas = self.atlas(options.atlas.as_deref())?;
        let mut notes = Notes {
            files: vec![self.file.clone()],
            warnings: self.data().warnings.clone(),
        };
        notes
            .files
            .extend(atlas.iter().map(|atlas| atlas.file.clone()));
        let (mut drawable, scene) = self.drawable(&skin_set, atlas.as_deref(), |atlas, page| {
            self.load_page(atlas, page, options.pma, pages, &mut notes)
        })?;
        notes.warnings.extend(self.skin_warning(&skin_set));
        let whole = drawable
            .shot(scene, takes.clone())
            .map_err(|error| self.refusal(error))?;
        hidden.iter().for_each(|&slot| drawable.hide(slot));
        let shot = match hidden.is_empty() {
            true => whole.clone(),
            false => drawable
                .shot(Scene::clone(whole.scene()), takes)
                .map_err(|error| self.refusal(error))?,
        };
        let Notes { files, warnings } = notes;
        let hidden = hidden.iter().map(|slot| slot.0).collect();
        Ok(Opened {
            shot,
            whole,
            hidden,
            path: self.path().to_owned(),
            skins: self.skins(),
            files,
            warnings,
        })
    }

    pub(crate) fn skin_set(&self, options: &Options) -> Result<Arc<SkinSet>, OpenError> {
        SkinSet::named(&self.rig, options.skin.as_deref()).map_err(|error| self.refusal(error))
    }

    /// In setup order.
    pub(crate) fn hidden_slots(&self, options: &Options) -> Result<Vec<SlotId>, OpenError> {
        let listed = |lists: &[String]| {
            let slots = lists
                .iter()
                .map(|list| split_names(list, ',', |name| self.rig.slot(name)));
            slots
                .collect::<Result<Vec<_>, _>>()
                .map(|slots| slots.concat())
                .map_err(|error| self.refusal(error))
        };
        let kept = listed(&options.slots)?;
        let hidden = listed(&options.hide)?;
        let is_hidden =
            |slot: &SlotId| hidden.contains(slot) || !(kept.is_empty() || kept.contains(slot));
        Ok((0..self.data().slots.len())
            .map(SlotId)
            .filter(is_hidden)
            .collect())
    }

    pub(crate) fn drawable(
        &self,
        skin_set: &Arc<SkinSet>,
        atlas: Option<&AtlasFile>,
        mut load: impl FnMut(&AtlasFile, &AtlasPage) -> Result<Arc<Page>, OpenError>,
    ) -> Result<(Drawable, Scene), OpenError> {
        enum Stopped {
            Runtime(RuntimeError),
            Page(OpenError),
        }
        impl From<RuntimeError> for Stopped {
            fn from(error: RuntimeError) -> Self {
                Self::Runtime(error)
            }
        }
        let none = AtlasFile {
            file: self.file.clone(),
            atlas: Atlas::default(),
        };
        let atlas = atlas.unwrap_or(&none);
        Drawable::new(skin_set, &atlas.atlas, |page| {
            load(atlas, page).map_err(Stopped::Page)
        })
        .map_err(|stopped| match stopped {
            Stopped::Runtime(error @ RuntimeError::MissingRegion { .. }) => {
                OpenError::Runtime(atlas.file.path.clone(), error)
            }
            Stopped::Runtime(error) => self.refusal(error),
            Stopped::Page(error) => error,
        })
    }

    pub(crate) fn load_page(
        &self,
        atlas: &AtlasFile,
        declared: &AtlasPage,
        forced_pma: Option<bool>,
        cache: &PageCache,
        notes: &mut Notes,
    ) -> Result<Arc<Page>, OpenError> {
        let name = &declared.name;
        // The hint lists a folder's files, which is not for a candidate that may not look there.
        let missing = |Missing { path, hint }| match self.fence.admit(&path) {
            Ok(()) => OpenError::MissingPage {
                atlas: atlas.file.path.clone(),
                page: name.clone(),
                hint,
            },
            Err(refusal) => FileError::from(refusal).into(),
        };
        let path = page_file(folder_of(&atlas.file.path), name).map_err(missing)?;
        let bytes = self.fence.read_bytes(&path)?;
        self.fence
            .spend(work::IMAGE_PIXELS, Page::declared_pixels(&bytes))?;
        let file = InputFile::new(&path, &bytes);
        let decode = |pma| {
            let alpha = if pma {
                Alpha::Premultiplied
            } else {
                Alpha::Straight
            };
            cache
                .decode(&bytes, file.hash, alpha)
                .map_err(|error| OpenError::Page(path.clone(), error))
        };
        let pma = forced_pma.or(declared.pma);
        let mut decoded = decode(pma == Some(true))?;
        if decoded.looks_otherwise && pma.is_none() && self.data().version == Version::V3_8 {
            // Atlases of that age do not say.
            decoded = decode(true)?;
        } else if decoded.looks_otherwise {
            let (taken, looks, rim, flag) = match pma {
                Some(true) => ("premultiplied", "straight", "bright", "--pma=false"),
                _ => ("straight", "premultiplied", "dark", "--pma"),
            };
            let message = format!(
                "page {name:?} is drawn as {taken} alpha but looks {looks}; if edges have a {rim} rim, give {flag}"
            );
            notes.warnings.push(Warning {
                code: "page-alpha",
                message,
            });
        }
        let width = decoded.page.width();
        let height = decoded.page.height();
        if let Some([said_width, said_height]) =
            declared.size.filter(|&size| size != [width, height])
        {
            let message = format!(
                "page {name:?} is {width}x{height}, but {} says {said_width}x{said_height}; regions are placed by the size it says",
                file_name(&atlas.file.path)
            );
            notes.warnings.push(Warning {
                code: "page-size",
                message,
            });
        }
        notes.files.push(file);
        Ok(decoded.page)
    }

    /// Says so if the skins chosen show nothing, or if choosing none leaves slots of the setup pose empty.
    pub(crate) fn skin_warning(&self, skin_set: &SkinSet) -> Option<Warning> {
        let data = self.data();
        let choices = || match &self.skins()[..] {
            [] => String::new(),
            skins => format!("; choose with --skin from {}", quoted(skins)),
        };
        if skin_set
            .attachments()
            .all(|id| data.attachments[id].image().is_none())
        {
            let reason = match (skin_set.skins(), data.default_skin()) {
                ([], None) => "there is no default skin",
                ([], Some(_)) => "the default skin has no images",
                _ => "the chosen skin has no images",
            };
            return Some(Warning {
                code: "nothing-visible",
                message: format!("nothing is visible: {reason}{}", choices()),
            });
        }
        let is_unfilled = |attachment: &rigfarm_spine::Attachment| {
            data.slots[attachment.slot].attachment.as_ref() == Some(&attachment.placeholder)
                && skin_set
                    .attachment(attachment.slot, &attachment.placeholder)
                    .is_none()
        };
        (skin_set.skins().is_empty() && data.attachments.iter().any(is_unfilled)).then(|| Warning {
            code: "no-skin-chosen",
            message: format!("some slots are empty without a skin{}", choices()),
        })
    }
}
