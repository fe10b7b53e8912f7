//! Gives the launches of a profile to code that came from another input, if that is the same code.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use isascope_containers::CodeObject;
use isascope_model::target::Vendor;
use isascope_model::{Arch, Instruction, Kernel, Listing, NoteKind};
use isascope_profiles::Launch;
use isascope_sass::Decoder;

use crate::error::{Cause, Error};
use crate::module::Module;

/// A kernel as a profile has it.
struct Loose {
    object: CodeObject,
    name: String,
    listing: Listing,
    launches: Vec<Launch>,
    outcome: Mutex<Outcome>,
}

#[derive(Default)]
struct Outcome {
    /// The names of the kernels that have its code.
    matches: BTreeSet<String>,
    /// How those differ that have only its name.
    differences: BTreeSet<String>,
}

/// The kernels of some profiles, in search of their code.
#[derive(Default)]
pub(crate) struct Joiner {
    kernels: Vec<Loose>,
    /// Whether an input has had anything but profiles. A folder may have not.
    has_seen_code: AtomicBool,
}

impl Joiner {
    /// Takes the launched kernels of a profile's module.
    pub(crate) fn add(&mut self, module: &Module) -> Result<(), Error> {
        for (index, kernel) in
            module.kernels.iter().enumerate().filter(|it| it.1.launches.is_some())
        {
            self.kernels.push(Loose {
                object: module.object.clone(),
                name: kernel.name.clone(),
                listing: module.disassemble(index, Decoder::Own)?.listing,
                launches: module.launches_of(index).cloned().collect(),
                outcome: Mutex::default(),
            });
        }
        Ok(())
    }

    /// Gives a module the launches of those of its kernels that were profiled.
    pub(crate) fn join(&self, module: &mut Module) {
        if self.kernels.is_empty() || !module.object.launches().is_empty() {
            return;
        }
        self.has_seen_code.store(true, Ordering::Relaxed);
        if !module.object.kind.is_machine_code() {
            return;
        }
        let mut launches = Vec::new();
        for (index, kernel) in module.kernels.iter().enumerate() {
            let address = module
                .hsaco()
                .filter(|it| !it.is_relocatable)
                .map(|it| it.functions[index].address);
            for loose in self.kernels.iter().filter(|it| it.may_be(kernel, address)) {
                let own = module.disassemble(index, Decoder::Own).and_then(|mut it| {
                    module.annotate(index, &mut it.listing, "").map(|()| it.listing)
                });
                let difference = match own {
                    Ok(own) => loose.difference(&own, address),
                    Err(error) => Some(error.cause().to_string()),
                };
                let mut outcome = loose.outcome.lock().unwrap_or_else(PoisonError::into_inner);
                match difference {
                    Some(how) => {
                        _ = outcome.differences.insert(format!("{}: {how}", module.object.origin))
                    }
                    None => {
                        outcome.matches.insert(kernel.name.clone());
                        launches.extend(loose.launches.iter().map(|it| it.renamed(&kernel.name)));
                    }
                }
            }
        }
        module.object.set_launches(launches);
        module.add_launches();
    }

    /// Once all code has been seen: the refusals, and what stands on its own code as none was given.
    pub(crate) fn rest(&self) -> Vec<Result<CodeObject, Error>> {
        let outcomes = Vec::from_iter(
            self.kernels.iter().map(|it| it.outcome.lock().unwrap_or_else(PoisonError::into_inner)),
        );
        let may_stand_alone = !self.has_seen_code.load(Ordering::Relaxed)
            || outcomes.iter().any(|it| !it.matches.is_empty() || !it.differences.is_empty());
        let mut rest = Vec::new();
        for (loose, outcome) in self.kernels.iter().zip(outcomes) {
            let (kernel, refuse) =
                (loose.name.clone(), |cause| Err(Error::new(&loose.object.origin, cause)));
            match (outcome.matches.len(), outcome.differences.first()) {
                (1, _) => {}
                (count @ 2.., _) => rest.push(refuse(Cause::AmbiguousProfile { kernel, count })),
                (_, Some(how)) => rest.push(refuse(Cause::OtherCode { kernel, how: how.clone() })),
                _ if may_stand_alone => {
                    let mut object = loose.object.clone();
                    object.set_launches(loose.launches.clone());
                    rest.push(Ok(object));
                }
                _ => return vec![refuse(Cause::NoCodeForProfile(kernel))],
            }
        }
        rest
    }
}

