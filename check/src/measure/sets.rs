//! The sets that are compared, and going through all their frames and tiles.

use std::collections::BTreeMap;
use std::sync::Arc;

use rigfarm_render::Camera;

use super::chains::Chains;
use super::patches::Patch;
use super::sheet::{self, Opened};
use super::{FrameJob, JobMaker, Measured, Measurer, sharpen, summary};
use crate::CheckError;
use crate::framing::Framed;
use crate::limits::admit_set;
use crate::lockstep::{self, Port};
use crate::report::SetReport;
use crate::session::{FrameSet, Session};
use crate::timing::{Delay, find_delay};
use crate::track::{Guide, Trust};

/// Frames decoded at a time.
const DECODE_AHEAD: usize = 32;
/// Frames that are measured together: at most this many, and of about this many pixels.
const FRAMES_AT_ONCE: usize = 512;
const PIXELS_AT_ONCE: usize = 1 << 26;

/// One set that can be compared, and all that was measured in it.
pub(crate) struct Compared<'a> {
    pub frame_set: FrameSet<'a>,
    pub framed: Framed,
    pub delay: Delay,
    /// The camera enlarged, if the frames are antialiased.
    pub fine: Option<Camera>,
    /// By position, from the solver: a frame's guide, and its [wrong looks](FrameJob::wrong_looks).
    pub solved: BTreeMap<usize, (Guide, Vec<Patch>)>,
    pub sheet: Opened,
    pub frames: Vec<Measured>,
    pub tiles: Vec<Measured>,
}

/// Each set with what is settled before its frames are measured.
pub(crate) fn prepare<'a>(
    session: &Session<'_>,
    frame_sets: &[FrameSet<'a>],
    framings: &[Framed],
) -> Result<Vec<Compared<'a>>, CheckError> {
    for (frame_set, framed) in frame_sets.iter().zip(framings) {
        admit_set(session, frame_set, &frame_set.camera(framed.viewport))?;
    }
    let one = async |&(&frame_set, &framed): &(&FrameSet<'a>, &Framed), port: &Port| {
        let camera = frame_set.camera(framed.viewport);
        let delay = find_delay(session, &frame_set, &camera, port).await?;
        let fine = sharpen::camera_for(session, &frame_set, &camera)?;
        let sheet = sheet::open(session, &frame_set, &camera)?;
        Ok(Compared {
            frame_set,
            framed,
            delay,
            fine,
            solved: BTreeMap::new(),
            sheet,
            frames: Vec::new(),
            tiles: Vec::new(),
        })
    };
    let jobs = Vec::from_iter(frame_sets.iter().zip(framings));
    lockstep::run(session.renderer.backend, &jobs, one)?
        .into_iter()
        .collect()
}

/// Fills in the frames and tiles of each set.
pub(crate) fn measure(
    session: &Session<'_>,
    measurer: &Measurer<'_>,
    compared: &mut [Compared<'_>],
) -> Result<(), CheckError> {
    let run = |jobs: Vec<FrameJob>| {
        let measure = async |job: &FrameJob, port: &Port| measurer.measure(job, port).await;
        lockstep::run(session.renderer.backend, &jobs, measure)
    };
    let mut measured = Vec::new();
    let mut waiting = Vec::new();
    let mut pixels = 0;
    each_job(session, compared, |job| {
        pixels += job.frame.rect().area();
        waiting.push(job);
        if waiting.len() >= FRAMES_AT_ONCE || pixels >= PIXELS_AT_ONCE {
            measured.extend(run(std::mem::take(&mut waiting))?);
            pixels = 0;
        }
        Ok(())
    })?;
    let mut measured = measured.into_iter().chain(run(waiting)?);
    for set in compared {
        set.frames = measured.by_ref().take(set.frame_set.compared).collect();
        if let Opened::Sheet(sheet) = &set.sheet {
            set.tiles = measured.by_ref().take(sheet.grid.tiles).collect();
        }
    }
    Ok(())
}

/// Gives each set's frames, and then its tiles.
fn each_job(
    session: &Session<'_>,
    compared: &[Compared<'_>],
    mut push: impl FnMut(FrameJob) -> Result<(), CheckError>,
) -> Result<(), CheckError> {
    for set in compared {
        let frame_set = &set.frame_set;
        let camera = frame_set.camera(set.framed.viewport);
        let mut maker = JobMaker::new(session, frame_set, camera, set.fine)?;
        for positions in Vec::from_iter(0..frame_set.compared).chunks(DECODE_AHEAD) {
            for (&position, reference) in positions
                .iter()
                .zip(session.references.load_all(frame_set.set, positions)?)
            {
                let (index, path) = &frame_set.files.frames[position];
                let mut job = maker.job(*index, path.display().to_string(), reference, None)?;
                if let Some((guide, wrong_looks)) = set.solved.get(&position).cloned() {
                    job.guide = Some(guide);
                    job.wrong_looks = wrong_looks;
                }
                push(job)?;
            }
        }
        if let Opened::Sheet(sheet) = &set.sheet {
            let camera = sheet.grid.camera(&camera);
            let maker = JobMaker::new(session, frame_set, camera, None)?;
            // The solver sees no tiles, so only a delay guides them.
            let mut delayed = session.poses(frame_set, set.delay.seconds)?;
            sheet.enqueue(maker, session.renderer.style.background, |mut job| {
                job.guide = (set.delay.seconds != 0.0).then(|| Guide {
                    pose: Arc::new(delayed.at(job.index).clone()),
                    trust: Trust::Guess,
                });
                push(job)
            })?;
        }
    }
    Ok(())
}

impl Compared<'_> {
    pub fn summarise(&self, set: &mut SetReport, chains: &Chains) {
        summary::summarise(set, &self.frames, chains);
        let boxes: Vec<_> = self.frames.iter().filter_map(|frame| frame.boxes).collect();
        (set.framing_fit, set.declared_box) =
            summary::framing(&self.framed, self.frame_set.files.viewport, &boxes);
        set.viewport = Some(self.framed.viewport);
        set.framing = Some(self.framed.source.into());
        set.time_offset = self.delay.seconds;
        match &self.sheet {
            Opened::NotNeeded => {}
            Opened::Refused(reason) => {
                set.sheet_refused = true;
                set.notes.push(reason.clone());
            }
            Opened::Sheet(sheet) => set.sheet = Some(sheet.report(&self.tiles)),
        }
    }
}
