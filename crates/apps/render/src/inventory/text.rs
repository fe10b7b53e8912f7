//! The table of `ls`: a row per kernel, or for a large library a row per template.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::MAIN_SEPARATOR;

use isascope_library::list::Entry;
use isascope_model::profile::Launches;
use isascope_model::target::Vendor;
use isascope_model::{Kernel, Kind, Resources, Step};
use isascope_results::name;
use isascope_results::profile::words::duration;
use isascope_results::subject::Subject;
use isascope_results::words::{counted, grouped, size};
use itertools::Itertools;

use super::occupancy::{self, Row};
use super::variants::{self, launch};
use crate::paint::{Screen, Tone};
use crate::table::Align::{Left, Right};
use crate::table::{Table, known};

/// On a terminal, the origin gives way to the name.
const MAX_ORIGIN_WIDTH: usize = 28;

/// The columns of Triton's variants that give way on a narrow terminal. The key has the warps and
/// the stages.
const SPARE: [&str; 11] = [
    "SHARED",
    "STACK",
    "CODE",
    "MATRIX",
    "WARPS",
    "STAGES",
    "DYNAMIC",
    "LIMIT",
    "ARCH",
    "OCCUPANCY",
    "LOADS",
];

const FOLDED_NOTE: &str =
    "Each row is a template, over all architectures. Use -k NAME or --long for single kernels.";

/// Writes a row per kernel, or per template in each file, and then a summary.
pub(super) fn write(
    screen: &mut Screen<'_>,
    entries: &[Entry<'_>],
    [is_folded, is_long]: [bool; 2],
) {
    let (rows, origins): (Vec<Row<'_>>, Vec<String>) = match is_folded {
        true => families(entries).unzip(),
        false => entries.iter().map(|it| (vec![it], it.subject.origin.to_string())).unzip(),
    };
    let kernels = || entries.iter().map(|it| it.subject.kernel);
    let mut table = Table::new(&rows, 0);
    if is_folded {
        table.plain("COUNT", Right, |row| grouped(row.len() as u64));
    } else {
        table.toned("ARCH", Left, |row| known(row[0].subject.kernel.arch.map(|it| it.to_string())));
        let is_all = |usual: Kind| kernels().all(|kernel| kind(kernel) == usual.name());
        if !is_all(Kind::Cubin) && !is_all(Kind::Hsaco) {
            table.plain("KIND", Left, |row| kind(row[0].subject.kernel));
        }
    }
    add_resources(&mut table, entries);
    if !is_folded && kernels().any(|kernel| kernel.launch.is_some()) {
        variants::add_columns(&mut table, entries);
    }
    if kernels().any(|kernel| kernel.launches.is_some()) {
        add_launches(&mut table, is_folded);
    }
    occupancy::add_columns(&mut table, entries, is_folded);
    if !is_folded {
        table.plain("VARIANT", Left, |row| Some(&launch(row[0])?.variant));
    }
    let (shared_origin, rests) = split_origins(&origins);
    // A variant's key says more than the hash that its folder is named by.
    let has_keys = kernels().all(|it| it.launch.is_some())
        && entries
            .iter()
            .map(|it| {
                (&it.subject.kernel.name, it.subject.kernel.arch, launch(it).map(|it| &it.variant))
            })
            .all_unique();
    if !rests.is_empty() && (is_long || is_folded || !has_keys) {
        let width = screen.width.map_or(usize::MAX, |_| MAX_ORIGIN_WIDTH);
        let cells = rests.iter().map(|it| (Tone::Faint, name::elide(it, width).into_owned()));
        table.push("ORIGIN", Left, cells);
    }
    let is_short = screen.width.is_some();
    let left_out = match is_short && entries.iter().any(|it| it.tuning.is_some()) {
        true => fit(&mut table, screen, entries),
        false => Vec::new(),
    };
    table.write(screen, "NAME", |row| match row[0].subject {
        it if is_folded => Cow::from(name::or_unnamed(&name::family(it.demangled)).to_owned()),
        it if is_short => it.short_name().into(),
        it => name::or_unnamed(it.demangled).into(),
    });
    write_summary(screen, &Vec::from_iter(entries), shared_origin);
    occupancy::write_notes(screen, entries);
    if is_folded {
        screen.line(Tone::Faint, FOLDED_NOTE);
    } else {
        variants::write_note(screen, entries);
    }
    if !left_out.is_empty() {
        screen.wrapped(
            Tone::Faint,
            "",
            Tone::Faint,
            &format!("--long also shows {}.", left_out.join(", ")),
        );
    }
}

/// Narrows the table of Triton's variants to the terminal. Returns the headings that it left out.
fn fit(
    table: &mut Table<'_, Row<'_>>,
    screen: &Screen<'_>,
    entries: &[Entry<'_>],
) -> Vec<&'static str> {
    let has_one_arch = entries.iter().map(|it| it.subject.kernel.arch).all_equal();
    let spare = SPARE.into_iter().filter(|&heading| heading != "ARCH" || has_one_arch);
    let longest_name = entries.iter().map(|it| it.subject.short_name().len()).max();
    table.fit(screen, spare, longest_name.unwrap_or(0))
}

/// What a profile says of the kernels of each row.
fn add_launches(table: &mut Table<'_, Row<'_>>, is_folded: bool) {
    let sum = |row: &Row<'_>, value: fn(&Launches) -> Option<u64>| {
        row.iter()
            .filter_map(|it| value(it.subject.kernel.launches.as_ref()?))
            .reduce(u64::saturating_add)
    };
    table.toned("LAUNCHES", Right, |row| known(sum(row, |it| Some(it.count as u64)).map(grouped)));
    table.toned("TIME", Right, |row| {
        known(sum(row, |it| it.duration_ns).map(|it| duration(it as f64)))
    });
    if !is_folded {
        add_range(table, "THREADS", |it| it.launches.as_ref()?.shape().threads().map(u64::from));
        add_range(table, "DYNAMIC", |it| it.launches.as_ref()?.shape().dynamic_shared_bytes);
    }
}

