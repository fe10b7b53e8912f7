//! `isascope embed`: files as a header, source, assembly, an object or a Rust module.

pub(super) mod sources;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use isascope_embed::include::{self, Inliner, Preprocessor};
use isascope_embed::{Alignment, Bundle, Error, System, Target, depfile};
use isascope_library::files::staged::{self, IfUnchanged, Staged};

use self::sources::{Argument, Source};
use super::diagnostics::Diagnostics;
use super::shared::{Formats, Shared};

const EXAMPLES: &str = "\
Formats, chosen by --format or the extension of -o:
  h       a header with the data in it, for C and C++ (also .hpp); the default
  c       a source file, for C and C++ (also .cpp)
  s       assembly that uses .incbin (also .S)
  object  an ELF (.o) or COFF (.obj) object file: the quickest to build with
  rust    a Rust module (.rs)

Examples:
  isascope embed a.ptx -o k.h                      defines a_ptx, a_ptx_size and k_find()
  isascope embed *.cubin -o k.o --header k.h       an object to link, and its declarations
  isascope embed a.cl --inline-includes -I include -o k.h --depfile k.d";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// The files to embed. Use - for standard input, or @LIST for a file with a path on each line
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also write the declarations for a source file, assembly or an object to this header
    #[arg(long, value_name = "PATH")]
    header: Option<PathBuf>,
    /// Also write the files that were read to this depfile, for Make, Ninja or CMake
    #[arg(long, value_name = "PATH")]
    depfile: Option<PathBuf>,
    /// Replace #include and .include lines in text files with the files that they name
    #[arg(long)]
    inline_includes: bool,
    /// Start each file at a multiple of this power of two, up to 65,536, or 8,192 in COFF [default: 16]
    #[arg(long, value_name = "BYTES")]
    align: Option<Alignment>,
    /// Put this before each file's symbol. A file that is named like a C function, such as log, needs it
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
    /// Call the table NAME_files and its look-up NAME_find. Outputs with the same stem need this to be linked together [default: the stem of -o, or the first file's symbol]
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// Name files by their paths from this folder, and not by their last parts alone
    #[arg(long, value_name = "DIR")]
    relative_to: Option<PathBuf>,
    /// The platform of assembly and objects: x86_64 or aarch64, then -linux, -windows or -macos, or a compiler's triple. macOS has no objects [default: this machine, or Windows for .obj]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<Target>,
    /// In C, spell files of 64 KiB and more as strings too: far quicker to compile, but not for MSVC
    #[arg(long)]
    long_strings: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Header,
    Source,
    Assembly,
    Object,
    Rust,
}

