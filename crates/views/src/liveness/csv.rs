//! A line per row: its place and text, the live counts, and then the allocation where it is known.

use isascope_model::Pressure;

use crate::csv::inert;

/// Writes the heading and the rows of the kernel that is called `id`.
pub fn write_csv(out: &mut Vec<u8>, id: &str, pressure: &Pressure) {
    let files = pressure.files.iter();
    let live = Vec::from_iter(files.clone().map(|file| (file.name.to_owned(), &file.live)));
    let allocations = files.filter_map(|file| Some((file.name, file.allocation.as_ref()?)));
    let allocated = Vec::from_iter(allocations.flat_map(|(name, allocation)| {
        [("allocated", &allocation.count), ("max_allocated", &allocation.extent)]
            .map(|(suffix, series)| (format!("{name}_{suffix}"), series))
    }));
    let counts = [live, allocated].concat();

    let mut writer = ::csv::Writer::from_writer(out);
    let mut write = |start: [String; 3], counts: &mut dyn Iterator<Item = String>, line| {
        let cells = start.into_iter().chain(counts).chain([line]);
        writer.write_record(cells).expect("the rows are of one length, and memory takes any write");
    };
    let mut names = counts.iter().map(|(name, _)| name.clone());
    write(["kernel", "offset", "instruction"].map(str::to_owned), &mut names, "line".to_owned());
    let known = |number: Option<u32>| number.map(|number| number.to_string()).unwrap_or_default();
    for (index, row) in pressure.rows.iter().enumerate() {
        let start =
            [inert(id).into(), known(row.offset), inert(&row.text.replace('\t', " ")).into()];
        write(
            start,
            &mut counts.iter().map(|(_, series)| series[index].to_string()),
            known(row.line),
        );
    }
}
