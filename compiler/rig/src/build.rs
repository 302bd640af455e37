//! Compile twice, gate, and only then hand out the result.

use std::path::{Path, PathBuf};

use rigfarm_files::{Fence, FileError, OutputFolder, resolve, work};
use rigfarm_gate::{Emitted, Input, Profile, Report, SpecFacts};
use rigfarm_runtime::{Physics, Rig, Skeleton, SkinSet};
use rigfarm_spine::SkeletonData;
use serde_json::Value;

use crate::art::{Library, Page, Placement, Sheets};
use crate::compile::{Compiled, compile};
use crate::emit::{Object, number, round6, skeleton_text};
use crate::load::{Inputs, Sources, Specs, beside, settle, way_between};
use crate::mesh_summary::mesh_summary;
use crate::read::Problems;
use crate::{BuildError, Problem};

/// The skeleton's name in an output folder.
pub const SKELETON_FILE: &str = "skeleton.json";
/// The atlas's name in an output folder.
pub const ATLAS_FILE: &str = "skeleton.atlas";

/// Names the output's ledger.
const OUTPUT_KIND: &str = "build";

/// How to build.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The gate's rulebook.
    pub profile: Profile,
    /// The folder that paths in the result start from, and that [`Build::write`] fills. Default: the rig's.
    pub out: Option<PathBuf>,
    /// Where the page images go.
    pub placement: Placement,
}

/// Spine data that the gate has passed. There is no other way to get compiled data.
#[derive(Clone, Debug)]
pub struct Build {
    out: PathBuf,
    skeleton: String,
    atlas: String,
    pages: Vec<Page>,
    report: Report,
    warnings: Vec<Problem>,
    meshes: String,
}

impl Build {
    /// Spine 4.3 JSON.
    pub fn skeleton(&self) -> &str {
        &self.skeleton
    }

    /// The text atlas; empty if there is no art.
    pub fn atlas(&self) -> &str {
        &self.atlas
    }

    /// The atlas's images, in its order.
    pub fn pages(&self) -> &[Page] {
        &self.pages
    }

    /// The image file that the atlas calls `name`.
    pub fn page(&self, name: &str) -> Option<&[u8]> {
        self.pages
            .iter()
            .find(|page| page.name == name)
            .map(|page| &*page.bytes)
    }

    /// Every rule's verdict. It is green.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// What was built, but perhaps not as meant.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// A `MESH` block for each mesh that was generated or has depths, with its turn ceiling.
    pub fn mesh_summary(&self) -> &str {
        &self.meshes
    }

    /// Writes the files together, in place of an earlier build's, and returns their paths.
    pub fn write(&self) -> Result<Vec<PathBuf>, FileError> {
        let folder = OutputFolder::begin(&self.out, OUTPUT_KIND)?;
        let pages = self.pages.iter().filter(|page| page.is_written);
        let texts = [
            (SKELETON_FILE, self.skeleton.as_bytes()),
            (ATLAS_FILE, self.atlas.as_bytes()),
        ];
        let files: Vec<_> = texts
            .into_iter()
            .chain(pages.map(|page| (page.name.as_str(), &*page.bytes)))
            .collect();
        files
            .iter()
            .try_for_each(|(name, bytes)| folder.write(name, bytes))?;
        // An earlier build's page that this one links to is not stale.
        folder.commit_keeping(SKELETON_FILE, |name| self.page(name).is_some())?;
        Ok(files.iter().map(|(name, _)| self.out.join(name)).collect())
    }
}

/// Compiles and gates, in memory.
///
/// # Errors
/// [`BuildError::Spec`] with every fault in the specs, or [`BuildError::Gate`] with the report of a red gate.
pub fn build(inputs: &Inputs, options: &Options) -> Result<Build, BuildError> {
    Draft::open(inputs)?.gate(options)
}

/// What the specs declare, for gating files that were built from them earlier.
pub fn declarations(inputs: &Inputs) -> Result<SpecFacts, BuildError> {
    Ok(Draft::open(inputs)?.compiled.facts)
}

/// The specs and every other file that they name, whether or not it exists and they compile. Nothing is gated.
pub fn input_files(inputs: &Inputs) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = inputs.spec_files().chain(&inputs.atlas).cloned().collect();
    if let Ok(sources) = inputs.sources()
        && let Ok(library) = Library::open(inputs.atlas.as_deref(), &inputs.fence)
    {
        _ = read_and_compile(
            &sources,
            inputs.images.as_deref(),
            &library,
            &Problems::default(),
        );
        files.extend(library.image_files());
    }
    files
}

/// `None` if a whole file is unreadable. The error is the fence's, which any faults found after it only echo.
fn read_and_compile(
    sources: &Sources,
    images: Option<&Path>,
    library: &Library,
    problems: &Problems,
) -> Result<Option<(Compiled, Specs)>, FileError> {
    let Some(specs) = Specs::read(sources, images, problems) else {
        return Ok(None);
    };
    let fence = &library.fence;
    fence.spend(work::BONES, specs.rig.bones.len() as u64)?;
    fence.spend(work::SLOTS, specs.rig.slots.len() as u64)?;
    fence.spend(work::CONSTRAINTS, specs.rig.constraints.len() as u64)?;
    let compiled = compile(&specs, library, fence, problems);
    fence.verdict()?;
    Ok(Some((compiled, specs)))
}

/// Specs that compile.
pub(crate) struct Draft {
    rig_path: PathBuf,
    pub specs: Specs,
    library: Library,
    pub compiled: Compiled,
    pub warnings: Vec<Problem>,
}

