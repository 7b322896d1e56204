#include <algorithm>

#include "invent/flow/constructs.h"
#include "invent/flow/counters.h"
#include "invent/flow/edges.h"
#include "invent/memory/places.h"
#include "invent/operations/apply.h"
#include "invent/operations/operands.h"
#include "invent/statements/debug_info.h"
#include "invent/statements/observe.h"
#include "invent/statements/statements.h"

namespace morph::invent {
namespace {

// Where the counter is tested.
enum class LoopShape : uint8_t { InHeader, AfterHeader, InBody, AtBackEdge, InOnlyBlock };

void emit_loop_merge(Program& program, Id merge, Id continue_target) {
  Words operands = {merge, continue_target, 0};
  if (program.random.percent(program.policy.hints + 10)) {
    operands[2] = program.random.pick<Word>(
        {spv::LoopControlUnrollMask, spv::LoopControlUnrollMask, spv::LoopControlDontUnrollMask});
    if (operands[2] == spv::LoopControlUnrollMask && program.policy.has_version(4) && program.random.percent(25)) {
      operands[2] = program.random.pick<Word>({spv::LoopControlPeelCountMask, spv::LoopControlPartialCountMask});
      operands.push_back(program.random.between(1, 4));
    }
  }
  program.emit(spv::OpLoopMerge, operands);
}

void branch_to_new_block(Program& program, Id label) {
  program.emit(spv::OpBranch, {label});
  begin_block(program, label);
}

class LoopMaker {
 public:
  LoopMaker(Program& program, uint32_t most_turns)
      : program_(program),
        shape_(program.random.pick({LoopShape::InHeader, LoopShape::InHeader, LoopShape::AfterHeader,
                                    LoopShape::AfterHeader, LoopShape::InBody, LoopShape::AtBackEdge,
                                    LoopShape::AtBackEdge, LoopShape::InOnlyBlock})),
        counting_(draw_counting(program, most_turns)) {}

  void make() {
    prepare();
    const Flow entry = program_.flow;
    const bool is_uniform = keeps_in_step(program_, counter().start) && keeps_in_step(program_, counting_.limit) &&
                            program_.random.percent(60);
    // A phi at the merge block would need its operand computed in the header.
    Target& merge = push_target(program_, Target::Sort::Break, shape_ != LoopShape::InHeader);
    merge.repeats = true;
    merge.is_uniform = is_uniform;
    enter_loop_frame(program_, counting_, shape_ >= LoopShape::AtBackEdge);
    program_.flow.is_uniform = is_uniform;
    ++program_.flow.depth;
    const Scope scope = open_scope(program_);
    add_header(entry.block);
    if (shape_ == LoopShape::InOnlyBlock) {
      add_plain_statements(program_, draw_budget(program_));
      dominating_ = open_scope_of_dominators();
    } else {
      add_body(merge, scope);
    }
    add_back_edge(merge, scope);
    leave(entry, scope);
  }

 private:
  Recurrence& counter() { return counting_.recurrences[0]; }

  // What is in sight now dominates every exit and the continue target.
  Scope open_scope_of_dominators() const {
    return {program_.function.pool.size(), program_.function.locals.size(), program_.flow.scope};
  }

  void prepare() {
    // A variable that the loop may write is no longer Known.
    Variable* scratch = draw_variable(program_, [&](const Variable& each) {
      return may_write(program_, each) && trust_taken_by(each) == Trust::Opaque;
    });
    if (scratch != nullptr && program_.random.percent(60)) scratch->contents->held.trust = Trust::Opaque;
    if (program_.random.percent(program_.policy.spills)) {
      counter_home_ = program_.local_variable(counter().start->type);
      program_.emit(spv::OpStore, {counter_home_, counter().start->id});
    }
    for (const Recurrence& recurrence : counting_.recurrences) program_.carry(recurrence.start);
    observe_before_construct(program_);
  }

  void add_header(Id preheader) {
    header_ = program_.writer.fresh();
    branch_to_new_block(program_, header_);
    for (Recurrence& recurrence : counting_.recurrences) {
      if (&recurrence == &counter() && counter_home_ != 0) continue;
      recurrence.present->id =
          program_.emit(spv::OpPhi, recurrence.start->type, {recurrence.start->id, preheader, 0, 0});
      back_operands_.push_back(program_.function.body.size() - 2);
    }
    describe_block(program_);
    if (counter_home_ != 0) {
      counter().present->home = counter_home_;
      counter().present->id = program_.emit(spv::OpLoad, counter().start->type, {counter_home_});
    }
    for (const Recurrence& recurrence : counting_.recurrences) program_.offer(recurrence.present);
  }

