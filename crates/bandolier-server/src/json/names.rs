//! What things and events are called in JSON.

use std::borrow::Cow;

use bandolier::items::{Catalog, ItemId, Payload};
use bandolier::{BodyId, Event, PlayerId, ProjectileId};
use serde::de::value::Error;
use serde::de::{Error as _, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

/// The names that stand for ids. Events speak of bodies that have just gone, so those need names too.
pub trait Naming {
    /// The items that exist.
    fn catalog(&self) -> &Catalog;

    /// What a player is called.
    fn player(&self, player: PlayerId) -> Cow<'_, str>;

    /// What a body is called. A player's has their name.
    fn body(&self, body: BodyId) -> Cow<'_, str>;

    /// An item's internal name.
    fn item(&self, item: ItemId) -> &str {
        self.catalog().get(item).map_or("an unknown item", |def| &def.name)
    }

    /// Its thrower and which of their throws it was: `raider/1`.
    fn projectile(&self, projectile: ProjectileId) -> String {
        format!("{}/{}", self.player(projectile.thrower), u64::from(projectile.serial) + 1)
    }
}

/// Every value that `event` can have.
pub fn event_names() -> impl Iterator<Item = &'static str> {
    let mut variants: &[&str] = &[];
    _ = Event::deserialize(Variants(&mut variants));
    // A projectile is `launched` like anything else.
    variants.iter().copied().filter(|&name| name != "projectile_launched")
}

pub(super) fn smoke_radius(catalog: &Catalog, item: ItemId) -> Option<f32> {
    match catalog.get(item)?.throwable()?.payload {
        Payload::Distraction { smoke_radius, .. } if smoke_radius > 0.0 => Some(smoke_radius),
        _ => None,
    }
}

/// Takes down the names of an enum's variants, which serde offers to whatever it reads from.
struct Variants<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for Variants<'_> {
    type Error = Error;

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        *self.0 = variants;
        self.deserialize_any(visitor)
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("there is nothing to read"))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}
