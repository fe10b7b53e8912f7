//! The text of all words of one shape, in a layout that is quick to fill in.

use crate::bits::Halves;
use crate::field::Field;
use crate::register::{Name, PlainRegister};

/// Literal text is copied in blocks of one size, which takes no call and no loop.
const BLOCK: usize = 16;
/// Text is gathered in a buffer of this size on the stack, so that its length stays in a register.
const LINE: usize = 96;

/// Literal text, then perhaps a field.
#[derive(Clone, Copy, Debug, Default)]
struct Piece {
    literal: [u8; BLOCK],
    len: u8,
    register: PlainRegister,
    /// A field that is not a plain register.
    field: Option<u8>,
}

#[derive(Debug)]
pub(crate) struct Template {
    pieces: Vec<Piece>,
    /// The index of each field that is printed, in the text's order.
    pub printed: Vec<u8>,
}

impl Template {
    /// In `text`, `$a` stands for the first of the fields, and so on. `Form::parse` has checked
    /// that every `$` names one.
    pub fn new(text: &str, fields: &[Field]) -> Template {
        let (mut pieces, mut printed) = (Vec::new(), Vec::new());
        let mut rest = text.as_bytes();
        while !rest.is_empty() {
            let len = rest.iter().take(BLOCK).take_while(|&&byte| byte != b'$').count();
            let mut piece = Piece { len: len as u8, ..Piece::default() };
            piece.literal[..len].copy_from_slice(&rest[..len]);
            rest = &rest[len..];
            if let [b'$', name, tail @ ..] = rest {
                let index = name - b'a';
                printed.push(index);
                match fields[usize::from(index)].as_plain_register() {
                    Some(register) => piece.register = register,
                    None => piece.field = Some(index),
                }
                rest = tail;
            }
            pieces.push(piece);
        }
        Template { pieces, printed }
    }

    #[inline]
    pub fn write(&self, fields: &[Field], word: u128, offset: u64, out: &mut Vec<u8>) {
        let halves = Halves::new(word);
        let (mut line, mut len) = ([0; LINE], 0);
        for piece in &self.pieces {
            let name = piece.register.name(&halves);
            line[len..][..BLOCK].copy_from_slice(&piece.literal);
            len += usize::from(piece.len);
            line[len..][..name.len()].copy_from_slice(&name);
            len += usize::from(name[7]);
            if piece.field.is_some() || len > LINE - BLOCK - size_of::<Name>() {
                out.extend_from_slice(&line[..std::mem::take(&mut len)]);
                if let Some(field) = piece.field {
                    fields[usize::from(field)].write(word, offset, out);
                }
            }
        }
        out.extend_from_slice(&line[..len]);
    }
}
