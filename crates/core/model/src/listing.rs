//! A kernel's instructions with their text, labels and notes.

use std::sync::OnceLock;

use crate::{Encoding, InstId, Instruction, Lexer, Piece};

/// The name of a place in a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// Bytes from the start of the kernel.
    pub offset: u32,
    /// A made-up name such as `.L3`, or the symbol of a function.
    pub name: String,
    /// Whether a function starts here.
    pub is_function: bool,
}

/// What a [`Note`] tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum NoteKind {
    /// The kernel parameter that an operand reads.
    Parameter,
    /// The symbol whose address the linker or loader will put into the instruction.
    Relocation,
    /// The labels that an indirect branch can reach.
    Targets,
    /// That the instruction spills a register or refills it.
    Spill,
    /// The comment that the source text has beside it.
    Comment,
    /// The operations that it waits for.
    Wait,
    /// Where the registers that it reads were written.
    Inputs,
    /// That it uses a result for which nothing has waited.
    Hazard,
    /// The share of a profile's samples that wait at it, and what for.
    Stall,
}

impl NoteKind {
    /// The name that output uses.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A fact about one instruction that its text does not show.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    /// The offset of the instruction.
    pub offset: u32,
    /// What kind of fact it is.
    pub kind: NoteKind,
    /// The fact, for people.
    pub text: String,
}

/// A symbol that an instruction refers to though its text does not show it: that of a relocation,
/// or a label in a table of targets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// The offset of the instruction.
    pub offset: u32,
    /// The symbol's name.
    pub symbol: String,
    /// What is added to its address.
    pub addend: i64,
}

/// A disassembled kernel. All texts share one buffer, so an instruction allocates nothing.
#[derive(Clone, Debug)]
pub struct Listing {
    instructions: Vec<Instruction>,
    text: Vec<u8>,
    /// `text` as it was when first read as a string. One check of it all is far quicker than many.
    checked: OnceLock<String>,
    labels: Vec<Label>,
    notes: Vec<Note>,
    links: Vec<Link>,
    /// The line of each instruction, if the input is source text.
    lines: Vec<u32>,
    padding: usize,
    lexer: Lexer,
}

impl Listing {
    /// An empty listing with room for `capacity` instructions, whose text `lexer` understands.
    #[doc(hidden)]
    pub fn new(lexer: Lexer, capacity: usize) -> Self {
        const USUAL_TEXT_BYTES: usize = 40;
        Self {
            instructions: Vec::with_capacity(capacity),
            text: Vec::with_capacity(capacity * USUAL_TEXT_BYTES),
            checked: OnceLock::new(),
            labels: Vec::new(),
            notes: Vec::new(),
            links: Vec::new(),
            lines: Vec::new(),
            padding: 0,
            lexer,
        }
    }

    /// Adds an instruction after the others. `write_text` appends its text, in printable ASCII.
    #[doc(hidden)]
    #[inline]
    pub fn push(&mut self, mut instruction: Instruction, write_text: impl FnOnce(&mut Vec<u8>)) {
        instruction.text_start = self.text.len() as u32;
        write_text(&mut self.text);
        instruction.text_end = self.text.len() as u32;
        self.instructions.push(instruction);
    }

    /// The texts so far, to which that of the next instruction is appended.
    #[doc(hidden)]
    #[inline]
    pub fn texts_mut(&mut self) -> &mut Vec<u8> {
        &mut self.text
    }

    /// Adds the instruction in the first `len` bytes of `code`, whose text is all from `text_start` on.
    #[doc(hidden)]
    #[inline]
    pub fn push_written(
        &mut self,
        offset: u32,
        code: &[u8],
        len: usize,
        text_start: usize,
    ) -> &mut Instruction {
        // Filling it where it lies avoids reading back, in one piece, what was just stored in several.
        const BLANK: Instruction = Instruction::new(0, Encoding::EMPTY);
        let instruction = self.instructions.push_mut(BLANK);
        instruction.encoding.fill(code, len);
        (instruction.offset, instruction.text_start, instruction.text_end) =
            (offset, text_start as u32, self.text.len() as u32);
        instruction
    }

    /// Records the line of the instruction that was just added. Either all have one, or none.
    #[doc(hidden)]
    pub fn push_line(&mut self, line: u32) {
        self.lines.push(line);
    }

    /// Gives the instruction at an index its target.
    #[doc(hidden)]
    pub fn set_target(&mut self, index: usize, target: u32) {
        self.instructions[index].target = Some(target);
    }

    /// Marks the last `count` instructions as padding.
    #[doc(hidden)]
    pub fn set_padding(&mut self, count: usize) {
        self.padding = count.min(self.instructions.len());
    }

    /// Forgets each target for which `is_place` is false, given the text and the target.
    #[doc(hidden)]
    pub fn retain_targets(&mut self, is_place: impl Fn(&str, u32) -> bool) {
        for index in 0..self.instructions.len() {
            let instruction = &self.instructions[index];
            let text = || self.text_checked_alone(instruction);
            if instruction.target.is_some_and(|target| !is_place(text(), target)) {
                self.instructions[index].target = None;
            }
        }
    }

    /// Replaces the labels and notes.
    #[doc(hidden)]
    pub fn annotate(&mut self, mut labels: Vec<Label>, mut notes: Vec<Note>) {
        labels.sort_by_key(|label| label.offset);
        notes.sort_by_key(|note| (note.offset, note.kind));
        self.labels = labels;
        self.notes = notes;
    }

