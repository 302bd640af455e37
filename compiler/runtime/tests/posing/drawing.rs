use std::sync::Arc;

use rigfarm_runtime::{Cue, Drawable, Mixer, Physics, Rig, RuntimeError, Skeleton, SkinSet, shot};
use rigfarm_shot::{Edit, Movement, Page, Playback, Pose, Scene};
use rigfarm_spine::{AnimationId, Atlas, AtlasPage, BoneId, SlotId};

use crate::{assert_near, rig};

const ATLAS: &str = "p.png\nsize:100,100\nart\nbounds:10,20,30,16\noffsets:3,5,40,24";

fn figure() -> Arc<Rig> {
    let art =
        |name: &str| format!(r#"{{"x":{{"name":"{name}","path":"art","width":40,"height":24}}}}"#);
    let mesh = r#"{"x":{"type":"mesh","name":"cape","path":"art","uvs":[0,0,1,0,0,1],"triangles":[0,1,2],"vertices":[0,0,9,0,0,9]}}"#;
    let skin = art("skin");
    let shirt = art("shirt");
    let hat = art("hat");
    let hood = art("hood");
    let body = format!(
        r#""bones":[{{"name":"root"}},{{"name":"head","parent":"root","skin":true}}],
        "slots":[{{"name":"body","bone":"root","attachment":"x"}},{{"name":"top","bone":"head","attachment":"x"}},{{"name":"back","bone":"root","attachment":"x"}}],
        "constraints":[{{"type":"physics","name":"sway","bone":"root","x":1}}],
        "skins":[{{"name":"default","attachments":{{"body":{skin},"back":{mesh}}}}},{{"name":"shirt","attachments":{{"body":{shirt}}}}},
            {{"name":"hat","bones":["head"],"attachments":{{"top":{hat}}}}},{{"name":"c++","attachments":{{"top":{hood}}}}}],
        "animations":{{"go":{{"bones":{{"root":{{"translatex":[{{}},{{"time":1,"value":100}}]}}}},
            "attachments":{{"default":{{"back":{{"x":{{"deform":[{{}},{{"time":1,"offset":1,"vertices":[8]}}]}}}}}}}},
            "drawOrder":[{{"time":0.5,"offsets":[{{"slot":"body","offset":2}}]}}]}}}}"#
    );
    rig("4.3", &body)
}

fn blank(_: &AtlasPage) -> Result<Arc<Page>, RuntimeError> {
    Ok(Arc::new(Page::white()))
}

fn staged(skins: Option<&str>) -> (Drawable, Scene, Skeleton) {
    let skin_set = SkinSet::named(&figure(), skins).unwrap();
    let (drawable, scene) =
        Drawable::new(&skin_set, &Atlas::parse(ATLAS, "").unwrap(), blank).unwrap();
    let mut skeleton = Skeleton::new(&skin_set);
    skeleton.update(0.0, Physics::Reset);
    (drawable, scene, skeleton)
}

#[test]
fn skins_compose_in_order_over_the_default() {
    let shown = |skins| {
        let (drawable, scene, skeleton) = staged(skins);
        let mut pose = Pose::default();
        drawable.draw(&skeleton, &mut pose);
        pose.draws
            .iter()
            .map(|draw| scene.meshes[draw.mesh].name.clone())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(shown(None), "skin cape");
    assert_eq!(
        shown(Some("c++")),
        "skin cape",
        "its slot's bone comes with another skin"
    );
    assert_eq!(shown(Some("shirt+hat")), "shirt hat cape");
    assert_eq!(
        [shown(Some("hat+c++")), shown(Some("c+++hat"))],
        ["skin hood cape", "skin hat cape"]
    );
    assert!(
        SkinSet::named(&figure(), Some("shirt+hta"))
            .unwrap_err()
            .to_string()
            .contains(r#"did you mean "hat""#)
    );
}

#[test]
fn a_change_of_skins_keeps_the_pose() {
    let rig = |one: &Skeleton| Arc::clone(one.skin_set().rig());
    let (.., mut skeleton) = staged(None);
    skeleton.seek(AnimationId(0), 0.25);
    skeleton.show(SlotId(2), None);
    skeleton.wear(&SkinSet::named(&rig(&skeleton), Some("shirt+hat")).unwrap());
    skeleton.update(0.0, Physics::Off);
    let shown = [0, 1, 2].map(|slot| {
        skeleton
            .slot(SlotId(slot))
            .attachment
            .map(|id| rig(&skeleton).data().attachments[id].name.clone())
    });
    assert_eq!(
        (shown, skeleton.world(BoneId(1)).unwrap()[4]),
        ([Some("shirt".into()), Some("hat".into()), None], 25.0)
    );
}

#[test]
fn a_region_is_drawn_trimmed_and_measured_whole() {
    let (drawable, scene, mut skeleton) = staged(None);
    let mut pose = Pose::default();
    let mut whole = Vec::new();
    drawable.draw(&skeleton, &mut pose);
    let corners: Vec<f64> = pose
        .world_vertices(&scene.meshes[pose.draws[0].mesh], pose.draws[0].shape)
        .flat_map(|[x, y, _]| [x, y])
        .collect();
    assert_near(&corners, &[-17.0, -7.0, -17.0, 9.0, 13.0, 9.0, 13.0, -7.0]);
    skeleton.world_vertices(SlotId(0), &mut whole);
    assert_near(
        whole.as_flattened(),
        &[-20.0, -12.0, -20.0, 12.0, 20.0, 12.0, 20.0, -12.0],
    );
    skeleton.show(SlotId(0), None);
    skeleton.update(0.0, Physics::Pose);
    assert_eq!(
        (
            skeleton.world_vertices(SlotId(0), &mut whole),
            skeleton.world(BoneId(1))
        ),
        (None, None)
    );
}

#[test]
fn a_missing_region_is_refused_with_the_nearest() {
    let error = shot(
        Arc::clone(figure().data()),
        &Atlas::parse(&ATLAS.replace("art", "arts"), "").unwrap(),
        None,
        blank,
    )
    .unwrap_err();
    assert!(
        error.to_string().ends_with(
            r#"needs the region "art", which the atlas does not have; did you mean "arts"?"#
        ),
        "{error}"
    );
}

#[test]
fn skipped_frames_still_drive_physics() {
    let shot = shot(
        Arc::clone(figure().data()),
        &Atlas::parse(ATLAS, "").unwrap(),
        None,
        blank,
    )
    .unwrap();
    let play = |offset| {
        shot.source().play(Playback {
            animation: Some(0),
            fps: 8.0,
            offset,
        })
    };
    let mut read = play(0.0);
    let mut skipped = play(0.0);
    let mut poses = [(); 3].map(|()| Pose::default());
    (0..5).for_each(|_| read.next_into(&mut poses[0]));
    (0..4).for_each(|_| skipped.skip());
    skipped.next_into(&mut poses[1]);
    play(0.5).next_into(&mut poses[2]);
    assert_eq!(poses[0], poses[1]);
    assert!(
        poses[0].bones[0].origin()[0] < 49.0 && poses[2].bones[0].origin()[0] == 50.0,
        "the spring lags only once it has run"
    );
}

#[test]
fn springs_that_feel_an_edit_give_the_poses_of_the_edited_rig() {
    let pendulum = |degrees: f64| {
        let body = format!(
            r#""bones":[{{"name":"root","rotation":{degrees}}},{{"name":"bob","parent":"root","x":30,"length":20}}],
            "constraints":[{{"type":"physics","name":"sway","bone":"bob","rotate":1,"gravity":10}}],
            "animations":{{"go":{{"bones":{{"root":{{"translatex":[{{}},{{"time":1,"value":100}}]}}}}}}}}"#
        );
        let atlas = Atlas::parse(ATLAS, "").unwrap();
        shot(Arc::clone(rig("4.3", &body).data()), &atlas, None, blank).unwrap()
    };
    let by = Movement {
        turn: [0.0, 0.0, 40.0],
        ..Movement::NONE
    };
    let edits = [Edit::Bone { bone: 0, by }];
    let sixth = |degrees: f64, felt: &[Edit], made: &[Edit]| {
        let shot = pendulum(degrees);
        let mut frames = shot.source().play(Playback {
            animation: Some(0),
            fps: 8.0,
            offset: 0.0,
        });
        frames.swing_as_if(felt);
        (0..6).for_each(|_| frames.skip());
        let mut pose = Pose::default();
        frames.editable().unwrap().pose(made, &mut pose);
        pose
    };
    let edited = sixth(50.0, &[], &[]);
    assert_eq!(sixth(10.0, &edits, &edits), edited);
    assert_ne!(sixth(10.0, &[], &edits), edited);

    // An edit that begins on the sixth frame kicks the spring in that very frame.
    let shot = pendulum(10.0);
    let mut frames = shot.source().play(Playback {
        animation: Some(0),
        fps: 8.0,
        offset: 0.0,
    });
    (0..5).for_each(|_| frames.skip());
    let [mut foreseen, mut played] = [Pose::default(), Pose::default()];
    frames.next_editable().unwrap().pose(&edits, &mut foreseen);
    frames.swing_as_if(&edits);
    frames.next_into(&mut played);
    assert_eq!(foreseen, played);
    assert_ne!(foreseen, sixth(10.0, &[], &edits));
}

#[test]
fn a_frame_allocates_nothing_once_warm() {
    let (drawable, _, mut skeleton) = staged(Some("hat"));
    let mut mixer = Mixer::default();
    let mut pose = Pose::default();
    let cue = Cue {
        looping: true,
        ..Cue::new(AnimationId(0))
    };
    mixer.play(0, cue);
    mixer.play(0, Cue { fade: 100.0, ..cue });
    let mut loop_once = || {
        for _ in 0..12 {
            mixer.advance(drawable.skin_set().rig(), 0.1);
            mixer.apply(&mut skeleton);
            skeleton.update(0.1, Physics::Update);
            drawable.draw(&skeleton, &mut pose);
        }
    };
    assert!(allocation_counter::measure(&mut loop_once).count_total > 0);
    assert_eq!(allocation_counter::measure(&mut loop_once).count_total, 0);
}
