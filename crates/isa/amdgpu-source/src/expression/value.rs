//! The values of expressions, before and after they are evaluated.

/// A value that depends on labels or on later symbols. Hand it back in a [`Fixup`](crate::Fixup).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pending(pub(super) u32);

/// The value of an expression.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Number {
    /// Known now.
    Known(i64),
    /// Known at the end, or only to a linker.
    Pending(Pending),
}

/// An offset in a section.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Address {
    pub section: usize,
    pub offset: u64,
}

/// A number, perhaps added to a symbol.
#[derive(Debug, Clone, Copy, Default)]
pub struct Resolved {
    pub addend: i64,
    pub symbol: Option<Pending>,
    /// Where `symbol` is, if it is a label.
    pub label: Option<Address>,
    /// The term that holds an `@` specifier.
    pub specifier: Option<Pending>,
    /// Whether arithmetic that no relocation can express was done on `symbol`.
    pub is_opaque: bool,
    /// Whether a label went into it. LLVM never makes such an operand an inline constant.
    pub uses_labels: bool,
}

impl Resolved {
    pub fn number(self) -> Option<i64> {
        self.symbol.is_none().then_some(self.addend)
    }

    pub fn undefined(self) -> Option<Pending> {
        self.symbol.filter(|_| self.label.is_none())
    }

    /// The offset of a plain address, if it is in that section.
    pub fn offset_in(self, section: usize) -> Option<i64> {
        let label = self.label.filter(|_| !self.is_opaque && self.specifier.is_none())?;
        (label.section == section).then(|| self.addend.wrapping_add(label.offset as i64))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Entry {
    /// The evaluation that last visited the term.
    pub visit: u64,
    pub value: Option<Resolved>,
}

#[derive(Default)]
pub struct Memo {
    pub entries: Vec<Entry>,
    pub visit: u64,
    pub steps: u64,
}

impl Memo {
    /// A value that rests on an undefined symbol holds only for one evaluation.
    pub fn get(&self, number: Number) -> Option<Resolved> {
        match number {
            Number::Known(addend) => Some(Resolved { addend, ..Resolved::default() }),
            Number::Pending(term) => {
                let entry = self.entries[term.0 as usize];
                entry.value.filter(|value| entry.visit == self.visit || value.undefined().is_none())
            }
        }
    }
}
