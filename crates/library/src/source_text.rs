//! The text of source lines, from the files that are still on disk.
//!
//! An input can name any file, so only source code is read. What is made to be passed on quotes
//! only the project's own.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use isascope_containers::{Bytes, CodeObject, is_source_code, note_input, shared_utf8};
use isascope_model::SourceLine;
use isascope_results::words::{counted, printable};
use itertools::Itertools;

const MAX_FILE_BYTES: u64 = 16 << 20;

/// When the files that are kept pass this, they are forgotten.
const MAX_KEPT_BYTES: usize = 256 << 20;

/// Generated code can have very long lines.
const MAX_LINE_CHARS: usize = 160;

/// A note names no more files than this.
const MAX_NAMED: usize = 5;

/// Which source files a result may quote.
#[derive(Clone, Debug)]
pub enum Quote {
    /// None.
    Nothing,
    /// Those under the current folder or under one of these. That is safe to pass on.
    Project(Vec<PathBuf>),
    /// Any source code that the input names.
    Anything,
}

impl Default for Quote {
    fn default() -> Self {
        Self::Project(Vec::new())
    }
}

/// The source files that were there, but out of reach.
#[derive(Clone, Default)]
pub(crate) struct Withheld(Arc<Mutex<BTreeSet<PathBuf>>>);

impl Withheld {
    /// What is left out and how to include it. It names no folder.
    pub fn note(&self) -> Option<String> {
        let files = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let names = files.iter().take(MAX_NAMED).filter_map(|it| it.file_name());
        let more = (files.len() > MAX_NAMED).then_some("…".into());
        let names = names.map(|it| it.to_string_lossy()).chain(more).join(", ");
        let count = counted(files.len(), "source file");
        (!files.is_empty()).then(|| {
            format!("the text of {count} outside the current folder is left out ({}); --source-root DIR includes those under DIR", printable(&names))
        })
    }
}

/// Reads each file once, for all threads.
pub struct SourceText {
    /// Its folders have their links resolved.
    reach: Quote,
    withheld: Withheld,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    files: HashMap<PathBuf, Found>,
    bytes: usize,
}

enum Found {
    Text(Text),
    /// Source code that is out of reach, at this path.
    Withheld(PathBuf),
    Nothing,
}

struct Text {
    content: Vec<u8>,
    /// Where each line starts, and where one after the last would.
    starts: Vec<u32>,
}

impl SourceText {
    pub(crate) fn new(quote: &Quote, withheld: Withheld) -> Self {
        let mut reach = quote.clone();
        if let Quote::Project(roots) = &mut reach {
            roots.push(".".into());
            *roots = roots.iter().filter_map(|root| root.canonicalize().ok()).collect();
        }
        Self { reach, withheld, cache: Mutex::default() }
    }

    /// A line without its indentation, fit for a terminal. Its file is looked for in the report that
    /// the code came from, at the recorded path, and then beside the input.
    pub fn line(&self, object: &CodeObject, line: SourceLine<'_>) -> Option<String> {
        Some(self.indented_line(object, line)?.trim_start().to_owned())
    }

    /// [`Self::line`] with its indentation.
    pub fn indented_line(&self, object: &CodeObject, line: SourceLine<'_>) -> Option<String> {
        self.look_up(object, line).ok()?
    }

    /// Whether a file is there, and may not be quoted.
    pub fn is_withheld(&self, object: &CodeObject, file: &str) -> bool {
        self.look_up(object, SourceLine { file, line: 1 }).is_err()
    }

