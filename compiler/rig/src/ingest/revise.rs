//! Specs for a skeleton that has been changed, as near to the author's own as will build it.

use std::path::Path;

use rigfarm_files::{Fence, FileError, OutputFolder};
use rigfarm_spine::{SkeletonData, Version};
use serde_json::Value;

use super::merge::merge;
use super::stretch::unstretched;
use super::{
    Export, Findings, IngestOptions, MOTION_FILE, RIG_FILE, motion, replay, rig, shorten_numbers,
    tidy,
};
use crate::art::{Library, Placement};
use crate::build::{ATLAS_FILE, Build, Draft, SKELETON_FILE};
use crate::emit::spec_text;
use crate::load::{Inputs, Sources, beside, way_between};
use crate::read::{Source, parse};
use crate::{BuildError, Options};

/// A changed skeleton, and what it came from.
#[derive(Clone, Copy, Debug)]
pub struct Revision<'a> {
    /// The skeleton as it is now.
    pub skeleton: &'a SkeletonData,
    /// The rig's name, unless specs give one.
    pub name: &'a str,
    /// The author's specs, with the skeleton that they build.
    pub specs: Option<(&'a Inputs, &'a SkeletonData)>,
    /// The folder of its loose images, if it was made from those.
    pub images: Option<&'a Path>,
    /// The text of an atlas that has all its art.
    pub atlas: &'a str,
    /// The folder that this atlas's pages are named from.
    pub pages: &'a Path,
    /// The folder that everything is to be written to.
    pub out: &'a Path,
}

/// Specs, and their gated build with its pages copied.
#[derive(Clone, Debug)]
pub struct Revised {
    rig: String,
    motion: String,
    /// What they build.
    pub build: Build,
    /// Whether the author's specs could not take the changes, so that these are written afresh.
    pub is_respelt: bool,
}

impl Revised {
    /// Adds the specs and the build to a folder's output.
    pub fn write(&self, folder: OutputFolder) -> Result<OutputFolder, FileError> {
        let folder = self.write_art(folder)?;
        let texts = [
            (RIG_FILE, &*self.rig),
            (MOTION_FILE, &self.motion),
            (SKELETON_FILE, self.build.skeleton()),
        ];
        for (name, text) in texts {
            folder.write(name, text.as_bytes())?;
        }
        Ok(folder)
    }

    /// Adds only the atlas and its pages. Specs that were edited there since are neither replaced nor removed.
    pub fn write_art(&self, folder: OutputFolder) -> Result<OutputFolder, FileError> {
        let folder = folder.with_editable(|name| [RIG_FILE, MOTION_FILE].contains(&name));
        folder.write(ATLAS_FILE, self.build.atlas().as_bytes())?;
        for page in self.build.pages().iter().filter(|page| page.is_written) {
            folder.write(&page.name, &page.bytes)?;
        }
        Ok(folder)
    }
}

/// Changes only what differs in the author's specs, if there are any and the result then plays as the skeleton does.
pub fn revise(revision: &Revision<'_>) -> Result<Revised, BuildError> {
    if let Some((inputs, original)) = revision.specs
        && let Some(revised) = revision.amended(inputs, original)?
    {
        return Ok(revised);
    }
    if let Some(images) = revision.images
        && let Ok(revised) = revision.afresh(Some(images), Library::open(None, &Fence::default())?)
    {
        return Ok(revised);
    }
    revision.afresh(
        None,
        Library::of_atlas(revision.atlas, &revision.pages.join(ATLAS_FILE))?,
    )
}

/// The first way in which an older skeleton plays otherwise as Spine 4.3 data, if there is one.
pub fn lost_in_translation(skeleton: &SkeletonData) -> Result<Option<String>, BuildError> {
    let mut findings = Findings::default();
    if skeleton.version != Version::V4_3 {
        let translated = SkeletonData::from_json(&skeleton.to_json().to_string(), SKELETON_FILE)?;
        replay::compare(skeleton.clone(), translated, &mut findings);
    }
    let first = findings.findings.first();
    Ok(first.map(|one| format!("{}: {}", one.place, one.detail)))
}

