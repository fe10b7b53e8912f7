//! One unit of `.debug_line`: its files, and the sequences that its program gives.

use gimli::{DwLne, IncompleteLineProgram, LineInstruction, LineRow, Reader as _};
use isascope_model::source_path;

use crate::error::Problem;
use crate::frames::{FileIndex, FrameIndex, Frames};
use crate::sections::Reader;

/// In a cubin, the rows that follow were inlined at an earlier row of their sequence. Its first
/// operand is that row's number, from 1, or 0 for none. Its second names the inlined function.
const DW_LNE_INLINED_CALL: DwLne = DwLne(0x90);

const MAX_PATH_BYTES: usize = 4096;

/// The line of the code from an address on. The last row of a sequence has none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub(crate) address: u64,
    pub(crate) frame: Option<FrameIndex>,
}

/// The files of a unit, by their number in it.
pub(crate) struct Files(Vec<Option<FileIndex>>);

impl Files {
    /// `folder` is where the compiler ran, if `.debug_info` tells.
    pub(crate) fn read(
        dwarf: &gimli::Dwarf<Reader<'_>>,
        header: &gimli::LineProgramHeader<Reader<'_>>,
        folder: Option<Reader<'_>>,
        frames: &mut Frames,
    ) -> Result<Self, Problem> {
        let string = |value| dwarf.attr_line_string(value);
        let folder = header.directory(0).map(string).transpose()?.or(folder);
        let mut files = if header.version() < 5 { vec![None] } else { Vec::new() };
        for file in header.file_names() {
            let directory = file.directory(header).filter(|_| file.directory_index() != 0);
            let parts =
                [folder, directory.map(string).transpose()?, Some(string(file.path_name())?)];
            if parts.iter().flatten().any(|part| part.len() > MAX_PATH_BYTES) {
                return Err(format!("a path is longer than {MAX_PATH_BYTES} bytes").into());
            }
            let parts = parts.iter().flatten().map(Reader::to_string_lossy);
            let path = parts.fold(String::new(), |path, part| source_path(&path, &part));
            files.push(Some(frames.add_file(path)));
        }
        Ok(Self(files))
    }

    /// With one that stands for file 0, and for the first file where there is none.
    pub(crate) fn or(mut self, unnamed: Option<FileIndex>) -> Self {
        self.0.resize(self.0.len().max(2), None);
        self.0[..2].iter_mut().for_each(|file| *file = file.or(unnamed));
        self
    }

    pub(crate) fn get(&self, number: u64) -> Result<FileIndex, Problem> {
        let file = self.0.get(number as usize).copied().flatten();
        Ok(file.ok_or_else(|| format!("file {number} is not in its table of files"))?)
    }
}

/// Runs a program. Addresses never fall within one of the sequences that it gives.
pub(crate) fn sequences(
    mut program: IncompleteLineProgram<Reader<'_>>,
    files: &Files,
    is_cubin: bool,
    frames: &mut Frames,
) -> Result<Vec<Vec<Row>>, Problem> {
    let mut instructions = program.header().instructions();
    let mut state = LineRow::new(program.header());
    let (mut done, mut rows, mut caller) = (Vec::new(), Vec::<Row>::new(), None);
    while let Some(instruction) = instructions.next_instruction(program.header())? {
        if let LineInstruction::UnknownExtended(DW_LNE_INLINED_CALL, mut operands) = instruction
            && is_cubin
        {
            caller = match operands.read_uleb128()? as usize {
                0 => None,
                number => rows.get(number - 1).ok_or("a line is inlined at a later row")?.frame,
            };
        }
        if !state.execute(instruction, &mut program)? {
            continue;
        }
        let address = state.address();
        if state.end_sequence() {
            rows.push(Row { address, frame: None });
            done.push(std::mem::take(&mut rows));
            caller = None;
        } else {
            let line = state.line().map_or(0, u64::from);
            let frame = frames.add(files.get(state.file_index())?, line, caller)?;
            rows.push(Row { address, frame: Some(frame) });
        }
        state.reset(program.header());
    }
    if !rows.is_empty() {
        return Err("its last sequence has no end".into());
    }
    // A linker leaves the lines of a function that it dropped at address 0, where no code is.
    done.retain(|rows| rows[0].address != 0);
    Ok(done)
}
