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
    /// Training. 536 MB, so CI leaves it out
    SglKernel,
    /// Held aside from training
    Xgboost,
    /// Held aside from training
    WarpLang,
    /// A compiler, for kernels of our own
    Triton,
}

impl Package {
    /// The name and version, as pip takes them.
    pub fn pin(self) -> &'static str {
        match self {
            Self::Bitsandbytes => "bitsandbytes==0.50.2",
            Self::SglKernel => "sgl-kernel==0.3.21",
            Self::Xgboost => "xgboost==3.2.0",
            Self::WarpLang => "warp-lang==1.20.1",
            Self::Triton => "triton==3.9.0",
        }
    }

    fn name(self) -> &'static str {
        self.pin().split('=').next().unwrap_or_default()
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

    /// The folder that the wheel is unpacked in, which also serves as `PYTHONPATH`.
    pub fn folder(self) -> Result<PathBuf> {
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
        let names: Vec<String> = match self {
            Self::Bitsandbytes => [118, 121, 124, 126, 128, 130, 132]
                .map(|toolkit| format!("bitsandbytes/libbitsandbytes_cuda{toolkit}.so"))
                .into(),
            Self::SglKernel => ["sm90/common_ops", "sm100/common_ops", "flashmla_ops", "flash_ops"]
                .map(|name| format!("sgl_kernel/{name}.abi3.so"))
                .into(),
            Self::Xgboost => vec!["xgboost/lib/libxgboost.so".to_owned()],
            Self::WarpLang => vec!["warp/bin/warp.so".to_owned()],
            Self::Triton => Vec::new(),
        };
        let folder = self.folder()?;
        Ok(names.iter().map(|name| folder.join(name)).collect())
    }
}
