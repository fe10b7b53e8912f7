//! What each wait waits for, and the uses that no wait covers.

use isascope_analysis::{self as analysis, ControlFlow, Hazard};
use isascope_model::{Code, Counter, Unfinished};
use schemars::JsonSchema;
use serde::Serialize;

use crate::places::{Place, Places, mnemonic, position, register_name};
use crate::table::Table;
use crate::uncertainty::Uncertainty;
use crate::words::counted;

/// A note names no more operations than this.
const MAX_NAMED: usize = 4;

/// The waits of one kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Waits {
    /// What the analysis had to assume. It is null if nothing was assumed.
    pub uncertain: Option<Uncertainty>,
    /// Whether some operations were not followed, so that more waits may be missing.
    pub cut: bool,
    /// How many reads of LDS may or may not need a load that is still under way.
    pub undecided_reads: usize,
    /// The uses that no wait covers, the nearest to its load first.
    pub missing_waits: Vec<MissingWait>,
    /// Each wait, with the operations that it waits for.
    pub waits: Vec<Wait>,
}

/// An instruction that waits until a counter has come down to `allowed`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Wait {
    #[serde(flatten)]
    pub place: Place,
    /// How many loops it is in.
    pub loop_depth: u32,
    /// The counter or scoreboard, such as `vmcnt` or `SB2`.
    pub counter: &'static str,
    /// How many operations may still be under way after it.
    pub allowed: u8,
    /// The operations that it waits for, without those that earlier waits always cover.
    pub awaited: Vec<Awaited>,
}

/// An operation that a wait waits for on at least one path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Awaited {
    #[serde(flatten)]
    pub place: Place,
    /// The fewest instructions from it to the wait.
    pub distance: u32,
    /// `results`, or `sources` if the wait only lets those be overwritten.
    #[serde(rename = "for")]
    pub part: &'static str,
}

/// A use of a register that an operation may not be done with, and the wait that it needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct MissingWait {
    #[serde(flatten)]
    pub place: Place,
    #[serde(skip)]
    pub loop_depth: u32,
    /// The register, or `LDS`.
    pub register: String,
    /// True if the instruction reads the register, and false if it overwrites it.
    pub reads: bool,
    /// False if the branches on the way may rule its path out.
    pub certain: bool,
    /// The operation that may not have finished.
    pub producer: Place,
    /// The fewest instructions from that operation to the use.
    pub distance: u32,
    /// The counter to wait for.
    pub counter: &'static str,
    /// The highest count that would cover the use.
    pub allowed: u8,
}

impl Waits {
    pub fn new(
        places: Places<'_>,
        flow: &ControlFlow,
        found: &analysis::Waits,
        uncertainty: analysis::Uncertainty,
    ) -> Self {
        let awaited = |it: &analysis::Awaited| Awaited {
            place: places.place(it.index),
            distance: it.distance,
            part: if it.unfinished == Unfinished::Sources { "sources" } else { "results" },
        };
        let wait = |wait: &analysis::Wait| Wait {
            place: places.place(wait.index),
            loop_depth: flow.depth_at(wait.index),
            counter: wait.counter.name(),
            allowed: wait.allowed,
            awaited: wait.awaited.iter().map(awaited).collect(),
        };
        let missing = |hazard: &Hazard| MissingWait {
            place: places.place(hazard.index),
            loop_depth: flow.depth_at(hazard.index),
            register: late_value(places.code, hazard),
            reads: hazard.is_read,
            certain: hazard.is_certain,
            producer: places.place(hazard.producer),
            distance: hazard.distance,
            counter: hazard.counter.name(),
            allowed: hazard.allowed,
        };
        Self {
            uncertain: Uncertainty::new(uncertainty),
            cut: found.is_cut,
            undecided_reads: found.undecided_reads,
            missing_waits: found.hazards.iter().map(missing).collect(),
            waits: found.waits.iter().map(wait).collect(),
        }
    }

