#include "run/vulkan/support.h"

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/opcodes.h"
#include "run/interface/layout.h"
#include "run/vulkan/image_operands.h"
#include "run/vulkan/supplies.h"
#include "spirv/environment.h"

namespace morph::run {
namespace {

// Without padding, so never more than a device counts.
uint64_t packed_bytes(Type type, const Specialisations& specialisations) {
  if (type.is_scalar()) return type.is_bool() ? 4 : type.width() / 8;
  if (type.is_array()) {
    return specialised_value(type.def(1), specialisations) * packed_bytes(type.part(), specialisations);
  }
  uint64_t bytes = 0;
  for (uint32_t part = 0; part < type.part_count(); ++part) bytes += packed_bytes(type.part(part), specialisations);
  return bytes;
}

// One stage's limits on workgroups, whose names start with `prefix`.
struct WorkgroupLimits {
  std::string_view prefix;
  std::span<const uint32_t, 3> size;
  std::span<const uint32_t, 3> count;
  uint32_t invocations = 0;
  uint32_t shared_bytes = 0;
};

class SupportCheck {
 public:
  SupportCheck(const Device& device, const Module& module, const Interface& interface, const Inputs& inputs)
      : device_(device), limits_(device.limits()), module_(module), interface_(interface), inputs_(inputs) {}

  void require_all() const {
    require_scalar_layout();
    require_distances();
    require_locations();
    for_each_instruction(module_, [&](Inst inst) { require_texel_offsets(inst); });
    for (const Inst mode : module_.section(Section::ExecutionModes)) {
      if (mode[0] == interface_.entry_point[1]) require_mode(mode);
    }
    if (interface_.stage == spv::ExecutionModelGLCompute) {
      require_workgroups({"maxCompute", limits_.maxComputeWorkGroupSize, limits_.maxComputeWorkGroupCount,
                          limits_.maxComputeWorkGroupInvocations, limits_.maxComputeSharedMemorySize});
    }
    if (interface_.stage == spv::ExecutionModelTaskEXT) require_task_limits();
    if (interface_.stage == spv::ExecutionModelMeshEXT) require_mesh_limits();
  }

 private:
  const VkPhysicalDeviceMeshShaderPropertiesEXT& mesh() const { return device_.abilities.structures().mesh_limits; }

  // Only the validator knows which layouts need it, and nearly every device has it.
  void require_scalar_layout() const {
    if (device_.abilities.has("scalarBlockLayout")) return;
    const Words words = module_.words();
    ValidatorSettings settings{.target_env = environment_for(std::max(module_.version(), spirv_version(1, 3)), true)};
    if (!validation_error(words, settings)) return;
    settings.scalar_block_layout = true;
    if (!validation_error(words, settings)) fail("the device lacks scalarBlockLayout");
  }

  // A block may declare an array that the shader has no capability to use.
  void require_distances() const {
    for (const Inst annotation : module_.section(Section::Annotations)) {
      const bool is_member = annotation.is(spv::OpMemberDecorate);
      if (annotation[is_member ? 2 : 1] != spv::DecorationBuiltIn) continue;
      const Word which = annotation[is_member ? 3 : 2];
      if (which != spv::BuiltInClipDistance && which != spv::BuiltInCullDistance) continue;
      Type array = is_member ? Type(annotation.def(0)).part(annotation[1]) : annotation.def(0).type().pointee();
      if (array.part().is_array()) array = array.part();
      const bool clips = which == spv::BuiltInClipDistance;
      if (!array.is_array() ||
          !module_.has_capability(clips ? spv::CapabilityClipDistance : spv::CapabilityCullDistance)) {
        continue;
      }
      require_within(specialised_value(array.def(1), inputs_.specialisations),
                     clips ? limits_.maxClipDistances : limits_.maxCullDistances,
                     clips ? "maxClipDistances" : "maxCullDistances");
    }
  }

