#include "invent/flow/edges.h"

#include <algorithm>

#include "invent/memory/variables.h"
#include "invent/operations/constants.h"
#include "invent/operations/operands.h"
#include "invent/statements/debug_info.h"
#include "invent/statements/observe.h"

namespace morph::invent {
namespace {

using Sort = Target::Sort;

void emit_exit(Program& program, const Target& target, const Edge& edge) {
  if (target.sort == Sort::Kill) {
    program.use(Feature::Kills);
    const bool terminates = program.policy.has_version(6) && program.random.coin();
    return program.emit(terminates ? spv::OpTerminateInvocation : spv::OpKill, {});
  }
  if (target.sort != Sort::Return) return program.emit(spv::OpBranch, {target.label});
  if (edge.values.empty()) return program.emit(spv::OpReturn, {});
  program.emit(spv::OpReturnValue, {edge.values[0]->id});
}

// Those of the current function that a branch may go to, innermost first.
std::vector<size_t> reachable_targets(const Program& program, const ExitWish& wish) {
  std::vector<size_t> found;
  bool has_passed_switch = false;
  bool has_passed_loop = false;
  for (size_t at = program.targets.size(); at-- > 0;) {
    const Sort sort = program.targets[at].sort;
    if (sort == Sort::Fence || sort == Sort::Kill) break;
    const bool is_allowed = sort == Sort::Return ? !wish.is_conditional
                            : sort == Sort::Selection
                                ? wish.is_conditional && at + 1 == program.targets.size()
                                : !has_passed_loop && (sort != Sort::Switch || !has_passed_switch);
    if (is_allowed) found.push_back(at);
    if (sort == Sort::Return) break;
    has_passed_switch |= sort == Sort::Switch;
    has_passed_loop |= sort == Sort::Break;
  }
  return found;
}

// A killed pixel shows nothing, so few are. Calls that share a frame assume that each of them returns.
bool may_kill(const Program& program, const ExitWish& wish) {
  return program.is(Stage::Fragment) && program.policy.has(Feature::Kills) && !wish.is_conditional &&
         wish.points + program.lost_pixels <= program.invocations() / 3 &&
         std::ranges::none_of(program.targets, [](const Target& target) {
           return target.sort == Sort::Fence || (target.sort == Sort::Return && target.repeats);
         });
}

}  // namespace

Scope open_scope(Program& program) {
  const Scope scope{program.function.pool.size(), program.function.locals.size(), program.flow.scope};
  program.flow.scope = ++program.scopes;
  return scope;
}

bool observe_scope(Program& program, const Scope& scope) {
  const std::vector<Variable*>& locals = program.function.locals;
  read_back(program, {locals.begin() + static_cast<ptrdiff_t>(scope.locals), locals.end()});
  return observe_unseen(program);
}

void close_scope(Program& program, const Scope& scope) {
  program.function.pool.resize(scope.pool);
  program.function.locals.resize(scope.locals);
  program.flow.scope = scope.outer;
}

void begin_block(Program& program, Id label) {
  program.emit(spv::OpLabel, {label});
  program.flow.block = label;
}

void keep_points(Program& program, Points points) {
  program.flow.is_dead = points.empty();
  if (!points.empty()) program.flow.active = std::move(points);
}

Points points_where(const Program& program, const Value* condition, bool wanted) {
  Points points;
  if (program.flow.is_dead) return points;
  std::ranges::copy_if(program.flow.active, std::back_inserter(points),
                       [&](Point point) { return (program.at(condition, point)->bits != 0) == wanted; });
  return points;
}

uint32_t draw_budget(Program& program) {
  if (program.flow.is_dead) return program.random.percent(25) ? 1 : 0;
  return program.random.pick({0U, 3U, 8U, 15U, 25U, 40U, 80U});
}

void observe_before_construct(Program& program) {
  if (program.random.percent(80)) observe_unseen(program);
}

Target& push_target(Program& program, Target::Sort sort, bool has_phis) {
  Target target{sort, program.writer.fresh()};
  const bool wants_phis = has_phis && !program.random.percent(program.policy.spills);
  for (uint32_t count = wants_phis ? program.random.pick({0U, 1U, 1U, 1U, 2U, 3U}) : 0; count > 0; --count) {
    target.types.push_back(draw_type(program));
  }
  return program.targets.emplace_back(std::move(target));
}

Edge draw_edge(Program& program, const Target& target, Points points) {
  Edge edge{program.flow.block, program.flow.frame, std::move(points)};
  for (const Type* type : target.types) {
    Value* value = nullptr;
    if (!edge.points.empty()) {
      value = operand(program, {type, {}, Trust::Opaque});
    } else if (program.policy.has(Feature::Undefs) && program.random.coin()) {
      value = program.blank(type, kUniformFrame);
      value->id = undefined_value(program, type);
    } else {
      value = draw_constant(program, type);
    }
    edge.values.push_back(value);
  }
  return edge;
}

void leave_for(Program& program, Target& target, const Scope& scope) {
  Edge edge = draw_edge(program, target, program.flow.is_dead ? Points() : program.flow.active);
  // On the way out of a loop or a function, it is only the last turn's value that arrives.
  if (target.sort == Sort::Selection || (target.sort == Sort::Return && edge.frame == program.function.frame)) {
    for (Value* value : edge.values) program.carry(value);
  }
  if (!observe_scope(program, scope) && target.types.empty()) mark_path(program);
  emit_exit(program, target, edge);
  target.edges.push_back(std::move(edge));
  program.flow.block = 0;
}

Value* merged_value(Program& program, const Target& target, size_t which) {
  Value* merged = program.blank(target.types[which], program.flow.frame);
  for (const Edge& edge : target.edges) {
    const Value* value = edge.values[which];
    if (!edge.points.empty()) merged->trust = std::max(merged->trust, value->trust);
    for (const Point point : edge.points) std::copy_n(program.at(value, point), value->type->size(), merged->at(point));
  }
  return merged;
}

Points points_reaching(const Target& target) {
  Points points;
  for (const Edge& edge : target.edges) points.insert(points.end(), edge.points.begin(), edge.points.end());
  std::ranges::sort(points);
  return points;
}

void join(Program& program, const Target& target, const Flow& entry) {
  program.flow = entry;
  begin_block(program, target.label);
  keep_points(program, points_reaching(target));
  std::vector<Value*> phis;
  for (size_t which = 0; which < target.types.size(); ++which) {
    Words operands;
    for (const Edge& edge : target.edges) operands.insert(operands.end(), {edge.values[which]->id, edge.block});
    Value* phi = phis.emplace_back(merged_value(program, target, which));
    phi->id = program.emit(spv::OpPhi, phi->type, operands);
  }
  describe_block(program);
  for (Value* phi : phis) program.offer(phi);
}

void join_innermost(Program& program, const Flow& entry) {
  join(program, program.targets.back(), entry);
  pop_target(program, entry);
}

void pop_target(Program& program, const Flow& entry) {
  program.targets.pop_back();
  const bool have_all_come = program.divergent_exit >= program.targets.size();
  if (have_all_come) program.divergent_exit = SIZE_MAX;
  program.flow.is_uniform = entry.is_uniform && have_all_come;
}

std::optional<size_t> draw_exit(Program& program, const ExitWish& wish) {
  std::vector<size_t> choices = reachable_targets(program, wish);
  if (may_kill(program, wish)) choices.insert(choices.end(), 2, 0);
  const bool diverges = !wish.is_uniform && wish.points != 0;
  // Invocations need not meet again after a function, so a return counts as going all the way out.
  const auto reach_of = [&](size_t at) { return program.targets[at].sort == Sort::Return ? 0 : at; };
  std::erase_if(choices, [&](size_t at) {
    return diverges && std::any_of(program.targets.begin() + static_cast<ptrdiff_t>(reach_of(at)),
                                   program.targets.end(), [](const Target& target) { return target.is_uniform; });
  });
  // Code after an early return from the entry point's own level would have few invocations left to run it.
  if (choices.empty() || (choices.size() == 1 && choices[0] == 1 && 2 * wish.points > program.invocations())) {
    return std::nullopt;
  }
  const size_t chosen = program.random.pick(choices);
  if (diverges) program.divergent_exit = std::min(program.divergent_exit, reach_of(chosen));
  if (chosen == 0) program.lost_pixels += static_cast<uint32_t>(wish.points);
  return chosen;
}

}  // namespace morph::invent
