//! The flags that every subcommand takes.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use anyhow::{Result, anyhow};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use isascope_library::{Decoder, Input, Quote, Reader, Scan};
use isascope_model::{Arch, Kind};
use isascope_render::{Format, Layout, Paint};
use terminal_size::terminal_size_of;

/// More threads than this only cost memory.
const MAX_JOBS: u64 = 1024;

#[derive(clap::Args)]
#[command(next_help_heading = "Shared options")]
pub(super) struct Shared {
    /// Only kernels whose mangled or demangled name contains this text or regular expression; `^add$` is an exact name. It also takes the key of a Triton variant. Can be repeated
    #[arg(short, long, global = true, value_name = "PATTERN")]
    kernel: Vec<String>,
    /// Only code for these architectures, separated by commas. sm_90 also selects sm_90a, and gfx90a also selects gfx90a:xnack-
    #[arg(long, global = true, value_delimiter = ',')]
    arch: Vec<Arch>,
    /// Only code in these forms, separated by commas
    #[arg(long, global = true, value_delimiter = ',', value_parser = by_name(Kind::ALL, Kind::name))]
    kind: Vec<Kind>,
    /// Also read the relocatable copies that a device-linked binary keeps, as cuobjdump -all does
    #[arg(long, global = true)]
    all: bool,
    /// Add the measurements of this profile. The kernels must be the code that ran
    #[arg(long = "profile", global = true, value_name = "FILE")]
    profiles: Vec<PathBuf>,
    /// Also look for included files in this folder
    #[arg(short = 'I', long = "include-dir", global = true, value_name = "DIR")]
    pub(super) include_folders: Vec<PathBuf>,
    /// Define a symbol before the first line of AMD assembly
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = definition)]
    defsym: Vec<(String, i64)>,
    /// The format of the output, from those that the command's help lists [default: by the extension of -o, or else text]
    #[arg(long, global = true)]
    format: Option<String>,
    /// Write to this file instead of standard output. For extract, it is the folder to fill
    #[arg(short, long, global = true, value_name = "PATH")]
    pub(super) output: Option<PathBuf>,
    /// The number of CPU threads. The output does not depend on it [default: one per processor]
    #[arg(short, long, global = true, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_JOBS))]
    jobs: Option<u64>,
    /// When to use colour. auto colours a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_enum, value_name = "WHEN", default_value_t = clap::ColorChoice::Auto)]
    color: clap::ColorChoice,
    /// Which decoder reads NVIDIA's code: isascope's own, the vendor's, or with auto the vendor's only for what isascope does not know
    #[arg(long, global = true, value_enum, default_value_t = DecoderChoice::Auto)]
    decoder: DecoderChoice,
    /// Do not quote the text of source files
    #[arg(long, global = true)]
    no_source: bool,
    /// Let saved results quote source files under this folder. Otherwise they quote only those under the current folder. Can be repeated
    #[arg(long, global = true, value_name = "DIR", value_parser = folder)]
    source_root: Vec<PathBuf>,
    /// On a terminal, do not send long output to $PAGER or less
    #[arg(long, global = true)]
    pub(super) no_pager: bool,
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    Path::new(text).canonicalize().ok().filter(|it| it.is_dir()).ok_or("there is no such folder")
}

/// Reads `NAME=VALUE`, whose value is an integer as assembly writes it.
fn definition(text: &str) -> Result<(String, i64), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| !name.is_empty());
    let (name, value) = parts.ok_or("it needs the form NAME=VALUE")?;
    let (sign, digits) = value.strip_prefix('-').map_or((1, value), |digits| (-1, digits));
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ => (if digits.starts_with('0') { 8 } else { 10 }, digits),
    };
    let value = u64::from_str_radix(digits, radix).map_err(|_| "its value is not an integer")?;
    Ok((name.to_owned(), (value as i64).wrapping_mul(sign)))
}

