//! Finds the values of a form's fields. Fields can share bits, so a choice may be taken back.

mod draft;
mod numbers;

use isascope_amdgpu_decode::{Field, Form, Generation, Shape, Table};
use isascope_amdgpu_source::{Instruction, Output, Value};

use self::draft::Draft;
use crate::lookup::Lookup;
use crate::mnemonic;
use crate::modifier::{self, Modifier};
use crate::operand::Written;

/// No instruction has more operands and modifiers.
const MAX_PARTS: usize = 32;

/// The values that are tried in one form. It is far more than any instruction needs.
const MAX_STEPS: u32 = 2000;

/// An instruction as it is written, ready to be held against forms.
pub(crate) struct Statement<'a> {
    table: &'static Table,
    version: [u32; 3],
    /// With the modifiers that have no value, which only a form tells from symbols.
    operands: Vec<Written<'a>>,
    modifiers: Vec<Modifier<'a>>,
    /// The second half of a dual instruction: its mnemonic, and the index of its first operand.
    second: Option<(&'a str, usize)>,
}

impl<'a> Statement<'a> {
    pub(crate) fn new(
        instruction: &Instruction<'a>,
        table: &'static Table,
        version: [u32; 3],
    ) -> Option<Self> {
        let (operands, modifiers) = (Vec::with_capacity(8), Vec::new());
        let mut statement = Self { table, version, operands, modifiers, second: None };
        statement.add(instruction)?;
        if let Some(second) = instruction.second {
            let is_known = table.forms().contains_key(second.mnemonic);
            let meanings =
                if is_known { Vec::new() } else { mnemonic::meanings(table, second.mnemonic) };
            let names = [second.mnemonic.to_owned()].into_iter().chain(meanings);
            statement
                .operands
                .extend([Written::exactly(["::".to_owned()]), Written::exactly(names)]);
            statement.second = Some((second.mnemonic, statement.operands.len()));
            statement.add(second)?;
        }
        (statement.operands.len() + statement.modifiers.len() <= MAX_PARTS).then_some(statement)
    }

    fn add(&mut self, &Instruction { mnemonic, operands, .. }: &Instruction<'a>) -> Option<()> {
        let has_halves = self.table.generation() >= Generation::Gfx11 && mnemonic.starts_with("v_");
        for (index, operand) in operands.iter().enumerate() {
            match &operand.value {
                Value::Modifier(name, value) => modifier::add(name, value, &mut self.modifiers)?,
                _ if index == 1 && mnemonic.starts_with("image_") => {
                    self.operands.extend(Written::address(operand)?);
                }
                _ => self.operands.push(Written::new(operand, has_halves)),
            }
        }
        Some(())
    }

    /// Writes it in the first of the forms that can hold it.
    pub(crate) fn encode(
        &self,
        forms: &[&'static Form],
        lookup: &mut Lookup,
        output: &mut Output,
    ) -> bool {
        [false, true].into_iter().any(|is_lenient| {
            forms.iter().any(|&form| {
                let Some(shape) = form.shape() else { return false };
                let (statement, operands, steps) = (self, &self.operands[..], MAX_STEPS);
                Search { statement, operands, form, shape, is_lenient, steps, lookup, output }
                    .run()
                    .is_some()
            })
        })
    }
}

/// The search within one form. Its steps return `Some` once the output is written.
struct Search<'a> {
    statement: &'a Statement<'a>,
    /// Those of its operands that are not taken for modifiers.
    operands: &'a [Written<'a>],
    form: &'static Form,
    shape: &'static Shape,
    /// Whether operands may be left out, and modifiers without effect may lack a field.
    is_lenient: bool,
    /// How many more values may be tried.
    steps: u32,
    lookup: &'a mut Lookup,
    output: &'a mut Output,
}

/// The next field, and the next written operand.
#[derive(Clone, Copy)]
struct Place {
    field: usize,
    operand: usize,
}

impl<'a> Search<'a> {
    fn run(&mut self) -> Option<()> {
        let draft = Draft::new(self.form);
        match &self.shape.fields[..] {
            [field, ..] if &*field.modifier == "all" || self.form.mnemonic == "s_version" => {
                self.whole_immediate(field, draft)
            }
            _ => {
                let words = self.operands.iter().rev().map_while(Written::word).count();
                let most = self.operands.len().min(self.operand_fields());
                (self.operands.len() - words..=most)
                    .rev()
                    .find_map(|first| self.flags(first, draft))
            }
        }
    }