impl Revision<'_> {
    /// A skeleton's rig spec and motion spec.
    fn convert(
        &self,
        skeleton: &SkeletonData,
        name: &str,
        images: Option<&Path>,
    ) -> Result<[Value; 2], BuildError> {
        let mut json = skeleton.to_json();
        shorten_numbers(&mut json);
        let mut findings = Findings::default();
        tidy::tidy(&mut json, &mut findings);
        let mut export = Export {
            json: &json,
            findings,
        };
        let options = IngestOptions {
            sizes_only: images.is_none(),
            ..IngestOptions::default()
        };
        let images = images.map(|folder| way_between(self.out, folder));
        let rig = rig::convert(&mut export, name, images, &options)?;
        Ok([rig.into(), motion::convert(&mut export, name).into()])
    }

    fn afresh(&self, images: Option<&Path>, library: Library) -> Result<Revised, BuildError> {
        let texts = self
            .convert(&unstretched(self.skeleton, &library), self.name, images)?
            .map(|spec| spec_text(&spec));
        let revised = self.build(texts, None, images, library)?;
        Ok(Revised {
            is_respelt: self.specs.is_some(),
            ..revised
        })
    }

    fn amended(
        &self,
        inputs: &Inputs,
        original: &SkeletonData,
    ) -> Result<Option<Revised>, BuildError> {
        let sources = inputs.sources()?.all;
        let value = |source: &Source| {
            parse(&source.text)
                .ok()
                .flatten()
                .map(Value::from)
                .unwrap_or_default()
        };
        let own_rig = value(&sources[0]);
        let own_motion = inputs.motion.as_ref().map(|_| &sources[1]);
        let name = own_rig["name"].as_str().unwrap_or(self.name);
        let [rig_before, motion_before] = self.convert(original, name, None)?;
        let [rig_after, motion_after] = self.convert(self.skeleton, name, None)?;

        let mut rig = own_rig.clone();
        merge(&mut rig, &rig_before, &rig_after);
        let stated = || beside(&inputs.rig, own_rig["images"].as_str().unwrap_or_default());
        let images = inputs.images.clone().unwrap_or_else(stated);
        if inputs.atlas.is_none() {
            rig["images"] = way_between(self.out, &images).into();
        }

        // Tracks that key a group, or lag, have no one track to match: then whole animations are replaced.
        let mut by_track = own_motion.map_or_else(|| motion_before.clone(), value);
        let mut by_animation = by_track.clone();
        merge(&mut by_track, &motion_before, &motion_after);
        let animations = super::json::members(&motion_after["animations"]);
        for (name, animation) in
            animations.filter(|(name, animation)| motion_before["animations"][name] != **animation)
        {
            by_animation["animations"][name] = animation.clone();
        }
        for motion in [by_track, by_animation] {
            let as_typed = own_motion
                .filter(|&source| value(source) == motion)
                .map(|source| source.text.clone());
            let texts = [
                spec_text(&rig),
                as_typed.unwrap_or_else(|| spec_text(&motion)),
            ];
            let manifest = inputs.manifest.as_ref().and(sources.last().cloned());
            let library = Library::open(inputs.atlas.as_deref(), &inputs.fence)?;
            if let Ok(revised) = self.build(texts, manifest, Some(&images), library)
                && self.is_played_by(&revised.build)?
            {
                return Ok(Some(revised));
            }
        }
        Ok(None)
    }

    fn is_played_by(&self, build: &Build) -> Result<bool, BuildError> {
        let mut findings = Findings::default();
        let built = SkeletonData::from_json(build.skeleton(), SKELETON_FILE)?;
        replay::compare(self.skeleton.clone(), built, &mut findings);
        Ok(!findings.is_blocked())
    }

    fn build(
        &self,
        [rig, motion]: [String; 2],
        manifest: Option<Source>,
        images: Option<&Path>,
        library: Library,
    ) -> Result<Revised, BuildError> {
        let source = |name: &str, text: &str| Source {
            path: self.out.join(name),
            text: text.to_owned(),
        };
        let sources = Sources::new(
            source(RIG_FILE, &rig),
            Some(source(MOTION_FILE, &motion)),
            manifest,
        );
        let options = Options {
            out: Some(self.out.to_owned()),
            placement: Placement::Copied,
            ..Options::default()
        };
        let build = Draft::new(&sources, images, library)?.gate(&options)?;
        Ok(Revised {
            rig,
            motion,
            build,
            is_respelt: false,
        })
    }
}
