//! What a kernel's headers tell.

use isascope_analysis::occupancy as analysis;
use isascope_model::Argument;
use isascope_model::target::Vendor;
use schemars::JsonSchema;
use serde::Serialize;

use crate::cycles::Tuning;
use crate::occupancy::{Occupancy, or_nulls};
use crate::subject::{Identity, Subject};
use crate::table::Table;

/// A kernel's names, resources and launch.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct KernelInfo {
    #[serde(flatten)]
    pub identity: Identity,
    /// The registers of a thread, as `cuobjdump -res-usage` gives them: 0 for a device function
    /// from sm_90 on. On AMD, `.vgpr_count`.
    pub registers: Option<u32>,
    /// The static shared memory or LDS. From sm_90 on, it includes 1,024 reserved bytes.
    pub shared_bytes: Option<u64>,
    /// The dynamic shared memory, from Triton's metadata or a profile.
    pub dynamic_shared_bytes: Option<u64>,
    /// The stack or scratch of a thread. It is null under recursion, or with a dynamic stack.
    pub stack_bytes: Option<u64>,
    /// The size of the machine code. On NVIDIA it includes the padding at the end, and on AMD it
    /// leaves out the header of version 2.
    pub code_bytes: Option<u64>,
    /// Whether the kernel or a function that it calls spills.
    pub spills: Option<bool>,
    /// The bytes that a cubin's spills store, as `ptxas -v` gives them, without those of callees.
    pub spill_store_bytes: Option<u64>,
    /// The bytes that its reloads load, counted in the same way.
    pub spill_load_bytes: Option<u64>,
    /// The named barriers that a cubin uses.
    pub barriers: Option<u32>,
    #[serde(flatten)]
    pub amd: Option<AmdResources>,
    /// The occupancy. If it is not known, its fields are null.
    #[serde(serialize_with = "or_nulls")]
    pub occupancy: Option<Occupancy>,
    /// What Triton recorded of the launch.
    pub launch: Option<Launch>,
    /// For a variant that Triton compiled, what its hot loop does and costs.
    pub tuning: Option<Tuning>,
    /// Its launches in a profile.
    pub profiled: Option<Launches>,
    /// The size of all its parameters.
    pub parameter_bytes: Option<u64>,
    /// Its parameters, from PTX or AMD's metadata, without hidden arguments.
    pub parameters: Option<Vec<Parameter>>,
    /// The block size that it requires.
    pub required_threads: Option<u32>,
    /// The largest block size that its launch bounds allow.
    pub max_threads: Option<u32>,
}

/// The resources that only AMD's kernels have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct AmdResources {
    /// AMD's scalar registers.
    pub sgprs: Option<u32>,
    /// AMD's accumulation registers.
    pub agprs: Option<u32>,
    /// How many VGPRs are spilled, from AMD's metadata.
    pub vgpr_spills: Option<u32>,
    /// How many SGPRs are spilled, from AMD's metadata.
    pub sgpr_spills: Option<u32>,
    /// The fixed part of AMD's scratch, even with a dynamic stack.
    pub scratch_bytes: Option<u64>,
    /// The VGPRs that AMD's descriptor allocates.
    pub allocated_vgprs: Option<u32>,
    /// Where the AGPRs start in the register file, from AMD's descriptor.
    pub accum_offset: Option<u32>,
    /// Whether a block may use a whole WGP, from AMD's descriptor.
    pub wgp_mode: Option<bool>,
}

/// What Triton recorded of a kernel's launch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Launch {
    /// The key that tells it apart from other variants of the kernel.
    pub variant: String,
    /// Triton's `num_warps`.
    pub warps: Option<u32>,
    /// The threads of a block.
    pub threads: Option<u32>,
    /// Triton's `num_stages`.
    pub stages: Option<u32>,
    /// The blocks of a cluster, which is Triton's `num_ctas`.
    pub cluster_blocks: Option<u32>,
    /// M, N and K of its largest `tl.dot` or `tl.dot_scaled`.
    pub tile: Option<Vec<u32>>,
    /// The parameters that Triton knew to be divisible by 16.
    pub aligned: Option<Vec<String>>,
    /// True if Inductor's autotuner chose it, and false if that chose another variant of its name.
    pub winner: Option<bool>,
}

/// The launches of a kernel in a profile.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Launches {
    /// How many there are.
    pub launches: usize,
    /// Their total time.
    pub duration_ns: Option<u64>,
    /// The blocks in x, y and z, of the launches that took the most time.
    pub grid: Option<Vec<u64>>,
    /// The threads in x, y and z, of the same launches.
    pub block: Option<Vec<u64>>,
}

/// Where an argument lies among a kernel's parameters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Parameter {
    /// Its name, if the file records one.
    pub name: Option<String>,
    /// Its offset in bytes.
    pub offset: u64,
    /// Its size in bytes.
    pub size: u64,
}

impl Launch {
    fn new(launch: &isascope_model::Launch) -> Self {
        let parameters = || launch.parameters.iter();
        let aligned = parameters().filter(|it| it.is_aligned == Some(true));
        Self {
            variant: launch.variant.clone(),
            warps: launch.warps,
            threads: launch.threads,
            stages: launch.stages,
            cluster_blocks: launch.cluster_blocks,
            tile: launch.tile.map(Vec::from),
            aligned: (parameters().any(|it| it.is_aligned.is_some()))
                .then(|| aligned.filter_map(|it| it.name.clone()).collect()),
            winner: launch.is_winner,
        }
    }
}

