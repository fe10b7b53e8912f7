//! Holds the PTX parser against a plain reading of the same text, so that no statement is lost.
//!
//! The plain reading removes comments and cuts the text at every `;`. It knows nothing of
//! functions or operands, and relies on the way that compilers lay out their lines.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use isascope_containers::{CodeObject, Walk};
use isascope_model::{Class, Kind};
use isascope_ptx::Module;
use rayon::prelude::*;
use regex::bytes::Regex;

use crate::corpus::{Inputs, Package};
use crate::kernels;

#[derive(clap::Args, Default)]
pub struct Options {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Add our own Triton kernels
    #[arg(long)]
    pub triton_kernels: bool,
}

/// Modules, functions, instructions, and instructions whose opcode we do not know.
type Counts = [usize; 4];

impl Options {
    pub fn run(self) -> Result<()> {
        let mut files = self.inputs.paths(Package::libraries)?;
        files.extend(self.triton_kernels.then(kernels::triton).transpose()?);
        println!("| File | Modules | Functions | Instructions, all equal | Unknown opcodes |");
        println!("|---|--:|--:|--:|--:|");
        let mut instructions = 0;
        for file in &files {
            let counts = check_file(file)?;
            let name = file.file_name().unwrap_or_default().display();
            println!("| {name} | {} |", counts.map(|count| count.to_string()).join(" | "));
            instructions += counts[2];
        }
        ensure!(instructions > 0, "the files hold no PTX");
        Ok(())
    }
}

fn check_file(file: &Path) -> Result<Counts> {
    // What is among a library's data may belong to one of NVIDIA's.
    let is_wanted = |object: &CodeObject| object.kind == Kind::Ptx && !object.is_embedded();
    let objects = Walk::path(file).filter(|object| object.as_ref().map_or(true, is_wanted));
    let counts = objects.par_bridge().map(|object| {
        let object = object?;
        check(&object.unpack()?).with_context(|| object.origin.to_string())
    });
    counts.try_reduce(Counts::default, |a, b| Ok(std::array::from_fn(|at| a[at] + b[at])))
}

fn check(text: &[u8]) -> Result<Counts> {
    let module = Module::open(text)?;
    let theirs = plain_reading(text);
    let (mut count, mut unknown, functions) = (0, 0, module.definitions().count());
    for index in 0..functions {
        let listing = module.listing(text, index)?;
        for instruction in listing.instructions() {
            let (ours, line) = (listing.text(instruction), listing.line(instruction));
            let wanted = theirs.get(count);
            ensure!(wanted == Some(&ours.replace(' ', "")), "line {line:?}: {ours} for {wanted:?}");
            let is_branch = ours.split(' ').any(|word| word.split('.').next() == Some("bra"));
            ensure!(is_branch == instruction.target.is_some(), "line {line:?}: no target");
            count += 1;
        }
        let effects = module.effects(text, index)?;
        ensure!(effects.iter().len() == listing.instructions().len(), "effects are missing");
        unknown += effects.iter().filter(|each| each.operation.class == Class::Unknown).count();
    }
    ensure!(count == theirs.len(), "{:?} and all after it are lost", theirs.get(count));
    Ok([1, functions, count, unknown])
}

/// The instructions, without any white space.
fn plain_reading(text: &[u8]) -> Vec<String> {
    static IGNORED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)(\.(loc|file|section)[ \t]|//)[^\n]*|/\*(?s:.*?)\*/")
            .expect("the pattern is valid")
    });
    static LEAD: LazyLock<Regex> = LazyLock::new(|| {
        let header = r"(?s:.*?\.(entry|func)[^{]*\{)?";
        Regex::new(&format!(r"(?-u)^{header}([ \t\r\n{{}}]|[A-Za-z0-9_$]+ *:[ \t\r\n])*"))
            .expect("the pattern is valid")
    });
    let text = IGNORED.replace_all(text, b" ");
    let pieces = text.split(|&byte| byte == b';');
    pieces
        .map(|piece| &piece[LEAD.find(piece).map_or(0, |lead| lead.end())..])
        .filter(|piece| matches!(piece.first(), Some(b'@' | b'a'..=b'z')))
        .map(|piece| String::from_utf8_lossy(piece).split_ascii_whitespace().collect())
        .collect()
}
