//! Where a listing's instructions send control, and NVIDIA's rules for calls.

use isascope_model::operand::{Operand, Operands, Value};
use isascope_model::{
    Access, Class, Convention, Destination, Direction, Effects, Flow, Guard, InstId, Listing,
    Modifier, Overwrite, Register, RegisterFile, Steering, Transfer,
};

use crate::cubin::Facts;
use crate::{saves, steering, syntax};

/// How far before a call its return address is looked for.
const MAX_CALL_SETUP: usize = 256;

/// `facts` is asked for only if a branch or call needs it.
pub(crate) fn build<Error>(
    listing: &Listing,
    effects: &Effects,
    facts: impl Fn() -> Result<Facts, Error>,
) -> Result<Flow, Error> {
    let mut flow = Flow { convention: convention(), ..Flow::default() };
    flow.overwrites = vec![Overwrite::Whole; listing.code().len()];
    for (instruction, index) in listing.code().iter().zip(InstId::all()) {
        let guard = syntax::guard(listing.text_bytes(instruction));
        let Some((predicate, is_negated)) = guard.filter(|it| *it != (Value::True, false)) else {
            continue;
        };
        flow.overwrites[index] = Overwrite::Guarded;
        if let Value::Register(Access { file, first: number, .. }) = predicate {
            flow.guards.push((index, Guard { register: Register { file, number }, is_negated }));
        }
    }
    let mut known_facts = None;
    for ((instruction, effect), index) in
        listing.code().iter().zip(effects.iter()).zip(InstId::all())
    {
        if effect.operation.class != Class::Control && instruction.target.is_none() {
            continue;
        }
        let target = instruction.target.and_then(|offset| listing.index_of(offset));
        let opcode = effect.operation.opcode.as_str();
        if known_facts.is_none() && matches!(opcode, "BRX" | "BRXU" | "JMX" | "JMXU" | "CALL") {
            known_facts = Some(facts()?);
        }
        let jump = |target: Option<InstId>| {
            target.map_or(Destination::Unknown, |to| Destination::Jump(vec![to]))
        };
        let destination = match (opcode, &known_facts) {
            ("BRA", _) => jump(target),
            ("BRX" | "BRXU" | "JMX" | "JMXU", Some(facts)) => {
                switch(listing, facts, instruction.offset)
            }
            ("CALL", Some(facts)) => {
                match target.filter(|_| !is_relocated(facts, instruction.offset)) {
                    Some(entry) if is_true_call(listing, effects, facts, index) => {
                        Destination::Call(entry)
                    }
                    Some(_) => jump(target),
                    None => Destination::CallOutside,
                }
            }
            ("CAL", _) => target.map_or(Destination::CallOutside, Destination::Call),
            ("JCAL", _) => Destination::CallOutside,
            ("RET" | "RTT", _) => Destination::Return,
            ("EXIT" | "KILL", _) => Destination::Exit,
            // The last three take their target from a stack, before sm_70.
            ("JMP" | "SYNC" | "BRK" | "CONT", _) => Destination::Unknown,
            ("BSSY" | "SSY", _) => {
                flow.reconvergence.extend(target.map(|meeting| (index, meeting)));
                continue;
            }
            _ => continue,
        };
        let is_conditional = flow.overwrites[index] == Overwrite::Guarded
            || effect.operation.modifiers.has(Modifier::OnDivergence)
            || match steering(listing.text_bytes(instruction)) {
                Steering::Jump { is_conditional } if target.is_some() => is_conditional,
                Steering::Leave { is_conditional, .. } => is_conditional,
                _ => has_condition(opcode, &Operands::new(listing, effects).unbound(index)),
            };
        flow.transfers.push(Transfer { index, destination, is_conditional });
    }
    flow.saved = saves::find(listing, effects, &flow);
    Ok(flow)
}

/// A condition is the first operand, as in `BRA.U !UP0, 0x80`.
fn has_condition(opcode: &str, operands: &[Operand]) -> bool {
    match operands.first().map(Operand::value) {
        _ if opcode == "BRA" && operands.len() > 1 => true,
        Some(Value::Register(first)) => matches!(first.file, RegisterFile::P | RegisterFile::UP),
        first => matches!(first, Some(Value::True | Value::OtherRegister)),
    }
}

fn switch(listing: &Listing, facts: &Facts, offset: u32) -> Destination {
    let recorded = facts.indirect_branches.iter().find(|(branch, _)| *branch == offset);
    let targets =
        recorded.and_then(|(_, all)| all.iter().map(|&to| listing.index_of(to)).collect());
    targets.map_or(Destination::Unknown, Destination::Jump)
}

fn is_relocated(facts: &Facts, offset: u32) -> bool {
    facts.relocations.iter().any(|relocation| relocation.offset == u64::from(offset))
}

/// For sm_80 to sm_89, `ptxas` also leaves long loops by a `CALL` that never returns. A true call
/// goes to a function's symbol or, in text without symbols, follows a move of its return address.
fn is_true_call(listing: &Listing, effects: &Effects, facts: &Facts, index: InstId) -> bool {
    let mut starts = facts.inner_functions.iter().map(|(offset, _)| *offset).chain([0]);
    starts.any(|start| Some(start) == listing.code()[index].target)
        || return_address_move(listing, effects, index).is_some()
}

/// The instruction that puts the return address of the call at an index into a register.
pub(crate) fn return_address_move(
    listing: &Listing,
    effects: &Effects,
    index: InstId,
) -> Option<InstId> {
    let next = listing.code()[index].offset.checked_add(16)?;
    let sets_return = |&earlier: &InstId| {
        let name = &effects.at(earlier).operation.name;
        (name.as_bytes().windows(3).any(|it| it == b"MOV") || name == "LEPC")
            && syntax::last_number(listing.text_bytes(&listing.code()[earlier])) == Some(next)
    };
    InstId::up_to(index.as_usize()).rev().take(MAX_CALL_SETUP).find(sets_return)
}

/// As `nvdisasm -plr` shows it at calls, and as `ptxas` passes arguments and the return address.
fn convention() -> Convention {
    use RegisterFile::{P, R, UP, UR};
    let run =
        |file, first: u32, last: u32| Access::new(file, first, last + 1 - first, Direction::Read);
    Convention {
        arguments: vec![run(R, 4, 23)],
        results: vec![run(R, 0, 0), run(R, 3, 15), run(P, 0, 6), run(UR, 4, 35), run(UP, 0, 6)],
        may_keep_results: false,
        returned: vec![run(R, 2, 2), run(R, 4, 254), run(UR, 36, 254)],
        reserved: vec![run(R, 1, 1)],
        supplied: None,
    }
}
