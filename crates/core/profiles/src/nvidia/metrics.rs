//! The metrics of one launch in a report.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use isascope_model::profile::{Counts, Method, Profile, Reason, Shape, Unit};
use isascope_model::target::Pipe;
use prost::Message;
use prost::bytes::Bytes;

use super::messages::{Dimensions, LaunchResult, Metric, MetricName, Value};
use super::reasons::{self, Series};
use crate::error::Error;
use crate::limits::MAX_REASONS;

/// Each is followed by `.avg.pct_of_peak_sustained_elapsed`. A unit has the greatest of its metrics.
const UNITS: [(&str, Unit); 17] = [
    ("gpu__dram_throughput", Unit::Dram),
    ("dram__throughput", Unit::Dram),
    ("lts__throughput", Unit::L2),
    ("l1tex__throughput", Unit::L1),
    ("l1tex__data_pipe_lsu_wavefronts", Unit::L1),
    ("l1tex__lsuin_requests", Unit::L1),
    ("l1tex__lsu_writeback_active", Unit::L1),
    ("sm__issue_active", Unit::Issue),
    ("sm__inst_executed_pipe_lsu", Unit::Lsu),
    ("sm__pipe_alu_cycles_active", Unit::Alu),
    ("sm__pipe_fma_cycles_active", Unit::Fma),
    ("sm__pipe_fmaheavy_cycles_active", Unit::Fma),
    ("sm__pipe_fp64_cycles_active", Unit::Fp64),
    ("sm__pipe_tensor_cycles_active", Unit::Tensor),
    ("sm__inst_executed_pipe_xu", Unit::Xu),
    ("gpu__compute_memory_throughput", Unit::Memory),
    ("sm__throughput", Unit::Sm),
];

/// Each is followed by `.avg.pct_of_peak_sustained_active`.
const PIPES: [(&str, Pipe); 7] = [
    ("sm__inst_executed_pipe_alu", Pipe::Alu),
    ("sm__inst_executed_pipe_fma", Pipe::Fma),
    ("sm__inst_executed_pipe_xu", Pipe::Xu),
    ("sm__inst_executed_pipe_lsu", Pipe::Lsu),
    ("sm__inst_executed_pipe_uniform", Pipe::Uniform),
    ("sm__pipe_fp64_cycles_active", Pipe::Fp64),
    ("sm__pipe_tensor_cycles_active", Pipe::Tensor),
];

/// What a wanted metric tells.
#[derive(Clone, Debug)]
enum Role {
    Duration,
    DynamicShared,
    Major,
    Minor,
    Entry,
    Gpu,
    Multiprocessors,
    Occupancy,
    Executed,
    Lost,
    Utilization(Unit),
    ActiveCycles,
    Load(Pipe),
    /// The reads of the device's memory, or the writes.
    DramPart,
    WarpState(Reason),
    Series(Series),
}

impl Role {
    fn of(name: &str) -> Option<Self> {
        let state = name.strip_prefix("smsp__average_warps_issue_stalled_");
        Some(match name {
            "gpu__time_duration.sum" => Self::Duration,
            "launch__shared_mem_per_block_dynamic" => Self::DynamicShared,
            "device__attribute_compute_capability_major" => Self::Major,
            "device__attribute_compute_capability_minor" => Self::Minor,
            "launch__function_pcs" => Self::Entry,
            "device__attribute_display_name" => Self::Gpu,
            "device__attribute_multiprocessor_count" => Self::Multiprocessors,
            "sm__warps_active.avg.pct_of_peak_sustained_active" => Self::Occupancy,
            "sm__cycles_active.avg" => Self::ActiveCycles,
            "smsp__inst_executed.sum" => Self::Executed,
            "smsp__pcsamp_dropped_bytes" => Self::Lost,
            "dram__bytes_read.sum.pct_of_peak_sustained_elapsed"
            | "dram__bytes_write.sum.pct_of_peak_sustained_elapsed" => Self::DramPart,
            _ if let Some(unit) = name.strip_suffix(".avg.pct_of_peak_sustained_elapsed") => {
                Self::Utilization(UNITS.iter().find(|it| it.0 == unit)?.1)
            }
            _ if let Some(pipe) = name.strip_suffix(".avg.pct_of_peak_sustained_active") => {
                Self::Load(PIPES.iter().find(|it| it.0 == pipe)?.1)
            }
            _ if let Some(state) = state => {
                Self::WarpState(reasons::reason(state.strip_suffix("_per_issue_active.ratio")?))
            }
            _ => Self::Series(Series::named(name)?),
        })
    }
}

