#pragma once

#include <string>
#include <vector>

#include "ir/module.h"
#include "run/inputs/inputs.h"
#include "run/interface/varyings.h"

// What an entry point takes from the world outside it, and what it gives back.
namespace morph::run {

// A variable with a binding.
struct Resource {
  enum class Sort : uint8_t {
    UniformBuffer,
    StorageBuffer,
    Sampler,
    SampledImage,
    CombinedImageSampler,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    InputAttachment,
    // It holds the scene of inputs/scene.h.
    AccelerationStructure,
    Other,
  };

  Sort sort = Sort::Other;
  uint32_t set = 0;
  uint32_t binding = 0;
  // Of descriptors. 0 for a runtime array.
  uint32_t count = 1;
  bool is_array = false;
  Inst variable;
  // The block's struct, or the OpTypeImage.
  Type type;
  // Whether the entry point, or a function that it calls, mentions it.
  bool used = false;
  // An image or sampler that takes part in a depth comparison.
  bool compared = false;
  // An image that is addressed in texels.
  bool fetched = false;

  bool is_buffer() const { return sort == Sort::UniformBuffer || sort == Sort::StorageBuffer; }
  bool is_texel_buffer() const { return sort == Sort::UniformTexelBuffer || sort == Sort::StorageTexelBuffer; }
  bool is_storage_image() const { return sort == Sort::StorageImage || sort == Sort::StorageTexelBuffer; }
  bool has_image() const { return type.is(spv::OpTypeImage); }
  bool has_sampler() const { return sort == Sort::Sampler || sort == Sort::CombinedImageSampler; }
  Slot slot(uint32_t element = 0) const { return {set, binding, element}; }

  // For one that has an image.
  Type texel_component() const { return Type(type.def(0)); }
  spv::Dim dim() const { return static_cast<spv::Dim>(type[1]); }
  bool is_layered() const { return type[3] != 0; }
  bool is_multisampled() const { return type[4] != 0; }
  bool has_levels() const {
    return (sort == Sort::SampledImage || sort == Sort::CombinedImageSampler) && !is_multisampled();
  }
};

struct Interface {
  // Nothing if the module has none.
  Inst entry_point;
  spv::ExecutionModel stage = spv::ExecutionModelMax;
  std::array<uint32_t, 3> local_size = {1, 1, 1};
  // Every one in the module, as a variant may use more than its original. By binding, used ones first.
  std::vector<Resource> resources;
  // The block's struct, or nothing.
  Type push_constants;
  Type shader_record;
  // Those that it uses.
  std::vector<Inst> workgroup_variables;
  // With payloads and hit attributes. The only built-ins are those of input vertices.
  std::vector<Varying> inputs;
  std::vector<Varying> outputs;

  std::string name() const { return entry_point.string(2); }
  // Whether it has a Stage, as all but kernels and NVIDIA's task and mesh shaders do.
  bool is_runnable() const;
  // The first of `resources` at the slot's binding, or null.
  const Resource* resource_at(Slot slot) const;
};

// Of `inputs`, only the entry point and the specialisations matter. Throws Error if there is no entry point of the
// given name.
Interface reflect(const Module& module, const Inputs& inputs = {});

// The one that Inputs::entry_point stands for. Nothing if there is none.
Inst find_entry_point(const Module& module, const std::string& name);

// The variables that an OpEntryPoint lists.
std::vector<Inst> listed_variables(Inst entry_point);

// Rgba32f, Rgba32i or Rgba32ui, by the type's components.
spv::ImageFormat wide_format(Type type);

}  // namespace morph::run
