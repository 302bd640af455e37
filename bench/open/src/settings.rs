//! `rigfarm.toml`: how the rigs of a project are dressed and drawn, and how much may change.

use std::path::{Path, PathBuf};

use rigfarm_files::{did_you_mean, read_text};
use rigfarm_render::{MAX_FRAME_SIDE, Rgba, View, premultiply};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::pattern::Pattern;

/// Frames a second, where nothing says otherwise.
pub const USUAL_FPS: f64 = 12.0;
/// Pixels on a frame's longer side, likewise.
pub const USUAL_SIZE: u32 = 256;
const SIZES: std::ops::RangeInclusive<u32> = 16..=MAX_FRAME_SIDE;
const RATES: std::ops::RangeInclusive<f64> = 0.001..=1000.0;

/// A value, or a list of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "the value is not of the right type; see `rigfarm regress --help`"
)]
enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> OneOrMany<T> {
    fn all(&self) -> &[T] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

/// How much may change and still pass. With neither limit, nothing may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tolerance {
    /// The mean error of the worst frame, 0 to 255. Without it, only movement is tolerated.
    pub mae: Option<f64>,
    /// How far any slot may move, in pixels.
    pub drift: Option<f64>,
}

/// The settings for all rigs, or in a `[[rig]]` table for those that `match` chooses. Later tables win.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct SettingsFile {
    /// In a `[[rig]]` table: a pattern for the paths of the rigs that it is for.
    #[serde(rename = "match")]
    matching: Option<String>,
    /// Patterns for the paths of rigs to leave out. In `regress`, one that names no rig may name skins or animations.
    exclude: Option<OneOrMany<String>>,
    /// Frames a second. Default: 12.
    fps: Option<OneOrMany<f64>>,
    /// Pixels on the frame's longer side. Default: 256.
    size: Option<OneOrMany<u32>>,
    /// The skins to draw, with several at once as `a+b`. Default: `default` and each other skin.
    skins: Option<OneOrMany<String>>,
    /// Draw only the first so many skins of a rig, `default` apart.
    max_skins: Option<usize>,
    /// Where 3D models are seen from: `front`, `back`, `left`, `right`, `top`, `three-quarter` or `YAW:PITCH`. Default:
    /// `front`, and `three-quarter` in a folder's index.
    views: Option<OneOrMany<String>>,
    /// The glTF model that a file's animations play on, as a path from that file's folder. Default: for a file that has
    /// no mesh, the nearest that has its joints.
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<PathBuf>,
    /// The scene of a glTF model, by name or index. Default: the file's own choice.
    #[serde(skip_serializing_if = "Option::is_none")]
    scene: Option<String>,
    /// Sequences to draw as well as the animations, such as `walk:2s,run`.
    transitions: Option<OneOrMany<String>>,
    /// Seconds of crossfade in a transition. Default: 0.2.
    mix: Option<f64>,
    /// Atlases or folders of loose images, as paths from the skeleton's folder. Default: the nearest with its regions.
    atlas: Option<OneOrMany<PathBuf>>,
    /// `transparent`, `white`, `black`, or `RRGGBB` in hex. Default: `e8e8e8`.
    #[serde(skip_serializing_if = "Option::is_none")]
    background: Option<String>,
    /// Whether pages are premultiplied, whatever the atlas says.
    pma: Option<bool>,
    /// How much may change and still pass.
    tolerance: Option<Tolerance>,
    /// Settings for some of the rigs.
    #[serde(default)]
    rig: Vec<SettingsFile>,
}

/// The settings of one rig.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Frames a second; never empty.
    pub rates: Vec<f64>,
    /// Pixels on the frame's longer side; never empty.
    pub sizes: Vec<u32>,
    /// The skins, if they are listed.
    pub skins: Option<Vec<String>>,
    /// How many skins to draw, `default` apart.
    pub max_skins: usize,
    /// Where a 3D model is seen from; empty if that is left to the command.
    pub views: Vec<View>,
    /// The model that its animations play on, as a path from its folder.
    pub body: Option<PathBuf>,
    /// A glTF model's scene, by name or index.
    pub scene: Option<String>,
    /// Sequences to draw as well as the animations.
    pub transitions: Vec<String>,
    /// Seconds of crossfade in a transition.
    pub mix: f64,
    /// As paths from the skeleton's folder; none if its art is to be looked for.
    pub atlases: Vec<PathBuf>,
    /// Whether pages are premultiplied, whatever the atlas says.
    pub pma: Option<bool>,
    /// Premultiplied. Every command that draws frames draws them on this.
    pub background: Option<Rgba>,
    /// How much may change and still pass.
    pub tolerance: Tolerance,
}

