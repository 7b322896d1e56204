#include "hunt/targets/loop_cap.h"

#include "ir/builder.h"
#include "ir/found_or_declared.h"
#include "run/interpreter/interpreter.h"

namespace morph::hunt {

// Each loop header counts down and divides by what is left, so the interpreter stops where the count runs out.
bool stays_under_loop_cap(const Words& module, const run::Inputs& inputs, uint32_t cap) {
  Module counting(module);
  const Id number = found_or_declared(counting, spv::OpTypeInt, 0, {32, 0});
  const Id pointer = found_or_declared(counting, spv::OpTypePointer, 0, {spv::StorageClassPrivate, number});
  const Id one = found_or_declared(counting, spv::OpConstant, number, {1});
  const Id start = found_or_declared(counting, spv::OpConstant, number, {cap});
  const Id counter = counting.declare(spv::OpVariable, pointer, counting.bound(), {spv::StorageClassPrivate, start});
  for (const Function function : counting.functions()) {
    for (const Block block : function.blocks()) {
      if (!block.merge().is(spv::OpLoopMerge)) continue;
      Builder builder(counting, block.merge());
      const Id before = builder.load(counting.bound(), counter);
      const Id left = builder.value(spv::OpISub, number, counting.bound(), {before, one});
      builder.store(counter, left);
      builder.value(spv::OpUDiv, number, counting.bound(), {one, left});
    }
  }
  return run::interpret(counting, inputs).status == run::Status::Result;
}

}  // namespace morph::hunt
