//! Turns the drawing operations of Graphviz's JSON into a page.

use std::borrow::Cow;

use isascope_drawing::{
    Anchor, Color, Dash, Font, Item, Outline, Page, Point, Stroke, Style, Text,
};
use serde::Deserialize;
use serde::de::Error;

use super::restrict::standard_font;

/// Text that is this many times as wide as its room is set smaller. Less than that fits in a node's margin.
const TOO_WIDE: f64 = 1.1;

/// The room around the drawing, as `dot` leaves it.
const MARGIN: f64 = 4.0;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'json"))]
struct Layout<'json> {
    #[serde(rename = "bb")]
    bounds: String,
    directed: bool,
    _draw_: Vec<Operation<'json>>,
    _ldraw_: Vec<Operation<'json>>,
    /// Subgraphs, then nodes.
    objects: Vec<Object<'json>>,
    edges: Vec<Object<'json>>,
}

/// A subgraph, a node or an edge, with the operations for itself, its arrowheads and its labels.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'json"))]
struct Object<'json> {
    name: String,
    tail: usize,
    head: usize,
    _draw_: Vec<Operation<'json>>,
    _tdraw_: Vec<Operation<'json>>,
    _hdraw_: Vec<Operation<'json>>,
    _ldraw_: Vec<Operation<'json>>,
    _tldraw_: Vec<Operation<'json>>,
    _hldraw_: Vec<Operation<'json>>,
}

/// An operation of the xdot format. Its letter says which fields it has.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'json"))]
struct Operation<'json> {
    op: char,
    points: Vec<[f64; 2]>,
    /// An ellipse's centre and radii.
    rect: [f64; 4],
    pt: [f64; 2],
    align: char,
    #[serde(borrow)]
    text: Cow<'json, str>,
    /// The room that a text got.
    width: f64,
    #[serde(borrow)]
    color: Cow<'json, str>,
    stops: Vec<Stop>,
    size: f64,
    #[serde(borrow)]
    face: Cow<'json, str>,
    fontchar: u32,
    #[serde(borrow)]
    style: Cow<'json, str>,
}

#[derive(Deserialize)]
struct Stop {
    color: String,
}

/// The page for a layout, with `top` points left free above it.
pub(super) fn page(json: &str, top: f64) -> serde_json::Result<Page> {
    let layout: Layout<'_> = serde_json::from_str(json)?;
    let bounds =
        Vec::from_iter(layout.bounds.split(',').filter_map(|number| number.parse::<f64>().ok()));
    let [left, bottom, right, upper] = bounds[..] else { return Err(Error::missing_field("bb")) };
    let mut page = Page::new(right - left + 2.0 * MARGIN, upper - bottom + 2.0 * MARGIN + top);
    let origin = Point::new(MARGIN - left, upper + MARGIN + top);
    page.items = items(origin, [&layout._draw_, &layout._ldraw_]);

    let name = |index: usize| layout.objects.get(index).map_or("", |node| &node.name);
    let link = if layout.directed { "->" } else { "--" };
    let title = |edge: &Object<'_>| format!("{} {link} {}", name(edge.tail), name(edge.head));
    let objects = layout.objects.iter().map(|object| (object.name.clone(), object));
    for (title, object) in objects.chain(layout.edges.iter().map(|edge| (title(edge), edge))) {
        let Object { _draw_, _tdraw_, _hdraw_, _ldraw_, _tldraw_, _hldraw_, .. } = object;
        let items = items(origin, [_draw_, _tdraw_, _hdraw_, _ldraw_, _tldraw_, _hldraw_]);
        if !items.is_empty() {
            page.items.push(Item::Group { title, items });
        }
    }
    Ok(page)
}

fn items<const N: usize>(origin: Point, lists: [&Vec<Operation<'_>>; N]) -> Vec<Item> {
    let run = |operations: &Vec<Operation<'_>>| {
        let mut pen = Pen::new(origin);
        Vec::from_iter(operations.iter().filter_map(|operation| pen.apply(operation)))
    };
    lists.into_iter().flat_map(run).collect()
}

