//! The latest destinations, among which sources are looked for.

const LEN: usize = 9;

/// A source's place in the window, from 1, and the class there. Both are 0 for none.
#[derive(Clone, Copy, Default)]
pub(super) struct Dependency {
    pub(super) distance: u8,
    pub(super) class: u8,
}

/// Names with their classes, newest first and with repeats. It is not emptied between kernels.
#[derive(Default)]
pub(super) struct Window<'text> {
    entries: [(&'text [u8], u8); LEN],
    /// The [`key`] of each entry, or 0 for a place that is still empty.
    keys: [u32; LEN],
}

/// Tells most names apart, as they differ in their last characters. Never 0.
fn key(name: &[u8]) -> u32 {
    let last = match *name {
        [.., a, b, c] => [a, b, c],
        [b, c] => [0, b, c],
        _ => [0; 3],
    };
    u32::from_le_bytes([last[0], last[1], last[2], name.len() as u8 | 0x80])
}

impl<'text> Window<'text> {
    pub(super) fn find(&self, name: &[u8]) -> Option<Dependency> {
        let key = key(name);
        let mut likely =
            (0..LEN).fold(0u32, |bits, at| bits | u32::from(self.keys[at] == key) << at);
        while likely != 0 {
            let place = likely.trailing_zeros() as usize;
            let (entry, class) = self.entries[place];
            if entry == name {
                return Some(Dependency { distance: place as u8 + 1, class });
            }
            likely &= likely - 1;
        }
        None
    }

    pub(super) fn push(&mut self, name: &'text [u8], class: u8) {
        self.entries.copy_within(..LEN - 1, 1);
        self.keys.copy_within(..LEN - 1, 1);
        (self.entries[0], self.keys[0]) = ((name, class), key(name));
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &(&'text [u8], u8)> {
        self.entries.iter().take(self.keys.iter().filter(|&&key| key != 0).count())
    }
}
