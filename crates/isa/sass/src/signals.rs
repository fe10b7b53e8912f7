//! Scoreboards: those in each instruction's controls, and the instructions that wait for a count.

use isascope_model::operand::{Operand, OperandKind, Operands, Term, Value};
use isascope_model::{
    Class, Counter, Effects, InstId, Listing, Operation, Queue, Signal, Signals, Unfinished,
};
use isascope_sass_decode::bits::positions;
use rustc_hash::FxHashSet;

/// The compiler waits for a count only on a scoreboard whose operations finish in order.
const IN_ORDER: Option<Queue> = Some(Queue(0));

/// These finish in order, whatever their scoreboards.
const SHARED_PIPE: [&str; 5] = ["LDS", "LDSM", "ATOMS", "SHFL", "MOVM"];

/// The waits of a listing's instructions, and the operations that they can be for.
pub fn signals(listing: &Listing, effects: &Effects) -> Signals {
    let results = result_scoreboards(listing, effects);
    let mut list = Vec::with_capacity(results.len());
    let names_counter = |it: &Operation| {
        matches!(it.opcode.as_str(), "DEPBAR" | "WARPGROUP") || it.opcode.ends_with("GMMA")
    };
    let mut named = effects.having(names_counter).peekable();
    for (instruction, index) in listing.code().iter().zip(InstId::all()) {
        let mut wait = |counter, allowed| list.push((index, Signal::Wait { counter, allowed }));
        let mask = instruction.controls.map_or(0, |controls| controls.wait_mask);
        positions((mask & 0b11_1111).into()).for_each(|bit| wait(Counter::Scoreboard(bit), 0));
        let opcode = named.next_if(|it| it.0 == index).map_or("", |it| &it.1.operation.opcode);
        let operands = || Operands::new(listing, effects).unbound(index);
        if matches!(opcode, "DEPBAR" | "WARPGROUP") {
            read_counts(&operands(), wait);
        }
        let mut raise = |counter, unfinished| {
            list.push((index, Signal::Raise { counter, queue: IN_ORDER, unfinished }));
        };
        if let Some(controls) = instruction.controls {
            let scoreboards = [
                (controls.read_scoreboard, Unfinished::Sources),
                (results[index], Unfinished::Results),
            ];
            for (number, unfinished) in scoreboards {
                number.inspect(|&number| raise(Counter::Scoreboard(number), unfinished));
            }
        }
        // The last product of a group stands for them all.
        if opcode.ends_with("GMMA") && operands().iter().any(|it| it.kind() == OperandKind::Counter)
        {
            raise(Counter::Warpgroup, Unfinished::Results);
        }
    }
    // An instruction that only borrows a scoreboard must not be counted on it.
    let counted = FxHashSet::from_iter(list.iter().filter_map(|(_, signal)| match *signal {
        Signal::Wait { counter: counter @ Counter::Scoreboard(_), allowed: 1.. } => Some(counter),
        _ => None,
    }));
    list.retain(|&(index, signal)| match signal {
        Signal::Raise { counter, unfinished: Unfinished::Results, .. }
            if !counted.is_empty() && counted.contains(&counter) =>
        {
            listing.code()[index].controls.is_some_and(|it| it.write_scoreboard.is_some())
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
    let is_of_pipe = |it: &Operation| SHARED_PIPE.contains(&it.opcode.as_str());
    let all = Vec::from_iter(effects.having(|it| it.class == Class::Control || is_of_pipe(it)));
    for (index, effect) in all.into_iter().rev() {
        if effect.operation.class == Class::Control {
            next = None;
        } else if effect.writes().next().is_some() {
            next = scoreboards[index].or(next);
            scoreboards[index] = next;
        }
    }
    scoreboards
}

/// Reads `SB0, 0x1, {2,1}`, where the braces list scoreboards that must reach 0.
fn read_counts(operands: &[Operand], mut wait: impl FnMut(Counter, u8)) {
    let small = |number: i64| u8::try_from(number).ok();
    if let [counter, allowed, ..] = operands
        && let (Value::Counter(counter), Some(allowed)) =
            (counter.value(), allowed.integer().and_then(small))
    {
        wait(counter, allowed);
    }
    let listed =
        operands.iter().filter(|it| it.kind() == OperandKind::List).flat_map(Operand::terms);
    for number in listed.filter_map(Term::integer).filter_map(small) {
        wait(Counter::Scoreboard(number), 0);
    }
}
