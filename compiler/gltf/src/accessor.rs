//! Decoding accessors: strides, sparse substitution and normalised integers.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::container::Container;
use crate::document::Sparse;
use crate::error::{Problem, entry, within};
use crate::limits;

pub const UNSIGNED_SHORT: u32 = 5123;
pub const UNSIGNED_INT: u32 = 5125;
pub const FLOAT: u32 = 5126;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: u32, object: &str) -> Result<Self, Problem> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            UNSIGNED_SHORT => Self::U16,
            UNSIGNED_INT => Self::U32,
            FLOAT => Self::F32,
            _ => {
                return Err(Problem::invalid(
                    object,
                    format!("componentType is {code}, not 5120-5123, 5125 or 5126"),
                ));
            }
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// What a normalised value of 1 is stored as.
    fn unit(self) -> f64 {
        match self {
            Self::I8 => 127.0,
            Self::U8 => 255.0,
            Self::I16 => 32767.0,
            Self::U16 => 65535.0,
            Self::U32 => f64::from(u32::MAX),
            Self::F32 => 1.0,
        }
    }

    fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => f64::from(bytes[0] as i8),
            Self::U8 => f64::from(bytes[0]),
            Self::I16 => f64::from(i16::from_le_bytes([bytes[0], bytes[1]])),
            Self::U16 => f64::from(u16::from_le_bytes([bytes[0], bytes[1]])),
            Self::U32 => f64::from(u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])),
            Self::F32 => f64::from(f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])),
        }
    }
}

/// An accessor's elements, end to end, with sparse values in place.
pub struct Packed {
    pub bytes: Vec<u8>,
    /// Bytes of one element.
    pub element: usize,
    component: Component,
    normalized: bool,
}

impl Packed {
    fn numbers(&self) -> impl Iterator<Item = f64> + '_ {
        self.bytes
            .chunks_exact(self.component.size())
            .map(|bytes| self.component.read(bytes))
    }
}

/// Reads accessors within [`limits::DECODED_NUMBERS`].
pub struct Decoder<'a> {
    container: &'a Container,
    spent: usize,
    /// Animation channels often share their key times.
    floats: BTreeMap<usize, Arc<[f32]>>,
}

impl<'a> Decoder<'a> {
    pub fn new(container: &'a Container) -> Self {
        Self {
            container,
            spent: 0,
            floats: BTreeMap::new(),
        }
    }

    /// Numbers in one element.
    pub fn width(&self, index: usize, user: &str) -> Result<usize, Problem> {
        match entry(&self.container.document.accessors, index, "accessors", user)?
            .shape
            .as_str()
        {
            "SCALAR" => Ok(1),
            "VEC2" => Ok(2),
            "VEC3" => Ok(3),
            "VEC4" | "MAT2" => Ok(4),
            "MAT3" => Ok(9),
            "MAT4" => Ok(16),
            other => Err(Problem::invalid(
                format!("accessors[{index}]"),
                format!("{other:?} is not a glTF type"),
            )),
        }
    }

    /// Finite numbers, `width` to an element.
    pub fn floats(
        &mut self,
        index: usize,
        width: usize,
        user: &str,
    ) -> Result<Arc<[f32]>, Problem> {
        self.require_width(index, width, user)?;
        if let Some(known) = self.floats.get(&index).cloned() {
            self.spend(known.len())?;
            return Ok(known);
        }
        let packed = self.packed(index, user)?;
        let scaled = packed.normalized && packed.component != Component::F32;
        let unit = packed.component.unit();
        let floats: Arc<[f32]> = packed
            .numbers()
            .map(|x| if scaled { (x / unit).max(-1.0) } else { x } as f32)
            .collect();
        if let Some(at) = floats.iter().position(|x| !x.is_finite()) {
            let rule = format!(
                "element {} of accessors[{index}] is {}; it must be finite",
                at / width,
                floats[at]
            );
            return Err(Problem::invalid(user, rule));
        }
        self.floats.insert(index, floats.clone());
        Ok(floats)
    }

    /// [`Self::floats`], by element.
    pub fn vectors<const N: usize>(
        &mut self,
        index: usize,
        user: &str,
    ) -> Result<Vec<[f32; N]>, Problem> {
        Ok(self.floats(index, N, user)?.as_chunks().0.to_vec())
    }

