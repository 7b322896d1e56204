// GraphicsFuzz's shader-job JSON: {"name": {"func": "glUniform2f", "args": [0, 1], "binding": 0}, "$compute": {...}}.
// Arguments fill a block's numbers in order, each converted to the type that the shader gives it.

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "ir/annotations.h"
#include "run/inputs/json_reading.h"
#include "run/interface/interface.h"
#include "run/interface/layout.h"

namespace morph::run {
namespace {

// A block, or one member of it.
struct JobTarget {
  Type block;
  Bytes* bytes = nullptr;
  std::optional<uint32_t> member;
};

std::optional<uint32_t> member_named(Type block, const std::string& name) {
  for (uint32_t member = 0; member < block.part_count(); ++member) {
    if (member_name_of(block.module(), block.id(), member) == name) return member;
  }
  return std::nullopt;
}

class ShaderJobReader {
 public:
  ShaderJobReader(const Module& module, Inputs& inputs) : interface_(reflect(module, inputs)), inputs_(inputs) {}

  // Each gives false if the module has no place for the entry.
  bool read_uniform(const std::string& name, const Json& entry) {
    if (!entry.contains("func")) {
      fail(R"({} has no "func", as a shader job's entries do, and the file has no "spirv_morph_inputs")",
           Json(name).dump());
    }
    // A texture, which is made up.
    if (!entry.contains("args") || entry["func"].get<std::string>().starts_with("sampler")) return true;
    const auto target = find_uniform(name, entry);
    if (target) fill(*target, list_from_json(entry, "args"), name);
    return target.has_value();
  }

  bool read_storage_buffer(const Json& entry) {
    const Resource* resource =
        interface_.resource_at({count_from_json(entry, "set", 0), count_from_json(entry, "binding", 0)});
    if (resource == nullptr || resource->sort != Resource::Sort::StorageBuffer) return false;
    Json numbers = list_from_json(entry, "input");
    for (const Json& field : list_from_json(entry, "fields")) {
      for (const Json& number : list_from_json(field, "data")) numbers.push_back(number);
    }
    // The data decides how long a runtime array is.
    const Layout layout(resource->type, inputs_.specialisations);
    uint64_t size = layout.size(0);
    size_t left = numbers.size();
    layout.for_each_element(kMaxInputBytes, [&](const Element& element) {
      if (left == 0) return false;
      size = std::max(size, element.offset + element.bytes());
      return --left != 0;
    });
    uint32_t length = 0;
    while (layout.size(length) < size && length < numbers.size()) ++length;
    Bytes& bytes = inputs_.buffers.at(resource->slot());
    if (!numbers.empty()) bytes.resize(layout.size(length));
    fill({resource->type, &bytes}, numbers, "$compute");
    return true;
  }

 private:
  std::optional<JobTarget> find_uniform(const std::string& name, const Json& entry) {
    const bool bound = entry.contains("binding");
    const bool pushed = entry.value("push_constant", false);
    const Slot slot{count_from_json(entry, "set", 0), count_from_json(entry, "binding", 0)};
    for (const Resource& resource : interface_.resources) {
      if (pushed || resource.sort != Resource::Sort::UniformBuffer) continue;
      const Module& module = resource.variable.module();
      const auto member = member_named(resource.type, name);
      const bool named =
          member || name_of(module, resource.variable.id()) == name || name_of(module, resource.type.id()) == name;
      if (bound ? resource.slot() == slot : named)
        return JobTarget{resource.type, &inputs_.buffers.at(resource.slot()), member};
    }
    const auto member = member_named(interface_.push_constants, name);
    if (!interface_.push_constants || !(pushed || (member && !bound))) return std::nullopt;
    return JobTarget{interface_.push_constants, &inputs_.push_constants, member};
  }

  void fill(const JobTarget& target, const Json& numbers, const std::string& name) const {
    size_t next = 0;
    Layout(target.block, inputs_.specialisations).for_each_element(target.bytes->size(), [&](const Element& element) {
      if (next == numbers.size()) return false;
      if (target.member && element.path[0] != *target.member) return true;
      store_bits(*target.bytes, element.offset, element.bytes(),
                 bits_from_json(numbers[next++], NumberType::of(element.type)));
      return true;
    });
    if (next < numbers.size())
      fail("{} has {} values, but the shader has room for {}", Json(name).dump(), numbers.size(), next);
  }

  Interface interface_;
  Inputs& inputs_;
};

}  // namespace

LoadedInputs read_shader_job(const Json& job, const Module& module, const InputOptions& options) {
  const Json compute = job.value("$compute", Json::object());
  LoadedInputs loaded{{options.entry_point, groups_from_json(compute, "num_groups"), options.size}};
  complete_inputs(module, options, loaded.inputs);
  pin_values(module, options.pinned, loaded.inputs);
  ShaderJobReader reader(module, loaded.inputs);
  for (const auto& item : job.items()) {
    if (item.key().starts_with('$') || reader.read_uniform(item.key(), item.value())) continue;
    loaded.warnings.push_back(fmt::format("{} matches no uniform in the module", Json(item.key()).dump()));
  }
  if (compute.contains("buffer") && !reader.read_storage_buffer(compute["buffer"])) {
    loaded.warnings.emplace_back(R"("$compute" matches no storage buffer in the module)");
  }
  return loaded;
}

}  // namespace morph::run
