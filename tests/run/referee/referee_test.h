#pragma once

#include "run/comparison/compare.h"
#include "run/glsl_shaders.h"
#include "run/inputs/make_inputs.h"
#include "run/interpreter/interpreter.h"

namespace morph::run {

class Referee : public morph::test::GlslTest {
 protected:
  // `body` is the main function of this many invocations. They have their index `me`, and the buffers `n[]` of
  // integers, `f[]` of floats, `other[]`, and `count` with `list[]`.
  static Module compute(const std::string& body, const std::string& globals = "", uint32_t invocations = 4) {
    return compile("comp",
                   globals + "\nlayout(local_size_x = " + std::to_string(invocations) + R"() in;
        layout(binding = 0) buffer N { int n[]; };
        layout(binding = 1) buffer F { float f[]; };
        layout(binding = 2) buffer Other { int other[]; };
        layout(binding = 3) buffer List { int count; int list[]; };
        void main() { int me = int(gl_GlobalInvocationID.x); )" +
                       body + " }",
                   "vulkan1.1");
  }

  static Outcome run_plainly(const Module& module, const InterpreterOptions& options = {}) {
    return interpret(module, make_inputs(module, {.size = 4}), options);
  }

  // As a hunt would, if a compiler turned the first into the second.
  static Comparison judged(const Module& good, const Module& bad, const Style& style = {}) {
    const Inputs inputs = make_inputs(good, {.size = 4, .style = style});
    return compare(interpret(good, inputs, {.subject = Subject::Original, .device = kInterpreterDevice}),
                   interpret(bad, inputs, {.subject = Subject::CompilerOutput, .device = kInterpreterDevice}), inputs,
                   Strictness::Refines);
  }
  static bool is_seen(const Module& good, const Module& bad, const Style& style = {}) {
    return judged(good, bad, style).verdict == Comparison::Verdict::Different;
  }

  // Of the first byte of a word in the buffer at this binding.
  static Cause cause_at(const Outcome& outcome, uint32_t binding, size_t word) {
    const Output* output = output_at(outcome, Output::Sort::Buffer, {0, binding});
    return output != nullptr ? output->causes.at(word * 4) : outcome.cause;
  }
};

}  // namespace morph::run
