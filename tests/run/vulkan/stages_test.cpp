// Each stage's pipeline, against the interpreter.

#include "run/stages/stages_test.h"

#include <gtest/gtest.h>

#include "run/vulkan/drivers.h"
#include "run/vulkan/harness/harness.h"
#include "run/vulkan/needs.h"
#include "spirv/tools.h"
#include "support/places.h"

namespace morph::run {
namespace {

void expect_valid_harness(const Module& module, const Inputs& inputs) {
  for (const HarnessUse use : {HarnessUse::Run, HarnessUse::Compile, HarnessUse::Idle}) {
    Harness harness = make_harness(module, inputs, use);
    harness.companions.push_back(harness.module.words());
    for (const Words& words : harness.companions) {
      EXPECT_EQ(validation_error(words, {.target_env = "vulkan1.3"}), std::nullopt);
    }
  }
}

class DriverStages : public Stages {
 protected:
  void SetUp() override {
    Stages::SetUp();
    if (find_driver_manifests().empty()) GTEST_SKIP() << "there is no Vulkan driver";
    if (!runner_.device().runs) GTEST_SKIP() << "the driver only compiles";
  }

  // Only with a layer that VK_LAYER_PATH names: Debian 12's is older than the driver, and rejects what it does not
  // know.
  static Driver validated_driver() {
    Driver driver = default_driver();
    if (std::getenv("VK_LAYER_PATH") != nullptr)
      driver.environment["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation";
    return driver;
  }

  // Nothing if the device lacks a feature, as Debian 12's lavapipe does for meshes and rays.
  std::optional<Outcome> on_driver(const Module& module, const Inputs& inputs, DriverTask task) {
    DriverRun run = runner_.run(module.words(), inputs, {.wall_seconds = 120}, task);
    EXPECT_EQ(run.log.find("Validation Error"), std::string::npos) << run.log;
    if (describe(run.outcome).starts_with("unsupported: the device lacks VK_")) return std::nullopt;
    return std::move(run.outcome);
  }

  // The driver must show every output and agree on it, and must differ once `good` is replaced by `bad`.
  void expect_agreement(const std::string& stage, const std::string& source, const std::string& good,
                        const std::string& bad, const Style& style = {}) {
    const Module module = shader(stage, source);
    const Inputs inputs = make_inputs(module, {.seed = 1, .size = 8, .style = style});
    expect_valid_harness(module, inputs);
    const std::optional<Outcome> compiled = on_driver(module, inputs, DriverTask::Compile);
    if (!compiled) GTEST_SKIP() << "the device lacks an extension";
    EXPECT_EQ(describe(*compiled), "compiled");
    const Outcome expected = interpret(module, inputs, {.device = choices_of(runner_.device(), module, inputs)});
    const auto against = [&](const Module& driven) {
      return compare(expected, on_driver(driven, inputs, DriverTask::Run).value(), inputs, Strictness::WithinBounds);
    };
    const Comparison same = against(module);
    EXPECT_EQ(same.detail, "");
    EXPECT_FALSE(same.coverage.skipped.contains(Cause::NotCaptured));
    EXPECT_EQ(against(shader(stage, std::string(source).replace(source.find(good), good.size(), bad))).verdict,
              Comparison::Verdict::Different);
  }

  VulkanRunner runner_{validated_driver(), test::program()};
};

TEST_F(DriverStages, Geometry) {
  expect_agreement("geom", R"(
    layout(lines_adjacency, invocations = 2) in; layout(line_strip, max_vertices = 5) out;
    layout(location = 0) in Block { ivec2 pair; mat2 turn; } corners[];
    layout(location = 1) out ivec3 numbers; layout(location = 2, component = 1) out float part;
    void main() {
      for (int i = 0; i < 3 + gl_InvocationID; i++) {
        gl_Position = gl_in[i].gl_Position;
        gl_PrimitiveID = gl_PrimitiveIDIn + 7;
        numbers = ivec3(corners[i].pair, gl_InvocationID);
        part = corners[3 - i].turn[1].x;
        EmitVertex();
        if (i == 1) EndPrimitive();
      }
    })",
                   "i == 1", "i == 0");
}

TEST_F(DriverStages, GeometryThatEmitsPoints) {
  expect_agreement("geom", R"(
    layout(points) in; layout(points, max_vertices = 2) out;
    void main() { gl_Position = gl_in[0].gl_Position.wzyx; EmitVertex(); })",
                   "wzyx", "wzxy");
}

TEST_F(DriverStages, TessellationControl) {
  expect_agreement("tesc", R"(
    layout(vertices = 3) out;
    layout(location = 0) in ivec2 given[];
    layout(location = 0) out ivec2 passed[]; layout(location = 1) patch out int total;
    void main() {
      gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID + 1].gl_Position;
      passed[gl_InvocationID] = given[gl_InvocationID] + gl_PrimitiveID;
      barrier();
      if (gl_InvocationID != 2) return;
      total = passed[0].x + passed[1].y + gl_PatchVerticesIn;
      gl_TessLevelOuter[1] = 0.0;
      gl_TessLevelInner[0] = 2.5;
    })",
                   "2.5", "3.5");
}

