//! The findings for people: a few lines each, the weightiest first.

use isascope_analysis::findings::{Demand, Detail, Finding, Severity, Spills};
use isascope_model::Kind;
use isascope_results::explain::{Report, words};
use isascope_results::occupancy::sentence;
use isascope_results::places::{mnemonic, position, short};
use isascope_results::words::counted;

use crate::heading;
use crate::paint::{Layout, Tone};
use crate::table::{Align, Table};

const INDENT: usize = 5;

/// A table shows no more rows than this. JSON has them all.
const MAX_ROWS: usize = 6;

/// Writes a kernel's heading, occupancy, findings and inner loop.
pub fn write_text(out: &mut Vec<u8>, layout: Layout, report: Report<'_>) {
    let (explanation, paint) = (report.explanation, layout.paint);
    heading::write_with_uncertainty(out, paint, &report.subject, explanation.uncertainty);
    for gap in words::not_checked(explanation) {
        paint.line(out, Tone::Label, &format!("  uncertain: {gap}"));
    }
    if let Some(occupancy) = explanation.occupancy.as_ref().filter(|it| it.cannot_launch.is_none())
    {
        paint.line(
            out,
            Tone::Plain,
            &format!("  occupancy: {}", sentence(report.subject.kernel, occupancy)),
        );
    }
    if report.subject.kernel.kind == Kind::Ptx {
        paint.line(
            out,
            Tone::Faint,
            "  PTX shows no spills, waits or occupancy until it is compiled",
        );
    }
    let mut page = Page { out, layout, report };
    for (finding, number) in explanation.findings.iter().zip(1..) {
        page.finding(number, finding);
    }
    if explanation.findings.is_empty() {
        paint.line(page.out, Tone::Remark, "  no findings");
    }
    if let Some(inner) = &explanation.inner_loop {
        let (code, places) = (report.places.code, report.places);
        let line =
            places.own_line(inner.repeat).map_or(String::new(), |it| format!(", {}", short(it)));
        let (start, end) = (position(code, inner.start), position(code, inner.repeat));
        let size = counted(inner.instructions, "instruction");
        page.out.push(b'\n');
        paint.text(page.out, Tone::Strong, "  Inner loop");
        paint.line(
            page.out,
            Tone::Plain,
            &format!(": {start} to {end}{line}, depth {}, {size}", inner.depth),
        );
        words::of_loop(inner).iter().for_each(|line| page.sentence(Tone::Plain, "", line));
    }
    page.out.push(b'\n');
}

struct Page<'a> {
    out: &'a mut Vec<u8>,
    layout: Layout,
    report: Report<'a>,
}

