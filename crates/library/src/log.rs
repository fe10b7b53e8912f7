//! What a call has to tell beside its result, and how far it has come.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};

use isascope_amdgpu::assembly::Remark;
use isascope_containers::{Cause, Changes};
use isascope_model::Origin;
use isascope_results::diagnostic::{Diagnostic, Level};

use crate::error::Error;
use crate::filter::Filter;
use crate::source_text::{Quote, SourceText, Withheld};
use crate::tally::{Event, Tally};

/// Follows calls as they go.
pub trait Listener {
    /// Hears each error, warning and note.
    fn tell(&mut self, _diagnostic: &Diagnostic) {}

    /// Hears how many files have been reached and how many kernels are done. False cancels the work.
    fn advance(&mut self, _files: usize, _kernels: usize) -> bool {
        true
    }
}

impl Listener for () {}

/// Collects errors, warnings and notes. A part that cannot be read goes here, and the work goes on.
pub struct Log {
    errors: Vec<Diagnostic>,
    others: Vec<Diagnostic>,
    listener: Box<dyn Listener>,
    tally: Tally,
    remarks: (Sender<Remark>, Receiver<Remark>),
    withheld: Withheld,
    changes: Changes,
    /// Those that have been reported.
    changed_files: Vec<PathBuf>,
    /// The file that was last counted, the number of files, and that of kernels.
    progress: (PathBuf, usize, usize),
}

impl Default for Log {
    fn default() -> Self {
        Self::new(())
    }
}

impl Log {
    /// A log that also tells a listener.
    pub fn new(listener: impl Listener + 'static) -> Self {
        Self {
            errors: Vec::new(),
            others: Vec::new(),
            listener: Box::new(listener),
            tally: Tally::default(),
            remarks: mpsc::channel(),
            withheld: Withheld::default(),
            changes: Changes::from_now(),
            changed_files: Vec::new(),
            progress: Default::default(),
        }
    }

    /// The errors so far.
    pub fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }

    /// All that there is to tell: the errors, and then the warnings and notes.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.flush();
        [self.errors, self.others].concat()
    }
}

#[doc(hidden)]
impl Log {
    pub fn tell(&mut self, diagnostic: Diagnostic) {
        self.listener.tell(&diagnostic);
        if diagnostic.level == Level::Error { &mut self.errors } else { &mut self.others }
            .push(diagnostic);
    }

    pub fn error(&mut self, message: &str, origin: Option<&Origin>, help: Option<&str>) {
        let (origin, help) = (origin.cloned(), help.map(str::to_owned));
        self.tell(Diagnostic { origin, help, ..Diagnostic::new(Level::Error, message) });
    }

    pub fn warning(&mut self, message: &str) {
        self.tell(Diagnostic::new(Level::Warning, message));
    }

    pub fn note(&mut self, message: &str) {
        self.tell(Diagnostic::new(Level::Note, message));
    }

    pub fn unreadable(&mut self, error: &Error) {
        // What is wrong in a file that has changed is only a sign of that.
        self.report_changed_files();
        if !self.changed_files.iter().any(|file| file == error.origin().file()) {
            self.tell(error.into());
        }
    }

    /// Reports the inputs that were cut or rewritten while they were in use.
    pub fn report_changed_files(&mut self) {
        for file in self.changes.files() {
            if !self.changed_files.contains(&file) {
                self.tell((&Error::new(&Origin::new(&file), Cause::Changed)).into());
                self.changed_files.push(file);
            }
        }
    }

    /// Explains why there is nothing to show, unless an error already has.
    pub fn nothing_found(&mut self, filter: &Filter, what: &str) {
        match filter.describe() {
            _ if !self.errors.is_empty() => {}
            filter if filter.is_empty() => self.note(&format!("the GPU code has no {what} in it")),
            filter => {
                let help = "`isascope ls` without a filter shows the kernels and architectures";
                self.error(&format!("no {what} matches {filter}"), None, Some(help));
            }
        }
    }

    /// Takes how the decoding of some kernels went. What hits many alike waits for [`Self::sum_up`].
    pub fn add(&mut self, events: impl IntoIterator<Item = Event>) {
        for event in events {
            self.tally.add(event).iter().for_each(|error| self.unreadable(error));
        }
    }

    pub fn sum_up(&mut self) {
        std::mem::take(&mut self.tally).report().into_iter().for_each(|it| self.tell(it));
    }

    /// Counts some kernels of a file as done. Fails if the work has been cancelled.
    pub fn advance(&mut self, file: &Path, count: usize) -> io::Result<()> {
        let (last, files, kernels) = &mut self.progress;
        if last.as_os_str() != file {
            file.clone_into(last);
            *files += 1;
        }
        *kernels += count;
        let goes_on = self.listener.advance(*files, *kernels);
        if goes_on { Ok(()) } else { Err(io::Error::other("cancelled")) }
    }

    pub(crate) fn remarks(&self) -> Sender<Remark> {
        self.remarks.0.clone()
    }

    /// A reader of source text. The files that it may not quote are noted here.
    pub fn source_text(&self, quote: &Quote) -> SourceText {
        SourceText::new(quote, self.withheld.clone())
    }

    /// Which source files were not quoted, and how to include them.
    pub fn withheld(&self) -> Option<String> {
        self.withheld.note()
    }

    /// The warnings so far, with those of the assembler.
    pub fn warnings(&mut self) -> impl Iterator<Item = &Diagnostic> {
        self.tell_remarks();
        self.others.iter().filter(|it| it.level == Level::Warning)
    }

    fn tell_remarks(&mut self) {
        for remark in Vec::from_iter(self.remarks.1.try_iter()) {
            match remark {
                Remark::Warning(message) => self.warning(&message),
                Remark::Note(message) => self.note(&message),
            }
        }
    }

    /// Tells what has waited for the end of the run.
    pub fn flush(&mut self) {
        self.tell_remarks();
        self.withheld().iter().for_each(|note| self.note(note));
        self.report_changed_files();
    }

    /// Starts afresh, for another build of the same inputs.
    pub fn forget(&mut self) {
        (self.errors, self.others, self.changed_files) = Default::default();
        self.changes = Changes::from_now();
    }
}
