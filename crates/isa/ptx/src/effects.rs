//! The registers that a function's instructions read and write.

use isascope_model::{Access, Certainty, Direction, Effects, Operation};
use rustc_hash::FxHashMap;

use crate::cursor::ascii;
use crate::error::Fault;
use crate::function::Function;
use crate::opcodes::{self, Results, Rules};
use crate::operands::{self, Name};
use crate::registers::{Registers, Shape};
use crate::statement::{Body, Statement, Written};

/// The flag that `add.cc` writes and `addc` reads. No register can have this name.
const CARRY: &[u8] = b"%.carry";

/// `on_register` sees each use of a register with its name.
pub(crate) fn build<'text>(
    text: &'text [u8],
    function: &'text Function,
    mut on_register: impl FnMut(Name<'text>, Access),
) -> Result<Effects, Fault> {
    let (mut effects, mut registers) =
        (Effects::default(), Registers::for_body(function.body.len()));
    let parameters = function.signature.registers.iter().map(String::as_bytes);
    parameters.for_each(|name| registers.declare(name, None, Shape::WORD));
    registers.declare(CARRY, None, Shape::PREDICATE);
    let mut known: FxHashMap<&[u8], (usize, Rules)> = FxHashMap::default();
    let mut body = Body::new(text, function.body.clone());
    while let Some(statement) = body.next()? {
        match statement {
            Statement::Open(_) => registers.open_scope(),
            Statement::Close => registers.close_scope(),
            Statement::Registers(declaration) => registers.read_declaration(declaration),
            Statement::Instruction(written) => {
                let (operation, rules) = *known.entry(written.mnemonic).or_insert_with(|| {
                    let (operation, rules) = describe(&written);
                    (effects.add_operation(operation), rules)
                });
                let is_sure = rules.results != Results::Unknown;
                effects.push(operation, |accesses| {
                    visit_uses(&written, rules, |name, direction| {
                        // Only a sure write shows that an undeclared name is a register.
                        let found = registers.find(name, is_sure && direction == Direction::Write);
                        if let Some(access) = found {
                            on_register(name, access);
                            accesses.push(Access { direction, ..access });
                        }
                    });
                    if is_sure { Certainty::Exact } else { Certainty::AtMost }
                });
            }
            Statement::Label(_) | Statement::BranchTargets(..) => {}
        }
    }
    Ok(effects)
}

fn describe(written: &Written<'_>) -> (Operation, Rules) {
    let mut mnemonic = Vec::new();
    written.write_mnemonic(&mut mnemonic);
    opcodes::describe(ascii(&mnemonic))
}

/// Calls `visit` for each name that is read or written. An unknown opcode may do both to any.
fn visit_uses<'text>(
    written: &Written<'text>,
    rules: Rules,
    mut visit: impl FnMut(Name<'text>, Direction),
) {
    let implicit =
        |name, position| Name { name, selector: &[], operand: 0, position, is_address: false };
    if let Some((predicate, _)) = written.guard {
        visit(implicit(predicate, 0), Direction::Read);
    }
    for name in operands::names(written.operands) {
        let (reads, writes) = match (rules.results, name.operand) {
            _ if name.is_address => (true, false),
            (Results::Unknown, _) | (Results::Accumulator, 0) => (true, true),
            (Results::First, 0) | (Results::FirstTwo, 0 | 1) => (false, true),
            (Results::Parenthesised, 0) if written.operands.starts_with(b"(") => (false, true),
            _ => (true, false),
        };
        if reads {
            visit(name, Direction::Read);
        }
        if writes {
            visit(name, Direction::Write);
        }
    }
    if rules.reads_carry {
        visit(implicit(CARRY, u32::MAX), Direction::Read);
    }
    if rules.writes_carry {
        visit(implicit(CARRY, u32::MAX), Direction::Write);
    }
}

/// The names in one instruction's operands, whether or not they are registers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OperandNames<'text> {
    /// Those that it reads, in order.
    pub read: Vec<&'text [u8]>,
    /// Those that it writes, in order.
    pub written: Vec<&'text [u8]>,
}

/// The operands of the instruction that `text` starts with, if it starts with one.
pub fn operand_names(text: &[u8]) -> Option<OperandNames<'_>> {
    let Statement::Instruction(written) = Body::new(text, 0..text.len()).next().ok()?? else {
        return None;
    };
    let (_, rules) = describe(&written);
    let mut names = OperandNames::default();
    visit_uses(&written, rules, |Name { name, .. }, direction| match direction {
        _ if name == CARRY => {}
        Direction::Read => names.read.push(name),
        Direction::Write => names.written.push(name),
    });
    Some(names)
}
