#include "run/inputs/inputs_file.h"
#include "run/stages/stages_test.h"
#include "run/stages/tessellator.h"

namespace morph::run {
namespace {

using Sort = Output::Sort;

constexpr const char* kStrips = R"(
    layout(lines, invocations = 2) in;
    layout(line_strip, max_vertices = 4) out;
    layout(location = 0) in int given[];
    layout(location = 0) out int passed;
    void main() {
      for (int k = 0; k < 2 + gl_InvocationID; ++k) {
        gl_Position = gl_in[k % 2].gl_Position;
        passed = given[1] + 10 * gl_PrimitiveIDIn;
        EmitVertex();
        if (k == 1) EndPrimitive();
      }
    })";

TEST_F(Stages, AGeometryShaderGivesItsVerticesAndTheirStrips) {
  const Module module = shader("geom", kStrips);
  const Inputs inputs = make_inputs(module);
  const Outcome outcome = interpret(module, inputs);
  // The second invocation of the second primitive.
  const size_t first = size_t{3} * 4;
  const Output& strips = output_of(outcome, Sort::Call, {0, spv::OpEmitVertex});
  for (size_t k = 0; k < 4; ++k) EXPECT_EQ(word_at(strips, first + k), (std::array{1U, 2U, 1U, 0U}[k]));
  EXPECT_EQ(word_at(output_of(outcome, Sort::Varying), first), inputs.locations.at(0)[3][0] + 10);
  EXPECT_EQ(word_at(output_of(outcome, Sort::Position), first + 1, 2),
            inputs.locations.at(location_of(spv::BuiltInPosition))[3][2]);
  EXPECT_EQ(place_text(strips, first * sizeof(LocationValue)), "OpEmitVertex, vertex 0 of invocation 3, component 0");
  expect_seen("geom", kStrips, "EndPrimitive()", "");
  expect_seen("geom", kStrips, "2 + gl", "1 + gl");
  expect_seen("geom", kStrips, "2 + gl_InvocationID", "3");
}

TEST_F(Stages, EmittingAVertexForgetsTheOutputsAndHasALimit) {
  const std::string head = "layout(points) in; layout(points, max_vertices = 2) out; layout(location = 0) out int n;";
  const Outcome twice = run_plainly(shader("geom", head + "void main() { n = 1; EmitVertex(); EmitVertex(); }"));
  EXPECT_EQ(output_of(twice, Sort::Varying).certainty[0], Certainty::Exact);
  EXPECT_EQ(output_of(twice, Sort::Varying).certainty[sizeof(LocationValue)], Certainty::Undefined);
  EXPECT_EQ(run_plainly(shader("geom", head + "void main() { EmitVertex(); EmitVertex(); EmitVertex(); }")).cause,
            Cause::Index);
}

TEST_F(Stages, AVertexThatRoundingDecidesLeavesTheRestOfItsRowOpen) {
  const Outcome outcome = run_plainly(shader("geom", R"(
      layout(points) in; layout(points, max_vertices = 1) out;
      void main() { float x = gl_in[0].gl_Position.x; if (x * 0.1 * 10.0 > x) EmitVertex(); })"));
  EXPECT_EQ(output_of(outcome, Sort::Call, {0, spv::OpEmitVertex}).certainty[0], Certainty::Inexact);
}

constexpr const char* kControl = R"(
    layout(vertices = 3) out;
    layout(location = 0) in int given[];
    layout(location = 0) out int own[];
    layout(location = 1) patch out int sum;
    void main() {
      own[gl_InvocationID] = given[gl_InvocationID] + gl_PatchVerticesIn;
      gl_TessLevelOuter[1] = 2.5;
      barrier();
      if (gl_InvocationID == 0) sum = own[1] + own[2];
    })";

TEST_F(Stages, TheInvocationsOfAPatchShareItsOutputs) {
  const Module module = shader("tesc", kControl);
  const Inputs inputs = make_inputs(module);
  const Outcome outcome = interpret(module, inputs);
  const std::vector<LocationValue>& given = inputs.locations.at(0);
  EXPECT_EQ(word_at(output_of(outcome, Sort::Varying, {0, 1}), 1), given[5][0] + given[6][0] + 8);
  EXPECT_EQ(float_at(output_of(outcome, Sort::BuiltIn, {0, spv::BuiltInTessLevelOuter}), 3, 1), 2.5F);
  std::string source = kControl;
  EXPECT_EQ(run_plainly(shader("tesc", source.replace(source.find("barrier();"), 10, ""))).cause, Cause::Race);
  source = kControl;
  EXPECT_EQ(run_plainly(shader("tesc", source.replace(source.find("2.5"), 3, "gl_InvocationID"))).cause, Cause::Race);
}

TEST_F(Stages, EachDomainHasItsPoints) {
  for (const auto& [layout, count] :
       {std::pair("triangles", 19U), {"quads", 25U}, {"isolines", 20U}, {"triangles, fractional_odd_spacing", 12U}}) {
    const Module module = shader("tese", "layout(" + std::string(layout) + R"() in;
        layout(location = 0) patch in float lift;
        void main() { gl_Position = vec4(gl_TessCoord, lift); })");
    const Inputs inputs = make_inputs(module);
    const Outcome outcome = interpret(module, inputs);
    const Output& position = output_of(outcome, Sort::Position);
    ASSERT_EQ(position.width, count) << layout;
    EXPECT_EQ(word_at(position, size_t{2} * count, 3), inputs.locations.at(0)[2][0]);
    std::set<std::pair<float, float>> points;
    for (size_t item = 0; item < count; ++item) {
      points.emplace(float_at(position, item, 0), float_at(position, item, 1));
      const float sum = float_at(position, item, 0) + float_at(position, item, 1) + float_at(position, item, 2);
      EXPECT_TRUE(layout[0] != 't' || std::abs(sum - 1) < 1e-6F) << layout;
    }
    EXPECT_EQ(points.size(), count) << layout;
  }
}

constexpr const char* kMesh = R"(
    layout(local_size_x = 4) in;
    layout(triangles, max_vertices = 6, max_primitives = 3) out;
    struct Task { uint base; };
    taskPayloadSharedEXT Task task;
    layout(location = 0) perprimitiveEXT out uint face[];
    shared float lift[4];
    void main() {
      uint me = gl_LocalInvocationIndex;
      lift[me] = me;
      SetMeshOutputsEXT(4, 2);
      barrier();
      gl_MeshVerticesEXT[me].gl_Position = vec4(lift[3 - me]);
      gl_PrimitiveTriangleIndicesEXT[me / 2] = uvec3(0, 1, 2 + me / 2);
      face[me / 2] = task.base + me / 2;
    })";

