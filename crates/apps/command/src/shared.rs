//! The flags that every subcommand takes.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use anyhow::{Result, anyhow};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use isascope_containers::Walk;
use isascope_render::Paint;
use isascope_render::inventory::Layout;
use terminal_size::terminal_size_of;

use super::caller::Caller;
use super::diagnostics::Diagnostics;
use super::source_text::{Reach, SourceText, Withheld};
use isascope_library::catalog::{self, Entry};
use isascope_library::{Arch, Decoder, Error, Kind, Reader, Remark};

/// More threads than this only cost memory.
const MAX_JOBS: u64 = 1024;

#[derive(clap::Args)]
#[command(next_help_heading = "Shared options")]
pub(super) struct Shared {
    /// Only kernels whose mangled or demangled name has this text or regular expression in it
    #[arg(short, long, global = true, value_name = "PATTERN")]
    kernel: Vec<String>,
    /// Only code for these architectures; sm_90 also selects sm_90a, and gfx90a also gfx90a:xnack-
    #[arg(long, global = true, value_delimiter = ',')]
    arch: Vec<Arch>,
    /// Only code in these forms
    #[arg(long, global = true, value_delimiter = ',', value_parser = by_name(Kind::ALL, Kind::name))]
    kind: Vec<Kind>,
    /// Also read the relocatable copies that a device-linked binary keeps, as cuobjdump -all does
    #[arg(long, global = true)]
    all: bool,
    /// Look for included files in this folder too
    #[arg(short = 'I', long = "include-dir", global = true, value_name = "DIR")]
    pub(super) include_folders: Vec<PathBuf>,
    /// Define a symbol before the first line of AMD assembly
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = definition)]
    defsym: Vec<(String, i64)>,
    /// The form of the output: text, json, csv, or what the command's help names [default: by the extension of -o]
    #[arg(long, global = true)]
    format: Option<String>,
    /// Write to this file instead of standard output; for extract, the folder to fill
    #[arg(short, long, global = true, value_name = "PATH")]
    pub(super) output: Option<PathBuf>,
    /// The number of threads [default: one per processor]
    #[arg(short, long, global = true, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_JOBS))]
    jobs: Option<u64>,
    /// When to use colour
    #[arg(long, global = true, value_enum, value_name = "WHEN", default_value_t = clap::ColorChoice::Auto)]
    color: clap::ColorChoice,
    /// Who decodes: our tables (own), an installed nvdisasm (vendor), or that where ours fall short
    #[arg(long, global = true, value_enum, default_value_t = DecoderChoice::Auto)]
    decoder: DecoderChoice,
    /// Quote no text of source files
    #[arg(long, global = true)]
    no_source: bool,
    /// A page, Markdown, JSON or -o file may quote source files under this folder, as under the current one
    #[arg(long, global = true, value_name = "DIR", value_parser = folder)]
    source_root: Vec<PathBuf>,
    /// Do not send long output to $PAGER
    #[arg(long, global = true)]
    pub(super) no_pager: bool,
    #[arg(skip)]
    pub(super) withheld: Withheld,
    #[arg(skip)]
    remarks: Remarks,
    #[arg(skip)]
    pub(super) caller: Option<Caller>,
}

/// What the readers had to tell about assembly texts.
struct Remarks(Sender<Remark>, Receiver<Remark>);

impl Default for Remarks {
    fn default() -> Self {
        let (sender, receiver) = mpsc::channel();
        Self(sender, receiver)
    }
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    Path::new(text).canonicalize().ok().filter(|it| it.is_dir()).ok_or("there is no such folder")
}

