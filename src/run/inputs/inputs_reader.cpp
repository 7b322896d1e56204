#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/json_shape.h"
#include "base/limits.h"
#include "run/images/texel.h"
#include "run/inputs/addresses.h"
#include "run/inputs/json_reading.h"
#include "run/interface/interface.h"
#include "run/interface/layout.h"

namespace morph::run {
namespace {

constexpr const char* kVersionKey = "spirv_morph_inputs";
constexpr uint32_t kMaxSamples = 64;
constexpr uint32_t kMaxVertices = 65'536;
constexpr uint32_t kMaxPrimitives = 1024;
constexpr uint32_t kMaxPatchSize = 32;

// A misspelt key would otherwise leave a made-up value in place, unnoticed.
void allow_keys(const Json& object, std::initializer_list<std::string_view> known, bool typed = false) {
  if (!object.is_object()) fail("expected an object, not {:.40}", object.dump());
  for (const auto& item : object.items()) {
    if (item.key() == "name" || std::ranges::count(known, item.key()) != 0) continue;
    if (!typed || !NumberType::named(item.key())) fail("unknown key {}", Json(item.key()).dump());
  }
}

// The one member whose key is a type.
std::pair<NumberType, const Json&> typed_member(const Json& object) {
  std::vector<NumberType> types;
  for (const auto& item : object.items()) {
    if (const auto type = NumberType::named(item.key())) types.push_back(*type);
  }
  if (types.size() != 1) fail(R"(expected one type such as "f32" or "i32" in {:.60})", object.dump());
  return {types[0], object.at(types[0].name())};
}

Slot slot_from_json(const Json& entry) {
  return {count_from_json(entry, "set", 0), count_from_json(entry, "binding"), count_from_json(entry, "element", 0)};
}

uint32_t count_up_to(const Json& object, const char* key, uint32_t fallback, uint32_t most) {
  const uint32_t count = count_from_json(object, key, fallback);
  if (count == 0 || count > most) fail(R"("{}" must be from 1 to {})", key, most);
  return count;
}

uint32_t index_below(const Json& object, const char* key, uint32_t end) {
  const uint32_t index = count_from_json(object, key, 0);
  if (index >= end) fail(R"("{}" must be below {})", key, end);
  return index;
}

uint32_t location_from_json(const Json& entry) {
  if (entry.contains("payload")) return kPayloadLocations + index_below(entry, "payload", kBuiltInLocations);
  if (entry.contains("hit_attribute")) {
    return kHitAttributeLocations + index_below(entry, "hit_attribute", kBuiltInLocations);
  }
  if (!entry.contains("built_in")) return count_from_json(entry, "location");
  for (const spv::BuiltIn which :
       {spv::BuiltInPosition, spv::BuiltInPointSize, spv::BuiltInClipDistance, spv::BuiltInCullDistance}) {
    if (entry["built_in"] != enumerant_name("BuiltIn", which)) continue;
    return location_of(which) + index_below(entry, "element", kLocationsOfBuiltIn);
  }
  fail("{:.40} is not a built-in of an input vertex", entry["built_in"].dump());
}

std::string location_text(uint32_t location) {
  if (location >= kHitAttributeLocations) return fmt::format("hit attribute {}", location - kHitAttributeLocations);
  if (location >= kPayloadLocations) return fmt::format("part {} of the payload", location - kPayloadLocations);
  if (location < kBuiltInLocations) return fmt::format("location {}", location);
  return "built-in " + enumerant_name("BuiltIn", (location - kBuiltInLocations) / kLocationsOfBuiltIn);
}

class InputsReader {
 public:
  InputsReader(const Module& module, const InputOptions& options) : module_(module), options_(options) {}

