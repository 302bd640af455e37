//! Finding every image in every frame, with a rig in which each has a bone of its own and may be anywhere.

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use rigfarm_check::solving::{recorded_style, spread};
use rigfarm_render::Viewport;
use rigfarm_shot::Affine;
use rigfarm_spine::{Animation, SkeletonData};

use super::copies::{keep_apart, widened};
use super::order::{Votes, votes};
use super::pictures::Picture;
use super::skeleton;
use crate::footage::{Captures, Footage};
use crate::model::figure::Level;
use crate::model::leeway::Leeway;
use crate::model::unknowns::Knob;
use crate::passes::{Passes, survey};
use crate::search::capture::{Capture, capture};
use crate::search::study::Match;
use crate::takes::{Cameras, Take};
use crate::wardrobe::Wardrobe;
use crate::{FitError, Job, median};

/// An image is seen where it is in less doubt than this.
const SEEN_DOUBT: f64 = 0.3;
/// The size of the art is found with this many of the largest images, in this many frames.
const SIZING_PICTURES: usize = 5;
const SIZING_FRAMES: usize = 2;
/// Sizes that are tried, each this much larger than the last. A search finds an image that is half as far out.
const SIZES: i32 = 11;
const SIZE_STEP: f64 = 1.15;
/// A size that is within this share of the declared one is taken to be that.
const SAME_SIZE: f64 = 0.04;

/// For one image, and for each still: from its texels, with y up, to the world.
pub type Sightings = Vec<Option<DAffine2>>;

pub struct Flat {
    /// The images, and then a copy for each further time that a frame shows one.
    pub pictures: Vec<Picture>,
    pub cameras: Cameras,
    /// World units to a texel.
    pub unit: f64,
    /// The longer side of the figure, in world units.
    pub size: f64,
    pub finest: Level,
    /// By picture. They leave out `unit`.
    pub sightings: Vec<Sightings>,
    /// The stills of each take.
    pub takes: Vec<Range<usize>>,
    pub votes: Votes,
}

/// What searches the frames for loose images.
pub struct Finder<'a> {
    pub job: Job<'a>,
    pub wardrobe: &'a Wardrobe,
    pub takes: &'a [Take],
    /// Empty ones, as long as the takes.
    pub animations: &'a [Arc<Animation>],
}

pub fn flat_map(bone: &Affine) -> DAffine2 {
    let [x, y, _] = bone.0;
    DAffine2::from_cols_array(&[x[0], y[0], x[1], y[1], x[3], y[3]])
}

fn is_seen(matched: &Option<Match>) -> bool {
    matched.is_some_and(|matched| matched.doubt() < SEEN_DOUBT)
}

impl Flat {
    pub fn find(
        job: Job<'_>,
        wardrobe: &Wardrobe,
        takes: &[Take],
        pictures: &[Picture],
        animations: &[Arc<Animation>],
    ) -> Result<Self, FitError> {
        let finder = Finder {
            job,
            wardrobe,
            takes,
            animations,
        };
        let (cameras, unit) = finder.cameras(finder.scale(pictures)?);
        let (mut footage, mut captures) = finder.search(pictures, (&cameras, unit), &[])?;
        let copies = finder.copies(pictures, &captures, (&cameras, unit), footage.finest)?;
        let pictures = [pictures, &copies].concat();
        if !copies.is_empty() {
            (footage, captures) = finder.search(&pictures, (&cameras, unit), &captures)?;
        }
        let mut sightings = vec![vec![None; captures.len()]; pictures.len()];
        for (still, capture) in captures
            .iter()
            .enumerate()
            .filter_map(|(still, one)| Some((still, one.as_ref()?)))
        {
            let pose = footage.poser(still).pose(&capture.posture);
            for picture in (0..pictures.len()).filter(|&picture| is_seen(&capture.matches[picture]))
            {
                sightings[picture][still] = Some(flat_map(&pose.bones[picture + 1]));
            }
        }
        keep_apart(&pictures, &mut sightings);
        let votes = votes(&footage, &captures)?;
        let takes = Vec::from_iter((0..takes.len()).map(|take| footage.stills_of(take)));
        let size = footage.size;
        let finest = footage.finest;
        Ok(Self {
            pictures,
            cameras,
            unit,
            size,
            finest,
            sightings,
            takes,
            votes,
        })
    }
}

