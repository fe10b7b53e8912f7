//! Splits a line into words. This is most of the work, so it tests eight bytes at a time.

/// A run of bytes between white space.
#[derive(Clone, Copy)]
pub(super) struct Word<'text> {
    pub(super) whole: &'text [u8],
    /// The part before its first `,` or `;`.
    pub(super) cut: &'text [u8],
}

const ONES: u64 = 0x0101_0101_0101_0101;
const LOW_BITS: u64 = 0x7f * ONES;

/// A bit for each of eight bytes that is less than `limit`, which is at most 128.
fn below(bytes: u64, limit: u8) -> u64 {
    let top_bits = !(((bytes & LOW_BITS) + u64::from(0x80 - limit) * ONES) | bytes | LOW_BITS);
    (top_bits >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56
}

fn equal(bytes: u64, byte: u8) -> u64 {
    below(bytes ^ (u64::from(byte) * ONES), 1)
}

/// Fills `words` from the first `len` bytes of `text`, and returns the number of commas in those.
/// Control characters count as white space.
pub(super) fn split<'text>(text: &'text [u8], len: usize, words: &mut Vec<Word<'text>>) -> usize {
    words.clear();
    let Some(block) = text.first_chunk::<64>().filter(|_| len < 64) else {
        return split_slowly(&text[..len], words);
    };
    let (mut blanks, mut commas, mut semicolons) = (0, 0, 0);
    for (index, bytes) in block.as_chunks().0.iter().take(len.div_ceil(8)).enumerate() {
        let (bytes, shift) = (u64::from_le_bytes(*bytes), 8 * index);
        blanks |= below(bytes, b'!') << shift;
        commas |= equal(bytes, b',') << shift;
        semicolons |= equal(bytes, b';') << shift;
    }
    let beyond = u64::MAX << len;
    blanks |= beyond;
    let mut starts = !blanks & (blanks << 1 | 1);
    while starts != 0 {
        let start = starts.trailing_zeros() as usize;
        let up_to = |ends: u64| &text[start..start + (ends >> start).trailing_zeros() as usize];
        words.push(Word { whole: up_to(blanks), cut: up_to(blanks | commas | semicolons) });
        starts &= starts - 1;
    }
    (commas & !beyond).count_ones() as usize
}

fn split_slowly<'text>(line: &'text [u8], words: &mut Vec<Word<'text>>) -> usize {
    let wholes = line.split(|&byte| byte <= b' ').filter(|word| !word.is_empty());
    words.extend(wholes.map(|whole| Word {
        whole,
        cut: &whole[..memchr::memchr2(b',', b';', whole).unwrap_or(whole.len())],
    }));
    memchr::memchr_iter(b',', line).count()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_quick_way_agrees_with_the_plain_one() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..5000 {
            let text: [u8; 70] =
                std::array::from_fn(|_| b"ab%! \t,;\x80\xac\xff"[random.usize(..11)]);
            let (len, mut quick, mut plain) = (random.usize(..64), Vec::new(), Vec::new());
            let commas = super::split(&text, len, &mut quick);
            assert_eq!(commas, super::split_slowly(&text[..len], &mut plain));
            let parts = |word: &super::Word<'_>| (word.whole.to_vec(), word.cut.to_vec());
            assert!(quick.iter().map(parts).eq(plain.iter().map(parts)), "{text:?}");
        }
    }
}
