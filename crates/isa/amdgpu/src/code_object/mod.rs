//! AMD's code objects: ELF files of versions 2 to 6, linked or relocatable.
//!
//! Opening reads symbols, descriptors and metadata, and no code. The index borrows nothing, so
//! the methods that need the image take it again.

pub(crate) mod declared;
mod descriptor;
mod elf;
mod facts;
mod linked;
mod listing;
mod symbols;
mod target;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use isascope_amdgpu_source::{content_digest, settings};
use isascope_lines::{Code, Lines};
use isascope_model::{Gfx, Kernel, Setting, SourceMap};

use self::elf::Elf;
pub use self::elf::Relocation;
use self::linked::AddressMap;
pub use self::symbols::Function;
use self::symbols::{Role, Symbol};
use crate::Error;

/// The index of a code object.
#[derive(Clone, Debug)]
pub struct CodeObject {
    /// Its target.
    pub gfx: Gfx,
    /// Its version, from 2. `None` if it is not for the HSA runtime.
    pub version: Option<u8>,
    /// Whether it is yet to be linked.
    pub is_relocatable: bool,
    /// Its kernels and device functions, by section and then by address.
    pub functions: Vec<Function>,
    /// The symbols of executable sections, by section, address and name.
    symbols: Vec<Symbol>,
    lines: Lines,
    /// `None` inside if it cannot be read.
    addresses: OnceLock<Option<AddressMap>>,
}

/// A place in a function that has a symbol other than the function's own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label<'image> {
    /// Bytes from the function's start.
    pub offset: u64,
    /// What `llvm-objdump` prints as a heading there: the last name in byte order. At offset 0
    /// that can be the function's.
    pub heading: Cow<'image, str>,
    /// What it prints as the operand of a branch to there: the first name without a type.
    pub operand: Option<Cow<'image, str>>,
    /// Whether data starts there.
    pub is_data: bool,
}

impl CodeObject {
    /// Indexes an image. The kernels describe [`Self::functions`], in the same order.
    pub fn parse(image: &[u8]) -> Result<(Self, Vec<Kernel>), Error> {
        let elf = Elf::parse(image)?;
        let notes = elf.notes()?;
        let gfx = target::read(&elf, &notes)?;
        let (symbols, descriptors) = symbols::read(&elf)?;
        let mut functions = symbols::functions(&elf, &symbols)?;
        let mut kernels = facts::describe(image, gfx, &mut functions, &descriptors, &notes)?;
        let (version, is_relocatable) = (elf.version(), elf.is_relocatable());
        kernels.iter_mut().for_each(|it| it.gaps.is_unlinked = is_relocatable && version.is_some());
        let (lines, addresses) = (Lines::default(), OnceLock::new());
        Ok((Self { gfx, version, is_relocatable, functions, symbols, lines, addresses }, kernels))
    }

    /// Keeps the functions whose flag is set.
    pub fn retain(&mut self, wanted: &[bool]) {
        let mut wanted = wanted.iter();
        self.functions.retain(|_| wanted.next() == Some(&true));
    }

    /// What a kernel's descriptor and metadata say of its modes and its launch.
    pub fn settings(&self, function: &Function) -> Vec<Setting> {
        let modes = function.words.map(|words| settings::of_words(self.gfx, words));
        let shapes = function.shapes.map(|[block, cluster]| settings::of_shapes(block, cluster));
        modes.into_iter().flatten().chain(shapes.into_iter().flatten()).collect()
    }

    /// What the variables hold that a function names before it is linked.
    pub fn variables(&self, image: &[u8], function: &Function) -> Result<Option<Setting>, Error> {
        let relocations = self.relocations(image, function)?;
        let names = Vec::from_iter(relocations.iter().map(|it| it.symbol.as_str()));
        let contents =
            if names.is_empty() { Vec::new() } else { Elf::parse(image)?.variables(&names)? };
        Ok(Setting::variables(contents.into_iter().map(|it| content_digest(0, it))))
    }

    /// The labels in a function and its padding, by offset.
    pub fn labels<'image>(&self, image: &'image [u8], function: &Function) -> Vec<Label<'image>> {
        let index = |at| self.symbols.partition_point(|s| s.place() < (function.section_index, at));
        let Range { start, end } = function.addresses();
        let inside = &self.symbols[index(start)..index(end)];
        let name = |symbol: &Symbol| String::from_utf8_lossy(&image[symbol.name.clone()]);
        let places = inside.chunk_by(|a, b| a.address == b.address);
        let labelled = places.filter(|place| place.len() > 1 || !place[0].role.starts_function());
        let labels = labelled.map(|place| Label {
            offset: place[0].address - function.address,
            heading: name(&place[place.len() - 1]),
            operand: place.iter().find(|symbol| symbol.is_untyped).map(name),
            is_data: place.iter().all(|symbol| symbol.role == Role::Data),
        });
        labels.collect()
    }

    /// Which source line each of a function's instructions came from.
    pub fn source_map(&self, image: &[u8], function: &Function) -> Result<SourceMap, Error> {
        let (section, addresses) = (function.section_index, function.addresses());
        let code = Code { section, addresses, inner_functions: &[] };
        Ok(self.lines.source_map(image, &code)?)
    }

    /// The relocations in a function and its padding, by offset.
    pub fn relocations(&self, image: &[u8], function: &Function) -> Result<Vec<Relocation>, Error> {
        if !self.is_relocatable {
            return Ok(Vec::new());
        }
        Elf::parse(image)?.relocations(function.section_index, function.addresses())
    }
}

impl Function {
    /// With its padding.
    fn addresses(&self) -> Range<u64> {
        self.address..self.address + self.padded.len() as u64
    }

    /// The padding at the start of its section, if it comes right after that.
    pub fn lead(&self) -> Option<Self> {
        let start = self.padded.start - self.lead_bytes;
        (self.lead_bytes > 0).then(|| Self {
            name: String::new(),
            address: self.address - self.lead_bytes as u64,
            code: start..start,
            padded: start..self.padded.start,
            header_bytes: 0,
            lead_bytes: 0,
            ..self.clone()
        })
    }

    /// The name of its section, such as `.text`.
    pub fn section_name<'image>(&self, image: &'image [u8]) -> Cow<'image, str> {
        String::from_utf8_lossy(&image[self.section_name.clone()])
    }
}
