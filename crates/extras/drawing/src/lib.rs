//! Shapes and text as SVG and PDF.
//!
//! Lengths are in points. The origin is the page's top left corner, and y grows downwards. Text is set in the three
//! families that every PDF reader has, so no font is embedded and its width is known without one.
//!
//! ```
//! use isascope_drawing::{Anchor, Color, Font, Outline, Page, Point, Style, Text};
//!
//! let mut page = Page::new(120.0, 40.0);
//! let bar = Outline::Rectangle { corner: Point::new(10.0, 10.0), width: 100.0, height: 20.0 };
//! page.shape(bar, Style::filled(Color::rgb(0x00, 0x72, 0xb2)));
//! let label = Text::new("a < b", Point::new(60.0, 24.0), Font::helvetica(10.0));
//! page.text(label.anchored(Anchor::Middle).colored(Color::WHITE));
//!
//! assert!(isascope_drawing::svg(&page).contains(">a &lt; b</text>"));
//! assert!(isascope_drawing::pdf(&[page]).starts_with(b"%PDF-"));
//! ```

mod font;
mod page;
mod pdf;
mod svg;
mod win_ansi;

pub use font::{Family, Font};
pub use page::{Anchor, Color, Dash, Item, Outline, Page, Point, Stroke, Style, Text};
pub use pdf::{characters_missing_from_pdf, pdf};
pub use svg::svg;
