//! A vendor program behind a cache that outlives the run, so that no word is asked about twice.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::future::Future;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result};
use isascope_sass_decode::word;
use rustc_hash::FxHashMap;

use crate::nvdisasm::Answer;
use crate::rounds::Questions;

struct Known {
    answer: Option<Rc<Answer>>,
    legal: bool,
}

type Source = dyn Fn(&[u128]) -> Result<Vec<Option<Answer>>>;

pub struct Oracle {
    source: Box<Source>,
    known: RefCell<FxHashMap<u128, Known>>,
    questions: Questions,
    journal: RefCell<BufWriter<File>>,
    words_asked: Cell<usize>,
}

impl Oracle {
    /// Opens the cache at `journal`, which holds a line per word: word, offset, text.
    pub fn open(journal: &Path, source: Box<Source>) -> Result<Oracle> {
        let file = File::options().create(true).read(true).append(true).open(journal);
        let file = file.with_context(|| format!("cannot write {}", journal.display()))?;
        file.try_lock().with_context(|| format!("another run is using {}", journal.display()))?;
        let saved = io::read_to_string(&file)?;
        // An interrupted run may have left half a line.
        let whole = &saved[..saved.rfind('\n').map_or(0, |end| end + 1)];
        file.set_len(whole.len() as u64)?;
        let oracle = Oracle {
            source,
            known: RefCell::default(),
            questions: Questions::default(),
            journal: RefCell::new(BufWriter::new(file)),
            words_asked: Cell::default(),
        };
        for line in whole.lines() {
            let mut parts = line.splitn(3, ' ');
            let word = u128::from_str_radix(parts.next().unwrap_or(""), 16)?;
            let answer = match (parts.next(), parts.next()) {
                (Some(offset), Some(line)) => {
                    Some(Answer { line: line.into(), offset: offset.parse()? })
                }
                _ => None,
            };
            oracle.remember(word, answer);
        }
        Ok(oracle)
    }

    /// Drives a task that asks this oracle.
    pub fn run<T>(&self, task: impl Future<Output = T>) -> Result<T> {
        self.questions.run(task, |words| self.fetch(words))
    }

    /// Makes sure that the answers for these words are known.
    pub async fn ask(&self, words: impl IntoIterator<Item = u128>) {
        let missing: Vec<u128> = words.into_iter().filter(|&word| !self.knows(word)).collect();
        if !missing.is_empty() {
            self.questions.ask(missing).await;
        }
    }

    /// Like `ask`, but always waits a round, so that tasks with the same steps stay in step.
    pub async fn ask_in_turn(&self, words: impl IntoIterator<Item = u128>) {
        let missing: Vec<u128> = words.into_iter().filter(|&word| !self.knows(word)).collect();
        self.questions.ask(missing).await;
    }

    /// How many words the program has been run for.
    pub fn words_asked(&self) -> usize {
        self.words_asked.get()
    }

    fn knows(&self, word: u128) -> bool {
        !word::has_valid_stall(word) || self.known.borrow().contains_key(&word)
    }

    /// What was printed for a word that has been asked about, even with undefined fields.
    pub fn printed(&self, word: u128) -> Option<Rc<Answer>> {
        self.known.borrow().get(&word)?.answer.clone()
    }

    /// The answer for a word that has been asked about, if the word is legal.
    pub fn legal(&self, word: u128) -> Option<Rc<Answer>> {
        self.known.borrow().get(&word).filter(|known| known.legal)?.answer.clone()
    }

    fn fetch(&self, words: &[u128]) -> Result<()> {
        self.words_asked.update(|asked| asked + words.len());
        let mut journal = self.journal.borrow_mut();
        for (&word, answer) in words.iter().zip((self.source)(words)?) {
            match &answer {
                Some(answer) => writeln!(journal, "{word:x} {} {}", answer.offset, answer.line)?,
                None => writeln!(journal, "{word:x}")?,
            }
            self.remember(word, answer);
        }
        Ok(journal.flush()?)
    }

    fn remember(&self, word: u128, answer: Option<Answer>) {
        let legal = answer.as_ref().is_some_and(|answer| answer.undefined_fields() == 0);
        self.known.borrow_mut().insert(word, Known { answer: answer.map(Rc::new), legal });
    }
}