TEST_F(DriverStages, TessellationEvaluation) {
  for (const char* layout : {"triangles", "quads, fractional_odd_spacing, cw", "isolines, point_mode"}) {
    expect_agreement("tese", fmt::format("layout({}) in;", layout) + R"(
      layout(location = 0) in ivec2 given[]; layout(location = 1) patch in int shift;
      layout(location = 0) out ivec2 passed;
      void main() {
        gl_Position = gl_in[2].gl_Position + vec4(gl_TessCoord, gl_TessLevelOuter[1]);
        passed = given[3] + shift * gl_PrimitiveID;
      })",
                     "gl_TessCoord", "gl_TessCoord.yxz");
  }
}

TEST_F(DriverStages, Task) {
  expect_agreement("task", R"(
    layout(local_size_x = 4) in;
    struct Task { uint ids[4]; bool is_odd; };
    taskPayloadSharedEXT Task task;
    void main() {
      task.ids[gl_LocalInvocationIndex] = gl_GlobalInvocationID.x + gl_WorkGroupID.y;
      if (gl_LocalInvocationIndex == 3) task.is_odd = (gl_WorkGroupID.x & 1) != 0;
      EmitMeshTasksEXT(gl_WorkGroupID.x * 1000, 3, 1);
    })",
                   "1000", "1002", {.groups = {2, 3, 1}});
}

TEST_F(DriverStages, Mesh) {
  expect_agreement("mesh", R"(
    layout(local_size_x = 3) in; layout(triangles, max_vertices = 4, max_primitives = 2) out;
    struct Task { int shift; bool culls; };
    taskPayloadSharedEXT Task task;
    layout(location = 0) out Block { ivec2 pair; float parts[2]; } corners[];
    layout(location = 3) perprimitiveEXT out uint face[];
    void main() {
      uint me = gl_LocalInvocationIndex;
      SetMeshOutputsEXT(3, 1);
      gl_MeshVerticesEXT[me].gl_Position = vec4(gl_WorkGroupID, me);
      corners[me].pair[me & 1] = task.shift + 5;
      corners[me].parts[gl_WorkGroupID.x] = 0.5;
      if (me != 0) return;
      gl_PrimitiveTriangleIndicesEXT[0] = uvec3(2, 0, 1);
      gl_MeshPrimitivesEXT[0].gl_CullPrimitiveEXT = task.culls;
      face[0] = gl_NumWorkGroups.y;
    })",
                   "shift + 5", "shift + 4", {.groups = {2, 3, 1}});
}

TEST_F(DriverStages, APointForPointCoord) {
  expect_agreement("frag", "layout(location = 0) out vec2 at; void main() { at = gl_PointCoord.xy; }", ".xy", ".yx");
}

TEST_F(DriverStages, DeviceAddresses) {
  expect_agreement("comp", R"(
    layout(buffer_reference) buffer Leaf { int values[4]; };
    layout(buffer_reference) buffer Node { Leaf leaf; int count; };
    layout(push_constant) uniform Push { Node root; };
    layout(binding = 0) buffer Data { Leaf other; int sum; };
    void main() { root.count += 1; root.leaf.values[2] = other.values[1] + 20; sum = root.leaf.values[0]; })",
                   "+ 20", "+ 21");
}

TEST_F(DriverStages, RayQueries) {
  expect_agreement("comp", R"(
    layout(local_size_x = 4) in;
    layout(binding = 0) uniform accelerationStructureEXT scene;
    layout(binding = 1) buffer Data { ivec4 hits[]; };
    void main() {
      int me = int(gl_LocalInvocationIndex);
      rayQueryEXT query;
      rayQueryInitializeEXT(query, scene, 0, 0xff, vec3(16 * (me - 1), 0, 0), 0.0, vec3(0, 0, 1), 100.0);
      while (rayQueryProceedEXT(query)) {
        if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionAABBEXT) {
          rayQueryGenerateIntersectionEXT(query, 4.0);
        } else {
          rayQueryConfirmIntersectionEXT(query);
        }
      }
      hits[me].x = int(rayQueryGetIntersectionTypeEXT(query, true));
      if (hits[me].x == 0) return;
      hits[me].yzw = ivec3(rayQueryGetIntersectionInstanceCustomIndexEXT(query, true),
                           rayQueryGetIntersectionInstanceIdEXT(query, true), rayQueryGetIntersectionTEXT(query, true) + 0.25);
    })",
                   "0xff", "0x03");
}

