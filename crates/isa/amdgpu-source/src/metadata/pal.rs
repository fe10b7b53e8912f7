//! The shaders in PAL's metadata, which Vulkan and DirectX compilers write in place of HSA's.

use std::collections::BTreeMap;

use super::hsa::Kernel;
use super::reader::{Reader, Value};
use crate::{Allocation, Resources};

/// Before version 3, a compute shader's settings are the values of the hardware's registers.
const DISPATCH_INITIATOR: u64 = 0x2e00;
const NUM_THREADS: [u64; 3] = [0x2e07, 0x2e08, 0x2e09];
const PGM_RSRC1: u64 = 0x2e12;
const PGM_RSRC2: u64 = 0x2e13;

/// What `PGM_RSRC2` counts LDS in, from gfx7 on.
const LDS_UNIT_BYTES: u64 = 512;

/// Gives `add` the shader of each hardware stage of a pipeline.
pub(super) fn read(reader: &mut Reader, add: &mut impl FnMut(Kernel)) -> Option<()> {
    // The registers may follow the stages that they complete.
    let (mut stages, mut registers) = (None, BTreeMap::new());
    reader.map(|key, reader| match key.bytes() {
        b".registers" => reader.map(|key, reader| {
            reader.value().map(|value| registers.extend(key.number().zip(value.number())))
        }),
        key => {
            stages = (key == b".hardware_stages").then_some(reader.rest).or(stages);
            reader.value().map(drop)
        }
    })?;
    let Some(rest) = stages else { return Some(()) };
    Reader { rest }.map(|name, reader| {
        let name = name.string().unwrap_or_default();
        shader(name.trim_start_matches('.'), reader, &registers).map(&mut *add)
    })
}

fn shader(name: &str, reader: &mut Reader, registers: &BTreeMap<u64, u64>) -> Option<Kernel> {
    let (mut stage, mut listed) = (BTreeMap::new(), None);
    reader.map(|key, reader| match key.bytes() {
        b".threadgroup_dimensions" => reader.shape().map(|shape| listed = shape),
        key => reader.value().map(|value| _ = stage.insert(key, value)),
    })?;
    let get = |key: &str| stage.get(key.as_bytes()).copied().unwrap_or(Value::Other);
    let register = |number: u64| registers.get(&number).copied().filter(|_| name == "cs");
    let bit = |number, at: u32| register(number).map(|word| word >> at & 1 == 1);
    let block = listed.or_else(|| {
        let [x, y, z] = NUM_THREADS.map(|number| register(number).map(|word| word & 0xffff));
        Some([x?, y?, z?])
    });
    let dispatched = if bit(DISPATCH_INITIATOR, 15) == Some(true) { 32 } else { 64 };
    let (vgprs, sgprs) = (get(".vgpr_count").number(), get(".sgpr_count").number());
    let in_register = register(PGM_RSRC2).map(|word| (word >> 15 & 0x1ff) * LDS_UNIT_BYTES);
    let resources = Resources {
        vgpr_count: vgprs,
        sgpr_count: sgprs,
        group_segment_fixed_size: get(".lds_size").number().or(in_register).or(Some(0)),
        private_segment_fixed_size: get(".scratch_memory_size").number().or(Some(0)),
        wavefront_size: get(".wavefront_size")
            .wave_size()
            .or(register(PGM_RSRC1).and(Some(dispatched))),
        reqd_workgroup_size: block,
        allocation: vgprs.zip(sgprs).map(|(vgprs, sgprs)| Allocation {
            vgprs,
            sgprs,
            is_encoded: false,
            accum_offset: None,
            is_wgp_mode: get(".wgp_mode").flag().or(bit(PGM_RSRC1, 29)),
        }),
        is_shader: true,
        ..Resources::default()
    };
    let symbol = get(".entry_point_symbol").string().or_else(|| get(".entry_point").string());
    let symbol = symbol.or_else(|| Some(format!("_amdgpu_{name}_main")));
    Some(Kernel { symbol, name: None, resources })
}
