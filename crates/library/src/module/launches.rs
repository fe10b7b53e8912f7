//! The launches of a module's kernels in a profile.

use std::collections::HashSet;

use isascope_model::profile::Launches;
use isascope_profiles::Launch;
use itertools::Itertools;

use super::Module;
use crate::error::{Cause, Error};
use crate::filter::Filter;

impl Module {
    /// Those of one kernel, in the order of the profile.
    pub fn launches_of(&self, index: usize) -> impl Iterator<Item = &Launch> {
        self.object.launches().iter().filter(move |it| *it.kernel == self.kernels[index].name)
    }

    /// Tells each kernel how it was launched.
    pub(crate) fn add_launches(&mut self) {
        let by_name = self.object.launches().iter().into_group_map_by(|it| &*it.kernel);
        for kernel in self.kernels.iter_mut().filter(|_| !by_name.is_empty()) {
            let own = by_name.get(&*kernel.name).into_iter().flatten();
            kernel.launches =
                Launches::new(own.map(|it| (it.shape, it.duration_ns))).map(Into::into);
        }
    }

    /// An error for each wanted kernel that was launched and is not there.
    pub(super) fn lost_launches(&self, filter: &Filter) -> Vec<Error> {
        if self.object.launches().is_empty() || self.front_end.is_none() {
            return Vec::new();
        }
        let names = HashSet::<&str>::from_iter(self.kernels.iter().map(|it| &*it.name));
        let launched = self.object.launches().iter().map(|it| &*it.kernel).unique();
        let lost = launched.filter(|it| !names.contains(it) && filter.wants_name(it));
        lost.map(|name| self.error(Cause::NotInCubin(name.to_owned()))).collect()
    }
}
