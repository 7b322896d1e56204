#version 450
// Target: spirv1.5
layout(location = 0) in vec3 position;
layout(location = 1) in ivec2 tags;
layout(location = 0) out Shading { vec3 light; flat uvec2 marks; } shading;
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };  // (0, 1, 2, 7)

struct Lamp {
  vec3 place;
  uint marks[2];
};
struct Room {
  mat2 turn;
  Lamp lamps[2];
};
layout(set = 0, binding = 2, row_major) uniform Scene { Room rooms[2]; };
layout(push_constant) uniform View { vec2 shift; int skipped; } view;

void dim(inout Lamp lamp, int by) {
  lamp.place[by] *= 0.5;
  lamp.marks[by & 1] <<= ints.z;
}

void main() {
  Room room = rooms[gl_VertexIndex & ints.y];
  dim(room.lamps[tags.x & 1], tags.y);
  Lamp chosen = gl_VertexIndex == view.skipped ? Lamp(position, uint[2](7u, 9u)) : room.lamps[0];
  vec3 light = vec3(0.0);
  for (int i = ints.x; i < 2; i++) light += abs(room.lamps[i].place - position);
  shading.light = max(light, chosen.place);
  shading.marks = uvec2(chosen.marks[0] + gl_InstanceIndex, room.lamps[1].marks[tags.x >> 1]);
  gl_Position = vec4(abs(room.turn * position.xy) + view.shift, 0.5, 1.0);
}