  LoadedInputs read(const Json& file) {
    if (count_from_json(file, kVersionKey) > kInputsFormatVersion) fail("it needs a newer spirv-morph");
    allow_keys(file, {kVersionKey, "entry_point", "groups", "size", "vertex_count", "instance_count", "specialisations",
                      "push_constants", "buffers", "locations", "samplers", "images", "primitive_count", "patch_size",
                      "draws_point", "shader_record", "memories"});
    read_launch(file);
    complete_inputs(module_, options_, inputs_);
    pin_values(module_, options_.pinned, inputs_);
    interface_ = reflect(module_, inputs_);
    const auto constants = specialisable_constants(module_);
    for (const auto& entry : inputs_.specialisations) {
      if (constants.contains(entry.first)) continue;
      warnings_.push_back(
          fmt::format("the module has no specialisation constant {}, so that entry is not used", entry.first));
    }
    if (file.contains("push_constants")) {
      if (!interface_.push_constants) warnings_.emplace_back("the module has no push constants, so they are not used");
      allow_keys(file["push_constants"], {"size", "data"});
      read_block(file["push_constants"], inputs_.push_constants);
    }
    for (const Json& entry : list_from_json(file, "buffers")) {
      allow_keys(entry, {"set", "binding", "element", "size", "data"});
      read_block(entry, inputs_.buffers[checked_slot(entry, "buffer", &Resource::is_buffer)]);
    }
    read_buffers_without_descriptors(file);
    for (const Json& entry : list_from_json(file, "samplers")) {
      allow_keys(entry, {"set", "binding", "element", "linear", "repeat"});
      inputs_.samplers[checked_slot(entry, "sampler", &Resource::has_sampler)] = {entry.value("linear", false),
                                                                                  entry.value("repeat", false)};
    }
    for (const Json& entry : list_from_json(file, "images")) read_image(entry);
    for (const Json& entry : list_from_json(file, "locations")) read_location(entry);
    complete_inputs(module_, options_, inputs_);
    return {std::move(inputs_), std::move(warnings_)};
  }

 private:
  void read_buffers_without_descriptors(const Json& file) {
    if (file.contains("shader_record")) {
      if (!interface_.shader_record) warnings_.emplace_back("the module has no shader record, so it is not used");
      allow_keys(file["shader_record"], {"size", "data"});
      read_block(file["shader_record"], inputs_.buffers[kShaderRecordSlot]);
    }
    for (const Json& entry : list_from_json(file, "memories")) {
      allow_keys(entry, {"address", "size", "data"});
      const auto target = target_of(bits_from_json(entry.value("address", Json()), {'u', 64}));
      if (!target || target->offset != 0) {
        fail("a memory's address must be {:#x}, or above that by a multiple of 2^42 up to {} times", made_up_address(0),
             kMaxAddressedMemories - 1);
      }
      read_block(entry, inputs_.buffers[addressed_slot(target->number)]);
    }
  }

  void read_launch(const Json& file) {
    inputs_.entry_point = options_.entry_point.empty() ? file.value("entry_point", "") : options_.entry_point;
    inputs_.groups = groups_from_json(file, "groups");
    inputs_.size = count_from_json(file, "size", options_.size);
    if (options_.overrides_size) inputs_.size = options_.size;
    inputs_.vertex_count = count_from_json(file, "vertex_count", inputs_.vertex_count);
    if (inputs_.vertex_count == 0 || inputs_.vertex_count > kMaxVertices) {
      fail("the vertex count must be from 1 to {}", kMaxVertices);
    }
    inputs_.instance_count = count_from_json(file, "instance_count", 1);
    if (inputs_.instance_count == 0 || inputs_.instance_count > kMaxVertices / inputs_.vertex_count) {
      fail("there must be at least one instance, and at most {} vertices in all", kMaxVertices);
    }
    inputs_.primitive_count = count_up_to(file, "primitive_count", inputs_.primitive_count, kMaxPrimitives);
    inputs_.patch_size = count_up_to(file, "patch_size", inputs_.patch_size, kMaxPatchSize);
    inputs_.draws_point = file.value("draws_point", false);
    for (const Json& entry : list_from_json(file, "specialisations")) {
      allow_keys(entry, {"id"}, true);
      const auto [type, value] = typed_member(entry);
      inputs_.specialisations[count_from_json(entry, "id")] = bits_from_json(value, type);
    }
  }

