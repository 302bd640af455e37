//! Each measurement, and its target.

use std::cell::Cell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use rigfarm_speed::{Outcome, candidates, frames_in};
use serde_json::{Value, json};

use crate::child;
use rigfarm_speed::process::{Cost, SOFTWARE_ADAPTER, median, median_by, run};
use rigfarm_speed::table::{Target, report};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Row {
    /// `batch` against native Skia
    Peer,
    /// `cpu` against `raster` on lavapipe
    Raster,
    /// `gpu` on lavapipe against `oracle`
    Gpu,
    /// Two threads against one
    Threads,
    /// `regress` against odiff
    Odiff,
    /// Ten times the work
    Scale,
    /// `render` at its defaults
    Render,
    /// What a GPU needs of its host
    Host,
    /// `auto` beside a card that is far slower than the CPU
    Auto,
    /// What goes to a card, and what comes back
    Card,
    /// `batch` and `check` on this machine's own card; only if it is named
    Hardware,
}

/// Two figures as text, and their ratio.
type Ratio = (String, f64);

pub struct Bench {
    pub rigfarm: PathBuf,
    pub checkout: PathBuf,
    python: PathBuf,
    odiff: PathBuf,
    pub skeletons: Vec<PathBuf>,
    scratch: tempfile::TempDir,
    paths_made: Cell<usize>,
}

/// Of three measurements, the one with the median ratio: for rows whose margin is less than a shared machine's noise.
fn middle<T>(measure: impl Fn() -> Outcome<(T, f64)>) -> Outcome<(T, f64)> {
    median_by(3, |(_, ratio)| *ratio, measure)
}

impl Bench {
    pub fn new(
        rigfarm: PathBuf,
        checkout: PathBuf,
        python: PathBuf,
        odiff: PathBuf,
        skeletons: &[PathBuf],
    ) -> Outcome<Self> {
        let skeletons = skeletons.to_vec();
        let scratch = tempfile::tempdir()?;
        Ok(Self {
            rigfarm,
            checkout,
            python,
            odiff,
            skeletons,
            scratch,
            paths_made: Cell::new(0),
        })
    }

    /// What `rigfarm doctor` says.
    pub fn machine(&self) -> Outcome<String> {
        Ok(run(&mut self.rigfarm("doctor"))?.stdout.trim().to_owned())
    }

    pub fn measure(&self, row: Row) -> Outcome<()> {
        let first = &self.skeletons[0];
        match row {
            Row::Peer => [(256, 200), (1024, 50)].into_iter().try_for_each(|(size, count)| {
                let work = format!("`batch` of {count} candidates against native Skia, {size} px (frames a CPU second)");
                self.each_rig(&work, Target::AtLeast(10.0), |rig| middle(|| self.against_peer(rig, size, count)))
            }),
            Row::Raster => [(256, 10), (1024, 2)].into_iter().try_for_each(|(size, count)| {
                let work = format!("`cpu` against `raster`, drawing only, {size} px (frames a CPU second)");
                self.each_rig(&work, Target::AtLeast(4.0), |rig| self.against_raster(rig, size, count))
            }),
            Row::Gpu => {
                [(256, 1, 2, 4.0), (1024, 4, 1, 2.0)].into_iter().try_for_each(|(size, stride, count, most)| {
                    let work = format!("`gpu` against `oracle`, {size} px (CPU seconds)");
                    self.each_rig(&work, Target::AtMost(most), |rig| {
                        let frames = self.frames(rig, &format!("--max {size} --stride {stride}"))?;
                        let gpu = self
                            .batch(rig, count, &frames, &format!("--backend gpu --adapter {SOFTWARE_ADAPTER}"))?
                            .cpu;
                        let oracle = self.batch(rig, count, &frames, "--backend oracle")?.cpu;
                        Ok((format!("{gpu:.1} / {oracle:.1}"), gpu / oracle))
                    })
                })
            }
            Row::Threads => {
                self.each_rig("`batch` on one thread against two (wall seconds)", Target::AtLeast(1.8), |rig| {
                    let frames = self.frames(rig, "")?;
                    let wall = |threads| {
                        self.batch(rig, 100, &frames, &format!("--backend cpu --threads {threads}"))
                            .map(|cost| cost.wall)
                    };
                    middle(|| {
                        let one = wall(1)?;
                        let two = wall(2)?;
                        Ok((format!("{one:.2} / {two:.2}"), one / two))
                    })
                })
            }
            Row::Odiff => self.each_rig("odiff against an unchanged `regress --redraw` (CPU ms)", Target::AtLeast(1.0), |rig| {
                self.against_odiff(rig)
            }),
            Row::Scale => self.scale(first),
            Row::Render => {
                let cost = median(5, || run(self.rigfarm("render").arg(first).arg("--out").arg(self.new_path())))?;
                report("`render` at the defaults (wall)", "first rig", cost.wall, " s", Target::AtMost(0.3));
                Ok(())
            }
            Row::Host => {
                let work = "A GPU's host, which loads, poses, packs and uploads, against all of `batch` on `cpu` (frames a CPU second)";
                self.each_rig(work, Target::AtLeast(5.0), |rig| self.host_against_cpu(rig))
            }
            Row::Auto => self.auto_beside_a_slow_card(first),
            Row::Card => self.skeletons.iter().try_for_each(|rig| self.card_traffic(rig)),
            Row::Hardware => self.skeletons.iter().try_for_each(|rig| self.on_hardware(rig)),
        }
    }