impl SettingsFile {
    /// The error says what is wrong, in words.
    pub(crate) fn read(path: &Path) -> Result<Self, String> {
        Self::parse(&read_text(path).map_err(|error| error.to_string())?)
    }

    fn parse(text: &str) -> Result<Self, String> {
        let config: Self = toml::from_str(text).map_err(|error: toml::de::Error| {
            // The message quotes the unknown key, and then the known ones.
            let mut quoted = error.message().split('`').skip(1).step_by(2);
            let wanted = quoted
                .next()
                .filter(|_| error.message().starts_with("unknown field"));
            format!(
                "{}{}",
                error.to_string().trim_end(),
                wanted.map_or(String::new(), |key| did_you_mean(key, quoted))
            )
        })?;
        if config.matching.is_some() {
            return Err("`match` belongs in a [[rig]] table".into());
        }
        config.validate()?;
        for (at, table) in config.rig.iter().enumerate() {
            let shape = match (&table.matching, &table.exclude, &table.rig[..]) {
                (None, ..) => Err("it needs a `match`, such as match = \"hero*\"".into()),
                (_, None, []) => table.validate(),
                _ => Err(
                    "`exclude` and `rig` belong at the top of the file, before any table".into(),
                ),
            };
            shape.map_err(|problem| format!("[[rig]] table {}: {problem}", at + 1))?;
        }
        Ok(config)
    }

    fn validate(&self) -> Result<(), String> {
        let empty = [
            ("fps", is_empty(&self.fps)),
            ("size", is_empty(&self.size)),
            ("skins", is_empty(&self.skins)),
        ];
        if let Some((key, _)) = empty
            .into_iter()
            .chain([("views", is_empty(&self.views))])
            .find(|&(_, empty)| empty)
        {
            return Err(format!(
                "`{key}` is an empty list, so nothing would be drawn"
            ));
        }
        if let Some(fps) = listed(&self.fps).iter().find(|fps| !RATES.contains(fps)) {
            return Err(format!(
                "`fps` is {fps}; it must be {} to {}",
                RATES.start(),
                RATES.end()
            ));
        }
        if let Some(size) = listed(&self.size).iter().find(|size| !SIZES.contains(size)) {
            return Err(format!(
                "`size` is {size}; it must be {} to {}",
                SIZES.start(),
                SIZES.end()
            ));
        }
        for view in listed(&self.views) {
            view.parse::<View>()
                .map_err(|problem| format!("`views` has {view:?}; {problem}"))?;
        }
        if let Some(colour) = &self.background {
            parse_background(colour)
                .map_err(|problem| format!("`background` is {colour:?}; {problem}"))?;
        }
        let Tolerance { mae, drift } = self.tolerance.unwrap_or_default();
        for (key, value) in [
            ("mix", self.mix),
            ("tolerance.mae", mae),
            ("tolerance.drift", drift),
        ] {
            if let Some(value) = value.filter(|value| !(value.is_finite() && *value >= 0.0)) {
                return Err(format!("`{key}` is {value}; it must be 0 or more"));
            }
        }
        Ok(())
    }

    /// Lays the command line's settings over those for all rigs.
    pub fn overridden(
        self,
        fps: Option<f64>,
        size: Option<u32>,
        max_skins: Option<usize>,
    ) -> Result<Self, String> {
        let fps = fps.map(OneOrMany::One).or(self.fps);
        let size = size.map(OneOrMany::One).or(self.size);
        let config = Self {
            fps,
            size,
            max_skins: max_skins.or(self.max_skins),
            ..self
        };
        config.validate().map(|()| config)
    }

