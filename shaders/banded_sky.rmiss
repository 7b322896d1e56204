#version 460
// Target: spirv1.4
#extension GL_EXT_ray_tracing : require
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };  // (0, 1, 2, 7)

struct Bounce {
  vec3 colour;
  int material;
};
layout(location = 0) rayPayloadInEXT Bounce bounce;

void main() {
  vec3 direction = gl_WorldRayDirectionEXT;
  vec3 colour = bounce.colour;
  int band = ints.x;
  for (float edge = 1.5; band < ints.w && direction.y < edge; edge -= 0.375) {
    switch (band++ % 3) {
      case 0: colour.b += edge;
      case 1: colour = colour.gbr; break;
      default: colour *= 0.5;
    }
  }
  bounce.colour = colour + abs(direction.zxy);
  if ((gl_LaunchIDEXT.x & 1u) == uint(ints.y)) bounce.material = band;
}
