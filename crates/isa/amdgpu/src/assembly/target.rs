//! Assembles a text for its own target, or for one that is found for it.

use std::path::Path;

use isascope_amdgpu_encode::TableEncoder;
use isascope_amdgpu_source::{self as source, Item, ItemKind, Options};
use isascope_model::Gfx;

use super::settings::Settings;
use crate::Error;

/// One processor of each instruction set. Newer ones take many older spellings, so they come later.
const GUESSES: [&str; 13] = [
    "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx803", "gfx1030", "gfx1013",
    "gfx1100", "gfx1150", "gfx1201", "gfx1250",
];

/// An assembled text.
pub(super) struct Assembled {
    pub(super) output: source::Assembly,
    pub(super) gfx: Gfx,
    pub(super) is_guess: bool,
    /// Whether code of no stated wave size has the masks of wave64.
    pub(super) needs_wave64: bool,
}

impl Assembled {
    pub(super) fn items(&self) -> impl Iterator<Item = &Item> {
        self.output.sections.iter().flat_map(|section| &section.items)
    }

    fn unknown(&self) -> usize {
        self.items().filter(|item| matches!(item.kind, ItemKind::Unknown { .. })).count()
    }
}

pub(super) fn guesses() -> impl Iterator<Item = Gfx> {
    GUESSES.into_iter().filter_map(Gfx::from_target_id)
}

pub(super) fn assemble(text: &[u8], settings: &Settings) -> Result<Assembled, Error> {
    let run = |gfx: Option<Gfx>| {
        let name = gfx.map(|gfx| gfx.to_string());
        let Settings { path, include_folders, symbols, .. } = *settings;
        let read = &|path: &Path| settings.read_included(path);
        let options = Options { path, include_folders, symbols, processor: name.as_deref(), read };
        let mut encoder = TableEncoder::default();
        let output = source::assemble(text, &options, &mut encoder).map_err(Box::new)?;
        Ok::<_, Error>((output, encoder.needs_wave64()))
    };
    let (output, needs_wave64) = run(settings.gfx)?;
    if let Some(gfx) = output.target {
        let mut first = Assembled { output, gfx, is_guess: false, needs_wave64 };
        // Some instructions may have come before the target's name.
        if settings.gfx != Some(gfx) && first.unknown() > 0 {
            (first.output, first.needs_wave64) = run(Some(gfx))?;
        }
        return Ok(first);
    }
    drop(output);
    let faults = |tried: &Result<_, _>| tried.as_ref().map_or(usize::MAX, Assembled::unknown);
    let mut best = Err(Error::UnknownTarget(String::new()));
    for gfx in guesses() {
        let guessed =
            |(output, needs_wave64)| Assembled { output, gfx, is_guess: true, needs_wave64 };
        let tried = run(Some(gfx)).map(guessed);
        if best.is_err() || faults(&tried) < faults(&best) {
            best = tried;
        }
        if faults(&best) == 0 {
            break;
        }
    }
    best
}
