//! Pages as PDF.

use std::collections::BTreeSet;
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::writers::{ExtGraphicsState, Resources, Type1Font};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, Str};

use crate::{Anchor, Color, Item, Outline, Page, Point, Style, Text, win_ansi};

/// The longest side that Acrobat accepts, in units.
const LONGEST_SIDE: f64 = 14_400.0;

/// How far a control point lies along the tangent, in radii, when a cubic curve stands for a quarter of a circle.
const QUARTER_CIRCLE: f64 = 0.552_284_75;

/// The pages as one document.
///
/// A page over 14,400 points long keeps its size through a larger unit. A character that the standard fonts lack is
/// drawn as its code point, such as `<U+03B1>`.
pub fn pdf(pages: &[Page]) -> Vec<u8> {
    let mut document = Pdf::new();
    let mut next = Ref::new(1);
    let (catalog, tree) = (next.bump(), next.bump());
    let mut page_ids = Vec::new();
    for page in pages {
        let (page_id, content_id) = (next.bump(), next.bump());
        page_ids.push(page_id);
        let unit = (page.width.max(page.height) / LONGEST_SIDE).ceil().max(1.0);
        let (width, height) = ((page.width / unit) as f32, (page.height / unit) as f32);
        let mut painter = Painter {
            content: Content::new(),
            fonts: BTreeSet::new(),
            alphas: BTreeSet::new(),
            alpha: OPAQUE,
        };
        let scale = (1.0 / unit) as f32;
        painter.content.transform([scale, 0.0, 0.0, -scale, 0.0, height]);
        painter.items(&page.items);
        document
            .stream(content_id, &compressed(&painter.content.finish()))
            .filter(Filter::FlateDecode);

        let mut entry = document.page(page_id);
        entry.parent(tree).media_box(Rect::new(0.0, 0.0, width, height)).contents(content_id);
        if unit > 1.0 {
            entry.user_unit(unit as f32);
        }
        write_resources(entry.resources(), &painter.fonts, &painter.alphas);
    }
    document.catalog(catalog).pages(tree);
    document.pages(tree).count(page_ids.len() as i32).kids(page_ids);
    document.finish()
}

/// The characters on `page` that [`pdf`] draws as code points.
pub fn characters_missing_from_pdf(page: &Page) -> BTreeSet<char> {
    let mut missing = BTreeSet::new();
    let mut pending: Vec<&Item> = page.items.iter().collect();
    while let Some(item) = pending.pop() {
        match item {
            Item::Text(text) => missing.extend(
                text.content.chars().filter(|&character| win_ansi::code(character).is_none()),
            ),
            Item::Group { items, .. } => pending.extend(items),
            Item::Shape(..) => {}
        }
    }
    missing
}

fn compressed(content: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder
        .write_all(content)
        .and_then(|()| encoder.finish())
        .expect("writing to memory cannot fail")
}

fn write_resources(mut resources: Resources<'_>, fonts: &BTreeSet<&str>, alphas: &BTreeSet<Alpha>) {
    let mut entries = resources.fonts();
    for font in fonts {
        let name = Name(font.as_bytes());
        let mut entry = entries.insert(name).start::<Type1Font<'_>>();
        entry.base_font(name).encoding_predefined(Name(b"WinAnsiEncoding"));
    }
    entries.finish();
    let mut entries = resources.ext_g_states();
    for alpha in alphas {
        let name = alpha.name();
        let mut entry = entries.insert(Name(name.as_bytes())).start::<ExtGraphicsState<'_>>();
        entry.non_stroking_alpha(fraction(alpha.fill)).stroking_alpha(fraction(alpha.stroke));
    }
}

/// Opacity, which PDF keeps apart from colour, in a named resource.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Alpha {
    fill: u8,
    stroke: u8,
}

const OPAQUE: Alpha = Alpha { fill: u8::MAX, stroke: u8::MAX };

impl Alpha {
    fn name(self) -> String {
        format!("A{}-{}", self.fill, self.stroke)
    }
}

fn fraction(byte: u8) -> f32 {
    f32::from(byte) / 255.0
}

/// Writes a page's content, and notes the resources that it uses.
struct Painter {
    content: Content,
    fonts: BTreeSet<&'static str>,
    alphas: BTreeSet<Alpha>,
    alpha: Alpha,
}

impl Painter {
    fn items(&mut self, items: &[Item]) {
        for item in items {
            match item {
                Item::Shape(outline, style) => self.shape(outline, style),
                Item::Text(text) => self.text(text),
                Item::Group { items, .. } => self.items(items),
            }
        }
    }

