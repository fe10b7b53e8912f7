//! What an instruction is, by its mnemonic. AMD's names are regular enough to tell.

use isascope_model::{Class, DataType, Hold, Modifier, Number, Operation, Space};

use crate::syntax;

/// The first row with a part of the name that follows `v_` or `s_` decides.
#[rustfmt::skip]
const ALU: &[(Class, &[&str])] = &[
    (Class::Nop, &["nop", "code_end"]),
    (Class::Matrix, &["mfma_f", "mfma_i", "mfma_scale", "smfmac", "wmma_f", "wmma_b", "wmma_i", "wmma_scale", "swmmac"]),
    (Class::Sync, &["wait", "barrier", "sleep", "wakeup", "delay_alu", "clause", "pipeflush", "singleuse"]),
    (Class::Control, &["branch", "endpgm", "setpc", "set_pc", "add_pc", "swappc", "swap_pc", "call", "trap", "rfe", "halt",
        "saveexec", "wrexec", "subvector", "setkill"]),
    (Class::Copy, &["cache", "prefetch", "gl1_inv", "atc_probe"]),
    (Class::Other, &["setreg", "getreg", "sendmsg", "setprio", "perflevel", "ttrace", "set_", "time", "version", "_mode",
        "setvskip", "waveid", "alloc_vgpr", "illegal", "clrexcp", "ld_scale", "prng", "shader_cycles"]),
    (Class::Warp, &["readlane", "readfirstlane", "writelane", "permlane"]),
    (Class::Compare, &["cmp", "cndmask", "cselect", "cmov"]),
    (Class::Convert, &["cvt", "sat_pk", "pack_b", "ashr_pk", "sext", "ceil", "floor", "trunc", "rndne"]),
    (Class::Special, &["rcp", "rsq", "sqrt", "sin_", "cos_", "log_", "tanh"]),
    (Class::Move, &["mov", "swap", "accvgpr", "getpc", "get_pc"]),
    (Class::Integer, &["lshl_add", "add_lshl", "lshl1", "lshl2", "lshl3", "lshl4", "xad_"]),
    (Class::Logic, &["and", "or_", "or3", "orn", "not", "lshl", "lshr", "ashr", "bf", "bit", "brev_b", "bcnt", "ff0", "ff1", "ffb",
        "clz", "ctz", "cls", "perm", "align", "pack", "wqm", "quadmask", "screen_partition"]),
];

const TYPES: [&str; 26] = [
    "bf16", "xf32", "f16", "f32", "f64", "fp8", "bf8", "fp6", "bf6", "fp4", "iu8", "iu4", "i4",
    "i8", "i16", "i24", "i32", "i64", "u4", "u8", "u16", "u24", "u32", "u64", "b8", "b16",
];

/// The names of a memory access's width, old and new.
const WIDTHS: [(&str, &str); 19] = [
    ("byte", "b8"),
    ("ubyte", "u8"),
    ("sbyte", "i8"),
    ("short", "b16"),
    ("ushort", "u16"),
    ("sshort", "i16"),
    ("dword", "b32"),
    ("dwordx2", "b64"),
    ("dwordx3", "b96"),
    ("dwordx4", "b128"),
    ("dwordx8", "b256"),
    ("dwordx16", "b512"),
    ("b32", "b32"),
    ("b64", "b64"),
    ("b96", "b96"),
    ("b128", "b128"),
    ("b256", "b256"),
    ("b512", "b512"),
    ("x2", "b64"),
];

/// With one of these in its mnemonic, an instruction reads its destination only to keep a part of it.
#[rustfmt::skip]
const KEEPERS: [&str; 16] = [
    "v_writelane", "_d16", "_dpp", "_mixlo", "_mixhi", "v_cvt_pk_fp8", "v_cvt_pk_bf8", "v_cvt_sr_", "v_cvt_scalef32_",
    "v_permlane16_b", "v_permlanex16_", "v_fma_f16", "v_mad_f16", "v_mad_u16", "v_mad_i16", "v_div_fixup_f16",
];

/// Opcodes that start with one of these only steer the scheduler.
const HINTS: [&str; 6] =
    ["s_wait", "s_delay_alu", "s_clause", "s_singleuse", "s_inst_prefetch", "s_set_inst_prefetch"];

