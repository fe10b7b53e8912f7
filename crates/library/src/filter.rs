//! Which kernels are wanted.

use isascope_containers::CodeObject;
use isascope_model::{Arch, Gfx, Kind, Launch};
use itertools::Itertools;
use regex::bytes::{Regex, RegexBuilder};

use crate::demangle::demangle;

/// An empty list wants everything.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub architectures: Vec<Arch>,
    pub kinds: Vec<Kind>,
    pub patterns: Vec<Pattern>,
    /// Whether to leave out the text that a framework keeps beside the binary it made of it.
    pub prefers_binaries: bool,
}

/// Text to find in a name. Names are full of `(`, `*` and `$`, so it is tried as it stands
/// before it is tried as a regular expression.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub text: String,
    regex: Option<Regex>,
}

/// Compiles a regular expression for names and instructions, which are ASCII.
pub fn regex(text: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(text).unicode(false).build()
}

fn has_binary_beside(object: &CodeObject) -> bool {
    let extension = match object.kind {
        Kind::Ptx => "cubin",
        Kind::Assembly => "hsaco",
        _ => return false,
    };
    object.launch.is_some()
        && object.origin.steps().is_empty()
        && object.origin.file().with_extension(extension).is_file()
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        let is_plain = regex::escape(text) == text;
        // `*gemm*` is no regular expression, but its meaning is clear.
        let as_wildcards = |_| regex(&regex::escape(text).replace(r"\*", ".*"));
        let regex = (!is_plain).then(|| regex(text).or_else(as_wildcards).ok()).flatten();
        Self { text: text.to_owned(), regex }
    }

    /// Whether it is a variant's key or that key's configuration, alone or after the kernel's name.
    /// A smaller part would not do: `add` is also a part of many digests.
    pub fn names_variant(&self, name: &str, variant: &str) -> bool {
        let after_name = self.text.strip_prefix(name).and_then(|it| it.strip_prefix([' ', '/']));
        [variant, Launch::configuration(variant)].contains(&after_name.unwrap_or(&self.text))
    }

    pub fn is_in(&self, name: &str) -> bool {
        name.contains(&self.text)
            || self.regex.as_ref().is_some_and(|regex| regex.is_match(name.as_bytes()))
    }
}

impl Filter {
    /// The AMD target, if just one is wanted. Assembly that names none is taken to be for it.
    pub fn only_gfx(&self) -> Option<Gfx> {
        self.architectures.iter().filter_map(|arch| arch.gfx()).exactly_one().ok()
    }

    /// As flags, such as `-k gemm --arch sm_90`. Empty if it wants everything.
    pub fn describe(&self) -> String {
        let patterns = self.patterns.iter().map(|pattern| format!("-k {}", pattern.text));
        let architectures = self.architectures.iter().map(|arch| format!("--arch {arch}"));
        let kinds = self.kinds.iter().map(|kind| format!("--kind {}", kind.name()));
        patterns.chain(architectures).chain(kinds).join(" ")
    }

    pub fn wants_arch(&self, arch: Option<Arch>) -> bool {
        let selects = |wanted: &Arch| arch.is_some_and(|arch| wanted.selects(arch));
        self.architectures.is_empty() || self.architectures.iter().any(selects)
    }

    /// Judges by a container's header, which may lack the suffix that the code itself has.
    pub fn may_want(&self, object: &CodeObject) -> bool {
        let is_wanted = |declared: Arch| {
            self.architectures.iter().any(|wanted| wanted.base() == declared.base())
        };
        (self.kinds.is_empty() || self.kinds.contains(&object.kind))
            && (self.architectures.is_empty() || object.arch().is_none_or(is_wanted))
            && !(self.prefers_binaries && has_binary_beside(object))
    }

    /// By its name, or by its key if it is one of a framework's variants.
    pub fn wants_kernel(&self, name: &str, variant: Option<&str>) -> bool {
        let is_named = |key| self.patterns.iter().any(|it| it.names_variant(name, key));
        variant.is_some_and(is_named) || self.wants_name(name)
    }

    pub fn wants_name(&self, name: &str) -> bool {
        let matches = |name: &str| self.patterns.iter().any(|pattern| pattern.is_in(name));
        self.patterns.is_empty() || matches(name) || matches(&demangle(name))
    }
}
