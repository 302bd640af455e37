//! Compares the images that two skeletons show, wherever on a page each is packed.

use std::collections::BTreeMap;

use glam::DVec2;
use rigfarm_shot::{MAX_PAGE_SIDE, Page};
use rigfarm_spine::{AtlasPage, AtlasRegion, AttachmentKind, MeshGeometry};
use serde_json::json;

use super::Describer;
use crate::description::{Item, either_skins};
use crate::difference::Difference;
use crate::list::Tally;
use crate::number::Gauge;
use crate::pairing::Pairs;
use crate::texels::texel_gap;
use crate::{Action, Art, Change, Kind, Nature, Object};

/// The attachments of one skeleton that show a region.
#[derive(Default)]
struct Users<'a> {
    has_rectangle: bool,
    meshes: Vec<&'a MeshGeometry>,
    is_drawn: bool,
    skins: Option<Vec<String>>,
}

fn users<'a>(side: &Describer<'a>) -> BTreeMap<String, Users<'a>> {
    let mut by_region = BTreeMap::<String, Users>::new();
    for (at, attachment) in side.data.attachments.iter().enumerate() {
        let Some(image) = attachment.image() else {
            continue;
        };
        let skins = &side.usage.attachment_skins[at];
        for frame in 0..image.frame_count() {
            let users = by_region.entry(image.region_name(frame)).or_default();
            match &attachment.kind {
                AttachmentKind::Mesh(mesh) => users.meshes.push(&mesh.geometry),
                _ => users.has_rectangle = true,
            }
            users.is_drawn |= side.usage.attachments[at];
            users.skins = Some(either_skins(users.skins.as_ref().unwrap_or(skins), skins));
        }
    }
    by_region
}

/// The changes in regions that both skeletons use. Any other region is another rig's, or comes or goes with an
/// attachment, which is a change already.
pub fn compare(
    sides: [&Describer<'_>; 2],
    art: [Art<'_>; 2],
    not_compared: &mut Vec<String>,
) -> Vec<Change> {
    let old_users = users(sides[0]);
    let by_name = art.map(|art| art.atlas.by_name());
    let mut changes = Vec::new();
    for (name, users) in users(sides[1]) {
        let Some(before) = old_users.get(&name) else {
            continue;
        };
        let mut item = Item::new(Object::new(Kind::Region, &name));
        item.skins = either_skins(
            before.skins.as_deref().unwrap_or(&[]),
            users.skins.as_deref().unwrap_or(&[]),
        );
        let mut push = |property, action, nature, difference| {
            changes.push(Change::new(&item, property, action, nature, difference));
        };
        let [old, new] = match [0, 1].map(|side| Packed::find(art[side], by_name[side].get(&name)?))
        {
            [Some(old), Some(new)] => [old, new],
            [None, None] => {
                not_compared.push(format!(
                    "region {name:?} was not compared: neither atlas has it"
                ));
                continue;
            }
            [old, _] => {
                let action = if old.is_some() {
                    Action::Removed
                } else {
                    Action::Added
                };
                push(None, action, Nature::Structure, Difference::default());
                continue;
            }
        };
        let settings = [old, new].map(Packed::settings);
        for (before, now) in settings[0].properties.iter().zip(&settings[1].properties) {
            if let Some(difference) = before.datum.difference(&now.datum, &Pairs::default()) {
                push(Some(&now.name), Action::Changed, now.nature, difference);
            }
        }
        if old.is_same_place(new) || old.grid() != new.grid() {
            continue;
        }
        if new.grid().iter().any(|&side| side > MAX_PAGE_SIDE as usize) {
            not_compared.push(format!(
                "region {name:?} was not compared: a side is over {MAX_PAGE_SIDE} texels"
            ));
        } else if let Some(difference) = texel_difference([old, new], &users) {
            push(
                Some("texels"),
                Action::Changed,
                Nature::Colour.if_drawn(users.is_drawn),
                difference,
            );
        }
    }
    changes
}

/// A region on its page.
#[derive(Clone, Copy)]
struct Packed<'a> {
    region: &'a AtlasRegion,
    declared: &'a AtlasPage,
    page: &'a Page,
    /// Texels of the page's image for each pixel that the atlas declares: 1, unless the image was resized.
    density: DVec2,
}

impl<'a> Packed<'a> {
    fn find(art: Art<'a>, region: &'a AtlasRegion) -> Option<Self> {
        let declared = art.atlas.pages.get(region.page)?;
        let page = art.pages.get(region.page)?;
        let actual = [page.width(), page.height()];
        let size = declared
            .size
            .filter(|size| !size.contains(&0))
            .unwrap_or(actual);
        Some(Self {
            region,
            declared,
            page,
            density: vector(actual) / vector(size),
        })
    }

    /// All but its texels that a game can read.
    fn settings(self) -> Item {
        // What is passed over says only where and how it is packed.
        let AtlasRegion {
            name,
            original,
            index,
            page: _,
            position: _,
            size: _,
            offset: _,
            degrees: _,
        } = self.region;
        let AtlasPage {
            pma,
            filter,
            repeat,
            name: _,
            size: _,
            scale: _,
        } = self.declared;
        // Runtimes take a page with no `filter` line as nearest.
        let filters = filter
            .as_ref()
            .map_or(["nearest".into(), "nearest".into()], |names| {
                names.each_ref().map(|name| name.to_ascii_lowercase())
            });
        let mut item = Item::new(Object::new(Kind::Region, name));
        item.switch("size", json!(original));
        item.numbers(
            "density",
            Nature::Structure,
            Gauge::EXACT.of(&self.density.to_array()),
        );
        item.switch("filter", json!(filters));
        item.switch("repeat", json!(repeat));
        item.exact("pma", Nature::Unseen, pma.unwrap_or(false));
        item.exact("index", Nature::Unseen, index.filter(|&index| index >= 0));
        item
    }

    fn is_same_place(self, other: Self) -> bool {
        let place =
            |region: &AtlasRegion| (region.position, region.size, region.offset, region.degrees);
        self.page.digest() == other.page.digest() && place(self.region) == place(other.region)
    }

    /// The size of the untrimmed image, in texels.
    fn grid(self) -> [usize; 2] {
        let size = vector(self.region.original) * self.density.max_element();
        size.ceil().to_array().map(|side| side as usize)
    }

    /// The texel at a fraction of the untrimmed image. What was trimmed is clear, unless `reads_page`.
    fn texel(self, region: &AtlasRegion, fraction: DVec2, reads_page: bool) -> [u8; 4] {
        let place = DVec2::from(region.mesh_position(fraction.to_array()));
        let within = place - vector(region.position);
        let is_packed =
            within.cmpge(DVec2::ZERO).all() && within.cmplt(vector(region.packed_size())).all();
        if !(is_packed || reads_page) {
            return [0; 4];
        }
        let last = vector([self.page.width() - 1, self.page.height() - 1]);
        let [x, y] = (place * self.density)
            .min(last)
            .to_array()
            .map(|at| at as usize);
        self.page.texels()[y * self.page.width() as usize + x]
    }
}

fn vector(pair: [impl Into<f64>; 2]) -> DVec2 {
    pair.map(Into::into).into()
}

/// How a mesh samples a texel.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cover {
    /// Not at all. Packed by polygons, another image may lie there.
    None,
    /// Only by filtering, at its edge.
    Edge,
    /// It draws whatever the page has there, even outside the trimmed rectangle.
    Inside,
}