    /// A wait has a row for each operation, and a use without a wait has one with `missing`.
    pub fn table(&self, id: &str) -> Table {
        let missing = self.missing_waits.iter().map(|it| {
            let operation = Some((&it.producer, it.distance, "missing"));
            (&it.place, it.loop_depth, it.counter, it.allowed, operation)
        });
        let present = self.waits.iter().flat_map(|it| {
            (0..it.awaited.len().max(1)).map(move |at| {
                let operation = it.awaited.get(at).map(|it| (&it.place, it.distance, it.part));
                (&it.place, it.loop_depth, it.counter, it.allowed, operation)
            })
        });
        Table::of(&Vec::from_iter(missing.chain(present)))
            .column("kernel", |_| id)
            .column("offset", |(place, ..)| place.offset)
            .column("line", |(place, ..)| place.line)
            .column("loop_depth", |&(_, depth, ..)| depth)
            .column("counter", |&(_, _, counter, ..)| counter)
            .column("allowed", |&(.., allowed, _)| allowed)
            .column("awaited_offset", |(.., it)| it.map(|(place, ..)| place.offset))
            .column("awaited_line", |(.., it)| it.map(|(place, ..)| place.line))
            .column("awaited_instruction", |(.., it)| it.map(|(place, ..)| &place.text))
            .column("distance", |(.., it)| it.map(|(_, distance, _)| distance))
            .column("for", |(.., it)| it.map(|(.., part)| part))
            .finish()
    }
}

/// Such as `vmcnt(2)`, `SB0` or `SB0<=1`.
pub fn condition(counter: Counter, allowed: u8) -> String {
    let name = counter.name();
    match (counter, allowed) {
        (Counter::Scoreboard(_) | Counter::Warpgroup, 0) => name.to_owned(),
        (Counter::Scoreboard(_) | Counter::Warpgroup, _) => format!("{name}<={allowed}"),
        _ => format!("{name}({allowed})"),
    }
}

/// Such as `SB0 for LDG.E at 0x0040 (3 back)`. The nearest operations are named.
pub fn describe_wait(code: &Code, wait: &analysis::Wait) -> String {
    let mut nearest = wait.awaited.clone();
    nearest.sort_by_key(|awaited| awaited.distance);
    let name = |&analysis::Awaited { index, distance, unfinished }: &analysis::Awaited| {
        let part = if unfinished == Unfinished::Sources { "the sources of " } else { "" };
        format!("{part}{} at {} ({distance} back)", mnemonic(code, index), position(code, index))
    };
    let mut names = Vec::from_iter(nearest.iter().take(MAX_NAMED).map(name));
    names
        .extend((nearest.len() > MAX_NAMED).then(|| format!("{} more", nearest.len() - MAX_NAMED)));
    let names = if names.is_empty() { "nothing".to_owned() } else { names.join(", ") };
    format!("{} for {names}", condition(wait.counter, wait.allowed))
}

/// Such as `reads v4 before global_load_dword at 0x0004 is done: needs vmcnt(2) (3 back)`.
pub fn describe_hazard(code: &Code, hazard: &Hazard) -> String {
    format!(
        "{}{} {} before {} at {} is done: needs {} ({} back)",
        if hazard.is_certain { "" } else { "on some path " },
        if hazard.is_read { "reads" } else { "overwrites" },
        late_value(code, hazard),
        mnemonic(code, hazard.producer),
        position(code, hazard.producer),
        condition(hazard.counter, hazard.allowed),
        hazard.distance,
    )
}

fn late_value(code: &Code, hazard: &Hazard) -> String {
    hazard.register.map_or("LDS".to_owned(), |register| register_name(code, register))
}

/// Why there may be more missing waits than were found.
pub fn open_questions(is_cut: bool, undecided_reads: usize) -> Vec<String> {
    let cut = is_cut
        .then(|| "some operations were not followed: too many, or into a subroutine".to_owned());
    let reads = (undecided_reads > 0).then(|| {
        let reads = counted(undecided_reads, "read");
        format!("{reads} of LDS may or may not need a load into it that is still under way")
    });
    cut.into_iter().chain(reads).collect()
}
