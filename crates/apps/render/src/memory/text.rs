//! The accesses of one kernel for people: a table, and what its rows assume.

use indexmap::{IndexMap, IndexSet};
use isascope_analysis::memory::{Access, Assumption, Memory};
use isascope_library::analysis::Analysis;
use isascope_model::Space;
use isascope_results::memory::{means, words};
use isascope_results::places::{mnemonic, position};
use itertools::Itertools;

use crate::heading;
use crate::paint::{Screen, Tone};
use crate::table::Align::{Left, Right};
use crate::table::{Table, known};

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub(super) all: usize,
    uncoalesced: usize,
    conflicting: usize,
    unjudged: usize,
}

impl Counts {
    pub(super) fn new(memory: &Memory) -> Self {
        let excessive =
            |space| memory.accesses().filter(|it| it.space() == space && it.is_excessive()).count();
        Self {
            all: memory.accesses().count(),
            uncoalesced: excessive(Space::Global),
            conflicting: excessive(Space::Shared),
            unjudged: memory.unjudged(),
        }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            all: self.all + other.all,
            uncoalesced: self.uncoalesced + other.uncoalesced,
            conflicting: self.conflicting + other.conflicting,
            unjudged: self.unjudged + other.unjudged,
        }
    }

    pub(super) fn parts(self) -> [(usize, &'static str); 3] {
        [
            (self.uncoalesced, "uncoalesced"),
            (self.conflicting, "with bank conflicts"),
            (self.unjudged, "not judged"),
        ]
    }
}

/// Some accesses that are alike.
struct Row<'a> {
    first: Access<'a>,
    count: usize,
    pattern: String,
}

pub(super) fn write(
    screen: &mut Screen<'_>,
    analysis: &Analysis<'_>,
    memory: &Memory,
    is_long: bool,
) {
    let (places, code, flow) =
        (analysis.places(), analysis.code(), analysis.context.control_flow());
    heading::write(screen, analysis.subject, None, analysis.uncertainty());
    heading::write_doubts(screen, memory.is_cut.then(|| "some paths were not followed".to_owned()));
    let (mut rows, mut notes) = (IndexMap::new(), IndexSet::new());
    for access in memory.accesses() {
        // The line above the table has the block's shape.
        let assumed = access.assumptions().into_iter().filter(|it| *it != Assumption::Block);
        let marks = assumed.map(|it| {
            let lead = if matches!(it, Assumption::AtLeast(..)) { "" } else { "assumed: " };
            format!(" [{}]", notes.insert_full((lead, words::assumption(memory, &it))).0 + 1)
        });
        let (index, pattern) =
            (access.index(), words::pattern(memory, access) + &String::from_iter(marks));
        let costs = means(access).map(|it| it.map(f64::to_bits));
        let place = (
            is_long.then_some(index),
            places.own_line(index),
            flow.loop_at(index),
            mnemonic(code, index),
        );
        rows.entry((place, access.space(), costs, pattern.clone()))
            .or_insert(Row { first: access, count: 0, pattern })
            .count += 1;
    }
    if rows.is_empty() {
        screen.line(
            Tone::Plain,
            "  it has no access to shared or global memory with an address for each lane",
        );
        return screen.blank();
    }
    let spaces = [
        (Space::Global, "global memory"),
        (Space::Shared, analysis.subject.kernel.vendor().terms().shared_memory),
    ];
    let used = spaces.iter().filter(|it| memory.accesses().any(|own| own.space() == it.0));
    let units =
        used.map(|&(space, name)| format!("; {name} in {}", words::unit(memory, space))).join("");
    screen.line(Tone::Plain, &format!("  {}{units}", words::block(memory)));
    screen.blank();
    let rows = Vec::from_iter(rows.into_values());
    let mut table = Table::new(&rows, 2);
    table.plain("AT", Left, |it| {
        format!("{} {}", position(code, it.first.index()), mnemonic(code, it.first.index()))
    });
    if rows.iter().any(|it| it.count > 1) {
        table.plain("COUNT", Right, |it| it.count);
    }
    table.plain("LOOPS", Right, |it| {
        Some(flow.depth_at(it.first.index())).filter(|&depth| depth > 0)
    });
    table.plain("SPACE", Left, |it| it.first.space().name());
    let mean = |row: &Row<'_>, at: usize| known(means(row.first)[at].map(|it| it.to_string()));
    table.toned("COST", Right, |it| {
        if it.first.is_excessive() {
            (Tone::Alarm, mean(it, 0).1 + "!")
        } else {
            (mean(it, 0).0, mean(it, 0).1 + " ")
        }
    });
    table.toned("IDEAL", Right, |it| mean(it, 1));
    if places.source.map.is_empty() {
        table.write(screen, "PATTERN", |it| &it.pattern);
    } else {
        table.plain("PATTERN", Left, |it| &it.pattern);
        table.write(screen, "SOURCE", |it| places.quoted(places.own_line(it.first.index())));
    }
    for ((lead, note), number) in notes.iter().zip(1..) {
        screen.wrapped(Tone::Faint, &format!("  [{number}] {lead}"), Tone::Faint, note);
    }
    screen.blank();
}
