#include <algorithm>
#include <map>

#include "analysis/edges.h"
#include "analysis/operands.h"
#include "edit/drafts/typing_rules.h"
#include "edit/flow/phis.h"
#include "kinds/flow_parts/stretch.h"

// The body becomes a loop that runs once, and a return becomes a break from each loop around it in turn.
namespace morph::kinds::merge_function_returns {
namespace {

using Step = pb::TransformationMergeFunctionReturns;

// A block that returns, or the merge block of a loop that does.
struct Stage {
  Block block;
  // Where a return goes from here: the merge block of the loop around it, or nothing for the new last block.
  Block next;
};

struct Route {
  std::vector<Stage> returns;
  // The deepest first.
  std::vector<Stage> merges;
};

struct Plan {
  Route route;
  // What a merge block's phis take while returning, by phi.
  std::map<Id, Id> fillers;
  // The return value while not returning.
  Id no_value = 0;
};

Ids fresh_ids(const Step& step) {
  Ids ids = {step.outer_header_id(), step.unreachable_continue_id(), step.outer_return_id(), step.return_val_id()};
  for (const pb::ReturnMergingInfo& info : step.return_merging_info()) {
    ids.insert(ids.end(), {info.is_returning_id(), info.maybe_return_val_id()});
  }
  return ids;
}

const pb::ReturnMergingInfo* info_for(const Step& step, Block merge) {
  const pb::ReturnMergingInfo* found = nullptr;
  for (const pb::ReturnMergingInfo& info : step.return_merging_info()) {
    if (info.merge_block_id() == merge.id()) found = &info;
  }
  return found;
}

Route find_route(const State& state, Function function) {
  const ControlFlow& flow = state.analyses.flow(function);
  // In a kernel any edge may leave a loop.
  const bool structured = !is_kernel(state.module);
  const auto next_after = [&](Block block) { return structured ? flow.enclosing_loop(block).merge_block() : Block(); };
  Route route;
  std::map<std::pair<int, Id>, Block> merges;
  for (const Block block : function.blocks()) {
    if (!is_return(block.terminator()) || !flow.reachable(block)) continue;
    // Our logs of earlier editions leave such a return as it is, which is valid too.
    if (block.terminator().has_postscript() && state.rules_edition < 2 && !state.lenient) continue;
    route.returns.push_back({block, next_after(block)});
    std::vector<Block> around;
    for (Block merge = next_after(block); merge; merge = next_after(merge)) around.push_back(merge);
    int rank = -static_cast<int>(around.size());
    for (const Block merge : around) merges[{rank++, merge.id()}] = merge;
  }
  for (const auto& entry : merges) route.merges.push_back({entry.second, next_after(entry.second)});
  return route;
}

std::vector<Block> returning_to(const Route& route, Block merge) {
  std::vector<Block> found;
  for (const std::vector<Stage>* stages : {&route.returns, &route.merges}) {
    for (const Stage& stage : *stages) {
      if (stage.next == merge) found.push_back(stage.block);
    }
  }
  return found;
}

Refusal check_new_edges(const State& state, const Route& route, Block merge) {
  const ControlFlow& flow = state.analyses.flow(merge);
  REQUIRE(flow.reachable(merge), "block_is_unreachable");
  const std::vector<Block> sources = returning_to(route, merge);
  for (const Block source : sources)
    REQUIRE(!edge_bypasses_definition(flow, source, merge), "edge_bypasses_definition");
  const auto is_dead = [&](Block block) { return state.facts.is_dead(block); };
  REQUIRE_SAFE(!is_dead(merge) || std::ranges::all_of(sources, is_dead), "dead_block_would_run");
  return {};
}

// The named value, or if there is none the first of that type. 0 unless it is available throughout the new loop.
Id filler_for(const State& state, Function function, Type type, Id named) {
  const auto fits = [&](Inst value) {
    return value.type() == type && may_gain_uses(value) &&
           state.analyses.available_before(value, function.entry().terminator());
  };
  if (state.module.def(named)) return fits(state.module.def(named)) ? named : 0;
  for (const Chain<Inst> values : {Chain<Inst>(type), Chain<Inst>(function.inst()), function.entry().insts()}) {
    const auto found = std::ranges::find_if(values, fits);
    if (found != values.end()) return (*found).id();
  }
  return 0;
}

Refusal check_merge_block(const State& state, const Step& step, Block merge, Plan& plan) {
  REQUIRE(merge.first_non_phi().is(spv::OpBranch), "merge_block_has_code");
  REQUIRE_OK(check_new_edges(state, plan.route, merge));
  const pb::ReturnMergingInfo* info = info_for(step, merge);
  REQUIRE(info != nullptr || has_overflow_ids(state), "fresh_id_missing");
  const IdMap named = info == nullptr ? IdMap() : IdMap(info->opphi_to_suitable_id());
  for (const Inst phi : merge.phis()) {
    REQUIRE(can_be_merged(state, phi.type()), "type_cannot_be_merged");
    const Id filler = filler_for(state, merge.function(), phi.type(), named.find(phi.id()));
    REQUIRE(filler != 0, "id_not_available");
    plan.fillers[phi.id()] = filler;
    REQUIRE_SAFE(!state.facts.synonyms.mentions(phi.id()), "synonym_false_on_new_path");
  }
  return {};
}

Checked<Plan> check(const State& state, const Step& step) {
  const Function function = state.module.function(step.function_id());
  REQUIRE(function.entry(), "no_such_function");
  REQUIRE(function.entry().terminator().is(spv::OpBranch), "block_does_not_end_in_plain_branch");
  const bool has_value = !function.return_type().is_void();
  REQUIRE(!has_value || can_be_merged(state, function.return_type()), "type_cannot_be_merged");
  Plan plan{.route = find_route(state, function), .fillers = {}};
  REQUIRE(!has_value || !plan.route.returns.empty(), "function_never_returns");

  Ids fresh = {step.outer_header_id(), step.unreachable_continue_id(), step.outer_return_id()};
  if (has_value) fresh.push_back(step.return_val_id());
  for (const Stage& merge : plan.route.merges) {
    REQUIRE_OK(check_merge_block(state, step, merge.block, plan));
    const pb::ReturnMergingInfo* info = info_for(step, merge.block);
    if (info != nullptr) fresh.push_back(info->is_returning_id());
    if (info != nullptr && has_value) fresh.push_back(info->maybe_return_val_id());
  }
  REQUIRE(are_fresh(state.module, fresh), "id_not_fresh");
  REQUIRE(find_bool(state, true) != 0 && find_bool(state, false) != 0, "constant_missing");
  if (plan.route.merges.empty() || !has_value) return plan;
  plan.no_value = filler_for(state, function, function.return_type(), step.any_returnable_val_id());
  REQUIRE(plan.no_value != 0, "id_not_available");
  return plan;
}

// An edge that a return may take.
struct Arrival {
  Id from = 0;
  Id is_returning = 0;
  Id value = 0;
};

// Later steps name a phi's operands by position, so their order is fixed: by the predecessor's id.
std::vector<Arrival> in_order(std::vector<Arrival> arrivals) {
  std::ranges::sort(arrivals, {}, &Arrival::from);
  return arrivals;
}

// Gives a loop's merge block phis that say whether the function is returning, and what.
Arrival receive(State& state, const Step& step, const Plan& plan, Block merge, std::vector<Arrival> arrivals) {
  Module& module = state.module;
  const Type returned = merge.function().return_type();
  for (const Inst phi : merge.phis()) {
    // It now runs while returning too, even if it gains no edge.
    if (state.rules_edition >= 1) state.facts.fixed_values.erase(phi.id());
    for (const Arrival& arrival : arrivals) {
      if (incoming_value(phi, arrival.from) == 0) add_incoming(module, phi, plan.fillers.at(phi.id()), arrival.from);
    }
  }
  std::vector<Arrival> others;
  for (const Block from : distinct_predecessors(merge)) {
    if (std::ranges::count(arrivals, from.id(), &Arrival::from) == 0) {
      others.push_back({from.id(), find_bool(state, false), plan.no_value});
    }
  }
  for (const Arrival& other : in_order(others)) arrivals.push_back(other);
  Words flags;
  Words values;
  for (const Arrival& arrival : arrivals) {
    flags.insert(flags.end(), {arrival.is_returning, arrival.from});
    values.insert(values.end(), {arrival.value, arrival.from});
  }
  const pb::ReturnMergingInfo* info = info_for(step, merge);
  Builder builder(module, merge.first());
  Arrival onward{.from = merge.id()};
  onward.is_returning = info == nullptr ? draw_overflow_id(state) : info->is_returning_id();
  builder.value(spv::OpPhi, find_bool_type(module), onward.is_returning, flags);
  if (returned.is_void()) return onward;
  onward.value = info == nullptr ? draw_overflow_id(state) : info->maybe_return_val_id();
  builder.value(spv::OpPhi, returned.id(), onward.value, values);
  return onward;
}

void add_outer_loop(Module& module, const Step& step, Function function, const std::vector<Arrival>& arrivals) {
  const Block entry = function.entry();
  const Block header = module.add_block_after(entry, step.outer_header_id());
  Builder(module, header).loop_merge(step.outer_return_id(), step.unreachable_continue_id());
  module.move(entry.terminator(), Position::end_of(header));
  rename_in_successors(module, header, entry.id());
  Builder(module, entry).branch(header.id());

  Builder last(module, module.add_block_after(function.last_block(), step.outer_return_id()));
  if (function.return_type().is_void()) {
    last.statement(spv::OpReturn);
  } else {
    Words values;
    for (const Arrival& arrival : arrivals) values.insert(values.end(), {arrival.value, arrival.from});
    last.value(spv::OpPhi, function.return_type().id(), step.return_val_id(), values);
    last.statement(spv::OpReturnValue, {step.return_val_id()});
  }
  Builder(module, module.add_block_after(function.last_block(), step.unreachable_continue_id())).branch(header.id());
}

void apply(State& state, const Step& step, const Plan& plan) {
  Module& module = state.module;
  const auto target_of = [&](const Stage& stage) { return stage.next ? stage.next.id() : step.outer_return_id(); };
  // By the label that they lead to.
  std::map<Id, std::vector<Arrival>> arrivals;
  for (const Stage& stage : plan.route.returns) {
    const Inst end = stage.block.terminator();
    arrivals[target_of(stage)].push_back({stage.block.id(), find_bool(state, true), end[0]});
    module.rewrite(end, spv::OpBranch, {target_of(stage)});
  }
  for (const Stage& stage : plan.route.merges) {
    const Arrival onward = receive(state, step, plan, stage.block, in_order(arrivals[stage.block.id()]));
    arrivals[target_of(stage)].push_back(onward);
    const Inst branch = stage.block.terminator();
    if (branch[0] == target_of(stage)) continue;
    module.rewrite(branch, spv::OpBranchConditional, {onward.is_returning, target_of(stage), branch[0]});
  }
  add_outer_loop(module, step, module.function(step.function_id()), in_order(arrivals[step.outer_return_id()]));
}

Id pick_filler(Proposer& p, Function function, Id type) {
  const Inst value = p.value_of_type(function.entry().terminator(), type, may_gain_uses);
  return value ? value.id() : p.need_zero(type, Relevance::Irrelevant);
}

// Leaves nothing but phis in the merge blocks, and a plain branch at the end of the entry block.
bool make_way(Proposer& p, Function function) {
  const Block entry = function.entry();
  const Inst way_out = entry.exit();
  if (!way_out.is(spv::OpBranch) && !split_at(p, way_out)) return false;
  return std::ranges::all_of(find_route(p.state, function).merges, [&](const Stage& stage) {
    const Inst code = stage.block.first_non_phi();
    return code.is(spv::OpBranch) || split_at(p, code);
  });
}

void propose(Proposer& p) {
  // A return that is not the last block's is most likely one of several.
  const bool wants_several = p.random.percent(80);
  const Function function =
      p.any_inst({spv::OpReturn, spv::OpReturnValue}, [&](Inst end) {
         return !wants_several || p.state.analyses.flow(end.block()).enclosing_header(end.block());
       }).function();
  if (!function || !p.has_room(16) || !p.has_room_for_blocks(function, 6) || !make_way(p, function)) return;
  const Route route = find_route(p.state, function);
  Step step;
  p.need_bool(true);
  p.need_bool(false);
  if (!route.merges.empty() && !function.return_type().is_void()) {
    step.set_any_returnable_val_id(pick_filler(p, function, function.return_type().id()));
  }
  for (const Stage& stage : route.merges) {
    pb::ReturnMergingInfo* info = step.add_return_merging_info();
    info->set_merge_block_id(stage.block.id());
    for (const Inst phi : stage.block.phis()) {
      add_pair(info->mutable_opphi_to_suitable_id(), phi.id(), pick_filler(p, function, phi.type_id()));
    }
    info->set_is_returning_id(p.fresh());
    info->set_maybe_return_val_id(p.fresh());
  }
  step.set_function_id(function.id());
  step.set_outer_header_id(p.fresh());
  step.set_unreachable_continue_id(p.fresh());
  step.set_outer_return_id(p.fresh());
  step.set_return_val_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Turns a function's returns into breaks that lead to a single return.",
    .why_safe = "A flag carries each return past the code that it used to skip, and phis carry its value.",
    .sentence = "Merges the returns of function {%function_id} into the block {%outer_return_id}.",
    .checks_own_fresh_ids = true,
    .propose = propose,
    .weight = 4,
    .follow_ups = "inline_function add_dead_break add_dead_continue set_loop_control",
});

}  // namespace morph::kinds::merge_function_returns
