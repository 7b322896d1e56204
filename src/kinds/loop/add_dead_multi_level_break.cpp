#include <algorithm>

#include "analysis/edges.h"
#include "kinds/flow_parts/cases.h"
#include "kinds/flow_parts/stretch.h"
#include "kinds/flow_parts/untaken_edge.h"

// A break leaves one loop or switch. To leave more, each merge block on the way gets a flag and breaks again if it is
// set. `fresh_ids` has the flags and `phi_ids` the values for the merge blocks' other phis, both innermost first.
namespace morph::kinds::add_dead_multi_level_break {
namespace {

using Step = pb::TransformationAddDeadMultiLevelBreak;

constexpr size_t kMostLevels = 6;

// One break, out of the header's construct.
struct Hop {
  Block from;
  Block header;

  Block to() const { return header.merge_block(); }
};
using Route = std::vector<Hop>;

Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

// As far out as breaks lead, which is never out of a continue construct.
Route longest_route(const ControlFlow& flow, Block from) {
  Route route;
  while (route.size() < kMostLevels && !from.is_loop_header()) {
    Block header = flow.enclosing_switch(from);
    if (!header && !flow.in_innermost_continue_construct(from)) header = flow.enclosing_loop(from);
    if (!header) break;
    route.push_back({from, header});
    from = header.merge_block();
  }
  return route;
}

Refusal check_targets(const ControlFlow& flow, const Route& route) {
  for (size_t last = 0; last < route.size(); ++last) {
    REQUIRE(flow.reachable(route[last].to()), "block_is_unreachable");
    REQUIRE(!loop_continuing_at(route[last].to()), "block_would_have_two_roles");
    // Breaks in a row can lead around a definition that no single one does.
    for (size_t first = 0; first <= last; ++first) {
      REQUIRE(!edge_bypasses_definition(flow, route[first].from, route[last].to()), "edge_bypasses_definition");
    }
  }
  return {};
}

Refusal check_source(const Hop& hop, bool is_merge_block) {
  const Inst branch = hop.from.terminator();
  REQUIRE(branch.is(spv::OpBranch), "block_does_not_end_in_plain_branch");
  REQUIRE(!is_merge_block || hop.from.first_non_phi() == branch, "merge_block_has_code");
  REQUIRE(branch[0] != hop.to().id(), "branch_targets_must_differ");
  return {};
}

Checked<Route> check(const State& state, const Step& step) {
  const Block block = state.module.block(step.block_id());
  REQUIRE(block, "no_such_block");
  REQUIRE_OK(check_structured(state.module));
  REQUIRE(find_bool(state, true) != 0 && find_bool(state, false) != 0, "missing_constant");
  const ControlFlow& flow = state.analyses.flow(block);
  REQUIRE(flow.reachable(block), "block_is_unreachable");
  Route route = longest_route(flow, block);
  const auto outer = std::ranges::find(route, state.module.block(step.outer_header_id()), &Hop::header);
  REQUIRE(outer != route.end(), "not_a_structured_break");
  route.erase(outer + 1, route.end());
  REQUIRE(fresh_ids(step).size() + 1 >= route.size(), "fresh_id_missing");

  const Ids all_values = to_words(step.phi_ids());
  std::span<const Id> values = all_values;
  for (const Hop& hop : route) {
    REQUIRE_OK(check_source(hop, hop.from != block));
    // What is available at the header stays so along every new edge.
    REQUIRE_OK(check_untaken_values(state, hop.header, hop.to(), values));
    values = values.subspan(hop.to().phis().size());
  }
  REQUIRE_OK(check_targets(flow, route));
  return route;
}

// A phi in the hop's target that is `breaking` over the hop and false over every other edge.
void add_flag(State& state, const Hop& hop, Id breaking, Id flag) {
  const Id never = find_bool(state, false);
  Words incoming;
  for (const Block from : distinct_predecessors(hop.to())) {
    incoming.insert(incoming.end(), {from == hop.from ? breaking : never, from.id()});
  }
  state.module.add(Position::start_of(hop.to()), spv::OpPhi, find_bool_type(state.module), flag, incoming);
  state.facts.add_synonym(state.module, flag, never);
}

void apply(State& state, const Step& step, const Route& route) {
  const Ids all_values = to_words(step.phi_ids());
  std::span<const Id> values = all_values;
  Id condition = find_bool(state, false);
  Id breaking = find_bool(state, true);
  int next_flag = 0;
  for (const Hop& hop : route) {
    const Inst branch = hop.from.terminator();
    state.module.rewrite(branch, spv::OpBranchConditional, {condition, hop.to().id(), branch[0]});
    values = add_untaken_values(state.module, hop.from, hop.to(), values);
    if (&hop == &route.back()) break;
    condition = step.fresh_ids(next_flag++);
    add_flag(state, hop, breaking, condition);
    breaking = condition;
  }
}

// Whether the route goes further than a plain dead break can.
bool is_worthwhile(const ControlFlow& flow, const Route& route) {
  if (route.size() != 1) return !route.empty();
  return !route[0].header.is_loop_header() && route[0].header != flow.enclosing_header(route[0].from);
}

void propose(Proposer& p) {
  if (check_structured(p.module)) return;
  Route route;
  const Inst branch = p.any_inst({spv::OpBranch}, [&](Inst inst) {
    const ControlFlow& flow = p.state.analyses.flow(inst.block());
    route = longest_route(flow, inst.block());
    return flow.reachable(inst.block()) && is_worthwhile(flow, route) && !check_source(route[0], false);
  });
  if (!branch || !p.has_room_for_blocks(branch.function(), route.size())) return;
  if (route.size() > 2) route.resize(p.random.between(2, static_cast<uint32_t>(route.size())));
  if (check_targets(p.state.analyses.flow(branch.block()), route)) return;
  Step step;
  for (const Hop& hop : route) {
    if (check_source(hop, hop.from != branch.block()) && !split_at(p, hop.from.first_non_phi())) return;
    pick_untaken_values(p, hop.header, hop.to(), step.mutable_phi_ids());
  }
  p.need_bool(true);
  p.need_bool(false);
  step.set_block_id(branch.block().id());
  step.set_outer_header_id(route.back().header.id());
  assign(step.mutable_fresh_ids(), p.fresh(route.size() - 1));
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Adds a break out of several nested constructs that is never taken, with a flag at each merge block.",
    .why_safe = "A constant condition always picks the old target, so no flag is ever set.",
    .sentence = "Adds a break from {%block_id} out of the construct at {%outer_header_id} that is never taken.",
    .propose = propose,
    .follow_ups = "replace_boolean_constant_with_constant_binary replace_id_with_synonym "
                  "swap_conditional_branch_operands",
});

}  // namespace morph::kinds::add_dead_multi_level_break
