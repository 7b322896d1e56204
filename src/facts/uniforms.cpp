#include "facts/uniforms.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "ir/annotations.h"
#include "ir/constants.h"

namespace morph {
namespace {

std::vector<Inst> uniform_variables_at(const Module& module, uint32_t set, uint32_t binding) {
  std::vector<Inst> found;
  for (const Inst inst : module.section(Section::Globals)) {
    if (inst.is(spv::OpVariable) && inst[0] == spv::StorageClassUniform &&
        decoration(module, inst.id(), spv::DecorationBinding) == binding &&
        decoration(module, inst.id(), spv::DecorationDescriptorSet) == set) {
      found.push_back(inst);
    }
  }
  return found;
}

bool is_storage_buffer(Type type) {
  while (type.is_array()) type = type.part();
  return decoration(type.module(), type.id(), spv::DecorationBufferBlock).has_value();
}

}  // namespace

pb::UniformBufferElementDescriptor UniformFact::descriptor() const {
  pb::UniformBufferElementDescriptor result;
  result.set_descriptor_set(set);
  result.set_binding(binding);
  assign(result.mutable_index(), path);
  return result;
}

std::optional<std::string> UniformFacts::add(const Module& module, const pb::FactConstantUniform& fact) {
  const auto& element = fact.uniform_buffer_element_descriptor();
  UniformFact added{element.descriptor_set(), element.binding(), to_words(element.index()),
                    to_words(fact.constant_word())};
  const auto problem = [&](std::string_view what) {
    return fmt::format("set {} binding {} index [{}] {}", added.set, added.binding, fmt::join(added.path, ", "), what);
  };
  const std::vector<Inst> variables = uniform_variables_at(module, added.set, added.binding);
  if (variables.empty()) return problem("names no uniform buffer of the module");
  if (variables.size() > 1) return problem("names several variables");
  const Type block = variables[0].type().pointee();
  if (is_storage_buffer(block)) return problem("is in a storage buffer, which a shader can change");
  const Type type = block.part_at(added.path);
  if (!type.is_number()) return problem("is not an integer or a float inside the buffer");
  if (added.value.size() != (type.width() + 31) / 32) {
    return problem(fmt::format("has {} bits, but the fact gives {} words", type.width(), added.value.size()));
  }
  const uint64_t bits = added.value[0] | (added.value.size() > 1 ? uint64_t{added.value[1]} << 32 : 0);
  if (type.is_float() && !std::isfinite(float_value(bits, type.width()))) return problem("is given no finite value");
  added.value = constant_words(type, bits);
  if (const UniformFact* known = find(element)) {
    return known->value == added.value ? std::nullopt : std::optional(problem("is given two different values"));
  }
  added.variable = variables[0].id();
  added.type = type.id();
  facts_.push_back(std::move(added));
  return std::nullopt;
}

const UniformFact* UniformFacts::find(const pb::UniformBufferElementDescriptor& descriptor) const {
  for (const UniformFact& fact : facts_) {
    if (fact.binding == descriptor.binding() && fact.set == descriptor.descriptor_set() &&
        std::ranges::equal(fact.path, descriptor.index())) {
      return &fact;
    }
  }
  return nullptr;
}

}  // namespace morph
