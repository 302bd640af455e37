//! Reference frames, and the jobs that hold a candidate against them. Reports cross to Python as their JSON.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use rigfarm::{Error, Fault, FitOptions, FitReport, Source};
use serde::Serialize;

use crate::job::{self, Inbox, Unforked};
use crate::options::{Fitting, Gate, Holding, Place};
use crate::rig::Rig;

#[pyclass(frozen, module = "rigfarm._native")]
pub struct Reference {
    reference: Unforked<rigfarm::Reference>,
    inbox: Arc<Inbox>,
}

/// A check's report, which can still draw its page.
#[pyclass(frozen, module = "rigfarm._native")]
pub struct Checked(Unforked<rigfarm::CheckReport>);

#[derive(FromPyObject)]
enum Candidate {
    Open(Py<Rig>),
    Unvetted(Place),
}

impl From<Candidate> for rigfarm::Candidate {
    fn from(candidate: Candidate) -> Self {
        match candidate {
            Candidate::Open(rig) => (&*rig.get().rig).into(),
            Candidate::Unvetted(place) => Source::from(place).into(),
        }
    }
}

/// Every number reads back to the same bits.
fn json(document: &impl Serialize) -> Result<String, Error> {
    serde_json::to_string(document).map_err(|error| Error::new(Fault::Machine, "internal", error))
}

#[pymethods]
impl Reference {
    #[new]
    fn new(py: Python<'_>, frames: PathBuf, holding: Holding) -> PyResult<Self> {
        let inbox = Arc::<Inbox>::default();
        inbox.run(py, |_| {
            let reference = rigfarm::Reference::open(frames, &holding.options(&inbox)?)?;
            Ok(Self {
                reference: Unforked::new(reference),
                inbox: inbox.clone(),
            })
        })
    }

    fn score(&self, py: Python<'_>, candidate: Candidate) -> PyResult<String> {
        self.run(py, |reference| json(&reference.score(candidate)?))
    }

    fn score_many(&self, py: Python<'_>, candidates: Vec<Candidate>) -> PyResult<String> {
        self.run(py, |reference| json(&reference.score_many(candidates)?))
    }

    fn score_folder(&self, py: Python<'_>, folder: PathBuf) -> PyResult<String> {
        self.run(py, |reference| json(&reference.score_folder(folder)?))
    }

    fn check(&self, py: Python<'_>, candidate: Candidate, gate: Gate) -> PyResult<Checked> {
        let report = self.run(py, |reference| {
            reference.check(candidate, Some(gate.into()))
        })?;
        Ok(Checked(Unforked::new(report)))
    }

    /// The report, as JSON and as text.
    fn fit(
        &self,
        py: Python<'_>,
        candidate: Candidate,
        out: PathBuf,
        fitting: Fitting,
    ) -> PyResult<(String, String)> {
        self.run_fit(py, fitting, |reference, options| {
            reference.fit(candidate, out, options)
        })
    }

    fn fit_images(
        &self,
        py: Python<'_>,
        images: PathBuf,
        out: PathBuf,
        fitting: Fitting,
    ) -> PyResult<(String, String)> {
        self.run_fit(py, fitting, |reference, options| {
            reference.fit_images(images, out, options)
        })
    }
}

impl Reference {
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&rigfarm::Reference) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        self.inbox.run(py, |interrupts| {
            job(&self.reference.until(interrupts.first.clone()))
        })
    }

    fn run_fit(
        &self,
        py: Python<'_>,
        fitting: Fitting,
        job: impl FnOnce(&rigfarm::Reference, &FitOptions) -> Result<FitReport, Error> + Send,
    ) -> PyResult<(String, String)> {
        self.inbox.run(py, |interrupts| {
            let stop = if fitting.is_kept {
                &interrupts.second
            } else {
                &interrupts.first
            };
            let options = FitOptions {
                interrupt: interrupts.first.clone(),
                ..fitting.options()?
            };
            let report = job(&self.reference.until(stop.clone()), &options)?;
            Ok((json(&report)?, report.text()))
        })
    }
}

#[pymethods]
impl Checked {
    fn json(&self, py: Python<'_>) -> PyResult<String> {
        job::run(py, |_| json(&self.0.report))
    }

    fn text(&self) -> String {
        self.0.text(false).to_string()
    }

    fn page(&self, py: Python<'_>) -> PyResult<String> {
        job::run(py, |_| self.0.page())
    }
}
