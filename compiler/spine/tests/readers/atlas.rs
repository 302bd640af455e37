use rigfarm_spine::Atlas;

fn parse(text: &str) -> Atlas {
    Atlas::parse(text, "a.atlas").unwrap()
}

#[test]
fn a_mesh_uv_lands_on_the_right_pixel_at_each_rotation() {
    // (0.25, 0.5) of a 40x24 image is (10, 12); trimming 3 from the left and the top leaves (7, 9) of 30x16.
    for (degrees, pixel) in [
        (0, [17.0, 29.0]),
        (90, [19.0, 43.0]),
        (180, [33.0, 27.0]),
        (270, [17.0, 27.0]),
    ] {
        let atlas = parse(&format!(
            "p.png\nart\nbounds:10,20,30,16\noffsets:3,5,40,24\nrotate:{degrees}"
        ));
        assert_eq!(
            atlas.regions[0].mesh_position([0.25, 0.5]),
            pixel,
            "{degrees}"
        );
    }
}

#[test]
fn the_old_form_and_any_line_ending_or_indent_read_alike() {
    let new = parse(
        "p.png\nsize:64,32\nleft arm\nbounds:1,2,3,4\nrotate:90\n\nq.png\nb\nbounds:0,0,1,1\n",
    );
    let old = "\np.png\nsize: 64,32\nformat: RGBA8888\nleft arm\n  rotate: true\n  xy: 1, 2\n  size: 3, 4\n  orig: 3, 4\n  \
               offset: 0, 0\n  index: -1\n \n\n q.png\nb\n\t\tbounds : 0,0,1,1\n\n";
    for ending in ["\n", "\r\n", "\r"] {
        assert_eq!(parse(&old.replace('\n', ending)), new, "{ending:?}");
    }
    assert_eq!(new.find("b").unwrap().page, 1);
}

#[test]
fn the_first_of_two_namesakes_wins() {
    let atlas = parse("p.png\na\nbounds:1,0,1,1\na\nbounds:2,0,1,1");
    assert_eq!(
        [
            atlas.find("a").unwrap().position,
            atlas.by_name()["a"].position
        ],
        [[1, 0]; 2]
    );
}

#[test]
fn a_name_may_have_a_colon_or_white_space_round_it() {
    let atlas = parse(
        "p.png\nui:gem\nbounds:1,0,1,1\nsplit:1,2,3,4\nindex:2\na \nbounds:2,0,1,1\na\nbounds:3,0,1,1\n\tb\nbounds:4,0,1,1",
    );
    for (name, x) in [("ui:gem", 1), ("a ", 2), ("a", 3), ("b", 4)] {
        assert_eq!(
            [
                atlas.find(name).unwrap().position[0],
                atlas.by_name()[name].position[0]
            ],
            [x; 2],
            "{name:?}"
        );
    }
}

#[test]
fn damage_is_refused_with_its_line() {
    for (text, message) in [
        (
            "p.png\na\nbounds:1,2,3",
            r#"a.atlas:3: region "a": bounds is "1,2,3"; it must be 4 whole numbers"#,
        ),
        ("p.png\na\nbounds:1,2,-3,4", "no negative side"),
        (
            "p.png\na\nbounds:1,2,3,4\nb",
            r#"a.atlas:4: region "b": it has neither "bounds" nor "size""#,
        ),
        (
            "p.png\n\na\nbounds:1,2,3,4",
            "a blank line may come only before a page",
        ),
        ("p.png\na\nbounds:1,2,3,4\nbounds:5,6,7,8", "a second size"),
        (
            "p.png\na\nbounds:1,2,3,4\nq.png\nsize:8,8\nfilter:Linear,Linear",
            "a blank line must come before one",
        ),
        (
            "p.png\na\nbounds:1,2,3,4\n\nrotate:90",
            "follows a blank line",
        ),
        ("p.png\npma:yes", "true or false"),
    ] {
        let error = Atlas::parse(text, "a.atlas").unwrap_err();
        assert!(
            error.to_string().contains(message) && error.code() == "atlas-invalid",
            "{error}"
        );
    }
}

#[test]
fn a_name_matches_in_another_unicode_form_but_not_in_another_case() {
    let atlas = parse(
        "p.png\ne\u{301}\nbounds:1,0,1,1\n\u{e9}\nbounds:2,0,1,1\nu\u{308}\nbounds:3,0,1,1\n\u{f1}\nbounds:4,0,1,1",
    );
    let cases = [
        ("e\u{301}", Some(1)),
        ("\u{e9}", Some(2)),
        ("\u{fc}", Some(3)),
        ("n\u{303}", Some(4)),
        ("\u{dc}", None),
    ];
    for (name, x) in cases {
        assert_eq!(atlas.find(name).map(|region| region.position[0]), x);
        assert_eq!(atlas.by_name().get(name), atlas.find(name));
    }
}
