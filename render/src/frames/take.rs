//! Which frames to draw.

use rigfarm_files::{did_you_mean, portable_name};
use rigfarm_shot::{Shot, Space};

use super::{Bounds, Poses, SIDECAR_NAME, fit_viewport};
use crate::{Camera, RenderError, View, Viewport};

/// The rate whose sets are named after their animation alone.
const PLAIN_FPS: f64 = 12.0;

/// One set of frames: an animation at one rate, through one camera.
#[derive(Clone, Debug, PartialEq)]
pub struct Take {
    /// The set's folder: portable, and distinct within its plan.
    pub dir: String,
    /// Index of the animation; `None` for the setup pose.
    pub animation: Option<usize>,
    /// Frames a second.
    pub fps: f64,
    /// How many frames it has.
    pub sampled: usize,
    /// What it shows.
    pub camera: Camera,
}

/// What to draw of a Shot.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// Names of animations, or indices where no name matches; all of them if empty.
    pub animations: Vec<String>,
    /// Frames a second.
    pub fps: f64,
    /// Pixels on the frame's longer side, unless `viewport` is given.
    pub longest: u32,
    /// A fixed viewport, in place of the one that holds every pose.
    pub viewport: Option<Viewport>,
    /// Directions to see a solid scene from; the front if empty.
    pub views: Vec<View>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            animations: Vec::new(),
            fps: PLAIN_FPS,
            longest: 256,
            viewport: None,
            views: Vec::new(),
        }
    }
}

impl Plan {
    /// The sets to draw. A Shot with no animation gets one of its setup pose.
    pub fn takes(&self, shot: &Shot) -> Result<Vec<Take>, RenderError> {
        self.takes_through(shot, |view, animations| {
            Ok(vec![
                fit_viewport(shot, view, self.longest)?;
                animations.len()
            ])
        })
    }

    /// As [`Self::takes`], where `fit` gives the box of each animation from the Shot's bounds in each view. It is not
    /// called if the plan has a viewport.
    pub fn fitted_takes(
        &self,
        shot: &Shot,
        mut fit: impl FnMut(&Bounds, Option<usize>) -> Result<Viewport, RenderError>,
    ) -> Result<Vec<Take>, RenderError> {
        self.takes_through(shot, |view, animations| {
            let bounds = Bounds::new(shot, view)?;
            animations
                .iter()
                .map(|&animation| fit(&bounds, animation))
                .collect()
        })
    }

    fn takes_through(
        &self,
        shot: &Shot,
        mut fit: impl FnMut(View, &[Option<usize>]) -> Result<Vec<Viewport>, RenderError>,
    ) -> Result<Vec<Take>, RenderError> {
        let views = if self.views.is_empty() {
            &[View::FRONT][..]
        } else {
            &self.views
        };
        if shot.scene().space == Space::Flat && views != [View::FRONT] {
            return Err(RenderError::BadRequest(
                "a flat rig is seen only from the front; --view is for 3D models".into(),
            ));
        }
        let animations = self.chosen(shot)?;
        let mut taken = vec![SIDECAR_NAME.to_owned()];
        let mut takes = Vec::new();
        for &view in views {
            let viewports = match self.viewport {
                Some(given) => vec![given.validated()?; animations.len()],
                None => fit(view, &animations)?,
            };
            for (&animation, viewport) in animations.iter().zip(viewports) {
                let poses = Poses::new(shot, animation, self.fps, 0.0)?;
                let seen = if view == View::FRONT {
                    String::new()
                } else {
                    format!("@{view}")
                };
                let rate = if self.fps == PLAIN_FPS {
                    String::new()
                } else {
                    format!("@{}fps", self.fps)
                };
                let dir = portable_name(&format!("{}{seen}{rate}", poses.name()), &taken);
                taken.push(dir.clone());
                takes.push(Take {
                    dir,
                    animation,
                    fps: self.fps,
                    sampled: poses.count(),
                    camera: Camera { viewport, view },
                });
            }
        }
        Ok(takes)
    }

    fn chosen(&self, shot: &Shot) -> Result<Vec<Option<usize>>, RenderError> {
        let all = shot.source().animations();
        if self.animations.is_empty() {
            return Ok(if all.is_empty() {
                vec![None]
            } else {
                (0..all.len()).map(Some).collect()
            });
        }
        let find = |name: &String| {
            shot.choose_animation(name).map(Some).ok_or_else(|| {
                let names: Vec<&str> = all.iter().map(|one| one.name.as_str()).collect();
                let hint = did_you_mean(name, names.iter().copied());
                RenderError::UnknownAnimation(format!(
                    "there is no animation {name:?} among {names:?}{hint}"
                ))
            })
        };
        self.animations.iter().map(find).collect()
    }
}