fn texel_difference(sides: [Packed<'_>; 2], users: &Users<'_>) -> Option<Difference> {
    let [width, height] = sides[1].grid();
    let size = DVec2::new(width as f64, height as f64);
    let cover = mesh_cover(&users.meshes, [width, height]);
    // Runtimes honour no other turn than 90° for a region attachment.
    let rectangles = sides.map(|side| AtlasRegion {
        degrees: if side.region.degrees == 90 { 90 } else { 0 },
        ..side.region.clone()
    });
    let texels = |[x, y]: [usize; 2]| {
        let fraction = (DVec2::new(x as f64, y as f64) + 0.5) / size;
        let mut pair = [[0; 4]; 2];
        if users.has_rectangle {
            pair = [0, 1].map(|side| sides[side].texel(&rectangles[side], fraction, false));
        }
        let covered = cover[y * width + x];
        if pair[0] == pair[1] && covered != Cover::None {
            pair = sides.map(|side| side.texel(side.region, fraction, covered == Cover::Inside));
        }
        pair
    };
    let mut tally = Tally::default();
    let mut has_ink = [false; 2];
    for at in (0..height).flat_map(|y| (0..width).map(move |x| [x, y])) {
        let [old, new] = texels(at);
        has_ink = [has_ink[0] || old != [0; 4], has_ink[1] || new != [0; 4]];
        if old != new {
            tally.count(at, texel_gap(old, new, u8::MAX));
        }
    }
    tally.is_abrupt = has_ink[0] != has_ink[1];
    tally.difference(width * height, "texels", |at| {
        texels(at).map(|texel| json!(texel))
    })
}

/// How the meshes sample each texel of an image, by rows.
fn mesh_cover(meshes: &[&MeshGeometry], [width, height]: [usize; 2]) -> Vec<Cover> {
    let size = DVec2::new(width as f64, height as f64);
    let mut cover = vec![Cover::None; width * height];
    for (mesh, triangle) in meshes
        .iter()
        .flat_map(|mesh| mesh.triangles.iter().map(move |one| (mesh, one)))
    {
        let [a, b, c] = triangle.map(|vertex| DVec2::from(mesh.uvs[vertex as usize]) * size);
        let winding = (b - a).perp_dot(c - a).signum();
        // Bilinear filtering reaches texels whose centres are under one texel away.
        let [left, top] = (a.min(b).min(c) - 0.5)
            .floor()
            .to_array()
            .map(|at| at as usize);
        let [right, bottom] = (a.max(b).max(c) + 0.5)
            .ceil()
            .min(size)
            .to_array()
            .map(|at| at as usize);
        for (x, y) in (top..bottom).flat_map(|y| (left..right).map(move |x| (x, y))) {
            let centre = DVec2::new(x as f64, y as f64) + 0.5;
            let side_of =
                |(from, to): (DVec2, DVec2)| match winding * (to - from).perp_dot(centre - from) {
                    depth if depth >= 0.0 => Cover::Inside,
                    depth if -depth < (to - from).abs().element_sum() => Cover::Edge,
                    _ => Cover::None,
                };
            let [first, second, third] = [(a, b), (b, c), (c, a)].map(side_of);
            cover[y * width + x] = cover[y * width + x].max(first.min(second).min(third));
        }
    }
    cover
}