/// A report's table of strings, as far as it names wanted metrics.
#[derive(Clone, Default)]
pub(super) struct Names {
    roles: HashMap<u32, Role>,
    len: u32,
}

/// The tables so far.
#[derive(Default)]
pub(super) struct Tables {
    pub(super) names: Arc<Names>,
    seen: HashSet<Bytes>,
}

impl Tables {
    /// No table has a string twice. So one that repeats a string is a new one, and any other goes
    /// on from the last.
    pub(super) fn add(&mut self, strings: Vec<Bytes>) -> Result<(), Error> {
        if strings.is_empty() {
            return Ok(());
        } else if strings.iter().any(|it| self.seen.contains(it)) {
            *self = Self::default();
        }
        let names = Arc::make_mut(&mut self.names);
        for string in strings {
            let role = str::from_utf8(&string).ok().and_then(Role::of);
            names.roles.extend(role.map(|role| (names.len, role)));
            names.len = names.len.saturating_add(1);
            self.seen.insert(string);
        }
        match names.roles.len() > 2 * MAX_REASONS {
            true => Err(Error::Limit("reasons for stalls", MAX_REASONS as u64)),
            false => Ok(()),
        }
    }
}

/// What the index keeps of a launch.
pub(super) struct Header {
    pub(super) shape: Shape,
    pub(super) duration_ns: Option<u64>,
    /// Such as 90.
    pub(super) sm_number: u64,
}

impl Names {
    fn each(
        &self,
        result: &LaunchResult,
        is_wanted: impl Fn(&Role) -> bool,
        mut take: impl FnMut(&Role, Metric) -> Result<(), String>,
    ) -> Result<(), String> {
        for bytes in &result.metrics {
            let index = MetricName::decode(&bytes[..]).map_err(|it| it.to_string())?.index;
            if index >= self.len {
                return Err("a metric's name is not in the table of strings".to_owned());
            } else if let Some(role) = self.roles.get(&index).filter(|it| is_wanted(it)) {
                take(role, Metric::decode(&bytes[..]).map_err(|it| it.to_string())?)?;
            }
        }
        Ok(())
    }

    pub(super) fn header(&self, result: &LaunchResult) -> Result<Header, String> {
        let sizes =
            |it: &Option<Dimensions>| it.as_ref().map(|it| [it.x, it.y, it.z].map(|n| n.max(1)));
        let shape =
            Shape { grid: sizes(&result.grid), block: sizes(&result.block), ..Shape::default() };
        let mut header = Header { shape, duration_ns: None, sm_number: 0 };
        let is_wanted = |it: &Role| {
            matches!(it, Role::Duration | Role::DynamicShared | Role::Major | Role::Minor)
        };
        self.each(result, is_wanted, |role, metric| {
            let value = scalar(&metric).and_then(Value::whole);
            match role {
                Role::Duration => header.duration_ns = value,
                Role::DynamicShared => header.shape.dynamic_shared_bytes = value,
                Role::Major => header.sm_number += 10 * value.unwrap_or(0).min(99),
                _ => header.sm_number += value.unwrap_or(0).min(9),
            }
            Ok(())
        })?;
        Ok(header)
    }