/// A subcommand's formats, the default first. Each has its name, and after spaces any other names.
pub(super) type Formats<Format> = [(&'static str, Format)];

/// Those that most subcommands have.
pub(super) const USUAL_FORMATS: [(&str, Format); 3] =
    [("text", Format::Text), ("json", Format::Json), ("csv", Format::Csv)];

#[derive(Clone, Copy, ValueEnum)]
enum DecoderChoice {
    Auto,
    Own,
    Vendor,
}

impl Shared {
    pub(super) fn reader(&self) -> Reader {
        let mut reader = Reader::new().link_inputs(self.all).decoder(match self.decoder {
            DecoderChoice::Auto => Decoder::Auto,
            DecoderChoice::Own => Decoder::Own,
            DecoderChoice::Vendor => Decoder::Vendor,
        });
        reader = self.include_folders.iter().fold(reader, Reader::include_folder);
        reader =
            self.defsym.iter().fold(reader, |reader, (name, value)| reader.define(name, *value));
        reader = self.profiles.iter().map(|it| Input::argument(it)).fold(reader, Reader::profile);
        reader = self.arch.iter().copied().fold(reader, Reader::arch);
        reader = self.kind.iter().copied().fold(reader, Reader::kind);
        reader = self.kernel.iter().fold(reader, |reader, pattern| reader.kernel(pattern));
        match self.jobs.and_then(|count| NonZeroUsize::new(count as usize)) {
            Some(count) => reader.threads(count),
            None => reader,
        }
    }

    /// The kernels of some inputs, to be gone through once.
    pub(super) fn scan(&self, inputs: Vec<Input>) -> Scan {
        Scan::of_inputs(self.reader(), inputs, self.quote())
    }

    /// The source text that the results may quote.
    pub(super) fn quote(&self) -> Quote {
        const READ_HERE: [&str; 5] = ["text", "unified", "diff", "patch", "side-by-side"];
        let is_read_here =
            self.format.as_ref().is_none_or(|it| READ_HERE.contains(&&*it.to_lowercase()));
        self.quote_if(self.output.is_some() || !is_read_here)
    }

    /// The same for a result of which the subcommand knows whether it is made to be passed on.
    pub(super) fn quote_if(&self, is_passed_on: bool) -> Quote {
        match is_passed_on {
            _ if self.no_source => Quote::Nothing,
            true => Quote::Project(self.source_root.clone()),
            false => Quote::Anything,
        }
    }

    /// The format that `--format` names, or else the extension of `-o`, or else the default.
    pub(super) fn format<Choice: Copy>(&self, all: &Formats<Choice>) -> Result<Choice> {
        Ok(self.implied_format(all)?.unwrap_or(all[0].1))
    }

    /// The same without the default.
    pub(super) fn implied_format<Choice: Copy>(
        &self,
        all: &Formats<Choice>,
    ) -> Result<Option<Choice>> {
        let extension = self.output.as_deref().and_then(|path| path.extension()?.to_str());
        Ok(self.named_format(all)?.or_else(|| find(all, extension?)))
    }

    /// The format that `--format` names.
    pub(super) fn named_format<Choice: Copy>(
        &self,
        all: &Formats<Choice>,
    ) -> Result<Option<Choice>> {
        let Some(name) = &self.format else { return Ok(None) };
        let names = Vec::from_iter(all.iter().filter_map(|it| it.0.split(' ').next())).join(", ");
        find(all, name)
            .map(Some)
            .ok_or_else(|| anyhow!("--format {name} is not one of this command's: {names}"))
    }

    /// The number of threads to work on.
    pub(super) fn threads(&self) -> NonZeroUsize {
        let asked = self.jobs.and_then(|count| NonZeroUsize::new(count as usize));
        asked.or_else(|| std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
    }

    /// Text fills the columns of the terminal that it goes to.
    pub(super) fn layout(&self) -> Layout {
        let size = self.output_file().is_none().then(|| terminal_size_of(io::stdout())).flatten();
        Layout { paint: self.paint(), width: size.map(|(width, _)| usize::from(width.0)) }
    }

    /// The file that `-o` names, unless that is standard output.
    pub(super) fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    /// Whether to colour the results.
    pub(super) fn paint(&self) -> Paint {
        match self.output_file().is_none() {
            true => self.colour_on(&io::stdout()),
            false => Paint { colour: self.color == clap::ColorChoice::Always },
        }
    }

    /// Whether the results would go to a terminal.
    pub(super) fn writes_to_terminal(&self) -> bool {
        self.output_file().is_none() && io::stdout().is_terminal()
    }

    pub(super) fn colour_on(&self, stream: &impl RawStream) -> Paint {
        let colour = match self.color {
            clap::ColorChoice::Auto => AutoStream::choice(stream) != ColorChoice::Never,
            choice => choice == clap::ColorChoice::Always,
        };
        Paint { colour }
    }
}

fn find<Choice: Copy>(all: &Formats<Choice>, name: &str) -> Option<Choice> {
    all.iter().find(|it| it.0.split(' ').any(|own| own.eq_ignore_ascii_case(name))).map(|it| it.1)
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
    /// Files or folders with GPU code: binaries, libraries, wheels, caches, PTX, assembly, saved listings or profiles. Use - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
}

impl Inputs {
    pub(super) fn all(&self) -> Vec<Input> {
        self.paths.iter().map(|path| Input::argument(path)).collect()
    }
}
