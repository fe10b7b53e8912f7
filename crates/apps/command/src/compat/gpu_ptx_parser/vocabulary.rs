//! The lists that give opcodes, state spaces and types their codes.

use std::io::Write;

use rustc_hash::FxHashMap;

/// Each line with its offset, as Python reads text: LF, CRLF and a lone CR all end one.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let len = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let line = (start, &rest[..len]);
        start += len + if rest[len..].starts_with(b"\r\n") { 2 } else { 1 };
        Some(line)
    })
}

pub(super) struct List {
    pub(super) entries: Vec<Vec<u8>>,
    /// The first place of each entry.
    places: FxHashMap<Vec<u8>, usize>,
}

impl List {
    pub(super) fn new(text: &[u8]) -> Self {
        let entry = |line: &[u8]| {
            line.split(|&byte| byte == b'\t').next().unwrap_or(line).trim_ascii().to_vec()
        };
        let entries = Vec::from_iter(lines(text).map(|(_, line)| entry(line)));
        let places = entries.iter().enumerate().rev().map(|(place, entry)| (entry.clone(), place));
        Self { places: places.collect(), entries }
    }

    fn place(&self, entry: &[u8]) -> Option<usize> {
        self.places.get(entry).copied()
    }
}

pub(super) struct Vocabulary {
    pub(super) opcodes: List,
    pub(super) spaces: List,
    pub(super) types: List,
}

/// What the first word of a line decides.
pub(super) struct Mnemonic {
    pub(super) opcode: usize,
    pub(super) is_load: bool,
    pub(super) is_store: bool,
    /// 2 or 4, for `v2` and `v4` alone.
    pub(super) vector_len: Option<usize>,
    /// The class of what it writes.
    pub(super) class: u8,
    /// The codes of the opcode, the space and the type.
    pub(super) code: Vec<u8>,
    /// Its line in the readable sequence.
    pub(super) readable: Vec<u8>,
}

impl Vocabulary {
    /// `None` if the word starts no instruction. That includes `ret;`, for its `;`.
    pub(super) fn mnemonic(&self, word: &[u8]) -> Option<Mnemonic> {
        let parts = Vec::from_iter(word.split(|&byte| byte == b'.'));
        let (first, last) = (*parts.first()?, *parts.last()?);
        let opcode = self.opcodes.place(first)?;
        let inner = parts.get(1..parts.len() - 1).unwrap_or_default();
        let space = inner.iter().find_map(|part| Some((*part, self.spaces.place(part)? + 1)));
        let data_type = self.types.place(last).map(|place| (last, place + 1));
        let [space_code, type_code] = [space, data_type].map(|found| found.map_or(0, |it| it.1));
        let mut code = Vec::new();
        let _ = write!(code, "{opcode:03}{space_code}{type_code:02}");
        let named = [Some(first), space.map(|it| it.0), data_type.map(|it| it.0)];
        let mut readable = Vec::from_iter(named.into_iter().flatten()).join(&b'.');
        readable.push(b'\n');
        let is_load = first == b"ld";
        // The code counts from 1 and the place from 0, so this picks the space before `shared`.
        let is_shared = self.spaces.place(b"shared") == Some(space_code);
        let has = |part: &[u8]| parts.contains(&part);
        Some(Mnemonic {
            opcode,
            is_load,
            is_store: first == b"st",
            vector_len: has(b"v2").then_some(2).or(has(b"v4").then_some(4)),
            class: u8::from(is_load) + u8::from(is_load && is_shared),
            code,
            readable,
        })
    }
}