    fn look_up(
        &self,
        object: &CodeObject,
        line: SourceLine<'_>,
    ) -> Result<Option<String>, PathBuf> {
        if matches!(self.reach, Quote::Nothing) || !is_source_code(line.file_name()) {
            return Ok(None);
        }
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(content) = object.source(line.file) {
            let key = PathBuf::from(format!("{}\0{}", object.origin, line.file));
            return Ok(cache.kept(key, content).and_then(|it| it.line(line.line)));
        }
        let folder = object.origin.file().parent().unwrap_or(Path::new(""));
        // On Windows, to look at `\\host\share` is to log in to that host.
        let is_remote = matches!(line.file.as_bytes(), [b'/' | b'\\', b'/' | b'\\' | b'?', ..]);
        let recorded = (!is_remote).then(|| [line.file.into(), folder.join(line.file)]);
        let mut withheld = None;
        for path in recorded.into_iter().flatten().chain([folder.join(line.file_name())]) {
            match cache.get(path, &self.reach) {
                Found::Text(text) => return Ok(text.line(line.line)),
                Found::Withheld(path) => withheld = withheld.or_else(|| Some(path.clone())),
                Found::Nothing => {}
            }
        }
        self.withheld.0.lock().unwrap_or_else(PoisonError::into_inner).extend(withheld.clone());
        withheld.map_or(Ok(None), Err)
    }
}

impl Cache {
    fn make_room(&mut self) {
        if self.bytes > MAX_KEPT_BYTES {
            *self = Self::default();
        }
    }

    /// A file that an input keeps. It is the one that was compiled, whatever is on disk.
    fn kept(&mut self, key: PathBuf, content: &Bytes) -> Option<&Text> {
        self.make_room();
        let found = self.files.entry(key).or_insert_with(|| match content.len() as u64 {
            ..=MAX_FILE_BYTES => {
                self.bytes += content.len();
                Found::Text(Text::new(content))
            }
            _ => Found::Nothing,
        });
        if let Found::Text(text) = found { Some(text) } else { None }
    }

    fn get(&mut self, path: PathBuf, reach: &Quote) -> &Found {
        self.make_room();
        let mut find = |path: &PathBuf| {
            // A link with a source's name can lead anywhere.
            let real = path.canonicalize().ok().filter(|it| it.is_file())?;
            real.file_name().filter(|name| is_source_code(&name.to_string_lossy()))?;
            note_input(&real);
            if matches!(reach, Quote::Project(roots) if !roots.iter().any(|root| real.starts_with(root)))
            {
                return Some(Found::Withheld(real));
            }
            let text = Text::read(&real)?;
            self.bytes += text.content.len() + size_of_val(&text.starts[..]);
            Some(Found::Text(text))
        };
        self.files.entry(path).or_insert_with_key(|path| find(path).unwrap_or(Found::Nothing))
    }
}

impl Text {
    fn read(path: &Path) -> Option<Self> {
        // The path comes from the input. Opening a pipe would wait, and a device has no end.
        let len = fs::metadata(path).ok().filter(|it| it.is_file())?.len();
        if len > MAX_FILE_BYTES {
            return None;
        }
        let mut content = Vec::new();
        File::open(path).ok()?.take(len).read_to_end(&mut content).ok()?;
        Some(Self::new(&content.into()))
    }

    fn new(content: &Bytes) -> Self {
        let content = shared_utf8(content).to_vec();
        let mut starts = vec![0];
        for line in content.split_inclusive(|&byte| byte == b'\n') {
            starts.push(starts[starts.len() - 1] + line.len() as u32);
        }
        Self { content, starts }
    }

    fn line(&self, number: u32) -> Option<String> {
        let [start, end] = *self.starts.get((number as usize).checked_sub(1)?..)?.first_chunk()?;
        let bytes = self.content[start as usize..end as usize].trim_ascii_end();
        let tabs = bytes.iter().take(MAX_LINE_CHARS / 4).take_while(|&&byte| byte == b'\t').count();
        let text = String::from_utf8_lossy(&bytes[..bytes.len().min(4 * (MAX_LINE_CHARS + 1))]);
        let mut chars = text.chars().map(|each| if each == '\t' { ' ' } else { each });
        let mut shown = "   ".repeat(tabs);
        shown.extend(chars.by_ref().take(MAX_LINE_CHARS));
        shown.extend(chars.next().map(|_| '…'));
        Some(printable(&shown).into_owned())
    }
}
