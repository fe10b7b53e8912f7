//! Table files, as one piece of text for each opcode.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use isascope_sass_decode::Table;

/// The forms of each opcode. An empty text takes away an opcode that would be inherited.
#[derive(Clone, Default)]
pub struct Sections(pub BTreeMap<u16, String>);

pub fn path(folder: &Path, arch: &str) -> PathBuf {
    folder.join(format!("{arch}.txt"))
}

impl Sections {
    /// Reads an architecture's file, with all that it inherits.
    pub fn read(folder: &Path, arch: &str) -> Result<Sections> {
        let path = path(folder, arch);
        let text =
            fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut parts = text.split("\nopcode ");
        let parent =
            parts.next().unwrap_or("").lines().find_map(|line| line.strip_prefix("inherits "));
        let mut sections =
            parent.map_or(Ok(Sections::default()), |parent| Sections::read(folder, parent))?;
        for part in parts {
            let (opcode, forms) = part.split_once('\n').unwrap_or((part, ""));
            sections.0.insert(u16::from_str_radix(opcode, 16)?, forms.to_owned());
        }
        Ok(sections)
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|(opcode, forms)| format!("\nopcode {opcode:04x}\n{forms}")).collect()
    }

    /// The sections as the decoder reads them. It wants text that lives for ever.
    pub fn table(&self) -> Table {
        Table::new(self.text().leak())
    }
}
