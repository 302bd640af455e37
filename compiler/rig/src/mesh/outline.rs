//! A mesh's outline and edges, derived from its triangles.

use std::collections::BTreeMap;

/// Each edge, lesser vertex first, and how many triangles use it.
fn edge_uses(triangles: &[[usize; 3]]) -> BTreeMap<[usize; 2], usize> {
    let mut uses = BTreeMap::new();
    for (a, b) in triangles
        .iter()
        .flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)])
    {
        *uses.entry([a.min(b), a.max(b)]).or_default() += 1;
    }
    uses
}

/// How many vertices the outline has, or why Spine cannot store these triangles. Every index is below `vertices`.
pub(crate) fn hull(triangles: &[[usize; 3]], vertices: usize) -> Result<usize, String> {
    let mut neighbours = vec![Vec::new(); vertices];
    for ([a, b], _) in edge_uses(triangles)
        .into_iter()
        .filter(|(_, uses)| *uses == 1)
    {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    if let Some(vertex) = neighbours
        .iter()
        .position(|others| !matches!(others.len(), 0 | 2))
    {
        let count = neighbours[vertex].len();
        return Err(format!(
            "{count} edges of the outline meet at vertex {vertex}; it must be one simple loop"
        ));
    }
    let start = neighbours
        .iter()
        .position(|others| !others.is_empty())
        .ok_or("the triangles have no outline")?;
    let mut walk = vec![start];
    let mut at = neighbours[start][0];
    while at != start {
        let came_from = walk[walk.len() - 1];
        walk.push(at);
        at = neighbours[at][usize::from(neighbours[at][0] == came_from)];
    }
    if walk.len()
        < neighbours
            .iter()
            .filter(|others| !others.is_empty())
            .count()
    {
        return Err("the outline is several loops; a mesh must be one piece, without holes".into());
    }
    if !walk.iter().copied().eq(0..walk.len()) {
        return Err(format!(
            "the outline runs through vertices {walk:?}; they must be listed first, in that order"
        ));
    }
    let found = triangles.len();
    let required = 2 * vertices - walk.len() - 2;
    if found != required {
        let shape = format!("{vertices} vertices, {} of them on the outline", walk.len());
        return Err(format!(
            "found {found} triangles; {shape}, must make {required}"
        ));
    }
    Ok(walk.len())
}

/// The outline and then the inner edges, as the editor stores them: pairs of doubled vertex numbers.
pub(crate) fn edges(triangles: &[[usize; 3]], hull: usize) -> Vec<usize> {
    let inner = edge_uses(triangles)
        .into_iter()
        .filter(|(_, uses)| *uses > 1)
        .map(|(edge, _)| edge);
    (0..hull)
        .map(|vertex| [vertex, (vertex + 1) % hull])
        .chain(inner)
        .flatten()
        .map(|vertex| 2 * vertex)
        .collect()
}
