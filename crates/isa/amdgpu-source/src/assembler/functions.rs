//! Finds the functions of a text and their extents.

use super::state::{Assembler, Declaration};
use crate::error::Step;
use crate::text::cursor::Cursor;
use crate::{Function, ItemKind, Label, Section};

impl Assembler<'_> {
    pub(super) fn declaration(&mut self, name: &str) -> &mut Declaration {
        self.declarations.entry(name.to_owned()).or_default()
    }

    pub(super) fn declare_global(&mut self, mut cursor: Cursor) -> Step {
        while !cursor.is_done() {
            self.declaration(cursor.symbol()?).is_global = true;
            cursor.eat(",");
        }
        Ok(())
    }

    pub(super) fn declare_type(&mut self, mut cursor: Cursor) -> Step {
        let declaration = self.declaration(cursor.symbol()?);
        let kind = cursor.rest().trim_matches([',', ' ', '\t', '@', '%', '#', '"']);
        declaration.is_function = matches!(kind, "function" | "STT_FUNC");
        declaration.is_object = matches!(kind, "object" | "STT_OBJECT");
        Ok(())
    }

    pub(super) fn declare_size(&mut self, mut cursor: Cursor) -> Step {
        let name = cursor.symbol()?;
        cursor.expect(",")?;
        let size = (self.symbols.expression(&mut cursor)?, self.stream.place);
        self.declaration(name).size = Some(size);
        cursor.expect_end()
    }

    pub(super) fn find_functions(&mut self) -> Step {
        for (label, resources) in std::mem::take(&mut self.metadata) {
            let declaration = self.declaration(&label);
            declaration.is_kernel = true;
            declaration.resources = resources;
        }
        let starts: Vec<_> =
            self.sections.filled().map(|(number, code)| (number, self.starts(code))).collect();
        for (section, (number, labels)) in starts.into_iter().enumerate() {
            let mut end = self.sections.all[number].size as u32;
            let first = self.assembly.functions.len();
            let mut start = end;
            // Going backwards gives labels at one offset the same end.
            for label in labels.iter().rev() {
                if label.offset < start {
                    (end, start) = (start, label.offset);
                }
                self.add_function(section, number, Some(&label.name), start..end)?;
            }
            self.add_function(section, number, None, 0..start)?;
            self.assembly.functions[first..].reverse();
        }
        Ok(())
    }

    /// The labels that start functions.
    fn starts(&self, code: &Section) -> Vec<Label> {
        let labels = |wanted: fn(&Declaration) -> bool| -> Vec<Label> {
            let is_wanted = |label: &&Label| self.declarations.get(&label.name).is_some_and(wanted);
            code.labels.iter().filter(is_wanted).cloned().collect()
        };
        let typed = labels(|symbol| symbol.is_function || symbol.is_kernel);
        if typed.is_empty() { labels(|it| it.is_global && !it.is_object) } else { typed }
    }

    /// `room` runs to the next function, or to the end of the section.
    fn add_function(
        &mut self,
        section: usize,
        number: usize,
        name: Option<&str>,
        room: std::ops::Range<u32>,
    ) -> Step {
        let mut declaration =
            name.and_then(|name| self.declarations.remove(name)).unwrap_or_default();
        self.add_fields(&declaration.fields, &mut declaration.resources)?;
        let mut bytes = room;
        if let Some((size, place)) = declaration.size {
            self.stream.place = place;
            if let Some(size @ 1..) = self.symbols.resolve(size)?.number() {
                bytes.end =
                    i64::from(bytes.start).saturating_add(size).min(bytes.end.into()) as u32;
            }
        }
        let Some(code) = &self.sections.all[number].code else { return Ok(()) };
        let index = |offset: u32| code.items.partition_point(|item| item.offset < offset);
        let mut items = index(bytes.start)..index(bytes.end);
        if let Some(header) =
            code.items[items.clone()].first().filter(|item| item.kind == ItemKind::Header)
        {
            bytes.start = (header.offset + header.size).min(bytes.end);
            items.start += 1;
        }
        let is_filler =
            |item: &crate::Item| matches!(item.kind, ItemKind::Padding | ItemKind::Header);
        if name.is_none() && code.items[items.clone()].iter().all(is_filler) {
            return Ok(());
        }
        self.assembly.functions.push(Function {
            name: name.map(str::to_owned),
            section,
            bytes,
            items,
            is_kernel: declaration.is_kernel,
            has_size: declaration.size.is_some(),
            wave_size: self.waves.of(name.unwrap_or_default(), self.symbols.target()),
            resources: declaration.resources,
        });
        Ok(())
    }
}
