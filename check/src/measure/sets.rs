//! The sets that are compared, and going through all their frames and tiles.

use std::collections::BTreeMap;

use rigfarm_render::Camera;

use super::chains::Chains;
use super::sheet::{self, Opened};
use super::{FrameJob, JobMaker, Measured, Queue, sharpen, summary};
use crate::CheckError;
use crate::framing::Framed;
use crate::lockstep::{self, Port};
use crate::report::SetReport;
use crate::session::{FrameSet, Session};
use crate::timing::{Timing, find_timing};
use crate::track::Hints;

/// Frames decoded at a time.
const DECODE_AHEAD: usize = 32;

/// One set that can be compared, and all that was measured in it.
pub(crate) struct Compared<'a> {
    pub frame_set: FrameSet<'a>,
    pub framed: Framed,
    /// In seconds; positive when the candidate is late.
    pub delay: f64,
    /// See [`Timing::mae`].
    pub sampled_mae: f64,
    /// The camera enlarged, if the frames are antialiased.
    pub fine: Option<Camera>,
    /// By position, from the solver.
    pub hints: BTreeMap<usize, Hints>,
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
    let one = async |&(&frame_set, &framed): &(&FrameSet<'a>, &Framed), port: &Port| {
        let camera = frame_set.camera(framed.viewport);
        let Timing { delay, mae } = find_timing(session, &frame_set, &camera, port).await?;
        let fine = sharpen::camera_for(session, &frame_set, &camera)?;
        let sheet = sheet::open(session, &frame_set, &camera)?;
        Ok(Compared {
            frame_set,
            framed,
            delay,
            sampled_mae: mae,
            fine,
            hints: BTreeMap::new(),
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

/// The results of some work on each set's frames, and then on its tiles.
pub(crate) fn each_frame<T: Send>(
    session: &Session<'_>,
    compared: &[Compared<'_>],
    work: impl AsyncFn(&FrameJob, &Port) -> T + Sync,
) -> Result<std::vec::IntoIter<T>, CheckError> {
    let mut queue = Queue::new(session.renderer.backend, work);
    for set @ Compared {
        frame_set,
        framed,
        delay,
        sheet,
        ..
    } in compared
    {
        let camera = frame_set.camera(framed.viewport);
        let mut maker = JobMaker::new(session, frame_set, camera, set.fine, *delay)?;
        for positions in Vec::from_iter(0..frame_set.compared).chunks(DECODE_AHEAD) {
            for (&position, reference) in positions
                .iter()
                .zip(session.references.load_all(frame_set.set, positions)?)
            {
                let (index, path) = &frame_set.files.frames[position];
                let mut job = maker.job(*index, path.display().to_string(), reference, None)?;
                if let Some(hints) = set.hints.get(&position) {
                    job.hints.clone_from(hints);
                }
                queue.push(job)?;
            }
        }
        if let Opened::Sheet(sheet) = sheet {
            let camera = sheet.grid.camera(&camera);
            let maker = JobMaker::new(session, frame_set, camera, None, *delay)?;
            sheet.enqueue(maker, session.renderer.style.background, |job| {
                queue.push(job)
            })?;
        }
    }
    Ok(queue.finish()?.into_iter())
}

impl Compared<'_> {
    pub fn summarise(&self, set: &mut SetReport, chains: &Chains) {
        summary::summarise(set, &self.frames, chains);
        let boxes: Vec<_> = self.frames.iter().filter_map(|frame| frame.boxes).collect();
        (set.framing_fit, set.declared_box) =
            summary::framing(&self.framed, self.frame_set.files.viewport, &boxes);
        set.viewport = Some(self.framed.viewport);
        set.framing = Some(self.framed.source.into());
        set.time_offset = self.delay;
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
