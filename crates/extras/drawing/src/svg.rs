//! A page as SVG. Nothing in a page can become markup, a link or a script.

use std::fmt::{self, Display, Formatter, Write};

use crate::{Anchor, Color, Family, Item, Outline, Page, Point, Style, Text};

/// The page as one `<svg>` element, which serves both as a file and inside HTML.
pub fn svg(page: &Page) -> String {
    fmt::from_fn(|out| write_page(out, page)).to_string()
}

fn write_page(out: &mut Formatter<'_>, page: &Page) -> fmt::Result {
    let (width, height) = (rounded(page.width), rounded(page.height));
    out.write_str(r#"<svg xmlns="http://www.w3.org/2000/svg""#)?;
    writeln!(out, r#" width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}">"#)?;
    writeln!(out, r##"<rect width="{width}" height="{height}" fill="#ffffff"/>"##)?;
    write_items(out, &page.items)?;
    out.write_str("</svg>\n")
}

fn write_items(out: &mut Formatter<'_>, items: &[Item]) -> fmt::Result {
    items.iter().try_for_each(|item| match item {
        Item::Shape(outline, style) => {
            write_outline(out, outline)?;
            write_style(out, style)?;
            out.write_str("/>\n")
        }
        Item::Text(text) => write_text(out, text),
        Item::Group { title, items } => {
            writeln!(out, "<g><title>{}</title>", escaped(title))?;
            write_items(out, items)?;
            out.write_str("</g>\n")
        }
    })
}

fn write_outline(out: &mut Formatter<'_>, outline: &Outline) -> fmt::Result {
    match outline {
        Outline::Polygon(points) => write!(out, r#"<polygon points="{}""#, listed(points)),
        Outline::Polyline(points) => write!(out, r#"<polyline points="{}""#, listed(points)),
        Outline::Bezier(points) => match points.split_at_checked(1) {
            Some((start, curves)) => {
                write!(out, r#"<path d="M{}C{}""#, listed(start), listed(curves))
            }
            None => out.write_str("<path"),
        },
        Outline::Ellipse { center, radius_x, radius_y } => {
            let [x, y, radius_x, radius_y] =
                [center.x, center.y, *radius_x, *radius_y].map(rounded);
            write!(out, r#"<ellipse cx="{x}" cy="{y}" rx="{radius_x}" ry="{radius_y}""#)
        }
        Outline::Rectangle { corner, width, height } => {
            let [x, y, width, height] = [corner.x, corner.y, *width, *height].map(rounded);
            write!(out, r#"<rect x="{x}" y="{y}" width="{width}" height="{height}""#)
        }
    }
}

fn write_style(out: &mut Formatter<'_>, style: &Style) -> fmt::Result {
    match style.fill {
        Some(color) => write_color(out, "fill", color)?,
        None => out.write_str(r#" fill="none""#)?,
    }
    let Some(stroke) = style.stroke else { return Ok(()) };
    write_color(out, "stroke", stroke.color)?;
    if stroke.width != 1.0 {
        write!(out, r#" stroke-width="{}""#, rounded(stroke.width))?;
    }
    if let Some([dash, gap]) = stroke.dash.pattern() {
        write!(out, r#" stroke-dasharray="{dash},{gap}""#)?;
    }
    Ok(())
}

fn write_color(out: &mut Formatter<'_>, attribute: &str, color: Color) -> fmt::Result {
    let [red, green, blue] = color.rgb;
    write!(out, r##" {attribute}="#{red:02x}{green:02x}{blue:02x}""##)?;
    if color.alpha != u8::MAX {
        write!(out, r#" {attribute}-opacity="{}""#, rounded(f64::from(color.alpha) / 255.0))?;
    }
    Ok(())
}

fn write_text(out: &mut Formatter<'_>, text: &Text) -> fmt::Result {
    let [x, y, size] = [text.position.x, text.position.y, text.font.size].map(rounded);
    // The names in a list have the same widths, so text fits its box on every system.
    let family = match text.font.family {
        Family::Helvetica => "Helvetica,Arial,Liberation Sans,sans-serif",
        Family::Times => "Times,Times New Roman,Liberation Serif,serif",
        Family::Courier => "Courier,Courier New,Liberation Mono,monospace",
    };
    write!(out, r#"<text x="{x}" y="{y}" font-family="{family}" font-size="{size}""#)?;
    let content = &text.content;
    let has_loose_spaces =
        content.starts_with(' ') || content.ends_with(' ') || content.contains("  ");
    let attributes = [
        (text.anchor == Anchor::Middle, r#" text-anchor="middle""#),
        (text.anchor == Anchor::End, r#" text-anchor="end""#),
        (text.font.bold, r#" font-weight="bold""#),
        (text.font.italic, r#" font-style="italic""#),
        (has_loose_spaces, r#" xml:space="preserve""#),
    ];
    for (_, attribute) in attributes.iter().filter(|(applies, _)| *applies) {
        out.write_str(attribute)?;
    }
    if text.color != Color::BLACK {
        write_color(out, "fill", text.color)?;
    }
    writeln!(out, ">{}</text>", escaped(content))
}

/// The number to two decimals at most. Whole numbers are far quicker to write than floats.
fn rounded(number: f64) -> impl Display {
    let hundredths = (number * 100.0).round() as i64;
    let (whole, fraction) = (hundredths.unsigned_abs() / 100, hundredths.unsigned_abs() % 100);
    fmt::from_fn(move |out| {
        if hundredths < 0 {
            out.write_char('-')?;
        }
        whole.fmt(out)?;
        let digits = [b'.', b'0' + (fraction / 10) as u8, b'0' + (fraction % 10) as u8];
        let length = if fraction == 0 { 0 } else { 2 + usize::from(fraction % 10 != 0) };
        digits[..length].iter().try_for_each(|&digit| out.write_char(digit.into()))
    })
}

fn listed(points: &[Point]) -> impl Display {
    fmt::from_fn(move |out| {
        points.iter().enumerate().try_for_each(|(index, point)| {
            let space = if index == 0 { "" } else { " " };
            write!(out, "{space}{},{}", rounded(point.x), rounded(point.y))
        })
    })
}

fn escaped(text: &str) -> impl Display {
    fmt::from_fn(move |out| {
        text.chars().try_for_each(|character| match character {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            // XML has no way to write these.
            '\u{fffe}' | '\u{ffff}' => out.write_char(char::REPLACEMENT_CHARACTER),
            _ if character.is_control() => out.write_char(' '),
            _ => out.write_char(character),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Font;

    #[test]
    fn numbers_have_two_decimals_at_most() {
        let written =
            [-0.001, -0.05, 2.5, 99.999, 12.345_6].map(|number| rounded(number).to_string());
        assert_eq!(written, ["0", "-0.05", "2.5", "100", "12.35"]);
    }

    #[test]
    fn text_and_titles_stay_text() {
        let text = Text::new("</text><script>\u{1b}&", Point::default(), Font::helvetica(9.0));
        let mut page = Page::new(10.0, 10.0);
        page.items.push(Item::Group { title: "<a>".into(), items: vec![Item::Text(text)] });
        let svg = svg(&page);
        assert!(svg.contains("<title>&lt;a&gt;</title>"), "{svg}");
        assert!(svg.contains(">&lt;/text&gt;&lt;script&gt; &amp;</text>"), "{svg}");
    }
}
