//! From the name of a pose to the pose, on one body.

use std::collections::BTreeMap;

use rigfarm_files::did_you_mean;

use crate::cues::Cues;
use crate::error::Refusal;
use crate::library::{CATALOGUE, Library};
use crate::offsets::Offsets;
use crate::pose::Pose;
use crate::spec::{Blend, Plan};

/// The longest chain of custom poses built on one another.
const MAX_CHAIN: usize = 64;

pub struct Resolver<'a> {
    pub library: &'a Library,
    pub plan: &'a Plan,
    /// The last frame of the part before.
    pub previous: Option<Pose>,
    /// This body's pelvis height over the library's.
    stature: f64,
    built: BTreeMap<&'a str, (Pose, Cues)>,
    building: Vec<&'a str>,
}

impl<'a> Resolver<'a> {
    pub fn new(library: &'a Library, plan: &'a Plan, previous: Option<Pose>, stature: f64) -> Self {
        Self {
            library,
            plan,
            previous,
            stature,
            built: BTreeMap::new(),
            building: Vec::new(),
        }
    }

    /// A pose of the library, at this body's size.
    pub fn fitted(&self, pose: Pose) -> Pose {
        Pose {
            pelvis: pose.pelvis * self.stature,
            ..pose
        }
    }

    /// A custom pose, one of the catalogue, `Clip@frame` or `@prev`; after `~`, its mirror image.
    pub fn pose(&mut self, written: &str) -> Result<Pose, Refusal> {
        let name = written.strip_prefix('~').unwrap_or(written);
        let pose = self.unmirrored(name, written)?;
        Ok(if name.len() < written.len() {
            pose.mirrored()
        } else {
            pose
        })
    }

    /// The targets and hand shapes of a custom pose that has been built. Other poses have none.
    pub fn cues(&self, written: &str) -> Cues {
        let name = written.strip_prefix('~').unwrap_or(written);
        let own = self.built.get(name).map(|(_, cues)| *cues);
        own.unwrap_or_default().mirrored_if(name != written)
    }

    fn unmirrored(&mut self, name: &str, written: &str) -> Result<Pose, Refusal> {
        let unknown = |message: String| Refusal::new("unknown-pose", written, message);
        let catalogued = CATALOGUE
            .iter()
            .find(|entry| entry.0 == name)
            .map(|entry| entry.1);
        let custom = &self.plan.spec.poses;
        // A custom pose may take the name of the catalogue's pose that it is built from.
        let shadows = catalogued.is_some() && self.building.last() == Some(&name);
        if let Some((name, _)) = custom.get_key_value(name).filter(|_| !shadows) {
            return self.custom(name);
        }
        if name == "@prev" {
            let message =
                "\"@prev\" is the last frame of the part before, and there is none; name a pose";
            return self.previous.clone().ok_or_else(|| unknown(message.into()));
        }
        if catalogued.is_none() && !name.contains('@') {
            let advice = match did_you_mean(
                name,
                custom
                    .keys()
                    .map(String::as_str)
                    .chain(CATALOGUE.map(|entry| entry.0)),
            ) {
                _ if self.library.clip(name).is_ok() => {
                    format!("; it is a clip, so write \"{name}@0\" for a frame of it")
                }
                near if near.is_empty() => "; `rigfarm clip --list` prints the poses".into(),
                near => near,
            };
            return Err(unknown(format!("there is no pose {name:?}{advice}")));
        }
        let pose = self.library.frame(catalogued.unwrap_or(name));
        Ok(self.fitted(pose.map_err(|problem| unknown(format!("pose {name:?}: {problem}")))?))
    }

    fn custom(&mut self, name: &'a str) -> Result<Pose, Refusal> {
        if let Some((pose, _)) = self.built.get(name) {
            return Ok(pose.clone());
        }
        if self.building.contains(&name) {
            let chain = self.building.join(" from ");
            return Err(Refusal::invalid(
                name,
                format!("pose {name:?} is built from itself: {chain} from {name}"),
            ));
        }
        if self.building.len() >= MAX_CHAIN {
            let message = format!(
                "pose {name:?} lies more than {MAX_CHAIN} poses deep; define earlier poses first"
            );
            return Err(Refusal::new("spec-limit", name, message));
        }
        self.building.push(name);
        let recipe = &self.plan.spec.poses[name];
        let start = self.pose(&recipe.from)?;
        let pose = self.adjusted(
            start,
            recipe.mirror,
            recipe.blend.as_ref(),
            recipe.set.as_ref(),
        )?;
        self.building.pop();
        let cues = self.cues(&recipe.from).mirrored_if(recipe.mirror);
        let cues = cues.with(recipe.reach.as_ref(), recipe.hands.as_ref())?;
        self.built.insert(name, (pose.clone(), cues));
        Ok(pose)
    }

    /// Mirrors, then blends, then offsets.
    pub fn adjusted(
        &mut self,
        start: Pose,
        mirror: bool,
        blend: Option<&Blend>,
        set: Option<&Offsets>,
    ) -> Result<Pose, Refusal> {
        let mut pose = if mirror { start.mirrored() } else { start };
        if let Some(blend) = blend {
            pose = pose.blended(
                &self.pose(&blend.pose)?,
                blend.w.map_or(0.5, |share| share.0),
                &self.library.rest,
            );
        }
        if let Some(set) = set {
            set.scaled(self.plan.amp)
                .apply(&mut pose, &self.library.rest);
        }
        Ok(pose)
    }
}
