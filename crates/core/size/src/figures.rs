//! Sums of rows.

use crate::account::{Content, Row};
use crate::contents::UNSPLIT_TEXT;
use crate::{Account, Function, Image};

/// The size of something, as it is stored and once it is unpacked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bytes {
    /// What it takes up in its file.
    pub stored: u64,
    /// What it takes up in the code objects that were read. `None` if it is in none of them.
    pub unpacked: Option<u64>,
    /// Whether it has only a part of some compressed stream. `stored` then counts a share of that
    /// stream, in proportion to the unpacked bytes, and is not a measurement.
    pub is_share: bool,
}

/// The size of something, and what is in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Figures {
    /// Its size.
    pub bytes: Bytes,
    /// The code objects that it has bytes of.
    pub images: usize,
    /// The kernels and device functions that it has bytes of, counted in each code object.
    pub kernels: usize,
}

impl Account {
    /// All that no filter left out.
    pub fn total(&self) -> Figures {
        self.sum(0..self.rows.len())
    }

    /// What a code object takes up, with its header and padding.
    pub fn image_figures(&self, image: &Image) -> Figures {
        self.sum(image.rows.clone())
    }

    /// What a function takes up. `None` in a text that cannot be split.
    pub fn function_bytes(&self, function: &Function) -> Option<Bytes> {
        (!function.rows.is_empty()).then(|| self.sum(function.rows.clone()).bytes)
    }

    /// Adds up rows, which come in ascending order.
    pub(crate) fn sum(&self, rows: impl IntoIterator<Item = usize>) -> Figures {
        let (mut sum, mut last_image, mut last_function) = (Figures::default(), None, None);
        // The stream of the last rows, and how much of it they have.
        let mut stream: Option<(u32, u64)> = None;
        let is_part = |(index, bytes): (u32, u64)| self.streams[index as usize] != bytes;
        for Row { image: index, content, stored, .. } in rows.into_iter().map(|at| self.rows[at]) {
            sum.bytes.stored += stored;
            let Some(image) = index.map(|index| &self.images[index as usize]) else { continue };
            sum.images += usize::from(std::mem::replace(&mut last_image, index) != index);
            if let Content::Section { name, function, unpacked } = content {
                *sum.bytes.unpacked.get_or_insert(0) += unpacked;
                sum.kernels += match function {
                    Some(_) => usize::from(last_function != function),
                    None if self.sections[name as usize] == UNSPLIT_TEXT => image.function_count,
                    None => 0,
                };
                last_function = function;
            }
            match (image.stream, &mut stream) {
                _ if matches!(content, Content::Framing) => {}
                (Some(own), Some((last, bytes))) if own == *last => *bytes += stored,
                (Some(own), _) => {
                    sum.bytes.is_share |= stream.replace((own, stored)).is_some_and(is_part);
                }
                (None, _) => {}
            }
        }
        sum.bytes.is_share |= stream.is_some_and(is_part);
        sum
    }
}
