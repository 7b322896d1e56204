#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "invent/flow/constructs.h"
#include "invent/flow/edges.h"
#include "invent/memory/places.h"
#include "invent/memory/variables.h"
#include "invent/operations/operands.h"
#include "invent/stages/stage.h"
#include "invent/statements/debug_info.h"
#include "invent/statements/observe.h"
#include "invent/statements/statements.h"

// Functions. Each is made where it is called, with the arguments of all its calls at hand.
namespace morph::invent {
namespace {

// What the calls pass for one parameter: a value each, or a variable each.
struct Parameter {
  std::vector<Value*> values;
  std::vector<Variable*> variables;
  // As the callee sees it.
  Value* inside = nullptr;
  Contents* pointee = nullptr;
};

// Gives the ids of the parameters.
Ids begin_function(Program& program, const Type* result, const std::vector<const Type*>& parameters, Word control) {
  Writer& writer = program.writer;
  Function& function = program.function = {writer.fresh(), program.flow.frame};
  std::vector<const Type*> parts = {result};
  parts.insert(parts.end(), parameters.begin(), parameters.end());
  append_instruction(
      function.head, spv::OpFunction,
      {writer.id_of(result), function.id, control, writer.id_of(program.types.shared(spv::OpTypeFunction, parts))});
  Ids ids;
  for (const Type* type : parameters) {
    append_instruction(function.head, spv::OpFunctionParameter, {writer.id_of(type), ids.emplace_back(writer.fresh())});
  }
  program.flow.block = writer.fresh();
  append_instruction(function.head, spv::OpLabel, {program.flow.block});
  return ids;
}

void end_function(Program& program) {
  Function& function = program.function;
  program.emit(spv::OpFunctionEnd, {});
  for (const Words* words : {&function.head, &function.variables, &function.prologue, &function.body}) {
    program.writer.add_function(*words);
  }
}

// Both arms return, so the merge block is unreachable.
void return_from_both_arms(Program& program, Target& exit, const Scope& scope) {
  const Value* test = condition(program);
  observe_scope(program, scope);
  const Words labels = {program.writer.fresh(), program.writer.fresh(), program.writer.fresh()};
  program.emit(spv::OpSelectionMerge, {labels[2], spv::SelectionControlMaskNone});
  program.emit(spv::OpBranchConditional, {test->id, labels[0], labels[1]});
  const Flow entry = program.flow;
  for (const size_t side : {0U, 1U}) {
    program.flow = entry;
    keep_points(program, points_where(program, test, side == 0));
    begin_block(program, labels[side]);
    const Scope arm = open_scope(program);
    program.flow.is_uniform = false;
    leave_for(program, exit, arm);
    close_scope(program, arm);
  }
  begin_block(program, labels[2]);
  program.emit(spv::OpUnreachable, {});
  program.divergent_exit = 0;
}

class CallMaker {
 public:
  CallMaker(Program& program, uint32_t calls) : program_(program), calls_(calls) {}

  void draw_signature() {
    Random& random = program_.random;
    if (random.percent(85)) result_ = draw_type(program_);
    for (uint32_t count = random.below(4); count > 0; --count) {
      Parameter parameter;
      const bool is_pointer = random.percent(25 + program_.policy.spills);
      const Type* type = draw_type(program_);
      if (Variable* shared = is_pointer && calls_ == 1 ? draw_shared_variable() : nullptr)
        parameter.variables = {shared};
      while (parameter.values.size() + parameter.variables.size() < calls_) {
        Value* value = operand(program_, {type, {}, Trust::Opaque});
        if (is_pointer) {
          parameter.variables.push_back(variable_holding(program_, value));
        } else {
          program_.carry(parameter.values.emplace_back(value));
        }
      }
      parameters_.push_back(std::move(parameter));
    }
    observe_before_construct(program_);
  }

