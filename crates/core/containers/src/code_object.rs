//! One image of GPU code, still packed.

use std::path::Path;
use std::sync::Arc;

use isascope_model::{Arch, Gfx, Kind, Launch, Origin, Step, Storage};
use isascope_profiles as profiles;

use crate::compression::Packed;
use crate::{Bytes, Error, elf};

/// A cubin, a PTX module or another image that a front end can read.
#[derive(Clone, Debug)]
pub struct CodeObject {
    /// Which front end reads it.
    pub kind: Kind,
    /// Where it was found.
    pub origin: Origin,
    /// Its fatbin header, if it has one.
    pub entry: Option<FatbinEntry>,
    /// What its framework recorded beside it.
    pub launch: Option<Arc<Launch>>,
    /// The line of its file that it starts at. Only a part of a text starts after 1.
    pub first_line: u32,
    /// Which of its section's fatbins or bundles it is in. A loader takes one image of each.
    pub fatbin: Option<u64>,
    /// Whether it is Triton's, and the metadata that says how it is launched is missing or damaged.
    pub lacks_launch: bool,
    /// What it takes up in its container.
    pub storage: Storage,
    pub(crate) recorded: Option<Arc<Recorded>>,
    pub(crate) packed: Packed,
    pub(crate) target: Option<Arch>,
    pub(crate) is_on_disk: bool,
}

/// What a profile has beside some code.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recorded {
    pub(crate) launches: Vec<profiles::Launch>,
    pub(crate) listing: Option<Arc<profiles::Listing>>,
    pub(crate) sources: Vec<(String, Bytes)>,
}

/// What a fatbin says about one of its images.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FatbinEntry {
    /// The target. Only here is the suffix `f` always recorded.
    pub arch: Arch,
    /// The major and minor version of the image's format.
    pub version: (u16, u16),
    /// The system that it was built on.
    pub host: &'static str,
    /// Whether addresses have 64 bits.
    pub is_64_bit: bool,
    /// Whether it was compiled for debugging.
    pub has_debug_info: bool,
    /// Whether it is compressed on its own.
    pub is_compressed: bool,
    /// The name of its source file.
    pub identifier: Option<String>,
    /// The options that PTX or LTO code is to be compiled with.
    pub options: Option<String>,
    /// If it is compressed together with other images: its place from 0, and the group's header.
    pub group: Option<(u32, Box<FatbinEntry>)>,
}

impl CodeObject {
    /// An image that is stored as it is.
    pub(crate) fn plain(kind: Kind, origin: Origin, bytes: Bytes) -> Self {
        Self::new(kind, origin, Packed::Stored(bytes))
    }

    pub(crate) fn new(kind: Kind, origin: Origin, packed: Packed) -> Self {
        Self {
            kind,
            origin,
            entry: None,
            launch: None,
            recorded: None,
            first_line: 1,
            fatbin: None,
            lacks_launch: false,
            storage: Storage { payload_bytes: packed.claimed_len(), ..Storage::default() },
            packed,
            target: None,
            is_on_disk: false,
        }
    }

    /// An image of an offload bundle, whose `id` names its target.
    pub(crate) fn bundled(kind: Kind, origin: Origin, id: &str, packed: Packed) -> Self {
        let sm = || id[id.rfind("sm_")?..].parse().ok();
        Self {
            target: Gfx::from_target_id(id).map(Arch::Gfx).or_else(sm),
            ..Self::new(kind, origin, packed)
        }
    }

    /// The file on disk that it is, or that it is a part of the text of. `.include` looks beside
    /// that. `None` inside a binary or an archive, and for standard input.
    pub fn path(&self) -> Option<&Path> {
        self.is_on_disk.then(|| self.origin.file())
    }

    /// The key of the framework's variant that it is.
    pub fn variant(&self) -> Option<&str> {
        Some(&self.launch.as_ref()?.variant)
    }

    /// The launches of its kernels that a profile has.
    pub fn launches(&self) -> &[profiles::Launch] {
        self.recorded.as_ref().map_or(&[], |it| &it.launches)
    }

    /// Gives it other launches.
    pub fn set_launches(&mut self, launches: Vec<profiles::Launch>) {
        Arc::make_mut(self.recorded.get_or_insert_default()).launches = launches;
    }

    /// The rows of the profile that its text was made from, if it is that.
    pub fn listing(&self) -> Option<&profiles::Listing> {
        self.recorded.as_ref()?.listing.as_deref()
    }

    /// A source file that is kept with it.
    pub fn source(&self, path: &str) -> Option<&Bytes> {
        Some(&self.recorded.as_ref()?.sources.iter().find(|it| it.0 == path)?.1)
    }

    /// The architecture that its container declares, which is known without unpacking.
    pub fn arch(&self) -> Option<Arch> {
        self.entry.as_ref().map(|entry| entry.arch).or(self.target)
    }

    /// Whether it lies among ordinary data, where the vendor's tools do not look.
    pub fn is_embedded(&self) -> bool {
        self.origin.steps().iter().any(|step| matches!(step, Step::Embedded(_)))
    }

    /// The unpacked size that its header claims. Only a hint: it has not been checked.
    pub fn claimed_len(&self) -> u64 {
        self.packed.claimed_len()
    }

    /// The image, decompressed and without its container's padding.
    pub fn unpack(&self) -> Result<Bytes, Error> {
        let bytes = self.packed.unpack().map_err(|cause| cause.at(&self.origin))?;
        let len = match self.kind {
            Kind::Cubin if self.entry.is_some() => elf::extent(&bytes),
            Kind::Ptx => Some(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)),
            _ => None,
        };
        Ok(bytes.head(len.unwrap_or(usize::MAX)))
    }
}
