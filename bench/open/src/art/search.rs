//! Finding a skeleton's art by what it holds: the atlases or images in its project that have its regions, nearest first.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rigfarm_files::{Fence, fold_name};
use rigfarm_spine::Warning;

use super::index::{ArtIndex, AtlasFolder};
use super::joined::Art;
use super::name_match::NameMatch;
use super::source::Source;
use crate::error::OpenError;
use crate::names::{Stem, file_name, find_file, folder_of, or_current, rig_stem, slashed};

/// Regions whose images are looked for all over a project, in case the first few are missing.
const REGIONS_TRACED: usize = 4;

/// One skeleton's search for its art.
pub(crate) struct Search<'a> {
    pub index: &'a ArtIndex,
    pub skeleton: &'a Path,
    /// The regions of the skins worn, each once.
    pub wanted: &'a [&'a str],
    /// Those of all its skins.
    pub all: &'a [&'a str],
    /// The folder of images that the export names.
    pub images: Option<&'a str>,
    pub fence: &'a Fence,
}

/// Less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// Steps from the skeleton's folder.
    distance: usize,
    /// A game loads an atlas, so one is preferred to the images that it was packed from.
    is_loose: bool,
    name: NameMatch,
}

/// A source that has been looked into.
struct Offer<'a> {
    source: Arc<Source>,
    rank: Rank,
    /// The wanted regions that it has.
    held: Vec<&'a str>,
    /// Whether it may make up what others lack. Another rig's own atlas may not: its `head` is not this rig's.
    may_complete: bool,
}

impl<'a> Search<'a> {
    /// If nothing has all the regions, the art that comes nearest, so that whoever draws it can say what is missing.
    pub fn run(&self) -> Result<Art, OpenError> {
        // The usual case lists no folder.
        let namesake = self
            .skeleton
            .with_file_name(rig_stem(self.skeleton) + ".atlas");
        if namesake.exists() {
            let source = Source::read(&namesake, self.fence)?;
            if source.held(self.wanted).len() == self.wanted.len() {
                return match source {
                    Source::Atlas(art) => Ok(art),
                    list => list.art(self.wanted, self.fence),
                };
            }
        }

        let beside = self.index.folder(self.folder());
        let mut offers = Vec::new();
        let unreadable = self.offer_atlases(&beside, 0, &mut offers)?;
        if let Some(chosen) = self.choose(&offers)? {
            return self.art_of(&chosen, None);
        }

        // What its name points to is incomplete, which whoever exported it should hear.
        let evident = offers
            .iter()
            .filter(|offer| offer.rank.name.is_related())
            .min_by_key(|offer| offer.rank);
        let evident = evident.map(|offer| Arc::clone(&offer.source));
        self.offer_other_atlases(&mut offers)?;
        if offers
            .iter()
            .all(|offer| offer.rank.distance > 0 || offer.held.is_empty())
        {
            self.offer_images(&mut offers);
        }
        offers.sort_by_key(|offer| offer.rank);
        let distances: BTreeSet<usize> = offers.iter().map(|offer| offer.rank.distance).collect();
        for distance in distances {
            let within = offers.partition_point(|offer| offer.rank.distance <= distance);
            if let Some(chosen) = self.choose(&offers[..within])? {
                return self.art_of(&chosen, evident.as_deref());
            }
        }
        match (self.nearest_miss(&offers), unreadable) {
            (Some(offer), None) => self.art_of(&[offer], None),
            (Some(offer), _) if !offer.held.is_empty() => self.art_of(&[offer], None),
            (_, Some(error)) => Err(error),
            (None, None) => Err(self.nothing_found()),
        }
    }

    fn folder(&self) -> &Path {
        folder_of(self.skeleton)
    }

    fn stem(&self) -> String {
        fold_name(&rig_stem(self.skeleton))
    }

