//! A whole folder of rigs: a frame set for each, and an index page of their sheets.

use std::path::Path;

use rigfarm_files::{OutputFolder, did_you_mean, portable_name};
use rigfarm_open::{
    Candidate, FoundRig, OpenError, Opened, Options, PageCache, PassedOver, Project, Settings,
    rig_stem,
};
use rigfarm_page::{Exhibit, Finding, Gallery, Sheet, Tone};
use rigfarm_render::frames::{SetRecord, frame_name};
use rigfarm_render::{Backend, Fault, RenderError};

use crate::{ExportError, Job, Written};

/// The index page's file name.
pub const INDEX_NAME: &str = "index.html";

/// What became of one rig of a folder.
#[derive(Debug)]
pub struct Rendered {
    /// Its path from the folder, with `/` between its parts.
    pub name: String,
    /// The folder of its frame set, within the output.
    pub dir: String,
    /// What is probably a mistake in it.
    pub warnings: Vec<String>,
    /// What was written, or why nothing was. `None` if it has none of the animations asked for.
    pub result: Result<Option<Written>, ExportError>,
}

/// `heroes/fox.json` gives `heroes_fox`, and `fox/skeleton.json` and `fox/fox.skel.bytes` give `fox`.
fn dir_for(name: &str, taken: &[String]) -> String {
    let mut parts: Vec<&str> = name.split('/').collect();
    let file = parts.pop().unwrap_or_default();
    let stem = rig_stem(file.as_ref());
    if parts
        .last()
        .is_none_or(|parent| !["skeleton", "rig", parent].contains(&&*stem))
    {
        parts.push(&stem);
    }
    portable_name(&parts.join("_"), taken)
}

/// A whole folder of rigs, and how to draw them.
pub struct FolderJob<'a> {
    /// The rigs.
    pub project: &'a Project,
    /// What the search for them passed over.
    pub passed_over: &'a [PassedOver],
    /// How rigs are dressed and played, where that is not left to the settings.
    pub options: &'a Options,
    /// What to draw of a rig that has these settings.
    pub job_for: &'a dyn Fn(&Settings) -> Result<Job, ExportError>,
}

impl FolderJob<'_> {
    /// Writes a frame set under `out` for each rig, and then the index page.
    ///
    /// A rig wears the skin that is named if it has it, and else a whole one. A rig that is refused is listed as such on the
    /// page and stops no other. `report` hears of each rig as it is finished.
    pub fn write(
        &self,
        backend: &dyn Backend,
        out: &Path,
        report: &mut dyn FnMut(Rendered),
    ) -> Result<(), ExportError> {
        let folder = &self.project.folder;
        let usual = (self.job_for)(&self.project.settings()?.for_rig(""))?;
        usual.formats.allow(usual.plan.fps)?;
        self.require_skin()?;
        let index = OutputFolder::begin(out, "index")?;
        index.reserve(&[INDEX_NAME])?;
        let pages = PageCache::default();
        let mut taken = vec![INDEX_NAME.to_owned()];
        let mut exhibits = Vec::new();
        let mut drawn = 0;
        let mut failed = 0;
        for rig in &self.project.rigs {
            let name = self.project.name_of(&rig.path);
            let dir = dir_for(&name, &taken);
            taken.push(dir.clone());
            let job = (self.job_for)(&rig.settings()?)?;
            let mut warnings = Vec::new();
            let result = match job.write_rig(
                rig,
                self.options,
                &pages,
                backend,
                &out.join(&dir),
                &mut warnings,
            ) {
                Err(error) if error.fault() == Fault::Machine => return Err(error),
                result => result,
            };
            drawn += usize::from(matches!(result, Ok(Some(_))));
            failed += usize::from(result.is_err());
            let rendered = Rendered {
                name,
                dir,
                warnings,
                result,
            };
            exhibits.extend(job.exhibit(&rendered));
            report(rendered);
        }
        if exhibits.is_empty() {
            let problem = format!(
                "no rig in {} has an animation among {:?}",
                folder.display(),
                usual.plan.animations
            );
            return Err(RenderError::BadRequest(problem).into());
        }
        let facts = vec![
            ("Rigs".into(), drawn.to_string()),
            ("Rate".into(), format!("{} fps", usual.plan.fps)),
        ];
        let failure = (failed > 0).then(|| {
            Finding::new(
                Tone::Bad,
                format!("{failed} of {} could not be drawn.", drawn + failed),
            )
        });
        let passed_over = PassedOver::notes(self.passed_over)
            .into_iter()
            .map(|note| Finding::new(Tone::Warn, note));
        let gallery = Gallery {
            title: folder.display().to_string(),
            facts,
            findings: failure.into_iter().chain(passed_over).collect(),
            exhibits,
        };
        index.write(INDEX_NAME, gallery.html().as_bytes())?;
        Ok(index.commit(INDEX_NAME)?)
    }

    /// A skin that no rig has is a slip of the keys.
    fn require_skin(&self) -> Result<(), RenderError> {
        let Some(skin) = &self.options.skin else {
            return Ok(());
        };
        let mut known = Vec::new();
        for candidate in self.project.rigs.iter().filter_map(|rig| rig.read().ok()) {
            if candidate.has_skin(skin) {
                return Ok(());
            }
            known.extend(candidate.skins());
        }
        Err(RenderError::BadRequest(format!(
            "no rig in {} has the skin {skin:?}{}",
            self.project.folder.display(),
            did_you_mean(skin, known.iter().map(String::as_str))
        )))
    }
}

