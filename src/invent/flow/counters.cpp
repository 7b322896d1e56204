#include "invent/flow/counters.h"

#include <algorithm>
#include <numeric>

#include "invent/operations/apply.h"
#include "invent/operations/constants.h"
#include "invent/operations/operands.h"

namespace morph::invent {
namespace {

spv::Op ordering_test(bool is_signed, bool is_greater, bool is_strict) {
  constexpr std::array kTests = {spv::OpULessThanEqual,    spv::OpULessThan,      spv::OpUGreaterThanEqual,
                                 spv::OpUGreaterThan,      spv::OpSLessThanEqual, spv::OpSLessThan,
                                 spv::OpSGreaterThanEqual, spv::OpSGreaterThan};
  return kTests[(is_signed ? 4U : 0U) + (is_greater ? 2U : 0U) + (is_strict ? 1U : 0U)];
}

Value* draw_bound(Program& program, const Type* type, uint64_t low, uint64_t high) {
  const Range range{low, high};
  return program.random.coin() ? draw_constant(program, type, range) : operand(program, {type, range});
}

Counting draw_counter(Program& program, uint32_t most_turns) {
  Random& random = program.random;
  const Element element = draw_element(program, Kind::Int);
  const Type* type = program.numeric(element);
  const bool is_signed = element.is_signed != random.percent(program.policy.mixed_signs);
  const bool is_down = random.percent(25);
  const bool tests_equality = random.percent(15);
  const uint64_t step = tests_equality ? 1 : random.pick({1U, 1U, 1U, 2U, 3U});
  const uint64_t spread = step * std::min(most_turns - 3, random.pick({1U, 2U, 3U, 4U, 6U, 30U}));
  // The counter stays in a window, which lies at zero, around it, or at an end of the type.
  const uint64_t window = spread + step + 2;
  const uint64_t lowest = is_signed ? element.mask() / 2 + 1 : 0;
  const uint64_t bottom =
      random.pick<uint64_t>({0, 0, 0, 0, 1, is_signed ? 0 - window / 2 : 5, lowest, lowest - 1 - window});
  const uint64_t slack = tests_equality ? 0 : 1;
  const uint64_t top = bottom + window;

  Counting counting;
  Recurrence& counter = counting.recurrences.emplace_back();
  counter.start =
      is_down ? draw_bound(program, type, top - slack, top) : draw_bound(program, type, bottom, bottom + slack);
  counting.limit = is_down ? draw_bound(program, type, top - 1 - spread, top - 1 - spread / 2)
                           : draw_bound(program, type, bottom + 1 + spread / 2, bottom + 1 + spread);
  const bool subtracts = random.percent(is_down ? 60 : 10);
  counter.opcode = subtracts ? spv::OpISub : spv::OpIAdd;
  counter.step = integer_constant(program, type, subtracts == is_down ? step : 0 - step);
  counting.has_limit_first = random.percent(20);
  counting.stays_if = random.percent(75);
  const bool is_greater = (is_down != counting.has_limit_first) == counting.stays_if;
  const spv::Op equality = counting.stays_if ? spv::OpINotEqual : spv::OpIEqual;
  counting.test =
      tests_equality ? equality : ordering_test(is_signed, is_greater, random.percent(70) == counting.stays_if);
  return counting;
}

Recurrence draw_recurrence(Program& program, const std::vector<Recurrence>& earlier) {
  Random& random = program.random;
  const Type* type = random.percent(40) ? random.pick(earlier).start->type : draw_scalar_or_vector(program);
  const Range range = type->holds(Kind::Float) ? Range::floats(-16, 16) : Range();
  Recurrence recurrence{operand(program, {type, range}), earlier.size()};
  if (type->holds(Kind::Float)) {
    recurrence.opcode = random.pick({spv::OpFAdd, spv::OpFSub});
  } else if (type->holds(Kind::Int)) {
    recurrence.opcode = random.pick({spv::OpIAdd, spv::OpIAdd, spv::OpISub, spv::OpIMul, spv::OpBitwiseXor});
  } else {
    recurrence.opcode = spv::OpLogicalNotEqual;
  }
  recurrence.accumulates = !type->holds(Kind::Float) && random.percent(40);
  if (!recurrence.accumulates) recurrence.step = operand(program, {type, range});
  return recurrence;
}

// Two phis may feed each other, which a compiler that leaves SSA form must take as happening at once.
void cross_recurrences(Program& program, std::vector<Recurrence>& all) {
  if (all.size() < 3) return;
  Recurrence& first = all[all.size() - 2];
  Recurrence& second = all.back();
  if (first.start->type != second.start->type || first.accumulates || second.accumulates) return;
  std::swap(first.source, second.source);
  first.step = nullptr;
  if (program.random.coin()) second.step = nullptr;
}

uint32_t count_turns(const Program& program, const Counting& counting, Point point, bool tests_next) {
  const Recurrence& counter = counting.recurrences[0];
  const Type* type = counter.start->type;
  const Type boolean{.elements = {kBoolean}};
  Number present = *program.at(counter.start, point);
  const auto advance = [&] {
    operation_for(counter.opcode).rule({{&present, counter.step->at(0)}, {type, type}, &present, type});
  };
  if (tests_next) advance();
  for (uint32_t turns = 1;; ++turns, advance()) {
    Number answer;
    Evaluation test{{&present, program.at(counting.limit, point)}, {type, type}, &answer, &boolean};
    if (counting.has_limit_first) std::swap(test.in[0], test.in[1]);
    operation_for(counting.test).rule(test);
    if ((answer.bits != 0) != counting.stays_if) return turns;
  }
}

void work_out_turn(Program& program, std::vector<Recurrence>& all, Point point, bool is_first) {
  for (Recurrence& recurrence : all) {
    const Type* type = recurrence.start->type;
    Number* present = recurrence.present->at(point);
    const Number* before = is_first ? program.at(recurrence.start, point)
                                    : all[recurrence.source].present->at(static_cast<Point>(point - 1));
    const bool is_stepped = !is_first && recurrence.step != nullptr &&
                            operation_for(recurrence.opcode)
                                .rule({{before, program.at(recurrence.step, point)}, {type, type}, present, type});
    if (is_stepped) continue;
    std::copy_n(before, type->size(), present);
    // A sum of floats has left the range that is followed.
    if (is_first || recurrence.step == nullptr) continue;
    for (Recurrence& each : all) {
      if (each.start->type == type) each.present->trust = Trust::Loose;
    }
  }
}

}  // namespace

Counting draw_counting(Program& program, uint32_t most_turns) {
  Counting counting = draw_counter(program, most_turns);
  for (uint32_t more = program.random.pick({0U, 0U, 1U, 1U, 2U, 3U}); more > 0; --more) {
    counting.recurrences.push_back(draw_recurrence(program, counting.recurrences));
  }
  cross_recurrences(program, counting.recurrences);
  return counting;
}

void enter_loop_frame(Program& program, Counting& counting, bool tests_next) {
  Flow& flow = program.flow;
  Frame frame{flow.frame};
  for (const Point point : flow.active) {
    frame.origins.insert(frame.origins.end(), count_turns(program, counting, point, tests_next), point);
  }
  flow.frame = static_cast<uint32_t>(program.frames.size());
  flow.active.resize(frame.origins.size());
  std::iota(flow.active.begin(), flow.active.end(), Point{0});
  program.frames.push_back(frame);
  for (Recurrence& recurrence : counting.recurrences) {
    recurrence.present =
        program.blank(recurrence.start->type, flow.frame, recurrence.accumulates ? Trust::Opaque : Trust::Known);
  }
  for (const Point point : flow.active) {
    work_out_turn(program, counting.recurrences, point,
                  point == 0 || frame.origins[point] != frame.origins[point - 1U]);
  }
}

Value* emit_loop_test(Program& program, const Counting& counting, Value* counter) {
  const Type* boolean = program.numeric(kBoolean);
  Value* test = counting.has_limit_first ? operate(program, counting.test, boolean, {counting.limit, counter})
                                         : operate(program, counting.test, boolean, {counter, counting.limit});
  program.carry(test);
  return test;
}

}  // namespace morph::invent
