//! What `nvdisasm` says about a cubin's paths and live registers, and a short text form of that.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Context, Result, bail};
use isascope_sass_learn::life_ranges::Columns;
use isascope_sass_learn::nvdisasm::instruction_line;
use object::{Object, ObjectSymbol};
use rustc_hash::FxHashMap;

use super::set::Set;
use crate::tools::Toolkit;
use crate::{process, workspace};

/// Raise it when answers are read in another way, so that those that were kept are not used.
const FORMAT: u32 = 1;

/// One instruction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// False for code that cannot run, which it can leave out.
    pub is_listed: bool,
    pub has_label: bool,
    /// The indexes of the instructions that its graph has next, in order. `None` if it is in no block.
    pub next: Option<Vec<usize>>,
    /// All that have a mark.
    pub counted: Set,
    /// Those that are marked as written, if it is a call.
    pub scratch: Set,
}

/// The instructions of each function, by its name.
pub type Answer = BTreeMap<String, Vec<Row>>;

/// Asks about all functions, or only some. As that is slow, answers are kept under `target/`.
pub fn ask(toolkit: &Toolkit, image: &[u8], only: Option<&[&str]>) -> Result<Answer> {
    let mut key = DefaultHasher::new();
    let version = process::stdout(toolkit.command("nvdisasm").arg("--version"))?;
    (image, only, version, FORMAT).hash(&mut key);
    let folder = workspace::target().join("nvdisasm-answers");
    let kept = folder.join(format!("{:016x}.tsv", key.finish()));
    if let Ok(text) = fs::read_to_string(&kept) {
        return from_text(&text);
    }
    fs::create_dir_all(&folder)?;
    let file = tempfile::NamedTempFile::new_in(&folder)?;
    fs::write(&file, image)?;
    let symbols = only.map(|names| symbol_indexes(image, names)).transpose()?;
    let run = |flags: &[&str]| {
        let mut command = toolkit.command("nvdisasm");
        command.args(flags).args(symbols.iter().flat_map(|symbols| ["-fun", symbols]));
        process::stdout(command.arg(file.path()))
    };
    let mut answer = read_life_ranges(&run(&["-c", "-lrm", "narrow"])?)?;
    add_graph(&run(&["-bbcfg", "-poff"])?, &mut answer)?;
    fs::write(&file, to_text(&answer))?;
    file.persist(kept)?;
    Ok(answer)
}

fn symbol_indexes(image: &[u8], names: &[&str]) -> Result<String> {
    let elf = object::File::parse(image)?;
    let index =
        |name: &&str| Ok(elf.symbol_by_name(name).context("no symbol")?.index().0.to_string());
    Ok(names.iter().map(index).collect::<Result<Vec<_>>>()?.join(","))
}

fn add_row(rows: &mut Vec<Row>, offset: usize, row: Row) {
    rows.resize(offset / 16, Row::default());
    rows.push(Row { is_listed: true, ..row });
}

fn read_life_ranges(listing: &str) -> Result<Answer> {
    let mut answer = Answer::new();
    for section in listing.split("//--------------------- .text.").skip(1) {
        let (mut columns, mut rows, mut row) = (Columns::default(), Vec::new(), Row::default());
        for line in section.lines() {
            let is_call = line.contains(" CALL.");
            let offset = columns.read(line, |register, mark| {
                row.counted.insert(register);
                if is_call && matches!(mark, b'^' | b'x') {
                    row.scratch.insert(register);
                }
            });
            if let Some(offset) = offset.or_else(|| Some(instruction_line(line)?.0)) {
                add_row(&mut rows, offset as usize, std::mem::take(&mut row));
            } else {
                row.has_label |= line.split(' ').next().is_some_and(|word| word.ends_with(':'));
            }
        }
        answer.insert(section.split_whitespace().next().unwrap_or_default().to_owned(), rows);
    }
    Ok(answer)
}

