#include "run/inputs/uniform_values.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "ir/constants.h"
#include "run/inputs/addresses.h"
#include "run/interface/interface.h"
#include "run/interface/layout.h"
#include "run/interface/numbers.h"

namespace morph::run {
namespace {

struct PinnedPlace {
  const UniformValue* value;
  Slot slot;
  Element element;
  uint64_t bits;
};

std::vector<PinnedPlace> pinned_places(const Module& module, const std::vector<UniformValue>& pinned,
                                       const Inputs& inputs) {
  std::vector<PinnedPlace> places;
  for (const Resource& resource : reflect(module, inputs).resources) {
    if (!resource.is_buffer()) continue;
    const Layout layout(resource.type, inputs.specialisations);
    for (const UniformValue& value : pinned) {
      if (value.set != resource.set || value.binding != resource.binding || value.path.empty()) continue;
      const auto buffer = inputs.buffers.find(resource.slot(resource.is_array ? value.path[0] : 0));
      const auto element = layout.element_at(std::span(value.path).subspan(resource.is_array ? 1 : 0));
      if (buffer == inputs.buffers.end() || !element || value.words.size() != (element->bytes() + 3) / 4) continue;
      if (element->offset + element->bytes() > buffer->second.size()) continue;
      const uint64_t bits = (uint64_t{value.words.back()} << 32 | value.words[0]) & width_mask(element->type.width());
      places.push_back({&value, buffer->first, *element, bits});
    }
  }
  return places;
}

}  // namespace

std::vector<UniformValue> uniform_values(const Module& module, const Inputs& inputs, size_t limit) {
  const std::vector<Resource> resources = reflect(module, inputs).resources;
  std::vector<Resource> buffers;
  std::ranges::copy_if(resources, std::back_inserter(buffers), [&](const Resource& resource) {
    const auto sharers = std::ranges::count(resources, resource.slot(), [](const auto& other) { return other.slot(); });
    return resource.sort == Resource::Sort::UniformBuffer && !resource.is_array && sharers == 1 &&
           inputs.buffers.contains(resource.slot());
  });
  std::vector<UniformValue> values;
  size_t buffers_left = buffers.size();
  for (const Resource& buffer : buffers) {
    const size_t share = values.size() + (limit - values.size()) / buffers_left--;
    const Bytes& bytes = inputs.buffers.at(buffer.slot());
    Layout(buffer.type, inputs.specialisations).for_each_element(bytes.size(), [&](const Element& element) {
      if (values.size() == share) return false;
      if (element.type.width() >= 32 && !is_part_of_address(bytes, element.offset)) {
        const uint64_t bits = load_bits(bytes, element.offset, element.bytes());
        values.push_back({buffer.set, buffer.binding, element.path, constant_words(element.type, bits)});
      }
      return true;
    });
  }
  return values;
}

void pin_values(const Module& module, const std::vector<UniformValue>& pinned, Inputs& inputs) {
  for (const PinnedPlace& place : pinned_places(module, pinned, inputs)) {
    store_bits(inputs.buffers.at(place.slot), place.element.offset, place.element.bytes(), place.bits);
  }
}

std::optional<std::string> contradiction(const Module& module, const std::vector<UniformValue>& pinned,
                                         const Inputs& inputs) {
  for (const PinnedPlace& place : pinned_places(module, pinned, inputs)) {
    const uint64_t held = load_bits(inputs.buffers.at(place.slot), place.element.offset, place.element.bytes());
    if (held == place.bits) continue;
    const auto text = [&](uint64_t bits) {
      return NumberType::of(place.element.type).decimal(bits).value_or("not finite");
    };
    return fmt::format("the uniform at set {}, binding {}, index [{}] is {} in the facts but {} in the inputs",
                       place.slot.set, place.slot.binding, fmt::join(place.value->path, ", "), text(place.bits),
                       text(held));
  }
  return std::nullopt;
}

}  // namespace morph::run
