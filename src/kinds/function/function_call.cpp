#include <algorithm>

#include "analysis/calls.h"
#include "analysis/edges.h"
#include "edit/declarations/signature.h"
#include "edit/values/new_calls.h"
#include "kinds/function/arguments.h"

namespace morph::kinds::function_call {
namespace {

using Step = pb::TransformationFunctionCall;

// The instructions that one new call may add to an invocation's run, by an estimate that gives each loop kTrips.
constexpr uint32_t kBudget = 8000;
constexpr uint32_t kTrips = 10;
constexpr uint32_t kDeepestCalls = 8;

// Paths may meet only where a construct says so, and a two-way branch needs two targets.
bool suits_maximal_reconvergence(Block block) {
  const Inst branch = block.terminator();
  if (branch.is(spv::OpBranchConditional) && branch[1] == branch[2]) return false;
  return distinct_predecessors(block).size() < 2 || block.is_loop_header() || is_merge_or_continue_target(block) ||
         is_case_target(block);
}

// The rules bind only what an entry point reaches, so a function that nothing calls yet may break them.
Refusal check_reconvergence(const State& state, Function caller, Function callee) {
  if (!reconverges_maximally(state.module) ||
      std::ranges::none_of(entry_points_reaching(caller), entry_point_reconverges_maximally)) {
    return {};
  }
  for (const Function function : state.analyses.with_callees(callee)) {
    REQUIRE(std::ranges::all_of(function.blocks(), suits_maximal_reconvergence), "callee_cannot_reconverge");
  }
  return {};
}

Refusal check_callee(const State& state, Inst site, Function callee) {
  REQUIRE(callee, "no_such_function");
  REQUIRE(state.facts.is_dead(site.block()) || state.facts.is_livesafe(callee), "callee_is_not_livesafe");
  REQUIRE_OK(check_new_call(state, site.function(), callee));
  return check_reconvergence(state, site.function(), callee);
}

Checked<Inst> check(const State& state, const Step& step) {
  const Inst site = find_inst(state.module, step.instruction_to_insert_before());
  const Function callee = state.module.function(step.callee_id());
  REQUIRE(site, "no_such_instruction");
  REQUIRE(can_insert_before(site), "cannot_insert_here");
  REQUIRE_OK(check_callee(state, site, callee));
  const std::vector<Inst> parameters = callee.parameters();
  REQUIRE(parameters.size() == static_cast<size_t>(step.argument_id_size()), "wrong_count");
  Ids earlier;
  for (const Id id : step.argument_id()) {
    const Inst argument = state.module.def(id);
    REQUIRE_OK(check_argument(state, argument, parameters[earlier.size()].type(), site));
    REQUIRE_OK(check_stages_allow_variable(state, site.function(), argument));
    REQUIRE(!argument.type().is_pointer() || state.facts.is_dead(site.block()) ||
                state.facts.irrelevant_pointees.contains(id),
            "pointee_is_relevant");
    REQUIRE_OK(check_irrelevant_argument(state, argument, site, earlier));
    earlier.push_back(id);
  }
  return site;
}

void apply(State& state, const Step& step, const Inst& site) {
  add_call(state, site, step.fresh_id(), state.module.function(step.callee_id()), to_words(step.argument_id()));
}

// Spends a budget on runs of code, and stops as soon as it is gone.
class RunCost {
 public:
  explicit RunCost(const State& state) : state_(&state) {}

  bool can_afford_call(Block block, Function callee) {
    const uint32_t times = times_run(block, 1, 0);
    spent_ = 0;
    spend_on(callee, times, 0);
    return spent_ <= kBudget;
  }

 private:
  // Each way of getting to the block costs at least 1, so the budget bounds this walk too.
  uint32_t times_run(Block block, uint32_t times, uint32_t depth) {
    const ControlFlow& flow = state_->analyses.flow(block);
    for (Block loop = block.is_loop_header() ? block : flow.enclosing_loop(block); loop && times <= kBudget;
         loop = flow.enclosing_loop(loop)) {
      times *= kTrips;
    }
    if (depth == kDeepestCalls || (spent_ += kTrips) > kBudget) return kBudget;
    uint32_t total = 0;
    for (const Inst call : calls_to(block.function())) {
      if (total < kBudget && !state_->facts.is_dead(call.block())) total += times_run(call.block(), times, depth + 1);
    }
    return std::min(kBudget, std::max(total, times));
  }

  // A livesafe function's loops share one limit, so nesting adds nothing.
  void spend_on(Function function, uint32_t times, uint32_t depth) {
    if (depth == kDeepestCalls) spent_ += kBudget;
    for (const Block block : function.blocks()) {
      if (spent_ > kBudget) return;
      if (state_->facts.is_dead(block)) continue;
      const uint32_t runs = state_->analyses.flow(block).enclosing_loop(block) ? times * kTrips : times;
      for (const Inst inst : block.insts()) {
        spent_ += runs;
        if (spent_ > kBudget) return;
        if (inst.is(spv::OpFunctionCall)) spend_on(inst.def(0).function(), runs, depth + 1);
      }
    }
  }

  const State* state_;
  uint32_t spent_ = 0;
};

void propose(Proposer& p) {
  const Ids& livesafe = p.facts.livesafe_functions.ids();
  const bool live = !livesafe.empty() && p.random.percent(60);
  Function callee;
  Inst site;
  if (live) {
    // The newest has had the least chance to be called.
    callee = p.module.function(p.random.percent(40) ? livesafe.back() : p.random.pick(livesafe));
    site = p.any_site();
  } else {
    callee = p.any_function();
    site = p.any_dead_block().first_non_phi();
    while (site && (!can_insert_before(site) || (can_insert_before(site.next()) && p.random.coin())))
      site = site.next();
  }
  if (!site || check_callee(p.state, site, callee)) return;
  if (!p.facts.is_dead(site.block()) && !RunCost(p.state).can_afford_call(site.block(), callee)) return;
  Ids arguments;
  for (const Inst parameter : callee.parameters()) {
    arguments.push_back(need_irrelevant_argument(p, parameter.type(), site, arguments));
    if (arguments.back() == 0) return;
  }
  Step step;
  step.set_callee_id(callee.id());
  assign(step.mutable_argument_id(), arguments);
  *step.mutable_instruction_to_insert_before() = describe(site);
  step.set_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Adds a call: to any function from a dead block, or to a livesafe function from anywhere.",
    .why_safe = "A dead block never runs, and a livesafe function ends and changes only irrelevant memory.",
    .sentence = "Calls {%callee_id} with ({%argument_id}) before {instruction_to_insert_before}, as {%fresh_id}.",
    .propose = propose,
    .weight = 18,
    .follow_ups = "inline_function replace_irrelevant_id add_parameter",
});

}  // namespace morph::kinds::function_call
