//! Searches of dictionaries, each made once.

use std::rc::Rc;
use std::sync::Arc;

use isascope_amdgpu_decode::{Dictionary, Field, literal};
use rustc_hash::FxHashMap;

/// No field that can hold a literal has more values.
const MAX_SOURCE_VALUES: u32 = 1 << 14;

/// What is written around a source operand.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Wrappers {
    pub(crate) neg: bool,
    pub(crate) abs: bool,
    pub(crate) sext: bool,
}

/// A value of a field that stands for the literal.
#[derive(Clone, Copy)]
pub(crate) struct LiteralValue {
    pub(crate) value: u32,
    pub(crate) bytes: usize,
    pub(crate) wrappers: Wrappers,
}

#[derive(Default)]
struct Found {
    texts: FxHashMap<Box<str>, Rc<[u32]>>,
    literals: Option<Rc<[LiteralValue]>>,
}

/// By the address of the dictionary, which lives as long as the program.
#[derive(Default)]
pub(crate) struct Lookup(FxHashMap<usize, Found>);

impl Lookup {
    fn of(&mut self, field: &'static Field) -> &mut Found {
        self.0.entry(Arc::as_ptr(&field.dictionary).addr()).or_default()
    }

    /// The values that have a text.
    pub(crate) fn values(&mut self, field: &'static Field, text: &str) -> Rc<[u32]> {
        let texts = &mut self.of(field).texts;
        if let Some(values) = texts.get(text) {
            return Rc::clone(values);
        }
        let mut values = Vec::new();
        field.dictionary.find(text, &mut values);
        Rc::clone(texts.entry(text.into()).or_insert(values.into()))
    }

    pub(crate) fn has(&mut self, field: &'static Field, text: &str) -> bool {
        !self.values(field, text).is_empty()
    }

    pub(crate) fn literals(&mut self, field: &'static Field) -> Rc<[LiteralValue]> {
        Rc::clone(self.of(field).literals.get_or_insert_with(|| literals(&field.dictionary)))
    }
}

fn literals(dictionary: &Dictionary) -> Rc<[LiteralValue]> {
    let describe = |value| {
        let (bytes, classes) = dictionary.literal(value)?;
        let text = (0..1 << literal::CLASS_BITS).find_map(|class| classes.text(class))?;
        let wrappers = Wrappers {
            neg: text.starts_with(b"neg(") || text.starts_with(b"-"),
            abs: text.contains(&b'|'),
            sext: text.starts_with(b"sext("),
        };
        Some(LiteralValue { value, bytes, wrappers })
    };
    let size = Some(dictionary.size()).filter(|&size| size <= MAX_SOURCE_VALUES);
    (0..size.unwrap_or(0)).filter_map(describe).collect()
}
