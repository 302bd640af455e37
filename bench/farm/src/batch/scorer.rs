//! Scoring candidates as a batch does, for a program that brings them a few at a time and wants no reports.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rigfarm_check::{self as check, Lengths, References};
use rigfarm_files::Permissions;
use rigfarm_open::{Candidate, Finder, FoundRig, Opened, Precedents, slashed};
use rigfarm_render::Backend;
use rigfarm_rig::Inputs;
use rigfarm_shot::Shot;
use serde_json::Value;

use super::ranking::Row;
use super::{BatchRequest, Line, candidates, measure};
use crate::backends::BackendPool;
use crate::dress::dress_for;
use crate::error::{FarmError, contained};
use crate::ladder::open_references;
use crate::permit::{allow_asked, forbid_pictures};
use crate::shared_pages::SharedPages;

/// One candidate for a [`Scorer`].
#[derive(Clone, Debug)]
pub enum Entrant {
    /// An unvetted rig, or the folder of one.
    Path(PathBuf),
    /// Unvetted specs.
    Specs(Box<Inputs>),
    /// An unvetted rig that a search of a folder found, with its name.
    Found(String, FoundRig),
    /// A rig that the caller has read, and so trusts.
    Read(FoundRig, Box<Candidate>),
}

/// Reference frames that are decoded once, with the pages of the candidates so far.
pub struct Scorer {
    /// It names no candidate.
    request: BatchRequest,
    options: check::Options,
    frames: Arc<References>,
    /// Frames that record no rate, as the last candidates timed them.
    timed: Mutex<Option<Arc<References>>>,
    /// Allows nothing yet.
    forbidden: Permissions,
    pages: SharedPages,
    precedents: Precedents,
}

/// Reads the entrants of one call. Files of one folder share its listing and its settings.
struct Reader {
    finder: Finder,
    neighbours: Mutex<HashMap<PathBuf, FoundRig>>,
}

impl Entrant {
    fn name(&self) -> String {
        match self {
            Self::Path(path) => slashed(path),
            Self::Specs(inputs) => slashed(&inputs.rig),
            Self::Found(name, _) => name.clone(),
            Self::Read(found, _) => slashed(found.shown()),
        }
    }

    /// The files and folders that the caller named. Specs in memory lie in no folder, so they open none.
    fn named(&self) -> Vec<&Path> {
        match self {
            Self::Path(path) => vec![path],
            Self::Specs(inputs) => {
                let files = inputs.spec_files().chain(&inputs.images);
                files.chain(&inputs.atlas).map(PathBuf::as_path).collect()
            }
            Self::Found(..) | Self::Read(..) => Vec::new(),
        }
    }
}

impl Reader {
    fn find(&self, path: &Path) -> Result<FoundRig, FarmError> {
        let Some(folder) = path.parent().filter(|_| !path.is_dir()) else {
            return Ok(self.finder.rig(path)?);
        };
        let mut neighbours = self
            .neighbours
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        // Rigs in a folder each would otherwise pile up their listings.
        if neighbours.len() >= NEIGHBOURHOODS {
            neighbours.clear();
        }
        let first = neighbours.entry(folder.to_owned());
        Ok(first.or_insert_with(|| self.finder.file(path)).beside(path))
    }

    fn read(&self, entrant: &Entrant) -> Result<(FoundRig, Candidate), FarmError> {
        let found = match entrant {
            Entrant::Path(path) => self.find(path)?,
            Entrant::Found(_, found) => found.clone(),
            Entrant::Read(found, candidate) => return Ok((found.clone(), (**candidate).clone())),
            Entrant::Specs(inputs) => {
                let inputs = Inputs {
                    fence: self.finder.fence.renewed(),
                    ..(**inputs).clone()
                };
                return Ok((self.finder.file(&inputs.rig), Candidate::compile(&inputs)?));
            }
        };
        let candidate = found.read()?;
        Ok((found, candidate))
    }
}

/// Folders whose listings a [`Reader`] keeps.
const NEIGHBOURHOODS: usize = 64;

impl Scorer {
    /// Decodes the frames of a request. Its `paths` and `top` are not used.
    pub fn open(mut request: BatchRequest) -> Result<Self, FarmError> {
        let frames = open_references(&request.frames, request.fps)?.kept();
        let options = request.settle_skin(&frames)?;
        frames.verify()?;
        let mut forbidden = Permissions::default();
        forbid_pictures(&mut forbidden, frames.folder())?;
        // A folder to allow that is not there is refused now, and not at the first candidate.
        allow_asked(&mut Permissions::default(), &request.allow)?;
        Ok(Self {
            request,
            options,
            frames: Arc::new(frames),
            timed: Mutex::default(),
            forbidden,
            pages: SharedPages::default(),
            precedents: Precedents::default(),
        })
    }

