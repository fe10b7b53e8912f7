//! Documents against the results that they are made from.

use isascope_library::{Log, Quote, Reader, Scan};
use isascope_render::liveness::{self, View};
use isascope_render::{Document, Format, Layout, inventory};
use isascope_results::table::Table;
use parquet::file::reader::SerializedFileReader;
use parquet::record::Field;
use serde_json::Value;

fn written(format: Format, write: impl FnOnce(&mut Document<'_>, &mut Log)) -> Vec<u8> {
    let (mut out, mut log) = (Vec::new(), Log::default());
    let mut document = Document::new(&mut out, format, Layout::default());
    write(&mut document, &mut log);
    document.finish(&log).unwrap();
    out
}

#[test]
fn the_quick_json_of_liveness_is_that_of_its_type() {
    for name in ["filters.cubin", "spill.fatbin", "saxpy.hipfb"] {
        let path = format!("{}/../../../samples/{name}", env!("CARGO_MANIFEST_DIR"));
        let build = Reader::new().build([path], &mut Log::default());
        let json = written(Format::Json, |out, log| {
            liveness::write(out, Scan::of_build(&build, Quote::Nothing), View::Instructions, log)
                .unwrap()
        });
        let document: Value = serde_json::from_slice(&json).unwrap();
        assert!(!build.kernels().is_empty());
        for (at, kernel) in build.kernels().iter().enumerate() {
            let typed = serde_json::to_value(kernel.liveness().unwrap()).unwrap();
            for (field, value) in typed.as_object().unwrap() {
                assert_eq!(&document["kernels"][at][field], value, "{field} of {}", kernel.id());
            }
        }
    }
}

#[test]
fn only_csv_guards_its_text_against_a_spreadsheet() {
    let rows = [("@sm_90", Some(7_u32), true), ("", None, false)];
    let table = Table::of(&rows)
        .column("id", |it| it.0)
        .column("n", |it| it.1)
        .column("on", |it| it.2)
        .finish();
    let write = |out: &mut Document<'_>, _: &mut Log| {
        out.begin("", Some(&table)).and_then(|()| out.write_table(&table)).unwrap()
    };
    assert_eq!(written(Format::Csv, write), b"id,n,on\n'@sm_90,7,true\n,,false\n");

    let mut file = tempfile::tempfile().unwrap();
    std::io::Write::write_all(&mut file, &written(Format::Parquet, write)).unwrap();
    let read = SerializedFileReader::new(file).unwrap().into_iter();
    let read =
        read.map(|row| Vec::from_iter(row.unwrap().into_columns().into_iter().map(|it| it.1)));
    assert_eq!(
        Vec::from_iter(read),
        [
            [Field::Str("@sm_90".into()), Field::Long(7), Field::Bool(true)],
            [Field::Null, Field::Null, Field::Bool(false)]
        ]
    );
}

#[test]
fn the_table_of_variants_fits_a_terminal_and_names_what_it_leaves_out() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../samples/triton/cache");
    let build = Reader::new().build([path], &mut Log::default());
    let table = |width| {
        let text = written(Format::Text, |out, log| {
            out.layout.width = width;
            let scan = Scan::of_build(&build, Quote::Nothing);
            inventory::write(out, scan, inventory::Options::default(), log).unwrap()
        });
        String::from_utf8(text).unwrap()
    };
    let (whole, narrow) = (table(None), table(Some(120)));
    let (rows, notes) = narrow.split_once("\n\n").unwrap();
    assert!(rows.lines().all(|row| row.len() <= 120), "{rows}");
    assert!(rows.contains("CYCLES/MFLOP") && notes.contains("MATRIX"), "{narrow}");
    for heading in whole.lines().next().unwrap().split_whitespace() {
        assert!(narrow.contains(heading), "{heading}");
    }
    assert_eq!(table(Some(300)), whole);
}
