//! Operands, as far as they can be read without knowing the instruction.

mod parse;
mod registers;

pub(crate) use parse::Parser;

use isascope_model::{Part, RegisterFile};

use crate::{Number, Pending};

/// An operand or a modifier.
#[derive(Debug, Clone, PartialEq)]
pub struct Operand<'a> {
    /// What is inside any of the wrappers below.
    pub value: Value<'a>,
    /// `-v0`, `-|x|` or `neg(x)`. A minus sign before a number is part of the number.
    pub neg: bool,
    /// `|x|` or `abs(x)`.
    pub abs: bool,
    /// `sext(x)`.
    pub sext: bool,
    /// 32 for `lit(x)`, 64 for `lit64(x)`.
    pub literal_bits: Option<u8>,
}

/// The forms of an operand.
#[derive(Debug, Clone, PartialEq)]
pub enum Value<'a> {
    /// `v1`, `s[2:3]`, `acc4`.
    Register(Register),
    /// A named register as written: `vcc_lo`, `exec`, `m0`, `off`, `null`, `src_scc`.
    Special(&'a str),
    /// An expression whose value is known.
    Integer(i64),
    /// A floating-point literal.
    Float(f64),
    /// An expression whose value is not known yet.
    Pending(Pending),
    /// A lone name: a keyword (`glc`, `attr0.x`, `WORD_1`, `2D`), a label or a symbol.
    Word {
        /// As written.
        name: &'a str,
        /// Its value if it is read as a symbol.
        value: Number,
    },
    /// `name:value`.
    Modifier(&'a str, Box<Operand<'a>>),
    /// `name(a, b)`. Calls joined by `&` or `|` are separate operands.
    Call(&'a str, Vec<Operand<'a>>),
    /// `[a, b]`, of numbers, words or registers. [`Operand::register`] joins consecutive registers.
    List(Vec<Operand<'a>>),
    /// What is between double quotes.
    Text(&'a str),
}

/// A run of numbered registers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Register {
    /// Their file.
    pub file: RegisterFile,
    /// The number of the first.
    pub first: u16,
    /// At least 1.
    pub count: u16,
    /// A half for `.l` or `.h`.
    pub part: Part,
}

impl<'a> From<Value<'a>> for Operand<'a> {
    fn from(value: Value<'a>) -> Self {
        Self { value, neg: false, abs: false, sext: false, literal_bits: None }
    }
}

impl Operand<'_> {
    /// Its value as an expression, reading a word as a symbol.
    pub fn number(&self) -> Option<Number> {
        match self.value {
            Value::Integer(value) => Some(Number::Known(value)),
            Value::Pending(value) => Some(Number::Pending(value)),
            Value::Word { value, .. } => Some(value),
            _ => None,
        }
    }

    /// Its value as one run of registers, which may be written as a list: `[s2, s3]`.
    pub fn register(&self) -> Option<Register> {
        match &self.value {
            Value::Register(register) => Some(*register),
            Value::List(items) => {
                items.iter().skip(1).try_fold(items.first()?.register()?, |run, item| {
                    let next = item.register()?;
                    let follows = next.file == run.file && next.first == run.first + run.count;
                    follows.then_some(Register { count: run.count + next.count, ..run })
                })
            }
            _ => None,
        }
    }
}
