//! Cuts the rows of a trace into functions. A kernel has a row with its name, and a callee has none.

use isascope_model::profile::{Count, Counts, Method, Profile};
use isascope_model::target::Vendor;

use crate::error::Error;
use crate::limits::MAX_LAUNCHES;
use crate::listing::Listing;
use crate::recording::{Launch, Recording};

pub(super) struct Row {
    /// In the table, for errors.
    pub(super) line: u64,
    pub(super) code_object: u64,
    pub(super) address: u64,
    pub(super) text: String,
    pub(super) source: String,
    pub(super) counts: Counts,
}

impl Row {
    fn name(&self) -> Option<&str> {
        self.text.strip_prefix(';').map(str::trim)
    }

    fn returns(&self) -> bool {
        self.text.starts_with("s_set") && self.text.ends_with("pc_b64 s[30:31]")
    }

    fn ends(&self) -> bool {
        self.returns() || self.text.starts_with("s_endpgm")
    }

    /// Where it branches to.
    fn target(&self) -> Option<u64> {
        let (mnemonic, operand) = self.text.split_once(' ')?;
        let words = operand.trim().parse::<u16>().ok().filter(|_| mnemonic.contains("branch"))?;
        self.address.checked_add_signed(4 + 4 * i64::from(words as i16))
    }
}

pub(super) fn recordings(rows: &[Row], method: Method) -> Result<Vec<Recording>, Error> {
    let mut all = Vec::new();
    for run in rows.chunk_by(|a, b| a.code_object == b.code_object && b.name().is_none()) {
        let (mut name, rows) = match run[0].name() {
            Some(name) => (name, &run[1..]),
            None => ("", run),
        };
        for function in functions(rows) {
            let start = if name.is_empty() { function[0] } else { &run[0] }.address;
            let mut listing = Listing::new(Vendor::Amd, std::mem::take(&mut name), start);
            let mut profile = Profile::new(method);
            profile.counted.extend((method == Method::ThreadTrace).then_some(Count::Executed));
            for row in function {
                let offset = listing.push(row.address, &row.text, &row.source);
                let offset =
                    offset.map_err(|it| Error::Row { line: row.line, problem: it.to_owned() })?;
                profile.counts.insert(offset.into(), row.counts.clone());
            }
            let launch = Launch {
                is_single: false,
                ..Launch::new(&listing.name, all.len() as u64, profile)
            };
            all.push(Recording::of_listing(listing, vec![launch]));
        }
    }
    match all.len() > MAX_LAUNCHES {
        true => Err(Error::Limit("functions", MAX_LAUNCHES as u64)),
        false => Ok(all),
    }
}

/// Code after an end that no branch leads to is a function of its own if it returns. Otherwise a
/// long jump leads there. The filler that the decoder lists after an end is left out.
fn functions(rows: &[Row]) -> Vec<Vec<&Row>> {
    let (mut parts, mut reach, mut has_ended) = (Vec::<Vec<&Row>>::new(), 0, false);
    for row in rows {
        let is_beyond = has_ended && row.address > reach;
        match parts.last_mut() {
            _ if is_beyond && row.counts.greatest() == 0 && is_filler(&row.text) => continue,
            Some(last) if !is_beyond => last.push(row),
            _ => parts.push(vec![row]),
        }
        (reach, has_ended) = (reach.max(row.target().unwrap_or(0)), row.ends());
    }
    let mut functions = Vec::<Vec<&Row>>::new();
    for part in parts {
        match functions.last_mut() {
            Some(_) if part.len() == 1 && part[0].counts.greatest() == 0 => {}
            Some(last) if !part.iter().any(|it| it.returns()) => last.extend(part),
            _ => functions.push(part),
        }
    }
    functions
}

/// The last is a word of zeros.
fn is_filler(text: &str) -> bool {
    ["s_nop 0", "s_code_end", "v_illegal", "v_cndmask_b32_e32 v0, s0, v0, vcc"].contains(&text)
}