/// A cluster is a function, and those within a kernel's code come after the kernel.
fn add_graph(dot: &str, answer: &mut Answer) -> Result<()> {
    let (mut function, mut node) = ("", "");
    let (mut blocks, mut edges) = (FxHashMap::default(), Vec::new());
    for line in dot.lines() {
        let quoted = |at| line.split('"').nth(at).unwrap_or_default();
        if line.starts_with("subgraph") {
            let name = quoted(1).trim_start_matches("cluster_");
            function = if answer.contains_key(name) { name } else { function };
        } else if line.starts_with("[label=") {
            let index = |text: &str| {
                let offset = text
                    .rsplit('>')
                    .next()
                    .filter(|_| text.starts_with(['[', '|']))
                    .unwrap_or(text);
                Some(usize::from_str_radix(offset.split_once(":\\ ")?.0, 16).ok()? / 16)
            };
            let indexes = Vec::from_iter(line.split("\\l").filter_map(index));
            let rows = answer.get_mut(function).context("a block outside any function")?;
            for (at, &index) in indexes.iter().enumerate() {
                let row = rows.get_mut(index).context("a block outside its function")?;
                row.next = Some(Vec::from_iter(indexes.get(at + 1).copied()));
            }
            if let (Some(&first), Some(&last)) = (indexes.first(), indexes.last()) {
                blocks.insert(node, (function, first, last, line.contains("CALL.")));
            }
        } else if line.contains(" -> ") {
            edges.push((quoted(1), quoted(3), line.contains(":e -> ")));
        } else if line.starts_with('"') {
            node = quoted(1);
        }
    }
    for (from, to, is_taken) in edges {
        let Some(&(function, _, last, is_call)) = blocks.get(from) else {
            bail!("no block {from}")
        };
        // It draws the edge of a call only in recursion. We never do.
        if is_taken && is_call && !to.starts_with(".L") {
            continue;
        }
        let first = blocks.get(to).with_context(|| format!("no block {to}"))?.1;
        let next = answer.get_mut(function).and_then(|rows| rows[last].next.as_mut());
        let next = next.context("an edge from no block")?;
        next.push(first);
        next.sort_unstable();
        next.dedup();
    }
    Ok(())
}

/// A line with each function's name, and one for each of its rows.
pub fn to_text(answer: &Answer) -> String {
    let mut text = String::new();
    for (name, rows) in answer {
        let _ = writeln!(text, "{name}");
        let listed = rows.iter().enumerate().filter(|(_, row)| row.is_listed);
        for (index, Row { has_label, next, counted, scratch, .. }) in listed {
            let offsets = |next: &Vec<usize>| {
                Vec::from_iter(next.iter().map(|to| format!("{:x}", 16 * to))).join(" ")
            };
            let (label, next) =
                (if *has_label { ":" } else { "" }, next.as_ref().map_or("-".into(), offsets));
            let line = format!("{:x}{label}\t{next}\t{counted}\t{scratch}", 16 * index);
            let _ = writeln!(text, "\t{}", line.trim_end());
        }
    }
    text
}

pub fn from_text(text: &str) -> Result<Answer> {
    let mut functions: Vec<(String, Vec<Row>)> = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        let Some(row) = line.strip_prefix('\t') else {
            functions.push((line.to_owned(), Vec::new()));
            continue;
        };
        let mut fields = row.split('\t');
        let [offset, next, counted, scratch] = [(); 4].map(|()| fields.next().unwrap_or_default());
        let indexes =
            next.split_whitespace().map(|to| usize::from_str_radix(to, 16).map(|to| to / 16));
        let (_, rows) = functions.last_mut().context("a row before any function")?;
        add_row(
            rows,
            usize::from_str_radix(offset.trim_end_matches(':'), 16)?,
            Row {
                is_listed: true,
                has_label: offset.ends_with(':'),
                next: (next != "-").then(|| indexes.collect()).transpose()?,
                counted: counted.parse()?,
                scratch: scratch.parse()?,
            },
        );
    }
    Ok(functions.into_iter().collect())
}
