//! The registers that a descriptor's fields make the hardware allocate.

use isascope_model::Gfx;
use isascope_model::target::Feature;

use crate::Allocation;
use crate::target::reserved_sgprs;

/// What every wave takes where there is [`Feature::FixedSgprs`].
const FIXED_SGPRS: u64 = 96;

/// `get` gives a field's value. `None` if the registers are not stated.
pub(super) fn read(get: impl Fn(&str) -> Option<u64>, target: Gfx) -> Option<Allocation> {
    let flag = |name| get(name).map(|value| value != 0);
    let Some(vgprs) = get(".amdhsa_next_free_vgpr") else {
        let field = |name, alias| get(name).or(get(alias));
        return Some(Allocation::Encoded {
            vgprs: field("granulated_workitem_vgpr_count", "compute_pgm_rsrc1_vgprs")?,
            sgprs: field("granulated_wavefront_sgpr_count", "compute_pgm_rsrc1_sgprs").unwrap_or(0),
            is_wgp_mode: flag("enable_wgp_mode"),
        });
    };
    let may_replay = target.has(Feature::XnackMask) && target.xnack != Some(false);
    let reserved = reserved_sgprs(
        target,
        flag(".amdhsa_reserve_vcc").unwrap_or(true),
        flag(".amdhsa_reserve_flat_scratch").unwrap_or(true),
        flag(".amdhsa_reserve_xnack_mask").unwrap_or(may_replay),
    );
    let sgprs = get(".amdhsa_next_free_sgpr")?.saturating_add(reserved.into());
    Some(Allocation::Counted {
        vgprs,
        sgprs: if target.has(Feature::FixedSgprs) { FIXED_SGPRS } else { sgprs },
        accum_offset: get(".amdhsa_accum_offset"),
        is_wgp_mode: flag(".amdhsa_workgroup_processor_mode"),
    })
}
