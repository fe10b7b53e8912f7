//! Colour, and text that is safe to send to a terminal.

use isascope_model::Piece;
use isascope_results::words::printable;

/// The role of a run of text. Only the terminal's own palette is used, to suit any theme.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// Ordinary text.
    Plain,
    /// Names of kernels, opcodes and headings.
    Strong,
    /// What matters least.
    Faint,
    /// Registers.
    Register,
    /// Guards and predicates.
    Condition,
    /// Literals.
    Number,
    /// Labels.
    Label,
    /// Notes and other names.
    Remark,
    /// Spills, unknown instructions and errors.
    Alarm,
    /// What a change took away, or made worse.
    Removed,
}

impl Tone {
    fn escape(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Strong => "\x1b[1m",
            Self::Faint => "\x1b[2m",
            Self::Register => "\x1b[36m",
            Self::Condition => "\x1b[35m",
            Self::Number => "\x1b[34m",
            Self::Label => "\x1b[33m",
            Self::Remark => "\x1b[32m",
            Self::Removed => "\x1b[31m",
            Self::Alarm => "\x1b[1;31m",
        }
    }
}

impl From<Piece> for Tone {
    fn from(piece: Piece) -> Self {
        match piece {
            Piece::Opcode => Self::Strong,
            Piece::Guard | Piece::Predicate => Self::Condition,
            Piece::Register => Self::Register,
            Piece::Number => Self::Number,
            _ => Self::Plain,
        }
    }
}

/// How to lay text out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    /// Whether to use colour.
    pub paint: Paint,
    /// The terminal's width. Without one, names are written in full.
    pub width: Option<usize>,
}

impl Layout {
    pub(crate) fn on(self, out: &mut Vec<u8>) -> Screen<'_> {
        Screen { out, paint: self.paint, width: self.width }
    }
}

/// A buffer that takes text for people, with its [`Layout`].
pub(crate) struct Screen<'out> {
    pub(crate) out: &'out mut Vec<u8>,
    pub(crate) paint: Paint,
    pub(crate) width: Option<usize>,
}

impl Screen<'_> {
    pub(crate) fn line(&mut self, tone: Tone, text: &str) {
        self.paint.line(self.out, tone, text);
    }

    /// A line in several tones.
    pub(crate) fn parts(&mut self, parts: &[(Tone, &str)]) {
        parts.iter().for_each(|(tone, text)| self.paint.text(self.out, *tone, text));
        self.out.push(b'\n');
    }

    /// A lead and a sentence, which on a terminal is wrapped to start under itself.
    pub(crate) fn wrapped(&mut self, lead_tone: Tone, lead: &str, tone: Tone, text: &str) {
        let (room, indent) = (self.room(lead.len(), 20), " ".repeat(lead.len()));
        let (mut lead, mut rest) = (lead, text);
        while rest.len() > room {
            let spaces = rest.match_indices(' ').map(|it| it.0);
            let last = spaces.clone().take_while(|&at| at <= room).last();
            let Some(end) = last.or_else(|| spaces.clone().next()) else { break };
            self.parts(&[(lead_tone, lead), (tone, &rest[..end])]);
            (lead, rest) = (&indent, &rest[end + 1..]);
        }
        self.parts(&[(lead_tone, lead), (tone, rest)]);
    }

    pub(crate) fn blank(&mut self) {
        self.out.push(b'\n');
    }

    /// The columns that are left of a line, or `least` however narrow the terminal is.
    pub(crate) fn room(&self, used: usize, least: usize) -> usize {
        self.width.map_or(usize::MAX, |width| width.saturating_sub(used).max(least))
    }
}

/// Whether to use colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Paint {
    /// False for plain text.
    pub colour: bool,
}

impl Paint {
    /// Appends text from any source.
    pub fn text(self, out: &mut Vec<u8>, tone: Tone, text: &str) {
        self.trusted(out, tone, printable(text).as_bytes());
    }

    /// [`Self::text`] and the end of a line.
    pub fn line(self, out: &mut Vec<u8>, tone: Tone, text: &str) {
        self.text(out, tone, text);
        out.push(b'\n');
    }

    /// Appends text that is known to be printable.
    #[inline]
    pub(crate) fn trusted(self, out: &mut Vec<u8>, tone: Tone, text: &[u8]) {
        match self.colour && tone != Tone::Plain && !text.is_empty() {
            true => Self::coloured(out, tone, text),
            false => out.extend_from_slice(text),
        }
    }

    fn coloured(out: &mut Vec<u8>, tone: Tone, text: &[u8]) {
        out.extend_from_slice(tone.escape().as_bytes());
        out.extend_from_slice(text);
        out.extend_from_slice(b"\x1b[0m");
    }
}

#[inline]
pub(crate) fn pad(out: &mut Vec<u8>, spaces: usize) {
    let end = out.len() + spaces;
    // A copy of fixed length needs no call, and is mostly more than enough.
    out.extend_from_slice(&[b' '; 16]);
    out.resize(end, b' ');
}
