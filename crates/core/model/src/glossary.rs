//! A line in plain words about each opcode. Each front end has a text of them.

/// Lines of the form `NAME NAME: What they do`. One that starts with `#` is a comment.
#[derive(Clone, Copy, Debug)]
pub struct Glossary(pub &'static str);

impl Glossary {
    /// What it says of a name.
    pub fn get(self, name: &str) -> Option<&'static str> {
        memchr::memmem::find_iter(self.0.as_bytes(), name).find_map(|at| {
            let start = self.0.as_bytes()[..at]
                .iter()
                .rposition(|&it| it == b'\n')
                .map_or(0, |end| end + 1);
            let line = self.0[start..].lines().next().filter(|it| !it.starts_with('#'))?;
            let (names, text) = line.split_once(": ")?;
            names.split(' ').any(|each| each == name).then_some(text)
        })
    }

    /// What it says of the longest start of a name that ends at a `separator`, or at its end.
    pub fn get_by_start(self, name: &str, separator: char) -> Option<&'static str> {
        let starts = std::iter::successors(Some(name), |name| Some(name.rsplit_once(separator)?.0));
        starts.into_iter().find_map(|start| self.get(start))
    }
}
