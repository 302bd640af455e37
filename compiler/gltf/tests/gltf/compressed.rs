//! Draco, meshopt and KTX2, against the plain file that their encoders were given.

use std::path::PathBuf;

use glam::DVec3;
use rigfarm_gltf::Model;
use rigfarm_shot::{Playback, Pose};

const PACKED: [&str; 5] = ["draco", "meshopt", "meshopt-khr", "etc1s", "uastc"];

fn path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/synthetic/gltf/{name}.glb"))
}

/// The centre of each triangle, halfway through the bend.
fn centres(model: &Model) -> Vec<DVec3> {
    let shot = model.shot().unwrap();
    let mut pose = Pose::default();
    let playback = Playback {
        animation: Some(0),
        fps: 1.0,
        offset: 0.5,
    };
    shot.source().play(playback).next_into(&mut pose);
    let mut centres = Vec::new();
    for draw in &pose.draws {
        let mesh = &shot.scene().meshes[draw.mesh];
        let corner = |at: u32| DVec3::from(pose.world_vertex(mesh, draw.shape, at as usize));
        let centre = |corners: &[u32; 3]| corners.map(corner).iter().sum::<DVec3>() / 3.0;
        centres.extend(mesh.triangles.iter().map(centre));
    }
    centres
}

#[test]
fn a_compressed_file_poses_as_its_plain_twin_and_is_written_plainly() {
    let plain = centres(&Model::open(&path("plain")).unwrap());
    for name in PACKED {
        let model = Model::open(&path(name)).unwrap();
        assert_eq!(model.warnings(), [""; 0], "{name}");
        let rewritten = Model::parse(&model.to_glb().unwrap(), "again.glb".as_ref()).unwrap();
        let packed = centres(&model);
        assert_eq!(centres(&rewritten), packed, "{name}");
        assert_eq!(packed.len(), plain.len(), "{name}");
        for wanted in &plain {
            // Weights have 8 bits, and the two joints carry a vertex up to 0.8 apart.
            let is_near = |centre: &DVec3| centre.distance(*wanted) < 0.8 / 255.0;
            assert!(packed.iter().any(is_near), "{name}: {wanted}");
        }
    }
}

#[test]
fn a_ktx2_texture_has_the_colours_that_were_encoded() {
    // ETC1S keeps five bits of each channel.
    for (name, levels) in [("uastc", 1), ("etc1s", 8)] {
        let shot = Model::open(&path(name)).unwrap().shot().unwrap();
        let page = &shot.scene().pages[0];
        assert_eq!([page.width(), page.height()], [8, 4]);
        for (texel, wanted) in [(8, [200, 40, 0, 255]), (15, [0, 80, 240, 255])] {
            let found = page.texels()[texel];
            let is_near = (0..4).all(|channel| found[channel].abs_diff(wanted[channel]) <= levels);
            assert!(is_near, "{name}: {found:?}");
        }
    }
}

#[test]
fn damage_to_any_byte_of_compressed_data_is_refused_or_drawn() {
    for name in PACKED {
        let bytes = std::fs::read(path(name)).unwrap();
        let binary = 28 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let mut refused = 0;
        for (at, flip) in (binary..bytes.len()).flat_map(|at| [(at, 0x01), (at, 0xF0)]) {
            let mut damaged = bytes.clone();
            damaged[at] ^= flip;
            let shot =
                Model::parse(&damaged, "damaged.glb".as_ref()).and_then(|model| model.shot());
            refused += usize::from(shot.is_err());
        }
        assert!(refused > 0, "{name}");
    }
}