    /// The request, with the skin that the frames record.
    pub fn request(&self) -> &BatchRequest {
        &self.request
    }

    /// The frames, whose rate may be unsettled.
    pub fn frames(&self) -> &References {
        &self.frames
    }

    /// The frames at the rate that suits these rigs. They are decoded again only if that rate is a new one.
    pub fn timed(&self, shots: impl Iterator<Item = Shot>) -> Result<Arc<References>, FarmError> {
        if self.frames.is_timed() {
            return Ok(self.frames.clone());
        }
        let play_as = self.request.play_as.as_deref();
        let timed = self.frames.timed(shots, play_as, Lengths::UnderTest)?;
        let mut last = self.timed.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|last| timing(last) != timing(&timed));
        Ok(last.get_or_insert_with(|| Arc::new(timed)).clone())
    }

    /// Every rig under a folder, in order of name.
    pub fn search(&self, folder: &Path) -> Result<Vec<Entrant>, FarmError> {
        let finder = self.reader([folder])?.finder;
        let found = candidates::find(&[folder.to_owned()], &finder, &self.request.look)?;
        let named = found.named.into_iter();
        Ok(named.map(|(name, rig)| Entrant::Found(name, rig)).collect())
    }

    /// Reads one entrant, behind its fence.
    pub fn read(&self, entrant: &Entrant) -> Result<(FoundRig, Candidate), FarmError> {
        self.reader(entrant.named())?.read(entrant)
    }

    /// One entrant's line of `results.jsonl`.
    pub fn score(&self, backend: &dyn Backend, entrant: &Entrant) -> Result<Value, FarmError> {
        let shot = self.dress(&self.reader(entrant.named())?, entrant)?.shot;
        let frames = self.timed([shot.clone()].into_iter())?;
        let figures = measure::figures(
            backend,
            &shot,
            &frames,
            &self.options,
            self.request.measures,
        )?;
        let row = Row {
            candidate: entrant.name(),
            outcome: Ok(figures),
        };
        Ok(line(0, &row))
    }

    /// The line of each entrant, in the order given. One that cannot be scored has its error there.
    pub fn score_many(
        &self,
        backends: &BackendPool,
        entrants: &[Entrant],
    ) -> Result<impl Iterator<Item = Value> + use<>, FarmError> {
        let reader = self.reader(entrants.iter().flat_map(Entrant::named))?;
        let open = |entrant| self.dress(&reader, entrant);
        let frames = self.timed(candidates::sample(entrants, open))?;
        let measures = self.request.measures;
        let room = || measures.room(&self.pages);
        let rows = backends.map_with_room(entrants, &room, |backend, entrant| {
            let outcome = contained(|| {
                let shot = self.dress(&reader, entrant)?.shot;
                Ok(measure::figures(
                    backend,
                    &shot,
                    &frames,
                    &self.options,
                    measures,
                )?)
            })?;
            Ok(Row {
                candidate: entrant.name(),
                outcome,
            })
        })?;
        let ranks = ranks(&rows);
        Ok(rows
            .into_iter()
            .zip(ranks)
            .map(|(row, rank)| line(rank, &row)))
    }

    fn reader<'a>(&self, named: impl IntoIterator<Item = &'a Path>) -> Result<Reader, FarmError> {
        let frames = self.frames.folder();
        let finder = Finder {
            settings: self.request.settings.clone(),
            avoided: Vec::new(),
            fence: self.request.fence(self.forbidden.clone(), named, frames)?,
            precedents: self.precedents.clone(),
        };
        Ok(Reader {
            finder,
            neighbours: Mutex::default(),
        })
    }

    fn dress(&self, reader: &Reader, entrant: &Entrant) -> Result<Opened, FarmError> {
        let (found, candidate) = reader.read(entrant)?;
        let (look, _) = dress_for(&self.frames, &found, &candidate, &self.request.look)?;
        self.pages.open(&candidate, &look)
    }
}

/// Each set's rate and number of frames.
fn timing(frames: &References) -> Vec<(f64, usize)> {
    let sets = frames.folder().sets.iter();
    sets.map(|set| (set.fps, set.frames.len())).collect()
}

/// Each row's place in the ranking, from 0.
fn ranks(rows: &[Row]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..rows.len());
    order.sort_by(|&a, &b| rows[a].by_rank(&rows[b]));
    let mut ranks = vec![0; rows.len()];
    for (rank, at) in order.into_iter().enumerate() {
        ranks[at] = rank;
    }
    ranks
}

fn line(rank: usize, row: &Row) -> Value {
    serde_json::to_value(Line::new(rank, row)).unwrap_or_default()
}
