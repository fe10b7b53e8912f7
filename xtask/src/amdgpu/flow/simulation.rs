//! Runs the counters along one path, from the text and AMD's references alone.
//!
//! It shares the instructions' registers with the analysis, and nothing about counters or order.

use std::collections::VecDeque;

use isascope_model::{Access, Destination, Direction, Overwrite, Part};

use super::subject::Subject;

/// A wait on one counter, with a new count or none.
#[derive(Clone, Copy, Debug)]
pub struct Mutation {
    pub index: usize,
    pub counter: &'static str,
    pub allowed: Option<u8>,
}

const COUNTERS: [&str; 9] =
    ["vmcnt", "vscnt", "lgkmcnt", "loadcnt", "storecnt", "samplecnt", "bvhcnt", "dscnt", "kmcnt"];

/// The counters that an instruction waits for, with their counts.
pub fn waits(text: &str) -> Vec<(&'static str, u8)> {
    if !text.starts_with("s_wait") {
        return Vec::new();
    }
    let mnemonic = text.split(' ').next().unwrap_or(text);
    let bits = text.rsplit("0x").next().and_then(|digits| u16::from_str_radix(digits, 16).ok());
    let count = |counter: &str| match text.split_once(&format!("{counter}(")) {
        Some((_, rest)) => rest.split(')').next()?.parse().ok(),
        None if mnemonic == "s_wait_idle" => Some(0),
        None if mnemonic.contains(&format!("_{counter}_")) => Some((bits? >> 8) as u8),
        None if mnemonic.ends_with(&format!("_{counter}")) => Some(bits? as u8),
        None => None,
    };
    COUNTERS.into_iter().filter_map(|counter| Some((counter, count(counter)?))).collect()
}

/// The counters that an instruction raises, and for each whether it keeps its turn.
fn raises(subject: &Subject, index: usize) -> Vec<(&'static str, bool)> {
    let (generation, text) = (subject.generation().unwrap_or(9), subject.code.text(index));
    let (unit, name) = text.split(' ').next().and_then(|it| it.split_once('_')).unwrap_or_default();
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let returns = || subject.code.effects.at(index).writes().next().is_some() || has(&["load"]);
    let vector = || match generation {
        ..=9 => "vmcnt",
        10 | 11 if returns() => "vmcnt",
        10 | 11 => "vscnt",
        _ if has(&["bvh"]) => "bvhcnt",
        _ if has(&["sample", "gather", "msaa"]) => "samplecnt",
        _ if returns() || name == "inv" => "loadcnt",
        _ => "storecnt",
    };
    let [shared, scalar] = if generation < 12 { ["lgkmcnt"; 2] } else { ["dscnt", "kmcnt"] };
    match unit {
        _ if has(&["wait", "async", "prefetch", "gl0_inv", "gl1_inv"]) => Vec::new(),
        "s" if has(&["load", "memtime", "memrealtime", "sendmsg_rtn"]) => vec![(scalar, false)],
        "ds" => vec![(shared, true)],
        "flat" if generation > 8 => vec![(vector(), generation > 9), (shared, generation > 9)],
        "flat" | "global" | "scratch" | "buffer" | "tbuffer" | "image" => vec![(vector(), true)],
        _ => Vec::new(),
    }
}

/// The instructions of a random way from the start.
pub fn path(subject: &Subject, random: &mut fastrand::Rng) -> Vec<usize> {
    let (mut path, mut index, code) = (Vec::new(), 0, &subject.code);
    let mut visits = vec![0_u32; code.len() + 1];
    while index < code.len() && path.len() < 2 * code.len() {
        path.push(index);
        visits[index] += 1;
        index = match code.flow.transfer_at(index).map(|it| (&it.destination, it.is_conditional)) {
            Some((Destination::Jump(targets), is_conditional)) => {
                let target = targets[random.usize(..targets.len())].as_usize();
                // Going round each loop once, and seldom skipping ahead, passes most waits.
                let is_taken =
                    if target <= index { visits[index] % 2 == 1 } else { random.u8(..4) == 0 };
                if is_taken || !is_conditional { target } else { index + 1 }
            }
            None | Some((Destination::Call(_) | Destination::CallOutside, _)) => index + 1,
            Some(_) => break,
        };
    }
    path
}

fn overlap(a: Access, b: Access) -> bool {
    a.file == b.file
        && a.first < b.first + b.count
        && b.first < a.first + a.count
        && (a.part == b.part || a.part == Part::Whole || b.part == Part::Whole)
}

/// The first operation whose result is touched too early, and the counter that it is late on.
pub fn run(
    subject: &Subject,
    path: &[usize],
    mutation: Option<Mutation>,
) -> Option<(usize, &'static str)> {
    let code = &subject.code;
    // For each counter, the operations under way and whether they keep their turn.
    let mut queues = COUNTERS.map(|counter| (counter, VecDeque::<(usize, bool)>::new()));
    for &index in path {
        let (effect, raised) = (code.effects.at(index), raises(subject, index));
        for (counter, allowed) in waits(code.text(index)) {
            let mutated = mutation.filter(|it| (it.index, it.counter) == (index, counter));
            let Some(allowed) = mutated.map_or(Some(allowed), |it| it.allowed) else { continue };
            let (_, queue) = queues.iter_mut().find(|(name, _)| *name == counter)?;
            settle(queue, allowed.into());
        }
        for (counter, queue) in &mut queues {
            for &(producer, is_ordered) in queue.iter() {
                let follows = is_ordered && raised.contains(&(counter, true));
                let is_partial = code.flow.overwrites[index] == Overwrite::Partial;
                let clashes = |own: &Access| {
                    let is_write = own.direction == Direction::Write || is_partial;
                    !(follows && is_write)
                        && code.effects.at(producer).writes().any(|late| overlap(late, *own))
                };
                if effect.accesses.iter().any(clashes) {
                    return Some((producer, counter));
                }
            }
            if let Some(&(_, is_ordered)) = raised.iter().find(|(name, _)| name == counter) {
                queue.push_back((index, is_ordered));
                settle(queue, capacity(subject, counter));
            }
            // A callee starts by waiting for everything.
            if code.text(index).starts_with("s_swap") || code.text(index).starts_with("s_call") {
                queue.clear();
            }
        }
    }
    None
}

/// The most that a counter can hold. An operation that would exceed that does not issue yet.
fn capacity(subject: &Subject, counter: &str) -> usize {
    match (counter, subject.generation()) {
        ("vmcnt", Some(8)) | ("lgkmcnt", Some(8 | 9)) => 15,
        _ => 63,
    }
}

/// Leaves what can still be under way when the counter is at most `allowed`.
fn settle(queue: &mut VecDeque<(usize, bool)>, allowed: usize) {
    let mut done =
        queue.iter().filter(|(_, is_ordered)| *is_ordered).count().saturating_sub(allowed);
    queue.retain(|&(_, is_ordered)| {
        let is_done = allowed == 0 || (is_ordered && done > 0);
        done -= usize::from(is_ordered && done > 0);
        !is_done
    });
}
