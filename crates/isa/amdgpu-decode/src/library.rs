//! The tables' text. Its lines are sorted, so one is found by bisection and read on first use.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::{Dictionary, Generation, Shape};

static DICTIONARIES: &str = include_str!("../tables/dictionaries.txt");
static SHAPES: &str = include_str!("../tables/shapes.txt");
static FORMS: [&str; Generation::ALL.len()] = [
    include_str!("../tables/gfx8.txt"),
    include_str!("../tables/gfx9.txt"),
    include_str!("../tables/gfx10.txt"),
    include_str!("../tables/gfx11.txt"),
    include_str!("../tables/gfx12.txt"),
    include_str!("../tables/gfx125.txt"),
];

/// The lines of a generation's forms, from the first that does not sort before `start`.
pub(crate) fn forms_from(
    generation: Generation,
    start: &str,
) -> impl Iterator<Item = &'static str> + use<> {
    lines_from(FORMS[generation as usize], start)
}

/// Comments start with `#`, which sorts before every name.
fn lines_from(text: &'static str, start: &str) -> std::str::Lines<'static> {
    let bytes = text.as_bytes();
    let (mut low, mut high) = (0, bytes.len());
    while low < high {
        // Lines can be long, so only the way forward to the next one is searched.
        let middle = low.midpoint(high);
        match memchr::memchr(b'\n', &bytes[middle..high]).map(|end| middle + end + 1) {
            Some(line) if line < bytes.len() && bytes[line..] < *start.as_bytes() => low = line,
            _ => high = middle,
        }
    }
    // That is the last line before `start`, or the first of all, which is a comment.
    let mut lines = text[low..].lines();
    lines.next();
    lines
}

/// What has been read so far, by name.
#[derive(Default)]
struct Library {
    dictionaries: FxHashMap<&'static str, Arc<Dictionary>>,
    shapes: FxHashMap<&'static str, &'static Shape>,
}

/// A line's name, and the rest of it.
fn named(text: &'static str, name: &str) -> Option<(&'static str, &'static str)> {
    lines_from(text, name).next()?.split_once('\t').filter(|(found, _)| *found == name)
}

pub(crate) fn shape(name: &str) -> Option<&'static Shape> {
    static LIBRARY: LazyLock<Mutex<Library>> = LazyLock::new(Mutex::default);
    let mut library = LIBRARY.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(shape) = library.shapes.get(name) {
        return Some(shape);
    }
    let (name, line) = named(SHAPES, name)?;
    let shape = Box::leak(Box::new(Shape::parse(line, &mut |name| library.dictionary(name))?));
    library.shapes.insert(name, shape);
    Some(shape)
}

impl Library {
    fn dictionary(&mut self, name: &str) -> Option<Arc<Dictionary>> {
        if let Some(dictionary) = self.dictionaries.get(name) {
            return Some(Arc::clone(dictionary));
        }
        let (name, line) = named(DICTIONARIES, name)?;
        let dictionary = Arc::new(Dictionary::parse(line, &mut |name| self.dictionary(name))?);
        self.dictionaries.insert(name, Arc::clone(&dictionary));
        Some(dictionary)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_line_of_the_tables_is_found_and_reads() {
        let names = |text: &'static str, cell| {
            text.lines()
                .filter(|line| !line.starts_with('#'))
                .map(move |line| line.split('\t').nth(cell).unwrap())
        };
        let used = super::FORMS.into_iter().flat_map(|text| names(text, 4));
        for name in used.chain(names(super::SHAPES, 0)) {
            assert!(super::shape(name).is_some(), "{name}");
        }
        assert!(
            super::FORMS
                .iter()
                .all(|text| names(text, 0).is_sorted() && text.lines().count() > 1000)
        );
    }
}
