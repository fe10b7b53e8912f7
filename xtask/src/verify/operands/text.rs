//! Compares an instruction's operands with a plain reading of its text, which shares no code with
//! the front ends. Names are written out again from their values, and numbers are read anew.

use anyhow::{Context, Result, bail, ensure};
use isascope_model::operand::{Operand, OperandKind, Term, Value};
use isascope_model::{Access, Code, Kind, Modifier, Part, RegisterFile};

pub(super) fn check<'a>(
    kind: Kind,
    code: &Code,
    index: usize,
    operands: impl Iterator<Item = &'a Operand>,
) -> Result<()> {
    let (text, mut end, mut opcodes) = (code.text(index), 0, 0);
    let mut pass = |gap: &str| {
        let words = gap.split([' ', ',']).filter(|word| !matches!(*word, "" | "::" | "|"));
        opcodes += words.count();
    };
    for operand in operands {
        let span = operand.span();
        ensure!(span.start < span.end, "an operand is empty");
        pass(text.get(end..span.start).context("operands overlap")?);
        end = span.end;
        let own = text.get(span).context("an operand passes the end")?;
        check_operand(kind, code, index, operand).with_context(|| own.to_owned())?;
    }
    pass(&text[end..]);
    ensure!(opcodes == 1 + usize::from(text.contains(" :: ")), "some words are in no operand");
    Ok(())
}

fn check_operand(kind: Kind, code: &Code, index: usize, operand: &Operand) -> Result<()> {
    let (text, span) = (code.text(index), operand.span());
    let (own, mut end) = (&text[span.clone()], span.start);
    let depth = |part: &str| {
        part.matches(['[', '{', '(']).count() as isize
            - part.matches([']', '}', ')']).count() as isize
    };
    let is_whole = depth(own) == 0 && own.match_indices(',').all(|(at, _)| depth(&own[..at]) > 0);
    ensure!(is_whole, "this is not one operand");
    for term in operand.terms() {
        check_between_terms(text.get(end..term.span().start).context("terms overlap")?)?;
        end = term.span().end;
        check_term(kind, code, index, term)?;
    }
    check_between_terms(text.get(end..span.end).context("a term passes the end")?)?;

    let bare = own.trim_start_matches(['@', '-', '|', '!', '~']);
    let is_number = matches!(operand.value(), Value::Integer(_) | Value::Float(_));
    for (modifier, is_spelled) in [
        (Modifier::Reuse, own.contains(".reuse")),
        (Modifier::Absolute, own.trim_start_matches('-').starts_with('|')),
        (Modifier::Inverted, own.trim_start_matches('@').starts_with(['!', '~'])),
        (
            Modifier::Negated,
            own.contains("neg(")
                || own.starts_with('-')
                    && !(is_number
                        && own[1..].starts_with(|it: char| {
                            it.is_ascii_digit() || it.is_ascii_uppercase()
                        })),
        ),
    ] {
        ensure!(operand.has(modifier) == is_spelled, "{modifier:?} is wrong");
    }
    let is_nvidia = !matches!(kind, Kind::Hsaco | Kind::Assembly);
    let wanted = match bare.rsplit_once('[').filter(|_| is_nvidia) {
        Some((_, address)) => {
            let address = address.split(']').next().unwrap_or_default();
            let sum = address.split('+').filter_map(integer).fold(0, i64::wrapping_add);
            ensure!(operand.displacement().unwrap_or(0) == sum, "the displacement is not {sum}");
            let bank = bare.strip_prefix("c[").and_then(|rest| integer(rest.split(']').next()?));
            ensure!(operand.bank().map(i64::from) == bank, "the bank is wrong");
            if bare.starts_with('c') { OperandKind::Constant } else { OperandKind::Memory }
        }
        None if bare.contains("UC_VERSION") => operand.kind(),
        None if bare.starts_with(['{', '(', '[']) => OperandKind::List,
        None if bare.starts_with("SR_") || bare.starts_with("%tid") => OperandKind::Special,
        None => operand.kind(),
    };
    ensure!(operand.kind() == wanted, "it is not a {}", operand.kind().name());
    Ok(())
}

