//! Typed operands: the values from the text's pieces, the registers from the function's effects.

use isascope_model::operand::{
    Axis, Operand, OperandKind, Site, Special, Syntax, Usage, Value, Word, merge,
};
use isascope_model::{Access, Direction, Effects, Modifier, Piece};

use crate::cursor::integer;
use crate::lexer::lex;
use crate::opcodes::modifier;

/// The starts of the other names in the manual's chapter "Special Registers".
const SPECIAL: &str = "%warpid %nwarpid %smid %nsmid %gridid %lanemask_ %clock %pm %envreg %globaltimer \
    %cluster %ncluster %is_explicit_cluster %reserved_smem_ %total_smem_size %aggr_smem_size \
    %dynamic_smem_size %current_graph_exec WARP_SZ";

/// A split number is looked for only among so many words, which bounds the work.
const MAX_SPLIT_WORDS: usize = 64;

/// Which names in a function's instructions are registers. Only their declarations tell that.
#[derive(Debug)]
pub(crate) struct Ptx {
    /// For each access, the [position](crate::operands::Name::position) of its name.
    positions: Vec<u32>,
    /// For each instruction, where its accesses start among those.
    starts: Vec<u32>,
}

impl Ptx {
    pub(crate) fn new(positions: Vec<u32>, effects: &Effects) -> Self {
        let mut end = 0;
        let starts = effects.iter().map(|it| {
            end += it.accesses.len();
            (end - it.accesses.len()) as u32
        });
        Self { positions, starts: starts.collect() }
    }

    /// An instruction's accesses, each with the position of its name.
    fn named<'a>(&'a self, site: Site<'a>) -> impl Iterator<Item = (u32, Access)> + 'a {
        let positions = &self.positions[self.starts[site.index] as usize..];
        positions.iter().copied().zip(site.accesses.iter().copied())
    }
}

impl Syntax for Ptx {
    fn words(&self, site @ Site { text, .. }: Site<'_>, words: &mut Vec<Word>) {
        let (mut named, mut position, mut start) = (self.named(site).peekable(), 0, 0);
        lex(text, &mut |piece, word| {
            let span = start..start + word.len();
            let value = match (piece, word) {
                (Piece::Opcode | Piece::Punctuation, _) => Value::None,
                (Piece::Modifier, _) => Value::Suffix(modifier(&word[1..])),
                (Piece::Number, _) => number(word),
                (_, "_") => Value::Zero,
                // Alone, it is the remainder of a division.
                (_, "%") => Value::Prefix(Modifier::Computed),
                _ => {
                    position += u32::from(piece != Piece::Guard);
                    match std::iter::from_fn(|| named.next_if(|it| it.0 == position)).last() {
                        Some((_, it)) => {
                            Value::Register(Access { direction: Direction::Read, ..it })
                        }
                        None if piece == Piece::Guard => Value::OtherRegister,
                        None => name(word, &text[span.end..]),
                    }
                }
            };
            start = span.end;
            words.push(Word { piece, span, value });
        });
        // The lexer parts `1e-5` at the sign.
        while let Some([head, _, exponent]) = (words.iter().take(MAX_SPLIT_WORDS))
            .position(|it| it.value == Value::Keyword(Modifier::Other))
            .and_then(|at| words.get(at..at + 3))
            && let Ok(number) = text[head.span.start..exponent.span.end].parse()
        {
            let span = head.span.start..exponent.span.end;
            merge(words, span, Piece::Number, Value::Float(number));
        }
    }

    fn bind(&self, site: Site<'_>, operands: &mut [Operand]) {
        let mut named = self.named(site).skip_while(|it| it.0 == 0).peekable();
        for term in operands.iter_mut().flat_map(Operand::terms_mut) {
            if term.value == Value::Zero {
                term.usage = Some(Usage::WRITE);
            } else if let (Value::Register(_), Some(&(position, _))) = (term.value, named.peek()) {
                let mut next =
                    |direction| named.next_if(|it| (it.0, it.1.direction) == (position, direction));
                let (read, written) = (next(Direction::Read), next(Direction::Write));
                term.bind(read.map(|it| it.1), written.map(|it| it.1));
            }
        }
        match (site.operation.name.as_str(), operands) {
            ("call", [results, ..]) if results.kind() == OperandKind::List => {
                results.usage = Some(Usage::WRITE)
            }
            ("cp.async" | "cp.async.bulk", [destination, source, ..]) => {
                (destination.usage, source.usage) = (Some(Usage::WRITE), Some(Usage::READ));
            }
            _ => {}
        }
    }
}

fn number(word: &str) -> Value {
    let bits = || u64::from_str_radix(&word[2..], 16).ok();
    let value = match word.as_bytes() {
        [b'0', b'f' | b'F', ..] => bits().map(|it| Value::Float(f32::from_bits(it as u32).into())),
        [b'0', b'd' | b'D', ..] => bits().map(|it| Value::Float(f64::from_bits(it))),
        digits => integer(digits).map(|it| Value::Integer(it as i64)),
    };
    value.or_else(|| word.parse().ok().map(Value::Float)).unwrap_or(Value::Keyword(Modifier::Other))
}