/// The kernels of each template in each file, with that file. The largest come first.
fn families<'a>(entries: &'a [Entry<'a>]) -> impl Iterator<Item = (Row<'a>, String)> {
    let mut family_of: HashMap<&str, String> = HashMap::new();
    let members = entries.iter().into_group_map_by(|Entry { subject, .. }| {
        let family = family_of.entry(&subject.kernel.name);
        (file_of(subject), family.or_insert_with(|| name::family(subject.demangled)).clone())
    });
    let rank = |(key, row): &((String, String), Row<'_>)| (Reverse(code_bytes(row)), key.clone());
    members.into_iter().sorted_by_cached_key(rank).map(|((file, _), row)| (row, file))
}

/// Whether it has the columns that only AMD's kernels have.
fn is_amd(kernel: &Kernel) -> bool {
    kernel.vendor() == Vendor::Amd
}

fn kind(kernel: &Kernel) -> &'static str {
    if kernel.is_entry == Some(false) { "func" } else { kernel.kind.name() }
}

/// The file on disk and the members that lead to the kernel, without sections and entries.
fn file_of(subject: &Subject<'_>) -> String {
    let members = subject.origin.steps().iter().filter(|step| matches!(step, Step::Member(_)));
    members.fold(subject.origin.file().display().to_string(), |path, member| {
        format!("{path} > {member}")
    })
}

fn code_bytes(row: &Row<'_>) -> Option<u64> {
    row.iter().filter_map(|it| it.subject.kernel.resources.code_bytes).reduce(u64::saturating_add)
}

/// A column of the least and the most that a row's kernels have.
pub(super) fn add_range(
    table: &mut Table<'_, Row<'_>>,
    heading: &str,
    value: fn(&Kernel) -> Option<u64>,
) {
    table.toned(heading, Right, |row| {
        match row.iter().filter_map(|it| value(it.subject.kernel)).minmax().into_option() {
            Some((0, 0)) => (Tone::Faint, "0".to_owned()),
            Some((least, most)) if least < most => (Tone::Plain, format!("{least}-{most}")),
            single => known(single.map(|(value, _)| value.to_string())),
        }
    });
}

/// NVIDIA's files give 0 where they have no count.
pub(crate) fn registers(kernel: &Kernel) -> Option<u64> {
    kernel.resources.registers.filter(|&count| count > 0 || is_amd(kernel)).map(u64::from)
}

