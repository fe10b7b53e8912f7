//! The bounds of one kernel for people: its roles, the units of its hot loop, and its other loops.

use isascope_analysis::cycles::{Amount, Limit, Region};
use isascope_library::analysis::Analysis;
use isascope_results::cycles::roles::barriers_in_words;
use isascope_results::cycles::words::{self, number, percent};
use isascope_results::cycles::{Bounds, loads};
use isascope_results::places::{mnemonic, position};
use isascope_results::words::counted;
use itertools::Itertools;

use crate::heading;
use crate::paint::{Screen, Tone};
use crate::table::Align::{Left, Right};
use crate::table::Table;

const INDENT: usize = 5;

/// Without `--long`, a unit with less of the bound than this has no row.
const LEAST_SHARE: f64 = 0.05;

/// Without `--long`.
const MAX_LINKS: usize = 6;
const MAX_LOOPS: usize = 12;

const BAR_WIDTH: f64 = 20.0;

pub(super) fn write(
    screen: &mut Screen<'_>,
    analysis: &Analysis<'_>,
    bounds: Bounds<'_>,
    is_long: bool,
) {
    let cycles = bounds.cycles;
    heading::write(screen, analysis.subject, None, analysis.uncertainty());
    screen.wrapped(Tone::Plain, "  ", Tone::Strong, &words::summary(bounds));
    write_roles(screen, bounds);
    if cycles.hot_region().cycles() > 0.0 {
        write_region(screen, bounds, cycles.hot_region(), is_long);
    }
    let is_shown = |it: &&Region| {
        it.id != cycles.hot
            && it.cycles() > 0.0
            && (is_long || !it.is_wait && it.executed != Some(0.0))
    };
    let others = Vec::from_iter(cycles.loops.iter().filter(is_shown));
    match is_long {
        true => others.iter().for_each(|it| write_region(screen, bounds, it, true)),
        false => write_others(screen, bounds, &others),
    }
    write_counters(screen, bounds);
    screen.blank();
}

fn write_line(screen: &mut Screen<'_>, tone: Tone, text: &str) {
    screen.wrapped(tone, &" ".repeat(INDENT), tone, text);
}

/// A row for each role of a specialised kernel, and its barriers.
pub(crate) fn write_roles(screen: &mut Screen<'_>, bounds: Bounds<'_>) {
    let roles = bounds.roles();
    if roles.is_empty() {
        return;
    }
    screen.blank();
    screen.line(Tone::Strong, "  Warp roles");
    let mut table = Table::new(&roles, INDENT);
    table.plain("WARPS", Left, |it| it.warps_in_words());
    table.plain("ROLE", Left, |it| {
        if it.does.is_empty() { "steers".to_owned() } else { it.does.join(", ") }
    });
    table.plain("BUDGET", Right, |it| it.budget);
    table.plain("PEAK", Right, |it| it.peak);
    table.plain("SPILLS", Right, |it| it.spills);
    let main_loop = |at: Option<usize>| at.map(|it| &bounds.cycles.loops[it]);
    table.plain("MAIN LOOP", Left, |it| {
        Some(position(bounds.places.code, main_loop(it.main_loop)?.ends[0]))
    });
    table.plain("BOUND", Left, |it| {
        main_loop(it.main_loop)
            .map(|it| format!("{} {}", number(it.cycles()), it.load.bound().0.name()))
    });
    table.plain("SIGNALS", Left, |it| barriers_in_words(&it.signals));
    table.write(screen, "AWAITS", |it| barriers_in_words(&it.awaits));
}

/// The line that names a loop, or the whole kernel.
pub(crate) fn write_title(screen: &mut Screen<'_>, bounds: Bounds<'_>, region: &Region) {
    let [start, end] = region.ends.map(|it| position(bounds.places.code, it));
    let line = bounds.line_of(region).map(isascope_results::places::short);
    let trips = region.trips.map(|it| counted(it as usize, "trip"));
    let size = format!("{} instructions", number(region.load[Amount::Instructions]));
    let facts = [region.id.map(|_| format!("{start} to {end}")), line, trips, Some(size)];
    let title = match region.id {
        None => "  Whole kernel",
        id if id == bounds.cycles.hot => "  Hot loop",
        _ => "  Loop",
    };
    screen.blank();
    screen.parts(&[
        (Tone::Strong, title),
        (Tone::Plain, &format!(": {}", facts.into_iter().flatten().join(", "))),
    ]);
}

