//! Every `isascope` command in the README, the docs and the help runs, and prints what they show.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use crate::build::{elf, wheel};
use crate::made_up::{reduce_cubin, reduce_launch, report_of, saxpy_trace};
use crate::support::{PROGRAM, Run, Scratch, assert_contains, bytes, isascope, sample};

/// A folder with the samples, and with small files under the names that examples use.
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
    let scratch = Scratch::new();
    for (names, content) in files {
        names.split(' ').for_each(|name| drop(scratch.write(name, &content)));
    }
    for folder in [".local/share/bash-completion/completions", ".config/fish/completions"] {
        fs::create_dir_all(scratch.path(folder)).unwrap();
    }
    std::os::unix::fs::symlink(sample(""), scratch.path("samples")).unwrap();
    scratch
}

/// Runs a line as a shell does. A server is stopped once it has given its address.
fn output_of(line: &str, scratch: &Scratch) -> String {
    let mut run = Run::new("/bin/sh", "-c").arg(format!("exec {line}"));
    run.command.current_dir(scratch.root()).env("HOME", scratch.root());
    let mut run = run.with_tools(Path::new(PROGRAM).parent().unwrap());
    if line.contains("--serve") || line.contains("--watch") {
        let (mut server, mut first) =
            (run.command.stdout(Stdio::piped()).spawn().unwrap(), String::new());
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut first).unwrap();
        server.kill().and_then(|()| server.wait()).unwrap();
        assert_contains(&first, &["http://127.0.0.1:"]);
        return first;
    }
    let outcome = run.finish();
    let may_fail = line.starts_with("isascope check");
    assert!(outcome.status <= may_fail.into(), "{line}\n{}{}", outcome.stdout, outcome.stderr);
    outcome.stdout
}

fn squeezed(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[test]
fn the_commands_of_the_docs_run() {
    let (root, scratch, mut count) = (sample(".."), stage(), 0);
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages.filter(|path| path.is_file()).chain([root.join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        for block in text.split("```").skip(1).step_by(2) {
            // Only what is shown for a sample can be compared.
            let mut printed = None;
            for line in block.lines() {
                let command = line.strip_prefix("$ ").unwrap_or(line);
                if command.starts_with("isascope ") {
                    let output = squeezed(&output_of(command, &scratch));
                    printed =
                        (line.starts_with('$') && line.contains("samples/")).then_some(output);
                    count += 1;
                } else if let Some(printed) = &printed {
                    line.split('…').for_each(|part| assert_contains(printed, &[&squeezed(part)]));
                }
            }
        }
    }
    assert!(count > 40, "only {count} commands were found");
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
            output_of(line.trim().split("  ").next().unwrap(), &scratch);
        }
    }
}
