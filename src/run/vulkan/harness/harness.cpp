#include "run/vulkan/harness/harness.h"

#include <algorithm>

#include "base/error.h"
#include "run/stages/stage.h"

namespace morph::run {

Slot Harness::buffer_slot() {
  if (buffer) return *buffer;
  const Interface interface = reflect(module, inputs);
  Slot slot;
  while (interface.resource_at(slot) != nullptr) ++slot.binding;
  inputs.buffers[slot] = Bytes(use == HarnessUse::Idle ? sizeof(Word) : 0);
  return buffer.emplace(slot);
}

uint32_t Harness::add_to_buffer(std::span<const uint8_t> bytes) {
  Bytes& content = inputs.buffers.at(buffer_slot());
  const auto start = static_cast<uint32_t>(content.size() / sizeof(Word));
  content.insert(content.end(), bytes.begin(), bytes.end());
  return start;
}

Harness make_harness(const Module& module, const Inputs& inputs, HarnessUse use) {
  const Interface interface = reflect(module, inputs);
  if (!interface.is_runnable()) fail("the module has no shader of a stage that we can make a pipeline for");
  Harness harness{module, inputs, use};
  stage_of(interface.stage)->harness(interface, harness);
  return harness;
}

void unpack_captured(const Harness& harness, std::vector<Output>& outputs) {
  const auto buffer = std::ranges::find_if(outputs, [&](const Output& output) {
    return output.sort == Output::Sort::Buffer && output.slot == harness.buffer;
  });
  if (buffer == outputs.end()) return;
  const Bytes bytes = std::move(buffer->bytes);
  outputs.erase(buffer);
  for (const Harness::CapturedOutput& captured : harness.captured) {
    Output& output = outputs.emplace_back(captured.output);
    std::copy_n(bytes.data() + size_t{captured.start} * sizeof(Word), output.bytes.size(), output.bytes.begin());
  }
}

}  // namespace morph::run
