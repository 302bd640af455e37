//! Decoded references in a temporary file, from which they come back far faster than from a PNG.

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use positioned_io::{RandomAccessFile, ReadAt, WriteAt};

use super::reference::Stored;
use super::{Block, Reference};

/// Holds references outside memory. The file has no name, so not even a kill leaves it behind. Threads may share it.
#[derive(Debug)]
pub struct SpillFile {
    file: RandomAccessFile,
    end: AtomicU64,
}

/// Where a [`SpillFile`] has put one reference.
#[derive(Debug)]
pub struct Shelved {
    offset: u64,
    /// Of the index, and of the blocks.
    lengths: [usize; 2],
    /// All but those two lists.
    rest: Stored,
}

impl SpillFile {
    /// Keeps references in an empty file that is open for reading and writing.
    pub fn new(file: File) -> io::Result<Self> {
        Ok(Self {
            file: RandomAccessFile::try_new(file)?,
            end: AtomicU64::new(0),
        })
    }

    /// Writes a reference away.
    pub fn put(&self, reference: &Reference) -> io::Result<Shelved> {
        let stored = &*reference.0;
        let offset = self
            .end
            .fetch_add(reference.bytes() as u64, Ordering::Relaxed);
        let index = bytemuck::cast_slice(&stored.index);
        let blocks = bytemuck::cast_slice(&stored.blocks);
        (&self.file).write_all_at(offset, index)?;
        (&self.file).write_all_at(offset + index.len() as u64, blocks)?;
        let rest = Stored {
            index: Vec::new(),
            blocks: Vec::new(),
            ..*stored
        };
        Ok(Shelved {
            offset,
            lengths: [stored.index.len(), stored.blocks.len()],
            rest,
        })
    }

    /// Reads back a reference that this shelf was given.
    pub fn get(
        &self,
        Shelved {
            offset,
            lengths,
            rest,
        }: &Shelved,
    ) -> io::Result<Reference> {
        let mut index = vec![0u32; lengths[0]];
        let mut blocks = vec![Block::default(); lengths[1]];
        self.file
            .read_exact_at(*offset, bytemuck::cast_slice_mut(&mut index))?;
        self.file.read_exact_at(
            offset + size_of_val(&index[..]) as u64,
            bytemuck::cast_slice_mut(&mut blocks),
        )?;
        Ok(Reference(Arc::new(Stored {
            id: Stored::new_id(),
            index,
            blocks,
            ..*rest
        })))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Image;

    #[test]
    fn each_reference_comes_back_as_it_went() {
        let shelf = SpillFile::new(tempfile::tempfile().unwrap()).unwrap();
        let references = [(9, 5), (30, 17)].map(|(width, height)| {
            let mut image = Image::filled(width, height, [9, 9, 9, 255]);
            image.set(width as i32 - 1, 2, [200, 0, width as u8, 255]);
            Reference::new(&image, [9, 9, 9, 255])
        });
        let places = references
            .each_ref()
            .map(|reference| shelf.put(reference).unwrap());
        for (reference, place) in references.iter().zip(&places) {
            let back = shelf.get(place).unwrap();
            assert!(back.to_image() == reference.to_image() && back.0.blank == reference.0.blank);
        }
    }
}
