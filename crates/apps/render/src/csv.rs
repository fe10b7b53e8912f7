//! CSV. An empty cell means "not known".

use std::borrow::Cow;

use isascope_analysis::occupancy::Occupancy;
use isascope_model::{Arch, Origin, SourceLine};

use crate::{Excerpt, SavedFile, Subject, printable};

/// The first line before [`write_kernel`].
pub const KERNELS: &str = "id,name,demangled,arch,kind,entry,origin,registers,shared_bytes,\
                           dynamic_shared_bytes,stack_bytes,code_bytes,spills,xnack,sramecc,\
                           wave_size,sgprs,agprs,vgpr_spills,sgpr_spills,scratch_bytes,\
                           spill_store_bytes,spill_load_bytes,waves,max_waves,blocks,limiters,\
                           next_waves,threads,threads_from\n";

/// The first line before [`write_file`].
pub const FILES: &str = "path,kind,arch,bytes,origin,xnack,sramecc\n";

/// Writes a kernel's row.
pub fn write_kernel(out: &mut Vec<u8>, subject: &Subject<'_>, occupancy: Option<&Occupancy>) {
    let (kernel, resources) = (subject.kernel, subject.kernel.resources);
    let [arch, xnack, sramecc] = arch_cells(kernel.arch);
    let row = [
        subject.id.into(),
        kernel.name.as_str().into(),
        subject.demangled.into(),
        arch,
        kernel.kind.name().into(),
        cell(kernel.is_entry),
        subject.origin.to_string().into(),
        cell(resources.registers),
        cell(resources.shared_bytes),
        cell(kernel.launch.as_ref().and_then(|launch| launch.dynamic_shared_bytes)),
        cell(resources.stack_bytes),
        cell(resources.code_bytes),
        cell(resources.spills),
        xnack,
        sramecc,
        cell(kernel.wave_size),
        cell(resources.sgprs),
        cell(resources.agprs),
        cell(resources.vgpr_spills),
        cell(resources.sgpr_spills),
        cell(resources.scratch_bytes),
        cell(resources.spill_store_bytes),
        cell(resources.spill_load_bytes),
        cell(occupancy.map(|occupancy| occupancy.waves)),
        cell(occupancy.map(|occupancy| occupancy.max_waves)),
        cell(occupancy.map(|occupancy| occupancy.blocks)),
        cell(occupancy.map(|occupancy| {
            Vec::from_iter(occupancy.limiters.iter().map(|each| each.name())).join(" ")
        })),
        cell(occupancy.and_then(|occupancy| Some(occupancy.next_step.as_ref()?.waves))),
        cell(occupancy.map(|occupancy| occupancy.threads)),
        cell(occupancy.map(|occupancy| occupancy.threads_from.name())),
    ];
    write_rows(out, [row]);
}

/// The first line before [`write_instructions`].
pub fn instructions_heading(has_source: bool) -> String {
    let always = "kernel,offset,instruction,guard,wait_mask,read_scoreboard,write_scoreboard,yield,stall,line";
    let source = if has_source { ",source_file,source_line,inlined_at" } else { "" };
    format!("{always}{source}\n")
}

/// Writes a row per instruction.
pub fn write_instructions(out: &mut Vec<u8>, subject: &Subject<'_>, excerpt: Excerpt<'_>) {
    let rows = excerpt.instructions().iter().map(|instruction| {
        let (guard, text) = split_guard(excerpt.listing.text(instruction));
        let controls = instruction.controls;
        let mut row = vec![
            subject.id.into(),
            cell(Some(instruction.offset)),
            text.into(),
            guard.into(),
            cell(controls.map(|controls| controls.wait_mask)),
            cell(controls.and_then(|controls| controls.read_scoreboard)),
            cell(controls.and_then(|controls| controls.write_scoreboard)),
            cell(controls.map(|controls| controls.yields)),
            cell(controls.map(|controls| controls.stall)),
            cell(excerpt.listing.line(instruction)),
        ];
        if let Some(source) = excerpt.source {
            row.extend(source_cells(source.map.lines_at(instruction.offset)));
        }
        row
    });
    write_rows(out, rows);
}

/// The innermost file and line, and the calls further out.
fn source_cells<'a>(mut lines: impl Iterator<Item = SourceLine<'a>>) -> [Cow<'a, str>; 3] {
    let own = lines.next();
    let calls = Vec::from_iter(lines.map(|call| format!("{}:{}", call.file, call.line)));
    [own.map_or("", |own| own.file).into(), cell(own.map(|own| own.line)), calls.join(";").into()]
}

/// Writes the row of an extracted file.
pub fn write_file(out: &mut Vec<u8>, file: SavedFile<'_>) {
    let SavedFile { path, kind, arch, bytes, origin } = file;
    let [arch, xnack, sramecc] = arch_cells(arch);
    write_rows(
        out,
        [[
            path.into(),
            kind.name().into(),
            arch,
            cell(Some(bytes)),
            cell(Some(origin)),
            xnack,
            sramecc,
        ]],
    );
}

/// A whole table of the parts of the input that could not be read.
pub fn errors(errors: &[(Option<Origin>, String)]) -> Vec<u8> {
    let rows = errors.iter().map(|(origin, message)| {
        let file = origin.as_ref().map(|origin| origin.file().display());
        [cell(file), cell(origin.as_ref()), message.into()]
    });
    let mut out = b"file,origin,message\n".to_vec();
    write_rows(&mut out, rows);
    out
}

/// The processor, and AMD's xnack and sramecc.
fn arch_cells(arch: Option<Arch>) -> [Cow<'static, str>; 3] {
    let gfx = arch.and_then(Arch::gfx);
    [
        cell(arch.map(Arch::processor_name)),
        cell(gfx.and_then(|gfx| gfx.xnack)),
        cell(gfx.and_then(|gfx| gfx.sramecc)),
    ]
}

/// The guard has its own column, without the `@` that would make a spreadsheet take the cell for
/// a formula.
pub(crate) fn split_guard(text: &str) -> (&str, &str) {
    text.strip_prefix('@').and_then(|rest| rest.split_once(' ')).unwrap_or(("", text))
}

pub(crate) fn cell(value: Option<impl ToString>) -> Cow<'static, str> {
    value.map_or(Cow::Borrowed(""), |value| value.to_string().into())
}

/// Text that neither a terminal nor a spreadsheet will act on.
fn inert(text: &str) -> Cow<'_, str> {
    match printable(text) {
        text if text.starts_with(['=', '+', '-', '@']) => format!("'{text}").into(),
        text => text,
    }
}

pub(crate) fn write_rows<'a>(
    out: &mut Vec<u8>,
    rows: impl IntoIterator<Item = impl AsRef<[Cow<'a, str>]>>,
) {
    let mut writer = csv::Writer::from_writer(out);
    for row in rows {
        let cells = row.as_ref().iter().map(|text| match inert(text) {
            Cow::Borrowed(text) => Cow::Borrowed(text.as_bytes()),
            Cow::Owned(text) => Cow::Owned(text.into_bytes()),
        });
        writer.write_record(cells).expect("the rows are of one length, and memory takes any write");
    }
}
