//! The text of source lines, from the files that are still on disk.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use isascope_model::SourceLine;
use isascope_views::printable;

use crate::Origin;

const MAX_FILE_BYTES: u64 = 16 << 20;

/// When the files that are kept pass this, they are forgotten.
const MAX_KEPT_BYTES: usize = 256 << 20;

/// Generated code can have very long lines.
const MAX_LINE_CHARS: usize = 160;

/// Reads each file once, for all threads.
#[derive(Default)]
pub(super) struct SourceText(Mutex<Cache>);

#[derive(Default)]
struct Cache {
    /// `None` for a path that cannot be read.
    files: HashMap<PathBuf, Option<Text>>,
    bytes: usize,
}

struct Text {
    content: Vec<u8>,
    /// Where each line starts, and where one after the last would.
    starts: Vec<u32>,
}

impl SourceText {
    /// A line without its indentation, fit for a terminal. Its file is looked for at the recorded
    /// path, and then beside the input that `origin` names.
    pub(super) fn line(&self, origin: &Origin, line: SourceLine<'_>) -> Option<String> {
        Some(self.indented_line(origin, line)?.trim_start().to_owned())
    }

    /// [`Self::line`] with its indentation.
    pub(super) fn indented_line(&self, origin: &Origin, line: SourceLine<'_>) -> Option<String> {
        let folder = origin.file().parent().unwrap_or(Path::new(""));
        // On Windows, to look at `\\host\share` is to log in to that host.
        let is_remote = matches!(line.file.as_bytes(), [b'/' | b'\\', b'/' | b'\\' | b'?', ..]);
        let recorded = (!is_remote).then(|| [line.file.into(), folder.join(line.file)]);
        let mut cache = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut paths = recorded.into_iter().flatten().chain([folder.join(line.file_name())]);
        paths.find_map(|path| Some(cache.get(path)?.line(line.line)))?
    }
}

impl Cache {
    fn get(&mut self, path: PathBuf) -> Option<&Text> {
        if self.bytes > MAX_KEPT_BYTES {
            *self = Self::default();
        }
        let read = |path: &PathBuf| {
            let text = Text::read(path)?;
            self.bytes += text.content.len() + size_of_val(&text.starts[..]);
            Some(text)
        };
        self.files.entry(path).or_insert_with_key(read).as_ref()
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
        let mut starts = vec![0];
        for line in content.split_inclusive(|&byte| byte == b'\n') {
            starts.push(starts[starts.len() - 1] + line.len() as u32);
        }
        Some(Self { content, starts })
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
