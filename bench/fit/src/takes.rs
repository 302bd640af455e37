//! Which set of frames shows which animation, how long that is, and where the camera stood.

use rigfarm_check::solving::{find_animation, viewports};
use rigfarm_check::{Options as Framing, Scope};
use rigfarm_files::did_you_mean;
use rigfarm_render::{Style, Viewport};
use rigfarm_shot::{Shot, frame_count};
use rigfarm_spine::{Animation, SkeletonData};

use crate::wardrobe::Wardrobe;
use crate::{FitError, Job, rounded};

/// One set of frames.
#[derive(Clone, Debug)]
pub struct Take {
    pub set: usize,
    /// `None` for the setup pose.
    pub animation: Option<usize>,
    pub fps: f64,
    /// How long the animation should be, in seconds.
    pub duration: f64,
}

/// One take for each animation that is asked for, from its fullest set. Animations that the skeleton lacks are added.
pub fn takes(
    job: &Job<'_>,
    wardrobe: &Wardrobe,
    data: &mut SkeletonData,
) -> Result<Vec<Take>, FitError> {
    let folder = job.references.folder();
    let shot = wardrobe.dress(data)?;
    let is_shown = |name: &String| {
        folder
            .sets
            .iter()
            .any(|set| set.animation.as_ref() == Some(name))
    };
    let meant = |name: &String| match shot.choose_animation(name) {
        Some(own) if !is_shown(name) => data.animations[own].name.clone(),
        _ => name.clone(),
    };
    let wanted = Vec::from_iter(job.options.animations.iter().map(meant));
    let mut offered = Vec::new();
    let mut takes: Vec<Take> = Vec::new();
    for (set, files) in folder
        .sets
        .iter()
        .enumerate()
        .filter(|(_, files)| !files.frames.is_empty())
    {
        let own = find_animation(folder, files, &shot, None).ok().flatten();
        let is_still = folder.sidecar.is_none() && files.sampled == 1;
        let name = own.map(|own| data.animations[own].name.clone());
        let name = name.or(files.animation.clone().filter(|_| !is_still));
        offered.extend(name.clone());
        if !wanted.is_empty() && !name.as_ref().is_some_and(|name| wanted.contains(name)) {
            continue;
        }
        let animation = name.map(|name| animation_named(data, name));
        let own_duration = animation.map_or(0.0, |at| data.animations[at].duration());
        let own_count = frame_count(own_duration, files.fps);
        // A loop that another tool saved often leaves out its last frame.
        let is_long_enough = own_count == files.sampled
            || (folder.sidecar.is_none() && own_duration > 0.0 && own_count == files.sampled + 1);
        let duration = match is_long_enough || !job.options.edits.keys {
            true => own_duration,
            false => rounded(files.sampled.saturating_sub(1) as f64 / files.fps, 6),
        };
        let take = Take {
            set,
            animation,
            fps: files.fps,
            duration,
        };
        match takes.iter_mut().find(|known| known.animation == animation) {
            Some(known) if folder.sets[known.set].frames.len() < files.frames.len() => {
                *known = take
            }
            Some(_) => {}
            None => takes.push(take),
        }
    }
    if let Some(missing) = wanted.iter().find(|&name| !offered.contains(name)) {
        let near = did_you_mean(missing, offered.iter().map(String::as_str));
        return Err(FitError::Request(format!(
            "the frames show no animation {missing:?}{near}"
        )));
    }
    if takes.is_empty() {
        return Err(FitError::Request(
            "there are no frames to fit to; a contact sheet alone is not enough".into(),
        ));
    }
    Ok(takes)
}

fn animation_named(data: &mut SkeletonData, name: String) -> usize {
    data.animations
        .iter()
        .position(|one| one.name == name)
        .unwrap_or_else(|| {
            let empty = Animation {
                name,
                ..Animation::default()
            };
            data.animations.push(empty.into());
            data.animations.len() - 1
        })
}

/// How the frames were drawn, and each take's box.
#[derive(Clone, Debug)]
pub struct Cameras {
    pub style: Style,
    pub viewports: Vec<Viewport>,
    /// Whether the frames say where the camera stood. If not, the root's place and size are the camera's to choose.
    pub are_declared: bool,
}

impl Cameras {
    /// The boxes that the frames declare, if all do.
    pub fn declared(job: &Job<'_>, takes: &[Take]) -> Option<Self> {
        let folder = job.references.folder();
        let viewports = takes
            .iter()
            .map(|take| folder.sets[take.set].viewport)
            .collect::<Option<_>>()?;
        Some(Self {
            style: rigfarm_check::solving::recorded_style(folder),
            viewports,
            are_declared: true,
        })
    }

    /// The same boxes about their middles, showing everything this many times as large.
    pub fn zoomed(&self, zoom: f64) -> Self {
        let mut cameras = self.clone();
        for viewport in &mut cameras.viewports {
            viewport.x += viewport.width * (1.0 - 1.0 / zoom) / 2.0;
            viewport.y += viewport.height * (1.0 - 1.0 / zoom) / 2.0;
            viewport.width /= zoom;
            viewport.height /= zoom;
            viewport.scale *= zoom;
        }
        cameras
    }

    /// Those, or else the one box that lays the rig's ink on the frames'.
    pub fn new(
        job: &Job<'_>,
        shot: &Shot,
        takes: &[Take],
        skin: Option<&str>,
    ) -> Result<Self, FitError> {
        if let Some(declared) = Self::declared(job, takes) {
            return Ok(declared);
        }
        let framing = Framing {
            skin: skin.map(Into::into),
            scope: Scope::Shared,
            ..Framing::default()
        };
        let (style, by_set) = viewports(job.backend, shot, job.references, &framing)?;
        let viewports = takes
            .iter()
            .map(|take| by_set[take.set])
            .collect::<Option<_>>();
        let viewports = viewports.ok_or_else(|| {
            FitError::Request("the rig cannot be laid on every set of frames".into())
        })?;
        Ok(Self {
            style,
            viewports,
            are_declared: false,
        })
    }
}
