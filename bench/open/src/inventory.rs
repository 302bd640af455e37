//! What a skeleton holds and what is wrong with it: format `rigfarm-info/1`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use rigfarm_runtime::SkinSet;
use rigfarm_spine::{
    AtlasPage, AtlasRegion, Attachment, AttachmentKind, Named, SkeletonData, Timeline, Warning,
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::art::Art;
use crate::error::OpenError;
use crate::file::{InputFile, Role};
use crate::names::{file_name, folder_of};
use crate::options::Options;
use crate::pages::{PageCache, image_size};
use crate::spine::{Notes, SpineRig};

/// Missing regions that are each given a diagnostic. One more counts the rest.
const LISTED_REGIONS: usize = 20;

/// A skeleton's inventory. It holds no host path and no time, so equal files give equal text.
#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Inventory {
    /// Always `rigfarm-info/1`.
    spec: &'static str,
    /// `json` or `binary`.
    format: &'static str,
    /// The editor version that the file declares.
    pub(crate) version: String,
    /// Whether it can be drawn: no diagnostic is an error.
    pub(crate) drawable: bool,
    /// The skeleton, then the atlases and the pages that it shows, where they could be read.
    files: Vec<FileFacts>,
    bones: Vec<String>,
    /// In setup order, back to front.
    slots: Vec<String>,
    /// In evaluation order.
    constraints: Vec<ConstraintFacts>,
    skins: Vec<SkinFacts>,
    /// How many of each type, over all skins.
    attachments: BTreeMap<&'static str, usize>,
    /// Of all regions and meshes.
    triangles: usize,
    events: Vec<String>,
    animations: Vec<AnimationFacts>,
    pages: Vec<PageFacts>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, JsonSchema, Serialize)]
struct FileFacts {
    /// Without its folder.
    name: String,
    bytes: usize,
    /// Of its content, in hexadecimal.
    blake3: String,
}

#[derive(Debug, JsonSchema, Serialize)]
struct ConstraintFacts {
    name: String,
    #[serde(rename = "type")]
    kind: &'static str,
}

#[derive(Debug, JsonSchema, Serialize)]
struct SkinFacts {
    name: String,
    attachments: usize,
}

#[derive(Debug, JsonSchema, Serialize)]
struct AnimationFacts {
    name: String,
    /// In seconds.
    duration: f32,
    timelines: usize,
    keys: usize,
}

#[derive(Debug, JsonSchema, Serialize)]
struct PageFacts {
    name: String,
    /// Width and height as the atlas declares them.
    size: Option<[u32; 2]>,
    /// As the atlas declares it.
    pma: Option<bool>,
    regions: usize,
}

#[derive(Debug, PartialEq, JsonSchema, Serialize)]
pub(crate) struct Diagnostic {
    /// An `error` stops drawing; a `warning` does not.
    severity: &'static str,
    /// Never changes; branch on this, not on the message.
    code: &'static str,
    message: String,
}

impl Diagnostic {
    /// `folder` is left out of the message, since it differs between machines.
    pub(crate) fn error(error: &OpenError, folder: &Path) -> Self {
        let folder = folder.join("").display().to_string();
        Self {
            severity: "error",
            code: error.code(),
            message: error.to_string().replacen(&folder, "", 1),
        }
    }

    pub(crate) fn warning(Warning { code, message }: Warning) -> Self {
        Self {
            severity: "warning",
            code,
            message,
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]: {}", self.severity, self.code, self.message)
    }
}

/// How far an inventory looks into the pages that a skeleton shows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    Headers,
    /// This also tells whether their alpha is as the atlas says.
    Texels,
}

/// An inventory that is being taken.
struct Inspection<'a> {
    rig: &'a SpineRig,
    options: &'a Options,
    depth: Depth,
    inventory: Inventory,
    notes: Notes,
}

impl SpineRig {
    /// Counts, names and diagnostics. A missing or broken atlas or page is a diagnostic, not a failure.
    pub fn inventory(&self, options: &Options) -> Result<Inventory, OpenError> {
        Ok(self.inspect(options, Depth::Texels)?.0)
    }

    /// Also returns the files that it is drawn from.
    pub(crate) fn inspect(
        &self,
        options: &Options,
        depth: Depth,
    ) -> Result<(Inventory, Vec<InputFile>), OpenError> {
        let mut inspection = Inspection {
            rig: self,
            options,
            depth,
            inventory: Inventory::of(self.data()),
            notes: Notes {
                files: vec![self.file.clone()],
                warnings: self.data().warnings.clone(),
            },
        };
        let arts = self.art_by_skin(options);
        let skins_apart: BTreeSet<String> =
            arts.iter().filter_map(|(skin, _)| skin.clone()).collect();
        for (skin, art) in arts {
            // The default skin's art also serves every skin that has none of its own.
            let others = self
                .skins()
                .into_iter()
                .filter(|other| skin.is_none() && !skins_apart.contains(other));
            let skins = Vec::from_iter(others.map(Some).chain([skin.clone()]));
            match art {
                Ok(art) => inspection.add_art(&art, &skins)?,
                Err(error @ OpenError::File(_)) if !options.atlases.is_empty() => {
                    return Err(error);
                }
                Err(error) => inspection.refuse(
                    &error,
                    options.atlases.first().map_or(self.path(), |atlas| atlas),
                ),
            }
        }
        inspection
            .notes
            .warnings
            .extend(self.skin_warning(&*self.skin_set(options)?));
        Ok(inspection.finish())
    }
}

