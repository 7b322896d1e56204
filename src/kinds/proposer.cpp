#include "kinds/proposer.h"

#include "kinds/registry.h"

namespace morph {

Proposer::Proposer(State& edited, Random& source, Log& log, const ProposerOptions& chosen, uint32_t max_steps,
                   uint32_t max_size)
    : Sampler(edited, source),
      options(chosen),
      edited_(edited),
      log_(log),
      max_steps_(max_steps),
      max_size_(max_size),
      next_id_(edited.module.bound()),
      original_blocks_(edited.module.function_rows()) {
  for (const Function function : module.functions()) original_blocks_[function.index()] = function.block_count();
}

bool Proposer::submit_step(pb::Transformation step) {
  if (!has_steps_left() || apply_step(edited_, step)) return false;
  *log_.add_transformation() = std::move(step);
  note_changes();
  return true;
}

Ids Proposer::fresh(size_t count) {
  Ids ids(count);
  for (Id& id : ids) id = fresh();
  return ids;
}

bool Proposer::has_room_for_blocks(Function function, size_t blocks) const {
  constexpr size_t kMostAddedBlocks = 250;
  const size_t original = function.index() < original_blocks_.size() ? original_blocks_[function.index()] : 0;
  return function.block_count() + blocks <= original + kMostAddedBlocks;
}

bool Proposer::may_be_inexact(Inst value) const {
  return (options.inexact_floats || facts.is_irrelevant(value)) && !preserves_float_details(module);
}

void Proposer::run(void (*propose)(Proposer&)) {
  const Id first_id = next_id_;
  const int steps = log_.transformation_size();
  propose(*this);
  if (log_.transformation_size() == steps) next_id_ = first_id;
}

}  // namespace morph