impl Page<'_> {
    /// On a terminal, it is wrapped.
    fn sentence(&mut self, tone: Tone, lead: &str, text: &str) {
        let paint = self.layout.paint;
        let room = self
            .layout
            .width
            .map_or(usize::MAX, |width| width.saturating_sub(INDENT + lead.len()).max(20));
        let mut lines = vec![String::new()];
        for word in text.split(' ') {
            match lines
                .last_mut()
                .filter(|line| line.is_empty() || line.len() + 1 + word.len() <= room)
            {
                Some(line) if line.is_empty() => *line += word,
                Some(line) => *line += &format!(" {word}"),
                None => lines.push(word.to_owned()),
            }
        }
        for (number, line) in lines.iter().enumerate() {
            let (lead, width) = (if number == 0 { lead } else { "" }, lead.len());
            paint.text(self.out, tone, &format!("{:INDENT$}{lead:width$}", ""));
            paint.line(self.out, Tone::Plain, line);
        }
    }

    fn finding(&mut self, number: usize, finding: &Finding<'_>) {
        let (paint, words) = (self.layout.paint, words::describe(self.report, finding));
        let tone = match finding.severity {
            Severity::Error | Severity::High => Tone::Alarm,
            Severity::Medium => Tone::Label,
            Severity::Low => Tone::Faint,
        };
        self.out.extend_from_slice(format!("\n{number:3}. ").as_bytes());
        paint.text(self.out, Tone::Strong, &words.title);
        paint.line(
            self.out,
            tone,
            &format!("  [{}, {}]", finding.severity.name(), finding.detail.name()),
        );
        words.evidence.iter().for_each(|line| self.sentence(Tone::Plain, "", line));
        match &finding.detail {
            Detail::Spills(spills) => self.spills(spills),
            _ => self.sites(finding),
        }
        self.sentence(Tone::Remark, "try: ", &words.advice);
    }

    fn table(&mut self, table: &Table, last_heading: &str, last: &[String], hidden: String) {
        let Layout { paint, width } = self.layout;
        table.write_under(self.out, paint, width, last_heading, last.iter().map(String::as_str));
        if !hidden.starts_with("0 ") {
            paint.line(self.out, Tone::Faint, &format!("{:1$}and {hidden}", "", INDENT + 2));
        }
    }

    /// Sites of one line, or without lines of one opcode, share a row unless their remarks differ.
    fn sites(&mut self, finding: &Finding<'_>) {
        let (places, mut rows, mut hidden) =
            (self.report.places, Vec::<(_, usize, usize)>::new(), 0);
        for (number, site) in finding.sites.iter().enumerate() {
            let line = places.own_line(site.index);
            let opcode = line.is_none().then(|| mnemonic(places.code, site.index));
            let key = (line, opcode, site.loop_depth, words::remark(self.report, finding, number));
            match rows.iter().position(|(known, ..)| *known == key) {
                Some(row) => rows[row].2 += 1,
                None if rows.len() < MAX_ROWS => rows.push((key, site.index, 1)),
                None => hidden += 1,
            }
        }
        if rows.is_empty() {
            return;
        }
        let mut table = Table::indented(INDENT + 2);
        if rows.iter().any(|(.., count)| *count > 1) {
            table.plain("COUNT", Align::Right, rows.iter().map(|(.., count)| count.to_string()));
        }
        table.plain("LOOPS", Align::Right, rows.iter().map(|(key, ..)| key.2.to_string()));
        let first =
            |index| format!("{} {}", position(places.code, index), mnemonic(places.code, index));
        table.plain("AT", Align::Left, rows.iter().map(|(_, index, _)| first(*index)));
        table.plain(
            "",
            Align::Left,
            rows.iter().map(|(key, ..)| key.3.clone().unwrap_or_default()),
        );
        let has_lines = !places.source.map.is_empty();
        let lines = Vec::from_iter(
            rows.iter()
                .map(|(key, ..)| if has_lines { places.quoted(key.0) } else { String::new() }),
        );
        self.table(&table, if has_lines { "SOURCE" } else { "" }, &lines, format!("{hidden} more"));
    }

    fn spills(&mut self, spills: &Spills<'_>) {
        let places = self.report.places;
        if !places.source.map.is_empty() && !spills.lines.is_empty() {
            // The most spills can be outside the loops, so those keep some rows.
            let (inside, outside) =
                spills.lines.split_at(spills.lines.partition_point(|it| it.loop_depth > 0));
            let inside = inside.iter().take(MAX_ROWS);
            let shown = Vec::from_iter(
                inside.clone().chain(outside.iter().take((MAX_ROWS - inside.len()).max(2))),
            );
            let mut table = Table::indented(INDENT + 2);
            table.plain("LOOPS", Align::Right, shown.iter().map(|it| it.loop_depth.to_string()));
            table.plain("SPILLS", Align::Right, shown.iter().map(|it| it.count.stores.to_string()));
            table.plain("RELOADS", Align::Right, shown.iter().map(|it| it.count.loads.to_string()));
            let lines = Vec::from_iter(shown.iter().map(|it| places.quoted(it.line)));
            self.table(
                &table,
                "SOURCE",
                &lines,
                counted(spills.lines.len() - shown.len(), "more line"),
            );
        }
        if let Some(demand) = &spills.demand {
            self.sentence(Tone::Remark, "cause: ", &words::cause(self.report, demand));
            self.makers(demand);
        }
    }

    fn makers(&mut self, demand: &Demand<'_>) {
        let places = self.report.places;
        let (shown, rest) = demand.makers.split_at(demand.makers.len().min(MAX_ROWS));
        let mut table = Table::indented(INDENT + 2);
        table.plain("REGISTERS", Align::Right, shown.iter().map(|it| it.registers.to_string()));
        if demand.spilled() > 0 {
            table.plain("SPILLED", Align::Right, shown.iter().map(|it| it.spilled.to_string()));
        }
        let made_by = |index: Option<usize>| {
            index.map_or("(the start)", |it| mnemonic(places.code, it)).to_owned()
        };
        table.plain("MADE BY", Align::Left, shown.iter().map(|it| made_by(it.index)));
        let has_lines = !places.source.map.is_empty();
        let last = shown.iter().map(|maker| match has_lines {
            true if maker.line.is_none()
                && let Some(used) = maker.used_at =>
            {
                format!("(no line; used at {})", short(used))
            }
            true => places.quoted(maker.line),
            false => maker.index.map_or(String::new(), |index| position(places.code, index)),
        });
        let others: u32 = rest.iter().map(|maker| maker.registers).sum();
        let heading = if has_lines { "SOURCE" } else { "FOR EXAMPLE AT" };
        self.table(&table, heading, &Vec::from_iter(last), format!("{others} more"));
    }
}
