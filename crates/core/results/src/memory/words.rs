//! Accesses, their assumptions and their remedies, in words.

use std::collections::BTreeMap;

use isascope_analysis::memory::{
    ALL_ARGUMENTS, Access, Array, Assumption, Memory, Pattern, Unjudged, Word,
};
use isascope_analysis::occupancy::Source;
use isascope_model::target::{BANK_BYTES, SECTOR_BYTES};
use isascope_model::{Kernel, Space};
use itertools::Itertools;

use super::means;
use crate::words::{counted, grouped};

/// Lanes that are no further apart than this each have a few adjacent elements.
const WIDEST_VECTOR_BYTES: u32 = 16;

pub fn unit(memory: &Memory, space: Space) -> &'static str {
    match space {
        Space::Shared => "wavefronts",
        _ if memory.rules.line_bytes == SECTOR_BYTES => "sectors",
        _ => "cache lines",
    }
}

/// Such as `1 access` or `3 accesses`.
pub fn accesses(count: usize) -> String {
    format!("{} access{}", grouped(count as u64), if count == 1 { "" } else { "es" })
}

fn bytes(count: u32) -> String {
    counted(count as usize, "byte")
}

/// As `--arg` takes it.
fn argument(memory: &Memory, Word { parameter, offset }: Word) -> String {
    let Some(index) = parameter else { return format!("`{ALL_ARGUMENTS}+{offset}`") };
    let name = memory.parameters[index].name.clone().unwrap_or_else(|| format!("param{index}"));
    if offset == 0 { format!("`{name}`") } else { format!("`{name}+{offset}`") }
}

fn arguments(memory: &Memory, words: &[Word]) -> String {
    let mut names = Vec::from_iter(words.iter().map(|&it| argument(memory, it)));
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

/// How its lanes lie, or why it has no cost.
pub fn pattern(memory: &Memory, access: Access<'_>) -> String {
    let cost = match access.cost() {
        Ok((cost, _)) => cost,
        Err(Unjudged::Arguments(words)) if !words.is_empty() => {
            return format!("depends on {}, which --arg can give", arguments(memory, &words));
        }
        Err(reason) => return why(&reason, 1).to_owned(),
    };
    let distance = |step: u32| match access.per_argument(step) {
        Some((word, each)) => format!("{each} × {} bytes", argument(memory, word)),
        _ if access.rests_on_stand_ins() && step >= 1 << 14 => "far".to_owned(),
        _ => bytes(step),
    };
    let text = match access.pattern().unwrap_or(Pattern::Single) {
        Pattern::Single => "one lane".to_owned(),
        Pattern::Broadcast => "all lanes have one address".to_owned(),
        Pattern::Consecutive if cost.actual > cost.ideal && access.space() == Space::Global => {
            "lanes are side by side, from an unaligned start".to_owned()
        }
        Pattern::Consecutive => "lanes are side by side".to_owned(),
        Pattern::Strided(step) => format!("lanes are {} apart", distance(step)),
        Pattern::Runs { step: 1.., .. } | Pattern::Scattered { .. }
            if access.space() == Space::Shared && cost.actual == cost.ideal =>
        {
            "lanes are spread over the banks".to_owned()
        }
        Pattern::Runs { lanes, step: 0, stride } => {
            format!("runs of {lanes} lanes have one address each, {} apart", distance(stride))
        }
        Pattern::Runs { lanes, step, stride } => {
            let inside = if Some(step) == access.bytes() {
                "side by side".to_owned()
            } else {
                format!("{} apart", distance(step))
            };
            match stride {
                0 => format!("lanes are {inside}, and repeat after {lanes}"),
                _ => format!(
                    "lanes are {inside} in runs of {lanes}, which are {} apart",
                    distance(stride)
                ),
            }
        }
        Pattern::Shuffled => "lanes cover one range, in another order".to_owned(),
        Pattern::Scattered { places, .. } if access.rests_on_stand_ins() => {
            format!("lanes have {places} scattered addresses")
        }
        Pattern::Scattered { places, span } => {
            format!("lanes have {places} addresses within {}", bytes(span))
        }
    };
    if cost.is_misaligned {
        format!("{text}, and not aligned to {}", bytes(access.bytes().unwrap_or(0)))
    } else {
        text
    }
}

/// What so many accesses do, or are.
fn why(reason: &Unjudged, count: usize) -> &'static str {
    let both = match reason {
        Unjudged::Data => ["depends on loaded data", "depend on loaded data"],
        Unjudged::Arguments(words) if words.is_empty() => {
            ["depends on the grid or an argument", "depend on the grid or an argument"]
        }
        Unjudged::Arguments(_) => ["depends on an argument", "depend on arguments"],
        Unjudged::LongLoop => {
            ["depends on the end of a long loop", "depend on the end of a long loop"]
        }
        Unjudged::UnknownValue => [
            "depends on a value that could not be followed",
            "depend on values that could not be followed",
        ],
        Unjudged::UnknownAccess => {
            ["is of a kind that has no rule", "are of kinds that have no rule"]
        }
        Unjudged::NotRun => ["is never run by such a block", "are never run by such a block"],
        Unjudged::NotReached => ["was not reached", "were not reached"],
    };
    both[usize::from(count != 1)]
}

