//! The atlas text, its pages on disk, and the names that join it to the skeleton.

use rigfarm_files::did_you_mean;
use rigfarm_shot::Page;
use rigfarm_spine::{AtlasPage, AtlasRegion};

use crate::Profile;
use crate::page_image::PageImage;
use crate::rule::{Kind, Rule};
use crate::skip::{Skip, some};

pub(super) const A06: Rule = Rule {
    name: "A06_ATLAS_PAGE_SIZE_MATCHES_PNG",
    kind: Kind::Validity,
    holds: "Each page is a whole image of the size that the atlas declares, and each region lies inside it. In \
            `rig-play`, no page is premultiplied and no region is rotated.",
    reason: "UVs are divided by the declared size. With a wrong one, every region of the page samples the wrong \
             texels.",
    remedy: "Build or pack again after changing an image. Do not edit `size` or resize a page by hand.",
    skips: "no page, or its file is missing",
    check: |subject, faults| {
        let atlas = subject.atlas()?;
        let is_strict = subject.input.profile == Profile::RigPlay;
        let mut measured = false;
        for (page, image) in atlas.pages.iter().zip(subject.page_images()) {
            measured |= !matches!(image, PageImage::Missing(_));
            faults.extend(
                size_fault(page, image).map(|fault| format!("page {:?} {fault}", page.name)),
            );
            if is_strict && page.pma == Some(true) {
                faults.push(format!(
                    "page {:?} is premultiplied; this profile needs \"pma: false\"",
                    page.name
                ));
            }
        }
        for region in &atlas.regions {
            let page = &atlas.pages[region.page];
            let name = &region.name;
            let [left, top, right, bottom] = rectangle(region);
            if let Some([width, height]) = page.size
                && (left < 0 || top < 0 || right > width.into() || bottom > height.into())
            {
                faults.push(format!(
                    "region {name:?} covers ({left}, {top}) to ({right}, {bottom}); it must lie inside page \
                     {:?}, which is {width}x{height}",
                    page.name
                ));
            }
            if is_strict && region.degrees != 0 {
                faults.push(format!(
                    "region {name:?} is rotated by {}°; this profile needs it upright",
                    region.degrees
                ));
            }
        }
        if measured {
            Ok(())
        } else {
            Err(Skip::NoSubject)
        }
    },
};

fn size_fault(page: &AtlasPage, image: &PageImage) -> Option<String> {
    let actual = match image {
        PageImage::Missing(_) => return None,
        PageImage::Undecodable(error) => return Some(format!("is {error}")),
        PageImage::Whole(size, _) => *size,
    };
    let declared = page.size.map_or("no size".to_owned(), |[width, height]| {
        format!("{width}x{height}")
    });
    (page.size != Some(actual)).then(|| {
        format!(
            "declares {declared}; its image is {}x{}",
            actual[0], actual[1]
        )
    })
}

/// What a region covers on its page, in texels: left, top, right and bottom, half-open.
pub(super) fn rectangle(region: &AtlasRegion) -> [i64; 4] {
    let [x, y] = region.position.map(i64::from);
    let [width, height] = region.packed_size().map(i64::from);
    [x, y, x + width, y + height]
}

pub(super) const A07: Rule = Rule {
    name: "A07_ATLAS_TEXT_SHAPE",
    kind: Kind::Validity,
    holds: "Blank lines come singly and only between pages, no region name has space around it, and every page has \
            a region.",
    reason: "A blank line makes the next name a page, and the official runtime keeps the space in a region's name, \
             so nothing finds it.",
    remedy: "Remove the line or the space that the message names.",
    skips: "no page",
    check: |subject, faults| {
        let text = subject.input.emitted.atlas.trim_start_matches('\u{feff}');
        if text.trim().is_empty() {
            return Err(Skip::NoSubject);
        }
        let lines = Vec::from_iter(text.lines().flat_map(|line| line.split('\r')));
        let is_blank = |index: usize| lines[index].trim().is_empty();
        let mut page_without_region = None;
        for (index, line) in lines.iter().enumerate() {
            let mut fault = |text: &str| faults.push(format!("atlas line {}: {text}", index + 1));
            if is_blank(index) {
                match lines.get(index + 1) {
                    _ if index == 0 => fault(
                        "the atlas starts with a blank line; it must start with a page's name",
                    ),
                    _ if is_blank(index - 1) => {
                        fault("a second blank line; one must separate two pages")
                    }
                    None => {
                        fault("the atlas ends with a blank line; it must end with its last entry")
                    }
                    Some(next) if next.contains(':') => {
                        fault("a blank line inside a page; one may only separate two pages")
                    }
                    Some(_) => {}
                }
            } else if line.contains(':') {
                continue;
            } else if lines[..index]
                .iter()
                .rev()
                .find(|above| !above.contains(':'))
                .is_none_or(|above| above.trim().is_empty())
            {
                faults.extend(page_without_region.replace((index, line)).map(empty_page));
            } else {
                page_without_region = None;
                if line.trim() != *line {
                    fault(&format!(
                        "the region name {line:?} must have no space around it"
                    ));
                }
            }
        }
        faults.extend(page_without_region.map(empty_page));
        Ok(())
    },
};

