//! Finds the functions of a source text or of a saved listing.

use std::sync::Arc;

use isascope_amdgpu_source::{self as assembler, Item, ItemKind, objdump};
use isascope_model::{Gfx, Kernel, Kind, Setting};

use super::target::{self, Assembled};
use super::{Assembly, Body, Function, Settings, kernels, locs, remarks, saved, source};
use crate::Error;

/// Version 2's `amd_kernel_code_t`, which is between a kernel's label and its code.
const HEADER_BYTES: u32 = 256;

type Opened = (Assembly, Vec<Kernel>);

impl Assembly {
    /// Reads a text. Each result has a kernel for each of its [`Self::functions`]. Only saved
    /// listings give more than one result.
    pub fn read(text: &[u8], settings: &Settings) -> Result<Vec<(Self, Vec<Kernel>)>, Error> {
        if objdump::is_listing(text) {
            return objdump::read(text).into_iter().map(|it| open_saved(it, settings)).collect();
        }
        // Blank lines give everything in a part of a file the line that it has in the whole.
        let assembled = match settings.lines_before as usize {
            0 => target::assemble(text, settings),
            count => target::assemble(&[&vec![b'\n'; count], text].concat(), settings),
        };
        Ok(vec![open_source(assembled?)])
    }
}

fn open_source(assembled: Assembled) -> Opened {
    let remarks = remarks::of_source(&assembled);
    let Assembled { output, gfx: read_for, is_guess, needs_wave64 } = assembled;
    let gfx = (!is_guess).then_some(read_for);
    let sections = Vec::from_iter(output.sections.into_iter().map(Arc::new));
    let mut names = Vec::from_iter(output.functions.iter().filter_map(|each| each.name.clone()));
    names.sort_unstable();
    let function_names = Arc::from(names);
    let source_files = Arc::new(locs::Files::new(&output.source_files));

    let start_of = |function: &assembler::Function| {
        let before = sections[function.section].items[..function.items.start].last();
        let is_header = |item: &&Item| item.kind == ItemKind::Header && item.size == HEADER_BYTES;
        before.filter(is_header).map_or(function.bytes.start, |header| header.offset)
    };
    let (mut functions, mut kernels) = (Vec::new(), Vec::new());
    for (index, function) in output.functions.iter().enumerate() {
        let (section, start) = (&sections[function.section], start_of(function));
        let later =
            output.functions[index + 1..].iter().take_while(|it| it.section == function.section);
        let end = later.clone().map(start_of).find(|&next| next > start);
        let body = source::Body {
            section: Arc::clone(section),
            padded: start..end.unwrap_or(section.bytes.len() as u32),
            code: function.bytes.clone(),
            function_names: Arc::clone(&function_names),
            source_files: Arc::clone(&source_files),
        };
        let kernel = kernels.push_mut(kernels::describe(function, section, gfx));
        let mut settings = kernels::settings(&function.resources, read_for);
        let named = body.relocations().iter().filter_map(|it| output.variables.get(&it.symbol));
        settings.extend(Setting::variables(named.copied()));
        let last_item = section.items[function.items.clone()].last();
        functions.push(Function {
            name: kernel.name.clone(),
            address: start.into(),
            padded_bytes: body.padded.len(),
            settings,
            may_be_cut: function.name.is_some()
                && !function.has_size
                && later.clone().next().is_none()
                && last_item.is_none_or(|last| last.kind != ItemKind::Data),
            wave_size: kernel.wave_size.or(needs_wave64.then_some(64)),
            body: Body::Source(body),
        });
    }
    (Assembly { gfx, functions, remarks, read_for }, kernels)
}

fn open_saved(listing: objdump::Listing, settings: &Settings) -> Result<Opened, Error> {
    if let Some(line) = listing.garbled_line {
        let problem = "other text stands before this instruction; save the listing without it";
        return Err(Error::Text { line, problem: problem.to_owned() });
    }
    let (mut all, mut gfx) = (saved::join_labels(listing.functions), settings.gfx);
    if all.iter().flat_map(|function| &function.instructions).all(|each| each.bytes.is_empty()) {
        gfx = Some(saved::encode(&mut all, settings)?);
    }
    if settings.is_of_profile {
        all.iter_mut().for_each(saved::mark_gaps);
    }
    let candidates = gfx.map_or_else(|| target::guesses().collect(), |gfx| vec![gfx]);
    let (read_for, wave_size) =
        saved::best_table(&all, &candidates).ok_or(Error::UnknownTarget(String::new()))?;
    let name = settings.path.map_or("the listing".into(), |path| path.to_string_lossy());
    let remarks = Vec::from_iter(settings.gfx.is_none().then(|| remarks::assumed(&name, read_for)));

    let (mut functions, mut kernels) = (Vec::new(), Vec::new());
    for mut function in all {
        let (address, padded_bytes) = saved::place(&mut function);
        let name = function.name.clone().unwrap_or_default();
        let kernel = kernels.push_mut(Kernel::new(name.clone(), Kind::Assembly, None));
        let is_sized = function.instructions.iter().all(|each| !each.bytes.is_empty());
        let is_sized = is_sized && !settings.is_of_profile;
        kernel.resources.code_bytes = is_sized.then_some(padded_bytes as u64);
        kernel.wave_size = settings.gfx.and_then(Gfx::fixed_wave_size);
        functions.push(Function {
            name,
            address,
            padded_bytes,
            settings: Vec::new(),
            wave_size: Some(wave_size),
            may_be_cut: false,
            body: Body::Saved(Arc::new(function)),
        });
    }
    functions
        .last_mut()
        .into_iter()
        .for_each(|last| last.may_be_cut = !last.name.is_empty() && !settings.is_of_profile);
    Ok((Assembly { gfx: settings.gfx, functions, remarks, read_for }, kernels))
}
