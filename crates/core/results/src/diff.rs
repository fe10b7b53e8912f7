//! What changed between two builds.

use std::collections::BTreeMap;

use isascope_analysis::diff::{self as analysis, Change};
use isascope_check::{Metric, Outcome};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::check::Figures;
use crate::cycles::HotLoopChange;
use crate::diagnostic::Fault;
use crate::hunks::{Hunks, Row};
use crate::memory::change::{self, WorstAccesses};
use crate::places::Place;
use crate::profile::TimeChange;
use crate::subject::Identity;
use crate::table::Table;

/// The kernels of two builds, the worst change first.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Diff {
    /// Each kernel of either build.
    pub kernels: Vec<KernelDiff>,
    /// What could not be read or compared, and so is not among the kernels.
    pub errors: Vec<Fault>,
}

impl Diff {
    /// The kernels that differ in more than addresses and made-up names.
    pub fn changed(&self) -> impl Iterator<Item = &KernelDiff> {
        self.kernels.iter().filter(|it| it.status != analysis::Status::Identical.name())
    }
}

/// How a kernel changed. The names are those in the new build, unless the kernel was removed.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct KernelDiff {
    #[serde(flatten)]
    pub identity: Identity,
    /// `identical`, `renamed-registers`, `rescheduled`, `changed`, `added` or `removed`.
    pub status: &'static str,
    /// Why the two kernels were paired: `name`, `other-variant`, `likeness`, `only-kernel`, or
    /// `request` after `--old` and `--new`.
    pub paired_by: Option<&'static str>,
    /// True if several kernels have its name, so that it was paired with the most alike.
    pub ambiguous: bool,
    /// How many instructions were compared as text, because their registers are not known.
    pub unknown_instructions: usize,
    /// The kernel in the old build. It is null if the kernel was added.
    pub old: Option<Measures>,
    /// The kernel in the new build. It is null if the kernel was removed.
    pub new: Option<Measures>,
    /// For each opcode, how many more the new kernel has.
    pub opcodes: BTreeMap<String, i64>,
    /// The modes and launch settings that differ, each with its `old` and its `new` value.
    #[schemars(with = "BTreeMap<String, BTreeMap<String, String>>")]
    pub settings: BTreeMap<&'static str, Setting>,
    /// How many instructions changed in each way.
    pub changes: Option<BTreeMap<&'static str, usize>>,
    /// The runs of instructions that changed.
    pub hunks: Option<Vec<Vec<Edit>>>,
    /// Whether the change helped the hot loop, if both builds have one that does the same kind of
    /// work.
    pub hot_loop: Option<HotLoopChange>,
    /// Where the time moved, if both were profiled.
    pub time: Option<TimeChange>,
}

/// A kernel in one of the builds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Measures {
    /// The kernel's id in that build.
    pub id: String,
    /// The kernel's symbol in that build.
    pub name: String,
    /// Where it was found, such as `a.whl > lib.so > .nv_fatbin > entry 7`.
    pub origin: String,
    #[serde(flatten)]
    pub figures: Figures,
    /// Its worst accesses, if the kernel changed and the addresses of both builds could be
    /// followed.
    pub accesses: Option<WorstAccesses>,
}

/// A mode or a launch setting that changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Setting {
    /// Its value in the old build.
    pub old: String,
    /// Its value in the new build.
    pub new: String,
}

/// An instruction that changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Edit {
    /// How it changed, such as `replaced`, `moved`, `added` or `removed`.
    pub change: &'static str,
    /// The instruction in the old build.
    pub old: Option<Place>,
    /// The instruction in the new build.
    pub new: Option<Place>,
    /// More about the change, in words.
    pub remark: Option<String>,
}

