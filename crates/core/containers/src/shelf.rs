//! Code objects that take no memory until they are wanted again.

use std::ops::Range;
use std::sync::Arc;

use crate::inputs::Source;
use crate::{Bytes, Cause, CodeObject, Error};

/// A code object without the bytes that its file still has.
#[derive(Debug)]
pub struct Shelved {
    object: CodeObject,
    kept: Kept,
}

#[derive(Debug)]
enum Kept {
    /// Only where its bytes are.
    Place(Arc<Source>, Range<usize>),
    /// Its packed bytes, as for those from a stream or a wheel.
    Packed,
    /// Also what it shares with its neighbours once that is unpacked.
    Whole,
}

impl Shelved {
    /// Lets go of its bytes if they can be read again, and of all that was unpacked.
    pub fn new(object: &CodeObject) -> Self {
        let stored = object.packed.stored();
        let (bytes, kept) = match stored.place() {
            Some((source, range)) => (Vec::new().into(), Kept::Place(source, range)),
            None => (stored.clone(), Kept::Packed),
        };
        Self { object: CodeObject { packed: object.packed.over(bytes), ..object.clone() }, kept }
    }

    /// Keeps its bytes, so that it outlasts its file's name.
    pub fn whole(object: &CodeObject) -> Self {
        Self { object: object.clone(), kept: Kept::Whole }
    }

    /// The code object as it was. It is an error if its file has changed.
    pub fn restore(&self) -> Result<CodeObject, Error> {
        let Self { object, kept } = self;
        let stored = match kept {
            Kept::Place(source, range) => {
                let file = Bytes::open(&source.path).ok();
                let same = file.filter(|it| it.place().is_some_and(|now| now.0 == *source));
                let part = same.and_then(|it| it.part(range.start as u64, range.len() as u64));
                part.ok_or_else(|| Cause::Changed.at(&object.origin))?
            }
            Kept::Packed => object.packed.stored().clone(),
            Kept::Whole => return Ok(object.clone()),
        };
        Ok(CodeObject { packed: object.packed.over(stored), ..object.clone() })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::Walk;

    #[test]
    fn an_image_comes_back_from_its_file_unless_that_has_changed() {
        let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../samples");
        for name in ["matmul.fatbin", "saxpy.hipfb", "filters.cubin"] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join(name);
            fs::copy(format!("{samples}/{name}"), &path).unwrap();
            let object = Walk::path(&path).last().unwrap().unwrap();
            let shelved = Shelved::new(&object);
            assert!(shelved.object.packed.stored().is_empty(), "{name}");
            assert_eq!(*shelved.restore().unwrap().unpack().unwrap(), *object.unpack().unwrap());
            let longer = [fs::read(&path).unwrap(), vec![0]].concat();
            fs::write(&path, longer).unwrap();
            assert!(matches!(shelved.restore().unwrap_err().cause, Cause::Changed), "{name}");
        }
    }
}