    /// Also returns why the first atlas that could not be read was not. If that one bears the skeleton's name, and no
    /// better one does, the search ends there.
    fn offer_atlases(
        &self,
        folder: &AtlasFolder,
        distance: usize,
        offers: &mut Vec<Offer<'a>>,
    ) -> Result<Option<OpenError>, OpenError> {
        let stem = self.stem();
        let rank = |(index, path)| {
            (
                NameMatch::of(path, &stem),
                Stem::of_atlas(path),
                path,
                index,
            )
        };
        let atlases = folder.atlases.iter().map(PathBuf::as_path);
        let mut ranked = Vec::from_iter(atlases.enumerate().map(rank));
        ranked.sort();
        // `hero.atlas.txt` is a copy of `hero.atlas`, for Unity.
        ranked.dedup_by_key(|(_, stem, ..)| stem.as_ref().map(|stem| stem.text.clone()));
        let mut unreadable = None;
        let mut has_whole = false;
        for (at, &(name, _, path, index)) in ranked.iter().enumerate() {
            // A worse name cannot beat an atlas that has every region.
            if has_whole && name > ranked[at - 1].0 {
                break;
            }
            let source = match self.index.source(path, self.fence) {
                Ok(source) => source,
                Err(error) if self.fence.verdict().is_err() => return Err(error),
                Err(error) if distance == 0 && at == 0 && name.is_related() => return Err(error),
                Err(error) => {
                    unreadable.get_or_insert(error);
                    continue;
                }
            };
            let held = source.held(self.wanted);
            let is_whole = held.len() == self.wanted.len();
            has_whole |= is_whole;
            let is_own = distance == 0 && name.is_related();
            offers.push(Offer {
                may_complete: is_own || is_whole || held.is_empty() || !folder.is_claimed(index),
                rank: Rank {
                    distance,
                    is_loose: false,
                    name,
                },
                source,
                held,
            });
        }
        Ok(unreadable)
    }

    fn offer_other_atlases(&self, offers: &mut Vec<Offer<'a>>) -> Result<(), OpenError> {
        let stem = self.stem();
        for folder in self.index.folders() {
            let distance = self.distance_to(&folder.path);
            // Beside a rig of the same name lies the art of another version of this one.
            if distance > 0 && folder.rigs().binary_search(&stem).is_err() {
                self.offer_atlases(folder, distance, offers)?;
            }
        }
        Ok(())
    }

    fn offer_images(&self, offers: &mut Vec<Offer<'a>>) {
        let stated = self
            .images
            .and_then(|images| find_file(self.folder(), images).ok());
        let usual = [
            Some(self.folder().to_owned()),
            find_file(self.folder(), "images").ok(),
            stated,
        ];
        // The export's own word and the editor's custom put these as near as any folder can be.
        let mut folders: Vec<(usize, PathBuf)> = usual
            .into_iter()
            .flatten()
            .map(|folder| (1, folder))
            .collect();
        if self.fence.is_open() {
            let traced = self.wanted.iter().take(REGIONS_TRACED);
            let others = traced.flat_map(|region| self.index.folders_with_image(region));
            folders.extend(others.map(|folder| (self.distance_to(&folder).max(2), folder)));
        }
        let mut seen = HashSet::new();
        for (distance, folder) in folders {
            if self.fence.admit(&folder).is_err()
                || !seen.insert(or_current(&folder).canonicalize().ok())
            {
                continue;
            }
            let source = Arc::new(Source::Folder(folder));
            offers.push(Offer {
                held: source.held(self.wanted),
                source,
                rank: Rank {
                    distance,
                    is_loose: true,
                    name: NameMatch::UNRELATED,
                },
                may_complete: false,
            });
        }
    }

    /// Steps up from the skeleton's folder and down to another of the project.
    fn distance_to(&self, folder: &Path) -> usize {
        let root = &self.index.root;
        let from = root.way_to(self.folder());
        let to = folder.strip_prefix(&root.path).unwrap_or(folder);
        let shared = from
            .components()
            .zip(to.components())
            .take_while(|(a, b)| a == b)
            .count();
        from.components().count() + to.components().count() - 2 * shared
    }

