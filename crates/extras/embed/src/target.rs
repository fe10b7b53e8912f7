//! The machine that assembly or an object file is for.

use std::env::consts;
use std::str::FromStr;

use crate::Error;

/// The machine that assembly or an object file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// Its processor.
    pub processor: Processor,
    /// Its operating system.
    pub system: System,
}

/// A 64-bit, little-endian processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    /// x86-64.
    X86_64,
    /// AArch64.
    Aarch64,
}

/// An operating system, which decides the object format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// Linux or another system that uses ELF.
    Linux,
    /// Windows, which uses COFF.
    Windows,
    /// macOS, which uses Mach-O.
    MacOs,
}

impl Target {
    /// The machine that this runs on, if it is a supported one.
    pub fn host() -> Option<Self> {
        format!("{}-{}", consts::ARCH, consts::OS).parse().ok()
    }
}

/// Reads `aarch64-linux`, or a compiler's triple such as `x86_64-pc-windows-msvc`.
impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.to_ascii_lowercase();
        let (processor, rest) = text.split_once('-').ok_or(Error::UnknownTarget)?;
        let processor = match processor {
            // These triples are of 64-bit processors with 32-bit pointers.
            _ if rest.ends_with("x32") || rest.ends_with("ilp32") => Err(Error::UnknownTarget),
            "x86_64" | "amd64" => Ok(Processor::X86_64),
            "aarch64" | "arm64" => Ok(Processor::Aarch64),
            _ => Err(Error::UnknownTarget),
        }?;
        let system = rest.split('-').find_map(|part| match part {
            "linux" | "elf" | "android" | "freebsd" | "netbsd" | "openbsd" => Some(System::Linux),
            "windows" | "coff" | "mingw32" | "cygwin" => Some(System::Windows),
            "macos" | "apple" | "darwin" => Some(System::MacOs),
            _ => None,
        });
        Ok(Self { processor, system: system.ok_or(Error::UnknownTarget)? })
    }
}
