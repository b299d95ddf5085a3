//! Typed lookups. Each gives `None` where the game would fall back to a default.

use crate::{Node, Value};

/// Reads a number. Commas before the point are skipped, so `0,75` is 75. `NaN`, `Infinity` and `-Infinity` are numbers.
pub fn parse_number(text: &str) -> Option<f64> {
    let text = text.trim_end_matches('\0').trim_ascii();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return matches!(text, "NaN" | "Infinity" | "-Infinity").then(|| text.parse().ok())?;
    }
    let (whole, rest) = text.split_at(text.find(['.', 'e', 'E']).unwrap_or(text.len()));
    let number: f64 = if whole.contains(',') { (whole.replace(',', "") + rest).parse() } else { text.parse() }.ok()?;
    // Adding zero turns -0 into 0.
    number.is_finite().then_some(number + 0.0)
}

/// Reads `true` or `false` in any letter case, or exactly one of `y t 1` and `n f 0`.
pub fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "y" | "t" | "1" => Some(true),
        "n" | "f" | "0" => Some(false),
        _ => text.trim().to_ascii_lowercase().parse().ok(),
    }
}

/// Reads 32 hex digits, or the dashed form, bare or inside `{}` or `()`. The bytes are in the order written.
pub fn parse_guid(text: &str) -> Option<[u8; 16]> {
    let text = text.trim();
    let dashed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).filter(|inner| inner.len() == 36);
    let guid = uuid::Uuid::try_parse(dashed.unwrap_or(text)).ok()?;
    (!text.starts_with("urn")).then(|| guid.into_bytes())
}

/// Reads red, green and blue from six hex digits after an optional `#`, with no padding.
pub fn parse_color(text: &str) -> Option<[u8; 3]> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    if digits.len() != 6 || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    let [_, rgb @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(rgb)
}

fn parse_float(text: &str) -> Option<f32> {
    let wide = parse_number(text)?;
    let narrow = wide as f32;
    (narrow.is_finite() == wide.is_finite()).then_some(narrow + 0.0)
}

impl Node<'_> {
    /// As a 32-bit float, by [`parse_number`]. A number too large for one gives `None`.
    pub fn number(&self) -> Option<f32> {
        parse_float(self.text()?)
    }

    /// As a whole number that fits `T`. `4.0` is whole; nothing is rounded or clamped.
    pub fn integer<T: TryFrom<i64>>(&self) -> Option<T> {
        // Beyond 2^53 a float no longer holds every whole number.
        let number = parse_number(self.text()?).filter(|n| n.fract() == 0.0 && n.abs() < (1u64 << 53) as f64)?;
        T::try_from(number as i64).ok()
    }

    /// As a bool, by [`parse_bool`].
    pub fn bool(&self) -> Option<bool> {
        parse_bool(self.text()?)
    }

    /// As a GUID, by [`parse_guid`].
    pub fn guid(&self) -> Option<[u8; 16]> {
        parse_guid(self.text()?)
    }

    /// As a vector: `1, 2, 3`, `(1, 2, 3)`, or a dictionary of `X`, `Y` and `Z` in which a bad or absent part is 0.
    pub fn vector(&self) -> Option<[f32; 3]> {
        if let Value::Dict(dict) = &self.value {
            return Some(["X", "Y", "Z"].map(|axis| dict.get(axis).and_then(Node::number).unwrap_or(0.0)));
        }
        let text = self.text()?;
        let inner = match text.split_once('(') {
            Some((_, rest)) => rest.split_once(')')?.0,
            None => text,
        };
        let mut parts = inner.splitn(3, ',').map(parse_float);
        Some([parts.next()??, parts.next()??, parts.next()??])
    }

    /// As a colour, by [`parse_color`], or a dictionary of `R`, `G` and `B` in which a bad or absent part is 0.
    pub fn color(&self) -> Option<[u8; 3]> {
        if let Value::Dict(dict) = &self.value {
            return Some(["R", "G", "B"].map(|part| dict.get(part).and_then(Node::integer).unwrap_or(0)));
        }
        parse_color(self.text()?)
    }
}
