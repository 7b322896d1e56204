#include "run/stages/stages_test.h"
#include "spirv/grammar.h"

namespace morph::run {
namespace {

class Extensions : public Stages {
 protected:
  static Word first_word(const Outcome& outcome) { return word_at(output_of(outcome, Output::Sort::Buffer), 0); }
};

TEST_F(Extensions, WorkgroupBlocksAliasAndStartUnsetInEachWorkgroup) {
  const auto run = [](const std::string& body, uint32_t groups = 1) {
    const Module module = shader("comp", R"(
        #extension GL_EXT_shared_memory_block : require
        layout(local_size_x = 2) in;
        layout(binding = 0) buffer Out { uint n[]; };
        shared Words { uint words[2]; };
        shared Bytes { uint8_t bytes[8]; };
        void main() { uint me = gl_LocalInvocationIndex; )" +
                                             body + "}");
    return interpret(module, make_inputs(module, {.style = {.groups = {groups, 1, 1}}}));
  };
  const Outcome swapped = run("words[me] = 0x0300u << me; barrier(); n[me] = bytes[5 - 4 * me];");
  EXPECT_EQ(first_word(swapped), 6U);
  EXPECT_EQ(swapped.outputs.size(), 1U);
  EXPECT_EQ(run("words[me] = 1; n[me] = bytes[1];").cause, Cause::Race);
  EXPECT_EQ(run("if (gl_WorkGroupID.x == 0) words[me] = 1; n[gl_GlobalInvocationID.x] = words[me];", 2).cause,
            Cause::Uninitialised);
}

TEST_F(Extensions, AComputeShadersQuadsAreRowsOrSquares) {
  for (const auto& [group, slope] : {std::pair("linear", 4.0F), {"quads", 16.0F}}) {
    const Outcome outcome = run_plainly(shader("comp", R"(
        #extension GL_NV_compute_shader_derivatives : require
        layout(local_size_x = 4, local_size_y = 2, derivative_group_)" +
                                                           std::string(group) + R"(NV) in;
        layout(binding = 0) buffer Out { float f[]; };
        void main() { uint me = gl_LocalInvocationIndex; f[me] = dFdyFine(float(me * me)); })"));
    EXPECT_EQ(std::bit_cast<float>(first_word(outcome)), slope) << group;
  }
}

TEST_F(Extensions, CooperativeMatricesMultiply) {
  if (op_info("OpCooperativeMatrixMulAddKHR") == nullptr) GTEST_SKIP() << "these tools lack cooperative matrices";
  const auto run =
      [](const std::string& change, DeviceChoices device) {
        const Module module = compile("comp", R"(
        #extension GL_KHR_cooperative_matrix : require
        #extension GL_KHR_memory_scope_semantics : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(local_size_x = 32) in;
        layout(binding = 0) buffer Out { int n[4]; };
        shared uint given[2];
        void main() {
          // Rows (1, 2, 3, 4) and (-1, 0, 1, 5).
          if (gl_LocalInvocationIndex == 0) given = uint[](0x04030201u, 0x050100ffu);
          barrier();
          coopmat<int8_t, gl_ScopeSubgroup, 2, 4, gl_MatrixUseA> a;
          coopmat<int8_t, gl_ScopeSubgroup, 4, 2, gl_MatrixUseB> b;
          coopMatLoad(a, given, 0, 1, gl_CooperativeMatrixLayoutRowMajor);
          coopMatLoad(b, given, 0, 1, gl_CooperativeMatrixLayoutColumnMajor);
          coopmat<int, gl_ScopeSubgroup, 2, 2, gl_MatrixUseAccumulator> c = coopmat<int, gl_ScopeSubgroup, 2, 2, gl_MatrixUseAccumulator>(100);
          c = coopMatMulAdd(a, b, c);
          uint at = 0, stride = 2;)" + change + "coopMatStore(c, n, at, stride, gl_CooperativeMatrixLayoutRowMajor); }",
                                      "vulkan1.3");
        return run_plainly(module, {.device = device});
      };
  const Outcome product = run("", {32});
  const Output& n = output_of(product, Output::Sort::Buffer);
  EXPECT_EQ((std::array{word_at(n, 0, 0), word_at(n, 0, 1), word_at(n, 0, 2), word_at(n, 0, 3)}),
            (std::array{130U, 122U, 122U, 127U}));
  EXPECT_EQ(cause_at(product, 0, 3), Cause::None);
  EXPECT_EQ(cause_at(run("c[0] = 1;", {32}), 0, 3), Cause::Device);
  EXPECT_EQ(run("stride = 0;", {32}).status, Status::UndefinedBehaviour);
  EXPECT_EQ(run("stride = 1;", {32}).status, Status::UndefinedBehaviour) << "a row has eight bytes";
  EXPECT_EQ(run("at = gl_LocalInvocationIndex & 1;", {32}).cause, Cause::NonUniform);
}

}  // namespace
}  // namespace morph::run