TEST_F(Stages, AMeshShaderGivesAsManyItemsAsItSays) {
  const Module module = shader("mesh", kMesh);
  const Inputs inputs = make_inputs(module, {.style = {.groups = {2, 1, 1}}});
  const Outcome outcome = interpret(module, inputs);
  EXPECT_EQ(word_at(output_of(outcome, Sort::Call, {0, spv::OpSetMeshOutputsEXT}), 1, 1), 2U);
  EXPECT_EQ(float_at(output_of(outcome, Sort::Position), 6 + 1), 2.0F);
  EXPECT_EQ(word_at(output_of(outcome, Sort::Varying), 3 + 1), inputs.locations.at(kPayloadLocations)[0][0] + 1);
  EXPECT_EQ(output_of(outcome, Sort::Position).causes[4 * sizeof(LocationValue)], Cause::Untouched);
  expect_seen("mesh", kMesh, "(4, 2)", "(5, 2)");
  expect_seen("mesh", kMesh, "(0, 1, 2", "(1, 0, 2");
}

TEST_F(Stages, AMeshShaderKeepsToItsCounts) {
  for (const auto& [good, bad, cause] : {std::tuple("(4, 2)", "(7, 2)", Cause::Index),
                                         {"(4, 2)", "(4, 1)", Cause::Index},
                                         {"(0, 1, 2", "(0, 4, 2", Cause::Index},
                                         {"barrier();", "", Cause::Race},
                                         {"SetMesh", "if (me == 0) SetMesh", Cause::Protocol}}) {
    std::string source = kMesh;
    EXPECT_EQ(run_plainly(shader("mesh", source.replace(source.find(good), strlen(good), bad))).cause, cause) << bad;
  }
}

