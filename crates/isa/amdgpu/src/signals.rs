//! Wait counters: who raises them, in which order they finish, and who waits.
//!
//! After the chapters on data dependencies in AMD's instruction set references.

use isascope_model::{
    Class, Counter, Effects, Listing, Operation, Queue, RegisterFile, Signal, Signals, Space,
    Unfinished,
};

use crate::addresses::number;
use crate::idioms::displacement;

/// The waits of a listing's instructions, and the operations that they can be for.
pub fn signals(listing: &Listing, effects: &Effects) -> Signals {
    let mut list = Vec::new();
    for ((instruction, effect), index) in listing.code().iter().zip(effects.iter()).zip(0..) {
        let operation = effect.operation;
        if operation.class == Class::Sync || operation.opcode.starts_with("v_interp") {
            read_waits(listing.text(instruction), |counter, allowed| {
                list.push((index, Signal::Wait { counter, allowed }));
            });
        }
        list.extend(operation.counters.iter().map(|&counter| {
            let queue = queue(operation, counter);
            (index, Signal::Raise { counter, queue, unfinished: Unfinished::Results })
        }));
    }
    Signals { list, shared_fills: shared_fills(listing, effects), has_free_callees: true }
}

/// A load into LDS goes to where M0 points.
fn shared_fills(listing: &Listing, effects: &Effects) -> Vec<(u32, Option<i64>)> {
    let is_fill = |it: &Operation| it.class == Class::Copy && it.space == Some(Space::Shared);
    if !effects.operations().iter().any(is_fill) {
        return Vec::new();
    }
    let sets_m0 =
        |effect: &isascope_model::Effect<'_>| effect.writes().any(|it| it.file == RegisterFile::M0);
    let is_set_once = effects.iter().filter(sets_m0).count() == 1;
    let targets =
        rustc_hash::FxHashSet::from_iter(listing.code().iter().filter_map(|it| it.target));
    let (mut fills, mut m0) = (Vec::new(), None);
    for ((instruction, effect), index) in listing.code().iter().zip(effects.iter()).zip(0..) {
        let text = listing.text(instruction);
        m0 = m0.filter(|_| is_set_once || !targets.contains(&instruction.offset));
        if sets_m0(&effect) {
            m0 = text
                .split_once(" m0, ")
                .filter(|it| it.0.starts_with("s_mov"))
                .and_then(|it| number(it.1));
        } else if is_fill(effect.operation) {
            let uses_m0 = !effect.operation.opcode.contains("_to_lds");
            fills.push((
                index,
                m0.filter(|_| uses_m0).map(|base| base.wrapping_add(displacement(text))),
            ));
        }
    }
    fills
}

fn queue(operation: &Operation, counter: Counter) -> Option<Queue> {
    let position = Counter::ALL.iter().position(|each| *each == counter)?;
    (!operation.is_unordered).then_some(Queue(position as u8))
}

fn counter(name: &str) -> Option<Counter> {
    Counter::ALL.iter().copied().find(|counter| counter.name() == name)
}

fn read_waits(text: &str, mut wait: impl FnMut(Counter, u8)) {
    let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
    let count = |text: &str| number(text).and_then(|count| u16::try_from(count).ok());
    let last = operands.rsplit(' ').next().and_then(count);
    let mut wait = |counter: Option<Counter>, allowed: Option<u16>| {
        if let Some((counter, allowed)) = counter.zip(allowed) {
            wait(counter, (allowed & 63) as u8);
        }
    };
    match mnemonic {
        "s_waitcnt" => {
            for (name, allowed) in operands.split(' ').filter_map(|each| each.split_once('(')) {
                wait(counter(name), count(allowed.trim_end_matches(')')));
            }
        }
        "s_wait_idle" => Counter::ALL.iter().for_each(|&counter| wait(Some(counter), Some(0))),
        "s_wait_loadcnt_dscnt" | "s_wait_storecnt_dscnt" => {
            wait(mnemonic.split('_').nth(2).and_then(counter), last.map(|both| both >> 8));
            wait(Some(Counter::Ds), last);
        }
        _ if mnemonic.starts_with("v_interp") => {
            let given = operands.split(' ').find_map(|each| each.strip_prefix("wait_exp:"));
            wait(Some(Counter::Exp), given.and_then(count));
        }
        _ => {
            let name = mnemonic.strip_prefix("s_waitcnt_").or(mnemonic.strip_prefix("s_wait_"));
            wait(name.and_then(counter), last);
        }
    }
}