  void make(const std::string& name, uint32_t budget, uint32_t depth) {
    const Flow entry = program_.flow;
    Function caller = std::move(program_.function);
    Target& exit = push_target(program_, Target::Sort::Return, false);
    if (result_ != nullptr) exit.types = {result_};
    if (calls_ > 1) enter_shared_frame(exit);
    program_.flow.depth = depth;
    const Id callee = add_callee(exit, name, budget);
    const Value* returned = result_ != nullptr ? merged_value(program_, exit, 0) : nullptr;
    const Points returning = calls_ > 1 ? entry.active : points_reaching(exit);
    program_.function = std::move(caller);
    program_.flow = entry;
    pop_target(program_, entry);
    keep_points(program_, returning);
    for (uint32_t call = 0; call < calls_; ++call) emit_call(callee, call, returned);
  }

 private:
  const Type* result_type() { return result_ != nullptr ? result_ : program_.types.shared(spv::OpTypeVoid); }

  bool is_passed(const Contents* contents, size_t times) const {
    return static_cast<size_t>(std::ranges::count_if(parameters_, [&](const Parameter& each) {
             return !each.variables.empty() && each.variables[0]->contents == contents;
           })) >= times;
  }

  Variable* draw_shared_variable() {
    const std::vector<Variable*>& locals = program_.function.locals;
    return draw_variable(program_, [&](const Variable& each) {
      // Parameters that alias keep doing so when they are passed on.
      const bool is_alone = std::ranges::count(locals, each.contents, &Variable::contents) == 1;
      return each.storage == spv::StorageClassFunction && is_alone &&
             (program_.policy.has(Feature::Aliasing) || !is_passed(each.contents, 1));
    });
  }

  // Gathers what each call passes into one frame, with a turn for each call.
  void enter_shared_frame(Target& exit) {
    Flow& flow = program_.flow;
    Frame frame{flow.frame};
    for (const Point point : flow.active) frame.origins.insert(frame.origins.end(), calls_, point);
    flow.frame = static_cast<uint32_t>(program_.frames.size());
    flow.active.clear();
    while (flow.active.size() < frame.origins.size()) flow.active.push_back(static_cast<Point>(flow.active.size()));
    program_.frames.push_back(std::move(frame));
    exit.repeats = true;
    exit.is_uniform = flow.is_uniform = flow.is_uniform && program_.random.percent(70);
    for (Parameter& parameter : parameters_) {
      std::vector<Value*> given = parameter.values;
      for (const Variable* variable : parameter.variables) given.push_back(&variable->contents->held);
      Value* all = parameter.inside = program_.blank(given[0]->type, flow.frame);
      for (const Point point : flow.active) {
        const Value* value = given[point % calls_];
        all->trust = std::max(all->trust, value->trust);
        std::copy_n(program_.at(value, point), all->type->size(), all->at(point));
      }
      if (!parameter.variables.empty()) parameter.pointee = program_.add_contents(*all, true);
    }
  }

  void receive(const Parameter& parameter, Id id) {
    if (parameter.variables.empty()) {
      Value* value = calls_ > 1 ? parameter.inside : program_.copy_of(*parameter.values[0]);
      value->id = id;
      program_.offer(value);
      return;
    }
    const Variable& passed = *parameter.variables[0];
    if (is_passed(passed.contents, 2)) {
      program_.use(Feature::Aliasing);
      program_.writer.decorate(id, spv::DecorationAliased);
    }
    Contents* contents = calls_ > 1 ? parameter.pointee : passed.contents;
    program_.function.locals.push_back(program_.add_variable({id, spv::StorageClassFunction, passed.type, contents}));
  }

