#include "run/interface/varyings.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "ir/annotations.h"
#include "run/interface/interface.h"
#include "run/stages/stage.h"

namespace morph::run {
namespace {

// Far more than any device has.
constexpr uint32_t kMaxLocations = 1024;
// A task payload may take 16 KiB.
constexpr uint32_t kMaxPayloadLocations = 4096;

// On the variable, or on the first member of its block.
std::optional<Word> decoration_of_whole(Inst variable, spv::Decoration which) {
  if (const auto own = decoration(variable.module(), variable.id(), which)) return own;
  Type type = variable.type().pointee();
  while (type.is_array()) type = type.part();
  return type.is_struct() ? member_decoration(variable.module(), type.id(), 0, which) : std::nullopt;
}

Rate rate_of(const Stage& stage, Inst variable) {
  const bool is_input = variable[0] == spv::StorageClassInput;
  const auto built_in = decoration_of_whole(variable, spv::DecorationBuiltIn);
  const bool is_array = variable.type().pointee().is_array();
  if (is_array && decoration_of_whole(variable, spv::DecorationPerVertexKHR)) return Rate::Vertex;
  if (!(is_input ? stage.has_arrayed_inputs : stage.has_arrayed_outputs)) return Rate::Invocation;
  if (decoration_of_whole(variable, spv::DecorationPatch) || built_in == spv::BuiltInTessLevelOuter ||
      built_in == spv::BuiltInTessLevelInner) {
    return Rate::Row;
  }
  if (!is_array) return is_input ? Rate::Invocation : Rate::Row;
  if (is_input) return Rate::Vertex;
  const bool is_per_primitive = built_in ? !is_vertex_built_in(*built_in)
                                         : decoration_of_whole(variable, spv::DecorationPerPrimitiveEXT).has_value();
  return is_per_primitive && stage.model == spv::ExecutionModelMeshEXT ? Rate::Primitive : Rate::Vertex;
}

std::optional<StageVariable> as_stage_variable(const Stage& stage, Inst variable) {
  switch (variable.is(spv::OpVariable) ? variable[0] : Word{spv::StorageClassMax}) {
    case spv::StorageClassInput:
      return StageVariable{variable, true, false, rate_of(stage, variable)};
    case spv::StorageClassOutput:
      return StageVariable{variable, false, true, rate_of(stage, variable)};
    case spv::StorageClassTaskPayloadWorkgroupEXT: {
      const bool is_task = stage.model == spv::ExecutionModelTaskEXT;
      return StageVariable{variable, !is_task, is_task, Rate::Row, kPayloadLocations};
    }
    case spv::StorageClassIncomingRayPayloadKHR:
    case spv::StorageClassIncomingCallableDataKHR:
      return StageVariable{variable, true, true, Rate::Row, kPayloadLocations};
    case spv::StorageClassHitAttributeKHR:
      if (stage.model == spv::ExecutionModelIntersectionKHR) return std::nullopt;
      return StageVariable{variable, true, false, Rate::Row, kHitAttributeLocations};
    default:
      return std::nullopt;
  }
}

// Lists the scalars and vectors of a variable.
class Flattener {
 public:
  Flattener(const StageVariable& shared, const Specialisations& specialisations, std::vector<Varying>& varyings)
      : shared_(shared), module_(shared.variable.module()), specialisations_(specialisations), varyings_(varyings) {}

  void add_variable() {
    const auto find = [&](spv::Decoration which) { return decoration(module_, shared_.variable.id(), which); };
    next_ = {.variable = shared_.variable,
             .location = shared_.first_location.value_or(find(spv::DecorationLocation).value_or(0)),
             .component = find(spv::DecorationComponent).value_or(0),
             .rate = shared_.rate};
    const Type pointee = shared_.variable.type().pointee();
    const Type type = next_.is_arrayed() ? pointee.part() : pointee;
    if (const auto built_in = find(spv::DecorationBuiltIn)) return add_built_in(type, *built_in);
    add_parts(type);
  }

 private:
  uint64_t count_of(Type type) const {
    return type.is_array() ? specialised_value(type.def(1), specialisations_) : type.part_count();
  }

  void add_built_in(Type type, Word which) {
    if (!shared_.is_input || !next_.is_arrayed() || !is_vertex_built_in(which)) return;
    const auto built_in = static_cast<spv::BuiltIn>(which);
    const uint64_t count = type.is_array() ? std::min(count_of(type), uint64_t{kLocationsOfBuiltIn} * 4) : 1;
    for (uint32_t index = 0; index < count; ++index) {
      varyings_.push_back({next_.variable, next_.path, type.is_array() ? type.part() : type,
                           location_of(built_in) + index / 4, index % 4, next_.rate, built_in});
      if (type.is_array()) varyings_.back().path.push_back(index);
    }
  }

  void add_member(Type structure, uint32_t member) {
    const auto find = [&](spv::Decoration which) { return member_decoration(module_, structure.id(), member, which); };
    if (const auto built_in = find(spv::DecorationBuiltIn)) return add_built_in(structure.part(member), *built_in);
    if (!shared_.first_location) {
      next_.location = find(spv::DecorationLocation).value_or(next_.location);
      next_.component = find(spv::DecorationComponent).value_or(0);
    }
    add_parts(structure.part(member));
  }

  void add_parts(Type type) {
    const uint32_t limit = shared_.first_location ? kMaxPayloadLocations : kMaxLocations;
    if (next_.location - shared_.first_location.value_or(0) > limit) fail("a location is above the limit of {}", limit);
    if (!type.is_composite() || type.is_vector()) {
      next_.type = type;
      if (type.scalar().is_number() || (shared_.first_location && type.scalar().is_bool())) varyings_.push_back(next_);
      next_.location += type.width() * type.lanes() > 128 ? 2U : 1U;
      return;
    }
    const uint64_t count = count_of(type);
    for (uint32_t index = 0; index < count; ++index) {
      const uint32_t start = next_.location;
      next_.path.push_back(index);
      type.is_struct() ? add_member(type, index) : add_parts(type.part());
      next_.path.pop_back();
      // Items that take no location, as empty structs and built-ins do, would never reach the limit.
      if (type.is_array() && next_.location == start) return;
    }
  }

  const StageVariable& shared_;
  const Module& module_;
  const Specialisations& specialisations_;
  std::vector<Varying>& varyings_;
  Varying next_;
};

}  // namespace

bool is_vertex_built_in(Word built_in) { return built_in <= spv::BuiltInCullDistance; }

std::vector<StageVariable> stage_variables(Inst entry_point) {
  const Stage& stage = *stage_of(entry_point[0]);
  std::vector<Inst> candidates = listed_variables(entry_point);
  // Before SPIR-V 1.4, an entry point lists only its inputs and outputs.
  if (stage.is_modelled && entry_point.module().version() < spirv_version(1, 4)) {
    for (const Inst inst : entry_point.module().section(Section::Globals)) {
      if (inst.is(spv::OpVariable) && inst[0] != spv::StorageClassInput && inst[0] != spv::StorageClassOutput) {
        candidates.push_back(inst);
      }
    }
  }
  std::vector<StageVariable> variables;
  std::set<Id> seen;
  for (const Inst variable : candidates) {
    const std::optional<StageVariable> shared = as_stage_variable(stage, variable);
    if (shared && seen.insert(variable.id()).second) variables.push_back(*shared);
  }
  return variables;
}

void add_varyings(const StageVariable& shared, const Specialisations& specialisations, std::vector<Varying>& varyings) {
  Flattener(shared, specialisations, varyings).add_variable();
}

}  // namespace morph::run
