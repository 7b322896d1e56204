#include <algorithm>
#include <utility>

#include "invent/flow/constructs.h"
#include "invent/flow/edges.h"
#include "invent/operations/constants.h"
#include "invent/operations/operands.h"
#include "invent/statements/debug_info.h"
#include "invent/statements/inputs.h"
#include "invent/statements/observe.h"
#include "invent/statements/statements.h"

// Selections and switches.
namespace morph::invent {
namespace {

void emit_selection_merge(Program& program, Id label) {
  const bool has_hint = program.random.percent(program.policy.hints);
  const Word hint = program.random.pick<Word>({spv::SelectionControlFlattenMask, spv::SelectionControlDontFlattenMask});
  program.emit(spv::OpSelectionMerge, {label, has_hint ? hint : 0});
}

void emit_conditional(Program& program, Words operands) {
  if (program.random.percent(program.policy.hints / 2)) {
    operands = joined(operands, {program.random.between(1, 100), program.random.below(100)});
  }
  program.emit(spv::OpBranchConditional, operands);
}

// A demoted pixel goes on as a helper, and shows nothing.
void draw_demotion(Program& program) {
  const size_t lost = program.lost_pixels + (program.flow.is_dead ? 0 : program.flow.active.size());
  if (!program.is(Stage::Fragment) || !program.policy.has(Feature::DemoteToHelperInvocation) ||
      program.policy.has(Feature::GroupNonUniformQuad) || lost > program.invocations() / 3 || program.random.coin()) {
    return;
  }
  program.lost_pixels = static_cast<uint32_t>(lost);
  program.use(Feature::DemoteToHelperInvocation);
  program.emit(spv::OpDemoteToHelperInvocation, {});
}

// In its first block. It ends at `next`, or else takes an exit; it says which.
bool add_arm(Program& program, const Scope& scope, Target& next, bool may_exit) {
  ++program.flow.depth;
  add_statements(program, draw_budget(program));
  draw_demotion(program);
  std::optional<size_t> exit;
  if (may_exit && program.random.percent(35)) {
    exit = draw_exit(program, {program.flow.is_dead ? 0 : program.flow.active.size(), program.flow.is_uniform});
  }
  leave_for(program, exit ? program.targets[*exit] : next, scope);
  close_scope(program, scope);
  return !exit;
}

struct Case {
  Target start;
  std::vector<uint64_t> literals;
  Points points;
};

// The numbers that the selector takes, and a few that it does not, shared out. One case is left for the default.
std::vector<Case> draw_cases(Program& program, const Value* selector, size_t& default_case) {
  Random& random = program.random;
  std::vector<Case> cases(random.between(2, 5));
  default_case = random.below(cases.size());
  std::map<uint64_t, size_t> owners;
  const auto add_literal = [&](uint64_t bits, size_t owner) {
    if (owners.emplace(bits, owner).second) cases[owner].literals.push_back(bits);
  };
  const size_t most = cases.size() + random.below(4);
  Points points = program.flow.active;
  random.shuffle(points);
  for (const Point point : points) {
    if (owners.size() < most)
      add_literal(program.at(selector, point)->bits, (default_case + 1 + owners.size()) % cases.size());
  }
  for (size_t owner = 0; owner < cases.size(); ++owner) {
    if (!random.percent(20) && (owner == default_case || !cases[owner].literals.empty())) continue;
    add_literal(draw_number(program, selector->type->element(), {}).bits, owner);
  }
  // The default comes without literals, so that the order of fall-through is that of the others.
  for (const uint64_t bits : std::exchange(cases[default_case].literals, {})) owners.erase(bits);
  for (const Point point : program.flow.is_dead ? Points() : program.flow.active) {
    const auto owner = owners.find(program.at(selector, point)->bits);
    cases[owner != owners.end() ? owner->second : default_case].points.push_back(point);
  }
  for (size_t at = cases.size(); at-- > 0;) {
    if (at == default_case || !cases[at].literals.empty()) continue;
    cases.erase(cases.begin() + static_cast<ptrdiff_t>(at));
    if (at < default_case) --default_case;
  }
  return cases;
}

Value* draw_selector(Program& program) {
  const Type* type = program.numeric(program.random.percent(70) ? kInt32 : draw_element(program, Kind::Int));
  Value* selector =
      operand(program, {type, program.random.coin() ? Range::integers(0, 5) : Range(), Trust::Known, true});
  return varies(program, selector) || program.random.percent(30) ? selector : read_varying_input(program, type);
}

}  // namespace

bool add_selection(Program& program) {
  Random& random = program.random;
  Value* test = condition(program);
  Target& merge = push_target(program, Target::Sort::Selection);
  // The true side comes first. One without an arm goes straight to the merge block.
  const std::array sides = {points_where(program, test, true), points_where(program, test, false)};
  const size_t bare_side = random.percent(45) ? (sides[0].empty()                         ? 0
                                                 : sides[1].empty() || random.percent(80) ? 1
                                                                                          : 0)
                                              : 2;
  if (bare_side < 2) merge.edges.push_back(draw_edge(program, merge, sides[bare_side]));
  program.carry(test);
  observe_before_construct(program);
  const std::array labels = {bare_side == 0 ? merge.label : program.writer.fresh(),
                             bare_side == 1 ? merge.label : program.writer.fresh()};
  emit_selection_merge(program, merge.label);
  emit_conditional(program, {test->id, labels[0], labels[1]});

  const Flow entry = program.flow;
  const bool is_uniform = keeps_in_step(program, test);
  const size_t first = random.percent(15) ? 1 : 0;
  bool may_exit = true;
  for (const size_t side : {first, 1 - first}) {
    if (side == bare_side) continue;
    program.flow = entry;
    program.flow.is_uniform = is_uniform;
    keep_points(program, sides[side]);
    begin_block(program, labels[side]);
    describe_block(program);
    // Some points must be left to reach the merge block.
    may_exit = add_arm(program, open_scope(program), merge, may_exit && !sides[1 - side].empty());
  }
  join_innermost(program, entry);
  return true;
}

bool add_conditional_exit(Program& program) {
  if (program.flow.depth == 0) return false;
  Value* test = condition(program);
  const std::array sides = {points_where(program, test, false), points_where(program, test, true)};
  const size_t leaving = sides[1].size() <= sides[0].size() ? 1 : 0;
  const bool is_uniform = keeps_in_step(program, test);
  const auto exit = draw_exit(program, {sides[leaving].size(), is_uniform, true});
  if (!exit) return false;
  Target& target = program.targets[*exit];
  target.edges.push_back(draw_edge(program, target, sides[leaving]));
  observe_unseen(program);
  const Id next = program.writer.fresh();
  if (target.sort != Target::Sort::Selection && program.random.percent(30)) emit_selection_merge(program, next);
  emit_conditional(program, {test->id, leaving == 1 ? target.label : next, leaving == 1 ? next : target.label});
  program.flow.is_uniform = is_uniform;
  keep_points(program, sides[1 - leaving]);
  begin_block(program, next);
  describe_block(program);
  return true;
}

bool add_switch(Program& program) {
  Random& random = program.random;
  program.use(Feature::Switches);
  Value* selector = draw_selector(program);
  size_t default_case = 0;
  std::vector<Case> cases = draw_cases(program, selector, default_case);
  Target& merge = push_target(program, Target::Sort::Switch);
  const bool has_default = cases.size() == 1 || random.percent(70);
  for (size_t at = 0; at < cases.size(); ++at) {
    const bool is_bare = at == default_case && !has_default;
    Target& start = is_bare ? merge : cases[at].start;
    if (!is_bare) start.label = program.writer.fresh();
    if (!is_bare && at > 0 && random.percent(20)) start.types = {draw_scalar_or_vector(program)};
    start.edges.push_back(draw_edge(program, start, cases[at].points));
  }
  Words operands = {selector->id, has_default ? cases[default_case].start.label : merge.label};
  if (!has_default) cases.erase(cases.begin() + static_cast<ptrdiff_t>(default_case));
  for (const Case& each : cases) {
    for (const uint64_t bits : each.literals) {
      operands = joined(joined(operands, literal_of(selector->type->element(), bits)), {each.start.label});
    }
  }
  observe_before_construct(program);
  emit_selection_merge(program, merge.label);
  program.emit(spv::OpSwitch, operands);

  const Flow entry = program.flow;
  Flow inside = entry;
  inside.is_uniform = keeps_in_step(program, selector);
  for (size_t at = 0; at < cases.size(); ++at) {
    const Scope scope = open_scope(program);
    inside.scope = program.flow.scope;
    join(program, cases[at].start, inside);
    const bool is_last = at + 1 == cases.size();
    const bool falls = !is_last && program.policy.has(Feature::FallThrough) && random.percent(35);
    if (falls) program.use(Feature::FallThrough);
    add_arm(program, scope, falls ? cases[at + 1].start : merge, !falls && !points_reaching(merge).empty());
    if (falls) inside.is_uniform &= program.flow.is_uniform;
  }
  join_innermost(program, entry);
  return true;
}

}  // namespace morph::invent
