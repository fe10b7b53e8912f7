//! The registers that a descriptor's fields make the hardware allocate.

use crate::{Allocation, Target};

/// Generation 8's processors with a bug that makes every wave take this many SGPRs.
const FIXED_SGPRS: ([&str; 2], u64) = (["gfx802", "gfx805"], 96);

/// The processors up to gfx9 that can replay page faults, by the starts of their names.
const WITH_XNACK: [&str; 3] = ["gfx801", "gfx810", "gfx9"];

/// `get` gives a field's value. `None` if the registers are not stated.
pub(super) fn read(get: impl Fn(&str) -> Option<u64>, target: &Target) -> Option<Allocation> {
    let flag = |name| get(name).map(|value| value != 0);
    let Some(vgprs) = get(".amdhsa_next_free_vgpr") else {
        let field = |name, alias| get(name).or(get(alias));
        return Some(Allocation::Encoded {
            vgprs: field("granulated_workitem_vgpr_count", "compute_pgm_rsrc1_vgprs")?,
            sgprs: field("granulated_wavefront_sgpr_count", "compute_pgm_rsrc1_sgprs").unwrap_or(0),
            is_wgp_mode: flag("enable_wgp_mode"),
        });
    };
    let may_replay = WITH_XNACK.iter().any(|start| target.processor.starts_with(start))
        && !target.features.iter().any(|feature| feature == "xnack-");
    let reserved = target.reserved_sgprs(
        flag(".amdhsa_reserve_vcc").unwrap_or(true),
        flag(".amdhsa_reserve_flat_scratch").unwrap_or(true),
        flag(".amdhsa_reserve_xnack_mask").unwrap_or(may_replay),
    );
    let sgprs = get(".amdhsa_next_free_sgpr")?.saturating_add(reserved.into());
    Some(Allocation::Counted {
        vgprs,
        sgprs: if FIXED_SGPRS.0.contains(&&*target.processor) { FIXED_SGPRS.1 } else { sgprs },
        accum_offset: get(".amdhsa_accum_offset"),
        is_wgp_mode: flag(".amdhsa_workgroup_processor_mode"),
    })
}
