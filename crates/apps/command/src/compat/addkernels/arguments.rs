//! The command line of `addkernels`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::diagnostics::Diagnostics;
use crate::embed::sources::Argument;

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

#[derive(Default)]
pub(super) struct Arguments {
    pub(super) sources: Vec<Argument>,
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

/// The options. Each may also be cut to its first letter.
const FLAGS: [&str; 9] = [
    "-source",
    "-target",
    "-line-size",
    "-buffer",
    "-guard",
    "-no-recurse",
    "-mark-includes",
    "-extern",
    "-asm",
];

fn flag(word: &OsString) -> Option<&'static str> {
    FLAGS
        .into_iter()
        .find(|flag| word.eq_ignore_ascii_case(flag) || word.eq_ignore_ascii_case(&flag[..2]))
}

impl Arguments {
    /// The error is the cause of bad usage.
    pub(super) fn parse(words: &[OsString], diagnostics: &mut Diagnostics) -> Result<Self, String> {
        let mut parsed =
            Self { line_bytes: 16, piece_bytes: 512, inlines: true, ..Self::default() };
        let mut words = words.iter().peekable();
        while let Some(word) = words.next() {
            if let list @ Argument::List(_) = Argument::new(Path::new(word)) {
                parsed.sources.push(list);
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
            match flag(word).unwrap_or_default() {
                "-source" => {
                    let is_file = |next: &&OsString| !next.as_encoded_bytes().starts_with(b"-");
                    while let Some(file) = words.next_if(is_file) {
                        parsed.sources.push(Argument::File(file.into()));
                    }
                }
                "-target" => is_repeated = parsed.target.replace(value("a path")?.into()).is_some(),
                "-line-size" => parsed.line_bytes = count()?,
                "-buffer" => parsed.piece_bytes = count()?,
                "-guard" => {
                    let guard = value("a name")?.to_string_lossy().into_owned();
                    parsed.guard = Some(guard).filter(|guard| !guard.is_empty());
                }
                "-no-recurse" => parsed.inlines = false,
                "-mark-includes" => parsed.suffix = "_INCLUDE",
                "-extern" => parsed.prefix = "MIOPEN_KERNEL_",
                "-asm" => {
                    let paths = (value("two paths")?.into(), value("two paths")?.into());
                    is_repeated = parsed.assembly.replace(paths).is_some();
                }
                _ => return Err(format!("unknown argument - {name}")),
            }
            if is_repeated {
                diagnostics.warning(&format!("{name} is given again; the last one counts"));
            }
        }
        Ok(parsed)
    }
}
