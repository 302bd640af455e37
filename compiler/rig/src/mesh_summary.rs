//! The `MESH` blocks that `build` and `explain` print.

use std::fmt::Write;

use crate::compile::{Built, Skins};
use crate::mesh::turn_ceiling;
use crate::read::Word;
use crate::spec::Turn;

/// A `MESH` block for each mesh that the compiler made or gave depths, or for `all`.
pub(crate) fn mesh_summary(skins: &Skins, all: bool) -> String {
    let mut text = String::new();
    for ([skin, slot, name], built) in skins
        .iter()
        .filter(|(_, built)| !built.triangles.is_empty())
    {
        if !all && built.made_by.is_none() && built.depths.is_none() {
            continue;
        }
        let kind = built
            .made_by
            .as_ref()
            .map_or("authored".into(), |(kind, _)| {
                format!("{kind:?}").to_lowercase()
            });
        let vertices = built.vertices.as_ref().map_or(0, |vertices| vertices.len());
        let triangles = built.triangles.len();
        let way = [skin, slot, name].map(|name| name.as_str()).join(" / ");
        let hull = &built.json.0["hull"];
        let _ = writeln!(
            text,
            "  MESH  {way}: {kind}, {vertices} vertices, {triangles} triangles, hull {hull}"
        );
        if let Some((_, bones)) = built
            .made_by
            .as_ref()
            .filter(|(_, bones)| !bones.is_empty())
        {
            let _ = writeln!(text, "        bones {}", bones.join(", "));
        }
        if let Some(depths) = &built.depths {
            depth_lines(&mut text, built, depths);
        }
    }
    text
}

fn depth_lines(text: &mut String, built: &Built, depths: &[f64]) {
    let [least, most] =
        [f64::min, f64::max].map(|pick| depths.iter().copied().reduce(pick).unwrap_or(0.0) as f32);
    let _ = writeln!(text, "        z {least}..{most}");
    let mut ceilings = Vec::new();
    let mut firsts = Vec::new();
    for &turn in Turn::ALL {
        let folds = turn_ceiling(&built.deform_points, depths, &built.triangles, turn);
        let signed = ["+", "-"].into_iter().zip(folds);
        let angles = signed.clone().map(|(sign, fold)| {
            fold.map_or("none".into(), |fold| format!("{sign}{:.2}°", fold.degrees))
        });
        let angles = if folds.iter().all(Option::is_none) {
            "none".into()
        } else {
            angles.collect::<Vec<_>>().join(" / ")
        };
        ceilings.push(format!("{} {angles}", turn.word()));
        firsts.extend(signed.filter_map(|(sign, fold)| {
            Some(format!("{}{sign} triangle {}", turn.word(), fold?.triangle))
        }));
    }
    let _ = writeln!(text, "        turn ceiling  {}", ceilings.join("   "));
    if !firsts.is_empty() {
        let _ = writeln!(text, "        first to fold  {}", firsts.join(", "));
    }
}
