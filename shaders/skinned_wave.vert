#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in uvec2 joints;
layout(location = 0) out vec4 tint;
layout(location = 1) flat out ivec2 cell;
layout(set = 0, binding = 0) uniform Reals { vec4 reals; };  // (0, 1, 2, 32)
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };   // (0, 1, 2, 7)

struct Joint {
  vec3 shift;
  int turns;
};

Joint joint(uint index) {
  return Joint(vec3(index & 3u, (index >> 2u) & 3u, reals.y), int(index & 7u) % (ints.z + 1));
}

vec3 pose(vec3 point, Joint by) {
  for (int turn = ints.x; turn < by.turns; turn++) point = vec3(-point.y, point.x, point.z);
  return point + by.shift;
}

void main() {
  vec3 blended = vec3(reals.x);
  for (int i = 0; i < 2; i++) blended += 0.5 * pose(position.xyz, joint(joints[i]));
  switch (gl_VertexIndex & 3) {
    case 0: blended.z += reals.z;
    case 1: blended.xy = blended.yx; break;
    case 2: blended = abs(blended); break;
  }
  cell = ivec2(floor(blended.xy));
  tint = vec4(clamp(blended, 0.0, 4.0) * 0.25, 1.0);
  gl_Position = vec4(blended, 1.0);
}
