//! `cargo xtask verify assembly`: a text and the code object that is assembled from it must give
//! the same instructions, reads, writes and resources.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use isascope_amdgpu::CodeObject;
use isascope_amdgpu::assembly::{Assembly, Settings};
use isascope_model::{Effects, Gfx, Kernel, Listing};
use rayon::prelude::*;

use super::round_trip::{self, llvm_mc};
use crate::kernels;

/// llvm-mc loops for ever on some texts.
const TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(clap::Args, Default)]
pub struct Options {
    /// Texts, or folders of them. A .hsaco beside one is taken for its code object [default: our
    /// kernels from clang and Triton, and a round trip]
    pub files: Vec<PathBuf>,
    /// Also look for included files in this folder
    #[arg(short = 'I', value_name = "DIR")]
    pub include_folders: Vec<PathBuf>,
    /// Define a symbol
    #[arg(long, value_name = "NAME=VALUE")]
    pub defsym: Vec<String>,
    /// The target of texts that name none, such as gfx906:xnack-
    #[arg(long)]
    pub arch: Option<String>,
    /// Also encode the text of this many random words of every form
    #[arg(long, value_name = "COUNT")]
    pub round_trip: Option<usize>,
}

#[derive(Default)]
struct Count {
    instructions: usize,
    other_bytes: usize,
}

enum Outcome {
    Same(Count),
    /// llvm-mc does not assemble it.
    NoObject(String),
}

impl Options {
    pub fn run(mut self) -> Result<()> {
        if self.files.is_empty() && self.round_trip.is_none() {
            (self.files, self.round_trip) = (vec![kernels::amd()?], Some(1));
        }
        if !self.files.is_empty() {
            self.check_files()?;
        }
        self.round_trip.map_or(Ok(()), round_trip::run)
    }

    fn check_files(&self) -> Result<()> {
        let mut files = Vec::new();
        self.files.iter().try_for_each(|path| collect(path, &mut files))?;
        let outcomes: Vec<_> = files.par_iter().map(|file| self.check(file)).collect();
        let (mut total, mut same, mut different) = (Count::default(), 0, 0);
        for (file, outcome) in files.iter().zip(outcomes) {
            match outcome {
                Ok(Outcome::Same(count)) => {
                    same += 1;
                    total.instructions += count.instructions;
                    total.other_bytes += count.other_bytes;
                }
                Ok(Outcome::NoObject(why)) => println!("{}: no object: {why}", file.display()),
                Err(error) => {
                    different += 1;
                    println!("{}: {error:#}", file.display());
                }
            }
        }
        println!(
            "{same} of {} texts are as their objects, {different} differ; {} instructions, {} of them with other bytes",
            files.len(),
            total.instructions,
            total.other_bytes
        );
        ensure!(different == 0 && same > 0, "the texts are not as their objects");
        Ok(())
    }

    fn check(&self, path: &Path) -> Result<Outcome> {
        let symbols = self.defsym.iter().map(|text| {
            let (name, value) = text.split_once('=').context("--defsym needs NAME=VALUE")?;
            Ok((name.to_owned(), value.parse()?))
        });
        let settings = Settings {
            is_of_profile: false,
            on_include: None,
            path: Some(path),
            include_folders: &self.include_folders,
            symbols: &symbols.collect::<Result<Vec<_>>>()?,
            gfx: self.arch.as_deref().and_then(Gfx::from_target_id),
            lines_before: 0,
        };
        let ours = Assembly::read(&fs::read(path)?, &settings).map(|mut texts| texts.pop());
        let text = ours.as_ref().ok().and_then(Option::as_ref);
        let image = match fs::read(path.with_extension("hsaco")) {
            Ok(image) => image,
            Err(_) => {
                let is_wave64 = text
                    .is_some_and(|(_, all)| all.iter().any(|kernel| kernel.wave_size == Some(64)));
                let gfx = text.and_then(|(text, _)| text.gfx).or(settings.gfx);
                match self.assemble(path, gfx, is_wave64) {
                    Ok(image) => image,
                    Err(error) => return Ok(Outcome::NoObject(error.to_string())),
                }
            }
        };
        let (text, kernels) = ours?.context("it is empty")?;
        compare(&text, &kernels, &image).map(Outcome::Same)
    }

