//! Features of PTX, on a module of 200 kernels and about 400,000 instructions.

use std::fmt::Write;
use std::fs;

use anyhow::Result;

use super::Bench;

const KERNELS: usize = 200;
const LOOPS: usize = 53;

pub fn run(bench: &Bench) -> Result<()> {
    fs::write(bench.scratch().join("module.ptx"), module()?)?;
    let lists = bench.scratch().join("isa");
    fs::create_dir_all(&lists)?;
    for (file, entries) in [
        ("ptx_isa.txt", "add mul fma max ex2 setp mov ld st cvta bra ret bar"),
        ("ptx_state_spaces.txt", "global param shared"),
        ("ptx_instruction_types.txt", "s32 s64 u32 u64 f32"),
    ] {
        fs::write(lists.join(file), entries.replace(' ', "\n"))?;
    }
    bench.compare_stand_in("module.ptx", "gpuPTXParser isa module.ptx", &[])?;
    let lines = [
        "stats module.ptx -j1",
        "stats module.ptx -j1 --sequence --format csv",
        "disasm module.ptx -j1",
    ];
    let commands = lines.map(|line| {
        let mut command = bench.isascope();
        command.args(line.split(' '));
        (format!("isascope {line}"), command)
    });
    bench.compare("module.ptx", commands)
}

/// Loops that load four values, mix them with recent results, and pass them through shared memory.
fn module() -> Result<String> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text =
        ".version 8.0\n.target sm_80\n.address_size 64\n.shared .b32 tile[256];\n".to_owned();
    for kernel in 0..KERNELS {
        writeln!(
            text,
            "\t// .globl\tk{kernel}\n.visible .entry k{kernel}(\n\t.param .u64 data\n)\n{{"
        )?;
        text += "\t.reg .pred \t%p<2>;\n\t.reg .f32 \t%f<3000>;\n\t.reg .b64 \t%rd<3>;\n\n";
        text += "\tld.param.u64 \t%rd1, [data];\n\tcvta.to.global.u64 \t%rd2, %rd1;\n";
        let mut last = 0;
        for label in 0..LOOPS {
            let loaded =
                Vec::from_iter((1..=4).map(|lane| format!("%f{}", last + lane))).join(", ");
            writeln!(
                text,
                "$L__BB{kernel}_{label}:\n\tld.global.v4.f32 \t{{{loaded}}}, [%rd2+16];"
            )?;
            last += 4;
            for _ in 0..30 {
                let (opcode, inputs) =
                    [("fma.rn", 3), ("fma.rn", 3), ("add", 2), ("mul", 2), ("ex2.approx.ftz", 1)]
                        [random.usize(..5)];
                write!(text, "\t{opcode}.f32 \t%f{}", last + 1)?;
                for _ in 0..inputs {
                    write!(text, ", %f{}", last - random.usize(..last.min(12)))?;
                }
                text += ";\n";
                last += 1;
            }
            writeln!(text, "\tst.shared.f32 \t[tile+8], %f{last};\n\tbar.sync \t0;")?;
            last += 1;
            writeln!(
                text,
                "\tld.shared.f32 \t%f{last}, [tile+4];\n\tst.global.f32 \t[%rd2], %f{last};"
            )?;
            writeln!(text, "\tadd.s64 \t%rd2, %rd2, 4096;\n\tsetp.gt.f32 \t%p1, %f{last}, %f1;")?;
            writeln!(text, "\t@%p1 bra \t$L__BB{kernel}_{label};")?;
        }
        text += "\tret;\n\n}\n";
    }
    Ok(text)
}
