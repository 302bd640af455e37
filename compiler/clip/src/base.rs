//! What lies under the layers, and how long a clip is.

use crate::ease::Ease;
use crate::error::Refusal;
use crate::library::pose_at;
use crate::pose::{FPS, Pose};
use crate::resolve::Resolver;
use crate::spec::{Base, Form, Plan};

/// Ten minutes.
const MAX_LAST_FRAME: f64 = 18_000.0;
const DEFAULT_CROSSFADE: f64 = 8.0;

enum Source<'a> {
    Held(Box<Pose>),
    Played {
        frames: &'a [Pose],
        speed: f64,
        offset: f64,
        repeats: bool,
    },
}

struct TimedSource<'a> {
    source: Source<'a>,
    at: f64,
    fade: f64,
}

/// The base of every frame. There are at least two.
pub fn base_frames(resolver: &mut Resolver<'_>) -> Result<Vec<Pose>, Refusal> {
    let plan = resolver.plan;
    let mut entries = entries(resolver)?;
    let last = last_frame(plan, &entries)?;
    if let (
        [
            TimedSource {
                source: Source::Played { frames, speed, .. },
                ..
            },
        ],
        true,
    ) = (&mut entries[..], plan.spec.looping)
    {
        // A length rounded to whole frames would leave the cycle a fraction of a frame short.
        let cycle = (frames.len() - 1) as f64;
        let whole = (last * *speed / cycle).round() * cycle;
        if whole > 0.0 && (whole / *speed - last).abs() <= 1.0 {
            *speed = whole / last;
        }
    }
    let pose_of = |entry: &TimedSource<'_>, frame: f64| match entry.source {
        Source::Held(ref pose) => Pose::clone(pose),
        Source::Played {
            frames,
            speed,
            offset,
            repeats,
        } => {
            let time = offset + (frame - entry.at).max(0.0) * speed;
            let cycle = (frames.len() - 1) as f64;
            resolver.fitted(pose_at(
                frames,
                if repeats && cycle > 0.0 {
                    time.rem_euclid(cycle)
                } else {
                    time
                },
            ))
        }
    };
    let at_frame = |frame: f64| {
        let settled = entries
            .iter()
            .rposition(|entry| frame >= entry.at + entry.fade)
            .unwrap_or(0);
        let fading = entries[settled + 1..]
            .iter()
            .filter(|entry| frame > entry.at);
        fading.fold(pose_of(&entries[settled], frame), |below, entry| {
            below.blended(
                &pose_of(entry, frame),
                Ease::InOut.at((frame - entry.at) / entry.fade),
                &resolver.library.rest,
            )
        })
    };
    Ok((0..=last as usize)
        .map(|frame| at_frame(frame as f64))
        .collect())
}

fn entries<'a>(resolver: &mut Resolver<'a>) -> Result<Vec<TimedSource<'a>>, Refusal> {
    let held = |pose: Pose| {
        vec![TimedSource {
            source: Source::Held(Box::new(pose)),
            at: 0.0,
            fade: 0.0,
        }]
    };
    let plan = resolver.plan;
    match &plan.spec.base {
        Some(Form::Word(name)) => Ok(held(resolver.pose(name)?)),
        Some(Form::Object(base)) if base.seq.is_empty() => Ok(vec![entry(base, None, resolver)?]),
        Some(Form::Object(
            base @ Base {
                pose: None,
                clip: None,
                ..
            },
        )) => {
            let entries = base
                .seq
                .iter()
                .map(|one| entry(one, base.blend.map(|blend| blend.0), resolver));
            let mut entries = entries.collect::<Result<Vec<_>, _>>()?;
            entries.sort_by(|a, b| a.at.total_cmp(&b.at));
            Ok(entries)
        }
        Some(_) => Err(Refusal::invalid(
            "base",
            "the base is a pose's name, or has one of \"pose\", \"clip\" and \"seq\"",
        )),
        None => {
            let standing = resolver
                .previous
                .clone()
                .or_else(|| resolver.pose("idle").ok());
            Ok(held(standing.unwrap_or_else(|| {
                resolver.fitted(resolver.library.rest.clone())
            })))
        }
    }
}

fn entry<'a>(
    base: &Base,
    fade: Option<f64>,
    resolver: &mut Resolver<'a>,
) -> Result<TimedSource<'a>, Refusal> {
    let plan = resolver.plan;
    let library = resolver.library;
    let source = match (&base.pose, &base.clip) {
        (Some(name), None) if base.seq.is_empty() => Source::Held(Box::new(resolver.pose(name)?)),
        (None, Some(name)) if base.seq.is_empty() => Source::Played {
            frames: library
                .clip(name)
                .map_err(|problem| Refusal::new("unknown-clip", name, problem))?,
            speed: base.speed.map_or(1.0, |speed| speed.0) / plan.time_scale,
            offset: base.offset.unwrap_or_default().0,
            repeats: plan.spec.looping || name.ends_with("_Loop") || name.ends_with("_Idle"),
        },
        _ => {
            return Err(Refusal::invalid(
                "base",
                "a base, and each entry of its seq, has one of \"pose\" and \"clip\"",
            ));
        }
    };
    let fade = base
        .blend
        .map(|blend| blend.0)
        .or(fade)
        .unwrap_or(DEFAULT_CROSSFADE)
        * plan.time_scale;
    Ok(TimedSource {
        source,
        at: plan.frame(base.at.unwrap_or_default().0),
        fade,
    })
}

fn last_frame(plan: &Plan, entries: &[TimedSource<'_>]) -> Result<f64, Refusal> {
    let spec = &plan.spec;
    let keys = spec
        .keys
        .iter()
        .chain(spec.layers.iter().flat_map(|layer| &layer.keys));
    let last_key = keys.map(|key| key.f.0).fold(0.0, f64::max);
    let last = match (
        spec.duration.map(|seconds| seconds.0 * FPS),
        spec.frames.map(|count| count.0 - 1.0),
        entries,
    ) {
        (Some(timed), Some(counted), _) if timed.round() != counted.round() => {
            let message = format!(
                "duration gives {} frames, but frames is {}; keep one",
                timed.round() + 1.0,
                counted + 1.0
            );
            return Err(Refusal::invalid("frames", message));
        }
        (Some(last), _, _) | (_, Some(last), _) => plan.frame(last),
        (
            _,
            _,
            [
                TimedSource {
                    source: Source::Played { frames, speed, .. },
                    ..
                },
            ],
        ) => ((frames.len() - 1) as f64 / speed).round(),
        (_, _, [_]) if last_key > 0.0 => plan.frame(last_key),
        _ => {
            return Err(Refusal::invalid(
                "name",
                format!(
                    "{} needs a \"duration\" in seconds, or \"frames\"",
                    plan.name
                ),
            ));
        }
    };
    if last > MAX_LAST_FRAME {
        let message = format!(
            "{} runs to frame {last}; the limit is {MAX_LAST_FRAME}",
            plan.name
        );
        return Err(Refusal::new("spec-limit", "name", message));
    }
    Ok(last.max(1.0))
}
