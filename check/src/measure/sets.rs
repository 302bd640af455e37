//! The sets that are compared, and going through all their frames and tiles.

use rayon::prelude::*;
use rigfarm_render::Camera;

use super::chains::Chains;
use super::sheet::{self, Opened};
use super::{FrameJob, JobMaker, Measured, Queue, sharpen, summary};
use crate::CheckError;
use crate::diagnosis::Wardrobe;
use crate::framing::Framed;
use crate::lockstep::Port;
use crate::report::SetReport;
use crate::session::{FrameSet, Session};
use crate::timing::{Delay, find_delay};

/// Frames decoded at a time.
const DECODE_AHEAD: usize = 32;

/// One set that can be compared, and all that was measured in it.
pub(crate) struct Compared<'a> {
    pub frame_set: FrameSet<'a>,
    pub framed: Framed,
    pub delay: Delay,
    /// The camera enlarged, if the frames are antialiased.
    fine: Option<Camera>,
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
    let one = |(&frame_set, &framed): (&FrameSet<'a>, &Framed)| {
        let camera = frame_set.camera(framed.viewport);
        let delay = find_delay(session, &frame_set, &camera)?;
        let fine = sharpen::camera_for(session, &frame_set, &camera)?;
        let sheet = sheet::open(session, &frame_set, &camera)?;
        Ok(Compared {
            frame_set,
            framed,
            delay,
            fine,
            sheet,
            frames: Vec::new(),
            tiles: Vec::new(),
        })
    };
    frame_sets
        .par_iter()
        .zip(framings)
        .map(one)
        .collect::<Vec<_>>()
        .into_iter()
        .collect()
}

/// The results of some work on each set's frames, and then on its tiles.
pub(crate) fn each_frame<T: Send>(
    session: &Session<'_>,
    wardrobe: &Wardrobe,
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
        let mut maker = set.job_maker(session, wardrobe)?;
        for positions in Vec::from_iter(0..frame_set.compared).chunks(DECODE_AHEAD) {
            for (&position, reference) in positions
                .iter()
                .zip(session.references.load_all(frame_set.set, positions)?)
            {
                let (index, path) = &frame_set.files.frames[position];
                queue.push(maker.job(*index, path.display().to_string(), reference, None)?)?;
            }
        }
        if let Opened::Sheet(sheet) = sheet {
            let camera = sheet.grid.camera(&frame_set.camera(framed.viewport));
            let maker = JobMaker::new(session, wardrobe, frame_set, camera, None, delay.seconds)?;
            sheet.enqueue(maker, session.renderer.style.background, |job| {
                queue.push(job)
            })?;
        }
    }
    Ok(queue.finish()?.into_iter())
}

impl Compared<'_> {
    pub fn job_maker<'s>(
        &self,
        session: &'s Session<'s>,
        wardrobe: &'s Wardrobe,
    ) -> Result<JobMaker<'s>, CheckError> {
        JobMaker::new(
            session,
            wardrobe,
            &self.frame_set,
            self.frame_set.camera(self.framed.viewport),
            self.fine,
            self.delay.seconds,
        )
    }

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
