//! A ballot of candidates on disk.

use std::path::Path;

use rigfarm_files::{Fence, read_bytes};
use rigfarm_open::{Candidate, Opened, Options, PageCache, Role, is_image_name, slashed};
use rigfarm_page::vote::{Ballot, Contents};
use rigfarm_render::{Backend, RenderError};

use super::{Showing, Staged, animation_names, meant};
use crate::ExportError;

/// A ballot that is ready to hand out.
#[derive(Clone, Debug)]
pub struct BallotPage {
    /// Its manifest.
    pub ballot: Ballot,
    /// The page.
    pub html: String,
    /// What is probably a mistake. These name the candidates, so they are not for the voter.
    pub warnings: Vec<String>,
}

impl Showing {
    /// The ballot between candidates. Without an `animation` it shows the first that they all have.
    pub fn ballot(
        &self,
        candidates: &[Candidate],
        options: &Options,
        animation: Option<&str>,
        backend: &dyn Backend,
    ) -> Result<BallotPage, ExportError> {
        let pages = PageCache::default();
        let (worn, staged) = self.dress_alike(candidates, options, &pages)?;
        let all = Vec::from_iter(staged.iter().map(|one| one.opened.clone()));
        let names = animation_names(&all);
        let common = names.iter().copied().find(|name| {
            all.iter()
                .all(|one| one.shot.find_animation(name).is_some())
        });
        let animation = animation.map(|wanted| meant(wanted, &names)).or(common);
        if animation.is_none() && !names.is_empty() {
            let problem = format!(
                "the candidates have no animation in common; between them they have {names:?}"
            );
            return Err(RenderError::BadRequest(problem).into());
        }
        let files: Vec<Contents> = candidates
            .iter()
            .zip(all.iter().zip(&worn))
            .map(|(candidate, (opened, options))| contents(candidate, opened, options))
            .collect::<Result<_, _>>()?;
        let skin = worn.first().and_then(|first| first.skin.clone());
        let skin = skin.filter(|skin| worn.iter().all(|one| one.skin.as_ref() == Some(skin)));
        let ballot = Ballot::new(&files, animation.map(str::to_owned), skin)?;
        let mut warnings = warnings(&ballot, &all);
        let frames = self.page_renderer(backend).draw_all(
            &Vec::from_iter(&staged),
            animation,
            usize::MAX,
            &mut warnings,
        )?;
        let html = ballot.html(frames, self.fps);
        Ok(BallotPage {
            ballot,
            html,
            warnings,
        })
    }

    /// With no skin named, all wear one whole skin if they have one in common, and else each wears its own.
    fn dress_alike(
        &self,
        candidates: &[Candidate],
        options: &Options,
        pages: &PageCache,
    ) -> Result<(Vec<Options>, Vec<Staged>), ExportError> {
        let common = || {
            let mut whole = candidates.iter().flat_map(Candidate::whole_skins);
            whole.find(|skin| candidates.iter().all(|one| one.has_skin(skin)))
        };
        let options = Options {
            skin: options.skin.clone().or_else(common),
            ..options.clone()
        };
        let mut all = Vec::new();
        for candidate in candidates {
            let (worn, opened) = candidate.open_whole(&options, pages)?;
            let view = self.views.first().copied().unwrap_or_default();
            all.push((worn, self.stage(opened, view)?));
        }
        if let Some((_, blank)) = all.iter().find(|(_, one)| one.bounds.is_blank()) {
            return Err(ExportError::about(
                &blank.opened,
                RenderError::NothingToDraw,
            ));
        }
        Ok(all.into_iter().unzip())
    }
}

fn warnings(ballot: &Ballot, all: &[Opened]) -> Vec<String> {
    let mut warnings = Vec::new();
    for (index, (entrant, opened)) in ballot.candidates.iter().zip(all).enumerate() {
        warnings.extend(
            opened
                .warnings
                .iter()
                .map(|warning| format!("{}: {warning}", entrant.source)),
        );
        let twin = ballot.candidates[..index]
            .iter()
            .find(|earlier| earlier.digest == entrant.digest);
        warnings.extend(twin.map(|twin| {
            format!(
                "{} and {} are the same, byte for byte",
                twin.source, entrant.source
            )
        }));
    }
    warnings
}

/// The files that a candidate's digest covers.
fn contents(
    candidate: &Candidate,
    opened: &Opened,
    options: &Options,
) -> Result<Contents, ExportError> {
    let mut pages = Vec::new();
    let (skeleton, atlas) = match candidate {
        Candidate::Spine(rig) => {
            let art = rig.art(options)?;
            for page in &art.atlas.pages {
                // One that is not shown counts too, if it is there and is an image.
                let path = art
                    .page_path(page, &Fence::default())
                    .ok()
                    .filter(|path| is_image_name(path) && path.is_file());
                let shown = || {
                    opened
                        .files_as(Role::Art)
                        .find(|file| file.path.ends_with(&page.name))
                };
                if let Some(path) = path.or_else(|| Some(shown()?.path.clone())) {
                    pages.push((page.name.clone(), read_bytes(&path)?));
                }
            }
            (rig.bytes().to_owned(), art.to_bytes())
        }
        Candidate::Gltf(..) => {
            let folder = opened.path.parent().unwrap_or(Path::new(""));
            for file in opened.files_as(Role::Art) {
                let name = slashed(file.path.strip_prefix(folder).unwrap_or(&file.path));
                pages.push((name, read_bytes(&file.path)?));
            }
            (read_bytes(&opened.path)?, Vec::new())
        }
    };
    Ok(Contents {
        source: opened.path.display().to_string(),
        skeleton,
        atlas,
        pages,
    })
}
