//! The graphs in an assembly file's metadata, which is YAML between a line `---` and a line `...`.

use memchr::memmem;

use super::log::START;
use super::yaml::{self, Node};
use super::{Error, count_lines, lines};

const KERNELS: &str = "amdhsa.kernels";
const SERIALIZED: &str = ".kernel_graph";

/// What the metadata says of one kernel.
#[derive(Debug)]
pub struct Kernel {
    /// Its `.name`.
    pub name: Option<String>,
    /// The line where its DOT starts, or else where its entry does.
    pub line: usize,
    /// Its `.kernel_graph_dot`.
    pub dot: Option<String>,
    /// Its `.kernel_graph` as a YAML document, if that was asked for.
    pub serialized: Option<String>,
}

/// Whether to read `.kernel_graph`, which is most of the metadata and takes most of the time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Serialized {
    /// Read it.
    Read,
    /// Pass over it, by its indentation.
    Skip,
}

/// Whether `text` is assembly with metadata, and not a log that quotes some after its graphs.
pub fn is_assembly(text: &str) -> bool {
    let before_graphs = memmem::find(text.as_bytes(), START.as_bytes()).unwrap_or(text.len());
    let has =
        |word: &str| memmem::find(&text.as_bytes()[..before_graphs], word.as_bytes()).is_some();
    has(KERNELS) || has(".amdgpu_metadata")
}

/// The kernels of all the metadata in `assembly`. There is at least one.
pub fn kernels(assembly: &str, serialized: Serialized) -> Result<Vec<Kernel>, Error> {
    let mut kernels = Vec::new();
    let mut open = None;
    for (index, (offset, line)) in lines(assembly).enumerate() {
        match (line.trim_ascii_end(), open) {
            ("---", _) => open = Some((offset, index)),
            ("...", Some((start, lines_before))) => {
                kernels.extend(read_document(&assembly[start..offset], lines_before, serialized)?);
                open = None;
            }
            _ => {}
        }
    }
    match open {
        Some((start, index)) if kernels.is_empty() || assembly[start..].contains(KERNELS) => {
            Err(Error::Malformed(index + 1, "this metadata has no line `...` to end it".into()))
        }
        _ if kernels.is_empty() => Err(Error::NoMetadata),
        _ => Ok(kernels),
    }
}

fn read_document(
    text: &str,
    lines_before: usize,
    serialized: Serialized,
) -> Result<Vec<Kernel>, Error> {
    let read = |text: &str| {
        let root = yaml::parse(text, lines_before)?;
        let entries = root.get(KERNELS).map_or(&[][..], Node::items);
        if entries.is_empty() {
            let cause = format!("this metadata lists no {KERNELS}");
            return Err(Error::Malformed(lines_before + 1, cause));
        }
        entries.iter().map(|entry| read_kernel(entry, serialized)).collect()
    };
    match serialized {
        Serialized::Read => read(text),
        // What is left may need an anchor in what was skipped.
        Serialized::Skip => read(&without_serialized(text)).or_else(|_| read(text)),
    }
}

fn read_kernel(entry: &Node<'_>, serialized: Serialized) -> Result<Kernel, Error> {
    let dot = entry.get(".kernel_graph_dot");
    let line = dot.unwrap_or(entry).line;
    let not_text = || Error::Malformed(line, ".kernel_graph_dot is not a string".to_owned());
    let graph = entry.get(SERIALIZED).filter(|_| serialized == Serialized::Read);
    Ok(Kernel {
        name: entry.get(".name").and_then(Node::text).map(str::to_owned),
        line,
        dot: dot.map(|dot| dot.text().map(str::to_owned).ok_or_else(not_text)).transpose()?,
        serialized: graph.map(Node::to_yaml),
    })
}

/// The document with the lines under each `.kernel_graph:` emptied, so that the others keep their numbers.
fn without_serialized(text: &str) -> String {
    let mut out = String::new();
    let mut rest = text;
    let key = format!(" {SERIALIZED}:\n");
    while let Some(at) = memmem::find(rest.as_bytes(), key.as_bytes()) {
        let (before, block) = rest.split_at(at + key.len());
        let lead = rest[..=at].rsplit('\n').next().unwrap_or_default();
        let is_key = lead.bytes().all(|byte| matches!(byte, b' ' | b'-'));
        let is_inside =
            |line: &str| is_key && line.bytes().take(lead.len() + 1).all(|byte| byte == b' ');
        let length = lines(block)
            .find(|(_, line)| !is_inside(line))
            .map_or(block.len(), |(offset, _)| offset);
        out.push_str(before);
        out.extend(std::iter::repeat_n('\n', count_lines(&block[..length])));
        rest = &block[length..];
    }
    out + rest
}
