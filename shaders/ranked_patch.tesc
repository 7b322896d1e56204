#version 450
layout(vertices = 4) out;
layout(location = 0) in ivec2 keys[];
layout(location = 0) out int ranks[];
layout(location = 1) patch out int order;
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };  // (0, 1, 2, 7)

int rank_of(int own) {
  int rank = ints.x;
  for (int other = 0; other < 4; other++) {
    if (keys[other].x < keys[own].x || (keys[other].x == keys[own].x && other < own)) rank++;
  }
  return rank;
}

void main() {
  ranks[gl_InvocationID] = rank_of(gl_InvocationID);
  gl_out[gl_InvocationID].gl_Position = gl_in[3 - gl_InvocationID].gl_Position * float(ints.z);
  gl_TessLevelOuter[gl_InvocationID] = float((keys[gl_InvocationID].y & 3) + ints.y);
  barrier();
  if (gl_InvocationID == ints.y) {
    int digits = gl_PrimitiveID;
    for (int vertex = 0; vertex < 4; vertex++) digits = digits * 4 + ranks[vertex];
    order = digits;
    gl_TessLevelInner[0] = float(ranks[0] + 1);
    gl_TessLevelInner[1] = float(ranks[3] + ints.z);
  }
}
