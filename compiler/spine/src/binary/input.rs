//! The primitives of a binary file. Everything is big-endian.

use std::borrow::Cow;

use typed_arena::Arena;

use crate::error::Result;
use crate::limits::{MAX_SHARED_BYTES, MAX_SHARED_STRING, at_most};
use crate::model::{Color, Named};
use crate::validate::exists;
use crate::{ErrorKind, SpineError};

/// A byte of flags.
#[derive(Clone, Copy)]
pub struct Flags(pub u8);

impl Flags {
    pub fn has(self, bit: u8) -> bool {
        self.0 >> bit & 1 == 1
    }

    /// The number in `width` bits from `first` up.
    pub fn field(self, first: u8, width: u8) -> usize {
        usize::from(self.0 >> first) & ((1 << width) - 1)
    }
}

/// The enumeration value with a number.
pub fn numbered<T: Named>(code: usize, what: &str) -> Result<T> {
    let refuse = || {
        SpineError::invalid(format!(
            "the {what} is number {code}; it must be below {}",
            T::ALL.len()
        ))
    };
    T::ALL.get(code).copied().ok_or_else(refuse)
}

pub struct Input<'a> {
    rest: &'a [u8],
    strings: Vec<&'a str>,
    /// Bytes of `strings` that have been handed out.
    shared_bytes: usize,
    /// Holds the few strings that cannot be borrowed from the file.
    recoded: &'a Arena<u8>,
}

impl<'a> Input<'a> {
    pub fn new(bytes: &'a [u8], recoded: &'a Arena<u8>) -> Self {
        Self {
            rest: bytes,
            strings: Vec::new(),
            shared_bytes: 0,
            recoded,
        }
    }

    pub fn left(&self) -> usize {
        self.rest.len()
    }

    /// Checks that `count` things of at least `size` bytes can follow, before room is made for them.
    pub fn room_for(&self, count: usize, size: usize) -> Result<usize> {
        let needed = count.saturating_mul(size);
        let left = self.left();
        if needed <= left {
            return Ok(count);
        }
        Err(SpineError::new(
            ErrorKind::Truncated,
            format!("the file ends too soon: {needed} more bytes are needed, and {left} are left"),
        ))
    }

    fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        let bytes;
        (bytes, self.rest) = self.rest.split_at(self.room_for(count, 1)?);
        Ok(bytes)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.bytes(N)
            .map(|bytes| std::array::from_fn(|index| bytes[index]))
    }

    pub fn byte(&mut self) -> Result<u8> {
        self.array().map(|[byte]| byte)
    }

    pub fn flags(&mut self) -> Result<Flags> {
        self.byte().map(Flags)
    }

    pub fn bool(&mut self) -> Result<bool> {
        self.byte().map(|byte| byte != 0)
    }

    /// An enumeration in one byte. Where the format says a varint, every valid value is one byte too.
    pub fn choice<T: Named>(&mut self, what: &str) -> Result<T> {
        numbered(self.byte()?.into(), what)
    }

    /// Any single, even one that is not a number: for fields that nothing computes with.
    pub fn any_float(&mut self) -> Result<f64> {
        self.array().map(|bytes| f32::from_be_bytes(bytes).into())
    }

    pub fn float(&mut self) -> Result<f64> {
        let value = self.any_float()?;
        if value.is_finite() {
            Ok(value)
        } else {
            Err(SpineError::invalid(format!(
                "a number is {value}; it must be finite"
            )))
        }
    }

    pub fn floats<const N: usize>(&mut self) -> Result<[f64; N]> {
        let mut values = [0.0; N];
        values
            .iter_mut()
            .try_for_each(|value| self.float().map(|read| *value = read))?;
        Ok(values)
    }

    pub fn float_if(&mut self, is_stored: bool, default: f64) -> Result<f64> {
        if is_stored { self.float() } else { Ok(default) }
    }

    /// One float for each flag from `first` up; 0 where it is clear.
    pub fn flagged_floats<const N: usize>(&mut self, flags: Flags, first: u8) -> Result<[f64; N]> {
        let mut values = [0.0; N];
        (first..).zip(&mut values).try_for_each(|(bit, value)| {
            self.float_if(flags.has(bit), 0.0).map(|read| *value = read)
        })?;
        Ok(values)
    }

    /// 0 without the flag `bit`, 1 with it alone, and stored with the next flag too.
    pub fn mix(&mut self, flags: Flags, bit: u8) -> Result<f64> {
        self.float_if(
            flags.has(bit) && flags.has(bit + 1),
            f64::from(flags.has(bit)),
        )
    }

    pub fn color(&mut self) -> Result<Color> {
        self.array()
            .map(|bytes| bytes.map(|byte| f64::from(byte) / 255.0))
    }

    /// Up to five bytes of seven bits, low group first. Cast it to `i32` where it is signed.
    pub fn varint(&mut self) -> Result<u32> {
        let mut value = 0;
        for shift in (0..32).step_by(7) {
            let byte = self.byte()?;
            value |= u32::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                break;
            }
        }
        Ok(value)
    }

    pub fn number(&mut self) -> Result<usize> {
        self.varint().map(|value| value as usize)
    }

    pub fn zigzag(&mut self) -> Result<i64> {
        self.varint()
            .map(|value| i64::from(value >> 1) ^ -i64::from(value & 1))
    }

    /// An index into a list of `count`.
    pub fn index(&mut self, count: usize, what: &str) -> Result<usize> {
        let index = self.number()?;
        exists(index, count, what).map(|()| index)
    }

    /// A count of things that take at least `size` bytes each.
    pub fn count(&mut self, size: usize) -> Result<usize> {
        self.number().and_then(|count| self.room_for(count, size))
    }

    pub fn repeat<T>(
        &mut self,
        count: usize,
        size: usize,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::with_capacity(self.room_for(count, size)?);
        (0..count).try_for_each(|_| read(self).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// A count, and that many things of at least `size` bytes.
    pub fn list<T>(
        &mut self,
        size: usize,
        read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let count = self.number()?;
        self.repeat(count, size, read)
    }

    /// UTF-8, in which a character beyond 16 bits may be two surrogates of three bytes each, as Java writes it.
    pub fn string(&mut self) -> Result<Option<&'a str>> {
        let Some(length) = self.number()?.checked_sub(1) else {
            return Ok(None);
        };
        match cesu8::from_cesu8(self.bytes(length)?) {
            Ok(Cow::Borrowed(text)) => Ok(Some(text)),
            Ok(Cow::Owned(text)) => Ok(Some(self.recoded.alloc_str(&text))),
            Err(_) => Err(SpineError::new(ErrorKind::Syntax, "a string is not UTF-8")),
        }
    }

    pub fn read_string_table(&mut self) -> Result<()> {
        self.strings = self.list(1, |input| {
            let string = input.string()?.unwrap_or_default();
            at_most(string.len(), MAX_SHARED_STRING, "bytes in a shared string").map(|()| string)
        })?;
        Ok(())
    }

    /// An entry of the string table.
    pub fn shared(&mut self) -> Result<Option<&'a str>> {
        let Some(index) = self.number()?.checked_sub(1) else {
            return Ok(None);
        };
        exists(index, self.strings.len(), "shared string")?;
        self.shared_bytes += self.strings[index].len();
        at_most(
            self.shared_bytes,
            MAX_SHARED_BYTES,
            "or more bytes of shared strings in use",
        )?;
        Ok(Some(self.strings[index]))
    }
}