/// Such as `3 of 12 accesses to memory could not be judged: 2 depend on loaded data, 1 was not reached`.
pub fn unjudged(memory: &Memory) -> Option<String> {
    let mut counts = BTreeMap::new();
    for reason in memory.accesses().filter(|it| it.is_unjudged()).filter_map(|it| it.cost().err()) {
        counts.entry(why(&reason, 1)).or_insert((0, reason)).0 += 1;
    }
    let all = counts.values().map(|it| it.0).sum::<usize>();
    let reasons = counts
        .values()
        .map(|(count, reason)| format!("{} {}", grouped(*count as u64), why(reason, *count)))
        .join(", ");
    let total = accesses(memory.accesses().count());
    (all > 0).then(|| {
        format!("{} of {total} to memory could not be judged: {reasons}", grouped(all as u64))
    })
}

/// Such as `blocks of 32x8 threads (assumed; --threads gives the shape)`.
pub fn block(memory: &Memory) -> String {
    let from = match memory.block_from {
        Source::Flag => "",
        Source::Profile => ", as profiled",
        Source::Framework | Source::Required => ", as recorded",
        Source::UpperBound | Source::Assumed => " (assumed; --threads X,Y,Z gives the shape)",
    };
    format!("blocks of {} threads{from}", memory.block)
}

pub fn assumption(memory: &Memory, assumption: &Assumption) -> String {
    match assumption {
        Assumption::Block => format!("a block has {} threads", memory.block),
        Assumption::AtLeast(word, least) => {
            format!("unless {} is below {least}", argument(memory, *word))
        }
        Assumption::Large(words) if words.len() == 1 => {
            format!("{} is a large multiple of 128", arguments(memory, words))
        }
        Assumption::Large(words) => {
            format!("{} are large multiples of 128", arguments(memory, words))
        }
        Assumption::LargeGrid => "the grid is large".to_owned(),
        Assumption::AlignedStart => "its start, which is not known, is aligned".to_owned(),
        Assumption::Global => "its generic address is in global memory".to_owned(),
        Assumption::Rule => {
            "its banks serve it like a similar access, as no public source tells".to_owned()
        }
    }
}

pub fn assumptions(memory: &Memory, access: Access<'_>) -> Vec<String> {
    access.assumptions().iter().map(|it| assumption(memory, it)).collect()
}

/// Such as `32 sectors where 4 would do`, or `32-way`.
pub fn excess(memory: &Memory, access: Access<'_>) -> String {
    let [actual, ideal] = means(access).map(|it| it.unwrap_or(0.0));
    match (access.space(), access.excess()) {
        (Space::Shared, Some(ways)) => format!("{ways}-way"),
        (space, _) => format!("{actual} {} where {ideal} would do", unit(memory, space)),
    }
}

/// How the lanes of a finding's accesses lie, and what that rests on.
pub fn evidence(memory: &Memory, numbers: &[usize]) -> Vec<String> {
    let first = memory.access(numbers[0]);
    let is_alike = numbers.iter().all(|&it| memory.access(it).pattern() == first.pattern());
    let lead =
        format!("{}{}", if is_alike { "" } else { "in the first, " }, pattern(memory, first));
    [lead].into_iter().chain(basis(memory, numbers)).collect()
}

