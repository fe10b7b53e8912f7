//! What is known about a kernel without decoding its code.

use std::sync::Arc;

use crate::profile::Launches;
use crate::target::Vendor;
use crate::{Arch, BlockShape, Descriptor, RegisterFile, Supplied};

/// The form that code is stored in.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// NVIDIA machine code in an ELF file.
    Cubin,
    /// NVIDIA's virtual assembly, as text.
    Ptx,
    /// NVIDIA's opaque code for link-time optimisation.
    Lto,
    /// NVIDIA machine code, as text saved from `cuobjdump -sass` or `nvdisasm`.
    Sass,
    /// AMD machine code in an ELF file.
    Hsaco,
    /// AMD assembly, as source text or saved from `llvm-objdump -d`.
    Assembly,
    /// LLVM bitcode for a GPU, which is opaque.
    Bitcode,
    /// SPIR-V for any AMD GPU, which is opaque.
    Spirv,
}

impl Kind {
    /// Every kind.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// The name that output uses.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether it is a GPU's own instructions, as bytes or as text.
    pub fn is_machine_code(self) -> bool {
        matches!(self, Self::Cubin | Self::Sass | Self::Hsaco | Self::Assembly)
    }

    /// Whether its kernels and instructions cannot be read.
    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Lto | Self::Bitcode | Self::Spirv)
    }

    /// Whose GPUs it is for, unless it names an architecture: bitcode can be for either's.
    #[doc(hidden)]
    pub fn vendor(self) -> Vendor {
        match self {
            Self::Cubin | Self::Ptx | Self::Lto | Self::Sass => Vendor::Nvidia,
            Self::Hsaco | Self::Assembly | Self::Bitcode | Self::Spirv => Vendor::Amd,
        }
    }

    /// The register files that its code allocates, the main one first.
    #[doc(hidden)]
    pub fn register_files(self) -> &'static [RegisterFile] {
        use RegisterFile::{Agpr, P, R, Sgpr, UP, UR, Vgpr};
        match self {
            Self::Hsaco | Self::Assembly => &[Vgpr, Agpr, Sgpr],
            _ => &[R, P, UR, UP],
        }
    }

    /// The name of the language that its instructions are in.
    pub fn instruction_set(self) -> &'static str {
        match self {
            Self::Cubin | Self::Sass => "SASS",
            Self::Ptx => "PTX",
            Self::Lto => "LTO",
            Self::Hsaco | Self::Assembly => "AMDGPU",
            Self::Bitcode => "LLVM IR",
            Self::Spirv => "SPIR-V",
        }
    }
}

/// A kernel, or a device function that was compiled on its own. `None` means "not known".
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// The symbol, mangled as it is stored. Empty where the input gives none.
    pub name: String,
    /// The form that it is stored in.
    pub kind: Kind,
    /// The GPU that it was compiled for.
    pub arch: Option<Arch>,
    /// True for a kernel that the host launches, false for a device function.
    pub is_entry: Option<bool>,
    /// What it needs in order to run.
    pub resources: Resources,
    /// How its framework launches it.
    pub launch: Option<Arc<Launch>>,
    /// How it was launched while it was profiled.
    pub launches: Option<Arc<Launches>>,
    /// Where its parameters lie.
    pub arguments: Option<Vec<Argument>>,
    /// The threads per block that it must be launched with.
    pub required_threads: Option<u32>,
    /// In machine code, the shape of that block.
    pub required_block: Option<BlockShape>,
    /// The most threads per block that it may be launched with.
    pub max_threads: Option<u32>,
    /// On AMD, the threads of a wave: 32 or 64.
    pub wave_size: Option<u8>,
    /// On AMD, what the hardware is told to allocate.
    pub descriptor: Option<Descriptor>,
    /// On NVIDIA, the barriers that a block uses.
    pub barriers: Option<u32>,
    /// The part of [`Resources::shared_bytes`] that is the driver's.
    pub reserved_shared_bytes: u64,
    /// On AMD, the registers that hold a value when it starts.
    pub supplied: Option<Supplied>,
    /// On AMD, where the runtime puts the sizes of the grid and of a block, after the arguments.
    pub launch_sizes_offset: Option<u32>,
    /// The size of its parameters, which is kept where [`Self::arguments`] are not.
    pub parameter_bytes: Option<u64>,
    /// On NVIDIA, the tensor memory that a block allocates, if any.
    pub tensor_memory: Option<TensorMemory>,
    /// Whether its warps hand registers to each other, so that their number is part of its code.
    pub shares_registers: bool,
    /// The major and minor version of its PTX.
    pub ptx_version: Option<(u8, u8)>,
    /// What its resources leave out.
    pub gaps: Gaps,
    recorded: Option<Box<Resources>>,
}

