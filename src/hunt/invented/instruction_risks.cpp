#include "hunt/invented/instruction_risks.h"

#include <algorithm>

namespace morph::hunt {
namespace {

// How much a usage is suspected before any evidence.
constexpr double kSuspicion = 0.02;
constexpr double kHighestRisk = 0.97;

uint64_t mixed(uint64_t hash, uint64_t value) { return (hash ^ value) * 0x100000001b3U + (hash >> 29); }

uint64_t outline_of(Type type) {
  if (!type) return 0;
  if (type.is(spv::OpTypeVector)) return mixed(spv::OpTypeVector, outline_of(Type(type.def(0))));
  if (type.is(spv::OpTypeInt)) return mixed(mixed(spv::OpTypeInt, type[0]), type[1]);
  if (type.is(spv::OpTypeFloat) || type.is(spv::OpTypePointer)) return mixed(type.opcode(), type[0]);
  return type.opcode();
}

// With the operand that names what it asks for, if it has one.
uint64_t operation_of(Inst inst) {
  switch (inst.opcode()) {
    case spv::OpCapability:
    case spv::OpSpecConstantOp:
      return mixed(inst.opcode(), inst[0]);
    case spv::OpExtInst:
    case spv::OpExecutionMode:
    case spv::OpTypeImage:
      return mixed(inst.opcode(), inst[1]);
    case spv::OpDecorate:
      if (inst[1] == spv::DecorationArrayStride) return mixed(mixed(inst.opcode(), inst[1]), inst[2] % 16);
      return mixed(mixed(inst.opcode(), inst[1]), inst[1] == spv::DecorationBuiltIn ? inst[2] : 0);
    case spv::OpMemberDecorate:
      return mixed(mixed(inst.opcode(), inst[2]), inst[2] == spv::DecorationMatrixStride ? inst[3] : 0);
    default:
      return inst.opcode();
  }
}

void add_usages(std::vector<uint64_t>& usages, Inst inst) {
  const uint64_t operation = operation_of(inst);
  const uint64_t typed = mixed(operation, outline_of(inst.type()));
  usages.insert(usages.end(), {operation, typed});
  for (uint32_t at = 0; at < inst.size(); ++at) {
    const Inst operand = inst.is_id(at) ? inst.def(at) : Inst();
    if (!operand || !inst.type() || operand.type() == inst.type()) continue;
    usages.push_back(mixed(typed, operand.type() ? outline_of(operand.type()) : uint64_t{operand.opcode()}));
  }
}

}  // namespace

std::vector<uint64_t> usages_in(const Module& module) {
  std::vector<uint64_t> usages;
  for (const Section section :
       {Section::Capabilities, Section::ExecutionModes, Section::Annotations, Section::Globals}) {
    for (const Inst inst : module.section(section)) add_usages(usages, inst);
  }
  for (const Function function : module.functions()) {
    for (const Block block : function.blocks()) {
      for (const Inst inst : block.insts()) add_usages(usages, inst);
    }
  }
  std::ranges::sort(usages);
  usages.erase(std::unique(usages.begin(), usages.end()), usages.end());
  return usages;
}

double InstructionRisks::risk_of(uint64_t usage) const {
  const auto found = records_.find(usage);
  const Record record = found != records_.end() ? found->second : Record();
  // What a target refuses, it always refuses, so each pass weighs more than the one before.
  const double passes = record.went_through * (1 + record.went_through);
  return std::min(kHighestRisk, record.blamed / (record.blamed + passes + 1));
}

double InstructionRisks::chance_to_go_through(const std::vector<uint64_t>& usages) const {
  const std::scoped_lock lock(mutex_);
  double chance = 1;
  for (const uint64_t usage : usages) chance *= 1 - risk_of(usage);
  return chance;
}

std::vector<std::string> InstructionRisks::avoided_operations(Random& random) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  // A failure's blame is spread over the several usages of one instruction.
  const auto is_avoided = [&](uint64_t usage) { return random.below(1000) + 50 < 3000 * risk_of(usage); };
  for (Word opcode = spv::OpConvertFToU; opcode <= spv::OpBitCount; ++opcode) {
    if (is_avoided(opcode)) names.push_back(op_name(opcode));
  }
  for (Word number = 1; op_info(number, InstructionSet::Glsl) != nullptr; ++number) {
    if (is_avoided(mixed(spv::OpExtInst, number))) names.push_back(op_name(number, InstructionSet::Glsl));
  }
  return names;
}

void InstructionRisks::learn(const std::vector<uint64_t>& usages, bool went_through) {
  const std::scoped_lock lock(mutex_);
  if (went_through) {
    for (const uint64_t usage : usages) ++records_[usage].went_through;
    return;
  }
  const auto suspicion = [&](uint64_t usage) {
    const double passes = records_[usage].went_through;
    return risk_of(usage) + kSuspicion / ((1 + passes) * (1 + passes));
  };
  double total = 0;
  for (const uint64_t usage : usages) total += suspicion(usage);
  for (const uint64_t usage : usages) records_[usage].blamed += suspicion(usage) / total;
}

}  // namespace morph::hunt
