//! What a text assembles to.

use std::ops::Range;
use std::sync::Arc;

use isascope_model::{Argument, Gfx, Supplied};

use crate::Diagnostic;

/// An assembled text.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Assembly {
    /// From the text, or else the options.
    pub target: Option<Gfx>,
    /// The text's name, then those of the files that it included.
    pub files: Vec<String>,
    /// What `.file` declared.
    pub source_files: Vec<SourceFile>,
    /// The code sections that are not empty.
    pub sections: Vec<Section>,
    /// The [digest](crate::content_digest) of each variable, by its name.
    pub variables: rustc_hash::FxHashMap<String, u32>,
    /// By section, then by offset.
    pub functions: Vec<Function>,
    /// Unknown directives, unreadable metadata and `.warning`s.
    pub warnings: Vec<Diagnostic>,
    /// What `.print` printed.
    pub printed: Vec<String>,
}

/// A section of code.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Section {
    /// Such as `.text`.
    pub name: String,
    /// Its contents.
    pub bytes: Vec<u8>,
    /// The pieces of `bytes`, in order and without gaps.
    pub items: Vec<Item>,
    /// By offset.
    pub labels: Vec<Label>,
    /// The fields left zero for a linker, by offset.
    pub relocations: Vec<Relocation>,
    /// The offset of the first unknown instruction. Later offsets, and branches across it, may be wrong.
    pub uncertain_from: Option<u32>,
}

/// A line of an assembly file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Place {
    /// An index into [`Assembly::files`].
    pub file: u32,
    /// From 1.
    pub line: u32,
}

/// A file of the compiled program, from `.file`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceFile {
    /// What `.loc` calls it.
    pub number: u32,
    /// Empty if none is given.
    pub folder: String,
    /// It may have folders too.
    pub name: String,
}

/// A position in the compiled program, from `.loc`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Loc {
    /// A number in [`Assembly::source_files`].
    pub file: u32,
    /// From 1; 0 if there is none.
    pub line: u32,
    /// From 1; 0 if there is none.
    pub column: u32,
    /// The comment on the directive.
    pub comment: Option<Arc<str>>,
    /// The directive's own line, counted as [`Item::line`] is.
    pub written_at: u32,
}

/// An instruction, or the bytes of a directive.
#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    /// What it is.
    pub kind: ItemKind,
    /// Its first byte in the section.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
    /// Its line in the top file, or that of the outermost macro call or `.include` that made it.
    pub line: u32,
    /// Where its text is written.
    pub place: Place,
    /// The comment on its line, or else on the nearest macro call that has one.
    pub comment: Option<Arc<str>>,
    /// The `.loc` in force.
    pub loc: Option<Arc<Loc>>,
}

/// The kinds of [`Item`].
#[derive(Debug, Clone, PartialEq)]
pub enum ItemKind {
    /// An instruction that the encoder wrote.
    Instruction,
    /// An instruction that it refused. Four bytes of `0xff` stand for it.
    Unknown {
        /// The instruction, after macro substitution.
        text: Box<str>,
        /// The encoder's reason.
        reason: Box<str>,
    },
    /// The bytes of `.long`, `.fill` and the like.
    Data,
    /// The bytes of an alignment.
    Padding,
    /// The room of a kernel descriptor or an `amd_kernel_code_t`, left zero.
    Header,
}

/// A named offset.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Label {
    /// As written. Only numeric labels repeat.
    pub name: String,
    /// In the section.
    pub offset: u32,
}

/// A field whose value only a linker knows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Relocation {
    /// The field's first byte in the section.
    pub offset: u32,
    /// The symbol that it refers to.
    pub symbol: String,
    /// Such as `rel32@lo`, or empty.
    pub specifier: String,
    /// What is added to the symbol.
    pub addend: i64,
}

/// A kernel or a function.
#[derive(Debug, Clone, PartialEq)]
pub struct Function {
    /// `None` for code that no symbol names.
    pub name: Option<String>,
    /// An index into [`Assembly::sections`].
    pub section: usize,
    /// Its code in that section, after any `amd_kernel_code_t`.
    pub bytes: Range<u32>,
    /// The items of that section that start in `bytes`.
    pub items: Range<usize>,
    /// Whether a descriptor or the metadata names it.
    pub is_kernel: bool,
    /// Whether a `.size` says where it ends.
    pub has_size: bool,
    /// The wave size that the encoder was told.
    pub wave_size: Option<u32>,
    /// Each from the metadata, or else from the descriptor.
    pub resources: Resources,
}

/// What a kernel declares.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Resources {
    /// From a descriptor, `.amdhsa_next_free_vgpr`.
    pub vgpr_count: Option<u64>,
    /// From a descriptor, the registers from `.amdhsa_accum_offset` on.
    pub agpr_count: Option<u64>,
    /// From a descriptor, `.amdhsa_next_free_sgpr`, which leaves out VCC and the other reserved registers.
    pub sgpr_count: Option<u64>,
    /// Spilled vector registers.
    pub vgpr_spill_count: Option<u64>,
    /// Spilled scalar registers.
    pub sgpr_spill_count: Option<u64>,
    /// Bytes of LDS.
    pub group_segment_fixed_size: Option<u64>,
    /// Bytes of scratch.
    pub private_segment_fixed_size: Option<u64>,
    /// Whether the stack's size is known only at run time.
    pub uses_dynamic_stack: Option<bool>,
    /// 32 or 64.
    pub wavefront_size: Option<u32>,
    /// The most work-items in a workgroup.
    pub max_flat_workgroup_size: Option<u64>,
    /// The one workgroup size that it runs with.
    pub reqd_workgroup_size: Option<[u64; 3]>,
    /// The workgroups of a cluster.
    pub cluster_dims: Option<[u64; 3]>,
    /// The fields of its descriptor that were read, as they are written, with their values.
    pub directives: Vec<(&'static str, u64)>,
    /// Whether it is a shader of PAL's, whose LDS is all static.
    pub is_shader: bool,
    /// Without those that the runtime passes. `None` unless HSA's metadata describes it.
    pub arguments: Option<Vec<Argument>>,
    /// Where those that the runtime passes start, if they tell the sizes of the grid and of a block.
    pub launch_sizes_offset: Option<u64>,
    /// Whether an argument says that the launch adds LDS.
    pub has_dynamic_lds: bool,
    /// From the descriptor alone.
    pub allocation: Option<Allocation>,
    /// From an `.amdhsa_kernel` alone.
    pub supplied: Option<Supplied>,
}

/// The registers that a descriptor asks the hardware for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Allocation {
    /// VGPRs and AGPRs.
    pub vgprs: u64,
    /// SGPRs, with the reserved ones.
    pub sgprs: u64,
    /// Whether those two are the hardware's fields, as in `.amd_kernel_code_t`: granules, less one.
    pub is_encoded: bool,
    /// Where the AGPRs start.
    pub accum_offset: Option<u64>,
    /// Whether a workgroup may spread over two compute units.
    pub is_wgp_mode: Option<bool>,
}
