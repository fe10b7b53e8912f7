//! Wait counters: who raises them, in which order they finish, and who waits.
//!
//! After the chapters on data dependencies in AMD's instruction set references.

use isascope_model::operand::{Operand, Operands, Value};
use isascope_model::{
    Class, Counter, Effects, InstId, Listing, Modifier, Operation, Queue, RegisterFile, Signal,
    Signals, Space, Unfinished,
};

use crate::syntax::{counter, displacement, keyed, signed};

/// The waits of a listing's instructions, and the operations that they can be for.
pub fn signals(listing: &Listing, effects: &Effects) -> Signals {
    let (mut list, operands) = (Vec::new(), Operands::new(listing, effects));
    let waits =
        |it: &Operation| it.opcode.starts_with("s_wait") || it.opcode.starts_with("v_interp");
    for (index, effect) in effects.having(|it| waits(it) || !it.counters.is_empty()) {
        let operation = effect.operation;
        if waits(operation) {
            let wait = |counter, allowed| list.push((index, Signal::Wait { counter, allowed }));
            read_waits(&operation.opcode, || operands.unbound(index), wait);
        }
        list.extend(operation.counters.iter().map(|&counter| {
            let queue = queue(operation, counter);
            (index, Signal::Raise { counter, queue, unfinished: Unfinished::Results })
        }));
    }
    Signals { list, shared_fills: shared_fills(listing, effects), has_free_callees: true }
}

/// A load into LDS goes to where M0 points.
fn shared_fills(listing: &Listing, effects: &Effects) -> Vec<(InstId, Option<i64>)> {
    let is_fill = |it: &Operation| it.class == Class::Copy && it.space == Some(Space::Shared);
    if !effects.operations().any(is_fill) {
        return Vec::new();
    }
    let sets_m0 =
        |effect: &isascope_model::Effect<'_>| effect.writes().any(|it| it.file == RegisterFile::M0);
    let is_set_once = effects.iter().filter(sets_m0).count() == 1;
    let targets =
        rustc_hash::FxHashSet::from_iter(listing.code().iter().filter_map(|it| it.target));
    let (mut fills, mut m0) = (Vec::new(), None);
    for ((instruction, effect), index) in
        listing.code().iter().zip(effects.iter()).zip(InstId::all())
    {
        let operands = || Operands::new(listing, effects).unbound(index);
        m0 = m0.filter(|_| is_set_once || !targets.contains(&instruction.offset));
        if sets_m0(&effect) {
            let is_move = effect.operation.opcode.starts_with("s_mov");
            m0 = operands().get(1).and_then(signed).filter(|_| is_move);
        } else if is_fill(effect.operation) {
            let base = m0.filter(|_| !effect.operation.opcode.contains("_to_lds"));
            fills.push((index, base.map(|base| base.wrapping_add(displacement(&operands())))));
        }
    }
    fills
}

fn queue(operation: &Operation, counter: Counter) -> Option<Queue> {
    let position = Counter::ALL.iter().position(|each| *each == counter)?;
    (!operation.is_unordered).then_some(Queue(position as u8))
}

fn read_waits(
    opcode: &str,
    operands: impl Fn() -> Vec<Operand>,
    mut wait: impl FnMut(Counter, u8),
) {
    let mut wait = |counter: Option<Counter>, allowed: Option<i64>| {
        if let Some((counter, allowed @ 0..=0xffff)) = counter.zip(allowed) {
            wait(counter, (allowed & 63) as u8);
        }
    };
    let last = || operands().last().and_then(signed);
    match opcode {
        "s_waitcnt" => {
            for operand in operands() {
                if let Value::Counter(counter) = operand.value() {
                    wait(Some(counter), operand.integer());
                }
            }
        }
        "s_wait_idle" => Counter::ALL.iter().for_each(|&counter| wait(Some(counter), Some(0))),
        "s_wait_loadcnt_dscnt" | "s_wait_storecnt_dscnt" => {
            let both = last();
            wait(opcode.split('_').nth(2).and_then(counter), both.map(|both| both >> 8));
            wait(Some(Counter::Ds), both);
        }
        _ if opcode.starts_with("v_interp") => {
            let allowed = keyed(&operands(), Modifier::WaitExp).and_then(Operand::integer);
            wait(Some(Counter::Exp), allowed);
        }
        _ => {
            let name = opcode.strip_prefix("s_waitcnt_").or(opcode.strip_prefix("s_wait_"));
            name.and_then(counter).into_iter().for_each(|counter| wait(Some(counter), last()));
        }
    }
}
