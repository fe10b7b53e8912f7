//! All the lines of an image by address, and one function's part of them.

use std::ops::Range;

use gimli::{AbbreviationsCacheStrategy, DebugLineOffset, DwarfSections, LittleEndian, SectionId};
use isascope_model::{FrameId, SourceMap};
use rustc_hash::FxHashMap;

use crate::calls::{Budget, Calls};
use crate::error::{Error, Problem};
use crate::frames::{FileIndex, Frame, FrameIndex, Frames};
use crate::program::{self, Files, Row};
use crate::sections::{Layout, Reader, Sections};

/// Where the code of a listing lies.
#[derive(Clone, Debug)]
pub struct Code<'a> {
    /// The index of its section.
    pub section: usize,
    /// Its addresses, as symbols give them. The listing's offsets count from the first.
    pub addresses: Range<u64>,
    /// The offsets of other functions inside it.
    pub inner_functions: &'a [u32],
}

type Dwarf<'data> = gimli::Dwarf<Reader<'data>>;

/// The others can be large, and would be unpacked and relocated for nothing.
const NEEDED_SECTIONS: [SectionId; 9] = [
    SectionId::DebugAbbrev,
    SectionId::DebugAddr,
    SectionId::DebugInfo,
    SectionId::DebugLine,
    SectionId::DebugLineStr,
    SectionId::DebugRanges,
    SectionId::DebugRngLists,
    SectionId::DebugStr,
    SectionId::DebugStrOffsets,
];

#[derive(Clone, Debug, Default)]
pub(crate) struct Tables {
    layout: Layout,
    frames: Frames,
    /// By address. Of several at one address, the last holds.
    rows: Vec<Row>,
    calls: Calls,
}

impl Tables {
    pub(crate) fn read(image: &[u8]) -> Result<Self, Error> {
        let (sections, mut total_bytes) = (Sections::parse(image)?, 0);
        let contents = DwarfSections::load(|id| match NEEDED_SECTIONS.contains(&id) {
            true => sections.load(id.name()).inspect(|content| total_bytes += content.len()),
            false => Ok(Default::default()),
        })?;
        let mut dwarf = contents.borrow(|content| Reader::new(content, LittleEndian));
        dwarf.populate_abbreviations_cache(AbbreviationsCacheStrategy::Duplicates);
        let mut tables = Self { layout: sections.layout(), ..Self::default() };
        let files = tables.read_calls(&dwarf, Budget::for_bytes(total_bytes))?;
        tables.read_rows(&dwarf, files, sections.is_cubin(), None)?;
        Ok(tables)
    }

    /// The same for the table that leads from a cubin's code to its PTX.
    pub(crate) fn read_ptx(image: &[u8]) -> Result<Self, Error> {
        let sections = Sections::parse(image)?;
        let contents = DwarfSections::load(|id| match id {
            SectionId::DebugLine => sections.load(".nv_debug_line_sass"),
            _ => Ok(Default::default()),
        })?;
        let dwarf = contents.borrow(|content| Reader::new(content, LittleEndian));
        let mut tables = Self { layout: sections.layout(), ..Self::default() };
        // Before linking there is one text, which the table leaves unnamed.
        let text = tables.frames.add_file(".nv_debug_ptx_txt".to_owned());
        tables.read_rows(&dwarf, FxHashMap::default(), true, Some(text))?;
        Ok(tables)
    }

    /// Gives the files of the line programs that `.debug_info` refers to, by their offset.
    fn read_calls(
        &mut self,
        dwarf: &Dwarf<'_>,
        mut budget: Budget,
    ) -> Result<FxHashMap<usize, Files>, Error> {
        let (mut units, mut offset, mut all_files) = (dwarf.units(), 0, FxHashMap::default());
        let mut read_unit = || -> Result<Option<usize>, Problem> {
            let Some(header) = units.next()? else { return Ok(None) };
            let (len, unit) = (header.length_including_self(), dwarf.unit(header)?);
            if let Some(program) = unit.line_program.as_ref().map(|program| program.header()) {
                budget.spend(program.header_length())?;
                let files = Files::read(dwarf, program, unit.comp_dir, &mut self.frames)?;
                self.calls.read(unit.unit_ref(dwarf), &files, &mut self.frames, &mut budget)?;
                all_files.insert(program.offset().0, files);
            }
            Ok(Some(len))
        };
        while let Some(len) = read_unit().map_err(|it| Error::in_unit(".debug_info", offset, it))? {
            offset += len;
        }
        Ok(all_files)
    }