/// Reads `NAME=VALUE`, whose value is an integer as assembly writes it.
fn definition(text: &str) -> Result<(String, i64), &'static str> {
    let (name, value) = text
        .split_once('=')
        .filter(|(name, _)| !name.is_empty())
        .ok_or("it needs the form NAME=VALUE")?;
    let (sign, digits) = value.strip_prefix('-').map_or((1, value), |digits| (-1, digits));
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ => (if digits.starts_with('0') { 8 } else { 10 }, digits),
    };
    let value = u64::from_str_radix(digits, radix).map_err(|_| "its value is not an integer")?;
    Ok((name.to_owned(), (value as i64).wrapping_mul(sign)))
}

/// The formats that most subcommands have.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
    Csv,
}

#[derive(Clone, Copy, ValueEnum)]
enum DecoderChoice {
    Auto,
    Own,
    Vendor,
}

impl Shared {
    pub(super) fn reader(&self) -> Reader {
        let mut reader = Reader::new().link_inputs(self.all).remarks(self.remarks.0.clone());
        reader = self.include_folders.iter().fold(reader, Reader::include_folder);
        reader =
            self.defsym.iter().fold(reader, |reader, (name, value)| reader.define(name, *value));
        reader = self.arch.iter().copied().fold(reader, Reader::arch);
        reader = self.kind.iter().copied().fold(reader, Reader::kind);
        reader = self.kernel.iter().fold(reader, |reader, pattern| reader.kernel(pattern));
        match self.jobs.and_then(|count| NonZeroUsize::new(count as usize)) {
            Some(count) => reader.threads(count),
            None => reader,
        }
    }

    /// The kernels that a caller has opened already, in place of the path at a position.
    pub(super) fn opened(&self, position: usize) -> Option<Arc<[Entry]>> {
        Some(Arc::clone(&self.caller.as_ref()?.builds.get(position)?.0))
    }

    /// All kernels of the build at a position. `on_error` is told of each part that cannot be read.
    pub(super) fn catalog(
        &self,
        position: usize,
        (reader, walks): (&Reader, impl Iterator<Item = Walk>),
        mut on_error: impl FnMut(Error),
    ) -> Arc<[Entry]> {
        self.opened(position).unwrap_or_else(|| {
            let entries = catalog::entries(reader, walks);
            entries.filter_map(|entry| entry.map_err(&mut on_error).ok()).collect()
        })
    }

    /// The source text that the results may quote.
    pub(super) fn source_text(&self) -> SourceText {
        let is_read_here = self.format.as_deref().is_none_or(|name| match &*name.to_lowercase() {
            "text" | "unified" | "diff" | "patch" | "side-by-side" => true,
            // A caller makes its objects from this.
            "json" => self.caller.is_some(),
            _ => false,
        });
        self.source_text_for(self.output.is_some() || !is_read_here)
    }

    /// The same for a result of which the subcommand knows whether it is made to be passed on.
    pub(super) fn source_text_for(&self, is_passed_on: bool) -> SourceText {
        let roots = self.source_root.iter().cloned().chain(Path::new(".").canonicalize());
        let reach = match is_passed_on {
            _ if self.no_source => Reach::Nowhere,
            true => Reach::Under(roots.collect()),
            false => Reach::Anywhere,
        };
        SourceText::new(reach, self.withheld.clone())
    }

    /// Prints what the readers had to tell.
    pub(super) fn report_remarks(&self, diagnostics: &mut Diagnostics) {
        for remark in self.remarks.1.try_iter() {
            match remark {
                Remark::Warning(message) => diagnostics.warning(&message),
                Remark::Note(message) => diagnostics.note(&message),
            }
        }
    }

    /// The one of a subcommand's formats that `--format` names, or else the extension of `-o`.
    pub(super) fn format<Choice: ValueEnum>(&self) -> Result<Option<Choice>> {
        let extension = self.output.as_deref().and_then(|path| path.extension()?.to_str());
        Ok(self.named_format()?.or_else(|| Choice::from_str(extension?, true).ok()))
    }

