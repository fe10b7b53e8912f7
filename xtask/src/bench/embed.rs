//! Embedding, beside `xxd -i` and NVIDIA's `bin2c`.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use fastrand::Rng;

use super::Bench;
use crate::tools;

const BINARY_BYTES: usize = 16 << 20;
const TEXT_LINES: usize = 102_400;
const PIECES: usize = 256;
const SOURCES: usize = 300;
const INCLUDED_FILES: usize = 20;

pub fn run(bench: &Bench) -> Result<()> {
    let mut random = Rng::with_seed(5);
    // These are written in pieces, as a child's peak memory starts from this process's.
    let mut binary = File::create(bench.scratch().join("random.bin"))?;
    let mut text = File::create(bench.scratch().join("text.cl"))?;
    for _ in 0..PIECES {
        binary.write_all(&[(); BINARY_BYTES / PIECES].map(|()| random.u8(..)))?;
        text.write_all(opencl(&mut random, TEXT_LINES / PIECES).as_bytes())?;
    }
    write_sources(bench.scratch(), &mut random)?;

    let cuda = tools::cuda13()?;
    let command = |line: &str| {
        let mut words = line.split(' ');
        let mut command = match words.next() {
            Some("isascope") => bench.isascope(),
            Some("bin2c") => cuda.command("bin2c"),
            program => Command::new(program.unwrap_or_default()),
        };
        command.args(words);
        command
    };
    // `bin2c` can write only to standard output, so all of these do.
    for input in ["random.bin", "text.cl"] {
        let lines = ["xxd -i", "bin2c", "isascope embed", "isascope embed --format object"];
        bench.compare(input, lines.map(|line| (line, command(&format!("{line} {input}")))))?;
    }
    let sources = fs::read_to_string(bench.scratch().join("sources.rsp"))?;
    bench.compare_stand_in(
        "sources",
        "addkernels -t all.h -s",
        &Vec::from_iter(sources.lines()),
    )?;
    let lines = [
        "isascope compat addkernels -t all.h -asm all.S all.bin",
        "isascope embed --inline-includes -o all.o",
    ];
    bench.compare("sources.rsp", lines.map(|line| (line, command(&format!("{line} @sources.rsp")))))
}

/// OpenCL and assembly sources with three includes each, 31 MB once inlined, and a list of them.
fn write_sources(scratch: &Path, random: &mut Rng) -> Result<()> {
    let folder = scratch.join("kernels");
    fs::create_dir(&folder)?;
    for number in 0..INCLUDED_FILES {
        let nested = if number > 0 { "#include \"common0.h\"\n" } else { "" };
        let header = format!("{nested}{}", opencl(random, 180));
        fs::write(folder.join(format!("common{number}.h")), header)?;
        fs::write(folder.join(format!("macros{number}.inc")), assembly(random, 440))?;
    }
    let mut list = String::new();
    for number in 0..SOURCES {
        let picks = [(); 3].map(|()| random.usize(..INCLUDED_FILES));
        let (name, includes, code) = if number % 3 == 0 {
            let includes = picks.map(|pick| format!(".include \"macros{pick}.inc\"\n"));
            (format!("gemm{number}.s"), includes, assembly(random, 2000))
        } else {
            let includes = picks.map(|pick| format!("#include \"common{pick}.h\"\n"));
            (format!("conv{number}.cl"), includes, opencl(random, 575))
        };
        fs::write(folder.join(&name), includes.concat() + &code)?;
        list += &format!("kernels/{name}\n");
    }
    Ok(fs::write(scratch.join("sources.rsp"), list)?)
}

fn opencl(random: &mut Rng, lines: usize) -> String {
    let line = |_| {
        let (row, column, weight) = (random.u8(..64), random.u8(..9), random.f32());
        format!("    acc = mad(in[{row} * stride + {column}], {weight:.6}f, acc);\n")
    };
    (0..lines).map(line).collect()
}

fn assembly(random: &mut Rng, lines: usize) -> String {
    let line = |_| {
        let [sum, left, right] = [(); 3].map(|()| random.u8(..64));
        format!("v_fma_f32 v{sum}, v{left}, v{right}, v{sum} // accumulate\n")
    };
    (0..lines).map(line).collect()
}