    /// Goes through the section itself, as there may be no `.debug_info` to point into it.
    fn read_rows(
        &mut self,
        dwarf: &Dwarf<'_>,
        mut all_files: FxHashMap<usize, Files>,
        is_cubin: bool,
        unnamed: Option<FileIndex>,
    ) -> Result<(), Error> {
        let (mut sequences, mut offset) = (Vec::new(), 0);
        let mut read_unit = |offset| -> Result<usize, Problem> {
            let program = dwarf.debug_line.program(DebugLineOffset(offset), 8, None, None)?;
            let header = program.header();
            let len = usize::from(header.format().initial_length_size()) + header.unit_length();
            let files = match all_files.remove(&offset) {
                Some(files) => files,
                None => Files::read(dwarf, header, None, &mut self.frames)?.or(unnamed),
            };
            sequences.extend(program::sequences(program, &files, is_cubin, &mut self.frames)?);
            Ok(len)
        };
        while offset < gimli::Section::reader(&dwarf.debug_line).len() {
            offset += read_unit(offset).map_err(|it| Error::in_unit(".debug_line", offset, it))?;
        }
        sequences.sort_by_key(|rows| (rows[0].address, rows[rows.len() - 1].address));
        for rows in sequences {
            while self.rows.pop_if(|last| last.address >= rows[0].address).is_some() {}
            self.rows.extend(rows);
        }
        Ok(())
    }

    fn row_at(&self, address: u64) -> Option<&Row> {
        self.rows[..self.rows.partition_point(|row| row.address <= address)].last()
    }

    pub(crate) fn source_map(&self, code: &Code<'_>) -> SourceMap {
        let start = self.layout.address(code.section, code.addresses.start);
        let end = start.saturating_add(code.addresses.end.saturating_sub(code.addresses.start));
        let index = |address| self.rows.partition_point(|row| row.address < address);
        let rows = self.rows[index(start)..index(end)].iter().map(|row| row.address);
        let inner = code.inner_functions.iter().map(|&offset| start.saturating_add(offset.into()));
        let mut inner = Vec::from_iter(inner);
        inner.sort_unstable();
        let mut edges = Vec::from_iter(rows.chain(self.calls.edges(start..end)).chain([start]));
        edges.extend(&inner);
        edges.sort_unstable();
        edges.dedup();

        let mut builder =
            Builder { frames: &self.frames, map: <_>::default(), ids: <_>::default() };
        for address in edges {
            // `ptxas` appends routines such as division to a kernel, and gives them no rows. The
            // line before them is not theirs.
            let function = inner[..inner.partition_point(|&start| start <= address)].last();
            let row = self.row_at(address).filter(|row| Some(&row.address) >= function);
            let frame = row.and_then(|row| row.frame).map(|index| {
                let frame = self.frames.get(index);
                builder.add(frame, frame.caller.or_else(|| self.calls.at(address)))
            });
            builder.map.start_run((address - start) as u32, frame);
        }
        builder.map
    }
}

/// Copies frames of an image into the map of one function.
struct Builder<'a> {
    frames: &'a Frames,
    map: SourceMap,
    ids: FxHashMap<FrameIndex, FrameId>,
}

impl Builder<'_> {
    fn add(&mut self, frame: Frame, caller: Option<FrameIndex>) -> FrameId {
        let caller = caller.map(|index| self.add_call(index));
        let file = self.map.file(self.frames.path(frame.file));
        self.map.frame(file, frame.line, caller)
    }

    fn add_call(&mut self, index: FrameIndex) -> FrameId {
        self.ids.get(&index).copied().unwrap_or_else(|| {
            let frame = self.frames.get(index);
            let id = self.add(frame, frame.caller);
            self.ids.insert(index, id);
            id
        })
    }
}
