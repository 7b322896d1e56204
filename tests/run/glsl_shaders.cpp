#include "run/glsl_shaders.h"

#include "base/error.h"
#include "run/process/process.h"
#include "spirv/module_file.h"

namespace morph::test {

void GlslTest::SetUp() {
  if (!run::find_program("glslangValidator")) GTEST_SKIP() << "glslangValidator is missing";
}

Module GlslTest::compile(const std::string& stage, const std::string& source, const std::string& target_env) {
  const ScratchFolder folder;
  const Path input = folder.path() / ("shader." + stage);
  const Path output = folder.path() / "shader.spv";
  write_file(input, "#version 460\n" + source);
  const auto result = run::run_process(
      {run::find_program("glslangValidator").value_or(""), "--target-env", target_env, input, "-o", output});
  if (!result.succeeded()) fail("{}", result.out);
  return Module(read_module_file(output));
}

Module GlslTest::resource_shader() {
  return compile("comp", R"(
    layout(local_size_x = 4) in;
    layout(constant_id = 3) const int kBias = 5;
    layout(constant_id = 1) const bool kFlip = false;
    layout(push_constant) uniform Push { int step; } push;
    layout(set = 2, binding = 1) uniform Scale { layout(row_major) mat2 turn; int factor; } scales[2];
    layout(binding = 0) buffer Data { int count; vec4 items[]; } data;
    layout(binding = 1) uniform texture2DArray layers;
    layout(binding = 2) uniform sampler filtering;
    layout(binding = 3) uniform samplerCube cube;
    layout(binding = 4) uniform sampler2DShadow shadow;
    layout(binding = 5) uniform isampler3D solid;
    layout(binding = 6) uniform samplerBuffer texels;
    layout(binding = 7, rgba8ui) uniform uimage2D picture;
    layout(binding = 8, r32f) uniform imageBuffer written;
    void main() {
      int me = int(gl_GlobalInvocationID.x);
      vec2 at = vec2(me * 2 + 1, 3) / 16.0;
      data.items[me] = textureLod(sampler2DArray(layers, filtering), vec3(at, me), 0.0);
      data.items[me + 4] = textureLod(cube, vec3(0.125, -1.0, 0.375), 0.0) + texelFetch(texels, me);
      data.items[me + 8] = vec4(scales[1].turn * at, textureLod(shadow, vec3(at, 0.53125), 0.0), kFlip ? 1 : 2);
      imageStore(picture, ivec2(me, 1), uvec4(texelFetch(solid, ivec3(1, 2, me), 0) + kBias * push.step));
      imageStore(written, me, vec4(scales[0].factor + data.count));
    })");
}

Module GlslTest::fragment_shader() {
  return compile("frag", R"(
    layout(location = 0) flat in int signed_input;
    layout(location = 1, component = 1) flat in uvec2 packed_input;
    layout(location = 2) in Block { flat mat2 turn; flat float pair[2]; };
    layout(location = 7) in vec2 smooth_input;
    layout(input_attachment_index = 1, binding = 0) uniform subpassInput below;
    layout(location = 0) out vec4 colour;
    layout(location = 2) out ivec3 numbers;
    layout(location = 3) out vec2 smooth_output;
    void main() {
      if (gl_FragCoord.x > 30.0) discard;
      colour = vec4(turn[1], pair[1], gl_FragCoord.y) + subpassLoad(below);
      numbers = ivec3(signed_input - 7, packed_input.y, gl_FrontFacing);
      smooth_output = smooth_input;
    })");
}

Module GlslTest::vertex_shader(const std::string& target_env) {
  return compile("vert", R"(
    layout(location = 0) in vec3 position;
    layout(location = 2) in ivec2 numbers;
    layout(binding = 0) uniform Camera { mat4 view; };
    layout(location = 1) out Block { flat int signed_output; mat2 turn; };
    layout(location = 5, component = 2) out float late;
    void main() {
      gl_Position = view * vec4(position, 1.0);
      signed_output = numbers.y - gl_VertexIndex;
      turn = mat2(view);
      late = position.y;
    })",
                 target_env);
}

}  // namespace morph::test
