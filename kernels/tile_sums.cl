// Local memory, barriers and atomics.
kernel void tile_sums(global const int* values, global int* sums, volatile global uint* largest, uint count) {
  local int tile[64];
  const uint lane = get_local_id(0);
  const size_t at = get_global_id(0);
  tile[lane % 64] = at < count ? values[at] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint stride = 32; stride != 0; stride >>= 1) {
    if (lane < stride) tile[lane] += tile[lane + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lane == 0) {
    sums[get_group_id(0)] = tile[0];
    atomic_max(largest, abs(tile[0]));
  }
}
