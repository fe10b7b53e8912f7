//! Parquet, made from the rows of CSV so that the two cannot differ. An empty cell is a null.

use std::sync::Arc;

use parquet::basic::Compression;
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, Int64Type};
pub use parquet::errors::ParquetError as Error;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

/// The rows of one group are held in memory.
const GROUP_ROWS: usize = 1 << 16;

/// Rows wait until there are this many bytes, as a reader is slow to make.
const BATCH_BYTES: usize = 1 << 18;

/// Any other column is text.
const INTEGERS: [&str; 22] = [
    "agprs",
    "blocks",
    "code_bytes",
    "count",
    "distance",
    "dynamic_shared_bytes",
    "line",
    "max_waves",
    "next_waves",
    "offset",
    "registers",
    "scratch_bytes",
    "sgpr_spills",
    "sgprs",
    "shared_bytes",
    "spill_load_bytes",
    "spill_store_bytes",
    "stack_bytes",
    "threads",
    "vgpr_spills",
    "wave_size",
    "waves",
];
const BOOLEANS: [&str; 4] = ["entry", "spills", "sramecc", "xnack"];

/// A file under way.
pub struct Writer {
    file: SerializedFileWriter<Vec<u8>>,
    columns: Vec<Column>,
    waiting: Vec<u8>,
}

struct Column {
    /// For each row, 1 if it has a value.
    present: Vec<i16>,
    values: Values,
}

enum Values {
    Integers(Vec<i64>),
    Booleans(Vec<bool>),
    Texts(Vec<ByteArray>),
}

impl Column {
    /// An empty one, and its line of the schema.
    fn named(name: &str) -> (Self, String) {
        let (values, field) = match name {
            _ if INTEGERS.contains(&name) => {
                (Values::Integers(Vec::new()), format!("int64 {name}"))
            }
            _ if BOOLEANS.contains(&name) => {
                (Values::Booleans(Vec::new()), format!("boolean {name}"))
            }
            _ => (Values::Texts(Vec::new()), format!("binary {name} (STRING)")),
        };
        (Self { present: Vec::new(), values }, format!("optional {field};"))
    }

    fn push(&mut self, cell: &[u8]) {
        let pushed = match &mut self.values {
            _ if cell.is_empty() => None,
            // Only a corrupt input has a size that does not fit.
            Values::Integers(all) => {
                str::from_utf8(cell).ok().and_then(|it| it.parse().ok()).map(|it| all.push(it))
            }
            Values::Booleans(all) => {
                all.push(cell == b"true");
                Some(())
            }
            Values::Texts(all) => {
                // Names repeat from row to row, and a clone shares the bytes.
                let same = all.last().filter(|last| last.data() == cell).cloned();
                all.push(same.unwrap_or_else(|| cell.into()));
                Some(())
            }
        };
        self.present.push(pushed.is_some().into());
    }
}

impl Writer {
    /// `heading` is the first line of the CSV.
    pub fn new(heading: &str) -> Result<Self, Error> {
        let (columns, fields): (Vec<_>, String) =
            heading.trim_end().split(',').map(Column::named).unzip();
        let schema = parse_message_type(&format!("message isascope {{{fields}}}"))?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let file = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties))?;
        Ok(Self { file, columns, waiting: Vec::new() })
    }

    /// Adds whole rows of CSV. Returns the next bytes of the file, if there are any yet.
    pub fn write(&mut self, rows: &[u8]) -> Result<Vec<u8>, Error> {
        self.waiting.extend_from_slice(rows);
        if self.waiting.len() >= BATCH_BYTES {
            self.read_waiting()?;
        }
        Ok(std::mem::take(self.file.inner_mut()))
    }

    fn read_waiting(&mut self) -> Result<(), Error> {
        let rows = std::mem::take(&mut self.waiting);
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(&rows[..]);
        let mut row = csv::ByteRecord::new();
        while reader.read_byte_record(&mut row).map_err(|it| Error::External(it.into()))? {
            self.columns.iter_mut().zip(&row).for_each(|(column, cell)| column.push(cell));
            if self.columns[0].present.len() >= GROUP_ROWS {
                self.write_group()?;
            }
        }
        Ok(())
    }

    /// The rest of the file.
    pub fn finish(mut self) -> Result<Vec<u8>, Error> {
        self.read_waiting()?;
        if !self.columns[0].present.is_empty() {
            self.write_group()?;
        }
        self.file.into_inner()
    }

    fn write_group(&mut self) -> Result<(), Error> {
        use std::mem::take;
        let (mut group, mut columns) = (self.file.next_row_group()?, self.columns.iter_mut());
        while let Some((Column { present, values }, mut out)) =
            columns.next().zip(group.next_column()?)
        {
            let present = take(present);
            let present = Some(&present[..]);
            match values {
                Values::Integers(all) => {
                    out.typed::<Int64Type>().write_batch(&take(all), present, None)
                }
                Values::Booleans(all) => {
                    out.typed::<BoolType>().write_batch(&take(all), present, None)
                }
                Values::Texts(all) => {
                    out.typed::<ByteArrayType>().write_batch(&take(all), present, None)
                }
            }?;
            out.close()?;
        }
        group.close().map(drop)
    }
}
