//! Layouts of shared memory that remove bank conflicts. Each is tried on every request to its array.

use std::ops::Range;

use isascope_model::Space;
use isascope_model::semantics::Form;
use isascope_model::target::BANK_BYTES;
use rustc_hash::FxHashSet;

use super::{Cost, Memory};
use crate::lanes::{Request, each_lane};

/// The lengths of a row that are tried after those that the lanes' strides suggest.
const USUAL_ROWS: [u32; 6] = [128, 256, 512, 1024, 64, 32];

const MAX_PADDING_BYTES: u32 = 64;

/// The requests that one array's layouts may be tried on, in all.
const MAX_TRIALS: usize = 1 << 16;

/// Bytes that are left free after each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Padding {
    /// Those of a row.
    pub row_bytes: u32,
    /// Those after it.
    pub bytes: u32,
}

/// The piece at `column` of a row moves to `column ^ (row % rows)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle {
    /// Those of a row.
    pub row_bytes: u32,
    /// Those of a piece.
    pub piece_bytes: u32,
    /// After so many, the pattern repeats.
    pub rows: u32,
}

/// Accesses to shared memory whose addresses overlap, of which some conflict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    /// The numbers of all of them, in order.
    pub accesses: Vec<usize>,
    /// The least that leaves none with a conflict.
    pub padding: Option<Padding>,
    /// Likewise.
    pub swizzle: Option<Swizzle>,
    /// Whether those two hold only with the wide accesses split into words.
    pub narrows: bool,
}

/// One request with all that its cost needs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Trial {
    /// Its addresses count from the start of the array.
    request: Request,
    form: Form,
    bytes: u32,
}

struct Search<'a> {
    memory: &'a Memory,
    trials: Vec<Trial>,
    left: usize,
}

impl Memory {
    /// The arrays with an excessive access.
    pub fn arrays(&self) -> Vec<Array> {
        let is_shared = |number: &usize| {
            self.access(*number).space() == Space::Shared && self.access(*number).cost().is_ok()
        };
        if !self.accesses().any(|it| it.space() == Space::Shared && it.is_excessive()) {
            return Vec::new();
        }
        let mut spans = vec![Range { start: u32::MAX, end: 0 }; self.sites.len()];
        for (number, request, offset) in self.places() {
            let (addresses, span) = (self.addresses(request, offset), &mut spans[number]);
            for address in each_lane(request.lanes).map(|lane| addresses[lane]) {
                *span = span.start.min(address)
                    ..span.end.max(address.saturating_add(self.sites[number].bytes));
            }
        }
        let mut numbers = Vec::from_iter((0..spans.len()).filter(is_shared));
        numbers.sort_by_key(|&it| spans[it].start);
        let mut arrays: Vec<(Range<u32>, Vec<usize>)> = Vec::new();
        for number in numbers {
            match arrays.last_mut().filter(|it| spans[number].start < it.0.end) {
                Some((span, members)) => {
                    span.end = span.end.max(spans[number].end);
                    members.push(number);
                }
                None => arrays.push((spans[number].clone(), vec![number])),
            }
        }
        arrays.retain(|it| it.1.iter().any(|&number| self.access(number).is_excessive()));
        let mut left = MAX_TRIALS + 16 * self.requests.len();
        arrays.into_iter().map(|(span, members)| self.mend(span, members, &mut left)).collect()
    }

    /// Each request to shared memory with its access and its offset, and twice if it has two.
    fn places(&self) -> impl Iterator<Item = (usize, Request, u32)> {
        let shared = self
            .requests
            .iter()
            .filter(|it| self.tallies[it.0 as usize].space == Some(Space::Shared));
        shared.flat_map(|&(number, request)| {
            let site = &self.sites[number as usize];
            [site.offset]
                .into_iter()
                .chain(site.second_offset)
                .map(move |offset| (number as usize, request, offset))
        })
    }