/// What a kernel's resources leave out, so that they are only the least that it needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gaps {
    /// It must be linked before it can be loaded.
    pub is_unlinked: bool,
    /// The registers, stack and shared memory of its callees are counted only when it is linked.
    pub lacks_callees: bool,
    /// It calls a function whose spills are not known.
    pub has_unread_callee: bool,
    /// Its framework records its launch beside it, and that record is missing or incomplete.
    pub lacks_launch: bool,
    /// Whether its launch adds shared memory.
    pub dynamic_shared: DynamicShared,
}

/// Whether a kernel uses shared memory whose size is chosen at launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DynamicShared {
    /// It does not.
    #[default]
    Unused,
    /// Its headers leave that open, and its instructions may settle it.
    Open,
    /// It does, or nothing can rule that out.
    Likely,
}

/// The tensor memory of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TensorMemory {
    /// The largest allocation whose size is a constant.
    pub columns: u32,
    /// Whether that is the only one.
    pub is_exact: bool,
    /// Whether the block never gives up its right to allocate, which one block of an SM has at a time.
    pub keeps_permit: bool,
}

/// Something besides its instructions that decides what a kernel does or how it is launched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// Such as `cluster`, or AMD's `float_denorm_mode_32`.
    pub name: &'static str,
    /// For people.
    pub value: String,
}

impl Setting {
    /// One with any value.
    pub fn new(name: &'static str, value: impl ToString) -> Self {
        Self { name, value: value.to_string() }
    }

    /// The initial content of the variables that code names, from a digest of each. `None` if it names none.
    pub fn variables(digests: impl IntoIterator<Item = u32>) -> Option<Self> {
        let digests = std::collections::BTreeSet::from_iter(digests);
        let all = crate::digest(digests.iter().flat_map(|it| it.to_le_bytes()));
        (!digests.is_empty()).then(|| Self::new("variables", format!("#{all:08x}")))
    }

    /// One whose value is `none` if it is not set.
    pub fn optional(name: &'static str, value: Option<impl ToString>) -> Self {
        Self::new(name, value.map_or("none".to_owned(), |it| it.to_string()))
    }

    /// A size in three dimensions, such as `2x1x1`, or `none`.
    pub fn shape(name: &'static str, sizes: Option<[u64; 3]>) -> Self {
        Self::optional(name, sizes.map(|[x, y, z]| format!("{x}x{y}x{z}")))
    }
}

impl Kernel {
    /// A kernel of which nothing more is known yet.
    pub fn new(name: String, kind: Kind, arch: Option<Arch>) -> Self {
        Self {
            name,
            kind,
            arch,
            is_entry: None,
            resources: Resources::default(),
            launch: None,
            launches: None,
            arguments: None,
            required_threads: None,
            required_block: None,
            max_threads: None,
            wave_size: None,
            descriptor: None,
            barriers: None,
            reserved_shared_bytes: 0,
            supplied: None,
            launch_sizes_offset: None,
            parameter_bytes: None,
            tensor_memory: None,
            shares_registers: false,
            ptx_version: None,
            gaps: Gaps::default(),
            recorded: None,
        }
    }

    /// Whose GPUs it is for.
    pub fn vendor(&self) -> Vendor {
        self.arch.map_or(self.kind.vendor(), Arch::vendor)
    }

    /// The shared memory that its profile or its framework says that a launch asks for.
    pub fn dynamic_shared_bytes(&self) -> Option<u64> {
        let profiled = self.launches.as_ref().and_then(|it| it.shape().dynamic_shared_bytes);
        profiled.or_else(|| self.launch.as_ref()?.dynamic_shared_bytes)
    }

    /// Its resources as its own headers and marks give them, with nothing added for callees.
    pub fn recorded(&self) -> &Resources {
        self.recorded.as_deref().unwrap_or(&self.resources)
    }

