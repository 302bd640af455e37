use bevy::prelude::*;
use bevy_rigfarm::runtime::{Player, Playlist, SkinSet};
use bevy_rigfarm::*;
use tempfile::TempDir;

use crate::game::{ARM, Game, synthetic};

fn arm(more: impl Bundle) -> (Game, Entity, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("arm.json"), ARM).unwrap();
    let mut game = Game::server(folder.path());
    let rig = game.show("arm.json", more);
    (game, rig, folder)
}

/// Loads with an atlas that is not named like it.
fn spawn_with_atlas(game: &mut Game, file: &str, atlas: &'static str) -> Entity {
    let server = game.app.world().resource::<AssetServer>();
    let name_atlas = move |settings: &mut RigSettings| settings.atlases = vec![atlas.to_owned()];
    let handle = server
        .load_builder()
        .with_settings(name_atlas)
        .load(file.to_owned());
    let rig = game.app.world_mut().spawn(SpineRig(handle)).id();
    game.until(|game| game.is_posed(rig));
    rig
}

#[test]
fn every_version_takes_the_farms_poses_to_the_bit() {
    // A step of 1/32 s is a whole number of nanoseconds.
    const FPS: f64 = 32.0;
    let folder = tempfile::tempdir().unwrap();
    for from in ["invented", "4.3"] {
        for file in std::fs::read_dir(synthetic().join(from)).unwrap().flatten() {
            std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
        }
    }
    std::fs::copy(
        folder.path().join("shapes.png"),
        folder.path().join("page.png"),
    )
    .unwrap();
    let mut game = Game::server(folder.path());
    let invented = ["3.8", "4.0", "4.1", "4.2", "4.3"]
        .into_iter()
        .flat_map(|version| {
            ["json", "skel"].map(|ending| (format!("{version}-0.{ending}"), "invented.atlas"))
        });
    let mut compared = 0;
    for (file, atlas) in invented.chain([("physics.json".to_owned(), "shapes.atlas")]) {
        let first = spawn_with_atlas(&mut game, &file, atlas);
        let rig = game.posed(first).rig().clone();
        let handle = game.edit::<SpineRig>(first).clone();
        for take in Playlist::default().takes(&rig).unwrap() {
            let playing = (handle.clone(), Animator::playing(&*take.name));
            let entity = game.app.world_mut().spawn(playing).id();
            let mut farm = Player::new(&SkinSet::new(&rig, &[]), Some(&take), FPS, 0.0);
            for frame in 0..=(take.duration * FPS) as usize {
                game.step(1.0 / FPS);
                farm.next_frame();
                for bone in &rig.data().bones {
                    let world = farm.skeleton().world(rig.bone(&bone.name).unwrap());
                    let expected = world.map(|[a, b, c, d, x, y]| {
                        [a, c, b, d, x, y].map(|one| (one as f32).to_bits())
                    });
                    let found = game.posed(entity).bone(&bone.name);
                    let found = found.map(|found| found.to_cols_array().map(f32::to_bits));
                    assert_eq!(
                        found, expected,
                        "{file} {} {frame} {}",
                        take.name, bone.name
                    );
                    compared += 1;
                }
            }
            game.app.world_mut().despawn(entity);
        }
    }
    assert!(compared > 10_000, "{compared}");
}

#[test]
fn a_crossfade_and_a_layer_mix_by_their_weights() {
    let (mut game, rig, _folder) = arm(Animator::playing(Play::new("far").looping()));
    assert_eq!(game.place(rig, "arm"), vec2(200.0, 0.0));

    let mut animator = game.edit::<Animator>(rig);
    animator.play(Play::new("slide").fade(1.0));
    animator.play(Play::new("lift").track(1).weight(0.5).fade(1.0));
    game.step(0.0);
    game.step(0.5);
    assert_eq!(
        game.place(rig, "arm"),
        vec2((200.0 + 40.0) / 2.0, 40.0 / 4.0)
    );
    assert_eq!(game.posed(rig).playing(0), Some(("slide", 0.5)));

    game.edit::<Animator>(rig).play(Play::nothing().track(1));
    game.step(1.0);
    assert_eq!(game.place(rig, "arm"), vec2(80.0, 0.0));
}

#[test]
fn speed_seek_and_queue_move_the_clock() {
    let (mut game, rig, _folder) = arm(Animator::playing("slide"));
    game.edit::<Animator>(rig).speed = 0.5;
    game.step(0.5);
    assert_eq!(game.place(rig, "arm").x, 20.0);

    game.edit::<Animator>(rig).seek(0, 0.75).queue("far").speed = 1.0;
    game.step(0.0);
    assert_eq!(game.place(rig, "arm").x, 60.0);
    assert!(game.heard().events.is_empty());
    game.step(0.25);
    game.step(0.25);
    assert_eq!(game.posed(rig).playing(0), Some(("far", 0.25)));
}

