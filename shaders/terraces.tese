#version 450
layout(quads, equal_spacing, ccw) in;
layout(location = 0) in vec2 heights[];
layout(location = 1) patch in int steps;
layout(location = 0) out vec2 height;
layout(location = 1) flat out int band;
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };  // (0, 1, 2, 7)

vec4 between(vec4 a, vec4 b, float share) { return a * (1.0 - share) + b * share; }

void main() {
  vec2 at = gl_TessCoord.xy;
  vec4 near = between(gl_in[0].gl_Position, gl_in[1].gl_Position, at.x);
  vec4 far = between(gl_in[3].gl_Position, gl_in[2].gl_Position, at.x);
  ivec2 cell = ivec2(at * 4.0 + 0.5);
  vec2 level = heights[cell.x & 3];
  int count = gl_PrimitiveID;
  for (int ring = ints.x; ring <= (steps & 3); ring++) {
    if (max(abs(cell.x - ints.z), abs(cell.y - 2)) < ring) break;
    level += heights[ring] * 0.25;
    count += ints.w;
  }
  height = level;
  band = count;
  gl_Position = between(near, far, at.y) + vec4(0.0, level.x, 0.0, 0.0);
}
