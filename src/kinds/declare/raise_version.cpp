#include <algorithm>
#include <set>

#include "analysis/memory.h"
#include "edit/declarations/variables.h"
#include "ir/annotations.h"
#include "kinds/value_parts/capabilities.h"
#include "spirv/environment.h"

namespace morph::kinds::raise_version {
namespace {

using Step = pb::TransformationRaiseVersion;

bool passes(const Module& module, const Step& step, Word minor) {
  return minor_version_of(module.version()) < minor && minor <= step.minor_version();
}

bool is_buffer_block(Inst annotation) {
  return annotation.is(spv::OpDecorate) && annotation[1] == spv::DecorationBufferBlock;
}

bool has_buffer_blocks(const Module& module) {
  return std::ranges::any_of(module.section(Section::Annotations), is_buffer_block);
}

bool names_uniform_class(Inst global) {
  return global.is(spv::OpTypePointer, spv::OpVariable) && global[0] == spv::StorageClassUniform;
}

Refusal check_for_1_4(const Module& module) {
  constexpr Word kUntypedPointers = 4473;
  // The two would share pointer types, and only those of the storage buffer change.
  const auto is_uniform_buffer = [](Inst global) {
    return global.is(spv::OpVariable) && names_uniform_class(global) && sharing_of(global) == Sharing::Constant;
  };
  REQUIRE(!has_buffer_blocks(module) || std::ranges::none_of(module.section(Section::Globals), is_uniform_buffer),
          "buffer_block_beside_uniform_buffer");
  for (const Inst capability : module.section(Section::Capabilities)) {
    REQUIRE(capability[0] != kUntypedPointers, "interface_is_unknown");
  }
  return {};
}

Refusal check_for_1_5(const State& state) {
  for (const Inst global : state.module.section(Section::Globals)) {
    const Type type(global);
    if (type.storage_class() != spv::StorageClassFunction && type.storage_class() != spv::StorageClassPrivate) continue;
    const TypeTraits traits = state.analyses.traits(type.pointee());
    REQUIRE(!traits.explicit_layout && !traits.interface &&
                !decoration(state.module, type.id(), spv::DecorationArrayStride),
            "type_has_explicit_layout");
  }
  return {};
}

Refusal check_for_1_6(const State& state) {
  const Module& module = state.module;
  for (const spv::Capability capability : {spv::CapabilityGroupNonUniform, spv::CapabilitySubgroupBallotKHR,
                                           spv::CapabilitySubgroupVoteKHR, spv::CapabilityGroups}) {
    REQUIRE_SAFE(!module.has_capability(capability), "subgroup_size_may_vary");
  }
  REQUIRE(!declares_built_in(module, spv::BuiltInHelperInvocation), "helper_invocation_is_read");
  for (const Inst global : module.section(Section::Globals)) {
    REQUIRE(!global.is(spv::OpTypeSampledImage) || global.def(0)[1] != spv::DimBuffer, "sampled_buffer_is_removed");
  }
  for (const Function function : module.functions()) {
    for (const Block block : function.blocks()) {
      const Inst branch = block.terminator();
      REQUIRE(!branch.is(spv::OpBranchConditional) || branch[1] != branch[2], "branch_has_equal_targets");
    }
  }
  return {};
}

Checked<> check(const State& state, const Step& step) {
  const Module& module = state.module;
  REQUIRE(step.minor_version() <= minor_version_of(kNewestVersion), "no_such_version");
  REQUIRE(step.minor_version() > minor_version_of(module.version()), "version_is_not_higher");
  REQUIRE_OK(check_is_shader(module));
  if (passes(module, step, 4)) REQUIRE_OK(check_for_1_4(module));
  if (passes(module, step, 5)) REQUIRE_OK(check_for_1_5(state));
  if (passes(module, step, 6)) REQUIRE_OK(check_for_1_6(state));
  return Nothing{};
}

void replace_buffer_blocks(Module& module) {
  for (const Inst annotation : module.section(Section::Annotations)) {
    if (is_buffer_block(annotation)) module.set_operand(annotation, 1, spv::DecorationBlock);
  }
  for (const Inst global : module.section(Section::Globals)) {
    if (names_uniform_class(global)) module.set_operand(global, 0, spv::StorageClassStorageBuffer);
  }
}

void drop_repeats_from_interface(Module& module, Inst entry_point) {
  Words operands;
  std::set<Id> listed;
  for (uint32_t word = 0; word < entry_point.size(); ++word) {
    if (!entry_point.is_id(word) || listed.insert(entry_point[word]).second) operands.push_back(entry_point[word]);
  }
  module.rewrite(entry_point, spv::OpEntryPoint, operands);
}

// A function also uses a variable through another global, such as one that it initialises.
void list_where_used(Module& module, Id variable) {
  std::set<Id> functions;
  std::set<Id> seen;
  for (Ids pending = {variable}; !pending.empty();) {
    const Id id = pending.back();
    pending.pop_back();
    for (const Use use : module.uses(id)) {
      const Inst user = use.inst();
      if (user.function()) {
        functions.insert(user.function().id());
      } else if (user.id() != 0 && seen.insert(user.id()).second) {
        pending.push_back(user.id());
      }
    }
  }
  for (const Id function : functions) list_in_interfaces(module, module.function(function), variable);
}

void apply(State& state, const Step& step) {
  Module& module = state.module;
  const bool lists_more = passes(module, step, 4);
  module.set_version(spirv_version(1, step.minor_version()));
  if (!lists_more) return;
  if (has_buffer_blocks(module)) replace_buffer_blocks(module);
  for (const Inst entry_point : module.section(Section::EntryPoints)) drop_repeats_from_interface(module, entry_point);
  for (const Inst global : module.section(Section::Globals)) {
    if (global.is(spv::OpVariable)) list_where_used(module, global.id());
  }
}

void propose(Proposer& p) { need_version(p, spirv_version(1, p.random.pick({3U, 4U, 5U, 6U, 6U}))); }

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Raises the module's version to one that the target supports.",
    .why_safe = "What the new version spells differently is respelt, and the module uses nothing else that it changes.",
    .sentence = "Raises the version to SPIR-V 1.{minor_version}.",
    .prepares = true,
    .propose = propose,
    .weight = 3,
});

}  // namespace morph::kinds::raise_version
