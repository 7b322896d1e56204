#pragma once

#include <map>
#include <string>
#include <vector>

#include "run/comparison/cause.h"
#include "run/images/texel.h"
#include "run/inputs/inputs.h"
#include "run/interface/numbers.h"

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
  GpuTimeout,
};

// What a correct implementation may give for one byte of output, from the strictest to the loosest.
enum class Certainty : uint8_t {
  Exact,
  // Depends on precision, or on another choice, that Vulkan leaves open. The interpreter's own choice is repeatable.
  Inexact,
  // Anything: it was never written, for example.
  Undefined,
};

// What a correct implementation may give for one inexact float, or for one channel of a texel.
struct Range {
  // Of its first bit.
  uint64_t position = 0;
  double low = 0;
  double high = 0;
  // In bits.
  uint8_t width = 32;
  ChannelKind kind = ChannelKind::Float;

  size_t first_byte() const { return position / 8; }
  size_t end_byte() const { return (position + width + 7) / 8; }
};

struct Output {
  enum class Sort : uint8_t {
    // A storage buffer or an addressed memory, whole.
    Buffer,
    // A storage image or storage texel buffer, laid out as in Inputs.
    Image,
    // The fragment output at location slot.binding: a LocationValue for each pixel, top row first. A discarded
    // fragment leaves zeros.
    Colour,
    // The output of any other stage at location slot.binding: a LocationValue for each item. Items lie in the rows of
    // the stage's Launch, with room for all of its vertices or primitives, or one to a row for a patch's own outputs.
    Varying,
    // Four floats for each vertex.
    Position,
    // Any other built-in that the shader writes, which is slot.binding. It is laid out as a Colour or a Varying, and
    // slot.element counts its groups of four components.
    BuiltIn,
    // As Colour, for the second source of a blend.
    SecondColour,
    // What a task shader passes on, or a ray's shader leaves in its incoming payload, at the location
    // kPayloadLocations + slot.binding: a LocationValue for each workgroup or ray.
    Payload,
    // What the shader asks of the pipeline with the opcode slot.binding. The file of each stage gives the layout.
    Call,
  };
  enum class Item : uint8_t { Vertex, Primitive, WholeRow };
  enum class Row : uint8_t { Instance, Patch, Invocation, Workgroup };

  Sort sort = Sort::Buffer;
  Slot slot;
  // How to read the bytes of any sort but Buffer. Locations are Rgba32f, Rgba32i or Rgba32ui.
  spv::ImageFormat format = spv::ImageFormatUnknown;
  // Texels or pixels in a row.
  uint32_t width = 0;
  Bytes bytes;
  // The interpreter gives one of each for each byte, and a driver none.
  std::vector<Certainty> certainty;
  std::vector<Cause> causes;
  // In order, for the inexact numbers that have bounds.
  std::vector<Range> ranges;
  // Where the first undefined value of each cause came from.
  std::map<Cause, std::string> origins;
  // For a Buffer.
  std::vector<NumberPlaces> declared;
  // Whether its items are pixels, not vertices.
  bool is_per_pixel = false;
  // Otherwise. These only name its places.
  Item item = Item::Vertex;
  Row row = Row::Instance;

  bool is_bound() const { return sort == Sort::Buffer || sort == Sort::Image; }
};

// How a run in the interpreter went.
struct Trace {
  // The fuel that it used. 0 for a driver.
  uint64_t steps = 0;
  // The most loop headers that one invocation passed.
  uint64_t iterations = 0;
  // Ordered by id, if they were asked for.
  Ids entered_blocks;
  // Whether a branch or the address of a write was inexact.
  bool has_open_flow = false;
  // Whether that was so for Cause::Bits, or such a value decided a select of floats.
  bool has_flow_on_bits = false;
  bool has_undefined_branch = false;
  // Whether another DeviceChoices could give another outcome.
  bool depends_on_device = false;
  // As Stage::is_modelled.
  bool is_modelled = false;
};

struct Outcome {
  Status status = Status::Result;
  // For any status but Result and Compiled: what happened, and at which instruction where that is known.
  std::string reason;
  // Ordered by sort, then slot.
  std::vector<Output> outputs;
  // Why the interpreter has no result.
  Cause cause = Cause::None;
  Trace trace;
};

}  // namespace morph::run
