//! Symbols and expressions.
//!
//! Constants are folded as they are read. Anything else becomes a term in one arena. A term never changes once it is
//! defined, so an expression keeps the values that its symbols had when it was written, and a forward reference gets
//! the symbol's first definition.

mod evaluate;
mod operators;
mod parse;
mod value;

use std::rc::Rc;

use isascope_model::Gfx;
use rustc_hash::FxHashMap;

use operators::Operator;
pub(crate) use value::{Address, Resolved};
pub use value::{Number, Pending};

use crate::error::{Step, quoted};
use crate::limits::PENDING_TERMS;
use crate::target::version;

enum Term {
    Undefined(Rc<str>),
    Label(Rc<str>, Address),
    Alias(Number),
    Binary(Operator, [Number; 2]),
    Call(&'static str, Box<[Number]>),
    Specified(Number, Rc<str>),
}

#[derive(Clone, Copy)]
enum Symbol {
    Forward(Pending),
    Variable(Number),
    Label(Pending),
}

const GENERATION: [&str; 3] = [
    ".amdgcn.gfx_generation_number",
    ".amdgcn.gfx_generation_minor",
    ".amdgcn.gfx_generation_stepping",
];
const OLD_GENERATION: [&str; 3] = [
    ".option.machine_version_major",
    ".option.machine_version_minor",
    ".option.machine_version_stepping",
];
pub(crate) const NEXT_FREE_VGPR: &str = ".amdgcn.next_free_vgpr";
pub(crate) const NEXT_FREE_SGPR: &str = ".amdgcn.next_free_sgpr";
const PREDEFINED: [(&str, i64); 9] = [
    (NEXT_FREE_VGPR, 0),
    (NEXT_FREE_SGPR, 0),
    ("UC_VERSION_GFX7", 0),
    ("UC_VERSION_GFX10", 4),
    ("UC_VERSION_GFX11", 6),
    ("UC_VERSION_GFX12", 9),
    ("UC_VERSION_W64_BIT", 0x2000),
    ("UC_VERSION_W32_BIT", 0x4000),
    ("UC_VERSION_MDP_BIT", 0x8000),
];

#[derive(Default)]
pub(crate) struct Symbols {
    /// The value of `.`.
    pub here: Address,
    target: Option<Gfx>,
    names: FxHashMap<Rc<str>, Symbol>,
    terms: Vec<Term>,
    memo: value::Memo,
}

impl Symbols {
    pub fn new(defined: &[(String, i64)]) -> Self {
        let mut symbols = Self::default();
        let defined = defined.iter().map(|(name, value)| (&**name, *value));
        for (name, value) in PREDEFINED.into_iter().chain(defined) {
            symbols.names.insert(name.into(), Symbol::Variable(Number::Known(value)));
        }
        symbols
    }

    pub fn target(&self) -> Option<Gfx> {
        self.target
    }

    pub fn set_target(&mut self, target: Gfx) -> Step {
        for (name, value) in GENERATION.into_iter().zip(version(target)) {
            self.assign(name, Number::Known(value.into()))?;
        }
        self.target = Some(target);
        Ok(())
    }

    fn add(&mut self, term: Term) -> Step<Pending> {
        if self.terms.len() >= PENDING_TERMS {
            return Err(format!("more than {PENDING_TERMS} labels and terms wait for a value"));
        }
        self.terms.push(term);
        Ok(Pending(self.terms.len() as u32 - 1))
    }

    pub fn assign(&mut self, name: &str, value: Number) -> Step {
        let Some(symbol) = self.names.get_mut(name) else {
            self.names.insert(name.into(), Symbol::Variable(value));
            return Ok(());
        };
        match *symbol {
            Symbol::Label(_) => return Err(format!("{} is already a label", quoted(name))),
            Symbol::Forward(term) => self.terms[term.0 as usize] = Term::Alias(value),
            Symbol::Variable(_) => {}
        }
        *symbol = Symbol::Variable(value);
        Ok(())
    }

    /// Raises a register counter to at least `count`.
    pub fn raise(&mut self, name: &str, count: u32) {
        if let Some(Symbol::Variable(Number::Known(value))) = self.names.get_mut(name) {
            *value = (*value).max(count.into());
        }
    }

    /// Puts a label at `.`. A numeric one answers the waiting `1f`, and becomes `1b`.
    pub fn define_label(&mut self, name: &str, is_numeric: bool) -> Step {
        let (waiting, key): (_, Rc<str>) = if is_numeric {
            (self.names.remove(&*format!("{name}f")), format!("{name}b").into())
        } else {
            (self.names.get(name).copied(), name.into())
        };
        let label = Term::Label(key.clone(), self.here);
        let term = match waiting {
            None => self.add(label)?,
            Some(Symbol::Forward(term)) => {
                self.terms[term.0 as usize] = label;
                term
            }
            Some(_) => return Err(format!("{} is already defined", quoted(name))),
        };
        self.names.insert(key, Symbol::Label(term));
        Ok(())
    }

    /// What `.ifdef` asks.
    pub fn is_defined(&mut self, name: &str) -> Step<bool> {
        Ok(match self.names.get(name) {
            None | Some(Symbol::Forward(_)) => false,
            Some(Symbol::Label(_)) => true,
            Some(&Symbol::Variable(value)) => self.resolve(value)?.undefined().is_none(),
        })
    }

    /// The value that the name has here.
    pub fn reference(&mut self, name: &str) -> Step<Number> {
        match self.names.get(name) {
            Some(&Symbol::Variable(value)) => return self.fold(value),
            Some(&(Symbol::Forward(term) | Symbol::Label(term))) => {
                return Ok(Number::Pending(term));
            }
            None if name == "." => {
                return self.add(Term::Label(name.into(), self.here)).map(Number::Pending);
            }
            None => {}
        }
        // Code object v2 predefined these. Newer files define them, and first check that `.ifdef` does not see them.
        if let (Some(index), Some(target)) =
            (OLD_GENERATION.iter().position(|old| *old == name), self.target)
        {
            return Ok(Number::Known(version(target)[index].into()));
        }
        let name: Rc<str> = name.into();
        let term = self.add(Term::Undefined(name.clone()))?;
        self.names.insert(name, Symbol::Forward(term));
        Ok(Number::Pending(term))
    }

    /// The name of an undefined symbol or a label.
    pub fn name(&self, term: Pending) -> &str {
        match &self.terms[term.0 as usize] {
            Term::Undefined(name) | Term::Label(name, _) | Term::Specified(_, name) => name,
            _ => "",
        }
    }

    /// Why a value is not a plain number.
    pub fn complaint(&self, value: Resolved) -> String {
        let Some(name) = value.undefined().map(|term| self.name(term)) else {
            return "expected a number, found an address".into();
        };
        if GENERATION.contains(&name) || OLD_GENERATION.contains(&name) {
            return format!("{} needs a processor, and the text names none", quoted(name));
        }
        format!("{} is not defined", quoted(name))
    }
}
