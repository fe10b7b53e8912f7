//! AMDGPU assembly text: macros, expressions and directives.
//!
//! This is all of an assembler but its instruction tables, and behaves as `llvm-mc` 22 does. [`assemble`] hands each
//! instruction, with its operands evaluated, to the caller's [`Encoder`], and returns the sections, functions and
//! resources. [`objdump`] reads listings saved from `llvm-objdump -d`.
//!
//! | Topic | Forms |
//! | --- | --- |
//! | Comments | `;`, `//`, `/* */`, and `#` at the start of a line |
//! | Symbols | `.set`, `.equ`, `.equiv`, `=`, `--defsym`, labels, `1:` with `1b` and `1f`, `.`, `.amdgcn.*`, `.option.machine_version_*` |
//! | Expressions | GNU precedence (`1+2<<3` is 17, `1==1` is -1); `max`, `or`, `alignto`, `totalnumvgprs`, `extrasgprs`, `occupancy` |
//! | Macros | `.macro` with defaults, `:req`, `:vararg` and `name=value`; `\@`, `\+`, `\()`, `.exitm`, `.purgem`, `.altmacro` |
//! | Control | `.rept`, `.irp`, `.irpc`, the `.if` family, `.include`, `.error`, `.err`, `.warning`, `.print`, `.end` |
//! | Layout | Sections, alignment, `.org`, data directives, `.incbin`, `.globl`, `.type`, `.size`, `.file`, `.loc` |
//! | Kernels | `.amdgcn_target`, `.amdhsa_kernel`, YAML metadata, and their forms in code object v2 |
//!
//! ```
//! use isascope_amdgpu_source::{Context, Encoder, Instruction, Options, Output, assemble};
//!
//! struct Nops;
//! impl Encoder for Nops {
//!     fn encode(&mut self, instruction: &Instruction, _: &Context, output: &mut Output) -> Result<(), String> {
//!         if instruction.mnemonic != "s_nop" {
//!             return Err("only s_nop is known".into());
//!         }
//!         output.bytes.extend(0xbf80_0000_u32.to_le_bytes());
//!         Ok(())
//!     }
//! }
//!
//! let assembly = assemble(b".rept 1 + 2\n s_nop 0\n.endr\n", &Options::default(), &mut Nops).unwrap();
//! assert_eq!(assembly.sections[0].bytes.len(), 12);
//! ```

mod assembler;
mod assembly;
mod encoder;
mod error;
mod expression;
pub mod limits;
pub mod metadata;
pub mod objdump;
mod operand;
mod options;
pub mod settings;
pub mod target;
mod text;

pub use assembler::assemble;
pub use assembler::sections::content_digest;
pub use assembly::{
    Allocation, Assembly, Function, Item, ItemKind, Label, Loc, Place, Relocation, Resources,
    Section, SourceFile,
};
pub use encoder::{Context, Encoder, Fixup, FixupKind, Instruction, Output};
pub use error::Diagnostic;
pub use expression::{Number, Pending};
pub use operand::{Operand, Register, Value};
pub use options::{Options, read_file};
