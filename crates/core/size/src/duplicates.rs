//! Kernels that are stored more than once.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::{Account, Bytes};

/// Functions with the same name, architecture, kind and code.
#[derive(Clone, Debug)]
pub struct Duplicate {
    /// Two or more indexes into [`Account::functions`], in the order of the input.
    pub copies: Vec<usize>,
    /// What all but the first take up.
    pub extra: Bytes,
}

/// All the duplicates of an account.
#[derive(Clone, Debug)]
pub struct Duplicates {
    /// The one whose extra copies take up most comes first.
    pub each: Vec<Duplicate>,
    /// What all extra copies take up.
    pub extra: Bytes,
}

impl Account {
    /// The functions that are stored more than once, in one file or in several.
    pub fn duplicates(&self) -> Duplicates {
        let mut alike: IndexMap<_, Vec<usize>, FxBuildHasher> = IndexMap::default();
        for (index, function) in self.functions.iter().enumerate() {
            if let Some(digest) = function.digest {
                let (name, kind) = (self.name(function).label(), self.images[function.image].kind);
                alike.entry((digest, function.arch, kind, name)).or_default().push(index);
            }
        }
        let sum = |functions: &[usize]| {
            self.sum(functions.iter().flat_map(|&index| self.functions[index].rows.clone())).bytes
        };
        let repeated = alike.into_values().filter(|copies| copies.len() > 1);
        let mut each =
            Vec::from_iter(repeated.map(|copies| Duplicate { extra: sum(&copies[1..]), copies }));
        each.sort_by_key(|duplicate| Reverse(duplicate.extra.stored));
        let mut extra = Vec::from_iter(each.iter().flat_map(|it| &it.copies[1..]).copied());
        extra.sort_unstable();
        Duplicates { each, extra: sum(&extra) }
    }
}
