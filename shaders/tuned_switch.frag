#version 450
// Target: spirv1.6
#extension GL_EXT_terminate_invocation : require
layout(location = 0) out uvec4 color;
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };  // (0, 1, 2, 7)

layout(constant_id = 0) const int kRounds = 3;
layout(constant_id = 1) const bool kMirrored = true;
layout(constant_id = 2) const uint kStride = 5u;
layout(constant_id = 3) const int kSlots = 3;
const uvec2 kSteps = uvec2(kStride * 2u + 1u, kMirrored ? ~kStride : kStride << 3);

uint advance(uint state, int turn) {
  switch (state & 7u) {
    case 0u: return state + kSteps.x;
    case 1u:
    case 6u: state ^= kSteps.y;
    default: state += uint(turn); break;
    case 3u:
      switch (turn - ints.z) {
        case -2: state >>= 1; break;
        case 0: return ~state;
      }
    case 4u: state *= kStride;
  }
  return state + 1u;
}

void main() {
  uvec2 pixel = uvec2(kMirrored ? gl_FragCoord.yx : gl_FragCoord.xy);
  uint slots[kSlots + 1];
  for (int i = 0; i <= kSlots; i++) slots[i] = pixel.x * 3u + pixel.y + uint(i);
  for (int turn = ints.x; turn < kRounds; turn++) slots[turn % kSlots] = advance(slots[turn % kSlots + 1], turn);
  if (pixel == uvec2(2, ints.y)) discard;
  if (pixel == uvec2(ints.y, 3)) terminateInvocation;
  color = uvec4(slots[0], slots[1], slots[2], advance(slots[0] ^ slots[kSlots], ints.z));
}