/// Only signs, brackets, suffixes and the words before brackets may stand there.
fn check_between_terms(gap: &str) -> Result<()> {
    let mut rest = gap;
    while let Some(start) = rest.find(|it: char| it.is_ascii_alphanumeric()) {
        let word = &rest[start..];
        let len = word
            .find(|it: char| !it.is_ascii_alphanumeric() && !"_:".contains(it))
            .unwrap_or(word.len());
        ensure!(
            rest[..start].ends_with('.') || word[len..].starts_with(['[', '(']),
            "{} is in no term",
            &word[..len]
        );
        rest = &word[len..];
    }
    Ok(())
}

fn check_term(kind: Kind, code: &Code, index: usize, term: &Term) -> Result<()> {
    let own = &code.text(index)[term.span()];
    let is_right = match term.value {
        Value::Register(Access { file, first, .. }) if kind == Kind::Ptx => {
            let found =
                code.flow.names.binary_search_by_key(&(file, first), |it| (it.file, it.first));
            found.is_ok_and(|at| code.flow.names[at].name.split('.').next() == Some(own))
        }
        // The true name of a register in another bank is in a comment.
        Value::Register(access) => {
            spells(own.rsplit("/*").next().unwrap_or(own).trim_end_matches("*/"), access)
        }
        Value::Zero => matches!(own, "RZ" | "URZ" | "null" | "_"),
        Value::True => matches!(own, "PT" | "UPT"),
        Value::Integer(number) => integer(own) == Some(number),
        Value::Float(number) => float(own)
            .is_some_and(|it| it.to_bits() == number.to_bits() || it.is_nan() && number.is_nan()),
        Value::Counter(counter) => own == counter.name(),
        Value::Label(offset) => {
            code.listing.code()[index].target == Some(offset)
                && (!own.starts_with("0x") || integer(own) == Some(offset.into()))
        }
        Value::OtherRegister | Value::Special(_) | Value::Symbol | Value::Keyword(_) => {
            let name = own.trim_end_matches(|it: char| it.is_ascii_digit());
            let is_register = name != own
                && matches!(name, "R" | "UR" | "P" | "UP" | "v" | "s" | "%r" | "%f" | "%rd");
            integer(own).is_none() && !is_register
        }
        other => bail!("{other:?} is no value of a term"),
    };
    ensure!(is_right, "{own} is taken for {:?}", term.value);
    Ok(())
}

fn spells(text: &str, Access { file, first, count, part, .. }: Access) -> bool {
    let Some(prefix) = file.prefix() else {
        let suffix = match (file, first, count) {
            (RegisterFile::M0 | RegisterFile::Scc, ..) | (_, 0, 2) => "",
            (_, 0, _) => "_lo",
            _ => "_hi",
        };
        let name =
            text.trim_start_matches("src_").trim_end_matches('z').replace("lds_direct", "m0");
        return name == file.name().to_lowercase() + suffix;
    };
    text == match (count, part) {
        (1, Part::Whole) => format!("{prefix}{first}"),
        (1, Part::Low) => format!("{prefix}{first}.l"),
        (1, Part::High) => format!("{prefix}{first}.h"),
        _ => format!("{prefix}[{first}:{}]", first + count - 1),
    }
}

fn integer(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let (digits, radix) = digits
        .strip_prefix("0x")
        .or(digits.strip_prefix("0X"))
        .map_or((digits, 10), |digits| (digits, 16));
    Some((sign * i128::from_str_radix(digits.trim_end_matches('U'), radix).ok()?) as i64)
}

fn float(text: &str) -> Option<f64> {
    match text.split_at_checked(2) {
        Some(("0f" | "0F", bits)) => {
            Some(f32::from_bits(u32::from_str_radix(bits, 16).ok()?).into())
        }
        Some(("0d" | "0D", bits)) => Some(f64::from_bits(u64::from_str_radix(bits, 16).ok()?)),
        _ => text.replace(['Q', 'S'], "").parse().ok(),
    }
}
