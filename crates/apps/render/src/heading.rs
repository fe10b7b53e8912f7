//! The lines that name a kernel above whatever is shown of it.

use isascope_analysis::Uncertainty;
use isascope_model::{Kernel, Kind};
use isascope_results::name::or_unnamed;
use isascope_results::subject::Subject;
use isascope_results::uncertainty::describe_uncertainty;
use isascope_results::words::{counted, size};

use crate::paint::{Screen, Tone};

/// Writes its name, resources and origin, and a line for any doubts. After a search, the number of
/// matches replaces the resources.
pub(crate) fn write(
    screen: &mut Screen<'_>,
    subject: Subject<'_>,
    matches: Option<usize>,
    uncertainty: Uncertainty,
) {
    let (name, launch) = (or_unnamed(subject.demangled), subject.kernel.launch.as_ref());
    // Triton's variants share a name.
    let variant = launch.map_or(String::new(), |it| format!(" {}", it.variant));
    screen.parts(&[(Tone::Strong, name), (Tone::Plain, &variant)]);
    let mut facts = Vec::from_iter(subject.kernel.arch.map(|arch| arch.to_string()));
    facts.extend((subject.kernel.kind == Kind::Ptx).then(|| "PTX".to_owned()));
    match matches {
        Some(count) => facts.push(counted(count, "matching instruction")),
        None => facts.extend(resources(subject.kernel)),
    }
    let (mut lead, origin) = (format!("  {}", facts.join(", ")), format!("in {}", subject.origin));
    if matches.is_some() {
        lead += ", ";
    } else if !facts.is_empty() {
        screen.line(Tone::Plain, &lead);
        lead.truncate(2);
    }
    screen.parts(&[(Tone::Plain, &lead), (Tone::Faint, &origin)]);
    write_doubts(screen, describe_uncertainty(uncertainty));
}

pub(crate) fn write_doubts(screen: &mut Screen<'_>, doubts: impl IntoIterator<Item = String>) {
    doubts.into_iter().for_each(|it| screen.line(Tone::Label, &format!("  uncertain: {it}")));
}

pub(crate) fn resources(kernel: &Kernel) -> impl Iterator<Item = String> {
    let (resources, launch) = (kernel.resources, kernel.launch.as_ref());
    let bytes = |value: Option<u64>, what: &str| {
        value.filter(|&bytes| bytes > 0).map(|bytes| format!("{} {what}", size(bytes)))
    };
    let registers = |count: Option<u32>, what| {
        count.filter(|&count| count > 0).map(|count| counted(count as usize, what))
    };
    let dynamic_shared = kernel.dynamic_shared_bytes();
    let terms = kernel.vendor().terms();
    let facts = [
        launch.and_then(|it| it.tile).map(|[m, n, k]| format!("tile {m}x{n}x{k}")),
        kernel.wave_size.map(|size| format!("wave{size}")),
        launch.and_then(|launch| launch.warps).map(|warps| counted(warps as usize, "warp")),
        kernel.required_threads.filter(|_| launch.is_none()).map(|n| counted(n as usize, "thread")),
        registers(resources.registers, terms.register),
        registers(resources.agprs, "AGPR"),
        registers(resources.sgprs, "SGPR"),
        bytes(resources.shared_bytes, terms.shared),
        bytes(dynamic_shared, &format!("dynamic {}", terms.shared)),
        bytes(resources.stack_bytes, "stack"),
        (resources.spills == Some(true)).then(|| "spills".to_owned()),
        bytes(resources.code_bytes, "of code"),
    ];
    facts.into_iter().flatten()
}
