#include "engine/render_red.h"

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "edit/declarations/variables.h"
#include "ir/annotations.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/found_or_declared.h"
#include "ir/opcodes.h"

namespace morph {
namespace {

// The vec4 output with the lowest location.
Inst colour_output(const Module& module, Inst entry_point) {
  Inst best;
  const auto location = [&](Inst inst) { return decoration(module, inst.id(), spv::DecorationLocation); };
  for (const Inst global : module.section(Section::Globals)) {
    const Type pointee = global.type().pointee();
    if (global.is(spv::OpVariable) && global[0] == spv::StorageClassOutput && is_listed(entry_point, global.id()) &&
        pointee.lanes() == 4 && pointee.part().is_float() && (!best || location(global) < location(best))) {
      best = global;
    }
  }
  return best;
}

Id load_uniform(Module& module, Builder& builder, Function function, const UniformFact& fact) {
  const Id index_type = found_or_declared(module, spv::OpTypeInt, 0, {32, 1});
  Words operands = {fact.variable};
  for (const Word index : fact.path)
    operands.push_back(found_or_declared(module, spv::OpConstant, index_type, {index}));
  const Id pointer_type = found_or_declared(module, spv::OpTypePointer, 0, {spv::StorageClassUniform, fact.type});
  const Id pointer = builder.value(spv::OpAccessChain, pointer_type, module.bound(), operands);
  list_in_interfaces(module, function, fact.variable);
  return builder.load(module.bound(), pointer);
}

Id false_condition(State& state, Builder& builder, Function function) {
  Module& module = state.module;
  const Id bool_type = found_or_declared(module, spv::OpTypeBool, 0, {});
  const auto is_zero = [](const UniformFact& fact) { return fact.value[0] << 1 == 0; };
  for (const UniformFact& a : state.facts.uniforms.all()) {
    for (const UniformFact& b : state.facts.uniforms.all()) {
      const Type type = module.type(a.type);
      // As floats, the two zeros are equal.
      if (a.type != b.type || type.width() != 32 || a.value == b.value || (is_zero(a) && is_zero(b))) continue;
      const Id left = load_uniform(module, builder, function, a);
      const Id right = load_uniform(module, builder, function, b);
      return builder.value(type.is_float() ? spv::OpFOrdEqual : spv::OpIEqual, bool_type, module.bound(),
                           {left, right});
    }
  }
  return found_or_declared(module, spv::OpConstantFalse, bool_type, {});
}

}  // namespace

Words force_render_red(const Original& original) {
  constexpr Id kMostNewIds = 1000;
  if (original.state.module.bound() + kMostNewIds > kMaxIdBound)
    fail("{}: its id bound leaves no room for new ids", original.name);
  State state = original.state;
  Module& module = state.module;
  const auto entry_points = module.section(Section::EntryPoints);
  const auto found =
      std::ranges::find_if(entry_points, [](Inst entry) { return entry[0] == spv::ExecutionModelFragment; });
  if (found == entry_points.end()) fail("{}: --force-render-red needs a fragment shader", original.name);
  const Inst output = colour_output(module, *found);
  if (!output) fail("{}: --force-render-red needs an output of four floats", original.name);

  const Type vector = output.type().pointee();
  const Type scalar = vector.part();
  const Id zero = found_or_declared(module, spv::OpConstant, scalar.id(), constant_words(scalar, 0));
  const Id one = found_or_declared(module, spv::OpConstant, scalar.id(), constant_words(scalar, bits_of_one(scalar)));
  const Id red = found_or_declared(module, spv::OpConstantComposite, vector.id(), {one, zero, zero, one});

  const Function function = (*found).def(1).function();
  const Block body = function.entry();
  const Block exit = module.add_block_after(function.last_block(), module.bound());
  Builder(module, exit).statement(spv::OpReturn);
  const Block guard = module.add_block(function, {}, module.bound());
  for (const Inst inst : body.insts()) {
    if (inst.is(spv::OpVariable) || is_debug_function_definition(inst)) module.move(inst, Position::end_of(guard));
  }
  Builder builder(module, guard);
  builder.store(output.id(), red);
  const Id condition = false_condition(state, builder, function);
  builder.selection_merge(exit.id());
  builder.branch_if(condition, body.id(), exit.id());
  return module.words();
}

}  // namespace morph