    /// Its resources, to add to. What they were stays in [`Self::recorded`].
    pub fn correct(&mut self) -> &mut Resources {
        self.recorded.get_or_insert_with(|| Box::new(self.resources));
        &mut self.resources
    }

    /// Whether no register holds a value when it starts. NVIDIA's kernels load all that they need.
    pub fn starts_empty(&self) -> bool {
        self.is_entry == Some(true) && matches!(self.kind, Kind::Cubin | Kind::Sass)
    }

    /// The size of its parameters, with the gaps between them.
    pub fn argument_bytes(&self) -> Option<u64> {
        let ends =
            self.arguments.as_ref()?.iter().map(|each| each.offset.saturating_add(each.size));
        Some(ends.max().unwrap_or(0))
    }
}

/// A kernel parameter as the compiler laid it out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// Its name, if the input has one.
    pub name: Option<String>,
    /// Bytes from the first parameter.
    pub offset: u64,
    /// Its size in bytes.
    pub size: u64,
}

/// What a kernel occupies. `None` means "not known".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// General registers per thread, as the vendor's tools give them. For a device function from
    /// sm_90 on that is 0: its registers are counted in the kernels that call it. On AMD it is
    /// `.vgpr_count`, which from gfx90a on includes the AGPRs.
    pub registers: Option<u32>,
    /// Static shared memory per block, with any part that the hardware reserves.
    pub shared_bytes: Option<u64>,
    /// Stack per thread, callees included. Not known under recursion.
    pub stack_bytes: Option<u64>,
    /// Machine code, with the padding after its end.
    pub code_bytes: Option<u64>,
    /// Whether the compiler ran out of registers, for a kernel also in a callee. A stack alone does not imply that.
    pub spills: Option<bool>,
    /// On NVIDIA, the bytes that its spill instructions store, as `ptxas -v` gives them: without
    /// those of the functions that it calls.
    pub spill_store_bytes: Option<u64>,
    /// Likewise, the bytes that they load.
    pub spill_load_bytes: Option<u64>,
    /// The bytes that all its spills store, wherever they go, and for a kernel those of its callees
    /// too. On AMD, 4 for each spilled register.
    pub all_spill_bytes: Option<u64>,
    /// On AMD, scalar registers per wave.
    pub sgprs: Option<u32>,
    /// On AMD, accumulator registers per thread.
    pub agprs: Option<u32>,
    /// On AMD, the compiler's count of spilled vector registers.
    pub vgpr_spills: Option<u32>,
    /// On AMD, the compiler's count of spilled scalar registers.
    pub sgpr_spills: Option<u32>,
    /// On AMD, the fixed part of the stack, which is known under recursion too.
    pub scratch_bytes: Option<u64>,
}

/// What a framework such as Triton records beside a binary. `None` means "not known".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// Tells this build of the kernel from others of the same name, and survives a rebuild.
    pub variant: String,
    /// Warps per block.
    pub warps: Option<u32>,
    /// Threads per block.
    pub threads: Option<u32>,
    /// Stages of the software pipeline.
    pub stages: Option<u32>,
    /// Blocks per cluster.
    pub cluster_blocks: Option<u32>,
    /// Shared memory per block that is requested at launch.
    pub dynamic_shared_bytes: Option<u64>,
    /// Whether all its blocks must be resident at once.
    pub is_cooperative: Option<bool>,
    /// Whether it may start before the kernel ahead of it has ended.
    pub is_dependent: Option<bool>,
    /// The parameters as the source declares them, in order.
    pub parameters: Vec<Parameter>,
    /// M, N and K of its largest matrix product. `None` also if it has none.
    pub tile: Option<[u32; 3]>,
    /// Whether an autotuner's record names this variant, or only others of the same name.
    pub is_winner: Option<bool>,
}

impl Launch {
    /// The part of a [variant's key](Self::variant) that an autotuner varies. The rest tells how
    /// the variant is specialised on its arguments.
    pub fn configuration(variant: &str) -> &str {
        variant.split_once('.').map_or(variant, |(configuration, _)| configuration)
    }
}

/// A kernel parameter as the source declares it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parameter {
    /// Its name, which binaries do not record.
    pub name: Option<String>,
    /// Its type.
    pub type_name: Option<String>,
    /// Whether the compiler knew it to be divisible by 16. If it did not, the value may still be.
    pub is_aligned: Option<bool>,
}
