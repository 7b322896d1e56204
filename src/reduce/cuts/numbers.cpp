// Cuts that leave fewer types of number, and only 32-bit ones.

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/constants.h"
#include "ir/found_or_declared.h"
#include "reduce/cuts/cuts.h"

namespace morph::reduce {
namespace {

// An image's type has to agree with the format of its input.
bool is_free_number_type(Inst inst) {
  const auto is_texel = [](Use use) { return use.inst().is(spv::OpTypeImage); };
  return Type(inst).is_number() && std::ranges::none_of(real_uses(inst), is_texel);
}

// A choice of 0 stands for the same sort of number at 32 bits.
Cuts list_number_types(const Scene& scene) {
  Cuts cuts;
  for (const Cut& cut : cuts_where(scene.declarations, is_free_number_type)) {
    const Type type(cut.subject);
    for (const Inst inst : scene.declarations) {
      const Type other(inst);
      if (other.is_int() && other != type && other.width() == 32) cuts.push_back({type, other.id()});
    }
    if (type.width() != 32) cuts.push_back({type, 0});
  }
  return cuts;
}

Word converted(Inst constant, Type to) {
  constexpr double kLargestWholeNumber = 1e9;
  const Type from = constant.type();
  const uint64_t bits = from.width() > 32 ? uint64_t{constant[1]} << 32 | constant[0] : constant[0];
  // A narrow integer's word is already extended.
  if (from.is_int()) return constant[0];
  const double value = float_value(bits, from.width());
  const double tame = std::abs(value) < kLargestWholeNumber ? value : 0;
  return to.is_float() ? std::bit_cast<Word>(static_cast<float>(tame)) : static_cast<Word>(static_cast<int32_t>(tame));
}

bool is_conversion(Inst inst) {
  return inst.is(spv::OpBitcast, spv::OpSConvert, spv::OpUConvert, spv::OpFConvert, spv::OpConvertFToS,
                 spv::OpConvertFToU, spv::OpConvertSToF, spv::OpConvertUToF);
}

void merge_number_type(Draft& draft, Inst declaration, uint64_t choice) {
  Module& module = draft.module;
  const Type type(declaration);
  Words at_32_bits = type.operands();
  at_32_bits[0] = 32;
  const Type other =
      module.type(choice != 0 ? static_cast<Id>(choice) : found_or_declared(module, type.opcode(), 0, at_32_bits));
  if (!other) return;
  if (type.precedes(other)) module.move(other, Position::before(type));
  for (const Inst inst : module.section(Section::Globals)) {
    if (inst.type() == type && inst.is(spv::OpConstant, spv::OpSpecConstant)) {
      module.rewrite(inst, inst.opcode(), {converted(inst, other)});
    }
  }
  draft.replace_type(type, other);
  for (const Inst inst : instructions_of(module)) {
    if (is_conversion(inst) && inst.type() == inst.def(0).type()) draft.replace(inst, inst[0]);
  }
}

}  // namespace

const Reduction kMergeNumberTypes = {list_number_types, merge_number_type};

}  // namespace morph::reduce
