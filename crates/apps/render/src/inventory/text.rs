//! The table of `ls`: a row per kernel, or for a large library a row per template.

use std::collections::{BTreeSet, HashMap};
use std::path::MAIN_SEPARATOR;

use isascope_library::list::Entry;
use isascope_model::target::Vendor;
use isascope_model::{Kernel, Kind, Launch, Step};
use isascope_results::name;
use isascope_results::subject::Subject;
use isascope_results::words::{counted, grouped, size};

use super::occupancy;
use crate::paint::{Layout, Paint, Tone};
use crate::table::{Align, Table, known};

/// On a terminal, the origin gives way to the name.
const MAX_ORIGIN_WIDTH: usize = 28;

/// Writes a row per kernel, then a summary.
pub fn write_kernels(out: &mut Vec<u8>, entries: &[Entry<'_>], layout: Layout) {
    let subjects = &Vec::from_iter(entries.iter().map(|entry| entry.subject));
    let rows: Vec<Vec<&Kernel>> = subjects.iter().map(|subject| vec![subject.kernel]).collect();
    let kernels = || subjects.iter().map(|subject| subject.kernel);
    let mut table = Table::default();
    table.column(
        "ARCH",
        Align::Left,
        kernels().map(|kernel| known(kernel.arch.map(|arch| arch.to_string()))),
    );
    let is_all = |usual: Kind| kernels().all(|kernel| kind(kernel) == usual.name());
    if !is_all(Kind::Cubin) && !is_all(Kind::Hsaco) {
        table.column(
            "KIND",
            Align::Left,
            kernels().map(|kernel| (Tone::Plain, kind(kernel).to_owned())),
        );
    }
    add_resources(&mut table, &rows);
    if kernels().any(|kernel| kernel.launch.is_some()) {
        let mut add = |heading, value: fn(&Launch) -> Option<u64>| {
            let cells =
                kernels().map(|kernel| range(kernel.launch.as_ref().and_then(value).into_iter()));
            table.column(heading, Align::Right, cells);
        };
        add("WARPS", |launch| launch.warps.map(u64::from));
        add("STAGES", |launch| launch.stages.map(u64::from));
        add("DYNAMIC", |launch| launch.dynamic_shared_bytes);
    }
    occupancy::add_for_kernels(&mut table, entries);
    let (shared_origin, origins) =
        split_origins(subjects.iter().map(|subject| subject.origin.to_string()).collect());
    add_origins(&mut table, origins, layout);
    let names = subjects.iter().map(|subject| match layout.width {
        _ if subject.demangled.is_empty() => "(unnamed)",
        Some(_) => name::without_signature(subject.demangled),
        None => subject.demangled,
    });
    table.write(out, layout.paint, layout.width, names);
    write_summary(out, layout.paint, subjects, &shared_origin);
    occupancy::write_notes(out, layout.paint, entries);
}

/// Writes a row per template in each file, the largest first, then a summary.
pub fn write_families(out: &mut Vec<u8>, entries: &[Entry<'_>], layout: Layout) {
    let subjects = &Vec::from_iter(entries.iter().map(|entry| entry.subject));
    let mut family_of: HashMap<&str, String> = HashMap::new();
    let mut members: HashMap<(String, String), Vec<&Entry<'_>>> = HashMap::new();
    for entry @ Entry { subject, .. } in entries {
        let family = family_of
            .entry(&subject.kernel.name)
            .or_insert_with(|| name::family(subject.demangled));
        members.entry((file_of(subject), family.clone())).or_default().push(entry);
    }
    let mut families = Vec::from_iter(members);
    families.sort_by_cached_key(|(key, row)| {
        (std::cmp::Reverse(code_bytes(&kernels_of(row))), key.clone())
    });
    let (keys, families): (Vec<(String, String)>, Vec<_>) = families.into_iter().unzip();
    let rows = Vec::from_iter(families.iter().map(|row| kernels_of(row)));

    let mut table = Table::default();
    table.column(
        "COUNT",
        Align::Right,
        rows.iter().map(|row| (Tone::Plain, grouped(row.len() as u64))),
    );
    add_resources(&mut table, &rows);
    occupancy::add_for_families(&mut table, &families);
    let (shared_origin, origins) =
        split_origins(keys.iter().map(|(file, _)| file.clone()).collect());
    add_origins(&mut table, origins, layout);
    let names = keys.iter().map(|(_, family)| if family.is_empty() { "(unnamed)" } else { family });
    table.write(out, layout.paint, layout.width, names);
    write_summary(out, layout.paint, subjects, &shared_origin);
    occupancy::write_notes(out, layout.paint, entries);
    let hint =
        "Each row is a template, over all architectures. Use -k NAME or --long for single kernels.";
    layout.paint.line(out, Tone::Faint, hint);
}

/// Whether it has the columns that only AMD's kernels have.
fn is_amd(kernel: &Kernel) -> bool {
    kernel.vendor() == Vendor::Amd
}

fn kernels_of<'kernel>(entries: &[&Entry<'kernel>]) -> Vec<&'kernel Kernel> {
    entries.iter().map(|entry| entry.subject.kernel).collect()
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

fn code_bytes(kernels: &[&Kernel]) -> Option<u64> {
    kernels.iter().filter_map(|kernel| kernel.resources.code_bytes).reduce(u64::saturating_add)
}

fn range(values: impl Iterator<Item = u64>) -> (Tone, String) {
    match values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) {
        Some((0, 0)) => (Tone::Faint, "0".to_owned()),
        Some((least, most)) if least < most => (Tone::Plain, format!("{least}-{most}")),
        single => known(single.map(|(value, _)| value.to_string())),
    }
}

