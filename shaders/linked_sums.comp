#version 460
// Target: spirv1.5
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(local_size_x = 4) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) buffer Node { uvec4 values; Node next; };
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint words[]; };
layout(push_constant) uniform Addresses { Node first; Words seen; uvec2 sums; };
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };  // (0, 1, 2, 7)

uint swap(Words into, uint at, uint value) {
  uint old = into.words[at];
  into.words[at] = value;
  return old;
}

void main() {
  uint me = gl_GlobalInvocationID.x;
  uint sum = seen.words[me];
  int depth = ints.x;
  for (Node node = first; uvec2(node) != uvec2(0u) && depth < ints.w; node = node.next) {
    uint value = node.values[(me + depth++) & 3u];
    if (value % 3u == uint(ints.y)) continue;
    sum = sum * 31u + swap(Words(sums), me, value + sum);
    // The two addresses may be the same.
    sum ^= seen.words[me] << ints.z;
  }
  Words(sums).words[me] += sum;
}
