//! The spills that are told by their shape, against the comments that LLVM writes.

use std::cmp::Ordering;

use isascope_model::{Access, NoteKind, RegisterFile, SpillKind};

use super::subject::Subject;
use super::tally::Tally;

const TOPIC: &str = "Spills, against LLVM's comments";

pub fn compare(source: &str, text: &Subject, object: &Subject, tally: &mut Tally) {
    let body = source.split_once(&format!("\n{}:", text.kernel.name)).map_or("", |it| it.1);
    let body = body.split(".Lfunc_end").next().unwrap_or(body);
    let holds_lanes = |access: &Access| {
        access.file == RegisterFile::Vgpr
            && body.contains(&format!("$vgpr{} : SGPR spill to VGPR lane", access.first))
    };
    let mut clause_end = 0;
    for index in 0..object.code.len() {
        let (effect, notes) =
            (text.code.effects.at(index), text.code.listing.notes_at(text.code.offset(index)));
        let says =
            |words| notes.iter().any(|it| it.kind == NoteKind::Comment && it.text.contains(words));
        let opcode = effect.operation.opcode.as_str();
        let is_folded = says("Folded Spill") || says("Folded Reload");
        let theirs = match opcode {
            "s_clause" if is_folded => {
                let last = text.code.text(index).rsplit("0x").next().unwrap_or_default();
                clause_end = index + 2 + usize::from_str_radix(last, 16).unwrap_or(0);
                None
            }
            _ if is_folded || index < clause_end => Some(SpillKind::Memory),
            _ if says("Reload Reuse") && opcode.starts_with("v_accvgpr") => {
                Some(SpillKind::Accumulator)
            }
            "v_writelane_b32" | "v_readlane_b32" if effect.accesses.iter().any(holds_lanes) => {
                Some(SpillKind::Lane)
            }
            _ => None,
        };
        let [in_text, in_object] = [text, object].map(|subject| {
            let spills = &subject.idioms.spills;
            spills
                .binary_search_by_key(&index, |it| it.index.as_usize())
                .ok()
                .map(|at| spills[at].kind)
        });
        let verdict = match (theirs, in_object) {
            (None, None) if in_text.is_none() => continue,
            _ if object.kernel.is_entry != Some(true) && in_object.is_none() => {
                Ok("not told in an object: a function has no counts of spills")
            }
            _ if in_text != in_object => Err("the text and the object differ"),
            (Some(SpillKind::Memory), Some(SpillKind::Memory)) => Ok("to memory, in both"),
            (Some(SpillKind::Lane), Some(SpillKind::Lane)) => Ok("to a lane, in both"),
            (Some(SpillKind::Accumulator), Some(SpillKind::Accumulator)) => {
                Ok("to an AGPR, in both")
            }
            (None, Some(SpillKind::Accumulator)) if is_parked(object, index) => {
                Ok("only we: a copy through an AGPR that LLVM does not call a spill")
            }
            (None, _) => Err("only we"),
            (Some(_), _) => Err("only LLVM"),
        };
        tally.note(TOPIC, verdict, || object.place(index));
    }
}

/// Whether an instruction's AGPR is next used by something other than a product.
fn is_parked(subject: &Subject, index: usize) -> bool {
    let effects = &subject.code.effects;
    let Some(own) = effects.at(index).accesses.iter().find(|it| it.file == RegisterFile::Agpr)
    else {
        return false;
    };
    let touches = |at: &usize| {
        let mut registers = effects.at(*at).accesses.iter().flat_map(|it| it.registers());
        registers.any(|it| it.file == own.file && it.number == own.first)
    };
    let neighbour = match effects.at(index).writes().any(|it| it == *own) {
        true => (index + 1..subject.code.len()).find(touches),
        false => (0..index).rfind(touches),
    };
    neighbour.is_some_and(|at| !subject.code.text(at).contains("mfma"))
}

/// The metadata counts the registers that are stored to memory, and so checks an object on its own.
pub fn count(subject: &Subject, tally: &mut Tally) {
    let Some(declared @ 1..) = subject.kernel.resources.vgpr_spills else { return };
    let stored = |kind| {
        let stores = subject.idioms.spills.iter().filter(|it| it.kind == kind && !it.is_reload);
        stores.map(|spill| spill.bytes / 4).sum::<u32>()
    };
    let (in_memory, in_accumulators) = (stored(SpillKind::Memory), stored(SpillKind::Accumulator));
    let verdict = match in_memory.cmp(&declared) {
        Ordering::Equal => Ok("kernels whose stores to memory make up the count"),
        Ordering::Less if in_memory + in_accumulators >= declared => {
            Ok("kernels whose copies to AGPRs can make up the rest")
        }
        Ordering::Less => Err("kernels with too few"),
        Ordering::Greater => Err("kernels with too many"),
    };
    let describe =
        || format!("{in_memory} + {in_accumulators} of {declared}: {}", subject.place(0));
    tally.note("Spills, against the metadata's count", verdict, describe);
}
