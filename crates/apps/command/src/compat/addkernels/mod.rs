//! `addkernels`: MIOpen's tool that writes kernel sources as C++ arrays.

mod arguments;
mod render;
mod syntax;

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use isascope_containers::Bytes;
use isascope_embed::include::{self, Cause, Inliner, OPTIONAL_MARKER};
use isascope_embed::symbol::{self, Symbols};
use isascope_library::files::staged::{self, IfUnchanged, Staged};
use isascope_render::{Paint, Tone};

use self::arguments::{Arguments, USAGE};
use self::syntax::Language;
use crate::compat::script::EXIT_FAILURE;
use crate::diagnostics::{Diagnostics, EXIT_ERROR};
use crate::embed::sources;

const PLAIN: Paint = Paint { colour: false };

pub(super) fn run(words: &[OsString]) -> u8 {
    if words.is_empty() {
        let _ = io::stdout().write_all(USAGE.as_bytes());
        return EXIT_ERROR;
    }
    let mut diagnostics = Diagnostics::new(PLAIN);
    let arguments = match Arguments::parse(words, &mut diagnostics) {
        Ok(arguments) => arguments,
        Err(cause) => return bad_usage(&cause),
    };
    let result = match sources::paths(&arguments.sources) {
        Ok((paths, _)) if paths.is_empty() => return bad_usage("no source is given"),
        found => found.and_then(|(paths, lists)| write_all(&arguments, &paths, &lists)),
    };
    if let Some(error) = result.as_ref().err().and_then(|error| error.downcast_ref()) {
        print_trace(error);
        return EXIT_FAILURE;
    }
    if diagnostics.finish(result) == 0 { 0 } else { EXIT_FAILURE }
}

fn bad_usage(cause: &str) -> u8 {
    print_lines(io::stdout(), [format!("Wrong usage: {cause}"), String::new()]);
    let _ = io::stdout().write_all(USAGE.as_bytes());
    EXIT_FAILURE
}

fn print_trace(error: &include::Error) {
    let cause = match &error.cause {
        Cause::NotFound(name) => format!(
            "Include file not found (if it is optional put {OPTIONAL_MARKER} on line before it): <{}>",
            name.display()
        ),
        cause => format!("error: {cause}"),
    };
    let trace = error.included_from.iter().map(|place| format!("    from {place}"));
    print_lines(io::stderr(), [cause, format!("    {}", error.place)].into_iter().chain(trace));
}

/// Prints lines that quote names from files, which must not act on a terminal.
fn print_lines(mut stream: impl Write, lines: impl IntoIterator<Item = String>) {
    let mut text = Vec::new();
    for line in lines {
        PLAIN.text(&mut text, Tone::Plain, &line);
        text.push(b'\n');
    }
    let _ = stream.write_all(&text);
}

/// The variable of each source. What an identifier cannot hold becomes `_`, as in CMake's
/// `MAKE_C_IDENTIFIER`; compilers take `$` and other alphabets, so those stay.
fn variables(arguments: &Arguments, paths: &[PathBuf]) -> Result<Vec<String>> {
    let labels = Vec::from_iter(paths.iter().map(|path| path.to_string_lossy()));
    let mut symbols = Symbols::default();
    symbols.claim("NULL".to_owned(), "<cstddef>")?;
    if let Some(guard) = &arguments.guard {
        symbols.claim(guard.clone(), "the guard")?;
    }
    let variables = paths.iter().zip(&labels).map(|(path, label)| {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_ascii_uppercase();
        let name = format!("{}{stem}{}", arguments.prefix, arguments.suffix);
        let name = symbol::word(&name, |character| character.is_alphanumeric() || character == '$');
        let name = symbols.claim(name, label)?;
        symbols.claim(format!("{name}_SIZE"), label)?;
        Ok(name)
    });
    variables.collect()
}

fn write_all(arguments: &Arguments, paths: &[PathBuf], lists: &[PathBuf]) -> Result<()> {
    let (variables, mut inliners) = (variables(arguments, paths)?, HashMap::new());
    let mut read = |path: &Path| -> Result<Bytes> {
        let bytes = Bytes::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let Some(language) = Language::of(path, arguments.inlines) else { return Ok(bytes) };
        let inliner = inliners.entry(language).or_insert_with(|| Inliner::new(language));
        Ok(inliner.expand(path, &bytes)?.map_or(bytes, Bytes::from))
    };
    let sources = paths.iter().zip(&variables).map(|(path, name)| Ok((name.as_str(), read(path)?)));
    let outputs = match &arguments.assembly {
        Some((assembly, data)) => stage_assembly(arguments, assembly, data, sources)?,
        None => vec![stage_header(arguments, sources)?],
    };
    let included = inliners.values().flat_map(Inliner::included);
    staged::commit(outputs, paths.iter().chain(lists).chain(included).map(PathBuf::as_path))
}

/// A build that has the original's rules expects fresh times, so an output is always replaced.
fn open(path: Option<&Path>) -> Result<Staged> {
    Staged::open(path, IfUnchanged::Replace)
}

fn stage_header<'a>(
    arguments: &Arguments,
    mut sources: impl Iterator<Item = Result<(&'a str, Bytes)>>,
) -> Result<Staged> {
    let mut header = open(arguments.target.as_deref())?;
    // A failure must leave standard output empty, so there every source is read beforehand.
    let read_ahead = if header.is_direct() { sources.by_ref().collect() } else { Ok(Vec::new()) }?;
    let mut speller = render::speller();
    render::start_header(&mut header, arguments)?;
    for source in read_ahead.into_iter().map(Ok).chain(sources) {
        let (name, data) = source?;
        render::definition(&mut header, &mut speller, arguments, name, &data)?;
    }
    render::end_header(&mut header, arguments)?;
    Ok(header)
}

fn stage_assembly<'a>(
    arguments: &Arguments,
    assembly_path: &Path,
    data_path: &Path,
    sources: impl Iterator<Item = Result<(&'a str, Bytes)>>,
) -> Result<Vec<Staged>> {
    let (mut assembly, mut blob) = (open(Some(assembly_path))?, open(Some(data_path))?);
    let mut arrays = Vec::new();
    for source in sources {
        let (name, data) = source?;
        blob.write_all(&data)?;
        blob.write_all(&[0])?;
        arrays.push((name, data.len()));
    }
    blob.flush()?;
    render::assembly(&mut assembly, &arrays, data_path)?;
    assembly.flush()?;

    let mut header = open(arguments.target.as_deref())?;
    render::start_header(&mut header, arguments)?;
    render::declarations(&mut header, &arrays)?;
    render::end_header(&mut header, arguments)?;
    Ok(vec![blob, assembly, header])
}