TEST_F(DriverStages, WorkgroupBlocks) {
  expect_agreement("comp", R"(#extension GL_EXT_shared_memory_block : require
    shared Words { uint words[2]; }; shared Halves { u16vec4 halves; };
    layout(binding = 0) buffer Data { uint a; uint b; };
    void main() { words[0] = a * 65537u; words[1] = b; barrier(); a = halves.y + halves.z; })",
                   "halves.z", "halves.w");
}

TEST_F(DriverStages, ComputeDerivatives) {
  if (runner_.device().vulkan_version < "1.4") GTEST_SKIP() << "Debian 12's glslang and lavapipe lack the extension";
  expect_agreement("comp", R"(#extension GL_KHR_compute_shader_derivatives : require
    layout(local_size_x = 2, local_size_y = 2, derivative_group_quadsKHR) in;
    layout(binding = 0) buffer Data { float slopes[4]; };
    void main() { slopes[gl_LocalInvocationIndex] = dFdxFine(float(gl_LocalInvocationIndex * gl_LocalInvocationIndex)); })",
                   "dFdxFine", "dFdyFine");
}

TEST_F(DriverStages, CooperativeMatricesOfAShapeThatTheDeviceLists) {
  const auto source = [](int size) {
    return fmt::format("#define SIZE {}\n", size) + R"(#extension GL_KHR_cooperative_matrix : require
      #extension GL_KHR_memory_scope_semantics : require
      layout(local_size_x = 8) in;
      layout(binding = 0) buffer Given { float16_t given[256]; }; layout(binding = 1) buffer Made { float made[256]; };
      void main() {
        coopmat<float16_t, gl_ScopeSubgroup, SIZE, SIZE, gl_MatrixUseA> a;
        coopmat<float16_t, gl_ScopeSubgroup, SIZE, SIZE, gl_MatrixUseB> b;
        coopMatLoad(a, given, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
        coopMatLoad(b, given, 64, 8, gl_CooperativeMatrixLayoutColumnMajor);
        coopMatStore(coopMatMulAdd(a, b, coopmat<float, gl_ScopeSubgroup, SIZE, SIZE, gl_MatrixUseAccumulator>(1.0)), made, 0, 8,
                     gl_CooperativeMatrixLayoutRowMajor);
      })";
  };
  if (!runner_.device().name.starts_with("llvmpipe") || runner_.device().subgroup_size != 8 ||
      runner_.device().vulkan_version < "1.4") {
    GTEST_SKIP() << "these shapes are those of a recent lavapipe with 8 lanes";
  }
  expect_agreement("comp", source(8), "LayoutColumnMajor", "LayoutRowMajor");
  const Module odd = shader("comp", source(3));
  EXPECT_EQ(describe(runner_.run(odd.words(), make_inputs(odd), {}).outcome),
            "unsupported: the device lacks such 3 by 3 cooperative matrices");
}

TEST_F(DriverStages, AFloatAtomicThatIsOnlyDeclaredIsNotNeeded) {
  Module module = shader("comp", "layout(binding = 0) buffer Data { int n; }; void main() { n++; }");
  module.add(Position::end_of(Section::Capabilities), spv::OpCapability, 0, 0, {spv::CapabilityAtomicFloat64AddEXT});
  module.add(Position::end_of(Section::Extensions), spv::OpExtension, 0, 0,
             encode_string("SPV_EXT_shader_atomic_float_add"));
  const std::optional<Outcome> outcome = on_driver(module, make_inputs(module), DriverTask::Run);
  if (!outcome) GTEST_SKIP() << "the device lacks the extension";
  EXPECT_EQ(describe(*outcome), "result");
}

