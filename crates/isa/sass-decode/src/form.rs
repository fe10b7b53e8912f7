//! One way to read an opcode: the words it covers, their text, and their register accesses.
//!
//! In a table, the forms of an opcode are written like this:
//!
//! ```text
//! opcode 0221
//! form
//!   fields a=P@12:3 b=R@16:8 c=R@24:8 d=R@32:8
//!   text <15 a=7?@$a ;@!$a ;;@!$a >FADD<80?;.FTZ><78:2?;.RM;.RP;.RZ><77?;.SAT> $b, <72:2?;-;|;-|>$c<73?;|><109 122?*3;.reuse>, <62:2?;|;-;-|>$d<62?;|><109 124?*3;.reuse>
//!   need <109 123:2?*3;#;*2;#*2>
//!   uses a r1, b w1, c r1, d r1
//!   ignores 110:6=63
//! ```
//!
//! | Line | Meaning |
//! |---|---|
//! | `opcode` | Bits 0 to 11 of the word, with bit 91 as bit 12, in hexadecimal |
//! | `form 81:3=7` | One way to read the opcode, with the bits that it fixes. `81:3` is three bits from bit 81 up |
//! | `fields` | The numbers in the word: `FORMAT@BITS`, then optionally `^` inverted bits, `*` a scale and `+` an addend. The formats are the register files `R`, `P`, `UR` and `UP`, `hex`, `signed`, `relative`, and the floats `f16`, `bf16`, `e6m9`, `f32`, `f64`, and `quiet-f16` and `quiet-f32`, whose NaNs all print as `QNAN`, as in `nvdisasm` 12 |
//! | `text` | The text. `$b` is a field, and `<...>` a lookup |
//! | `need` | A lookup that only says whether the form covers the word |
//! | `except` | Bit values that the form does not cover |
//! | `uses` | For each register field, `r` and `w` with the number of registers read and written, or `-`. Without this line the accesses are unknown |
//! | `reads PR d`, `writes PR d` | The predicates that the mask in field `d` picks; `*` if no field has the mask |
//! | `ignores`, `spaced` | The text ends in ` ;`, or in `;` if no scheduling bit asks for anything. These name the bits that do not count, or say that the space is always there |
//!
//! A lookup is `<TERMS?ENTRY;ENTRY;...>`. The terms are the digits of the index, least significant
//! first. A term is a run of bits, or the class of a field's stored value: `d=0,2|4,neg` is 1 for zero,
//! 2 for two or four, 3 for any other value with the top bit set, and otherwise 0. `*3` repeats an
//! entry, and `#` means that the form does not cover the word.

use std::sync::OnceLock;

use isascope_model::{Access, Direction, RegisterFile};

use crate::bits::{Halves, Pattern};
use crate::choice::{Choice, Term, field_index};
use crate::field::{Field, Format};
use crate::register::PlainRegister;
use crate::template::Template;
use crate::word::{IDLE_SCHEDULE, SCHEDULE_MASK};

/// The predicates of a file, not counting the constant one.
const PREDICATES: u16 = 7;

/// How many registers are read and written, counting from the one that a field names.
#[derive(Clone, Copy, Debug, Default)]
pub struct Widths {
    /// Those read.
    pub read: u16,
    /// Those written.
    pub written: u16,
}

/// A register operand.
#[derive(Debug)]
struct Use {
    /// The index of its field.
    field: usize,
    /// That field, if it is one of those that are quick to read.
    plain: Option<PlainRegister>,
    widths: Choice<Option<Widths>>,
}

type Uses = Vec<Use>;

/// The operand `PR` or `UPR`: the predicates that a mask picks.
#[derive(Clone, Copy, Debug)]
struct PredicateSet {
    file: RegisterFile,
    direction: Direction,
    /// The field that holds the mask; `None` if it is known only at run time.
    mask: Option<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Form {
    pub exceptions: Vec<Pattern>,
    conditions: Vec<Choice<bool>>,
    pub fields: Vec<Field>,
    /// The relative field, if there is one.
    target: Option<usize>,
    text: Vec<Choice<&'static str>>,
    /// `None` when nothing is known about the form's accesses.
    uses_line: Option<&'static str>,
    uses: OnceLock<Option<Uses>>,
    predicate_set: Option<PredicateSet>,
    /// The scheduling bits that the vendor's printer looks at; `None` if it always adds a space.
    spacing_mask: Option<u128>,
}

impl Form {
    /// The bits that a form fixes. `source` is what follows the word `form`.
    pub fn fixed_bits(source: &str) -> Option<Pattern> {
        Pattern::parse(source.lines().next()?)
    }

    /// Parses the rest of a form, but for its `uses` line, which a listing does not need.
    pub fn parse(source: &'static str) -> Option<Form> {
        let lines = source.lines().skip(1);
        let mut form = Form { spacing_mask: Some(SCHEDULE_MASK), ..Form::default() };
        for line in lines.filter(|line| !line.is_empty()) {
            let line = line.trim_start();
            let (keyword, rest) = line.split_once(' ').unwrap_or((line, ""));
            match keyword {
                "fields" => form.parse_fields(rest)?,
                "text" => form.parse_text(rest)?,
                "need" => form.parse_condition(bracketed(rest))?,
                "except" => form.exceptions.push(Pattern::parse(rest)?),
                "uses" => form.uses_line = Some(rest),
                "reads" => form.parse_predicate_set(rest, Direction::Read)?,
                "writes" => form.parse_predicate_set(rest, Direction::Write)?,
                "ignores" => form.spacing_mask = Some(SCHEDULE_MASK & !Pattern::parse(rest)?.mask),
                "spaced" => form.spacing_mask = None,
                _ => return None,
            }
        }
        Some(form)
    }

