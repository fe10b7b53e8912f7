//! Some code in a profile, and the launches of its kernels.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use isascope_model::profile::{Profile, Shape};

use crate::error::Error;
use crate::limits::MAX_TOTAL;
use crate::listing::Listing;

/// The bytes of a profile, which may be mapped.
pub trait File: AsRef<[u8]> + Send + Sync {
    /// Hears that these bytes need not stay in memory.
    fn release(&self, _range: Range<usize>) {}
}

impl File for Vec<u8> {}

/// One cubin of a report, or one function of a table.
#[derive(Clone, Debug)]
pub struct Recording {
    /// What ran.
    pub code: Code,
    /// In the order of the file.
    pub launches: Vec<Launch>,
    /// The source files that a report keeps, each with its path and its part of the file.
    pub sources: Vec<(String, Range<usize>)>,
}

/// What a profile has of the code that ran.
#[derive(Clone, Debug)]
pub enum Code {
    /// This part of the file.
    Cubin(Range<usize>),
    /// Its instructions as text. There may be none.
    Listing(Listing),
}

/// One launch, whose measurements are read on demand.
#[derive(Clone)]
pub struct Launch {
    /// The name of its kernel.
    pub kernel: Arc<str>,
    /// The profiler's number for it, or else its place in the file from 0.
    pub number: u64,
    /// False if it is whatever a table has of a function, and not one launch.
    pub is_single: bool,
    /// Its grid and block.
    pub shape: Shape,
    /// How long it took.
    pub duration_ns: Option<u64>,
    pub(crate) read: Arc<dyn Fn() -> Result<Profile, Error> + Send + Sync>,
}

impl Launch {
    /// One that has been read already.
    pub(crate) fn new(kernel: &str, number: u64, profile: Profile) -> Self {
        let (shape, duration_ns) = (profile.shape, profile.duration_ns);
        let read = Arc::new(move || Ok(profile.clone()));
        Self { kernel: kernel.into(), number, is_single: true, shape, duration_ns, read }
    }

    /// The same launch, of a kernel with another name and the same code.
    #[must_use]
    pub fn renamed(&self, kernel: &str) -> Self {
        Self { kernel: kernel.into(), ..self.clone() }
    }

    /// What tells it from all other launches, under any name.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.read).addr()
    }

    /// The measurements of some launches of one kernel together. `None` if there are none.
    pub fn sum<'a>(all: impl IntoIterator<Item = &'a Self>) -> Result<Option<Profile>, Error> {
        let mut sum = None::<Profile>;
        for launch in all {
            let own = (launch.read)()?;
            match &mut sum {
                Some(sum) => sum.add(&own),
                None => sum = Some(own),
            }
        }
        match sum {
            Some(sum) if sum.total().greatest() > MAX_TOTAL => {
                Err(Error::Limit("counts", MAX_TOTAL))
            }
            sum => Ok(sum),
        }
    }
}

impl Recording {
    pub(crate) fn of_listing(listing: Listing, launches: Vec<Launch>) -> Self {
        Self { code: Code::Listing(listing), launches, sources: Vec::new() }
    }

    /// Its code, if that is text.
    pub fn listing(&self) -> Option<&Listing> {
        match &self.code {
            Code::Listing(listing) => Some(listing),
            Code::Cubin(_) => None,
        }
    }
}

impl fmt::Debug for Launch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Launch({} of {})", self.number, self.kernel)
    }
}
