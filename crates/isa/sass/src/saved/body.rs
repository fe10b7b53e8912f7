//! One function of a saved listing, brought into the form that `cuobjdump` prints.

use std::collections::HashMap;

use isascope_model::{Encoding, Instruction, Listing};

use super::line::{self, Line};
use super::{Ending, Function, lossy};
use crate::cubin::Facts;
use crate::{Error, controls, lexer};

/// Keeps the offsets into a listing's text within 32 bits.
const MAX_TEXT_BYTES: usize = 2 << 30;

/// An instruction as its lines give it.
struct Written {
    offset: u32,
    text: String,
    has_space: bool,
    /// What `nvdisasm` adds in `(*"..."*)`.
    remark: String,
    low: Option<u64>,
    high: Option<u64>,
}

impl Function {
    /// Why its text is not all there, if it is not.
    pub(crate) fn fault(&self, listing: &[u8]) -> Option<Error> {
        if let Some(start) = self.garbled {
            let problem = "other text stands before this instruction; save the listing without it";
            return Some(line::error_at(listing, start, problem));
        }
        matches!(self.ending, Ending::Dots | Ending::Label(_)).then(|| {
            let problem = format!("the listing of {} is cut short here", self.name);
            line::error_at(listing, self.last_line.max(self.text.start), &problem)
        })
    }

    /// The instructions, and what `nvdisasm` noted about them.
    pub(crate) fn parse(&self, listing: &[u8]) -> Result<(Listing, Facts), Error> {
        let text = &listing[self.text.clone()];
        let fail = |start, problem| line::error_at(listing, self.text.start + start, problem);
        if text.len() > MAX_TEXT_BYTES {
            return Err(fail(0, "the function is longer than the limit of 2 GiB"));
        }
        let mut written: Vec<Written> = Vec::new();
        // Each label with the index of the instruction that follows it.
        let mut labels = Vec::new();
        for (start, line) in line::lines(text) {
            match (line, written.last_mut()) {
                (Line::Instruction { offset, rest }, _) => {
                    written.push(Written::parse(offset, rest).map_err(|it| fail(start, it))?);
                }
                (Line::Bits(bits), Some(last)) if last.low.is_none() => last.low = Some(bits),
                (Line::Bits(bits), Some(last)) => last.high = last.high.or(Some(bits)),
                (Line::Label(name), _) => labels.push((lossy(name), written.len())),
                _ => {}
            }
        }
        if let Some(error) = self.fault(listing) {
            return Err(error);
        }
        let places =
            labels.into_iter().filter_map(|(name, next)| Some((name, written.get(next)?.offset)));
        Ok(self.assemble(&written, &places.collect()))
    }

    fn assemble(&self, written: &[Written], labels: &HashMap<String, u32>) -> (Listing, Facts) {
        let mut listing = Listing::new(lexer::lex, written.len());
        let mut facts = Facts::default();
        for line in written {
            let mut instruction = match (line.low, line.high) {
                (Some(word), _) if self.has_narrow_words => {
                    Instruction::new(line.offset, Encoding::from_u64(word))
                }
                (Some(low), Some(high)) => {
                    controls::instruction(line.offset, u128::from(high) << 64 | u128::from(low))
                }
                _ => Instruction::new(line.offset, Encoding::default()),
            };
            let numbered = with_numeric_target(&line.text, labels);
            let text = numbered.as_deref().unwrap_or(&line.text);
            instruction.target = lexer::target_in_text(text);
            instruction.is_unknown = text.starts_with(".unknown");
            if line.remark.is_empty() {
                instruction.spaced_terminator = line.has_space;
            }
            listing.push(instruction, |out| out.extend_from_slice(text.as_bytes()));
            if line.remark.contains("SpillRefill") {
                facts.spills.push(line.offset);
            }
            if let Some((_, names)) = line.remark.split_once("BRANCH_TARGETS ") {
                let targets = names.split([',', '"']).filter_map(|name| labels.get(name).copied());
                facts.indirect_branches.push((line.offset, targets.collect()));
            }
        }
        let inner = labels.iter().filter(|(name, _)| name.starts_with('$') && **name != self.name);
        facts.inner_functions = inner.map(|(name, offset)| (*offset, name.clone())).collect();
        facts.inner_functions.sort();
        (listing, facts)
    }
}

/// ``BRA `(.L_x_4)`` as `BRA 0x1a0`, if the label is in this function.
fn with_numeric_target(text: &str, labels: &HashMap<String, u32>) -> Option<String> {
    let (before, label) = text.strip_suffix(')')?.rsplit_once("`(")?;
    Some(format!("{before}{:#x}", labels.get(label)?))
}

impl Written {
    fn parse(offset: u32, rest: &[u8]) -> Result<Self, &'static str> {
        let comment = memchr::memmem::find(rest, b"/*").unwrap_or(rest.len());
        let code = lossy(&rest[..comment]);
        // Before sm_70, braces enclose a pair that issues together, and may replace the `;`.
        let code = code.trim_start_matches(['{', ' ']);
        let paired = || Some(code.trim_end().strip_suffix('}')?.trim_end());
        let code = code.split_once(';').map(|(code, _)| code).or_else(paired);
        let code = code.ok_or("the instruction has no closing `;`")?;
        let (code, remark) =
            code.split_once("(*").map_or((code, ""), |(code, remark)| (code.trim_end(), remark));
        if code.is_empty() || !code.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return Err("this is not an instruction in printable ASCII");
        }
        Ok(Self {
            offset,
            text: code.strip_suffix(' ').unwrap_or(code).to_owned(),
            has_space: code.ends_with(' '),
            remark: remark.to_owned(),
            low: line::bits(&rest[comment..]),
            high: None,
        })
    }
}
