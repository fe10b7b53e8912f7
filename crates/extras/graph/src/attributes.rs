//! The attributes of graphs, nodes and edges, as DOT has them.

use std::borrow::Cow;

/// An attribute's value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value<'text> {
    /// The text between the quotes. Graphviz's escapes, such as `\n` and `\N`, are still in it.
    pub text: Cow<'text, str>,
    /// Whether it is an HTML-like label, which stands between `<` and `>`.
    pub is_html: bool,
}

impl Value<'_> {
    /// A label that shows these lines as they are, flush left.
    pub fn lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let escape = |line: &str| line.replace('\\', r"\\").replace('&', "&amp;") + r"\l";
        String::from_iter(lines.into_iter().map(|line| escape(line.as_ref()))).into()
    }
}

impl<'text, Text: Into<Cow<'text, str>>> From<Text> for Value<'text> {
    fn from(text: Text) -> Self {
        Self { text: text.into(), is_html: false }
    }
}

/// Values by name. They are kept sorted, so the order in which they were set makes no difference.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Attributes<'text>(Vec<(Cow<'text, str>, Value<'text>)>);

impl<'text> Attributes<'text> {
    /// The value of `name`.
    pub fn get(&self, name: &str) -> Option<&Value<'text>> {
        self.position(name).ok().map(|index| &self.0[index].1)
    }

    /// The text of `name`, which is empty if it is not set.
    pub fn text(&self, name: &str) -> &str {
        self.get(name).map_or("", |value| &value.text)
    }

    /// Sets or replaces a value.
    pub fn set(
        &mut self,
        name: impl Into<Cow<'text, str>>,
        value: impl Into<Value<'text>>,
    ) -> &mut Self {
        let name = name.into();
        match self.position(&name) {
            Ok(index) => self.0[index].1 = value.into(),
            Err(index) => {
                // Most elements have one or two, and a log has a million elements.
                self.0.reserve_exact(1);
                self.0.insert(index, (name, value.into()));
            }
        }
        self
    }

    /// The names and values, by name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value<'text>)> {
        self.0.iter().map(|(name, value)| (name.as_ref(), value))
    }

    pub(crate) fn set_all(&mut self, others: &Self) {
        for (name, value) in &others.0 {
            self.set(name.clone(), value.clone());
        }
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&str, &mut Value<'text>) -> bool) {
        self.0.retain_mut(|(name, value)| keep(name, value));
    }

    /// Whether the element only steers the layout.
    pub(crate) fn is_invisible(&self) -> bool {
        self.text("style").split(',').any(|style| style.trim().starts_with("invis"))
    }

    fn position(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(known, _)| known.as_ref().cmp(name))
    }
}