TEST_F(Stages, ATaskShaderGivesItsCountsAndItsPayload) {
  const std::string source = R"(
      layout(local_size_x = 2) in;
      struct Task { uint chosen[3]; };
      taskPayloadSharedEXT Task task;
      void main() { task.chosen[gl_LocalInvocationIndex] = 7 + gl_LocalInvocationIndex; EmitMeshTasksEXT(3, 2, 1); })";
  const Outcome outcome = run_plainly(shader("task", source));
  EXPECT_EQ(word_at(output_of(outcome, Sort::Call, {0, spv::OpEmitMeshTasksEXT}), 0, 1), 2U);
  EXPECT_EQ(word_at(output_of(outcome, Sort::Payload, {0, 1}), 0), 8U);
  EXPECT_EQ(output_of(outcome, Sort::Payload, {0, 2}).causes[0], Cause::Untouched);
  expect_seen("task", source, "7 +", "6 +");
}

TEST_F(Stages, TheirInputsSurviveJson) {
  for (const Module& module : {shader("geom", kStrips), shader("tesc", kControl), shader("mesh", kMesh)}) {
    const Inputs inputs = make_inputs(module, {.seed = 3, .style = {.groups = {2, 1, 1}, .instances = 2}});
    const LoadedInputs loaded = parse_inputs(inputs_as_json(module, inputs), "saved", module);
    EXPECT_TRUE(loaded.inputs == inputs);
    EXPECT_EQ(loaded.warnings, std::vector<std::string>());
  }
}

TEST_F(Stages, WhatADriverDoesNotShowIsCountedAsNotCompared) {
  const Module module = shader("geom", kStrips);
  const Inputs inputs = make_inputs(module);
  const Outcome outcome = interpret(module, inputs);
  const Output& position = output_of(outcome, Sort::Position);
  const Outcome driven{.outputs = {{Sort::Position, {}, position.format, position.width, position.bytes}}};
  const Comparison comparison = compare(outcome, driven, inputs, Strictness::WithinBounds);
  EXPECT_EQ(comparison.verdict, Comparison::Verdict::Same);
  // Each of 20 vertices has one word at the location, and two in its call.
  EXPECT_EQ(comparison.coverage.skipped.at(Cause::NotCaptured), sizeof(Word) * 20 * 3);
}

TEST_F(Stages, APointHasCoordinatesAndAnOffsetMovesAnInterpolant) {
  const std::string head = "layout(location = 0) in float given; layout(location = 0) out vec2 colour;";
  const Outcome point = run_plainly(shader("frag", head + "void main() { colour = gl_PointCoord; }"));
  EXPECT_EQ(float_at(output_of(point, Sort::Colour), 4 + 2, 0), 0.625F);
  EXPECT_EQ(float_at(output_of(point, Sort::Colour), 4 + 2, 1), 0.375F);
  const Outcome moved = run_plainly(
      shader("frag", head + "void main() { colour = vec2(given, interpolateAtOffset(given, vec2(0.25, 0))); }"));
  const Output& colour = output_of(moved, Sort::Colour);
  EXPECT_NE(float_at(colour, 0), float_at(colour, 1));
  EXPECT_NEAR(float_at(colour, 0, 1), 0.75 * float_at(colour, 0) + 0.25 * float_at(colour, 1), 1e-6);
}

}  // namespace
}  // namespace morph::run
