//! Image sequences show the frames that the file asks for.

use rigfarm_files::did_you_mean;
use serde_json::Value;

use super::keys::keyed_attachment;
use crate::document::{Attachment, Group, Json, Timeline, as_index, key_time, shown};
use crate::posing::Loaded;
use crate::rule::{Kind, Rule};
use crate::skip::Skip;

const MODES: [&str; 7] = [
    "hold",
    "once",
    "loop",
    "pingpong",
    "onceReverse",
    "loopReverse",
    "pingpongReverse",
];
/// Frames that are posed after each key.
const POSED_FRAMES: usize = 16;

/// A key with its defaults filled in.
struct Cue<'a> {
    key: &'a Value,
    mode: &'a str,
    delay: f64,
}

fn cues<'a>(timeline: &Timeline<'a>) -> impl Iterator<Item = Cue<'a>> {
    timeline.keys.iter().scan(0.0, |delay, key| {
        *delay = key.number("delay", *delay);
        Some(Cue {
            key,
            mode: key.text("mode").unwrap_or("hold"),
            delay: *delay,
        })
    })
}

fn frame_count(attachment: &Attachment) -> usize {
    as_index(
        attachment.json["sequence"].number("count", 0.0),
        u32::MAX as usize,
    )
    .unwrap_or(0)
}

pub(super) const A46: Rule = Rule {
    name: "A46_SEQUENCE_ATTACHMENTS_SHOW_THE_FRAME_THE_FILE_STATES",
    kind: Kind::Validity,
    holds: "A sequence has a `count`, and its `setup` and every key's `index` are below it. Keys have a known \
            `mode`, a `delay` above 0 unless they hold, and an attachment with a sequence. The frames posed are \
            those that the keys state.",
    reason: "A runtime clamps a bad index and stays on one frame for a bad mode or delay. A timeline on a link that \
             follows its source never plays.",
    remedy: "State `count` and `delay`, count frames from 0, and key the source mesh or give the link `timelines: \
             false`.",
    skips: "no sequence",
    check: |subject, faults| {
        let document = subject.document()?;
        let attachments = Vec::from_iter(
            document
                .attachments
                .iter()
                .filter(|at| at.json.has("sequence")),
        );
        let timelines = Vec::from_iter(
            document
                .timelines
                .iter()
                .filter(|at| at.is(Group::Attachment, "sequence")),
        );
        if attachments.is_empty() && timelines.is_empty() {
            return Err(Skip::NoSubject);
        }
        for attachment in attachments {
            let sequence = &attachment.json["sequence"];
            let count = frame_count(attachment);
            if count == 0 {
                faults.push(format!(
                    "{attachment}: sequence count is {}; it must be a whole number above 0",
                    shown(sequence, "count")
                ));
            } else if as_index(sequence.number("setup", 0.0), count).is_none() {
                faults.push(format!(
                    "{attachment}: sequence setup is {}; it must be a whole number below {count}",
                    shown(sequence, "setup")
                ));
            }
        }
        let mut playable = Vec::new();
        for timeline in timelines {
            match keyed_attachment(document, timeline) {
                Err(fault) => faults.push(fault),
                Ok(attachment) if !attachment.json.has("sequence") => {
                    faults.push(format!("{timeline}: the attachment has no sequence"))
                }
                Ok(attachment) => {
                    let count = frame_count(&attachment);
                    faults.extend(cues(timeline).filter_map(|cue| {
                        Some(format!(
                            "{}: {}",
                            timeline.at(cue.key),
                            cue_fault(&cue, count)?
                        ))
                    }));
                    playable.push((timeline, count));
                }
            }
        }
        if faults.is_empty() {
            let loaded = subject.loaded()?;
            faults.extend(
                playable
                    .into_iter()
                    .filter_map(|(timeline, count)| posing_fault(loaded, timeline, count)),
            );
        }
        Ok(())
    },
};

fn cue_fault(&Cue { key, mode, delay }: &Cue, count: usize) -> Option<String> {
    if !MODES.contains(&mode) {
        Some(format!(
            "mode is {mode:?}; it must be one of {}{}",
            MODES.join(", "),
            did_you_mean(mode, MODES)
        ))
    } else if as_index(key.number("index", 0.0), count).is_none() {
        Some(format!(
            "index is {}; it must be a whole number below {count}",
            shown(key, "index")
        ))
    } else {
        (mode != "hold" && delay <= 0.0)
            .then(|| format!("delay is {delay}; mode {mode:?} needs one above 0"))
    }
}

/// The frame that a mode shows `steps` delays after a key.
fn stated_frame(mode: &str, index: usize, steps: usize, count: usize) -> usize {
    let n = index + steps;
    let last = count - 1;
    let bounce = |m: usize| m.checked_rem(2 * last).map_or(0, |m| m.min(2 * last - m));
    match mode {
        "once" => n.min(last),
        "loop" => n % count,
        "pingpong" => bounce(n),
        "onceReverse" => last.saturating_sub(n),
        "loopReverse" => last - n % count,
        "pingpongReverse" => bounce(n + last),
        _ => index,
    }
}

fn posing_fault(loaded: &Loaded, timeline: &Timeline, count: usize) -> Option<String> {
    let data = loaded.data();
    let [skin, placeholder] = timeline.attachment;
    let animation = data.find_animation(timeline.animation)?;
    let slot = data.find_slot(timeline.target)?;
    let id = data.find_attachment(data.find_skin(skin)?, slot, placeholder)?;
    let setup = data.attachments[id].image()?.sequence?.setup;
    let mut poser = loaded.poser_without_sliders(Some(skin));
    let ends = timeline
        .keys
        .iter()
        .skip(1)
        .map(key_time)
        .chain([f64::INFINITY]);
    for (Cue { key, mode, delay }, end) in cues(timeline).zip(ends) {
        // The middle of each frame, which no rounding moves into its neighbour.
        let times = (0..POSED_FRAMES)
            .map(|steps| (steps, key_time(key) + (steps as f64 + 0.5) * delay.max(0.0)));
        for (steps, time) in times.take_while(|&(_, time)| (time as f32) < end as f32) {
            poser.seek(animation, time);
            let pose = poser.skeleton.slot(slot);
            let stated = stated_frame(mode, key.number("index", 0.0) as usize, steps, count);
            let posed = pose.frame.unwrap_or(setup);
            if pose.attachment == Some(id)
                && poser.is_active(data.slots[slot].bone.0)
                && posed != stated
            {
                return Some(format!(
                    "{timeline} shows frame {posed} at {} s; its keys state frame {stated}",
                    time as f32
                ));
            }
        }
    }
    None
}
