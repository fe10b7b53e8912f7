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
//!
//! # Asking about a kernel
//!
//! Each analysis is a method of [`Kernel`], and returns one of the [`results`].
//!
//! ```
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
//! let kernel = isascope::open("samples/filters.cubin").next().unwrap()?;
//! // An SM of sm_90 has 228 KiB of shared memory, which is enough for two such blocks.
//! let occupancy = kernel.occupancy(Some(128), Some(100 << 10)).unwrap();
//! assert_eq!((occupancy.blocks, occupancy.waves), (2, 8));
//! assert_eq!(occupancy.limiters, ["shared_memory"]);
//!
//! let general = &kernel.pressure()?[0];
//! assert_eq!(general.file, "R");
//! assert!(Some(general.peak) <= kernel.resources().registers);
//! assert!(kernel.waits()?.missing_waits.is_empty());
//!
//! let findings = kernel.findings()?;
//! assert_eq!((findings[0].kind, findings[0].severity), ("spills", "high"));
//! for (file, line) in findings[0].sites.iter().filter_map(|site| site.source.as_ref()) {
//!     println!("{file}:{line}");
//! }
//! # Ok::<(), isascope::Error>(())
//! ```
//!
//! # Comparing and gating builds
//!
//! A [`Build`] holds all the kernels of some inputs. [`diff`], [`check`], [`size`] and [`report`]
//! do what the subcommands of those names do. Errors and warnings about parts of the input go to a
//! [`Log`], and the work goes on.
//!
//! ```
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
//! use isascope::{CheckOptions, DiffOptions, Limit, Log, Metric, Reader};
//!
//! let (reader, mut log) = (Reader::new().arch("sm_90".parse()?), Log::default());
//! let old = reader.build(["samples/matmul.fatbin"], &mut log);
//! let new = reader.build(["samples/matmul.fatbin", "samples/filters.cubin"], &mut log);
//!
//! let diff = isascope::diff(&old, &new, &DiffOptions::default(), &mut log)?;
//! let changed = Vec::from_iter(diff.changed().map(|it| (&*it.identity.id, it.status)));
//! assert_eq!(changed, [("filters@sm_90", "added")]);
//!
//! let no_spills = CheckOptions { limits: vec![Limit::Bound(Metric::Spills, 0)], ..Default::default() };
//! assert!(isascope::check(&old, &no_spills, &mut log)?.passed());
//! let check = isascope::check(&new, &no_spills, &mut log)?;
//! assert_eq!(check.verdict, "failed");
//! for kernel in &check.kernels {
//!     kernel.problems.iter().for_each(|it| println!("{}: {}", kernel.identity.id, it.message));
//! }
//! log.finish().iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use isascope_analysis::memory::{ArgumentName, GivenArgument};
pub use isascope_check::limits::{Limit, instruction_pattern};
pub use isascope_check::{Allowance, Metric};
pub use isascope_library::check::{CheckOptions, check};
pub use isascope_library::diff::{DiffOptions, diff};
pub use isascope_library::kernel::Pressure;
pub use isascope_library::log::Listener;
pub use isascope_library::reader::{Kernels, open};
pub use isascope_library::size::{SizeOptions, size};
pub use isascope_library::{
    Build, Decoder, Diagnostic, Error, GivenLaunch, Input, Kernel, Level, Log, Quote, Reader,
    Remark,
};
pub use isascope_model::{
    Arch, BlockShape, Controls, Encoding, Gfx, Instruction, Kind, Label, Launch, Listing, Note,
    NoteKind, Origin, Parameter, ParseArchError, Piece, Resources, SmSuffix, Step,
};
pub use isascope_page::{Budget, Page, ReportOptions, report};
pub use isascope_results::types as results;
pub use isascope_results::types::{Finding, Occupancy, Site};
pub use isascope_size::Dimension;
