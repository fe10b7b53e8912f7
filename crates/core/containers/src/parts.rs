//! A walk that tells of every byte of the GPU code, and not only of the code objects.

use isascope_model::{Extent, Origin, Overhead};

use crate::{Error, Part, Walk};

/// An iterator over the parts of one input.
///
/// The [`storage`](crate::CodeObject::storage) of a region's code objects and its overhead add up to its
/// size exactly, whatever its headers claim.
pub struct Parts {
    walk: Walk,
    region: Option<Region>,
    /// What ended the last region, and comes after its unclaimed bytes.
    waiting: Option<Extent>,
}

struct Region {
    origin: Origin,
    unclaimed_bytes: u64,
    has_error: bool,
}

impl Walk {
    /// Also tells of the files and sections, and of the bytes between the code objects.
    pub fn parts(self) -> Parts {
        Parts { walk: self, region: None, waiting: None }
    }
}

impl Parts {
    fn claim(&mut self, bytes: &mut u64) {
        if let Some(region) = &mut self.region {
            *bytes = region.unclaimed_bytes.min(*bytes);
            region.unclaimed_bytes -= *bytes;
        }
    }

    /// Ends the region, and returns what is left of it.
    fn close(&mut self) -> Option<Extent> {
        let region = self.region.take().filter(|region| region.unclaimed_bytes > 0)?;
        let rest = if region.has_error { Overhead::Unreadable } else { Overhead::Padding };
        Some(Extent::Overhead(rest, region.unclaimed_bytes))
    }

    fn enter(&mut self, mut extent: Extent) -> Extent {
        if let Extent::Overhead(_, bytes) = &mut extent {
            self.claim(bytes);
        } else if let Some(rest) = self.close() {
            self.waiting = Some(extent);
            return rest;
        } else if let Extent::Region { origin, bytes, .. } = &extent {
            self.region =
                Some(Region { origin: origin.clone(), unclaimed_bytes: *bytes, has_error: false });
        }
        extent
    }
}

impl Iterator for Parts {
    type Item = Result<Part, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let waiting = self.waiting.take().map(|extent| Ok(Part::Extent(extent)));
        Some(match waiting.or_else(|| self.walk.next_part()) {
            None => Ok(Part::Extent(self.close()?)),
            Some(Ok(Part::Extent(extent))) => Ok(Part::Extent(self.enter(extent))),
            Some(Ok(Part::Object(mut object))) => {
                self.claim(&mut object.storage.header_bytes);
                self.claim(&mut object.storage.payload_bytes);
                self.claim(&mut object.storage.padding_bytes);
                Ok(Part::Object(object))
            }
            Some(Err(error)) => {
                if let Some(Region { origin, has_error, .. }) = &mut self.region {
                    *has_error |= error.origin.file() == origin.file()
                        && error.origin.steps().starts_with(origin.steps());
                }
                Err(error)
            }
        })
    }
}
