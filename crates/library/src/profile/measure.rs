//! A kernel's profile, and its results.

use std::collections::HashMap;

use isascope_analysis::profile::{Measured, Spent};
use isascope_model::Kind;
use isascope_model::profile as model;
use isascope_profiles::Launch;
use isascope_results::profile::{
    self as results, Breakdown, Callee, Profile, ProfileSummary, ProfiledInstruction, words,
};
use itertools::Itertools;

use crate::analysis::Analysis;
use crate::error::{Cause, Error};
use crate::filter::Filter;
use crate::module::{AssemblerOptions, Module, Unpack};

impl Analysis<'_> {
    /// The counts of some of its launches together.
    pub fn sum<'a>(
        &self,
        launches: impl IntoIterator<Item = &'a Launch>,
    ) -> Result<Option<Measured>, Error> {
        let sum = Launch::sum(launches)
            .map_err(|it| self.module.error(isascope_containers::Cause::from(it)))?;
        sum.map(|it| self.measure(it, 0)).transpose()
    }

    fn measure(&self, profile: model::Profile, start: i64) -> Result<Measured, Error> {
        let refuse = |cause| {
            self.module.error(Cause::Misplaced { kernel: self.subject.kernel.name.clone(), cause })
        };
        self.context.measure(profile, start).map_err(refuse)
    }

    /// Its launches in a profile.
    pub fn launches(&self) -> Vec<Launch> {
        self.module.launches_of(self.index).cloned().collect()
    }

    /// All its launches together, if it was profiled.
    pub fn measured(&self) -> Result<Option<&Measured>, Error> {
        if self.subject.kernel.launches.is_some() && self.measured.get().is_none() {
            let sum = self.sum(self.module.launches_of(self.index))?;
            sum.into_iter().for_each(|it| _ = self.measured.set(it));
        }
        Ok(self.measured.get())
    }

    /// Those, without a look into its callees.
    pub fn profile_summary(&self) -> Result<Option<ProfileSummary>, Error> {
        Ok(self.measured()?.map(|it| {
            let breakdown = Breakdown::new(&self.context, self.places(), it, None);
            ProfileSummary::new(
                self.subject,
                number(self.module.launches_of(self.index)),
                it,
                breakdown,
                &it.profile.total(),
            )
        }))
    }

    /// How those spent their time.
    pub fn spent(&self) -> Result<Option<Spent>, Error> {
        Ok(self
            .measured()?
            .map(|it| self.context.spent(it, |index| words::place(self.places(), index))))
    }

    /// Adds its heaviest stalls to the listing, as notes.
    pub fn note_stalls(&mut self) -> Result<(), Error> {
        let notes = self.measured()?.map(|it| results::notes(self.code(), it)).unwrap_or_default();
        let listing = &mut self.context.code.listing;
        listing.annotate(listing.labels().to_vec(), [&notes, listing.notes()].concat());
        Ok(())
    }

    /// Each of some launches alone.
    pub fn each_profile(&self, launches: &[Launch]) -> Result<Vec<Profile>, Error> {
        launches.chunks(1).filter_map(|it| self.profile(it, true).transpose()).collect()
    }

    /// Some of its launches together. `None` if there are none.
    pub fn profile(
        &self,
        launches: &[Launch],
        with_instructions: bool,
    ) -> Result<Option<Profile>, Error> {
        let Some(measured) = self.sum(launches)? else { return Ok(None) };
        let instructions = |own: &Analysis<'_>, measured: &Measured| match with_instructions {
            true => ProfiledInstruction::all(own.places(), measured),
            false => Vec::new(),
        };
        let mut breakdown = Breakdown::new(&self.context, self.places(), &measured, None);
        let (mut rest, mut callees) = (measured.profile.clone(), Vec::new());
        // A filter has dropped the callees from the kernel's own module.
        let whole =
            (!rest.counts.is_empty() && self.module.object.kind == Kind::Cubin).then(|| {
                Module::open(
                    &self.module.object,
                    &Filter::default(),
                    &AssemblerOptions::default(),
                    Unpack::MachineCode,
                )
            });
        for module in whole.iter().flatten().flatten() {
            for (index, start) in starts(module, &self.subject.kernel.name, &measured.profile) {
                let name = &module.kernels[index].name;
                let end = start.saturating_add_unsigned(module.code_bytes(index).unwrap_or(0));
                if rest.counts.range(start..end).next().is_some() {
                    rest = self.of_other(module, index, |callee| {
                        let own = callee.measure(rest.clone(), start)?;
                        breakdown.add(Breakdown::new(
                            &callee.context,
                            callee.places(),
                            &own,
                            Some(callee.subject.short_name()),
                        ));
                        callees.push(Callee {
                            name: name.clone(),
                            instructions: instructions(callee, &own),
                        });
                        Ok(own.profile)
                    })?;
                }
            }
        }
        let (number, elsewhere) = (number(launches), rest.total());
        let summary = ProfileSummary::new(self.subject, number, &measured, breakdown, &elsewhere);
        Ok(Some(Profile { summary, instructions: instructions(self, &measured), callees }))
    }
}

/// The other functions of a kernel's cubin, each with where it started from the kernel's entry.
/// Newer reports list that, and older ones have it in the cubin's symbols.
fn starts(module: &Module, kernel: &str, profile: &model::Profile) -> Vec<(usize, i64)> {
    let functions = module.sass().and_then(|it| it.cubin()).map_or(&[][..], |it| &it.functions);
    let entry = functions.iter().find(|it| it.kernel.name == kernel).and_then(|it| it.load_address);
    let listed = HashMap::<_, _>::from_iter(profile.functions.iter().map(|(&at, name)| (name, at)));
    let others = functions.iter().enumerate().filter(|it| it.1.kernel.name != kernel);
    Vec::from_iter(others.filter_map(|(index, it)| {
        let by_symbol = || Some(it.load_address?.wrapping_sub(entry?) as i64);
        Some((index, listed.get(&it.kernel.name).copied().or_else(by_symbol)?))
    }))
}

/// That of a launch that is alone.
fn number<'a>(launches: impl IntoIterator<Item = &'a Launch>) -> Option<u64> {
    launches.into_iter().exactly_one().ok().filter(|it| it.is_single).map(|it| it.number)
}