/// The other names include the extensions that select a format.
const FORMATS: &Formats<Format> = &[
    ("h header hpp hh hxx cuh inc", Format::Header),
    ("c source cpp c++ cc cxx cu", Format::Source),
    ("s assembly asm", Format::Assembly),
    ("object o obj", Format::Object),
    ("rust rs", Format::Rust),
];

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        if !self.inline_includes && !shared.include_folders.is_empty() {
            diagnostics.warning("-I has no effect without --inline-includes");
        }
        let Err(error) = self.embed(shared) else { return Ok(()) };
        if let Some(error) = error.downcast_ref::<include::Error>() {
            let help = match error.cause {
                include::Cause::NotFound(_) => Some("name its folder with -I"),
                include::Cause::Cycle(_) => Some("`#pragma once` ends a cycle; a guard does not"),
                _ => None,
            };
            diagnostics.error(&error.to_string(), None, help);
            for place in &error.included_from {
                diagnostics.note(&format!("included from {place}"));
            }
            return Ok(());
        }
        match error.downcast::<Error>()? {
            // Unwrapped, so that a closed pipe is seen as one.
            Error::Io(error) => Err(error.into()),
            error @ Error::SharedSymbol { .. } => {
                let help = "rename one, or see --relative-to and --table";
                diagnostics.error(&error.to_string(), None, Some(help));
                Ok(())
            }
            error => Err(error.into()),
        }
    }

    fn embed(&self, shared: &Shared) -> Result<()> {
        let path = shared.output_file();
        let format = self.format(shared)?;
        let (sources, inputs) = self.read(shared)?;
        let table = match (&self.table, path.and_then(Path::file_stem)) {
            (Some(table), _) => table.into(),
            (None, Some(stem)) => stem.to_string_lossy(),
            (None, None) => String::from_utf8_lossy(&sources[0].name),
        };
        let bundle = Bundle {
            files: sources.iter().map(Source::file).collect(),
            prefix: self.prefix.as_deref().unwrap_or_default(),
            table: &table,
            alignment: self.align.unwrap_or_default(),
            long_strings: self.long_strings,
        };

        let open = |path: Option<&Path>| Staged::open(path, IfUnchanged::Keep);
        let mut outputs = Vec::new();
        if let Some(header) = &self.header {
            bundle.write_declarations(outputs.push_mut(open(Some(header))?))?;
        }
        if let Some(depfile) = &self.depfile {
            let target = path.context("--depfile needs -o, which names the rule's target")?;
            let out = outputs.push_mut(open(Some(depfile))?);
            depfile::write(out, target, inputs.iter().map(PathBuf::as_path))?;
        }
        // It comes last, so that it is never older than the header that was made with it.
        let out = outputs.push_mut(open(path)?);
        match format {
            Format::Header => bundle.write_header(out)?,
            Format::Source => bundle.write_source(out)?,
            Format::Assembly => bundle.write_assembly(out, self.target(path)?)?,
            Format::Object => bundle.write_object(out, self.target(path)?)?,
            Format::Rust => bundle.write_rust(out)?,
        }
        staged::commit(outputs, inputs.iter().map(PathBuf::as_path))
    }

    fn format(&self, shared: &Shared) -> Result<Format> {
        let format = match (shared.implied_format(FORMATS)?, shared.output_file()) {
            (Some(format), _) => format,
            (None, Some(path)) if path.extension().is_some() => bail!(
                "the extension of {} names no format: use .h, .hpp, .c, .cpp, .s, .S, .o, .obj or \
                 .rs, or give --format",
                path.display()
            ),
            (None, _) => Format::Header,
        };
        if self.header.is_some() && matches!(format, Format::Header | Format::Rust) {
            bail!("--header goes with a source file, assembly or an object");
        }
        let is_garbled = format == Format::Object && shared.writes_to_terminal();
        ensure!(!is_garbled, "an object file is not text: name a file with -o");
        Ok(format)
    }

    /// The sources, of which there is at least one, and the path of every file that was read.
    fn read(&self, shared: &Shared) -> Result<(Vec<Source>, Vec<PathBuf>)> {
        let arguments = Vec::from_iter(self.files.iter().map(|word| Argument::new(word)));
        let (mut paths, mut lists) = sources::paths(&arguments)?;
        ensure!(!paths.is_empty(), "there is nothing to embed: the list names no file");

        let mut inliner = Inliner::new(Preprocessor { folders: shared.include_folders.clone() });
        let sources = paths.iter().map(|path| {
            let inliner = self.inline_includes.then_some(&mut inliner);
            Source::read(path, self.relative_to.as_deref(), inliner)
        });
        let sources = sources.collect::<Result<_>>()?;
        paths.append(&mut lists);
        paths.retain(|path| !sources::is_stdin(path));
        paths.extend_from_slice(inliner.included());
        Ok((sources, paths))
    }

    /// The one that was asked for, or else this machine, with Windows on it for a `.obj`.
    fn target(&self, path: Option<&Path>) -> Result<Target> {
        let is_obj =
            path.and_then(Path::extension).is_some_and(|it| it.eq_ignore_ascii_case("obj"));
        let host = Target::host()
            .map(|host| if is_obj { Target { system: System::Windows, ..host } } else { host });
        self.target.or(host).context("this machine is not a supported target: give --target")
    }
}
