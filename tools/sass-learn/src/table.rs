//! Learns the table of one architecture, taking from a parent's table what has not changed.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use isascope_sass_decode::Table;
use isascope_sass_decode::field::{Field, Format};
use isascope_sass_decode::word::{self, OPCODE_MASK};

use crate::cover::Cover;
use crate::dialect::Dialect;
use crate::draft::Draft;
use crate::life_ranges::{self, LifeRanges};
use crate::nvdisasm::{Answer, Nvdisasm};
use crate::oracle::Oracle;
use crate::rounds::join_all;
use crate::sections::{self, Sections};
use crate::sweep::{self, WordsByOpcode};
use crate::{emit, sample, uses};

/// One witness in this many is tried first, which is enough to tell most changed opcodes.
const FIRST_LOOK: usize = 12;

/// What is needed to learn one architecture.
pub struct Lesson<'a> {
    /// The oracle, and the architecture to learn.
    pub nvdisasm: Nvdisasm,
    /// The oracle's version, for the table's heading and the name of the cache.
    pub version: String,
    /// A `ptxas` for the architecture.
    pub ptxas: PathBuf,
    /// An architecture with a similar instruction set. It must have been learned with this cache.
    pub parent: Option<&'a str>,
    /// Words of real code for this architecture.
    pub real: &'a [u128],
    /// Words of any architecture, to find opcodes that random words miss.
    pub hints: &'a [u128],
    /// The folder of the tables.
    pub tables: PathBuf,
    /// A folder for the oracle's answers, and for the words that each table was tested on.
    pub cache: PathBuf,
}

/// How a lesson went.
#[derive(Debug, Default)]
pub struct Report {
    /// Opcodes whose forms are the parent's.
    pub inherited: usize,
    /// Opcodes that have forms of their own.
    pub learned: usize,
    /// The number of those forms.
    pub forms: usize,
    /// The text of a word of each form whose accesses stayed unknown.
    pub without_accesses: Vec<String>,
    /// For each opcode with legal words that no form covers, one of them and its text.
    pub uncovered: Vec<(u128, String)>,
    /// How many words were not in the cache.
    pub words_asked: usize,
}

