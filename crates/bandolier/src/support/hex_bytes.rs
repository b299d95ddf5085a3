//! Serde for byte strings: hex in text formats, plain bytes in binary ones.

use std::fmt::Display;

use hex::FromHex;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) fn serialize<S: Serializer, T: AsRef<[u8]> + Serialize>(bytes: &T, to: S) -> Result<S::Ok, S::Error> {
    if to.is_human_readable() { hex::serde::serialize(bytes, to) } else { bytes.serialize(to) }
}

pub(crate) fn deserialize<'de, D, T>(from: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: FromHex<Error: Display> + Deserialize<'de>,
{
    if from.is_human_readable() { hex::serde::deserialize(from) } else { T::deserialize(from) }
}
