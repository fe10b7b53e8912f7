//! Which job each SASS instruction is. The counters of real profiles tell which share a pipe.

use isascope_model::operand::{Axis, Operand, OperandKind, Special, Term, Value};
use isascope_model::work::{BarrierUse, Job, Sum, Work};
use isascope_model::{Class, Code, InstId, Modifier, Operation, Register, Space};

use crate::lexer::split_mnemonic;
use crate::products;
use crate::syntax::memory;

/// The work of each instruction.
pub fn work(code: &Code) -> Work {
    let mut work = Work { jobs: Vec::with_capacity(code.len()), ..Work::default() };
    let mut known = vec![None; code.effects.operations().len()];
    for (effect, index) in code.effects.iter().zip(InstId::all()) {
        let (operation, text) =
            (effect.operation, code.listing.text_bytes(&code.listing.code()[index]));
        let (mut own, needs_operands) = *known[effect.operation_index].get_or_insert_with(|| {
            (
                (job(operation, split_mnemonic(code.text(index)).0), flops(operation)),
                needs_operands(operation),
            )
        });
        if text.starts_with(b"@!PT ") || text.starts_with(b"@!UPT ") {
            own = (Job::Never, 0);
        } else if needs_operands {
            own.0 = add_details(&mut work, code, index).unwrap_or(own.0);
        }
        work.jobs.push(own);
    }
    work
}

fn job(operation: &Operation, mnemonic: &str) -> Job {
    let (opcode, has) = (operation.opcode.as_str(), |it| operation.modifiers.has(it));
    match (opcode, operation.class) {
        (_, Class::Matrix) => Job::Product,
        ("ULDC" | "UMOV", _) => Job::UniformConstant,
        ("VOTEU" | "R2UR" | "REDUX" | "UP2UR" | "UR2UP", _) => Job::Uniform,
        (_, Class::Integer | Class::Logic | Class::Compare | Class::Float | Class::Convert)
            if opcode.starts_with('U') =>
        {
            Job::Uniform
        }
        ("IMAD" | "IMUL", _) if has(Modifier::Wide) || has(Modifier::High) => Job::WideProduct,
        ("IMAD" | "IMUL" | "IMUL32I" | "IDP" | "VIADD", _) => Job::IntegerProduct,
        ("CS2R", _) => Job::Clear,
        (
            "FMNMX" | "FMNMX3" | "HMNMX2" | "VHMNMX" | "I2FP" | "F2FP" | "I2IP" | "F2IP" | "I2I",
            _,
        ) => Job::Logic,
        ("MOV" | "MOV32I" | "MOV64IUR" | "P2R" | "R2P" | "VOTE", _) => Job::Logic,
        ("FADD2" | "FMUL2" | "FFMA2", _) => Job::FloatPair,
        (_, Class::Convert) if has(Modifier::Wide) => Job::WideConversion,
        ("FCHK" | "POPC" | "FLO" | "BREV", _) | (_, Class::Special | Class::Convert) => {
            Job::Special
        }
        (_, Class::Float | Class::Compare) if opcode.starts_with('D') => Job::Double,
        ("HFMA2", _) if mnemonic.contains(".MMA") => Job::HalfOnTensor,
        (_, Class::Float | Class::Compare) if opcode.starts_with('H') => Job::Half,
        (_, Class::Float) => Job::Float,
        (_, Class::Integer | Class::Logic | Class::Compare) => Job::Logic,
        ("SHFL" | "MOVM" | "MATCH", _) => Job::Shared,
        (_, Class::Load | Class::Store | Class::Atomic | Class::Copy)
            if !opcode.starts_with('U') =>
        {
            match operation.space {
                Some(Space::Shared) if operation.class != Class::Copy => Job::Shared,
                Some(Space::Constant | Space::Tensor) => Job::Issue,
                _ => Job::Memory,
            }
        }
        _ => Job::Issue,
    }
}

fn flops(operation: &Operation) -> u8 {
    let opcode = operation.opcode.as_str();
    let each = match operation.class {
        Class::Float if opcode.starts_with('U') || opcode.contains("MNMX") => 0,
        Class::Float => 1 + u8::from(opcode.contains("FMA")),
        _ => 0,
    };
    each * operation.result_type.map_or(1, |it| it.elements as u8)
}

fn needs_operands(operation: &Operation) -> bool {
    const OPCODES: [&str; 8] =
        ["S2R", "BAR", "SYNCS", "ARRIVES", "UTCBAR", "UTMALDG", "UBLKCP", "LDGSTS"];
    operation.class == Class::Matrix || OPCODES.contains(&operation.opcode.as_str())
}

/// Returns the instruction's job, if its operands decide that.
fn add_details(work: &mut Work, code: &Code, index: InstId) -> Option<Job> {
    let (operation, text) = (code.effects.at(index).operation, code.text(index));
    let (mnemonic, operands) = (split_mnemonic(text).0, || code.operands().unbound(index));
    let mut barrier = |name, [signals, awaits]: [bool; 2], expects| {
        let is_in_memory = operation.opcode != "BAR";
        work.barriers.push((index, BarrierUse { name, is_in_memory, signals, awaits, expects }));
    };
    match operation.opcode.as_str() {
        // Only the number of a thread comes through the pipe of loads.
        "S2R" => {
            let is_own = |it: &Operand| {
                Axis::ALL.iter().any(|&axis| it.value() == Value::Special(Special::ThreadId(axis)))
            };
            return operands().iter().any(is_own).then_some(Job::Shared);
        }
        "BAR" => barrier(
            sum(operands().first()?.terms().iter()),
            [true, !mnemonic.contains(".ARV")],
            None,
        ),
        "SYNCS" if mnemonic.contains(".PHASECHK") => {
            barrier(sum(memory(&operands())?.address()), [false, true], None);
        }
        "SYNCS" if mnemonic.contains(".ARRIVE") => {
            let (operands, is_plain) =
                (operands(), mnemonic.contains("T0") || mnemonic.contains("T1"));
            let expects = operands.last().and_then(|it| register(it.terms().first()?));
            barrier(
                sum(memory(&operands)?.address()),
                [true, false],
                expects.filter(|_| !is_plain),
            );
        }
        "ARRIVES" | "UTCBAR" => barrier(sum(memory(&operands())?.address()), [true, false], None),
        "UTMALDG" | "UBLKCP" if operation.space == Some(Space::Shared) => {
            work.bulk_copies.push(index)
        }
        "LDGSTS" if mnemonic.contains(".BYPASS") => work.uncached.push(index),
        _ if operation.class != Class::Matrix => {}
        opcode if opcode.starts_with("UTC") => {
            work.described.push((index, products::described(mnemonic, text, &operands())?));
        }
        _ => {
            let first_is_shared =
                || operands().get(1).is_some_and(|it| it.kind() == OperandKind::Memory);
            work.products.push((index, products::named(mnemonic, first_is_shared)?));
        }
    }
    None
}

fn register(term: &Term) -> Option<Register> {
    term.register()?.registers().next()
}

fn sum<'a>(terms: impl Iterator<Item = &'a Term> + Clone) -> Sum {
    let mut registers = terms.clone().filter_map(register);
    let constant = terms.filter_map(Term::integer).fold(0, i64::wrapping_add) as u32;
    Sum { registers: [registers.next(), registers.next()], constant }
}
