//! Joining parcels into the waves of one submission.

use std::ops::Range;

use rigfarm_shaders::{Dispatch, Stage};

use super::cost::{Cost, Limits};
use super::material::Features;
use super::parcel::{Parcel, Space, Table};
use crate::job::LOSS_TABLE;

/// One run of the stages.
#[derive(Default)]
pub(super) struct Wave {
    pub features: Features,
    pub reads_planes: bool,
    pub cost: Cost,
    /// Where its answer goes among all that are read back.
    pub answer: Range<usize>,
    /// Its entries of [`Plan::dispatches`].
    pub dispatches: Range<usize>,
    tables: [Table; Stage::ALL.len()],
}

#[derive(Default)]
pub(super) struct Plan {
    /// The inputs are those of each parcel, and then these.
    tables: Vec<u32>,
    tables_start: usize,
    pub waves: Vec<Wave>,
    pub dispatches: Vec<(Stage, Dispatch)>,
    /// Where each parcel's answer lies.
    pub answers: Vec<Range<usize>>,
}

impl Wave {
    /// A wave has one set of shaders, so that a caller knows which of them gave its answer.
    fn has_room(&self, parcel: &Parcel, limits: &Limits) -> bool {
        self.features == parcel.features
            && self.reads_planes == parcel.reads_planes
            && (self.cost + parcel.cost).fits_scratch(limits.wave_words())
    }

    /// The parcel's inputs will lie at `start`.
    fn add(&mut self, parcel: &mut Parcel, start: usize) {
        for &(word, space) in &parcel.offsets {
            parcel.inputs[word] += match space {
                Space::Inputs => start,
                Space::Planes => self.cost.planes,
                Space::Results => self.cost.results,
                Space::Masks => self.cost.masks,
                Space::Vertices => self.cost.vertices,
                Space::Triangles => self.cost.triangles,
            } as u32;
        }
        for (all, own) in self.tables.iter_mut().zip(&parcel.tables) {
            let before = all.invocations;
            let moved = |&[first, record]: &[u32; 2]| [before + first, start as u32 + record];
            all.entries.extend(own.entries.iter().map(moved));
            all.invocations += own.invocations;
            all.passes = all.passes.max(own.passes);
        }
        self.cost = self.cost + parcel.cost;
        self.answer.end += parcel.answer_words();
    }
}

impl Plan {
    /// Moves the parcels' offsets to where their work will lie.
    pub fn new(parcels: &mut [Parcel], limits: &Limits) -> Self {
        let mut plan = Self::default();
        let mut waves: Vec<Wave> = Vec::new();
        for parcel in parcels {
            let answered = plan.answer_words();
            let open = waves.pop_if(|wave| wave.has_room(parcel, limits));
            let mut wave = open.unwrap_or_else(|| Wave {
                features: parcel.features,
                reads_planes: parcel.reads_planes,
                answer: answered..answered,
                ..Wave::default()
            });
            wave.add(parcel, plan.tables_start);
            plan.tables_start += parcel.inputs.len();
            plan.answers.push(answered..wave.answer.end);
            waves.push(wave);
        }
        let losses = plan.input_words() as u32;
        if waves
            .iter()
            .any(|wave| wave.tables[Stage::Contrast as usize].passes > 0)
        {
            plan.tables.extend_from_slice(&LOSS_TABLE);
        }
        for wave in &mut waves {
            plan.add_dispatches(wave, losses, limits);
        }
        Self { waves, ..plan }
    }

    pub fn input_words(&self) -> usize {
        self.tables_start + self.tables.len()
    }

    /// Copies all inputs to the start of a buffer. That is most of the submitting thread's work, so it is done only once.
    pub fn upload(&self, parcels: &[Parcel], queue: &wgpu::Queue, buffer: &wgpu::Buffer) {
        let size = wgpu::BufferSize::new(4 * self.input_words() as u64);
        // The device's health hears of a refusal.
        let Some(mut staging) = size.and_then(|size| queue.write_buffer_with(buffer, 0, size))
        else {
            return;
        };
        let lists = parcels.iter().map(|parcel| &parcel.inputs);
        let mut start = 0;
        for words in lists.chain([&self.tables]) {
            let bytes: &[u8] = bytemuck::cast_slice(words);
            let end = start + bytes.len();
            staging.slice(start..end).copy_from_slice(bytes);
            start = end;
        }
    }

    pub fn answer_words(&self) -> usize {
        self.answers.last().map_or(0, |last| last.end)
    }

    fn add_dispatches(&mut self, wave: &mut Wave, losses: u32, limits: &Limits) {
        let first = self.dispatches.len();
        for (stage, table) in Stage::ALL.into_iter().zip(&wave.tables) {
            let dispatch = Dispatch {
                table: self.input_words() as u32,
                entries: table.entries.len() as u32,
                invocations: table.invocations,
                pass_number: 0,
                pass_summaries: limits.pass_summaries as u32,
                vertices: wave.cost.planes as u32,
                triangles: wave.cost.triangles_start() as u32,
                work: wave.cost.results as u32,
                masks: wave.cost.masks_start() as u32,
                losses,
            };
            self.tables.extend_from_slice(table.entries.as_flattened());
            // The fine stage is given its work on the device.
            if table.invocations > 0 || stage == Stage::Fine {
                let pass = |pass_number| {
                    (
                        stage,
                        Dispatch {
                            pass_number,
                            ..dispatch
                        },
                    )
                };
                self.dispatches.extend((0..table.passes).map(pass));
            }
        }
        wave.dispatches = first..self.dispatches.len();
    }
}
