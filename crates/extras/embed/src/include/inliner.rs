//! The walk through a source and all that it includes.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use twox_hash::XxHash64;

use super::{BYTE_ORDER_MARK, MAX_DEPTH, MAX_INCLUDED_BYTES, MAX_INCLUDES};
use super::{Cause, Directive, Error, IfMissing, Include, Kind, Place, Syntax};

/// Inlines the includes of any number of sources, reading each included file once.
pub struct Inliner<S> {
    syntax: S,
    /// Every path that was tried, with the file if one is there.
    tried: HashMap<PathBuf, Option<Rc<Scanned<Vec<u8>>>>>,
    included: Vec<PathBuf>,
}

struct Scanned<Text> {
    path: PathBuf,
    /// The same for all paths to one file.
    identity: PathBuf,
    text: Text,
    directives: Vec<Directive>,
    is_once: bool,
}

impl<Text: AsRef<[u8]>> Scanned<Text> {
    fn new(path: &Path, text: Text, directives: Vec<Directive>) -> Self {
        let identity = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let is_once = directives.iter().any(|directive| directive.kind == Kind::Once);
        Self { path: path.to_owned(), identity, text, directives, is_once }
    }

    /// A directive of several lines is placed at its last, as the others are comments.
    fn place(&self, directive: &Directive) -> Place {
        let before = &self.text.as_ref()[..directive.span.end];
        Place { path: self.path.clone(), line: 1 + memchr::memchr_iter(b'\n', before).count() }
    }
}

/// The state of one source's expansion.
#[derive(Default)]
struct Expansion {
    source: PathBuf,
    /// Each line so far, with an LF after it.
    lines: Vec<u8>,
    is_changed: bool,
    /// The identities of the files that are being inlined.
    open: Vec<PathBuf>,
    conditional_depth: usize,
    /// The files with `#pragma once` that were inlined outside of any conditional part.
    settled: HashSet<PathBuf>,
    /// Those that were inlined where the compiler may skip them, and so got a guard.
    guarded: HashSet<PathBuf>,
    includes: usize,
    included_bytes: usize,
}

impl Expansion {
    fn push(&mut self, lines: &[u8]) {
        self.lines.extend_from_slice(lines);
        self.lines.push(b'\n');
    }
}

impl<S: Syntax> Inliner<S> {
    /// An inliner for one language.
    pub fn new(syntax: S) -> Self {
        Self { syntax, tried: HashMap::new(), included: Vec::new() }
    }

    /// The files that were included so far.
    pub fn included(&self) -> &[PathBuf] {
        &self.included
    }

    /// The `text` of the source at `path` with its includes inlined, or `None` if nothing changes.
    pub fn expand(&mut self, path: &Path, text: &[u8]) -> Result<Option<Vec<u8>>, Error> {
        let directives = self.syntax.scan(text);
        if directives.is_empty() {
            return Ok(None);
        }
        let mut expansion = Expansion { source: path.to_owned(), ..Expansion::default() };
        expansion.lines.reserve(2 * text.len());
        self.walk(&Scanned::new(path, text, directives), &mut expansion)?;
        expansion.lines.pop();
        Ok(expansion.is_changed.then_some(expansion.lines))
    }

    fn walk(&mut self, file: &Scanned<impl AsRef<[u8]>>, to: &mut Expansion) -> Result<(), Error> {
        let text = file.text.as_ref();
        let mut next_line = 0;
        to.open.push(file.identity.clone());
        for directive in &file.directives {
            let fail = |cause| Error { cause, place: file.place(directive), included_from: vec![] };
            let replacement = match &directive.kind {
                Kind::Include(include) => {
                    match (self.find(include, &file.path, &to.source), include.if_missing) {
                        (Ok(None), IfMissing::Keep) => continue,
                        (Ok(None), IfMissing::Drop) => None,
                        (Ok(None), IfMissing::Fail) => {
                            return Err(fail(Cause::NotFound(include.name.clone())));
                        }
                        (Ok(Some(found)), _) => admit(&found, to).map_err(fail)?.then_some(found),
                        (Err(cause), _) => return Err(fail(cause)),
                    }
                }
                // The source keeps its own, as it may be embedded to serve as a header.
                Kind::Once if to.open.len() == 1 => continue,
                Kind::Once | Kind::Dropped => None,
                Kind::If | Kind::EndIf => {
                    let step = if directive.kind == Kind::If { 1 } else { -1 };
                    to.conditional_depth = to.conditional_depth.saturating_add_signed(step);
                    continue;
                }
                Kind::Malformed(reason) => return Err(fail(Cause::Malformed(reason))),
            };
            to.is_changed = true;
            to.lines.extend_from_slice(&text[next_line..directive.span.start]);
            next_line = directive.span.end + 1;
            if let Some(included) = replacement {
                self.walk_included(&included, to).map_err(|mut error| {
                    error.included_from.push(file.place(directive));
                    error
                })?;
            }
        }
        if let Some(rest) = text.get(next_line..) {
            to.push(rest);
        }
        to.open.pop();
        Ok(())
    }

