//! What a file's name says that it should be.
//!
//! Content decides how a file is read. Where the content is nothing that we know, the name decides
//! whether that is some other file or a damaged one.

/// What a name leads one to expect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expected {
    /// GPU code and nothing else.
    GpuCode,
    /// An archive or a compressed file.
    Package,
    /// A library or an object file. A text of that name is a linker's script or the like.
    HostCode,
    /// GPU code as text, or another language that shares the extension.
    Listing,
    /// Any binary, but not nothing.
    Content,
    /// A program's source or its manual, which may quote GPU code.
    Source,
    /// Weights, tables and media, which are large and not worth searching.
    Data,
    Anything,
}

#[rustfmt::skip]
const EXTENSIONS: [(Expected, &[&str]); 6] = [
    (Expected::GpuCode, &["cubin", "fatbin", "hsaco", "hipfb", "kpack", "ptx", "amdgcn", "ncu-rep"]),
    (Expected::Package, &["whl", "zip", "conda", "deb", "tar", "gz", "tgz", "xz", "txz", "zst", "tzst", "bz2", "tbz2", "br", "lzma", "ncu-repz"]),
    (Expected::HostCode, &["so", "o", "a", "co", "dll", "pyd"]),
    (Expected::Listing, &["sass", "s", "asm", "isa"]),
    (Expected::Content, &["bin", "elf", "exe", "lib", "obj"]),
    (Expected::Data, &["safetensors", "gguf", "npy", "parquet", "arrow", "png", "jpg", "jpeg", "gif", "webp", "mp3", "mp4", "wav"]),
];

/// The languages that kernels are written in, or generated from.
#[rustfmt::skip]
const SOURCE: [&str; 55] = [
    "c", "cc", "cpp", "cxx", "c++", "h", "hh", "hpp", "hxx", "h++", "inc", "inl", "ipp", "tcc", "tpp", "cppm", "cu", "cuh",
    "hip", "cl", "clcpp", "py", "pyx", "rs", "jl", "mojo", "zig", "d", "chpl", "go", "java", "cs", "swift", "f", "f90",
    "f95", "f03", "f08", "cuf", "ll", "mlir", "ttir", "ttgir", "llir", "ptx", "s", "asm", "amdgcn", "hlsl", "glsl", "comp",
    "slang", "wgsl", "metal", "sycl",
];

/// Other texts that only quote GPU code.
const QUOTING: [&str; 9] = ["pyi", "mir", "td", "rst", "html", "ipynb", "cmake", "jinja", "js"];

/// In lower case. That of `libk.so.1.2` is `so`.
pub(crate) fn extension(name: &str) -> String {
    let versioned = name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit());
    let name = if versioned.ends_with(".so") { versioned } else { name };
    name.rsplit_once('.').map_or(String::new(), |(_, last)| last.to_ascii_lowercase())
}

/// Whether a file of this name is source code.
pub fn is_source_code(name: &str) -> bool {
    SOURCE.contains(&&*extension(name))
}

/// `name` has no folders.
pub(crate) fn expected(name: &str) -> Expected {
    // These are how a container's layer and macOS speak of the file whose name follows.
    if name.starts_with(".wh.") || name.starts_with("._") {
        return Expected::Data;
    }
    let extension = extension(name);
    match EXTENSIONS.iter().find(|(_, all)| all.contains(&&*extension)) {
        Some((expected, _)) => *expected,
        None if is_source_code(name) || QUOTING.contains(&&*extension) => Expected::Source,
        None => Expected::Anything,
    }
}

impl Expected {
    /// Whether a file of this name is a fault if it is empty.
    pub(crate) fn needs_content(self) -> bool {
        !matches!(self, Self::Source | Self::Data | Self::Anything)
    }
}

/// The name of what a compressed file holds.
pub(crate) fn unpacked(name: &str) -> String {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    match &*extension(name) {
        "gz" | "xz" | "zst" | "bz2" => stem.to_owned(),
        "tgz" | "txz" | "tzst" | "tbz2" => format!("{stem}.tar"),
        "ncu-repz" => format!("{stem}.ncu-rep"),
        _ => name.to_owned(),
    }
}
