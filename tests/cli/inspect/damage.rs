//! Seeded truncations and mutations. A reader refuses a damaged file, or returns one that poses and draws without a
//! panic.

use std::sync::Arc;

use rigfarm_runtime::{RuntimeError, shot};
use rigfarm_shot::{Page, Playback, Pose};
use rigfarm_spine::{Atlas, SkeletonData};

use super::synthetic;

const VERSIONS: [&str; 5] = ["4.3", "4.2", "4.1", "4.0", "3.8"];

fn invented(name: &str) -> Vec<u8> {
    std::fs::read(synthetic().join("invented").join(name)).unwrap()
}

fn atlas(bytes: &[u8]) -> Option<Atlas> {
    Atlas::parse(&String::from_utf8_lossy(bytes), "").ok()
}

/// Whether it could be drawn.
fn draws(data: SkeletonData, atlas: &Atlas) -> bool {
    assert_eq!(data.validate(), Ok(()));
    let Ok(shot) =
        shot::<RuntimeError>(data, atlas, Some("other"), |_| Ok(Arc::new(Page::white())))
    else {
        return false;
    };
    let mut frames = shot.source().play(Playback {
        animation: Some(0),
        fps: 3.0,
        offset: 0.0,
    });
    let mut pose = Pose::default();
    for _ in 0..4 {
        frames.next_into(&mut pose);
        assert!(
            pose.draws
                .iter()
                .all(|draw| pose.holds(&shot.scene().meshes[draw.mesh], draw.shape))
        );
    }
    true
}

/// Copies of `bytes`, each with one to three bytes replaced from `alphabet`, removed or repeated.
fn mutants<'a>(
    bytes: &'a [u8],
    alphabet: &'a [u8],
    count: usize,
) -> impl Iterator<Item = Vec<u8>> + 'a {
    let mut state = 0x9E37_79B9_7F4A_7C15_u64;
    let mut below = move |limit: usize| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % limit
    };
    (0..count).map(move |_| {
        let mut mutant = bytes.to_vec();
        for _ in 0..=below(3) {
            let at = below(mutant.len());
            match below(8) {
                0 => _ = mutant.remove(at),
                1 => mutant.insert(at, mutant[at]),
                _ => mutant[at] = alphabet[below(alphabet.len())],
            }
        }
        mutant
    })
}

#[track_caller]
fn assert_both_outcomes(outcomes: impl Iterator<Item = bool>) {
    let (drawn, refused): (Vec<bool>, Vec<bool>) = outcomes.partition(|&drawn| drawn);
    assert!(
        drawn.len() > 10 && refused.len() > 10,
        "{} were drawn and {} refused",
        drawn.len(),
        refused.len()
    );
}

#[test]
fn no_truncated_skeleton_is_accepted() {
    for (version, (ending, stride)) in VERSIONS
        .into_iter()
        .flat_map(|version| [("skel", 3), ("json", 41)].map(|form| (version, form)))
    {
        let bytes = invented(&format!("{version}-1.{ending}"));
        for length in (0..bytes.len()).rev().step_by(stride) {
            let code = SkeletonData::from_bytes(&bytes[..length], "")
                .unwrap_err()
                .code();
            assert!(
                matches!(code, "spine-truncated" | "spine-not-skeleton") || length < 16,
                "{version} {ending} at {length}: {code}"
            );
        }
    }
}

#[test]
fn mutated_skeletons_are_refused_or_drawn() {
    let atlas = atlas(&invented("invented.atlas")).unwrap();
    let any_byte = Vec::from_iter((0..=255).chain([0, 1, 2, 3].repeat(40)));
    for version in VERSIONS {
        for (ending, alphabet, count) in [
            ("skel", &any_byte[..], 1000),
            ("json", b"0123456789-e.,\"[]{}ab", 400),
        ] {
            let bytes = invented(&format!("{version}-0.{ending}"));
            let drawn = |mutant: Vec<u8>| {
                SkeletonData::from_bytes(&mutant, "").is_ok_and(|data| draws(data, &atlas))
            };
            assert_both_outcomes(mutants(&bytes, alphabet, count).map(drawn));
        }
    }
}

#[test]
fn truncated_and_mutated_atlases_are_refused_or_drawn() {
    let bytes = invented("invented.atlas");
    let data = SkeletonData::from_bytes(&invented("4.3-1.skel"), "").unwrap();
    let damaged = (0..bytes.len())
        .map(|length| bytes[..length].to_vec())
        .chain(mutants(&bytes, b"0123456789-,: \n\rart", 1000));
    assert_both_outcomes(
        damaged.map(|bytes| atlas(&bytes).is_some_and(|atlas| draws(data.clone(), &atlas))),
    );
}
