//! One rig that the caller trusts.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{IntoPyArray, PyArray4, PyArrayMethods};
use pyo3::prelude::*;
use rigfarm::{Error, OpenOptions, PageOptions};

use crate::job::{Inbox, Interrupts, Unforked};
use crate::options::{Drawing, Look, Machine, Place};

/// A notebook stores the page, so its frames are smaller than those of `rigfarm preview`.
const NOTEBOOK_PIXELS: u32 = 320;

#[pyclass(frozen, module = "rigfarm._native")]
pub struct Rig {
    pub rig: Unforked<rigfarm::Rig>,
    machine: rigfarm::Machine,
    inbox: Arc<Inbox>,
}

#[pymethods]
impl Rig {
    #[new]
    fn new(
        py: Python<'_>,
        place: Place,
        config: Option<PathBuf>,
        machine: Machine,
    ) -> PyResult<Self> {
        let inbox = Arc::<Inbox>::default();
        inbox.run(py, |_| {
            let rig = rigfarm::Rig::open_with(place, &OpenOptions { settings: config })?;
            Ok(Self {
                rig: Unforked::new(rig),
                machine: machine.open(&inbox)?,
                inbox: inbox.clone(),
            })
        })
    }

    fn path(&self) -> PathBuf {
        self.rig.path().to_owned()
    }

    fn animations(&self) -> Vec<String> {
        self.rig.animations()
    }

    fn skins(&self) -> Vec<String> {
        self.rig.skins()
    }

    /// An array for each animation and view.
    fn draw<'py>(
        &self,
        py: Python<'py>,
        drawing: Drawing,
    ) -> PyResult<Vec<Bound<'py, PyArray4<u8>>>> {
        let films = self.inbox.run(py, |interrupts| {
            rigfarm::draw(&self.rig, &drawing.options(self.machine(interrupts))?)
        })?;
        let array = |film: rigfarm::Film| {
            let shape = [film.frames, film.height, film.width, 4];
            film.pixels.into_pyarray(py).reshape(shape)
        };
        films.into_iter().map(array).collect()
    }

    fn save_frames(&self, py: Python<'_>, out: PathBuf, drawing: Drawing) -> PyResult<()> {
        self.inbox.run(py, |interrupts| {
            rigfarm::render(&self.rig, out, &drawing.options(self.machine(interrupts))?).map(drop)
        })
    }

    fn page(&self, py: Python<'_>, look: Look) -> PyResult<String> {
        self.inbox.run(py, |interrupts| -> Result<_, Error> {
            let options = PageOptions {
                look: look.into(),
                size: NOTEBOOK_PIXELS,
                machine: self.machine(interrupts),
                ..PageOptions::default()
            };
            Ok(rigfarm::preview(std::slice::from_ref(&self.rig), &options)?.html)
        })
    }
}

impl Rig {
    fn machine(&self, interrupts: &Interrupts) -> rigfarm::Machine {
        rigfarm::Machine {
            stop: Some(interrupts.first.clone()),
            ..self.machine.clone()
        }
    }
}
