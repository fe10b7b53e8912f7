//! A profile's counts at each instruction.

use std::collections::BTreeMap;

use isascope_analysis::profile::Measured;
use isascope_model::InstId;
use isascope_model::profile::{Count, Method, Stall};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::breakdown::by_name;
use super::summary::ProfileSummary;
use crate::places::{Places, SourceLine, split_guard};
use crate::table::Table;

/// One launch of a kernel, or several together, down to its instructions.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Profile {
    #[serde(flatten)]
    pub summary: ProfileSummary,
    /// The counts of each instruction.
    pub instructions: Vec<ProfiledInstruction>,
    /// The functions that it called and that were compiled on their own.
    pub callees: Vec<Callee>,
}

/// A function outside the kernel's own code.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Callee {
    /// Its symbol.
    pub name: String,
    /// The counts of each of its instructions.
    pub instructions: Vec<ProfiledInstruction>,
}

/// An instruction with its counts. A count that was not collected is null.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct ProfiledInstruction {
    /// Its offset in bytes from the kernel's start. In PTX, its position from 0.
    pub offset: u32,
    /// The instruction, as the vendor prints it.
    pub text: String,
    /// Its line in the kernel's own file.
    pub source: Option<SourceLine>,
    /// How often a warp executed it.
    pub executed: Option<u64>,
    /// The samples that were taken at it.
    pub samples: Option<u64>,
    /// Those samples, by the profiler's reason.
    pub stalls: BTreeMap<String, u64>,
    /// The samples that are charged to it, by reason. They are an estimate where several
    /// instructions share a stall.
    pub caused: BTreeMap<String, u64>,
    /// The offsets of the other instructions that its stalls are charged to, with their samples.
    pub waits_for: BTreeMap<u32, u64>,
    /// A trace's cycles before it, which are not among its samples.
    pub idle: Option<u64>,
    /// The mean number of active lanes.
    pub active_lanes: Option<f64>,
    /// Its wavefronts in shared memory, over all its executions.
    pub wavefronts: Option<u64>,
    /// The same with no bank conflict.
    pub ideal_wavefronts: Option<u64>,
    /// Its sectors in global memory, over all its executions.
    pub sectors: Option<u64>,
    /// The same if it were coalesced.
    pub ideal_sectors: Option<u64>,
}

impl ProfiledInstruction {
    pub fn all(places: Places<'_>, measured: &Measured) -> Vec<Self> {
        let (code, profile) = (places.code, &measured.profile);
        let is_sampled = measured.samples() > 0 || profile.reported_samples.is_some();
        let mut all = Vec::from_iter(InstId::all().zip(&measured.counts).map(|(index, counts)| {
            let count = |it| profile.has(it).then(|| counts[it]);
            let stalls = by_name(counts.stalls.iter().filter(|it| it.0.stall != Stall::Idle));
            let samples = stalls.values().sum();
            Self {
                offset: code.offset(index),
                text: code.text(index).to_owned(),
                source: places.own_line(index).map(Into::into),
                executed: count(Count::Executed),
                samples: is_sampled.then_some(samples),
                stalls,
                caused: BTreeMap::new(),
                waits_for: BTreeMap::new(),
                idle: (profile.method == Method::ThreadTrace).then(|| counts.samples() - samples),
                active_lanes: measured.lanes(counts, Count::Lanes),
                wavefronts: count(Count::Wavefronts),
                ideal_wavefronts: count(Count::IdealWavefronts),
                sectors: count(Count::Sectors),
                ideal_sectors: count(Count::IdealSectors),
            }
        }));
        for charge in measured.charges.iter().filter(|it| it.reason.stall != Stall::Idle) {
            let Some(cause) = charge.cause else { continue };
            *all[cause].caused.entry(charge.reason.name.to_string()).or_default() += charge.samples;
            if cause != charge.at {
                *all[charge.at].waits_for.entry(code.offset(cause)).or_default() += charge.samples;
            }
        }
        all
    }
}

/// A row for each instruction of a launch.
pub fn table(id: &str, profile: Option<&Profile>) -> Table {
    let own = profile.iter().flat_map(|it| &it.instructions).map(|it| (None, it));
    let callees = profile.iter().flat_map(|it| &it.callees);
    let rows = Vec::from_iter(own.chain(
        callees.flat_map(|callee| callee.instructions.iter().map(|it| (Some(&callee.name), it))),
    ));
    let listed = |all: &BTreeMap<String, u64>| {
        all.iter().map(|(name, samples)| format!("{name}={samples}")).join(" ")
    };
    Table::of(&rows)
        .column("kernel", |_| id)
        .column("launch", |_| profile?.summary.launch)
        .column("function", |it| it.0)
        .column("offset", |it| it.1.offset)
        .column("guard", |it| split_guard(&it.1.text).0)
        .column("text", |it| split_guard(&it.1.text).1)
        .column("source_file", |it| Some(&it.1.source.as_ref()?.file))
        .column("source_line", |it| Some(it.1.source.as_ref()?.line))
        .column("executed", |it| it.1.executed)
        .column("samples", |it| it.1.samples)
        .column("caused", |it| it.1.samples.map(|_| it.1.caused.values().sum::<u64>()))
        .column("idle", |it| it.1.idle)
        .column("wavefronts", |it| it.1.wavefronts)
        .column("ideal_wavefronts", |it| it.1.ideal_wavefronts)
        .column("sectors", |it| it.1.sectors)
        .column("ideal_sectors", |it| it.1.ideal_sectors)
        .column("stalls", |it| listed(&it.1.stalls))
        .column("caused_stalls", |it| listed(&it.1.caused))
        .finish()
}
