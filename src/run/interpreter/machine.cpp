#include "run/interpreter/machine.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/random.h"
#include "ir/annotations.h"

namespace morph::run::interpreter {
namespace {

// Between a cause's words and its instruction.
std::string_view link_after(Cause cause) {
  if (cause == Cause::Undef || cause == Cause::NullPointer) return "";
  if (cause == Cause::Domain) return "of ";
  if (cause >= Cause::NotSupplied) return "for ";
  return cause == Cause::Unset || cause == Cause::Uninitialised ? "from " : "at ";
}

uint64_t mixed_with(uint64_t hash, uint32_t first, uint32_t second) {
  return Random(hash ^ (uint64_t{first} << 32 | second)).next();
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

std::string Machine::describe_undefined(Mark mark) const {
  return fmt::format("{} {}{}", cause_words(cause_of(mark)), link_after(cause_of(mark)), describe(payload_of(mark)));
}

void Machine::stop(Cause cause, uint32_t origin, std::string_view what) const {
  throw Stop{cause, fmt::format("{} at {}", what.empty() ? cause_words(cause) : what, describe(origin))};
}

void Machine::stop_on_undefined(Mark mark, std::string_view sink) const {
  mark = merged(mark);
  throw Stop{cause_of(mark), fmt::format("{} reaches {}", describe_undefined(mark), sink)};
}

uint64_t Level::hash() const {
  return mixed_with(mixed_with(outer, call != nullptr ? call->origin : 0, merge), phase, events);
}

uint64_t Invocation::instance_of(const Op& op) const { return mixed_with(levels.back().hash(), op.origin, 0); }

void Invocation::run(const Op* from) {
  waiting_at = nullptr;
  for (const Op* op = from; op != nullptr; op = op->run(*op, *this)) {
    // Large copies cost more, so that fuel bounds time.
    machine.fuel -= 1 + op->count / 8;
    if (machine.fuel < 0) machine.stop(Cause::Fuel, op->origin);
  }
}

Mark Invocation::fault(const Op& op, Cause cause, std::string_view what) const {
  if (!machine.speculates()) machine.stop(cause, op.origin, what);
  return undefined_mark(cause, op.origin);
}

void Invocation::stop_on_undefined(const Op& op, Mark mark, std::string_view role) const {
  machine.stop_on_undefined(mark, fmt::format("{} at {}", role, machine.describe(op.origin)));
}

}  // namespace morph::run::interpreter
