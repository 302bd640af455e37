//! The kinds of single file that rigfarm writes, and how to know one that no ledger lists.

use serde::Deserialize;

use crate::decode_text;

/// How the `spec` of each document that `--json` writes begins.
const REPORT_SPECS: [&str; 11] = [
    "build-report/",
    "rigfarm-bench/",
    "rigfarm-check/",
    "rigfarm-clip-report/",
    "rigfarm-diff/",
    "rigfarm-doctor/",
    "rigfarm-fit/",
    "rigfarm-info/",
    "rigfarm-info3d/",
    "rigfarm-ladder-report/",
    "rigfarm-pose/",
];

/// What a single output file holds. It replaces only a file of its own kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    /// The JSON of `--json` or `--report`.
    Report,
    /// An HTML page.
    Page,
    /// A GLB.
    Model,
    /// A PNG.
    Picture,
    /// A shell script for Slurm.
    Script,
    /// One shard's results.
    Shard,
}

impl OutputKind {
    /// The bytes that every file of this kind starts with.
    pub(crate) fn signature(self) -> &'static [u8] {
        match self {
            Self::Report | Self::Shard => b"{",
            Self::Page => b"<!doctype html>",
            Self::Model => b"glTF",
            Self::Picture => b"\x89PNG",
            Self::Script => b"#!/bin/sh",
        }
    }

    /// Whether an edit is looked for. Shards are written from many machines at once, where locks may not work, and a
    /// damaged one is mended by running it again.
    pub(crate) fn is_recorded(self) -> bool {
        self != Self::Shard
    }

    /// Whether a file says that rigfarm made it as this kind. This is all there is to go by for one that was moved, was
    /// printed to stdout, or comes from the first version.
    pub(crate) fn is_marked(self, bytes: &[u8]) -> bool {
        let holds = |mark: &str| {
            bytes
                .windows(mark.len())
                .any(|window| window == mark.as_bytes())
        };
        match self {
            Self::Report => is_report(bytes),
            _ if !bytes.starts_with(self.signature()) => false,
            Self::Page => {
                holds("<script type=\"text/plain\" id=\"pictures\">")
                    && bytes.trim_ascii_end().ends_with(b"</html>")
            }
            Self::Model => holds(r#""generator":"rigfarm""#),
            Self::Picture => false,
            Self::Script => holds(" || exit 3\nexec '") && bytes.ends_with(b"'\n"),
            Self::Shard => holds(r#""rigfarm-shard/"#),
        }
    }
}

fn is_report(bytes: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Tagged {
        spec: String,
    }
    let document = decode_text(bytes).and_then(|text| serde_json::from_str::<Tagged>(&text).ok());
    document.is_some_and(|document| {
        REPORT_SPECS
            .iter()
            .any(|start| document.spec.starts_with(start))
    })
}