    fn operands(&mut self, at: Place, draft: Draft) -> Option<()> {
        let field = self.shape.fields.get(at.field).filter(|field| field.modifier.is_empty());
        let Some(field) = field else {
            return (at.operand == self.operands.len()).then(|| self.finish(draft))?;
        };
        let next = Place { field: at.field + 1, operand: at.operand + 1 };
        let given = self.operands.get(at.operand).and_then(|written| {
            let mut go_on = |search: &mut Self, draft| search.operands(next, draft);
            let by_text =
                written.texts.iter().find_map(|text| self.text(field, text, draft, &mut go_on));
            by_text.or_else(|| self.number(field, written.operand?, at.operand, draft, &mut go_on))
        });
        given.or_else(|| {
            let mut go_on = |search: &mut Self, draft| {
                search.operands(Place { field: next.field, ..at }, draft)
            };
            self.implied(at, field)
                .iter()
                .find_map(|text| self.text(field, text, draft, &mut go_on))
        })
    }

    /// What an operand that is left out may stand for.
    fn implied(&self, at: Place, field: &Field) -> &'static [&'static str] {
        let is_scalar_access = self.form.mnemonic.starts_with("s_") && self.shape.words == 2;
        let is_last =
            self.shape.fields.get(at.field + 1).is_none_or(|next| !next.modifier.is_empty());
        match field.bits.count() {
            0 if self.form.mnemonic.starts_with("v_") => &["vcc", "vcc_lo"],
            _ if !(self.is_lenient && is_scalar_access && is_last) => &[],
            _ if self.has_null() => &["0x0", "null"],
            _ => &["0x0"],
        }
    }

    fn has_null(&self) -> bool {
        self.statement.table.generation() >= Generation::Gfx10
    }

    /// Gives a field each value that has a text, until the rest can follow.
    fn text(
        &mut self,
        field: &'static Field,
        text: &str,
        draft: Draft,
        go_on: &mut dyn FnMut(&mut Self, Draft) -> Option<()>,
    ) -> Option<()> {
        let values = self.lookup.values(field, text);
        values.iter().filter_map(|&value| draft.with(field, value)).find_map(|draft| {
            self.steps = self.steps.checked_sub(1)?;
            go_on(self, draft)
        })
    }

    /// Takes the written operands from an index on for modifiers. Those come first, as they leave
    /// operands fewer values.
    fn flags(&mut self, first: usize, draft: Draft) -> Option<()> {
        let rest = self.statement.operands[first..].iter();
        let flags = rest.map(|written| Some(Modifier::flag(self.current_name(written.word()?))));
        let flags: Vec<_> = flags.collect::<Option<_>>()?;
        let given = Vec::from_iter(self.statement.modifiers.iter().chain(&flags));
        let fits = given.iter().enumerate().all(|(index, modifier)| {
            let is_first = given[..index].iter().all(|other| other.family != modifier.family);
            is_first
                && (self.has_field(modifier.family) || (self.is_lenient && modifier.is_default()))
        });
        self.operands = &self.statement.operands[..first];
        fits.then(|| self.modifiers(self.operand_fields(), &given, draft))?
    }

    fn operand_fields(&self) -> usize {
        self.shape.fields.iter().take_while(|field| field.modifier.is_empty()).count()
    }

    fn has_field(&self, family: &str) -> bool {
        self.shape.fields.iter().any(|field| modifier::family_of(&field.modifier) == family)
    }

    /// gfx942 renamed the cache bits.
    fn current_name(&self, flag: &'a str) -> &'a str {
        match flag {
            "glc" if self.has_field("sc0") => "sc0",
            "slc" if self.has_field("nt") => "nt",
            "scc" if self.has_field("sc1") => "sc1",
            _ => flag,
        }
    }

    fn modifiers(&mut self, index: usize, given: &[&Modifier], draft: Draft) -> Option<()> {
        let Some(field) = self.shape.fields.get(index) else {
            return self.operands(Place { field: 0, operand: 0 }, draft);
        };
        let mut go_on = |search: &mut Self, draft| search.modifiers(index + 1, given, draft);
        let family = modifier::family_of(&field.modifier);
        if let Some(modifier) = given.iter().find(|modifier| modifier.family == family) {
            let by_text =
                modifier.texts.iter().find_map(|text| self.text(field, text, draft, &mut go_on));
            // Where offsets print as numbers, one that was not found is out of range.
            let has_names = family == "format" || self.form.mnemonic.starts_with("ds_swizzle");
            return by_text.or_else(|| {
                go_on(self, draft.with_bits(field, modifier.bits.filter(|_| has_names)?)?)
            });
        }
        match modifier::printed_default(family) {
            // It is zero, but for what the halves of the registers say.
            _ if family == "op_sel" => go_on(self, draft),
            Some(text) if !self.lookup.has(field, "") => self.text(field, text, draft, &mut go_on),
            _ => self.text(field, "", draft, &mut go_on),
        }
    }

    fn finish(&mut self, draft: Draft) -> Option<()> {
        draft.write(self.form, self.statement.table, self.output)
    }
}
