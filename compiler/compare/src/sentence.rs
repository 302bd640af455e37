//! A change in words.

use std::fmt::{self, Display, Formatter};

use serde_json::Value;

use crate::{Action, Change, Kind, Object, Share};

/// Characters of a value from which it is cut short. JSON holds it whole.
const LONGEST_VALUE: usize = 120;

impl Display for Kind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rig => "rig",
            Self::Animation => "animation",
            Self::Bone => "bone",
            Self::Slot => "slot",
            Self::IkConstraint => "IK constraint",
            Self::TransformConstraint => "transform constraint",
            Self::PathConstraint => "path constraint",
            Self::PhysicsConstraint => "physics constraint",
            Self::Slider => "slider",
            Self::Skin => "skin",
            Self::Attachment => "attachment",
            Self::Box => "box",
            Self::Point => "point",
            Self::Event => "event",
            Self::Region => "region",
            Self::Scene => "scene",
            Self::Node => "node",
            Self::Mesh => "mesh",
            Self::Morph => "morph",
            Self::Joint => "joint",
            Self::Material => "material",
            Self::Image => "image",
            Self::Camera => "camera",
        })
    }
}

impl Display for Object {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self {
            kind,
            name,
            slot,
            skin,
            mesh,
        } = self;
        if *kind == Kind::Rig {
            return f.write_str("the rig");
        }
        write!(f, "{kind} {name:?}")?;
        if let Some(slot) = slot {
            write!(f, " of slot {slot:?}")?;
        }
        if let Some(mesh) = mesh {
            write!(f, " of mesh {mesh:?}")?;
        }
        match skin {
            Some(skin) if skin != "default" => write!(f, " in skin {skin:?}"),
            _ => Ok(()),
        }
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let object = &self.object;
        let verb = if self.action == Action::Added {
            "added"
        } else {
            "removed"
        };
        let Some(property) = &self.property else {
            return write!(f, "{object} was {verb}");
        };
        // A property may be named by the user, as an extra is.
        let property = property.replace(char::is_control, " ");
        let only_value = if self.old.is_null() {
            &self.new
        } else {
            &self.old
        };
        match (self.action, self.place.time, &self.share) {
            (Action::Renamed, ..) => {
                return write!(f, "{} {} was renamed {}", object.kind, self.old, self.new);
            }
            (Action::Changed, Some(_), _) => {
                write!(f, "{object}: {property} {}", self.key_words())?
            }
            (Action::Changed, None, Some(_)) => {
                let values = arrow(&self.old["value"], &self.new["value"]);
                write!(
                    f,
                    "{object}: {property} at {}: {values}",
                    words(&self.new["at"])
                )?;
            }
            (Action::Changed, None, None) => {
                write!(f, "{object}: {property} {}", arrow(&self.old, &self.new))?
            }
            (_, Some(_), _) => write!(
                f,
                "{object}: {property} track was {verb}, with {}",
                key(only_value)
            )?,
            _ => write!(f, "{object}: {property} {} was {verb}", words(only_value))?,
        }
        match &self.place.animation {
            Some(animation) if object.kind != Kind::Animation => write!(f, " in {animation:?}")?,
            None if matches!(object.kind, Kind::Bone | Kind::Slot | Kind::Node) => {
                f.write_str(" in the setup pose")?
            }
            _ => {}
        }
        match &self.share {
            Some(Share { of: 0 | 1, .. }) | None => Ok(()),
            Some(Share { of, unit, .. }) if self.action != Action::Changed => {
                write!(f, " ({of} {unit})")
            }
            Some(Share {
                differing,
                of,
                unit,
            }) => write!(f, " ({differing} of {of} {unit})"),
        }
    }
}

impl Change {
    /// What happened to the key that differs most.
    fn key_words(&self) -> String {
        let Self { old, new, .. } = self;
        if old.is_null() {
            return format!("gained a key, {}", key(new));
        }
        if new.is_null() {
            return format!("lost a key, {}", key(old));
        }
        let time = words(&new["time"]);
        let differs = |field: &&str| old[field] != new[field];
        match ["time", "flags", "value", "curve"]
            .into_iter()
            .find(differs)
        {
            Some("time") if !differs(&"value") => format!("key {} moved to {time} s", key(old)),
            Some("time") => format!("key {} became {}", key(old), key(new)),
            Some("value") => format!(
                "{}{} at {time} s",
                element(new),
                arrow(&old["value"], &new["value"])
            ),
            Some(field) => format!("{field} {} at {time} s", arrow(&old[field], &new[field])),
            None => format!("curve changed at {time} s"),
        }
    }
}

fn key(key: &Value) -> String {
    format!(
        "{}{} at {} s",
        element(key),
        words(&key["value"]),
        words(&key["time"])
    )
}

/// Which vertex or morph of a wide key is meant.
fn element(key: &Value) -> String {
    key.get("at")
        .map_or_else(String::new, |at| format!("[{at}] "))
}

fn arrow(old: &Value, new: &Value) -> String {
    format!("{} → {}", words(old), words(new))
}

fn words(value: &Value) -> String {
    let text = match value {
        Value::Null => "none".to_owned(),
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(words).collect::<Vec<_>>().join(", ")
        ),
        Value::Object(fields) => {
            let field = |(name, value): (&String, &Value)| {
                format!("{} {}", name.escape_debug(), words(value))
            };
            format!(
                "({})",
                fields.iter().map(field).collect::<Vec<_>>().join(", ")
            )
        }
        _ => value.to_string(),
    };
    match text.char_indices().nth(LONGEST_VALUE) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}
