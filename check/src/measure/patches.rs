//! Connected patches of flagged pixels.

use rigfarm_render::Rect;

/// A patch of fewer pixels than this is aliasing, or a speck of compression.
pub(crate) const LEAST_PATCH_PX: usize = 8;

/// Flagged pixels that touch, at a side or a corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Patch {
    pub pixels: usize,
    pub bounds: Rect,
}

/// The patches of at least `least` pixels. There is a flag for each pixel of `area`, by rows.
pub(crate) fn patches(flags: &[bool], area: Rect, least: usize) -> Vec<Patch> {
    let mut unvisited = flags.to_vec();
    let mut found = Vec::new();
    let mut frontier = Vec::new();
    for start in (0..flags.len()).filter(|&at| flags[at]) {
        if !std::mem::take(&mut unvisited[start]) {
            continue;
        }
        let mut patch = Patch::default();
        frontier.push((
            area.left + (start % area.width()) as i32,
            area.top + (start / area.width()) as i32,
        ));
        while let Some((x, y)) = frontier.pop() {
            patch.pixels += 1;
            patch.bounds = patch.bounds.join(Rect::pixel(x, y));
            let around = Rect::pixel(x, y).grown(1).meet(area).pixels();
            frontier
                .extend(around.filter(|&(x, y)| std::mem::take(&mut unvisited[area.index(x, y)])));
        }
        if patch.pixels >= least {
            found.push(patch);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corners_join_a_patch_and_the_ends_of_rows_do_not() {
        let flags: Vec<bool> = ["#..#", "#..#", ".#..", "...#"]
            .concat()
            .chars()
            .map(|mark| mark == '#')
            .collect();
        let found = patches(
            &flags,
            Rect {
                left: 10,
                top: 20,
                right: 14,
                bottom: 24,
            },
            2,
        );
        let left = Patch {
            pixels: 3,
            bounds: Rect {
                left: 10,
                top: 20,
                right: 12,
                bottom: 23,
            },
        };
        let right = Patch {
            pixels: 2,
            bounds: Rect {
                left: 13,
                top: 20,
                right: 14,
                bottom: 22,
            },
        };
        assert_eq!(found, [left, right]);
    }
}
