#include "run/stages/stages_test.h"

namespace morph::run {
namespace {

using Sort = Output::Sort;

constexpr const char* kGeneration = R"(
    layout(binding = 0) uniform accelerationStructureEXT scene;
    layout(binding = 1, rgba32f) uniform image2D picture;
    struct Hit { vec3 colour; int depth; };
    layout(location = 0) rayPayloadEXT Hit hit;
    void main() {
      hit.depth = 3;
      traceRayEXT(scene, gl_RayFlagsOpaqueEXT, 0xff, 0, 1, 0, vec3(gl_LaunchIDEXT), 0.5, normalize(vec3(1, gl_LaunchIDEXT.xy)), 9.0, 0);
      imageStore(picture, ivec2(gl_LaunchIDEXT), vec4(hit.colour * 2.0, hit.depth));
    })";

TEST_F(Stages, ATracedRayIsAnOutputAndWhatItGivesBackIsUsed) {
  expect_seen("rgen", kGeneration, "0xff", "0x7f");
  expect_seen("rgen", kGeneration, "vec3(1, gl", "vec3(2, gl");
  expect_seen("rgen", kGeneration, "hit.depth = 3;", "");
  expect_seen("rgen", kGeneration, "* 2.0, hit.depth", "* 2.0, 3");
  expect_seen("rgen", kGeneration, "imageStore",
              "traceRayEXT(scene, 0, 1, 0, 1, 0, vec3(0), 0.5, vec3(1), 9.0, 0); imageStore");
  // Only the lowest eight bits of the mask count.
  std::string source = kGeneration;
  EXPECT_FALSE(is_seen(shader("rgen", kGeneration), shader("rgen", source.replace(source.find("0xff"), 4, "0xfff"))));
}

TEST_F(Stages, AModelIsNeverComparedWithADriver) {
  const Module module = shader("rgen", kGeneration);
  const Inputs inputs = make_inputs(module);
  const Outcome outcome = interpret(module, inputs);
  ASSERT_EQ(outcome.status, Status::Result);
  EXPECT_EQ(compare(outcome, Outcome(), inputs, Strictness::WithinBounds).verdict, Comparison::Verdict::Inconclusive);
  EXPECT_NE(survey(module, inputs).doubt, "");
}

TEST_F(Stages, EachStageOfARayShowsItsWork) {
  const std::string payload = "layout(location = 0) rayPayloadInEXT vec2 colour;";
  const std::string hit = payload + R"(
      hitAttributeEXT vec2 weights;
      layout(shaderRecordEXT) buffer Record { float tint; };
      void main() { colour.x += weights.y * tint + gl_HitTEXT + gl_ObjectToWorldEXT[3].z; })";
  expect_seen("rchit", hit, "weights.y", "weights.x");
  expect_seen("rchit", hit, "[3].z", "[2].z");
  expect_seen("rchit", hit, "colour.x +=", "colour.y = 0; colour.x +=");
  expect_seen("rmiss", payload + "void main() { colour = gl_WorldRayDirectionEXT.xy; }", ".xy", ".yx");
  expect_seen("rahit", "void main() { if (gl_PrimitiveID == 1) ignoreIntersectionEXT; }", "ignoreIntersectionEXT",
              "terminateRayEXT");
  expect_seen("rint", "hitAttributeEXT float side; void main() { side = 2; reportIntersectionEXT(1.0, 5); }", "= 2",
              "= 3");
  expect_seen("rcall", "layout(location = 0) callableDataInEXT uint n; void main() { n = n * 3 + 1; }", "* 3", "* 4");
}

TEST_F(Stages, APayloadThatIsLeftAloneMayBeRemoved) {
  const std::string rest = "if (gl_PrimitiveID == 1) ignoreIntersectionEXT; }";
  const Module with =
      shader("rahit", "layout(location = 0) rayPayloadInEXT vec2 colour; void main() { colour = colour;" + rest);
  EXPECT_EQ(judged(with, shader("rahit", "void main() {" + rest)).verdict, Comparison::Verdict::Same);
}

