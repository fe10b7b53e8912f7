//! Tells a profile by its content.

use memchr::memmem;

use crate::table;

/// How much of a text decides. A program's own output can come before `ncu`'s table.
const HEAD_BYTES: usize = 1 << 20;

const SOURCE_PAGE: &str = "give the .ncu-rep file, or export it with `ncu -i FILE --page source --print-source sass --csv`";
const SAMPLES_AS_JSON: &str = "run rocprofv3 with `--output-format json`, and give that file";

/// The kinds of profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Nsight Compute's `.ncu-rep`.
    Report,
    /// Its source page as CSV.
    SourcePage,
    /// A thread trace of rocprofv3's as CSV.
    TraceTable,
    /// rocprofv3's `code.json`, of a trace or of samples.
    CodeJson,
    /// rocprofv3's results as JSON.
    Samples,
    /// The listing that rocprof-compute saves beside those. It has no measurements.
    Disassembly,
    /// Another table of either profiler, with the way to get one that can be read.
    Other(&'static str),
}

impl Format {
    /// What a report starts with.
    pub const MAGIC: &[u8] = b"NVR\0";

    /// That of a table or of JSON, in UTF-8.
    pub fn of_text(text: &[u8]) -> Option<Self> {
        let head = &text[..text.len().min(HEAD_BYTES)];
        if head.trim_ascii_start().starts_with(b"{") {
            let visible = head.iter().copied().filter(|it| !it.is_ascii_whitespace());
            let start = Vec::from_iter(visible.take(1024));
            let has = |mark: &str| memmem::find(&start, mark.as_bytes()).is_some();
            return match () {
                () if has(r#"{"rocprofiler-sdk-tool":"#) => Some(Self::Samples),
                () if has(r#"{"code":[["#) || has(r#""header":"ISA,"#) => Some(Self::CodeJson),
                () if has(r#""header":["ISA","#) => Some(Self::CodeJson),
                () if has(r#"{"code_objects":[{"id":"#) => Some(Self::Disassembly),
                () => None,
            };
        }
        let has = |columns: &[&str]| table::find_heading(head, columns).is_some();
        match () {
            () if has(&["Vaddr", "Instruction", "Hitcount"]) => Some(Self::TraceTable),
            () if has(&["Line No", "Source", "Address"]) => Some(Self::Other(SOURCE_PAGE)),
            () if has(&["Address", "Source"]) => Some(Self::SourcePage),
            () if has(&["Kernel Name", "Process ID"]) => Some(Self::Other(SOURCE_PAGE)),
            () if has(&["Sample_Timestamp", "Exec_Mask"]) => Some(Self::Other(SAMPLES_AS_JSON)),
            () => None,
        }
    }
}
