//! `cargo xtask fixtures`: compiles the test fixtures, and records what the vendor's tools print
//! for them.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::corpus::Package;
use crate::folder::{Folder, PACKED};
use crate::{process, tools, workspace};

const RAMP_TARGETS: &str = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 \
    -gencode arch=compute_90,code=compute_90";

pub fn run() -> Result<()> {
    let cuda = tools::cuda13()?;
    let built = Folder {
        cuda: &cuda,
        path: workspace::root().join("crates/isascope/tests/fixtures/built"),
    };
    fs::create_dir_all(&built.path)?;
    architectures(&built)?;
    built.cubin_with_lines("frames", "../sources/frames.cu")?;
    let commands = [
        format!("nvcc {RAMP_TARGETS} -fatbin --compress-mode=none -o plain.fatbin ../sources/ramp.cu"),
        format!("nvcc {RAMP_TARGETS} -fatbin -o mixed.fatbin ../sources/ramp.cu"),
        format!("nvcc {RAMP_TARGETS} -fatbin -Xfatbin=-compress-all --compress-mode=speed -o speed.fatbin ../sources/ramp.cu"),
        format!("nvcc {RAMP_TARGETS} {PACKED} -o size.fatbin ../sources/ramp.cu"),
        format!("nvcc -arch=sm_90 {PACKED} -o long.fatbin ../sources/long.cu"),
        "nvcc -gencode arch=compute_100f,code=sm_100f -gencode arch=compute_90,code=lto_90 -rdc=true -fatbin -o lto.fatbin ../sources/ramp.cu".into(),
        "nvcc -arch=sm_90 -cubin -o calls.cubin ../sources/calls.cu".into(),
        "nvcc -arch=sm_80 -rdc=true -cubin -o relocatable.cubin ../sources/calls.cu".into(),
        "nvcc -arch=sm_120 -cubin -o branches.cubin ../sources/branches.cu".into(),
        "nvcc -arch=sm_90a -cubin -o paths.cubin ../sources/paths.cu".into(),
        "nvcc -arch=sm_90 -cubin -o bounds.cubin ../sources/bounds.cu".into(),
        "fatbinary --create=group.fatbin --concat --image3=kind=elf,sm=80,file=mark-13.5-sm_80.cubin --image3=kind=elf,sm=90a,file=mark-13.5-sm_90a.cubin".into(),
    ];
    for command in &commands {
        built.run(command)?;
    }
    for file in
        ["mixed.fatbin", "group.fatbin", "lto.fatbin", "calls.cubin", "mark-12.6-sm_90a.cubin"]
    {
        built.record(&format!("{file}.sass"), &format!("cuobjdump -sass {file}"))?;
    }
    // It has guards of both kinds, which are aligned in different ways.
    built.record(
        "matmul.sm_90.sass",
        "cuobjdump -sass -arch sm_90 ../../../../../samples/matmul.fatbin",
    )?;
    built.record("calls.nvdisasm.sass", "nvdisasm -c -hex calls.cubin")
}

/// One kernel for each way that a cubin can record its architecture.
fn architectures(built: &Folder<'_>) -> Result<()> {
    // Triton ships CUDA 12.9's ptxas, the only one that writes ABI 8 with the suffix in `e_flags`.
    let ptxas_12_9 = Package::Triton.folder()?.join("triton/backends/nvidia/bin/ptxas");
    let compilers: [(&str, &Path, &[&str]); 3] = [
        ("13.5", &built.cuda.path("ptxas"), &["80", "90", "90a", "100", "100a", "100f", "120a"]),
        ("12.9", &ptxas_12_9, &["100a"]),
        ("12.6", &tools::cuda12_ptxas()?.path("ptxas"), &["60", "70", "80", "90a"]),
    ];
    for (version, ptxas, numbers) in compilers {
        for number in numbers {
            let arguments = format!(
                "-arch=sm_{number} -o mark-{version}-sm_{number}.cubin ../sources/mark.ptx"
            );
            process::stdout(
                Command::new(ptxas).args(arguments.split(' ')).current_dir(&built.path),
            )?;
        }
    }
    Ok(())
}
