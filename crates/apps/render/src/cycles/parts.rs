//! What the terminal and the page both say of a loop and of a role.

use isascope_analysis::cycles::{Amount, Limit, Region};
use isascope_results::cycles::words::{self, number, percent};
use isascope_results::cycles::{Bounds, Role, loads};
use isascope_results::places::{mnemonic, position, short};
use isascope_results::words::counted;
use itertools::Itertools;

pub(crate) const DISCLAIMER: &str = "These are lower bounds, not times. They assume that no unit is ever idle, and that every load hits in L1.";

/// In brief, a unit with less of the bound than this has no row.
const LEAST_SHARE: f64 = 0.05;

/// One of the things that can bound a loop.
pub(crate) struct Unit {
    pub name: &'static str,
    pub cycles: f64,
    /// Of the bound.
    pub share: f64,
    pub meaning: String,
}

/// `Hot loop`, `Loop` or `Whole kernel`.
pub(crate) fn title(bounds: Bounds<'_>, region: &Region) -> &'static str {
    match region.id {
        None => "Whole kernel",
        id if id == bounds.cycles.hot => "Hot loop",
        _ => "Loop",
    }
}

/// Where it is, and how large.
pub(crate) fn facts(bounds: Bounds<'_>, region: &Region) -> String {
    let [start, end] = region.ends.map(|it| position(bounds.places.code, it));
    let trips = region.trips.map(|it| counted(it as usize, "trip"));
    let size = format!("{} instructions", number(region.load[Amount::Instructions]));
    let span = region.id.map(|_| match region.ends.is_sorted() {
        true => format!("{start} to {end}"),
        false => format!("at {start}"),
    });
    [span, bounds.line_of(region).map(short), trips, Some(size)].into_iter().flatten().join(", ")
}

/// The loops beside the hot one. In brief, not those that only wait or never ran.
pub(crate) fn other_loops(bounds: Bounds<'_>, is_long: bool) -> Vec<&Region> {
    let is_shown = |it: &&Region| {
        it.id != bounds.cycles.hot
            && it.cycles() > 0.0
            && (is_long || !it.is_wait && it.executed != Some(0.0))
    };
    bounds.cycles.loops.iter().filter(is_shown).collect()
}

/// The busiest first.
pub(crate) fn units(bounds: Bounds<'_>, region: &Region, is_long: bool) -> Vec<Unit> {
    let (load, most, vendor) = (&region.load, region.cycles(), bounds.context.kernel.vendor());
    let warps = counted(region.resident as usize, vendor.terms().wave);
    let waste = |amount: Amount, what| match load[amount] > 0.0 {
        true => format!(", {} of them for {what}", number(load[amount])),
        false => String::new(),
    };
    let unit = |(limit, cycles): (Limit, f64)| {
        let (plain, of_one) =
            (words::meaning(limit, vendor), number(cycles * f64::from(region.resident)));
        let meaning = match limit {
            Limit::Shared => {
                format!("wavefronts of {plain}{}", waste(Amount::Conflicts, "bank conflicts"))
            }
            Limit::L1 => format!("{plain}{}", waste(Amount::ScatteredL1, "uncoalesced accesses")),
            Limit::L2 => format!("{plain}{}", waste(Amount::ScatteredL2, "uncoalesced accesses")),
            Limit::Chain => format!("a loop-carried chain of {of_one} cycles, shared by {warps}"),
            Limit::Stalls => {
                format!("{of_one} cycles of issue latency, shared by {warps}")
            }
            _ => plain.to_owned(),
        };
        Unit { name: limit.name(), cycles, share: cycles / most, meaning }
    };
    let shown = loads(load).filter(|it| is_long || it.1 >= LEAST_SHARE * most);
    shown.sorted_by(|a, b| b.1.total_cmp(&a.1)).map(unit).collect()
}

/// Its loop-carried chain, with no more than so many runs of one opcode.
pub(crate) fn chain(bounds: Bounds<'_>, region: &Region, most: usize) -> Option<String> {
    let (chain, code) = (region.chain.as_ref()?, bounds.places.code);
    let runs = chain.links.chunk_by(|a, b| mnemonic(code, a.0) == mnemonic(code, b.0));
    let mut runs = Vec::from_iter(runs.map(|all| {
        let times = if all.len() > 1 { format!("{} × ", all.len()) } else { String::new() };
        format!("{times}{} at {}", mnemonic(code, all[0].0), position(code, all[0].0))
    }));
    if let rest @ 1.. = runs.len().saturating_sub(most) {
        runs.splice(most.., [format!("{rest} more")]);
    }
    Some(format!("chain of {} cycles: {}", number(chain.cycles), runs.join(" → ")))
}

/// What it took in a profile.
pub(crate) fn measured(region: &Region) -> Option<String> {
    let (cycles, executed) = region.measured_cycles.zip(region.executed)?;
    Some(format!(
        "measured: {}{} cycles each of {} times, of which the bound is {}",
        if region.id.is_some() { "~" } else { "" },
        number(cycles),
        number(executed),
        percent(region.cycles() / cycles)
    ))
}

/// Such as `loads, stores`.
pub(crate) fn does(role: &Role) -> String {
    if role.does.is_empty() { "steers".to_owned() } else { role.does.join(", ") }
}