    /// One offer that has every region, or else the few that have them between them.
    fn choose<'o>(&self, offers: &'o [Offer<'a>]) -> Result<Option<Vec<&'o Offer<'a>>>, OpenError> {
        let whole = offers
            .iter()
            .filter(|offer| offer.held.len() == self.wanted.len());
        if let Some(best) = self.best_of(whole.collect())? {
            return Ok(Some(vec![best]));
        }
        let partial = Vec::from_iter(offers.iter().filter(|offer| offer.may_complete));
        let on_offer: HashSet<&str> = partial
            .iter()
            .flat_map(|offer| offer.held.iter().copied())
            .collect();
        if on_offer.len() < self.wanted.len() {
            return Ok(None);
        }
        // The one that adds most goes first, so that a stranger with a few of the same names is not needed.
        let mut lacking = on_offer;
        let mut chosen = Vec::new();
        while !lacking.is_empty() {
            let gains = Vec::from_iter(partial.iter().map(|offer| offer.count_among(&lacking)));
            let most = gains.iter().max();
            let fullest = partial
                .iter()
                .zip(&gains)
                .filter(|(_, gain)| Some(*gain) == most);
            let Some(best) = self.best_of(fullest.map(|(offer, _)| *offer).collect())? else {
                break;
            };
            best.held
                .iter()
                .for_each(|region| _ = lacking.remove(region));
            chosen.push(best);
        }
        Ok(Some(chosen))
    }

    /// The best ranked. Equals that hold different regions of the skeleton, as atlases for one skin each do, are parts
    /// of one set, and the fullest is taken. Equals that hold the same are a tie.
    fn best_of<'o>(
        &self,
        mut offers: Vec<&'o Offer<'a>>,
    ) -> Result<Option<&'o Offer<'a>>, OpenError> {
        let best_rank = offers.iter().map(|offer| offer.rank).min();
        offers.retain(|offer| Some(offer.rank) == best_rank);
        if offers.len() < 2 {
            return Ok(offers.pop());
        }
        let mut equals = Vec::from_iter(
            offers
                .into_iter()
                .map(|offer| (offer.source.held(self.all), offer)),
        );
        equals.sort_by_key(|(held, _)| Reverse(held.len()));
        let tied = equals.iter().filter(|(held, _)| *held == equals[0].0);
        let names: Vec<String> = tied
            .map(|(_, offer)| self.shown(offer.source.path()))
            .collect();
        if names.len() > 1 {
            return Err(OpenError::SeveralAtlases(self.skeleton.to_owned(), names));
        }
        Ok(Some(equals[0].1))
    }

    /// The offer that was probably meant: one beside the skeleton, or one that has most of its regions.
    fn nearest_miss<'o>(&self, offers: &'o [Offer<'a>]) -> Option<&'o Offer<'a>> {
        let is_beside = |offer: &Offer<'_>| offer.rank.distance == 0;
        let is_evident = |offer: &Offer<'_>| is_beside(offer) && offer.rank.name.is_related();
        offers
            .iter()
            .filter(|offer| is_beside(offer) || 2 * offer.held.len() >= self.wanted.len())
            .min_by_key(|offer| {
                (
                    !is_evident(offer) || offer.held.is_empty(),
                    Reverse(offer.held.len()),
                    offer.rank,
                )
            })
    }

    fn art_of(&self, chosen: &[&Offer<'a>], evident: Option<&Source>) -> Result<Art, OpenError> {
        let parts = chosen
            .iter()
            .map(|offer| offer.source.art(self.wanted, self.fence));
        let mut art = Art::join(parts.collect::<Result<_, _>>()?);
        let passed_over =
            evident.filter(|evident| art.files.iter().all(|file| file.path != evident.path()));
        if let Some(evident) = passed_over {
            let lacking = self.wanted.len() - evident.held(self.wanted).len();
            let message = format!(
                "{} lacks {lacking} of the {} regions, so they are all taken from {}",
                file_name(evident.path()),
                self.wanted.len(),
                self.shown(&art.path)
            );
            art.warnings.push(Warning {
                code: "atlas-passed-over",
                message,
            });
        }
        Ok(art)
    }

    /// A source's path from the skeleton's folder if it lies under that, and else from the top of the project.
    fn shown(&self, path: &Path) -> String {
        let below = path
            .strip_prefix(self.folder())
            .or_else(|_| path.strip_prefix(&self.index.root.path));
        slashed(or_current(below.unwrap_or(path)))
    }

    fn nothing_found(&self) -> OpenError {
        OpenError::NoAtlas {
            skeleton: self.skeleton.to_owned(),
            region: self.wanted.first().copied().unwrap_or_default().to_owned(),
        }
    }
}

impl Offer<'_> {
    fn count_among(&self, regions: &HashSet<&str>) -> usize {
        self.held
            .iter()
            .filter(|region| regions.contains(**region))
            .count()
    }
}
