#version 450
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Data { uint samples[32]; uint counts[8]; uint tallest; };
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };  // (0, 1, 2, 7)

shared uint bins[8];

uint binOf(uint value) {
  uint folded = bitfieldReverse(value) >> 27u ^ value;
  if (findMSB(value) > ints.w) return bitfieldExtract(folded, ints.z, 3);
  return folded & uint(ints.w);
}

void main() {
  uint me = gl_LocalInvocationIndex;
  bins[me] = uint(ints.x);
  barrier();
  uint at = me;
  do {
    if (samples[at] % 5u == 4u) continue;
    atomicAdd(bins[binOf(samples[at])], uint(ints.y));
  } while ((at += 8u) < 32u);
  barrier();
  counts[me] = bins[me];
  atomicMax(tallest, bins[me]);
}
