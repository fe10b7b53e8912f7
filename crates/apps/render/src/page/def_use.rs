//! Def-use chains, and the parts of each row's text that lead into them.

use indexmap::IndexSet;
use isascope_analysis::{Context, Input, Liveness, TooLarge};
use isascope_model::operand::{Operand, Term, Value};
use isascope_model::{Access, Code, Direction, InstId, Register, RegisterFile};
use isascope_results::places::{labelled_text, mnemonic, register_name, split_guard};
use schemars::JsonSchema;
use serde::Serialize;

/// Registers are numbered through all the files here, and a run of them is a first one and a count.
#[derive(Default, Serialize, JsonSchema)]
pub(super) struct DefUse {
    /// Of each register.
    names: Vec<String>,
    /// Lists of the rows that can have written a register. -1 stands for the start, and -2 for more rows.
    writers: Vec<Vec<i32>>,
    /// For each row and each run that it reads: the run, and an index into `writers`.
    reads: Vec<Vec<[u32; 3]>>,
    /// In the same form, the runs whose writers before a row are not those last given for them.
    holds: Vec<Vec<[u32; 3]>>,
    /// For each row: its opcode, its operands, and last its guard.
    spans: Vec<Vec<Span>>,
}

/// A start and an end in a row's text, its role, and a run of registers or a row that it names.
#[derive(Serialize, JsonSchema)]
struct Span(usize, usize, Role, [u32; 2]);

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Role {
    Opcode,
    Target,
    Read,
    Write,
}

impl DefUse {
    /// Without liveness, there are only opcodes and targets.
    pub(super) fn new(
        context: &Context<'_>,
        liveness: Option<&Liveness>,
    ) -> Result<Self, TooLarge> {
        let (code, mut all, mut firsts) =
            (&context.code, Self::default(), [0; RegisterFile::ALL.len()]);
        for &file in RegisterFile::ALL {
            firsts[file as usize] = all.names.len() as u32;
            let numbers = 0..liveness.map_or(0, |it| it.extent(file));
            all.names.extend(numbers.map(|number| register_name(code, Register { file, number })));
        }
        let run = |access: Access| [firsts[access.file as usize] + access.first, access.count];
        let is_traced = |access: &Access| liveness.is_some() && access.file != RegisterFile::Exec;
        let mut sets = IndexSet::new();
        let mut numbers = |inputs: Vec<Input>| {
            Vec::from_iter(inputs.into_iter().map(|Input { registers, definitions: it }| {
                let others = [(it.from_entry, -1), (it.is_cut, -2)].into_iter().filter(|it| it.0);
                let writers =
                    it.writers.iter().map(|it| it.0.cast_signed()).chain(others.map(|it| it.1));
                let [first, count] = run(registers);
                [first, count, sets.insert_full(Vec::from_iter(writers)).0 as u32]
            }))
        };
        if liveness.is_some() {
            all.holds = context.value_changes()?.map(&mut numbers).collect();
        }
        for index in InstId::up_to(code.len()) {
            let inputs = liveness.map(|_| context.inputs_of(index)).transpose()?;
            all.reads.push(numbers(inputs.unwrap_or_default()));
            all.spans.push(spans(code, index, |access| Some(access).filter(is_traced).map(run)));
        }
        all.writers = Vec::from_iter(sets);
        Ok(all)
    }
}

fn spans(code: &Code, index: InstId, run: impl Fn(Access) -> Option<[u32; 2]>) -> Vec<Span> {
    let (text, operands) = (code.text(index), code.operands());
    let start = text.len() - split_guard(text).1.len();
    let opcode = Span(start, start + mnemonic(code, index).len(), Role::Opcode, [0; 2]);
    let span = |term: &Term| match (term.value, term.span()) {
        (Value::Label(offset), span) => {
            let row = code.listing.index_of(offset)?.0;
            Some(Span(span.start, labelled_text(code, index).len(), Role::Target, [row, 0]))
        }
        // What is both read and written, such as an accumulator, is traced as the result.
        (_, span) => {
            let access = term.written.or(term.read)?;
            let role = if access.direction == Direction::Write { Role::Write } else { Role::Read };
            Some(Span(span.start, span.end, role, run(access)?))
        }
    };
    let (own, guard) = (operands.read(index), operands.guard(index));
    let mut spans = Vec::with_capacity(own.len() + 2);
    spans.push(opcode);
    spans.extend(own.iter().chain(&guard).flat_map(Operand::terms).filter_map(span));
    spans
}
