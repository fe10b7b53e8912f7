//! What is read from cubins, against what `ptxas -v` says as it makes them.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use isascope_model::Kernel;
use isascope_sass::Cubin;
use rayon::prelude::*;
use regex::Regex;

use super::Outcome;
use crate::tools::{self, Toolkit};

const CUDA12: &str = "50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a";
const CUDA13: &str = "75 80 86 87 88 89 90 90a 100 100a 103 107 110 120 121";

/// The values that a kernel keeps alive: their type, their registers, and how many.
const VALUES: [(&str, usize, usize); 5] =
    [("b16", 1, 44), ("b32", 1, 40), ("b64", 1, 24), ("b32", 4, 14), ("b32", 1, 2)];

/// Loads values and stores them in reverse, so that all are alive in between.
fn crowd((kind, lanes, count): (&str, usize, usize), between: &str) -> String {
    let vector = if lanes > 1 { format!(".v{lanes}") } else { String::new() };
    let value = |index: usize| {
        let names = Vec::from_iter((0..lanes).map(|lane| format!("%v{}", index * lanes + lane)));
        format!("{{{}}}", names.join(", "))
    };
    let access = format!("volatile.global{vector}.{kind}");
    let loads = (0..count).map(|at| format!("ld.{access} {}, [%p+{}];\n", value(at), 16 * at));
    let stores =
        (0..count).map(|at| format!("st.{access} [%p+{}], {};\n", 16 * at, value(count - 1 - at)));
    format!(
        ".reg .b64 %p; .reg .b32 %s; .reg .{kind} %v<{}>;\nld.param.u64 %p, [p];\n{}{between}\n{}ret;",
        count * lanes,
        String::from_iter(loads),
        String::from_iter(stores)
    )
}

/// Each kernel's name ends in its required and its most threads, or 0.
fn source() -> String {
    let mut text = ".version 7.8\n.target sm_50\n.address_size 64\n".to_owned();
    text += &format!(".visible .func callee(.param .u64 p) {{\n{}\n}}\n", crowd(VALUES[1], ""));
    let call = "{ .param .u64 q; st.param.u64 [q], %p; call callee, (q); }";
    for (index, values) in VALUES.into_iter().enumerate() {
        let shared = format!(
            ".shared .align 4 .b8 tile[{}]; ld.volatile.shared.b32 %s, [tile];\n\
             st.volatile.global.b32 [%p], %s; bar.sync {};",
            500 * index + 4,
            3 * index
        );
        for (name, bounds, between) in [
            ("plain_0_0", ".maxnreg 32", ""),
            ("calling_0_0", ".maxnreg 32", call),
            ("bounded_0_1024", ".maxntid 32, 8, 4 .minnctapersm 1", &shared),
            ("required_96_0", ".reqntid 32, 3", &shared),
        ] {
            let body = crowd(values, between);
            text +=
                &format!(".visible .entry k{index}{name}(.param .u64 p) {bounds} {{\n{body}\n}}\n");
        }
    }
    text
}

/// Spill bytes stored and loaded, barriers, shared bytes, and the required and the most threads.
type Facts = [Option<u64>; 6];

fn ours(kernel: &Kernel) -> Facts {
    let resources = kernel.resources;
    [
        resources.spill_store_bytes,
        resources.spill_load_bytes,
        kernel.barriers.map(u64::from),
        resources.shared_bytes.map(|bytes| bytes - kernel.reserved_shared_bytes),
        kernel.required_threads.map(u64::from),
        kernel.max_threads.map(u64::from),
    ]
}

fn theirs(log: &str, name: &str, patterns: &[Regex; 4]) -> Result<Facts> {
    let (_, rest) =
        log.split_once(&format!("properties for {name}\n")).context("it is not in the log")?;
    let lines = String::from_iter(rest.lines().take(2));
    let [stores, loads, barriers, shared] =
        patterns.each_ref().map(|pattern| pattern.captures(&lines)?[1].parse().ok());
    let mut bounds = name.rsplit('_').map(|number| number.parse().ok().filter(|&count| count > 0));
    let (most, required) = (bounds.next().flatten(), bounds.next().flatten());
    ensure!(stores.and(loads).and(barriers).is_some(), "cannot read {lines:?}");
    Ok([stores, loads, barriers, shared.or(Some(0)), required, most])
}

/// Each kernel's label, with our facts and the assembler's.
fn compile(
    toolkit: &Toolkit,
    flags: &str,
    patterns: &[Regex; 4],
) -> Result<Vec<(String, Facts, Facts)>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("k.ptx"), source())?;
    let mut ptxas = Command::new(toolkit.path("ptxas"));
    ptxas.args(flags.split(' ')).args(["-v", "k.ptx", "-o", "k.cubin"]).current_dir(&folder);
    let output = ptxas.output()?;
    let log = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{ptxas:?} failed: {log}");
    let mut in_callee =
        log.split("properties for callee").skip(1).filter_map(|rest| rest.lines().nth(1));
    let spills = |line: &str| patterns[0].captures(line).is_some_and(|bytes| &bytes[1] != "0");
    ensure!(in_callee.any(spills), "no callee spills with {flags}");
    let cubin = Cubin::parse(&fs::read(folder.path().join("k.cubin"))?)?;
    let compare = |kernel: Kernel| {
        let label = format!("{} {flags} (ABI {})", kernel.name, cubin.abi_version);
        let theirs = theirs(&log, &kernel.name, patterns).context(label.clone())?;
        Ok((label, ours(&kernel), theirs))
    };
    let kernels = cubin.functions.iter().filter(|function| function.is_entry());
    kernels.map(|function| compare(function.kernel.clone())).collect()
}

pub(super) fn check() -> Result<Outcome> {
    let patterns = ["bytes spill stores", "bytes spill loads", "barriers", "bytes smem"]
        .map(|what| Regex::new(&format!("([0-9]+) {what}")).expect("the patterns are valid"));
    let mut builds = Vec::new();
    for (toolkit, numbers) in [(tools::cuda12_ptxas()?, CUDA12), (tools::cuda13()?, CUDA13)] {
        builds.extend(numbers.split(' ').map(|sm| (toolkit.clone(), format!("-arch=sm_{sm}"))));
        // Before linking, shared memory is without the driver's part.
        builds.push((toolkit, "-arch=sm_90 -c -maxrregcount=32".to_owned()));
    }
    let compiled = builds.par_iter().map(|(toolkit, flags)| compile(toolkit, flags, &patterns));
    let kernels = compiled.collect::<Result<Vec<_>>>()?.concat();
    let spilling = kernels.iter().filter(|(_, _, theirs)| theirs[0] > Some(0)).count();
    ensure!(spilling > 0, "no kernel spills");
    let differing = kernels.iter().filter(|(_, ours, theirs)| ours != theirs);
    Ok(Outcome {
        compared: format!(
            "{} kernels in {} cubins, of which {spilling} spill, against ptxas -v",
            kernels.len(),
            builds.len()
        ),
        differences: Vec::from_iter(
            differing.map(|(label, ours, theirs)| format!("{label}: {ours:?} against {theirs:?}")),
        ),
    })
}
