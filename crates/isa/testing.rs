//! What the tests of the three front ends share.

use isascope_model::operand::Operand;
use isascope_model::{Code, Direction};

/// Each operand's kind and direction, with the accesses of its registers. `?` is unknown.
pub fn described(code: &Code, index: usize) -> String {
    let describe = |operand: &Operand| {
        let direction = match operand.is_read().zip(operand.is_written()) {
            Some((true, true)) => "rw",
            Some((true, false)) => "r",
            Some((false, true)) => "w",
            Some((false, false)) => "-",
            None => "?",
        };
        let accesses =
            operand.registers().flat_map(|term| term.accesses().map(move |it| (term, it)));
        let accesses = accesses.map(|(term, it)| {
            let arrow = if it.direction == Direction::Read { '<' } else { '>' };
            format!(" {}{arrow}{}", &code.text(index)[term.span()], it.count)
        });
        format!("{}:{direction}{}", operand.kind().name(), String::from_iter(accesses))
    };
    Vec::from_iter(code.operands().of(index).iter().map(describe)).join(", ")
}
