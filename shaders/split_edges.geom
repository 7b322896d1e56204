#version 450
layout(triangles, invocations = 2) in;
layout(line_strip, max_vertices = 12) out;
layout(location = 0) in ivec2 tags[];
layout(location = 0) flat out int label;
layout(set = 0, binding = 1) uniform Ints { ivec4 ints; };  // (0, 1, 2, 7)

void emit(vec4 position, int number) {
  gl_Position = position;
  label = number * ints.w + gl_PrimitiveIDIn;
  EmitVertex();
}

void main() {
  for (int edge = gl_InvocationID; edge < 3; edge += ints.y) {
    int next = (edge + 1) % 3;
    if (tags[edge].x == tags[next].x && gl_InvocationID != ints.x) continue;
    vec4 from = gl_in[edge].gl_Position;
    vec4 to = gl_in[next].gl_Position;
    emit(from, edge);
    for (int cut = 0; cut < (tags[edge].y & 3) && cut < ints.z; cut++) {
      from = (from + to) * 0.5;
      emit(from, cut - edge);
    }
    emit(to, next);
    EndPrimitive();
  }
}