TEST_F(DriverStages, RayTracingCompilesAndNeverRuns) {
  const std::string payload = "layout(location = 0) rayPayloadInEXT struct { vec3 colour; bool hit; } payload;";
  const std::vector<std::pair<std::string, std::string>> sources = {
      {"rgen", R"(layout(binding = 0) uniform accelerationStructureEXT scene; layout(location = 0) rayPayloadEXT vec4 p;
                  void main() { while (true) traceRayEXT(scene, 0, 1, 0, 0, 0, p.xyz, 0.0, p.yzw, 9.0, 0); })"},
      {"rint", "hitAttributeEXT vec3 at; void main() { at = gl_ObjectRayOriginEXT; reportIntersectionEXT(1.0, 0); }"},
      {"rahit",
       payload + "hitAttributeEXT vec2 at; void main() { if (at.x > payload.colour.y) ignoreIntersectionEXT; }"},
      {"rchit", payload + "hitAttributeEXT vec3 at; void main() { payload.colour = at; }"},
      {"rmiss", payload + "layout(shaderRecordEXT) buffer R { float f; }; void main() { payload.hit = f > 0.0; }"},
      {"rcall", "layout(location = 0) callableDataInEXT int data; void main() { data++; }"}};
  for (const auto& [stage, source] : sources) {
    const Module module = shader(stage, source);
    const Inputs inputs = make_inputs(module);
    expect_valid_harness(module, inputs);
    const std::optional<Outcome> compiled = on_driver(module, inputs, DriverTask::Compile);
    if (!compiled) GTEST_SKIP() << "the device lacks ray tracing";
    EXPECT_EQ(describe(*compiled), "compiled") << stage;
    EXPECT_EQ(on_driver(module, inputs, DriverTask::Run).value().status, Status::Unsupported) << stage;
  }
}

TEST_F(DriverStages, CompilingEntersNoShader) {
  const std::string trap =
      "layout(buffer_reference) buffer B { int i; }; void trap() { uint64_t at = 8; B(at).i = 1; }";
  for (const auto& [stage, rest] : std::vector<std::pair<std::string, std::string>>{
           {"vert", "void main() { trap(); }"},
           {"geom", "layout(points) in; layout(line_strip, max_vertices = 2) out; void main() { trap(); }"},
           {"tesc", "layout(vertices = 1) out; void main() { trap(); }"},
           {"tese", "layout(quads) in; void main() { trap(); }"}}) {
    const Module module = shader(stage, trap + rest);
    EXPECT_EQ(describe(on_driver(module, make_inputs(module), DriverTask::Compile).value()), "compiled") << stage;
  }
}

using HarnessTest = Stages;

TEST_F(HarnessTest, ThatIsOnlyCompiledNeedsNoStoresBeforeTheFragmentShader) {
  const Module module = shader("vert", R"(layout(binding = 0) readonly buffer Data { vec4 items[]; };
      layout(location = 0) out vec4 item; void main() { item = items[gl_VertexIndex]; })");
  for (const HarnessUse use : {HarnessUse::Run, HarnessUse::Compile}) {
    const Harness harness = make_harness(module, make_inputs(module), use);
    EXPECT_EQ(needs_of(harness.module, reflect(harness.module)).features.contains("vertexPipelineStoresAndAtomics"),
              use == HarnessUse::Run);
  }
}

TEST_F(HarnessTest, HasACallableShaderForOneThatCalls) {
  const Module module =
      shader("rgen", "layout(location = 0) callableDataEXT vec2 data; void main() { executeCallableEXT(0, 0); }");
  expect_valid_harness(module, make_inputs(module));
  EXPECT_EQ(reflect(Module(make_harness(module, make_inputs(module)).companions.at(0))).stage,
            spv::ExecutionModelCallableKHR);
}

TEST_F(HarnessTest, IsValidAtEveryWidth) {
  const std::string varyings = R"(#extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(location = 0) WAY int a EACH; layout(location = 1) WAY f16vec2 b EACH; layout(location = 2) WAY dvec3 c EACH;
    layout(location = 4) WAY int16_t d EACH; layout(location = 5) WAY uint64_t e EACH; LAYOUT void main() {})";
  for (const auto& [stage, macros] : std::vector<std::pair<std::string, std::string>>{
           {"frag", "#define WAY flat in\n#define EACH\n#define LAYOUT\n"},
           {"vert", "#define WAY out\n#define EACH\n#define LAYOUT\n"},
           {"tesc", "#define WAY out\n#define EACH []\n#define LAYOUT layout(vertices = 2) out;\n"},
           {"tese", "#define WAY in\n#define EACH []\n#define LAYOUT layout(quads) in;\n"}}) {
    for (const char* version : {"vulkan1.0", "vulkan1.2"}) {
      const Module module = compile(stage, macros + varyings, version);
      ASSERT_EQ(reflect(module).inputs.size() + reflect(module).outputs.size(), 5U);
      expect_valid_harness(module, make_inputs(module));
    }
  }
}

}  // namespace
}  // namespace morph::run
