//! The live registers: at each instruction, at the peaks, and by source line.

use std::collections::BTreeMap;

use isascope_analysis::{self as analysis, Context, Row, TooLarge};
use isascope_model::{self as model, Access, Code, Direction, Register, RegisterFile};
use schemars::JsonSchema;
use serde::Serialize;

use crate::places::{Place, Places, register_name, register_names, text_line};
use crate::table::Table;
use crate::uncertainty::Uncertainty;

/// A value for each register file, by its name, such as `R`, `P`, `VGPR` or `SGPR`.
pub type PerFile<Value> = BTreeMap<&'static str, Value>;

/// Which registers are live along a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Liveness {
    /// What the analysis had to assume. It is null if nothing was assumed.
    pub uncertain: Option<Uncertainty>,
    /// The peak of each register file, such as `R`, `P`, `VGPR` or `SGPR`.
    pub peaks: PerFile<Peak>,
    /// The live registers at each instruction.
    pub instructions: Vec<LiveRow>,
}

/// The first instruction with the most live registers of one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Peak {
    /// How many registers are live there.
    pub live: u32,
    /// The instruction's position in the kernel, from 0.
    pub index: Option<usize>,
    /// Its offset in bytes from the kernel's start. In PTX, its position from 0.
    pub offset: Option<u32>,
    /// Its line in the input, if that is PTX or assembly.
    pub line: Option<u32>,
    /// The values that are live there.
    pub values: Vec<Value>,
}

/// A value that is live at a peak.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Value {
    /// The registers that hold it.
    pub registers: Vec<String>,
    /// The instructions that can have written it.
    pub made_at: Vec<Place>,
    /// Whether it can date from the kernel's start.
    pub from_start: bool,
    /// The read that is the fewest instructions away on any path.
    pub next_use: Option<Place>,
}

/// The live registers at an instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct LiveRow {
    /// Its offset in bytes from the kernel's start. In PTX, its position from 0.
    pub offset: u32,
    /// Its line in the input, if that is PTX or assembly.
    pub line: Option<u32>,
    /// The instruction, as the vendor prints it.
    pub text: String,
    /// For each register file, how many registers it reads or writes, or are needed after it.
    pub live: PerFile<u32>,
    /// The registers whose value from before it is needed, such as `R4`, `v0`, `vcc` or `%rd3`.
    /// EXEC is never listed.
    pub live_in: Vec<String>,
}

/// A register file's peak, as the analysis has it.
#[derive(Clone, Debug)]
pub struct FilePeak {
    pub file: RegisterFile,
    /// `None` if none of its registers is ever in use.
    pub peak: Option<model::Peak>,
    pub values: Vec<analysis::Value>,
}

impl FilePeak {
    /// That of each of a kernel's files.
    pub fn all(context: &Context<'_>) -> Result<Vec<Self>, TooLarge> {
        let of_file = |&file: &RegisterFile| {
            let peak = context.liveness()?.peak(&[file]);
            let values =
                peak.map(|peak| context.values_at(peak.first_row.into(), file)).transpose()?;
            Ok(Self { file, peak, values: values.unwrap_or_default() })
        };
        context.kernel.kind.register_files().iter().map(of_file).collect()
    }
}

impl Liveness {
    /// All but the instructions.
    pub fn summary(places: Places<'_>, liveness: &analysis::Liveness, peaks: &[FilePeak]) -> Self {
        let value = |it: &analysis::Value| Value {
            registers: register_names(places.code, it.registers),
            made_at: it.definitions.writers.iter().map(|&at| places.place(at)).collect(),
            from_start: it.definitions.from_entry,
            next_use: it.next_use.map(|index| places.place(index)),
        };
        let peak = |FilePeak { file, peak, values }: &FilePeak| {
            let index = peak.map(|peak| peak.first_row);
            let peak = Peak {
                live: peak.map_or(0, |peak| peak.count),
                index,
                offset: index.map(|index| places.code.offset(index)),
                line: index.and_then(|index| text_line(places.code, index)),
                values: values.iter().map(value).collect(),
            };
            (file.name(), peak)
        };
        let uncertain = Uncertainty::new(liveness.uncertainty);
        Self { uncertain, peaks: peaks.iter().map(peak).collect(), instructions: Vec::new() }
    }

    pub fn new(places: Places<'_>, liveness: &analysis::Liveness, peaks: &[FilePeak]) -> Self {
        let (code, mut rows) = (places.code, liveness.rows());
        let row = |index| {
            let count = |file| liveness.counts(file).get(index).copied().unwrap_or(0);
            let mut live_in = Vec::new();
            let condition =
                visit_live_in(code, rows.at(index), |it| live_in.push(register_name(code, it)));
            live_in.extend(condition);
            live_in.dedup();
            LiveRow {
                offset: code.offset(index),
                line: text_line(code, index),
                text: code.text(index).to_owned(),
                live: peaks.iter().map(|it| (it.file.name(), count(it.file))).collect(),
                live_in,
            }
        };
        let instructions = (0..code.len()).map(row).collect();
        Self { instructions, ..Self::summary(places, liveness, peaks) }
    }
}

/// Visits the registers of [`LiveRow::live_in`], but for `vcc` or its live half, which is returned.
#[inline]
pub fn visit_live_in(code: &Code, row: Row<'_>, mut visit: impl FnMut(Register)) -> Option<String> {
    let mut condition = None::<Access>;
    row.live_in().for_each(|register @ Register { file, number }| match file {
        // The hardware needs these throughout.
        RegisterFile::Exec | RegisterFile::FlatScratch | RegisterFile::XnackMask => {}
        RegisterFile::Vcc => {
            condition.get_or_insert(Access::new(file, number, 0, Direction::Read)).count += 1
        }
        _ => visit(register),
    });
    register_names(code, condition?).pop()
}

/// What the code of one source line takes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct LineUse {
    /// The source file.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u32>,
    /// How many instructions it has.
    pub instructions: usize,
    /// The most loops that one of them is in.
    pub loop_depth: u32,
    /// How many of them spill.
    pub spills: usize,
    /// How many of them reload.
    pub reloads: usize,
    /// For each register file, the most registers that are live at one of them.
    pub live: PerFile<u32>,
}

impl LineUse {
    pub fn new(used: &analysis::LineUse<'_>, files: &[RegisterFile]) -> Self {
        Self {
            file: used.line.map(|line| line.file.to_owned()),
            line: used.line.map(|line| line.line),
            instructions: used.instructions,
            loop_depth: used.loop_depth,
            spills: used.spills,
            reloads: used.reloads,
            live: files.iter().map(|file| file.name()).zip(used.peaks.iter().copied()).collect(),
        }
    }

    pub fn table(id: &str, lines: &[Self], files: &[RegisterFile]) -> Table {
        let table = Table::of(lines)
            .column("kernel", |_| id)
            .column("file", |it| it.file.as_ref())
            .column("line", |it| it.line)
            .column("instructions", |it| it.instructions)
            .column("loop_depth", |it| it.loop_depth)
            .column("spills", |it| it.spills)
            .column("reloads", |it| it.reloads);
        let names = files.iter().map(|file| file.name());
        names.fold(table, |table, name| table.column(name, |it| it.live[name])).finish()
    }
}
