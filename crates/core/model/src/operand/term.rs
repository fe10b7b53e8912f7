//! An operand, and the terms that it is made of.

use std::ops::Range;

use smallvec::SmallVec;

use super::word::Value;
use crate::{Access, Modifier, Modifiers};

/// What sort of thing an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum OperandKind {
    /// A register or a predicate, `RZ` and `PT` included. AMD's addresses are of this kind too.
    Register,
    /// A number.
    Immediate,
    /// A place in a bank of constants, such as `c[0x0][0x210]`.
    Constant,
    /// An address in brackets.
    Memory,
    /// A register that the hardware keeps, such as `SR_TID.X`.
    Special,
    /// A place in this kernel.
    Label,
    /// A name that the compiler or the linker gives an address.
    Symbol,
    /// Several values, such as `{%f1, %f2}`.
    List,
    /// A counter, such as `SB0` or `vmcnt(1)`.
    Counter,
    /// A keyword with any arguments, such as `offset:16`, `off` or `2D`.
    Modifier,
}

impl OperandKind {
    /// The name that output uses.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What an instruction does with something that it names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// It uses the value.
    pub is_read: bool,
    /// It replaces the value.
    pub is_written: bool,
}

impl Usage {
    /// That of a source.
    pub const READ: Self = Self { is_read: true, is_written: false };
    /// That of a result.
    pub const WRITE: Self = Self { is_read: false, is_written: true };
}

/// One value within an operand. `desc[UR4][R2.64+0x10]` has three.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub(super) span: Range<u32>,
    /// What it stands for.
    pub value: Value,
    /// What the signs and suffixes around it say.
    pub modifiers: Modifiers,
    /// `None` if that is not known.
    pub usage: Option<Usage>,
    /// The registers that are read through it, in their true width, if any are known to be.
    pub read: Option<Access>,
    /// Likewise, those that are written.
    pub written: Option<Access>,
}

impl Term {
    /// Where it is in the instruction's text, without its suffixes.
    pub fn span(&self) -> Range<usize> {
        self.span.start as usize..self.span.end as usize
    }

    /// The registers as the text spells them, if it names any that effects can list.
    pub fn register(&self) -> Option<Access> {
        if let Value::Register(access) = self.value { Some(access) } else { None }
    }

    /// Its value, if that is a whole number.
    pub fn integer(&self) -> Option<i64> {
        if let Value::Integer(number) = self.value { Some(number) } else { None }
    }

    /// Its read and then its write, as they are among the instruction's effects.
    pub fn accesses(&self) -> impl Iterator<Item = Access> + Clone + use<> {
        self.read.into_iter().chain(self.written)
    }

    /// Records what is done to its registers.
    pub fn bind(&mut self, read: Option<Access>, written: Option<Access>) {
        self.usage = Some(Usage { is_read: read.is_some(), is_written: written.is_some() });
        (self.read, self.written) = (read, written);
    }
}

/// One operand of an instruction.
#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub(super) span: Range<u32>,
    pub(super) kind: OperandKind,
    pub(super) terms: SmallVec<[Term; 1]>,
    pub(super) half: u8,
    /// `None` if that is not known. For a memory operand, it is what happens to the memory.
    pub usage: Option<Usage>,
}

impl Operand {
    /// Where it is in the instruction's text, with its signs and suffixes.
    pub fn span(&self) -> Range<usize> {
        self.span.start as usize..self.span.end as usize
    }

    /// What sort of thing it is.
    pub fn kind(&self) -> OperandKind {
        self.kind
    }

    /// Whether the instruction uses its value. `None` if that is not known.
    pub fn is_read(&self) -> Option<bool> {
        self.usage.map(|usage| usage.is_read)
    }

    /// Whether the instruction replaces its value. `None` if that is not known.
    pub fn is_written(&self) -> Option<bool> {
        self.usage.map(|usage| usage.is_written)
    }

    /// 1 in the second half of a `v_dual`, which has a result and sources of its own. Otherwise 0.
    pub fn half(&self) -> usize {
        self.half.into()
    }

    /// Its values, in the text's order.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The same, for a front end to [bind](Term::bind).
    pub fn terms_mut(&mut self) -> &mut [Term] {
        &mut self.terms
    }

    /// The terms that name registers. Those of an address are read.
    pub fn registers(&self) -> impl Iterator<Item = &Term> + Clone {
        self.terms.iter().filter(|term| term.register().is_some())
    }

    /// That of its first term.
    pub fn value(&self) -> Value {
        self.terms.first().map_or(Value::None, |term| term.value)
    }

    /// Whether any term has the modifier, or is that keyword.
    pub fn has(&self, modifier: Modifier) -> bool {
        self.terms
            .iter()
            .any(|it| it.modifiers.has(modifier) || it.value == Value::Keyword(modifier))
    }

    /// The registers as the text spells them, if it is of that kind.
    pub fn register(&self) -> Option<Access> {
        self.terms.first().filter(|_| self.kind == OperandKind::Register)?.register()
    }

    /// An immediate's whole number, or the one argument of a keyword or a counter.
    pub fn integer(&self) -> Option<i64> {
        match (self.kind, &*self.terms) {
            (OperandKind::Immediate, [term])
            | (OperandKind::Modifier | OperandKind::Counter, [_, term]) => term.integer(),
            _ => None,
        }
    }

    /// A constant's bank, unless a register or a symbol chooses that.
    pub fn bank(&self) -> Option<u32> {
        let bank = self.terms.first().filter(|_| self.kind == OperandKind::Constant)?;
        bank.integer()?.try_into().ok()
    }

    /// The terms that are added up to the address of a memory or constant operand.
    pub fn address(&self) -> impl Iterator<Item = &Term> + Clone {
        let is_address = matches!(self.kind, OperandKind::Memory | OperandKind::Constant);
        self.terms.iter().filter(move |it| {
            is_address
                && !it.modifiers.has(Modifier::Bank)
                && !it.modifiers.has(Modifier::Descriptor)
        })
    }

    /// The sum of the numbers in that address, if it has an address that is a plain sum.
    pub fn displacement(&self) -> Option<i64> {
        self.address().next().filter(|_| !self.has(Modifier::Computed))?;
        Some(self.address().filter_map(Term::integer).fold(0, i64::wrapping_add))
    }

    /// That address, if nothing but numbers make it.
    pub fn fixed_offset(&self) -> Option<i64> {
        let is_fixed = self.address().all(|it| matches!(it.value, Value::Integer(_) | Value::Zero));
        self.displacement().filter(|_| is_fixed)
    }
}
