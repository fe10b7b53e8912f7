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
    /// `NAME@ARCH` with AMD's features, then `/KIND` unless it is machine code, Triton's
    /// `/VARIANT`, and `#2` for a repeat. It is unique in its build, and has no path or build hash.
    pub id: String,
    /// The symbol.
    pub name: Option<String>,
    /// The name as in the source, without a build's hash.
    pub demangled: Option<String>,
    /// The architecture without features, such as `sm_90a` or `gfx90a`.
    pub arch: Option<String>,
    #[serde(flatten)]
    pub amd: Option<AmdTarget>,
    /// `cubin`, `ptx`, `lto`, `sass` for a saved listing, `hsaco`, `assembly`, `bitcode` or
    /// `spirv`.
    pub kind: &'static str,
    /// False for a device function.
    pub entry: Option<bool>,
    /// Where it was found, such as `a.whl > lib.so > .nv_fatbin > entry 7`.
    pub origin: String,
}

/// The modes that only AMD's kernels have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct AmdTarget {
    /// On AMD, whether the code needs xnack on or off. It is null if either will do.
    pub xnack: Option<bool>,
    /// On AMD, whether the code needs sramecc on or off. It is null if either will do.
    pub sramecc: Option<bool>,
    /// On AMD, the lanes of a wave.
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
