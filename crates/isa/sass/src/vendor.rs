//! The vendor's disassembler, where one is installed, as a stand-in for our tables.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

/// A longer list of functions might not fit on a Windows command line.
const MAX_FUNCTION_LIST_BYTES: usize = 24 << 10;

/// The installed programs. `cuobjdump` only works with `nvdisasm`, which it runs.
#[derive(Debug)]
pub(crate) struct Tool {
    nvdisasm: PathBuf,
    cuobjdump: Option<PathBuf>,
}

impl Tool {
    /// Looks on `PATH`, then in the toolkit that `CUDA_HOME` or `CUDA_PATH` names.
    pub(crate) fn find() -> Result<&'static Self, String> {
        static FOUND: OnceLock<Option<Tool>> = OnceLock::new();
        let search = || {
            let nvdisasm = search_folders().find_map(|folder| program_in(&folder, "nvdisasm"))?;
            let folders = nvdisasm.parent().map(Path::to_owned).into_iter().chain(search_folders());
            let cuobjdump = folders.into_iter().find_map(|folder| program_in(&folder, "cuobjdump"));
            Some(Tool { nvdisasm, cuobjdump })
        };
        FOUND.get_or_init(search).as_ref().ok_or_else(|| "nvdisasm is not on PATH".to_owned())
    }

    /// The program whose text [`Self::list`] returns.
    pub(crate) fn program(&self) -> &Path {
        self.cuobjdump.as_deref().unwrap_or(&self.nvdisasm)
    }

    /// The listing of a cubin. It has at least the `functions`, or all if none is named.
    pub(crate) fn list(&self, image: &[u8], functions: &[&str]) -> Result<Vec<u8>, String> {
        let cubin = temporary_cubin(image)
            .map_err(|error| format!("cannot write a temporary file: {error}"))?;
        let mut command = Command::new(self.program());
        if self.cuobjdump.is_some() {
            command
                .arg("-sass")
                .env("NVDISASM_PATH", self.nvdisasm.parent().unwrap_or(Path::new("")));
            let list = functions.join(",");
            let is_plain =
                |name: &&str| name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_$".contains(&b));
            if (1..MAX_FUNCTION_LIST_BYTES).contains(&list.len()) && functions.iter().all(is_plain)
            {
                command.arg("-fun").arg(list);
            }
        } else {
            command.args(["-c", "-hex"]);
        }
        let program = self.program().display();
        let output = command.arg(&cubin).stdin(Stdio::null()).output();
        let output = output.map_err(|error| format!("{program} did not start: {error}"))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let complaint =
            String::from_utf8_lossy(&output.stderr).replace(&*cubin.to_string_lossy(), "cubin");
        let line = complaint.lines().find(|line| line.contains("error") || line.contains("fatal"));
        let words = line.unwrap_or(&complaint).split_whitespace();
        Err(format!("{program} failed ({}): {}", output.status, Vec::from_iter(words).join(" ")))
    }
}

fn search_folders() -> impl Iterator<Item = PathBuf> {
    let path = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let toolkits = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(env::var_os);
    // An empty or relative entry would run a program from the folder under inspection.
    path.into_iter()
        .chain(toolkits.map(|home| Path::new(&home).join("bin")))
        .filter(|folder| folder.is_absolute())
}

fn program_in(folder: &Path, name: &str) -> Option<PathBuf> {
    Some(folder.join(name).with_extension(env::consts::EXE_EXTENSION)).filter(|path| path.is_file())
}

fn temporary_cubin(image: &[u8]) -> std::io::Result<tempfile::TempPath> {
    let mut file = tempfile::Builder::new().prefix("isascope").suffix(".cubin").tempfile()?;
    file.write_all(image)?;
    Ok(file.into_temp_path())
}
