#include "edit/declarations/variables.h"
#include "kinds/proposer.h"
#include "spirv/declaration_limits.h"

namespace morph::kinds::add_type_struct {
namespace {

using Step = pb::TransformationAddTypeStruct;

// A universal limit in the specification.
constexpr int kMaxMembers = 16383;

bool unfolds_within_limit(const Module& module, Ids pending) {
  for (uint32_t types = 1; !pending.empty(); ++types) {
    if (types + pending.size() > kMaxUnfoldedTypes) return false;
    const Type type = module.type(pending.back());
    pending.pop_back();
    if (!type.is_struct() && type.part()) pending.push_back(type.part().id());
    for (uint32_t member = 0; type.is_struct() && member < type.size(); ++member) pending.push_back(type[member]);
  }
  return true;
}

Checked<> check(const State& state, const Step& step) {
  REQUIRE(step.member_type_id_size() <= kMaxMembers, "too_many_members");
  for (const Id member : step.member_type_id()) REQUIRE_OK(check_part_type(state, state.module.type(member)));
  REQUIRE(unfolds_within_limit(state.module, to_words(step.member_type_id())), "type_too_large");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  state.module.declare(spv::OpTypeStruct, 0, step.fresh_id(), to_words(step.member_type_id()));
}

void propose(Proposer& p) {
  Ids members(p.random.between(1, 5));
  for (Id& member : members) member = p.any_material_type().id();
  p.need_struct_type(members);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares a struct type.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares {%fresh_id}, a struct with members {%member_type_id}.",
    .prepares = true,
    .propose = propose,
    .weight = 3,
    .follow_ups = "composite_construct add_local_variable",
});

}  // namespace morph::kinds::add_type_struct
