//! A Spine skeleton with its art.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rigfarm_files::{Fence, FileError, work};
use rigfarm_rig::{Build, Inputs};
use rigfarm_runtime::{Drawable, Rig, RuntimeError, SkinSet, split_names};
use rigfarm_shot::{Alpha, Page, Scene};
use rigfarm_spine::{AtlasPage, Attachment, SkeletonData, SlotId, Version, Warning};

use crate::art::{Art, ArtIndex, Search, named_art};
use crate::error::{OpenError, quoted};
use crate::file::{InputFile, Role};
use crate::names::{file_name, folder_of};
use crate::opened::Opened;
use crate::options::Options;
use crate::pages::PageCache;
use crate::precedents::Precedents;
use crate::root::Root;
use crate::walk::Walk;

/// Regions that a search for art asks after. A sequence can claim any number, and is refused when it is drawn.
const MOST_REGIONS: usize = 1 << 17;

/// A skin, or `None` for the default alone, and its art.
type SkinArt = (Option<String>, Result<Arc<Art>, OpenError>);

/// A skeleton that has been read. Its art is found and read only when it is drawn.
#[derive(Clone, Debug)]
pub struct SpineRig {
    pub(crate) file: InputFile,
    bytes: Arc<[u8]>,
    rig: Arc<Rig>,
    /// The specs that it was compiled from, and the result.
    specs: Option<Arc<(Inputs, Build)>>,
    /// Art that came with it, so that none is looked for.
    own_art: Option<Arc<Art>>,
    project: Arc<ArtIndex>,
    /// The atlases that the settings give it.
    usual_atlases: Vec<PathBuf>,
    /// Whether the settings call its pages premultiplied.
    usual_pma: Option<bool>,
    /// What its atlases and pages are read through.
    pub(crate) fence: Fence,
}

/// The files read and the doubts raised on the way to a Shot.
#[derive(Default)]
pub(crate) struct Notes {
    pub files: Vec<InputFile>,
    pub warnings: Vec<Warning>,
}

impl SpineRig {
    /// Reads a skeleton from the bytes of a JSON or binary file. `path` names it, and its art is looked for in and
    /// below that file's folder.
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self, OpenError> {
        Self::parse_after(bytes, path, &Precedents::default())
    }

    pub(crate) fn parse_after(
        bytes: &[u8],
        path: &Path,
        precedents: &Precedents,
    ) -> Result<Self, OpenError> {
        let rig = precedents.read(bytes, path)?;
        Ok(Self {
            file: InputFile::new(path, Role::Rig, bytes),
            bytes: bytes.into(),
            rig,
            specs: None,
            own_art: None,
            usual_atlases: Vec::new(),
            usual_pma: None,
            project: Arc::new(ArtIndex::new(Root::at(folder_of(path)), Walk::default())),
            fence: Fence::default(),
        })
    }

    /// Reads what was built from `inputs` with no output folder, as if it lay beside the rig spec.
    pub fn from_build(built: Build, inputs: &Inputs) -> Result<Self, OpenError> {
        let beside = |name| inputs.rig.with_file_name(name);
        let rig = Self::parse(
            built.skeleton().as_bytes(),
            &beside(rigfarm_rig::SKELETON_FILE),
        )?;
        let art = Art::parse(built.atlas().as_bytes(), &beside(rigfarm_rig::ATLAS_FILE))?;
        let specs = Some(Arc::new((inputs.clone(), built)));
        Self {
            specs,
            ..rig.with_art(art)
        }
        .within(&inputs.fence.renewed())
    }

    /// Gives it art of its own, so that none is looked for.
    pub fn with_art(self, art: Art) -> Self {
        Self {
            own_art: Some(Arc::new(art)),
            usual_atlases: Vec::new(),
            ..self
        }
    }

    /// Gives it the atlases and the alpha that it is drawn with unless [`Options`] say otherwise.
    pub fn with_settings(self, usual_atlases: Vec<PathBuf>, usual_pma: Option<bool>) -> Self {
        Self {
            usual_atlases,
            usual_pma,
            ..self
        }
    }

