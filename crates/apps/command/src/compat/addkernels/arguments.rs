//! The command line of `addkernels`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::diagnostics::Diagnostics;
use crate::embed::sources;

pub(super) const USAGE: &str = "\
Usage: addkernels [OPTION...] -source FILE...

Writes files as arrays in a C++ header. Option names ignore case.

  -s, -source FILE...   the files, up to the next option
  @LIST                 more files, one on each line of LIST
  -t, -target FILE      where the header goes [default: standard output]
  -l, -line-size N      bytes on each line [default: 16]
  -b, -buffer N         also end a line after every N bytes [default: 512]
  -g, -guard NAME       put an include guard around the header
  -n, -no-recurse       do not inline included files
  -m, -mark-includes    end each name with _INCLUDE
  -e, -extern           start each name with MIOPEN_KERNEL_
  -a, -asm ASM BIN      put the data in BIN, and assembly that takes it in in ASM
";

pub(super) struct Arguments {
    pub(super) sources: Vec<Input>,
    pub(super) target: Option<PathBuf>,
    pub(super) line_bytes: usize,
    pub(super) piece_bytes: usize,
    pub(super) guard: Option<String>,
    pub(super) inlines: bool,
    pub(super) prefix: &'static str,
    pub(super) suffix: &'static str,
    /// The paths of the assembly and of the data.
    pub(super) assembly: Option<(PathBuf, PathBuf)>,
}

pub(super) enum Input {
    File(PathBuf),
    List(PathBuf),
}

#[derive(Clone, Copy)]
enum Flag {
    Source,
    Target,
    LineSize,
    Buffer,
    Guard,
    NoRecurse,
    MarkIncludes,
    Extern,
    Asm,
}

fn flag(word: &OsString) -> Option<Flag> {
    Some(match word.to_ascii_lowercase().to_str()? {
        "-s" | "-source" => Flag::Source,
        "-t" | "-target" => Flag::Target,
        "-l" | "-line-size" => Flag::LineSize,
        "-b" | "-buffer" => Flag::Buffer,
        "-g" | "-guard" => Flag::Guard,
        "-n" | "-no-recurse" => Flag::NoRecurse,
        "-m" | "-mark-includes" => Flag::MarkIncludes,
        "-e" | "-extern" => Flag::Extern,
        "-a" | "-asm" => Flag::Asm,
        _ => return None,
    })
}

impl Arguments {
    /// The error is the cause of bad usage.
    pub(super) fn parse(words: &[OsString], diagnostics: &mut Diagnostics) -> Result<Self, String> {
        let mut parsed = Self {
            sources: Vec::new(),
            target: None,
            line_bytes: 16,
            piece_bytes: 512,
            guard: None,
            inlines: true,
            prefix: "",
            suffix: "",
            assembly: None,
        };
        let mut words = words.iter().peekable();
        while let Some(word) = words.next() {
            if let Some(list) = sources::list_named_by(Path::new(word)) {
                parsed.sources.push(Input::List(list));
                continue;
            }
            let name = word.display();
            let mut value = |what: &str| {
                words.next_if(|next| flag(next).is_none()).ok_or(format!("{name} needs {what}"))
            };
            let mut count = || {
                let text = value("a number")?.to_string_lossy();
                let count = text.trim().parse().map(NonZeroUsize::get);
                count.map_err(|_| format!("{name} needs a number above 0, not {text}"))
            };
            let mut is_repeated = false;
            match flag(word).ok_or(format!("unknown argument - {name}"))? {
                Flag::Source => {
                    let is_file = |next: &&OsString| !next.as_encoded_bytes().starts_with(b"-");
                    while let Some(file) = words.next_if(is_file) {
                        parsed.sources.push(Input::File(file.into()));
                    }
                }
                Flag::Target => {
                    is_repeated = parsed.target.replace(value("a path")?.into()).is_some()
                }
                Flag::LineSize => parsed.line_bytes = count()?,
                Flag::Buffer => parsed.piece_bytes = count()?,
                Flag::Guard => {
                    let guard = value("a name")?.to_string_lossy().into_owned();
                    parsed.guard = Some(guard).filter(|guard| !guard.is_empty());
                }
                Flag::NoRecurse => parsed.inlines = false,
                Flag::MarkIncludes => parsed.suffix = "_INCLUDE",
                Flag::Extern => parsed.prefix = "MIOPEN_KERNEL_",
                Flag::Asm => {
                    let paths = (value("two paths")?.into(), value("two paths")?.into());
                    is_repeated = parsed.assembly.replace(paths).is_some();
                }
            }
            if is_repeated {
                diagnostics.warning(&format!("{name} is given again; the last one counts"));
            }
        }
        Ok(parsed)
    }
}
