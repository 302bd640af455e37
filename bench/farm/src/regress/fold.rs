//! Results that pass and differ only in their names. A rig of many skins has thousands, so each is kept in 8 bytes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::outcome::{Row, Status};

/// A rig with no more such results than this has them listed one by one.
const LISTED_OF_A_RIG: usize = 100;

/// Results of one rig that pass, and differ only in their skins and animations.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Fold {
    /// The first of them.
    pub sample: Row,
    /// Their skins, each once.
    pub skins: Vec<Option<String>>,
    /// Their animations, each with the end of its results' names.
    takes: Vec<(Option<String>, String)>,
    /// For each result, the places of its skin and its take.
    members: Vec<[u32; 2]>,
}

impl Fold {
    /// Takes those that can be folded out of one rig's results.
    pub fn take_from(rows: &mut Vec<Row>) -> Vec<Self> {
        let mut folds = Vec::<Self>::new();
        if rows.iter().filter(|row| is_uneventful(row)).count() <= LISTED_OF_A_RIG {
            return folds;
        }
        rows.sort_by(Row::by_rank);
        for row in rows.extract_if(.., |row| is_uneventful(row)) {
            let alike = folds
                .iter()
                .position(|fold| remarks(&fold.sample) == remarks(&row));
            let at = alike.unwrap_or_else(|| {
                folds.push(Self::like(&row));
                folds.len() - 1
            });
            folds[at].add(row);
        }
        rows.shrink_to_fit();
        folds
    }

    fn like(row: &Row) -> Self {
        Self {
            sample: row.clone(),
            skins: Vec::new(),
            takes: Vec::new(),
            members: Vec::new(),
        }
    }

    fn add(&mut self, row: Row) {
        let take = row.name[self.name_start(&row.skin).len()..].to_owned();
        let skin = place_of(row.skin, &mut self.skins);
        self.members
            .push([skin, place_of((row.animation, take), &mut self.takes)]);
    }

    fn name_start(&self, skin: &Option<String>) -> String {
        format!(
            "{}:{}:",
            self.sample.rig,
            skin.as_deref().unwrap_or("default")
        )
    }

    pub fn count(&self) -> usize {
        self.members.len()
    }

    pub fn rows(&self) -> impl Iterator<Item = Row> + Clone {
        self.members.iter().filter_map(|&[skin, take]| {
            let skin = self.skins.get(skin as usize)?;
            let (animation, take) = self.takes.get(take as usize)?;
            let mut row = self.sample.clone();
            row.name = self.name_start(skin) + take;
            row.skin.clone_from(skin);
            row.animation.clone_from(animation);
            Some(row)
        })
    }
}

/// An animation that passes, and of which nothing was measured.
fn is_uneventful(row: &Row) -> bool {
    let passes = row.status == Status::Unchanged || (row.status == Status::New && row.accepted);
    passes && row.animation.is_some() && row.difference.is_none() && row.error.is_none()
}

/// All else that such a result can have.
fn remarks(row: &Row) -> impl PartialEq {
    (
        row.status,
        row.accepted,
        &row.message,
        row.pixels_only,
        &row.warnings,
    )
}

fn place_of<T: PartialEq>(item: T, list: &mut Vec<T>) -> u32 {
    let known = list.iter().rposition(|other| *other == item);
    known.unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    }) as u32
}
