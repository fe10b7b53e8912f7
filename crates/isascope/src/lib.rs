//! Opens GPU kernel files with no GPU or vendor SDK.
//!
//! [`open`] takes a cubin, a fatbin, an AMD code object, bundle or assembly file, a host program
//! or library, a wheel, a folder or a saved listing, and yields its kernels. Nothing is decoded
//! until a [`Kernel`] is asked for its [instructions](Kernel::disassemble), its
//! [register pressure](Kernel::pressure) or its [findings](Kernel::findings).
//!
//! ```
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
//! use isascope::{Decoder, Reader};
//!
//! let reader = Reader::new().arch("sm_90".parse()?).kernel("matmul");
//! for kernel in reader.open("samples/matmul.fatbin") {
//!     let kernel = kernel?;
//!     println!("{}: {:?} registers", kernel.demangled(), kernel.resources().registers);
//!     let listing = kernel.disassemble(Decoder::Own)?;
//!     for instruction in listing.instructions() {
//!         println!("{:04x} {}", instruction.offset, listing.text(instruction));
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use isascope_library::*;
