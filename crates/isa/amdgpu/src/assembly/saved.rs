//! The functions of a listing that was saved from `llvm-objdump -d`. Its text is kept as it is.

use std::cmp::Reverse;

use isascope_amdgpu_decode::Table;
use isascope_amdgpu_source::{ItemKind, objdump};
use isascope_model::{Encoding, Gfx, Instruction, Listing};
use rustc_hash::{FxHashMap, FxHashSet};

use super::settings::Settings;
use super::target;
use crate::{Error, Label, decode, labels, lexer};

fn mnemonic(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

/// The last word of a branch.
fn destination(text: &str) -> Option<&str> {
    const BRANCHES: [&str; 4] = ["s_branch", "s_cbranch", "s_call", "s_subvector_loop"];
    let is_branch = BRANCHES.iter().any(|start| text.starts_with(start));
    text.split_whitespace().skip(1).last().filter(|_| is_branch)
}

/// A label's heading looks like a function's, but a branch names it or the code runs on into it.
pub(super) fn join_labels(headed: Vec<objdump::Function>) -> Vec<objdump::Function> {
    const LAST: [&str; 7] =
        ["s_endpgm", "s_setpc", "s_set_pc", "s_branch", "s_nop", "s_code_end", "."];
    let instructions = headed.iter().flat_map(|function| &function.instructions);
    let named = FxHashSet::from_iter(
        instructions.filter_map(|each| Some(destination(&each.text)?.to_owned())),
    );
    let mut functions = Vec::<objdump::Function>::new();
    for next in headed {
        let runs_on = |last: &objdump::Function| {
            let ends = |each: &objdump::Instruction| {
                LAST.iter().any(|start| each.text.starts_with(start)) || each.bytes == [0; 4]
            };
            last.address <= next.address && last.instructions.last().is_some_and(|each| !ends(each))
        };
        match (functions.last_mut(), next.name.clone()) {
            (Some(last), Some(name)) if named.contains(&name) || runs_on(last) => {
                let count = last.instructions.len();
                last.labels.push((name, count));
                last.labels
                    .extend(next.labels.into_iter().map(|(name, index)| (name, count + index)));
                last.instructions.extend(next.instructions);
            }
            _ => functions.push(next),
        }
    }
    functions
}

/// Gives instructions the words of their text, and returns the target that those are for.
pub(super) fn encode(
    functions: &mut [objdump::Function],
    settings: &Settings,
) -> Result<Gfx, Error> {
    let mut instructions =
        Vec::from_iter(functions.iter_mut().flat_map(|each| &mut each.instructions));
    let (mut text, mut line) = (String::new(), 1);
    for instruction in &instructions {
        text.extend((line..instruction.line).map(|_| '\n'));
        line = instruction.line;
        let own = instruction.text.as_str();
        match destination(own).filter(|last| last.parse::<u16>().is_err()) {
            Some(label) => text.extend([own.trim_end().trim_end_matches(label), "0"]),
            None => text.push_str(own),
        }
    }
    let assembled = target::assemble(text.as_bytes(), settings)?;
    for section in &assembled.output.sections {
        for item in &section.items {
            if !matches!(item.kind, ItemKind::Unknown { .. })
                && let Ok(index) = instructions.binary_search_by_key(&item.line, |each| each.line)
            {
                let bytes = &section.bytes[item.offset as usize..][..item.size as usize];
                instructions[index].bytes = bytes.to_vec();
            }
        }
    }
    Ok(assembled.gfx)
}

/// What stands for the instructions that a profile does not list.
pub(super) const GAP: &str = ".not_in_profile";

/// Puts a [`GAP`] wherever the addresses jump, and forgets the lines.
pub(super) fn mark_gaps(function: &mut objdump::Function) {
    let (mut next, mut may_be_longer) = (function.address, false);
    for mut own in std::mem::take(&mut function.instructions) {
        let gap = own.address.zip(next).map_or(0, |(own, next)| i128::from(own) - i128::from(next));
        match function.instructions.last_mut() {
            // The text was encoded otherwise than the code had it.
            Some(last) if gap < 0 => last.bytes.clear(),
            _ if gap > if may_be_longer { 4 } else { 0 } => {
                let text = GAP.to_owned();
                function.instructions.push(objdump::Instruction {
                    text,
                    address: next,
                    ..Default::default()
                });
            }
            _ => {}
        }
        next = own.address.filter(|_| !own.bytes.is_empty()).map(|it| it + own.bytes.len() as u64);
        // The linker's literal can have a value that would be encoded in the instruction itself.
        may_be_longer = own.text.starts_with("s_add") && own.bytes.len() == 4;
        own.line = 0;
        function.instructions.push(own);
    }
}

/// Whether words decode to a text, but for spaces, comments, a branch's label and the `.l` of true16.
fn agrees(table: &Table, words: &[u8], text: &str) -> bool {
    let mut decoded = Vec::new();
    let fit = table.decode(words, &mut decoded).map(|decoded| decoded.fit);
    let decoded = String::from_utf8_lossy(&decoded);
    let plain = |text: &str| {
        let outside_comments =
            text.split("/*").map(|part| part.rsplit("*/").next().unwrap_or(part));
        String::from_iter(outside_comments).replace(".l", "").replace(' ', "")
    };
    fit.is_some_and(|fit| fit.is_legal && fit.len == words.len())
        && match destination(text) {
            Some(_) => mnemonic(text) == mnemonic(&decoded),
            None => text == decoded || plain(text) == plain(&decoded),
        }
}

/// The first target and wave size under which the most words decode to their text.
pub(super) fn best_table(functions: &[objdump::Function], candidates: &[Gfx]) -> Option<(Gfx, u8)> {
    let instructions = functions.iter().flat_map(|function| &function.instructions);
    // One instruction of each mnemonic tells the tables apart.
    let samples = FxHashMap::from_iter(instructions.map(|each| (mnemonic(&each.text), each)));
    let tables = candidates.iter().flat_map(|&gfx| [(gfx, 32), (gfx, 64)]);
    tables.min_by_key(|&(gfx, wave_size)| {
        let agreeing =
            |table| samples.values().filter(|each| agrees(table, &each.bytes, &each.text)).count();
        Reverse(decode::table(gfx, Some(wave_size)).map_or(0, agreeing))
    })
}

/// Replaces the address of each instruction with its offset. Returns the function's address and size.
pub(super) fn place(function: &mut objdump::Function) -> (u64, usize) {
    const MAX_OFFSET: u64 = 1 << 30;
    let start = function.address.or(function.instructions.first().and_then(|first| first.address));
    let (start, mut end) = (start.unwrap_or(0), 0);
    for instruction in &mut function.instructions {
        let offset = instruction.address.and_then(|address| address.checked_sub(start));
        let offset = offset.filter(|offset| (end..MAX_OFFSET).contains(offset)).unwrap_or(end);
        instruction.address = Some(offset);
        instruction.bytes.truncate(size_of::<isascope_amdgpu_decode::Words>() - 4);
        end =
            offset + if instruction.bytes.is_empty() { 4 } else { instruction.bytes.len() as u64 };
    }
    (start.min(u64::MAX - end), end as usize)
}

fn offset_of(instruction: &objdump::Instruction) -> u32 {
    instruction.address.unwrap_or(0) as u32
}

/// Whether a branch leads past the last instruction, or to a label that is not there.
pub(super) fn leaves_text(function: &objdump::Function) -> bool {
    let last = function.instructions.last().map_or(0, offset_of);
    let labels = FxHashSet::from_iter(named_places(function).map(|(name, _)| name));
    let conditional = function.instructions.iter().filter(|it| it.text.starts_with("s_cbranch"));
    conditional.filter_map(|it| Some((it, destination(&it.text)?))).any(|(branch, operand)| {
        match operand.parse::<u16>() {
            Ok(words) => {
                i64::from(offset_of(branch)) + 4 + 4 * i64::from(words as i16) > last.into()
            }
            Err(_) => {
                !labels.contains(operand)
                    && function.name.as_deref() != Some(operand)
                    && !operand.contains(['[', ']'])
            }
        }
    })
}

fn named_places(function: &objdump::Function) -> impl Iterator<Item = (&str, u32)> {
    let labels = function.labels.iter();
    labels
        .filter_map(|(name, index)| Some((&**name, offset_of(function.instructions.get(*index)?))))
}

pub(super) fn disassemble(function: &objdump::Function, table: Option<&Table>) -> (Listing, usize) {
    let mut listing = Listing::new(lexer::lex, function.instructions.len());
    let (places, mut unknown) = (FxHashMap::from_iter(named_places(function)), 0);
    let last = function.instructions.last().map_or(0, offset_of);
    for saved in &function.instructions {
        let (offset, bytes) = (offset_of(saved), &saved.bytes);
        let mut instruction = Instruction::new(offset, Encoding::from_start_of(bytes, bytes.len()));
        let by_distance = || {
            let distance = table?.decode(bytes, &mut Vec::new())?.displacement(bytes)?;
            u32::try_from(i64::from(offset) + distance).ok().filter(|&target| target <= last)
        };
        instruction.target = match destination(&saved.text) {
            Some(operand) if operand.parse::<u16>().is_ok() => by_distance(),
            label => label.and_then(|label| places.get(label).copied()),
        };
        instruction.is_unknown = saved.text.starts_with('.');
        unknown += usize::from(instruction.is_unknown && saved.text != GAP);
        listing.push(instruction, |out| decode::write_printable(&saved.text, out));
        if saved.line > 0 {
            listing.push_line(saved.line);
        }
    }
    decode::mark_padding(&mut listing, usize::MAX);
    (listing, unknown)
}

/// A copy that has only those words that decode to their text, so that no register is made up.
pub(super) fn without_doubtful_words(saved: &Listing, table: Option<&Table>) -> Listing {
    let mut listing = Listing::new(lexer::lex, saved.code().len());
    for mut instruction in saved.code().iter().copied() {
        let text = saved.text(&instruction);
        if !table.is_some_and(|table| agrees(table, instruction.encoding.bytes(), text)) {
            instruction.encoding = Encoding::default();
        }
        listing.push(instruction, |out| out.extend(text.as_bytes()));
    }
    listing
}

pub(super) fn symbols(function: &objdump::Function) -> Vec<Label<'_>> {
    let label = |(name, offset): (_, u32)| Label {
        offset: offset.into(),
        heading: std::borrow::Cow::Borrowed(name),
        operand: Some(name.into()),
        is_data: false,
    };
    named_places(function).map(label).collect()
}

pub(super) fn annotate(function: &objdump::Function, listing: &mut Listing) {
    let names = named_places(function).map(|(name, offset)| (offset, name.to_owned()));
    labels::annotate(listing, names, Vec::new());
}
