//! Open-source packages with real GPU code, at pinned versions.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::{install, process};

/// A package of the corpus. Each method installs what it needs on first use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Package {
    /// Training. 43 MB, built by seven toolkits
    Bitsandbytes,
    /// For timing. A later release, of which two builds are compared
    NewerBitsandbytes,
    /// Training. 536 MB, so CI leaves it out
    SglKernel,
    /// Held aside from training
    Xgboost,
    /// Held aside from training
    WarpLang,
    /// A compiler, for kernels of our own
    Triton,
    /// AMD. 8 MB from Debian, for gfx803 to gfx1030
    Rocrand,
    /// AMD. 1.3 GB from Debian once unpacked, so CI leaves it out
    Rocsparse,
    /// AMD. 40 MB, with hand-written kernels for gfx942 and gfx950
    Aiter,
}

/// The code that a task compares.
#[derive(clap::Args, Default)]
pub struct Inputs {
    /// Files with GPU code. Give only your own and open-source projects'
    pub files: Vec<PathBuf>,
    /// Add the libraries of a package
    #[arg(long, value_enum, value_delimiter = ',')]
    pub package: Vec<Package>,
}

impl Inputs {
    /// The files, and each package's `libraries`.
    pub fn paths(&self, libraries: fn(Package) -> Result<Vec<PathBuf>>) -> Result<Vec<PathBuf>> {
        let mut paths = self.files.clone();
        for &package in &self.package {
            paths.extend(libraries(package)?);
        }
        Ok(paths)
    }
}

impl From<Vec<PathBuf>> for Inputs {
    fn from(files: Vec<PathBuf>) -> Self {
        Self { files, package: Vec::new() }
    }
}

impl Package {
    /// The name and version, as pip or apt takes them.
    pub fn pin(self) -> &'static str {
        match self {
            Self::Bitsandbytes => "bitsandbytes==0.50.2",
            Self::NewerBitsandbytes => "bitsandbytes==0.51.0",
            Self::SglKernel => "sgl-kernel==0.3.21",
            Self::Xgboost => "xgboost==3.2.0",
            Self::WarpLang => "warp-lang==1.20.1",
            Self::Triton => "triton==3.9.0",
            Self::Rocrand => "librocrand1=5.3.3-4",
            Self::Rocsparse => "librocsparse0=5.3.0+dfsg-2",
            Self::Aiter => "amd-aiter==0.1.7.post2.dev18",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::NewerBitsandbytes => "newer-bitsandbytes",
            _ => self.pin().split('=').next().unwrap_or_default(),
        }
    }

    /// The wheel file.
    pub fn wheel(self) -> Result<PathBuf> {
        let folder = install::once(&format!("{}-wheel", self.name()), &[self.pin()], |folder| {
            process::run(install::pip("download").arg("--dest").arg(folder).arg(self.pin()))
        })?;
        Ok(fs::read_dir(&folder)?
            .next()
            .with_context(|| format!("{} is empty", folder.display()))??
            .path())
    }

    /// The folder that the package is unpacked in, which also serves as `PYTHONPATH`.
    pub fn folder(self) -> Result<PathBuf> {
        if matches!(self, Self::Rocrand | Self::Rocsparse) {
            return install::debian(self.name(), self.pin());
        }
        let wheel = self.wheel()?;
        install::once(self.name(), &[self.pin()], |folder: &Path| {
            process::run(
                install::pip("install").args(["--no-compile", "--target"]).arg(folder).arg(wheel),
            )
        })
    }

    /// The libraries that tables are learned from.
    pub fn training_libraries() -> Result<Vec<PathBuf>> {
        Ok([Self::Bitsandbytes.libraries()?, Self::SglKernel.libraries()?].concat())
    }

    /// The libraries that hold the project's own NVIDIA kernels.
    pub fn libraries(self) -> Result<Vec<PathBuf>> {
        let built_by = |toolkit| format!("bitsandbytes/libbitsandbytes_cuda{toolkit}.so");
        let names: Vec<String> = match self {
            Self::Bitsandbytes => [118, 121, 124, 126, 128, 130, 132].map(built_by).into(),
            Self::NewerBitsandbytes => [130, 135].map(built_by).into(),
            Self::SglKernel => ["sm90/common_ops", "sm100/common_ops", "flashmla_ops", "flash_ops"]
                .map(|name| format!("sgl_kernel/{name}.abi3.so"))
                .into(),
            Self::Xgboost => vec!["xgboost/lib/libxgboost.so".to_owned()],
            Self::WarpLang => vec!["warp/bin/warp.so".to_owned()],
            Self::Triton | Self::Rocrand | Self::Rocsparse | Self::Aiter => Vec::new(),
        };
        self.paths(&names)
    }

    /// The libraries, or for AITER the folder, that hold the project's AMD kernels. Oldest first.
    pub fn amd_libraries(self) -> Result<Vec<PathBuf>> {
        let names: Vec<String> = match self {
            Self::Bitsandbytes => [64, 70, 71, 72, 714, 715]
                .map(|rocm| format!("bitsandbytes/libbitsandbytes_rocm{rocm}.so"))
                .into(),
            Self::Rocrand => vec!["usr/lib/x86_64-linux-gnu/librocrand.so.1.1".to_owned()],
            Self::Rocsparse => vec!["usr/lib/x86_64-linux-gnu/librocsparse.so.0.1".to_owned()],
            Self::Aiter => vec!["aiter_meta/hsa".to_owned()],
            Self::NewerBitsandbytes
            | Self::SglKernel
            | Self::Xgboost
            | Self::WarpLang
            | Self::Triton => Vec::new(),
        };
        self.paths(&names)
    }

    fn paths(self, names: &[String]) -> Result<Vec<PathBuf>> {
        let folder = self.folder()?;
        Ok(names.iter().map(|name| folder.join(name)).collect())
    }
}
