//! Evaluates terms, without recursion: a chain of symbols may be as long as the text.

use super::operators::{self, Operator};
use super::value::{Entry, Number, Pending, Resolved};
use super::{Symbols, Term};
use crate::error::Step;
use crate::limits::EVALUATION_STEPS;

impl Term {
    fn inputs(&self) -> &[Number] {
        match self {
            Self::Undefined(_) | Self::Label(..) => &[],
            Self::Alias(input) | Self::Specified(input, _) => std::slice::from_ref(input),
            Self::Binary(_, inputs) => inputs,
            Self::Call(_, inputs) => inputs,
        }
    }
}

impl Symbols {
    /// Makes the value known if it is by now, and no label went into it.
    pub fn fold(&mut self, value: Number) -> Step<Number> {
        if matches!(value, Number::Known(_)) {
            return Ok(value);
        }
        let resolved = self.resolve(value)?;
        Ok(resolved.number().filter(|_| !resolved.uses_labels).map_or(value, Number::Known))
    }

    pub fn resolve(&mut self, value: Number) -> Step<Resolved> {
        self.memo.entries.resize(self.terms.len(), Entry::default());
        self.memo.visit += 1;
        let visit = self.memo.visit;
        let mut stack = Vec::new();
        let mut next = (value, false);
        loop {
            self.memo.steps += 1;
            if self.memo.steps > EVALUATION_STEPS {
                return Err(format!("symbols take more than {EVALUATION_STEPS} steps to evaluate"));
            }
            if let (Number::Pending(term), inputs_are_ready) = next
                && self.memo.get(next.0).is_none()
            {
                let index = term.0 as usize;
                if inputs_are_ready {
                    self.memo.entries[index].value = Some(self.compute(term)?);
                } else if self.memo.entries[index].visit == visit {
                    return Err("a symbol is defined in terms of itself".into());
                } else {
                    self.memo.entries[index] = Entry { visit, value: None };
                    stack.push((next.0, true));
                    stack.extend(self.terms[index].inputs().iter().map(|&input| (input, false)));
                }
            }
            let Some(popped) = stack.pop() else {
                return Ok(self.memo.get(value).unwrap_or_default());
            };
            next = popped;
        }
    }

    fn compute(&self, term: Pending) -> Step<Resolved> {
        let get = |number: &Number| self.memo.get(*number).unwrap_or_default();
        let symbol = Resolved { symbol: Some(term), ..Resolved::default() };
        Ok(match &self.terms[term.0 as usize] {
            Term::Undefined(_) => symbol,
            Term::Label(_, address) => Resolved { label: Some(*address), ..symbol },
            Term::Alias(input) => get(input),
            Term::Specified(input, _) => Resolved { specifier: Some(term), ..get(input) },
            Term::Binary(operator, [left, right]) => binary(operator, get(left), get(right))?,
            Term::Call(function, inputs) => {
                let inputs: Vec<_> = inputs.iter().map(get).collect();
                match inputs.iter().map(|input| input.number()).collect::<Option<Vec<_>>>() {
                    Some(numbers) => {
                        number(operators::call(function, &numbers, self.target())?, &inputs)
                    }
                    None => opaque(&inputs),
                }
            }
        })
    }
}

fn binary(operator: Operator, left: Resolved, right: Resolved) -> Step<Resolved> {
    let addend = || operators::apply(operator, left.addend, right.addend);
    let distance = || {
        let section = left.label?.section;
        Some(left.offset_in(section)?.wrapping_sub(right.offset_in(section)?))
    };
    Ok(match (operator, left.symbol, right.symbol) {
        (_, None, None) => number(addend()?, &[left, right]),
        ("+" | "-", _, None) => Resolved { addend: addend()?, ..left },
        ("+", None, _) => Resolved { addend: addend()?, ..right },
        ("-", ..) if let Some(addend) = distance() => {
            Resolved { addend, uses_labels: true, ..Resolved::default() }
        }
        _ => opaque(&[left, right]),
    })
}

fn number(addend: i64, inputs: &[Resolved]) -> Resolved {
    let uses_labels = inputs.iter().any(|input| input.uses_labels);
    Resolved { addend, uses_labels, ..Resolved::default() }
}

/// Keeps an undefined symbol if there is one, so that the result is worked out again later.
fn opaque(inputs: &[Resolved]) -> Resolved {
    let culprit =
        inputs.iter().min_by_key(|input| (input.undefined().is_none(), input.symbol.is_none()));
    Resolved { is_opaque: true, ..culprit.copied().unwrap_or_default() }
}
