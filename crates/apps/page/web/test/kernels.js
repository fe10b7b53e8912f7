// Small kernels of our own, whose right answers can be read off their text.

import { readFileSync } from "node:fs";
import { written } from "./support.js";

/** What would end the script, open a comment or load a picture if it became markup. */
export const MARKUP = "</script><!--<img src=x>";

const SOURCE = [
  "def total(data):",
  "    sum = 0",
  `    for x in data: # ${MARKUP}`,
  "        sum += x",
  "    return sum",
];

/** Its rows are numbered on the right. */
export function amdKernel(file, { name = "total", addend = "v2" } = {}) {
  const source = written("total.py", SOURCE.join("\n"));
  return written(
    file,
    `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
    .file 1 ${JSON.stringify(source)}
    .text
    .type "${name}",@function
    "${name}":
      .loc 1 2
      s_load_dwordx4 s[4:7], s[0:1], 0       // 0
      v_mov_b32 v1, 0                        // 1
      s_waitcnt lgkmcnt(0)                   // 2
    again:
      .loc 1 3
      global_load_dword v2, v0, s[4:5]       // 3
      s_add_i32 s6, s6, -1                   // 4
      .loc 1 4
      s_waitcnt vmcnt(0)                     // 5
      v_add_f32 v1, ${addend}, v1            // 6
      .loc 1 3
      v_add_u32 v0, 4, v0                    // 7
      s_cmp_eq_u32 s6, 0                     // 8
      s_cbranch_scc0 again                   // 9
      .loc 1 5
      global_store_dword v0, v1, s[4:5]      // 10
      s_endpgm                               // 11
    .rodata
    .amdhsa_kernel "${name}"
      .amdhsa_user_sgpr_kernarg_segment_ptr 1
      .amdhsa_next_free_vgpr 72
      .amdhsa_next_free_sgpr 8
      .amdhsa_accum_offset 72
    .end_amdhsa_kernel
    `,
  );
}

export function ptxKernel() {
  const source = written("<b>total.py", SOURCE.join("\n"));
  return written(
    "total.ptx",
    `.version 8.0
    .target sm_90
    .address_size 64
    .file 1 ${JSON.stringify(source)}
    .entry total(.param .u64 data) {
      .reg .f32 %sum, %x; .reg .pred %more; .reg .u64 %at;
      .loc 1 2 0
      ld.param.u64 %at, [data];              // 0
      mov.f32 %sum, 0.0;                     // 1
    again:
      .loc 1 3 0
      ld.global.f32 %x, [%at];               // 2
      .loc 1 4 0
      add.f32 %sum, %x, %sum;                // 3
      setp.lt.f32 %more, %sum, 1.0;          // 4
      @%more bra again;                      // 5
      .loc 1 5 0
      st.global.f32 [%at], %sum;             // 6
      ret;                                   // 7
    }`,
  );
}

/** Loops one after another, of three blocks and four instructions each. */
export function manyLoops(count) {
  const loop = (_, at) => `loop${at}: s_cbranch_vccz skip${at}
    v_add_f32 v1, v0, v1
    skip${at}: s_cmp_eq_u32 s0, ${at}
    s_cbranch_scc0 loop${at}`;
  const body = Array.from({ length: count }, loop).join("\n");
  const head = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n.type loops,@function\nloops:';
  return written(`loops${count}.s`, `${head}\ns_mov_b32 s0, 0\n${body}\ns_endpgm\n`);
}

/** A loop round a branch with two arms. Its rows are numbered on the right. */
export function twoArms() {
  return written(
    "arms.s",
    `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
    .type arms,@function
    arms:
      s_load_dwordx4 s[4:7], s[0:1], 0       // 0
      v_mov_b32 v1, 0                        // 1
      v_accvgpr_write_b32 a0, v0             // 2
      s_waitcnt lgkmcnt(0)                   // 3
    again:
      global_load_dwordx2 v[2:3], v0, s[4:5] // 4
      s_cmp_eq_u32 s6, 0                     // 5
      s_cbranch_scc0 other                   // 6
      v_mov_b32 v1, 1.0                      // 7
      s_branch both                          // 8
    other:
      s_waitcnt vmcnt(0)                     // 9
      v_mov_b32 v3, 0                        // 10
      v_add_f32 v2, v1, v2                   // 11
    both:
      s_waitcnt vmcnt(0)                     // 12
      global_store_dwordx2 v0, v[2:3], s[4:5] // 13
      v_fmac_f32 v1, v2, v3                  // 14
      s_add_i32 s6, s6, -1                   // 15
      s_cbranch_scc0 again                   // 16
      v_accvgpr_read_b32 v2, a0              // 17
      global_store_dword v2, v1, s[4:5]      // 18
      s_endpgm                               // 19
    `,
  );
}

/** Kernels that are instances of one template. Each is shorter than the last, with more registers. */
export function family(file, count, registers = (at) => 4 * at + 8) {
  const kernel = (_, at) => {
    const name = `_Z4tileIfLi${at}ELi64EEvv`;
    return `.text
    .type ${name},@function
    ${name}:
    ${"v_add_f32 v1, v0, v1\n".repeat(Math.max(1, 60 - at))}
    s_endpgm
    .rodata
    .amdhsa_kernel ${name}
      .amdhsa_next_free_vgpr ${registers(at)}
      .amdhsa_next_free_sgpr 8
      .amdhsa_accum_offset 4
    .end_amdhsa_kernel`;
  };
  const all = Array.from({ length: count }, kernel);
  return written(file, ['.amdgcn_target "amdgcn-amd-amdhsa--gfx942"', ...all, ""].join("\n"));
}

/** The same loops, with two of their comparisons changed. */
export function editedLoops(count) {
  const text = readFileSync(manyLoops(count), "utf8");
  return written("edited.s", text.replace("s0, 5\n", "s0, 55\n").replace("s0, 15\n", "s0, 51\n"));
}

/** A made-up profile of a loop whose wait takes so many cycles, and all else 200. */
export function trace(file, waiting) {
  const source = written("wait.py", `x = load() # ${MARKUP}\ny += x\ndone()\n`);
  const rows = [
    [0, "v_mov_b32_e32 v1, 0", 1, 20, 0, 3],
    [4, "global_load_dword v2, v0, s[4:5]", 10, 40, 0, 1],
    [12, "s_waitcnt vmcnt(0)", 10, waiting, waiting, 2],
    [16, "v_add_f32_e32 v1, v2, v1", 10, 80, 0, 2],
    [20, "s_cbranch_scc0 65531", 10, 40, 0, 2],
    [24, "s_endpgm", 1, 20, 0, 3],
  ].map(([at, text, hits, latency, stall, line]) =>
    [1, at, `"${text}"`, hits, latency, stall, 0, `${source}:${line}`].join(),
  );
  const heading = "CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle,Source";
  return written(file, [heading, "1,0,; total,0,0,0,0,", ...rows, ""].join("\n"));
}
