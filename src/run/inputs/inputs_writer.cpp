#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.h"
#include "ir/annotations.h"
#include "run/inputs/addresses.h"
#include "run/inputs/inputs_file.h"
#include "run/interface/interface.h"
#include "run/interface/layout.h"
#include "run/interface/numbers.h"

// Written by hand, as a library would put every number on a line of its own.
namespace morph::run {
namespace {

using Lines = std::vector<std::string>;

constexpr size_t kNumbersOnALine = 16;

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string name_field(const std::string& name) {
  return name.empty() ? "" : fmt::format(R"("name": {}, )", json_string(name));
}

std::string json_list(const Lines& items, size_t indent) {
  if (items.empty()) return "[]";
  const std::string margin(indent, ' ');
  return fmt::format("[\n{0}  {1}\n{0}]", margin, fmt::join(items, fmt::format(",\n{}  ", margin)));
}

std::string json_number(NumberType type, uint64_t bits) {
  if (type.width == 64 && target_of(bits)) return fmt::format("\"{:#x}\"", bits);
  return type.decimal(bits).value_or(fmt::format("\"{:#x}\"", bits));
}

// Gathers neighbouring numbers of one name and type into lines.
class DataWriter {
 public:
  explicit DataWriter(const Bytes& bytes) : bytes_(bytes), unwritten_(bytes) {}

  void add(uint64_t offset, NumberType type, const std::string& name = "") {
    if (offset != end_ || type != type_ || name != name_ || numbers_.size() == kNumbersOnALine) flush();
    type_ = type;
    name_ = name;
    end_ = offset + type.bytes();
    numbers_.push_back(json_number(type, load_bits(bytes_, offset, type.bytes())));
    store_bits(unwritten_, offset, type.bytes(), 0);
  }

  // Padding is written only where it is not zero.
  std::string finish(size_t indent) {
    for (size_t offset = 0; offset < unwritten_.size(); ++offset) {
      if (unwritten_[offset] != 0) add(offset, {'u', 8});
    }
    flush();
    return json_list(lines_, indent);
  }

 private:
  void flush() {
    if (numbers_.empty()) return;
    lines_.push_back(fmt::format(R"({{"offset": {}, {}"{}": [{}]}})", end_ - numbers_.size() * type_.bytes(),
                                 name_field(name_), type_.name(), fmt::join(numbers_, ", ")));
    numbers_.clear();
  }

