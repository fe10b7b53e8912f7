//! The registers that a descriptor's fields make the hardware fill.

use crate::Inputs;

/// Each field that enables SGPRs, with how many. The kernel's own come first, then the system's.
const USER_SGPRS: [(&str, u64); 8] = [
    (".amdhsa_user_sgpr_private_segment_buffer", 4),
    (".amdhsa_user_sgpr_dispatch_ptr", 2),
    (".amdhsa_user_sgpr_queue_ptr", 2),
    (".amdhsa_user_sgpr_kernarg_segment_ptr", 2),
    (".amdhsa_user_sgpr_dispatch_id", 2),
    (".amdhsa_user_sgpr_flat_scratch_init", 2),
    (".amdhsa_user_sgpr_private_segment_size", 1),
    (".amdhsa_user_sgpr_kernarg_preload_length", 1),
];
const USER_COUNT: &str = ".amdhsa_user_sgpr_count";
/// With their defaults.
const SYSTEM_SGPRS: [(&str, u64); 4] = [
    (".amdhsa_system_sgpr_workgroup_id_x", 1),
    (".amdhsa_system_sgpr_workgroup_id_y", 0),
    (".amdhsa_system_sgpr_workgroup_id_z", 0),
    (".amdhsa_system_sgpr_workgroup_info", 0),
];
const SCRATCH_OFFSET: &str = ".amdhsa_system_sgpr_private_segment_wavefront_offset";
const LAST_DIMENSION: &str = ".amdhsa_system_vgpr_workitem_id";

/// The fields that [`read`] asks for.
pub(super) fn fields() -> impl Iterator<Item = &'static str> {
    let counted = USER_SGPRS.into_iter().chain(SYSTEM_SGPRS).map(|(name, _)| name);
    counted.chain([USER_COUNT, SCRATCH_OFFSET, LAST_DIMENSION])
}

/// `get` gives a field's value. `None` unless they are those of an `.amdhsa_kernel`.
pub(super) fn read(get: impl Fn(&str) -> Option<u64>) -> Option<Inputs> {
    get(".amdhsa_next_free_vgpr")?;
    let small = |name| get(name).map(|value| value.min(u8::MAX.into()));
    let enabled = USER_SGPRS.iter().map(|(name, size)| small(name).unwrap_or(0) * size).sum();
    let system = SYSTEM_SGPRS.iter().map(|(name, default)| small(name).unwrap_or(*default));
    Some(Inputs {
        sgprs: small(USER_COUNT).unwrap_or(enabled) + system.sum::<u64>(),
        has_scratch: small(SCRATCH_OFFSET) > Some(0),
        dimensions: small(LAST_DIMENSION).unwrap_or(0) + 1,
    })
}
