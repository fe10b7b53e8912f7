// Kernels with every kind of path, wait and spill. They need no ROCm header or library.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define LANE __builtin_amdgcn_workitem_id_x()
#define LIKELY(condition) __builtin_expect(condition, 1)
#define UNROLLED _Pragma("unroll")

kernel void branches(global int *data, global float *out, int limit) {
  int value = data[LANE], other = data[LANE + 64];
  if (value > limit) {
    other = other * 3 + data[value];
    if (other & 4) out[other] = 1.0f;
  } else if (value & 1) {
    other = data[other] / (value | 2);
  } else {
    data[other] = value;
  }
  if (limit > 7) other += data[limit];
  out[LANE + __builtin_amdgcn_workitem_id_y()] = other + __builtin_amdgcn_workitem_id_z();
}

// The arms are so short and likely that no branch skips them.
kernel void masks(global int *data, local int *bins) {
  int value = data[LANE], other = data[LANE + 64], kept = value * 5;
  if (LIKELY(value > 3)) {
    bins[other] = value;
    kept = other + 1;
  }
  if (LIKELY(other > 9)) {
    bins[3] = value;
    value = kept ^ 77;
  } else {
    data[kept] = value;
    value = other - kept;
  }
  if (LIKELY(value != 12)) bins[value] = kept;
  data[LANE] = value + kept;
}

kernel void loops(global int *data, constant int *table, int rows) {
  int total = 0, found;
  for (int row = 0; row < rows; row++) {
    int at = data[row + LANE];
    while (at > 0) {
      if (at == table[row]) { found = at; break; }
      if (at & 8) { at -= 3; continue; }
      total += data[at];
      at = data[at + 1];
      if (total == 99) return;
    }
    if (at > 0) data[row] = found;
  }
  data[LANE] = total;
}

kernel void pipeline(global float4 *data, int steps) {
  local float4 tile[256];
  float4 next = data[LANE], after = data[LANE + 256], total = 0;
  for (int step = 2; step < steps; step++) {
    tile[LANE] = next;
    next = after;
    after = data[LANE + 256 * step];
    __builtin_amdgcn_s_barrier();
    total += tile[LANE ^ 1] * tile[LANE ^ 34] + tile[step & 255];
  }
  data[LANE] = total + next;
}

kernel void switches(global int *data, int mode) {
  int value = data[LANE];
  switch (mode) {
    case 0: value += data[7]; break;
    case 1: value *= value;
    case 5: data[1] = value; break;
    case 9: return;
  }
  switch (value) {
    case 2: value = data[value + LANE]; break;
    case 3: data[9] = 1; break;
    case 40: __builtin_trap();
    default: value >>= 2;
  }
  data[LANE] = value;
}

__attribute__((noinline)) float2 leaf(global float *data, float a, float b) {
  return a > b ? (float2)(data[0], a) : (float2)(b, a * b);
}

__attribute__((noinline)) float2 last_call(global float *data, float a) {
  return leaf(data + 1, a + 1.0f, 2.0f);
}

__attribute__((noinline)) float middle(global float *data, float a, float b) {
  float kept = data[3] * b;
  return last_call(data, a).x * kept + leaf(data, kept, a).y;
}

kernel void calls(global float *data, int count) {
  float total = data[LANE];
  for (int i = 0; i < count; i++)
    if (total > 0) total += middle(data, total, data[i]);
  data[LANE] = total;
}

kernel void halves(global half *h, local half *shared, global half2 *out, global uchar *bytes) {
  half2 a = (half2)(h[LANE], h[LANE * 3 + 70]), b = (half2)(shared[LANE], shared[LANE * 5]);
  half2 c = (half2)(shared[LANE * 7], h[LANE * 9]);
  out[LANE] = a * b + c.yx;
  ((global ushort2 *)out)[LANE + 64] = (ushort2)(bytes[LANE], bytes[LANE * 3]);
  h[LANE] = __builtin_fmaf16(a.x, b.y, c.x);
}

kernel void packed(global float2 *data, global float *scales, float scale) {
  float2 value = data[LANE] * scales[LANE] + scale;
  data[LANE] = value * data[LANE + 64].yx + scales[LANE + 64];
}

