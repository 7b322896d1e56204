#include <fmt/format.h>

#include <algorithm>

#include "run/interpreter/decoder.h"

// The checks of synonyms, equations and fixed values.
namespace morph::run::interpreter {
namespace {

// a and b are equal, or else the claim about the ids c and d is broken.
template <typename Explain>
const Op* check_equal(const Op& op, Invocation& self) {
  for (uint32_t index = 0; index < op.count; ++index) {
    const Cell& a = self.cells[op.a + index];
    const Cell& b = self.cells[op.b + index];
    if (a.bits != b.bits && !is_undefined(a.mark | b.mark)) throw Stop{Cause::BrokenFact, Explain()(op, a, b)};
  }
  return &op + 1;
}

struct ExplainSynonym {
  std::string operator()(const Op& op, const Cell& later, const Cell& earlier) const {
    return fmt::format("%{} is claimed to be a synonym of %{}, but they hold {:#x} and {:#x}", op.c, op.d, later.bits,
                       earlier.bits);
  }
};

struct ExplainEquation {
  std::string operator()(const Op& op, const Cell& actual, const Cell& expected) const {
    return fmt::format("%{} holds {:#x}, but its equation with {} gives {:#x}", op.c, actual.bits, op_name(op.d),
                       expected.bits);
  }
};

struct ExplainFixedValue {
  std::string operator()(const Op& op, const Cell& actual, const Cell& expected) const {
    return fmt::format("%{} is claimed to be fixed at {:#x}, but holds {:#x}", op.c, expected.bits, actual.bits);
  }
};

}  // namespace

void Decoder::emit_synonym(const Claims::Synonym& synonym) {
  const Id later = synonym.later.id;
  const Id earlier = synonym.earlier.id;
  if (type_of(earlier) == 0) return;
  const Part a = part(type_of(later), synonym.later.path);
  const Part b = part(type_of(earlier), synonym.earlier.path);
  if (cell_count(a.type) != cell_count(b.type)) {
    emit_stop(Cause::BrokenFact,
              fmt::format("%{} is claimed to be a synonym of %{}, but they differ in shape", later, earlier));
    return;
  }
  program.ops.push_back({.run = check_equal<ExplainSynonym>,
                         .a = cell_of(later) + a.offset,
                         .b = cell_of(earlier) + b.offset,
                         .c = later,
                         .d = earlier,
                         .count = cell_count(a.type),
                         .origin = module.def(later).index()});
}

void Decoder::emit_equation(const Claims::Equation& equation) {
  if (std::ranges::any_of(equation.operands, [&](Id operand) { return type_of(operand) == 0; })) return;
  const Inst result = module.def(equation.result);
  const uint32_t count = cell_count(result.type_id());
  const uint32_t expected = allocate(count);
  source = {equation.opcode, result.type_id(), 0, expected, equation.operands, result.index()};
  decode_operation();
  program.ops.push_back({.run = check_equal<ExplainEquation>,
                         .a = cell_of(result.id()),
                         .b = expected,
                         .c = result.id(),
                         .d = equation.opcode,
                         .count = count,
                         .origin = result.index()});
}

void Decoder::emit_fixed_value(Id value, uint64_t bits) {
  program.ops.push_back({.run = check_equal<ExplainFixedValue>,
                         .a = cell_of(value),
                         .b = allocate(1, {bits}),
                         .c = value,
                         .count = 1,
                         .origin = module.def(value).index()});
}

void Decoder::emit_claims(Id value) {
  if (synonyms_.empty() && equations_.empty() && fixed_values_.empty()) return;
  try {
    if (const auto fixed = fixed_values_.find(value); fixed != fixed_values_.end())
      emit_fixed_value(value, fixed->second);
    const auto synonyms = synonyms_.equal_range(value);
    for (auto entry = synonyms.first; entry != synonyms.second; ++entry) emit_synonym(*entry->second);
    const auto equations = equations_.equal_range(value);
    for (auto entry = equations.first; entry != equations.second; ++entry) emit_equation(*entry->second);
  } catch (const Lacking& lacking) {
    emit_stop(Cause::NotModelled, fmt::format("a claim about %{} involves {}", value, lacking.what));
  }
}

}  // namespace morph::run::interpreter