    fn parse_fields(&mut self, list: &str) -> Option<()> {
        for item in list.split_ascii_whitespace() {
            let (name, field) = item.split_once('=')?;
            (field_index(name)? == self.fields.len()).then_some(())?;
            self.fields.push(Field::parse(field)?);
        }
        self.target = self.fields.iter().position(|field| field.format == Format::Relative);
        Some(())
    }

    fn parse_text(&mut self, line: &'static str) -> Option<()> {
        let is_field = |name: &str| field_index(name).is_some_and(|at| at < self.fields.len());
        line.split('$').skip(1).all(|rest| rest.get(..1).is_some_and(is_field)).then_some(())?;
        for part in line.split(['<', '>']).filter(|part| !part.is_empty()) {
            if part.contains('#') {
                self.parse_condition(part)?;
            }
            self.text.push(Choice::parse(part, &self.fields, |entry| Some(entry.unwrap_or("")))?);
        }
        Some(())
    }

    fn parse_condition(&mut self, choice: &'static str) -> Option<()> {
        let condition = Choice::parse(choice, &self.fields, |entry| Some(entry.is_some()))?;
        self.conditions.push(condition);
        Some(())
    }

    fn parse_uses(&self, list: &'static str) -> Option<Uses> {
        let mut uses = Vec::new();
        for item in list.split(", ").filter(|item| !item.is_empty()) {
            let (name, choice) = item.split_once(' ')?;
            let field = field_index(name).filter(|&field| field < self.fields.len())?;
            let widths =
                |entry: Option<&str>| entry.map_or(Some(None), |e| parse_widths(e).map(Some));
            let widths = Choice::parse(bracketed(choice), &self.fields, widths)?;
            uses.push(Use { field, plain: self.fields[field].as_plain_register(), widths });
        }
        Some(uses)
    }

    /// Whether the part that `parse` leaves for later parses too.
    pub fn is_well_formed(&self) -> bool {
        self.uses_line.is_none_or(|line| self.parse_uses(line).is_some())
    }

    fn parse_predicate_set(&mut self, text: &str, direction: Direction) -> Option<()> {
        let (name, mask) = text.split_once(' ')?;
        let file = if name == "UPR" { RegisterFile::UP } else { RegisterFile::P };
        let mask = field_index(mask).filter(|&field| field < self.fields.len());
        self.predicate_set = Some(PredicateSet { file, direction, mask });
        Some(())
    }

    /// Whether the form covers a word that has its fixed bits.
    pub fn covers(&self, word: u128) -> bool {
        self.conditions.iter().all(|condition| *condition.pick(word))
            && !self.exceptions.iter().any(|pattern| pattern.matches(word))
    }

    /// The word's text, with its fields still to be filled in.
    pub fn template(&self, word: u128) -> Template {
        let text: String = self.text.iter().map(|choice| *choice.pick(word)).collect();
        Template::new(&text, &self.fields)
    }

    /// All that `covers` and `template` look at, other than the exceptions.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        let conditions = self.conditions.iter().flat_map(Choice::terms);
        conditions.chain(self.text.iter().flat_map(Choice::terms))
    }

    #[inline]
    pub fn is_spaced(&self, word: u128) -> bool {
        self.spacing_mask.is_none_or(|mask| (word ^ IDLE_SCHEDULE) & mask != 0)
    }

    #[inline]
    pub fn target(&self, word: u128, offset: u64) -> Option<i64> {
        Some(self.fields[self.target?].value(word, offset))
    }

    fn uses(&self) -> Option<&Uses> {
        self.uses.get_or_init(|| self.parse_uses(self.uses_line?)).as_ref()
    }

    /// Those of the field at an index, if they are known.
    pub fn widths(&self, field: usize, word: u128) -> Option<Widths> {
        *self.uses()?.iter().find(|it| it.field == field)?.widths.pick(word)
    }

    pub fn predicate_set_direction(&self) -> Option<Direction> {
        self.predicate_set.map(|set| set.direction)
    }

    pub fn accesses(&self, word: u128, out: &mut Vec<Access>) -> Option<()> {
        let halves = Halves::new(word);
        for Use { field, plain, widths } in self.uses()? {
            let named = match plain {
                Some(plain) => plain.register(&halves),
                None => self.fields[*field].register(word),
            };
            let Some((file, first)) = named else { continue };
            let Widths { read, written } = (*widths.pick(word))?;
            for (count, direction) in [(read, Direction::Read), (written, Direction::Write)] {
                if count > 0 {
                    out.push(Access::new(file, first.into(), count.into(), direction));
                }
            }
        }
        if let Some(PredicateSet { file, direction, mask }) = self.predicate_set {
            let picked = mask.map_or(-1, |field| self.fields[field].value(word, 0));
            for first in (0..u32::from(PREDICATES)).filter(|number| picked >> number & 1 == 1) {
                // Under an unknown mask, any predicate may keep its value.
                if mask.is_none() && direction == Direction::Write {
                    out.push(Access::new(file, first, 1, Direction::Read));
                }
                out.push(Access::new(file, first, 1, direction));
            }
        }
        Some(())
    }
}

fn bracketed(text: &str) -> &str {
    text.trim_start_matches('<').trim_end_matches('>')
}

/// Parses `r2`, `w4`, `r1w1`, or `-` for neither.
fn parse_widths(text: &str) -> Option<Widths> {
    let (read, written) = text.split_once('w').unwrap_or((text, "0"));
    let read = match read {
        "" | "-" => 0,
        _ => read.strip_prefix('r')?.parse().ok()?,
    };
    Some(Widths { read, written: written.parse().ok()? })
}
