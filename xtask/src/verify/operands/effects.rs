//! Compares an instruction's operands with the registers that it reads and writes.

use anyhow::{Result, ensure};
use isascope_model::operand::{Operand, OperandKind, Value};
use isascope_model::{Access, Code, Direction, Kind, RegisterFile};

/// What AMD's instructions use without naming it.
const AMD_IMPLICIT: [RegisterFile; 5] = [
    RegisterFile::Exec,
    RegisterFile::Vcc,
    RegisterFile::Scc,
    RegisterFile::M0,
    RegisterFile::FlatScratch,
];

pub(super) fn check<'a>(
    kind: Kind,
    code: &Code,
    index: usize,
    operands: impl Iterator<Item = &'a Operand>,
) -> Result<()> {
    let (text, mut unnamed) = (code.text(index), code.effects.at(index).accesses.to_vec());
    let is_amd = matches!(kind, Kind::Hsaco | Kind::Assembly);
    let (mut halves, mut previous) = ([0, 0], None);
    for operand in operands {
        let is_address = matches!(operand.kind(), OperandKind::Memory | OperandKind::Constant);
        for term in operand
            .terms()
            .iter()
            .filter(|it| matches!(it.value, Value::Register(_) | Value::Zero | Value::True))
        {
            let name = &text[term.span()];
            ensure!(term.usage.is_some(), "{name} has no direction");
            let Some(spelled) = term.register() else { continue };
            ensure!(term.accesses().next().is_some(), "{name} is neither read nor written");
            ensure!(!is_address || term.written.is_none(), "{name} is written in an address");
            ensure!(
                term.read.is_none_or(|it| it.direction == Direction::Read),
                "{name}'s read writes"
            );
            ensure!(
                term.written.is_none_or(|it| it.direction == Direction::Write),
                "{name}'s write reads"
            );
            for access in term.accesses() {
                // AMD's text spells a whole run, of which an instruction may use a part.
                let fits = match is_amd {
                    true => access.registers().all(|it| spelled.registers().any(|own| own == it)),
                    false => (access.file, access.first) == (spelled.file, spelled.first),
                };
                ensure!(fits, "{name} is taken for {access:?}");
                // Some name the second of a pair that the operand before them stands for.
                let pair = Access { first: access.first.wrapping_sub(1), count: 2, ..access };
                let at = unnamed.iter().position(|it| *it == access);
                ensure!(
                    at.map(|at| unnamed.remove(at)).is_some()
                        || (access.count == 1 && previous == Some(pair)),
                    "{access:?} is not among the effects"
                );
                previous = Some(access);
            }
            if !is_address {
                ensure!(
                    term.read.is_none() || operand.is_read() == Some(true),
                    "{name} is not read"
                );
                ensure!(
                    term.written.is_none() || operand.is_written() == Some(true),
                    "{name} is not written"
                );
            }
        }
        // Each half has its result first, and no other.
        if text.starts_with("v_dual") && operand.kind() != OperandKind::Modifier {
            let is_second = text[..operand.span().start].contains("::");
            ensure!(operand.half() == usize::from(is_second), "an operand is in the wrong half");
            ensure!(
                operand.is_written() == Some(halves[operand.half()] == 0),
                "a half has the wrong result"
            );
            halves[operand.half()] += 1;
        }
    }
    let is_implicit = |access: &Access| match kind {
        Kind::Ptx => code
            .flow
            .names
            .iter()
            .any(|it| (it.file, it.first, &*it.name) == (access.file, access.first, "%.carry")),
        _ if is_amd => AMD_IMPLICIT.contains(&access.file),
        // From sm_80 to sm_89, the text leaves out the descriptor of a 64-bit address.
        _ if (access.file, access.count, access.direction)
            == (RegisterFile::UR, 2, Direction::Read) =>
        {
            text.contains('[')
                && !text.contains("desc[")
                && code.effects.at(index).operation.space.is_some()
        }
        // `PR` and `UPR` stand for the predicates that a mask picks.
        _ => matches!(access.file, RegisterFile::P | RegisterFile::UP) && text.contains("PR,"),
    };
    unnamed.retain(|access| !is_implicit(access));
    ensure!(unnamed.is_empty(), "no operand names {unnamed:?}");
    Ok(())
}

/// Without exact effects, nothing may be claimed of a register.
pub(super) fn check_unknown(operands: &[Operand]) -> Result<()> {
    let mut registers = operands.iter().flat_map(Operand::registers);
    ensure!(
        registers.all(|it| it.usage.is_none() && it.accesses().next().is_none()),
        "a direction is guessed"
    );
    Ok(())
}
