//! No string can leave the block that holds it.

use rigfarm_page::{
    Arrow, Clip, Column, Exhibit, Finding, Gallery, Picture, Plot, Preview, Report, Row, Sheet,
    Side, Tone,
};

fn pages(text: &str) -> [String; 3] {
    let own = || text.to_owned();
    let findings = vec![Finding::new(Tone::Bad, text)];
    let facts = vec![(own(), own())];
    let clips = vec![Clip {
        name: own(),
        skin: Some(own()),
        sides: vec![Side {
            label: own(),
            frames: vec![Picture::Path(own())],
        }],
        arrows: vec![Arrow {
            part: own(),
            ..Arrow::default()
        }],
        plots: vec![Plot {
            title: own(),
            values: vec![f64::NAN],
            limit: None,
        }],
        findings: findings.clone(),
        ..Clip::default()
    }];
    let rows = vec![Row {
        name: own(),
        status: own(),
        cells: vec![text.into()],
        clips: clips.clone(),
        ..Row::default()
    }];
    let sheets = vec![Sheet {
        caption: own(),
        picture: own(),
        links: vec![(own(), own())],
    }];
    let exhibits = vec![Exhibit {
        name: own(),
        findings: findings.clone(),
        sheets,
    }];
    [
        Report {
            title: own(),
            row_heading: own(),
            columns: vec![Column::text(text)],
            rows,
            ..Report::default()
        }
        .html(),
        Preview {
            title: own(),
            facts: facts.clone(),
            findings: findings.clone(),
            clips,
        }
        .html(),
        Gallery {
            title: own(),
            facts,
            findings,
            exhibits,
        }
        .html(),
    ]
}

#[test]
fn hostile_names_add_no_tag_and_no_line() {
    let hostile = pages("</script></title><!--<script>\"=1+1\" $(x)");
    for (plain, hostile) in pages("plain").iter().zip(hostile) {
        assert_eq!(plain.matches('<').count(), hostile.matches('<').count());
    }
}

#[test]
fn a_path_names_no_host_and_no_scheme() {
    let [report, _, gallery] = pages("//host/a:b#c\nd");
    assert!(report.contains("id=\"pictures\">.///host/a%3Ab%23c%0Ad\n</script>"));
    assert!(gallery.contains(r#""picture":".///host/a%3Ab%23c%0Ad""#));
}

#[test]
fn equal_pictures_are_stored_once() {
    let frames = [b"one", b"two", b"one"]
        .map(|bytes| Picture::Png(bytes.to_vec()))
        .to_vec();
    let clips = vec![Clip {
        sides: vec![Side {
            label: String::new(),
            frames,
        }],
        ..Clip::default()
    }];
    let html = Preview {
        clips,
        ..Preview::default()
    }
    .html();
    assert!(html.contains("\"frames\":[0,1,0]"));
    assert!(html.contains(">data:image/png;base64,b25l\ndata:image/png;base64,dHdv\n</script>"));
}