    fn assemble(&self, path: &Path, gfx: Option<Gfx>, is_wave64: bool) -> Result<Vec<u8>> {
        let gfx = gfx.context("it needs --arch")?;
        let setting =
            |value: Option<bool>, on, off| value.map(|is_on| if is_on { on } else { off });
        let features = [
            setting(gfx.xnack, "+xnack", "-xnack"),
            setting(gfx.sramecc, "+sramecc", "-sramecc"),
            is_wave64.then_some("+wavefrontsize64"),
        ];
        let mut command =
            llvm_mc(gfx.processor(), &Vec::from_iter(features.into_iter().flatten()))?;
        for folder in path.parent().into_iter().chain(self.include_folders.iter().map(|it| &**it)) {
            command.arg("-I").arg(folder);
        }
        command.args(self.defsym.iter().map(|text| format!("--defsym={text}")));
        let folder = tempfile::tempdir()?;
        let (object, log) = (folder.path().join("object"), folder.path().join("log"));
        command.args(["-filetype=obj", "-o"]).arg(&object).arg(path);
        if !succeeds(command.stdout(Stdio::null()).stderr(fs::File::create(&log)?))? {
            let log = String::from_utf8_lossy(&fs::read(log)?).into_owned();
            bail!(
                "{}",
                log.lines().find(|line| line.contains("error")).unwrap_or("llvm-mc failed")
            );
        }
        Ok(fs::read(object)?)
    }
}

fn succeeds(command: &mut Command) -> Result<bool> {
    let (mut child, start) = (command.spawn()?, Instant::now());
    while start.elapsed() < TIME_LIMIT {
        match child.try_wait()? {
            Some(status) => return Ok(status.success()),
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    }
    child.kill().and_then(|()| child.wait())?;
    bail!("llvm-mc took over {TIME_LIMIT:?}")
}

fn collect(path: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    if !path.is_dir() {
        files.push(path.to_owned());
        return Ok(());
    }
    let mut paths =
        fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| {
        path.is_dir() || path.extension().is_some_and(|it| it == "s" || it == "amdgcn")
    });
    paths.sort();
    paths.iter().try_for_each(|path| collect(path, files))
}

fn compare(text: &Assembly, kernels: &[Kernel], image: &[u8]) -> Result<Count> {
    let (object, their_kernels) = CodeObject::parse(image)?;
    ensure!(
        kernels.len() == their_kernels.len(),
        "{} functions, not {}",
        kernels.len(),
        their_kernels.len()
    );
    let mut count = Count::default();
    for (function, kernel) in text.functions.iter().zip(kernels) {
        let index = their_kernels.iter().position(|other| other.name == kernel.name);
        let index = index.with_context(|| format!("the object has no `{}`", kernel.name))?;
        let (theirs, their_kernel) = (&object.functions[index], &their_kernels[index]);
        let (ours, listing) = (text.disassemble(function)?.0, object.disassemble(image, theirs)?.0);
        let effects = [text.effects(function, &ours), object.effects(theirs, &listing)];
        compare_code([&ours, &listing], &effects, &mut count)
            .with_context(|| kernel.name.clone())?;
        let descriptors = [kernel.descriptor, their_kernel.descriptor];
        ensure!(descriptors[0] == descriptors[1], "{}: {descriptors:?} differ", kernel.name);
        // Without metadata the object has only rounded counts.
        if their_kernel.arguments.is_some() {
            let facts = |kernel: &Kernel| {
                let mut resources = kernel.resources;
                // Only a descriptor's text tells the AGPRs of metadata that leaves them out.
                resources.agprs =
                    resources.agprs.filter(|_| their_kernel.resources.agprs.is_some());
                let threads = (kernel.required_threads, kernel.max_threads, kernel.wave_size);
                (resources, threads, kernel.is_entry, kernel.arguments.clone())
            };
            let (ours, theirs) = (facts(kernel), facts(their_kernel));
            ensure!(ours == theirs, "{}: {ours:?} is not {theirs:?}", kernel.name);
        }
    }
    Ok(count)
}

fn compare_code(
    [ours, theirs]: [&Listing; 2],
    effects: &[Effects; 2],
    count: &mut Count,
) -> Result<()> {
    for (index, (own, other)) in ours.code().iter().zip(theirs.code()).enumerate() {
        let (own_text, text) = (ours.text(own), theirs.text(other));
        let line = ours.line(own).unwrap_or(0);
        // A linker has filled in the literal that is left zero here.
        let is_linked = own_text.ends_with("lit(0x0)") || own_text.ends_with("lit64(0x0)");
        let is_same = own_text == text
            || (is_linked
                && own_text.rsplit_once(' ').unzip().0 == text.rsplit_once(' ').unzip().0);
        ensure!(
            is_same && (own.offset, own.target) == (other.offset, other.target),
            "line {line}: `{own_text}` at {:#x} is not `{text}` at {:#x}",
            own.offset,
            other.offset
        );
        let [own_effect, effect] = [0, 1].map(|side| effects[side].at(index));
        ensure!(
            own_effect.accesses == effect.accesses,
            "line {line}: `{text}` has other reads or writes"
        );
        count.instructions += 1;
        count.other_bytes += usize::from(own.encoding != other.encoding && !is_linked);
    }
    let lengths = [ours, theirs].map(|listing| listing.code().len());
    ensure!(lengths[0] == lengths[1], "{} instructions, not {}", lengths[0], lengths[1]);
    Ok(())
}
