//! What a change of pose saves of the loss, redrawing only the sprites that it changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use rigfarm_render::{Context, Flow, Frame, LOSS_UNIT, Probe, ProbeSums, Sprite, Want};
use rigfarm_shot::Edit;

use super::standing::{Sight, Standing};
use crate::lockstep::Port;
use crate::ranking::worst;

/// A frame to try in place of one view's.
pub(super) struct Attempt<'a> {
    pub standing: &'a Standing<'a>,
    pub view: usize,
    pub frame: Frame,
    /// For a step. Its meshes are redrawn even if they have not changed.
    pub flow: Option<Arc<Flow>>,
}

pub(super) struct Outcome {
    /// How much lower the loss is than with the standing's own frame.
    pub saving: f64,
    pub sums: ProbeSums,
}

/// For each of a standing's sprites: whether it lies beneath a window, in it, or above it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    Beneath,
    Within,
    Above,
}

/// A moment's number, a view, and the layer of each sprite.
type WindowId = (usize, usize, Vec<Layer>);

/// The contexts made so far. With each, the gain of what the standing has within it.
#[derive(Default)]
pub(super) struct Windows(BTreeMap<WindowId, (Arc<Context>, i64)>);

impl Windows {
    pub async fn try_all(&mut self, attempts: Vec<Attempt<'_>>, port: &Port) -> Vec<Outcome> {
        let mut probes = Vec::new();
        let mut keys = Vec::new();
        let mut opened = Vec::new();
        let mut own_probes = Vec::new();
        for attempt in attempts {
            let sight = &attempt.standing.sights[attempt.view];
            let flow = attempt.flow.clone();
            let is_flat = attempt.standing.is_flat();
            let place = (attempt.standing.moment.number, attempt.view);
            let (layers, subject) = if is_flat {
                split_flat(sight, attempt)
            } else {
                split_solid(sight, attempt)
            };
            let key = (place.0, place.1, layers);
            let (context, _) = self.0.entry(key.clone()).or_insert_with(|| {
                let of = |layer| {
                    let own = sight
                        .sprites
                        .iter()
                        .zip(&key.2)
                        .filter(|(_, own)| **own == layer);
                    own.map(|(sprite, _)| sprite.clone()).collect::<Vec<_>>()
                };
                let reference = sight.reference.clone();
                let context = if is_flat {
                    Context::new(of(Layer::Beneath), of(Layer::Above), reference)
                } else {
                    Context::solid(of(Layer::Beneath), reference)
                };
                own_probes.push(Probe::new(&context, of(Layer::Within), Want::Gain));
                opened.push(key.clone());
                (context, 0)
            });
            probes.push(match flow {
                Some(flow) => Probe::along(context, subject, flow),
                None => Probe::new(context, subject, Want::Gain),
            });
            keys.push(key);
        }
        probes.extend(own_probes);
        let mut sums = port.probe(probes).await;
        for (key, own) in opened.into_iter().zip(sums.split_off(keys.len())) {
            self.0.entry(key).and_modify(|window| window.1 = own.gain);
        }
        let outcome = |(key, sums): (WindowId, ProbeSums)| Outcome {
            saving: (sums.gain - self.0[&key].1) as f64 / LOSS_UNIT as f64,
            sums,
        };
        keys.into_iter().zip(sums).map(outcome).collect()
    }
}

/// What each list of edits, in place of the standing's own, saves over all its views.
pub(super) async fn savings(
    standing: &Standing<'_>,
    trials: &[Vec<Edit>],
    port: &Port,
) -> Vec<f64> {
    let attempts = trials.iter().flat_map(|edits| {
        let frames = standing.moment.frames(&standing.moment.pose(edits));
        frames.into_iter().enumerate().map(|(view, frame)| Attempt {
            standing,
            view,
            frame,
            flow: None,
        })
    });
    let outcomes = Windows::default().try_all(attempts.collect(), port).await;
    let by_trial = outcomes.chunks(standing.sights.len());
    by_trial
        .map(|views| views.iter().map(|view| view.saving).sum())
        .collect()
}

/// What one more edit saves.
pub(super) async fn saving_of(standing: &Standing<'_>, edit: Edit, port: &Port) -> f64 {
    savings(standing, &[standing.edits_and([edit])], port).await[0]
}

/// Of some edits, the one that saves most, if any saves anything.
pub(super) async fn best_edit(
    standing: &Standing<'_>,
    edits: Vec<Edit>,
    port: &Port,
) -> Option<(Edit, f64)> {
    let trials = Vec::from_iter(edits.iter().map(|&edit| standing.edits_and([edit])));
    let saved = savings(standing, &trials, port).await;
    worst(edits.into_iter().zip(saved), |one| one.1)
}

fn stays(old: &Sprite, new: &Sprite, flow: Option<&Flow>) -> bool {
    old.draws_as(new) && flow.is_none_or(|flow| !flow.meshes.contains_key(&new.mesh()))
}

/// The window runs from the first sprite that differs to the last.
fn split_flat(
    sight: &Sight,
    Attempt { frame, flow, .. }: Attempt<'_>,
) -> (Vec<Layer>, Vec<Arc<Sprite>>) {
    let old = &sight.frame.sprites;
    let mut new = frame.sprites;
    let same = |(old, new): &(&Sprite, &Sprite)| stays(old, new, flow.as_deref());
    let beneath = old.iter().zip(&new).take_while(same).count();
    let above = old[beneath..]
        .iter()
        .rev()
        .zip(new[beneath..].iter().rev())
        .take_while(same)
        .count();
    let mut layers = vec![Layer::Beneath; beneath];
    layers.resize(old.len() - above, Layer::Within);
    layers.resize(old.len(), Layer::Above);
    new.truncate(new.len() - above);
    (layers, new.drain(beneath..).map(Arc::new).collect())
}

/// Depth decides what shows, so the window holds just the sprites that differ.
fn split_solid(
    sight: &Sight,
    Attempt { frame, flow, .. }: Attempt<'_>,
) -> (Vec<Layer>, Vec<Arc<Sprite>>) {
    let old = &sight.frame.sprites;
    let mut layers = vec![Layer::Within; old.len()];
    let mut subject = Vec::new();
    for sprite in frame.sprites {
        match old
            .iter()
            .position(|old| stays(old, &sprite, flow.as_deref()))
        {
            Some(at) => layers[at] = Layer::Beneath,
            None => subject.push(Arc::new(sprite)),
        }
    }
    (layers, subject)
}
