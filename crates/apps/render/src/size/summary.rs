//! One build for people: its totals, and then a summary or a tree.

use isascope_results::name::elide;
use isascope_results::size::{Breakdown, spell};
use isascope_results::words::{counted, grouped, size};
use isascope_size::{Account, Bytes, Dimension, Duplicates, Figures, Label};

use super::page::{Page, Row, Sheet, Span, marked, short_kernel_name};

/// The rows at each level of a tree.
pub(super) const TREE_ROWS: usize = 20;

/// These keep the summary to one screen.
const FILE_ROWS: usize = 4;
const TARGET_ROWS: usize = 10;
const FAMILY_ROWS: usize = 6;
const DUPLICATE_ROWS: usize = 3;
const PARTS_IN_A_LINE: usize = 3;
const MAX_NAME_WIDTH: usize = 100;

/// Like targets compress to next to nothing beside each other, so a share is no saving.
const SHARED_TARGETS: &str = "Dropping one saves what is stored. One marked ~ is compressed with \
                              others, and can save far less or more.";

pub(super) fn page(name: &str, Breakdown { account, by, top, .. }: Breakdown<'_>) -> Page {
    let (mut page, total) = (Page::new(vec![Span::Name(name.to_owned())]), account.total());
    add_totals(&mut page, account, total);
    let sheet = |by: &[Dimension], first_heading, rows| {
        let headings = vec![first_heading, "%", "UNPACKED", "IMAGES", "KERNELS"];
        let nodes = account.tree(by, top.or(Some(rows)));
        let mut sheet = Sheet::of_tree(&nodes, by, headings, |figures| cells(figures, total));
        if by == [Dimension::Target] {
            sheet.name_heading = "ARCH AND KIND".to_owned();
        }
        sheet
    };
    if !by.is_empty() {
        page.sheet(sheet(by, "STORED", TREE_ROWS));
        return page;
    }

    add_parts(&mut page, account, total, "Kinds", Dimension::Kind);
    if account.files.iter().flat_map(|file| &file.sections).any(|section| section.name.is_some()) {
        add_parts(&mut page, account, total, "Found in", Dimension::HostSection);
    }
    add_parts(&mut page, account, total, "Made of", Dimension::Section);
    let duplicates = account.duplicates();
    page.words(describe(&duplicates));
    if account.files.len() > 1 {
        page.sheet(sheet(&[Dimension::File], "STORED", FILE_ROWS));
    }
    let targets = account.tree(&[Dimension::Target], None);
    if targets.iter().any(|target| target.value.bytes.is_share) {
        page.sheet(sheet(&[Dimension::Target], "STORED", TARGET_ROWS));
        page.words(SHARED_TARGETS.to_owned());
    } else {
        page.sheet(sheet(&[Dimension::Target], "DROPPING SAVES", TARGET_ROWS));
    }
    page.sheet(sheet(&[Dimension::Family], "STORED", FAMILY_ROWS));
    page.sheet(duplicates_sheet(account, &duplicates, top.unwrap_or(DUPLICATE_ROWS)));
    page
}

pub(super) fn stored(bytes: Bytes) -> String {
    marked(size(bytes.stored), bytes.is_share)
}

fn unpacked(bytes: Bytes) -> String {
    bytes.unpacked.map_or_else(|| "-".to_owned(), size)
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

fn cells(&Figures { bytes, images, kernels }: &Figures, total: Figures) -> Vec<String> {
    let count = |count: usize| if count == 0 { String::new() } else { grouped(count as u64) };
    let percent = percent(bytes.stored, total.bytes.stored);
    vec![stored(bytes), percent, unpacked(bytes), count(images), count(kernels)]
}

fn add_totals(page: &mut Page, account: &Account, total: Figures) {
    let (gpu_bytes, files) = (account.gpu_bytes(), &account.files);
    let file_bytes: u64 = files.iter().map(|file| file.bytes).sum();
    let mut line = format!("GPU code: {}", size(gpu_bytes));
    if gpu_bytes != file_bytes {
        line += &format!(", {} of {}", percent(gpu_bytes, file_bytes), size(file_bytes));
    }
    line += &format!(" in {}", counted(files.len(), "file"));
    if let Some(zipped) = files.iter().map(|file| file.zipped_bytes).sum::<Option<u64>>() {
        line += &format!(", zipped to {}", size(zipped));
    }
    page.words(line);
    if total.bytes.stored != gpu_bytes {
        let percent = percent(total.bytes.stored, gpu_bytes);
        page.words(format!("Selected: {}, {percent} of that", stored(total.bytes)));
    }
    let images = account.images.iter().map(|image| (image, account.image_figures(image).bytes));
    let (read, unread): (Vec<_>, Vec<_>) = images.partition(|(_, bytes)| bytes.unpacked.is_some());
    let (images, kernels) = (counted(read.len(), "image"), counted(total.kernels, "kernel"));
    page.words(format!("Unpacked: {} in {images}, with {kernels}", unpacked(total.bytes)));
    let link_inputs = unread.iter().filter(|(image, _)| image.is_link_input);
    if let count @ 1.. = link_inputs.clone().count() {
        let bytes = size(link_inputs.map(|(_, bytes)| bytes.stored).sum());
        let images = counted(count, "more image");
        page.words(format!(
            "Link inputs: {bytes} in {images}, kept by a device link; --all opens them"
        ));
    }
}

/// One line such as `Kinds: cubin 81.0%, ptx 19.0%`.
fn add_parts(page: &mut Page, account: &Account, total: Figures, title: &str, by: Dimension) {
    let mut line = vec![Span::Words(format!("{title}: "))];
    for (index, node) in account.tree(&[by], Some(PARTS_IN_A_LINE)).into_iter().enumerate() {
        line.extend((index > 0).then(|| Span::Words(", ".to_owned())));
        line.push(match node.label {
            Label::Name(name) => Span::Name(elide(name, MAX_NAME_WIDTH / 3).into_owned()),
            other => Span::Words(spell(other).into_owned()),
        });
        let bytes = node.value.bytes;
        let percent = marked(percent(bytes.stored, total.bytes.stored), bytes.is_share);
        line.push(Span::Words(format!(" {percent}")));
    }
    page.line(line);
}

fn describe(Duplicates { each, extra }: &Duplicates) -> String {
    match each.len() {
        0 => "Duplicates: none".to_owned(),
        count => format!(
            "Duplicates: {} stored more than once, with {} in the extra copies",
            counted(count, "kernel"),
            stored(*extra)
        ),
    }
}

fn duplicates_sheet(account: &Account, duplicates: &Duplicates, top: usize) -> Sheet {
    let rows = duplicates.each.iter().take(top).map(|duplicate| {
        let function = &account.functions[duplicate.copies[0]];
        let (copies, extra) = (grouped(duplicate.copies.len() as u64), duplicate.extra);
        let target = account.images[function.image].target.clone();
        let name = match account.name(function).label() {
            "" => "(unnamed)".to_owned(),
            label => elide(&short_kernel_name(label), MAX_NAME_WIDTH).into_owned(),
        };
        let cells = vec![stored(extra), unpacked(extra), copies, target];
        Row { cells, depth: 0, short_name: name.clone(), name }
    });
    Sheet {
        headings: vec!["EXTRA", "UNPACKED", "COPIES", "CODE"],
        name_heading: "DUPLICATE".to_owned(),
        rows: rows.collect(),
    }
}