  // Goes on at `next` while the loop does. `emit_merge` comes last before the branch.
  template <typename EmitMerge>
  void add_test(Target& merge, Value* tested, Id next, EmitMerge emit_merge) {
    const Value* test = emit_loop_test(program_, counting_, tested);
    merge.edges.push_back(draw_edge(program_, merge, points_where(program_, test, !counting_.stays_if)));
    if (shape_ >= LoopShape::InBody) observe_unseen(program_);
    emit_merge();
    program_.emit(spv::OpBranchConditional,
                  {test->id, counting_.stays_if ? next : merge.label, counting_.stays_if ? merge.label : next});
    keep_points(program_, points_where(program_, test, counting_.stays_if));
  }

  void add_body(Target& merge, const Scope& scope) {
    Target& next_turn = push_target(program_, Target::Sort::Continue, program_.random.percent(30));
    next_turn.is_uniform = merge.is_uniform;
    const auto emit_merge = [&] { emit_loop_merge(program_, merge.label, next_turn.label); };
    if (shape_ != LoopShape::InHeader) {
      emit_merge();
      branch_to_new_block(program_, program_.writer.fresh());
      describe_block(program_);
    }
    if (shape_ >= LoopShape::InBody) add_plain_statements(program_, draw_budget(program_) / 2);
    dominating_ = open_scope_of_dominators();
    if (shape_ != LoopShape::AtBackEdge) {
      const Id body = program_.writer.fresh();
      add_test(merge, counter().present, body, [&] {
        if (shape_ == LoopShape::InHeader) emit_merge();
      });
      begin_block(program_, body);
      describe_block(program_);
    }
    const Flow inside = program_.flow;
    add_statements(program_, draw_budget(program_) + 5);
    leave_for(program_, next_turn, scope);
    if (next_turn.edges.size() > 1) close_scope(program_, dominating_);
    join_innermost(program_, inside);

    program_.targets.push_back({Target::Sort::Fence});
    if (program_.random.percent(30)) add_statements(program_, draw_budget(program_));
    program_.targets.pop_back();
  }

  Id next_value_of(const Recurrence& recurrence) {
    const Value* present = counting_.recurrences[recurrence.source].present;
    const Value* step =
        recurrence.accumulates ? operand(program_, {present->type, {}, Trust::Opaque}) : recurrence.step;
    return step != nullptr ? program_.emit(recurrence.opcode, present->type, {present->id, step->id}) : present->id;
  }

  void add_back_edge(Target& merge, const Scope& scope) {
    Ids next_values;
    for (size_t at = 1; at < counting_.recurrences.size(); ++at)
      next_values.push_back(next_value_of(counting_.recurrences[at]));
    observe_scope(program_, scope);
    Value* next = operate(program_, counter().opcode, counter().start->type, {counter().present, counter().step});
    program_.carry(next);
    if (counter_home_ == 0) next_values.insert(next_values.begin(), next->id);
    // The store comes last, because until then a load of the counter must give its present value.
    const auto end_block = [&] {
      if (counter_home_ != 0) program_.emit(spv::OpStore, {counter_home_, next->id});
      if (shape_ == LoopShape::InOnlyBlock) emit_loop_merge(program_, merge.label, header_);
    };
    if (shape_ >= LoopShape::AtBackEdge) {
      add_test(merge, next, header_, end_block);
    } else {
      end_block();
      program_.emit(spv::OpBranch, {header_});
    }
    for (size_t at = 0; at < next_values.size(); ++at) {
      program_.function.body[back_operands_[at]] = next_values[at];
      program_.function.body[back_operands_[at] + 1] = program_.flow.block;
    }
  }

  // A value of the loop's frame, as it is when each of these points leaves.
  Value* as_left(const Value* value, const Points& points) {
    const Frame& frame = program_.frames[program_.flow.frame];
    Value* left = program_.blank(value->type, frame.parent, value->trust);
    left->id = value->id;
    for (const Point point : points) {
      std::copy_n(program_.at(value, point), value->type->size(), left->at(frame.origins[point]));
    }
    return left;
  }