    fn mend(&self, span: Range<u32>, mut accesses: Vec<usize>, left: &mut usize) -> Array {
        accesses.sort_unstable();
        let (mut seen, mut search) =
            (FxHashSet::default(), Search { memory: self, trials: Vec::new(), left: *left });
        for (number, request, offset) in
            self.places().take(*left).filter(|it| accesses.binary_search(&it.0).is_ok())
        {
            let ([vector, base, scale], site) = (request.addresses, &self.sites[number]);
            let addresses = [vector, base.wrapping_add(offset).wrapping_sub(span.start), scale];
            let trial = Trial {
                request: Request { addresses, ..request },
                form: site.form,
                bytes: site.bytes,
            };
            search.trials.extend(seen.insert(trial).then_some(trial));
        }
        search.left = search.left.saturating_sub(self.requests.len());
        let conflicting = accesses.iter().map(|&it| self.access(it)).filter(|it| it.is_excessive());
        let strides =
            conflicting.filter_map(|it| it.pattern()).flat_map(|it| it.strides()).flatten();
        let mut rows = Vec::new();
        for row in strides.chain(USUAL_ROWS).filter(|row| (32..span.end - span.start).contains(row))
        {
            rows.extend((!rows.contains(&row)).then_some(row));
        }
        let widest =
            search.trials.iter().map(|it| it.bytes.next_power_of_two()).fold(BANK_BYTES, u32::max);
        let mut array = Array {
            accesses,
            padding: search.padding(&rows, widest),
            swizzle: search.swizzle(&rows, widest),
            narrows: false,
        };
        // A compiler splits a plain access that a layout leaves unaligned.
        let can_split = search.trials.iter().all(|it| {
            it.bytes <= BANK_BYTES || matches!(it.form, Form::Load | Form::Store | Form::PairLoad)
        });
        if (array.padding, array.swizzle) == (None, None) && widest > BANK_BYTES && can_split {
            (array.padding, array.swizzle) =
                (search.padding(&rows, BANK_BYTES), search.swizzle(&rows, BANK_BYTES));
            array.narrows = (array.padding, array.swizzle) != (None, None);
        }
        *left = search.left;
        array
    }
}

impl Search<'_> {
    fn padding(&mut self, rows: &[u32], piece: u32) -> Option<Padding> {
        let rows = rows.iter().filter(|row| row.is_multiple_of(BANK_BYTES));
        let sizes = |row: u32| {
            (BANK_BYTES..=MAX_PADDING_BYTES)
                .step_by(BANK_BYTES as usize)
                .filter(move |it| (row + it).is_multiple_of(piece))
        };
        let mut all = rows
            .flat_map(|&row_bytes| sizes(row_bytes).map(move |bytes| Padding { row_bytes, bytes }));
        all.find(|it| {
            it.bytes <= it.row_bytes / 2
                && self
                    .mends(piece, |at| at.wrapping_add((at / it.row_bytes).wrapping_mul(it.bytes)))
        })
    }

    fn swizzle(&mut self, rows: &[u32], piece_bytes: u32) -> Option<Swizzle> {
        let counts = |row: u32| {
            (1..=6)
                .map(|power| 1 << power)
                .filter(move |count| row.is_multiple_of(count * piece_bytes))
        };
        let mut all = rows.iter().flat_map(|&row_bytes| {
            counts(row_bytes).map(move |rows| Swizzle { row_bytes, piece_bytes, rows })
        });
        all.find(|it| {
            self.mends(piece_bytes, |at| at ^ (((at / it.row_bytes) & (it.rows - 1)) * piece_bytes))
        })
    }

    /// Whether no request conflicts in a layout. Accesses that are wider than a piece are split.
    fn mends(&mut self, piece: u32, layout: impl Fn(u32) -> u32) -> bool {
        let Self { memory, trials, left } = self;
        let conflicts = |trial: &Trial| {
            let (access, lanes) = ((trial.form, trial.bytes.min(piece)), trial.request.lanes);
            let Some(rule) = memory.rules.bank_rule(access.0, access.1).filter(|_| *left > 0)
            else {
                return true;
            };
            *left -= 1;
            (0..trial.bytes).step_by(piece as usize).any(|inside| {
                let mut addresses = memory.addresses(trial.request, inside);
                addresses[..memory.wave_size()].iter_mut().for_each(|it| *it = layout(*it));
                let cost = Cost::of_shared(&addresses, lanes, access, rule);
                cost.actual > cost.ideal
            })
        };
        let failed = trials.iter().position(conflicts);
        // What fails one layout is likely to fail the next.
        failed.inspect(|&at| trials[..=at].rotate_right(1)).is_none()
    }
}