  void require_locations() const {
    const auto within = [](const std::vector<Varying>& varyings, uint32_t limit, std::string_view name) {
      require_within(locations_needed(varyings) * (name.ends_with("Components") ? 4 : 1), limit, name);
    };
#define WITHIN(way, limits, limit) within(interface_.way, (limits).limit, #limit)
    switch (interface_.stage) {
      case spv::ExecutionModelVertex:
        WITHIN(inputs, limits_, maxVertexInputAttributes);
        return WITHIN(outputs, limits_, maxVertexOutputComponents);
      case spv::ExecutionModelTessellationControl:
        WITHIN(inputs, limits_, maxTessellationControlPerVertexInputComponents);
        return WITHIN(outputs, limits_, maxTessellationControlPerVertexOutputComponents);
      case spv::ExecutionModelTessellationEvaluation:
        WITHIN(inputs, limits_, maxTessellationEvaluationInputComponents);
        return WITHIN(outputs, limits_, maxTessellationEvaluationOutputComponents);
      case spv::ExecutionModelGeometry:
        WITHIN(inputs, limits_, maxGeometryInputComponents);
        return WITHIN(outputs, limits_, maxGeometryOutputComponents);
      case spv::ExecutionModelFragment:
        WITHIN(inputs, limits_, maxFragmentInputComponents);
        return WITHIN(outputs, limits_, maxColorAttachments);
      case spv::ExecutionModelMeshEXT:
        return WITHIN(outputs, mesh(), maxMeshOutputComponents);
      default:
        return;
    }
#undef WITHIN
  }

  void require_texel_offsets(Inst inst) const {
    for (const auto which :
         {spv::ImageOperandsConstOffsetMask, spv::ImageOperandsOffsetMask, spv::ImageOperandsConstOffsetsMask}) {
      if (const Inst offset = image_operand(inst, which)) require_texel_offset(offset, is_gather(inst));
    }
  }

  void require_texel_offset(Inst offset, bool gathers) const {
    if (offset.is(spv::OpConstantComposite, spv::OpSpecConstantComposite)) {
      for (uint32_t part = 0; part < offset.size(); ++part) require_texel_offset(offset.def(part), gathers);
    }
    if (!offset.type().is_int() || !(is_constant(offset) || is_spec_constant(offset))) return;
    const int64_t value = sign_extend(specialised_value(offset, inputs_.specialisations), offset.type().width());
    const int64_t least = gathers ? limits_.minTexelGatherOffset : limits_.minTexelOffset;
    const int64_t most = gathers ? limits_.maxTexelGatherOffset : limits_.maxTexelOffset;
    if (value >= least && value <= most) return;
    fail("it needs {} where the device's {}Texel{}Offset is {}", value, value < least ? "min" : "max",
         gathers ? "Gather" : "", value < least ? least : most);
  }

  void require_mode(Inst mode) const {
    const bool is_geometry = interface_.stage == spv::ExecutionModelGeometry;
    if (mode[1] == spv::ExecutionModeInvocations && is_geometry) {
      require_within(mode[2], limits_.maxGeometryShaderInvocations, "maxGeometryShaderInvocations");
    }
    if (mode[1] == spv::ExecutionModeOutputPrimitivesEXT) {
      require_within(mode[2], mesh().maxMeshOutputPrimitives, "maxMeshOutputPrimitives");
    }
    if (mode[1] == spv::ExecutionModeOutputVertices) require_vertices(mode[2]);
#ifdef VK_KHR_compute_shader_derivatives
    const bool derives =
        mode[1] == spv::ExecutionModeDerivativeGroupQuadsNV || mode[1] == spv::ExecutionModeDerivativeGroupLinearNV;
    if (derives && interface_.stage != spv::ExecutionModelGLCompute &&
        device_.abilities.structures().derivative_limits.meshAndTaskShaderDerivatives == VK_FALSE) {
      fail("the device lacks meshAndTaskShaderDerivatives");
    }
#endif
  }

  void require_vertices(uint32_t count) const {
    if (interface_.stage == spv::ExecutionModelMeshEXT) {
      return require_within(count, mesh().maxMeshOutputVertices, "maxMeshOutputVertices");
    }
    if (count == 0) fail("Vulkan does not allow a shader with no output vertices in this stage");
    if (interface_.stage != spv::ExecutionModelGeometry) {
      return require_within(count, limits_.maxTessellationPatchSize, "maxTessellationPatchSize");
    }
    require_within(count, limits_.maxGeometryOutputVertices, "maxGeometryOutputVertices");
    require_within(count * listed_bytes(spv::StorageClassOutput) / 4, limits_.maxGeometryTotalOutputComponents,
                   "maxGeometryTotalOutputComponents");
  }