    fn colors(&mut self, fill: Option<Color>, stroke: Option<Color>) {
        if let Some([red, green, blue]) = fill.map(|color| color.rgb.map(fraction)) {
            self.content.set_fill_rgb(red, green, blue);
        }
        if let Some([red, green, blue]) = stroke.map(|color| color.rgb.map(fraction)) {
            self.content.set_stroke_rgb(red, green, blue);
        }
        let [fill, stroke] = [fill, stroke].map(|color| color.map_or(u8::MAX, |color| color.alpha));
        let alpha = Alpha { fill, stroke };
        if alpha != self.alpha {
            self.content.set_parameters(Name(alpha.name().as_bytes()));
            self.alphas.insert(alpha);
            self.alpha = alpha;
        }
    }

    fn shape(&mut self, outline: &Outline, style: &Style) {
        self.colors(style.fill, style.stroke.map(|stroke| stroke.color));
        if let Some(stroke) = style.stroke {
            self.content.set_line_width(stroke.width as f32);
            self.content.set_dash_pattern(stroke.dash.pattern().into_iter().flatten(), 0.0);
        }
        self.outline(outline);
        match (style.fill, style.stroke) {
            (Some(_), Some(_)) => self.content.fill_nonzero_and_stroke(),
            (Some(_), None) => self.content.fill_nonzero(),
            (None, Some(_)) => self.content.stroke(),
            (None, None) => self.content.end_path(),
        };
    }

    fn outline(&mut self, outline: &Outline) {
        match *outline {
            Outline::Polygon(ref points) => {
                self.lines(points);
                self.content.close_path();
            }
            Outline::Polyline(ref points) => self.lines(points),
            Outline::Bezier(ref points) => self.curves(points),
            Outline::Ellipse { center, radius_x, radius_y } => {
                const K: f64 = QUARTER_CIRCLE;
                let xs = [1.0, 1.0, K, 0.0, -K, -1.0, -1.0, -1.0, -K, 0.0, K, 1.0];
                // A sine is the cosine of a quarter turn, or three points, before.
                let points: [Point; 13] = std::array::from_fn(|index| {
                    let (x, y) = (xs[index % 12], xs[(index + 9) % 12]);
                    Point::new(center.x + x * radius_x, center.y + y * radius_y)
                });
                self.curves(&points);
                self.content.close_path();
            }
            Outline::Rectangle { corner, width, height } => {
                self.content.rect(corner.x as f32, corner.y as f32, width as f32, height as f32);
            }
        }
    }

    fn lines(&mut self, points: &[Point]) {
        let Some((start, rest)) = points.split_first() else { return };
        self.content.move_to(start.x as f32, start.y as f32);
        for point in rest {
            self.content.line_to(point.x as f32, point.y as f32);
        }
    }

    fn curves(&mut self, points: &[Point]) {
        let Some((start, rest)) = points.split_first() else { return };
        self.content.move_to(start.x as f32, start.y as f32);
        for curve in rest.as_chunks::<3>().0 {
            let [(x1, y1), (x2, y2), (x3, y3)] =
                curve.map(|point| (point.x as f32, point.y as f32));
            self.content.cubic_to(x1, y1, x2, y2, x3, y3);
        }
    }

    fn text(&mut self, text: &Text) {
        let content = win_ansi::spelled_out(&text.content);
        let codes: Vec<u8> = content.chars().filter_map(win_ansi::code).collect();
        let before = match text.anchor {
            Anchor::Start => 0.0,
            Anchor::Middle => text.font.width(&content) / 2.0,
            Anchor::End => text.font.width(&content),
        };
        // The page is upside down to PDF, so the glyphs are turned back.
        let matrix = [1.0, 0.0, 0.0, -1.0, text.position.x - before, text.position.y];
        let font = text.font.postscript_name();
        self.fonts.insert(font);
        self.colors(Some(text.color), None);
        self.content.begin_text().set_font(Name(font.as_bytes()), text.font.size as f32);
        self.content.set_text_matrix(matrix.map(|value| value as f32)).show(Str(&codes)).end_text();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Font;

    #[test]
    fn a_long_page_gets_a_larger_unit() {
        let document = pdf(&[Page::new(300.0, 30_000.0), Page::new(100.0, 100.0)]);
        let text = String::from_utf8_lossy(&document);
        assert!(text.contains("/MediaBox [0 0 100 10000]") && text.contains("/Count 2"), "{text}");
        assert_eq!(text.matches("/UserUnit").count(), 1);
        assert!(text.contains("/UserUnit 3"), "{text}");
    }

    #[test]
    fn names_the_characters_that_the_fonts_lack() {
        let mut page = Page::new(10.0, 10.0);
        page.text(Text::new("é α €", Point::default(), Font::helvetica(9.0)));
        assert_eq!(characters_missing_from_pdf(&page), BTreeSet::from(['α']));
    }
}
