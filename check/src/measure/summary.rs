//! From the figures of frames to those of their set.

use rigfarm_render::Viewport;

use super::Measured;
use super::chains::Chains;
use crate::framing::Framed;
use crate::ranking::worst;
use crate::report::*;
use crate::session::mean;

/// Fills in what `set` has from its frames, but not the frames themselves.
pub(crate) fn summarise(set: &mut SetReport, measured: &[Measured], chains: &Chains) {
    let frames: Vec<&FrameReport> = measured.iter().map(|one| &one.report).collect();
    let average = |value: fn(&FrameReport) -> f64| mean(frames.iter().copied().map(value));
    set.compared = frames.len();
    set.mean_mae = average(|frame| frame.mae);
    set.mean_mae_reference = average(|frame| frame.mae_reference);
    set.mean_mae_frame = average(|frame| frame.mae_frame);
    set.drawn_ratio = average(|frame| {
        if frame.reference_pixels == 0 {
            1.0
        } else {
            frame.candidate_pixels as f64 / frame.reference_pixels as f64
        }
    });
    let candidate_ink: u64 = frames.iter().map(|frame| frame.candidate_ink).sum();
    let reference_ink: u64 = frames.iter().map(|frame| frame.reference_pixels).sum();
    set.ink_ratio = candidate_ink.max(1) as f64 / reference_ink.max(1) as f64;
    set.unexplained = most_unexplained(&frames);
    set.texture_floor = mean_floor(
        &frames
            .iter()
            .filter_map(|frame| frame.texture_floor)
            .collect::<Vec<_>>(),
    );

    let by_mae = worst(&frames, |frame| frame.mae);
    set.worst_mae = by_mae.map_or(0.0, |frame| frame.mae);
    set.worst_mae_frame = index_or_none(by_mae.map(|frame| frame.index));
    let by_drift = worst(&frames, |frame| frame.worst_drift.unwrap_or(0.0));
    set.worst_drift = by_drift.and_then(|frame| frame.worst_drift).unwrap_or(0.0);
    set.worst_drift_frame = index_or_none(by_drift.map(|frame| frame.index));
    set.worst_drift_slot = by_drift.and_then(|frame| frame.worst_slot.clone());
    set.frames_without_drift = frames.iter().filter(|frame| frame.attributed == 0).count();

    let changes: Vec<Change> = frames.iter().filter_map(|frame| frame.change).collect();
    let disagreements = changes
        .iter()
        .filter(|change| change.verdict != ChangeVerdict::Agrees);
    set.change_pairs = changes.len();
    set.change_disagreements = disagreements.clone().count();
    let widest = worst(disagreements, |change| {
        change.candidate.abs_diff(change.reference) as f64
    });
    set.worst_change_frame = index_or_none(widest.map(|change| change.previous + 1));

    let total = |delta: &dyn Fn(&Measured) -> u64| measured.iter().map(delta).sum::<u64>();
    set.unattributed_error = total(&|one| one.attribution.unattributed) as f64 / 3.0;
    set.chain_denominator = total(&|one| {
        one.attribution.unattributed
            + one
                .attribution
                .by_chain
                .iter()
                .map(|chain| chain.0)
                .sum::<u64>()
    }) as f64
        / 3.0;
    let with_slots = chains
        .roster
        .iter()
        .enumerate()
        .filter(|(_, chain)| !chain.slots.is_empty());
    let report = |(at, chain): (usize, &Chain)| {
        let error = total(&|one| one.attribution.by_chain[at].0) as f64 / 3.0;
        let pixels = total(&|one| one.attribution.by_chain[at].1);
        let over = |divisor: f64| if divisor > 0.0 { error / divisor } else { 0.0 };
        ChainReport {
            error,
            reference_pixels: pixels,
            mae: over(pixels as f64),
            mae_share: over(set.chain_denominator),
            ..chain_drifts(chain, &frames)
        }
    };
    set.chains = with_slots.map(report).collect();
}

