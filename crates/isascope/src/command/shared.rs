//! The flags that every subcommand takes.

use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use anyhow::{Result, anyhow};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use isascope_containers::Walk;
use isascope_views::Paint;
use terminal_size::terminal_size_of;

use crate::{Arch, Decoder, Kind, Reader};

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
    /// Do not send long output to $PAGER
    #[arg(long, global = true)]
    pub(super) no_pager: bool,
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
        let mut reader = Reader::new().link_inputs(self.all);
        reader = self.arch.iter().copied().fold(reader, Reader::arch);
        reader = self.kind.iter().copied().fold(reader, Reader::kind);
        reader = self.kernel.iter().fold(reader, |reader, pattern| reader.kernel(pattern));
        match self.jobs.and_then(|count| NonZeroUsize::new(count as usize)) {
            Some(count) => reader.threads(count),
            None => reader,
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
        let size = self.output_file().is_none().then(|| terminal_size_of(io::stdout()));
        size.flatten().map(|(width, _)| usize::from(width.0))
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
        match self.output_file() {
            Some(_) => Paint { colour: self.color == clap::ColorChoice::Always },
            None => self.colour_on(&io::stdout()),
        }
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
    /// Cubins, PTX, fatbins, AMD code objects, bundles or assembly, programs, libraries, wheels, folders or saved listings; - is standard input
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
        Walk::stream("<stdin>", io::stdin().lock())
    } else {
        Walk::path(path)
    }
}
