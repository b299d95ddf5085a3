//! Hashes the shape of a type as serde sees it, so that two builds find out by themselves that their types differ.
//!
//! The type is deserialized from made-up values, and each thing that it asks for is hashed: names of structs, fields
//! and variants, and kinds of number. One pass takes one variant of each enum, so there is a further pass for every
//! other variant. The module that a type is in doesn't count, and nor does the compiler.
//!
//! A type that refuses a made-up value ends the pass early. What follows it then goes unhashed, on both ends alike.

use std::any::TypeId;

use serde::de::value::{Error, U32Deserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};
use sha2::{Digest, Sha256};

/// A type that contains itself through an enum's first variant would otherwise nest for ever.
const MAX_DEPTH: usize = 48;

pub(super) fn hash<T: DeserializeOwned>() -> [u8; 32] {
    let mut tracer = Tracer { later_passes: vec![Vec::new()], ..Tracer::default() };
    while let Some(choices) = tracer.later_passes.pop() {
        (tracer.choices, tracer.choices_made) = (choices, 0);
        _ = T::deserialize(&mut tracer);
    }
    tracer.digest.finalize().into()
}

#[derive(Default)]
struct Tracer {
    digest: Sha256,
    /// The variant to take of each enum that this pass meets, in order. Beyond these it takes the first.
    choices: Vec<u32>,
    choices_made: usize,
    later_passes: Vec<Vec<u32>>,
    known_enums: Vec<TypeId>,
    /// The types that are being deserialized, outermost first.
    stack: Vec<TypeId>,
}

impl Tracer {
    fn note(&mut self, word: &str) {
        self.digest.update(word);
        self.digest.update([0]);
    }

    fn note_all(&mut self, name: &str, members: &[&str]) {
        self.note(name);
        for member in members {
            self.note(member);
        }
    }

    /// Runs `visit` one level down. It is told whether `T` is inside itself, where a collection must be left empty.
    fn nest<T>(&mut self, visit: impl FnOnce(&mut Self, bool) -> Result<T, Error>) -> Result<T, Error> {
        if self.stack.len() == MAX_DEPTH {
            return Err(de::Error::custom("too deep"));
        }
        let is_recursive = self.stack.contains(&typeid::of::<T>());
        self.stack.push(typeid::of::<T>());
        let value = visit(self, is_recursive);
        self.stack.pop();
        self.note("end");
        value
    }

    fn choose_variant(&mut self, id: TypeId, variants: usize) -> u32 {
        if self.choices_made == self.choices.len() {
            if !self.known_enums.contains(&id) {
                self.known_enums.push(id);
                self.later_passes.extend((1..variants as u32).map(|other| [&self.choices[..], &[other]].concat()));
            }
            self.choices.push(0);
        }
        self.choices_made += 1;
        self.choices[self.choices_made - 1]
    }
}

/// One is a value that the most types accept, `NonZero` among them.
macro_rules! leaves {
    ($($method:ident => $visit:ident($($value:expr)?)),* $(,)?) => {
        $(fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.note(stringify!($visit));
            visitor.$visit($($value)?)
        })*
    };
}

impl<'de> Deserializer<'de> for &mut Tracer {
    type Error = Error;

    leaves! {
        deserialize_bool => visit_bool(false), deserialize_char => visit_char('1'),
        deserialize_i8 => visit_i8(1), deserialize_i16 => visit_i16(1), deserialize_i32 => visit_i32(1),
        deserialize_i64 => visit_i64(1), deserialize_i128 => visit_i128(1),
        deserialize_u8 => visit_u8(1), deserialize_u16 => visit_u16(1), deserialize_u32 => visit_u32(1),
        deserialize_u64 => visit_u64(1), deserialize_u128 => visit_u128(1),
        deserialize_f32 => visit_f32(1.0), deserialize_f64 => visit_f64(1.0),
        deserialize_str => visit_str("1"), deserialize_string => visit_str("1"), deserialize_identifier => visit_str("1"),
        deserialize_bytes => visit_bytes(&[]), deserialize_byte_buf => visit_bytes(&[]),
        deserialize_unit => visit_unit(), deserialize_any => visit_unit(), deserialize_ignored_any => visit_unit(),
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.note("option");
        self.nest(|tracer, is_recursive| if is_recursive { visitor.visit_none() } else { visitor.visit_some(tracer) })
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.note("sequence");
        self.nest(|tracer, is_recursive| visitor.visit_seq(Members { tracer, left: usize::from(!is_recursive) }))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.note("map");
        self.nest(|tracer, is_recursive| visitor.visit_map(Members { tracer, left: usize::from(!is_recursive) }))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.note("tuple");
        self.nest(|tracer, _| visitor.visit_seq(Members { tracer, left: len }))
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        self.note(name);
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        self.note(name);
        self.nest(|tracer, _| visitor.visit_newtype_struct(tracer))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.note(name);
        self.deserialize_tuple(len, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.note_all(name, fields);
        self.deserialize_tuple(fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.note_all(name, variants);
        let index = self.choose_variant(typeid::of::<V::Value>(), variants.len());
        self.nest(|tracer, _| visitor.visit_enum(Variant { tracer, index }))
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The fields of a struct, or the elements of a collection.
struct Members<'a> {
    tracer: &'a mut Tracer,
    left: usize,
}

impl<'de> de::SeqAccess<'de> for Members<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(&mut *self.tracer).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Members<'_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        seed.deserialize(&mut *self.tracer)
    }
}

struct Variant<'a> {
    tracer: &'a mut Tracer,
    index: u32,
}

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self), Error> {
        Ok((seed.deserialize(U32Deserializer::new(self.index))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self.tracer)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.tracer.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value, Error> {
        self.tracer.deserialize_struct("variant", fields, visitor)
    }
}
