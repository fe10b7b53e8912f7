//! The names by which results refer to a kernel.

use isascope_model::{Arch, Kernel, Kind, Origin, target::Vendor};
use schemars::JsonSchema;
use serde::Serialize;

use crate::name::without_signature;

/// A kernel with its names.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'kernel> {
    pub kernel: &'kernel Kernel,
    /// What tells it from every other kernel of its build.
    pub id: &'kernel str,
    pub demangled: &'kernel str,
    pub origin: &'kernel Origin,
}

impl<'kernel> Subject<'kernel> {
    /// Such as `sm_90`, or `sm_90 ptx` for what is not machine code.
    pub fn target(self) -> String {
        form(self.kernel.kind, self.kernel.arch)
    }

    /// Its name without the signature.
    pub fn short_name(self) -> &'kernel str {
        if self.demangled.is_empty() { "(unnamed)" } else { without_signature(self.demangled) }
    }

    /// That name, and any variant.
    pub fn title(self) -> String {
        let (name, launch) = (self.short_name(), self.kernel.launch.as_ref());
        launch.map_or_else(|| name.to_owned(), |it| format!("{name} {}", it.variant))
    }
}

/// The architecture, with the kind unless that is machine code.
pub fn form(kind: Kind, arch: Option<Arch>) -> String {
    match (arch, kind) {
        (Some(arch), _) if kind.is_machine_code() => arch.to_string(),
        (Some(arch), _) => format!("{arch} {}", kind.name()),
        (None, _) => kind.name().to_owned(),
    }
}

/// The fields that every item of `kernels` starts with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Identity {
    /// Unique in its build, and the same from build to build.
    pub id: String,
    pub name: Option<String>,
    pub demangled: Option<String>,
    pub arch: Option<String>,
    #[serde(flatten)]
    pub amd: Option<AmdTarget>,
    pub kind: &'static str,
    /// False for a device function.
    pub entry: Option<bool>,
    pub origin: String,
}

/// The modes that only AMD's kernels have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct AmdTarget {
    pub xnack: Option<bool>,
    pub sramecc: Option<bool>,
    pub wave_size: Option<u8>,
}

impl Identity {
    pub fn new(Subject { kernel, id, demangled, origin }: Subject<'_>) -> Self {
        let gfx = kernel.arch.and_then(Arch::gfx);
        Self {
            id: id.to_owned(),
            name: unless_empty(&kernel.name),
            demangled: unless_empty(demangled),
            arch: kernel.arch.map(Arch::processor_name),
            amd: (kernel.vendor() == Vendor::Amd).then_some(AmdTarget {
                xnack: gfx.and_then(|gfx| gfx.xnack),
                sramecc: gfx.and_then(|gfx| gfx.sramecc),
                wave_size: kernel.wave_size,
            }),
            kind: kernel.kind.name(),
            entry: kernel.is_entry,
            origin: origin.to_string(),
        }
    }
}

pub(crate) fn unless_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}
