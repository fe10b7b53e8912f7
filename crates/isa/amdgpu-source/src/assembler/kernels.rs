//! Kernel descriptors, old and new, and metadata.

use super::descriptor;
use super::state::{Assembler, Field};
use crate::error::Step;
use crate::text::cursor::Cursor;
use crate::{ItemKind, Resources, metadata};

const DESCRIPTOR_BYTES: u64 = 64;
const KERNEL_CODE_BYTES: u64 = 256;

impl Assembler<'_> {
    pub(super) fn descriptor(&mut self, kernel: &str) -> Step {
        let fields = self.fields(".end_amdhsa_kernel")?;
        self.describe(kernel, fields);
        self.emit(ItemKind::Header, &[0], DESCRIPTOR_BYTES)
    }

    /// Code object v2's header, which is at the kernel's label.
    pub(super) fn kernel_code(&mut self) -> Step {
        let fields = self.fields(".end_amd_kernel_code_t")?;
        let here = self.sections.here().offset;
        let label = self.sections.code().and_then(|code| code.labels.last().cloned());
        if let Some(label) = label.filter(|label| u64::from(label.offset) == here) {
            self.describe(&label.name, fields);
        }
        self.emit(ItemKind::Header, &[0], KERNEL_CODE_BYTES)
    }

    fn describe(&mut self, kernel: &str, fields: Vec<Field>) {
        let declaration = self.declaration(kernel);
        declaration.is_kernel = true;
        declaration.fields = fields;
    }

    fn fields(&mut self, end: &str) -> Step<Vec<Field>> {
        let start = self.stream.place;
        let mut fields = Vec::new();
        for line in self.stream.block(&[], &[end])?.iter() {
            self.stream.place = line.place;
            let mut cursor = Cursor::new(&line.text);
            let name = cursor.word();
            let Some(name) = descriptor::fields().find(|read| *read == name) else { continue };
            cursor.eat("=");
            let value = self.symbols.expression(&mut cursor)?;
            fields.push(Field { name, value, place: line.place });
            cursor.expect_end()?;
        }
        self.stream.place = start;
        Ok(fields)
    }

    pub(super) fn code_object_isa(&mut self, cursor: Cursor) -> Step {
        let numbers = cursor.rest().split('"').next().unwrap_or_default();
        match self.numbers(Cursor::new(numbers))? {
            [Some(major), Some(minor), Some(stepping)] => {
                self.set_target(&format!("gfx{major}{minor:x}{stepping:x}"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn read_metadata(&mut self, end: &str) -> Step {
        let lines = self.stream.block(&[], &[end])?;
        let text: String = lines.iter().flat_map(|line| [&*line.text, "\n"]).collect();
        let mut add = |it: metadata::Kernel| {
            self.metadata.extend(it.symbol.or(it.name).map(|label| (label, it.resources)));
        };
        if let Err(error) = metadata::read_yaml(&text, &mut add) {
            if let Some(line) = lines.get(error.marker().line().saturating_sub(1)) {
                self.stream.place = line.place;
            }
            self.warn(format!("the metadata is ignored, as it is not YAML: {}", error.info()));
        }
        Ok(())
    }

    /// Fills the gaps in `resources` from a descriptor.
    pub(super) fn add_fields(&mut self, fields: &[Field], resources: &mut Resources) -> Step {
        let mut values = Vec::new();
        for field in fields {
            self.stream.place = field.place;
            let value = self.symbols.resolve(field.value)?.number();
            let value = value.and_then(|value| u64::try_from(value).ok());
            values.extend(value.map(|value| (field.name, value)));
        }
        descriptor::fill(resources, values, self.symbols.target());
        Ok(())
    }
}
