#pragma once

#include <string>
#include <vector>

#include "run/inputs/inputs.h"

namespace morph::run {

enum class Status : uint8_t {
  Result,
  // From the interpreter.
  UndefinedBehaviour,
  Inconclusive,
  BrokenFact,
  // From a driver.
  Compiled,
  Unsupported,
  Rejected,
  Crash,
  Hang,
  OutOfMemory,
  DeviceLost,
};

// What a correct implementation may give for one byte of output, from the strictest to the loosest.
enum class Certainty : uint8_t {
  Exact,
  // Depends on precision, or on another choice, that Vulkan leaves open. The interpreter's own choice is repeatable.
  Inexact,
  // Anything: it was never written, for example.
  Undefined,
};

struct Output {
  enum class Sort : uint8_t {
    // A storage buffer, whole.
    Buffer,
    // A storage image or storage texel buffer, laid out as in Inputs.
    Image,
    // The fragment output at location slot.binding: a LocationValue for each pixel, top row first. A discarded
    // fragment leaves zeros.
    Colour,
    // The vertex output at location slot.binding: a LocationValue for each vertex.
    Varying,
    // Four floats for each vertex.
    Position,
  };

  Sort sort = Sort::Buffer;
  Slot slot;
  // How to read the bytes of any sort but Buffer. Locations are Rgba32f, Rgba32i or Rgba32ui.
  spv::ImageFormat format = spv::ImageFormatUnknown;
  // Texels or pixels in a row.
  uint32_t width = 0;
  Bytes bytes;
  // One for each byte from the interpreter; empty from a driver.
  std::vector<Certainty> certainty;
};

struct Outcome {
  Status status = Status::Result;
  // For any status but Result and Compiled: what happened, and at which instruction where that is known.
  std::string reason;
  // Ordered by sort, then slot.
  std::vector<Output> outputs;
};

}  // namespace morph::run
