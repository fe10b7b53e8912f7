//! The page of a `.live` file.

use isascope_containers::Bytes;
use isascope_page::Packed;
use isascope_render::page::{self, Ranges};
use isascope_rocroller::live::{self, Row};

use crate::input::Peeked;
use crate::live::source::{NAMED_AS_IN_ROCROLLER, pressure};

/// The text of an input that is a `.live` file by its first line or its name.
pub(crate) fn text(input: &Peeked) -> Option<Bytes> {
    let text = input.text()?;
    let has_header =
        live::lines(&text).next().is_some_and(|(_, line)| live::Header::parse(line).is_some());
    (has_header || input.path.extension().is_some_and(|extension| extension == "live"))
        .then_some(text)
}

pub(crate) fn documents(rows: &[Row<'_>]) -> Vec<Packed> {
    let ranges = NAMED_AS_IN_ROCROLLER.map(|(class, _)| {
        let mut ranges = Ranges::default();
        for (index, row) in rows.iter().enumerate() {
            row.live(class)
                .for_each(|(register, is_written)| ranges.add(register, index, is_written));
        }
        ranges
    });
    let kernel = page::recorded(&pressure(rows, NAMED_AS_IN_ROCROLLER), ranges);
    vec![Packed::new("index", br#"{"kind":"live"}"#), Packed::new("kernel/live", &kernel)]
}
