//! The layout of Triton's `get_sass`: `WAIT:READ:WRITE:YIELD:STALL`, a tab, and the text.

use std::collections::BTreeMap;

use isascope_library::module::{Module, Unpack};
use isascope_library::tally::{self, Event};
use isascope_library::{Decoder, Input, Log, Reader};
use isascope_model::{Controls, Instruction, Kind, Listing};
use isascope_results::words::printable;

use super::excerpt::Excerpt;

/// Writes one function. Targets of `BRA` are numbered in the order of the first branch to each.
pub(super) fn write_function(out: &mut Vec<u8>, name: &str, excerpt: Excerpt<'_>) {
    let listing = excerpt.listing;
    let mut labels: BTreeMap<u32, String> = BTreeMap::new();
    for target in listing.instructions().iter().filter_map(|i| branch_target(listing, i)) {
        let next = labels.len();
        labels.entry(target).or_insert_with(|| format!("LBB{next}"));
    }
    let mut places = labels.iter().peekable();

    out.extend_from_slice(format!("Function:{}\n", printable(name)).as_bytes());
    for instruction in excerpt.instructions() {
        while let Some((&place, label)) = places.next_if(|(place, _)| **place <= instruction.offset)
        {
            if place == instruction.offset {
                out.extend_from_slice(label.as_bytes());
                out.extend_from_slice(b":\n");
            }
        }
        write_controls(out, instruction.controls);
        if let Some(label) = branch_target(listing, instruction).and_then(|it| labels.get(&it)) {
            out.extend_from_slice(listing.text_before_target(instruction).as_bytes());
            out.extend_from_slice(label.as_bytes());
        } else {
            // One space before the `;` goes. Text such as `+INF ` has one of its own.
            let text = listing.text_bytes(instruction);
            let trimmed = text.strip_suffix(b" ").filter(|_| !instruction.spaced_terminator);
            out.extend_from_slice(trimmed.unwrap_or(text));
        }
        out.extend_from_slice(b";\n");
    }
    out.push(b'\n');
}

/// Other targets, such as those of `BSSY` and `CALL`, stay numbers in this layout.
fn branch_target(listing: &Listing, instruction: &Instruction) -> Option<u32> {
    let target = instruction.target?;
    let mnemonic = listing.text(instruction).split(' ').find(|word| !word.starts_with('@'))?;
    (mnemonic.split('.').next() == Some("BRA")).then_some(target)
}

fn write_controls(out: &mut Vec<u8>, controls: Option<Controls>) {
    let Some(controls) = controls else { return out.extend_from_slice(b"??:?:?:?:?\t") };
    let [tens, units] = match controls.wait_mask {
        0 => *b"--",
        mask => [b'0' + mask / 10, b'0' + mask % 10],
    };
    let scoreboard = |number: Option<u8>| number.map_or(b'-', |number| b'0' + number);
    let [read, write] = [controls.read_scoreboard, controls.write_scoreboard].map(scoreboard);
    let yields = if controls.yields { b'Y' } else { b'-' };
    let stall = b"0123456789abcdef"[usize::from(controls.stall & 0xf)];
    out.extend_from_slice(&[
        tens, units, b':', read, b':', write, b':', yields, b':', stall, b'\t',
    ]);
}

/// What Triton's `extract` gives for the function `fun`, or for all. It is empty if there is none.
pub fn extract(input: Input, fun: Option<&str>, log: &mut Log) -> Vec<u8> {
    let (mut text, mut events) = (Vec::new(), Vec::new());
    for module in Reader::new().modules(vec![input], Unpack::MachineCode, |module| module) {
        match module {
            Ok(module) => render_module(&module, fun, &mut text, &mut events),
            Err(error) => events.push(Event::Failed(error)),
        }
        // As in the original, a name stands for the first function that has it.
        if fun.is_some() && !text.is_empty() {
            break;
        }
    }
    log.add(events);
    log.sum_up();
    text
}

fn render_module(module: &Module, fun: Option<&str>, text: &mut Vec<u8>, events: &mut Vec<Event>) {
    let kernels = module.kernels.iter().enumerate().filter(|_| module.object.kind == Kind::Cubin);
    for (index, kernel) in kernels.filter(|(_, kernel)| fun.is_none_or(|fun| fun == kernel.name)) {
        match module.disassemble(index, Decoder::Auto) {
            Ok(disassembly) => {
                tally::observe(events, module, &disassembly);
                write_function(text, &kernel.name, Excerpt::whole(&disassembly.listing));
            }
            Err(error) => events.push(Event::Failed(error)),
        }
    }
}