/// The frame that leaves the largest share unexplained.
pub(super) fn most_unexplained(frames: &[&FrameReport]) -> Option<Unexplained> {
    worst(
        frames.iter().filter_map(|frame| frame.unexplained),
        |unexplained| unexplained.share,
    )
}

fn mean_floor(floors: &[TextureFloor]) -> Option<TextureFloor> {
    let average = |value: fn(&TextureFloor) -> f64| mean(floors.iter().map(value));
    (!floors.is_empty()).then(|| TextureFloor {
        floor: average(|one| one.floor),
        above_floor: average(|one| one.above_floor),
        floor_reference: average(|one| one.floor_reference),
        above_floor_reference: average(|one| one.above_floor_reference),
    })
}

fn chain_drifts(chain: &Chain, frames: &[&FrameReport]) -> ChainReport {
    let own = |frame: &&'_ FrameReport| frame.index;
    let slots: Vec<(usize, &SlotReport)> = frames
        .iter()
        .flat_map(|frame| {
            frame
                .slots
                .iter()
                .filter(|slot| chain.slots.contains(&slot.slot))
                .map(move |slot| (own(frame), slot))
        })
        .collect();
    let drifts: Vec<(usize, &str, f64)> = slots
        .iter()
        .filter_map(|&(index, slot)| Some((index, slot.slot.as_str(), slot.drift?)))
        .collect();
    let largest = worst(&drifts, |drift| drift.2);
    let drew = |name: &&String| {
        slots
            .iter()
            .any(|(_, slot)| slot.slot == **name && slot.candidate.is_some())
    };
    ChainReport {
        chain: chain.name.clone(),
        slots: chain.slots.len(),
        drew_slots: chain.slots.iter().filter(drew).count(),
        worst_drift: largest.map_or(0.0, |drift| drift.2),
        worst_drift_slot: largest.map(|drift| drift.1.to_owned()),
        worst_drift_frame: index_or_none(largest.map(|drift| drift.0)),
        mean_drift: mean(drifts.iter().map(|drift| drift.2)),
        drift_samples: drifts.len(),
        drift_frames: drifts.chunk_by(|a, b| a.0 == b.0).count(),
        ..ChainReport::default()
    }
}

/// The fit that is left in a box, and the test of the declared one.
pub(crate) fn framing(
    framed: &Framed,
    declared: Option<Viewport>,
    boxes: &[(ContentBox, ContentBox)],
) -> (Option<Framing>, Option<DeclaredBox>) {
    let fit = ContentFit::of(boxes);
    let size = |content: ContentBox, scale: f64| Size {
        width: content.width() / scale,
        height: content.height() / scale,
    };
    let units = |fit: &ContentFit| {
        let candidate = size(fit.candidate, framed.viewport.scale);
        let reference = size(fit.reference, declared?.scale);
        let ratio =
            (candidate.width * candidate.height / (reference.width * reference.height)).sqrt();
        ratio.is_finite().then_some(Units {
            candidate,
            reference,
            ratio,
        })
    };
    let left = fit.map(|fit| Framing {
        method: "registration",
        units: units(&fit),
        passes: framed.steps,
        settled: framed.settled,
        source: framed.source,
        cycled: false,
        agrees: fit.distance() <= 1.0,
        applied: framed.source == Source::Derived,
        refinement: None,
        fit,
    });
    let taken = framed.source == Source::Declared;
    let tested = if taken {
        Some(fit)
    } else {
        framed.declined.map(|(fit, _)| fit)
    };
    let test = tested.map(|fit| DeclaredBox {
        distance: fit.map(|fit| fit.distance()),
        rms: fit.map(|fit| fit.rms),
        reach: fit.map(|fit| 0.05 * fit.reference.width().max(fit.reference.height())),
        frames: fit.map_or(0, |fit| fit.frames),
        taken,
        clause: match fit {
            None => "no-pixels",
            Some(_) if !taken => "coordinates",
            Some(fit) if fit.distance() <= 1.0 => "coincident",
            Some(_) => "extent-spread",
        },
    });
    (left, test)
}
