#pragma once

#include <bit>

#include "run/interface/layout.h"
#include "run/referee/referee_test.h"

namespace morph::run {

class Stages : public Referee {
 protected:
  // With the extensions that the later stages need.
  static Module shader(const std::string& stage, const std::string& source) {
    const bool is_mesh = stage == "mesh" || stage == "task";
    return compile(stage, std::string(is_mesh ? "#extension GL_EXT_mesh_shader : enable" : "") + R"(
        #extension GL_EXT_ray_tracing : enable
        #extension GL_EXT_ray_query : enable
        #extension GL_EXT_buffer_reference2 : enable
        #extension GL_EXT_buffer_reference_uvec2 : enable
        #extension GL_EXT_shader_explicit_arithmetic_types : enable
        )" + source,
                   "vulkan1.2");
  }

  // `source` with its first `good` replaced by `bad` must be seen as a miscompile, and `source` itself must not.
  static void expect_seen(const std::string& stage, const std::string& source, const std::string& good,
                          const std::string& bad, const Style& style = {}) {
    const Module original = shader(stage, source);
    const Comparison same = judged(original, original, style);
    EXPECT_EQ(same.verdict, Comparison::Verdict::Same) << same.detail;
    const Module wrong = shader(stage, std::string(source).replace(source.find(good), good.size(), bad));
    EXPECT_TRUE(is_seen(original, wrong, style)) << bad;
  }

  static const Output& output_of(const Outcome& outcome, Output::Sort sort, Slot slot = {}) {
    const Output* output = output_at(outcome, sort, slot);
    if (output == nullptr) throw std::runtime_error("no such output: " + describe(outcome));
    return *output;
  }
  static Word word_at(const Output& output, size_t item, size_t component = 0) {
    return static_cast<Word>(load_bits(output.bytes, (item * 4 + component) * sizeof(Word), sizeof(Word)));
  }
  static float float_at(const Output& output, size_t item, size_t component = 0) {
    return std::bit_cast<float>(word_at(output, item, component));
  }
};

}  // namespace morph::run
