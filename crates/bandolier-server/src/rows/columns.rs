//! How each value lies in SQLite columns. Whatever is written can be read back, and whatever is read is in range.

use std::fmt::Display;
use std::sync::Arc;

use bandolier::items::{Guid, Slot};
use bandolier::skins::EconomyKey;
use bandolier::{Account, BodyId, Cell, FireId, GroupId, ItemState, Page, PlayerId, Quality, StackId, Tick, Vec3};
use rusqlite::Row;
pub(crate) use rusqlite::types::Value;
use rusqlite::types::{FromSql, FromSqlResult, ValueRef};

use crate::PlayerBody;

/// No stored distance, speed or multiplier is larger. The rules end the world at 100 km.
pub(crate) const MAX_REAL: f32 = 1e6;
/// No stored tick is larger, nor any stack id that is restored, so counting on from one never overflows.
pub(super) const MAX_COUNTER: u64 = 1 << 53;

/// Why stored data can't be used, in words.
#[derive(Debug)]
pub(crate) struct Fault(pub(crate) String);

/// A value that takes up `WIDTH` adjacent columns.
pub(crate) trait Columns: Sized {
    const WIDTH: usize = 1;

    fn put(&self, values: &mut Vec<Value>);

    fn take(cells: &mut Cells<'_>) -> Result<Self, Fault>;
}

/// A row that is being read from left to right.
pub(crate) struct Cells<'a> {
    row: &'a Row<'a>,
    next: usize,
}

impl<'a> Cells<'a> {
    pub(crate) fn new(row: &'a Row<'a>) -> Self {
        Self { row, next: 0 }
    }

    /// Reads the next cell and converts it. A fault names the column.
    pub(crate) fn parse<S: FromSql, T, E: Display>(
        &mut self,
        parse: impl FnOnce(S) -> Result<T, E>,
    ) -> Result<T, Fault> {
        let index = self.next;
        self.next += 1;
        let fault = |cause: &dyn Display| {
            Fault(format!("column {}: {cause}", self.row.as_ref().column_name(index).unwrap_or_default()))
        };
        let cell = self.row.get_ref(index).map_err(|error| fault(&error))?;
        parse(S::column_result(cell).map_err(|error| fault(&error))?).map_err(|error| fault(&error))
    }
}

/// Defines structs whose fields lie side by side.
macro_rules! columns {
    ($(struct $name:ident { $($field:ident: $type:ty),+ $(,)? })+) => {$(
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) struct $name {
            $(pub(crate) $field: $type),+
        }

        impl Columns for $name {
            const WIDTH: usize = 0 $(+ <$type>::WIDTH)+;

            fn put(&self, values: &mut Vec<Value>) {
                $(self.$field.put(values);)+
            }

            fn take(cells: &mut Cells<'_>) -> Result<Self, Fault> {
                Ok(Self { $($field: Columns::take(cells)?),+ })
            }
        }
    )+};
}
pub(crate) use columns;

/// Maps each type to one column, by an expression that writes it and one that reads it.
macro_rules! one_column {
    ($($type:ty: |$value:ident| $put:expr, $take:expr;)+) => {$(
        impl Columns for $type {
            fn put(&self, values: &mut Vec<Value>) {
                let $value = self;
                values.push($put.into());
            }

            fn take(cells: &mut Cells<'_>) -> Result<Self, Fault> {
                cells.parse($take)
            }
        }
    )+};
}

one_column! {
    bool: |it| *it, as_it_is;
    u8: |it| *it, as_it_is;
    u16: |it| *it, as_it_is;
    u32: |it| *it, as_it_is;
    String: |it| it.clone(), as_it_is;
    f32: |it| f64::from(tame(*it)), real;
    PlayerId: |it| it.0, |seat| as_it_is(PlayerId(seat));
    GroupId: |it| it.0.cast_signed(), |bits: i64| as_it_is(GroupId(bits.cast_unsigned()));
    BodyId: |it| it.0.cast_signed(), |bits: i64| as_it_is(BodyId(bits.cast_unsigned()));
    StackId: |it| it.0.cast_signed(), |bits: i64| as_it_is(StackId(bits.cast_unsigned()));
    FireId: |it| it.0.cast_signed(), |bits: i64| as_it_is(FireId(bits.cast_unsigned()));
    Tick: |it| it.0.min(MAX_COUNTER).cast_signed(), |tick| counter(tick).map(Tick);
    Quality: |it| it.percent(), |percent: u8| Quality::try_from(percent);
    ItemState: |it| it.as_bytes().to_vec(), ItemState::from_bytes;
    Account: |it| it.to_string(), |text: String| text.parse();
    EconomyKey: |it| it.to_string(), |text: String| text.parse();
    Guid: |it| it.to_string(), |text: String| guid(&text);
    Slot: |it| it.name().to_owned(), |name: String| slot(&name);
    Page: |it| it.name().to_owned(), |name: String| Page::named(&name).ok_or("expected a page, such as hands");
    Arc<[u8]>: |it| text_or_blob(it), |bytes: AnyBytes| as_it_is(bytes.0);
}

