//! Putting rectangles on shared pages, without trimming, turning or resampling them.

/// How to pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packing {
    /// The longest side of a page, in pixels.
    pub page_size: u32,
    /// Pixels about each region that repeat its edge, so that filtering never meets a neighbour.
    pub padding: u32,
    /// Whether a page's sides are powers of two, rather than as short as they can be.
    pub power_of_two: bool,
}

impl Default for Packing {
    fn default() -> Self {
        Self {
            page_size: 2048,
            padding: 2,
            power_of_two: true,
        }
    }
}

type Size = [u32; 2];

/// One page: its size, and the top left corner of each rectangle on it, by index.
#[derive(Debug)]
pub(super) struct Layout {
    pub size: Size,
    pub corners: Vec<(usize, Size)>,
}

impl Packing {
    /// The longest side that a page can have. `page_size` is at least 1.
    pub(super) fn longest_side(&self) -> u32 {
        if self.power_of_two {
            1 << self.page_size.ilog2()
        } else {
            self.page_size
        }
    }

    /// Fills one page after another. Every size, which includes the padding, fits on a page.
    pub(super) fn arrange(&self, sizes: &[Size]) -> Vec<Layout> {
        let mut waiting: Vec<usize> = (0..sizes.len()).collect();
        waiting.sort_by_key(|&index| std::cmp::Reverse((sizes[index][1], sizes[index][0])));
        let mut pages = Vec::new();
        while !waiting.is_empty() {
            let full = self.fill(sizes, &waiting, [self.longest_side(); 2]);
            let taken: Vec<usize> = full.corners.iter().map(|(index, _)| *index).collect();
            waiting.retain(|index| !taken.contains(index));
            let trials = self
                .widths(sizes, &taken)
                .map(|width| self.fill(sizes, &taken, [width, self.longest_side()]));
            let whole = trials.filter(|page| page.corners.len() == taken.len());
            let waste = |page: &Layout| {
                (
                    page.size[0] * page.size[1],
                    page.size[0].max(page.size[1]),
                    page.size[1],
                )
            };
            pages.extend(whole.chain([full]).min_by_key(waste));
        }
        pages
    }

    /// The page widths worth trying.
    fn widths(&self, sizes: &[Size], taken: &[usize]) -> impl Iterator<Item = u32> {
        let least = taken
            .iter()
            .map(|&index| sizes[index][0])
            .max()
            .unwrap_or(1);
        let wider = |width: &u32| {
            Some(if self.power_of_two {
                2 * width
            } else {
                width + width.div_ceil(12)
            })
        };
        std::iter::successors(Some(self.rounded(least)), wider)
            .take_while(|&width| width <= self.longest_side())
    }

    fn rounded(&self, side: u32) -> u32 {
        if self.power_of_two {
            side.next_power_of_two()
        } else {
            side
        }
    }

    /// Puts each rectangle as high as it can go, then as far left, and leaves out those that do not fit.
    fn fill(&self, sizes: &[Size], order: &[usize], bounds: Size) -> Layout {
        // Every largest empty rectangle, as its least and greatest corner.
        let mut free = vec![[[0, 0], bounds]];
        let mut corners = Vec::new();
        let mut extent = [1, 1];
        for &index in order {
            let fits = |[low, high]: &&[Size; 2]| {
                (0..2).all(|axis| high[axis] - low[axis] >= sizes[index][axis])
            };
            let Some(low) = free
                .iter()
                .filter(fits)
                .map(|[low, _]| *low)
                .min_by_key(|&[x, y]| (y, x))
            else {
                continue;
            };
            let high = [0, 1].map(|axis| low[axis] + sizes[index][axis]);
            take(&mut free, [low, high]);
            corners.push((index, low));
            extent = [0, 1].map(|axis| extent[axis].max(high[axis]));
        }
        Layout {
            size: extent.map(|side| self.rounded(side)),
            corners,
        }
    }
}

/// Replaces each free rectangle that `used` overlaps by what is left of it on each side.
fn take(free: &mut Vec<[Size; 2]>, used: [Size; 2]) {
    let overlaps = |room: &mut [Size; 2]| {
        (0..2).all(|axis| room[0][axis] < used[1][axis] && used[0][axis] < room[1][axis])
    };
    let mut pieces = Vec::new();
    for room in free.extract_if(.., overlaps) {
        for (axis, end) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let mut piece = room;
            piece[end][axis] = used[1 - end][axis];
            pieces.extend((piece[0][axis] < piece[1][axis]).then_some(piece));
        }
    }
    pieces.sort_by_key(|[low, high]| std::cmp::Reverse((high[0] - low[0]) * (high[1] - low[1])));
    for piece in pieces {
        if !free.iter().any(|room| {
            (0..2).all(|axis| room[0][axis] <= piece[0][axis] && piece[1][axis] <= room[1][axis])
        }) {
            free.push(piece);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn four_squares_fill_the_smallest_page() {
        let pages = Packing::default().arrange(&[[32, 32]; 4]);
        assert_eq!((pages.len(), pages[0].size), (1, [64, 64]));
    }

    #[test]
    fn every_rectangle_is_placed_once_within_its_page_and_clear_of_the_others() {
        let sizes: Vec<Size> = (0..150)
            .map(|index| [1 + index * 37 % 61, 1 + index * 53 % 97])
            .collect();
        for power_of_two in [true, false] {
            let pages = Packing {
                page_size: 300,
                padding: 0,
                power_of_two,
            }
            .arrange(&sizes);
            let mut placed = Vec::new();
            for Layout {
                size: [width, height],
                corners,
            } in &pages
            {
                assert!(
                    *width <= 300
                        && *height <= 300
                        && (!power_of_two || (width * height).is_power_of_two())
                );
                let mut covered = std::collections::HashSet::new();
                for &(index, [left, top]) in corners {
                    let [right, bottom] = [left + sizes[index][0], top + sizes[index][1]];
                    assert!(right <= *width && bottom <= *height);
                    assert!((left..right).all(|x| (top..bottom).all(|y| covered.insert((x, y)))));
                    placed.push(index);
                }
            }
            placed.sort_unstable();
            assert!(pages.len() > 1 && placed.into_iter().eq(0..150));
        }
    }
}