    /// The one of a subcommand's formats that `--format` names.
    pub(super) fn named_format<Choice: ValueEnum>(&self) -> Result<Option<Choice>> {
        let Some(name) = &self.format else { return Ok(None) };
        Choice::from_str(name, true).map(Some).map_err(|_| {
            let values = Choice::value_variants().iter().filter_map(ValueEnum::to_possible_value);
            let names = Vec::from_iter(values.map(|value| value.get_name().to_owned()));
            anyhow!("--format {name} is not one of this command's: {}", names.join(", "))
        })
    }

    /// The number of threads to work on.
    pub(super) fn threads(&self) -> NonZeroUsize {
        let asked = self.jobs.and_then(|count| NonZeroUsize::new(count as usize));
        asked.or_else(|| std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
    }

    /// The columns that text may fill, if it goes to a terminal.
    pub(super) fn width(&self) -> Option<usize> {
        let size = self.writes_to_stdout().then(|| terminal_size_of(io::stdout()));
        size.flatten().map(|(width, _)| usize::from(width.0))
    }

    pub(super) fn layout(&self) -> Layout {
        Layout { paint: self.paint(), width: self.width() }
    }

    pub(super) fn decoder(&self) -> Decoder {
        match self.decoder {
            DecoderChoice::Auto => Decoder::Auto,
            DecoderChoice::Own => Decoder::Own,
            DecoderChoice::Vendor => Decoder::Vendor,
        }
    }

    /// The file that `-o` names, unless that is standard output.
    pub(super) fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    /// Whether to colour the results.
    pub(super) fn paint(&self) -> Paint {
        match self.writes_to_stdout() {
            true => self.colour_on(&io::stdout()),
            false => Paint { colour: self.color == clap::ColorChoice::Always },
        }
    }

    fn writes_to_stdout(&self) -> bool {
        self.output_file().is_none() && self.caller.is_none()
    }

    /// Whether the results would go to a terminal.
    pub(super) fn writes_to_terminal(&self) -> bool {
        self.writes_to_stdout() && io::stdout().is_terminal()
    }

    pub(super) fn colour_on(&self, stream: &impl RawStream) -> Paint {
        let colour = match self.color {
            clap::ColorChoice::Auto => AutoStream::choice(stream) != ColorChoice::Never,
            choice => choice == clap::ColorChoice::Always,
        };
        Paint { colour }
    }

    /// The filter as it was given, such as `-k gemm --arch sm_90`. Empty if there is none.
    pub(super) fn describe_filter(&self) -> String {
        let patterns = self.kernel.iter().map(|pattern| format!("-k {pattern}"));
        let architectures = self.arch.iter().map(|arch| format!("--arch {arch}"));
        let kinds = self.kind.iter().map(|kind| format!("--kind {}", kind.name()));
        Vec::from_iter(patterns.chain(architectures).chain(kinds)).join(" ")
    }
}

/// Parses a flag whose values are of a type from another crate.
pub(super) fn by_name<Value: Copy + Send + Sync>(
    values: &'static [Value],
    name: fn(Value) -> &'static str,
) -> impl TypedValueParser<Value = Value> {
    PossibleValuesParser::new(values.iter().copied().map(name)).try_map(move |given| {
        values.iter().copied().find(|value| name(*value) == given).ok_or("no such value")
    })
}

/// The inputs that a subcommand reads.
#[derive(clap::Args)]
pub(super) struct Inputs {
    /// Cubins, PTX, fatbins, AMD code objects, bundles or assembly, programs, libraries, wheels, packages, archives, folders or saved listings; - is standard input
    #[arg(required = true, value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
}

impl Inputs {
    /// Each input is opened only when its turn comes.
    pub(super) fn walks(&self) -> impl Iterator<Item = Walk> + use<> {
        self.paths.clone().into_iter().map(|path| walk(&path))
    }
}

pub(super) fn walk(path: &Path) -> Walk {
    if path == Path::new("-") {
        Walk::stream("<stdin>", super::input::stdin())
    } else {
        Walk::path(path)
    }
}
