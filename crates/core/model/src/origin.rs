//! Where in the input something was found.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One step from a container to something inside it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Step {
    /// A member of a zip file or a static library.
    Member(String),
    /// A section of a host binary.
    Section(String),
    /// An image that lies among other data, this many bytes into its section.
    Embedded(u64),
    /// An image of a fatbin or an offload bundle, counted from 1 through all those of its section.
    Entry(u32),
}

/// A file and the way into it, shown as `a.whl > lib.so > .nv_fatbin > entry 7`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    file: Arc<Path>,
    steps: Vec<Step>,
}

impl Origin {
    /// A whole file.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self { file: file.into().into(), steps: Vec::new() }
    }

    /// The place one step further in.
    #[must_use]
    pub fn join(&self, step: Step) -> Self {
        let mut inner = self.clone();
        inner.steps.push(step);
        inner
    }

    /// The file on disk, or the name given to input from elsewhere.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The way from the file to the place, outermost first.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The name, without folders, of the innermost file: the last member, or the file on disk.
    pub fn file_name(&self) -> String {
        let member = self.steps.iter().rev().find_map(|step| match step {
            Step::Member(name) => name.rsplit(['/', '\\']).next(),
            _ => None,
        });
        match member {
            Some(name) => name.to_owned(),
            None => self.file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Member(name) | Self::Section(name) => f.write_str(name),
            Self::Embedded(offset) => write!(f, "offset {offset:#x}"),
            Self::Entry(number) => write!(f, "entry {number}"),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        self.steps.iter().try_for_each(|step| write!(f, " > {step}"))
    }
}
