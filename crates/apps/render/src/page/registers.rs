//! Register pressure, and the map of registers against instructions.

use isascope_analysis::Liveness;
use isascope_analysis::occupancy::{GivenLaunch, register_steps};
use isascope_model::{Arch, Code, FilePressure, Gfx, Kernel, Peak, Register, RegisterFile};
use isascope_results::column::Column;
use isascope_results::places::register_name;
use schemars::JsonSchema;
use serde::Serialize;

/// The map of a file with more registers, as PTX can have, would show nothing.
const MAX_MAP_REGISTERS: u32 = 4096;

/// When each register holds a value. A write starts a new range.
#[derive(Clone, Debug, Default)]
pub struct Ranges {
    /// For each: a register, a first row, an end, and 1 if it starts with a write.
    flat: Vec<u32>,
    /// By register, where its last range is in `flat`.
    last: Vec<Option<usize>>,
}

impl Ranges {
    /// Says that a register counts at a row. Its rows come in order.
    pub fn add(&mut self, register: usize, row: usize, is_written: bool) {
        if self.last.len() <= register {
            self.last.resize(register + 1, None);
        }
        match self.last[register].filter(|&at| !is_written && self.flat[at + 2] == row as u32) {
            Some(at) => self.flat[at + 2] += 1,
            None => {
                self.last[register] = Some(self.flat.len());
                self.flat.extend([register as u32, row as u32, row as u32 + 1, is_written.into()]);
            }
        }
    }
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Series {
    counts: Vec<u32>,
    peak: u32,
    peak_row: Option<usize>,
}

impl Series {
    fn new(counts: Vec<u32>) -> Self {
        let (peak, peak_row) = Peak::of(&counts).map(|it| (it.count, it.first_row)).unzip();
        Self { counts, peak: peak.unwrap_or(0), peak_row }
    }
}

#[derive(Default, Serialize, JsonSchema)]
pub(super) struct Registers {
    pub(super) name: &'static str,
    live: Series,
    allocated: Option<Series>,
    extent: Option<Series>,
    /// The most registers for each number of waves.
    steps: Vec<(u32, u32)>,
    /// How many the kernel has.
    owned: Option<u32>,
    /// The names of the map's registers, and its [`Ranges`].
    registers: Vec<String>,
    ranges: Vec<u32>,
}

/// The files whose registers the listing counts, and their name.
pub(super) fn main_files(
    kernel: &Kernel,
    liveness: &Liveness,
) -> (&'static str, &'static [RegisterFile]) {
    let all = kernel.kind.register_files();
    let is_unified = kernel.arch.and_then(Arch::gfx).is_some_and(Gfx::has_unified_registers);
    match is_unified && liveness.extent(RegisterFile::Agpr) > 0 {
        true => ("VGPR+AGPR", &[RegisterFile::Vgpr, RegisterFile::Agpr]),
        false => (all[0].name(), &all[..1]),
    }
}

impl Registers {
    /// Its live counts, for the listing.
    pub(super) fn column(&self, heading: &str) -> Option<Column> {
        (self.live.peak > 0).then(|| Column::live(self.name, heading, &self.live.counts))
    }

    pub(super) fn recorded(file: &FilePressure, ranges: Ranges) -> Self {
        let (allocation, numbers) = (file.allocation.as_ref(), 0..ranges.last.len());
        Self {
            name: file.name,
            live: Series::new(file.live.clone()),
            allocated: allocation.map(|it| Series::new(it.count.clone())),
            extent: allocation.map(|it| Series::new(it.extent.clone())),
            registers: numbers.map(|number| format!("{}{number}", file.prefix)).collect(),
            ranges: ranges.flat,
            ..Self::default()
        }
    }

    /// The files that a kernel uses, the main one first. Where two share their room, that is both.
    pub(super) fn all(
        kernel: &Kernel,
        given: &GivenLaunch,
        code: &Code,
        liveness: &Liveness,
    ) -> Vec<Self> {
        let (all, (name, main)) = (kernel.kind.register_files(), main_files(kernel, liveness));
        let used = all.iter().filter(|&&file| file == all[0] || liveness.extent(file) > 0);
        let both = (main.len() > 1).then(|| Self::of_files(name, main, code, liveness));
        let mut files = Vec::from_iter(both);
        files.extend(used.map(|&file| Self {
            owned: kernel.resources.sgprs.filter(|_| file == RegisterFile::Sgpr),
            ..Self::of_files(file.name(), &[file], code, liveness)
        }));
        (files[0].steps, files[0].owned) =
            (register_steps(kernel, given), kernel.resources.registers.filter(|&it| it > 0));
        files
    }

    fn of_files(
        name: &'static str,
        files: &[RegisterFile],
        code: &Code,
        liveness: &Liveness,
    ) -> Self {
        let (mut counts, mut ranges, mut registers) = (vec![0; code.len()], Vec::new(), Vec::new());
        for &file in files {
            counts.iter_mut().zip(liveness.counts(file)).for_each(|(sum, count)| *sum += count);
            let (first, extent) = (registers.len() as u32, liveness.extent(file));
            if extent <= MAX_MAP_REGISTERS {
                let name = |number| register_name(code, Register { file, number });
                registers.extend((0..extent).map(name));
                ranges.extend(liveness.ranges(file).into_iter().flat_map(|it| {
                    let [start, end] =
                        [it.instructions.start, it.instructions.end].map(|at| at as u32);
                    [first + it.number, start, end, it.is_written.into()]
                }));
            }
        }
        Self { name, live: Series::new(counts), registers, ranges, ..Self::default() }
    }
}
