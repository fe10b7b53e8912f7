//! NVIDIA's tools at pinned versions. Each function installs its tools on first use.
//! LLVM is the system's.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use isascope_model::Arch;
use isascope_sass_learn::nvdisasm::Nvdisasm;

use crate::{install, process};

const CUDA13: [&str; 7] = [
    "nvidia-cuda-nvcc==13.5.37",
    "nvidia-cuda-nvdisasm==13.5.76",
    "nvidia-cuda-cuobjdump==13.5.76",
    "nvidia-cuda-cccl==13.3.5.0.6",
    "nvidia-cuda-crt==13.5.79",
    "nvidia-cuda-runtime==13.5.76",
    "nvidia-nvvm==13.5.79",
];
const CUDA12_DISASSEMBLERS: [&str; 2] = ["cuda-nvdisasm=12.9.88", "cuda-cuobjdump=12.9.82"];
const CUDA12_PTXAS: [&str; 1] = ["nvidia-cuda-nvcc-cu12==12.6.85"];
const CUBLOATY: [&str; 7] = [
    "cubloaty==0.2.0b1",
    "lz4==4.4.5",
    "zstandard==0.26.0",
    "rich==15.0.0",
    "pygments==2.21.1",
    "markdown-it-py==4.4.0",
    "mdurl==0.1.2",
];

const CUXRAY: [&str; 6] = [
    "cuxray==0.6.0",
    "click==8.5.1",
    "rich==15.0.0",
    "pygments==2.21.1",
    "markdown-it-py==4.4.0",
    "mdurl==0.1.2",
];

/// What [`llvm22`] needs on `PATH`.
pub const LLVM22_PROGRAMS: [&str; 8] = [
    "clang-22",
    "clang-offload-bundler-22",
    "ld.lld-22",
    "llc-22",
    "llvm-mc-22",
    "llvm-objdump-22",
    "llvm-readelf-22",
    "llvm-symbolizer-22",
];

/// The oldest SM number that CUDA 13 takes.
const OLDEST_IN_CUDA13: u16 = 75;

/// A folder of vendor programs.
#[derive(Clone, Debug)]
pub struct Toolkit {
    bin: PathBuf,
}

impl Toolkit {
    /// The folder.
    pub fn bin(&self) -> &Path {
        &self.bin
    }

    /// The path of one program, such as `nvdisasm`.
    pub fn path(&self, program: &str) -> PathBuf {
        self.bin.join(program)
    }

    /// A command for one program. Its folder leads `PATH`, where `cuobjdump` finds `nvdisasm`.
    pub fn command(&self, program: &str) -> Command {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = [self.bin.clone()].into_iter().chain(env::split_paths(&inherited));
        let mut command = Command::new(self.path(program));
        command.env("PATH", env::join_paths(folders).unwrap_or_else(|_| self.bin.clone().into()));
        command.env_remove("NVDISASM_PATH");
        command
    }
}

/// LLVM 22's programs, which have been found on `PATH`.
#[derive(Clone, Copy, Debug)]
pub struct Llvm22(());

impl Llvm22 {
    /// A command for one program, such as `llvm-objdump`.
    pub fn command(self, program: &str) -> Command {
        Command::new(format!("{program}-22"))
    }
}

/// LLVM 22, the reference for AMD's code.
pub fn llvm22() -> Result<Llvm22> {
    for program in LLVM22_PROGRAMS {
        ensure!(
            process::exists(program),
            "{program} is not on PATH; on Debian, install llvm-22, llvm-22-dev, clang-22, \
             clang-tools-22 and lld-22"
        );
    }
    Ok(Llvm22(()))
}

/// CUDA 13.5: `nvcc`, `ptxas`, `fatbinary`, `nvdisasm` and `cuobjdump`.
pub fn cuda13() -> Result<Toolkit> {
    Ok(Toolkit { bin: install::wheels("cuda13", &CUDA13)?.join("nvidia/cu13/bin") })
}

/// Whether [`cuda12_disassemblers`] can be installed here.
fn has_micromamba() -> bool {
    process::exists("micromamba")
}

/// CUDA 12.9's `nvdisasm` and `cuobjdump`, which still read sm_70. Only conda-forge has them.
pub fn cuda12_disassemblers() -> Result<Toolkit> {
    let prefix = install::once("cuda12-disassemblers", &CUDA12_DISASSEMBLERS, |folder| {
        ensure!(has_micromamba(), "micromamba is not on PATH");
        let mut create = Command::new("micromamba");
        create.args([
            "create",
            "--yes",
            "--quiet",
            "--override-channels",
            "--channel",
            "conda-forge",
        ]);
        process::stdout(create.arg("--prefix").arg(folder).args(CUDA12_DISASSEMBLERS)).map(drop)
    })?;
    Ok(Toolkit { bin: prefix.join("bin") })
}

/// CUDA 12.6's `ptxas`, which writes ELF ABI 7 and sm_70.
pub fn cuda12_ptxas() -> Result<Toolkit> {
    Ok(Toolkit {
        bin: install::wheels("cuda12-ptxas", &CUDA12_PTXAS)?.join("nvidia/cuda_nvcc/bin"),
    })
}

/// The `PYTHONPATH` of `cubloaty`, the peer of `size`. The program is `bin/cubloaty` in it.
pub fn cubloaty() -> Result<PathBuf> {
    install::wheels("cubloaty", &CUBLOATY)
}

/// A command that can import cuxray, the peer of `memory`: `cuxray` or `python3`. It uses our toolkit.
pub fn cuxray(program: &str) -> Result<Command> {
    let (folder, toolkit) = (install::wheels("cuxray", &CUXRAY)?, cuda13()?);
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path =
        [folder.join("bin"), toolkit.bin.clone()].into_iter().chain(env::split_paths(&inherited));
    let mut command = Command::new(program);
    command.env("PATH", env::join_paths(path)?);
    command
        .env("PYTHONPATH", folder)
        .env("CUXRAY_TOOLCHAIN", toolkit.bin())
        .env("CUXRAY_NO_FETCH", "1");
    command
        .env("PYTHONPYCACHEPREFIX", crate::workspace::downloads().join("cuxray-bytecode"))
        .env_remove("PYTHONDONTWRITEBYTECODE");
    Ok(command)
}

/// The newest `nvdisasm` and `cuobjdump` that read an SM number.
pub fn disassemblers_for(sm_number: u16) -> Result<Toolkit> {
    if sm_number >= OLDEST_IN_CUDA13 { cuda13() } else { cuda12_disassemblers() }
}

/// The `nvdisasm` for an architecture, and its version.
pub fn nvdisasm_for(arch: Arch) -> Result<(Nvdisasm, String)> {
    let toolkit = disassemblers_for(arch.sm_number().unwrap_or_default())?;
    let about = process::stdout(toolkit.command("nvdisasm").arg("--version"))?;
    let version = about.split_once(", V").and_then(|(_, rest)| rest.lines().next());
    let version = version.context("nvdisasm printed no version")?.to_owned();
    Ok((Nvdisasm { program: toolkit.path("nvdisasm"), arch: arch.to_string() }, version))
}

/// A `ptxas` that compiles for an architecture.
pub fn ptxas_for(arch: Arch) -> Result<PathBuf> {
    let toolkit =
        if arch.sm_number() >= Some(OLDEST_IN_CUDA13) { cuda13() } else { cuda12_ptxas() };
    Ok(toolkit?.path("ptxas"))
}
