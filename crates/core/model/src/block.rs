//! The shape of a block.

use std::fmt;
use std::str::FromStr;

const WANTED: &str = "it needs one to three numbers from 1 on, such as 256 or 32,8";

/// The threads of a block in x, y and z. None is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockShape([u32; 3]);

impl BlockShape {
    /// One thread.
    pub const ONE: Self = Self([1; 3]);

    /// `None` if a size is 0, or if the threads are too many to count.
    pub fn new(sizes: [u64; 3]) -> Option<Self> {
        let threads = u32::try_from(sizes.into_iter().try_fold(1, u64::checked_mul)?).ok()?;
        (threads > 0).then_some(Self(sizes.map(|size| size as u32)))
    }

    /// One with the sizes in x, and in y and z if those are given.
    pub fn of_sizes(sizes: &[u32]) -> Result<Self, &'static str> {
        let all = [0, 1, 2].map(|axis| sizes.get(axis).map_or(1, |&it| it.into()));
        Self::new(all).filter(|_| (1..=3).contains(&sizes.len())).ok_or(WANTED)
    }

    /// Its sizes in x, y and z.
    pub fn sizes(self) -> [u32; 3] {
        self.0
    }

    /// All its threads.
    pub fn threads(self) -> u32 {
        self.0.iter().product()
    }
}

impl FromStr for BlockShape {
    type Err = &'static str;

    /// Reads `256`, `32,8` or `8x8x4`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let sizes = text.trim_matches(['(', ')']).split([',', 'x']).map(|it| it.trim().parse());
        Self::of_sizes(&sizes.collect::<Result<Vec<_>, _>>().map_err(|_| WANTED)?)
    }
}

impl fmt::Display for BlockShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [x, 1, 1] => write!(f, "{x}"),
            [x, y, 1] => write!(f, "{x}x{y}"),
            [x, y, z] => write!(f, "{x}x{y}x{z}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::BlockShape;

    #[test]
    fn a_shape_reads_as_people_type_it() {
        let sizes = |text: &str| text.parse().ok().map(BlockShape::sizes);
        for text in ["32,8", "32, 8", "32x8", "(32, 8, 1)"] {
            assert_eq!(sizes(text), Some([32, 8, 1]), "{text}");
        }
        for text in ["", "0", "32,", "1,2,3,4", "0x20", "-1", "65536,65536"] {
            assert_eq!(sizes(text), None, "{text}");
        }
    }
}
