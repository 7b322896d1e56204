#include "run/interface/interface.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "ir/annotations.h"
#include "ir/opcodes.h"
#include "run/interface/specialisation.h"

namespace morph::run {
namespace {

// Far more than any device has.
constexpr uint32_t kMaxLocations = 1024;

bool is_runnable_stage(Word stage) {
  return stage == spv::ExecutionModelGLCompute || stage == spv::ExecutionModelFragment ||
         stage == spv::ExecutionModelVertex;
}

Inst choose_entry_point(const Module& module, const std::string& name) {
  Inst other_stage;
  for (const Inst entry : module.section(Section::EntryPoints)) {
    if (!name.empty() && entry.string(2) != name) continue;
    if (is_runnable_stage(entry[0])) return entry;
    if (!other_stage) other_stage = entry;
  }
  if (!other_stage && !name.empty()) fail("no entry point is called '{}'", name);
  return other_stage;
}

std::set<Id> functions_reached(Function entry) {
  std::set<Id> reached = {entry.id()};
  for (std::vector<Function> pending = {entry}; !pending.empty();) {
    const Function function = pending.back();
    pending.pop_back();
    for (const Block block : function.blocks()) {
      for (const Inst inst : block.insts()) {
        if (inst.is(spv::OpFunctionCall) && reached.insert(inst[0]).second) pending.push_back(inst.def(0).function());
      }
    }
  }
  return reached;
}

bool is_used_by(Inst variable, const std::set<Id>& functions) {
  return std::ranges::any_of(variable.module().uses(variable.id()), [&](Use use) {
    return use.inst().block() && functions.contains(use.inst().function().id());
  });
}

std::array<uint32_t, 3> local_size_of(Inst entry, const Specialisations& specialisations) {
  const Module& module = entry.module();
  std::array<uint32_t, 3> size = {1, 1, 1};
  const auto take_ids = [&](Inst inst, uint32_t first_word) {
    for (uint32_t axis = 0; axis < 3; ++axis) {
      size[axis] = static_cast<uint32_t>(specialised_value(inst.def(first_word + axis), specialisations));
    }
  };
  for (const Inst mode : module.section(Section::ExecutionModes)) {
    if (mode[0] == entry[1] && mode[1] == spv::ExecutionModeLocalSize) size = {mode[2], mode[3], mode[4]};
    if (mode[0] == entry[1] && mode[1] == spv::ExecutionModeLocalSizeId) take_ids(mode, 2);
  }
  for (const Inst inst : module.section(Section::Annotations)) {
    if (inst.is(spv::OpDecorate) && inst[1] == spv::DecorationBuiltIn && inst[2] == spv::BuiltInWorkgroupSize &&
        inst.def(0).is(spv::OpConstantComposite, spv::OpSpecConstantComposite)) {
      take_ids(inst.def(0), 0);
    }
  }
  return size;
}

// The id that a use hands an image or a sampler on to, or 0.
Id image_carrier(Use use) {
  const Inst inst = use.inst();
  if (inst.is(spv::OpFunctionCall)) {
    const std::vector<Inst> parameters = inst.def(0).function().parameters();
    return use.word() > 0 && use.word() <= parameters.size() ? parameters[use.word() - 1].id() : 0;
  }
  if (inst.is(spv::OpStore, spv::OpCopyMemory)) return use.word() == 1 ? inst[0] : 0;
  const bool passes =
      is_access_chain(inst) || inst.is(spv::OpLoad, spv::OpCopyObject, spv::OpSampledImage, spv::OpImage, spv::OpPhi,
                                       spv::OpSelect, spv::OpCompositeExtract);
  return passes ? inst.id() : 0;
}

void trace_image_uses(Resource& resource) {
  std::set<Id> seen = {0, resource.variable.id()};
  for (Ids pending = {resource.variable.id()}; !pending.empty();) {
    const Id id = pending.back();
    pending.pop_back();
    for (const Use use : resource.variable.module().uses(id)) {
      resource.compared |= op_name(use.inst().opcode()).find("Dref") != std::string::npos;
      resource.fetched |= use.inst().is(spv::OpImageFetch, spv::OpImageSparseFetch);
      if (const Id next = image_carrier(use); seen.insert(next).second) pending.push_back(next);
    }
  }
}

Resource::Sort sort_of_resource(Type type, spv::StorageClass storage) {
  using Sort = Resource::Sort;
  if (type.is_struct() && storage != spv::StorageClassUniformConstant) {
    const bool writable =
        storage == spv::StorageClassStorageBuffer || decoration(type.module(), type.id(), spv::DecorationBufferBlock);
    return writable ? Sort::StorageBuffer : Sort::UniformBuffer;
  }
  if (type.is(spv::OpTypeSampler)) return Sort::Sampler;
  const Inst image = type.is(spv::OpTypeSampledImage) ? type.def(0) : type;
  if (!image.is(spv::OpTypeImage)) return Sort::Other;
  const bool storage_image = image[5] == 2;
  if (image[1] == spv::DimSubpassData) return Sort::InputAttachment;
  if (image[1] == spv::DimBuffer) return storage_image ? Sort::StorageTexelBuffer : Sort::UniformTexelBuffer;
  if (image != type) return Sort::CombinedImageSampler;
  return storage_image ? Sort::StorageImage : Sort::SampledImage;
}

Resource resource_of(Inst variable, const Specialisations& specialisations) {
  const Module& module = variable.module();
  Resource resource{.set = decoration(module, variable.id(), spv::DecorationDescriptorSet).value_or(0),
                    .binding = decoration(module, variable.id(), spv::DecorationBinding).value_or(0),
                    .variable = variable};
  Type type = variable.type().pointee();
  for (; type.is(spv::OpTypeArray, spv::OpTypeRuntimeArray); type = type.part()) {
    resource.is_array = true;
    resource.count *= type.is_array() ? static_cast<uint32_t>(specialised_value(type.def(1), specialisations)) : 0;
  }
  resource.sort = sort_of_resource(type, variable.type().storage_class());
  resource.type = type.is(spv::OpTypeSampledImage) ? Type(type.def(0)) : type;
  if (!resource.is_buffer()) trace_image_uses(resource);
  return resource;
}

// Lists the scalars and vectors of `next.type`, and leaves `next.location` after them.
void flatten_varying(Varying& next, const Specialisations& specialisations, std::vector<Varying>& varyings) {
  const Type type = next.type;
  const Module& module = type.module();
  if (next.location > kMaxLocations) fail("a location is above the limit of {}", kMaxLocations);
  if (!type.is_composite() || type.is_vector()) {
    if (type.scalar().is_number()) varyings.push_back(next);
    next.location += type.width() * type.lanes() > 128 ? 2U : 1U;
    return;
  }
  const uint64_t count = type.is_array() ? specialised_value(type.def(1), specialisations) : type.part_count();
  for (uint32_t index = 0; index < count; ++index) {
    if (type.is_struct()) {
      if (member_decoration(module, type.id(), index, spv::DecorationBuiltIn)) return;
      next.location = member_decoration(module, type.id(), index, spv::DecorationLocation).value_or(next.location);
      next.component = member_decoration(module, type.id(), index, spv::DecorationComponent).value_or(0);
    }
    next.type = type.part(index);
    next.path.push_back(index);
    const uint32_t start = next.location;
    flatten_varying(next, specialisations, varyings);
    next.path.pop_back();
    // Items that take no location, as empty structs and built-ins do, would never reach the limit.
    if (type.is_array() && next.location == start) return;
  }
}

void add_varyings(Interface& interface, const Specialisations& specialisations) {
  std::set<Id> seen;
  for (const Inst variable : listed_variables(interface.entry_point)) {
    const Module& module = variable.module();
    const spv::StorageClass storage = variable.type().storage_class();
    if (storage != spv::StorageClassInput && storage != spv::StorageClassOutput) continue;
    if (decoration(module, variable.id(), spv::DecorationBuiltIn) || !seen.insert(variable.id()).second) continue;
    Varying first{.variable = variable,
                  .type = variable.type().pointee(),
                  .location = decoration(module, variable.id(), spv::DecorationLocation).value_or(0),
                  .component = decoration(module, variable.id(), spv::DecorationComponent).value_or(0)};
    flatten_varying(first, specialisations, storage == spv::StorageClassInput ? interface.inputs : interface.outputs);
  }
}

}  // namespace

bool Interface::is_runnable() const { return is_runnable_stage(stage); }

const Resource* Interface::resource_at(Slot slot) const {
  const auto found =
      std::ranges::find(resources, Slot{slot.set, slot.binding}, [](const auto& at) { return at.slot(); });
  return found != resources.end() ? &*found : nullptr;
}

Interface reflect(const Module& module, const Inputs& inputs) {
  Interface interface;
  interface.entry_point = choose_entry_point(module, inputs.entry_point);
  if (!interface.entry_point) return interface;
  interface.stage = static_cast<spv::ExecutionModel>(interface.entry_point[0]);
  interface.local_size = local_size_of(interface.entry_point, inputs.specialisations);
  if (interface.is_runnable()) add_varyings(interface, inputs.specialisations);

  const std::set<Id> reached = functions_reached(module.function(interface.entry_point[1]));
  for (const Inst variable : module.section(Section::Globals)) {
    if (!variable.is(spv::OpVariable)) continue;
    if (variable[0] == spv::StorageClassPushConstant) {
      if (!interface.push_constants || is_used_by(variable, reached)) {
        interface.push_constants = variable.type().pointee();
      }
    } else if (variable[0] == spv::StorageClassWorkgroup) {
      if (is_used_by(variable, reached)) interface.workgroup_variables.push_back(variable);
    } else if (decoration(module, variable.id(), spv::DecorationBinding)) {
      interface.resources.push_back(resource_of(variable, inputs.specialisations));
      interface.resources.back().used = is_used_by(variable, reached);
    }
  }
  const auto order = [](const Resource& at) { return std::tuple(at.set, at.binding, !at.used, at.variable.id()); };
  std::ranges::sort(interface.resources, {}, order);
  return interface;
}

std::vector<Inst> listed_variables(Inst entry_point) {
  std::vector<Inst> variables;
  for (uint32_t word = entry_point.word_of_operand(3); word < entry_point.size(); ++word) {
    variables.push_back(entry_point.def(word));
  }
  return variables;
}

spv::ImageFormat wide_format(Type type) {
  if (!type.scalar().is_int()) return spv::ImageFormatRgba32f;
  return type.is_signed() ? spv::ImageFormatRgba32i : spv::ImageFormatRgba32ui;
}

}  // namespace morph::run
