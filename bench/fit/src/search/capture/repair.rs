//! What a descent cannot mend: parts that must be found anew, and changes of looks.

use rigfarm_render::Sprite;

use super::{Capture, Judged, SETTLED_MAE, descended, refined};
use crate::model::figure::Level;
use crate::model::prior::Prior;
use crate::search::bend::bend;
use crate::search::regrow::{Breadth, regrow};
use crate::search::study::Study;
use crate::search::{exchange, looks};

/// In turn, the doubt from which parts are all placed anew.
const LIFTS: [f64; 3] = [0.3, 0.12, 0.0];
/// Parts that are then placed anew one at a time, at most.
const MOST_SINGLES: usize = 8;
/// Meshes are bent at the level where the figure is about this many px long, so that a limb is a few wide.
const BENDING_SIZE: f64 = 100.0;

pub(super) async fn repair(study: &Study<'_>, prior: &Prior, judged: &mut Judged) {
    exchange_lookalikes(study, prior, judged).await;
    let mut last = Vec::new();
    for least in LIFTS {
        bend_anew(study, prior, judged).await;
        let is_far = judged.capture.mae >= SETTLED_MAE;
        if !is_far && !last.is_empty() {
            break;
        }
        let mut lifted = judged.doubtful(least);
        // A slot that the rig leaves empty is searched for only in what the others cannot explain.
        let is_expected = |part: &usize| {
            study.figure().is_loose[*part] || judged.capture.posture.looks.shown.contains_key(part)
        };
        lifted.extend(judged.absent(study).into_iter().filter(is_expected));
        if !judged.residue.is_clean() && lifted != last {
            let is_wide = is_far || study.figure().is_loose.contains(&true);
            let breadth = if is_wide {
                Breadth::Wide
            } else {
                Breadth::Near
            };
            place_anew(study, prior, judged, &lifted, breadth).await;
        }
        let absent = Vec::from_iter(
            judged
                .absent(study)
                .into_iter()
                .filter(|part| !lifted.contains(part)),
        );
        if !judged.residue.is_clean()
            && study.edits.attachments
            && last.is_empty()
            && !absent.is_empty()
        {
            place_anew(study, prior, judged, &absent, Breadth::Near).await;
        }
        change_looks(study, prior, judged).await;
        last = lifted;
    }
    let mut tried = Vec::new();
    while !judged.residue.is_clean() && tried.len() < MOST_SINGLES {
        let Some(part) = most_wrong(study, judged, &tried) else {
            break;
        };
        tried.push(part);
        place_anew(study, prior, judged, &[part], Breadth::Near).await;
    }
    if !tried.is_empty() {
        change_looks(study, prior, judged).await;
    }
    exchange_lookalikes(study, prior, judged).await;
}

async fn exchange_lookalikes(study: &Study<'_>, prior: &Prior, judged: &mut Judged) {
    for suspect in exchange::suspects(study, &judged.capture.matches) {
        let Capture {
            posture, matches, ..
        } = &judged.capture;
        if let Some(other) = exchange::exchanged(study, prior, (posture, matches), suspect).await {
            judged
                .offer(study, refined(study, prior, other).await)
                .await;
        }
    }
}

async fn bend_anew(study: &Study<'_>, prior: &Prior, judged: &mut Judged) {
    if judged.residue.is_clean() {
        return;
    }
    let level = Level::within(study.size() / BENDING_SIZE);
    let Some(bent) = bend(
        study,
        prior,
        &judged.capture.posture,
        &judged.residue,
        level,
    )
    .await
    else {
        return;
    };
    judged
        .offer(study, descended(study, prior, bent, level).await)
        .await;
}

/// The part, other than those `tried`, that most needs placing anew.
fn most_wrong(study: &Study<'_>, judged: &Judged, tried: &[usize]) -> Option<usize> {
    let sprites = study.sprites(&study.poser.pose(&judged.capture.posture), study.finest);
    let need = |sprite: &std::sync::Arc<Sprite>| {
        let matched = judged.capture.matches[sprite.part()]?;
        let wrong = judged.residue.area_within(sprite.bounds().grown(2));
        let need = matched.doubt() * (matched.bad + 0.1 * wrong);
        (wrong > 0.0 && !tried.contains(&sprite.part())).then_some((need, sprite.part()))
    };
    sprites
        .iter()
        .filter_map(need)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|best| best.1)
}

async fn place_anew(
    study: &Study<'_>,
    prior: &Prior,
    judged: &mut Judged,
    lifted: &[usize],
    breadth: Breadth,
) {
    let Capture {
        posture, matches, ..
    } = &judged.capture;
    let grown = regrow(
        study,
        prior,
        (posture, matches, &judged.residue),
        lifted,
        breadth,
    )
    .await;
    // A lone part that gains nothing where it was put is not worth a fit of the whole.
    if lifted.len() == 1 && study.gain(&grown).await < judged.gain + 1.0 {
        return;
    }
    if judged
        .offer(study, refined(study, prior, grown).await)
        .await
    {
        judged.descend(study, prior).await;
    }
}

async fn change_looks(study: &Study<'_>, prior: &Prior, judged: &mut Judged) {
    if judged.capture.is_settled {
        return;
    }
    let mut posture = judged.capture.posture.clone();
    if study.edits.order {
        looks::reorder(study, &mut posture, &judged.residue).await;
    }
    if study.edits.colours && posture == judged.capture.posture {
        looks::recolour(study, &mut posture, &judged.capture.matches).await;
    }
    if posture != judged.capture.posture {
        judged
            .offer(study, refined(study, prior, posture).await)
            .await;
    }
}
