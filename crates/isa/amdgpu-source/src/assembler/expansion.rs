//! The directives that add lines: macros, repeats and includes.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::state::{Assembler, Expansion};
use crate::error::{Step, printable, quoted};
use crate::text::cursor::Cursor;
use crate::text::lines::{self, Line, UNCLOSED_COMMENT};
use crate::text::macros::{self, Macro, Parameter};
use crate::text::stream::Source;

impl Assembler<'_> {
    fn push(&mut self, source: Source, lines: Rc<[Line]>) -> Step {
        self.stream.push(source, lines, self.conditionals.len())
    }

    pub(super) fn define_macro(&mut self, mut cursor: Cursor) -> Step {
        let name = cursor.symbol()?.to_owned();
        if self.expansion.macros.contains_key(&name) {
            return Err(format!("macro {} is already defined", quoted(&name)));
        }
        let parameters = macros::parameters(cursor)?;
        let body = self.stream.block(&[".macro"], &[".endm", ".endmacro"])?;
        let defined = Macro { name: name.clone(), parameters, body, calls: Cell::new(0) };
        self.expansion.macros.insert(name, Rc::new(defined));
        Ok(())
    }

    pub(super) fn purge_macro(&mut self, name: &str) -> Step {
        let purged = self.expansion.macros.remove(name);
        purged.map(drop).ok_or_else(|| format!("macro {} is not defined", quoted(name)))
    }

    pub(super) fn call(&mut self, callee: Rc<Macro>, cursor: Cursor) -> Step {
        let Expansion { alternate, calls: serial, .. } = self.expansion;
        let values = callee.arguments(cursor, alternate, &mut self.symbols)?;
        let count = callee.calls.replace(callee.calls.get() + 1);
        self.expansion.calls += 1;
        let body = callee.body.clone();
        self.push(Source::Call { callee, values, serial, count, alternate }, body)
    }

    pub(super) fn exit_macro(&mut self, directive: &str) -> Step {
        let open =
            self.stream.exit().ok_or_else(|| format!("`{directive}` is outside any macro"))?;
        self.conditionals.truncate(open);
        Ok(())
    }

    pub(super) fn repeat(&mut self, mut cursor: Cursor) -> Step {
        let times = self.symbols.absolute(&mut cursor)?;
        cursor.expect_end()?;
        let times = times.try_into().map_err(|_| format!("cannot repeat {times} times"))?;
        self.repeat_body(Source::Repeat { times })
    }

    /// `.irp`, or `.irpc` if `by_letter`.
    pub(super) fn repeat_for_each(&mut self, mut cursor: Cursor, by_letter: bool) -> Step {
        let Expansion { alternate, calls: serial, .. } = self.expansion;
        let parameter = [Parameter { name: cursor.symbol()?.to_owned(), ..Parameter::default() }];
        cursor.expect(",")?;
        let mut values = Vec::new();
        while !cursor.is_done() {
            values.push(macros::value(&mut cursor, alternate, &mut self.symbols)?);
            cursor.eat(",");
        }
        if by_letter {
            values = values.concat().chars().map(String::from).collect();
        }
        self.repeat_body(Source::Each { parameter, values, serial, alternate })
    }

    fn repeat_body(&mut self, source: Source) -> Step {
        let body = self.stream.block(&[".rept", ".rep", ".irp", ".irpc"], &[".endr"])?;
        self.push(source, body)
    }

    pub(super) fn include(&mut self, name: String) -> Step {
        let key = (self.stream.place.file, name);
        if let Some(lines) = self.expansion.included.get(&key) {
            return self.push(Source::File, lines.clone());
        }
        let (path, bytes) = self.find_file(&key.1)?;
        let file = self.stream.files.len() as u32;
        self.stream.files.push(printable(&path.display().to_string()));
        self.expansion.paths.push(path);
        self.stream.charge(bytes.len())?;
        let lines = lines::split(&bytes, file).map_err(|place| {
            self.stream.place = place;
            UNCLOSED_COMMENT
        })?;
        self.expansion.included.insert(key, lines.clone());
        self.push(Source::File, lines)
    }

    pub(super) fn find_file(&self, name: &str) -> Step<(PathBuf, Vec<u8>)> {
        let including = match self.stream.place.file {
            0 => self.options.path,
            file => Some(self.expansion.paths[file as usize - 1].as_path()),
        };
        let folders = including.and_then(Path::parent).into_iter().chain([Path::new("")]);
        let shown = quoted(name);
        for folder in folders.chain(self.options.include_folders.iter().map(PathBuf::as_path)) {
            let path = folder.join(name);
            let read = (self.options.read)(&path);
            if let Some(bytes) = read.map_err(|error| format!("cannot read {shown}: {error}"))? {
                return Ok((path, bytes));
            }
        }
        Err(format!(
            "cannot find {shown} next to this file, in the current folder or in an -I folder"
        ))
    }
}
