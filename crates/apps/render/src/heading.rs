//! The lines that name a kernel above whatever is shown of it.

use isascope_analysis::Uncertainty;
use isascope_model::{Kernel, Kind};
use isascope_results::subject::Subject;
use isascope_results::uncertainty::describe_uncertainty;
use isascope_results::words::{counted, size};

use crate::paint::{Paint, Tone};

/// Writes its name, resources and origin. After a search, the number of matches replaces the resources.
pub(crate) fn write(
    out: &mut Vec<u8>,
    paint: Paint,
    subject: &Subject<'_>,
    matches: Option<usize>,
) {
    let name = if subject.demangled.is_empty() { "(unnamed)" } else { subject.demangled };
    paint.text(out, Tone::Strong, name);
    out.extend_from_slice(b"\n  ");
    let mut facts = Vec::from_iter(subject.kernel.arch.map(|arch| arch.to_string()));
    facts.extend((subject.kernel.kind == Kind::Ptx).then(|| "PTX".to_owned()));
    match matches {
        Some(count) => facts.push(counted(count, "matching instruction")),
        None => facts.extend(resources(subject.kernel)),
    }
    if !facts.is_empty() {
        paint.text(out, Tone::Plain, &facts.join(", "));
        out.extend_from_slice(if matches.is_some() { b", " } else { b"\n  " });
    }
    paint.line(out, Tone::Faint, &format!("in {}", subject.origin));
}

pub(crate) fn resources(kernel: &Kernel) -> impl Iterator<Item = String> {
    let (resources, launch) = (kernel.resources, kernel.launch.as_ref());
    let bytes = |value: Option<u64>, what: &str| {
        value.filter(|&bytes| bytes > 0).map(|bytes| format!("{} {what}", size(bytes)))
    };
    let registers = |count: Option<u32>, what| {
        count.filter(|&count| count > 0).map(|count| counted(count as usize, what))
    };
    let terms = kernel.vendor().terms();
    let facts = [
        kernel.wave_size.map(|size| format!("wave{size}")),
        launch.and_then(|launch| launch.warps).map(|warps| counted(warps as usize, "warp")),
        kernel.required_threads.filter(|_| launch.is_none()).map(|n| counted(n as usize, "thread")),
        registers(resources.registers, terms.register),
        registers(resources.agprs, "AGPR"),
        registers(resources.sgprs, "SGPR"),
        bytes(resources.shared_bytes, terms.shared),
        bytes(
            launch.and_then(|launch| launch.dynamic_shared_bytes),
            &format!("dynamic {}", terms.shared),
        ),
        bytes(resources.stack_bytes, "stack"),
        (resources.spills == Some(true)).then(|| "spills".to_owned()),
        bytes(resources.code_bytes, "of code"),
    ];
    facts.into_iter().flatten()
}

/// [`write`], and a line for any doubts.
pub(crate) fn write_with_uncertainty(
    out: &mut Vec<u8>,
    paint: Paint,
    subject: &Subject<'_>,
    uncertainty: Uncertainty,
) {
    write(out, paint, subject, None);
    write_uncertainty(out, paint, uncertainty);
}

pub(crate) fn write_uncertainty(out: &mut Vec<u8>, paint: Paint, uncertainty: Uncertainty) {
    if let Some(phrase) = describe_uncertainty(uncertainty) {
        paint.line(out, Tone::Label, &format!("  uncertain: {phrase}"));
    }
}