/// What earlier operations of a list have set.
struct Pen {
    /// Where Graphviz's origin is on the page. Its y grows upwards.
    origin: Point,
    stroke: Stroke,
    fill: Color,
    font: Font,
    /// Bit 0 is bold and bit 1 is italic.
    emphasis: u32,
}

impl Pen {
    fn new(origin: Point) -> Self {
        let stroke = Stroke { color: Color::BLACK, width: 1.0, dash: Dash::Solid };
        Self { origin, stroke, fill: Color::BLACK, font: standard_font("", 14.0), emphasis: 0 }
    }

    fn apply(&mut self, operation: &Operation<'_>) -> Option<Item> {
        match operation.op {
            'T' => return Some(Item::Text(self.text(operation))),
            'c' => self.stroke.color = color(operation)?,
            'C' => self.fill = color(operation)?,
            'F' => self.font = standard_font(&operation.face, operation.size),
            't' => self.emphasis = operation.fontchar,
            'S' => match operation.style.as_ref() {
                "solid" => self.stroke.dash = Dash::Solid,
                "dashed" => self.stroke.dash = Dash::Dashed,
                "dotted" => self.stroke.dash = Dash::Dotted,
                style => {
                    self.stroke.width =
                        style.strip_prefix("setlinewidth(")?.strip_suffix(')')?.parse().ok()?
                }
            },
            _ => return self.shape(operation),
        }
        None
    }

    fn shape(&self, operation: &Operation<'_>) -> Option<Item> {
        let points = operation.points.iter().map(|&point| self.place(point)).collect();
        let [x, y, radius_x, radius_y] = operation.rect;
        let outline = match operation.op {
            'e' | 'E' => Outline::Ellipse { center: self.place([x, y]), radius_x, radius_y },
            'p' | 'P' => Outline::Polygon(points),
            'b' | 'B' => Outline::Bezier(points),
            'L' => Outline::Polyline(points),
            _ => return None,
        };
        let fill = Some(self.fill)
            .filter(|fill| matches!(operation.op, 'E' | 'P' | 'B') && fill.alpha > 0);
        let stroke =
            Some(self.stroke).filter(|stroke| stroke.color.alpha > 0 && stroke.width > 0.0);
        Some(Item::Shape(outline, Style { fill, stroke }))
    }

    fn text(&self, operation: &Operation<'_>) -> Text {
        let anchor = match operation.align {
            'l' => Anchor::Start,
            'r' => Anchor::End,
            _ => Anchor::Middle,
        };
        let (bold, italic) =
            (self.font.bold || self.emphasis & 1 != 0, self.font.italic || self.emphasis & 2 != 0);
        let mut font = Font { bold, italic, ..self.font };
        let excess = font.width(&operation.text) / operation.width;
        if excess > TOO_WIDE && excess.is_finite() {
            font.size *= TOO_WIDE / excess;
        }
        let text = Text::new(operation.text.as_ref(), self.place(operation.pt), font);
        text.anchored(anchor).colored(self.stroke.color)
    }

    fn place(&self, [x, y]: [f64; 2]) -> Point {
        Point::new(self.origin.x + x, self.origin.y - y)
    }
}

/// Reads `#rrggbb` or `#rrggbbaa`. A gradient is drawn in its first colour.
fn color(operation: &Operation<'_>) -> Option<Color> {
    let text = operation.stops.first().map_or(operation.color.as_ref(), |stop| &stop.color);
    let digits = text.strip_prefix('#')?;
    let byte = |index: usize| u8::from_str_radix(digits.get(2 * index..2 * index + 2)?, 16).ok();
    Some(Color { rgb: [byte(0)?, byte(1)?, byte(2)?], alpha: byte(3).unwrap_or(u8::MAX) })
}
