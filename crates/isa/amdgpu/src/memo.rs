//! The texts of the instructions that a thread decoded last. Most of a library's come again and
//! again, and copying one is several times quicker than decoding it.

use std::cell::RefCell;
use std::hint;

use isascope_amdgpu_decode::Table;

const SLOT_BITS: u32 = 15;
const MAX_TEXT_BYTES: usize = 64;
const MAX_CODE_BYTES: usize = 12;

/// Until a thread has seen this much code, setting up the slots would cost more than they save.
const MIN_CODE_BYTES: usize = 32 << 10;

#[derive(Clone, Copy, Default)]
struct Key {
    first_words: u64,
    third_word: u32,
    /// 0 while the slot is empty.
    table: u16,
    len: u8,
    text_len: u8,
}

/// Keys lie apart from texts so that they stay in the cache.
struct Slots {
    keys: Box<[Key; 1 << SLOT_BITS]>,
    texts: Box<[[u8; MAX_TEXT_BYTES]; 1 << SLOT_BITS]>,
}

#[derive(Default)]
pub(crate) struct Memo {
    slots: Option<Slots>,
    code_bytes: usize,
    /// The addresses of the tables that have been met, and the number of the present one, from 1.
    tables: Vec<usize>,
    table: u16,
}

/// The slot for some code, its first three words, and a guess at the length of its instruction.
#[inline]
fn locate(code: &[u8]) -> Option<(usize, u64, u32, usize)> {
    let (first_words, rest) = code.split_first_chunk()?;
    let (first_words, third_word) =
        (u64::from_le_bytes(*first_words), u32::from_le_bytes(*rest.first_chunk()?));
    // A wrong guess at whether the second word belongs to the instruction only costs a miss.
    let is_long = (first_words as u32 >= 0xc000_0000) | (first_words as u8 == 0xff);
    let telling = if is_long { first_words } else { first_words & 0xffff_ffff };
    let slot = telling.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS);
    Some((slot as usize, first_words, third_word, 4 + 4 * usize::from(is_long)))
}

impl Memo {
    /// Lends this thread's memo for some more code.
    pub(crate) fn with<T>(
        table: &Table,
        code_bytes: usize,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        thread_local!(static MEMO: RefCell<Memo> = RefCell::default());
        MEMO.with_borrow_mut(|memo| {
            memo.code_bytes += code_bytes;
            if memo.slots.is_none() && memo.code_bytes >= MIN_CODE_BYTES {
                let keys = vec![Key::default(); 1 << SLOT_BITS].try_into().ok();
                let texts = vec![[0; MAX_TEXT_BYTES]; 1 << SLOT_BITS].try_into().ok();
                memo.slots = keys.zip(texts).map(|(keys, texts)| Slots { keys, texts });
            }
            let address = std::ptr::from_ref(table).addr();
            if !memo.tables.contains(&address) {
                memo.tables.push(address);
            }
            memo.table =
                1 + memo.tables.iter().take_while(|&&known| known != address).count() as u16;
            work(memo)
        })
    }

    /// Appends the text of the instruction that `code` starts with and returns its length, if it is there.
    #[inline]
    pub(crate) fn recall(&self, code: &[u8], out: &mut Vec<u8>) -> Option<usize> {
        let (slots, (index, first_words, third_word, guess)) =
            (self.slots.as_ref()?, locate(code)?);
        let key = slots.keys[index];
        let first_mask = if key.len > 4 { u64::MAX } else { 0xffff_ffff };
        let third_mask = if key.len > 8 { u32::MAX } else { 0 };
        let others = (key.third_word ^ third_word) & third_mask | u32::from(key.table ^ self.table);
        if (key.first_words ^ first_words) & first_mask | u64::from(others) != 0 {
            return None;
        }
        let end = out.len() + usize::from(key.text_len);
        out.extend_from_slice(&slots.texts[index]);
        out.truncate(end);
        if usize::from(key.len) == guess {
            return Some(guess);
        }
        // On a branch, the processor bets that the guess holds, and goes on before the key has come.
        hint::cold_path();
        Some(hint::black_box(key.len).into())
    }

    /// Keeps an instruction whose text depends on nothing but the first `len` bytes of `code`.
    #[inline]
    pub(crate) fn keep(&mut self, code: &[u8], len: usize, text: &[u8]) {
        let fits = len <= MAX_CODE_BYTES && text.len() <= MAX_TEXT_BYTES;
        if let Some((slots, (index, first_words, third_word, _))) =
            self.slots.as_mut().zip(locate(code)).filter(|_| fits)
        {
            slots.texts[index][..text.len()].copy_from_slice(text);
            let (table, len, text_len) = (self.table, len as u8, text.len() as u8);
            slots.keys[index] = Key { first_words, third_word, table, len, text_len };
        }
    }
}