    pub(crate) fn in_project(self, project: &Arc<ArtIndex>) -> Self {
        Self {
            project: Arc::clone(project),
            ..self
        }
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

    /// The skeleton's file, or the rig spec's.
    pub fn path(&self) -> &Path {
        self.specs()
            .map_or(&self.file.path, |(inputs, _)| &inputs.rig)
    }

    /// The export as it was read, or the JSON that the specs compiled to.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The specs that it was compiled from, and the result.
    pub fn specs(&self) -> Option<&(Inputs, Build)> {
        self.specs.as_deref()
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

    /// Whether it has this skin, or each of `a+b`.
    pub fn has_skin(&self, name: &str) -> bool {
        SkinSet::named(&self.rig, Some(name)).is_ok()
    }

    pub(crate) fn refusal(&self, error: RuntimeError) -> OpenError {
        OpenError::Runtime(self.path().to_owned(), error)
    }

    /// The art of the skins that `options` choose: the atlases that they name, or else what its project has.
    pub fn art(&self, options: &Options) -> Result<Arc<Art>, OpenError> {
        let skin_set = self.skin_set(options)?;
        let worn = skin_set
            .attachments()
            .map(|id| &self.data().attachments[id]);
        self.art_for(&region_names(worn), &options.atlases)
    }

    /// The art of all its skins at once. It may lack regions.
    pub fn whole_art(&self, options: &Options) -> Result<Arc<Art>, OpenError> {
        self.art_for(
            &region_names(self.data().attachments.iter()),
            &options.atlases,
        )
    }

    /// The same art, with each page's alpha stated as this rig draws it. Then it needs no setting or flag.
    pub fn with_alpha_stated(&self, art: &Art, options: &Options) -> Result<Art, OpenError> {
        let rig = self.renewed();
        let cache = PageCache::default();
        let digest = |page: &AtlasPage| {
            let loaded = rig.load_page(art, page, None, &cache, &mut Notes::default());
            loaded.map(|page| *page.digest())
        };
        let mut stated = Art {
            verbatim: None,
            ..art.clone()
        };
        for page in &mut stated.atlas.pages {
            page.pma = self.stated_pma(page, options.pma);
            if self.guesses_alpha(page.pma) {
                let straight = AtlasPage {
                    pma: Some(false),
                    ..page.clone()
                };
                page.pma = Some(digest(page)? != digest(&straight)?);
            }
        }
        Ok(stated)
    }

    /// Fails if it is unvetted, and may not read one of these pages. For a job that goes on to read them as trusted.
    pub fn admit_pages(&self, art: &Art) -> Result<(), OpenError> {
        let fence = self.fence.renewed();
        for page in art.atlas.pages.iter().filter(|_| !fence.is_open()) {
            fence.read_bytes(&art.page_path(page, &fence)?)?;
        }
        Ok(())
    }

    /// The art of the default skin alone, and of each other skin that is drawn from other art than those before it.
    pub fn art_by_skin(&self, options: &Options) -> Vec<SkinArt> {
        let mut arts = Vec::<SkinArt>::new();
        for skin in [None].into_iter().chain(self.skins().into_iter().map(Some)) {
            let worn = Options {
                skin: skin.clone(),
                ..options.clone()
            };
            // The atlas that served the default skin is the nearest, and serves any skin that it has the regions of.
            let first = arts.first().and_then(|(_, art)| art.as_ref().ok());
            if first.is_some_and(|art| self.is_drawn_by(art, &worn)) {
                continue;
            }
            arts.push((skin, self.renewed().art(&worn)));
        }
        arts
    }

    fn is_drawn_by(&self, art: &Art, options: &Options) -> bool {
        self.skin_set(options)
            .is_ok_and(|skin_set| skin_set.missing_regions(&art.atlas).next().is_none())
    }

    /// The same rig with nothing counted against its fence, for another pass over its files.
    pub(crate) fn renewed(&self) -> Self {
        Self {
            fence: self.fence.renewed(),
            ..self.clone()
        }
    }

    fn art_for(&self, regions: &[String], named: &[PathBuf]) -> Result<Arc<Art>, OpenError> {
        let wanted = Vec::from_iter(regions.iter().map(String::as_str));
        let named = if named.is_empty() {
            &self.usual_atlases
        } else {
            named
        };
        if !named.is_empty() {
            return named_art(named, &wanted, &self.fence).map(Arc::new);
        }
        if let Some(art) = &self.own_art {
            return Ok(Arc::clone(art));
        }
        if wanted.is_empty() {
            return Ok(Arc::default());
        }
        let all = region_names(self.data().attachments.iter());
        let search = Search {
            index: &self.project,
            skeleton: &self.file.path,
            wanted: &wanted,
            all: &Vec::from_iter(all.iter().map(String::as_str)),
            images: self.data().header.images.as_deref(),
            fence: &self.fence,
        };
        search.run().map(Arc::new)
    }

    pub(crate) fn open(&self, options: &Options, pages: &PageCache) -> Result<Opened, OpenError> {
        let skin_set = self.skin_set(options)?;
        let takes = options
            .playlist
            .takes(&self.rig)
            .map_err(|error| self.refusal(error))?;
        let hidden = self.hidden_slots(options)?;
        let art = self.art(options)?;
        let mut notes = Notes {
            files: [std::slice::from_ref(&self.file), &art.files].concat(),
            warnings: [&self.data().warnings[..], &art.warnings].concat(),
        };
        let (mut drawable, scene) = self.drawable(&skin_set, &art, |page| {
            self.load_page(&art, page, options.pma, pages, &mut notes)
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
        options.refuse_for_spine(self.path())?;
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
        art: &Art,
        mut load: impl FnMut(&AtlasPage) -> Result<Arc<Page>, OpenError>,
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
        Drawable::new(skin_set, &art.atlas, |page| {
            load(page).map_err(Stopped::Page)
        })
        .map_err(|stopped| match stopped {
            Stopped::Runtime(error @ RuntimeError::MissingRegion { .. }) => {
                OpenError::Runtime(art.path.clone(), error)
            }
            Stopped::Runtime(error) => self.refusal(error),
            Stopped::Page(error) => error,
        })
    }

    /// A flag wins over the settings, and those over the atlas.
    fn stated_pma(&self, page: &AtlasPage, forced: Option<bool>) -> Option<bool> {
        forced.or(self.usual_pma).or(page.pma)
    }

    /// Atlases of 3.8 do not state their alpha, so there it is told from the texels.
    fn guesses_alpha(&self, stated: Option<bool>) -> bool {
        stated.is_none() && self.data().version == Version::V3_8
    }

    pub(crate) fn load_page(
        &self,
        art: &Art,
        declared: &AtlasPage,
        forced_pma: Option<bool>,
        cache: &PageCache,
        notes: &mut Notes,
    ) -> Result<Arc<Page>, OpenError> {
        let name = &declared.name;
        let path = art.page_path(declared, &self.fence)?;
        let content = self.fence.read_shared(&path)?;
        self.fence
            .spend(work::IMAGE_PIXELS, Page::declared_pixels(&content.bytes))?;
        let file = InputFile::of_hashed(&path, Role::Art, &content);
        let decode = |pma| {
            let alpha = if pma {
                Alpha::Premultiplied
            } else {
                Alpha::Straight
            };
            cache
                .decode(&content.bytes, file.hash, alpha)
                .map_err(|error| OpenError::Page(path.clone(), error))
        };
        let pma = self.stated_pma(declared, forced_pma);
        let mut decoded = decode(pma == Some(true))?;
        if decoded.looks_otherwise && self.guesses_alpha(pma) {
            decoded = decode(true)?;
        } else if decoded.looks_otherwise {
            let (taken, looks, rim, flag) = match pma {
                Some(true) => ("premultiplied", "straight", "bright", "--pma=false"),
                _ => ("straight", "premultiplied", "dark", "--pma"),
            };
            let setting = pma != Some(true);
            let message = format!(
                "page {name:?} is drawn as {taken} alpha but looks {looks}; if edges have a {rim} rim, set \
                 pma = {setting} in rigfarm.toml, or for one rig give {flag}"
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
                file_name(&art.path)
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
        let is_unfilled = |attachment: &Attachment| {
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

/// The regions that these attachments show, each once.
pub(crate) fn region_names<'a>(attachments: impl Iterator<Item = &'a Attachment>) -> Vec<String> {
    let images = attachments.filter_map(Attachment::image);
    let names =
        images.flat_map(|image| (0..image.frame_count()).map(|frame| image.region_name(frame)));
    let mut seen = HashSet::new();
    names
        .take(MOST_REGIONS)
        .filter(|name| seen.insert(name.clone()))
        .collect()
}