#[test]
fn events_and_ends_are_told_once_a_loop() {
    let (mut game, rig, _folder) = arm(Animator::playing(Play::new("slide").looping().track(2)));
    (0..9).for_each(|_| game.step(0.25));
    let heard = game.heard();
    assert_eq!([heard.events.len(), heard.ends.len()], [2, 2]);
    let event = &heard.events[0];
    assert_eq!(
        (event.entity, &*event.name, event.time, event.payload.int),
        (rig, "step", 0.5, 7)
    );
    assert_eq!(event.audio.as_deref(), Some("step.ogg"));
    assert_eq!(
        (&*heard.ends[0].animation, heard.ends[0].track),
        ("slide", 2)
    );
}

#[test]
fn steering_aims_in_the_games_world_and_does_not_add_up() {
    let transform = Transform::from_xyz(100.0, 0.0, 0.0).with_scale(vec3(-2.0, 2.0, 1.0));
    let (mut game, rig, _folder) = arm((Animator::playing("slide"), transform));
    let follower = (FollowBone("hand".into()), ChildOf(rig));
    let follower = game.app.world_mut().spawn(follower).id();
    let is_at = |game: &Game, point: Vec2| {
        let transform = game.app.world().get::<GlobalTransform>(follower).unwrap();
        transform.translation().truncate().distance(point) < 1e-3
    };

    game.edit::<Steering>(rig)
        .set("hand", Steer::MoveTo(vec2(7.0, 9.0)));
    game.edit::<Transform>(rig).translation.x = 0.0;
    game.step(0.5);
    assert!(is_at(&game, vec2(7.0, 9.0)));

    // The arm has slid 40 units, so it is at -80 in the world.
    game.edit::<Steering>(rig)
        .release("hand")
        .set("arm", Steer::PointAt(vec2(-80.0, -500.0)));
    game.step(0.0);
    assert!(is_at(&game, vec2(-80.0, -20.0)));

    game.edit::<Steering>(rig)
        .release("arm")
        .set("arm", Steer::Turn(90.0));
    (0..3).for_each(|_| game.step(0.0));
    assert!(is_at(&game, vec2(-80.0, 20.0)));
}

#[test]
fn springs_feel_the_entity_move() {
    let folder = tempfile::tempdir().unwrap();
    let text = r#"{"skeleton": {"spine": "4.3"}, "bones": [{"name": "root"}, {"name": "bob", "parent": "root"}],
        "constraints": [{"type": "physics", "name": "spring", "bone": "bob", "x": 1}]}"#;
    std::fs::write(folder.path().join("bob.json"), text).unwrap();
    let mut game = Game::server(folder.path());
    let rig = game.show("bob.json", ());
    game.edit::<Transform>(rig).translation.x = 20.0;
    game.step(0.02);
    assert_eq!(game.place(rig, "root"), Vec2::ZERO);
    assert!(game.place(rig, "bob").x < -1.0);
    game.edit::<Animator>(rig).settle();
    game.step(0.02);
    assert_eq!(game.place(rig, "bob"), Vec2::ZERO);
}

#[test]
fn skins_compose_and_a_slot_can_be_set() {
    let folder = tempfile::tempdir().unwrap();
    let skin = |name: &str, slots: &[&str], x: i32| {
        let point = |slot: &&str| format!(r#""{slot}": {{"p": {{"type": "point", "x": {x}}}}}"#);
        let slots = Vec::from_iter(slots.iter().map(point)).join(",");
        format!(r#"{{"name": "{name}", "attachments": {{{slots}}}}}"#)
    };
    let text = format!(
        r#"{{"skeleton": {{"spine": "4.3"}}, "bones": [{{"name": "root"}}], "skins": [{}, {}],
        "slots": [{{"name": "a", "bone": "root", "attachment": "p"}}, {{"name": "b", "bone": "root", "attachment": "p"}}]}}"#,
        skin("body", &["a", "b"], 1),
        skin("hat", &["b"], 2),
    );
    std::fs::write(folder.path().join("doll.json"), text).unwrap();
    let mut game = Game::server(folder.path());
    let rig = game.show("doll.json", Skins::new(["body", "hat"]));
    let shown =
        |game: &Game| ["a", "b"].map(|slot| game.posed(rig).vertices(slot).first().map(|at| at.x));
    assert_eq!(shown(&game), [Some(1.0), Some(2.0)]);

    *game.edit(rig) = Skins::new(["hat", "body"]);
    game.edit::<Animator>(rig).show("a", None);
    game.step(0.0);
    assert_eq!(shown(&game), [None, Some(1.0)]);
}

#[test]
fn a_wrong_name_is_told_once_and_changes_nothing() {
    let (mut game, rig, _folder) = arm(Animator::playing("far"));
    *game.edit(rig) = Skins::new(["gold"]);
    game.edit::<Animator>(rig).play("slid").show("hat", None);
    game.edit::<Steering>(rig).set("hnad", Steer::Turn(5.0));
    (0..3).for_each(|_| game.step(0.1));
    assert_eq!(
        game.codes(),
        [
            "unknown-skin",
            "unknown-animation",
            "unknown-slot",
            "unknown-bone"
        ]
    );
    assert!(
        game.heard().errors[1]
            .message
            .contains(r#"did you mean "slide""#)
    );
    assert_eq!(game.place(rig, "hand").x, 210.0);
}
