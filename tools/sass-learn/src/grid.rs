//! A lookup on its way into a table: made as small as it can be, then written out.

use isascope_sass_decode::bits::{Pattern, Run};
use isascope_sass_decode::field::Field;

use crate::draft::field_name;
use crate::space::{Atom, Class, Space};

#[derive(Clone, PartialEq)]
enum Axis {
    Bit(u8),
    /// A field's name, and the values of each class after the ordinary one.
    Classes(char, Vec<Vec<String>>),
}

impl Axis {
    fn radix(&self) -> usize {
        match self {
            Axis::Bit(_) => 2,
            Axis::Classes(_, classes) => classes.len() + 1,
        }
    }
}

/// Cells are in the order of a table's entries: the first axis varies fastest.
#[derive(Clone, PartialEq)]
pub struct Grid {
    axes: Vec<Axis>,
    pub cells: Vec<Option<String>>,
}

impl Grid {
    pub fn literal(text: &str) -> Grid {
        Grid { axes: Vec::new(), cells: vec![Some(text.to_owned())] }
    }

    pub fn new(
        space: &Space,
        fields: &[Field],
        atoms: &[Atom],
        cells: Vec<Option<String>>,
    ) -> Grid {
        let axis = |atom: &Atom| match *atom {
            Atom::Bit(bit) => Axis::Bit(bit),
            Atom::Class(at) => {
                let variable = &space.variables[at];
                let name = |class: &Class| match class {
                    Class::Exact(value) => fields[variable.field].stored(*value).0.to_string(),
                    _ => "neg".to_owned(),
                };
                let classes = variable.classes[1..].iter().map(|class| vec![name(class)]).collect();
                Axis::Classes(field_name(variable.field), classes)
            }
        };
        Grid { axes: atoms.iter().map(axis).collect(), cells }
    }

    pub fn map(&self, change: impl Fn(&str) -> &str) -> Grid {
        let cells =
            self.cells.iter().map(|cell| cell.as_deref().map(|text| change(text).to_owned()));
        Grid { axes: self.axes.clone(), cells: cells.collect() }
    }

    /// The cells whose digit on `axis` passes the test.
    fn cells_where(&self, axis: usize, test: impl Fn(usize) -> bool) -> Vec<Option<String>> {
        let stride: usize = self.axes[..axis].iter().map(Axis::radix).product();
        let passes = |(at, _): &(usize, _)| test(at / stride % self.axes[axis].radix());
        self.cells.iter().enumerate().filter(passes).map(|(_, cell)| cell.clone()).collect()
    }

    fn slice(&self, axis: usize, digit: usize) -> Vec<Option<String>> {
        self.cells_where(axis, |other| other == digit)
    }

    /// The bits that must have one value for the lookup to give anything.
    pub fn forced_bits(&self) -> Pattern {
        let mut forced = Pattern::default();
        for (at, axis) in self.axes.iter().enumerate() {
            let is_empty = |digit: &usize| self.slice(at, *digit).iter().all(Option::is_none);
            if let (Axis::Bit(bit), Some(digit)) = (axis, (0..2).find(is_empty)) {
                forced.mask |= 1 << bit;
                forced.value |= (1 - digit as u128) << bit;
            }
        }
        forced
    }

    /// Drops the bits that are `fixed`, joins classes that give the same cells, and drops the
    /// axes that then make no difference.
    pub fn reduce(mut self, fixed: Pattern) -> Grid {
        for at in (0..self.axes.len()).rev() {
            if let Axis::Bit(bit) = self.axes[at]
                && fixed.mask >> bit & 1 == 1
            {
                self.cells = self.slice(at, (fixed.value >> bit & 1) as usize);
                self.axes.remove(at);
            }
        }
        for at in (0..self.axes.len()).rev() {
            if (1..self.axes[at].radix()).all(|digit| self.slice(at, digit) == self.slice(at, 0)) {
                self.cells = self.slice(at, 0);
                self.axes.remove(at);
            } else {
                self.join_classes(at);
            }
        }
        self
    }

    fn join_classes(&mut self, at: usize) {
        for digit in (1..self.axes[at].radix()).rev() {
            let Axis::Classes(_, classes) = &self.axes[at] else { return };
            // An exact value that is dropped falls into `neg` if there is one, not into class 0.
            let has_negative = classes.iter().flatten().any(|value| value == "neg");
            let first = usize::from(has_negative && classes[digit - 1] != ["neg"]);
            let cells = self.slice(at, digit);
            let Some(twin) = (first..digit).find(|&other| self.slice(at, other) == cells) else {
                continue;
            };
            self.cells = self.cells_where(at, |other| other != digit);
            if let Axis::Classes(_, classes) = &mut self.axes[at] {
                let values = classes.remove(digit - 1);
                if twin > 0 {
                    classes[twin - 1].extend(values);
                }
            }
        }
    }

    /// Gives empty cells a neighbour's text where that lets an axis go. Another lookup must then
    /// refuse those words.
    pub fn merge_gaps(mut self) -> Grid {
        for at in (0..self.axes.len()).rev() {
            let mut merged = self.slice(at, 0);
            let mut agree = true;
            for digit in 1..self.axes[at].radix() {
                for (kept, cell) in merged.iter_mut().zip(self.slice(at, digit)) {
                    agree &= kept.is_none() || cell.is_none() || *kept == cell;
                    *kept = kept.take().or(cell);
                }
            }
            if agree {
                self.cells = merged;
                self.axes.remove(at);
            }
        }
        self
    }

    /// Whether the others refuse every word that this lookup refuses.
    pub fn is_implied_by<'a>(&self, others: impl Iterator<Item = &'a Grid> + Clone) -> bool {
        let mut gaps = (0..self.cells.len()).filter(|&at| self.cells[at].is_none());
        gaps.all(|gap| {
            let known: Vec<(&Axis, usize)> = self.digits(gap).collect();
            let agrees =
                |(axis, digit): (&Axis, usize)| known.iter().all(|k| k.0 != axis || k.1 == digit);
            let refuses = |other: &Grid| {
                other.axes.iter().any(|axis| self.axes.contains(axis))
                    && (0..other.cells.len())
                        .all(|at| other.cells[at].is_none() || !other.digits(at).all(agrees))
            };
            others.clone().any(refuses)
        })
    }

    fn digits(&self, mut index: usize) -> impl Iterator<Item = (&Axis, usize)> {
        self.axes.iter().map(move |axis| {
            let digit = index % axis.radix();
            index /= axis.radix();
            (axis, digit)
        })
    }
}

impl std::fmt::Display for Grid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let run = |same: &[Option<String>]| match (same[0].as_deref().unwrap_or("#"), same.len()) {
            (text, 1) => text.to_owned(),
            (text, times) => format!("{text}*{times}"),
        };
        let entries: Vec<String> = self.cells.chunk_by(|a, b| a == b).map(run).collect();
        if self.axes.is_empty() {
            return f.write_str(&entries[0]);
        }
        // Bits sort before classes, so this is the order of the axes.
        let (mut bits, mut classes) = (Vec::new(), Vec::new());
        for axis in &self.axes {
            match axis {
                Axis::Bit(bit) => bits.push(*bit),
                Axis::Classes(name, lists) => {
                    let lists: Vec<String> = lists.iter().map(|values| values.join("|")).collect();
                    classes.push(format!("{name}={}", lists.join(",")));
                }
            }
        }
        let terms: Vec<String> =
            Run::join(bits).iter().map(Run::to_string).chain(classes).collect();
        write!(f, "<{}?{}>", terms.join(" "), entries.join(";"))
    }
}
