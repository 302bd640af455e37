//! The ballot: its candidates, named by their content, and the page that shows them.

use std::path::Path;

use rigfarm_files::read_text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{MAKER, TIE_REASONS, VOTE_SPEC, VoteError, WINNER_REASONS};
use crate::document::{Document, Pictures, opening_tag};
use crate::{Clip, Picture, Side};

const BALLOT_SPEC: &str = "rigc-ballot/1";
const MANIFEST_ID: &str = "rigc-ballot-manifest";
const LABELS: [&str; 4] = ["A", "B", "C", "D"];

/// The manifest that a ballot page carries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ballot {
    /// `rigc-ballot/1`.
    pub spec: String,
    /// 16 hex digits that follow from the animation and the candidates' digests.
    pub ballot: String,
    /// The program that made it.
    pub rigc: String,
    /// The animation shown; `null` for the setup pose.
    pub animation: Option<String>,
    /// The candidates, in the order shown.
    pub candidates: Vec<Entrant>,
    /// The skin that they wear.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skin: Option<String>,
}

/// One candidate on a ballot. Each hash is `sha256:` and 64 hex digits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Entrant {
    /// `A` to `D`.
    pub label: String,
    /// The hash of the other hashes, which names this candidate on any ballot.
    pub digest: String,
    /// The hash of the skeleton or model.
    pub skeleton: String,
    /// The hash of the atlas, or of no bytes.
    pub atlas: String,
    /// Its pages, or a model's other files, sorted by name.
    pub pages: Vec<PageHash>,
    /// Where it came from. The voter is never shown this.
    pub source: String,
}

/// One file of an [`Entrant`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PageHash {
    /// As the atlas spells it.
    pub name: String,
    /// The hash of its bytes.
    pub sha256: String,
}

/// The files of a candidate.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contents {
    /// Where it came from.
    pub source: String,
    /// The skeleton or model.
    pub skeleton: Vec<u8>,
    /// The atlas; empty if there is none.
    pub atlas: Vec<u8>,
    /// The name and bytes of each other file.
    pub pages: Vec<(String, Vec<u8>)>,
}

fn hex_hash(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

fn hash(bytes: &[u8]) -> String {
    format!("sha256:{}", hex_hash(bytes))
}

impl Entrant {
    fn new(label: &str, contents: &Contents) -> Self {
        let hashed = contents.pages.iter().map(|(name, bytes)| PageHash {
            name: name.clone(),
            sha256: hash(bytes),
        });
        let mut pages: Vec<PageHash> = hashed.collect();
        // The order of JavaScript's strings, which rigc sorts by.
        pages.sort_by(|a, b| a.name.encode_utf16().cmp(b.name.encode_utf16()));
        let skeleton = hash(&contents.skeleton);
        let atlas = hash(&contents.atlas);
        let lines: String = pages
            .iter()
            .map(|page| format!("{} {}\n", page.name, page.sha256))
            .collect();
        let digest = hash(format!("rigc-candidate/1\n{skeleton}\n{atlas}\n{lines}").as_bytes());
        Self {
            label: label.to_owned(),
            digest,
            skeleton,
            atlas,
            pages,
            source: contents.source.clone(),
        }
    }
}

impl Ballot {
    /// A ballot of two to four candidates, labelled in the order given.
    pub fn new(
        candidates: &[Contents],
        animation: Option<String>,
        skin: Option<String>,
    ) -> Result<Self, VoteError> {
        if !(2..=LABELS.len()).contains(&candidates.len()) {
            return Err(VoteError::Candidates(candidates.len()));
        }
        let candidates = LABELS
            .iter()
            .zip(candidates)
            .map(|(label, contents)| Entrant::new(label, contents))
            .collect();
        let unnamed = Self {
            spec: BALLOT_SPEC.into(),
            ballot: String::new(),
            rigc: MAKER.into(),
            animation,
            candidates,
            skin,
        };
        Ok(Self {
            ballot: unnamed.derived_id(),
            ..unnamed
        })
    }

    pub(super) fn derived_id(&self) -> String {
        let digests: String = self
            .candidates
            .iter()
            .map(|entrant| format!("{}\n", entrant.digest))
            .collect();
        let animation = self.animation.as_deref().unwrap_or_default();
        hex_hash(format!("{BALLOT_SPEC}\n{animation}\n{digests}").as_bytes())[..16].to_owned()
    }

    /// Reads the manifest of a ballot page.
    pub fn read(path: &Path) -> Result<Self, VoteError> {
        Self::from_html(&read_text(path)?)
            .map_err(|problem| VoteError::NotBallot(path.to_owned(), problem))
    }

    fn from_html(html: &str) -> Result<Self, String> {
        let block = html
            .split_once(&opening_tag(MANIFEST_ID))
            .and_then(|(_, rest)| rest.split_once("</script>"));
        let (json, _) =
            block.ok_or("it has no manifest; name the page that `rigfarm vote` wrote")?;
        let ballot: Self =
            serde_json::from_str(json).map_err(|error| format!("in its manifest, {error}"))?;
        if ballot.spec != BALLOT_SPEC {
            return Err(format!(
                "its \"spec\" is {:?}; only {BALLOT_SPEC:?} is read",
                ballot.spec
            ));
        }
        Ok(ballot)
    }

    /// The page, given each candidate's frames in the ballot's order.
    pub fn html(&self, frames: Vec<Vec<Picture>>, fps: f64) -> String {
        let sides = self
            .candidates
            .iter()
            .zip(frames)
            .map(|(entrant, frames)| Side {
                label: entrant.label.clone(),
                frames,
            });
        let name = self
            .animation
            .clone()
            .unwrap_or_else(|| "setup pose".into());
        let clips = [Clip {
            name,
            skin: self.skin.clone(),
            fps,
            sides: sides.collect(),
            ..Clip::default()
        }];
        let mut document = Document::new("Vote");
        let mut pictures = Pictures::default();
        let clip = &pictures.store_clips(&clips)[0];
        let form = json!({"spec": VOTE_SPEC, "clip": clip, "winnerReasons": WINNER_REASONS, "tieReasons": TIE_REASONS});
        document.embed(MANIFEST_ID, self);
        document.embed("data", &form);
        document.finish(&pictures, &[include_str!("../web/ballot.js")])
    }
}