fn write_region(screen: &mut Screen<'_>, bounds: Bounds<'_>, region: &Region, is_long: bool) {
    let (load, most, vendor) = (&region.load, region.cycles(), bounds.context.kernel.vendor());
    write_title(screen, bounds, region);
    let mut rows = Vec::from_iter(loads(load).filter(|it| is_long || it.1 >= LEAST_SHARE * most));
    rows.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut table = Table::new(&rows, INDENT);
    table.plain("UNIT", Left, |it| it.0.name());
    table.plain("CYCLES", Right, |it| number(it.1));
    table.toned("", Left, |it| {
        (
            if it.1 == most { Tone::Label } else { Tone::Faint },
            "█".repeat((BAR_WIDTH * it.1 / most).round() as usize),
        )
    });
    let warps = counted(region.resident as usize, vendor.terms().wave);
    table.write(screen, "", |&(limit, cycles)| {
        let waste = |amount: Amount, what| {
            if load[amount] > 0.0 {
                format!(", {} of them for {what}", number(load[amount]))
            } else {
                String::new()
            }
        };
        let meaning = words::meaning(limit, vendor);
        match limit {
            Limit::Shared => {
                format!("wavefronts of {meaning}{}", waste(Amount::Conflicts, "bank conflicts"))
            }
            Limit::L1 => format!("{meaning}{}", waste(Amount::ScatteredL1, "uncoalesced accesses")),
            Limit::L2 => format!("{meaning}{}", waste(Amount::ScatteredL2, "uncoalesced accesses")),
            Limit::Chain => format!(
                "the loop-carried chain of {} cycles, over {warps}",
                number(cycles * f64::from(region.resident))
            ),
            Limit::Stalls => format!(
                "the {} cycles that one takes to issue it, over {warps}",
                number(cycles * f64::from(region.resident))
            ),
            _ => meaning.to_owned(),
        }
    });
    words::work(bounds, region).iter().for_each(|it| write_line(screen, Tone::Plain, it));
    if let Some(chain) = &region.chain {
        let runs = chain.links.iter().chunk_by(|it| mnemonic(bounds.places.code, it.0));
        let runs = Vec::from_iter(runs.into_iter().map(|(name, all)| {
            let all = Vec::from_iter(all);
            let times = if all.len() > 1 { format!("{} × ", all.len()) } else { String::new() };
            format!("{times}{name} at {}", position(bounds.places.code, all[0].0))
        }));
        let shown = if is_long { runs.len() } else { runs.len().min(MAX_LINKS) };
        let rest = if shown < runs.len() {
            format!(" → {} more", runs.len() - shown)
        } else {
            String::new()
        };
        write_line(
            screen,
            Tone::Plain,
            &format!(
                "chain of {} cycles: {}{rest}",
                number(chain.cycles),
                runs[..shown].join(" → ")
            ),
        );
    }
    if let Some((measured, executed)) = region.measured_cycles.zip(region.executed) {
        let about = if region.id.is_some() { "~" } else { "" };
        let times = number(executed);
        write_line(
            screen,
            Tone::Plain,
            &format!(
                "measured: {about}{} cycles each of {times} times, of which the bound is {}",
                number(measured),
                percent(most / measured)
            ),
        );
    }
    words::assumptions(bounds, region).iter().for_each(|it| write_line(screen, Tone::Faint, it));
}

fn write_others(screen: &mut Screen<'_>, bounds: Bounds<'_>, others: &[&Region]) {
    if others.is_empty() {
        return;
    }
    screen.blank();
    screen
        .line(Tone::Strong, if bounds.cycles.hot.is_some() { "  Other loops" } else { "  Loops" });
    let (shown, loops) =
        (&others[..others.len().min(MAX_LOOPS)], &bounds.context.control_flow().loops);
    let mut table = Table::new(shown, INDENT);
    table.plain("AT", Left, |it| position(bounds.places.code, it.ends[0]));
    table.plain("DEPTH", Right, |it| it.id.map(|id| loops[id].depth));
    table.plain("TRIPS", Right, |it| it.trips);
    table.plain("CYCLES", Right, |it| number(it.cycles()));
    table.plain("MEASURED", Right, |it| it.measured_cycles.map(|it| format!("~{}", number(it))));
    table.plain("BOUND", Left, |it| it.load.bound().0.name());
    table.plain("OF PEAK", Right, |it| it.peak_share().map(percent));
    match bounds.places.source.map.is_empty() {
        true => table.write(screen, "", |_| ""),
        false => table.write(screen, "SOURCE", |it| bounds.places.quoted(bounds.line_of(it))),
    }
    if shown.len() < others.len() {
        write_line(
            screen,
            Tone::Faint,
            &format!("and {} more; --long shows them", others.len() - shown.len()),
        );
    }
}

/// The pipes' loads by the rates, beside the profile's counters.
fn write_counters(screen: &mut Screen<'_>, bounds: Bounds<'_>) {
    let (pipes, kernel) = (Vec::from_iter(bounds.measured_pipes()), &bounds.cycles.kernel);
    let Some(measured) = kernel.measured_cycles.filter(|_| !pipes.is_empty()) else { return };
    screen.blank();
    let facts = format!(
        ": the bound is {} of the cycles in which an SM had work",
        percent(kernel.cycles() / measured)
    );
    screen.parts(&[(Tone::Strong, "  Profile"), (Tone::Plain, &facts)]);
    let mut table = Table::new(&pipes, INDENT);
    table.plain("PIPE", Left, |it| it.0);
    table.plain("BY THE RATES", Right, |it| percent(it.1.predicted / 100.0));
    table.plain("COUNTER", Right, |it| percent(it.1.measured / 100.0));
    table.write(screen, "", |_| "");
}
