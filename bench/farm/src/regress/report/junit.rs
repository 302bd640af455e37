//! `junit.xml`: a suite for each rig, and a case for each result.

use std::collections::BTreeMap;
use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use quick_xml::writer::ElementWriter;
use rigfarm_files::printable;

use super::sentences;
use crate::regress::fold::Fold;
use crate::regress::outcome::{Row, Status, unfolded};
use crate::summary::one_line;

type Xml<'w> = Writer<&'w mut dyn io::Write>;

/// One rig's results.
#[derive(Default)]
struct Suite<'a> {
    rows: Vec<&'a Row>,
    folds: Vec<&'a Fold>,
}

/// `shortfall` says which shards are missing, and becomes a case that fails.
pub(super) fn write(
    rows: &[Row],
    folds: &[Fold],
    shortfall: Option<String>,
    to: &mut dyn io::Write,
) -> io::Result<()> {
    let lost = shortfall.map(|text| {
        Row::named(
            "merge",
            "every shard is present".into(),
            Status::Error,
            &text,
        )
    });
    let all = Suite {
        rows: lost.iter().chain(rows).collect(),
        folds: folds.iter().collect(),
    };
    let mut suites = BTreeMap::<&str, Suite<'_>>::new();
    for row in &all.rows {
        suites.entry(&row.rig).or_default().rows.push(row);
    }
    for fold in folds {
        suites.entry(&fold.sample.rig).or_default().folds.push(fold);
    }
    let mut xml = Writer::new_with_indent(to, b' ', 4);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let element = all.counted(xml.create_element("testsuites"), "rigfarm regress");
    element.write_inner_content(|xml| {
        suites
            .iter()
            .try_for_each(|(rig, suite)| suite.write(xml, rig))
    })?;
    xml.into_inner().write_all(b"\n")
}

impl Suite<'_> {
    fn counted<'x, W>(&self, element: ElementWriter<'x, W>, name: &str) -> ElementWriter<'x, W> {
        let count = |kind| {
            self.rows
                .iter()
                .filter(|row| fault(row) == Some(kind))
                .count()
        };
        let folded: usize = self.folds.iter().map(|fold| fold.count()).sum();
        element.with_attributes([
            ("name", &*xml_text(name)),
            ("tests", &(self.rows.len() + folded).to_string()),
            ("failures", &count("failure").to_string()),
            ("errors", &count("error").to_string()),
        ])
    }

    fn write(&self, xml: &mut Xml<'_>, rig: &str) -> io::Result<()> {
        let mut rows = unfolded(self.rows.iter().copied(), self.folds.iter().copied());
        let element = self.counted(xml.create_element("testsuite"), rig);
        element.write_inner_content(|xml| rows.try_for_each(|row| case(xml, &row)))?;
        Ok(())
    }
}

fn case(xml: &mut Xml<'_>, row: &Row) -> io::Result<()> {
    let names = [
        ("name", &*xml_text(&row.name)),
        ("classname", &xml_text(&row.rig)),
    ];
    let element = xml.create_element("testcase").with_attributes(names);
    let Some(kind) = fault(row) else {
        return element.write_empty().map(drop);
    };
    let message = xml_text(&one_line(&row.message));
    let text = xml_text(&Vec::from_iter(sentences(row)).join("\n"));
    element.write_inner_content(|xml| {
        let fault = xml
            .create_element(kind)
            .with_attributes([("message", &*message), ("type", row.status.word())]);
        fault.write_text_content(BytesText::new(&text)).map(drop)
    })?;
    Ok(())
}

/// The element that a result fails with.
fn fault(row: &Row) -> Option<&'static str> {
    let kind = if row.status == Status::Error {
        "error"
    } else {
        "failure"
    };
    row.is_open().then_some(kind)
}

/// XML has no way to write most control characters, or these two.
fn xml_text(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        let row = Row::named("a\0\u{ffff}", "\"<&".into(), Status::New, "</failure>");
        let mut bytes = Vec::new();
        write(&[row], &[], None, &mut bytes).unwrap();
        let text = String::from_utf8(bytes).unwrap();
        assert!(
            text.contains("name=\"&quot;&lt;&amp;\" classname=\"a\\u{0}\u{fffd}\""),
            "{text}"
        );
        assert!(
            text.contains("type=\"new\">&lt;/failure&gt;</failure>"),
            "{text}"
        );
    }
}