  uint64_t listed_bytes(spv::StorageClass storage) const {
    uint64_t bytes = 0;
    for (const Inst variable : listed_variables(interface_.entry_point)) {
      if (variable[0] == storage) bytes += packed_bytes(variable.type().pointee(), inputs_.specialisations);
    }
    return bytes;
  }

  // Blocks lie on top of each other.
  uint64_t shared_bytes() const {
    uint64_t bytes = 0;
    for (const Inst variable : interface_.workgroup_variables) {
      const Type type = variable.type().pointee();
      const bool is_block = decoration(module_, type.id(), spv::DecorationBlock).has_value();
      bytes = is_block ? std::max(bytes, Layout(type, inputs_.specialisations).size(0))
                       : bytes + packed_bytes(type, inputs_.specialisations);
    }
    return bytes;
  }

  void require_workgroups(const WorkgroupLimits& most) const {
    const auto named = [&](std::string_view rest) { return fmt::format("{}{}", most.prefix, rest); };
    uint64_t invocations = 1;
    for (size_t axis = 0; axis < 3; ++axis) {
      require_within(interface_.local_size[axis], most.size[axis], named("WorkGroupSize"));
      require_within(inputs_.groups[axis], most.count[axis], named("WorkGroupCount"));
      invocations *= interface_.local_size[axis];
    }
    require_within(invocations, most.invocations, named("WorkGroupInvocations"));
    require_within(shared_bytes(), most.shared_bytes, named("SharedMemorySize"));
  }

  uint64_t group_count() const { return uint64_t{inputs_.groups[0]} * inputs_.groups[1] * inputs_.groups[2]; }

  void require_task_limits() const {
    require_workgroups({"maxTask", mesh().maxTaskWorkGroupSize, mesh().maxTaskWorkGroupCount,
                        mesh().maxTaskWorkGroupInvocations, mesh().maxTaskSharedMemorySize});
    require_within(group_count(), mesh().maxTaskWorkGroupTotalCount, "maxTaskWorkGroupTotalCount");
    const uint64_t payload = listed_bytes(spv::StorageClassTaskPayloadWorkgroupEXT);
    require_within(payload, mesh().maxTaskPayloadSize, "maxTaskPayloadSize");
    require_within(payload + shared_bytes(), mesh().maxTaskPayloadAndSharedMemorySize,
                   "maxTaskPayloadAndSharedMemorySize");
  }

  void require_mesh_limits() const {
    require_workgroups({"maxMesh", mesh().maxMeshWorkGroupSize, mesh().maxMeshWorkGroupCount,
                        mesh().maxMeshWorkGroupInvocations, mesh().maxMeshSharedMemorySize});
    require_within(group_count(), mesh().maxMeshWorkGroupTotalCount, "maxMeshWorkGroupTotalCount");
    const uint64_t payload = listed_bytes(spv::StorageClassTaskPayloadWorkgroupEXT);
    const uint64_t outputs = listed_bytes(spv::StorageClassOutput);
    require_within(payload + shared_bytes(), mesh().maxMeshPayloadAndSharedMemorySize,
                   "maxMeshPayloadAndSharedMemorySize");
    require_within(outputs, mesh().maxMeshOutputMemorySize, "maxMeshOutputMemorySize");
    require_within(payload + outputs, mesh().maxMeshPayloadAndOutputMemorySize, "maxMeshPayloadAndOutputMemorySize");
  }

  const Device& device_;
  const VkPhysicalDeviceLimits& limits_;
  const Module& module_;
  const Interface& interface_;
  const Inputs& inputs_;
};

}  // namespace

void require_support(const Device& device, const Module& module, const Interface& interface, const Inputs& inputs) {
  if (const auto lack = device.abilities.first_lack(needs_of(module, interface), stage_bit(interface.stage))) {
    fail("the device lacks {}", *lack);
  }
  SupportCheck(device, module, interface, inputs).require_all();
  if (has_cooperative_matrices(module)) require_matrix_support(device, module, interface, inputs);
}

}  // namespace morph::run
