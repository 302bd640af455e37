//! End-to-end tests: they run the built `rigfarm` as a user would.

mod author;
mod draw;
mod farm;
mod inspect;
mod judge;
mod ladder;
mod lending;
mod manual;
mod outputs;
mod present;
mod projects;
mod run;
mod solid;
mod speed;
mod stored;
mod verdicts;
