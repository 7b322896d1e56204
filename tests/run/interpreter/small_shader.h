#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "run/interpreter/interpreter.h"

namespace morph::run::semantics {

// A shader made of a few lines of assembly and a common frame. The frame declares the types %bool, %uint, %int, %float,
// %v2 and %v4, the constants %u0 to %u4, %u32, %minus1, %f0 to %f3, %half, %tenth and %true, and the import %glsl.
// %local is an uninitialised word.
// A compute shader also has its index %me, and pointers %out0, %out1 and %mine (the word at %me) into a buffer of
// words. A fragment shader has the coordinates %x and %y, and the output %colour.
struct SmallShader {
  // The end of the first block, and any further ones, without the last OpReturn.
  std::string body;
  std::string globals;
  // Execution modes and decorations.
  std::string annotations;
  std::string functions;
  // Further input and output variables.
  std::string interface;
  uint32_t local_size = 1;
  bool is_fragment = false;

  // The buffer is eight zero words, and the framebuffer is two pixels square.
  static Inputs plain_inputs();
  // It must be valid.
  Module module() const;
  Outcome run(const Inputs& inputs = plain_inputs(), const InterpreterOptions& options = {}) const;
};

// Of the first output.
Word word_at(const Outcome& outcome, size_t index);
float float_at(const Outcome& outcome, size_t index);
// The loosest of its four bytes.
Certainty certainty_of_word(const Outcome& outcome, size_t index);
// All of a result's words, which must be exact.
Words exact_words(const Outcome& outcome, size_t count);

testing::AssertionResult stops_with(const Outcome& outcome, Status status, std::string_view reason_part);

}  // namespace morph::run::semantics
