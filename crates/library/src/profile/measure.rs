//! A kernel's profile, and its results.

use isascope_analysis::profile::{Measured, Spent};
use isascope_model::profile::{self as model, Counts};
use isascope_profiles::Launch;
use isascope_results::profile::{
    self as results, Breakdown, Callee, Profile, ProfileSummary, ProfiledInstruction, words,
};

use crate::analysis::Analysis;
use crate::error::{Cause, Error};
use crate::filter::Filter;
use crate::module::{AssemblerOptions, Module, Unpack};

impl Analysis<'_> {
    fn sum<'a>(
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
            ProfileSummary::new(self.subject, None, it, breakdown, &it.profile.total())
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
        let has_callees = !rest.counts.is_empty() && !rest.functions.is_empty();
        let whole = has_callees.then(|| {
            Module::open(
                &self.module.object,
                &Filter::default(),
                &AssemblerOptions::default(),
                Unpack::MachineCode,
            )
        });
        for module in whole.iter().flatten().flatten() {
            for (&start, name) in measured.profile.functions.iter().filter(|it| *it.0 != 0) {
                let Some(index) = module.kernels.iter().position(|it| it.name == *name) else {
                    continue;
                };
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
        let (number, elsewhere) = (
            launches.first().filter(|_| launches.len() == 1).map(|it| it.number),
            Counts::from_iter(rest.counts.values()),
        );
        let summary = ProfileSummary::new(self.subject, number, &measured, breakdown, &elsewhere);
        Ok(Some(Profile { summary, instructions: instructions(self, &measured), callees }))
    }
}
