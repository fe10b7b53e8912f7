//! `gpuPTXParser ISA_DIR FILE [--v] [--histogram]`: gpuPTXModel's encoding of PTX.
//!
//! Models were trained on the original's files, so its reading of PTX by lines and words is kept,
//! with all that it misses. The real parser steps in only where the original crashes.

mod encode;
mod operands;
mod trace;
mod vocabulary;
mod window;
mod words;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Parser;
use isascope_library::files::staged::write_file;
use isascope_library::input;
use isascope_ptx::Module;
use isascope_render::stats::{self, Chart};
use isascope_results::words::{counted, grouped};

use self::encode::Kernel;
use self::trace::python_string;
use self::vocabulary::{List, Vocabulary};
use crate::diagnostics::Diagnostics;
use crate::output::Output;

/// Encodes the instructions of a PTX file as gpuPTXModel's gpuPTXParser.py does
#[derive(Parser)]
#[command(name = "gpuPTXParser")]
pub(super) struct Arguments {
    /// The folder with ptx_isa.txt, ptx_state_spaces.txt and ptx_instruction_types.txt
    isa_files_path: PathBuf,
    /// The PTX file
    benchmark_source_file: PathBuf,
    /// Trace every line
    #[arg(long)]
    v: bool,
    /// Also draw instructions_count_histogram.pdf
    #[arg(long)]
    histogram: bool,
}

pub(super) fn run(arguments: Arguments, diagnostics: &mut Diagnostics) -> Result<()> {
    // As in the original, what was printed before a failure stays.
    let mut output = Output::stdout();
    let result = arguments.run(&mut output, diagnostics);
    result.and(output.finish())
}

impl Arguments {
    fn run(&self, output: &mut Output, diagnostics: &mut Diagnostics) -> Result<()> {
        let path = &self.benchmark_source_file;
        output.write_all(self.as_dict().as_bytes())?;
        let vocabulary = self.read_vocabulary(output)?;
        if self.v {
            output.write_all(
                b"\n\n================== BEGINNING PTX PARSING ==================\n\n",
            )?;
        }
        let text = input::text(path)?;
        let module = Module::open(&text);
        let trace = self.v.then_some(&mut *output);
        let kernels = encode::kernels(&text, module.as_ref().ok(), &vocabulary, trace)?;
        ensure!(!kernels.is_empty(), "{} has no kernel in it", path.display());
        let module = module.as_ref().map_err(Clone::clone);
        match module.and_then(|module| left_out(&text, module, &kernels)) {
            Ok(None) => {}
            Ok(Some(warning)) => diagnostics.warning(&warning),
            Err(error) => diagnostics.warning(&format!(
                "cannot tell which instructions the encoding leaves out: {}, {error}",
                path.display()
            )),
        }
        output.write_all(&summary(&kernels, &vocabulary.opcodes))?;
        self.write_files(&kernels, &vocabulary.opcodes)?;
        Ok(output
            .write_all(b"\n========================== THE END ==========================\n\n")?)
    }

    fn as_dict(&self) -> String {
        let string = |path: &Path| python_string(&path.to_string_lossy());
        let flag = |is_set| if is_set { "True" } else { "False" };
        format!(
            "{{'isa_files_path': {}, 'benchmark_source_file': {}, 'v': {}, 'histogram': {}}}\n",
            string(&self.isa_files_path),
            string(&self.benchmark_source_file),
            flag(self.v),
            flag(self.histogram)
        )
    }

    fn read_vocabulary(&self, output: &mut Output) -> Result<Vocabulary> {
        let mut read = |file: &str, before: &str, after: &str| -> Result<List> {
            let list = List::new(&input::text(&self.isa_files_path.join(file))?);
            output
                .write_all(format!("{before} has {} {after}\n", list.entries.len()).as_bytes())?;
            Ok(list)
        };
        let banner = "\n\n======================= ARCHITECTURE =======================\n\nISA";
        Ok(Vocabulary {
            opcodes: read("ptx_isa.txt", banner, "instructions")?,
            spaces: read("ptx_state_spaces.txt", "state_spaces", "spaces")?,
            types: read("ptx_instruction_types.txt", "inst_types", "types")?,
        })
    }

    fn write_files(&self, kernels: &[Kernel<'_>], opcodes: &List) -> Result<()> {
        let inputs = [self.benchmark_source_file.clone()];
        let write = |name: &str, content: &[u8]| write_file(Path::new(name), &inputs, content);
        let mut occurrences = Vec::new();
        for kernel in kernels {
            let counts = String::from_iter(kernel.counts.iter().map(|count| format!(",{count}")));
            occurrences.extend([kernel.name, counts.as_bytes(), b"\n"].concat());
        }
        write("outputOccurrences_per_kernel.csv", &occurrences)?;
        for (index, kernel) in kernels.iter().enumerate() {
            write(&format!("outputSequenceReadable_kernel_{index}.csv"), &kernel.readable)?;
            write(&format!("outputSequence_kernel_depend_{index}.csv"), &kernel.coded)?;
        }
        if self.histogram {
            let charts = kernels.iter().enumerate().map(|(index, kernel)| Chart {
                title: format!("Kernel {index}"),
                subtitle: String::from_utf8_lossy(kernel.name).into_owned(),
                bars: kernel.used(opcodes).collect(),
            });
            let rows = if kernels.len() > 4 { 2 } else { 1 };
            let page = stats::on_one_page(&Vec::from_iter(charts), rows);
            write("instructions_count_histogram.pdf", &isascope_drawing::pdf(&[page]))?;
        }
        Ok(())
    }
}

fn summary(kernels: &[Kernel<'_>], opcodes: &List) -> Vec<u8> {
    let mut text = format!(
        "\n===================== KERNEL(S) SUMMARY ====================\n\n\
         Source file has {} kernels, with a total of {} instructions\n\n",
        kernels.len(),
        kernels.iter().map(|kernel| kernel.starts.len()).sum::<usize>()
    );
    for (index, kernel) in kernels.iter().enumerate() {
        let (name, count) = (String::from_utf8_lossy(kernel.name), kernel.starts.len());
        let _ = writeln!(text, "Kernel {index} ({name}) --- ({count} instructions):");
        text.extend(kernel.used(opcodes).map(|(opcode, count)| format!("\t{opcode}: {count}\n")));
    }
    text.into_bytes()
}

/// A warning about the instructions that the real parser finds and the encoding does not have.
fn left_out(
    text: &[u8],
    module: &Module,
    kernels: &[Kernel<'_>],
) -> Result<Option<String>, isascope_ptx::Error> {
    const MOST_NAMED: usize = 6;
    let encoded = kernels.iter().flat_map(|kernel| &kernel.starts).copied();
    let mut missed = BTreeMap::<&[u8], u64>::new();
    let total = module.visit_instructions(text, encoded, |mnemonic| {
        let opcode = mnemonic.split(|&byte| byte == b'.').next().unwrap_or(mnemonic);
        *missed.entry(opcode.trim_ascii()).or_default() += 1;
    })?;
    let count: u64 = missed.values().sum();
    let mut missed = Vec::from_iter(missed);
    missed.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let named = missed
        .iter()
        .take(MOST_NAMED)
        .map(|(opcode, count)| format!("{} {}", opcode.escape_ascii(), grouped(*count)));
    let rest = (missed.len() > MOST_NAMED).then(|| "…".to_owned());
    Ok((count > 0).then(|| {
        format!(
            "this encoding leaves out {} of {} ({}); `isascope stats` counts them all",
            grouped(count),
            counted(total, "instruction"),
            Vec::from_iter(named.chain(rest)).join(", ")
        )
    }))
}
