#include "run/interface/interface.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "ir/annotations.h"
#include "ir/opcodes.h"
#include "run/interface/specialisation.h"
#include "run/interface/untyped.h"
#include "run/stages/stage.h"

namespace morph::run {
namespace {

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
  if (type.is(spv::OpTypeAccelerationStructureKHR)) return Sort::AccelerationStructure;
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
  Type type = data_type_of(variable);
  for (; type.is(spv::OpTypeArray, spv::OpTypeRuntimeArray); type = type.part()) {
    resource.is_array = true;
    resource.count *= type.is_array() ? static_cast<uint32_t>(specialised_value(type.def(1), specialisations)) : 0;
  }
  resource.sort = sort_of_resource(type, static_cast<spv::StorageClass>(variable[0]));
  resource.type = type.is(spv::OpTypeSampledImage) ? Type(type.def(0)) : type;
  if (!resource.is_buffer()) trace_image_uses(resource);
  return resource;
}

void add_stage_variables(Interface& interface, const Specialisations& specialisations) {
  for (const StageVariable& shared : stage_variables(interface.entry_point)) {
    if (shared.is_input) add_varyings(shared, specialisations, interface.inputs);
    if (shared.is_output) add_varyings(shared, specialisations, interface.outputs);
  }
}

}  // namespace

bool Interface::is_runnable() const { return stage_of(stage) != nullptr; }

const Resource* Interface::resource_at(Slot slot) const {
  const auto found =
      std::ranges::find(resources, Slot{slot.set, slot.binding}, [](const auto& at) { return at.slot(); });
  return found != resources.end() ? &*found : nullptr;
}

Interface reflect(const Module& module, const Inputs& inputs) {
  Interface interface;
  interface.entry_point = find_entry_point(module, inputs.entry_point);
  if (!interface.entry_point && !inputs.entry_point.empty()) fail("no entry point is called '{}'", inputs.entry_point);
  if (!interface.entry_point) return interface;
  interface.stage = static_cast<spv::ExecutionModel>(interface.entry_point[0]);
  interface.local_size = local_size_of(interface.entry_point, inputs.specialisations);
  if (interface.is_runnable()) add_stage_variables(interface, inputs.specialisations);

  const std::set<Id> reached = functions_reached(module.function(interface.entry_point[1]));
  for (const Inst variable : module.section(Section::Globals)) {
    if (!is_any_variable(variable)) continue;
    if (variable[0] == spv::StorageClassPushConstant) {
      if (!interface.push_constants || is_used_by(variable, reached)) {
        interface.push_constants = data_type_of(variable);
      }
    } else if (variable[0] == spv::StorageClassShaderRecordBufferKHR) {
      if (!interface.shader_record || is_used_by(variable, reached)) {
        interface.shader_record = data_type_of(variable);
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

Inst find_entry_point(const Module& module, const std::string& name) {
  const auto rank = [](Inst entry) {
    if (stage_of(entry[0]) == nullptr) return 0;
    return stage_of(entry[0])->is_preferred ? 2 : 1;
  };
  Inst best;
  for (const Inst entry : module.section(Section::EntryPoints)) {
    if ((name.empty() || entry.string(2) == name) && (!best || rank(entry) > rank(best))) best = entry;
  }
  return best;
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