class RayQueries : public Stages {
 protected:
  // Gives the committed type, the instance's custom index, the distance and the first weight.
  static Outcome query(const std::string& ray, const std::string& on_candidate = "", DeviceChoices device = {}) {
    return run_plainly(shader("comp", R"(
        layout(binding = 0) buffer Out { uint type; int index; float t; float weight; };
        layout(binding = 1) uniform accelerationStructureEXT scene;
        void main() {
          rayQueryEXT q;
          rayQueryInitializeEXT(q, scene, )" +
                                          ray + R"();
          while (rayQueryProceedEXT(q)) {)" +
                                          on_candidate + R"(}
          type = rayQueryGetIntersectionTypeEXT(q, true);
          if (type == 0) return;
          index = rayQueryGetIntersectionInstanceCustomIndexEXT(q, true);
          t = rayQueryGetIntersectionTEXT(q, true);
          if (type == 1) weight = rayQueryGetIntersectionBarycentricsEXT(q, true).x;
        })"),
                       {.device = device});
  }
  static Word type_of(const Outcome& outcome) { return word_at(output_of(outcome, Sort::Buffer), 0); }
};

TEST_F(RayQueries, HitTheSceneUnlessCulled) {
  const std::string forwards = "vec3(0.75, 1.5, 1), 0, vec3(0, 0, 2), ";
  const Outcome wall = query("0, 0xff, " + forwards + "64");
  const Output& hit = output_of(wall, Sort::Buffer);
  EXPECT_EQ(std::tuple(word_at(hit, 0), word_at(hit, 0, 1), float_at(hit, 0, 2), float_at(hit, 0, 3)),
            std::tuple(1U, 5U, 2.0F, 0.25F));
  EXPECT_EQ(cause_at(wall, 0, 0), Cause::None);
  EXPECT_EQ(cause_at(wall, 0, 2), Cause::Rounding);
  EXPECT_EQ(type_of(query("0, 0x2, " + forwards + "64")), 0U);
  EXPECT_EQ(type_of(query("0, 0xff, " + forwards + "1.5")), 0U);
  EXPECT_EQ(type_of(query("gl_RayFlagsCullBackFacingTrianglesEXT, 0xff, " + forwards + "64")), 0U);
  EXPECT_EQ(type_of(query("gl_RayFlagsCullFrontFacingTrianglesEXT, 0xff, " + forwards + "64")), 1U);
  EXPECT_EQ(query("0, 0xff, " + forwards + "-1").status, Status::UndefinedBehaviour);
}

TEST_F(RayQueries, LeaveCandidatesToTheShader) {
  const std::string at_glass = "0, 0xff, vec3(16, 0, 0), 0, vec3(0, 0, 1), 64";
  EXPECT_EQ(type_of(query(at_glass)), 0U);
  EXPECT_EQ(type_of(query(at_glass, "rayQueryConfirmIntersectionEXT(q);")), 1U);
  const std::string at_box = "0, 0xff, vec3(-16, 0, 0), 0, vec3(0, 0, 1), 64";
  EXPECT_EQ(float_at(output_of(query(at_box, "rayQueryGenerateIntersectionEXT(q, 3.25);"), Sort::Buffer), 0, 2), 3.25F);
  EXPECT_EQ(query(at_box, "rayQueryConfirmIntersectionEXT(q);").cause, Cause::Protocol);
}

TEST_F(RayQueries, LeaveOpenWhatADeviceMayDecideOtherwise) {
  EXPECT_EQ(cause_at(query("0, 0xff, vec3(0, -7.5, 0), 0, vec3(0, 0, 1), 64"), 0, 0), Cause::Threshold);
  // Through both walls, a device may meet either first.
  const std::string through = "gl_RayFlagsTerminateOnFirstHitEXT, 0xff, vec3(0, 0, -9), 0, vec3(0, 0, 1), 64";
  EXPECT_EQ(cause_at(query(through), 0, 0), Cause::None);
  EXPECT_EQ(cause_at(query(through), 0, 2), Cause::Device);
  EXPECT_EQ(cause_at(query(through, "", kInterpreterDevice), 0, 2), Cause::Rounding);
}

}  // namespace
}  // namespace morph::run
