//! Scoreboards: those in each instruction's controls, and the instructions that wait for a count.

use isascope_model::{Class, Counter, Effects, Listing, Queue, Signal, Signals, Unfinished};

use crate::lexer::{parse_hex, split_mnemonic};

/// The compiler waits for a count only on a scoreboard whose operations finish in order.
const IN_ORDER: Option<Queue> = Some(Queue(0));

/// These finish in order, whatever their scoreboards.
const SHARED_PIPE: [&str; 5] = ["LDS", "LDSM", "ATOMS", "SHFL", "MOVM"];

/// The waits of a listing's instructions, and the operations that they can be for.
pub fn signals(listing: &Listing, effects: &Effects) -> Signals {
    let (mut list, results) = (Vec::new(), result_scoreboards(listing, effects));
    for ((instruction, effect), index) in listing.code().iter().zip(effects.iter()).zip(0..) {
        let mut wait = |counter, allowed| list.push((index, Signal::Wait { counter, allowed }));
        let mask = instruction.controls.map_or(0, |controls| controls.wait_mask);
        (0..6).filter(|bit| mask >> bit & 1 == 1).for_each(|bit| wait(Counter::Scoreboard(bit), 0));
        let opcode = effect.operation.opcode.as_str();
        if matches!(opcode, "DEPBAR" | "WARPGROUP") {
            read_counts(split_mnemonic(listing.text(instruction)).1, wait);
        }
        let mut raise = |counter, unfinished| {
            list.push((index, Signal::Raise { counter, queue: IN_ORDER, unfinished }));
        };
        if let Some(controls) = instruction.controls {
            let scoreboards = [
                (controls.read_scoreboard, Unfinished::Sources),
                (results[index as usize], Unfinished::Results),
            ];
            for (number, unfinished) in scoreboards {
                number
                    .into_iter()
                    .for_each(|number| raise(Counter::Scoreboard(number), unfinished));
            }
        }
        // The last product of a group stands for them all.
        if opcode.ends_with("GMMA") && listing.text(instruction).contains("gsb0") {
            raise(Counter::Warpgroup, Unfinished::Results);
        }
    }
    // An instruction that only borrows a scoreboard must not be counted on it.
    let mut counted = Vec::from_iter(list.iter().filter_map(|(_, signal)| match *signal {
        Signal::Wait { counter: counter @ Counter::Scoreboard(_), allowed: 1.. } => Some(counter),
        _ => None,
    }));
    counted.sort_unstable();
    counted.dedup();
    list.retain(|&(index, signal)| match signal {
        Signal::Raise { counter, unfinished: Unfinished::Results, .. }
            if counted.contains(&counter) =>
        {
            listing.code()[index as usize].controls.is_some_and(|it| it.write_scoreboard.is_some())
        }
        _ => true,
    });
    Signals { list, ..Signals::default() }
}

/// For each instruction, the scoreboard whose end shows that its result is there.
///
/// Of a run in the [`SHARED_PIPE`], `ptxas` often gives one only to the last.
fn result_scoreboards(listing: &Listing, effects: &Effects) -> Vec<Option<u8>> {
    let own = listing.code().iter().map(|it| it.controls.and_then(|it| it.write_scoreboard));
    let (mut scoreboards, mut next) = (Vec::from_iter(own), None);
    for (index, scoreboard) in scoreboards.iter_mut().enumerate().rev() {
        let effect = effects.at(index);
        if effect.operation.class == Class::Control {
            next = None;
        } else if SHARED_PIPE.contains(&effect.operation.opcode.as_str())
            && effect.writes().next().is_some()
        {
            next = scoreboard.or(next);
            *scoreboard = next;
        }
    }
    scoreboards
}

/// Reads `SB0, 0x1, {2,1}`, where the braces list scoreboards that must reach 0.
fn read_counts(operands: &str, mut wait: impl FnMut(Counter, u8)) {
    let (counted, listed) = operands.split_once('{').unwrap_or((operands, ""));
    let mut parts = counted.split(',').map(str::trim);
    let counter = parts.next().and_then(|name| match name.strip_prefix("SB") {
        Some(number) => number.parse().ok().map(Counter::Scoreboard),
        None => (name == "gsb0").then_some(Counter::Warpgroup),
    });
    let allowed = parts.next().and_then(parse_hex).and_then(|count| u8::try_from(count).ok());
    if let Some((counter, allowed)) = counter.zip(allowed) {
        wait(counter, allowed);
    }
    for number in listed.split([',', '}']).filter_map(|number| number.trim().parse().ok()) {
        wait(Counter::Scoreboard(number), 0);
    }
}
