//! The sampled moments with the terms accepted so far, and trying more on all of them at once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use rigfarm_render::{Backend, Sprite};
use rigfarm_shot::{Edit, Scene};

use super::moment::Moment;
use super::pixels::{self, Trial};
use super::propose::Proposed;
use super::standing::{Sight, Standing};
use super::term::{Subject, Term, causes_of, edits_in, merged};
use super::window::savings;
use crate::CheckError;
use crate::lockstep::{self, Port};
use crate::track::OtherArt;

/// What an unknown must save, in loss units: about three pixels that are 13 levels out.
pub(super) const PRICE: f64 = 3.0;
/// It must also save this share of what its cause does in a view, so that a better fit of noise never buys another.
const COMMISSION: f64 = 0.08;
/// Up to this many causes each pay on the whole saving, so that splitting one in two is never cheaper.
const FEW_CAUSES: usize = 4;
/// Fewer moments than this pay as so many would, or a lone frame could not afford a second unknown.
const FEW_MOMENTS: usize = 4;

#[derive(Clone)]
pub(super) struct Board<'a> {
    pub backend: &'a dyn Backend,
    pub terms: Vec<Term>,
    /// At least one.
    pub standings: Vec<Standing<'a>>,
    pub proposed: Proposed,
    /// Once the tracker has looked.
    pub other_art: OnceLock<OtherArt>,
}