    /// All but the [`Header`]. `functions` has the module's, by their addresses.
    pub(super) fn profile(
        &self,
        result: &LaunchResult,
        functions: &BTreeMap<u64, String>,
    ) -> Result<Profile, String> {
        let mut profile = Profile::new(Method::NsightCompute);
        let mut dram_parts = Vec::new();
        let (mut entry, mut all) = (None, BTreeMap::<u64, (Counts, u64)>::new());
        self.each(
            result,
            |_| true,
            |role, metric| {
                let (whole, number) = (
                    scalar(&metric).and_then(Value::whole),
                    scalar(&metric).and_then(Value::number),
                );
                match role {
                    Role::Entry => {
                        let first = metric.instances.first().and_then(|it| it.value.as_ref());
                        entry = first.and_then(Value::whole).or(whole);
                    }
                    Role::Gpu => {
                        profile.gpu =
                            scalar(&metric).map(|it| String::from_utf8_lossy(&it.text).into())
                    }
                    Role::Multiprocessors => profile.multiprocessors = whole,
                    Role::Occupancy => profile.achieved_occupancy = number,
                    Role::Executed => profile.reported_executed = whole,
                    Role::Lost => profile.has_lost_samples = whole > Some(0),
                    Role::Utilization(unit) if let Some(rate) = number => {
                        let most = profile.utilization.entry(*unit).or_default();
                        *most = most.max(rate);
                    }
                    Role::ActiveCycles => profile.active_cycles = number,
                    Role::Load(pipe) => profile.pipe_loads.extend(number.map(|it| (*pipe, it))),
                    Role::DramPart => dram_parts.extend(number),
                    Role::WarpState(reason) => {
                        profile.warp_states.extend(number.map(|it| (reason.clone(), it)))
                    }
                    Role::Series(series) => add_series(&mut profile, &mut all, series, &metric)?,
                    _ => {}
                }
                Ok(())
            },
        )?;
        if let [reads, writes] = dram_parts[..] {
            profile.utilization.entry(Unit::Dram).or_insert(reads + writes);
        }
        let named =
            || functions.iter().find(|it| *it.1.as_bytes() == result.mangled_name).map(|it| *it.0);
        let Some(entry) = entry.or_else(named) else {
            let problem = "it has counts, and does not say where its kernel was loaded";
            return if all.is_empty() { Ok(profile) } else { Err(problem.to_owned()) };
        };
        let offset = |address: u64| address.wrapping_sub(entry) as i64;
        for (address, (mut counts, samples)) in all {
            reasons::complete(&mut counts, samples);
            profile.counts.insert(offset(address), counts);
        }
        profile.functions.extend(functions.iter().map(|(&at, name)| (offset(at), name.clone())));
        Ok(profile)
    }
}

fn scalar(metric: &Metric) -> Option<&Value> {
    metric.value.as_ref().or_else(|| metric.instances.first()?.value.as_ref())
}

/// `all` has the counts at each address, and the samples of all reasons there.
fn add_series(
    profile: &mut Profile,
    all: &mut BTreeMap<u64, (Counts, u64)>,
    series: &Series,
    metric: &Metric,
) -> Result<(), String> {
    match series {
        Series::Count(count) if !metric.instances.is_empty() => _ = profile.counted.insert(*count),
        Series::Samples => profile.reported_samples = metric.value.as_ref().and_then(Value::whole),
        _ => {}
    }
    for instance in &metric.instances {
        let value = instance.value.as_ref().map_or(Some(0), Value::whole);
        let address = instance.id.as_ref().and_then(Value::whole);
        let (address, value) =
            address.zip(value).ok_or("a count lacks its address or is no number")?;
        if value > 0 {
            let (counts, samples) = all.entry(address).or_default();
            match series {
                Series::Count(count) => counts[*count] = counts[*count].saturating_add(value),
                Series::Stalls(reason) => counts.stall(reason, value),
                Series::Samples => *samples = samples.saturating_add(value),
            }
        }
    }
    Ok(())
}
