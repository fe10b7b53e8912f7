//! What a launch puts into registers and tables, after "Initial Kernel Execution State", "Code Object
//! V5 Metadata" and the layout of a dispatch packet in LLVM's guide to AMDGPU.

use isascope_model::operand::Axis;
use isascope_model::semantics::{Input, LOCAL_WINDOW, Lowered, SHARED_WINDOW, Source, Table};
use isascope_model::target::Feature;
use isascope_model::{Gfx, Kernel, Register, RegisterFile};

/// Each with its bit in [`Enabled::user`](isascope_model::Enabled::user).
const TABLES: [(usize, Table); 3] =
    [(1, Table::Dispatch), (2, Table::Queue), (3, Table::Arguments)];

pub(super) fn start(kernel: &Kernel, gfx: Gfx, out: &mut Lowered) {
    let Some(enabled) = kernel.supplied.map(|it| it.enabled) else { return };
    let register = |file, number| Register { file, number };
    let sgpr = |number| register(RegisterFile::Sgpr, number);
    for (bit, table) in TABLES.into_iter().filter(|it| enabled.user >> it.0 & 1 == 1) {
        out.write(sgpr(enabled.sgprs_before(bit)), &[Input::Table(table).into(), Source::ZERO]);
    }
    let offsets = (enabled.preload_offset.into()..).take(enabled.preloaded.into());
    let preloaded = Vec::from_iter(offsets.map(|at: u32| word(kernel, Table::Arguments, 4 * at)));
    out.write(sgpr(enabled.sgprs_before(7)), &preloaded);
    let blocks = Axis::ALL.map(|axis| Source::from(Input::BlockId(axis)));
    let wanted = (0..3).filter(|at| enabled.system >> at & 1 == 1).map(|at| blocks[at]);
    out.write(sgpr(enabled.user_sgprs.into()), &Vec::from_iter(wanted));
    if gfx.generation() >= Some(12) {
        let (high, wave) = (out.shift_left(blocks[2], 16), out.shift_left(Input::WarpId, 25));
        let words = [Source::ZERO, out.or(blocks[1], high), wave, blocks[0]];
        out.write(register(RegisterFile::Ttmp, 6), &words);
    }
    let mut ids = Vec::from_iter(
        Axis::ALL
            .map(|axis| Source::from(Input::ThreadId(axis)))
            .into_iter()
            .take(enabled.dimensions.into()),
    );
    if gfx.has(Feature::PackedIds) {
        let packed = ids.iter().zip([0, 10, 20]).fold(Source::ZERO, |sum, (&id, first)| {
            let field = out.shift_left(id, first);
            out.add(sum, field)
        });
        ids = vec![packed];
    }
    out.write(register(RegisterFile::Vgpr, 0), &ids);
}

pub(super) fn word(kernel: &Kernel, table: Table, offset: u32) -> Source {
    let axis = |first: u32| Axis::ALL[(offset.wrapping_sub(first) / 4) as usize % 3];
    let hidden = kernel.launch_sizes_offset.and_then(|first| offset.checked_sub(first));
    match (table, offset, hidden) {
        (Table::Arguments, _, Some(inside @ 0..12)) => {
            Input::GridSize(axis(offset - inside)).into()
        }
        (Table::Arguments, _, Some(12)) | (Table::Dispatch, 4, _) => Input::BlockSizes.into(),
        (Table::Arguments, _, Some(16)) | (Table::Dispatch, 8, _) => {
            Input::BlockSize(Axis::Z).into()
        }
        (Table::Arguments, _, Some(196)) | (Table::Queue, 64, _) => SHARED_WINDOW.into(),
        (Table::Arguments, _, Some(192)) | (Table::Queue, 68, _) => LOCAL_WINDOW.into(),
        // The last block is whole, and the grid starts at 0.
        (Table::Arguments, _, Some(20..64)) => Source::ZERO,
        (Table::Arguments, ..)
            if kernel.parameter_bytes.is_none_or(|it| u64::from(offset) < it) =>
        {
            u16::try_from(offset).map_or(Input::Uniform, Input::Argument).into()
        }
        (Table::Dispatch, 12..24, _) => Input::GridThreads(axis(12)).into(),
        _ => Input::Uniform.into(),
    }
}
