//! One build for people: its totals, and then a summary or a tree.

use isascope_results::name::elide;
use isascope_results::size::{Breakdown, spell};
use isascope_results::words::{counted, grouped, size};
use isascope_size::{Account, Bytes, Dimension, Duplicates, Figures, Label};
use itertools::Itertools;

use super::page::{Page, Row, marked, name_heading, rows_of, short_kernel_name};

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
const SHARED_TARGETS: &str = "An architecture marked ~ is compressed together with others, so \
                              dropping it can save far less or far more.";

pub(super) fn write(page: &mut Page<'_>, Breakdown { account, by, top, .. }: Breakdown<'_>) {
    let total = account.total();
    add_totals(page, account, total);
    let add_tree = |page: &mut Page<'_>, by: &[Dimension], first_heading, most| {
        let rows = rows_of(&account.tree(by, top.or(Some(most))), by, |it| cells(it, total));
        let names = if by == [Dimension::Target] { "ARCH AND KIND" } else { &name_heading(by) };
        page.table(&[first_heading, "%", "UNPACKED", "IMAGES", "KERNELS"], names, &rows);
    };
    if !by.is_empty() {
        return add_tree(page, by, "STORED", TREE_ROWS);
    }

    add_parts(page, account, total, "Kinds", Dimension::Kind);
    if account.files.iter().flat_map(|file| &file.sections).any(|section| section.name.is_some()) {
        add_parts(page, account, total, "Found in", Dimension::HostSection);
    }
    add_parts(page, account, total, "Made of", Dimension::Section);
    let duplicates = account.duplicates();
    page.say(&describe(&duplicates));
    if account.files.len() > 1 {
        add_tree(page, &[Dimension::File], "STORED", FILE_ROWS);
    }
    let targets = account.tree(&[Dimension::Target], None);
    if targets.iter().any(|target| target.value.bytes.is_share) {
        add_tree(page, &[Dimension::Target], "STORED", TARGET_ROWS);
        page.say(SHARED_TARGETS);
    } else {
        add_tree(page, &[Dimension::Target], "DROPPING SAVES", TARGET_ROWS);
    }
    add_tree(page, &[Dimension::Family], "STORED", FAMILY_ROWS);
    add_duplicates(page, account, &duplicates, top.unwrap_or(DUPLICATE_ROWS));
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

fn add_totals(page: &mut Page<'_>, account: &Account, total: Figures) {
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
    page.say(&line);
    if total.bytes.stored != gpu_bytes {
        let percent = percent(total.bytes.stored, gpu_bytes);
        page.say(&format!("Selected: {}, {percent} of that", stored(total.bytes)));
    }
    let images = account.images.iter().map(|image| (image, account.image_figures(image).bytes));
    let (read, unread): (Vec<_>, Vec<_>) = images.partition(|(_, bytes)| bytes.unpacked.is_some());
    let (images, kernels) = (counted(read.len(), "image"), counted(total.kernels, "kernel"));
    page.say(&format!("Unpacked: {} in {images}, with {kernels}", unpacked(total.bytes)));
    let link_inputs = unread.iter().filter(|(image, _)| image.is_link_input);
    if let count @ 1.. = link_inputs.clone().count() {
        let bytes = size(link_inputs.map(|(_, bytes)| bytes.stored).sum());
        let images = counted(count, "more image");
        page.say(&format!(
            "Link inputs: {bytes} in {images}, kept by a device link; --all opens them"
        ));
    }
}

/// One line such as `Kinds: cubin 81.0%, ptx 19.0%`.
fn add_parts(page: &mut Page<'_>, account: &Account, total: Figures, title: &str, by: Dimension) {
    let mut parts = account.tree(&[by], Some(PARTS_IN_A_LINE)).into_iter().map(|node| {
        let name = match node.label {
            Label::Name(name) => page.name(&elide(name, MAX_NAME_WIDTH / 3)),
            other => page.words(&spell(other)),
        };
        let bytes = node.value.bytes;
        let percent = marked(percent(bytes.stored, total.bytes.stored), bytes.is_share);
        format!("{name} {}", page.words(&percent))
    });
    let line = format!("{title}: {}", parts.join(", "));
    page.line(&line);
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

fn add_duplicates(page: &mut Page<'_>, account: &Account, duplicates: &Duplicates, top: usize) {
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
    page.table(&["EXTRA", "UNPACKED", "COPIES", "CODE"], "DUPLICATE", &Vec::from_iter(rows));
}
