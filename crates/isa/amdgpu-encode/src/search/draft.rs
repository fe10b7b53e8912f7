//! The words of an instruction while they are filled in.

use isascope_amdgpu_decode::{Field, Form, Generation, Table, Words};
use isascope_amdgpu_source::{Fixup, FixupKind, Output, Pending};

/// A literal, with its length in bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Literal {
    Known(u64, usize),
    Pending(Pending, usize),
}

impl Literal {
    pub(super) fn bytes(self) -> usize {
        let (Self::Known(_, bytes) | Self::Pending(_, bytes)) = self;
        bytes
    }
}

/// Each method that adds to it gives `None` if that contradicts what it has.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    words: Words,
    /// The bits that have their value.
    decided: Words,
    literal: Option<Literal>,
    branch: Option<Pending>,
}

impl Draft {
    pub(super) fn new(form: &Form) -> Self {
        Self { words: form.value, decided: form.mask, literal: None, branch: None }
    }

    fn merged(mut self, words: Words, mask: Words) -> Option<Self> {
        let mut clashes = 0;
        for at in 0..words.len() {
            clashes |= (self.words[at] ^ words[at]) & self.decided[at] & mask[at];
            self.words[at] |= words[at];
            self.decided[at] |= mask[at];
        }
        (clashes == 0).then_some(self)
    }

    /// With a value of a field's dictionary.
    pub(super) fn with(self, field: &Field, value: u32) -> Option<Self> {
        let mut words = Words::default();
        field.bits.scatter(value, &mut words);
        self.merged(words, field.bits.mask())
    }

    /// With a number in a field whose bits are neighbours in the first word.
    pub(super) fn with_bits(self, field: &Field, number: u32) -> Option<Self> {
        let (mask, mut words) = (field.bits.mask(), Words::default());
        let bits = u64::from(number) << mask[0].trailing_zeros();
        words[0] = bits as u32;
        (bits & !u64::from(mask[0]) == 0).then(|| self.merged(words, mask))?
    }

    /// With the low 16 bits.
    pub(super) fn with_immediate(self, bits: u32) -> Option<Self> {
        self.merged([bits, 0, 0, 0, 0, 0], [0xffff, 0, 0, 0, 0, 0])
    }

    pub(super) fn with_branch(self, target: Pending) -> Self {
        Self { branch: Some(target), ..self }
    }

    /// All operands share one literal.
    pub(super) fn with_literal(self, literal: Literal) -> Option<Self> {
        let is_free = self.literal.is_none_or(|other| other == literal);
        is_free.then_some(Self { literal: Some(literal), ..self })
    }

    /// Gives the bits that the text does not show the values that LLVM gives them.
    fn fill_unused(&mut self, form: &Form, generation: Generation) {
        let is_older = generation <= Generation::Gfx9;
        let first = self.words[0];
        let mut unused = [0; 2];
        if first >> 23 == 0x1a7 && is_older || first >> 24 == 0xcc && !is_older {
            // `op_sel_hi` of the operands that a packed instruction lacks.
            let is_matrix = form.mnemonic.contains("mfma") && !form.mnemonic.contains("ld_scale");
            unused = if is_matrix { unused } else { [1 << 14, 3 << 27] };
        } else if first >> 26 == 0x35 && !is_older && form.mnemonic.starts_with("v_cmpx") {
            // Its destination is EXEC.
            unused[0] = 0x7e;
        } else if generation >= Generation::Gfx12 && form.mnemonic.starts_with("buffer_") {
            // The format that an untyped access has no use for.
            unused[1] = 1 << 23;
        }
        for (at, bits) in unused.into_iter().enumerate() {
            self.words[at] |= bits & !self.decided[at];
        }
    }

    /// Writes the bytes, if they decode to the text that the form gives them.
    pub(super) fn write(mut self, form: &Form, table: &Table, output: &mut Output) -> Option<()> {
        let shape = form.shape()?;
        self.fill_unused(form, table.generation());
        let literal_bytes = self.literal.map_or(0, Literal::bytes);
        if let Some(Literal::Known(value, _)) = self.literal {
            let halves = self.words.get_mut(shape.words..shape.words + literal_bytes / 4)?;
            halves.copy_from_slice(&[value as u32, (value >> 32) as u32][..halves.len()]);
        }
        let bytes = self.words.map(u32::to_le_bytes);
        let bytes = bytes.as_flattened().get(..4 * shape.words + literal_bytes)?;
        let mut text = Vec::with_capacity(128);
        let decoded = table.decode(bytes, &mut text)?;
        let is_same = (decoded.form.mask, decoded.form.value) == (form.mask, form.value) || {
            let mut own = form.mnemonic.as_bytes().to_vec();
            shape.write(&self.words, &mut own).is_some() && own == text
        };
        if !(is_same && decoded.fit.is_legal && decoded.fit.len == bytes.len()) {
            return None;
        }
        output.bytes.extend_from_slice(bytes);
        let branch = |value| Fixup { offset: 0, kind: FixupKind::Branch, value };
        output.fixups.extend(self.branch.map(branch));
        if let Some(Literal::Pending(value, bytes)) = self.literal {
            let kind = if bytes == 8 { FixupKind::Literal64 } else { FixupKind::Literal32 };
            output.fixups.push(Fixup { offset: 4 * shape.words, kind, value });
        }
        Some(())
    }
}
