//! The forms that a written mnemonic can mean.

use isascope_amdgpu_decode::{Form, Table};
use rustc_hash::FxHashMap;

/// Lines of `GENERATION ALIAS MNEMONIC`.
static ALIASES: &str = include_str!("../tables/aliases.txt");

/// Each written suffix with the printed ones that it allows, in LLVM's order of preference.
const SUFFIXES: [(&str, &[&str]); 6] = [
    ("_e64_dpp", &["_e64_dpp"]),
    ("_e32", &["_e32", ""]),
    ("_e64", &["_e64", ""]),
    ("_sdwa", &["_sdwa", ""]),
    ("_dpp", &["_dpp", "_e64_dpp", ""]),
    ("", &["_e32", "_e64", "", "_sdwa", "_dpp", "_e64_dpp"]),
];

type ByName = FxHashMap<Box<str>, Vec<&'static Form>>;

/// What has been asked for so far, by the address of the table.
#[derive(Default)]
pub(crate) struct Mnemonics(FxHashMap<usize, ByName>);

impl Mnemonics {
    /// The most preferred first.
    pub(crate) fn forms(&mut self, table: &'static Table, written: &str) -> &[&'static Form] {
        let known = self.0.entry(std::ptr::from_ref(table).addr()).or_default();
        if !known.contains_key(written) {
            known.insert(written.into(), find(table, written));
        }
        &known[written]
    }
}

fn find(table: &'static Table, written: &str) -> Vec<&'static Form> {
    let split =
        SUFFIXES.iter().find_map(|(suffix, all)| Some((written.strip_suffix(suffix)?, *all)));
    let (stem, suffixes) = split.unwrap_or_default();
    let forms_of = |stem: &str| {
        let named = |suffix| table.forms().get(format!("{stem}{suffix}").as_str());
        let forms = suffixes.iter().filter_map(named).flatten();
        let mut forms = Vec::from_iter(forms.filter(|form| is_in_encoding(form, written)));
        // A list of addresses also decodes from more words than it needs.
        if stem.starts_with("image_") {
            forms.sort_by_key(|form| form.shape().map(|shape| shape.words));
        }
        forms
    };
    match forms_of(stem) {
        forms if forms.is_empty() => {
            meanings(table, stem).iter().flat_map(|stem| forms_of(stem)).collect()
        }
        forms => forms,
    }
}

/// Some mnemonics, such as `v_nop`, print without a suffix in every encoding.
fn is_in_encoding(form: &Form, written: &str) -> bool {
    const SDWA: u32 = 0xf9;
    let is_long = form.value[0] >> 31 == 1;
    match written.rsplit('_').next() {
        Some("e64") => is_long,
        Some("sdwa") => !is_long && form.value[0] & 0x1ff == SDWA,
        _ => true,
    }
}

/// The mnemonics that an alias stands for somewhere in a table's generation.
pub(crate) fn meanings(table: &Table, alias: &str) -> Vec<String> {
    if let Some(single) = alias.strip_prefix("v_dual_") {
        let singles = meanings(table, &format!("v_{single}"));
        return singles.iter().map(|name| name.replacen("v_", "v_dual_", 1)).collect();
    }
    let start = format!("\n{}\t{alias}\t", table.generation().name());
    let rests = ALIASES.match_indices(&start).map(|(at, _)| &ALIASES[at + start.len()..]);
    rests.filter_map(|rest| rest.lines().next()).map(str::to_owned).collect()
}