fn empty_page((index, name): (usize, &&str)) -> String {
    format!(
        "atlas line {}: page {name:?} has no region; if this is a region, the blank line above it must go",
        index + 1
    )
}

pub(super) const A08: Rule = Rule {
    name: "A08_REGION_NAMES_MATCH_ATTACHMENTS",
    kind: Kind::Validity,
    holds: "Every region and mesh attachment, and every frame of a sequence, names an atlas region exactly, with no \
            space around the name.",
    reason: "The name is the only link between the skeleton and its art. A runtime stops at the first one it cannot \
             find.",
    remedy: "Correct the attachment's `path` or `image`, or add the image to the atlas.",
    skips: "no attachment that draws, and no region",
    check: |subject, faults| {
        let document = subject.document()?;
        let atlas = subject.atlas()?;
        let regions = atlas.by_name();
        for attachment in &document.attachments {
            let Some(name) = attachment
                .regions()
                .into_iter()
                .find(|name| !regions.contains_key(name.as_str()))
            else {
                continue;
            };
            // Near spellings cost a pass over the atlas, and only the first faults are listed.
            let known = atlas.regions.iter().map(|region| region.name.as_str());
            let hint = if faults.len() < 32 {
                did_you_mean(&name, known)
            } else {
                String::new()
            };
            faults.push(format!(
                "{attachment}: the atlas has no region {name:?}{hint}"
            ));
        }
        let draws = document
            .attachments
            .iter()
            .any(|attachment| attachment.path().is_some());
        if draws || !regions.is_empty() {
            Ok(())
        } else {
            Err(Skip::NoSubject)
        }
    },
};

pub(super) const A17: Rule = Rule {
    name: "A17_ATLAS_PAGE_FILES_EXIST",
    kind: Kind::Validity,
    holds: "Every page that the atlas names is a file.",
    reason: "Page names are paths from the atlas. Moving either one breaks them, and nothing is drawn.",
    remedy: "Put the image back, or build with `--copy-images` or `--pack` so that the folder stands alone.",
    skips: "no page",
    check: |subject, faults| {
        for (page, image) in some(subject.atlas()?.pages.iter().zip(subject.page_images()))? {
            if let PageImage::Missing(reason) = image {
                faults.push(format!("page {:?} is not on disk: {reason}", page.name));
            }
        }
        Ok(())
    },
};

pub(super) const A19: Rule = Rule {
    name: "A19_OVERLAY_PNGS_HAVE_ALPHA",
    kind: Kind::Renderer,
    holds: "Every part has a texel below full alpha, except the base plate: the manifest's, or else any part at \
            least as large as the stage.",
    reason: "A part that lost its alpha on export is drawn as a solid rectangle over everything behind it.",
    remedy: "Export the image again with its transparency.",
    skips: "no page, or none can be read",
    check: |subject, faults| {
        let atlas = subject.atlas()?;
        let images = subject.page_images();
        let facts = subject.input.facts;
        let header = &subject.document()?.root["skeleton"];
        let stage = match facts {
            Some(facts) => facts.stage.map(|stage| [stage.width, stage.height]),
            None => header["width"]
                .as_f64()
                .zip(header["height"].as_f64())
                .map(<[f64; 2]>::from),
        };
        let readable = atlas
            .regions
            .iter()
            .filter_map(|region| match &images[region.page] {
                PageImage::Whole(_, Some(image)) => Some((region, image)),
                _ => None,
            });
        for (region, image) in some(readable)? {
            let scale = atlas.pages[region.page].scale.unwrap_or(1.0);
            let is_base_plate = match facts.and_then(|facts| facts.base_plate.as_ref()) {
                Some(plate) => *plate == region.name,
                None => stage.is_some_and(|stage| {
                    (0..2).all(|axis| f64::from(region.original[axis]) >= stage[axis] * scale)
                }),
            };
            if !is_base_plate && is_opaque(region, image) {
                faults.push(format!(
                    "region {:?} is opaque throughout; only the base plate may be",
                    region.name
                ));
            }
        }
        Ok(())
    },
};

fn is_opaque(region: &AtlasRegion, image: &Page) -> bool {
    let [left, top, right, bottom] = rectangle(region);
    let [left, right] = [left, right.max(left)].map(|x| x.clamp(0, image.width().into()) as usize);
    let mut rows = image
        .texels()
        .chunks(image.width() as usize)
        .take(bottom.max(0) as usize)
        .skip(top.max(0) as usize);
    // What the packer trimmed away was transparent.
    region.size == region.original
        && rows.all(|row| row[left..right].iter().all(|texel| texel[3] == u8::MAX))
}
