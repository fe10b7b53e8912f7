//! The commands in the manual and the help run, and print what is shown. Its links resolve.
//!
//! A `console` block is a transcript. Spaces do not count in it, `…` stands for any text, and a
//! command that fails is followed by `$ echo $?`. Of other blocks, only the commands are run.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use crate::build::{elf, wheel};
use crate::made_up::{reduce_cubin, reduce_launch, report_of, saxpy_trace};
use crate::markdown::{Page, pages};
use crate::support::{
    Outcome, PROGRAM, Run, Scratch, assert_contains, bytes, isascope, sample, squeezed,
};

/// A fresh folder with nothing but a copy of the samples.
fn with_samples() -> Scratch {
    let scratch = Scratch::new();
    let copy = Run::new("/bin/cp", "-R").arg(sample("")).arg(scratch.path("samples"));
    copy.stdout();
    scratch
}

/// The same with small files under the names that other examples use.
fn stage() -> Scratch {
    let read = |name: &str| fs::read(sample(name)).unwrap();
    let ptx = ".version 8.0\n.target sm_90\n.address_size 64\n\
               .visible .entry gemm_v1() { ret; }\n.visible .entry gemm_v2() { bar.sync 0; ret; }\n\0";
    let library = |fatbin| elf(&[(".nv_fatbin", &read(fatbin)), (".rodata", ptx.as_bytes())]);
    let (old, new) = (library("reduce.fatbin"), library("spill.fatbin"));
    let assembly = String::from_utf8(read("scale.s")).unwrap().replace("scale", "gemm");
    let report = |waiting| report_of(&reduce_cubin(), &vec![reduce_launch(waiting); 13]);
    let files: [(&str, Vec<u8>); 24] = [
        ("libkernels.so lib.so new.so libbitsandbytes_cuda132.so", new.clone()),
        ("pkg.whl new.whl", wheel(&[("lib.so", &new)])),
        ("old.whl", wheel(&[("lib.so", &old)])),
        ("old.so", old),
        ("librocrand.so", elf(&[(".hip_fatbin", &read("saxpy.hipfb"))])),
        ("k.cubin b.cubin new.cubin build/k.cubin corpus/k.cubin", read("filters.cubin")),
        ("old.cubin .triton/cache/A/k.cubin", bytes("lines/wave.cubin")),
        ("k.hsaco", bytes("amd/acc.gfx942.hsaco")),
        ("conv.s", assembly.replace("gfx90a", "gfx906").into()),
        ("k.s gemm.s", assembly.into()),
        ("copy.s old.s new.s", bytes("../compat/kgraph/asm-literal-crlf/in/copy.s")),
        ("kernel.ptx a.ptx twice.ptx", bytes("lines/wave.ptx")),
        ("ramp.fatbin", bytes("plain.fatbin")),
        ("run.log rocroller.log", read("passes.log")),
        ("report.ncu-rep old.ncu-rep", report(600)),
        ("new.ncu-rep", report(100)),
        ("trace.csv", saxpy_trace().into()),
        ("saxpy.hsaco", read("saxpy.hipfb")),
        ("reduce.cubin", reduce_cubin()),
        ("gemm.s.live", read("gemm.s.live")),
        ("a.cl", b"#include \"types.h\"\n".into()),
        ("types.h include/other.h", b"typedef float real;\n".into()),
        ("sources.rsp", b"a.cl\n".into()),
        ("limits.toml", b"[[rule]]\nmax-registers = 64\n".into()),
    ];
    let scratch = with_samples();
    for (names, content) in files {
        names.split(' ').for_each(|name| drop(scratch.write(name, &content)));
    }
    for folder in [".local/share/bash-completion/completions", ".config/fish/completions"] {
        fs::create_dir_all(scratch.path(folder)).unwrap();
    }
    scratch
}

fn shell(line: &str, scratch: &Scratch) -> Run {
    let programs = format!("{}:/usr/bin:/bin", Path::new(PROGRAM).parent().unwrap().display());
    let mut run = Run::new("/bin/sh", "-c").arg(line).within(scratch.root()).with_tools(programs);
    run.command.env("HOME", scratch.root()).env("GITHUB_STEP_SUMMARY", scratch.path("summary"));
    run
}

/// Runs a command whose output is not shown. A server is stopped once it has given its address.
fn run(line: &str, scratch: &Scratch) -> Outcome {
    let mut run = shell(&format!("exec {line}"), scratch);
    if !line.contains("--serve") && !line.contains("--watch") {
        return run.finish();
    }
    let (mut server, mut stdout) =
        (run.command.stdout(Stdio::piped()).spawn().unwrap(), String::new());
    BufReader::new(server.stdout.take().unwrap()).read_line(&mut stdout).unwrap();
    server.kill().and_then(|()| server.wait()).unwrap();
    assert_contains(&stdout, &["http://127.0.0.1:"]);
    Outcome { status: 0, stdout, stderr: String::new() }
}

