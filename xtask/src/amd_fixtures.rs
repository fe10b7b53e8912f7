//! The AMD half of `cargo xtask fixtures`. Beside LLVM 22 it needs `llc-14`, for versions 2 and 3.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::{process, tools, workspace};

const HIP: &str = "clang-22 -x hip -O2 -nogpuinc -nogpulib -fuse-cuid=none --offload-arch=gfx942 --offload-arch=gfx1100";
const ONE_HIP: &str = "clang-22 -x hip -O2 -nogpuinc -nogpulib -fuse-cuid=none --offload-device-only --no-gpu-bundle-output";
const OPENCL: &str = "clang-22 --target=amdgcn-amd-amdhsa -nogpulib -O2 ../../sources/usage.cl";
const OLD: &str =
    "llc-14 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx906 -filetype=obj ../../sources/old.ll";

pub fn run() -> Result<()> {
    tools::llvm22()?;
    let built = workspace::root().join("crates/isascope/tests/fixtures/built/amd");
    fs::create_dir_all(&built)?;
    // Commands run inside the folder, so that no absolute path gets into a file.
    let run = |line: &str| {
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap_or_default());
        process::stdout(command.args(words).current_dir(&built))
    };
    let (first, second) = ("../../sources/first.hip", "../../sources/second.hip");
    let samples = "../../../../../../samples";
    let classic = format!("{HIP} --no-offload-new-driver");
    let commands = [
        format!("{classic} --offload-device-only --offload-compress -o {samples}/saxpy.hipfb {samples}/saxpy.hip"),
        format!("{classic} --offload-device-only -o plain.hipfb {first}"),
        format!("{classic} --offload-device-only --gpu-bundle-output -S -o bundled.s {first}"),
        format!("{classic} -fgpu-rdc -c -o rdc.o {first}"),
        format!("{HIP} --offload-new-driver -fgpu-rdc -c -o rdc-new.o {first}"),
        format!("{classic} -fPIC --offload-compress -cuid=first -c -o first.o {first}"),
        format!("{classic} -fPIC --offload-compress -cuid=second -c -o second.o {second}"),
        "ld.lld-22 -shared -o libtwo.so first.o second.o".to_owned(),
        format!("{OPENCL} -mcpu=gfx90a:xnack- -mcode-object-version=5 -o v5.hsaco"),
        format!("{OPENCL} -mcpu=gfx1030 -mwavefrontsize64 -mcode-object-version=4 -ffunction-sections -c -o v4.o"),
        format!("{OPENCL} -mcpu=gfx11-generic -mcode-object-version=6 -o v6.hsaco"),
        format!("{OLD} --amdhsa-code-object-version=2 -o v2.o"),
        format!("{OLD} --amdhsa-code-object-version=3 -o v3.o"),
        "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj -o bare.o ../../sources/bare.s".to_owned(),
    ];
    for command in &commands {
        run(command)?;
    }
    for (name, gfx) in [("acc", "gfx908"), ("acc", "gfx942"), ("padded", "gfx942")] {
        let compile = format!("{ONE_HIP} --offload-arch={gfx} ../../sources/{name}.hip");
        run(&format!("{compile} -S -o {name}.{gfx}.s"))?;
        run(&format!("{compile} -o {name}.{gfx}.hsaco"))?;
    }
    for file in ["v2.o", "v3.o", "v4.o", "v5.hsaco", "v6.hsaco"] {
        let notes = run(&format!("llvm-readelf-22 --notes {file}"))?;
        fs::write(built.join(format!("{file}.notes")), notes)?;
    }
    ["first.o", "second.o"].iter().try_for_each(|file| Ok(fs::remove_file(built.join(file))?))
}
