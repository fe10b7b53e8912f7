//! Source lines, from `.file` and `.loc`.

use isascope_model::{FileId, FrameId, SourceMap};
use rustc_hash::FxHashMap;

use crate::cursor::Cursor;
use crate::error::Fault;
use crate::function::Function;
use crate::statement::{Body, Statement};

/// Where the path of each `.file` starts in the text, by its number.
#[derive(Clone, Debug, Default)]
pub(crate) struct Files(FxHashMap<u64, usize>);

impl Files {
    /// Notes the operands of a `.file`. Faults in them wait until lines are asked for.
    pub(crate) fn declare(&mut self, mut operands: Cursor<'_>) {
        if let Ok(number) = operands.number() {
            self.0.insert(number, operands.at);
        }
    }

    fn path(&self, text: &[u8], number: u64) -> Option<String> {
        let mut cursor = Cursor { text, at: *self.0.get(&number)? };
        cursor.peek();
        let start = cursor.at;
        let is_string = cursor.eat_string().ok()?;
        is_string.then(|| String::from_utf8_lossy(&text[start + 1..cursor.at - 1]).into_owned())
    }
}

/// A file's number, a line and a column.
type Place = (u64, u32, u64);

struct Builder<'module> {
    files: &'module Files,
    map: SourceMap,
    file_ids: FxHashMap<u64, FileId>,
    /// The last `.loc` of each place, with the length of its chain. That is the one which
    /// `inlined_at` means, and which tells the calls further out.
    latest: FxHashMap<Place, (FrameId, usize)>,
}

pub(crate) fn build(text: &[u8], function: &Function, files: &Files) -> Result<SourceMap, Fault> {
    let mut builder =
        Builder { files, map: <_>::default(), file_ids: <_>::default(), latest: <_>::default() };
    let (mut body, mut offset, mut frame) = (Body::new(text, function.body.clone()), 0, None);
    while let Some(at) = body.position() {
        let mut cursor = Cursor { text, at };
        if cursor.word() == b".loc" {
            frame = Some(builder.read_loc(cursor)?);
        }
        if let Some(Statement::Instruction(_)) = body.step()? {
            builder.map.start_run(offset, frame);
            offset += 1;
        }
    }
    Ok(builder.map)
}

fn read_place(cursor: &mut Cursor<'_>) -> Result<Place, Fault> {
    let (file, line) = (cursor.number()?, cursor.number()?);
    let line = line.try_into().map_err(|_| cursor.fault(format!("there can be no line {line}")))?;
    let has_column = cursor.peek().is_some_and(|byte| byte.is_ascii_digit());
    Ok((file, line, if has_column { cursor.number()? } else { 0 }))
}

impl Builder<'_> {
    /// `FILE LINE COLUMN`, which `, function_name LABEL, inlined_at FILE LINE COLUMN` may follow.
    fn read_loc(&mut self, operands: Cursor<'_>) -> Result<FrameId, Fault> {
        let (text, mut cursor) = (operands.text, operands);
        let (place, mut caller) = (read_place(&mut cursor)?, None);
        while cursor.eat(b',') || cursor.eat(b'+') {
            match cursor.word() {
                b"function_name" => drop(cursor.word()),
                b"inlined_at" => caller = Some(read_place(&mut cursor)?),
                _ => {}
            }
        }
        let fail = |problem| operands.fault(problem);
        let caller = caller.map(|call| match self.latest.get(&call) {
            Some(known) => Ok(*known),
            None => self.add(text, call, None),
        });
        let caller = caller.transpose().map_err(fail)?;
        Ok(self.add(text, place, caller).map_err(fail)?.0)
    }

    fn add(
        &mut self,
        text: &[u8],
        place @ (number, line, _): Place,
        caller: Option<(FrameId, usize)>,
    ) -> Result<(FrameId, usize), String> {
        let file = match self.file_ids.get(&number) {
            Some(file) => *file,
            None => {
                let path = self.files.path(text, number);
                self.map.file(&path.ok_or_else(|| format!("no `.file` names file {number}"))?)
            }
        };
        self.file_ids.insert(number, file);
        let depth = caller.map_or(1, |(_, depth)| depth + 1);
        if depth > SourceMap::MAX_DEPTH {
            return Err(format!("calls are inlined over {} deep", SourceMap::MAX_DEPTH));
        }
        let added = (self.map.frame(file, line, caller.map(|(frame, _)| frame)), depth);
        self.latest.insert(place, added);
        Ok(added)
    }
}
