//! The values that a scenario file holds. Each is within its limits once it exists.

use std::fmt;
use std::str::FromStr;

use bandolier::items::{Effect, Guid, Rgb};
use bandolier::{MannequinPose, TICK, Tick};
use glam::{Vec2, Vec3};
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use crate::MAX_COORDINATE;

const MAX_SECONDS: f64 = 3600.0;
const MAX_NAME_CHARS: usize = 64;
const REACH: f64 = MAX_COORDINATE as f64;

fn within(value: f64, least: f64, most: f64, what: &str) -> Result<f64, String> {
    if (least..=most).contains(&value) {
        Ok(value)
    } else {
        Err(format!(
            "{what} must be from {least} to {most}, and this is {}",
            format!("{value:?}").trim_end_matches(".0")
        ))
    }
}

fn triple(parts: &[Number], least: f64, most: f64, what: &str) -> Result<Vec3, String> {
    let [x, y, z] = parts else { return Err(format!("expected three numbers, [x, y, z], and found {}", parts.len())) };
    let part = |part: &Number| within(part.0, least, most, what).map(|part| part as f32);
    Ok(Vec3::new(part(x)?, part(y)?, part(z)?))
}

/// Defines a value that is read as `$from` and then checked.
macro_rules! checked {
    ($(#[$doc:meta])* $name:ident($inner:ty), |$raw:ident: $from:ty| $check:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub(super) struct $name(pub(super) $inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let check = |$raw: $from| -> Result<$inner, String> { $check };
                check(<$from>::deserialize(from)?).map(Self).map_err(D::Error::custom)
            }
        }
    };
}

checked!(
    #[derive(Copy)]
    Point(Vec3),
    |parts: Vec<Number>| triple(&parts, -REACH, REACH, "a coordinate")
);

/// Where something stands, and where the file says so. Whether that is under the ground depends on other keys.
#[derive(Clone, Debug)]
pub(super) struct Footing(pub(super) Vec3, pub(super) Spanned<()>);

impl<'de> Deserialize<'de> for Footing {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let point = Spanned::<Point>::deserialize(from)?;
        Ok(Self(point.get_ref().0, Spanned::new(point.span(), ())))
    }
}

checked!(
    #[derive(Copy)]
    #[cfg_attr(not(feature = "import"), expect(dead_code, reason = "it is checked all the same"))]
    Scale(f32),
    |scale: Number| Ok(within(scale.0, 0.0001, 10_000.0, "a scale")? as f32)
);

checked!(
    #[derive(Copy)]
    Size(Vec3),
    |parts: Vec<Number>| triple(&parts, 0.001, 2.0 * REACH, "a size")
);

checked!(
    /// A unit vector along X and Z.
    #[derive(Copy)]
    Heading(Vec2),
    |point: Point| Vec2::new(point.0.x, point.0.z).try_normalize().ok_or("a direction needs an X or a Z".into())
);

checked!(
    #[derive(Copy)]
    Radius(f32),
    |radius: Number| Ok(within(radius.0, 0.001, 2.0 * REACH, "a radius")? as f32)
);

checked!(
    /// Written in degrees and held in radians.
    #[derive(Copy, Default)]
    Yaw(f32),
    |degrees: Number| Ok(within(degrees.0, -3600.0, 3600.0, "a yaw in degrees")?.to_radians() as f32)
);

checked!(
    /// Written in seconds and held as the nearest tick.
    #[derive(Copy)]
    Time(Tick),
    |seconds: Number| {
        // Whole microseconds first, so that a time halfway between two ticks always takes the later one.
        let micros = (within(seconds.0, 0.0, MAX_SECONDS, "a time in seconds")? * 1e6).round();
        Ok(Tick((micros / TICK.as_micros() as f64).round() as u64))
    }
);

checked!(
    /// A damage value or a multiplier.
    #[derive(Copy)]
    Amount(f32),
    |amount: Number| Ok(within(amount.0, 0.0, 1e6, "this number")? as f32)
);

checked!(Name(String), |name: String| match name.chars().count() {
    1..=MAX_NAME_CHARS => Ok(name),
    length => Err(format!("a name has from 1 to {MAX_NAME_CHARS} characters, and this has {length}")),
});

checked!(Bytes(Vec<u8>), |text: String| hex::decode(text.trim()).map_err(|_| "expected pairs of hex digits".into()));

checked!(
    #[derive(Copy)]
    Dye(Rgb),
    |text: String| {
        let color = hex::FromHex::from_hex(text.strip_prefix('#').unwrap_or(&text));
        color.map(Rgb).map_err(|_| "expected a colour like \"#c81e1e\"".into())
    }
);

checked!(
    #[derive(Copy)]
    EffectId(Effect),
    |word: Word| {
        let guid = || bandolier_dat::parse_guid(&word.0).map(|guid| Effect::Guid(Guid(guid)));
        word.0.parse().ok().map(Effect::Legacy).or_else(guid).ok_or("expected an effect's legacy ID or GUID".into())
    }
);

checked!(
    #[derive(Copy, Default)]
    Stance(MannequinPose),
    |word: Word| match (word.0.as_str(), word.0.parse()) {
        ("t", _) => Ok(MannequinPose::T),
        ("classic", _) => Ok(MannequinPose::CLASSIC),
        ("lie", _) => Ok(MannequinPose::LIE),
        (_, Ok(stance @ 0..=127)) => Ok(MannequinPose(stance)),
        _ => Err("a pose is `t`, `classic`, `lie` or a number from 0 to 127".into()),
    }
);

impl Stance {
    pub(super) fn pose(self, mirrored: bool) -> MannequinPose {
        if mirrored { self.0.mirrored() } else { self.0 }
    }
}

/// A whole number from `LEAST` to `MOST`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Whole<const LEAST: u32, const MOST: u32>(pub(super) u32);

pub(super) type Health = Whole<1, 1_000_000_000>;
pub(super) type Count = Whole<1, 10_000>;
pub(super) type Id = Whole<0, { u32::MAX }>;

impl<'de, const LEAST: u32, const MOST: u32> Deserialize<'de> for Whole<LEAST, MOST> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let number = within(Number::deserialize(from)?.0, LEAST.into(), MOST.into(), "this number");
        match number.map_err(D::Error::custom)? {
            whole if whole.fract() == 0.0 => Ok(Self(whole as u32)),
            other => Err(D::Error::custom(format_args!("expected a whole number, and this is {other}"))),
        }
    }
}

/// Text that `T` parses.
#[derive(Clone, Copy, Debug)]
pub(super) struct Parsed<T>(pub(super) T);

impl<'de, T: FromStr<Err: fmt::Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?.parse().map(Self).map_err(D::Error::custom)
    }
}

/// An `f64` that calls itself a number in a message.
struct Number(f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(from)? {
            toml::Value::Float(number) => Ok(Self(number)),
            toml::Value::Integer(number) => Ok(Self(number as f64)),
            other => Err(D::Error::custom(format_args!("expected a number, and found this {}", other.type_str()))),
        }
    }
}

/// Text, or a whole number as text: an item's legacy ID needs no quotes.
#[derive(Clone, Debug)]
pub(super) struct Word(pub(super) String);

impl<'de> Deserialize<'de> for Word {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(WordVisitor)
    }
}

struct WordVisitor;

impl Visitor<'_> for WordVisitor {
    type Value = Word;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name or an ID")
    }

    fn visit_str<E>(self, text: &str) -> Result<Word, E> {
        Ok(Word(text.to_owned()))
    }

    fn visit_i64<E>(self, id: i64) -> Result<Word, E> {
        Ok(Word(id.to_string()))
    }
}
