//! JSON documents: `{"schema": 1, LIST: [...], "errors": [...]}`, with one item on each line.
//!
//! Items are rendered apart, each after a comma. [`start`] says how the first is to be joined.

use isascope_analysis::Uncertainty;
use isascope_analysis::occupancy::Occupancy;
use isascope_model::{Arch, Argument, Controls, Instruction, Origin, SourceLine};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::dependencies::InputItem;
use crate::inventory::is_amd;
use crate::{Excerpt, SavedFile, Subject, occupancy};

/// The text before the items, and how many bytes of the first item to leave out.
pub fn start(list: &str) -> (String, usize) {
    (format!("{{\"schema\":1,\"{list}\":["), ",".len())
}

/// The text after the items, with the parts of the input that could not be read, and the
/// source text that was left out.
pub fn end(errors: &[(Option<Origin>, String)], source_note: Option<&str>) -> String {
    let note = source_note
        .map(|note| format!(",\"source_left_out\":{}", Value::from(note)))
        .unwrap_or_default();
    let describe = |(origin, message): &(Option<Origin>, String)| json!({"origin": origin.as_ref().map(Origin::to_string), "message": message});
    format!("\n],\"errors\":{}{note}}}\n", Value::from_iter(errors.iter().map(describe)))
}

pub(crate) fn write_item(out: &mut Vec<u8>, item: &impl Serialize) {
    out.extend_from_slice(b",\n");
    serde_json::to_writer(out, item)
        .expect("the items have only string keys, and memory takes any write");
}

/// Writes an item of `kernels`, with its instructions if there is an excerpt.
pub fn write_kernel(
    out: &mut Vec<u8>,
    subject: &Subject<'_>,
    occupancy: Option<&Occupancy>,
    excerpt: Option<Excerpt<'_>>,
) {
    let (kernel, resources) = (subject.kernel, subject.kernel.resources);
    let launch = kernel.launch.as_ref();
    let item = KernelItem {
        identity: Identity::new(subject),
        registers: resources.registers,
        shared_bytes: resources.shared_bytes,
        dynamic_shared_bytes: launch.and_then(|launch| launch.dynamic_shared_bytes),
        stack_bytes: resources.stack_bytes,
        code_bytes: resources.code_bytes,
        spills: resources.spills,
        spill_store_bytes: resources.spill_store_bytes,
        spill_load_bytes: resources.spill_load_bytes,
        barriers: kernel.barriers,
        amd: is_amd(kernel).then_some(AmdResources {
            sgprs: resources.sgprs,
            agprs: resources.agprs,
            vgpr_spills: resources.vgpr_spills,
            sgpr_spills: resources.sgpr_spills,
            scratch_bytes: resources.scratch_bytes,
            allocated_vgprs: kernel.descriptor.map(|descriptor| descriptor.vgprs.most()),
            accum_offset: kernel.descriptor.and_then(|descriptor| descriptor.accum_offset),
            wgp_mode: kernel.descriptor.map(|descriptor| descriptor.is_wgp_mode),
        }),
        occupancy: occupancy::Item::new(kernel, occupancy),
        launch: launch.map(|launch| LaunchItem {
            warps: launch.warps,
            threads: launch.threads,
            stages: launch.stages,
            cluster_blocks: launch.cluster_blocks,
        }),
        parameter_bytes: kernel.argument_bytes(),
        parameters: kernel
            .arguments
            .as_ref()
            .map(|all| all.iter().map(ParameterItem::new).collect()),
        required_threads: kernel.required_threads,
        max_threads: kernel.max_threads,
        instructions: excerpt.map(Instructions),
    };
    write_item(out, &item);
}

/// Writes an item of `files`.
pub fn write_file(out: &mut Vec<u8>, file: SavedFile<'_>) {
    let SavedFile { path, kind, arch, bytes, origin } = file;
    let (name, origin) = (arch.map(Arch::processor_name), origin.to_string());
    let mut item =
        json!({"path": path, "kind": kind.name(), "arch": name, "bytes": bytes, "origin": origin});
    if let Some(gfx) = arch.and_then(Arch::gfx) {
        (item["xnack"], item["sramecc"]) = (gfx.xnack.into(), gfx.sramecc.into());
    }
    write_item(out, &item);
}

/// The fields that every item of `kernels` starts with.
#[derive(Serialize)]
pub(crate) struct Identity<'a> {
    id: &'a str,
    name: Option<&'a str>,
    demangled: Option<&'a str>,
    arch: Option<String>,
    #[serde(flatten)]
    amd: Option<AmdTarget>,
    kind: &'static str,
    entry: Option<bool>,
    origin: String,
}

impl<'a> Identity<'a> {
    pub(crate) fn new(subject: &Subject<'a>) -> Self {
        let kernel = subject.kernel;
        let gfx = kernel.arch.and_then(Arch::gfx);
        Self {
            id: subject.id,
            name: Some(kernel.name.as_str()).filter(|name| !name.is_empty()),
            demangled: Some(subject.demangled).filter(|name| !name.is_empty()),
            arch: kernel.arch.map(Arch::processor_name),
            amd: is_amd(kernel).then_some(AmdTarget {
                xnack: gfx.and_then(|gfx| gfx.xnack),
                sramecc: gfx.and_then(|gfx| gfx.sramecc),
                wave_size: kernel.wave_size,
            }),
            kind: kernel.kind.name(),
            entry: kernel.is_entry,
            origin: subject.origin.to_string(),
        }
    }
}

