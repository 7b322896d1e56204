#version 450
// Target: spirv1.3
layout(local_size_x = 4, local_size_y = 2) in;
layout(set = 0, binding = 0, rgba32i) uniform readonly iimage2D heights;
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };  // (0, 1, 2, 7)
layout(set = 0, binding = 2, rgba32f) uniform image2DArray slopes;
layout(set = 0, binding = 3, r32ui) uniform uimage2D peaks;

ivec4 heightAt(ivec2 at) { return imageLoad(heights, clamp(at, ivec2(ints.x), imageSize(heights) - 1)); }

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  ivec4 here = heightAt(at);
  ivec4 slope = ivec4(0);
  bool peak = true;
  for (int i = 0; i < 4; i++) {
    ivec4 there = heightAt(at + (i < ints.z ? ivec2(2 * i - 1, 0) : ivec2(0, 2 * i - 5)));
    slope += abs(there - here);
    peak = peak && any(greaterThan(here.xy, there.xy));
  }
  ivec3 target = ivec3(at, here.w & ints.y);
  imageStore(slopes, target, imageLoad(slopes, target) + vec4(slope) * 0.25);
  if (peak) imageAtomicAdd(peaks, at >> 1, uint(here.z));
}
