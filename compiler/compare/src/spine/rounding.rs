//! What a JSON export and a binary one of the same project may differ by.
//!
//! A binary file holds the editor's `f32`s, and JSON holds them to a few decimals. Each slack is half of the last
//! decimal that the editor writes, in any version from 3.8 to 4.3. Two files of one format have no slack.

use rigfarm_spine::Format;

use crate::number::{Gauge, Meaning};

#[derive(Clone, Copy)]
pub struct Rounding {
    /// Lengths and angles, and the numbers of events.
    pub length: Gauge,
    pub scale: Gauge,
    /// Mixes, and other factors about 1.
    pub factor: Gauge,
    /// UVs and weights.
    pub fraction: Gauge,
    /// Both formats hold 8 bits a channel.
    pub color: Gauge,
    /// Of a key, in seconds.
    pub time: f32,
    /// Of a Bezier handle's time, in seconds.
    pub handle_time: f32,
    /// Of its value, and of 3.8's handles as fractions of their span.
    pub handle_value: f32,
}

impl Rounding {
    pub fn between(old: Format, new: Format) -> Self {
        let decimals = |count: u32| {
            if old == new {
                0.0
            } else {
                0.5 / 10_u32.pow(count) as f32
            }
        };
        Self {
            length: Gauge::within(decimals(2)),
            scale: Gauge::within(decimals(3)).meaning(Meaning::Scale),
            factor: Gauge::within(decimals(3)),
            fraction: Gauge::within(decimals(5)),
            color: Gauge::within(decimals(5)).meaning(Meaning::Alpha(3)),
            time: decimals(4),
            handle_time: decimals(3),
            handle_value: decimals(2),
        }
    }
}