/// The sentences that say what some accesses' costs rest on.
pub fn basis(memory: &Memory, numbers: &[usize]) -> Vec<String> {
    const MAX_SAID: usize = 3;
    let all = numbers.iter().flat_map(|&it| memory.access(it).assumptions());
    let (bounds, others): (Vec<_>, Vec<_>) =
        all.dedup().partition(|it| matches!(it, Assumption::AtLeast(..)));
    let list = |all: &[Assumption], joint| {
        Some(all.iter().map(|it| assumption(memory, it)).unique().take(MAX_SAID).join(joint))
            .filter(|it| !it.is_empty())
    };
    let bounds = list(&bounds, ", and ").map(|it| format!("that holds {it}"));
    let others = list(&others, "; ").map(|it| format!("assumed: {it}"));
    bounds.into_iter().chain(others).collect()
}

/// What to do about uncoalesced accesses, of which `first` is the weightiest.
pub fn coalescing_advice(kernel: &Kernel, first: Access<'_>, swap_mends: Option<bool>) -> String {
    let is_near = matches!(first.pattern(), Some(Pattern::Strided(step) | Pattern::Runs { step, .. }) if Some(step) > first.bytes() && step <= 2 * WIDEST_VECTOR_BYTES);
    match (kernel.launch.is_some(), swap_mends) {
        (true, _) => "make the last axis of the block the contiguous one, and let the compiler know with tl.max_contiguous, or by a stride that is the constant 1".to_owned(),
        (_, Some(true)) => "swap x and y in the thread's indices; checked: every access is then coalesced".to_owned(),
        _ if is_near => "access each lane's adjacent elements as one vector such as float4, or give neighbouring lanes neighbouring elements".to_owned(),
        (_, Some(false)) => format!("swapping x and y was checked and does not cure it, so pass the data through a tile in {}, and let neighbouring lanes access neighbouring elements", kernel.vendor().terms().shared_memory),
        _ => "let neighbouring lanes access neighbouring elements, with the thread's index in the last dimension".to_owned(),
    }
}

/// What to do about an array's conflicts.
pub fn conflict_advice(kernel: &Kernel, memory: &Memory, array: &Array) -> String {
    const OF_TRITON: &str = "Triton chooses this layout, so try other tiles or another num_warps, or set the layout in Gluon";
    match (kernel.launch.is_some(), layouts(memory, array)) {
        (true, Some(layouts)) => format!("{OF_TRITON}: {layouts}"),
        (true, None) => OF_TRITON.to_owned(),
        (false, Some(layouts)) => layouts,
        (false, None) => "no padding or XOR swizzle that was tried suits all accesses to this array, so change which lane takes which element".to_owned(),
    }
}

/// Those that remove them, if there are any.
fn layouts(memory: &Memory, array: &Array) -> Option<String> {
    let padding = array
        .padding
        .map(|it| format!("pad each row of {} by {}", bytes(it.row_bytes), bytes(it.bytes)));
    let swizzle = array.swizzle.map(|it| {
        // A compiler does not see through the XOR to merge the words of a piece again.
        let whole = if it.piece_bytes > BANK_BYTES {
            " and access whole pieces, as a vector type does"
        } else {
            ""
        };
        format!(
            "in rows of {}, XOR the index of each {}-byte piece with row % {}{whole}",
            bytes(it.row_bytes),
            it.piece_bytes,
            it.rows
        )
    });
    let layouts = padding.into_iter().chain(swizzle).join(", or ");
    if layouts.is_empty() {
        return None;
    }
    let narrower =
        if array.narrows { ", though its wide accesses become 4 bytes each" } else { "" };
    let is_open = memory.accesses().any(|it| it.space() == Space::Shared && it.is_unjudged());
    let rest = if is_open { " that could be judged" } else { "" };
    let all = match array.accesses.len() {
        1 => "the one access".to_owned(),
        count => format!("any of the {}", accesses(count)),
    };
    Some(format!(
        "{layouts}; checked: that leaves no conflict in {all} to this array{rest}{narrower}"
    ))
}
