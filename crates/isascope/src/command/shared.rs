//! The flags that every subcommand takes.

use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use clap::ValueEnum;
use isascope_containers::Walk;
use isascope_views::Paint;

use crate::{Arch, Decoder, Reader};

/// More threads than this only cost memory.
const MAX_JOBS: u64 = 1024;

#[derive(clap::Args)]
#[command(next_help_heading = "Shared options")]
pub(super) struct Shared {
    /// Only kernels whose mangled or demangled name has this text or regular expression in it
    #[arg(short, long, global = true, value_name = "PATTERN")]
    kernel: Vec<String>,
    /// Only code for these architectures; sm_90 also selects sm_90a
    #[arg(long, global = true, value_delimiter = ',')]
    arch: Vec<Arch>,
    /// Also read the relocatable copies that a device-linked binary keeps, as cuobjdump -all does
    #[arg(long, global = true)]
    all: bool,
    /// The form of the output
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    pub(super) format: Format,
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

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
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
        reader = self.kernel.iter().fold(reader, |reader, pattern| reader.kernel(pattern));
        match self.jobs.and_then(|count| NonZeroUsize::new(count as usize)) {
            Some(count) => reader.threads(count),
            None => reader,
        }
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
        Vec::from_iter(patterns.chain(architectures)).join(" ")
    }
}

/// The inputs that a subcommand reads.
#[derive(clap::Args)]
pub(super) struct Inputs {
    /// Cubins, fatbins, programs, libraries, wheels, folders or saved listings; - is standard input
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
