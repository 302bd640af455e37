use std::sync::Arc;

use rigfarm_runtime::{Cue, Mixer, Player, Playlist, Rig, Skeleton, SkinSet};
use rigfarm_spine::BoneId;

use crate::{assert_near, rig, skeleton, world};

/// One bone that each animation holds at an x of its own, for a second.
fn dot() -> Arc<Rig> {
    let at = |x: i32| {
        format!(r#""bones":{{"a":{{"translatex":[{{"value":{x}}},{{"time":1,"value":{x}}}]}}}}"#)
    };
    let events = r#""events":[{"name":"e","int":1},{"time":0.5,"name":"e","int":2},{"time":1,"name":"e","int":3}]"#;
    let animations = format!(
        r#""100":{{{},{events}}},"200":{{{}}},"a,b:c":{{{}}}"#,
        at(100),
        at(200),
        at(400)
    );
    rig(
        "4.3",
        &format!(r#""bones":[{{"name":"a"}}],"events":{{"e":{{}}}},"animations":{{{animations}}}"#),
    )
}

struct Desk {
    rig: Arc<Rig>,
    skeleton: Skeleton,
    mixer: Mixer,
}

impl Desk {
    fn playing(name: &str) -> Self {
        let rig = dot();
        let mut desk = Self {
            skeleton: skeleton(&rig),
            mixer: Mixer::default(),
            rig,
        };
        desk.mixer.play(
            0,
            Cue {
                looping: true,
                ..desk.cue(name, 0.0)
            },
        );
        desk
    }

    fn cue(&self, name: &str, fade: f64) -> Cue {
        Cue {
            fade,
            ..Cue::new(self.rig.animation(name).ok())
        }
    }

    /// The bone's x after some more time.
    fn after(&mut self, seconds: f64) -> f64 {
        self.mixer.advance(&self.rig, seconds);
        self.mixer.apply(&mut self.skeleton);
        self.skeleton.local(BoneId(0)).x
    }

    fn events_after(&mut self, seconds: f64) -> Vec<i64> {
        self.after(seconds);
        self.mixer
            .events()
            .iter()
            .map(|&fired| self.rig.event(fired).value.payload.int)
            .collect()
    }
}

#[test]
fn an_interrupted_crossfade_neither_jumps_nor_dips_towards_setup() {
    let mut desk = Desk::playing("100");
    desk.mixer.play(0, desk.cue("200", 1.0));
    assert_eq!(desk.after(0.5), 150.0);
    desk.mixer.play(0, desk.cue("a,b:c", 1.0));
    // The first fade goes on to 175 beneath the second, which has come a quarter of the way to 400.
    assert_near(
        &[
            desk.after(0.0),
            desk.after(0.25),
            desk.after(1.0),
            desk.after(1.0),
        ],
        &[150.0, 231.25, 400.0, 400.0],
    );
}

#[test]
fn an_upper_track_replaces_or_adds_by_its_weight_and_fades_away() {
    let mut desk = Desk::playing("100");
    desk.mixer.play(
        1,
        Cue {
            weight: 0.25,
            ..desk.cue("200", 0.0)
        },
    );
    assert_eq!(desk.after(0.1), 125.0);
    desk.mixer.play(
        1,
        Cue {
            additive: true,
            ..desk.cue("200", 0.0)
        },
    );
    desk.mixer.set_weight(1, 0.5);
    assert_eq!(desk.after(0.1), 200.0);
    desk.mixer.play(1, desk.cue("nothing", 1.0));
    assert_near(&[desk.after(0.5), desk.after(0.5)], &[150.0, 100.0]);
}

#[test]
fn each_event_fires_once_a_loop_and_a_seek_fires_none() {
    let mut desk = Desk::playing("100");
    assert_eq!(
        [0.0, 0.25, 0.25, 0.75].map(|seconds| desk.events_after(seconds)),
        [vec![1], vec![], vec![2], vec![3, 1]]
    );
    desk.mixer.seek(&desk.rig, 0, 0.75);
    assert!(desk.events_after(0.125).is_empty());
}

#[test]
fn a_loop_ends_each_time_round_and_a_single_play_once() {
    let mut desk = Desk::playing("100");
    let mut ends_after = |seconds| {
        desk.after(seconds);
        desk.mixer.ends().len()
    };
    assert_eq!(
        [0.0, 0.75, 0.25, 0.0, 1.5].map(&mut ends_after),
        [0, 0, 1, 0, 1]
    );

    let once = desk.cue("200", 0.0);
    desk.mixer.play(0, once);
    desk.after(1.25);
    assert_eq!(desk.mixer.ends(), [(0, once.animation.unwrap())]);
    assert_eq!(desk.mixer.now(&desk.rig, 0), Some((once, 1.0)));
    desk.after(1.0);
    assert!(desk.mixer.ends().is_empty());
}

#[test]
fn a_mixer_goes_on_by_name_in_another_rig() {
    let mut desk = Desk::playing("200");
    desk.mixer.play(1, desk.cue("100", 0.0));
    desk.after(0.25);
    let slide = r#"{"bones":{"a":{"translatex":[{},{"time":1,"value":8}]}}}"#;
    let new = rig(
        "4.3",
        &format!(r#""bones":[{{"name":"a"}}],"animations":{{"200":{slide}}}"#),
    );
    desk.mixer.carry_over(&desk.rig, &new);
    desk.skeleton = skeleton(&new);
    desk.rig = new;
    assert_eq!(desk.after(0.25), 4.0);
}

#[test]
fn a_play_list_is_timed_by_its_steps_and_its_names_may_hold_punctuation() {
    let rig = dot();
    let takes = |play: &str| {
        Playlist {
            play: Some(play.into()),
            mix: 0.5,
            overlays: Vec::new(),
        }
        .takes(&rig)
    };
    let take = takes("100:2s,a,b:c:50%").unwrap().remove(0);
    assert_eq!(
        (
            take.duration,
            take.tracks[0].len(),
            take.tracks[0][1].0.weight
        ),
        (2.5, 2, 0.5)
    );
    let mut player = Player::new(&SkinSet::new(&rig, &[]), Some(&take), 4.0, 0.0);
    let xs = [(); 11].map(|()| {
        player.next_frame();
        world(player.skeleton(), "a")[4]
    });
    assert_eq!((xs[0], xs[6], xs[10]), (100.0, 100.0, 200.0));
    assert!(
        takes("100,20O")
            .unwrap_err()
            .to_string()
            .contains(r#"did you mean "200""#)
    );
    assert_eq!(takes("100:fast").unwrap_err().code(), "bad-play-list");
}
