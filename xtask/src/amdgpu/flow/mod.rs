//! `cargo xtask verify amdgpu-flow`: paths, liveness, waits and spills of AMD's code.
//!
//! Every difference from a reference is put down to a rule and counted. One that no rule explains
//! is a fault.

mod accesses;
mod compile;
mod entry;
mod live_ins;
mod mir;
mod mutations;
mod simulation;
mod spills;
mod subject;
mod successors;
mod tally;
mod twins;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use isascope_amdgpu::assembly::Settings;
use isascope_model::Gfx;
use rayon::prelude::*;

use self::compile::Build;
use self::subject::Subject;
use self::tally::Tally;
use crate::corpus::{Inputs, Package};
use crate::hsacos;

#[derive(clap::Args, Default)]
pub struct Options {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Add our own kernels, from clang and Triton, and compare them with LLVM's final MIR. The default
    #[arg(long)]
    pub own_kernels: bool,
    /// Compile our own kernels for one target of each family only, and leave out Triton's
    #[arg(long)]
    pub quick: bool,
    /// The files are not a compiler's, so count their hazards and unset reads instead of failing
    #[arg(long)]
    pub hand_written: bool,
    /// The target of texts that name none, such as gfx906:xnack-
    #[arg(long)]
    pub arch: Option<String>,
    /// Define a symbol for texts
    #[arg(long, value_name = "NAME=VALUE")]
    pub defsym: Vec<String>,
    /// How many waits of each kernel to delete or weaken
    #[arg(long, default_value_t = 2)]
    pub mutations: usize,
    /// Seeds those
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Print this many cases of every kind, and not only of faults
    #[arg(long, default_value_t = 0)]
    pub examples: usize,
}

impl Options {
    /// What `cargo xtask test` runs.
    pub fn quick() -> Self {
        let inputs = Inputs { package: vec![Package::Rocrand], files: Vec::new() };
        Self { inputs, own_kernels: true, quick: true, mutations: 8, ..Self::default() }
    }

    pub fn run(self) -> Result<()> {
        let mut inputs =
            Vec::from_iter(self.inputs.files.iter().map(|it| (it.clone(), self.hand_written)));
        for &package in &self.inputs.package {
            let libraries = package.amd_libraries()?;
            inputs.extend(libraries.into_iter().map(|path| (path, package == Package::Aiter)));
        }
        let mut tally = Tally::default();
        if self.own_kernels || inputs.is_empty() {
            let builds = compile::all(self.quick, &mut tally)?;
            let own = builds.par_iter().map(|build| {
                self.check_build(build).with_context(|| build.text.display().to_string())
            });
            tally = tally.join(own.try_reduce(Tally::default, |a, b| Ok(a.join(b)))?);
        }
        for (path, is_hand_written) in inputs {
            let found = self.check_file(&path, is_hand_written);
            tally = tally.join(found.with_context(|| path.display().to_string())?);
        }
        tally.judge(self.examples)
    }

    fn check_file(&self, path: &Path, is_hand_written: bool) -> Result<Tally> {
        let check = |subjects: Vec<Subject>| {
            let mut tally = Tally::default();
            subjects.iter().for_each(|subject| self.check(subject, is_hand_written, &mut tally));
            tally
        };
        if path.extension().is_some_and(|extension| extension == "s") {
            let symbols = self.defsym.iter().map(|text| {
                let (name, value) = text.split_once('=').context("--defsym needs NAME=VALUE")?;
                Ok((name.to_owned(), value.parse()?))
            });
            let settings = Settings {
                symbols: &symbols.collect::<Result<Vec<_>>>()?,
                gfx: self.arch.as_deref().and_then(Gfx::from_target_id),
                ..Settings::default()
            };
            return Subject::of_text(path, settings).map(check);
        }
        let objects = hsacos::walk(path).par_bridge().map(|found| {
            let found = found?;
            Subject::of_object(&found.image, &found.origin.to_string()).map(check)
        });
        objects.try_reduce(Tally::default, |a, b| Ok(a.join(b)))
    }

    /// What needs no more than the code.
    fn check(&self, subject: &Subject, is_hand_written: bool, tally: &mut Tally) {
        entry::check(subject, is_hand_written, tally);
        spills::count(subject, tally);
        mutations::check(subject, is_hand_written, self.mutations, self.seed, tally);
    }

    fn check_build(&self, build: &Build) -> Result<Tally> {
        let texts = Subject::of_text(&build.text, Settings::default())?;
        let place = build.object.display().to_string();
        let objects = Subject::of_object(&fs::read(&build.object)?, &place)?;
        let (functions, source) = (mir::read(&build.mir)?, fs::read_to_string(&build.text)?);
        ensure!(functions.len() == objects.len(), "the MIR has other functions than the object");
        let mut tally = Tally::default();
        for mut function in functions {
            let is_it = |subject: &&Subject| subject.kernel.name == function.name;
            let both = texts.iter().find(is_it).zip(objects.iter().find(is_it));
            let (text, object) = both.with_context(|| format!("{} is lost", function.name))?;
            function.align(object)?;
            accesses::compare(&function, object, &mut tally);
            successors::compare(&function, object, &mut tally);
            live_ins::compare(&function, object, &mut tally);
            if twins::compare(text, object, &mut tally) {
                spills::compare(&source, text, object, &mut tally);
            }
            self.check(object, false, &mut tally);
        }
        Ok(tally)
    }
}