impl KernelInfo {
    pub fn new(subject: Subject<'_>, occupancy: Option<&analysis::Occupancy>) -> Self {
        let (kernel, resources) = (subject.kernel, subject.kernel.resources);
        let (launch, descriptor) = (kernel.launch.as_deref(), kernel.descriptor);
        let parameter =
            |it: &Argument| Parameter { name: it.name.clone(), offset: it.offset, size: it.size };
        Self {
            identity: Identity::new(subject),
            registers: resources.registers,
            shared_bytes: resources.shared_bytes,
            dynamic_shared_bytes: kernel.dynamic_shared_bytes(),
            stack_bytes: resources.stack_bytes,
            code_bytes: resources.code_bytes,
            spills: resources.spills,
            spill_store_bytes: resources.spill_store_bytes,
            spill_load_bytes: resources.spill_load_bytes,
            barriers: kernel.barriers,
            amd: (kernel.vendor() == Vendor::Amd).then_some(AmdResources {
                sgprs: resources.sgprs,
                agprs: resources.agprs,
                vgpr_spills: resources.vgpr_spills,
                sgpr_spills: resources.sgpr_spills,
                scratch_bytes: resources.scratch_bytes,
                allocated_vgprs: descriptor.map(|it| it.vgprs.most()),
                accum_offset: descriptor.and_then(|it| it.accum_offset),
                wgp_mode: descriptor.map(|it| it.is_wgp_mode),
            }),
            occupancy: occupancy.map(|it| Occupancy::new(kernel, it)),
            launch: launch.map(Launch::new),
            tuning: None,
            profiled: kernel.launches.as_ref().map(|it| Launches {
                launches: it.count,
                duration_ns: it.duration_ns,
                grid: it.shape().grid.map(Vec::from),
                block: it.shape().block.map(Vec::from),
            }),
            parameter_bytes: kernel.argument_bytes(),
            parameters: kernel.arguments.as_ref().map(|all| all.iter().map(parameter).collect()),
            required_threads: kernel.required_threads,
            max_threads: kernel.max_threads,
        }
    }
}

/// A row for each kernel, with the same columns for every vendor.
pub fn table(kernels: &[KernelInfo]) -> Table {
    let tile = |it: &KernelInfo, axis: usize| it.launch.as_ref()?.tile.as_ref()?.get(axis).copied();
    Table::of(kernels)
        .column("id", |it| &it.identity.id)
        .column("name", |it| it.identity.name.as_ref())
        .column("demangled", |it| it.identity.demangled.as_ref())
        .column("arch", |it| it.identity.arch.as_ref())
        .column("kind", |it| it.identity.kind)
        .column("entry", |it| it.identity.entry)
        .column("origin", |it| &it.identity.origin)
        .column("registers", |it| it.registers)
        .column("shared_bytes", |it| it.shared_bytes)
        .column("dynamic_shared_bytes", |it| it.dynamic_shared_bytes)
        .column("stack_bytes", |it| it.stack_bytes)
        .column("code_bytes", |it| it.code_bytes)
        .column("spills", |it| it.spills)
        .column("xnack", |it| it.identity.amd?.xnack)
        .column("sramecc", |it| it.identity.amd?.sramecc)
        .column("wave_size", |it| it.identity.amd?.wave_size)
        .column("sgprs", |it| it.amd?.sgprs)
        .column("agprs", |it| it.amd?.agprs)
        .column("vgpr_spills", |it| it.amd?.vgpr_spills)
        .column("sgpr_spills", |it| it.amd?.sgpr_spills)
        .column("scratch_bytes", |it| it.amd?.scratch_bytes)
        .column("spill_store_bytes", |it| it.spill_store_bytes)
        .column("spill_load_bytes", |it| it.spill_load_bytes)
        .column("waves", |it| Some(it.occupancy.as_ref()?.waves))
        .column("max_waves", |it| Some(it.occupancy.as_ref()?.max_waves))
        .column("blocks", |it| Some(it.occupancy.as_ref()?.blocks))
        .column("limiters", |it| Some(it.occupancy.as_ref()?.limiters.join(" ")))
        .column("next_waves", |it| Some(it.occupancy.as_ref()?.next_step.as_ref()?.waves))
        .column("threads", |it| Some(it.occupancy.as_ref()?.threads))
        .column("threads_from", |it| Some(it.occupancy.as_ref()?.threads_from))
        .column("variant", |it| Some(&it.launch.as_ref()?.variant))
        .column("tile_m", |it| tile(it, 0))
        .column("tile_n", |it| tile(it, 1))
        .column("tile_k", |it| tile(it, 2))
        .column("warps", |it| it.launch.as_ref()?.warps)
        .column("stages", |it| it.launch.as_ref()?.stages)
        .column("winner", |it| it.launch.as_ref()?.winner)
        .column("matrix_instruction", |it| it.tuning.as_ref()?.matrix_instruction.as_ref())
        .column("copies", |it| it.tuning.as_ref()?.copies)
        .column("load_bytes", |it| it.tuning.as_ref()?.load_bytes)
        .column("conflict_ways", |it| it.tuning.as_ref()?.conflict_ways)
        .column("bound", |it| Some(it.tuning.as_ref()?.figures?.bound))
        .column("cycles", |it| Some(it.tuning.as_ref()?.figures?.cycles))
        .column("per", |it| it.tuning.as_ref()?.per)
        .finish()
}
