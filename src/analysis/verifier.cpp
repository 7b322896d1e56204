#include "analysis/verifier.h"

#include <fmt/format.h>

#include "ir/verifier.h"

namespace morph {
namespace {

bool agree_on_block(const ControlFlow& a, const ControlFlow& b, Block block) {
  std::vector<Block> related = block.successors();
  related.insert(related.end(), {block.merge_block(), block.next()});
  for (const Block other : related) {
    if (a.post_dominates(other, block) != b.post_dominates(other, block) ||
        a.structurally_dominates(block, other) != b.structurally_dominates(block, other)) {
      return false;
    }
  }
  return a.immediate_dominator(block) == b.immediate_dominator(block) &&
         a.enclosing_header(block) == b.enclosing_header(block) && a.enclosing_loop(block) == b.enclosing_loop(block) &&
         a.enclosing_switch(block) == b.enclosing_switch(block) &&
         a.in_continue_construct(block) == b.in_continue_construct(block) &&
         a.in_innermost_continue_construct(block) == b.in_innermost_continue_construct(block);
}

// Null if there is none.
const char* stale_analysis(const Analyses& cached, const Analyses& fresh, Function function) {
  const ControlFlow& a = cached.flow(function);
  const ControlFlow& b = fresh.flow(function);
  if (a.reverse_post_order() != b.reverse_post_order() || a.structural_order() != b.structural_order())
    return "order of blocks";
  for (const Block block : function.blocks()) {
    if (!agree_on_block(a, b, block)) return "control flow";
  }
  if (cached.with_callees(function) != fresh.with_callees(function)) return "list of callees";
  return cached.effects(function) != fresh.effects(function) ? "set of effects" : nullptr;
}

}  // namespace

std::optional<std::string> verification_error(const Module& module, const Analyses& cached) {
  if (auto error = verification_error(module)) return error;
  const Analyses fresh;
  for (const Function function : module.functions()) {
    if (const char* analysis = stale_analysis(cached, fresh, function)) {
      return fmt::format("the cached {} of function %{} is stale", analysis, function.id());
    }
  }
  for (const Inst inst : module.section(Section::Globals)) {
    if (cached.traits(Type(inst)) != fresh.traits(Type(inst)))
      return fmt::format("the cached traits of %{} are stale", inst.id());
  }
  return std::nullopt;
}

}  // namespace morph