  const Bytes& bytes_;
  Bytes unwritten_;
  Lines lines_;
  Lines numbers_;
  NumberType type_;
  std::string name_;
  uint64_t end_ = 0;
};

// Down to the innermost member, such as "lights[2].colour".
std::string member_path_name(Type type, const Words& path) {
  std::string name;
  std::string indices;
  for (const Word index : path) {
    if (type.is_struct()) {
      const std::string member = member_name_of(type.module(), type.id(), index);
      name += fmt::format("{}{}{}", std::exchange(indices, ""), name.empty() ? "" : ".",
                          member.empty() ? fmt::format("member{}", index) : member);
    } else {
      indices += fmt::format("[{}]", index);
    }
    type = type.part(index);
  }
  return name;
}

std::string block_fields(Type block, const Bytes& bytes, const Inputs& inputs, size_t indent) {
  DataWriter data(bytes);
  // Held back so that a row-major matrix is written in the order of memory.
  std::vector<Element> pending;
  const auto flush = [&] {
    std::ranges::sort(pending, {}, &Element::offset);
    for (const Element& element : std::exchange(pending, {})) {
      data.add(element.offset, NumberType::of(element.type), member_path_name(block, element.path));
    }
  };
  if (block.is_struct()) {
    Layout(block, inputs.specialisations).for_each_element(bytes.size(), [&](const Element& element) {
      if (!element.in_matrix || (element.path.back() == 0 && element.path[element.path.size() - 2] == 0)) flush();
      pending.push_back(element);
      return true;
    });
  }
  flush();
  return fmt::format(R"("size": {}, "data": {})", bytes.size(), data.finish(indent));
}

std::string slot_fields(const Interface& interface, Slot slot) {
  const Resource* resource = interface.resource_at(slot);
  return fmt::format(
      R"("set": {}, "binding": {}, {}{})", slot.set, slot.binding,
      slot.element != 0 ? fmt::format(R"("element": {}, )", slot.element) : "",
      resource != nullptr ? name_field(name_of(resource->variable.module(), resource->variable.id())) : "");
}

std::string image_entry(const Interface& interface, Slot slot, const Image& image) {
  const NumberType type = NumberType::of(image.format);
  DataWriter data(image.texels);
  for (size_t offset = 0; offset + type.bytes() <= image.texels.size(); offset += type.bytes()) data.add(offset, type);
  std::string planes;
  if (image.levels > 1) planes = fmt::format(R"("levels": {}, )", image.levels);
  if (image.samples > 1) planes = fmt::format(R"("samples": {}, )", image.samples);
  return fmt::format(R"({{{}"format": "{}", "width": {}, "height": {}, "depth": {}, {}"data": {}}})",
                     slot_fields(interface, slot), enumerant_name("ImageFormat", image.format), image.width,
                     image.height, image.depth, planes, data.finish(4));
}

std::string memory_entry(Slot slot, const Bytes& bytes) {
  DataWriter data(bytes);
  for (size_t offset = 0; offset + sizeof(Word) <= bytes.size(); offset += sizeof(Word)) data.add(offset, {});
  return fmt::format(R"({{"address": "{:#x}", "size": {}, "data": {}}})", made_up_address(slot.binding), bytes.size(),
                     data.finish(4));
}

std::string location_fields(uint32_t location) {
  if (location >= kHitAttributeLocations)
    return fmt::format(R"("hit_attribute": {})", location - kHitAttributeLocations);
  if (location >= kPayloadLocations) return fmt::format(R"("payload": {})", location - kPayloadLocations);
  if (location < kBuiltInLocations) return fmt::format(R"("location": {})", location);
  const uint32_t element = location % kLocationsOfBuiltIn;
  return fmt::format(R"("built_in": "{}"{})",
                     enumerant_name("BuiltIn", (location - kBuiltInLocations) / kLocationsOfBuiltIn),
                     element != 0 ? fmt::format(R"(, "element": {})", element) : "");
}

std::string location_entry(const Interface& interface, uint32_t location, const std::vector<LocationValue>& values) {
  const auto input = std::ranges::find(interface.inputs, location, &Varying::location);
  const bool known = input != interface.inputs.end();
  NumberType type = known ? NumberType::of(input->type) : NumberType();
  type.width = std::max(type.width, 32U);
  Lines rows;
  for (const LocationValue& value : values) {
    Lines numbers;
    for (size_t word = 0; word < value.size(); word += type.width / 32) {
      numbers.push_back(json_number(type, (type.width == 64 ? uint64_t{value[word + 1]} << 32 : 0) | value[word]));
    }
    rows.push_back(fmt::format("[{}]", fmt::join(numbers, ", ")));
  }
  return fmt::format(R"({{{}, {}"{}": {}}})", location_fields(location),
                     known ? name_field(name_of(input->variable.module(), input->variable.id())) : "", type.name(),
                     json_list(rows, 4));
}

std::string specialisation_entry(const Module& module, uint32_t id, uint64_t bits) {
  const Inst constant = specialisable_constants(module)[id];
  NumberType type = NumberType::of(constant.type());
  if (type.width < 64 && bits >> type.width != 0) type = {'u', 64};
  return fmt::format(R"({{"id": {}, {}"{}": {}}})", id, name_field(name_of(module, constant.id())), type.name(),
                     json_number(type, bits));
}

// Those that version 1 lacks, where they are not at their defaults.
Lines later_launch_fields(const Inputs& inputs) {
  const Inputs usual;
  Lines fields;
  for (const auto& [key, count] : {std::pair("instance_count", &Inputs::instance_count),
                                   {"primitive_count", &Inputs::primitive_count},
                                   {"patch_size", &Inputs::patch_size}}) {
    if (inputs.*count != usual.*count) fields.push_back(fmt::format(R"("{}": {})", key, inputs.*count));
  }
  if (inputs.draws_point) fields.emplace_back(R"("draws_point": true)");
  return fields;
}

bool fits_first_version(const Inputs& inputs) {
  return later_launch_fields(inputs).empty() &&
         inputs.locations.lower_bound(kBuiltInLocations) == inputs.locations.end() &&
         inputs.buffers.lower_bound(kShaderRecordSlot) == inputs.buffers.end() &&
         std::ranges::all_of(inputs.images,
                             [](const auto& entry) { return entry.second.levels == 1 && entry.second.samples == 1; });
}

}  // namespace

std::string inputs_as_json(const Module& module, const Inputs& inputs) {
  const Interface interface = reflect(module, inputs);
  Lines fields = {fmt::format(R"("spirv_morph_inputs": {})", fits_first_version(inputs) ? 1 : kInputsFormatVersion),
                  fmt::format(R"("entry_point": {})", json_string(inputs.entry_point)),
                  fmt::format(R"("groups": [{}])", fmt::join(inputs.groups, ", ")),
                  fmt::format(R"("size": {})", inputs.size), fmt::format(R"("vertex_count": {})", inputs.vertex_count)};
  std::ranges::copy(later_launch_fields(inputs), std::back_inserter(fields));
  const auto add_list = [&](std::string_view key, const auto& items, const auto& entry) {
    Lines entries;
    for (const auto& item : items) entries.push_back(entry(item.first, item.second));
    std::erase(entries, "");
    if (!entries.empty()) fields.push_back(fmt::format(R"("{}": {})", key, json_list(entries, 2)));
  };
  add_list("specialisations", inputs.specialisations, std::bind_front(specialisation_entry, std::cref(module)));
  if (!inputs.push_constants.empty()) {
    fields.push_back(fmt::format(R"("push_constants": {{{}}})",
                                 block_fields(interface.push_constants, inputs.push_constants, inputs, 2)));
  }
  if (const auto record = inputs.buffers.find(kShaderRecordSlot); record != inputs.buffers.end()) {
    fields.push_back(
        fmt::format(R"("shader_record": {{{}}})", block_fields(interface.shader_record, record->second, inputs, 2)));
  }
  add_list("buffers", inputs.buffers, [&](Slot slot, const Bytes& bytes) {
    if (!has_descriptor(slot)) return std::string();
    const Resource* resource = interface.resource_at(slot);
    return fmt::format("{{{}{}}}", slot_fields(interface, slot),
                       block_fields(resource != nullptr ? resource->type : Type(), bytes, inputs, 4));
  });
  add_list("memories", inputs.buffers,
           [](Slot slot, const Bytes& bytes) { return slot.set == kAddressedSet ? memory_entry(slot, bytes) : ""; });
  add_list("locations", inputs.locations, std::bind_front(location_entry, std::cref(interface)));
  add_list("samplers", inputs.samplers, [&](Slot slot, Sampler sampler) {
    return fmt::format(R"({{{}"linear": {}, "repeat": {}}})", slot_fields(interface, slot), sampler.linear,
                       sampler.repeat);
  });
  add_list("images", inputs.images, std::bind_front(image_entry, std::cref(interface)));
  std::string text = fmt::format("{{\n  {}\n}}\n", fmt::join(fields, ",\n  "));
  if (text.size() > kMaxInputsFileBytes) {
    fail("as JSON, the inputs would pass the limit of {} MiB", kMaxInputsFileBytes / kMebibyte);
  }
  return text;
}

}  // namespace morph::run