  void resize(Bytes& bytes, uint64_t size) {
    allocated_ += size - std::min<uint64_t>(size, bytes.size());
    if (allocated_ > kMaxInputBytes) fail("it asks for more than the limit of {} MiB", kMaxInputBytes / kMebibyte);
    bytes.resize(size);
  }

  void read_data(const Json& entry, Bytes& bytes, bool may_grow) {
    uint64_t offset = 0;
    for (const Json& line : list_from_json(entry, "data")) {
      allow_keys(line, {"offset"}, true);
      const NumberType type = typed_member(line).first;
      offset = count_from_json(line, "offset", static_cast<uint32_t>(offset));
      const Json& numbers = list_from_json(line, type.name().c_str());
      const uint64_t end = offset + numbers.size() * type.bytes();
      if (end > bytes.size() && !may_grow)
        fail("data at offset {} ends past the size of {} bytes", offset, bytes.size());
      if (end > bytes.size()) resize(bytes, end);
      for (const Json& number : numbers) {
        store_bits(bytes, offset, type.bytes(), bits_from_json(number, type));
        offset += type.bytes();
      }
    }
  }

  // With a size, the entry is the whole buffer. Without, it changes the made-up one.
  void read_block(const Json& entry, Bytes& bytes) {
    if (entry.contains("size")) {
      std::ranges::fill(bytes, 0);
      resize(bytes, count_from_json(entry, "size"));
    }
    read_data(entry, bytes, !entry.contains("size"));
  }

  void read_image(const Json& entry) {
    allow_keys(entry, {"set", "binding", "element", "format", "width", "height", "depth", "levels", "samples", "data"});
    const Slot slot = checked_slot(entry, "image", &Resource::has_image);
    Image& image = inputs_.images[slot];
    const bool made_up = !image.texels.empty();
    const spv::ImageFormat usual = image.format;
    if (entry.contains("format")) image.format = image_format_named(entry["format"].get<std::string>());
    if (made_up && image.format != usual) {
      fail("the image at set {}, binding {} must have the format {}", slot.set, slot.binding,
           enumerant_name("ImageFormat", usual));
    }
    uint64_t size = texel_format(image.format).bytes();
    for (const auto& [key, extent] :
         {std::pair("width", &image.width), {"height", &image.height}, {"depth", &image.depth}}) {
      *extent = count_from_json(entry, key, *extent);
      size = std::min(size * *extent, 2 * kMaxInputBytes + 1);
    }
    if (size == 0 || !has_fitting_shape(slot, image)) {
      fail("the image at set {}, binding {} cannot be {} by {} by {}", slot.set, slot.binding, image.width,
           image.height, image.depth);
    }
    read_levels(entry, slot, image);
    resize(image.texels, size > kMaxInputBytes ? size : image.texel_count() * texel_format(image.format).bytes());
    read_data(entry, image.texels, false);
  }

  void read_levels(const Json& entry, Slot slot, Image& image) const {
    const Resource* resource = interface_.resource_at(slot);
    const bool is_known = resource != nullptr && resource->has_image();
    image.levels = count_from_json(entry, "levels", 1);
    image.samples = count_from_json(entry, "samples", 1);
    image.halves_depth = is_known && resource->dim() == spv::Dim3D && image.levels > 1;
    const auto longest = std::max({image.width, image.height, image.halves_depth ? image.depth : 1});
    const auto most_levels = !is_known || resource->has_levels() ? static_cast<uint32_t>(std::bit_width(longest)) : 1;
    const uint32_t most_samples = (!is_known || resource->is_multisampled()) && image.levels == 1 ? kMaxSamples : 1;
    if (image.levels == 0 || image.levels > most_levels || image.samples == 0 || image.samples > most_samples) {
      fail("the image at set {}, binding {} cannot have {} levels and {} samples", slot.set, slot.binding, image.levels,
           image.samples);
    }
  }

