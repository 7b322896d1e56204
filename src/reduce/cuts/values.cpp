// Cuts that put a simpler value in the place of another.

#include <algorithm>

#include "ir/constants.h"
#include "ir/found_or_declared.h"
#include "ir/opcodes.h"
#include "reduce/cuts/cuts.h"
#include "run/interpreter/interpreter.h"

namespace morph::reduce {
namespace {

constexpr size_t kMostSourcesSearched = 12;
constexpr size_t kMostReplacements = 2;

bool is_replaceable(Inst inst) { return is_value(inst) && !inst.type().is_pointer() && !real_uses(inst).empty(); }

Cuts list_values_as_run(const Scene& scene) {
  if (!scene.runs()) return {};
  Cuts cuts;
  for (const run::FixedValue& fixed : run::survey(scene.module, scene.inputs).fixed_values) {
    const Inst value = scene.module.def(fixed.id);
    if (value.function() && is_replaceable(value)) cuts.push_back({value, fixed.bits});
  }
  std::ranges::sort(cuts, {}, [](const Cut& cut) { return cut.subject.index(); });
  return cuts;
}

void use_value_as_run(Draft& draft, Inst value, uint64_t bits) {
  const Type type = value.type();
  const spv::Op opcode = !type.is_bool() ? spv::OpConstant : bits != 0 ? spv::OpConstantTrue : spv::OpConstantFalse;
  draft.replace(
      value, found_or_declared(draft.module, opcode, type.id(), type.is_bool() ? Words() : constant_words(type, bits)));
}

// For a bug that needs a value that the compiler cannot fold, whichever instruction makes it.
void use_opaque_value_as_run(Draft& draft, Inst value, uint64_t bits) {
  const Type type = value.type();
  const spv::Op opcode = !type.is_bool() ? spv::OpSpecConstant
                         : bits != 0     ? spv::OpSpecConstantTrue
                                         : spv::OpSpecConstantFalse;
  draft.replace(value, draft.module.declare(opcode, type.id(), draft.module.bound(),
                                            type.is_bool() ? Words() : constant_words(type, bits)));
}

Cuts list_values(const Scene& scene) { return cuts_where(scene.code, is_replaceable); }

void use_constant(Draft& draft, Inst value, uint64_t /*choice*/) { draft.replace_by_stand_in(value); }

// A null in the place of a vector often hides a wrong result.
Cuts list_vectors_if_run(const Scene& scene) {
  const auto is_subject = [](Inst inst) {
    return is_replaceable(inst) && inst.type().is_vector() && inst.type().scalar().is_number();
  };
  return scene.runs() ? cuts_where(scene.code, is_subject) : Cuts();
}

void use_ones(Draft& draft, Inst value, uint64_t /*choice*/) {
  const Type lane = value.type().scalar();
  const Id one = found_or_declared(draft.module, spv::OpConstant, lane.id(), constant_words(lane, bits_of_one(lane)));
  draft.replace(value, found_or_declared(draft.module, spv::OpConstantComposite, value.type_id(),
                                         Words(value.type().lanes(), one)));
}

// For a bug that needs a value that the compiler cannot fold, where nothing is run.
Cuts list_values_unless_run(const Scene& scene) { return scene.runs() ? Cuts() : list_values(scene); }

void use_undefined_value(Draft& draft, Inst value, uint64_t /*choice*/) {
  draft.replace(value, found_or_declared(draft.module, spv::OpUndef, value.type_id(), {}));
}

// The values that feed it, directly or not, nearest first.
std::vector<Inst> sources_of(Inst value) {
  std::vector<Inst> found = {value};
  for (size_t at = 0; at < found.size() && found.size() < kMostSourcesSearched; ++at) {
    const Inst user = found[at];
    for (uint32_t word = 0; user.block() && word < user.size(); ++word) {
      const Inst source = user.is_id(word) ? user.def(word) : Inst();
      if (is_value(source) && std::ranges::count(found, source) == 0) found.push_back(source);
    }
  }
  return {found.begin() + 1, found.end()};
}

Cuts list_earlier_values(const Scene& scene) {
  Cuts cuts;
  for (const Inst value : scene.code) {
    if (!is_value(value) || real_uses(value).empty()) continue;
    std::vector<Inst> sources = sources_of(value);
    std::erase_if(sources, [&](Inst source) {
      return source.type_id() != value.type_id() || !scene.analyses.available_before(source, value);
    });
    // Constants have had their turn.
    std::stable_partition(sources.begin(), sources.end(), [](Inst source) { return !is_constant(source); });
    for (size_t at = std::min(sources.size(), kMostReplacements); at-- > 0;) cuts.push_back({value, sources[at].id()});
  }
  return cuts;
}

void use_other_value(Draft& draft, Inst value, uint64_t other) { draft.replace(value, static_cast<Id>(other)); }

bool is_plain_value(Inst inst) { return is_constant(inst) || is_spec_constant(inst) || inst.is(spv::OpUndef); }

// A choice of 0 stands for the null constant.
Cuts list_constants(const Scene& scene) {
  Cuts cuts;
  std::map<Id, Inst> first_of_type;
  for (const Inst inst : scene.declarations) {
    if (!is_plain_value(inst) || real_uses(inst).empty()) continue;
    if (inst.type().is_composite() && inst.size() != 0) cuts.push_back({inst, 0});
    const Inst first = first_of_type.emplace(inst.type_id(), inst).first->second;
    if (first != inst) cuts.insert(cuts.end(), {{first, inst.id()}, {inst, first.id()}});
  }
  return cuts;
}

void merge_constant(Draft& draft, Inst constant, uint64_t other) {
  const Inst kept = draft.module.def(static_cast<Id>(other));
  if (draft.is_discarded(constant) || draft.is_discarded(kept)) return;
  if (!kept) return draft.module.rewrite(constant, spv::OpConstantNull, {});
  // A type or another constant may use it before the kept one is declared.
  if (constant.precedes(kept) && !kept.type().is_composite() && !kept.is(spv::OpSpecConstantOp)) {
    draft.module.move(kept, Position::before(constant));
  }
  draft.replace(constant, kept.id());
}

}  // namespace

const Reduction kUseValuesAsRun = {list_values_as_run, use_value_as_run};
const Reduction kUseOpaqueValuesAsRun = {list_values_as_run, use_opaque_value_as_run};
const Reduction kUseConstants = {list_values, use_constant};
const Reduction kUseOnes = {list_vectors_if_run, use_ones};
const Reduction kUseUndefinedValues = {list_values_unless_run, use_undefined_value};
const Reduction kUseEarlierValues = {list_earlier_values, use_other_value};
const Reduction kMergeConstants = {list_constants, merge_constant};

}  // namespace morph::reduce
