//! The table of `ncu --page source --csv`: for each launch a name, a heading and its instructions.

use isascope_model::profile::{Counts, Method, Profile};
use isascope_model::target::Vendor;

use super::reasons::{self, Series};
use crate::error::Error;
use crate::limits::{MAX_LAUNCHES, MAX_REASONS};
use crate::listing::Listing;
use crate::recording::{Launch, Recording};
use crate::table::{self, Record};

const NAME: &str = "Kernel Name";

/// Before sm_70, a word of controls lies between some instructions.
const MAX_STEP_BYTES: u64 = 16;

struct Heading {
    record: Record,
    address: usize,
    text: usize,
    series: Vec<(usize, Series)>,
}

impl Heading {
    fn new(record: Record, address: usize, text: usize) -> Result<Self, Error> {
        let mut series = Vec::<(usize, Series)>::new();
        for (column, name) in record.cells().enumerate() {
            // Some have two columns.
            let own = Series::named(&name).filter(|it| series.iter().all(|(_, other)| other != it));
            series.extend(own.map(|it| (column, it)));
            if series.len() > MAX_REASONS {
                return Err(Error::Limit("reasons for stalls", MAX_REASONS as u64));
            }
        }
        Ok(Self { record, address, text, series })
    }

    fn profile(&self) -> Profile {
        let counted = self.series.iter().filter_map(|(_, series)| match series {
            Series::Count(count) => Some(*count),
            _ => None,
        });
        Profile { counted: counted.collect(), ..Profile::new(Method::NsightCompute) }
    }

    fn counts(&self, row: &Record) -> Result<Counts, Error> {
        let (mut counts, mut samples) = (Counts::default(), 0);
        for (column, series) in &self.series {
            let value = row.count(&self.record, *column)?;
            match series {
                Series::Count(count) => counts[*count] = value,
                Series::Stalls(reason) => counts.stall(reason, value),
                Series::Samples => samples = value,
            }
        }
        reasons::complete(&mut counts, samples);
        Ok(counts)
    }
}

pub(crate) fn read(text: &[u8]) -> Result<Vec<Recording>, Error> {
    let (start, delimiter) =
        table::find_heading(text, &["Address", "Source"]).ok_or(Error::Empty)?;
    let start = table::find_heading(&text[..start], &[NAME]).map_or(start, |it| it.0);
    let (mut heading, mut name, mut next) = (None, String::new(), None);
    let mut functions = Vec::<(Listing, Profile)>::new();
    for row in table::rows(text, start, delimiter) {
        let row = row?;
        if row.text(0) == NAME {
            (name, next) = (row.text(1).into_owned(), None);
        } else if let Some((address, text)) = row.column("Address").zip(row.column("Source")) {
            (heading, next) = (Some(Heading::new(row, address, text)?), None);
        } else if let Some(heading) = heading.as_ref().filter(|_| !row.text(0).starts_with("==")) {
            row.check_length(&heading.record)?;
            let digits = row.text(heading.address).trim_start_matches("0x").replace(' ', "");
            let address =
                u64::from_str_radix(&digits, 16).map_err(|_| row.error("this is no address"))?;
            // A callee follows at an address of its own, and has no name.
            if next.is_none_or(|next: u64| address > next) {
                let listing = Listing::new(Vendor::Nvidia, &std::mem::take(&mut name), address);
                functions.push((listing, heading.profile()));
            }
            next = Some(address.saturating_add(MAX_STEP_BYTES));
            let (listing, profile) = functions.last_mut().expect("the first row has added one");
            let offset =
                listing.push(address, &row.text(heading.text), "").map_err(|it| row.error(it))?;
            profile.counts.insert(offset.into(), heading.counts(&row)?);
        }
    }
    if functions.len() > MAX_LAUNCHES {
        return Err(Error::Limit("launches", MAX_LAUNCHES as u64));
    }
    Ok(fold(functions))
}

/// The launches of one kernel share its code.
fn fold(functions: Vec<(Listing, Profile)>) -> Vec<Recording> {
    let (mut all, mut last) = (Vec::<Recording>::new(), std::collections::HashMap::new());
    for ((mut listing, profile), number) in functions.into_iter().zip(0..) {
        make_targets_relative(&mut listing);
        let launch = Launch::new(&listing.name, number, profile);
        let is_same = |&at: &usize| all[at].listing().is_some_and(|it| it.rows == listing.rows);
        match last.get(&listing.name).copied().filter(is_same) {
            Some(at) => all[at].launches.push(launch),
            None => {
                last.insert(listing.name.clone(), all.len());
                all.push(Recording::of_listing(listing, vec![launch]));
            }
        }
    }
    all
}

/// The profiler prints the address that a branch leads to, where a listing has the offset. Newer
/// versions put its label first.
fn make_targets_relative(listing: &mut Listing) {
    let (start, last) = (listing.address, listing.rows.last().map_or(0, |it| it.offset));
    for row in &mut listing.rows {
        let Some((before, digits)) = row.text.rsplit_once(" 0x") else { continue };
        let offset = u64::from_str_radix(digits, 16).ok().and_then(|it| it.checked_sub(start));
        // No immediate is as wide as an address.
        if let Some(offset) = offset.filter(|&it| it <= last.into() && digits.len() > 8) {
            let before = before.split_once(" `(").map_or(before, |it| it.0);
            row.text = format!("{before} {offset:#x}");
        }
    }
}