impl Lesson<'_> {
    /// Whether `arch` can serve as a parent.
    pub fn is_learned(cache: &std::path::Path, arch: &str) -> bool {
        witnesses_path(cache, arch).exists()
    }

    /// Learns the table and writes its file.
    pub fn learn(&self) -> Result<Report> {
        fs::create_dir_all(&self.cache)?;
        let (text, marks) = self.oracles()?;
        let real = sweep::by_opcode(self.real.iter().copied());
        let real_of = |opcode: u16| real.get(&opcode).map_or(&[][..], Vec::as_slice);
        let (inheritance, mut witnesses) = self.inheritance()?;
        let dialect = text.run(Dialect::probe(&text))?;
        let adapt = |(&opcode, forms): (&u16, &String)| (opcode, dialect.adapt(forms));
        let mut own = Sections(inheritance.0.iter().map(adapt).collect());
        let parent = own.table();

        let mut legacy = witnesses.clone();
        legacy.values_mut().for_each(|words| words.retain(|&word| parent.decode(word).is_some()));
        let hints = sweep::by_opcode(self.hints.iter().copied());
        let mut seeds = text.run(sweep::seeds(&text, &[&real, &legacy, &hints]))?;
        let changed = text.run(changed_opcodes(&text, &parent, &witnesses, &seeds, &real))?;

        let covers = changed.iter().map(|&opcode| {
            let mut seeds = seeds.remove(&opcode).unwrap_or_default();
            seeds.extend(witnesses.get(&opcode).into_iter().flatten().step_by(FIRST_LOOK));
            Cover::learn(&text, opcode, seeds, real_of(opcode))
        });
        let mut covers = text.run(join_all(covers))?;
        text.run(share_modes(&changed, &mut covers))?;
        let drafts = || {
            changed
                .iter()
                .zip(&covers)
                .flat_map(|(&op, cover)| cover.drafts.iter().map(move |d| (op, d)))
        };
        let fields = register_fields(drafts().map(|(_, draft)| draft));
        let uses = marks.run(join_all(
            drafts().map(|(op, draft)| uses::learn(draft, &text, &marks, real_of(op), &fields)),
        ))?;
        let forms = text.run(join_all(
            drafts().zip(&uses).map(|((_, draft), uses)| emit::form(draft, uses, &text)),
        ))?;

        own.0.extend(changed.iter().map(|&opcode| (opcode, String::new())));
        for ((opcode, _), form) in drafts().zip(&forms) {
            own.0.entry(opcode).or_default().push_str(&dialect.adapt(form));
        }
        own.0.retain(|opcode, forms| forms != inheritance.0.get(opcode).map_or("", String::as_str));
        let table =
            Sections(inheritance.0.clone().into_iter().chain(own.0.clone()).collect()).table();
        for (&opcode, cover) in changed.iter().zip(&covers) {
            witnesses.insert(opcode, checked_witnesses(&text, &table, cover)?);
        }
        self.save(&own, &witnesses)?;

        let line = |word| Some(text.legal(word)?.line.to_string());
        let unknown = drafts().zip(&uses).filter(|(_, uses)| uses.lines.is_empty());
        Ok(Report {
            inherited: inheritance
                .0
                .iter()
                .filter(|(op, forms)| !forms.is_empty() && !own.0.contains_key(op))
                .count(),
            learned: own.0.values().filter(|forms| !forms.is_empty()).count(),
            forms: own.text().matches("\nform").count(),
            without_accesses: unknown
                .filter_map(|((_, draft), _)| line(draft.space.base))
                .collect(),
            uncovered: covers
                .iter()
                .filter_map(|cover| cover.uncovered().find_map(|word| Some((word, line(word)?))))
                .collect(),
            words_asked: text.words_asked() + marks.words_asked(),
        })
    }

    /// The oracle for text, and the one for life-range marks.
    fn oracles(&self) -> Result<(Oracle, Oracle)> {
        let journal =
            |kind| self.cache.join(format!("{}-{}.{kind}", self.nvdisasm.arch, self.version));
        let nvdisasm = self.nvdisasm.clone();
        let text =
            Oracle::open(&journal("text"), Box::new(move |words| nvdisasm.disassemble(words)))?;

        let (nvdisasm, ptxas, kernel) =
            (self.nvdisasm.clone(), self.ptxas.clone(), OnceCell::new());
        let marks = move |words: &[u128]| {
            let kernel = kernel.get_or_init(|| LifeRanges::new(nvdisasm.clone(), &ptxas));
            let rows =
                kernel.as_ref().map_err(|error| anyhow::anyhow!("{error:#}"))?.accesses(words)?;
            let answer = |row: Option<Vec<_>>| {
                Some(Answer { line: life_ranges::to_line(&row?).into(), offset: 0 })
            };
            Ok(rows.into_iter().map(answer).collect())
        };
        Ok((text, Oracle::open(&journal("marks"), Box::new(marks))?))
    }

    fn inheritance(&self) -> Result<(Sections, WordsByOpcode)> {
        let Some(parent) = self.parent else { return Ok(Default::default()) };
        let bytes = fs::read(witnesses_path(&self.cache, parent))
            .with_context(|| format!("{parent} is not learned"))?;
        let words = bytes.as_chunks().0.iter().map(|&bytes| u128::from_le_bytes(bytes));
        Ok((Sections::read(&self.tables, parent)?, sweep::by_opcode(words)))
    }

    fn save(&self, own: &Sections, witnesses: &WordsByOpcode) -> Result<()> {
        let arch = &self.nvdisasm.arch;
        let inherits = self.parent.map(|parent| format!("inherits {parent}\n")).unwrap_or_default();
        let text = format!(
            "# Written by `cargo xtask learn sass {arch}` from what nvdisasm {} prints.\n{inherits}{}",
            self.version,
            own.text()
        );
        let words: Vec<u8> =
            witnesses.values().flatten().flat_map(|word| word.to_le_bytes()).collect();
        for (path, bytes) in [
            (sections::path(&self.tables, arch), text.into_bytes()),
            (witnesses_path(&self.cache, arch), words),
        ] {
            let partial = path.with_extension("partial");
            fs::write(&partial, bytes)
                .and_then(|()| fs::rename(&partial, &path))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

fn witnesses_path(cache: &std::path::Path, arch: &str) -> PathBuf {
    cache.join(format!("{arch}.witnesses"))
}

/// Whether the table prints what the oracle does, or refuses a word that is not legal.
fn agrees(oracle: &Oracle, table: &Table, word: u128) -> bool {
    match (table.decode(word), oracle.legal(word)) {
        (Some(decoded), Some(answer)) => {
            let mut line = Vec::new();
            decoded.write_text(answer.offset.into(), &mut line);
            line.extend_from_slice(decoded.terminator().as_bytes());
            line == answer.line.as_bytes()
        }
        (decoded, answer) => decoded.is_none() && answer.is_none(),
    }
}

/// The opcodes on which the parent's table and this architecture's oracle differ.
async fn changed_opcodes(
    oracle: &Oracle,
    parent: &Table,
    witnesses: &WordsByOpcode,
    seeds: &WordsByOpcode,
    real: &WordsByOpcode,
) -> Vec<u16> {
    let mut opcodes: Vec<u16> = witnesses.keys().chain(seeds.keys()).copied().collect();
    opcodes.sort_unstable();
    opcodes.dedup();
    let has_changed = async |opcode: u16| {
        let of = |words: &WordsByOpcode| words.get(&opcode).cloned().unwrap_or_default();
        let (witnesses, real) = (of(witnesses), of(real));
        let mut rng = fastrand::Rng::with_seed(opcode.into());
        let mutants: Vec<u128> = real.iter().map(|&word| sample::mutate(word, &mut rng)).collect();
        let first_look = witnesses.iter().copied().step_by(FIRST_LOOK).collect();
        // One word that the oracle rejects makes it read a whole batch twice, so those that it
        // may reject get a round of their own.
        let (taken, refused): (Vec<u128>, _) = [witnesses, real, mutants]
            .concat()
            .into_iter()
            .partition(|&word| parent.decode(word).is_some());
        let idle =
            taken.iter().step_by(FIRST_LOOK.pow(2)).flat_map(|&word| emit::idle_variants(word));
        for words in [of(seeds), first_look, idle.collect(), taken, refused] {
            oracle.ask_in_turn(words.iter().copied()).await;
            if !words.iter().all(|&word| agrees(oracle, parent, word)) {
                return Some(opcode);
            }
        }
        None
    };
    join_all(opcodes.into_iter().map(has_changed)).await.into_iter().flatten().collect()
}

/// Tries the modes that were found for each opcode on its siblings, which mostly have the same.
async fn share_modes(opcodes: &[u16], covers: &mut [Cover<'_>]) {
    let modes: Vec<Vec<u128>> = covers.iter().map(|cover| cover.modes().collect()).collect();
    let widen = async |(&opcode, cover): (&u16, &mut Cover<'_>)| {
        let siblings =
            opcodes.iter().zip(&modes).filter(|(other, _)| sweep::are_siblings(opcode, **other));
        let words = siblings.flat_map(|(_, words)| words);
        cover
            .widen(words.map(|word| word & !OPCODE_MASK | word::from_opcode(opcode)).collect())
            .await;
    };
    join_all(opcodes.iter().zip(covers).map(widen)).await;
}

/// The words that an opcode's forms were tested on, once the written table has passed them too.
fn checked_witnesses(oracle: &Oracle, table: &Table, cover: &Cover) -> Result<Vec<u128>> {
    let mut words: Vec<u128> =
        cover.drafts.iter().flat_map(|draft| &draft.evidence).copied().collect();
    words.sort_unstable();
    words.dedup();
    words.retain(|&word| cover.covers(word) || oracle.legal(word).is_none());
    for &word in &words {
        ensure!(
            agrees(oracle, table, word),
            "the written table differs from the oracle on {word:#034x}: {:?}",
            oracle.printed(word)
        );
    }
    Ok(words)
}

/// The distinct register fields of all forms, the commonest first.
fn register_fields<'a>(drafts: impl Iterator<Item = &'a Draft>) -> Vec<Field> {
    let mut counts: BTreeMap<String, (usize, Field)> = BTreeMap::new();
    for (_, field) in drafts.flat_map(|draft| &draft.fields) {
        if matches!(field.format, Format::Register(_)) && field.add == 0 {
            counts.entry(field.to_string()).or_insert((0, field.clone())).0 += 1;
        }
    }
    let mut fields: Vec<_> = counts.into_values().collect();
    fields.sort_by_key(|(count, _)| Reverse(*count));
    fields.into_iter().map(|(_, field)| field).collect()
}
