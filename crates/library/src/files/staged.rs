//! Files that appear whole or not at all, and together with the others of their run.

use std::cell::LazyCell;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::draft::Draft;

const BUFFER_BYTES: usize = 64 << 10;

/// What becomes of a file that already has the right content.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfUnchanged {
    Keep,
    Replace,
}

/// An output that [`commit`] puts in place. Its errors name it.
pub struct Staged {
    writer: BufWriter<Box<dyn Write>>,
    name: String,
    /// A device or a pipe has none, and is written directly.
    replacement: Option<Draft>,
    /// Whether there is an old file.
    replaces: bool,
    /// The rest of the old file, for as long as it matches what was written.
    old: Option<BufReader<File>>,
}

impl Staged {
    /// A file, or standard output if there is no path.
    pub fn open(path: Option<&Path>, unchanged: IfUnchanged) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::stdout()) };
        Self::file(path, unchanged).with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn stdout() -> Self {
        Self::direct(Box::new(io::stdout().lock()), "standard output".into())
    }

    /// A stream, under the name that errors give it.
    pub fn direct(writer: Box<dyn Write>, name: String) -> Self {
        let writer = BufWriter::with_capacity(BUFFER_BYTES, writer);
        Self { writer, name, replacement: None, replaces: false, old: None }
    }

    fn file(path: &Path, unchanged: IfUnchanged) -> io::Result<Self> {
        let name = path.display().to_string();
        let existing = fs::metadata(path).ok();
        if let Some(stream) = stream_name(path) {
            let writer: Box<dyn Write> = match &*stream {
                "1" | "stdout" => Box::new(io::stdout().lock()),
                "2" | "stderr" => Box::new(io::stderr()),
                _ => Box::new(File::options().append(true).open(path)?),
            };
            return Ok(Self::direct(writer, name));
        }
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Ok(Self::direct(Box::new(File::options().write(true).open(path)?), name));
        }
        let draft = Draft::new(resolved(path)?)?;
        let file = draft.file.try_clone()?;
        let old = (unchanged == IfUnchanged::Keep).then(|| File::open(path).ok()).flatten();
        Ok(Self {
            replacement: Some(draft),
            replaces: existing.is_some(),
            old: old.map(|old| BufReader::with_capacity(BUFFER_BYTES, old)),
            ..Self::direct(Box::new(file), name)
        })
    }

    /// Whether what is written takes effect at once, and cannot be taken back.
    pub fn is_direct(&self) -> bool {
        self.replacement.is_none()
    }

    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.name))
    }
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.old.take_if(|old| !continues_with(old, bytes));
        self.writer.write_all(bytes).map(|()| bytes.len()).map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| self.named(error))
    }
}

/// Puts the outputs in place, unless one cannot be completed or would replace an input or another.
pub fn commit<'a>(
    mut outputs: Vec<Staged>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let inputs = LazyCell::new(|| {
        Vec::from_iter(inputs.into_iter().filter_map(|input| input.canonicalize().ok()))
    });
    let mut targets = Vec::new();
    for output in &mut outputs {
        output.flush()?;
        let Some(Draft { target, .. }) = &output.replacement else { continue };
        if output.replaces && (inputs.contains(target) || isascope_containers::is_input(target)) {
            bail!("cannot write {}: it is also an input", output.name);
        } else if targets.contains(&target) {
            bail!("cannot write {}: it is named as two outputs", output.name);
        }
        targets.push(target);
    }
    let mut complete = Vec::new();
    for Staged { name, replacement, old, .. } in outputs {
        // This also closes the old file, as Windows does not replace one that is open.
        let is_same = old.is_some_and(|mut old| old.fill_buf().is_ok_and(<[u8]>::is_empty));
        if let Some(draft) = replacement.filter(|_| !is_same) {
            let failure = format!("cannot write {name}");
            complete.push((draft.complete().context(failure.clone())?, failure));
        }
    }
    complete.into_iter().try_for_each(|(ready, failure)| ready.put_in_place().context(failure))
}

/// Writes all of one file.
pub fn write_file(path: &Path, inputs: &[PathBuf], content: &[u8]) -> Result<()> {
    let mut output = Staged::open(Some(path), IfUnchanged::Replace)?;
    output.write_all(content)?;
    commit(vec![output], inputs.iter().map(PathBuf::as_path))
}

/// Whether a path stands for a stream that is open already, such as `/dev/stdout`. A file behind
/// that belongs to whoever opened it, and is only added to.
pub fn is_stream(path: &Path) -> bool {
    stream_name(path).is_some()
}

/// Its last part, after any links to it.
fn stream_name(path: &Path) -> Option<String> {
    const MAX_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(std::path::absolute(path).ok(), follow).take(MAX_LINKS).find_map(|path| {
        let (folder, name) = (path.parent()?.canonicalize().ok()?, path.file_name()?.to_str()?);
        let is_descriptor =
            folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"));
        let is_standard = folder == Path::new("/dev") && ["stdout", "stderr"].contains(&name);
        (is_descriptor || is_standard).then(|| name.to_owned())
    })
}

/// The one path of a file that need not exist yet.
fn resolved(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        let absolute = std::path::absolute(path)?;
        let names_folder = absolute.to_string_lossy().ends_with(std::path::is_separator);
        match (absolute.parent(), absolute.file_name()) {
            (Some(folder), Some(name)) if !names_folder => Ok(folder.canonicalize()?.join(name)),
            _ => Err(error),
        }
    })
}

/// Reads on, and tells whether these bytes came next.
fn continues_with(reader: &mut impl BufRead, mut bytes: &[u8]) -> bool {
    while !bytes.is_empty() {
        let Ok(buffered) = reader.fill_buf() else { return false };
        let len = buffered.len().min(bytes.len());
        if len == 0 || buffered[..len] != bytes[..len] {
            return false;
        }
        reader.consume(len);
        bytes = &bytes[len..];
    }
    true
}
