//! Antialiased references. Where one shows what the candidate would if that were antialiased too, the difference that
//! antialiasing makes is taken out of it, so that tracking and the solver do not take edges for faults.
//!
//! Like decoding, this prepares a reference, so it runs on the CPU whatever the back end.

use rigfarm_render::frames::FrameFolder;
use rigfarm_render::{Camera, Cpu, Frame, Image, Rect, Reference, Rgba};

use crate::CheckError;
use crate::session::{FrameSet, Session, spread};

/// Frames that tell whether a set is antialiased.
const SAMPLES: usize = 2;
/// It is, if this share of the pixels that antialiasing would plainly change bear that out.
const ANTIALIASED: f64 = 0.25;
/// A plain change, as a sum over red, green and blue.
const PLAIN: u32 = 24;
/// A pixel bears it out if, within this many px, the smooth picture leaves under half of the sharp one's error.
const REACH: i32 = 2;

/// Samples along each side of a pixel for antialiasing: 4 in a small frame, 2 in a large one, and none in a huge one.
pub(super) fn samples_a_side(frame: Rect) -> Option<u32> {
    match frame.width().max(frame.height()) {
        ..=512 => Some(4),
        513..=2048 => Some(2),
        _ => None,
    }
}

/// The camera with a pixel for each sample.
pub fn fine_camera(camera: &Camera) -> Option<Camera> {
    let width = camera.viewport.pixel_width;
    let height = camera.viewport.pixel_height;
    let factor = samples_a_side(camera.viewport.rect())?;
    let viewport = camera
        .viewport
        .resized(factor.into(), factor * width, factor * height)
        .validated()
        .ok()?;
    Some(Camera {
        viewport,
        ..*camera
    })
}

/// The finer camera for a set, if its frames are antialiased.
pub(crate) fn camera_for(
    session: &Session<'_>,
    frame_set: &FrameSet<'_>,
    camera: &Camera,
) -> Result<Option<Camera>, CheckError> {
    let is_known_sharp = is_known_sharp(session.references.folder());
    let Some(fine) = fine_camera(camera).filter(|_| !is_known_sharp) else {
        return Ok(None);
    };
    let samples = session.samples(frame_set, &spread(frame_set.compared, SAMPLES))?;
    // A pose that cannot be drawn is reported when its turn comes.
    let (Ok(frames), Ok(fines)) = (
        session.frames(&samples, camera),
        session.frames(&samples, &fine),
    ) else {
        return Ok(None);
    };
    let references = samples.iter().map(|sample| &sample.reference);
    Ok(is_antialiased(frames.iter().zip(&fines).zip(references)).then_some(fine))
}

/// Whether the frames record that they were drawn without antialiasing.
pub fn is_known_sharp(folder: &FrameFolder) -> bool {
    let sidecar = folder.sidecar.as_ref();
    sidecar.is_some_and(|sidecar| sidecar.raster_rules.is_some() && sidecar.supersample.is_none())
}

/// Whether references bear out antialiasing. Each comes with the candidate's frame, and with that enlarged.
pub fn is_antialiased<'a>(
    samples: impl IntoIterator<Item = ((&'a Frame, &'a Frame), &'a Reference)>,
) -> bool {
    let mut plain = 0.0;
    let mut borne_out = 0.0;
    for ((frame, fine), reference) in samples {
        let Some(pictures) = Pictures::new(frame, fine, reference) else {
            continue;
        };
        for (x, y) in pictures.changed(PLAIN) {
            plain += 1.0;
            borne_out += f64::from(pictures.bears_out(x, y));
        }
    }
    borne_out > ANTIALIASED * plain
}

/// The reference as it would be without antialiasing, as far as the candidate can tell. `fine` is `frame` enlarged.
pub fn sharpened(frame: &Frame, fine: &Frame, reference: &Reference) -> Reference {
    let Some(pictures) = Pictures::new(frame, fine, reference) else {
        return reference.clone();
    };
    let mut image = reference.to_image();
    for (x, y) in pictures
        .changed(1)
        .filter(|&(x, y)| pictures.bears_out(x, y))
    {
        let at = image.rect().index(x, y);
        let sharp = pictures.sharp.pixels()[at];
        let smooth = pictures.smooth.pixels()[at];
        let pixel = &mut image.pixels_mut()[at];
        for channel in 0..3 {
            let level =
                i32::from(pixel[channel]) + i32::from(sharp[channel]) - i32::from(smooth[channel]);
            pixel[channel] = level.clamp(0, 255) as u8;
        }
    }
    Reference::new(&image, reference.background())
}

/// The candidate drawn both ways.
struct Pictures {
    sharp: Image,
    smooth: Image,
    drawn: Rect,
    /// For each pixel, the sharp picture's error less twice the smooth one's.
    lead: Vec<i32>,
}

/// The sum of the differences in red, green and blue.
pub(crate) fn delta(a: Rgba, b: Rgba) -> u32 {
    (0..3)
        .map(|channel| u32::from(a[channel].abs_diff(b[channel])))
        .sum()
}

impl Pictures {
    fn new(frame: &Frame, fine: &Frame, reference: &Reference) -> Option<Self> {
        let [sharp, large] = [frame, fine].map(|frame| Cpu::default().picture(frame));
        let smooth = large.shrunk(large.width() / sharp.width());
        let rect = sharp.rect();
        let lead = |((x, y), (&sharp, &smooth))| {
            let wanted = reference.pixel(x, y);
            delta(sharp, wanted) as i32 - 2 * delta(smooth, wanted) as i32
        };
        let lead = rect
            .pixels()
            .zip(sharp.pixels().iter().zip(smooth.pixels()))
            .map(lead)
            .collect();
        Some(Self {
            drawn: frame.bounds().grown(1).meet(rect),
            sharp,
            smooth,
            lead,
        })
    }

    /// The pixels that antialiasing changes by at least this delta.
    fn changed(&self, least: u32) -> impl Iterator<Item = (i32, i32)> {
        let rect = self.sharp.rect();
        let is_changed = move |&(x, y): &(i32, i32)| {
            delta(
                self.sharp.pixels()[rect.index(x, y)],
                self.smooth.pixels()[rect.index(x, y)],
            ) >= least
        };
        self.drawn.pixels().filter(is_changed)
    }

    fn bears_out(&self, x: i32, y: i32) -> bool {
        let rect = self.sharp.rect();
        Rect::pixel(x, y)
            .grown(REACH)
            .meet(rect)
            .pixels()
            .map(|(x, y)| self.lead[rect.index(x, y)])
            .sum::<i32>()
            > 0
    }
}
