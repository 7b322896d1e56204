#include "run/interpreter/machine.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/annotations.h"

namespace morph::run::interpreter {
namespace {

const char* cause_text(Cause cause) {
  // clang-format off
  switch (cause) {
    case Cause::Unwritten:
    case Cause::Unset:
    case Cause::Uninitialised: return "an uninitialised value from";
    case Cause::Undef: return "the undefined value";
    case Cause::Shift: return "an oversized shift at";
    case Cause::BitField: return "an out-of-range bit field at";
    case Cause::Domain: return "an argument outside the domain of";
    case Cause::Conversion: return "an out-of-range conversion at";
    case Cause::Derivative: return "a derivative in divergent flow at";
    case Cause::InactiveInvocation: return "a read from an inactive invocation at";
    case Cause::Texel: return "an out-of-range texel, level or sample at";
    case Cause::HelperAtomic: return "an atomic in a helper invocation at";
    case Cause::NullPointer: return "the null pointer";
    case Cause::NotSupplied: return "a value that the inputs lack for";
    case Cause::NotModelled: break;
  }
  // clang-format on
  return "a value that the interpreter lacks for";
}

}  // namespace

std::string Machine::describe(uint32_t origin) const {
  const Inst inst(&module, InstHandle{origin});
  const bool is_glsl = inst.is(spv::OpExtInst) && module.instruction_set(inst[0]) == InstructionSet::Glsl;
  const std::string opcode = is_glsl ? op_name(inst[1], InstructionSet::Glsl) : op_name(inst.opcode());
  if (inst.id() == 0) return inst.block() ? fmt::format("{} in block %{}", opcode, inst.block().id()) : opcode;
  const std::string name = name_of(module, inst.id());
  const bool is_printable = !name.empty() && std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= '~'; });
  return fmt::format("%{} = {}{}", inst.id(), opcode, is_printable ? fmt::format(" \"{}\"", name) : "");
}

void Machine::stop(Status status, std::string_view what, uint32_t origin) const {
  throw Stop{status, fmt::format("{} at {}", what, describe(origin))};
}

void Machine::stop_on_undefined(Mark mark, std::string_view sink) const {
  const Cause cause = cause_of(mark);
  throw Stop{cause >= Cause::NotSupplied ? Status::Inconclusive : Status::UndefinedBehaviour,
             fmt::format("{} {} reaches {}", cause_text(cause), describe(payload_of(mark)), sink)};
}

Certainty Machine::certainty_of(Mark mark, bool has_defined_neighbour, uint32_t origin) const {
  if (!is_undefined(mark)) return (mark & kInexact) != 0 ? Certainty::Inexact : Certainty::Exact;
  const Cause excused = has_defined_neighbour ? Cause::Unset : Cause::Unwritten;
  if (cause_of(mark) > (excuses_unset_outputs ? Cause::Undef : excused)) {
    stop_on_undefined(mark, "an output at " + describe(origin));
  }
  return Certainty::Undefined;
}

void Invocation::run(const Op* from) {
  waiting_at = nullptr;
  int64_t fuel = machine.fuel;
  for (const Op* op = from; op != nullptr; op = op->run(*op, *this)) {
    // Large copies cost more, so that fuel bounds time.
    fuel -= 1 + op->count / 8;
    if (fuel < 0) machine.stop(Status::Inconclusive, "out of fuel", op->origin);
  }
  machine.fuel = fuel;
}

void Invocation::undefined_behaviour(const Op& op, std::string_view what) const {
  machine.stop(Status::UndefinedBehaviour, what, op.origin);
}

void Invocation::stop_on_undefined(const Op& op, Mark mark, std::string_view role) const {
  machine.stop_on_undefined(mark, fmt::format("{} at {}", role, machine.describe(op.origin)));
}

}  // namespace morph::run::interpreter