/// The mnemonic without the suffix that names its encoding.
pub(crate) fn opcode(mnemonic: &str) -> &str {
    ["_dpp", "_sdwa", "_e64", "_e32"]
        .iter()
        .fold(mnemonic, |name, suffix| name.strip_suffix(suffix).unwrap_or(name))
}

/// What the instruction with this text does. The counters are left to the tables.
pub(crate) fn describe(text: &str) -> Operation {
    let mnemonic = text.split(' ').next().unwrap_or(text);
    let opcode = opcode(mnemonic);
    let (unit, name) = opcode.split_once('_').unwrap_or((opcode, ""));
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let is_to_lds = name.contains("lds") || syntax::has(&syntax::parse(text), Modifier::Lds);
    let space = match unit {
        "ds" | "lds" => Some(Space::Shared),
        "flat" => Some(Space::Generic),
        "scratch" => Some(Space::Local),
        "global" | "buffer" | "tbuffer" | "cluster" | "tensor" => Some(Space::Global),
        "image" => Some(Space::Texture),
        "s" if name.starts_with("wait") => None,
        "s" if name.starts_with("scratch") => Some(Space::Local),
        "s" if has(&["store", "atomic"]) => Some(Space::Global),
        "s" if has(&["load"]) => Some(Space::Constant),
        _ => None,
    };
    let data_type = data_type(name, unit == "v" && has(&["mfma", "mma"]));
    let (class, space) = match space {
        None => (alu_class(unit, name, data_type), None),
        Some(Space::Texture) => (Class::Texture, space),
        Some(_) if has(&["permute", "swizzle"]) => (Class::Warp, None),
        Some(_) if has(&["gws", "barrier"]) => (Class::Sync, None),
        Some(_) if name == "nop" => (Class::Nop, None),
        Some(_) if has(&["wb", "inv", "prefetch"]) => (Class::Copy, None),
        Some(_) if is_to_lds && has(&["load"]) => (Class::Copy, Some(Space::Shared)),
        Some(_) if is_to_lds => (Class::Copy, space),
        Some(_) if has(&["cmpst", "xchg"]) => (Class::Atomic, space),
        Some(_) if has(&["load", "read"]) => (Class::Load, space),
        Some(_) if has(&["store", "write"]) => (Class::Store, space),
        Some(_) => (Class::Atomic, space),
    };
    let mut operation = Operation::new(opcode, class);
    operation.name = match text.split_once(":: ") {
        Some((_, second)) => format!("{opcode}::{}", second.split(' ').next().unwrap_or(second)),
        None if mnemonic.ends_with("_dpp") => format!("{opcode}_dpp"),
        None => opcode.to_owned(),
    };
    (operation.result_type, operation.space) = (data_type.map(typed), space);
    if class == Class::Convert {
        let last = name.rsplit('_').next();
        operation.input_type = last.and_then(|last| self::data_type(last, false)).map(typed);
    }
    operation.only_schedules |=
        HINTS.iter().any(|start| opcode.starts_with(start)) && opcode != "s_wait_event";
    operation.hold = match opcode {
        "s_barrier" | "s_barrier_wait" => Some(Hold::Barrier),
        "s_sleep" | "s_sleep_var" => Some(Hold::Sleep),
        _ => (class == Class::Copy && has(&["wb", "inv"])).then_some(Hold::Fence),
    };
    // An accumulator is a true input, with DPP too.
    let accumulates =
        class == Class::Matrix || opcode.contains("mac_") || opcode.starts_with("v_dot");
    if mnemonic.ends_with("_sdwa") {
        operation.modifiers.add(Modifier::Sdwa);
    }
    if KEEPERS.iter().any(|part| mnemonic.contains(part)) && !accumulates {
        operation.modifiers.add(Modifier::KeepsRest);
    }
    operation
}

/// AMD's `i32` has a sign.
fn typed(name: &'static str) -> DataType {
    let mut data_type = DataType::named(name);
    if data_type.number == Number::Integer && !name.starts_with("iu") {
        data_type.number = Number::Signed;
    }
    data_type
}

