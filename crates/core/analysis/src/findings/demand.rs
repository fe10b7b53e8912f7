//! Why a kernel spills: the values that are needed at once, by the line that made them.
//!
//! After allocation the registers never show more than the limit. So spill slots are followed as one
//! more register file, and each value is traced back through its copies, spills and reloads.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use isascope_model::{
    Access, BlockId, Class, Code, Direction, Effects, Idioms, InstId, Register, RegisterFile,
    SourceLine, SourceMap, SpillKind,
};

use crate::{Chains, Context, ControlFlow, Liveness, State, TooLarge, budgets};

/// No GPU gives a thread more stack.
const MAX_FRAME_BYTES: i64 = 1 << 20;

/// A value is not traced through more copies than this.
const MAX_COPIES: usize = 64;

/// The values of one line or, without lines, of one opcode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Maker<'map> {
    /// Their line.
    pub line: Option<SourceLine<'map>>,
    /// If they have none, a line that uses one of them.
    pub used_at: Option<SourceLine<'map>>,
    /// The instruction that made most of them. `None` for values that the kernel starts with.
    pub index: Option<InstId>,
    /// The 32-bit registers that they need.
    pub registers: u32,
    /// How many of those are in memory at the peak.
    pub spilled: u32,
}

/// The point at which most values are needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Demand<'map> {
    /// The instruction.
    pub index: InstId,
    /// The loops that it is in.
    pub loop_depth: u32,
    /// The main file that ran out.
    pub file: RegisterFile,
    /// The registers that `setmaxnreg` gives this part of the kernel, if it does.
    pub budget: Option<u32>,
    /// Who made the values, the most first. A value with several copies counts once.
    pub makers: Vec<Maker<'map>>,
}

impl Demand<'_> {
    /// The registers that would hold them all.
    pub fn registers(&self) -> u32 {
        self.makers.iter().map(|maker| maker.registers).sum()
    }

    /// How many of them are in memory.
    pub fn spilled(&self) -> u32 {
        self.makers.iter().map(|maker| maker.spilled).sum()
    }
}

pub(super) fn find<'map>(context: &'map Context<'_>) -> Result<Option<Demand<'map>>, TooLarge> {
    use RegisterFile::{Agpr, R, Sgpr, SpillSlot, UR, Vgpr};
    let Context { kernel, code, source, .. } = context;
    let (flow, liveness, idioms) = (context.control_flow(), context.liveness()?, context.idioms());
    let is_only =
        |kind| !idioms.spills.is_empty() && idioms.spills.iter().all(|it| it.kind == kind);
    let files: &[RegisterFile] = match kernel.kind.register_files()[0] {
        Vgpr if is_only(SpillKind::Lane) => &[Sgpr],
        Vgpr => &[Vgpr, Agpr, SpillSlot],
        _ if is_only(SpillKind::Register) => &[UR],
        _ => &[R, SpillSlot],
    };
    let effects = with_slots(code, idioms);
    let with_slots =
        effects.as_ref().map(|effects| Liveness::new(effects, &code.flow)).transpose()?;
    let liveness = with_slots.as_ref().unwrap_or(liveness);
    let part = (files[0] == R).then(|| budgets::tightest(idioms, flow, liveness, files)).flatten();
    let peak = || liveness.peak(files).map(|peak| (peak.first_row, None));
    let Some((index, budget)) = part.or_else(peak) else { return Ok(None) };
    let index = InstId::new(index);
    let effects = effects.as_ref().unwrap_or(&code.effects);
    let mut tracer = Tracer { code, effects, idioms, flow, files, chains: Chains::new(liveness) };

    // Each value with whether it is only in memory.
    let (mut values, mut rows) = (BTreeMap::new(), liveness.rows());
    for &file in files {
        rows.at(index.as_usize()).visit(file, |number, state| {
            let made = tracer.maker(index, Register { file, number }, state == State::Written);
            *values.entry(made).or_insert(true) &= file == SpillSlot;
        });
    }
    let (mut groups, usual_lines) = (BTreeMap::<_, Vec<_>>::new(), usual_lines(code, flow, source));
    let line_at = |index| source.own_line_at(code.offset(index));
    for ((made, register), is_spilled) in values {
        let usual =
            made.and_then(|made| usual_lines.get(&accumulation(code, flow, made)?).copied());
        let line = usual.or_else(|| line_at(made?));
        let name = made.map(|made| &effects.at(made).operation.name);
        groups
            .entry((line, name.filter(|_| line.is_none())))
            .or_default()
            .push((name, made, register, is_spilled));
    }
    let maker = |((line, _), mut values): ((Option<_>, _), Vec<(_, Option<InstId>, _, bool)>)| {
        values.sort_unstable();
        let most =
            values.chunk_by(|a, b| a.0 == b.0).max_by_key(|same| same.len()).unwrap_or_default();
        let example = most.first().and_then(|&(_, made, register, _)| Some((made?, register)));
        let used = example
            .filter(|_| line.is_none())
            .and_then(|(made, register)| liveness.next_uses_after(made, &[register])[0]);
        Maker {
            line,
            used_at: used.and_then(line_at),
            index: example.map(|(made, _)| made),
            registers: values.len() as u32,
            spilled: values.iter().filter(|(.., is_spilled)| *is_spilled).count() as u32,
        }
    };
    let mut makers = Vec::from_iter(groups.into_iter().map(maker));
    makers.sort_by_key(|maker| Reverse(maker.registers));
    Ok(Some(Demand { index, loop_depth: flow.depth_at(index), file: files[0], budget, makers }))
}

