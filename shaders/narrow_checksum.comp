#version 450
// Target: spirv1.5
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint words[16]; ivec4 sums[4]; };
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };  // (0, 1, 2, 7)

uint8_t crc(uint8_t state, uint8_t byte) {
  state ^= byte;
  for (int bit = 0; bit < 3; bit++) state = int8_t(state) < int8_t(0) ? state << 1 ^ uint8_t(ints.w) : state << 1;
  return state;
}

void main() {
  uint me = gl_LocalInvocationIndex;
  uint8_t state = uint8_t(me);
  u16vec2 fletcher = u16vec2(ints.yx);
  int16_t lowest = int16_t(0);
  float16_t level = float16_t(0);
  for (uint i = me; i < 16u; i += 4u) {
    u8vec4 bytes = unpack8(words[i] * 0x9e3779b1u);
    state = crc(state, bytes[i >> 2]);
    fletcher.x = (fletcher.x + uint16_t(bytes.w)) % uint16_t(255);
    fletcher.y += fletcher.x * uint16_t(431);
    lowest = min(lowest, int16_t(int8_t(bytes.y)) * int16_t(ints.w) >> ints.z);
    level += float16_t(bytes.z >> 4) * float16_t(0.5);
  }
  sums[me] = ivec4(state, pack32(fletcher), lowest, level);
}
