//! Kernel descriptors, old and new, and metadata.

use super::state::{Assembler, Field};
use super::{allocation, inputs};
use crate::error::Step;
use crate::text::cursor::Cursor;
use crate::{ItemKind, Resources, metadata};

const DESCRIPTOR_BYTES: u64 = 64;
const KERNEL_CODE_BYTES: u64 = 256;

/// The fields that are read. Others may use functions that are newer than `llvm-mc` 22, as Triton's do.
const READ: &[&str] = &[
    ".amdhsa_accum_offset",
    ".amdhsa_dx10_clamp",
    ".amdhsa_exception_fp_denorm_src",
    ".amdhsa_exception_fp_ieee_div_zero",
    ".amdhsa_exception_fp_ieee_inexact",
    ".amdhsa_exception_fp_ieee_invalid_op",
    ".amdhsa_exception_fp_ieee_overflow",
    ".amdhsa_exception_fp_ieee_underflow",
    ".amdhsa_exception_int_div_zero",
    ".amdhsa_float_denorm_mode_16_64",
    ".amdhsa_float_denorm_mode_32",
    ".amdhsa_float_round_mode_16_64",
    ".amdhsa_float_round_mode_32",
    ".amdhsa_forward_progress",
    ".amdhsa_fp16_overflow",
    ".amdhsa_group_segment_fixed_size",
    ".amdhsa_ieee_mode",
    ".amdhsa_kernarg_size",
    ".amdhsa_memory_ordered",
    ".amdhsa_next_free_sgpr",
    ".amdhsa_next_free_vgpr",
    ".amdhsa_private_segment_fixed_size",
    ".amdhsa_reserve_flat_scratch",
    ".amdhsa_reserve_vcc",
    ".amdhsa_reserve_xnack_mask",
    ".amdhsa_round_robin_scheduling",
    ".amdhsa_tg_split",
    ".amdhsa_uses_dynamic_stack",
    ".amdhsa_wavefront_size32",
    ".amdhsa_workgroup_processor_mode",
    "compute_pgm_rsrc1_sgprs",
    "compute_pgm_rsrc1_vgprs",
    "enable_wgp_mode",
    "granulated_wavefront_sgpr_count",
    "granulated_workitem_vgpr_count",
    "is_dynamic_callstack",
    "kernarg_segment_byte_size",
    "wavefront_sgpr_count",
    "wavefront_size",
    "workgroup_group_segment_byte_size",
    "workitem_private_segment_byte_size",
    "workitem_vgpr_count",
];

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
            let mut read = READ.iter().copied().chain(inputs::fields());
            let Some(name) = read.find(|read| *read == name) else { continue };
            cursor.eat("=");
            fields.push(Field {
                name,
                value: self.symbols.expression(&mut cursor)?,
                place: line.place,
            });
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
            let value = self
                .symbols
                .resolve(field.value)?
                .number()
                .and_then(|value| u64::try_from(value).ok());
            values.extend(value.map(|value| (field.name, value)));
        }
        let get =
            |name: &str| values.iter().rfind(|(key, _)| *key == name).map(|(_, value)| *value);
        resources.inputs = inputs::read(get);
        let allocation = self.symbols.target().and_then(|target| allocation::read(get, target));
        resources.allocation = allocation.or(resources.allocation);
        let vgprs = get(".amdhsa_next_free_vgpr");
        let agprs =
            vgprs.zip(get(".amdhsa_accum_offset")).map(|(all, first)| all.saturating_sub(first));
        for (resource, stated, old_name) in [
            (&mut resources.vgpr_count, vgprs, "workitem_vgpr_count"),
            (&mut resources.sgpr_count, get(".amdhsa_next_free_sgpr"), "wavefront_sgpr_count"),
            (
                &mut resources.group_segment_fixed_size,
                get(".amdhsa_group_segment_fixed_size"),
                "workgroup_group_segment_byte_size",
            ),
            (
                &mut resources.private_segment_fixed_size,
                get(".amdhsa_private_segment_fixed_size"),
                "workitem_private_segment_byte_size",
            ),
        ] {
            *resource = resource.or(stated).or(get(old_name));
        }
        resources.agpr_count = resources.agpr_count.or(agprs);
        let dynamic_stack = get(".amdhsa_uses_dynamic_stack").or(get("is_dynamic_callstack"));
        resources.uses_dynamic_stack =
            resources.uses_dynamic_stack.or(dynamic_stack.map(|flag| flag != 0));
        let wave_size = get(".amdhsa_wavefront_size32").map(|flag| if flag == 0 { 64 } else { 32 });
        let old_wave_size =
            get("wavefront_size").filter(|power| matches!(power, 5 | 6)).map(|power| 1 << power);
        resources.wavefront_size = resources.wavefront_size.or(wave_size).or(old_wave_size);
        resources.directives = values;
        Ok(())
    }
}