    /// Whether the rig with this path from the top of the project is left out.
    pub fn excludes(&self, name: &str) -> bool {
        listed(&self.exclude)
            .iter()
            .any(|text| Pattern::new(text).matches(name))
    }

    /// The patterns of `exclude`.
    pub(crate) fn exclusions(&self) -> Vec<Pattern> {
        listed(&self.exclude)
            .iter()
            .map(|text| Pattern::new(text))
            .collect()
    }

    /// A sentence for each table that is for none of these rigs, and for each key that none of its rigs takes. A rig
    /// is its path from the top of the project, and whether it is a glTF model.
    pub(crate) fn idle(&self, rigs: &[(String, bool)]) -> Vec<String> {
        let mut faults = Vec::new();
        for layer in [self].into_iter().chain(&self.rig) {
            let text = layer.matching.as_deref();
            let pattern = Pattern::new(text.unwrap_or("*"));
            let chosen = rigs.iter().filter(|(name, _)| pattern.matches(name));
            let kinds = Vec::from_iter(chosen.map(|(_, is_model)| *is_model));
            let place = text.map_or("the top level".into(), |text| {
                format!("the [[rig]] table for {text:?}")
            });
            if kinds.is_empty() {
                faults.extend(text.map(|_| format!("{place} matches no rig")));
                continue;
            }
            for key in layer.spine_keys().filter(|_| !kinds.contains(&false)) {
                faults.push(format!(
                    "`{key}` in {place} is for Spine skeletons, and its rigs are all glTF models"
                ));
            }
            for key in layer.gltf_keys().filter(|_| !kinds.contains(&true)) {
                faults.push(format!(
                    "`{key}` in {place} is for glTF models, and its rigs are all Spine skeletons"
                ));
            }
        }
        faults
    }

    /// The keys that are set, and that ask for something which only a glTF model has.
    fn gltf_keys(&self) -> impl Iterator<Item = &'static str> {
        let mut views = listed(&self.views).iter();
        let keys = [
            ("views", views.any(|view| view.parse() != Ok(View::FRONT))),
            ("body", self.body.is_some()),
            ("scene", self.scene.is_some()),
        ];
        keys.into_iter()
            .filter_map(|(key, is_set)| is_set.then_some(key))
    }

    /// The keys that are set, and that ask for something which only a Spine skeleton has.
    fn spine_keys(&self) -> impl Iterator<Item = &'static str> {
        let keys = [
            (
                "skins",
                listed(&self.skins).iter().any(|skin| skin != "default"),
            ),
            ("transitions", !listed(&self.transitions).is_empty()),
            ("atlas", !listed(&self.atlas).is_empty()),
            ("pma", self.pma.is_some()),
        ];
        keys.into_iter()
            .filter_map(|(key, is_set)| is_set.then_some(key))
    }

    /// The settings of the rig with this path from the top of the project.
    pub fn for_rig(&self, name: &str) -> Settings {
        let applies = |table: &&Self| {
            table
                .matching
                .as_ref()
                .is_some_and(|text| Pattern::new(text).matches(name))
        };
        let layers: Vec<&Self> = self
            .rig
            .iter()
            .rev()
            .filter(applies)
            .chain([self])
            .collect();
        let views = distinct(&layers, |one| &one.views).unwrap_or_default();
        let views = without_repeats(views.iter().filter_map(|view| view.parse().ok()));
        Settings {
            rates: distinct(&layers, |one| &one.fps).unwrap_or(vec![USUAL_FPS]),
            sizes: distinct(&layers, |one| &one.size).unwrap_or(vec![USUAL_SIZE]),
            skins: distinct(&layers, |one| &one.skins),
            max_skins: layers
                .iter()
                .find_map(|one| one.max_skins)
                .unwrap_or(usize::MAX),
            views,
            body: layers.iter().find_map(|one| one.body.clone()),
            scene: layers.iter().find_map(|one| one.scene.clone()),
            transitions: distinct(&layers, |one| &one.transitions).unwrap_or_default(),
            mix: layers.iter().find_map(|one| one.mix).unwrap_or(0.2),
            atlases: distinct(&layers, |one| &one.atlas).unwrap_or_default(),
            background: layers
                .iter()
                .find_map(|one| parse_background(one.background.as_ref()?).ok()),
            pma: layers.iter().find_map(|one| one.pma),
            tolerance: layers
                .iter()
                .find_map(|one| one.tolerance)
                .unwrap_or_default(),
        }
    }
}

