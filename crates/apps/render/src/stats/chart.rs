//! Bar charts, and ways to lay out any number of them.

use isascope_analysis::Mix;
use isascope_drawing::{Anchor, Color, Font, Outline, Page, Point, Style, Text};
use isascope_library::selection::Selection;
use isascope_results::mix::Grouping;
use isascope_results::name::elide;
use isascope_results::words::{grouped, printable};

use super::counted::{Counted, bars};

const BAR: Color = Color::rgb(0x00, 0x72, 0xb2);
const INK: Color = Color::rgb(0x1f, 0x23, 0x28);
const FAINT_INK: Color = Color::rgb(0x59, 0x63, 0x6e);

const WIDTH: f64 = 260.0;
const HEADING_HEIGHT: f64 = 32.0;
const ROW_HEIGHT: f64 = 12.0;
const MARGIN: f64 = 24.0;

const A4: (f64, f64) = (595.28, 841.89);
const A3_LANDSCAPE: (f64, f64) = (1190.55, 841.89);

/// As many as fill a page. The rest are summed up in one more.
const MAX_BARS: usize = 60;

/// A chart with a horizontal bar for each count.
#[derive(Clone, Debug)]
pub struct Chart {
    /// Its heading.
    pub title: String,
    /// The line under that.
    pub subtitle: String,
    /// A label and a count for each bar, from the top.
    pub bars: Vec<(String, u64)>,
}

impl Chart {
    /// The chart of one grouping of a mix.
    pub fn new(
        (counted, selection): (Counted<'_>, &Selection),
        mix: &Mix,
        grouping: Grouping,
    ) -> Self {
        let mut bars = bars(grouping, mix);
        if bars.len() > MAX_BARS + 1 {
            let rest = bars.split_off(MAX_BARS);
            bars.push((format!("{} others", rest.len()), rest.iter().map(|bar| bar.1).sum()));
        }
        let subtitle = format!("{}, by {}", counted.facts(mix, selection), grouping.name());
        Self { title: counted.title(), subtitle, bars }
    }

    fn height(&self) -> f64 {
        HEADING_HEIGHT + ROW_HEIGHT * self.bars.len() as f64
    }

    /// Draws it into `width`, at `scale` times its natural size.
    fn draw(&self, page: &mut Page, corner: Point, width: f64, scale: f64) {
        let at = |x: f64, y: f64| Point::new(corner.x + x, corner.y + y * scale);
        let (bold, small) = (Font::helvetica(10.0 * scale).bold(), Font::helvetica(8.0 * scale));
        page.text(Text::new(fit(&self.title, bold, width), at(0.0, 10.0), bold).colored(INK));
        let subtitle = fit(&self.subtitle, small, width);
        page.text(Text::new(subtitle, at(0.0, 22.0), small).colored(FAINT_INK));

        let gap = 4.0 * scale;
        let labels = Vec::from_iter(self.bars.iter().map(|bar| fit(&bar.0, small, width / 2.0)));
        let axis = labels.iter().map(|label| small.width(label)).fold(0.0, f64::max) + gap;
        let largest = self.bars.iter().map(|bar| bar.1).max().unwrap_or(0).max(1);
        let room = width - axis - gap - small.width(&grouped(largest));
        for (row, (label, (_, count))) in labels.into_iter().zip(&self.bars).enumerate() {
            let top = HEADING_HEIGHT + ROW_HEIGHT * row as f64;
            let length = (room * *count as f64 / largest as f64).max(0.5 * scale);
            let bar =
                Outline::Rectangle { corner: at(axis, top), width: length, height: 9.0 * scale };
            page.shape(bar, Style::filled(BAR));
            let label = Text::new(label, at(axis - gap, top + 7.3), small);
            page.text(label.anchored(Anchor::End).colored(INK));
            let figure = Text::new(grouped(*count), at(axis + length + gap, top + 7.3), small);
            page.text(figure.colored(FAINT_INK));
        }
    }
}

/// The text, shortened if it is wider than `width`.
fn fit(text: &str, font: Font, width: f64) -> String {
    const MOST_THAT_FIT: usize = 400;
    let text = printable(text);
    let mut candidates =
        (4..=text.len().clamp(4, MOST_THAT_FIT)).rev().map(|len| elide(&text, len));
    candidates.find(|shorter| font.width(shorter) <= width).unwrap_or_default().into_owned()
}

/// Rows of charts from the top of each page down, on pages that are at most `height` tall.
fn flow(charts: &[Chart], columns: usize, width: f64, height: f64) -> Vec<Page> {
    let (mut pages, mut top) = (vec![Page::new(width, 2.0 * MARGIN)], MARGIN);
    for row in charts.chunks(columns) {
        let row_height = row.iter().map(Chart::height).fold(0.0, f64::max) + MARGIN;
        if top > MARGIN && top + row_height > height {
            pages.push(Page::new(width, 0.0));
            top = MARGIN;
        }
        let Some(page) = pages.last_mut() else { break };
        for (column, chart) in row.iter().enumerate() {
            let corner = Point::new(MARGIN + column as f64 * (WIDTH + MARGIN), top);
            chart.draw(page, corner, WIDTH, 1.0);
        }
        top += row_height;
        page.height = top;
    }
    pages
}

/// One picture that is as tall as the charts need.
pub fn on_sheet(charts: &[Chart]) -> Page {
    let columns = charts.len().clamp(1, 4);
    let width = MARGIN + columns as f64 * (WIDTH + MARGIN);
    flow(charts, columns, width, f64::INFINITY).swap_remove(0)
}

/// As many A4 pages as the charts need.
pub fn on_pages(charts: &[Chart]) -> Vec<Page> {
    let mut pages = flow(charts, 2, A4.0, A4.1);
    pages.iter_mut().for_each(|page| page.height = A4.1);
    pages
}

/// One A3 page with the charts in `rows` rows, made as small as they must be.
pub fn on_one_page(charts: &[Chart], rows: usize) -> Page {
    let mut page = Page::new(A3_LANDSCAPE.0, A3_LANDSCAPE.1);
    let columns = charts.len().div_ceil(rows).max(1);
    let cell_width = (page.width - 2.0 * MARGIN) / columns as f64;
    let cell_height = (page.height - 2.0 * MARGIN) / rows as f64;
    let tallest = charts.iter().map(Chart::height).fold(HEADING_HEIGHT, f64::max) + MARGIN;
    let scale = (cell_width / (0.7 * WIDTH)).min(cell_height / tallest).min(2.0);
    for (index, chart) in charts.iter().enumerate() {
        let (row, column) = ((index / columns) as f64, (index % columns) as f64);
        let corner = Point::new(MARGIN + column * cell_width, MARGIN + row * cell_height);
        chart.draw(&mut page, corner, cell_width - MARGIN * scale / 2.0, scale);
    }
    page
}