  Id add_callee(Target& exit, const std::string& name, uint32_t budget) {
    Random& random = program_.random;
    std::vector<const Type*> types;
    for (const Parameter& each : parameters_) {
      types.push_back(each.values.empty() ? program_.types.pointer(spv::StorageClassFunction, each.variables[0]->type)
                                          : each.values[0]->type);
    }
    const Word hint = random.pick<Word>({spv::FunctionControlInlineMask, spv::FunctionControlDontInlineMask});
    const Ids ids = begin_function(program_, result_type(), types, random.percent(program_.policy.hints) ? hint : 0);
    describe_function(program_, name, false);
    Scope scope = open_scope(program_);
    for (size_t at = 0; at < ids.size(); ++at) receive(parameters_[at], ids[at]);
    // The caller observes what its variables come to hold.
    scope.locals = program_.function.locals.size();
    add_statements(program_, budget);
    const bool may_diverge = std::ranges::none_of(program_.targets, &Target::is_uniform);
    if (may_diverge && !program_.flow.is_dead && random.percent(12)) {
      return_from_both_arms(program_, exit, scope);
    } else {
      leave_for(program_, exit, scope);
    }
    end_function(program_);
    return program_.function.id;
  }

  // One call's share of a value in the callee's frame.
  void take_share(const Value& all, uint32_t call, Value& share) const {
    const Points& active = program_.flow.active;
    share.trust = all.trust;
    for (size_t at = 0; at < active.size(); ++at) {
      const Point point = calls_ > 1 ? static_cast<Point>(at * calls_ + call) : active[at];
      std::copy_n(all.at(point), all.type->size(), share.at(active[at]));
    }
  }

  void emit_call(Id callee, uint32_t call, const Value* returned) {
    Words operands = {callee};
    for (const Parameter& parameter : parameters_) {
      operands.push_back(parameter.values.empty() ? parameter.variables[call]->base : parameter.values[call]->id);
      if (parameter.pointee != nullptr)
        take_share(parameter.pointee->held, call, parameter.variables[call]->contents->held);
    }
    if (returned == nullptr) {
      program_.emit(spv::OpFunctionCall, result_type(), operands);
      return;
    }
    Value* result = program_.blank(result_, program_.flow.frame);
    take_share(*returned, call, *result);
    program_.define(result, spv::OpFunctionCall, operands);
  }

  Program& program_;
  uint32_t calls_;
  // Null for void.
  const Type* result_ = nullptr;
  std::vector<Parameter> parameters_;
};

}  // namespace

bool add_call(Program& program) {
  if (program.flow.is_dead) return false;
  const auto room = static_cast<uint32_t>(program.policy.most_points / program.flow.active.size());
  CallMaker maker(program, std::clamp(room, 1U, program.random.pick({1U, 1U, 1U, 2U, 2U, 3U})));
  maker.draw_signature();
  maker.make(fmt::format("f{}", program.scopes), draw_budget(program) + 5, program.flow.depth + 1);
  return true;
}

void add_entry_point(Program& program) {
  begin_function(program, program.types.shared(spv::OpTypeVoid), {}, spv::FunctionControlMaskNone);
  describe_function(program, "main", true);
  program.flow.is_uniform = program.tables->has_collectives;
  program.targets.push_back({Target::Sort::Kill});
  const StageRow& stage = row_of(program.policy.stage);
  const Scope scope = open_scope(program);
  if (program.policy.has(Feature::BeforeLegalisation) || program.random.percent(15)) {
    // As front ends for HLSL and Slang wrap the user's entry point.
    CallMaker(program, 1).make("src.main", program.policy.instructions, 0);
  } else {
    if (program.sinks->are_outputs && stage.end == nullptr) push_target(program, Target::Sort::Return, false);
    add_statements(program, program.policy.instructions);
  }
  if (stage.write_built_ins != nullptr) stage.write_built_ins(program);
  read_back(program, program.globals);
  observe_scope(program, scope);
  mark_path(program);
  copy_sinks_to_outputs(program);
  stage.end != nullptr ? stage.end(program) : program.emit(spv::OpReturn, {});
  {
    const InPrologue prologue(program);
    for (const Words& operands : program.initial_stores) program.emit(spv::OpStore, operands);
  }
  end_function(program);
}

}  // namespace morph::invent
