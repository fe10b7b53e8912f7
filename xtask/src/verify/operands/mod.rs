//! Holds the typed operands of every instruction against its text and against its effects.
//!
//! The operands must be in order and cover all but the opcode and the separators, and each name and
//! number must match a second, plain reading. Each named register must be among the instruction's
//! accesses, and each access must be named. The exceptions are AMD's `exec`, `vcc`, `scc`, `m0` and
//! `flat_scratch`, the predicates of `PR`, the descriptor of sm_80 to sm_89, and PTX's carry flag.

mod effects;
mod text;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use isascope_amdgpu::assembly::{Assembly, Settings};
use isascope_containers::{CodeObject, Walk};
use isascope_model::{Certainty, Code, Kind};
use isascope_sass::Decoder;
use rayon::prelude::*;

use crate::corpus::Inputs;

/// So many faults are shown for each file, each of another opcode.
const MAX_SHOWN: usize = 20;

#[derive(clap::Args, Default)]
pub struct Options {
    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Default)]
struct Tally {
    instructions: usize,
    operands: usize,
    /// Those whose registers are not known, so that only their text is compared.
    inexact: usize,
    wrong: usize,
    /// By opcode.
    faults: BTreeMap<String, String>,
}

impl Options {
    pub fn run(self) -> Result<()> {
        let files = self.inputs.paths(|it| Ok([it.libraries()?, it.amd_libraries()?].concat()))?;
        println!("| File | Instructions | Operands | Without effects | Wrong |");
        println!("|---|--:|--:|--:|--:|");
        let mut total = Tally::default();
        for file in &files {
            let tally = check_file(file)?;
            let Tally { instructions, operands, inexact, wrong, .. } = tally;
            let name = file.file_name().unwrap_or_default().display();
            println!("| {name} | {instructions} | {operands} | {inexact} | {wrong} |");
            tally.faults.values().take(MAX_SHOWN).for_each(|fault| eprintln!("{fault}"));
            total = total.join(tally);
        }
        ensure!(total.instructions > 0, "the files hold no instructions");
        ensure!(total.wrong == 0, "{} instructions have wrong operands", total.wrong);
        Ok(())
    }
}

fn check_file(file: &Path) -> Result<Tally> {
    // What is among a library's data may belong to one of NVIDIA's.
    let objects =
        Walk::path(file).filter(|object| !object.as_ref().is_ok_and(|it| it.is_embedded()));
    let tallies = objects.par_bridge().map(|object| {
        let (object, mut tally) = (object?, Tally::default());
        each_code(&object, &mut |code| tally.add(object.kind, &code))
            .with_context(|| object.origin.to_string())?;
        Ok(tally)
    });
    tallies.try_reduce(Tally::default, |a, b| Ok(a.join(b)))
}

fn each_code(object: &CodeObject, visit: &mut dyn FnMut(Code)) -> Result<()> {
    let image = object.unpack()?;
    let mut visit_unlinked =
        |listing, effects| visit(Code { listing, effects, flow: <_>::default() });
    match object.kind {
        Kind::Cubin | Kind::Sass => {
            let image: isascope_sass::Image = Arc::new(image);
            let modules = match object.kind {
                Kind::Cubin => vec![isascope_sass::Module::from_cubin(image)?],
                _ => isascope_sass::Module::from_text(&image),
            };
            // Our tables start at sm_70.
            let has_table =
                |it: &isascope_sass::Module| it.arch().is_none_or(|it| it.sm_number() >= Some(70));
            for module in
                modules.into_iter().filter(|it| object.kind == Kind::Sass || has_table(it))
            {
                for index in 0..module.kernels().len() {
                    let listing = module.disassemble(index, Decoder::Own)?.listing;
                    let effects = module.effects(&listing);
                    visit_unlinked(listing, effects);
                }
            }
        }
        Kind::Hsaco => {
            let (hsaco, _) = isascope_amdgpu::CodeObject::parse(&image)?;
            for function in &hsaco.functions {
                let (listing, _) = hsaco.disassemble(&image, function)?;
                let effects = hsaco.effects(function, &listing);
                visit_unlinked(listing, effects);
            }
        }
        Kind::Assembly => {
            for (text, _) in Assembly::read(&image, &Settings::default())? {
                for function in &text.functions {
                    let (listing, _) = text.disassemble(function)?;
                    let effects = text.effects(function, &listing);
                    visit_unlinked(listing, effects);
                }
            }
        }
        Kind::Ptx => {
            let module = isascope_ptx::Module::open(&image)?;
            for index in 0..module.definitions().count() {
                visit(module.code(&image, index, module.listing(&image, index)?)?);
            }
        }
        _ => {}
    }
    Ok(())
}

impl Tally {
    fn add(&mut self, kind: Kind, code: &Code) {
        for (index, effect) in code.effects.iter().enumerate() {
            let (guard, operands) =
                (code.operands().guard(index.into()), code.operands().read(index));
            let all = || guard.iter().chain(&operands);
            self.instructions += 1;
            self.operands += operands.len();
            self.inexact += usize::from(effect.certainty != Certainty::Exact);
            let checked =
                text::check(kind, code, index, all()).and_then(|()| match effect.certainty {
                    Certainty::Exact => effects::check(kind, code, index, all()),
                    _ => effects::check_unknown(&operands),
                });
            if let Err(fault) = checked {
                self.wrong += 1;
                let describe = || format!("{}: {fault:#}", code.text(index));
                self.faults.entry(effect.operation.opcode.clone()).or_insert_with(describe);
            }
        }
    }

    fn join(mut self, mut other: Self) -> Self {
        self.instructions += other.instructions;
        self.operands += other.operands;
        self.inexact += other.inexact;
        self.wrong += other.wrong;
        self.faults.append(&mut other.faults);
        self
    }
}
