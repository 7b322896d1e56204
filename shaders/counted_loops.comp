#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 2) in;
layout(set = 0, binding = 0) buffer Data { int seeds[8]; int results[2][4]; };
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };  // (0, 1, 2, 7)

// Each loop has the plain shape that one of the loop passes looks for.
void main() {
  uint me = gl_LocalInvocationIndex;
  int left[8];
  int right[8];
  // Neighbours with the same bounds, to fuse.
  for (int i = 0; i < 8; i++) left[i] = seeds[i] + i;
  for (int i = 0; i < 8; i++) right[i] = left[i] * 3;
  // Two independent statements, to split.
  for (int i = 1; i < 8; i++) {
    left[i] += left[i - 1];
    right[i] ^= 5;
  }
  // A test of the counter, to peel.
  int edge = int(me);
  for (int i = 0; i < 6; i++) {
    if (i < 2) edge += left[i]; else edge -= right[i + 1];
  }
  // An invariant test and product, to unswitch and to hoist.
  bool weighted = ints.y > ints.x;
  int scale = ints.w;
  int sum = 0;
  for (int i = 7; i >= 0; i -= 2) {
    if (weighted) sum += scale * edge + right[i]; else sum--;
  }
  [[unroll]] for (int row = 0; row < 4; row++) {
    int cell = sum;
    [[unroll]] for (int column = 0; column <= 4; column += 3) cell = cell * 2 + left[row + column];
    results[me][row] = cell;
  }
}