/// Reads a background as a user writes it, and gives a premultiplied colour.
pub fn parse_background(text: &str) -> Result<Rgba, String> {
    let lower = text.to_ascii_lowercase();
    let hex = match lower.as_str() {
        "transparent" | "none" => "00000000",
        "white" => "fff",
        "black" => "000",
        other => other.strip_prefix('#').unwrap_or(other),
    };
    let digits: Option<Vec<u8>> = hex
        .chars()
        .map(|digit| digit.to_digit(16).map(|value| value as u8))
        .collect();
    let bytes: Vec<u8> = match digits.as_deref() {
        Some(short @ [_, _, _]) => short.iter().map(|digit| digit * 17).collect(),
        Some(long) if long.len() % 2 == 0 => {
            long.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect()
        }
        _ => Vec::new(),
    };
    match bytes[..] {
        [red, green, blue] => Ok([red, green, blue, 255]),
        [red, green, blue, alpha] => Ok(premultiply([red, green, blue, alpha])),
        _ => Err("expected transparent, white, black, or RGB, RRGGBB or RRGGBBAA in hex".into()),
    }
}

fn listed<T>(value: &Option<OneOrMany<T>>) -> &[T] {
    value.as_ref().map_or(&[], OneOrMany::all)
}

fn is_empty<T>(value: &Option<OneOrMany<T>>) -> bool {
    value.is_some() && listed(value).is_empty()
}

/// The first layer's list that is set.
fn distinct<T: Clone + PartialEq>(
    layers: &[&SettingsFile],
    field: impl Fn(&SettingsFile) -> &Option<OneOrMany<T>>,
) -> Option<Vec<T>> {
    layers
        .iter()
        .find_map(|layer| field(layer).as_ref())
        .map(|list| without_repeats(list.all().iter().cloned()))
}

fn without_repeats<T: PartialEq>(values: impl Iterator<Item = T>) -> Vec<T> {
    values.fold(Vec::new(), |mut kept, value| {
        kept.extend((!kept.contains(&value)).then_some(value));
        kept
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_tables_win_key_by_key() {
        let text = "fps = 24\nsize = [64, 128, 64]\n[[rig]]\nmatch = 'cast'\nfps = [6, 7.5]\nmix = 1\n\
                    [[rig]]\nmatch = 'hero*'\nmix = 0.5\ntolerance.mae = 2";
        let config = SettingsFile::parse(text).unwrap();
        let hero = config.for_rig("cast/hero.json");
        let prop = config.for_rig("props/box.glb");
        assert_eq!(
            (hero.rates, hero.sizes, hero.mix),
            (vec![6.0, 7.5], vec![64, 128], 0.5)
        );
        assert_eq!(
            (hero.tolerance.mae, prop.tolerance.mae, prop.rates),
            (Some(2.0), None, vec![24.0])
        );
    }

    #[test]
    fn each_refusal_names_its_cause() {
        for (text, expected) in [
            ("\nskns = ['a']", "did you mean \"skins\""),
            ("\nskns = ['a']", "line 2"),
            ("fps = 'fast'", "line 1"),
            ("fps = 0", "`fps` is 0"),
            ("fps = nan", "`fps` is NaN"),
            ("size = [256, 9000]", "16 to 8192"),
            ("skins = []", "nothing would be drawn"),
            ("views = 'port'", "YAW:PITCH"),
            ("background = 'mauve'", "RRGGBB"),
            ("tolerance.drift = -1", "0 or more"),
            ("match = 'a'", "[[rig]]"),
            ("[[rig]]\nfps = 1", "table 1: it needs a `match`"),
            ("[[rig]]\nmatch = 'a'\nexclude = 'b'", "top of the file"),
        ] {
            let problem = SettingsFile::parse(text).unwrap_err();
            assert!(problem.contains(expected), "{problem}");
        }
    }
}
