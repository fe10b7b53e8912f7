//! CSV. An empty cell means "not known".

use std::borrow::Cow;

use isascope_model::Arch;

use crate::{Excerpt, SavedFile, Subject, printable};

/// The first line before [`write_kernel`].
pub const KERNELS: &str = "id,name,demangled,arch,kind,entry,origin,registers,shared_bytes,\
                           dynamic_shared_bytes,stack_bytes,code_bytes,spills,xnack,sramecc,\
                           wave_size,sgprs,agprs,vgpr_spills,sgpr_spills,scratch_bytes\n";

/// The first line before [`write_instructions`].
pub const INSTRUCTIONS: &str =
    "kernel,offset,instruction,guard,wait_mask,read_scoreboard,write_scoreboard,yield,stall,line\n";

/// The first line before [`write_file`].
pub const FILES: &str = "path,kind,arch,bytes,origin,xnack,sramecc\n";

/// Writes a kernel's row.
pub fn write_kernel(out: &mut Vec<u8>, subject: &Subject<'_>) {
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
    ];
    write_rows(out, [row]);
}

/// Writes a row per instruction.
pub fn write_instructions(out: &mut Vec<u8>, subject: &Subject<'_>, excerpt: Excerpt<'_>) {
    let rows = excerpt.instructions().iter().map(|instruction| {
        let (guard, text) = split_guard(excerpt.listing.text(instruction));
        let controls = instruction.controls;
        [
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
        ]
    });
    write_rows(out, rows);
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