impl<'a> Finder<'a> {
    /// Searches every frame. `earlier` has what was found with fewer pictures, if anything.
    fn search(
        &self,
        pictures: &[Picture],
        (cameras, unit): (&'a Cameras, f64),
        earlier: &[Option<Capture>],
    ) -> Result<(Footage<'a>, Captures), FitError> {
        let (_, mut footage, leeway) = self.footage(pictures, cameras, unit)?;
        let start = |still: usize| match earlier.get(still) {
            Some(Some(found)) => widened(found, &footage),
            _ => footage.unchanged(),
        };
        let first = survey(&footage, (0..).map(start))?;
        let mut passes = Passes::new(&mut footage, &leeway);
        passes.search(&first)?;
        let captures = passes.captures;
        Ok((footage, captures))
    }

    /// The cameras, and the world units to a texel, for this many pixels to a texel.
    pub fn cameras(&self, scale: f64) -> (Cameras, f64) {
        if let Some(declared) = Cameras::declared(&self.job, self.takes) {
            let unit = scale / declared.viewports[0].scale;
            return (
                declared,
                if (unit - 1.0).abs() < SAME_SIZE {
                    1.0
                } else {
                    unit
                },
            );
        }
        let folder = self.job.references.folder();
        let viewport = |take: &Take| {
            let rect = folder.sets[take.set].rect;
            let [width, height] = [rect.width(), rect.height()].map(|side| side as f64 / scale);
            let [pixel_width, pixel_height] = [rect.width() as u32, rect.height() as u32];
            Viewport {
                x: -width / 2.0,
                y: 0.0,
                width,
                height,
                scale,
                pixel_width,
                pixel_height,
            }
        };
        let viewports = self.takes.iter().map(viewport).collect();
        (
            Cameras {
                style: recorded_style(folder),
                viewports,
                are_declared: false,
            },
            1.0,
        )
    }

    /// The flat rig, beside the frames.
    pub fn footage(
        &self,
        pictures: &[Picture],
        cameras: &'a Cameras,
        unit: f64,
    ) -> Result<(SkeletonData, Footage<'a>, Leeway), FitError> {
        let Viewport {
            x,
            y,
            width,
            height,
            ..
        } = cameras.viewports[0];
        let data = skeleton::flat(
            pictures,
            unit,
            DVec2::new(x + width / 2.0, y + height / 2.0),
            self.animations,
        )?;
        let mut footage = Footage::new(self.job, self.wardrobe.dress(&data)?, self.takes, cameras)?;
        footage.figure.is_loose.fill(true);
        let leeway = Leeway::of_loose_parts(&footage);
        Ok((data, footage, leeway))
    }

    /// Pixels of the frames to a texel of the images: as the frames declare if that fits, or else what fits best.
    pub fn scale(&self, pictures: &[Picture]) -> Result<f64, FitError> {
        let largest = &pictures[..pictures.len().min(SIZING_PICTURES)];
        if let Some(declared) = Cameras::declared(&self.job, self.takes) {
            let scale = declared.viewports[0].scale;
            let (seen, found) = self.try_scale(largest, scale)?;
            if seen > 0.0 && (found / scale - 1.0).abs() < 2.0 * SAME_SIZE {
                return Ok(scale);
            }
        }
        // Images that overlap or take turns have more ink than a frame shows, so this is about the least.
        let ink = self.job.references.load(self.takes[0].set, 0)?.bounds();
        let least = (0.3 * (ink.width() * ink.height()).max(1) as f64
            / pictures.iter().map(|one| one.area).sum::<f64>().max(1.0))
        .sqrt();
        let mut best = (0.0, least);
        for step in 0..SIZES {
            let tried = self.try_scale(largest, least * libm::pow(SIZE_STEP, step.into()))?;
            best = if tried.0 > best.0 { tried } else { best };
        }
        Ok(self.try_scale(largest, best.1)?.1)
    }

    /// The area in px² that some images explain at about this scale, and the scale that they are found at.
    fn try_scale(&self, pictures: &[Picture], scale: f64) -> Result<(f64, f64), FitError> {
        let (cameras, unit) = self.cameras(scale);
        let (_, footage, leeway) = self.footage(pictures, &cameras, unit)?;
        let prior = crate::learn::Learned::nothing(&footage).open_prior(&leeway, 0);
        let jobs = Vec::from_iter(
            spread(footage.stills.len(), SIZING_FRAMES)
                .into_iter()
                .map(|still| (still, [footage.unchanged()])),
        );
        let found = footage.study(&jobs, async |study, starts| {
            capture(study, &prior, starts, true).await
        })?;
        let mut area = 0.0;
        let mut sizes = Vec::new();
        for Capture {
            posture, matches, ..
        } in &found
        {
            for (picture, matched) in matches
                .iter()
                .enumerate()
                .filter(|(_, matched)| is_seen(matched))
            {
                area += matched.map_or(0.0, |matched| matched.visible - 3.0 * matched.bad);
                sizes.push(
                    [Knob::ScaleX, Knob::ScaleY]
                        .map(|knob| posture.amounts[knob.at(picture + 1)])
                        .iter()
                        .sum::<f64>()
                        / 2.0,
                );
            }
        }
        Ok((
            area,
            unit * cameras.viewports[0].scale * libm::exp(median(sizes).unwrap_or(0.0)),
        ))
    }
}