fn add_resources(table: &mut Table, rows: &[Vec<&Kernel>]) {
    let mut add = |heading, value: fn(&Kernel) -> Option<u64>| {
        let cells = rows.iter().map(|row| range(row.iter().copied().filter_map(value)));
        table.column(heading, Align::Right, cells);
    };
    let kernels = || rows.iter().flatten().copied();
    let has_amd = kernels().any(is_amd);
    if has_amd {
        add("WAVE", |kernel| kernel.wave_size.map(u64::from));
    }
    add(if kernels().all(is_amd) { "VGPRS" } else { "REGS" }, |kernel| {
        kernel.resources.registers.filter(|&count| count > 0 || is_amd(kernel)).map(u64::from)
    });
    if kernels().any(|kernel| kernel.resources.agprs > Some(0)) {
        add("AGPRS", |kernel| kernel.resources.agprs.map(u64::from));
    }
    if has_amd {
        add("SGPRS", |kernel| kernel.resources.sgprs.map(u64::from));
    }
    add("SHARED", |kernel| kernel.resources.shared_bytes);
    add("STACK", |kernel| kernel.resources.stack_bytes);
    table.column("SPILLS", Align::Right, rows.iter().map(|row| spills(row)));
    table.column("CODE", Align::Right, rows.iter().map(|row| known(code_bytes(row).map(size))));
}

fn spills(row: &[&Kernel]) -> (Tone, String) {
    let is_compiled = |kernel: &&&Kernel| {
        kernel.resources.code_bytes.is_some() || kernel.resources.spills.is_some()
    };
    let machine_code = || row.iter().filter(is_compiled);
    let count = |answer| machine_code().filter(|kernel| kernel.resources.spills == answer).count();
    match (count(Some(true)), row.len()) {
        (0, _) if count(None) > 0 || count(Some(false)) == 0 => known(None),
        (0, _) => (Tone::Faint, "no".to_owned()),
        (_, 1) => (
            Tone::Alarm,
            spill_bytes(row[0])
                .or_else(|| spill_counts(row[0]))
                .unwrap_or_else(|| "yes".to_owned()),
        ),
        (spilling, _) => (Tone::Alarm, grouped(spilling as u64)),
    }
}

/// NVIDIA's bytes stored and loaded, such as `84+84 B`. There are none if only a callee spills.
fn spill_bytes(kernel: &Kernel) -> Option<String> {
    let bytes = kernel.resources.spill_store_bytes.zip(kernel.resources.spill_load_bytes);
    bytes.filter(|&bytes| bytes != (0, 0)).map(|(stored, loaded)| format!("{stored}+{loaded} B"))
}

/// AMD's counts of spilled vector and scalar registers, such as `12v+3s`.
fn spill_counts(kernel: &Kernel) -> Option<String> {
    let counts = [(kernel.resources.vgpr_spills, 'v'), (kernel.resources.sgpr_spills, 's')];
    let parts = counts
        .into_iter()
        .filter_map(|(count, file)| Some(format!("{}{file}", count.filter(|&count| count > 0)?)));
    parts.reduce(|first, second| format!("{first}+{second}"))
}

/// The start that all origins share, and the rest of each.
fn split_origins(origins: Vec<String>) -> (String, Vec<String>) {
    let Some(first) = origins.first().cloned() else { return Default::default() };
    if origins.iter().all(|origin| *origin == first) {
        return (first, Vec::new());
    }
    let shared_len =
        |origin: &String| origin.bytes().zip(first.bytes()).take_while(|(a, b)| a == b).count();
    let shared =
        &first[..first.floor_char_boundary(origins.iter().map(shared_len).min().unwrap_or(0))];
    let after_folder = shared.rfind(['/', MAIN_SEPARATOR]).map(|at| at + 1);
    let cut = after_folder.max(shared.rfind(" > ").map(|at| at + 3)).unwrap_or(0);
    let rests = origins.iter().map(|origin| origin[cut..].to_owned()).collect();
    (shared[..cut].trim_end_matches(" > ").to_owned(), rests)
}

fn add_origins(table: &mut Table, origins: Vec<String>, layout: Layout) {
    let fit = |origin: String| match layout.width {
        Some(_) => name::elide(&origin, MAX_ORIGIN_WIDTH).into_owned(),
        None => origin,
    };
    if !origins.is_empty() {
        table.column(
            "ORIGIN",
            Align::Left,
            origins.into_iter().map(|origin| (Tone::Faint, fit(origin))),
        );
    }
}

fn write_summary(out: &mut Vec<u8>, paint: Paint, subjects: &[Subject<'_>], shared_origin: &str) {
    let kernels: Vec<&Kernel> = subjects.iter().map(|subject| subject.kernel).collect();
    let functions = kernels.iter().filter(|kernel| kernel.is_entry == Some(false)).count();
    let mut summary = counted(kernels.len() - functions, "kernel");
    if functions > 0 {
        summary += &format!(" and {}", counted(functions, "device function"));
    }
    if !shared_origin.is_empty() {
        summary += &format!(" in {shared_origin}");
    }
    out.push(b'\n');
    paint.line(out, Tone::Plain, &summary);
    for kind in BTreeSet::from_iter(kernels.iter().map(|kernel| kernel.kind)) {
        let of_kind: Vec<&Kernel> =
            kernels.iter().copied().filter(|kernel| kernel.kind == kind).collect();
        let architectures = BTreeSet::from_iter(of_kind.iter().filter_map(|kernel| kernel.arch));
        let mut line = architectures
            .iter()
            .fold(format!("  {}", kind.name()), |line, arch| format!("{line} {arch}"));
        line.extend(code_bytes(&of_kind).map(|bytes| format!(", {} of code", size(bytes))));
        paint.line(out, Tone::Plain, &line);
    }
}
