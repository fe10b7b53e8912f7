//! A source as the page reads it: JSON, in gzip, in base64. `web/src/data.js` has the other end.
//!
//! Base64 has no character that HTML acts on, so the input's text cannot become markup.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use isascope_model::{FilePressure, Peak};
use serde::Serialize;

use crate::Source;

/// Higher levels take several times as long, for a few percent.
const COMPRESSION: Compression = Compression::new(4);

/// By columns, which pack better and parse faster than rows.
#[derive(Serialize)]
struct Kernel<'a> {
    lines: Vec<Option<u32>>,
    offsets: Vec<Option<u32>>,
    texts: Vec<&'a str>,
    files: Vec<File<'a>>,
}

#[derive(Serialize)]
struct File<'a> {
    name: &'a str,
    live: Series<'a>,
    allocated: Option<Series<'a>>,
    extent: Option<Series<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Series<'a> {
    counts: &'a [u32],
    peak: u32,
    peak_row: Option<usize>,
}

impl<'a> File<'a> {
    fn new(file: &'a FilePressure) -> Self {
        let allocation = file.allocation.as_ref();
        Self {
            name: file.name,
            live: Series::new(&file.live),
            allocated: allocation.map(|allocation| Series::new(&allocation.count)),
            extent: allocation.map(|allocation| Series::new(&allocation.extent)),
        }
    }
}

impl<'a> Series<'a> {
    fn new(counts: &'a [u32]) -> Self {
        let peak = Peak::of(counts);
        let peak_row = peak.map(|peak| peak.first_row);
        Self { counts, peak: peak.map_or(0, |peak| peak.count), peak_row }
    }
}

pub(crate) fn kernel(source: &dyn Source) -> String {
    let pressure = source.pressure();
    let rows = pressure.rows.iter();
    pack(&Kernel {
        lines: rows.clone().map(|row| row.line).collect(),
        offsets: rows.clone().map(|row| row.offset).collect(),
        texts: rows.map(|row| row.text.as_str()).collect(),
        files: pressure.files.iter().map(File::new).collect(),
    })
}

fn pack(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("the keys are strings");
    let mut gzip = GzEncoder::new(Vec::new(), COMPRESSION);
    let packed = gzip.write_all(&json).and_then(|()| gzip.finish());
    BASE64_STANDARD.encode(packed.expect("memory takes any write"))
}
