//! Gives numbers to a function's virtual registers, scope by scope.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::cursor::Cursor;
use crate::operands::Name;

/// `.reg .b32 %r` or `.reg .b32 %r<100>`.
#[derive(Clone, Copy)]
struct Declaration {
    /// Tells it from others of the same name.
    serial: u32,
    /// The number in angle brackets.
    count: Option<u64>,
    /// The elements of a vector register, or 1.
    lanes: u32,
}

/// Numbers are given out on first use, because a declaration can name billions of registers.
#[derive(Default)]
pub(crate) struct Registers<'text> {
    /// For each name, the innermost declaration comes last.
    declarations: FxHashMap<&'text [u8], Vec<Declaration>>,
    /// The names that the open scopes declare, and where each scope's begin.
    declared: Vec<&'text [u8]>,
    scope_starts: Vec<usize>,
    serials: u32,
    numbers: FxHashMap<(u32, u64), u32>,
    /// Registers that are written without a declaration, as in a fragment of code.
    undeclared: FxHashMap<&'text [u8], u32>,
    used: u32,
}

impl<'text> Registers<'text> {
    pub(crate) fn open_scope(&mut self) {
        self.scope_starts.push(self.declared.len());
    }

    pub(crate) fn close_scope(&mut self) {
        for name in self.declared.drain(self.scope_starts.pop().unwrap_or(0)..) {
            self.declarations.get_mut(name).and_then(Vec::pop);
        }
    }

    /// Reads what follows `.reg`.
    pub(crate) fn read_declaration(&mut self, mut cursor: Cursor<'text>) {
        let mut lanes = 1;
        while cursor.peek().is_some_and(|byte| byte == b'.' || byte.is_ascii_digit()) {
            match cursor.word() {
                b".v2" => lanes = 2,
                b".v4" => lanes = 4,
                _ => {}
            }
        }
        loop {
            let name = cursor.word();
            let count = cursor.eat(b'<').then(|| cursor.number().unwrap_or(0));
            cursor.eat(b'>');
            self.declare(name, count, lanes);
            if !cursor.eat(b',') {
                return;
            }
        }
    }

    pub(crate) fn declare(&mut self, name: &'text [u8], count: Option<u64>, lanes: u32) {
        self.serials += 1;
        let declaration = Declaration { serial: self.serials, count, lanes };
        self.declarations.entry(name).or_default().push(declaration);
        self.declared.push(name);
    }

    /// The numbers of the register that a name stands for. A vector has one for each element.
    pub(crate) fn find(&mut self, name: Name<'text>, is_written: bool) -> Option<Range<u32>> {
        let Some((Declaration { serial, lanes, .. }, index)) = self.declaration(name.name) else {
            // Special registers such as `%tid` also have no declaration, but are never written.
            if is_written && name.name.starts_with(b"%") {
                let used = &mut self.used;
                self.undeclared.entry(name.name).or_insert_with(|| take(used, 1));
            }
            return self.undeclared.get(name.name).map(|&number| number..number + 1);
        };
        let used = &mut self.used;
        let first = *self.numbers.entry((serial, index)).or_insert_with(|| take(used, lanes));
        let lane = match name.selector {
            b"x" | b"r" => 0,
            b"y" | b"g" => 1,
            b"z" | b"b" => 2,
            b"w" | b"a" => 3,
            _ => lanes,
        };
        Some(if lane < lanes { first + lane..first + lane + 1 } else { first..first + lanes })
    }

    /// The innermost declaration that covers a name, and the name's index within it.
    fn declaration(&self, name: &[u8]) -> Option<(Declaration, u64)> {
        /// No index is longer, and this bounds the work on a name made of digits.
        const MAX_DIGITS: usize = 10;
        /// Declarations that are hidden more often than this are not looked for.
        const MAX_HIDDEN: usize = 64;
        let digits = name.iter().rev().take(MAX_DIGITS).take_while(|b| b.is_ascii_digit()).count();
        let (prefix, digits) = name.split_at(name.len() - digits);
        let index = digits.iter().fold(0, |index, digit| index * 10 + u64::from(digit - b'0'));
        let innermost = |name, covers: &dyn Fn(&Declaration) -> bool| {
            let all = self.declarations.get(name)?;
            all.iter().rev().take(MAX_HIDDEN).copied().find(covers)
        };
        let alone = innermost(name, &|declaration| declaration.count.is_none());
        let in_range = (!digits.is_empty())
            .then(|| innermost(prefix, &|declaration| declaration.count > Some(index)))
            .flatten();
        let found = [alone.map(|found| (found, 0)), in_range.map(|found| (found, index))];
        found.into_iter().flatten().max_by_key(|(declaration, _)| declaration.serial)
    }
}

/// Gives out the next `count` numbers, and returns the first.
fn take(used: &mut u32, count: u32) -> u32 {
    *used += count;
    *used - count
}