/// Text where it can be, so that SQL's JSON functions and a person can read it.
fn text_or_blob(bytes: &[u8]) -> Value {
    String::from_utf8(bytes.to_vec()).map_or_else(|error| error.into_bytes().into(), Value::from)
}

/// Text or a blob.
struct AnyBytes(Arc<[u8]>);

impl FromSql for AnyBytes {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(Self(value.as_bytes()?.into()))
    }
}

fn as_it_is<T>(value: T) -> Result<T, std::convert::Infallible> {
    Ok(value)
}

/// One stray NaN must not make a whole world unreadable.
pub(crate) fn tame(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(-MAX_REAL, MAX_REAL) }
}

fn real(value: f64) -> Result<f32, String> {
    if value.abs() <= MAX_REAL.into() { Ok(value as f32) } else { Err(format!("{value:?} is not within ±{MAX_REAL}")) }
}

fn counter(value: i64) -> Result<u64, String> {
    u64::try_from(value).ok().filter(|&value| value <= MAX_COUNTER).ok_or_else(|| format!("{value} is out of range"))
}

pub(crate) fn guid(text: &str) -> Result<Guid, &'static str> {
    hex::FromHex::from_hex(text).map(Guid).map_err(|_| "expected a GUID of 32 hex digits")
}

pub(crate) fn slot(name: &str) -> Result<Slot, String> {
    named(Slot::ALL.map(|slot| (slot.name(), slot)), name)
}

fn named<T: Copy, const N: usize>(names: [(&str, T); N], name: &str) -> Result<T, String> {
    let found = names.iter().find(|(known, _)| *known == name).map(|&(_, value)| value);
    found.ok_or_else(|| format!("expected one of {}", names.map(|(name, _)| name).join(", ")))
}

/// `None` is NULL in every column, and the first decides.
impl<T: Columns> Columns for Option<T> {
    const WIDTH: usize = T::WIDTH;

    fn put(&self, values: &mut Vec<Value>) {
        match self {
            Some(value) => value.put(values),
            None => values.resize(values.len() + T::WIDTH, Value::Null),
        }
    }

    fn take(cells: &mut Cells<'_>) -> Result<Self, Fault> {
        if cells.row.get_ref(cells.next).is_ok_and(|cell| cell == ValueRef::Null) {
            cells.next += T::WIDTH;
            return Ok(None);
        }
        T::take(cells).map(Some)
    }
}

impl<A: Columns, B: Columns> Columns for (A, B) {
    const WIDTH: usize = A::WIDTH + B::WIDTH;

    fn put(&self, values: &mut Vec<Value>) {
        self.0.put(values);
        self.1.put(values);
    }

    fn take(cells: &mut Cells<'_>) -> Result<Self, Fault> {
        Ok((A::take(cells)?, B::take(cells)?))
    }
}

impl Columns for Vec3 {
    const WIDTH: usize = 3;

    fn put(&self, values: &mut Vec<Value>) {
        for part in self.to_array() {
            part.put(values);
        }
    }

    fn take(cells: &mut Cells<'_>) -> Result<Self, Fault> {
        Ok(Self::new(f32::take(cells)?, f32::take(cells)?, f32::take(cells)?))
    }
}

impl Columns for Cell {
    const WIDTH: usize = 4;

    fn put(&self, values: &mut Vec<Value>) {
        ((self.page, self.x), (self.y, self.rotated)).put(values);
    }

    fn take(cells: &mut Cells<'_>) -> Result<Self, Fault> {
        let ((page, x), (y, rotated)) = Columns::take(cells)?;
        Ok(Self { page, x, y, rotated })
    }
}

impl Columns for PlayerBody {
    const WIDTH: usize = 9;

    fn put(&self, values: &mut Vec<Value>) {
        ((self.position, self.velocity), (self.grounded, (self.health, self.max_health))).put(values);
    }

    fn take(cells: &mut Cells<'_>) -> Result<Self, Fault> {
        let ((position, velocity), (grounded, (health, max_health))) = Columns::take(cells)?;
        Ok(Self { position, velocity, grounded, health, max_health })
    }
}
