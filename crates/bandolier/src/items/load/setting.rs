//! The value that a key ended up with.

use std::fmt;

use serde::Serialize;

/// One key of one item, after defaults and limits.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Setting {
    /// The key, in its usual spelling. One in the `Bandolier` dictionary starts with `Bandolier.`.
    pub key: &'static str,
    /// The value in effect.
    pub value: SettingValue,
    /// Whether the file leaves the key out.
    pub is_default: bool,
    /// What the key does.
    pub meaning: &'static str,
}

/// The value of a [`Setting`]. It serialises as the bare value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum SettingValue {
    /// Nothing is set.
    None,
    /// A flag or a bool.
    Bool(bool),
    /// A whole number.
    Whole(i64),
    /// Any other number.
    Number(f32),
    /// X, Y and Z.
    Vector([f32; 3]),
    /// A name, a GUID or a colour.
    Text(String),
}

impl fmt::Display for SettingValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Bool(value) => value.fmt(f),
            Self::Whole(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Vector([x, y, z]) => write!(f, "({x}, {y}, {z})"),
            Self::Text(value) => value.fmt(f),
        }
    }
}
