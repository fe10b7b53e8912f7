//! Profiles of the samples, whose numbers are made up. The library's tests use this file too.

use isascope_containers::Walk;
use isascope_profiles::writer::{Launch, Report};

use crate::files::sample;

pub const REDUCE: &str = "_Z6reducePKfjPf";

/// That of `reduce` for sm_80. These are the instructions that tests name:
///
/// ```text
/// 00b0  MOV R3, 0x4             the head of the loop
/// 00d0  LDG.E R2, [R2.64]       raises scoreboard 2
/// 0110  FADD R5, R2, R5         waits for it
/// 0120  @!P0 BRA 0xb0
/// 0140  SHFL.DOWN PT, R2, …     raises scoreboard 0
/// 0190  FADD R2, R2, R5         waits for it
/// 0230  BAR.SYNC 0x0
/// 0240  @P1 EXIT                only a block's first warp goes on
/// 0290  @!P0 LDS R2, [R0.X4]    raises scoreboard 0
/// 02b0  SHFL.DOWN PT, R3, R2 …  waits for it
/// ```
pub fn reduce_cubin() -> Vec<u8> {
    Walk::path(sample("reduce.fatbin")).next().unwrap().unwrap().unpack().unwrap().to_vec()
}

/// How often each instruction runs if 8 warps in 4 blocks each go round the loop 10 times.
pub fn executed() -> impl Iterator<Item = (i64, u64)> {
    (0..=0x390).step_by(16).map(|at| match at {
        0xb0..=0x120 => (at, 80),
        0x250.. => (at, 4),
        _ => (at, 8),
    })
}

/// Such a launch with 400 samples, and so many more that wait for the load. Each stands for 100 ns.
pub fn reduce_launch(waiting: u64) -> Launch {
    Launch::new(REDUCE, [4, 1, 1], [64, 1, 1])
        .metric("gpu__time_duration.sum", (400 + waiting) as f64 * 100.0)
        .series("inst_executed", executed())
        .series("thread_inst_executed", executed().map(|(at, warps)| (at, 32 * warps)))
        .series("memory_l2_theoretical_sectors_global", [(0xd0, 80 * 32)])
        .series("memory_l2_theoretical_sectors_global_ideal", [(0xd0, 80 * 4)])
        .stalls("long_scoreboard", [(0x110, waiting)])
        .stalls("long_scoreboard_not_issued", [(0x110, waiting / 2)])
        .stalls("barrier", [(0x240, 200)])
        .stalls("short_scoreboard", [(0x190, 50), (0x2b0, 30)])
        .stalls("wait", [(0x120, 40)])
        .stalls("selected", [(0xd0, 60)])
        .stalls("misc", [(0x10, 20)])
}

pub fn report_of(cubin: &[u8], launches: &[Launch]) -> Vec<u8> {
    launches.iter().fold(Report::new(7).module(cubin, &[], &[]), Report::launch).bytes
}

/// `saxpy` for gfx942, as `llvm-objdump` prints it, with its offsets.
pub const SAXPY: [(u64, &str); 18] = [
    (0x00, "s_load_dwordx2 s[4:5], s[0:1], 0x0"),
    (0x08, "v_lshl_add_u32 v0, s2, 8, v0"),
    (0x10, "s_waitcnt lgkmcnt(0)"),
    (0x14, "v_cmp_gt_u32_e32 vcc, s4, v0"),
    (0x18, "s_and_saveexec_b64 s[2:3], vcc"),
    (0x1c, "s_cbranch_execz 18"),
    (0x20, "s_load_dwordx4 s[8:11], s[0:1], 0x8"),
    (0x28, "v_mov_b32_e32 v1, 0"),
    (0x2c, "v_lshlrev_b64 v[0:1], 2, v[0:1]"),
    (0x34, "s_waitcnt lgkmcnt(0)"),
    (0x38, "v_lshl_add_u64 v[2:3], s[8:9], 0, v[0:1]"),
    (0x40, "v_lshl_add_u64 v[0:1], s[10:11], 0, v[0:1]"),
    (0x48, "global_load_dword v4, v[2:3], off"),
    (0x50, "global_load_dword v5, v[0:1], off"),
    (0x58, "s_waitcnt vmcnt(0)"),
    (0x5c, "v_fmac_f32_e32 v5, s5, v4"),
    (0x60, "global_store_dword v[0:1], v5, off"),
    (0x68, "s_endpgm"),
];

pub const SAXPY_NAME: &str = "_Z5saxpyjfPKfPf";

/// Where it starts in its code object.
pub const SAXPY_START: u64 = 0x1900;

/// The cycles that two waves stall at an offset. Each instruction takes them 8 more to issue.
pub fn saxpy_stall(offset: u64) -> u64 {
    [(0x10, 100), (0x34, 200), (0x58, 3000)].iter().find(|it| it.0 == offset).map_or(0, |it| it.1)
}

pub fn saxpy_trace() -> String {
    let row = |(offset, text): (u64, &str)| {
        let (address, stall) = (SAXPY_START + offset, saxpy_stall(offset));
        format!("1,{address},\"{text}\",2,{},{stall},0,\n", stall + 8)
    };
    format!(
        "CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle,Source\n\
         1,{SAXPY_START},; {SAXPY_NAME},0,0,0,0,\n{}",
        String::from_iter(SAXPY.map(row))
    )
}