impl Job {
    fn write_rig(
        &self,
        rig: &FoundRig,
        options: &Options,
        pages: &PageCache,
        backend: &dyn Backend,
        out: &Path,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Written>, ExportError> {
        let candidate = rig.read()?;
        let (options, opened) = match &candidate {
            Candidate::Spine(_) => {
                let options = Options {
                    skin: options.skin.clone().filter(|skin| candidate.has_skin(skin)),
                    clips: Vec::new(),
                    scene: None,
                    ..options.clone()
                };
                candidate.open_whole(&rig.complete(&options, &candidate)?, pages)?
            }
            Candidate::Gltf(_) => open_model(&candidate, options, pages, warnings)?,
        };
        let mut job = self.clone();
        job.plan
            .animations
            .retain(|name| opened.shot.choose_animation(name).is_some());
        if job.plan.animations.is_empty() && !self.plan.animations.is_empty() {
            return Ok(None);
        }
        if matches!(candidate, Candidate::Spine(_)) {
            job.plan.views.clear();
        }
        warnings.extend(opened.warnings.iter().map(ToString::to_string));
        let prepared = job.prepare(&candidate, &options, opened)?;
        warnings.extend_from_slice(&prepared.warnings);
        prepared.write(backend, out).map(Some)
    }

    fn exhibit(
        &self,
        Rendered {
            name,
            dir,
            warnings,
            result,
        }: &Rendered,
    ) -> Option<Exhibit> {
        let mut findings: Vec<Finding> = warnings
            .iter()
            .map(|warning| Finding::new(Tone::Warn, warning))
            .collect();
        let sheets = match result {
            Ok(None) => return None,
            Ok(Some(written)) => {
                findings.extend(
                    written
                        .sidecar
                        .skin
                        .iter()
                        .map(|skin| Finding::new(Tone::Plain, format!("Skin: {skin}"))),
                );
                written
                    .sidecar
                    .sets
                    .iter()
                    .map(|set| self.sheet(dir, set, &written.exports))
                    .collect()
            }
            Err(error) => {
                findings.push(Finding::new(Tone::Bad, error.to_string()));
                Vec::new()
            }
        };
        Some(Exhibit {
            name: name.clone(),
            findings,
            sheets,
        })
    }

    fn sheet(&self, dir: &str, set: &SetRecord, exports: &[String]) -> Sheet {
        let has_sheet = self.sheet.is_some() && set.sampled > 1;
        let file = if has_sheet {
            "contact.png".into()
        } else {
            frame_name(self.range.unwrap_or_default()[0])
        };
        let link = |path: &String| {
            Some((
                path.strip_prefix(&set.dir)?.strip_prefix('/')?.into(),
                format!("{dir}/{path}"),
            ))
        };
        let view = set.view.map_or(String::new(), |view| format!(", {view}"));
        Sheet {
            caption: format!(
                "{}{view} · {:.2} s",
                set.animation.as_deref().unwrap_or("setup pose"),
                set.duration
            ),
            picture: format!("{dir}/{}/{file}", set.dir),
            links: exports.iter().filter_map(link).collect(),
        }
    }
}

/// A folder's options may be meant for some of its rigs only, so a model that they do not suit is drawn plainly.
fn open_model(
    model: &Candidate,
    options: &Options,
    pages: &PageCache,
    warnings: &mut Vec<String>,
) -> Result<(Options, Opened), OpenError> {
    let options = Options {
        atlases: Vec::new(),
        skin: None,
        pma: None,
        ..options.clone()
    };
    match model.open_whole(&options, pages) {
        Err(OpenError::Runtime(_, unsuited)) => {
            warnings.push(format!("it is drawn as it is, since {unsuited}"));
            model.open_whole(&Options::default(), pages)
        }
        opened => opened,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_are_named_for_their_rigs_and_never_alike() {
        let names = [
            "heroes/fox.json",
            "fox/skeleton.json",
            "fox/fox.SKEL.bytes",
            "skeleton.glb",
            "index.html.json",
        ];
        let dirs = names
            .iter()
            .fold(vec![INDEX_NAME.to_owned()], |mut taken, name| {
                taken.push(dir_for(name, &taken));
                taken
            });
        assert_eq!(
            dirs[1..],
            ["heroes_fox", "fox", "fox~2", "skeleton", "index.html~2"]
        );
    }
}