impl<'a> Board<'a> {
    pub fn new(
        backend: &'a dyn Backend,
        moments: &'a [Moment<'a>],
        terms: Vec<Term>,
    ) -> Result<Self, CheckError> {
        let stand = async |&moment: &&'a Moment<'a>, _: &Port| Standing::new(moment, &terms);
        Ok(Self {
            backend,
            standings: lockstep::run(backend, &Vec::from_iter(moments), stand)?,
            terms,
            proposed: Proposed::default(),
            other_art: OnceLock::new(),
        })
    }

    /// The same moments with other terms.
    pub fn with<'t>(&self, terms: impl IntoIterator<Item = &'t Term>) -> Result<Self, CheckError> {
        let terms = merged(terms);
        let standings = self.each(&self.standings, async |standing, _| {
            standing.with_edits(edits_in(&terms, standing.moment.number))
        })?;
        Ok(Self {
            backend: self.backend,
            terms,
            standings,
            proposed: Proposed::default(),
            other_art: OnceLock::new(),
        })
    }

    pub fn scene(&self) -> &'a Scene {
        self.standings[0].scene()
    }

    pub fn heat(&self) -> f64 {
        self.standings.iter().map(Standing::heat).sum()
    }

    pub fn sights(&self) -> impl Iterator<Item = &Sight> {
        self.standings.iter().flat_map(|standing| &standing.sights)
    }

    pub fn is_stained(&self) -> bool {
        self.sights().any(Sight::is_stained)
    }

    /// The parts that are drawn here, and otherwise than on an `earlier` board.
    pub fn changed_parts(&self, earlier: &Board<'_>) -> BTreeSet<usize> {
        let mut changed = BTreeSet::new();
        for (new, old) in self.sights().zip(earlier.sights()) {
            let is_new = |one: &&Arc<Sprite>| !old.sprites.iter().any(|old| old.draws_as(one));
            changed.extend(new.sprites.iter().filter(is_new).map(|one| one.part()));
        }
        changed
    }

    /// Whether springs would swing otherwise with its terms.
    pub fn sways(&self) -> bool {
        self.terms.iter().any(|term| term.sways(self.scene()))
    }

    pub fn error(&self) -> f64 {
        self.standings.iter().map(Standing::error).sum()
    }

    pub fn hottest_first(&self) -> Vec<&Standing<'a>> {
        let mut ranked = Vec::from_iter(
            self.standings
                .iter()
                .map(|standing| (standing.urgency(), standing)),
        );
        ranked.sort_by(|a, b| {
            b.0.total_cmp(&a.0)
                .then(b.1.error().total_cmp(&a.1.error()))
        });
        ranked.into_iter().map(|one| one.1).collect()
    }

    pub fn each<J: Sync, T: Send>(
        &self,
        jobs: &[J],
        work: impl AsyncFn(&J, &Port) -> T + Sync,
    ) -> Result<Vec<T>, CheckError> {
        Ok(lockstep::run(self.backend, jobs, work)?)
    }

    /// For each whole list of terms, what it saves in each standing.
    pub fn judge(&self, lists: &[Vec<Term>]) -> Result<Vec<Vec<f64>>, CheckError> {
        let by_standing = self.each(&self.standings, async |standing, port| {
            let trials = Vec::from_iter(
                lists
                    .iter()
                    .map(|terms| edits_in(terms, standing.moment.number)),
            );
            let changed = Vec::from_iter(
                trials
                    .iter()
                    .filter(|edits| **edits != standing.edits)
                    .cloned(),
            );
            let mut saved = savings(standing, &changed, port).await.into_iter();
            let saving = |edits: &Vec<Edit>| {
                (*edits != standing.edits)
                    .then(|| saved.next())
                    .flatten()
                    .unwrap_or(0.0)
            };
            trials.iter().map(saving).collect::<Vec<f64>>()
        })?;
        Ok((0..lists.len())
            .map(|list| by_standing.iter().map(|savings| savings[list]).collect())
            .collect())
    }

    /// Fits each proposal to the pixels. Its terms are all keys or all constant. Keys are fitted moment by moment, and
    /// are dropped where they do not pay.
    pub fn fit(&self, proposals: Vec<Vec<Term>>) -> Result<Vec<Trial>, CheckError> {
        let mut jobs = Vec::new();
        for (at, terms) in proposals.iter().enumerate() {
            let moments = BTreeSet::from_iter(terms.iter().map(|term| term.moment));
            jobs.extend(moments.into_iter().map(|moment| (at, moment)));
        }
        let fitted = self.each(&jobs, async |&(at, moment), port| {
            let free = proposals[at]
                .iter()
                .filter(|term| term.moment == moment)
                .cloned();
            pixels::fit(
                &self.standings_of(moment),
                &self.terms,
                free.collect(),
                port,
            )
            .await
        })?;
        let mut trials = vec![Trial::default(); proposals.len()];
        for ((at, _), trial) in jobs.into_iter().zip(fitted) {
            if pays(&trial.terms, trial.saving) {
                trials[at].terms.extend(trial.terms);
                trials[at].saving += trial.saving;
            }
        }
        trials.retain(|trial| !trial.terms.is_empty());
        Ok(trials)
    }

    /// The standings in which a term with this `moment` holds.
    pub fn standings_of(&self, moment: Option<usize>) -> Vec<&Standing<'a>> {
        let holds =
            |standing: &&Standing<'_>| moment.is_none_or(|number| number == standing.moment.number);
        self.standings.iter().filter(holds).collect()
    }

    /// What a trial saves, less its price.
    pub fn merit(&self, trial: &Trial) -> f64 {
        trial.saving - self.price(&trial.terms, trial.saving)
    }

    /// The price of terms that save so much.
    pub fn price(&self, terms: &[Term], saving: f64) -> f64 {
        let causes = causes_of(terms).len();
        let shares = causes.div_ceil(FEW_CAUSES).max(1) * self.standings.len().max(FEW_MOMENTS);
        let commission = COMMISSION * saving.max(0.0) / shares as f64;
        terms.iter().map(weight).sum::<f64>() * (PRICE + commission)
    }

    /// For each cause, how much the loss would rise without it.
    pub fn worths(&self) -> Result<BTreeMap<(Subject, bool), f64>, CheckError> {
        let causes = causes_of(&self.terms);
        let without = |&cause: &_| {
            self.terms
                .iter()
                .filter(|term| term.cause() != cause)
                .cloned()
                .collect()
        };
        let savings = self.judge(&Vec::from_iter(causes.iter().map(without)))?;
        Ok(causes
            .into_iter()
            .zip(savings.iter().map(|own| -own.iter().sum::<f64>()))
            .collect())
    }
}

/// Whether a saving covers the fixed price of some terms.
pub(super) fn pays(terms: &[Term], saving: f64) -> bool {
    saving > PRICE * terms.iter().map(weight).sum::<f64>()
}

/// A term's unknowns. The fractions break ties: a bone before a slot, and the setup pose before a key.
fn weight(term: &Term) -> f64 {
    let unknowns = match term.edit {
        Edit::Bone { .. } => term.knobs.len() as f64,
        Edit::Placement { mesh, .. } => {
            term.knobs.len() as f64 + if mesh.is_some() { 0.6 } else { 0.3 }
        }
        Edit::Show { .. } => 1.0,
        Edit::Order { .. } => 1.2,
        Edit::Tint { .. } => 2.0,
    };
    unknowns + if term.moment.is_some() { 0.5 } else { 0.0 }
}
