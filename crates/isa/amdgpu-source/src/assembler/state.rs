//! All that the assembler knows at one line of a text.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::sections::Sections;
use super::waves::Waves;
use crate::expression::{Address, Symbols};
use crate::text::lines::Line;
use crate::text::macros::Macro;
use crate::text::stream::Stream;
use crate::{Assembly, Encoder, Loc, Number, Options, Output, Pending, Place, Resources};

pub struct Assembler<'a> {
    pub options: &'a Options<'a>,
    pub encoder: &'a mut dyn Encoder,
    pub stream: Stream,
    pub symbols: Symbols,
    pub expansion: Expansion,
    pub conditionals: Vec<Conditional>,
    pub sections: Sections,
    pub fixups: Vec<Waiting>,
    pub declarations: FxHashMap<String, Declaration>,
    /// What it says of each label.
    pub metadata: Vec<(String, Resources)>,
    pub waves: Waves,
    pub loc: Option<Arc<Loc>>,
    pub encoded: Output,
    pub assembly: Assembly,
}

pub struct Conditional {
    pub place: Place,
    pub is_active: bool,
    /// Whether no later branch may be taken.
    pub is_settled: bool,
    pub has_else: bool,
}

#[derive(Default)]
pub struct Expansion {
    pub macros: FxHashMap<String, Rc<Macro>>,
    /// Whether `.altmacro` is in force.
    pub alternate: bool,
    /// The value of `\@`.
    pub calls: u64,
    /// By the including file and the name that it gave.
    pub included: FxHashMap<(u32, String), Rc<[Line]>>,
    /// Of the included files, by their number less one.
    pub paths: Vec<PathBuf>,
}

#[derive(Clone, Copy)]
pub enum Role {
    Branch { instruction_end: i64 },
    Literal,
    Data,
}

pub struct Waiting {
    pub field: Address,
    pub size: usize,
    pub role: Role,
    pub value: Pending,
    pub place: Place,
}

/// What directives say of a symbol.
#[derive(Default)]
pub struct Declaration {
    pub is_global: bool,
    pub is_kernel: bool,
    pub fields: Vec<Field>,
    pub is_function: bool,
    pub is_object: bool,
    pub size: Option<(Number, Place)>,
    pub resources: Resources,
}

/// A line of a descriptor. Its value may rest on symbols that are set later.
pub struct Field {
    pub name: &'static str,
    pub value: Number,
    pub place: Place,
}