    /// Reports the geometric mean over the rigs.
    fn each_rig(
        &self,
        work: &str,
        target: Target,
        measure: impl Fn(&Path) -> Outcome<Ratio>,
    ) -> Outcome<()> {
        let (details, ratios): (Vec<_>, Vec<_>) = self
            .skeletons
            .iter()
            .map(|rig| measure(rig))
            .collect::<Outcome<_>>()?;
        report(
            work,
            &details.join("; "),
            libm::pow(ratios.iter().product(), 1.0 / ratios.len() as f64),
            "×",
            target,
        );
        Ok(())
    }

    pub fn new_path(&self) -> PathBuf {
        self.scratch.path().join(
            self.paths_made
                .replace(self.paths_made.get() + 1)
                .to_string(),
        )
    }

    pub fn rigfarm(&self, subcommand: &str) -> Command {
        let mut command = Command::new(&self.rigfarm);
        command
            .arg(subcommand)
            .env_remove("RIGFARM_BACKEND")
            .env_remove("RIGFARM_ADAPTER");
        command
    }

    fn child(&self, work: &str) -> Outcome<Command> {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .args([child::WORD, work])
            .env("RAYON_NUM_THREADS", "1");
        Ok(command)
    }

    pub fn frames(&self, rig: &Path, flags: &str) -> Outcome<PathBuf> {
        let folder = self.new_path();
        run(self
            .rigfarm("render")
            .arg(rig)
            .arg("--out")
            .arg(&folder)
            .args(flags.split_whitespace()))?;
        Ok(folder)
    }

    /// Scores distinct candidates into a new folder, so that nothing is resumed.
    fn batch(&self, rig: &Path, count: usize, frames: &Path, flags: &str) -> Outcome<Cost> {
        let folder = self.new_path();
        let out = self.new_path();
        let mut command = self.rigfarm("batch");
        candidates(rig, count, &folder)?;
        command
            .arg(&folder)
            .arg("--frames")
            .arg(frames)
            .arg("--out")
            .arg(&out);
        let cost = run(command
            .args(["--measures", "mae"])
            .args(flags.split_whitespace()))?;
        let results = fs::read_to_string(out.join("results.jsonl"))?;
        let mut errors = Vec::from_iter(
            results
                .lines()
                .filter_map(|line| serde_json::from_str::<Value>(line).ok()?["meanMae"].as_f64()),
        );
        errors.dedup();
        fs::remove_dir_all(folder)?;
        if errors.len() == count {
            Ok(cost)
        } else {
            Err(format!("{count} candidates gave {} distinct scores", errors.len()).into())
        }
    }

    fn against_peer(&self, rig: &Path, size: u32, count: usize) -> Outcome<Ratio> {
        let frames = self.frames(rig, &format!("--max {size}"))?;
        let own = self.batch_rate(rig, count, &frames)?;
        let mut peer = Command::new(&self.python);
        peer.arg(self.checkout.join("bench/speed/skia_peer.py"));
        peer.arg(
            self.checkout
                .join("tests/oracles/spine-oracle/spine-oracle"),
        );
        let peer: f64 = run(peer.arg(rig).arg(&frames))?.stdout.trim().parse()?;
        Ok((format!("{own:.0} / {peer}"), own / peer))
    }

    /// Frames a CPU second.
    fn batch_rate(&self, rig: &Path, count: usize, frames: &Path) -> Outcome<f64> {
        let cost = self.batch(rig, count, frames, "--backend cpu --threads 1")?;
        Ok((frames_in(frames)?.len() * count) as f64 / cost.cpu)
    }

