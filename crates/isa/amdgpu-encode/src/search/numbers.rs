//! Operands that are numbers, or stand for one.

use isascope_amdgpu_decode::{Field, Generation};
use isascope_amdgpu_source::{Number, Operand, Value};

use super::Search;
use super::draft::{Draft, Literal};
use crate::constant::{Type, WIDE_INVERSE_TAU};
use crate::immediate;
use crate::lookup::Wrappers;
use crate::modifier::hex;
use crate::operand::{wrapped, wrappers};

type GoOn<'s, 'a> = &'s mut dyn FnMut(&mut Search<'a>, Draft) -> Option<()>;

impl<'a> Search<'a> {
    /// An instruction whose operands all go into its low 16 bits.
    pub(super) fn whole_immediate(&mut self, field: &'static Field, draft: Draft) -> Option<()> {
        let statement = self.statement;
        let operands: Vec<_> =
            statement.operands.iter().map(|each| each.operand).collect::<Option<_>>()?;
        let counters = || immediate::counters(self.form.mnemonic, &operands, statement.version);
        let draft = match operands[..] {
            _ if !statement.modifiers.is_empty() => None,
            [] => self.lookup.has(field, "").then_some(draft),
            _ if let Some(bits) = counters() => draft.with_immediate(bits),
            [operand] => self.immediate(field, operand, draft),
            _ => None,
        };
        self.finish(draft?)
    }

    fn immediate(
        &mut self,
        field: &'static Field,
        operand: &Operand,
        draft: Draft,
    ) -> Option<Draft> {
        if let Value::Call(name, arguments) = &operand.value {
            return draft.with_immediate(immediate::call(name, arguments, field, self.lookup)?);
        }
        match operand.number().filter(|_| wrappers(operand) == Wrappers::default())? {
            Number::Known(value @ -0x8000..0x1_0000) => draft.with_immediate((value as u16).into()),
            Number::Pending(target) if self.shape.facts.is_relative => {
                Some(draft.with_branch(target))
            }
            _ => None,
        }
    }

    /// Gives a field the operand at an index of the statement.
    pub(super) fn number(
        &mut self,
        field: &'static Field,
        operand: &Operand,
        index: usize,
        draft: Draft,
        go_on: GoOn<'_, 'a>,
    ) -> Option<()> {
        if operand.number().is_none() && !matches!(operand.value, Value::Float(_) | Value::Call(..))
        {
            return None;
        }
        if field.bits.mask()[0] == 0xffff {
            let draft = self.immediate(field, operand, draft)?;
            return go_on(self, draft);
        }
        if let Value::Call(name, arguments) = &operand.value {
            let bits = immediate::call(name, arguments, field, self.lookup)?;
            return go_on(self, draft.with_bits(field, bits)?);
        }
        if self.lookup.has(field, "-16") || !self.lookup.literals(field).is_empty() {
            return self.constant(field, operand, index, draft, go_on);
        }
        let value =
            immediate::known(operand).filter(|_| wrappers(operand) == Wrappers::default())?;
        let is_access = !self.form.mnemonic.starts_with("v_") && self.shape.words > 1 && index > 1;
        let null = (value == 0 && is_access && self.has_null()).then(|| "null".to_owned());
        let mut texts = [value.to_string(), hex(value)].into_iter().chain(null);
        texts.find_map(|text| self.text(field, &text, draft, go_on)).or_else(|| {
            let has_names =
                self.lookup.has(field, "gpr_idx()") || self.form.mnemonic.starts_with("s_sendmsg");
            let bits = value.try_into().ok().filter(|_| has_names && index > 0)?;
            go_on(self, draft.with_bits(field, bits)?)
        })
    }

    fn constant(
        &mut self,
        field: &'static Field,
        operand: &Operand,
        index: usize,
        draft: Draft,
        go_on: GoOn<'_, 'a>,
    ) -> Option<()> {
        let (mnemonic, position) = match self.statement.second {
            Some((mnemonic, first)) if index >= first => (mnemonic, index - first),
            _ => (self.form.mnemonic, index),
        };
        let literals = self.lookup.literals(field);
        let has_long = literals.iter().any(|literal| literal.bytes == 8);
        let is_wide =
            self.lookup.has(field, WIDE_INVERSE_TAU) || (has_long && field.bits.count() == 0);
        let kind = Type::of(mnemonic, position, is_wide, self.statement.version[0]);
        let mut wrappers = wrappers(operand);
        let is_float = matches!(operand.value, Value::Float(_));
        let mut bits = match (&operand.value, operand.number()) {
            (Value::Float(value), _) => kind.float(*value)?,
            // An operand that is always a literal has all 32 bits.
            (_, Some(Number::Known(value))) if field.bits.count() == 0 && !is_wide => {
                Type::Word.integer(value)?
            }
            (_, Some(Number::Known(value))) => kind.integer(value)?,
            (_, Some(Number::Pending(value))) => {
                let is_long =
                    has_long && is_wide && self.statement.table.generation() == Generation::Gfx125;
                let literal = Literal::Pending(value, if is_long { 8 } else { 4 });
                return self.literal(field, literal, wrappers, draft, go_on);
            }
            (_, None) => return None,
        };
        // A short form has no bits for them, so LLVM applies them to the number.
        let can_fold = is_float || !is_wide;
        if can_fold
            && mnemonic.ends_with("_e32")
            && ["_f", "_bf"].iter().any(|part| mnemonic.contains(part))
            && !wrappers.sext
        {
            let sign = kind.sign_bit();
            bits = bits & !(u64::from(wrappers.abs) * sign) ^ (u64::from(wrappers.neg) * sign);
            wrappers = Wrappers::default();
        }
        // From gfx11 on, this one has an inline float in both halves, which the text does not mean.
        let is_doubled = mnemonic.starts_with("v_pk_fmac_f16") && self.statement.version[0] >= 11;
        let may_inline =
            |text: &String| operand.literal_bits.is_none() && !(is_doubled && text.contains('.'));
        if let Some(text) = kind.inline(bits).filter(may_inline) {
            // For a 16-bit integer, a float is printed as its bits in f16.
            let as_half = text.parse().ok().map(|value| hex(Type::HALF.float_bits(value) as i64));
            let mut texts =
                [text].into_iter().chain(as_half).map(|text| wrapped(&text, wrappers, true));
            if let Some(text) = texts.find(|text| self.lookup.has(field, text)) {
                return self.text(field, &text, draft, go_on);
            }
        }
        let (value, bytes) = match operand.literal_bits {
            Some(64) if has_long => (bits, 8),
            Some(64) => return None,
            Some(_) => kind.literal(bits, is_float, false)?,
            None if has_long && field.bits.count() == 0 => {
                match kind.literal(bits, is_float, true)? {
                    (high, 4) => (high << 32, 8),
                    long => long,
                }
            }
            None => kind.literal(bits, is_float, has_long)?,
        };
        self.literal(field, Literal::Known(value, bytes), wrappers, draft, go_on).or_else(|| {
            let as_printed = wrapped(&hex(bits as i64), wrappers, true);
            self.text(field, &as_printed, draft, go_on)
        })
    }

    fn literal(
        &mut self,
        field: &'static Field,
        literal: Literal,
        wrappers: Wrappers,
        draft: Draft,
        go_on: GoOn<'_, 'a>,
    ) -> Option<()> {
        let (values, draft) = (self.lookup.literals(field), draft.with_literal(literal)?);
        let mut fitting =
            values.iter().filter(|each| (each.bytes, each.wrappers) == (literal.bytes(), wrappers));
        fitting.find_map(|each| go_on(self, draft.with(field, each.value)?))
    }
}
