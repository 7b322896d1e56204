// Cuts to functions that are called.

#include "analysis/calls.h"

#include "ir/builder.h"
#include "ir/found_or_declared.h"
#include "ir/opcodes.h"
#include "reduce/cuts/cuts.h"

namespace morph::reduce {
namespace {

// What an inlined function's returns become. Only the second can be valid where one lies inside a construct.
enum Returns : uint8_t { kEndCaller, kGoOn };
// In the place of a parameter's number.
constexpr uint64_t kReturnValue = UINT32_MAX;

Cuts list_only_calls(const Scene& scene) {
  Cuts cuts;
  for (const Inst call : scene.code) {
    if (!call.is(spv::OpFunctionCall) || call.block().is_loop_header()) continue;
    const Function callee = call.def(0).function();
    if (!callee.entry() || real_uses(callee.inst()).size() != 1) continue;
    if (callee.block_count() > 1) cuts.push_back({call, kEndCaller});
    cuts.push_back({call, kGoOn});
  }
  return cuts;
}

Block split_after(Module& module, Inst inst) {
  const Block rest = module.add_block_after(inst.block(), module.bound());
  for (const Use use : real_uses(inst.block().label())) {
    if (use.inst().is(spv::OpPhi)) module.set_operand(use.inst(), use.word(), rest.id());
  }
  for (const Inst later : Chain<Inst>(inst.next())) module.move(later, Position::end_of(rest));
  return rest;
}

void return_from(Draft& draft, Function function, Inst terminator) {
  if (function.return_type().is_void()) return draft.module.rewrite(terminator, spv::OpReturn, {});
  draft.module.rewrite(terminator, spv::OpReturnValue, {draft.stand_in(function.return_type(), function)});
}

void inline_call(Draft& draft, Inst call, uint64_t returns) {
  Module& module = draft.module;
  const Function caller = call.function();
  const Function callee = call.def(0).function();
  uint32_t argument = 0;
  for (const Inst parameter : callee.parameters()) draft.replace(parameter, call[++argument]);
  for (const Inst inst : callee.entry().insts()) {
    if (inst.is(spv::OpVariable)) module.move(inst, Position::start_of(caller.entry()));
  }
  const Block rest = split_after(module, call);
  Builder(module, call.block()).branch(callee.entry().id());
  Words results;
  for (const Block block : callee.blocks().to_vector()) {
    module.move_block(block, caller, rest.previous());
    const Inst end = block.terminator();
    if (!is_return(end)) continue;
    if (returns == kEndCaller) {
      return_from(draft, caller, end);
    } else {
      results.insert(results.end(), {end[0], block.id()});
      module.rewrite(end, spv::OpBranch, {rest.id()});
    }
  }
  if (is_value(call) && results.empty()) draft.replace_by_stand_in(call);
  if (is_value(call) && results.size() == 2) draft.replace(call, results[0]);
  if (is_value(call) && results.size() > 2) {
    draft.replace(call, module.add(Position::start_of(rest), spv::OpPhi, call.type_id(), module.bound(), results).id());
  }
  module.erase(call);
}

Cuts list_signatures(const Scene& scene) {
  Cuts cuts;
  for (const Function function : scene.module.functions()) {
    if (has_fixed_signature(function) || !function.entry()) continue;
    for (size_t at = 0; at < function.parameters().size(); ++at) cuts.push_back({function.inst(), at});
    if (!function.return_type().is_void()) cuts.push_back({function.inst(), kReturnValue});
  }
  return cuts;
}

void drop_return_value(Draft& draft, Function function) {
  const Id nothing = found_or_declared(draft.module, spv::OpTypeVoid, 0, {});
  for (const Inst call : calls_to(function)) {
    draft.replace_by_stand_in(call);
    draft.module.set_type(call, nothing);
  }
  draft.module.set_type(function.inst(), nothing);
  for (const Block block : function.blocks()) {
    if (is_return(block.terminator())) return_from(draft, function, block.terminator());
  }
}

void drop_parameter(Draft& draft, Function function, uint64_t number) {
  const Inst parameter = function.parameters()[number];
  draft.replace_by_stand_in(parameter);
  draft.module.erase(parameter);
  for (const Inst call : calls_to(function)) {
    Words operands = call.operands();
    operands.erase(operands.begin() + 1 + static_cast<std::ptrdiff_t>(number));
    draft.module.rewrite(call, spv::OpFunctionCall, operands);
  }
}

void simplify_signature(Draft& draft, Inst inst, uint64_t part) {
  const Function function = inst.function();
  if (part == kReturnValue) {
    drop_return_value(draft, function);
  } else {
    drop_parameter(draft, function, part);
  }
  Words types = {inst.type_id()};
  for (const Inst parameter : function.parameters()) types.push_back(parameter.type_id());
  draft.module.set_operand(inst, 1, found_or_declared(draft.module, spv::OpTypeFunction, 0, types));
}

}  // namespace

const Reduction kInlineCalls = {list_only_calls, inline_call};
const Reduction kSimplifySignatures = {list_signatures, simplify_signature};

}  // namespace morph::reduce
