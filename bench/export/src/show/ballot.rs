//! A ballot of candidates on disk.

use std::path::{Path, PathBuf};

use rigfarm_files::{FileError, decode_text, read_bytes};
use rigfarm_open::{Candidate, OpenError, Opened, Options, PageCache};
use rigfarm_page::vote::{Ballot, Contents};
use rigfarm_render::{Backend, RenderError};
use rigfarm_spine::Atlas;

use super::{Showing, animation_names};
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
        let all: Vec<Opened> = candidates
            .iter()
            .map(|one| one.open(options, &pages))
            .collect::<Result<_, _>>()?;
        let names = animation_names(&all);
        let common = names.iter().copied().find(|name| {
            all.iter()
                .all(|one| one.shot.find_animation(name).is_some())
        });
        let animation = animation.or(common);
        if animation.is_none() && !names.is_empty() {
            let problem = format!(
                "the candidates have no animation in common; between them they have {names:?}"
            );
            return Err(RenderError::BadRequest(problem).into());
        }
        let files: Vec<Contents> = candidates
            .iter()
            .zip(&all)
            .map(contents)
            .collect::<Result<_, _>>()?;
        let ballot = Ballot::new(&files, animation.map(str::to_owned), options.skin.clone())?;
        let boxes: Vec<_> = all
            .iter()
            .map(|one| self.own_box(one))
            .collect::<Result<_, _>>()?;
        let page_renderer = self.page_renderer(backend);
        let frames = all
            .iter()
            .zip(&boxes)
            .map(|(one, &own)| page_renderer.draw(one, animation, self.framing(own, &boxes)?));
        let html = ballot.html(frames.collect::<Result<_, _>>()?, self.fps);
        Ok(BallotPage {
            warnings: warnings(&ballot, &all),
            ballot,
            html,
        })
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

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

/// The files that a candidate's digest covers.
fn contents((candidate, opened): (&Candidate, &Opened)) -> Result<Contents, ExportError> {
    let others: Vec<&Path> = opened
        .files
        .iter()
        .skip(1)
        .map(|file| file.path.as_path())
        .collect();
    let (atlas, pages) = match (candidate, &others[..]) {
        (Candidate::Spine(_), [path, shown @ ..]) => {
            let bytes = read_bytes(path)?;
            let text = decode_text(&bytes).ok_or_else(|| FileError::NotText(path.to_path_buf()))?;
            let atlas =
                Atlas::parse(&text, &path.display().to_string()).map_err(OpenError::from)?;
            let found =
                |name: &String| Some((name.clone(), page_file(folder_of(path), name, shown)?));
            let pages = atlas
                .pages
                .iter()
                .filter_map(|page| found(&page.name))
                .collect();
            (bytes, pages)
        }
        _ => {
            let name = |path: &Path| {
                with_slashes(path.strip_prefix(folder_of(&opened.path)).unwrap_or(path))
            };
            (
                Vec::new(),
                Vec::from_iter(others.iter().map(|&path| (name(path), path.to_owned()))),
            )
        }
    };
    let pages = pages
        .into_iter()
        .map(|(name, path)| Ok((name, read_bytes(&path)?)))
        .collect::<Result<_, FileError>>()?;
    Ok(Contents {
        source: opened.path.display().to_string(),
        skeleton: read_bytes(&opened.path)?,
        atlas,
        pages,
    })
}

/// A page's file. One that is not `shown` counts too, if it is there and named as an image.
fn page_file(folder: &Path, name: &str, shown: &[&Path]) -> Option<PathBuf> {
    let exact = folder.join(name.replace('\\', "/"));
    let loosely = with_slashes(&exact).to_lowercase();
    let is_image = [".png", ".jpg", ".jpeg", ".webp"]
        .iter()
        .any(|ending| loosely.ends_with(ending));
    let drawn = shown
        .iter()
        .find(|path| with_slashes(path).to_lowercase() == loosely);
    if is_image && exact.is_file() {
        Some(exact)
    } else {
        drawn.map(|&path| path.to_owned())
    }
}
