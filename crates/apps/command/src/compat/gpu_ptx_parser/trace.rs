//! What `--v` prints.

use super::window::{Dependency, Window};

const CLASS_NAMES: [&str; 3] = ["Core", "Memory", "SharedMem"];

/// A string as Python's `repr` writes it.
pub(super) fn python_string(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let escaped = text.chars().map(|c| match c {
        '\\' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
        _ if c == quote => format!("\\{c}"),
        _ if c.is_control() || c == '\u{a0}' => format!("\\x{:02x}", c as u32),
        _ => c.to_string(),
    });
    format!("{quote}{}{quote}", String::from_iter(escaped))
}

/// The trace of one line.
#[derive(Default)]
pub(super) struct Trace(pub(super) Vec<u8>);

impl Trace {
    fn add(&mut self, parts: &[&[u8]]) {
        parts.iter().for_each(|part| self.0.extend_from_slice(part));
    }

    pub(super) fn line(&mut self, line: &[u8]) {
        self.add(&[b"Instruction: \"", line, b"\"\n"]);
    }

    pub(super) fn mnemonic(&mut self, word: &[u8]) {
        let parts = Vec::from_iter(String::from_utf8_lossy(word).split('.').map(python_string));
        self.add(&[b"\t[", parts.join(", ").as_bytes(), b"]\n"]);
    }

    pub(super) fn dependency(&mut self, source: &[u8], found: Dependency) {
        let how = describe(found);
        self.add(&[b"\tDependency: operand \"", source, b"\" was written into ", how.as_bytes()]);
    }

    pub(super) fn verdict(
        &mut self,
        address: Option<&[u8]>,
        nearest: Dependency,
        window: &Window<'_>,
    ) {
        if let Some(address) = address {
            self.add(&[b"\tAddress: ", address, b"\n"]);
        }
        let verdict = match nearest.distance {
            0 => "no dependencies\n".to_owned(),
            _ => format!("predominant dependency to a value written {}", describe(nearest)),
        };
        self.add(&[b"\n\tThis instruction has ", verdict.as_bytes()]);
        self.add(&[b"\n\tBuffer produced values: ["]);
        for (index, (name, class)) in window.iter().enumerate() {
            let class = CLASS_NAMES[usize::from(*class)].as_bytes();
            self.add(&[if index == 0 { b"(" } else { b", (" }, name, b"<-", class, b")"]);
        }
        self.0.push(b'\n');
    }
}

fn describe(Dependency { distance, class }: Dependency) -> String {
    format!("by a {} operation, {distance} instruction(s) ago\n", CLASS_NAMES[usize::from(class)])
}
