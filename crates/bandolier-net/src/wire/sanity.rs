//! Walks any decoded value for floats and item ids that would be unsafe to use, so that no field can be forgotten.

use std::any::TypeId;
use std::fmt;

use bandolier::support::ItemIndex;
use serde::ser::{self, Serialize};

use super::Malformed;

/// Far above any real quantity, and small enough that its square is finite.
const MAX_MAGNITUDE: f64 = 1e15;

pub(super) fn check(value: &impl Serialize, items: usize) -> Result<(), Malformed> {
    value.serialize(Checker { items, in_item_id: false })
}

#[derive(Clone, Copy)]
struct Checker {
    items: usize,
    in_item_id: bool,
}

type Checked<T = ()> = Result<T, Malformed>;

fn require(holds: bool) -> Checked {
    if holds { Ok(()) } else { Err(Malformed) }
}

macro_rules! accept {
    ($answer:expr => $ok:ty: $($method:ident($($argument:ty),*))*) => {
        $(fn $method(self, $(_: $argument),*) -> Checked<$ok> { Ok($answer(self)) })*
    };
}

impl ser::Serializer for Checker {
    type Ok = ();
    type Error = Malformed;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    accept!(|_| () => ():
        serialize_bool(bool) serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_u8(u8)
        serialize_i128(i128) serialize_u128(u128)
        serialize_u16(u16) serialize_u64(u64) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_none() serialize_unit() serialize_unit_struct(&'static str)
        serialize_unit_variant(&'static str, u32, &'static str));

    accept!(std::convert::identity => Self:
        serialize_seq(Option<usize>) serialize_tuple(usize) serialize_map(Option<usize>)
        serialize_tuple_struct(&'static str, usize) serialize_struct(&'static str, usize)
        serialize_tuple_variant(&'static str, u32, &'static str, usize)
        serialize_struct_variant(&'static str, u32, &'static str, usize));

    fn serialize_u32(self, value: u32) -> Checked {
        require(!self.in_item_id || (value as usize) < self.items)
    }

    fn serialize_f32(self, value: f32) -> Checked {
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> Checked {
        require(value.abs() <= MAX_MAGNITUDE)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Checked {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Checked {
        value.serialize(Self { in_item_id: typeid::of::<T>() == TypeId::of::<ItemIndex>(), ..self })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, _: &str, value: &T) -> Checked {
        value.serialize(self)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! descend {
    ($($compound:ident { $($method:ident($($key:ty)?))* })*) => {
        $(impl ser::$compound for Checker {
            type Ok = ();
            type Error = Malformed;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Checked {
                value.serialize(*self)
            })*

            fn end(self) -> Checked {
                Ok(())
            }
        })*
    };
}

descend! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(&'static str) }
    SerializeStructVariant { serialize_field(&'static str) }
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("malformed packet")
    }
}

impl std::error::Error for Malformed {}

impl ser::Error for Malformed {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}
