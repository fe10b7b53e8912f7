//! Kernel ids: `NAME@ARCH`, then `/KIND` unless it is machine code, `/VARIANT`, and `#2` for a repeat.
//!
//! Nothing of a path or a build's hash goes in, so the id is the same from build to build.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use isascope_model::{Kernel, Kind, stable_name};

/// Gives out ids that are unique within a run.
#[derive(Debug, Default)]
pub struct Ids {
    /// By hash, because the names of a large library add up to tens of megabytes.
    uses: HashMap<u64, u32>,
    hasher: RandomState,
}

impl Ids {
    pub fn next(&mut self, kernel: &Kernel) -> String {
        let arch = kernel.arch.map_or_else(|| "unknown".to_owned(), |arch| arch.to_string());
        let mut id = format!("{}@{arch}", stable_name(&kernel.name));
        let kind = Some(kernel.kind)
            .filter(|kind| !matches!(kind, Kind::Cubin | Kind::Sass | Kind::Hsaco))
            .map(Kind::name);
        let variant = kernel.launch.as_ref().map(|launch| launch.variant.as_str());
        id.extend([kind, variant].into_iter().flatten().flat_map(|part| ["/", part]));
        let uses = self.uses.entry(self.hasher.hash_one(&id)).or_default();
        *uses += 1;
        if *uses > 1 {
            id += &format!("#{uses}");
        }
        id
    }
}
