//! Going through a tree of folders, links included.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rigfarm_files::{Fence, FileError, Refusal};

use crate::names::or_current;

/// What a walk meets.
pub(crate) enum Met<'a> {
    /// A folder, and the sorted paths of its files.
    Folder(&'a Path, &'a [PathBuf]),
    /// A folder that cannot be listed, or a link that leads past the fence. Either may hold a rig.
    Closed(PathBuf),
}

/// Which folders a walk enters. It never enters hidden ones or `node_modules`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Walk {
    /// Folders not to enter, with their links followed.
    avoided: Vec<PathBuf>,
    /// A link that leads past this is not followed.
    pub fence: Fence,
}

/// A walk that is under way.
struct Trail<'a> {
    walk: &'a Walk,
    /// The real paths of the folders on the way here, so that a link cannot lead round in a circle.
    above: Vec<PathBuf>,
    /// How many links are on that way.
    links: usize,
    /// Where links beneath other links have led. Following each again would double the work at every level.
    followed: BTreeSet<PathBuf>,
    /// How many more files and folders may be met.
    budget: usize,
    meet: &'a mut dyn FnMut(Met<'_>),
}

impl Walk {
    pub fn new(avoided: &[PathBuf], fence: &Fence) -> Self {
        let avoided = avoided
            .iter()
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        Self {
            avoided,
            fence: fence.clone(),
        }
    }

    /// Visits the folders in order of name, until `budget` files and folders have been met.
    pub fn under(
        &self,
        folder: &Path,
        budget: usize,
        meet: &mut dyn FnMut(Met<'_>),
    ) -> Result<(), FileError> {
        let real = or_current(folder)
            .canonicalize()
            .map_err(|error| FileError::Unreadable(folder.to_owned(), error))?;
        let mut trail = Trail {
            walk: self,
            above: Vec::new(),
            links: 0,
            followed: BTreeSet::new(),
            budget,
            meet,
        };
        trail.visit(folder, &real)
    }
}

impl Trail<'_> {
    fn visit(&mut self, folder: &Path, real: &Path) -> Result<(), FileError> {
        let Listing { files, folders } =
            list(folder).map_err(|error| FileError::Unreadable(folder.to_owned(), error))?;
        self.budget = self.budget.saturating_sub(files.len() + folders.len());
        (self.meet)(Met::Folder(folder, &files));
        self.above.push(real.to_owned());
        for (name, is_link) in folders {
            let path = folder.join(&name);
            if is_link {
                self.follow(path);
            } else {
                self.enter(path, &real.join(&name));
            }
        }
        self.above.pop();
        Ok(())
    }

    fn follow(&mut self, link: PathBuf) {
        let real = link.canonicalize().unwrap_or_default();
        if self.is_shut(&real) || (self.links > 0 && !self.followed.insert(real.clone())) {
            return;
        }
        match self.walk.fence.admit(&link) {
            Ok(()) => {
                self.links += 1;
                self.enter(link, &real);
                self.links -= 1;
            }
            // No candidate lies among the reference frames, so none is lost.
            Err(Refusal::Reference(_)) => {}
            Err(_) => (self.meet)(Met::Closed(link)),
        }
    }

    fn enter(&mut self, folder: PathBuf, real: &Path) {
        if !self.is_shut(real) && self.visit(&folder, real).is_err() {
            (self.meet)(Met::Closed(folder));
        }
    }

    fn is_shut(&self, real: &Path) -> bool {
        self.budget == 0
            || self.walk.avoided.iter().any(|avoided| avoided == real)
            || self.above.iter().any(|outer| outer.starts_with(real))
    }
}

/// Both lists are sorted.
#[derive(Default)]
struct Listing {
    files: Vec<PathBuf>,
    /// Each name, and whether it is a link.
    folders: Vec<(PathBuf, bool)>,
}

fn list(folder: &Path) -> std::io::Result<Listing> {
    let mut listing = Listing::default();
    for entry in or_current(folder).read_dir()? {
        let entry = entry?;
        let name = entry.file_name();
        let kind = entry.file_type()?;
        if name.as_encoded_bytes().starts_with(b".") || name == "node_modules" {
            continue;
        }
        if kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()) {
            listing.folders.push((name.into(), kind.is_symlink()));
        } else {
            listing.files.push(folder.join(name));
        }
    }
    listing.files.sort();
    listing.folders.sort();
    Ok(listing)
}
