//! The shaders in PAL's metadata, which Vulkan and DirectX compilers write in place of HSA's.

use crate::metadata::{Kernel, Node};
use crate::{Allocation, Resources};

/// Before version 3, a compute shader's settings are the values of the hardware's registers.
const DISPATCH_INITIATOR: u64 = 0x2e00;
const NUM_THREADS: [u64; 3] = [0x2e07, 0x2e08, 0x2e09];
const PGM_RSRC1: u64 = 0x2e12;
const PGM_RSRC2: u64 = 0x2e13;

/// What `PGM_RSRC2` counts LDS in, from gfx7 on.
const LDS_UNIT_BYTES: u64 = 512;

/// The shader of each hardware stage.
pub fn shaders(root: &Node) -> Vec<Kernel> {
    let pipelines = root.list(&["amdpal.pipelines"]).iter();
    let stages = pipelines.flat_map(|pipeline| {
        let stages = pipeline.list(&[".hardware_stages"]).chunks_exact(2);
        stages.map(move |stage| shader(pipeline, stage[0].text.trim_start_matches('.'), &stage[1]))
    });
    stages.collect()
}

fn shader(pipeline: &Node, name: &str, stage: &Node) -> Kernel {
    let register = |number: u64| {
        let mut registers = pipeline.list(&[".registers"]).chunks_exact(2).filter(|_| name == "cs");
        registers.find(|pair| pair[0].as_number() == Some(number))?[1].as_number()
    };
    let bit = |number, at: u32| register(number).map(|word| word >> at & 1 == 1);
    let listed = stage.shape(&[".threadgroup_dimensions"]);
    let block = listed.or_else(|| {
        let [x, y, z] = NUM_THREADS.map(|number| register(number).map(|word| word & 0xffff));
        Some([x?, y?, z?])
    });
    let wave_size = (stage.number(&[".wavefront_size"]).filter(|size| matches!(size, 32 | 64)))
        .or(register(PGM_RSRC1)
            .map(|_| if bit(DISPATCH_INITIATOR, 15) == Some(true) { 32 } else { 64 }));
    let (vgprs, sgprs) = (stage.number(&[".vgpr_count"]), stage.number(&[".sgpr_count"]));
    let is_wgp_mode =
        stage.text(&[".wgp_mode"]).and_then(|it| it.parse().ok()).or(bit(PGM_RSRC1, 29));
    let in_register = register(PGM_RSRC2).map(|word| (word >> 15 & 0x1ff) * LDS_UNIT_BYTES);
    let resources = Resources {
        vgpr_count: vgprs,
        sgpr_count: sgprs,
        group_segment_fixed_size: stage.number(&[".lds_size"]).or(in_register).or(Some(0)),
        private_segment_fixed_size: stage.number(&[".scratch_memory_size"]).or(Some(0)),
        wavefront_size: wave_size.map(|size| size as u32),
        reqd_workgroup_size: block,
        allocation: vgprs.zip(sgprs).map(|(vgprs, sgprs)| Allocation::Counted {
            vgprs,
            sgprs,
            accum_offset: None,
            is_wgp_mode,
        }),
        is_shader: true,
        ..Resources::default()
    };
    let label = stage.text(&[".entry_point_symbol"]).or_else(|| stage.text(&[".entry_point"]));
    Kernel { label: label.unwrap_or_else(|| format!("_amdgpu_{name}_main")), resources }
}
