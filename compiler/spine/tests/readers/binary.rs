use rigfarm_spine::{Format, SkeletonData, Version};

/// A hash that looks like JSON, a version, bounds and a reference scale of 0, and no editor data.
fn opening(version: &str) -> Vec<u8> {
    [
        b"{\"a\":\"b\"",
        &[version.len() as u8 + 1][..],
        version.as_bytes(),
        &[0; 21],
    ]
    .concat()
}

fn code(bytes: &[u8]) -> &'static str {
    SkeletonData::from_bytes(bytes, "a.skel")
        .unwrap_err()
        .code()
}

#[test]
fn the_content_tells_binary_from_json() {
    // No strings, bones, slots, constraints, default skin, skins, events or animations.
    let data =
        SkeletonData::from_bytes(&[opening("4.3.13"), vec![0; 8]].concat(), "a.json").unwrap();
    assert_eq!(
        (data.format, data.version, data.warnings.len()),
        (Format::Binary, Version::V4_3, 0)
    );
}

#[test]
fn a_name_beyond_16_bits_is_read_in_either_encoding() {
    for name in ["🦊".as_bytes(), b"\xED\xA0\xBE\xED\xB6\x8A"] {
        // No strings, one bone with all its 34 other bytes zero, and nothing else.
        let bytes = [
            &opening("4.3.13")[..],
            &[0, 1, name.len() as u8 + 1],
            name,
            &[0; 40],
        ]
        .concat();
        assert_eq!(
            SkeletonData::from_bytes(&bytes, "").unwrap().bones[0].name,
            "🦊"
        );
    }
}

#[test]
fn bytes_past_the_end_are_reported() {
    let data =
        SkeletonData::from_bytes(&[opening("4.3.13"), vec![0; 11]].concat(), "a.skel").unwrap();
    assert_eq!(
        data.warnings[0].message,
        "3 bytes after the last animation are ignored"
    );
}

#[test]
fn a_count_beyond_the_bytes_left_is_refused_before_allocating() {
    assert_eq!(
        code(&[opening("4.3.13"), vec![0xFF, 0xFF, 0xFF, 0xFF, 0x0F, 0, 0]].concat()),
        "spine-truncated"
    );
}

#[test]
fn other_versions_and_other_files_are_named_as_such() {
    assert_eq!(code(&opening("4.4.01")), "spine-version");
    assert_eq!(code(b"\x05hash\x073.7.94\0\0\0\0"), "spine-version");
    assert_eq!(code(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"), "spine-not-skeleton");
    assert_eq!(code(b""), "spine-not-skeleton");
}
