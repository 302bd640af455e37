//! Pages that play: a preview of some rigs, and a blind ballot between them.

use std::path::{Path, PathBuf};

use rigfarm_export::Showing;
use rigfarm_open::{Candidate, Options as Look};
use rigfarm_page::vote;
use rigfarm_render::{Rgba, View};

use crate::error::Error;
use crate::machine::Machine;
use crate::rig::Rig;

/// A page's time goes on compressing its frames, so no GPU is worth starting.
const PIXELS_OF_A_PAGE: u64 = 0;
/// The most rigs side by side.
const MOST_RIGS: usize = 4;

/// What a page shows, and how its frames are drawn.
#[derive(Clone, Debug)]
pub struct PageOptions {
    /// How the rigs are dressed and played.
    pub look: Look,
    /// The only animations to show. With none, a preview shows all, and a ballot the first that every rig has.
    pub animations: Vec<String>,
    /// The skins that a preview offers. With none, all that fit a page of moderate size.
    pub skins: Vec<String>,
    /// Frames a second.
    pub fps: f64,
    /// Pixels on the frame's longer side.
    pub size: u32,
    /// Each pixel is the mean of this many samples a side.
    pub supersample: u32,
    /// A premultiplied colour, in place of the one in the first rig's settings or a grey that suits the art.
    pub background: Option<Rgba>,
    /// Where 3D models are seen from. With none, a preview offers several, and a ballot shows the front.
    pub views: Vec<View>,
    /// Fit each rig to its frame, in place of one camera for all.
    pub frame_each: bool,
    /// What it runs on.
    pub machine: Machine,
}

/// One HTML file that plays rigs side by side.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Preview {
    /// The whole page.
    pub html: String,
    /// What is probably a mistake, or was left out.
    pub warnings: Vec<String>,
}

/// One HTML file on which a voter chooses between rigs without knowing which is which.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ballot {
    /// What a vote names it by.
    pub id: String,
    /// The whole page.
    pub html: String,
    /// What is probably a mistake. These name the rigs, so they are not for the voter.
    pub warnings: Vec<String>,
}

/// Where a vote is recorded.
#[derive(Clone, Debug)]
pub struct VoteOptions {
    /// The ballot's page.
    pub ballot: PathBuf,
    /// The ledger to append to.
    pub ledger: PathBuf,
    /// Record it even if the ballot already has a vote.
    pub again: bool,
}

/// Whether a vote was recorded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VoteReport {
    /// Each rule's verdict on it, as a line of text.
    pub rulings: Vec<String>,
    /// Its line in the ledger and who won; or why nothing was recorded.
    pub outcome: Result<String, String>,
}

impl Default for PageOptions {
    fn default() -> Self {
        Self {
            look: Look::default(),
            animations: Vec::new(),
            skins: Vec::new(),
            fps: 24.0,
            size: 448,
            supersample: 2,
            background: None,
            views: Vec::new(),
            frame_each: false,
            machine: Machine::default(),
        }
    }
}

impl PageOptions {
    fn showing(&self, rigs: &[Rig], least: usize) -> Result<Showing, Error> {
        if !(least..=MOST_RIGS).contains(&rigs.len()) {
            return Err(Error::usage(format!(
                "name {least} to {MOST_RIGS} candidates, not {}",
                rigs.len()
            )));
        }
        let background = self.background.or(rigs[0].found.settings()?.background);
        Ok(Showing {
            fps: self.fps,
            longest: self.size,
            views: self.views.clone(),
            background,
            supersample: self.supersample,
            frame_each: self.frame_each,
        })
    }
}

fn candidates(rigs: &[Rig]) -> Vec<Candidate> {
    rigs.iter().map(|rig| rig.candidate.clone()).collect()
}

/// Draws one to four rigs into a page that plays.
pub fn preview(rigs: &[Rig], options: &PageOptions) -> Result<Preview, Error> {
    let showing = options.showing(rigs, 1)?;
    options.machine.run(|session| {
        let chosen = session.open(PIXELS_OF_A_PAGE)?;
        let mut skins = options.skins.clone();
        if let ([rig], [], None) = (rigs, &skins[..], &options.look.skin) {
            skins = rig.found.listed_skins(&rig.candidate)?;
        }
        let wanted = (&options.animations[..], &skins[..]);
        let page = showing.preview(&candidates(rigs), &options.look, wanted, &*chosen.backend)?;
        session.finish(&chosen);
        let mut warnings = Vec::from_iter(rigs.iter().flat_map(Rig::spec_warnings));
        warnings.extend(page.findings.iter().map(|finding| finding.text.clone()));
        Ok(Preview {
            html: page.html(),
            warnings,
        })
    })
}

/// Draws a ballot between two to four rigs.
pub fn ballot(rigs: &[Rig], options: &PageOptions) -> Result<Ballot, Error> {
    let showing = options.showing(rigs, 2)?;
    if options.animations.len() > 1 {
        return Err(Error::usage("a ballot shows one animation"));
    }
    if options.views.len() > 1 {
        return Err(Error::usage("a ballot shows one view"));
    }
    options.machine.run(|session| {
        let chosen = session.open(PIXELS_OF_A_PAGE)?;
        let animation = options.animations.first().map(String::as_str);
        let look = rigs[0].complete(&options.look)?;
        let page = showing.ballot(&candidates(rigs), &look, animation, &*chosen.backend)?;
        session.finish(&chosen);
        Ok(Ballot {
            id: page.ballot.ballot,
            html: page.html,
            warnings: page.warnings,
        })
    })
}

/// Checks the file that a voter saved, and appends it to the ledger if it holds.
pub fn record_vote(vote: impl AsRef<Path>, options: &VoteOptions) -> Result<VoteReport, Error> {
    let text = rigfarm_files::read_text(vote.as_ref())?;
    let ballot = vote::Ballot::read(&options.ballot)?;
    let vote::Recording { rulings, entry } =
        vote::record(&text, &ballot, &options.ledger, options.again)?;
    let outcome = match entry {
        Some(entry) => {
            let winner = ballot
                .candidates
                .iter()
                .find(|entrant| entrant.label == entry.choice);
            let result = winner.map_or("a tie".into(), |one| {
                format!("{} wins, which is {}", one.label, one.source)
            });
            Ok(format!(
                "line {} of {}: {result} ({})",
                entry.seq,
                options.ledger.display(),
                entry.reason_code
            ))
        }
        None => Err(rulings
            .iter()
            .find_map(|ruling| ruling.problem.clone())
            .unwrap_or_default()),
    };
    Ok(VoteReport {
        rulings: rulings.iter().map(ToString::to_string).collect(),
        outcome,
    })
}