impl KernelDiff {
    /// `scheduling` keeps the instructions that only moved, even among many other changes.
    pub fn new(row: Row<'_>, hunks: Option<Hunks<'_>>, scheduling: bool) -> Self {
        let outcome = row.outcome;
        let [old, new] = [0, 1].map(|side| {
            row.kernels[side].map(|it| Measures {
                id: it.id.to_owned(),
                name: it.kernel.name.clone(),
                origin: it.origin.to_string(),
                figures: Figures::new(&outcome.measures[side]),
                accesses: outcome.accesses.map(|it| it[side].into()),
            })
        });
        let changes = hunks.map(|hunks| {
            let mut counts = BTreeMap::new();
            let changed = hunks.rows.iter().filter(|row| row.change != Change::Same);
            changed.for_each(|row| *counts.entry(row.change.name()).or_default() += 1);
            counts
        });
        let hunks = hunks.map(|hunks| {
            let edit = |row: &analysis::Row| Edit {
                change: row.change.name(),
                old: row.old.map(|index| hunks.places[0].place(index)),
                new: row.new.map(|index| hunks.places[1].place(index)),
                remark: hunks.remark(row),
            };
            let runs = hunks.runs(hunks.least_shown(scheduling), 0).into_iter();
            runs.map(|run| hunks.rows[run].iter().map(edit).collect()).collect()
        });
        let settings = outcome.settings.iter().cloned();
        Self {
            identity: Identity::new(row.latest()),
            status: outcome.status.name(),
            paired_by: outcome.pair.basis.map(|basis| basis.name()),
            ambiguous: outcome.pair.is_ambiguous,
            unknown_instructions: outcome.unknown_instructions,
            old,
            new,
            opcodes: outcome.opcodes.iter().cloned().collect(),
            settings: settings.map(|(name, [old, new])| (name, Setting { old, new })).collect(),
            changes,
            hunks,
            hot_loop: outcome.pace.as_deref().map(HotLoopChange::new),
            time: outcome.time.as_deref().map(TimeChange::new),
        }
    }
}

/// A row for each kernel.
pub fn table(rows: &[Row<'_>]) -> Table {
    let mut table = Table::of(rows)
        .column("id", |it| it.latest().id)
        .column("name", |it| &it.latest().kernel.name)
        .column("demangled", |it| it.latest().demangled)
        .column("arch", |it| Some(it.latest().kernel.arch?.processor_name()))
        .column("status", |it| it.outcome.status.name())
        .column("old_id", |it| Some(it.kernels[0]?.id))
        .column("paired_by", |it| Some(it.outcome.pair.basis?.name()))
        .column("ambiguous", |it| it.outcome.pair.is_ambiguous);
    for (metric, side) in Metric::ALL.into_iter().flat_map(|it| [(it, 0), (it, 1)]) {
        let name = format!("{}_{}", ["old", "new"][side], metric.field());
        let value = |row: &Row<'_>| row.outcome.measures[side].get(metric);
        table = match metric {
            Metric::Spills => table.column(name, |it| value(it).map(|flag| flag != 0)),
            _ => table.column(name, value),
        };
    }
    table
        .column("opcodes", |it| describe_opcodes(it.outcome, usize::MAX))
        .column("settings", |it| describe_settings(it.outcome).join(", "))
        .column("accesses", |it| change::describe(it.outcome.accesses).join(", "))
        .column("verdict", |it| it.outcome.pace.as_ref().map(|own| <&str>::from(own.verdict())))
        .column("per", |it| Some(it.outcome.pace.as_ref()?.per.name()))
        .column("old_cycles", |it| Some(HotLoopChange::new(it.outcome.pace.as_ref()?).old.cycles))
        .column("new_cycles", |it| Some(HotLoopChange::new(it.outcome.pace.as_ref()?).new.cycles))
        .finish()
}

/// Such as `cluster none → 2x1x1`.
pub fn describe_settings(outcome: &Outcome) -> impl Iterator<Item = String> {
    outcome.settings.iter().map(|(name, [old, new])| format!("{name} {old} → {new}"))
}

/// Such as `-32 FMUL, +32 FADD`.
pub fn describe_opcodes(outcome: &Outcome, most: usize) -> String {
    let parts =
        outcome.opcodes.iter().take(most).map(|(opcode, count)| format!("{count:+} {opcode}"));
    parts.chain((outcome.opcodes.len() > most).then(|| "…".to_owned())).join(", ")
}