impl Inspection<'_> {
    fn add_art(&mut self, art: &Art, skins: &[Option<String>]) -> Result<(), OpenError> {
        let mut shown = BTreeSet::new();
        let regions = art.atlas.by_name();
        for skin in skins {
            let skin_set = SkinSet::named(self.rig.rig(), skin.as_deref())
                .map_err(|error| self.rig.refusal(error))?;
            let attachments = skin_set
                .attachments()
                .map(|id| &self.rig.data().attachments[id]);
            let names = crate::spine::region_names(attachments);
            shown.extend(
                names
                    .iter()
                    .filter_map(|name| Some(regions.get(name.as_str())?.page)),
            );
            for error in skin_set
                .missing_regions(&art.atlas)
                .take(LISTED_REGIONS + 1)
            {
                self.add(Diagnostic {
                    severity: "error",
                    code: error.code(),
                    message: error.to_string(),
                });
            }
        }
        self.notes.files.extend_from_slice(&art.files);
        self.notes.warnings.extend_from_slice(&art.warnings);
        for (index, page) in art.atlas.pages.iter().enumerate() {
            let regions = Vec::from_iter(
                art.atlas
                    .regions
                    .iter()
                    .filter(|region| region.page == index),
            );
            let is_listed = self
                .inventory
                .pages
                .iter()
                .any(|listed| listed.name == page.name);
            if !is_listed {
                self.list_page(page, &regions);
            }
            if shown.contains(&index)
                && let Err(error) = self.read_page(art, page)
            {
                self.refuse(&error, &art.path);
            }
        }
        Ok(())
    }

    fn list_page(&mut self, page: &AtlasPage, regions: &[&AtlasRegion]) {
        let name = page.name.clone();
        self.inventory.pages.push(PageFacts {
            name,
            size: page.size,
            pma: page.pma,
            regions: regions.len(),
        });
        for region in regions
            .iter()
            .filter(|region| page.size.is_some_and(|size| !fits(region, size)))
        {
            let message = format!("region {:?} reaches outside its page", region.name);
            self.notes.warnings.push(Warning {
                code: "region-off-page",
                message,
            });
        }
    }

    fn read_page(&mut self, art: &Art, page: &AtlasPage) -> Result<(), OpenError> {
        let path = art.page_path(page, &self.rig.fence)?;
        if self.notes.files.iter().any(|file| file.path == path) {
            return Ok(());
        }
        if self.depth == Depth::Texels {
            self.rig.load_page(
                art,
                page,
                self.options.pma,
                &PageCache::default(),
                &mut self.notes,
            )?;
            return Ok(());
        }
        let bytes = self.rig.fence.read_bytes(&path)?;
        image_size(&bytes, &path)?;
        self.notes
            .files
            .push(InputFile::new(&path, Role::Art, &bytes));
        Ok(())
    }

    /// Records an error about a file that lies beside `neighbour`.
    fn refuse(&mut self, error: &OpenError, neighbour: &Path) {
        let diagnostic = Diagnostic::error(error, folder_of(neighbour));
        // Every skin lacks an atlas if one does.
        let is_repeat = self
            .inventory
            .diagnostics
            .iter()
            .any(|one| one.code == "no-atlas");
        if !(is_repeat && diagnostic.code == "no-atlas") {
            self.add(diagnostic);
        }
    }

    fn add(&mut self, mut diagnostic: Diagnostic) {
        let all = &mut self.inventory.diagnostics;
        if all.contains(&diagnostic) {
            return;
        }
        let missing = all
            .iter()
            .filter(|one| one.code == "missing-region")
            .count();
        if diagnostic.code == "missing-region" && missing >= LISTED_REGIONS {
            diagnostic.message =
                format!("more attachments than these {LISTED_REGIONS} lack their regions");
        }
        if !all.contains(&diagnostic) {
            all.push(diagnostic);
        }
    }

    fn finish(mut self) -> (Inventory, Vec<InputFile>) {
        self.inventory.drawable = self.inventory.diagnostics.is_empty();
        for warning in std::mem::take(&mut self.notes.warnings) {
            self.add(Diagnostic::warning(warning));
        }
        let mut seen = BTreeSet::new();
        self.notes
            .files
            .retain(|file| seen.insert(file.path.clone()));
        self.inventory.files = self.notes.files.iter().map(FileFacts::of).collect();
        (self.inventory, self.notes.files)
    }
}

impl FileFacts {
    fn of(file: &InputFile) -> Self {
        Self {
            name: file_name(&file.path),
            bytes: file.size,
            blake3: file.hex(),
        }
    }
}

