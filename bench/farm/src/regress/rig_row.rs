//! The result for what belongs to no animation: the setup pose, the art, and all that is never drawn.

use std::collections::BTreeSet;

use rigfarm_compare::{Action, Change, Kind, Nature, Object, Place};
use rigfarm_open::Playlist;

use super::animation::Examination;
use super::case::{Case, rig_row_name};
use super::effect::concern::{Concern, is_worn, may_show};
use super::effect::marks::is_marked;
use super::effect::measure::Pair;
use super::effect::tolerance::{InSight, is_set, is_slight};
use super::history::Earlier;
use super::judged::{Judged, Subject};
use super::outcome::{Row, Status};
use crate::error::FarmError;

impl<'a> Examination<'a> {
    /// `None` if nothing of that kind has changed. `others` are the rig's other results.
    pub fn rig_row(&self, others: &[Judged<'a>]) -> Result<Option<Judged<'a>>, FarmError> {
        let rig = &self.visit.rig.name;
        let version = self.history.record.version;
        let mut judged = Judged::new(
            Row::named(rig, rig_row_name(rig), Status::Changed, ""),
            Subject::Rig,
        );
        if let Some(damage) = version.and_then(|id| self.history.damage.get(&id)) {
            judged.row.fail(damage.clone());
            return Ok(Some(judged));
        }
        let rename = self.rename();
        let earlier = version.and_then(|id| self.history.earlier.get(&id));
        let changes = earlier.map_or(Vec::new(), |earlier| self.left_over(earlier, others));
        let not_compared = earlier.map_or(&[][..], |earlier| &earlier.comparison.not_compared);
        if rename.is_none() && changes.is_empty() && not_compared.is_empty() {
            return Ok(None);
        }
        let all = Concern {
            own: rename.iter().chain(changes.iter().copied()).collect(),
            inherited: Vec::new(),
        };
        judged.row.describe(&all, "");
        for gap in not_compared {
            judged
                .row
                .add_finding(self.visit.context.paths.rewrite(gap));
        }
        let can_be_drawn = |change: &&Change| may_show(change) || is_marked(change);
        let Some(earlier) = earlier.filter(|_| changes.iter().any(can_be_drawn)) else {
            return Ok(Some(judged));
        };
        let may_pass = rename.is_none() && not_compared.is_empty();
        let measured =
            || self.measure_setup(&mut judged, earlier, &changes, may_pass.then_some(others));
        // A skin that cannot be drawn has a result of its own, and the data has decided this one.
        drop(self.visit.context.contained(measured)?);
        Ok(Some(judged))
    }

    fn rename(&self) -> Option<Change> {
        let old = self.visit.rig.past.as_ref()?.name();
        let new = self.visit.rig.name.as_str();
        (old != new).then(|| Change {
            object: Object::new(Kind::Rig, ""),
            property: Some("path".into()),
            action: Action::Renamed,
            place: Place::default(),
            old: old.into(),
            new: new.into(),
            amount: None,
            share: None,
            skins: Vec::new(),
            nature: Nature::Structure,
        })
    }

    /// The changes that no animation's result reports, and that `exclude` does not name.
    fn left_over(&self, earlier: &'a Earlier, others: &[Judged<'a>]) -> Vec<&'a Change> {
        let entries = &self.history.record.entries;
        let reported = others.iter().filter_map(|one| match one.subject {
            Subject::Animation { case, .. } => Some(case),
            Subject::Missing(at) => Some(&entries[at].case),
            _ => None,
        });
        let mut seen = BTreeSet::new();
        let mut cases = Vec::from_iter(reported.chain(&self.plan.excluded));
        cases.retain(|case| seen.insert((&case.animation, &case.skin)));
        let is_covered = |change: &Change| {
            let animation = &change.place.animation;
            animation.is_some()
                && cases
                    .iter()
                    .any(|case| case.animation == *animation && is_worn(change, case))
        };
        earlier
            .comparison
            .changes
            .iter()
            .filter(|change| !is_covered(change))
            .collect()
    }

    /// Draws both setup poses. A tolerance is tried only if `others` are given, in which the changes were measured too.
    fn measure_setup(
        &self,
        judged: &mut Judged<'a>,
        earlier: &Earlier,
        changes: &[&'a Change],
        others: Option<&[Judged<'a>]>,
    ) -> Result<(), FarmError> {
        let Some(shown) = self.most_telling(changes) else {
            return Ok(());
        };
        let entry = self.entry(shown).map(|(_, entry)| entry);
        let [old_case, case] = [entry.map_or(shown, |entry| &entry.case), shown].map(|case| Case {
            animation: None,
            ..case.clone()
        });
        let context = self.visit.context;
        let old = earlier.rig.open(
            old_case.skin.as_deref(),
            &Playlist::default(),
            &context.pages,
        )?;
        let new = self
            .current
            .open(case.skin.as_deref(), &Playlist::default(), &context.pages)?;
        let old = self.projector(&old);
        let new = self.projector(&new);
        let pair = Pair::new(&old, &new, self.current);
        let of_setup = changes
            .iter()
            .copied()
            .filter(|change| change.place.animation.is_none());
        let concern = Concern {
            own: of_setup.filter(|change| is_worn(change, &case)).collect(),
            inherited: Vec::new(),
        };
        let effect = pair.measure(
            [&old_case, &case],
            &concern,
            pair.scale_box(entry, &old_case, &case)?,
        )?;
        // A box or a point is only pictured: an error of 0 would rank its change as the least.
        if changes.iter().any(may_show) {
            judged.row.add_phrase(&effect.sentence());
            judged.row.causes.clone_from(&effect.causes);
            judged.row.difference = Some(effect.difference.clone().into());
        }

        let tolerance = self.visit.settings.tolerance;
        if let Some(others) = others.filter(|_| is_set(tolerance)) {
            let in_sight = InSight::new(&effect, pair.scene(), &self.current.candidate);
            let was_measured = |change: &Change| {
                let mut elsewhere = others.iter().flat_map(|one| &one.in_sight);
                (concern.own.contains(&change) && in_sight.has(change))
                    || elsewhere.any(|seen| std::ptr::eq(*seen, change))
            };
            let is_excused =
                |change: &&Change| is_slight(change, tolerance) && was_measured(change);
            judged.is_tolerated = effect.is_within(tolerance) && changes.iter().all(is_excused);
        }
        if judged.is_tolerated {
            judged.row.tolerate();
        }
        context.picture(&judged.row, |_| {
            Ok(pair.evidence(&effect, &concern, &case, 1)?)
        })
    }

    /// A case of the first skin that most of the changes concern, preferring one that draws something.
    fn most_telling(&self, changes: &[&Change]) -> Option<&'a Case> {
        let looks = self
            .plan
            .looks
            .iter()
            .filter(|look| look.playlist.play.is_none());
        let cases = looks.filter_map(|look| look.cases.first());
        cases.rev().max_by_key(|case| {
            let entry = self.entry(case);
            let worn = changes.iter().filter(|change| is_worn(change, case));
            (
                entry.is_some(),
                worn.count(),
                entry.is_some_and(|(_, entry)| entry.drawn.is_some()),
            )
        })
    }
}
