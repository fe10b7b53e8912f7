//! The text of the tables. What several processors have in common is written once.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use isascope_amdgpu_decode::{Generation, WaveSize};

use crate::compress::name_of;
use crate::table::{Learned, Row};

/// A table, and all that it is the table of.
pub struct Column {
    /// The generation of its processors.
    pub generation: Generation,
    /// Those processors, each with a wave size.
    pub users: Vec<(String, WaveSize)>,
    /// Its forms.
    pub learned: Learned,
}

/// Each file's name and text. `version` is LLVM's.
pub fn files(columns: &[Column], version: &str) -> Vec<(String, String)> {
    let origin =
        format!("Written by `cargo xtask learn amdgpu` from the answers of LLVM {version}.");
    let (mut files, mut shapes) = (Vec::new(), BTreeMap::new());
    let mut processors: BTreeMap<&str, [Option<usize>; 2]> = BTreeMap::new();
    for generation in Generation::ALL {
        let own = Vec::from_iter(columns.iter().filter(|column| column.generation == generation));
        let mut text = format!("# {origin}\n");
        let mut rows: BTreeMap<&Row, Vec<u8>> = BTreeMap::new();
        for (index, (column, letter)) in own.iter().zip(b'a'..).enumerate() {
            let mut names = Vec::new();
            for (name, wave_size) in &column.users {
                let is_wide = *wave_size == WaveSize::Wave64;
                processors.entry(name).or_default()[usize::from(is_wide)] = Some(index);
                names.push(format!(
                    "{name}{}",
                    if is_wide && generation >= Generation::Gfx10 { "/wave64" } else { "" }
                ));
            }
            let _ = writeln!(text, "# {}: {}", letter as char, names.join(" "));
            for row in &column.learned.rows {
                rows.entry(row).or_insert_with(|| vec![b'.'; own.len()])[index] = letter;
            }
        }
        for (Row { key, mnemonic, fixed, shape, .. }, marks) in rows {
            let old = shapes.insert(name_of(shape), shape.as_str());
            assert!(old.is_none_or(|old| old == shape), "two shapes have one name");
            let _ = writeln!(
                text,
                "{key:08x}\t{}\t{mnemonic}\t{fixed}\t{}",
                marks.escape_ascii(),
                name_of(shape)
            );
        }
        files.push((format!("{}.txt", generation.name()), text));
    }
    let lines = |named: &BTreeMap<String, &str>| {
        named
            .iter()
            .fold(format!("# {origin}\n"), |text, (name, line)| text + name + "\t" + line + "\n")
    };
    files.push(("dictionaries.txt".to_owned(), lines(&used_dictionaries(columns, &shapes))));
    files.push(("shapes.txt".to_owned(), lines(&shapes)));
    let mut index = format!(
        "// {origin}\n\n/// Each processor with its columns for wave32 and wave64.\n\
         pub const PROCESSORS: &[(&str, usize, usize)] = &[\n"
    );
    for (name, [narrow, wide]) in processors {
        let [narrow, wide] = [narrow.or(wide), wide.or(narrow)].map(Option::unwrap_or_default);
        let _ = writeln!(index, "    ({name:?}, {narrow}, {wide}),");
    }
    files.push(("index.rs".to_owned(), index + "];\n"));
    files
}

/// Drafts leave dictionaries behind that no shape has.
fn used_dictionaries<'a>(
    columns: &'a [Column],
    shapes: &BTreeMap<String, &str>,
) -> BTreeMap<String, &'a str> {
    let mut all = BTreeMap::new();
    for (name, line) in columns.iter().flat_map(|column| &column.learned.dictionaries) {
        let old = all.insert(name.as_str(), line.as_str());
        assert!(old.is_none_or(|old| old == line), "two dictionaries are called {name}");
    }
    let fields = shapes.values().flat_map(|line| line.split('\t').skip(2));
    let mut wanted = BTreeSet::from_iter(fields.filter_map(|field| field.split(':').nth(3)));
    let mut used = BTreeMap::new();
    while let Some((name, line)) = wanted.pop_first().and_then(|name| all.get_key_value(name)) {
        if used.insert((*name).to_owned(), *line).is_none() {
            let heads = line.split('\t').map(|span| span.split('=').next().unwrap_or(span));
            wanted.extend(heads.filter_map(|head| Some(head.split_once('>')?.1)));
        }
    }
    used
}
