#include <algorithm>

#include "analysis/image_values.h"
#include "edit/drafts/typing_rules.h"
#include "edit/flow/phis.h"
#include "edit/values/renaming.h"
#include "ir/annotations.h"
#include "kinds/flow_parts/stretch.h"

namespace morph::kinds::inline_function {
namespace {

using Step = pb::TransformationInlineFunction;

Ids fresh_ids(const Step& step) { return mapped_ids(step.result_id_map()); }

// Every id that the body defines, in layout order. The caller's block takes the place of the first label.
Ids ids_to_rename(Function callee) {
  Ids ids;
  for (const Block block : callee.blocks()) {
    if (!block.is_entry()) ids.push_back(block.id());
    for (const Inst inst : block.insts()) {
      if (inst.id() != 0) ids.push_back(inst.id());
    }
  }
  return ids;
}

// Control flow without merge instructions can loop anywhere but in the entry block.
bool may_repeat(const State& state, Block block) {
  if (is_kernel(state.module)) return !block.is_entry();
  return static_cast<bool>(state.analyses.flow(block).enclosing_loop(block));
}

Block first_returning_block(Function callee) {
  for (const Block block : callee.blocks()) {
    if (is_return(block.terminator())) return block;
  }
  return {};
}

Refusal check_body(const State& state, Inst call, Function callee) {
  const Block last = first_returning_block(callee);
  REQUIRE(last, "function_never_returns");
  for (const Block block : callee.blocks()) {
    const Inst end = block.terminator();
    REQUIRE(block == last || !is_return(end), "callee_returns_early");
    REQUIRE(!end.is(spv::OpKill, spv::OpUnreachable), "callee_may_not_return");
    REQUIRE(!ends_invocation(end) || !state.analyses.flow(call.block()).in_continue_construct(call.block()),
            "exit_in_continue_construct");
    for (const Inst inst : block.insts()) REQUIRE(inst.is_understood(), "instruction_not_understood");
  }
  const ControlFlow& flow = state.analyses.flow(callee);
  REQUIRE(flow.reachable(last) && !flow.enclosing_header(last), "callee_returns_early");
  // The validator looks for back edges in unreachable code too, and it starts at blocks that have no predecessor.
  REQUIRE(std::ranges::all_of(callee.blocks(), [&](Block block) { return flow.structurally_reachable(block); }) ||
              state.analyses.flow(call.block()).structurally_reachable(call.block()),
          "block_is_unreachable");
  // The variable moves to the caller's entry block, where it is initialised once for all the calls.
  const bool relies_on_initialiser = std::ranges::any_of(callee.entry().insts(), [&](Inst inst) {
    return inst.is(spv::OpVariable) && inst.size() > 1 && !state.facts.irrelevant_pointees.contains(inst.id());
  });
  REQUIRE_SAFE(!relies_on_initialiser || state.facts.is_dead(call.block()) || !may_repeat(state, call.block()),
               "initialised_variable_in_loop");
  return {};
}

// Whether the body may read the argument wherever it reads the parameter.
Refusal check_substitution(const State& state, Inst call, Inst parameter, Inst argument) {
  const Module& module = state.module;
  REQUIRE(argument.type() == parameter.type(), "wrong_type");
  REQUIRE(!argument.is(spv::OpSampledImage), "sampled_image_leaves_its_block");
  const bool negative = argument.type().is_int() && is_constant(argument) && !index_value(argument);
  uint32_t reads = 0;
  bool leaves_entry = false;
  for (const Use use : module.uses(parameter.id())) {
    REQUIRE(!negative || !is_access_chain(use.inst()), "index_out_of_range");
    if (use.inst().block() && !use.inst().block().is_entry()) leaves_entry = true;
    if (use.inst().block() && !is_debug_info(use.inst())) ++reads;
  }
  // Only the callee's entry block joins the block that loads the image.
  REQUIRE_SAFE_SINCE(1, !leaves_entry || !is_image_value(argument), "image_leaves_its_block");
  if (state.facts.is_dead(call.block())) return {};
  // The parameter holds one value, but each use of the argument may be replaced by a different one.
  REQUIRE_SAFE(reads < 2 || state.facts.can_have_synonyms(argument) || state.facts.is_irrelevant(parameter),
               "irrelevant_value_read_twice");
  const auto loses = [&](spv::Decoration which) {
    return decoration(module, parameter.id(), which) && !decoration(module, argument.id(), which);
  };
  REQUIRE_SAFE(!loses(spv::DecorationNonUniform) && !loses(spv::DecorationVolatile) &&
                   !loses(spv::DecorationCoherent) && !loses(spv::DecorationAliased) &&
                   !decoration(module, parameter.id(), spv::DecorationFuncParamAttr),
               "parameter_decoration_lost");
  return {};
}

Refusal check_call(const State& state, Inst call) {
  const Function callee = call.def(0).function();
  REQUIRE(callee.entry() && callee != call.function(), "callee_has_no_body");
  REQUIRE_OK(check_body(state, call, callee));
  uint32_t word = 1;
  for (const Inst parameter : callee.parameters())
    REQUIRE_OK(check_substitution(state, call, parameter, call.def(word++)));
  REQUIRE(is_value(call) || std::ranges::all_of(state.module.uses(call.id()), is_annotation), "void_result_is_used");
  return {};
}

Checked<Inst> check(const State& state, const Step& step) {
  const Inst call = state.module.def(step.function_call_id());
  REQUIRE(call.is(spv::OpFunctionCall), "no_such_instruction");
  REQUIRE(call.next().is(spv::OpBranch), "call_does_not_end_its_block");
  REQUIRE_OK(check_call(state, call));
  const Function callee = call.def(0).function();
  const IdMap map(step.result_id_map());
  REQUIRE(!map.contains(callee.entry().id()), "wrong_id_map");
  for (const Inst parameter : callee.parameters()) REQUIRE(!map.contains(parameter.id()), "wrong_id_map");
  Ids fresh;
  REQUIRE(map.collect(state, ids_to_rename(callee), fresh), "fresh_id_missing");
  return call;
}

// Debug instructions about the callee as a function, or about a parameter that is one no more.
bool stays_behind(Inst inst) {
  constexpr Word kDebugDeclare = 28;
  return is_debug_function_definition(inst) ||
         (is_debug_info(inst) && inst[1] == kDebugDeclare && inst.def(3).is(spv::OpFunctionParameter));
}

Block successor_of(Inst call) { return call.next().def(0).block(); }

// The body goes right before the call's successor. It follows the call instead where that would put it ahead of its
// dominator, or behind an unreachable block that uses its result.
Block block_before_body(Inst call) {
  const Block successor = successor_of(call);
  const bool used_earlier = std::ranges::any_of(call.module().uses(call.id()), [&](Use use) {
    return use.inst().block() && !use.inst().is(spv::OpPhi) && use.inst().block().precedes(successor);
  });
  return call.block().precedes(successor) && !used_earlier ? successor.previous() : call.block();
}

void apply(State& state, const Step& step, const Inst& call) {
  Module& module = state.module;
  const Function callee = call.def(0).function();
  const Block start = call.block();
  Renaming renaming;
  IdMap map(step.result_id_map());
  for (const Id id : ids_to_rename(callee)) renaming.add(id, map.take(state, id));
  renaming.add(callee.entry().id(), start.id());
  uint32_t word = 1;
  for (const Inst parameter : callee.parameters()) renaming.add(parameter.id(), call[word++]);

  Block previous = block_before_body(call);
  for (const Block block : callee.blocks()) {
    if (!block.is_entry()) previous = module.add_block_after(previous, renaming(block.id()));
    const Position position = block.is_entry() ? Position::before(call) : Position::end_of(previous);
    for (const Inst inst : block.insts()) {
      if (is_return(inst) || stays_behind(inst)) continue;
      renaming.copy(module, inst, inst.is(spv::OpVariable) ? Position::start_of(call.function().entry()) : position);
    }
  }
  const Block returning = first_returning_block(callee);
  const Block end = module.block(renaming(returning.id()));
  if (end != start) {
    for (const Inst inst : Chain<Inst>(call)) module.move(inst, Position::end_of(end));
    rename_in_successors(module, end, start.id());
  }
  if (is_value(call)) {
    module.rewrite(call, spv::OpCopyObject, {renaming(returning.terminator()[0])});
  } else {
    module.erase(call);
  }
}

void propose(Proposer& p) {
  constexpr size_t kMostBlocks = 60;
  constexpr size_t kMostIds = 400;
  const Inst call = p.any_inst({spv::OpFunctionCall}, [&](Inst inst) {
    const uint32_t blocks = inst.def(0).function().block_count();
    return blocks <= kMostBlocks && p.has_room_for_blocks(inst.function(), blocks) && !inst.block().is_loop_header();
  });
  if (!call || check_call(p.state, call)) return;
  const Ids ids = ids_to_rename(call.def(0).function());
  if (ids.size() > kMostIds || !p.has_room(2 * ids.size())) return;
  const bool ends_block = call.next().is(spv::OpBranch) && call.block().precedes(successor_of(call));
  if (!ends_block && !split_at(p, call.next())) return;
  Step step;
  step.set_function_call_id(call.id());
  map_to_fresh_ids(p, ids, step.mutable_result_id_map());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Replaces a call with a copy of the function's body.",
    .why_safe = "The copy reads the arguments where the body read the parameters.",
    .sentence = "Inlines the call {%function_call_id}.",
    .propose = propose,
    .weight = 8,
    .follow_ups = "merge_blocks add_dead_break add_dead_continue outline_function",
});

}  // namespace morph::kinds::inline_function
