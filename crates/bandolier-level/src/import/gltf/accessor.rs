//! The numbers in a glTF's buffers. They are read in place, so a mesh costs what it uses and not what it declares.

use gltf_json::accessor::{Accessor, ComponentType};
use gltf_json::validation::{Checked, USize64};
use gltf_json::{Index, buffer};

use super::buffers::Buffers;
use super::{Document, get};
use crate::import::Cause;

/// One accessor.
pub(super) struct Values<'a> {
    index: Index<Accessor>,
    count: u64,
    /// Without these, every value is zero.
    dense: Option<Elements<'a>>,
    /// Rising indices, and the values that replace those at them.
    sparse: Option<(Elements<'a>, Elements<'a>)>,
}

/// A run of elements that is known to lie within its bytes.
struct Elements<'a> {
    bytes: &'a [u8],
    count: usize,
    stride: usize,
    format: Format,
}

#[derive(Clone, Copy)]
struct Format {
    component: ComponentType,
    width: usize,
    normalized: bool,
}

impl<'a> Values<'a> {
    /// An accessor whose elements must have `width` numbers each.
    pub(super) fn new(
        document: &Document,
        index: Index<Accessor>,
        width: usize,
        buffers: &'a Buffers<'_>,
    ) -> Result<Self, Cause> {
        let accessor = get(&document.accessors, index, "accessor")?;
        let wrong_type = || Cause::damaged(format_args!("accessor {index} has the wrong type"));
        let format = match (&accessor.component_type, &accessor.type_) {
            (Checked::Valid(component), Checked::Valid(shape)) if shape.multiplicity() == width => {
                Format { component: component.0, width, normalized: accessor.normalized }
            }
            _ => return Err(wrong_type()),
        };
        let elements = |view: Index<buffer::View>, offset: USize64, count: USize64, format| {
            let view = get(&document.buffer_views, view, "buffer view")?;
            Elements::new(buffers.get(view.buffer)?, view, offset.0, count.0, format)
                .ok_or_else(|| Cause::damaged(format_args!("accessor {index} runs past the end of its buffer")))
        };

        let offset = accessor.byte_offset.unwrap_or_default();
        let dense = accessor.buffer_view.map(|view| elements(view, offset, accessor.count, format)).transpose()?;
        let sparse = accessor.sparse.as_ref().map(|sparse| {
            let Checked::Valid(component) = sparse.indices.component_type else { return Err(wrong_type()) };
            let index_format = Format { component: component.0, width: 1, normalized: false };
            Ok((
                elements(sparse.indices.buffer_view, sparse.indices.byte_offset, sparse.count, index_format)?,
                elements(sparse.values.buffer_view, sparse.values.byte_offset, sparse.count, format)?,
            ))
        });
        Ok(Self { index, count: accessor.count.0, dense, sparse: sparse.transpose()? })
    }

    /// One element. `N` is the width that it was made with.
    pub(super) fn get<const N: usize>(&self, nth: usize) -> Result<[f64; N], Cause> {
        if nth as u64 >= self.count {
            return Err(Cause::damaged(format_args!("accessor {} has no element {nth}", self.index)));
        }
        if let Some((indices, values)) = &self.sparse
            && let Some(found) = indices.find(nth)
        {
            return Ok(values.get(found));
        }
        Ok(self.dense.as_ref().map_or([0.0; N], |dense| dense.get(nth)))
    }
}

impl<'a> Elements<'a> {
    fn new(buffer: &'a [u8], view: &buffer::View, offset: u64, count: u64, format: Format) -> Option<Self> {
        let size = |number: u64| usize::try_from(number).ok();
        let bytes = buffer.get(size(view.byte_offset.unwrap_or_default().0)?..)?.get(..size(view.byte_length.0)?)?;
        let (bytes, count) = (bytes.get(size(offset)?..)?, size(count)?);
        let element = format.component.size() * format.width;
        let stride = view.byte_stride.map_or(element, |stride| stride.0.max(element));
        let end = count.saturating_sub(1).checked_mul(stride)?.checked_add(element)?;
        (count == 0 || end <= bytes.len()).then_some(Self { bytes, count, stride, format })
    }

    fn get<const N: usize>(&self, nth: usize) -> [f64; N] {
        let Format { component, normalized, .. } = self.format;
        std::array::from_fn(|part| {
            let at = &self.bytes[nth * self.stride + part * component.size()..];
            let (value, full): (f64, f64) = match component {
                ComponentType::I8 => (at[0].cast_signed().into(), i8::MAX.into()),
                ComponentType::U8 => (at[0].into(), u8::MAX.into()),
                ComponentType::I16 => (i16::from_le_bytes([at[0], at[1]]).into(), i16::MAX.into()),
                ComponentType::U16 => (u16::from_le_bytes([at[0], at[1]]).into(), u16::MAX.into()),
                ComponentType::U32 => (u32::from_le_bytes([at[0], at[1], at[2], at[3]]).into(), u32::MAX.into()),
                ComponentType::F32 => return f32::from_le_bytes([at[0], at[1], at[2], at[3]]).into(),
            };
            if normalized { (value / full).max(-1.0) } else { value }
        })
    }

    /// Where an index is, by bisection.
    fn find(&self, index: usize) -> Option<usize> {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let middle = low.midpoint(high);
            match (self.get::<1>(middle)[0] as usize).cmp(&index) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}