fn alu_class(unit: &str, name: &str, data_type: Option<&str>) -> Class {
    // The name of the type is no part of the job: `bf16` is not a bit field.
    let name = name.trim_start_matches("dual_").replace("bf16", "f16").replace("bf8", "fp8");
    let row = ALU.iter().find(|(_, parts)| parts.iter().any(|part| name.contains(part)));
    match (unit, row) {
        ("exp" | "export", _) => Class::Other,
        // `ldexp` and `frexp` are plain arithmetic.
        ("v", _) if name.trim_start_matches("s_").starts_with("exp_") => Class::Special,
        ("v" | "s", Some((class, _))) => *class,
        ("v" | "s", None) if data_type.is_some_and(|name| name.contains('f')) => Class::Float,
        ("v" | "s", None) => Class::Integer,
        _ => Class::Unknown,
    }
}

/// The first type in a name is the result's, and the last that of a matrix product's factors.
fn data_type(name: &str, is_product: bool) -> Option<&'static str> {
    let of_part = |part: &str| {
        let width = WIDTHS.iter().find(|(old, _)| *old == part).map(|(_, new)| *new);
        // Older products have the type right after the sizes, as in `32x32x8f16`.
        let is_type = |name: &&str| {
            part == *name || (is_product && part.contains('x') && part.ends_with(name))
        };
        width.or_else(|| TYPES.into_iter().find(is_type))
    };
    let mut types = name.split('_').filter_map(of_part);
    let found = match is_product {
        true if name.contains("f8f6f4") => None,
        true => types.next_back(),
        false => types.next(),
    };
    Some(match (found?, name.starts_with("pk_")) {
        ("f16", true) => "f16x2",
        ("bf16", true) => "bf16x2",
        ("f32", true) => "f32x2",
        ("i16", true) => "i16x2",
        ("u16", true) => "u16x2",
        (name, _) => name,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_that_look_like_others_keep_their_class() {
        for (text, wanted) in [
            ("s_wait_loadcnt 0x0", "s_wait_loadcnt sync - -"),
            ("v_subrev_u32_e32 v0, s0, v1", "v_subrev_u32 integer u32 -"),
            ("s_brev_b32 s0, s1", "s_brev_b32 logic b32 -"),
            ("v_ldexp_f32 v0, v1, v2", "v_ldexp_f32 float f32 -"),
            ("v_exp_f32_e64 v0, v1", "v_exp_f32 special f32 -"),
            ("v_dot2_f32_bf16 v0, v1, v2, v3", "v_dot2_f32_bf16 float f32 -"),
            ("v_floor_f32_sdwa v0, v1", "v_floor_f32 convert f32 -"),
            ("v_pk_fma_f16 v0, v1, v2, v3", "v_pk_fma_f16 float f16x2 -"),
            ("v_mov_b32_e64_dpp v0, v1 row_shr:1", "v_mov_b32_dpp move b32 -"),
            (
                "v_mfma_f32_32x32x8bf16_1k a[0:15], v[0:1], v[2:3], 0",
                "v_mfma_f32_32x32x8bf16_1k matrix bf16 -",
            ),
            (
                "v_dual_mov_b32 v0, 0 :: v_dual_add_f32 v1, v2, v3",
                "v_dual_mov_b32::v_dual_add_f32 move b32 -",
            ),
            ("buffer_load_dword v1, s[0:3], 0 offen lds", "buffer_load_dword copy b32 shared"),
            ("ds_cmpstore_b32 v0, v1, v2", "ds_cmpstore_b32 atomic b32 shared"),
            ("ds_bpermute_b32 v0, v1, v2", "ds_bpermute_b32 warp b32 -"),
            ("scratch_store_dwordx4 off, v[0:3], s0", "scratch_store_dwordx4 store b128 local"),
            ("s_buffer_load_b64 s[0:1], s[4:7], 0x0", "s_buffer_load_b64 load b64 const"),
        ] {
            let it = super::describe(text);
            let (data_type, space) = (
                it.result_type.map_or("-", |it| it.name()),
                it.space.map_or("-", |space| space.name()),
            );
            assert_eq!(format!("{} {} {data_type} {space}", it.name, it.class.name()), wanted);
        }
    }
}
