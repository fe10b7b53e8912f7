//! Gives numbers to a function's virtual registers, scope by scope.
//!
//! A number stands for 32 bits or for a predicate, so that counts compare with those of SASS.

use isascope_model::{Access, Direction, RegisterFile};
use rustc_hash::FxHashMap;

use crate::cursor::Cursor;
use crate::operands::Name;

/// The type of a register.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    file: RegisterFile,
    /// The elements of a vector register, or 1.
    lanes: u32,
    /// The numbers that each element takes.
    words: u32,
}

impl Shape {
    pub(crate) const WORD: Self = Self { file: RegisterFile::R, lanes: 1, words: 1 };
    pub(crate) const PREDICATE: Self = Self { file: RegisterFile::P, ..Self::WORD };
}

/// `.reg .b32 %r` or `.reg .b32 %r<100>`.
#[derive(Clone, Copy)]
struct Declaration {
    /// Tells it from others of the same name.
    serial: u32,
    /// The number in angle brackets.
    count: Option<u64>,
    shape: Shape,
    /// The number of its first register, if all of them have been given one.
    first: Option<u32>,
}

/// A name. The usual one is short, and is hashed and compared as a number.
#[derive(PartialEq, Eq, Hash)]
enum Key<'text> {
    Short(u64),
    Long(&'text [u8]),
}

impl<'text> Key<'text> {
    fn new(name: &'text [u8]) -> Self {
        match name.len() {
            ..=8 => Self::Short(name.iter().fold(0, |key, &byte| key << 8 | u64::from(byte))),
            _ => Self::Long(name),
        }
    }
}

#[derive(Default)]
pub(crate) struct Registers<'text> {
    /// For each name, the innermost declaration comes last.
    declarations: FxHashMap<Key<'text>, Vec<Declaration>>,
    /// The names that the open scopes declare, and where each scope's begin.
    declared: Vec<&'text [u8]>,
    scope_starts: Vec<usize>,
    serials: u32,
    /// A declaration can name billions of registers. Past this many, each is numbered on first use.
    max_unused: u64,
    numbers: FxHashMap<(u32, u64), u32>,
    /// Whether a name that ends in a digit has been declared on its own.
    has_numbered_names: bool,
    /// Registers that are written without a declaration, as in a fragment of code.
    undeclared: FxHashMap<&'text [u8], u32>,
    used: u32,
}

impl<'text> Registers<'text> {
    pub(crate) fn for_body(bytes: usize) -> Self {
        Self { max_unused: bytes as u64, ..Self::default() }
    }

    pub(crate) fn open_scope(&mut self) {
        self.scope_starts.push(self.declared.len());
    }

    pub(crate) fn close_scope(&mut self) {
        for name in self.declared.drain(self.scope_starts.pop().unwrap_or(0)..) {
            self.declarations.get_mut(&Key::new(name)).and_then(Vec::pop);
        }
    }

    /// Reads what follows `.reg`.
    pub(crate) fn read_declaration(&mut self, mut cursor: Cursor<'text>) {
        let mut shape = Shape::WORD;
        while cursor.peek().is_some_and(|byte| byte == b'.' || byte.is_ascii_digit()) {
            match cursor.word() {
                b".v2" => shape.lanes = 2,
                b".v4" => shape.lanes = 4,
                b".pred" => shape.file = RegisterFile::P,
                b".b64" | b".u64" | b".s64" | b".f64" => shape.words = 2,
                b".b128" => shape.words = 4,
                _ => {}
            }
        }
        loop {
            let name = cursor.word();
            let count = cursor.eat(b'<').then(|| cursor.number().unwrap_or(0));
            cursor.eat(b'>');
            self.declare(name, count, shape);
            if !cursor.eat(b',') {
                return;
            }
        }
    }

    pub(crate) fn declare(&mut self, name: &'text [u8], count: Option<u64>, shape: Shape) {
        self.serials += 1;
        self.has_numbered_names |= count.is_none() && name.last().is_some_and(u8::is_ascii_digit);
        let size = count.unwrap_or(1).saturating_mul((shape.lanes * shape.words).into());
        let fits = size.saturating_add(self.used.into()) <= self.max_unused;
        let first = fits.then(|| take(&mut self.used, size as u32));
        let declaration = Declaration { serial: self.serials, count, shape, first };
        self.declarations.entry(Key::new(name)).or_default().push(declaration);
        self.declared.push(name);
    }

    /// A read of the register that a name stands for. A vector has numbers for each element.
    pub(crate) fn find(&mut self, name: Name<'text>, is_written: bool) -> Option<Access> {
        let Some((Declaration { serial, shape, first, .. }, index)) = self.declaration(name.name)
        else {
            // Special registers such as `%tid` also have no declaration, but are never written.
            if is_written && name.name.starts_with(b"%") {
                let used = &mut self.used;
                self.undeclared.entry(name.name).or_insert_with(|| take(used, 1));
            }
            let number = *self.undeclared.get(name.name)?;
            return Some(Access::new(RegisterFile::R, number, 1, Direction::Read));
        };
        let (used, Shape { file, lanes, words }) = (&mut self.used, shape);
        let first = match first {
            Some(first) => first + index as u32 * lanes * words,
            None => {
                *self.numbers.entry((serial, index)).or_insert_with(|| take(used, lanes * words))
            }
        };
        let lane = match name.selector {
            b"x" | b"r" => 0,
            b"y" | b"g" => 1,
            b"z" | b"b" => 2,
            b"w" | b"a" => 3,
            _ => lanes,
        };
        let (first, lanes) = if lane < lanes { (first + lane * words, 1) } else { (first, lanes) };
        Some(Access::new(file, first, lanes * words, Direction::Read))
    }

    /// The innermost declaration that covers a name, and the name's index within it.
    fn declaration(&self, name: &'text [u8]) -> Option<(Declaration, u64)> {
        /// No index is longer, and this bounds the work on a name made of digits.
        const MAX_DIGITS: usize = 10;
        /// Declarations that are hidden more often than this are not looked for.
        const MAX_HIDDEN: usize = 64;
        let digits = name.iter().rev().take(MAX_DIGITS).take_while(|b| b.is_ascii_digit()).count();
        let (prefix, digits) = name.split_at(name.len() - digits);
        let index = digits.iter().fold(0, |index, digit| index * 10 + u64::from(digit - b'0'));
        let innermost = |name| {
            self.declarations.get(&Key::new(name)).map(|all| all.iter().rev().take(MAX_HIDDEN))
        };
        let alone = || innermost(name)?.find(|each| each.count.is_none()).map(|found| (*found, 0));
        if digits.is_empty() {
            return alone();
        }
        let in_range =
            innermost(prefix).and_then(|mut all| all.find(|each| each.count > Some(index)));
        let in_range = in_range.map(|found| (*found, index));
        match self.has_numbered_names {
            true => alone().into_iter().chain(in_range).max_by_key(|(found, _)| found.serial),
            false => in_range,
        }
    }
}

/// Gives out the next `count` numbers, and returns the first.
fn take(used: &mut u32, count: u32) -> u32 {
    *used += count;
    *used - count
}