  // The body was made for every turn that the counter allows. Of the exits that a point of the outer frame takes on
  // those turns, only the first is real. This moves the edges to the outer frame, and gives those first exits.
  Points keep_first_exits() {
    const uint32_t frame = program_.flow.frame;
    const Points& origins = program_.frames[frame].origins;
    std::vector<Edge*> edges;
    std::map<Point, Point> firsts;
    for (Target& target : program_.targets) {
      for (Edge& edge : target.edges) {
        if (edge.frame != frame) continue;
        edges.push_back(&edge);
        for (const Point point : edge.points) {
          Point& first = firsts.emplace(origins[point], point).first->second;
          first = std::min(first, point);
        }
      }
    }
    Points all;
    for (Edge* edge : edges) {
      std::erase_if(edge->points, [&](Point point) { return firsts[origins[point]] != point; });
      all.insert(all.end(), edge->points.begin(), edge->points.end());
      for (Value*& value : edge->values) value = as_left(value, edge->points);
      for (Point& point : edge->points) point = origins[point];
      edge->frame = program_.frames[frame].parent;
    }
    return all;
  }

  void leave(const Flow& entry, const Scope& scope) {
    const Points exits = keep_first_exits();
    std::vector<Value*> survivors;
    for (const Recurrence& recurrence : counting_.recurrences) {
      if (&recurrence != &counter() || program_.random.coin()) survivors.push_back(as_left(recurrence.present, exits));
    }
    for (size_t at = dominating_.pool; at > scope.pool + counting_.recurrences.size() && program_.random.coin(); --at) {
      survivors.push_back(as_left(program_.function.pool[at - 1], exits));
    }
    close_scope(program_, scope);
    join_innermost(program_, entry);
    for (Value* value : survivors) program_.offer(value);
  }

  Program& program_;
  LoopShape shape_;
  Counting counting_;
  Id header_ = 0;
  // A variable for the counter, in place of a phi.
  Id counter_home_ = 0;
  // Where each phi's operands for the back edge go.
  std::vector<size_t> back_operands_;
  Scope dominating_;
};

}  // namespace

bool add_loop(Program& program) {
  const auto most_turns = static_cast<uint32_t>(program.policy.most_points / program.flow.active.size());
  if (most_turns < 3 || program.flow.is_dead) return false;
  LoopMaker(program, most_turns).make();
  return true;
}

bool add_breakable_block(Program& program) {
  const bool is_switch = program.policy.has(Feature::Switches) && program.random.coin();
  Target& merge = push_target(program, is_switch ? Target::Sort::Switch : Target::Sort::Break);
  observe_before_construct(program);
  const Flow entry = program.flow;
  const Id header = program.writer.fresh();
  const Id body = program.writer.fresh();
  const Id continue_target = is_switch ? 0 : program.writer.fresh();
  branch_to_new_block(program, header);
  if (is_switch) {
    program.use(Feature::Switches);
    program.emit(spv::OpSelectionMerge, {merge.label, spv::SelectionControlMaskNone});
    program.emit(spv::OpSwitch, {program.writer.word(0), body});
    begin_block(program, body);
  } else {
    emit_loop_merge(program, merge.label, continue_target);
    branch_to_new_block(program, body);
  }
  describe_block(program);
  const Scope scope = open_scope(program);
  ++program.flow.depth;
  add_statements(program, draw_budget(program) + 10);
  if (!program.flow.is_dead) add_conditional_exit(program);
  add_statements(program, draw_budget(program) / 2);
  if (!is_switch && program.random.coin()) {
    // As a front end writes "do ... while (false)".
    Edge& edge =
        merge.edges.emplace_back(draw_edge(program, merge, program.flow.is_dead ? Points() : program.flow.active));
    observe_scope(program, scope);
    edge.block = continue_target;
    branch_to_new_block(program, continue_target);
    program.emit(spv::OpBranchConditional, {program.writer.scalar(kBoolean, 0), header, merge.label});
  } else {
    leave_for(program, merge, scope);
    if (!is_switch) {
      begin_block(program, continue_target);
      program.emit(spv::OpBranch, {header});
    }
  }
  close_scope(program, scope);
  join_innermost(program, entry);
  return true;
}

}  // namespace morph::invent
