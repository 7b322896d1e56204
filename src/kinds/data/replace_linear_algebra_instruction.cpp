#include "edit/values/expansion.h"
#include "ir/annotations.h"
#include "kinds/proposer.h"
#include "spirv/opcode_sets.h"

namespace morph::kinds::replace_linear_algebra_instruction {
namespace {

using Step = pb::TransformationReplaceLinearAlgebraInstruction;

// Logs fix the order of the instructions, repeated extractions included. The last one replaces the original.
class Expander {
 public:
  Expander(Inst inst, Expansion& out)
      : out_(out),
        left_(inst[0]),
        right_(inst[1]),
        left_type_(inst.def(0).type()),
        right_type_(inst.def(1).type()),
        result_(inst.type()),
        scalar_(inst.type().scalar()) {}

  void expand(spv::Op opcode) {
    switch (opcode) {
      case spv::OpTranspose:
        return transpose();
      case spv::OpVectorTimesScalar:
        scale(result_, left_, right_);
        return;
      case spv::OpMatrixTimesScalar:
        return matrix_times_scalar();
      case spv::OpVectorTimesMatrix:
        return vector_times_matrix();
      case spv::OpMatrixTimesVector:
        return matrix_times_vector();
      case spv::OpMatrixTimesMatrix:
        return matrix_times_matrix();
      case spv::OpOuterProduct:
        return outer_product();
      default:
        return dot();
    }
  }

 private:
  template <typename Make>
  static Ids each(Type composite, Make make) {
    Ids ids;
    for (uint32_t i = 0; i < composite.part_count(); ++i) ids.push_back(make(i));
    return ids;
  }
  template <typename Make>
  Id construct(Type type, Make make) {
    return out_.add(spv::OpCompositeConstruct, type, each(type, make));
  }
  template <typename Make>
  Id sum_over(Type composite, Make make) {
    return out_.fold(spv::OpFAdd, scalar_, each(composite, make));
  }

  Id lane(Id vector, uint32_t i) { return out_.extract(scalar_, vector, i); }
  Id left_part(uint32_t i) { return out_.extract(left_type_.part(), left_, i); }
  Id right_part(uint32_t i) { return out_.extract(right_type_.part(), right_, i); }
  Id times(Id a, Id b) { return out_.add(spv::OpFMul, scalar_, {a, b}); }
  Id scale(Type type, Id vector, Id factor) {
    return construct(type, [&](uint32_t i) { return times(lane(vector, i), factor); });
  }

  void transpose() {
    construct(result_, [&](uint32_t row) {
      return construct(result_.part(), [&](uint32_t column) { return lane(left_part(column), row); });
    });
  }

  void matrix_times_scalar() {
    construct(result_, [&](uint32_t column) { return scale(result_.part(), left_part(column), right_); });
  }

  void vector_times_matrix() {
    const Ids lanes = each(left_type_, [&](uint32_t i) { return left_part(i); });
    construct(result_, [&](uint32_t index) {
      const Id column = right_part(index);
      return sum_over(left_type_, [&](uint32_t i) { return times(lanes[i], lane(column, i)); });
    });
  }

  void matrix_times_vector() {
    const Ids columns = each(left_type_, [&](uint32_t i) { return left_part(i); });
    const Ids lanes = each(right_type_, [&](uint32_t i) { return right_part(i); });
    construct(result_, [&](uint32_t row) {
      return sum_over(left_type_, [&](uint32_t i) { return times(lane(columns[i], row), lanes[i]); });
    });
  }

  void matrix_times_matrix() {
    construct(result_, [&](uint32_t index) {
      const Id column = right_part(index);
      return construct(result_.part(), [&](uint32_t row) {
        return sum_over(left_type_, [&](uint32_t i) {
          const Id factor = lane(left_part(i), row);
          return times(factor, lane(column, i));
        });
      });
    });
  }

  void outer_product() {
    construct(result_, [&](uint32_t column) {
      const Id factor = right_part(column);
      return construct(result_.part(), [&](uint32_t row) { return times(factor, left_part(row)); });
    });
  }

  void dot() {
    sum_over(left_type_, [&](uint32_t i) {
      const Id factor = left_part(i);
      return times(factor, right_part(i));
    });
  }

  Expansion& out_;
  Id left_;
  Id right_;
  Type left_type_;
  Type right_type_;
  Type result_;
  Type scalar_;
};

struct Plan {
  Inst inst;
  Expansion expansion;
};

bool is_linear_algebra(Inst inst) {
  const bool has_opcode = inst.is(spv::OpTranspose) || ops::kLinearProducts.has(inst.opcode());
  // Cooperative matrices and bfloat16 have some of these opcodes too.
  return has_opcode && inst.type().scalar().is_float() && inst.def(0).type().scalar() == inst.type().scalar();
}

// Products come out the same either way, but the order of a sum is the compiler's choice.
bool has_sums(Inst inst) {
  return inst.is(spv::OpVectorTimesMatrix, spv::OpMatrixTimesVector, spv::OpMatrixTimesMatrix, spv::OpDot);
}

Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

Expansion expansion_of(Inst inst, const Step& step) {
  Expansion expansion(step.fresh_ids());
  Expander(inst, expansion).expand(inst.opcode());
  return expansion;
}

Checked<Plan> check(const State& state, const Step& step) {
  const Inst inst = find_inst(state.module, step.instruction_descriptor());
  REQUIRE(inst, "no_such_instruction");
  REQUIRE(is_linear_algebra(inst), "wrong_opcode");
  Plan plan{inst, expansion_of(inst, step)};
  REQUIRE(plan.expansion.size() == static_cast<size_t>(step.fresh_ids_size()) + 1, "wrong_number_of_fresh_ids");
  REQUIRE_SAFE(!has_sums(inst) || !preserves_float_details(state.module), "float_details_preserved");
  return plan;
}

void apply(State& state, const Step& /*step*/, const Plan& plan) {
  Module& module = state.module;
  plan.expansion.emit_before(module, plan.inst);
  for (const Expansion::Planned& part : plan.expansion.planned()) {
    const bool computes = part.opcode == spv::OpFMul || part.opcode == spv::OpFAdd;
    if (computes && part.result != 0) copy_decorations(module, plan.inst.id(), part.result);
  }
  const Expansion::Planned& last = plan.expansion.planned().back();
  module.rewrite(plan.inst, last.opcode, last.operands);
}

void propose(Proposer& p) {
  const Inst inst =
      p.any_inst({spv::OpTranspose, spv::OpVectorTimesScalar, spv::OpMatrixTimesScalar, spv::OpVectorTimesMatrix,
                  spv::OpMatrixTimesVector, spv::OpMatrixTimesMatrix, spv::OpOuterProduct, spv::OpDot},
                 [&](Inst found) { return is_linear_algebra(found) && (!has_sums(found) || p.may_be_inexact(found)); });
  if (!inst) return;
  Step step;
  const size_t count = expansion_of(inst, step).size() - 1;
  if (!p.has_room(count)) return;
  assign(step.mutable_fresh_ids(), p.fresh(count));
  *step.mutable_instruction_descriptor() = describe(inst);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Spells out a vector or matrix operation with scalar arithmetic.",
    .why_safe = "That is its definition, though the last bits of a sum can change.",
    .sentence = "Spells out {instruction_descriptor} with scalar arithmetic.",
    .propose = propose,
    .weight = 5,
    .follow_ups = "move_instruction_down make_vector_operation_dynamic swap_commutable_operands",
});

}  // namespace morph::kinds::replace_linear_algebra_instruction
