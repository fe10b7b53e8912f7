//! Walks MessagePack in place. Every method gives `None` where the data is broken.

/// A value, or the start of one that has others inside.
pub(super) enum Token<'data> {
    Unsigned(u64),
    Bool(bool),
    Text(&'data [u8]),
    Array(u64),
    Map(u64),
    Other,
}

pub(super) struct Reader<'data> {
    pub(super) rest: &'data [u8],
}

impl<'data> Reader<'data> {
    fn take(&mut self, len: u64) -> Option<&'data [u8]> {
        self.rest.split_off(..usize::try_from(len).ok()?)
    }

    /// A big-endian number of `1 << log_bytes` bytes.
    fn number(&mut self, log_bytes: u8) -> Option<u64> {
        Some(self.take(1 << log_bytes)?.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    /// Bytes that follow their count, and `extra` more.
    fn counted(&mut self, log_bytes: u8, extra: u64) -> Option<&'data [u8]> {
        let len = self.number(log_bytes)?;
        self.take(len + extra)
    }

    #[inline]
    pub(super) fn token(&mut self) -> Option<Token<'data>> {
        let tag = *self.rest.split_off_first()?;
        Some(match tag {
            0x00..=0x7f => Token::Unsigned(tag.into()),
            0x80..=0x8f => Token::Map((tag & 0xf).into()),
            0x90..=0x9f => Token::Array((tag & 0xf).into()),
            0xa0..=0xbf => Token::Text(self.take((tag & 0x1f).into())?),
            0xc0 | 0xe0..=0xff => Token::Other,
            0xc1 => return None,
            0xc2 | 0xc3 => Token::Bool(tag == 0xc3),
            0xc4..=0xc6 => self.counted(tag - 0xc4, 0).map(|_| Token::Other)?,
            0xc7..=0xc9 => self.counted(tag - 0xc7, 1).map(|_| Token::Other)?,
            0xca | 0xcb => self.take(4 << (tag - 0xca)).map(|_| Token::Other)?,
            0xcc..=0xcf => Token::Unsigned(self.number(tag - 0xcc)?),
            0xd0..=0xd3 => match *self.rest.first()? {
                ..0x80 => Token::Unsigned(self.number(tag - 0xd0)?),
                _ => self.number(tag - 0xd0).map(|_| Token::Other)?,
            },
            0xd4..=0xd8 => self.take(1 + (1 << (tag - 0xd4))).map(|_| Token::Other)?,
            0xd9..=0xdb => Token::Text(self.counted(tag - 0xd9, 0)?),
            0xdc | 0xdd => Token::Array(self.number(tag - 0xdb)?),
            0xde | 0xdf => Token::Map(self.number(tag - 0xdd)?),
        })
    }

    /// The next value. What is inside it is passed over.
    pub(super) fn value(&mut self) -> Option<Token<'data>> {
        let token = self.token()?;
        self.skip_inside(&token).map(|()| token)
    }

    fn skip_inside(&mut self, token: &Token<'_>) -> Option<()> {
        let inside = |token: &Token<'_>| match *token {
            Token::Array(len) => len,
            Token::Map(len) => 2 * len,
            _ => 0,
        };
        let mut pending = inside(token);
        while pending > 0 {
            pending = (pending - 1).checked_add(inside(&self.token()?))?;
        }
        Some(())
    }

    /// Lets `item` read each item of an array. Any other value is passed over.
    pub(super) fn array(&mut self, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        match self.token()? {
            Token::Array(len) => (0..len).try_for_each(|_| item(self)),
            other => self.skip_inside(&other),
        }
    }

    /// Lets `entry` read the value of each key of a map. Any other value is passed over.
    pub(super) fn map(
        &mut self,
        mut entry: impl FnMut(&'data [u8], &mut Self) -> Option<()>,
    ) -> Option<()> {
        match self.token()? {
            Token::Map(len) => (0..len).try_for_each(|_| entry(self.value()?.text(), self)),
            other => self.skip_inside(&other),
        }
    }
}

impl<'data> Token<'data> {
    /// Empty unless it is text.
    pub(super) fn text(&self) -> &'data [u8] {
        if let Self::Text(text) = self { text } else { &[] }
    }

    pub(super) fn unsigned(&self) -> Option<u64> {
        if let Self::Unsigned(value) = self { Some(*value) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::Reader;

    #[test]
    fn every_type_is_passed_over_whole() {
        // The encodings are those of the MessagePack specification.
        let values: [&[u8]; 10] = [
            b"\xc4\x02ab",
            b"\xc7\x01\x05a",
            b"\xcb12345678",
            b"\xd1\xff\xfe",
            b"\xd5\x05ab",
            b"\xda\x00\x01a",
            b"\xdc\x00\x02\xc0\x91\xff",
            b"\xdf\x00\x00\x00\x01\xa1k\x81\x01\x02",
            b"\xcf12345678",
            b"\xc3",
        ];
        for value in values {
            let mut reader = Reader { rest: value };
            assert!(reader.value().is_some() && reader.rest.is_empty(), "{value:x?}");
            assert!(Reader { rest: &value[..value.len() - 1] }.value().is_none(), "{value:x?}");
        }
    }
}
