//! Walks MessagePack in place. Every method gives `None` where the data is broken.
//!
//! It uses `rmp`'s decoders directly. Through serde, or into a tree, a library's metadata takes two
//! to three times as long, and that is half the work of listing its kernels.

use rmp::Marker::{self, *};
use rmp::decode::{
    read_array_len, read_bin_len, read_ext_meta, read_int, read_map_len, read_str_len,
};

/// A value, or the start of one that has others inside.
#[derive(Clone, Copy)]
pub(super) enum Value<'data> {
    Number(u64),
    Text(&'data [u8]),
    List(u32),
    Map(u32),
    Other,
}

pub(super) struct Reader<'data> {
    pub(super) rest: &'data [u8],
}

impl<'data> Reader<'data> {
    #[inline(always)]
    fn token(&mut self) -> Option<Value<'data>> {
        let rest = &mut self.rest;
        // The value, and how many bytes of it are still unread.
        let (value, len) = match Marker::from_u8(*rest.first()?) {
            FixStr(len) => return Some(Value::Text(&rest.split_off(..=usize::from(len))?[1..])),
            Str8 | Str16 | Str32 => {
                let len = read_str_len(rest).ok()?;
                return rest.split_off(..len as usize).map(Value::Text);
            }
            FixPos(number) => (Value::Number(number.into()), 1),
            U8 | U16 | U32 | U64 | I8 | I16 | I32 | I64 => {
                (read_int::<i128, _>(rest).ok()?.try_into().map_or(Value::Other, Value::Number), 0)
            }
            True => (Value::Text(b"true"), 1),
            False => (Value::Text(b"false"), 1),
            FixArray(_) | Array16 | Array32 => (Value::List(read_array_len(rest).ok()?), 0),
            FixMap(_) | Map16 | Map32 => (Value::Map(read_map_len(rest).ok()?), 0),
            Null | FixNeg(_) => (Value::Other, 1),
            F32 => (Value::Other, 5),
            F64 => (Value::Other, 9),
            Bin8 | Bin16 | Bin32 => (Value::Other, read_bin_len(rest).ok()?),
            _ => (Value::Other, read_ext_meta(rest).ok()?.size),
        };
        rest.split_off(..len as usize).and(Some(value))
    }

    /// The next value. What is inside it is passed over, however deep.
    #[inline(always)]
    pub(super) fn value(&mut self) -> Option<Value<'data>> {
        let value = self.token()?;
        (value.inside() == 0 || self.skip(value.inside()).is_some()).then_some(value)
    }

    fn skip(&mut self, mut count: u64) -> Option<()> {
        while count > 0 {
            count = (count - 1).checked_add(self.token()?.inside())?;
        }
        Some(())
    }

    /// Lets `item` read each item of a list. Any other value is passed over.
    pub(super) fn list(&mut self, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        match self.token()? {
            Value::List(len) => (0..len).try_for_each(|_| item(self)),
            other => self.skip(other.inside()),
        }
    }

    /// Lets `entry` read the value of each key of a map. Any other value is passed over.
    pub(super) fn map(
        &mut self,
        mut entry: impl FnMut(Value<'data>, &mut Self) -> Option<()>,
    ) -> Option<()> {
        match self.token()? {
            Value::Map(len) => (0..len).try_for_each(|_| entry(self.value()?, self)),
            other => self.skip(other.inside()),
        }
    }

    /// The next value, if it is a list of three numbers.
    pub(super) fn shape(&mut self) -> Option<Option<[u64; 3]>> {
        let mut sizes = Vec::new();
        self.list(|reader| reader.value().map(|size| sizes.extend(size.number())))?;
        Some(sizes.try_into().ok())
    }
}

impl<'data> Value<'data> {
    fn inside(self) -> u64 {
        match self {
            Self::List(len) => len.into(),
            Self::Map(len) => 2 * u64::from(len),
            _ => 0,
        }
    }

    /// Empty unless it is text.
    pub(super) fn bytes(self) -> &'data [u8] {
        if let Self::Text(text) = self { text } else { &[] }
    }

    pub(super) fn string(self) -> Option<String> {
        (!self.bytes().is_empty()).then(|| String::from_utf8_lossy(self.bytes()).into_owned())
    }

    pub(super) fn flag(self) -> Option<bool> {
        str::from_utf8(self.bytes()).ok()?.parse().ok()
    }

    pub(super) fn number(self) -> Option<u64> {
        if let Self::Number(number) = self {
            return Some(number);
        }
        // In YAML, PAL puts a register's name after its number.
        let number = str::from_utf8(self.bytes()).ok()?.split(' ').next()?;
        match number.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => number.parse().ok(),
        }
    }

    pub(super) fn wave_size(self) -> Option<u32> {
        self.number().filter(|size| matches!(size, 32 | 64)).map(|size| size as u32)
    }
}