fn add_resources(table: &mut Table<'_, Row<'_>>, entries: &[Entry<'_>]) {
    let kernels = || entries.iter().map(|entry| entry.subject.kernel);
    let has_amd = kernels().any(is_amd);
    if has_amd {
        add_range(table, "WAVE", |kernel| kernel.wave_size.map(u64::from));
    }
    add_range(table, if kernels().all(is_amd) { "VGPRS" } else { "REGS" }, registers);
    if kernels().any(|kernel| kernel.resources.agprs > Some(0)) {
        add_range(table, "AGPRS", |kernel| kernel.resources.agprs.map(u64::from));
    }
    if has_amd {
        add_range(table, "SGPRS", |kernel| kernel.resources.sgprs.map(u64::from));
    }
    add_range(table, "SHARED", |kernel| kernel.resources.shared_bytes);
    add_range(table, "STACK", |kernel| kernel.resources.stack_bytes);
    table.toned("SPILLS", Right, spills);
    table.toned("CODE", Right, |row| known(code_bytes(row).map(size)));
}

fn spills(row: &Row<'_>) -> (Tone, String) {
    let all = row.iter().map(|entry| &entry.subject.kernel.resources);
    let compiled = all.filter(|it| it.code_bytes.is_some() || it.spills.is_some());
    let count = |answer| compiled.clone().filter(|it| it.spills == answer).count();
    match (count(Some(true)), &row[..]) {
        (0, _) if count(None) > 0 || count(Some(false)) == 0 => known(None),
        (0, _) => (Tone::Faint, "no".to_owned()),
        (_, [only]) => (Tone::Alarm, describe_spills(&only.subject.kernel.resources)),
        (spilling, _) => (Tone::Alarm, grouped(spilling as u64)),
    }
}

/// NVIDIA's bytes stored and loaded, such as `84+84 B`, or AMD's counts of spilled vector and
/// scalar registers, such as `12v+3s`. There are none if only a callee spills.
pub(crate) fn describe_spills(resources: &Resources) -> String {
    let counts = [(resources.vgpr_spills, 'v'), (resources.sgpr_spills, 's')];
    let counts = counts.into_iter().filter_map(|(count, file)| Some((count?, file)));
    let counts = counts.filter(|it| it.0 > 0).map(|(count, file)| format!("{count}{file}"));
    match resources.spill_store_bytes.zip(resources.spill_load_bytes) {
        Some((0, 0)) | None => counts.reduce(|a, b| format!("{a}+{b}")).unwrap_or("yes".to_owned()),
        Some((stored, loaded)) => format!("{stored}+{loaded} B"),
    }
}

/// The start that all origins share, and the rest of each. There must be at least one.
fn split_origins(origins: &[String]) -> (&str, Vec<&str>) {
    let first = &origins[0];
    if origins.iter().all_equal() {
        return (first, Vec::new());
    }
    let shared_len =
        |origin: &String| origin.bytes().zip(first.bytes()).take_while(|(a, b)| a == b).count();
    let shared =
        &first[..first.floor_char_boundary(origins.iter().map(shared_len).min().unwrap_or(0))];
    let after_folder = shared.rfind(['/', MAIN_SEPARATOR]).map(|at| at + 1);
    let cut = after_folder.max(shared.rfind(" > ").map(|at| at + 3)).unwrap_or(0);
    (shared[..cut].trim_end_matches(" > "), origins.iter().map(|origin| &origin[cut..]).collect())
}

fn write_summary(screen: &mut Screen<'_>, all: &Row<'_>, shared_origin: &str) {
    let functions = all.iter().filter(|it| it.subject.kernel.is_entry == Some(false)).count();
    let mut summary = counted(all.len() - functions, "kernel");
    if functions > 0 {
        summary += &format!(" and {}", counted(functions, "device function"));
    }
    if !shared_origin.is_empty() {
        summary += &format!(" in {shared_origin}");
    }
    screen.blank();
    screen.line(Tone::Plain, &summary);
    for kind in BTreeSet::from_iter(all.iter().map(|it| it.subject.kernel.kind)) {
        let own = Vec::from_iter(all.iter().copied().filter(|it| it.subject.kernel.kind == kind));
        let mut line = format!("  {}", kind.name());
        let architectures = BTreeSet::from_iter(own.iter().filter_map(|it| it.subject.kernel.arch));
        line.extend(architectures.iter().map(|arch| format!(" {arch}")));
        line.extend(code_bytes(&own).map(|bytes| format!(", {} of code", size(bytes))));
        screen.line(Tone::Plain, &line);
    }
}