    fn walk_included(&mut self, file: &Scanned<Vec<u8>>, to: &mut Expansion) -> Result<(), Error> {
        if file.is_once {
            let files = if to.conditional_depth == 0 { &mut to.settled } else { &mut to.guarded };
            files.insert(file.identity.clone());
        }
        if !to.guarded.contains(&file.identity) {
            return self.walk(file, to);
        }
        // A name made from the path would differ from one checkout to the next.
        let name = format!("ISASCOPE_ONCE_{:016X}", XxHash64::oneshot(0, &file.text));
        to.push(format!("#ifndef {name}\n#define {name}").as_bytes());
        self.walk(file, to)?;
        to.push(b"#endif");
        Ok(())
    }

    fn find(
        &mut self,
        include: &Include,
        includer: &Path,
        source: &Path,
    ) -> Result<Option<Rc<Scanned<Vec<u8>>>>, Cause> {
        let mut not_a_file = None;
        for path in self.syntax.candidates(include, includer, source) {
            if !self.tried.contains_key(&path) {
                match self.read(&path) {
                    Ok(file) => self.tried.insert(path.clone(), file.map(Rc::new)),
                    // As for a compiler, a folder does not hide a file further along the path.
                    Err(cause @ Cause::NotAFile(_)) => {
                        not_a_file.get_or_insert(cause);
                        continue;
                    }
                    Err(cause) => return Err(cause),
                };
            }
            if let Some(file) = &self.tried[&path] {
                return Ok(Some(Rc::clone(file)));
            }
        }
        not_a_file.filter(|_| include.if_missing != IfMissing::Keep).map_or(Ok(None), Err)
    }

    fn read(&mut self, path: &Path) -> Result<Option<Scanned<Vec<u8>>>, Cause> {
        let unreadable = |error| Cause::Unreadable(path.to_owned(), error);
        let is_missing = |kind| matches!(kind, ErrorKind::NotFound | ErrorKind::NotADirectory);
        match fs::metadata(path) {
            Err(error) if is_missing(error.kind()) => return Ok(None),
            Err(error) => return Err(unreadable(error)),
            Ok(found) if !found.is_file() => return Err(Cause::NotAFile(path.to_owned())),
            Ok(found) if found.len() > MAX_INCLUDED_BYTES as u64 => return Err(Cause::TooLarge),
            Ok(_) => {}
        }
        let mut text = fs::read(path).map_err(unreadable)?;
        if text.starts_with(BYTE_ORDER_MARK) {
            text.drain(..BYTE_ORDER_MARK.len());
        }
        let part = self.syntax.included_part(&text);
        text.truncate(part.ok_or_else(|| Cause::NotText(path.to_owned()))?.len());
        self.included.push(path.to_owned());
        let directives = self.syntax.scan(&text);
        Ok(Some(Scanned::new(path, text, directives)))
    }
}

/// Whether a file is to be inlined at this point, which the limits may forbid.
fn admit(file: &Scanned<Vec<u8>>, to: &mut Expansion) -> Result<bool, Cause> {
    let is_open = to.open.contains(&file.identity);
    if file.is_once && (is_open || to.settled.contains(&file.identity)) {
        return Ok(false);
    }
    to.includes += 1;
    to.included_bytes += file.text.len();
    if is_open {
        Err(Cause::Cycle(file.path.clone()))
    } else if to.open.len() >= MAX_DEPTH {
        Err(Cause::TooDeep)
    } else if to.includes > MAX_INCLUDES || to.included_bytes > MAX_INCLUDED_BYTES {
        Err(Cause::TooLarge)
    } else {
        Ok(true)
    }
}
