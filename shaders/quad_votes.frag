#version 450
// Target: spirv1.3
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_vote : require
layout(location = 0) out ivec4 color;
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };  // (0, 1, 2, 7)

// Nothing here depends on the size of a subgroup: values that differ stay within their quad.
ivec2 quadMax(ivec2 own) {
  own = max(own, subgroupQuadSwapHorizontal(own));
  return max(own, subgroupQuadSwapVertical(own));
}

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  int heat = (pixel.x * 5 ^ pixel.y * 3) & 15;
  int rounds = subgroupMin(ints.z);
  for (int round = ints.x; round < rounds; round++) {
    int across = subgroupQuadSwapDiagonal(heat);
    if (across > heat) heat += (across - heat) >> 1;
    heat ^= subgroupBroadcastFirst(ints.w) + round;
  }
  ivec2 hottest = quadMax(ivec2(heat, -heat));
  int agreed = subgroupAllEqual(ints.w) && !subgroupAny(ints.x > ints.y) ? subgroupOr(ints.w) : -1;
  color = ivec4(hottest, heat, agreed);
}
