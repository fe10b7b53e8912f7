//! The standard fonts and their widths.

/// A family that every PDF reader has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Sans serif.
    Helvetica,
    /// Serif.
    Times,
    /// Fixed width.
    Courier,
}

/// A face and a size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Font {
    /// The family.
    pub family: Family,
    /// Whether it is bold.
    pub bold: bool,
    /// Whether it is slanted.
    pub italic: bool,
    /// The size in points.
    pub size: f64,
}

impl Font {
    /// The regular face of a family.
    pub const fn new(family: Family, size: f64) -> Self {
        Self { family, bold: false, italic: false, size }
    }

    /// Regular Helvetica.
    pub const fn helvetica(size: f64) -> Self {
        Self::new(Family::Helvetica, size)
    }

    /// The same in bold.
    pub const fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    /// The width of `text` in points. Exact for ASCII; any other character counts as an `n`.
    pub fn width(&self, text: &str) -> f64 {
        let widths = match (self.family, self.bold, self.italic) {
            (Family::Courier, ..) => &COURIER,
            (Family::Helvetica, false, _) => &HELVETICA,
            (Family::Helvetica, true, _) => &HELVETICA_BOLD,
            (Family::Times, false, false) => &TIMES,
            (Family::Times, true, false) => &TIMES_BOLD,
            (Family::Times, false, true) => &TIMES_ITALIC,
            (Family::Times, true, true) => &TIMES_BOLD_ITALIC,
        };
        let thousandths = text.chars().map(|character| {
            let measured = match character {
                ' '..='~' => character,
                _ if character.is_control() => ' ',
                _ => 'n',
            };
            f64::from(widths[measured as usize - ' ' as usize])
        });
        thousandths.sum::<f64>() * self.size / 1000.0
    }

    /// The face's name in PDF.
    pub fn postscript_name(&self) -> &'static str {
        let faces = match self.family {
            Family::Helvetica => {
                ["Helvetica", "Helvetica-Bold", "Helvetica-Oblique", "Helvetica-BoldOblique"]
            }
            Family::Times => ["Times-Roman", "Times-Bold", "Times-Italic", "Times-BoldItalic"],
            Family::Courier => {
                ["Courier", "Courier-Bold", "Courier-Oblique", "Courier-BoldOblique"]
            }
        };
        faces[usize::from(self.bold) + 2 * usize::from(self.italic)]
    }
}

/// The advance of each character from space to `~`, in thousandths of the font's size.
type Widths = [u16; 95];

const COURIER: Widths = [600; 95];
const HELVETICA: Widths = [
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
];
const HELVETICA_BOLD: Widths = [
    278, 333, 474, 556, 556, 889, 722, 238, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 333, 333, 584, 584, 584, 611, 975, 722, 722, 722, 722, 667,
    611, 778, 722, 278, 556, 722, 611, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
    667, 611, 333, 278, 333, 584, 556, 333, 556, 611, 556, 611, 556, 333, 611, 611, 278, 278, 556,
    278, 889, 611, 611, 611, 611, 389, 556, 333, 611, 556, 778, 556, 556, 500, 389, 280, 389, 584,
];
const TIMES: Widths = [
    250, 333, 408, 500, 500, 833, 778, 180, 333, 333, 500, 564, 250, 333, 250, 278, 500, 500, 500,
    500, 500, 500, 500, 500, 500, 500, 278, 278, 564, 564, 564, 444, 921, 722, 667, 667, 722, 611,
    556, 722, 722, 333, 389, 722, 611, 889, 722, 722, 556, 722, 667, 556, 611, 722, 722, 944, 722,
    722, 611, 333, 278, 333, 469, 500, 333, 444, 500, 444, 500, 444, 333, 500, 500, 278, 278, 500,
    278, 778, 500, 500, 500, 500, 333, 389, 278, 500, 500, 722, 500, 500, 444, 480, 200, 480, 541,
];
const TIMES_BOLD: Widths = [
    250, 333, 555, 500, 500, 1000, 833, 278, 333, 333, 500, 570, 250, 333, 250, 278, 500, 500, 500,
    500, 500, 500, 500, 500, 500, 500, 333, 333, 570, 570, 570, 500, 930, 722, 667, 722, 722, 667,
    611, 778, 778, 389, 500, 778, 667, 944, 722, 778, 611, 778, 722, 556, 667, 722, 722, 1000, 722,
    722, 667, 333, 278, 333, 581, 500, 333, 500, 556, 444, 556, 444, 333, 500, 556, 278, 333, 556,
    278, 833, 556, 500, 556, 556, 444, 389, 333, 556, 500, 722, 500, 500, 444, 394, 220, 394, 520,
];
const TIMES_ITALIC: Widths = [
    250, 333, 420, 500, 500, 833, 778, 214, 333, 333, 500, 675, 250, 333, 250, 278, 500, 500, 500,
    500, 500, 500, 500, 500, 500, 500, 333, 333, 675, 675, 675, 500, 920, 611, 611, 667, 722, 611,
    611, 722, 722, 333, 444, 667, 556, 833, 667, 722, 611, 722, 611, 500, 556, 722, 611, 833, 611,
    556, 556, 389, 278, 389, 422, 500, 333, 500, 500, 444, 500, 444, 278, 500, 500, 278, 278, 444,
    278, 722, 500, 500, 500, 500, 389, 389, 278, 500, 444, 667, 444, 444, 389, 400, 275, 400, 541,
];
const TIMES_BOLD_ITALIC: Widths = [
    250, 389, 555, 500, 500, 833, 778, 278, 333, 333, 500, 570, 250, 333, 250, 278, 500, 500, 500,
    500, 500, 500, 500, 500, 500, 500, 333, 333, 570, 570, 570, 500, 832, 667, 667, 667, 722, 667,
    667, 722, 778, 389, 500, 667, 611, 889, 722, 722, 611, 722, 667, 556, 611, 722, 667, 889, 667,
    611, 611, 333, 278, 333, 570, 500, 333, 500, 500, 444, 500, 444, 333, 500, 556, 278, 278, 500,
    278, 778, 556, 500, 500, 500, 389, 389, 278, 556, 444, 667, 500, 444, 389, 348, 220, 348, 570,
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widths_are_those_of_the_standard_fonts() {
        // Helvetica's H is 722 and its i is 222. Every Courier glyph is 600.
        assert_eq!(Font::helvetica(1000.0).width("Hi"), 944.0);
        assert_eq!(Font::new(Family::Courier, 10.0).width("é i"), 18.0);
    }
}
