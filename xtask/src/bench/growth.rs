//! How time and memory grow with a kernel, and with the number of libraries or of Triton's entries.

use std::fmt::Write as _;
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result};

use super::Bench;
use crate::corpus::Package;
use crate::{kernels, process, tools};

const SIZES: [usize; 3] = [10_000, 100_000, 1_000_000];

/// The instructions of one stage of a generated kernel.
const STAGE: usize = 10;

pub fn run(bench: &Bench) -> Result<()> {
    libraries(bench)?;
    triton_caches(bench)?;
    kernels(bench)
}

fn libraries(bench: &Bench) -> Result<()> {
    let all = ["ls", "disasm", "stats", "explain", "size", "check --max-registers 255"];
    // One target of each compressed bundle, of which the rest must not stay unpacked.
    let one_target = ["check --max-registers 256 --arch gfx942"];
    for (name, libraries, lines) in [
        ("copies", Package::Bitsandbytes.libraries()?, &all[..]),
        ("amd-copies", Package::Bitsandbytes.amd_libraries()?, &one_target),
    ] {
        let library = libraries.last().context("it has no library")?;
        for copies in [1, 10] {
            let folder = format!("{name}-{copies}");
            fs::create_dir(bench.scratch().join(&folder))?;
            for copy in 0..copies {
                fs::copy(library, bench.scratch().join(format!("{folder}/{copy}.so")))?;
            }
            time_on_one_thread(bench, &folder, lines)?;
        }
    }
    Ok(())
}

/// The entries are links to the files of a real cache.
fn triton_caches(bench: &Bench) -> Result<()> {
    let mut originals = Vec::new();
    for (number, entry) in fs::read_dir(kernels::spilling_triton()?)?.enumerate() {
        let copy = bench.scratch().join(format!("entry-{number}"));
        fill(&copy, &entry?.path(), |from, to| fs::copy(from, to).map(drop))?;
        originals.push(copy);
    }
    for entries in [2_000, 20_000] {
        let folder = format!("entries-{entries}");
        for (number, original) in (0..entries).zip(originals.iter().cycle()) {
            let entry = bench.scratch().join(format!("{folder}/{number}"));
            fill(&entry, original, |from, to| fs::hard_link(from, to))?;
        }
        time_on_one_thread(bench, &folder, &["ls", "check --max-registers 1024"])?;
    }
    Ok(())
}

/// Makes a folder with the files of another.
fn fill(folder: &Path, original: &Path, add: fn(&Path, &Path) -> io::Result<()>) -> Result<()> {
    fs::create_dir_all(folder)?;
    for file in fs::read_dir(original)? {
        let file = file?;
        add(&file.path(), &folder.join(file.file_name()))?;
    }
    Ok(())
}

/// Times these commands, and then `diff` of the folder with itself.
fn time_on_one_thread(bench: &Bench, folder: &str, lines: &[&str]) -> Result<()> {
    let diff = format!("diff {folder}");
    let lines = lines.iter().copied().chain([diff.as_str()]);
    bench.compare(folder, lines.map(|it| bench.ours(&format!("{it} -j1"), folder)))
}

fn kernels(bench: &Bench) -> Result<()> {
    for size in SIZES {
        for input in generate(bench, size)? {
            let commands =
                ["live --format csv -j1", "explain -j1"].map(|it| bench.ours(it, &input));
            bench.compare(&input, commands)?;
        }
    }
    Ok(())
}

/// Writes a kernel of so many instructions as AMD's object and as PTX, and gives the files' names.
pub fn generate(bench: &Bench, size: usize) -> Result<[String; 2]> {
    let [source, object, ptx] =
        ["s", "o", "ptx"].map(|extension| format!("stages-{size}.{extension}"));
    fs::write(bench.scratch().join(&source), amd_stages(size / STAGE)?)?;
    fs::write(bench.scratch().join(&ptx), ptx_stages(size / STAGE)?)?;
    let mut assemble = tools::llvm22()?.command("llvm-mc");
    assemble.args(["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj"]);
    process::run(assemble.args(["-o", &object, &source]).current_dir(bench.scratch()))?;
    Ok([object, ptx])
}

/// Each stage is a loop with a load and a branch, and can leave for a shared end.
fn amd_stages(stages: usize) -> Result<String> {
    let mut text = ".text\n.type stages,@function\nstages:\n".to_owned();
    for stage in 0..stages {
        let (sum, end) = (4 + stage % 200, stage / 1000);
        writeln!(
            text,
            ".Lloop{stage}: global_load_dword v2, v[0:1], off\n s_add_i32 s4, s4, -1\n s_waitcnt vmcnt(0)
             s_cbranch_scc1 .Lskip{stage}\n v_fmac_f32 v{sum}, v2, v3\n v_add_u32 v0, 4, v0
             .Lskip{stage}: s_cmp_eq_u32 s4, s5\n s_cbranch_scc0 .Lloop{stage}\n s_cbranch_vccz .Lend{end}\n s_nop 0"
        )?;
        if stage % 1000 == 999 || stage + 1 == stages {
            writeln!(text, ".Lend{end}:")?;
        }
    }
    Ok(text + "s_endpgm\n")
}

/// The same in virtual registers, of which each stage has its own.
fn ptx_stages(stages: usize) -> Result<String> {
    let mut text = format!(
        ".version 8.0\n.target sm_90\n.address_size 64\n.entry stages(.param .u64 data) {{
         .reg .f32 %f<{0}>, %g<{0}>; .reg .pred %p<{0}>; .reg .u64 %a;\n ld.param.u64 %a, [data]; mov.f32 %f0, 0.0;\n",
        stages + 1
    );
    for (before, own) in (0..stages).zip(1..) {
        writeln!(
            text,
            "mov.f32 %f{own}, %f{before};\n loop{own}: ld.global.f32 %g{own}, [%a];\n setp.lt.f32 %p{own}, %g{own}, 0.0;
             @%p{own} bra skip{own};\n fma.rn.f32 %f{own}, %g{own}, %g{own}, %f{own};\n skip{own}: add.u64 %a, %a, 4;
             setp.lt.f32 %p{own}, %f{own}, 1.0;\n @%p{own} bra loop{own};\n setp.eq.f32 %p{own}, %f{own}, 2.0;\n @%p{own} bra end;"
        )?;
    }
    Ok(text + &format!("st.global.f32 [%a], %f{stages};\nend: ret;\n}}\n"))
}
