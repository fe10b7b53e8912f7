//! What must hold of any code that `ptxas` makes. These checks need no answer from the vendor.

use anyhow::Result;
use isascope_analysis::{Liveness, Waits};
use isascope_model::{Code, Overwrite, Signal, Signals, Unfinished};

use super::tally::{Count, Tally};

/// No result is used before a wait for it, and that is noticed once such a wait is taken out.
pub fn waits(code: &Code, rng: &mut fastrand::Rng, tally: &mut Tally) {
    let mut signals = isascope_sass::signals(&code.listing, &code.effects);
    let trace = |signals: &Signals| Waits::new(&code.effects, &code.flow, signals);
    let found = trace(&signals);
    tally.add(Count::Waits, found.waits.len());
    for hazard in &found.hazards {
        let producer = (code.offset(hazard.producer), code.text(hazard.producer));
        tally.fail(Count::Hazards, code, hazard.index.as_usize(), || {
            format!("{:?} is awaited from {producer:x?}", hazard.counter)
        });
    }
    let needed =
        (0..signals.list.len()).filter_map(|at| Some((at, sole_producer(code, &signals, at)?)));
    if let Some((at, producer)) = rng.choice(Vec::from_iter(needed)) {
        let index = signals.list.remove(at).0.as_usize();
        tally.add(Count::TakenOut, 1);
        if !trace(&signals).hazards.iter().any(|it| it.producer == producer.into()) {
            tally.fail(Count::Missed, code, index, || {
                format!("need not wait for {}", code.text(producer))
            });
        }
    }
}

/// The instruction whose result a wait's own instruction reads, if straight code with no other wait
/// lies between them.
fn sole_producer(code: &Code, signals: &Signals, at: usize) -> Option<usize> {
    let (user, Signal::Wait { counter: awaited, allowed: 0 }) = signals.list[at] else {
        return None;
    };
    let (producer, Signal::Raise { counter, unfinished: Unfinished::Results, .. }) =
        signals.list[at.checked_sub(1)?]
    else {
        return None;
    };
    let (producer, user) = (producer.as_usize(), user.as_usize());
    let read = Vec::from_iter(code.effects.at(user).reads().flat_map(|it| it.registers()));
    let is_read = code
        .effects
        .at(producer)
        .writes()
        .flat_map(|it| it.registers())
        .any(|it| read.contains(&it));
    let waits_again = matches!(signals.list.get(at + 1), Some(&(index, Signal::Wait { .. })) if index.as_usize() == user);
    let is_straight = (producer..user).all(|index| code.flow.transfer_at(index).is_none());
    (counter == awaited && is_read && is_straight && !waits_again).then_some(producer)
}

/// Counts a kernel that needs a value at its start, and each argument that no path has written.
///
/// Neither is a fault: a compiler leaves a variable unset on a path that does not use it.
pub fn start(code: &Code, tally: &mut Tally) -> Result<()> {
    let mut flow = code.flow.clone();
    // What only a guard keeps live is left aside.
    flow.overwrites.fill(Overwrite::Whole);
    flow.guards.clear();
    let reserved = Vec::from_iter(flow.convention.reserved.iter().flat_map(|it| it.registers()));
    let liveness = Liveness::new(&code.effects, &flow)?;
    let needs_value = liveness.rows().at(0).live_in().any(|it| !reserved.contains(&it));
    tally.add(Count::Kernels, 1);
    if needs_value {
        tally.add(Count::Unset, 1);
        flow.convention.supplied = Some(Vec::new());
        for read in Liveness::new(&code.effects, &flow)?.unset_reads {
            if code.effects.at(read.index).operation.opcode == "CALL" {
                tally.fail(Count::UnsetArguments, code, read.index.as_usize(), || {
                    format!("{:?}", read.register)
                });
            }
        }
    }
    Ok(())
}
