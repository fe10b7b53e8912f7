//! What a kernel needs at its start, how much at its peak, and whether its branches are known.
//!
//! A kernel may read a register that nothing has set. Compiled code does so for the unused part of a
//! wide operand, and for a register that it only copies or spills. Hand-written code also does for
//! one side of a selection, for bits that it then masks, and for inputs of a path that never runs.
//! Nothing is judged where a branch's target is not known, or where M0 chooses a destination.

use std::collections::BTreeSet;

use isascope_analysis::UnsetRead;
use isascope_model::{Class, Destination, Register, RegisterFile};

use super::subject::{Subject, name};
use super::tally::Tally;

pub fn check(subject: &Subject, is_hand_written: bool, tally: &mut Tally) {
    let topic = if is_hand_written { "Hand-written code" } else { "Compiled code" };
    tally.add(topic, "functions", 1);
    tally.add(topic, "instructions", subject.code.len());
    if subject.code.is_empty() {
        return;
    }
    let tolerated = |kind| if is_hand_written { Ok(kind) } else { Err(kind) };
    for transfer in &subject.code.flow.transfers {
        let index = transfer.index.as_usize();
        let verdict = match transfer.destination {
            Destination::Unknown => tolerated("branches with an unknown target"),
            Destination::Jump(_) if subject.code.text(index).contains("pc_") => Ok("long branches"),
            Destination::Call(_) => Ok("calls within the code"),
            _ => continue,
        };
        tally.note(topic, verdict, || subject.place(index));
    }
    if subject.kernel.is_entry == Some(true) {
        check_peaks(subject, topic, is_hand_written, tally);
        check_start(subject, topic, is_hand_written, tally);
    }
}

fn check_peaks(subject: &Subject, topic: &'static str, is_hand_written: bool, tally: &mut Tally) {
    use RegisterFile::{Agpr, Sgpr, Vgpr};
    let peak = |files: &[RegisterFile]| subject.liveness.peak(files).map_or(0, |peak| peak.count);
    let vectors = match subject.gfx.is_some_and(|gfx| gfx.has_unified_registers()) {
        true => peak(&[Vgpr, Agpr]),
        false => peak(&[Vgpr]).max(peak(&[Agpr])),
    };
    let declared = &subject.kernel.resources;
    let allocated = subject.kernel.descriptor.map(|it| it.vgprs.most());
    for (peak, declared, allocated) in [
        (vectors, declared.registers, allocated),
        (peak(&[Agpr]), declared.agprs, allocated),
        (peak(&[Sgpr]), declared.sgprs, Some(106)),
    ] {
        let Some(declared) = declared else { continue };
        let verdict = match peak <= declared {
            true => Ok("peaks within the declared count"),
            false if is_hand_written && Some(peak) <= allocated => {
                Ok("peaks over the metadata's count, within what the hardware gives")
            }
            false => Err("peaks over the declared count"),
        };
        tally.note(topic, verdict, || format!("{peak} of {declared}: {}", subject.place(0)));
    }
}

fn check_start(subject: &Subject, topic: &'static str, is_hand_written: bool, tally: &mut Tally) {
    let (unset, uncertainty) = (&subject.liveness.unset_reads, subject.liveness.uncertainty);
    let Some(supplied) = &subject.code.flow.convention.supplied else {
        let verdict = match subject.kernel.supplied {
            None => Ok("kernels not judged: they have no descriptor of version 3 or later"),
            _ if uncertainty.unknown_instructions + uncertainty.unknown_targets > 0 => {
                Ok("kernels not judged: some registers or targets are not known")
            }
            _ => Err("kernels not judged"),
        };
        return tally.note(topic, verdict, || subject.place(0));
    };
    let mut known = BTreeSet::from_iter(supplied.iter().flat_map(|access| access.registers()));
    known.extend(unset.iter().map(|read| read.register));
    for register in subject.liveness.rows().at(0).live_in().filter(|it| !known.contains(it)) {
        let describe = || format!("{}: {}", name(register), subject.place(0));
        tally.note(topic, Err("live at the start with no unset read"), describe);
    }
    let kind = match unset.is_empty() {
        true => "kernels that need only what is supplied",
        false => "kernels with an unset read",
    };
    tally.add(topic, kind, 1);
    for read in unset {
        let verdict = match harmless(subject, read) {
            Some(rule) => Ok(rule),
            None if is_hand_written => Ok("unset reads: other"),
            None => Err("unset reads: other"),
        };
        tally.note(topic, verdict, || {
            format!("{}: {}", name(read.register), subject.place(read.index.as_usize()))
        });
    }
}

/// Why a compiler may read a register that holds no value.
fn harmless(subject: &Subject, &UnsetRead { index, register }: &UnsetRead) -> Option<&'static str> {
    let effect = subject.code.effects.at(index);
    let is_unset =
        |register: Register| subject.liveness.unset_reads.iter().any(|it| it.register == register);
    if subject
        .code
        .flow
        .transfer_at(index)
        .is_some_and(|it| matches!(it.destination, Destination::Call(_)))
    {
        return Some("unset reads: on some path of a subroutine");
    }
    let operand = effect.reads().find(|it| it.registers().any(|it| it == register))?;
    let opcode = effect.operation.opcode.as_str();
    Some(match effect.operation.class {
        Class::Move => "unset reads: a copy",
        _ if subject.idioms.spills.iter().any(|it| it.index == index) => "unset reads: a spill",
        _ if ["cndmask", "cselect", "cmov"].iter().any(|it| opcode.contains(it)) => {
            "unset reads: one side of a selection"
        }
        _ if !operand.registers().all(is_unset) => "unset reads: a part of a wide operand",
        Class::Logic => "unset reads: bits or lanes that are merged into it",
        _ => return None,
    })
}
