//! Makes bytes of a file or a stream.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use crate::inputs::Source;
use crate::limits::{MAX_STREAM_BYTES, STREAM_MEMORY_BYTES};
use crate::mapping::Mapping;
use crate::{Bytes, Cause};

/// A smaller file is read as fast as it is mapped.
const MIN_MAPPED_BYTES: u64 = 128 << 10;

impl Bytes {
    /// Maps a file. Small files, pipes, devices and file systems that cannot map are read instead.
    pub fn open(path: &Path) -> Result<Self, Cause> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() && (1..MIN_MAPPED_BYTES).contains(&metadata.len()) {
            return Ok(Self::read_file(&file)?.with_source(Source::new(path, &metadata)));
        } else if metadata.is_file()
            && metadata.len() >= MIN_MAPPED_BYTES
            && let Ok(mapping) = Mapping::shared(&file, path, &metadata)
        {
            return Ok(Self::mapped(mapping));
        }
        Self::read_file(&file)
    }

    /// Reads a file as a stream, so that it may change afterwards.
    pub(crate) fn copy(path: &Path) -> Result<Self, Cause> {
        Self::read_file(&File::open(path)?)
    }

    fn read_file(file: &File) -> Result<Self, Cause> {
        let (before, bytes, after) = (file.metadata()?, Self::read(file)?, file.metadata()?);
        match before.is_file() && before.len() != after.len() {
            true => Err(Cause::Changed),
            false => Ok(bytes),
        }
    }

    /// Reads a stream to its end, keeping a long one in an unnamed temporary file.
    pub fn read(mut stream: impl Read) -> Result<Self, Cause> {
        let mut start = Vec::new();
        stream.by_ref().take(STREAM_MEMORY_BYTES).read_to_end(&mut start)?;
        if (start.len() as u64) < STREAM_MEMORY_BYTES {
            return Ok(start.into());
        }
        let file = tempfile::tempfile().map_err(Cause::TemporaryFile)?;
        let mut writer = BufWriter::with_capacity(1 << 20, &file);
        writer.write_all(&start).map_err(Cause::TemporaryFile)?;
        drop(start);
        let allowed = MAX_STREAM_BYTES - STREAM_MEMORY_BYTES;
        let copied = io::copy(&mut stream.take(allowed + 1), &mut writer).map_err(|error| {
            match error.kind() {
                io::ErrorKind::StorageFull => Cause::TemporaryFile(error),
                _ => Cause::Io(error),
            }
        })?;
        if copied > allowed {
            return Err(Cause::TooLarge { limit: MAX_STREAM_BYTES });
        }
        writer.flush().map_err(Cause::TemporaryFile)?;
        Ok(Self::mapped(Mapping::private(&file)?))
    }
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use crate::{Bytes, Changes};

    #[test]
    fn a_file_that_shrinks_reads_as_zeros_and_is_named_to_each_watcher() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, vec![7; 4 << 20]).unwrap();
        let bytes = Bytes::open(file.path()).unwrap();
        assert_eq!((bytes[3 << 20], bytes.has_shrunk()), (7, false));
        file.as_file().set_len(100).unwrap();
        assert_eq!((std::hint::black_box(&bytes)[3 << 20], bytes.has_shrunk()), (0, true));
        let (first, second) = (Changes::from_now(), Changes::from_now());
        assert!(first.files().contains(file.path()));
        drop(bytes);
        assert!(second.files().contains(file.path()));
        assert!(Changes::from_now().files().is_empty());
    }
}
