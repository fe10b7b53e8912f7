//! The rows that every byte is in, and the files, code objects and functions that they refer to.

use std::ops::Range;
use std::sync::Arc;

use isascope_model::{Arch, Kernel, Kind, Launch, Origin, Overhead};

/// Where the bytes of some inputs' GPU code go.
#[derive(Clone, Debug, Default)]
pub struct Account {
    /// The size on disk of the inputs that have GPU code.
    pub input_bytes: u64,
    /// The innermost files that have GPU code.
    pub files: Vec<File>,
    /// The code objects that no filter left out.
    pub images: Vec<Image>,
    /// Their kernels and device functions that no filter left out.
    pub functions: Vec<Function>,
    pub(crate) names: Vec<Name>,
    /// The names of sections within code objects.
    pub(crate) sections: Vec<String>,
    /// The size of each compressed stream.
    pub(crate) streams: Vec<u64>,
    /// Those of a stream, of a code object and of a function each follow one another.
    pub(crate) rows: Vec<Row>,
}

/// A file on disk or in an archive.
#[derive(Clone, Debug)]
pub struct File {
    /// Where it is.
    pub origin: Origin,
    /// That without the input's own path, if there is only one input.
    pub label: String,
    /// Its size, with the host's code and data.
    pub bytes: u64,
    /// What it takes up in a wheel.
    pub zipped_bytes: Option<u64>,
    /// Where its GPU code is.
    pub sections: Vec<HostSection>,
}

/// The GPU code in one section of a host binary.
#[derive(Clone, Debug)]
pub struct HostSection {
    /// `None` if the file has no sections.
    pub name: Option<String>,
    /// All of a section that is for GPU code. Of a data section, only the images in it.
    pub bytes: u64,
}

/// A cubin, a PTX module or another code object.
#[derive(Clone, Debug)]
pub struct Image {
    /// Where it is.
    pub origin: Origin,
    /// The form of its code.
    pub kind: Kind,
    /// The GPU that it was compiled for.
    pub arch: Option<Arch>,
    /// Whether it is a relocatable copy that a device-linked binary keeps.
    pub is_link_input: bool,
    /// Whether it is stored in a compressed stream.
    pub is_compressed: bool,
    /// Its architecture and kind, such as `sm_90 ptx`.
    pub target: String,
    pub(crate) launch: Option<Arc<Launch>>,
    pub(crate) place: String,
    pub(crate) arch_label: String,
    pub(crate) stream: Option<u32>,
    pub(crate) function_count: usize,
    pub(crate) rows: Range<usize>,
}

/// A kernel or a device function in one code object.
#[derive(Clone, Debug)]
pub struct Function {
    /// An index into [`Account::images`].
    pub image: usize,
    pub(crate) name: usize,
    pub(crate) arch: Option<Arch>,
    pub(crate) is_entry: Option<bool>,
    pub(crate) wave_size: Option<u8>,
    pub(crate) code_bytes: Option<u64>,
    /// A hash of its code.
    pub(crate) digest: Option<u64>,
    pub(crate) rows: Range<usize>,
}

/// A kernel's names, which hold no hash of a build.
#[derive(Clone, Debug)]
pub struct Name {
    /// The symbol. Empty if it has none.
    pub symbol: String,
    /// That as the source spells it.
    pub demangled: String,
    /// That without template arguments and parameters.
    pub family: String,
    /// With the variant, which tells Triton's kernels of one name apart, if it has one.
    pub(crate) label: Option<String>,
}

/// Bytes that are alike in every respect. A large library has a million, so indexes are short.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub(crate) file: u32,
    pub(crate) host_section: u32,
    pub(crate) image: Option<u32>,
    pub(crate) content: Content,
    pub(crate) stored: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Content {
    /// A part of a code object that was read.
    Section {
        name: u32,
        function: Option<u32>,
        unpacked: u64,
    },
    /// The header and the padding that a code object has in its container.
    Framing,
    /// A code object that was not read, because it repeats linked code.
    LinkInput,
    Overhead(Overhead),
}

impl Account {
    /// The size of all GPU sections and embedded images, whatever the filters.
    pub fn gpu_bytes(&self) -> u64 {
        self.files.iter().map(File::gpu_bytes).sum()
    }

    /// A function's names.
    pub fn name(&self, function: &Function) -> &Name {
        &self.names[function.name]
    }

    /// A function as the model's kernel, with its identity and the size of its code.
    pub fn kernel(&self, function: &Function) -> Kernel {
        let image = &self.images[function.image];
        let mut kernel = Kernel::new(self.name(function).symbol.clone(), image.kind, function.arch);
        (kernel.is_entry, kernel.wave_size) = (function.is_entry, function.wave_size);
        kernel.resources.code_bytes = function.code_bytes;
        kernel.launch = image.launch.clone().filter(|_| kernel.is_entry != Some(false));
        kernel
    }
}

impl File {
    /// The size of its GPU sections and embedded images.
    pub fn gpu_bytes(&self) -> u64 {
        self.sections.iter().map(|section| section.bytes).sum()
    }
}

impl Name {
    /// What tells it from other kernels, and is the same in every build.
    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.demangled)
    }
}
