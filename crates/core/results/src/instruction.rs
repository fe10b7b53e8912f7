//! The instructions of a listing, with their operands.

use isascope_analysis as analysis;
use isascope_model::{self as model, Code, Listing, SourceMap, operand};
use schemars::JsonSchema;
use serde::Serialize;

use crate::dependencies::Input;
use crate::places::{SourceLine, register_names, split_guard};
use crate::subject::unless_empty;
use crate::table::Table;

/// An instruction of a listing. The text of one that is not known starts with `.unknown`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(extend("x-str" = "{text}"))]
pub struct Instruction {
    /// Its offset in bytes from the kernel's start. In PTX, its position from 0.
    pub offset: u32,
    /// Its line in the input, if that is PTX or assembly.
    pub line: Option<u32>,
    /// The instruction, as the vendor prints it.
    pub text: String,
    /// Its encoding in hexadecimal, in the order of memory.
    pub bytes: Option<String>,
    /// NVIDIA's scheduling controls.
    pub controls: Option<Controls>,
    /// Its label, if a branch leads to it.
    pub label: Option<String>,
    /// The offset that it branches to.
    pub target: Option<u32>,
    /// What else is known about it.
    pub notes: Vec<Note>,
    /// With `--source`, its source lines, from the innermost inlined call outwards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Vec<SourceLine>>,
    /// With `--deps`, where the registers that it reads were written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Vec<Input>>,
    /// Its operands, in the order of its text.
    pub operands: Vec<Operand>,
}

/// NVIDIA's scheduling controls of an instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Controls {
    /// A bit for each scoreboard that must clear before it issues.
    pub wait_mask: u8,
    /// The scoreboard that it holds until it has read its sources.
    pub read_scoreboard: Option<u8>,
    /// The scoreboard that it holds until it has written its result.
    pub write_scoreboard: Option<u8>,
    /// Whether the scheduler is asked to prefer another warp next.
    #[serde(rename = "yield")]
    pub yields: bool,
    /// The cycles before the warp's next instruction may issue.
    pub stall: u8,
}

/// A remark on an instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Note {
    /// Such as `parameter`, `spill`, `relocation`, `targets` or `comment`.
    pub kind: &'static str,
    /// The remark, as the listing shows it.
    pub text: String,
}

/// An operand of an instruction. A guard such as `@P0` is not one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(extend("x-str" = "{text}"))]
pub struct Operand {
    /// The operand, as the listing shows it.
    pub text: String,
    /// `register`, `immediate`, `constant`, `memory`, `special`, `label`, `symbol`, `list`,
    /// `counter` or `modifier`.
    pub kind: &'static str,
    /// Whether its value is used. For a `memory` operand, whether the memory is read.
    pub read: Option<bool>,
    /// Whether its value is replaced. For a `memory` operand, whether the memory is written.
    pub written: Option<bool>,
    /// All the registers that it stands for, though the text may name only the first. Those of an
    /// address are read.
    pub registers: Vec<String>,
    /// An immediate's whole number, or the argument of a modifier or a counter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<i64>,
    /// A constant's bank.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bank: Option<u32>,
    /// The number that is added to the registers of an address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub displacement: Option<i64>,
}

impl Operand {
    fn new(code: &Code, text: &str, operand: &operand::Operand) -> Self {
        let widest = |term: &operand::Term| term.accesses().max_by_key(|it| it.count);
        Self {
            text: text[operand.span()].to_owned(),
            kind: operand.kind().name(),
            read: operand.is_read(),
            written: operand.is_written(),
            registers: operand
                .terms()
                .iter()
                .filter_map(widest)
                .flat_map(|it| register_names(code, it))
                .collect(),
            value: operand.integer(),
            bank: operand.bank(),
            displacement: operand.displacement(),
        }
    }
}

impl Instruction {
    /// One of the code's instructions or of its padding. `inputs` has a list for each of the former.
    pub fn new(
        code: &Code,
        instruction: &model::Instruction,
        source: Option<&SourceMap>,
        inputs: Option<&[Vec<analysis::Input>]>,
    ) -> Self {
        let (listing, offset, text) =
            (&code.listing, instruction.offset, code.listing.text(instruction));
        let index = listing.index_of(offset);
        let digits = instruction.encoding.bytes().iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
        let bytes: String = digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect();
        let controls =
            |model::Controls { wait_mask, read_scoreboard, write_scoreboard, yields, stall }| {
                Controls { wait_mask, read_scoreboard, write_scoreboard, yields, stall }
            };
        let note = |note: &model::Note| Note { kind: note.kind.name(), text: note.text.clone() };
        let inputs = inputs.map(|all| index.map_or(&[][..], |index| &all[index]));
        let operands = index.map_or_else(
            || code.operands().of_padding(instruction),
            |index| code.operands().read(index),
        );
        Self {
            offset,
            line: listing.line(instruction),
            text: text.to_owned(),
            bytes: unless_empty(&bytes),
            controls: instruction.controls.map(controls),
            label: listing.label_at(offset).map(|label| label.name.clone()),
            target: instruction.target,
            notes: listing.notes_at(offset).iter().map(note).collect(),
            source: source.map(|map| map.lines_at(offset).map(Into::into).collect()),
            inputs: inputs.map(|own| own.iter().map(|input| Input::new(code, input)).collect()),
            operands: operands.iter().map(|it| Operand::new(code, text, it)).collect(),
        }
    }
}

/// A row for each of some instructions of a listing. With `source`, they have their lines too.
pub fn table(
    id: &str,
    listing: &Listing,
    instructions: &[model::Instruction],
    source: Option<&SourceMap>,
) -> Table {
    let table = Table::of(instructions)
        .column("kernel", |_| id)
        .column("offset", |it| it.offset)
        .column("instruction", |it| split_guard(listing.text(it)).1)
        .column("guard", |it| split_guard(listing.text(it)).0)
        .column("wait_mask", |it| Some(it.controls?.wait_mask))
        .column("read_scoreboard", |it| it.controls?.read_scoreboard)
        .column("write_scoreboard", |it| it.controls?.write_scoreboard)
        .column("yield", |it| Some(it.controls?.yields))
        .column("stall", |it| Some(it.controls?.stall))
        .column("line", |it| listing.line(it));
    let Some(map) = source else { return table.finish() };
    let calls = |offset| map.lines_at(offset).skip(1).map(|it| format!("{}:{}", it.file, it.line));
    table
        .column("source_file", |it| Some(map.lines_at(it.offset).next()?.file))
        .column("source_line", |it| Some(map.lines_at(it.offset).next()?.line))
        .column("inlined_at", |it| Vec::from_iter(calls(it.offset)).join(";"))
        .finish()
}