  // An entry that matches nothing is kept, as a variant may use more than its original.
  Slot checked_slot(const Json& entry, std::string_view sort, bool (Resource::*is_of_sort)() const) {
    const Slot slot = slot_from_json(entry);
    std::vector<std::string> others;
    for (const Resource& resource : interface_.resources) {
      if (!(resource.*is_of_sort)()) continue;
      const bool has_element = resource.count == 0 || slot.element < resource.count;
      if (resource.slot(slot.element) == slot && has_element) return slot;
      others.push_back(fmt::format("set {}, binding {}", resource.set, resource.binding));
    }
    warnings_.push_back(
        fmt::format("the module has no {} at set {}, binding {}{}, so that entry is not used{}", sort, slot.set,
                    slot.binding, slot.element != 0 ? fmt::format(", element {}", slot.element) : "",
                    others.empty() ? "" : fmt::format("; it has one at {}", fmt::join(others, " and at "))));
    return slot;
  }

  static spv::ImageFormat image_format_named(const std::string& name) {
    for (Word format = spv::ImageFormatRgba32f; format <= spv::ImageFormatR64i; ++format) {
      if (enumerant_name("ImageFormat", format) == name) return static_cast<spv::ImageFormat>(format);
    }
    fail("unknown image format {}", Json(name).dump());
  }

  bool has_fitting_shape(Slot slot, const Image& image) const {
    return std::ranges::all_of(interface_.resources, [&](const Resource& resource) {
      if (!resource.used || !resource.has_image() || resource.slot(slot.element) != slot) return true;
      const spv::Dim dim = resource.dim();
      const uint32_t faces = dim == spv::DimCube ? 6 : 1;
      if (dim == spv::DimCube && image.width != image.height) return false;
      if ((dim == spv::Dim1D || dim == spv::DimBuffer) && image.height != 1) return false;
      return dim == spv::Dim3D || resource.is_layered() ? image.depth % faces == 0 : image.depth == faces;
    });
  }

  void read_location(const Json& entry) {
    allow_keys(entry, {"location", "built_in", "element", "payload", "hit_attribute"}, true);
    const NumberType type = typed_member(entry).first;
    const uint32_t location = location_from_json(entry);
    if (!inputs_.locations.contains(location)) {
      warnings_.push_back(
          fmt::format("the module has no input at {}, so that entry is not used", location_text(location)));
    }
    std::vector<LocationValue>& values = inputs_.locations[location] = {};
    for (const Json& row : list_from_json(entry, type.name().c_str())) {
      if (!row.is_array() || type.width < 32 || row.size() * type.bytes() > sizeof(LocationValue)) {
        fail("{} takes a list of rows, each of up to four 32-bit or two 64-bit numbers", location_text(location));
      }
      auto* word = values.emplace_back().data();
      for (const Json& number : row) {
        const uint64_t bits = bits_from_json(number, type);
        *word++ = static_cast<Word>(bits);
        if (type.width == 64) *word++ = static_cast<Word>(bits >> 32);
      }
    }
  }

  const Module& module_;
  const InputOptions& options_;
  Interface interface_;
  Inputs inputs_;
  std::vector<std::string> warnings_;
  uint64_t allocated_ = 0;
};

}  // namespace

LoadedInputs parse_inputs(std::string_view text, std::string_view name, const Module& module,
                          const InputOptions& options) {
  try {
    check_json_shape(text);
    const Json file = Json::parse(text);
    if (!file.is_object()) fail("expected a JSON object");
    LoadedInputs loaded =
        file.contains(kVersionKey) ? InputsReader(module, options).read(file) : read_shader_job(file, module, options);
    if (const auto clash = contradiction(module, options.pinned, loaded.inputs)) fail("{}", *clash);
    return loaded;
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail("{}: {}", name, message.substr(message.find(' ') + 1));
  } catch (const Error& error) {
    fail("{}: {}", name, error.what());
  }
}

}  // namespace morph::run
