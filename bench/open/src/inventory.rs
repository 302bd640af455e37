//! What a skeleton holds and what is wrong with it: format `rigfarm-info/1`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use rigfarm_runtime::missing_regions;
use rigfarm_spine::{Attachment, AttachmentKind, Named, SkeletonData, Timeline, Warning};
use schemars::JsonSchema;
use serde::Serialize;

use crate::locate::{file_name, folder_of};
use crate::spine::{AtlasFile, Notes};
use crate::{InputFile, OpenError, Options, PageCache, SpineRig};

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
    version: String,
    /// Whether it can be drawn: no diagnostic is an error.
    drawable: bool,
    /// The skeleton, then the atlas and pages that could be read.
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
    diagnostics: Vec<Diagnostic>,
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

#[derive(Debug, JsonSchema, Serialize)]
struct Diagnostic {
    /// An `error` stops drawing; a `warning` does not.
    severity: &'static str,
    /// Never changes; branch on this, not on the message.
    code: &'static str,
    message: String,
}

impl SpineRig {
    /// Counts, names and diagnostics. A missing or broken atlas or page is a diagnostic, not a failure.
    pub fn inventory(&self, options: &Options) -> Result<Inventory, OpenError> {
        let mut inventory = Inventory::of(self.data());
        let mut notes = Notes {
            files: vec![self.file.clone()],
            warnings: self.data().warnings.clone(),
        };
        match self.atlas(options.atlas.as_deref()) {
            Ok(Some(atlas)) => self.inspect_atlas(&atlas, options, &mut inventory, &mut notes),
            Ok(None) => {}
            Err(error @ OpenError::File(_)) if options.atlas.is_some() => return Err(error),
            Err(error) => inventory.refuse(&error, options.atlas.as_deref().unwrap_or(self.path())),
        }
        notes
            .warnings
            .extend(self.skin_warning(&*self.skin_set(options)?));
        inventory.drawable = inventory.diagnostics.is_empty();
        let warning = |Warning { code, message }| Diagnostic {
            severity: "warning",
            code,
            message,
        };
        inventory
            .diagnostics
            .extend(notes.warnings.into_iter().map(warning));
        let facts = |file: &InputFile| FileFacts {
            name: file_name(&file.path),
            bytes: file.size,
            blake3: file.hex(),
        };
        inventory.files = notes.files.iter().map(facts).collect();
        Ok(inventory)
    }

    fn inspect_atlas(
        &self,
        file: &AtlasFile,
        options: &Options,
        inventory: &mut Inventory,
        notes: &mut Notes,
    ) {
        let atlas = &file.atlas;
        let cache = PageCache::default();
        notes.files.push(file.file.clone());
        for page in &atlas.pages {
            inventory.pages.push(PageFacts {
                name: page.name.clone(),
                size: page.size,
                pma: page.pma,
                regions: 0,
            });
            if let Err(error) = self.load_page(file, page, options.pma, &cache, notes) {
                inventory.refuse(&error, &file.file.path);
            }
        }
        for region in &atlas.regions {
            inventory.pages[region.page].regions += 1;
            let fits = |size: [u32; 2]| {
                let end = |axis: usize| {
                    i64::from(region.position[axis]) + i64::from(region.packed_size()[axis])
                };
                (0..2).all(|axis| region.position[axis] >= 0 && end(axis) <= size[axis].into())
            };
            if !atlas.pages[region.page].size.is_none_or(fits) {
                let message = format!("region {:?} reaches outside its page", region.name);
                notes.warnings.push(Warning {
                    code: "region-off-page",
                    message,
                });
            }
        }
        let mut missing = missing_regions(self.data(), atlas);
        for error in missing.by_ref().take(LISTED_REGIONS) {
            inventory.diagnostics.push(Diagnostic {
                severity: "error",
                code: error.code(),
                message: error.to_string(),
            });
        }
        if let Some(error) = missing.next() {
            let message =
                format!("more attachments than these {LISTED_REGIONS} lack their regions");
            inventory.diagnostics.push(Diagnostic {
                severity: "error",
                code: error.code(),
                message,
            });
        }
    }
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

    /// Records an error about a file that lies beside `neighbour`, whose folder is left out of the message.
    fn refuse(&mut self, error: &OpenError, neighbour: &Path) {
        let folder = folder_of(neighbour).join("").display().to_string();
        let message = error.to_string().replacen(&folder, "", 1);
        self.diagnostics.push(Diagnostic {
            severity: "error",
            code: error.code(),
            message,
        });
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
            .try_for_each(|one| writeln!(f, "{}[{}]: {}", one.severity, one.code, one.message))
    }
}
