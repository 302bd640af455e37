use std::sync::atomic::AtomicUsize;

use super::*;
use crate::Oracle;
use crate::self_test::{SceneSpec, thorough};

/// A trial warms a card up before it times it.
const TRIAL_CALLS: usize = 1 + trial::TIMED_CALLS;

/// A card that draws as the oracle does, after a pause, until its trouble starts.
struct Stand {
    pause: Duration,
    sound_calls: usize,
    trouble: fn() -> RenderError,
    calls: AtomicUsize,
}

impl Stand {
    fn answer<T>(&self, right: Result<T, RenderError>) -> Result<T, RenderError> {
        std::thread::sleep(self.pause);
        match self.calls.fetch_add(1, Ordering::Relaxed) < self.sound_calls {
            true => right,
            false => Err((self.trouble)()),
        }
    }
}

impl Backend for Stand {
    fn info(&self) -> BackendInfo {
        BackendInfo {
            waiting_callers: 64,
            ..BackendInfo::on_host("gpu", "Stand")
        }
    }

    fn draw(&self, frames: &[Frame]) -> Result<Vec<Image>, RenderError> {
        self.answer(Oracle.draw(frames))
    }

    fn score(&self, jobs: &[ScoreJob<'_>]) -> Result<Vec<Score>, RenderError> {
        self.answer(Oracle.score(jobs))
    }

    fn stats(&self, _: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError> {
        panic!("steps stay on the CPU")
    }

    fn probe(&self, _: &[Probe]) -> Result<Vec<ProbeSums>, RenderError> {
        panic!("steps stay on the CPU")
    }
}

fn stand(sound_calls: usize, trouble: fn() -> RenderError) -> Stand {
    Stand {
        pause: Duration::ZERO,
        sound_calls,
        trouble,
        calls: AtomicUsize::new(0),
    }
}

fn lost() -> RenderError {
    RenderError::Device("it was lost".into())
}

/// Also gives the card and the warnings.
fn team(start: Start, card: Stand) -> (Team, Arc<Stand>, Arc<Mutex<Vec<String>>>) {
    let card = Arc::new(card);
    let warnings = Arc::new(Mutex::new(Vec::new()));
    let opened = card.clone();
    let said = warnings.clone();
    let team = Team::new(
        start,
        Box::new(move || vec![opened.clone()]),
        Arc::new(move |text| locked(&said).push(text.to_owned())),
    );
    (team, card, warnings)
}

#[test]
fn a_card_that_was_asked_for_shares_the_frames_and_each_is_counted_once() {
    let (team, _, warnings) = team(Start::Asked, stand(usize::MAX, lost));
    let frames = SceneSpec::default().frames().unwrap();
    assert_eq!(team.draw(&frames).unwrap(), Oracle.draw(&frames).unwrap());
    let on_card = team.roster.cards()[0].frames();
    assert!(on_card > 0 && on_card + team.frames.load(Ordering::Relaxed) == 3);
    assert!(team.shares()[1].starts_with(&format!("gpu: Stand, {on_card} frames")));
    assert_eq!(team.info().name, "auto");
    thorough(&team, [SceneSpec::default()]).unwrap();
    assert!(locked(&warnings).is_empty());
}

#[test]
fn a_short_job_opens_no_card() {
    let (team, _, _) = team(Start::IfLong(Outlook::of(1 << 20)), stand(0, lost));
    team.draw(&SceneSpec::default().frames().unwrap()).unwrap();
    assert!(team.roster.cards.get().is_none());
    assert_eq!(team.info(), Cpu::default().info());
}

#[test]
fn a_card_that_is_slower_than_a_core_gets_nothing_after_its_trial() {
    let slow = Stand {
        pause: Duration::from_secs(1),
        ..stand(usize::MAX, lost)
    };
    let (team, card, _) = team(Start::IfLong(Outlook::long()), slow);
    let frames = vec![Frame::blank(crate::Rect::sized(4, 4), [0; 4]); 64];
    team.draw(&frames).unwrap();
    let ended = team.trials[Kernel::Draw as usize].get().unwrap();
    locked(ended.as_ref().unwrap()).recv().unwrap_err();
    let _pooled = Attendance::of(&team);
    team.draw(&frames).unwrap();
    assert_eq!(card.calls.load(Ordering::Relaxed), TRIAL_CALLS);
    assert_eq!(
        team.shares()[1],
        "gpu: Stand, 0 frames (it is worth 0.0 cores)"
    );
    assert_eq!(team.info().waiting_callers, 0);
}

#[test]
fn a_failed_card_is_dropped_and_named_once() {
    // It fails in its trial, or on the first frames that it is given.
    for sound_calls in [0, TRIAL_CALLS] {
        let (team, card, warnings) = team(Start::Asked, stand(sound_calls, lost));
        thorough(&team, [SceneSpec::default()]).unwrap();
        assert_eq!(card.calls.load(Ordering::Relaxed), sound_calls + 1);
        let warnings = locked(&warnings);
        assert!(warnings.len() == 1 && warnings[0].contains("Stand failed: it was lost"));
        assert_eq!(team.info().name, "cpu");
        assert!(team.info().device.ends_with("0 frames before it failed"));
    }
}

#[test]
fn frames_that_a_card_failed_on_are_made_again() {
    // It does the first call, which comes with its trial, and the second.
    let (team, _, warnings) = team(Start::Asked, stand(TRIAL_CALLS + 2, lost));
    let _pooled = Attendance::of(&team);
    let frame = SceneSpec::default().frames().unwrap().remove(0);
    let blank = Oracle.draw(&[frame.with_sprites(Vec::new())]).unwrap();
    let references = vec![Reference::new(&blank[0], frame.background); LEAST_FRAMES];
    let expected = Oracle.score_as_made(&references, &mut |_| Ok(frame.clone()));
    for passes in [1, 1, 2, 1] {
        let mut made = 0;
        let scores = team.score_as_made(&references, &mut |_| {
            made += 1;
            Ok(frame.clone())
        });
        assert_eq!(&scores.unwrap(), expected.as_ref().unwrap());
        assert_eq!(made, passes * LEAST_FRAMES);
    }
    assert_eq!(locked(&warnings).len(), 1);
}

#[test]
fn a_caller_stays_on_the_cpu_only_once_the_spare_ones_wait_for_the_card() {
    let (team, _, _) = team(Start::Asked, stand(usize::MAX, lost));
    let frame = Frame::blank(crate::Rect::sized(4, 4), [0; 4]);
    let blank = Oracle.draw(std::slice::from_ref(&frame)).unwrap();
    let references = vec![Reference::new(&blank[0], frame.background); LEAST_FRAMES];
    let _pooled = Attendance::of(&team);
    let mut has_room = Vec::new();
    let mut make = |_| {
        has_room.push(team.seat(Kernel::Score).is_some());
        Ok(frame.clone())
    };
    // The first call holds the trial.
    team.score_as_made(&references, &mut make).unwrap();
    team.score_as_made(&references, &mut make).unwrap();
    // No caller is spare here, so a core idles as soon as this one comes to its last frame.
    let (last, earlier) = has_room[LEAST_FRAMES..].split_last().unwrap();
    assert!(earlier.iter().all(|&has_room| has_room) && !last);
    assert!(team.seat(Kernel::Score).is_some());
}

fn search(team: &Team, steps: usize) {
    let blank = Image::filled(4, 4, [0; 4]);
    let context = crate::Context::new(Vec::new(), Vec::new(), Reference::new(&blank, [0; 4]));
    let probe = Probe::new(&context, Vec::new(), crate::Want::Gain);
    team.probe(&vec![probe; steps]).unwrap();
}

#[test]
fn a_long_job_of_searches_opens_no_card() {
    let (team, _, _) = team(Start::IfLong(Outlook::long()), stand(0, lost));
    search(&team, 1);
    team.draw(&SceneSpec::default().frames().unwrap()).unwrap();
    assert!(team.trials.iter().all(|trial| trial.get().is_none()));
}

#[test]
fn a_job_of_searches_gets_no_more_callers_than_cores() {
    let (team, _, _) = team(Start::Asked, stand(usize::MAX, lost));
    let frame = Frame::blank(crate::Rect::sized(4, 4), [0; 4]);
    team.draw(std::slice::from_ref(&frame)).unwrap();
    assert!(team.info().waiting_callers > 0);
    search(&team, 2);
    assert_eq!(team.info().waiting_callers, 0);
    team.draw(&[frame]).unwrap();
    assert!(team.info().waiting_callers > 0);
}

#[test]
fn a_card_that_is_too_small_for_one_call_is_offered_the_next() {
    let (team, card, warnings) = team(
        Start::Asked,
        stand(TRIAL_CALLS, || RenderError::OverAdapterLimit("pages")),
    );
    let frames = SceneSpec::default().frames().unwrap();
    for _ in 0..2 {
        assert_eq!(team.draw(&frames).unwrap(), Oracle.draw(&frames).unwrap());
    }
    assert_eq!(card.calls.load(Ordering::Relaxed), TRIAL_CALLS + 2);
    assert_eq!(locked(&warnings).len(), 1);
}

#[test]
fn a_bad_request_is_not_held_against_the_card() {
    let (team, _, warnings) = team(
        Start::Asked,
        stand(TRIAL_CALLS, || {
            RenderError::BadRequest("sizes differ".into())
        }),
    );
    let outcome = team.draw(&SceneSpec::default().frames().unwrap());
    assert!(matches!(outcome, Err(RenderError::BadRequest(_))));
    assert!(locked(&warnings).is_empty() && team.info().waiting_callers > 0);
}