kernel void pointers(global int *data, local int *shared, global ulong *addresses) {
  generic int *either = data[LANE] ? (generic int *)data : (generic int *)shared;
  generic int *other = (generic int *)addresses[LANE];
  int a = either[LANE], b = shared[LANE], c = data[LANE + 99], d = other[1];
  either[b] = c;
  data[LANE] = a + d + __atomic_fetch_add(other, a, __ATOMIC_ACQ_REL);
}

kernel void reduces(global int *data, global int *total) {
  int value = data[LANE];
  if (value > 0) {
    value += __builtin_amdgcn_update_dpp(0, value, 0x111, 0xf, 0xf, true);
    value += __builtin_amdgcn_update_dpp(7, value, 0x112, 0x3, 0xf, false);
    data[LANE] = __atomic_fetch_add(total, value, __ATOMIC_RELAXED);
  }
}

#if defined(__GFX9__) || defined(__GFX10__)
kernel void straight_to_lds(global int *data) {
  local int tile[128];
  __builtin_amdgcn_global_load_lds(data + LANE, tile, 4, 0, 0);
  int value = data[LANE + 64];
  __builtin_amdgcn_global_load_lds(data + LANE + 128, tile + 64, 4, 0, 0);
  data[value] = 1;
  // LLVM 22 would read the tile without waiting for it.
  __builtin_amdgcn_s_waitcnt(0);
  data[LANE] = tile[LANE ^ 1];
}
#endif

#define HOLD(type, count, from)                                   \
  type held[count];                                               \
  UNROLLED for (int i = 0; i < count; i++) held[i] = from[LANE + i]
#define RELEASE(count, to) UNROLLED for (int i = 0; i < count; i++) to[LANE + i] = held[count - 1 - i]
#define FILL_TABLE                                                \
  int table[80];                                                  \
  UNROLLED for (int i = 0; i < 80; i++) table[i] = i < 8 ? keys[i + LANE] : i

__attribute__((amdgpu_num_vgpr(32)))
kernel void spills_vectors(volatile global float4 *data) {
  HOLD(float4, 18, data);
  RELEASE(18, data);
}

__attribute__((amdgpu_num_sgpr(32)))
kernel void spills_scalars(volatile constant int4 *from, volatile global int4 *to) {
  int4 held[10];
  UNROLLED for (int i = 0; i < 10; i++) held[i] = from[i];
  if (from[11].x) to[99] = 0;
  RELEASE(10, to);
}

kernel void indexes(global int *keys) {
  FILL_TABLE;
  for (int i = 0; i < keys[0]; i++) table[keys[i]] += table[2];
  keys[LANE] = table[keys[LANE]] + table[5];
}

__attribute__((amdgpu_num_vgpr(40)))
kernel void indexes_and_spills(volatile global float4 *data, global int *keys) {
  FILL_TABLE;
  HOLD(float4, 22, data);
  for (int i = 0; i < keys[0]; i++) table[keys[i]] += table[2];
  RELEASE(22, data);
  keys[LANE] = table[keys[LANE]] + table[5];
}

// Its slots lie beyond what an instruction's own offset reaches.
__attribute__((amdgpu_num_vgpr(40)))
kernel void spills_far(volatile global float4 *data, global int *keys) {
  int table[1200];
  HOLD(float4, 22, data);
  _Pragma("nounroll") for (int i = 0; i < keys[0]; i++) table[i] = keys[i];
  RELEASE(22, data);
  keys[LANE] = table[keys[LANE]] + table[keys[1]];
}

#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
__attribute__((amdgpu_num_vgpr(32)))
kernel void multiplies_and_spills(volatile global float4 *data, global half4 *a, int steps) {
  HOLD(float4, 10, data);
  float4 total = data[99];
  for (int k = 0; k < steps; k++)
    total = __builtin_amdgcn_mfma_f32_16x16x16f16(a[k + LANE], a[k + 64], total, 0, 0, 0);
  data[99] = total;
  RELEASE(10, data);
}
#endif