/// The field `uncertain`, which is `null` if an analysis has no doubts.
#[derive(Serialize)]
pub(crate) struct UncertaintyItem {
    unknown_instructions: usize,
    unknown_targets: usize,
    inferred_calls: usize,
}

impl UncertaintyItem {
    pub(crate) fn new(uncertainty: Uncertainty) -> Option<Self> {
        let Uncertainty { unknown_instructions, unknown_targets, inferred_calls } = uncertainty;
        (!uncertainty.is_empty()).then_some(Self {
            unknown_instructions,
            unknown_targets,
            inferred_calls,
        })
    }
}

#[derive(Serialize)]
struct AmdTarget {
    xnack: Option<bool>,
    sramecc: Option<bool>,
    wave_size: Option<u8>,
}

#[derive(Serialize)]
struct AmdResources {
    sgprs: Option<u32>,
    agprs: Option<u32>,
    vgpr_spills: Option<u32>,
    sgpr_spills: Option<u32>,
    scratch_bytes: Option<u64>,
    allocated_vgprs: Option<u32>,
    accum_offset: Option<u32>,
    wgp_mode: Option<bool>,
}

#[derive(Serialize)]
struct KernelItem<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    registers: Option<u32>,
    shared_bytes: Option<u64>,
    dynamic_shared_bytes: Option<u64>,
    stack_bytes: Option<u64>,
    code_bytes: Option<u64>,
    spills: Option<bool>,
    spill_store_bytes: Option<u64>,
    spill_load_bytes: Option<u64>,
    barriers: Option<u32>,
    #[serde(flatten)]
    amd: Option<AmdResources>,
    occupancy: occupancy::Item,
    launch: Option<LaunchItem>,
    parameter_bytes: Option<u64>,
    parameters: Option<Vec<ParameterItem<'a>>>,
    required_threads: Option<u32>,
    max_threads: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<Instructions<'a>>,
}

#[derive(Serialize)]
struct LaunchItem {
    warps: Option<u32>,
    threads: Option<u32>,
    stages: Option<u32>,
    cluster_blocks: Option<u32>,
}

#[derive(Serialize)]
struct ParameterItem<'a> {
    name: Option<&'a str>,
    offset: u64,
    size: u64,
}

impl<'a> ParameterItem<'a> {
    fn new(Argument { name, offset, size }: &'a Argument) -> Self {
        Self { name: name.as_deref(), offset: *offset, size: *size }
    }
}

struct Instructions<'a>(Excerpt<'a>);

impl Serialize for Instructions<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .collect_seq(self.0.instructions().iter().map(|i| InstructionItem::new(self.0, i)))
    }
}

#[derive(Serialize)]
struct InstructionItem<'a> {
    offset: u32,
    line: Option<u32>,
    text: &'a str,
    bytes: Option<String>,
    controls: Option<ControlsItem>,
    label: Option<&'a str>,
    target: Option<u32>,
    notes: Vec<NoteItem<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Vec<SourceItem<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inputs: Option<&'a [InputItem]>,
}

#[derive(Serialize)]
pub(crate) struct SourceItem<'a> {
    file: &'a str,
    line: u32,
}

impl<'a> From<SourceLine<'a>> for SourceItem<'a> {
    fn from(SourceLine { file, line }: SourceLine<'a>) -> Self {
        Self { file, line }
    }
}

#[derive(Serialize)]
struct ControlsItem {
    wait_mask: u8,
    read_scoreboard: Option<u8>,
    write_scoreboard: Option<u8>,
    #[serde(rename = "yield")]
    yields: bool,
    stall: u8,
}

#[derive(Serialize)]
struct NoteItem<'a> {
    kind: &'static str,
    text: &'a str,
}

impl<'a> InstructionItem<'a> {
    fn new(
        Excerpt { listing, source, inputs, .. }: Excerpt<'a>,
        instruction: &Instruction,
    ) -> Self {
        let digits = instruction.encoding.bytes().iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
        let bytes: String = digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect();
        let controls =
            |Controls { wait_mask, read_scoreboard, write_scoreboard, yields, stall }| {
                ControlsItem { wait_mask, read_scoreboard, write_scoreboard, yields, stall }
            };
        let notes = listing.notes_at(instruction.offset).iter();
        Self {
            offset: instruction.offset,
            line: listing.line(instruction),
            text: listing.text(instruction),
            bytes: Some(bytes).filter(|bytes| !bytes.is_empty()),
            controls: instruction.controls.map(controls),
            label: listing.label_at(instruction.offset).map(|label| label.name.as_str()),
            target: instruction.target,
            notes: notes
                .map(|note| NoteItem { kind: note.kind.name(), text: &note.text })
                .collect(),
            source: source.map(|it| it.map.lines_at(instruction.offset).map(Into::into).collect()),
            inputs: inputs.map(|all| all.of(listing.index_of(instruction.offset))),
        }
    }
}
