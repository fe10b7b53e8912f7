//! Parquet, from the same tables as CSV.

use std::mem::take;
use std::sync::Arc;

use isascope_results::table::{Cells, Table};
use parquet::basic::Compression;
use parquet::column::writer::ColumnWriter::{
    BoolColumnWriter, DoubleColumnWriter, Int64ColumnWriter,
};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

/// The rows of one group are held in memory.
const GROUP_ROWS: usize = 1 << 16;

/// A file under way.
pub struct Writer {
    file: SerializedFileWriter<Vec<u8>>,
    columns: Vec<Column>,
}

/// Of the lists of values, only that of its type is used.
#[derive(Default)]
struct Column {
    /// For each row, 1 if it has a value.
    present: Vec<i16>,
    integers: Vec<i64>,
    floats: Vec<f64>,
    booleans: Vec<bool>,
    texts: Vec<ByteArray>,
}

impl Column {
    fn push(&mut self, cells: &Cells, row: usize) {
        let pushed = match cells {
            // Only a corrupt input has a size that does not fit.
            Cells::Integers(all) => {
                all[row].and_then(|it| it.try_into().ok()).map(|it| self.integers.push(it))
            }
            Cells::Floats(all) => all[row].map(|it| self.floats.push(it)),
            Cells::Booleans(all) => all[row].map(|it| self.booleans.push(it)),
            Cells::Texts(text, all) => {
                Some(&text[all[row].clone()]).filter(|it| !it.is_empty()).map(|it| {
                    // Names repeat from row to row, and a clone shares the bytes.
                    let same =
                        self.texts.last().filter(|last| last.data() == it.as_bytes()).cloned();
                    self.texts.push(same.unwrap_or_else(|| it.into()));
                })
            }
        };
        self.present.push(pushed.is_some().into());
    }
}

impl Writer {
    /// One for tables with the columns of this.
    pub fn new(heading: &Table) -> Result<Self> {
        let fields = String::from_iter(heading.columns.iter().map(|(name, cells)| match cells {
            Cells::Integers(_) => format!("optional int64 {name};"),
            Cells::Floats(_) => format!("optional double {name};"),
            Cells::Booleans(_) => format!("optional boolean {name};"),
            Cells::Texts(..) => format!("optional binary {name} (STRING);"),
        }));
        let schema = parse_message_type(&format!("message isascope {{{fields}}}"))?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let file = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties))?;
        Ok(Self { file, columns: heading.columns.iter().map(|_| Column::default()).collect() })
    }

    /// Adds rows. Returns the next bytes of the file, if there are any yet.
    pub fn write(&mut self, table: &Table) -> Result<Vec<u8>> {
        for row in 0..table.rows {
            self.columns.iter_mut().zip(&table.columns).for_each(|(own, it)| own.push(&it.1, row));
            if self.columns[0].present.len() >= GROUP_ROWS {
                self.write_group()?;
            }
        }
        Ok(take(self.file.inner_mut()))
    }

    /// The rest of the file.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        if !self.columns[0].present.is_empty() {
            self.write_group()?;
        }
        self.file.into_inner()
    }

    fn write_group(&mut self) -> Result<()> {
        let (mut group, mut columns) = (self.file.next_row_group()?, self.columns.iter_mut());
        while let Some((column, mut out)) = columns.next().map(take).zip(group.next_column()?) {
            let present = Some(&column.present[..]);
            match out.untyped() {
                Int64ColumnWriter(out) => out.write_batch(&column.integers, present, None),
                DoubleColumnWriter(out) => out.write_batch(&column.floats, present, None),
                BoolColumnWriter(out) => out.write_batch(&column.booleans, present, None),
                _ => out.typed::<ByteArrayType>().write_batch(&column.texts, present, None),
            }?;
            out.close()?;
        }
        group.close().map(drop)
    }
}
