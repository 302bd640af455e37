//! The convex hull of a clip outline.

/// Indices of the hull's corners in order, by the monotone chain method.
pub fn convex_hull(points: &[[f64; 2]]) -> Vec<u32> {
    let at = |index: u32| points[index as usize];
    let mut order = Vec::from_iter(0..points.len() as u32);
    order.sort_by(|&a, &b| {
        at(a)[0]
            .total_cmp(&at(b)[0])
            .then(at(a)[1].total_cmp(&at(b)[1]))
    });
    let turns_left = |a: u32, b: u32, c: u32| {
        let [ax, ay] = at(a);
        let [bx, by] = at(b);
        let [cx, cy] = at(c);
        (bx - ax) * (cy - ay) > (by - ay) * (cx - ax)
    };
    let half = |indices: &mut dyn Iterator<Item = u32>| {
        let mut chain: Vec<u32> = Vec::new();
        for next in indices {
            while matches!(chain[..], [.., a, b] if !turns_left(a, b, next)) {
                chain.pop();
            }
            chain.push(next);
        }
        chain.pop();
        chain
    };
    [
        half(&mut order.iter().copied()),
        half(&mut order.iter().rev().copied()),
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    #[test]
    fn inner_and_collinear_points_are_dropped() {
        let points = [
            [0.0, 0.0],
            [2.0, 0.0],
            [4.0, 0.0],
            [2.0, 1.0],
            [4.0, 4.0],
            [0.0, 4.0],
        ];
        assert_eq!(super::convex_hull(&points), [0, 2, 4, 5]);
    }
}
