//! The bounds of one kernel for people: its roles, the units of its hot loop, and its other loops.

use isascope_analysis::cycles::Region;
use isascope_library::analysis::Analysis;
use isascope_results::cycles::Bounds;
use isascope_results::cycles::roles::barriers_in_words;
use isascope_results::cycles::words::{self, number, percent};
use isascope_results::places::position;

use super::parts;
use crate::heading;
use crate::paint::{Screen, Tone};
use crate::table::Align::{Left, Right};
use crate::table::Table;

const INDENT: usize = 5;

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
    let others = parts::other_loops(bounds, is_long);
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
    table.plain("ROLE", Left, parts::does);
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

fn write_region(screen: &mut Screen<'_>, bounds: Bounds<'_>, region: &Region, is_long: bool) {
    screen.blank();
    screen.parts(&[
        (Tone::Strong, &format!("  {}", parts::title(bounds, region))),
        (Tone::Plain, &format!(": {}", parts::facts(bounds, region))),
    ]);
    let units = parts::units(bounds, region, is_long);
    let mut table = Table::new(&units, INDENT);
    table.plain("UNIT", Left, |it| it.name);
    table.plain("CYCLES", Right, |it| number(it.cycles));
    table.toned("", Left, |it| {
        let tone = if it.share == 1.0 { Tone::Label } else { Tone::Faint };
        (tone, "█".repeat((BAR_WIDTH * it.share).round() as usize))
    });
    table.write(screen, "", |it| it.meaning.clone());
    let chain = parts::chain(bounds, region, if is_long { usize::MAX } else { MAX_LINKS });
    for line in words::work(bounds, region).into_iter().chain(chain).chain(parts::measured(region))
    {
        write_line(screen, Tone::Plain, &line);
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
