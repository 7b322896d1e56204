#include "invent/operations/apply.h"

#include <algorithm>

#include "invent/operations/constants.h"
#include "invent/operations/hints.h"
#include "invent/operations/operands.h"
#include "invent/operations/signature.h"
#include "invent/statements/statements.h"
#include "spirv/grammar.h"

namespace morph::invent {
namespace {

using Operands = std::span<Value* const>;

template <typename Test>
bool any_slot(const Operation& row, Test test) {
  return test(row.result) || std::ranges::any_of(row.operands, test);
}

bool has_matrices(const Operation& row) {
  return any_slot(row, [](const Slot& slot) { return slot.columns != Slot::Extent::One; });
}

uint32_t weight_under(const Policy& policy, const Operation& row) {
  const bool lacks_width = any_slot(row, [&](const Slot& slot) {
    const auto& widths = slot.kind == Kind::Int ? policy.int_widths : policy.float_widths;
    return (slot.width == Slot::Width::OtherThanMain && widths.size() == 1) ||
           (slot.width == Slot::Width::Only64 && widths.back() != 64);
  });
  if (lacks_width || (has_matrices(row) && !policy.has(Feature::Matrices)) ||
      (row.second_result && !policy.has(Feature::ExtendedArithmetic))) {
    return 0;
  }
  const bool has_floats = any_slot(row, [](const Slot& slot) { return slot.kind == Kind::Float; });
  // There are about twice as many on floats.
  return row.weight * (has_floats ? policy.floats : 2 * (100 - policy.floats));
}

// The worst that an operand may be if the result may be `trust`.
Trust trust_for(const Operation& row, const Slot& slot, Trust trust) {
  const bool changes_kind = (slot.kind == Kind::Float) != (row.result.kind == Kind::Float);
  return row.has(Operation::Partial) || changes_kind ? Trust::Known : trust;
}

Evaluation evaluation_at(const Program& program, const Value* result, Operands operands, Point point) {
  Evaluation evaluation{.out = program.at(result, point), .result = result->type};
  for (size_t index = 0; index < operands.size(); ++index) {
    evaluation.in[index] = program.at(operands[index], point);
    evaluation.types[index] = operands[index]->type;
  }
  return evaluation;
}

// A float whose error is near its size would hide faults, and soon leave every domain.
bool is_too_rough(const Number& number) { return 16 * number.real.slack > std::abs(number.real.value) + 1; }

bool has_moved(const Number& before, const Number& after) {
  const Bounded& real = before.real;
  return before.bits != after.bits ||
         std::abs(after.real.value - real.value) > 8 * real.slack + 0x1p-8 * std::abs(real.value);
}

// Whether the result shows it when an operand is a little wrong, and when it is very wrong.
bool shows_faults_in(const Program& program, const Operation& row, const Value* result, Operands operands,
                     size_t which) {
  const Value* suspect = operands[which];
  const Element element = suspect->type->element();
  const Element given = result->type->element();
  const uint32_t size = suspect->type->size();
  if (suspect->trust < result->trust && result->trust == Trust::Loose) return false;
  if (element.kind == Kind::Float ? given.kind != Kind::Float : given.width < element.width) return false;
  Evaluation evaluation = evaluation_at(program, result, operands, program.flow.active[0]);
  const Number* usual = evaluation.in[which];
  const Number* expected = evaluation.out;
  std::array<Number, 16> wrong;
  std::array<Number, 16> outcome;
  evaluation.out = outcome.data();
  for (const uint64_t flip : {uint64_t{1}, element.mask() / 2 + 1}) {
    for (uint32_t index = 0; index < size; ++index) {
      Number& number = wrong[index] = usual[index];
      if (element.kind != Kind::Float) number.bits ^= flip;
      if (element.kind == Kind::Float) number.real.value += number.real.value / (flip == 1 ? 8 : -2) + 0x1p-5;
    }
    for (size_t index = 0; index < operands.size(); ++index) {
      if (operands[index] != suspect) continue;
      const Range range = range_of(row.operands[index], result->type);
      if (!std::all_of(wrong.data(), wrong.data() + size, [&](const Number& n) { return range.admits(n, element); })) {
        return false;
      }
      evaluation.in[index] = wrong.data();
    }
    if (!row.rule(evaluation)) return false;
    uint32_t moved = 0;
    for (uint32_t index = 0; index < result->type->size(); ++index) moved += has_moved(expected[index], outcome[index]);
    if (moved < std::min(size, result->type->size())) return false;
  }
  return true;
}

Value* half_of(Program& program, const Value* pair, uint32_t part) {
  const Type* type = pair->type->parts[part];
  Value* half = program.blank(type, pair->frame, pair->trust);
  for (const Point point : program.points_of(pair)) {
    std::copy_n(program.at(pair, point) + pair->type->start_of(part), type->size(), program.at(half, point));
  }
  return half;
}

Value* emit_through_pointer(Program& program, const Operation& row, const Value* pair, Words operands) {
  Value* first = half_of(program, pair, 0);
  Value* second = half_of(program, pair, 1);
  operands.push_back(program.local_variable(second->type));
  first->id = program.emit_glsl(row.code.extended, first->type, operands);
  program.define(second, spv::OpLoad, {operands.back()});
  return program.offer(first);
}

Value* emit_operation(Program& program, const Operation& row, const Type* type, Operands operands) {
  Value* result = program.derived(type, operands);
  if (row.has(Operation::Unbounded)) result->trust = Trust::Loose;
  for (const Point point : program.points_of(result)) {
    const Evaluation evaluation = evaluation_at(program, result, operands, point);
    if (!row.rule(evaluation) || std::any_of(evaluation.out, evaluation.out + type->size(), is_too_rough))
      return nullptr;
  }
  Words ids;
  for (size_t index = 0; index < operands.size(); ++index) {
    ids.push_back(operands[index]->id);
    if (operands[index]->is_unseen && shows_faults_in(program, row, result, operands, index)) {
      program.carry(operands[index]);
    }
  }
  if (has_matrices(row)) program.use(Feature::Matrices);
  if (row.second_result) program.use(Feature::ExtendedArithmetic);
  if (row.has(Operation::ThroughPointer)) return emit_through_pointer(program, row, result, ids);
  if (row.code.opcode == spv::OpExtInst) ids = joined({program.writer.import("GLSL.std.450"), row.code.extended}, ids);
  program.define(result, row.code.opcode, ids);
  add_hint(program, row.code.opcode, result, operands);
  return result;
}

// An operand that is given before the others are chosen.
struct Seed {
  Value* value = nullptr;
  size_t slot = 0;
};

Value* choose_operand(Program& program, const Operation& row, const Wish& wish, Operands earlier) {
  Random& random = program.random;
  if (!earlier.empty() && random.percent(program.policy.repeats)) {
    Value* again = random.pick(earlier);
    if (satisfies(program, again, wish)) return again;
  }
  if (earlier.size() == 1 && row.has(Operation::Compares) && earlier[0]->trust == Trust::Known && random.percent(45)) {
    return constant_near(program, earlier[0], wish.type);
  }
  return operand(program, wish);
}

Value* instantiate(Program& program, const Operation& row, Signature signature, const Type* type, Trust trust,
                   Seed seed) {
  if (type == nullptr) type = signature.resolve(program, row.result);
  if (type == nullptr) return nullptr;
  std::vector<Value*> operands;
  for (const Slot& slot : row.operands) {
    const bool is_seed = seed.value != nullptr && seed.slot == operands.size();
    const Type* operand_type = is_seed ? seed.value->type : signature.resolve(program, slot);
    if (operand_type == nullptr) return nullptr;
    const bool is_free = slot.sign != Slot::Sign::Same && slot.sign != Slot::Sign::Unsigned &&
                         program.random.percent(program.policy.mixed_signs);
    const Wish wish{operand_type, range_of(slot, type), trust_for(row, slot, trust), is_free};
    operands.push_back(is_seed ? fitted(program, taken(program, seed.value), wish)
                               : choose_operand(program, row, wish, operands));
  }
  if (row.second_result) {
    type = program.types.shared(spv::OpTypeStruct, {type, signature.resolve(program, *row.second_result)});
  }
  return emit_operation(program, row, type, operands);
}

// One row always stays.
bool is_avoided(const Policy& policy, const Operation& row) {
  if (policy.avoided_operations.empty() || row.code.opcode == spv::OpIAdd) return false;
  const bool is_extended = row.code.opcode == spv::OpExtInst;
  const std::string name = is_extended ? op_name(row.code.extended, InstructionSet::Glsl) : op_name(row.code.opcode);
  return std::ranges::count(policy.avoided_operations, name) != 0;
}

const Operation& draw_operation(Program& program) {
  return operations()[program.tables->operations.draw(program.random)];
}

}  // namespace

const std::vector<Operation>& operations() {
  static const std::vector<Operation> all = [] {
    std::vector<Operation> rows;
    for (const auto table : {integer_operations, float_operations, geometric_operations}) {
      std::ranges::move(table(), std::back_inserter(rows));
    }
    return rows;
  }();
  return all;
}

const Operation& operation_for(Operation::Code code) {
  return *std::ranges::find(operations(), code, &Operation::code);
}

Weights draw_operation_weights(Program& program) {
  std::vector<uint32_t> weights;
  Weights usual;
  for (const Operation& row : operations()) {
    usual.add(weights.emplace_back(is_avoided(program.policy, row) ? 0 : weight_under(program.policy, row)));
  }
  const uint32_t favourites = program.random.pick({0U, 0U, 0U, 3U, 5U, 8U, 12U});
  for (uint32_t count = 0; count < favourites; ++count) {
    // Now and then a rare operation is as likely a favourite as a common one.
    const size_t row = program.random.percent(30) ? program.random.below(weights.size()) : usual.draw(program.random);
    if (weights[row] != 0) weights[row] += usual.total() / favourites * 3 / 2;
  }
  Weights drawn;
  for (const uint32_t weight : weights) drawn.add(weight);
  return drawn;
}

Value* add_operation(Program& program) {
  constexpr uint32_t kDraws = 4;
  const Trust trust = program.random.percent(30) ? Trust::Loose : Trust::Opaque;
  for (uint32_t draw = 1;; ++draw) {
    const Operation& row = draw_operation(program);
    const size_t index = program.random.coin() ? 0 : program.random.below(row.operands.size());
    const Slot& slot = row.operands[index];
    Signature signature(program.policy);
    Value* seed = recent(program, [&](const Value& value) {
      return value.is_unseen && value.trust <= trust_for(row, slot, trust) &&
             Signature(program.policy).bind(slot, value.type);
    });
    if (seed != nullptr) signature.bind(slot, seed->type);
    if (seed != nullptr || draw == kDraws || program.random.percent(30)) {
      return instantiate(program, row, signature, nullptr, trust, {seed, index});
    }
  }
}

Value* operation_giving(Program& program, const Type* type, Trust trust) {
  constexpr uint32_t kDraws = 40;
  for (uint32_t draw = 0; draw < kDraws; ++draw) {
    const Operation& row = draw_operation(program);
    Signature signature(program.policy);
    if (row.second_result || (row.has(Operation::Unbounded) && trust != Trust::Loose)) continue;
    if (signature.bind(row.result, type)) return instantiate(program, row, signature, type, trust, {});
  }
  return nullptr;
}

Value* operate(Program& program, Operation::Code code, const Type* type, std::initializer_list<Value*> operands) {
  return emit_operation(program, operation_for(code), type, std::span(operands.begin(), operands.size()));
}

Value* constant_near(Program& program, const Value* value, const Type* type) {
  const Number* numbers = program.at(value, program.random.pick(program.flow.active));
  return constant(program, type, [&](uint32_t index, Element element) {
    const Bounded& real = numbers[index].real;
    if (element.kind != Kind::Float) return numbers[index];
    return number_of(element, real.is_exact() ? real.value : (std::floor(real.value * 8) + 0.5) / 8);
  });
}

}  // namespace morph::invent
