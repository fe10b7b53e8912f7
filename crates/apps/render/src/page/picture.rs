//! A drawing as paths and texts, from which the page makes its own SVG elements.

use std::collections::BTreeMap;
use std::fmt::Write;

use isascope_drawing::{Anchor, Color, Family, Font, Item, Outline, Page, Point};
use schemars::JsonSchema;
use serde::Serialize;

/// A drawn graph.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Drawing {
    width: f64,
    height: f64,
    /// A node, an edge or a frame each. The first has what belongs to none.
    groups: Vec<Group>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
struct Group {
    name: String,
    shapes: Vec<Shape>,
    texts: Vec<Label>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Shape {
    path: String,
    fill: Option<String>,
    stroke: Option<String>,
    width: f64,
    dash: Option<[f32; 2]>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Label {
    text: String,
    x: f64,
    y: f64,
    size: f64,
    /// As it was laid out. The reader's font can be another.
    width: f64,
    family: &'static str,
    anchor: &'static str,
    colour: Option<String>,
}

impl From<Page> for Drawing {
    fn from(page: Page) -> Self {
        let mut groups = vec![Group::default()];
        add(&mut groups, 0, page.items);
        Self { width: rounded(page.width), height: rounded(page.height), groups }
    }
}

impl Drawing {
    /// Gives groups other lines of text, which are in one font.
    pub(super) fn relabel(&mut self, font: Font, mut labels: BTreeMap<String, Vec<String>>) {
        for group in &mut self.groups {
            let lines = labels.remove(&group.name).unwrap_or_default();
            for (label, line) in group.texts.iter_mut().zip(lines) {
                (label.width, label.text) = (rounded(font.width(&line)), line);
            }
        }
    }
}

fn add(groups: &mut Vec<Group>, own: usize, items: Vec<Item>) {
    for item in items {
        match item {
            Item::Shape(outline, style) => groups[own].shapes.push(Shape {
                path: path(&outline),
                fill: style.fill.and_then(colour),
                stroke: style.stroke.and_then(|stroke| colour(stroke.color)),
                width: style.stroke.map_or(0.0, |stroke| rounded(stroke.width)),
                dash: style.stroke.and_then(|stroke| stroke.dash.pattern()),
            }),
            Item::Text(text) => groups[own].texts.push(Label {
                x: rounded(text.position.x),
                y: rounded(text.position.y),
                size: rounded(text.font.size),
                width: rounded(text.font.width(&text.content)),
                family: match text.font.family {
                    Family::Helvetica => "sans",
                    Family::Times => "serif",
                    Family::Courier => "mono",
                },
                anchor: match text.anchor {
                    Anchor::Start => "start",
                    Anchor::Middle => "middle",
                    Anchor::End => "end",
                },
                colour: colour(text.color),
                text: text.content,
            }),
            Item::Group { title, items } => {
                let inner = groups.len();
                groups.push(Group { name: title, ..Group::default() });
                add(groups, inner, items);
            }
        }
    }
}

fn rounded(number: f64) -> f64 {
    if number.is_finite() { (number * 10.0).round() / 10.0 } else { 0.0 }
}

fn colour(Color { rgb: [red, green, blue], alpha }: Color) -> Option<String> {
    (alpha > 0).then(|| format!("#{red:02x}{green:02x}{blue:02x}"))
}

fn path(outline: &Outline) -> String {
    let through = |points: &[Point], command: &str| {
        let mut path = String::new();
        for (index, point) in points.iter().enumerate() {
            let lead = ["M", command].get(index).copied().unwrap_or(" ");
            let _ = write!(path, "{lead}{} {}", rounded(point.x), rounded(point.y));
        }
        path
    };
    match outline {
        Outline::Polygon(points) if points.is_empty() => String::new(),
        Outline::Polygon(points) => through(points, "L") + "Z",
        Outline::Polyline(points) => through(points, "L"),
        Outline::Bezier(points) => {
            through(&points[..points.len() - points.len().saturating_sub(1) % 3], "C")
        }
        Outline::Ellipse { center, radius_x, radius_y } => {
            let [left, y, x_radius, y_radius] =
                [center.x - radius_x, center.y, *radius_x, *radius_y].map(rounded);
            let half = |across: f64| format!("a{x_radius} {y_radius} 0 1 0 {across} 0");
            format!("M{left} {y}{}{}Z", half(2.0 * x_radius), half(-2.0 * x_radius))
        }
        Outline::Rectangle { corner, width, height } => {
            let [x, y, width, height] = [corner.x, corner.y, *width, *height].map(rounded);
            format!("M{x} {y}h{width}v{height}h{}Z", -width)
        }
    }
}
