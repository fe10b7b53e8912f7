//! `isascope extract`: the code objects as files.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};
use isascope_library::files::draft::Draft;
use isascope_library::module::{Module, Unpack};
use isascope_model::Kind;
use isascope_render::Format;
use isascope_results::saved_file::SavedFile;
use isascope_results::words::printable;

use super::diagnostics::Diagnostics;
use super::output::Output;
use super::shared::{Inputs, Shared, USUAL_FORMATS};

/// Leaves room for the number, the architecture and the kind in a name of 255 bytes.
const MAX_STEM_LEN: usize = 160;

const EXAMPLES: &str = "\
Formats: text, json, csv

Examples:
  isascope extract libkernels.so -o cubins         every code object, unpacked
  isascope extract pkg.whl --kind ptx -o sources   only the PTX";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Replace files that exist and have other content
    #[arg(short, long)]
    force: bool,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let Some(folder) = shared.output_file() else {
            bail!("extract needs a folder to write to: -o DIR")
        };
        // The extension of a folder says nothing about the report.
        let format = shared.named_format(&USUAL_FORMATS)?.unwrap_or(Format::Text);
        let mut report = Vec::new();
        let (mut namer, reader) = (Namer::default(), shared.reader().logged(diagnostics));
        for module in reader.modules(self.inputs.all(), Unpack::Everything, |module| module) {
            let Ok(module) = module.inspect_err(|error| diagnostics.unreadable(error)) else {
                continue;
            };
            let (kind, origin) = (module.object.kind, &module.object.origin);
            // A saved listing is text about code, and what an earlier run wrote is not new.
            if kind == Kind::Sass
                || module.object.listing().is_some()
                || self.is_own_output(origin.file(), folder)
            {
                continue;
            }
            let path = folder.join(namer.name(&module));
            let name = path.display();
            let has_other = fs::read(&path).is_ok_and(|present| present != *module.image);
            if has_other && !self.force {
                let help = "use --force to replace it, or choose another folder";
                diagnostics.error(
                    &format!("{name} exists and has other content"),
                    None,
                    Some(help),
                );
            } else if has_other && self.may_be_input(&path) {
                let message = format!("cannot write {name}: it is also an input");
                diagnostics.error(&message, None, Some("choose another folder"));
            } else {
                save(&path, &module.image).with_context(|| format!("cannot write {name}"))?;
                report.push(SavedFile::new(&path, kind, module.arch, module.image.len(), origin));
            }
        }
        if namer.counts.is_empty() {
            diagnostics.nothing_found(&reader.filter, "code object");
        }
        // The report comes last, so that a closed pipe cannot stop the work halfway.
        Output::stdout().document(shared, format, diagnostics, |out, _| {
            out.begin("files", Some(&SavedFile::table(&[])))?;
            match format {
                Format::Json => report.iter().try_for_each(|file| out.write_item(file)),
                Format::Csv => out.write_table(&SavedFile::table(&report)),
                _ => report
                    .iter()
                    .try_for_each(|it| out.write(format!("{}\n", printable(&it.path)).as_bytes())),
            }
        })
    }

    /// Whether this run reads a file, or is yet to.
    fn may_be_input(&self, path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else { return false };
        let mut inputs = self.inputs.paths.iter().filter_map(|input| input.canonicalize().ok());
        inputs.any(|input| input == real || Some(&*input) == real.parent())
    }

    /// Whether a file was found in the output folder while walking a folder above that.
    fn is_own_output(&self, file: &Path, folder: &Path) -> bool {
        let Ok(folder) = folder.canonicalize() else { return false };
        let is_folder = |path: &Path| path.canonicalize().is_ok_and(|path| path == folder);
        file.parent().is_some_and(is_folder)
            && !self.inputs.paths.iter().any(|input| input == file || is_folder(input))
    }
}

fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let mut draft = Draft::new(path.to_owned())?;
    draft.file.write_all(bytes)?;
    Ok(draft.complete()?.put_in_place()?)
}

/// Makes names like `cuobjdump`'s, `STEM.NUMBER.ARCH.KIND`, that never collide within a run.
#[derive(Default)]
struct Namer {
    /// By the stem in lower case, because some file systems ignore case.
    counts: HashMap<(String, Kind), u32>,
}

impl Namer {
    fn name(&mut self, module: &Module) -> String {
        let kind = module.object.kind;
        let stem = safe_stem(&module.object.origin.file_name());
        let count = self.counts.entry((stem.to_lowercase(), kind)).or_default();
        *count += 1;
        let arch = module.arch.map_or_else(|| "unknown".to_owned(), |arch| arch.to_string());
        // Windows allows no colon in a name.
        let arch = arch.replace(':', "_");
        let extension = if kind == Kind::Assembly { "s" } else { kind.name() };
        format!("{stem}.{count}.{arch}.{extension}")
    }
}

/// A member's name comes from the input, so only harmless characters of it are kept.
fn safe_stem(file_name: &str) -> String {
    let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
    let harmless = |c: char| if c.is_ascii_alphanumeric() || "._-".contains(c) { c } else { '_' };
    let stem: String = stem.chars().map(harmless).take(MAX_STEM_LEN).collect();
    match stem.trim_matches(['.', '-', '_']) {
        "" => "code".to_owned(),
        stem => stem.to_owned(),
    }
}
