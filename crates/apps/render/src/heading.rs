//! The lines that name a kernel above whatever is shown of it.

use isascope_analysis::Uncertainty;
use isascope_model::{Kernel, Kind};

use crate::inventory::is_amd;
use crate::number::{counted, size};
use crate::{Paint, Subject, Tone};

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
    let bytes = |value: Option<u64>, what| {
        value.filter(|&bytes| bytes > 0).map(|bytes| format!("{} {what}", size(bytes)))
    };
    let registers = |count: Option<u32>, what| {
        count.filter(|&count| count > 0).map(|count| counted(count as usize, what))
    };
    let is_amd = is_amd(kernel);
    let facts = [
        kernel.wave_size.map(|size| format!("wave{size}")),
        launch.and_then(|launch| launch.warps).map(|warps| counted(warps as usize, "warp")),
        kernel.required_threads.filter(|_| launch.is_none()).map(|n| counted(n as usize, "thread")),
        registers(resources.registers, if is_amd { "VGPR" } else { "register" }),
        registers(resources.agprs, "AGPR"),
        registers(resources.sgprs, "SGPR"),
        bytes(resources.shared_bytes, if is_amd { "LDS" } else { "shared" }),
        bytes(
            launch.and_then(|launch| launch.dynamic_shared_bytes),
            if is_amd { "dynamic LDS" } else { "dynamic shared" },
        ),
        bytes(resources.stack_bytes, "stack"),
        (resources.spills == Some(true)).then(|| "spills".to_owned()),
        bytes(resources.code_bytes, "of code"),
    ];
    facts.into_iter().flatten()
}

/// What an analysis could not see through, as a phrase. `None` if there was nothing.
pub fn describe_uncertainty(uncertainty: Uncertainty) -> Option<String> {
    let phrases = [
        (uncertainty.unknown_instructions, "instruction", "whose registers are not known"),
        (uncertainty.unknown_targets, "jump", "whose targets are not known"),
        (uncertainty.inferred_calls, "call or return", "whose arguments or results are inferred"),
    ];
    let phrases =
        phrases.into_iter().filter(|(count, ..)| *count > 0).map(|(count, noun, rest)| {
            format!(
                "{} {rest}",
                counted(count, noun).replace("call or returns", "calls or returns")
            )
        });
    phrases.reduce(|first, second| format!("{first}; {second}"))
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