impl Draft {
    pub fn open(inputs: &Inputs) -> Result<Self, BuildError> {
        let sources = inputs.sources()?;
        Self::new(
            &sources,
            inputs.images.as_deref(),
            Library::open(inputs.atlas.as_deref(), &inputs.fence)?,
        )
    }

    pub fn new(
        sources: &Sources,
        images: Option<&Path>,
        library: Library,
    ) -> Result<Self, BuildError> {
        let problems = Problems::default();
        let compiled = read_and_compile(sources, images, &library, &problems)?;
        let warnings = settle(problems, &sources.all)?;
        let (compiled, specs) =
            compiled.ok_or_else(|| BuildError::Request("the specs could not be read".into()))?;
        Ok(Self {
            rig_path: sources.all[0].path.clone(),
            specs,
            library,
            compiled,
            warnings,
        })
    }

    pub fn gate(mut self, options: &Options) -> Result<Build, BuildError> {
        let out = options
            .out
            .clone()
            .unwrap_or_else(|| Path::new(".").join(beside(&self.rig_path, "")));
        if !self.library.fence.is_open() {
            check_workload(&self.compiled.skeleton)?;
        }
        let (skeleton, sheets) = emit(&mut self.compiled, &self.library, options.placement, &out)?;
        self.library.fence.verdict()?;
        // The first compile has shown that the work is within the limits.
        let mut again = compile(
            &self.specs,
            &self.library,
            &Fence::default(),
            &Problems::default(),
        );
        let (second_skeleton, second_sheets) =
            emit(&mut again, &self.library, options.placement, &out)?;
        let report = rigfarm_gate::run(&Input {
            profile: options.profile,
            facts: Some(&self.compiled.facts),
            second_compile: Some(Emitted {
                skeleton: &second_skeleton,
                atlas: &second_sheets.atlas,
            }),
            ..Input::new(&skeleton, &sheets.atlas, &sheets)
        });
        if !report.green {
            return Err(BuildError::Gate(Box::new(report)));
        }
        let meshes = mesh_summary(&self.compiled.skins, false);
        Ok(Build {
            out,
            skeleton,
            atlas: sheets.atlas,
            pages: sheets.pages,
            report,
            warnings: self.warnings,
            meshes,
        })
    }
}

/// Refuses a skeleton that would cost too much to pose and gate. Data that does not load is left to the gate.
fn check_workload(skeleton: &Value) -> Result<(), FileError> {
    let Ok(data) = SkeletonData::from_json(&skeleton.to_string(), SKELETON_FILE) else {
        return Ok(());
    };
    data.check_workload()?;
    Ok(data.check_gate_workload()?)
}

/// Completes the header, and lays out the skeleton and the atlas.
fn emit(
    compiled: &mut Compiled,
    library: &Library,
    placement: Placement,
    out: &Path,
) -> Result<(String, Sheets), BuildError> {
    let images = compiled
        .regions
        .parts_folder()
        .map(|folder| match placement {
            Placement::Copied => format!(
                "../{}/",
                resolve(out)
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
            ),
            _ => Some(way_between(out, &folder))
                .filter(|way| !way.is_empty())
                .unwrap_or_else(|| "./".into()),
        });
    let bounds = setup_bounds(&mut compiled.skeleton).into_iter().flatten();
    let stated = &compiled.skeleton["skeleton"];
    let copied = |header: Object, key: &str| header.maybe(key, stated.get(key).cloned());
    let header = ["x", "y", "width", "height"].into_iter().zip(bounds);
    let header = header.fold(copied(Object::new(), "spine"), |header, (key, value)| {
        header.put(key, number(round6(value)))
    });
    let header = ["fps", "referenceScale"]
        .into_iter()
        .fold(header, copied)
        .maybe("images", images);
    compiled.skeleton["skeleton"] = ["images", "audio"].into_iter().fold(header, copied).into();
    Ok((
        skeleton_text(&compiled.skeleton),
        Sheets::new(library, &compiled.regions, placement, out)?,
    ))
}

/// The corner and size of the box about what the setup pose draws. Data that does not load is left to the gate.
fn setup_bounds(skeleton: &mut Value) -> Option<[f64; 4]> {
    // Only a slider brings an animation into the setup pose, and animations are most of the text.
    let has_slider = skeleton["constraints"]
        .as_array()
        .is_some_and(|all| all.iter().any(|one| one["type"] == "slider"));
    let animations =
        (!has_slider).then(|| std::mem::replace(&mut skeleton["animations"], Object::new().into()));
    let text = skeleton_text(skeleton);
    if let Some(animations) = animations {
        skeleton["animations"] = animations;
    }
    let rig = Rig::new(SkeletonData::from_json(&text, SKELETON_FILE).ok()?).ok()?;
    let mut posed = Skeleton::new(&SkinSet::new(&rig, &[]));
    posed.update(0.0, Physics::Reset);
    let mut low = [f64::INFINITY; 2];
    let mut high = [f64::NEG_INFINITY; 2];
    let mut vertices = Vec::new();
    for &slot in posed.draw_order() {
        if posed
            .world_vertices(slot, &mut vertices)
            .is_some_and(|shown| rig.data().attachments[shown].image().is_some())
        {
            for vertex in &vertices {
                low = [0, 1].map(|axis| low[axis].min(vertex[axis]));
                high = [0, 1].map(|axis| high[axis].max(vertex[axis]));
            }
        }
    }
    Some([low[0], low[1], high[0] - low[0], high[1] - low[1]])
        .filter(|bounds| bounds.iter().all(|&value| (value as f32).is_finite()))
}
