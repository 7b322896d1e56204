#include <optional>

#include "analysis/operands.h"
#include "edit/declarations/signature.h"
#include "edit/declarations/variables.h"
#include "edit/flow/phis.h"
#include "edit/flow/regions.h"
#include "edit/values/renaming.h"
#include "kinds/flow_parts/stretch.h"

namespace morph::kinds::outline_function {
namespace {

using Step = pb::TransformationOutlineFunction;

struct Plan {
  Region region;
  std::vector<Inst> inputs;
  std::vector<Inst> outputs;
  bool livesafe = false;
};

Ids fresh_ids(const Step& step) {
  Ids ids = {step.new_function_struct_return_type_id(), step.new_function_type_id(), step.new_function_id(),
             step.new_function_region_entry_block(),    step.new_caller_result_id(), step.new_callee_result_id()};
  for (const Id id : mapped_ids(step.input_id_to_fresh_id())) ids.push_back(id);
  for (const Id id : mapped_ids(step.output_id_to_fresh_id())) ids.push_back(id);
  return ids;
}

Refusal check_inputs(const State& state, const std::vector<Inst>& inputs) {
  REQUIRE(inputs.size() <= kMaxFunctionParameters, "too_many_parameters");
  for (const Inst input : inputs) {
    REQUIRE(may_gain_uses(input), "value_cannot_enter_region");
    REQUIRE_OK(check_is_no_untyped_pointer(state, input));
    REQUIRE(!state.analyses.traits(input.type()).storage_only, "width_is_for_storage_only");
    REQUIRE(!input.type().is_pointer() || input.is(spv::OpVariable, spv::OpFunctionParameter),
            "pointer_argument_not_a_variable");
  }
  return {};
}

Refusal check_outputs(const State& state, const Region& region, const std::vector<Inst>& outputs) {
  // A universal limit in the specification.
  constexpr size_t kMostMembers = 16383;
  REQUIRE(outputs.size() <= kMostMembers, "too_many_members");
  REQUIRE(!outputs.empty() || state.module.find(spv::OpTypeVoid, 0, {}) != 0, "type_missing");
  for (const Inst output : outputs) {
    REQUIRE(may_gain_uses(output) && state.analyses.traits(output.type()).is_data(), "value_cannot_leave_region");
    REQUIRE_OK(check_part_type(state, output.type()));
    // An unreachable block may use a result that is not computed on every path.
    REQUIRE(state.analyses.flow(region.exit()).dominates(output.block(), region.exit()), "id_not_available");
  }
  return {};
}

// The new function goes last, after any non-semantic instruction between functions that names what it takes along.
bool takes_along_what_is_named_earlier(const Region& region) {
  const auto is_between_functions = [](Use use) { return use.inst().is(spv::OpExtInst) && use.inst().is_global(); };
  return std::ranges::any_of(region.insts(), [&](Inst inst) {
    return inst.id() != 0 && std::ranges::any_of(inst.module().uses(inst.id()), is_between_functions) &&
           region.uses_outside(inst).empty();
  });
}

Checked<Plan> check(const State& state, const Step& step) {
  Checked<Region> found = find_closed_region(state, step.entry_block(), step.exit_block());
  REQUIRE_OK(found.refusal);
  Plan plan{.region = std::move(found.plan), .inputs = {}, .outputs = {}};
  const Region& region = plan.region;
  REQUIRE(!region.exit().is_loop_header(), "block_is_loop_header");
  REQUIRE(!is_merge_or_continue_target(region.exit()), "block_is_merge_or_continue_target");
  REQUIRE(region.entry().phis().empty(), "region_starts_with_phi");
  REQUIRE(!takes_along_what_is_named_earlier(region), "use_would_precede_definition");
  plan.inputs = region.inputs();
  plan.outputs = region.outputs();
  REQUIRE_OK(check_inputs(state, plan.inputs));
  REQUIRE_OK(check_outputs(state, region, plan.outputs));
  Ids fresh;
  REQUIRE(IdMap(step.input_id_to_fresh_id()).collect(state, ids_of(plan.inputs), fresh) &&
              IdMap(step.output_id_to_fresh_id()).collect(state, ids_of(plan.outputs), fresh),
          "fresh_id_missing");
  // What makes a function livesafe, such as the clamp of an index, may stay behind in the caller. Only spirv-fuzz's
  // logs take the part to be livesafe too.
  plan.livesafe =
      state.facts.is_livesafe(region.entry().function()) && state.tolerates("outlined_part_not_livesafe", 0);
  return plan;
}

Ids types_of(const std::vector<Inst>& values) {
  Ids types;
  for (const Inst value : values) types.push_back(value.type_id());
  return types;
}

Function declare_callee(Module& module, const Step& step, const Plan& plan) {
  const Id returned =
      plan.outputs.empty()
          ? module.find(spv::OpTypeVoid, 0, {})
          : module.declare(spv::OpTypeStruct, 0, step.new_function_struct_return_type_id(), types_of(plan.outputs));
  Ids signature = types_of(plan.inputs);
  signature.insert(signature.begin(), returned);
  Id type = module.find(spv::OpTypeFunction, 0, signature);
  if (type == 0) type = module.declare(spv::OpTypeFunction, 0, step.new_function_type_id(), signature);
  return module.add_function(returned, step.new_function_id(), spv::FunctionControlMaskNone, type);
}

// Gives the region names of its own for what crosses its border, and the callee its parameters.
void rename_border(State& state, const Step& step, const Plan& plan, Function callee) {
  Module& module = state.module;
  Renaming renaming;
  renaming.add(step.entry_block(), step.new_function_region_entry_block());
  IdMap parameters(step.input_id_to_fresh_id());
  for (const Inst input : plan.inputs) {
    const Id parameter = parameters.take(state, input.id());
    module.add(Position::after_parameters(callee), spv::OpFunctionParameter, input.type_id(), parameter, {});
    copy_value_decorations(module, input.id(), parameter);
    if (state.facts.irrelevant_pointees.contains(input.id())) state.facts.irrelevant_pointees.insert(parameter);
    renaming.add(input.id(), parameter);
  }
  IdMap results(step.output_id_to_fresh_id());
  for (const Inst output : plan.outputs) {
    const Id result = results.take(state, output.id());
    renaming.add(output.id(), result);
    move_to_new_result(module, output, result);
  }
  for (const Inst inst : plan.region.insts()) renaming.rename_operands(module, inst);
}

// Leaves the entry block with nothing but the exit's way out. Gives the callee's last block to run, unterminated.
Block move_body(Module& module, const Step& step, const Region& region, Function callee) {
  const Block entry = region.entry();
  const Block start = module.add_block(callee, {}, step.new_function_region_entry_block());
  for (const Inst inst : entry.insts()) module.move(inst, Position::end_of(start));
  for (const Block block : region.blocks()) {
    if (block != entry) module.move_block(block, callee, callee.last_block());
  }
  const Block end = region.exit() == entry ? start : region.exit();
  if (end.merge()) module.move(end.merge(), Position::end_of(entry));
  module.move(end.terminator(), Position::end_of(entry));
  rename_in_successors(module, entry, step.exit_block());
  return end;
}

void apply(State& state, const Step& step, const Plan& plan) {
  Module& module = state.module;
  const Block entry = plan.region.entry();
  const Ids output_ids = ids_of(plan.outputs);
  const Function callee = declare_callee(module, step, plan);
  const Id returned = callee.return_type().id();
  rename_border(state, step, plan, callee);

  Builder in_callee(module, move_body(module, step, plan.region, callee));
  if (plan.outputs.empty()) {
    in_callee.statement(spv::OpReturn);
  } else {
    in_callee.value(spv::OpCompositeConstruct, returned, step.new_callee_result_id(), ids_of(plan.outputs));
    in_callee.statement(spv::OpReturnValue, {step.new_callee_result_id()});
  }

  Builder in_caller(module, entry.first());
  Words call = ids_of(plan.inputs);
  call.insert(call.begin(), callee.id());
  in_caller.value(spv::OpFunctionCall, returned, step.new_caller_result_id(), call);
  for (uint32_t i = 0; i < output_ids.size(); ++i) {
    in_caller.value(spv::OpCompositeExtract, plan.outputs[i].type_id(), output_ids[i],
                    {step.new_caller_result_id(), i});
  }

  if (state.facts.is_dead(entry)) state.facts.dead_blocks.insert(callee.entry().id());
  if (plan.livesafe) state.facts.livesafe_functions.insert(callee.id());
}

void propose(Proposer& p) {
  const std::optional<Stretch> stretch = any_stretch(p);
  if (!stretch || !p.has_room(16) || !p.has_room_for_blocks(stretch->first.function(), 3)) return;
  const std::optional<Region> region = isolate(p, *stretch);
  if (!region) return;
  Step step;
  step.set_entry_block(region->entry().id());
  step.set_exit_block(region->exit().id());
  step.set_new_function_struct_return_type_id(p.fresh());
  step.set_new_function_type_id(p.fresh());
  step.set_new_function_id(p.fresh());
  step.set_new_function_region_entry_block(p.fresh());
  step.set_new_caller_result_id(p.fresh());
  step.set_new_callee_result_id(p.fresh());
  map_to_fresh_ids(p, ids_of(region->inputs()), step.mutable_input_id_to_fresh_id());
  map_to_fresh_ids(p, ids_of(region->outputs()), step.mutable_output_id_to_fresh_id());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Moves a region into a new function, and calls it.",
    .why_safe = "What the region reads is passed in, and what is used after it is returned.",
    .sentence = "Moves the blocks from {%entry_block} to {%exit_block} into the new function {%new_function_id}.",
    .propose = propose,
    .weight = 12,
    .follow_ups = "add_parameter permute_function_parameters replace_params_with_struct replace_parameter_with_global "
                  "set_function_control function_call merge_function_returns",
});

}  // namespace morph::kinds::outline_function