    /// Indices, `width` to an element. One that is negative or fractional becomes `u32::MAX`, which nothing has.
    pub fn indices(&mut self, index: usize, width: usize, user: &str) -> Result<Vec<u32>, Problem> {
        self.require_width(index, width, user)?;
        let whole = |x: f64| {
            if x >= 0.0 && x.fract() == 0.0 {
                x as u32
            } else {
                u32::MAX
            }
        };
        Ok(self.packed(index, user)?.numbers().map(whole).collect())
    }

    pub fn packed(&mut self, index: usize, user: &str) -> Result<Packed, Problem> {
        let width = self.width(index, user)?;
        let accessor = &self.container.document.accessors[index];
        let object = format!("accessors[{index}]");
        let component = Component::from_code(accessor.component_type, &object)?;
        let element = width * component.size();
        self.spend(accessor.count.saturating_mul(width))?;
        let mut bytes = match accessor.buffer_view {
            Some(view) => {
                self.gather(view, accessor.byte_offset, accessor.count, element, &object)?
            }
            None => vec![0; accessor.count * element],
        };
        if let Some(sparse) = &accessor.sparse {
            self.substitute(sparse, &mut bytes, element, &format!("{object}.sparse"))?;
        }
        Ok(Packed {
            bytes,
            element,
            component,
            normalized: accessor.normalized,
        })
    }

    fn spend(&mut self, numbers: usize) -> Result<(), Problem> {
        self.container
            .fence
            .spend(rigfarm_files::work::ACCESSOR_NUMBERS, numbers as u64)?;
        self.spent = self.spent.saturating_add(numbers);
        within(
            "numbers in its accessors",
            self.spent,
            limits::DECODED_NUMBERS,
        )
    }

    fn require_width(&self, index: usize, width: usize, user: &str) -> Result<(), Problem> {
        match self.width(index, user)? {
            found if found == width => Ok(()),
            found => Err(Problem::invalid(
                user,
                format!("accessors[{index}] has {found} numbers an element, not {width}"),
            )),
        }
    }

    fn gather(
        &self,
        view: usize,
        offset: usize,
        count: usize,
        element: usize,
        object: &str,
    ) -> Result<Vec<u8>, Problem> {
        let (bytes, stride) = self.container.view(view, object)?;
        let stride = stride.unwrap_or(element);
        if stride < element {
            return Err(Problem::invalid(
                object,
                format!("byteStride is {stride}, but an element takes {element}"),
            ));
        }
        let Some(last) = count.checked_sub(1) else {
            return Ok(Vec::new());
        };
        let end = last
            .saturating_mul(stride)
            .saturating_add(offset)
            .saturating_add(element);
        let Some(span) = bytes.get(offset..end) else {
            let rule = format!(
                "its {count} elements end at byte {end}, but bufferViews[{view}] holds {}",
                bytes.len()
            );
            return Err(Problem::invalid(object, rule));
        };
        if stride == element {
            return Ok(span.to_vec());
        }
        Ok(span
            .chunks(stride)
            .flat_map(|chunk| &chunk[..element])
            .copied()
            .collect())
    }

    fn substitute(
        &self,
        sparse: &Sparse,
        bytes: &mut [u8],
        element: usize,
        object: &str,
    ) -> Result<(), Problem> {
        let Sparse {
            count,
            indices,
            values,
        } = sparse;
        let component = Component::from_code(indices.component_type, object)?;
        let places = self.gather(
            indices.buffer_view,
            indices.byte_offset,
            *count,
            component.size(),
            object,
        )?;
        let values = self.gather(
            values.buffer_view,
            values.byte_offset,
            *count,
            element,
            object,
        )?;
        let length = bytes.len() / element;
        for (place, value) in places
            .chunks_exact(component.size())
            .zip(values.chunks_exact(element))
        {
            let place = component.read(place) as usize;
            if place >= length {
                return Err(Problem::invalid(
                    object,
                    format!("it replaces element {place}, but there are {length}"),
                ));
            }
            bytes[place * element..][..element].copy_from_slice(value);
        }
        Ok(())
    }
}