/// A name that no declaration of a register covers. `rest` is the text after it.
fn name(word: &str, rest: &str) -> Value {
    let axis = match rest.as_bytes() {
        [b'.', b'x', ..] => Some(Axis::X),
        [b'.', b'y', ..] => Some(Axis::Y),
        [b'.', b'z', ..] => Some(Axis::Z),
        _ => None,
    };
    let along = |special: fn(Axis) -> Special| axis.map_or(Special::Other, special);
    Value::Special(match word {
        "%tid" => along(Special::ThreadId),
        "%ctaid" => along(Special::BlockId),
        "%ntid" => along(Special::BlockSize),
        "%nctaid" => along(Special::GridSize),
        "%laneid" => Special::LaneId,
        _ if !word.starts_with(['%', 'W']) => return Value::Symbol,
        _ if SPECIAL.split(' ').any(|start| word.starts_with(start)) => Special::Other,
        _ if word.starts_with('%') => return Value::OtherRegister,
        _ => return Value::Symbol,
    })
}

#[cfg(test)]
mod tests {
    use isascope_model::Code;

    use super::*;
    use crate::Module;
    use crate::testing::described;

    fn code(body: &str) -> Code {
        let text = format!(
            ".entry k(.param .u64 p) {{ .reg .pred %p<3>; .reg .b32 %r<9>, t; .reg .b64 %rd<4>; {body}; L: ret; }}"
        );
        let (text, module) = (text.as_bytes(), Module::open(text.as_bytes()).unwrap());
        module.code(text, 0, module.listing(text, 0).unwrap()).unwrap()
    }

    /// After the syntax of each instruction in the manual. A width counts 32 bits.
    #[test]
    fn declarations_and_opcodes_tell_direction_and_width() {
        for (text, wanted) in [
            (
                "mad.wide.u32 %rd1, %r1, 4, %rd1",
                "register:w %rd1>2, register:r %r1<1, immediate:r, register:r %rd1<2",
            ),
            ("@!%p1 ld.global.v2.b32 {%r1, _}, [ %rd2 + 8 ]", "list:w %r1>1, memory:r %rd2<2"),
            ("st.shared.b32 [tile+4], t", "memory:w, register:r t<1"),
            (
                "atom.global.add.u32 %r1, [%rd1], 1",
                "register:w %r1>1, memory:rw %rd1<2, immediate:r",
            ),
            (
                "setp.lt.u32 %p1|%p2, %r1, %r1",
                "list:w %p1>1 %p2>1, register:r %r1<1, register:r %r1<1",
            ),
            ("add.cc.u32 %r1, %r1, %tid.x", "register:w %r1>1, register:r %r1<1, special:r"),
            (
                "cp.async.ca.shared.global [%r1], [%rd1], 16",
                "memory:w %r1<1, memory:r %rd1<2, immediate:r",
            ),
            ("call (retval0), f, (param0, %r2)", "list:w, symbol:r, list:r %r2<1"),
            ("@%p1 bra L", "label:r"),
            ("future.b32 %r1, %r2", "register:?, register:?"),
        ] {
            assert_eq!(described(&code(text), 0), wanted, "{text}");
        }
    }

    #[test]
    fn values_are_typed() {
        for (text, wanted) in [
            ("0f3FC00000", Value::Float(1.5)),
            ("0dC000000000000000", Value::Float(-2.0)),
            ("-2.5e-1", Value::Float(-0.25)),
            ("017", Value::Integer(15)),
            ("-0x10", Value::Integer(-16)),
            ("%ntid.z", Value::Special(Special::BlockSize(Axis::Z))),
            ("%clock64", Value::Special(Special::Other)),
            ("table", Value::Symbol),
        ] {
            let operands = code(&format!("mov.b32 %r1, {text}")).operands().read(0);
            assert_eq!((operands.len(), operands[1].value()), (2, wanted), "{text}");
        }
        for (text, wanted) in
            [("[%rd1+-8]", Some(-8)), ("[%rd1-8]", Some(-8)), ("[p]", Some(0)), ("[p+2*4]", None)]
        {
            assert_eq!(
                code(&format!("ld.b32 %r1, {text}")).operands().of(0)[1].displacement(),
                wanted,
                "{text}"
            );
        }
    }

    #[test]
    fn a_guard_is_a_read_of_its_predicate() {
        let code = code("@!%p2 setp.eq.u32 %p2, %r1, 0");
        let guard = code.operands().guard(0.into()).unwrap();
        assert_eq!(
            (guard.terms()[0].span(), guard.terms()[0].read),
            (2..5, code.effects.at(0).reads().next())
        );
        let in_flow = code.flow.guard_at(0).map(|it| (it.register.number, it.is_negated));
        assert_eq!(in_flow, guard.register().map(|it| (it.first, true)));
        assert_eq!(described(&code, 0), "register:w %p2>1, register:r %r1<1, immediate:r");
    }
}