impl Loose {
    /// Whether a kernel is worth comparing. `address` is where it lies in a linked code object of AMD's.
    fn may_be(&self, kernel: &Kernel, address: Option<u64>) -> bool {
        let Some(listed) = self.object.listing() else {
            return kernel.name == self.name && kernel.vendor() == Vendor::Nvidia;
        };
        kernel.vendor() == listed.vendor
            && match (listed.vendor, listed.is_named) {
                (Vendor::Amd, true) => kernel.name == self.name,
                (Vendor::Amd, false) => address == Some(listed.address),
                // The table has the name as the profiler demangles it.
                (Vendor::Nvidia, true) => {
                    kernel.name == self.name || has_identifier(&kernel.name, &self.name)
                }
                (Vendor::Nvidia, false) => false,
            }
            && listed
                .arch
                .is_none_or(|own| kernel.arch.map(Arch::base).is_none_or(|it| it == own.base()))
    }

    /// The first sign that a listing is of other code.
    fn difference(&self, own: &Listing, address: Option<u64>) -> Option<String> {
        let listed = self.object.listing();
        let is_sampled = listed.is_some_and(|it| it.is_sampled);
        // A few instructions say little, so the code must also lie where it did.
        if let Some((then, now)) =
            listed.map(|it| it.address).zip(address).filter(|it| is_sampled && it.0 != it.1)
        {
            return Some(format!("it started at {then:#x}, and starts at {now:#x}"));
        }
        let is_listed = |it: &&Instruction| {
            listed.is_none_or(|listed| {
                listed.rows.binary_search_by_key(&it.offset, |row| row.offset).is_ok()
            })
        };
        let end = own.instructions().last().map_or(0, |it| it.offset);
        // A sample beyond the end is one of a callee.
        let theirs = self
            .listing
            .code()
            .iter()
            .filter(is_listed)
            .filter(|it| !is_sampled || it.offset <= end);
        for theirs in theirs {
            let (offset, ran) = (theirs.offset, self.listing.text(theirs));
            match own.instruction_at(offset) {
                Some(ours) if is_same((own, ours), ran, theirs) => {}
                Some(ours) => {
                    return Some(format!(
                        "at {offset:#06x} `{ran}` ran, and this has `{}`",
                        own.text(ours)
                    ));
                }
                None => {
                    return Some(format!(
                        "at {offset:#06x} `{ran}` ran, and no instruction starts there"
                    ));
                }
            }
        }
        let is_whole = listed.is_none_or(|it| it.vendor == Vendor::Nvidia);
        let (ran, has) = (self.listing.code().len(), own.code().len());
        (is_whole && ran < has)
            .then(|| format!("{ran} instructions are listed, and this has {has}"))
    }
}

/// Whether a symbol has the function's own name from a demangled one.
fn has_identifier(symbol: &str, demangled: &str) -> bool {
    let plain = demangled.replace("<unnamed>::", "").replace("(anonymous namespace)::", "");
    let name = plain
        .split(['<', '('])
        .next()
        .and_then(|it| it.rsplit([':', ' ']).next())
        .unwrap_or_default();
    symbol == name || symbol.contains(&format!("{}{name}", name.len()))
}

fn is_same((own, ours): (&Listing, &Instruction), ran: &str, theirs: &Instruction) -> bool {
    let plain =
        |text: &str| text.replace(".reuse", "").replace("lit(", "").replace([' ', '(', ')'], "");
    let mnemonic =
        |text: &'_ str| text.split(' ').find(|it| !it.starts_with('@')).map(str::to_owned);
    let (text, bits) = (own.text(ours), ours.encoding.bytes());
    (!bits.is_empty() && bits == theirs.encoding.bytes())
        || (!ours.is_unknown && plain(text) == plain(ran))
        // The loader has put an address into what ran.
        || (own.note_at(ours.offset, NoteKind::Relocation).is_some() && mnemonic(text) == mnemonic(ran))
}
