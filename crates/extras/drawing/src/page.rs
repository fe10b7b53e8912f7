//! What a picture is made of.

use crate::Font;

/// A place on a page.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// Points from the left edge.
    pub x: f64,
    /// Points from the top edge.
    pub y: f64,
}

impl Point {
    /// The place `x` from the left and `y` from the top.
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }
}

/// An sRGB colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color {
    /// Red, green and blue.
    pub rgb: [u8; 3],
    /// 255 is opaque.
    pub alpha: u8,
}

impl Color {
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0, 0, 0);
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(255, 255, 255);

    /// An opaque colour.
    pub const fn rgb(red: u8, green: u8, blue: u8) -> Self {
        Self { rgb: [red, green, blue], alpha: u8::MAX }
    }
}

/// Whether and how a line is broken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dash {
    /// Unbroken.
    #[default]
    Solid,
    /// Long strokes.
    Dashed,
    /// Dots.
    Dotted,
}

impl Dash {
    /// The lengths of a stroke and of the gap after it.
    pub fn pattern(self) -> Option<[f32; 2]> {
        match self {
            Self::Solid => None,
            Self::Dashed => Some([5.0, 2.0]),
            Self::Dotted => Some([1.0, 4.0]),
        }
    }
}

/// The pen that draws an outline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    /// The line's colour.
    pub color: Color,
    /// The line's width.
    pub width: f64,
    /// How the line is broken.
    pub dash: Dash,
}

/// How a shape is painted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    /// The colour inside.
    pub fill: Option<Color>,
    /// The line around.
    pub stroke: Option<Stroke>,
}

impl Style {
    /// A fill with no line around it.
    pub const fn filled(color: Color) -> Self {
        Self { fill: Some(color), stroke: None }
    }
}

/// The geometry of a shape.
#[derive(Clone, Debug, PartialEq)]
pub enum Outline {
    /// Straight lines through the points, and back to the first.
    Polygon(Vec<Point>),
    /// Straight lines through the points.
    Polyline(Vec<Point>),
    /// Cubic curves: a start, then two control points and an end for each.
    Bezier(Vec<Point>),
    /// An upright ellipse.
    Ellipse {
        /// Its middle.
        center: Point,
        /// Half its width.
        radius_x: f64,
        /// Half its height.
        radius_y: f64,
    },
    /// An upright rectangle.
    Rectangle {
        /// Its top left corner.
        corner: Point,
        /// Its extent to the right.
        width: f64,
        /// Its extent downwards.
        height: f64,
    },
}

/// Which part of a text lies at its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Anchor {
    /// Its left end.
    #[default]
    Start,
    /// Its middle.
    Middle,
    /// Its right end.
    End,
}

/// One line of text. A control character in it is drawn as a space.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    /// What it says.
    pub content: String,
    /// The place of its anchor, on the baseline.
    pub position: Point,
    /// Its face and size.
    pub font: Font,
    /// Which part of it lies at `position`.
    pub anchor: Anchor,
    /// Its colour.
    pub color: Color,
}

impl Text {
    /// Black, level text that starts at `position`.
    pub fn new(content: impl Into<String>, position: Point, font: Font) -> Self {
        Self { content: content.into(), position, font, anchor: Anchor::Start, color: Color::BLACK }
    }

    /// The same with another anchor.
    pub fn anchored(self, anchor: Anchor) -> Self {
        Self { anchor, ..self }
    }

    /// The same in another colour.
    pub fn colored(self, color: Color) -> Self {
        Self { color, ..self }
    }
}

/// One thing on a page.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// A painted outline.
    Shape(Outline, Style),
    /// A line of text.
    Text(Text),
    /// Items that belong together.
    Group {
        /// What an SVG viewer shows when the pointer rests on them.
        title: String,
        /// The items, from the back to the front.
        items: Vec<Item>,
    },
}

/// A picture on white.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// Its width.
    pub width: f64,
    /// Its height.
    pub height: f64,
    /// What is on it, from the back to the front.
    pub items: Vec<Item>,
}

impl Page {
    /// An empty page.
    pub const fn new(width: f64, height: f64) -> Self {
        Self { width, height, items: Vec::new() }
    }

    /// Draws a shape over what is there.
    pub fn shape(&mut self, outline: Outline, style: Style) {
        self.items.push(Item::Shape(outline, style));
    }

    /// Draws text over what is there.
    pub fn text(&mut self, text: Text) {
        self.items.push(Item::Text(text));
    }
}