    /// Replaces the links.
    #[doc(hidden)]
    pub fn set_links(&mut self, mut links: Vec<Link>) {
        links.sort_by_key(|link| link.offset);
        self.links = links;
    }

    /// Those of the instruction at an offset. A listing has them once it is annotated.
    #[doc(hidden)]
    pub fn links_at(&self, offset: u32) -> &[Link] {
        let from_here = &self.links[self.links.partition_point(|link| link.offset < offset)..];
        &from_here[..from_here.partition_point(|link| link.offset == offset)]
    }

    /// The instructions, in order of offset.
    pub fn instructions(&self) -> &[Instruction] {
        &self.instructions
    }

    /// The instructions without the padding after the code's end.
    pub fn code(&self) -> &[Instruction] {
        &self.instructions[..self.instructions.len() - self.padding]
    }

    /// The instruction that starts at an offset, which may be one of the padding.
    #[doc(hidden)]
    pub fn instruction_at(&self, offset: u32) -> Option<&Instruction> {
        position(&self.instructions, offset).map(|index| &self.instructions[index])
    }

    /// The index of the instruction of [`Self::code`] that starts at an offset.
    #[doc(hidden)]
    pub fn index_of(&self, offset: u32) -> Option<InstId> {
        position(self.code(), offset).map(InstId::new)
    }

    /// The instructions whose text has a part, found by one search of all texts.
    #[doc(hidden)]
    pub fn containing<'a>(&'a self, part: &'a str) -> impl Iterator<Item = &'a Instruction> {
        let mut rest = self.instructions.iter().peekable();
        memchr::memmem::find_iter(&self.text, part).filter_map(move |start| {
            while rest.next_if(|it| it.text_end as usize <= start).is_some() {}
            let inside = |it: &&Instruction| {
                it.text_start as usize <= start && start + part.len() <= it.text_end as usize
            };
            rest.next_if(inside)
        })
    }

    /// Whether it was read from source text, whose instructions have lines and name their targets.
    pub fn is_source(&self) -> bool {
        !self.lines.is_empty()
    }

    /// The line of the source text on which one of these instructions starts.
    pub fn line(&self, instruction: &Instruction) -> Option<u32> {
        let index = self.instructions.element_offset(instruction);
        let index = index.or_else(|| position(&self.instructions, instruction.offset));
        self.lines.get(index?).copied()
    }

    /// The text of one of these instructions in the vendor's syntax, without a closing `;`.
    #[inline]
    pub fn text(&self, instruction: &Instruction) -> &str {
        let all =
            self.checked.get_or_init(|| String::from_utf8(self.text.clone()).unwrap_or_default());
        let range = instruction.text_start as usize..instruction.text_end as usize;
        all.get(range).unwrap_or_else(|| self.text_checked_alone(instruction))
    }

    /// [`Self::text`] for a listing of which few texts are read.
    #[doc(hidden)]
    pub fn text_checked_alone(&self, instruction: &Instruction) -> &str {
        str::from_utf8(self.text_bytes(instruction)).unwrap_or_default()
    }

    /// [`Self::text`] as bytes, which saves checking them.
    #[inline]
    pub fn text_bytes(&self, instruction: &Instruction) -> &[u8] {
        let range = instruction.text_start as usize..instruction.text_end as usize;
        self.text.get(range).unwrap_or_default()
    }

    /// The start of [`Self::text_bytes`] with whatever follows it, for a copy of fixed length.
    #[doc(hidden)]
    #[inline]
    pub fn text_chunk<const N: usize>(&self, instruction: &Instruction) -> Option<&[u8; N]> {
        self.text.get(instruction.text_start as usize..)?.first_chunk()
    }

    /// The text up to the operand that gives [`Instruction::target`], so that a label can follow.
    pub fn text_before_target(&self, instruction: &Instruction) -> &str {
        let text = self.text(instruction);
        match instruction.target.and_then(|_| text.rfind(' ')) {
            Some(space) => &text[..=space],
            None => text,
        }
    }

    /// Splits an instruction's text, or the start of it, into typed pieces.
    pub fn lex(&self, text: &str, emit: &mut dyn FnMut(Piece, &str)) {
        (self.lexer)(text, emit);
    }

    /// The labels, in order of offset.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// The first label of an offset.
    pub fn label_at(&self, offset: u32) -> Option<&Label> {
        let first = self.labels.partition_point(|label| label.offset < offset);
        self.labels.get(first).filter(|label| label.offset == offset)
    }

    /// The notes, in order of offset.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The notes on the instruction at an offset.
    pub fn notes_at(&self, offset: u32) -> &[Note] {
        let from_here = &self.notes[self.notes.partition_point(|note| note.offset < offset)..];
        &from_here[..from_here.iter().take_while(|note| note.offset == offset).count()]
    }

    /// The text of the first such note of a kind.
    #[doc(hidden)]
    pub fn note_at(&self, offset: u32, kind: NoteKind) -> Option<&str> {
        let found = self.notes_at(offset).iter().find(|note| note.kind == kind);
        found.map(|note| note.text.as_str())
    }
}

fn position(instructions: &[Instruction], offset: u32) -> Option<usize> {
    // Most of NVIDIA's instructions have 16 bytes.
    let guess = offset as usize / 16;
    if instructions.get(guess).is_some_and(|it| it.offset == offset) {
        return Some(guess);
    }
    instructions.binary_search_by_key(&offset, |it| it.offset).ok()
}