/// The made-up files of the examples need not pass a check.
fn assert_runs(line: &str, scratch: &Scratch) {
    let Outcome { status, stdout, stderr } = run(line, scratch);
    let may_fail = line.starts_with("isascope check") && !line.contains("samples/");
    assert!(status <= may_fail.into(), "{line}\n{stdout}{stderr}");
}

/// Whether all of `printed` is as `shown`, in that order.
fn is_as_shown(printed: &str, shown: &str) -> bool {
    let (printed, parts) = (squeezed(printed), Vec::from_iter(shown.split('…').map(squeezed)));
    let [first, middle @ .., last] = &parts[..] else { return printed == parts[0] };
    let rest = printed.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.iter().fold(rest, |rest, part| Some(rest?.split_once(part)?.1)).is_some()
}

fn assert_transcript(block: &str, scratch: &Scratch) {
    let (text, mut status) = (format!("\n{block}"), 0);
    assert!(block.starts_with("$ "), "a transcript starts with a command:\n{block}");
    for step in text.split("\n$ ").skip(1) {
        let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
        assert!(status == 0 || line == "echo $?", "a command ended with {status}:\n{block}");
        let outcome = shell(&format!("exec 2>&1; (exit {status}); {line}"), scratch).finish();
        assert!(is_as_shown(&outcome.stdout, shown), "$ {step}\nIt printed:\n{}", outcome.stdout);
        status = outcome.status;
    }
    assert_eq!(status, 0, "{block}");
}

/// Goes through a page from the top. Returns how many of its blocks had commands.
fn follow(page: &Page, scratch: &Scratch) -> usize {
    let has_commands = |(language, block): &&(String, String)| {
        if language == "console" {
            assert_transcript(block, scratch);
            return true;
        }
        let lines = block.lines().map(|it| it.trim_start_matches("  - run: "));
        let commands = Vec::from_iter(lines.filter(|it| it.starts_with("isascope ")));
        commands.iter().for_each(|line| assert_runs(line, scratch));
        !commands.is_empty()
    };
    page.blocks.iter().filter(has_commands).count()
}

#[test]
fn a_transcript_is_matched_whole_and_in_order() {
    let printed = "one  two\nthree";
    for shown in ["one two three", "one …", "… three", "… two …", "…"] {
        assert!(is_as_shown(printed, shown), "{shown}");
    }
    for shown in ["", "one two", "two …", "… two", "… three … one …", "one two … two three"]
    {
        assert!(!is_as_shown(printed, shown), "{shown}");
    }
}

#[test]
fn each_page_of_the_guide_works_with_only_the_samples() {
    for page in pages("docs/guide") {
        // Python's tests run the others.
        let blocks = page.blocks.iter().filter(|it| it.0 != "python").count();
        assert_eq!(follow(&page, &with_samples()), blocks, "{}", page.path.display());
    }
}

#[test]
fn the_guide_is_short() {
    assert!(pages("docs/guide").iter().map(Page::words).sum::<usize>() < 6000);
    assert!(Page::read(sample("../docs/guide/scripts.md")).words() < 600);
}

#[test]
fn the_commands_of_the_other_pages_run() {
    let (others, scratch) = (["", "docs", "docs/reference", "docs/internals"], stage());
    let blocks: usize = others.into_iter().flat_map(pages).map(|it| follow(&it, &scratch)).sum();
    assert!(blocks > 15, "only {blocks} blocks have commands");
}

#[test]
fn every_link_resolves_and_every_page_is_linked() {
    let folders = ["docs", "docs/guide", "docs/reference", "docs/internals", "samples"];
    let others = ["", "crates/isascope/tests/fixtures"];
    let (mut broken, mut linked) = (Vec::new(), Vec::new());
    for page in folders.into_iter().chain(others).flat_map(pages) {
        for link in page.links.iter().filter(|it| !it.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let has_anchor = |path| match file {
                "" => page.anchors.iter().any(|it| it == anchor),
                _ => anchor.is_empty() || Page::read(path).anchors.iter().any(|it| it == anchor),
            };
            match target.canonicalize() {
                Ok(path) if has_anchor(path.clone()) => {
                    linked.extend((!file.is_empty()).then_some(path))
                }
                _ => broken.push(format!("{}: {link}", page.path.display())),
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
    for page in folders.into_iter().flat_map(pages) {
        assert!(linked.contains(&page.path.canonicalize().unwrap()), "no link to {:?}", page.path);
    }
}

#[test]
fn the_examples_of_the_help_run() {
    let (top, scratch) = (isascope("--help").stdout(), stage());
    let listed = top.split_once("Commands:\n").unwrap().1.split_once("\n\n").unwrap().0;
    let commands = listed.lines().map(|line| line.split_whitespace().next().unwrap());
    for command in commands.filter(|it| !["help", "compat", "man"].contains(it)).chain([""]) {
        let help = isascope(command).arg("--help").stdout();
        let examples = help.split_once("Examples:\n").unwrap_or_else(|| panic!("{command}")).1;
        for line in examples.lines().filter(|line| line.starts_with("  isascope ")) {
            assert_runs(line.trim().split("  ").next().unwrap(), &scratch);
        }
    }
}