/// The matrix products of one block that add into the same registers.
type Accumulation = (BlockId, Access);

fn accumulation(code: &Code, flow: &ControlFlow, index: InstId) -> Option<Accumulation> {
    let effect = code.effects.at(index);
    let sum = effect.writes().next().filter(|_| effect.operation.class == Class::Matrix)?;
    Some((flow.blocks.block_at(index), sum))
}

/// The line that most products of each accumulation have. `ptxas` gives some that of a neighbour.
fn usual_lines<'map>(
    code: &Code,
    flow: &ControlFlow,
    source: &'map SourceMap,
) -> BTreeMap<Accumulation, SourceLine<'map>> {
    let placed =
        |index| Some((accumulation(code, flow, index)?, source.own_line_at(code.offset(index))?));
    let mut products = Vec::from_iter(InstId::up_to(code.len()).filter_map(placed));
    products.sort_unstable();
    let usual = |all: &[(Accumulation, SourceLine<'map>)]| {
        Some(all.chunk_by(PartialEq::eq).max_by_key(|same| same.len())?[0])
    };
    products.chunk_by(|a, b| a.0 == b.0).filter_map(usual).collect()
}

/// The effects with the slots that spills write and reloads read, if any has one.
fn with_slots(code: &Code, idioms: &Idioms) -> Option<Effects> {
    let base = idioms.spills.iter().filter_map(|spill| spill.slot).min()?;
    let (mut effects, mut spills) = (Effects::default(), idioms.spills.iter().peekable());
    code.effects.operations().for_each(|it| _ = effects.add_operation(it.clone()));
    for (effect, index) in code.effects.iter().zip(InstId::all()) {
        let slot = spills.next_if(|spill| spill.index == index).and_then(|spill| {
            let place = spill.slot?.checked_sub(base).filter(|&place| place < MAX_FRAME_BYTES)?;
            let direction = if spill.is_reload { Direction::Read } else { Direction::Write };
            Some(Access::new(
                RegisterFile::SpillSlot,
                place as u32 / 4,
                spill.bytes.div_ceil(4),
                direction,
            ))
        });
        effects.push(effect.operation_index, |accesses| {
            accesses.extend(effect.accesses.iter().chain(&slot));
            effect.certainty
        });
    }
    Some(effects)
}

struct Tracer<'kernel> {
    code: &'kernel Code,
    effects: &'kernel Effects,
    idioms: &'kernel Idioms,
    flow: &'kernel ControlFlow,
    files: &'kernel [RegisterFile],
    chains: Chains<&'kernel Liveness>,
}

impl Tracer<'_> {
    /// The instruction that made a value, and the register that it wrote. Of several, it is the
    /// deepest in loops, so that an accumulator belongs to its update and not to its first zero.
    fn maker(
        &mut self,
        index: InstId,
        register: Register,
        is_written: bool,
    ) -> (Option<InstId>, Register) {
        let mut writers = |index, register| {
            let found = self.chains.definitions(index, register).writers;
            Vec::from_iter(found.into_iter().map(|writer| (writer, register)))
        };
        let mut stack = if is_written { vec![(index, register)] } else { writers(index, register) };
        let (mut seen, mut makers) = (BTreeSet::new(), Vec::new());
        while let Some((writer, written)) = stack.pop().filter(|_| seen.len() < MAX_COPIES) {
            if seen.insert((writer, written)) {
                match copied(self.code, self.effects, self.idioms, self.files, writer, written) {
                    Some(source) => stack.extend(writers(writer, source)),
                    None => makers.push((writer, written)),
                }
            }
        }
        let weight = |&(writer, _): &(InstId, Register)| {
            let computes = self.effects.at(writer).operation.class != Class::Move;
            (computes, self.flow.depth_at(writer), writer <= index, writer)
        };
        makers
            .into_iter()
            .max_by_key(weight)
            .map_or((None, register), |(writer, written)| (Some(writer), written))
    }
}

/// The register that an instruction copies into `written`, if it is a copy within `files`.
fn copied(
    code: &Code,
    effects: &Effects,
    idioms: &Idioms,
    files: &[RegisterFile],
    index: InstId,
    written: Register,
) -> Option<Register> {
    let effect = effects.at(index);
    let is_spill = idioms.spill_at(index).is_some();
    if effect.operation.class != Class::Move && !is_spill {
        return None;
    }
    let (position, write) = effect.writes().enumerate().find(|(_, it)| it.contains(written))?;
    let is_source = |read: &Access| {
        files.contains(&read.file)
            && read.count == write.count
            && !code.flow.convention.reserved.contains(read)
    };
    // A pair of copies in one instruction is not taken apart.
    let source = effect
        .reads()
        .filter(is_source)
        .last()
        .filter(|_| position == 0 && effect.writes().count() == 1)?;
    Some(Register { file: source.file, number: source.first + written.number - write.first })
}