    fn host_against_cpu(&self, rig: &Path) -> Outcome<Ratio> {
        let frames = self.frames(rig, "")?;
        let mut host = self.child("host")?;
        host.args([&self.crowd(rig, 1000)?, &frames, &self.new_path(), rig]);
        let cost = run(&mut host)?;
        let host = cost.stdout.trim().parse::<f64>()? / cost.cpu;
        let whole = self.batch_rate(rig, 1000, &frames)?;
        Ok((format!("{host:.0} / {whole:.0}"), host / whole))
    }

    fn against_raster(&self, rig: &Path, size: u32, count: usize) -> Outcome<Ratio> {
        let paths = candidates(rig, count, &self.new_path())?;
        let rate = |backend: &str| -> Outcome<f64> {
            let cost = run(self
                .child("draw")?
                .args([backend, &size.to_string()])
                .args(&paths))?;
            Ok(cost.stdout.trim().parse::<f64>()? / cost.cpu)
        };
        let cpu = rate("cpu")?;
        let raster = rate("raster")?;
        Ok((format!("{cpu:.0} / {raster:.0}"), cpu / raster))
    }

    /// odiff runs as a server, its quickest way: one process for all the pairs, which are equal.
    fn against_odiff(&self, rig: &Path) -> Outcome<Ratio> {
        let assets = self.new_path();
        let baseline = self.new_path();
        let requests = self.new_path();
        let asset = candidates(rig, 1, &assets)?.remove(0);
        let regress = |flags: &[&str]| {
            run(self
                .rigfarm("regress")
                .arg(&assets)
                .arg("--baseline")
                .arg(&baseline)
                .arg("--out")
                .arg(self.new_path())
                .args(flags))
        };
        regress(&["--accept"])?;
        let own = median(5, || regress(&["--redraw"]))?.cpu;
        let before = self.frames(&asset, "")?;
        let after = self.frames(&asset, "")?;
        let frames = frames_in(&before)?;
        let mut lines = String::new();
        for (id, frame) in frames.iter().enumerate() {
            let compare = after.join(frame.strip_prefix(&before)?);
            let output = self.new_path().with_extension("png");
            lines += &format!(
                "{}\n",
                json!({ "requestId": id, "base": frame, "compare": compare, "output": output, "options": {} })
            );
        }
        fs::write(&requests, lines)?;
        let odiff = median(5, || {
            run(Command::new(&self.odiff)
                .arg("--server")
                .stdin(File::open(&requests)?))
        })?;
        if odiff.stdout.matches("\"match\":true").count() != frames.len() {
            return Err(format!("odiff did not match every pair:\n{}", odiff.stdout).into());
        }
        Ok((
            format!("{:.0} / {:.0}", 1e3 * odiff.cpu, 1e3 * own),
            odiff.cpu / own,
        ))
    }

    fn scale(&self, rig: &Path) -> Outcome<()> {
        let compare = |work: &str, measure: &dyn Fn() -> Outcome<[Cost; 2]>| -> Outcome<()> {
            let ([one, ten], _) = middle(|| {
                let [one, ten] = measure()?;
                let ratio = ten.cpu / one.cpu;
                Ok(([one, ten], ratio))
            })?;
            let times = format!("{:.2} / {:.2}", ten.cpu, one.cpu);
            let peaks = format!("{:.0} / {:.0}", ten.peak, one.peak);
            report(
                &format!("{work} (CPU seconds)"),
                &times,
                ten.cpu / one.cpu,
                "×",
                Target::AtMost(11.0),
            );
            report(
                &format!("{work} (peak MB)"),
                &peaks,
                ten.peak / one.peak,
                "×",
                Target::AtMost(1.25),
            );
            Ok(())
        };
        // Each animation also has a closing frame, so ten times the frames takes a little over ten times the rate.
        let few = self.frames(rig, "")?;
        let many = self.frames(rig, "--fps 127")?;
        let flags = "--backend cpu";
        let batch = |count, frames| self.batch(rig, count, frames, flags);
        compare("`batch`, ten times the candidates", &|| {
            Ok([batch(40, &few)?, batch(400, &few)?])
        })?;
        compare("`batch`, ten times the frames", &|| {
            Ok([batch(40, &few)?, batch(40, &many)?])
        })?;
        let render = |fps| {
            run(self
                .rigfarm("render")
                .arg(rig)
                .args(["--fps", fps, "--out"])
                .arg(self.new_path()))
        };
        compare("`render`, ten times the frames", &|| {
            Ok([render("60")?, render("600")?])
        })
    }
}
