#include "run/vulkan/supplies.h"

#include <algorithm>

#include "base/error.h"
#include "run/stages/stage.h"
#include "run/vulkan/api.h"

namespace morph::run {
namespace {

// Whether a combined image sampler can serve as it.
bool is_part_of_combined(const Resource& resource) {
  return resource.has_sampler() || resource.sort == Resource::Sort::SampledImage;
}

void merge_binding(Resource& binding, const Resource& alias) {
  const bool same_image = !binding.has_image() || !alias.has_image() ||
                          (binding.dim() == alias.dim() && binding.is_layered() == alias.is_layered() &&
                           wide_format(binding.texel_component()) == wide_format(alias.texel_component()));
  if (!same_image || (binding.sort != alias.sort && !(is_part_of_combined(binding) && is_part_of_combined(alias)))) {
    fail("variables of different sorts share set {}, binding {}", binding.set, binding.binding);
  }
  if (binding.sort != alias.sort) binding.sort = Resource::Sort::CombinedImageSampler;
  if (!binding.has_image()) binding.type = alias.type;
  binding.count = std::max(binding.count, alias.count);
  binding.compared |= alias.compared;
}

}  // namespace

std::optional<std::string> why_only_compiled(const Interface& interface) {
  if (const Stage* stage = stage_of(interface.stage); stage != nullptr && stage->is_modelled) {
    return fmt::format("a driver can only compile {} shaders", stage->name);
  }
  for (const Resource& resource : interface.resources) {
    if (resource.used && resource.has_image() && resource.is_multisampled())
      return "cannot supply a multisampled image";
  }
  return std::nullopt;
}

std::vector<Resource> bindings_of(const Interface& interface, const Inputs& inputs) {
  std::vector<Resource> bindings;
  for (Resource resource : interface.resources) {
    if (!resource.used) continue;
    if (resource.sort == Resource::Sort::Other) fail("cannot supply an {}", op_name(resource.type.opcode()));
    const auto is_given = [&](Slot slot) {
      if (resource.is_buffer()) return inputs.buffers.contains(slot);
      return resource.has_image() ? inputs.images.contains(slot) : inputs.samplers.contains(slot);
    };
    uint32_t given = 0;
    while (is_given(resource.slot(given))) ++given;
    if (resource.count == 0) resource.count = std::max(given, 1U);
    if (given < resource.count && (resource.is_buffer() || resource.has_image())) {
      fail("the inputs lack set {}, binding {}", resource.set, resource.binding);
    }
    if (!bindings.empty() && bindings.back().slot() == resource.slot()) {
      merge_binding(bindings.back(), resource);
    } else {
      bindings.push_back(resource);
    }
  }
  return bindings;
}

const std::vector<LocationValue>& values_at_location(const Inputs& inputs, uint32_t location, uint32_t count) {
  const auto found = inputs.locations.find(location);
  if (found == inputs.locations.end() || found->second.size() < count) fail("the inputs lack location {}", location);
  return found->second;
}

Bytes attribute_bytes(const Interface& interface, const Inputs& inputs, uint32_t location) {
  if (std::ranges::any_of(interface.inputs, [](const Varying& input) { return input.type.width() == 64; })) {
    fail("cannot supply 64-bit vertex attributes");
  }
  const auto* first =
      reinterpret_cast<const uint8_t*>(values_at_location(inputs, location, inputs.vertex_count).data());
  return {first, first + inputs.vertex_count * sizeof(LocationValue)};
}

Sampler sampler_at(const Inputs& inputs, Slot slot) {
  return inputs.samplers.contains(slot) ? inputs.samplers.at(slot) : Sampler();
}

std::map<uint32_t, spv::ImageFormat> location_formats(const std::vector<Varying>& varyings) {
  std::map<uint32_t, spv::ImageFormat> formats;
  for (const Varying& varying : varyings) {
    if (varying.location >= kBuiltInLocations) continue;
    formats.emplace(varying.location, wide_format(varying.type));
    formats.emplace(varying.first_word(varying.type.lanes() - 1) / 4, wide_format(varying.type));
  }
  return formats;
}

uint64_t locations_needed(const std::vector<Varying>& varyings) {
  const auto formats = location_formats(varyings);
  return formats.empty() ? 0 : formats.rbegin()->first + 1UL;
}

VulkanFormat vulkan_format(spv::ImageFormat format) {
  switch (format) {
#define FORMAT(spirv, vulkan)   \
  case spv::ImageFormat##spirv: \
    return {#vulkan, VK_FORMAT_##vulkan};
#include "run/vulkan/formats.def"
#undef FORMAT
    default:
      fail("an image has no format");
  }
}

}  // namespace morph::run
