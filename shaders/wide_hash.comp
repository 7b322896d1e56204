#version 450
// Target: spirv1.4
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uvec2 keys[8]; uint64_t hashes[4]; int64_t balances[4]; double means[4]; };
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };  // (0, 1, 2, 7)

uint64_t scramble(uint64_t state) {
  state = (state ^ state >> 29) * 0x9e3779b97f4a7c15ul;
  return state << ints.w | state >> (64 - ints.w);
}

void main() {
  uint me = gl_LocalInvocationIndex;
  uint64_t hash = uint64_t(ints.y) << 40;
  int64_t balance = int64_t(ints.x);
  double total = 0.0;
  for (uint i = 2u * me; i < 2u * me + 2u; i++) {
    hash = scramble(hash + packUint2x32(keys[i]));
    balance = hash > 0x8000000000000000ul ? balance - int64_t(hash % 0x100000007ul) : max(balance, int64_t(hash) / -9l);
    total += double(unpackUint2x32(hash).y >> 4);
  }
  hashes[me] = hash;
  balances[me] = abs(balance) >> ints.z;
  means[me] = total * 0.5;
}
