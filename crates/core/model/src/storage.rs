//! How GPU code lies in its files, for an account of every byte.

use std::ops::Range;

use crate::Origin;

/// What a code object takes up in its container.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Storage {
    /// Its header, or its row in its container's table.
    pub header_bytes: u64,
    /// Its content as it is stored. In a stream with other code objects, its share of that.
    pub payload_bytes: u64,
    /// What aligns whatever comes next.
    pub padding_bytes: u64,
    /// The compressed stream that holds it, if it is not stored as it is.
    pub stream: Option<Stream>,
}

/// Bytes that were compressed as one. No part of their content has a stored size of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stream {
    /// Tells it from the other streams of its region.
    pub key: u64,
    /// The payloads of all the code objects in it.
    pub bytes: u64,
}

/// Bytes of a region that belong to no code object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Overhead {
    /// The headers of fatbins, groups and bundles.
    Headers,
    /// What lies between those containers.
    Padding,
    /// A bundle's entries for the host, or for another vendor's GPU.
    HostEntries,
    /// What an error kept from being read.
    Unreadable,
}

/// A run of bytes in the input. Each lies within the last one of the sort listed before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Extent {
    /// A file on disk or in an archive.
    File {
        /// Where it is.
        origin: Origin,
        /// Its size.
        bytes: u64,
        /// What it takes up in a zip file, if it is a member of one.
        zipped_bytes: Option<u64>,
    },
    /// Bytes that are all for a GPU: a section, an image among data, or a whole file.
    Region {
        /// Where it is.
        origin: Origin,
        /// Its size, to which its code objects and its overhead add up.
        bytes: u64,
        /// Whether it is the relocatable code that a device-linked binary keeps.
        is_link_input: bool,
    },
    /// A part of a region.
    Overhead(Overhead, u64),
}

/// Splits `total` in proportion to `weights`. The shares add up to it, unless all weights are 0.
pub fn shares<Weights>(total: u64, weights: Weights) -> impl Iterator<Item = u64>
where
    Weights: Iterator<Item = u64> + Clone,
{
    let all = weights.clone().map(u128::from).sum::<u128>().max(1);
    let (mut so_far, mut given) = (0, 0);
    weights.map(move |weight| {
        so_far += u128::from(weight);
        let due = (u128::from(total).saturating_mul(so_far) / all) as u64;
        due - std::mem::replace(&mut given, due)
    })
}

/// The range of `len` bytes at `offset`. If the image lacks them, the error goes on from their name.
pub fn byte_range(image: &[u8], offset: u64, len: u64) -> Result<Range<usize>, String> {
    let left = (image.len() as u64).saturating_sub(offset);
    if len > left || offset > image.len() as u64 {
        return Err(format!("at offset {offset:#x} needs {len} bytes but only {left} remain"));
    }
    Ok(offset as usize..(offset + len) as usize)
}

#[cfg(test)]
mod tests {
    use super::shares;

    #[test]
    fn shares_are_in_proportion_and_leave_nothing_over() {
        let split = |total, weights: &[u64]| Vec::from_iter(shares(total, weights.iter().copied()));
        assert_eq!(split(12, &[10, 0, 30]), [3, 0, 9]);
        assert_eq!(split(10, &[1, 1, 1]), [3, 3, 4]);
        assert_eq!(split(1 << 40, &[u64::MAX; 2]), [1 << 39; 2]);
    }
}
