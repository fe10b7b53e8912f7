//! The names that kernels are grouped by, which hold no hash of a build.

/// A kernel's names.
#[derive(Clone, Debug)]
pub struct Name {
    /// The symbol. Empty if it has none.
    pub symbol: String,
    /// That as the source spells it.
    pub demangled: String,
    /// That without template arguments and parameters.
    pub family: String,
    /// The label, where that is not `demangled`.
    label: Option<String>,
}

impl Name {
    /// `variant` tells Triton's kernels of one name apart.
    pub(crate) fn new(
        symbol: String,
        variant: &str,
        demangled: String,
        family: fn(&str) -> String,
    ) -> Self {
        let label = (!variant.is_empty()).then(|| format!("{demangled}/{variant}"));
        Self { symbol, family: family(&demangled), demangled, label }
    }

    /// What tells it from other kernels, and is the same in every build.
    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.demangled)
    }
}
