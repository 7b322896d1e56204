#include "edit/values/definedness.h"

#include <algorithm>
#include <array>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/opcodes.h"
#include "spirv/opcode_sets.h"

namespace morph {
namespace {

constexpr size_t kMostSources = 32;
constexpr size_t kMostVariableUses = 24;

bool is_constant_below(Inst constant, uint32_t limit) { return index_value(constant).value_or(limit) < limit; }

// Whether defined operands are all that it needs for a defined result.
bool is_total(Inst inst) {
  if (ops::kShifts.has(inst.opcode())) {
    return is_constant_below(inst.def(1), inst.type().width());
  }
  if (inst.is(spv::OpVectorShuffle)) return std::ranges::count(inst.operands(2), kUndefinedLane) == 0;
  return is_constant(inst) || (is_spec_constant(inst) && !inst.is(spv::OpSpecConstantOp)) ||
         (ops::kCompositeOps.has(inst.opcode()) && !ops::kLaneSelections.has(inst.opcode())) ||
         (ops::kSumsAndProducts | ops::kLinearProducts | ops::kExtendedArithmetic | ops::kRelationalOps |
          ops::kBitwiseOps)
             .has(inst.opcode()) ||
         inst.is(spv::OpPhi, spv::OpBitcast, spv::OpConvertSToF, spv::OpConvertUToF, spv::OpSConvert, spv::OpUConvert,
                 spv::OpBitReverse, spv::OpBitCount);
}

// The values that one value is computed from. A cycle adds nothing undefined, so each is looked at once.
class Sources {
 public:
  explicit Sources(const State& state) : state_(state) {}

  bool all_defined(Inst value) { return add(value) && visit_all(); }
  bool all_defined_in(Inst pointer, Inst site) { return add_sources_of_load(pointer, site) && visit_all(); }
  // Of those that one of the above has found.
  bool include_bits_of_float() const {
    return std::ranges::any_of(std::span(found_.data(), count_), [](Inst value) {
      return value.is(spv::OpBitcast) && value.def(0).type().scalar().is_float();
    });
  }

 private:
  bool visit_all() {
    for (size_t next = 0; next < count_; ++next) {
      if (!add_sources_of(found_[next])) return false;
    }
    return true;
  }

  bool add(Inst value) {
    if (std::ranges::count(std::span(found_.data(), count_), value) != 0) return true;
    if (count_ == found_.size()) return false;
    found_[count_++] = value;
    return true;
  }

  bool add_sources_of(Inst value) {
    if (value.is(spv::OpLoad)) return add_sources_of_load(value.def(0), value);
    if (!is_total(value)) return false;
    for (uint32_t word = 0; word < value.size(); ++word) {
      if (value.is_id(word) && !value.def(word).is(spv::OpLabel) && !add(value.def(word))) return false;
    }
    return true;
  }

  bool add_sources_of_load(Inst pointer, Inst load) {
    const spv::StorageClass storage = pointer.type().storage_class();
    if (storage == spv::StorageClassFunction) return add_stored_values(pointer, load);
    if (storage != spv::StorageClassUniform && storage != spv::StorageClassPushConstant &&
        storage != spv::StorageClassStorageBuffer && storage != spv::StorageClassInput) {
      return false;
    }
    // A computed index may be out of bounds.
    if (is_access_chain(pointer) && own_effects(pointer) == 0) pointer = pointer.def(0);
    return pointer.is(spv::OpVariable);
  }

  // For a variable that is only ever loaded and stored whole. Later steps store what they like in an irrelevant one.
  bool add_stored_values(Inst variable, Inst load) {
    if (!variable.is(spv::OpVariable) || state_.facts.irrelevant_pointees.contains(variable.id())) return false;
    bool written = variable.size() > 1;
    if (written && !add(variable.def(1))) return false;
    size_t seen = 0;
    for (const Use use : state_.module.uses(variable.id())) {
      const Inst user = use.inst();
      if (++seen > kMostVariableUses) return false;
      if (user.is(spv::OpCopyMemory) && use.word() == 1) continue;
      if (user.is(spv::OpLoad) || is_annotation(use) || state_.facts.is_dead(user.block())) continue;
      if (!user.is(spv::OpStore) || use.word() != 0 || !add(user.def(1))) return false;
      written = written || state_.analyses.available_before(user, load);
    }
    return written;
  }

  const State& state_;
  std::array<Inst, kMostSources> found_;
  size_t count_ = 0;
};

}  // namespace

bool is_surely_defined(const State& state, Inst value) { return Sources(state).all_defined(value); }

bool is_fit_to_steer(const State& state, Inst value) {
  Sources sources(state);
  return sources.all_defined(value) && !sources.include_bits_of_float();
}

bool holds_defined_value(const State& state, Inst pointer, Inst site) {
  return Sources(state).all_defined_in(pointer, site);
}

}  // namespace morph