fn fits(region: &AtlasRegion, page: [u32; 2]) -> bool {
    (0..2).all(|axis| {
        let end = i64::from(region.position[axis]) + i64::from(region.packed_size()[axis]);
        region.position[axis] >= 0 && end <= page[axis].into()
    })
}

impl Inventory {
    fn of(data: &SkeletonData) -> Self {
        let mut attachments = BTreeMap::new();
        data.attachments
            .iter()
            .for_each(|one| *attachments.entry(one.type_of().name()).or_default() += 1);
        let triangles = |attachment: &Attachment| match &attachment.kind {
            AttachmentKind::Mesh(mesh) => mesh.geometry.triangles.len(),
            AttachmentKind::Region(_) => 2,
            _ => 0,
        };
        let constraints = data.constraints.iter();
        let animations = data.animations.iter().map(|animation| AnimationFacts {
            name: animation.name.clone(),
            duration: animation.duration() as f32,
            timelines: animation.timelines.len(),
            keys: animation.timelines.iter().map(Timeline::key_count).sum(),
        });
        Self {
            spec: "rigfarm-info/1",
            format: data.format.name(),
            version: data.header.spine.clone(),
            drawable: true,
            files: Vec::new(),
            bones: data.bones.iter().map(|bone| bone.name.clone()).collect(),
            slots: data.slots.iter().map(|slot| slot.name.clone()).collect(),
            constraints: constraints
                .map(|one| ConstraintFacts {
                    name: one.name.clone(),
                    kind: one.kind.type_of().name(),
                })
                .collect(),
            skins: data
                .skins
                .iter()
                .map(|skin| SkinFacts {
                    name: skin.name.clone(),
                    attachments: skin.attachments.len(),
                })
                .collect(),
            attachments,
            triangles: data.attachments.iter().map(triangles).sum(),
            events: data.events.iter().map(|event| event.name.clone()).collect(),
            animations: animations.collect(),
            pages: Vec::new(),
            diagnostics: Vec::new(),
        }
    }
}

/// `  (2 ik, 1 path)`, or nothing.
fn breakdown(counts: &BTreeMap<&str, usize>) -> String {
    let parts: Vec<String> = counts
        .iter()
        .map(|(kind, count)| format!("{count} {kind}"))
        .collect();
    if parts.is_empty() {
        String::new()
    } else {
        format!(" ({})", parts.join(", "))
    }
}

/// A heading with a count, and then a name and a remark on each line.
fn list(f: &mut fmt::Formatter<'_>, heading: &str, rows: Vec<(&str, String)>) -> fmt::Result {
    let width = rows
        .iter()
        .map(|(name, _)| name.chars().count())
        .max()
        .unwrap_or(0)
        .min(48);
    writeln!(f, "{heading:<12} {}", rows.len())?;
    rows.iter().try_for_each(|(name, remark)| {
        writeln!(f, "{}", format!("  {name:<width$}  {remark}").trim_end())
    })
}

impl fmt::Display for Inventory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut constraints = BTreeMap::new();
        self.constraints
            .iter()
            .for_each(|one| *constraints.entry(one.kind).or_default() += 1);
        writeln!(f, "format       Spine {}, {}", self.version, self.format)?;
        writeln!(f, "bones        {}", self.bones.len())?;
        writeln!(f, "slots        {}", self.slots.len())?;
        writeln!(
            f,
            "constraints  {}{}",
            self.constraints.len(),
            breakdown(&constraints)
        )?;
        writeln!(
            f,
            "attachments  {}{}",
            self.attachments.values().sum::<usize>(),
            breakdown(&self.attachments)
        )?;
        writeln!(f, "triangles    {}", self.triangles)?;
        list(
            f,
            "skins",
            self.skins
                .iter()
                .map(|one| (&*one.name, format!("{} attachments", one.attachments)))
                .collect(),
        )?;
        list(
            f,
            "events",
            self.events
                .iter()
                .map(|name| (&**name, String::new()))
                .collect(),
        )?;
        let timing = |one: &AnimationFacts| {
            format!(
                "{:.3} s, {} timelines, {} keys",
                one.duration, one.timelines, one.keys
            )
        };
        list(
            f,
            "animations",
            self.animations
                .iter()
                .map(|one| (&*one.name, timing(one)))
                .collect(),
        )?;
        let packing = |page: &PageFacts| {
            let size = page.size.map_or(String::new(), |[width, height]| {
                format!("{width}x{height}, ")
            });
            format!(
                "{size}{} regions{}",
                page.regions,
                if page.pma == Some(true) {
                    ", premultiplied"
                } else {
                    ""
                }
            )
        };
        list(
            f,
            "pages",
            self.pages
                .iter()
                .map(|page| (&*page.name, packing(page)))
                .collect(),
        )?;
        let content =
            |file: &FileFacts| format!("blake3 {}, {} bytes", &file.blake3[..16], file.bytes);
        list(
            f,
            "files",
            self.files
                .iter()
                .map(|file| (&*file.name, content(file)))
                .collect(),
        )?;
        self.diagnostics
            .iter()
            .try_for_each(|one| writeln!(f, "{one}"))
    }
}
