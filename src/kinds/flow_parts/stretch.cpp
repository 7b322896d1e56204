#include "kinds/flow_parts/stretch.h"

namespace morph {
namespace {

constexpr uint32_t kMostHops = 4;
constexpr uint32_t kLongestRun = 40;
constexpr size_t kMostStretchBlocks = 40;

Inst first_site(Block block) {
  Inst site = block.first_non_phi();
  while (site && !can_insert_before(site)) site = site.next();
  return site;
}

// Pointers and sampled images cannot cross the border of a region, and after a store they are seldom still in use.
bool starts_statement(Inst site) { return site.previous().is(spv::OpStore) || !can_insert_before(site.previous()); }

// The next block at the same depth, or nothing at the end of the construct.
Block hop_from(Block block) {
  if (block.merge()) return block.merge_block();
  if (!block.terminator().is(spv::OpBranch)) return {};
  const Block next = block.terminator().def(0).block();
  if (is_merge_or_continue_target(next) || !block.precedes(next)) return {};
  if (next.is_loop_header()) return next.merge_block();
  return only_predecessor(next) ? next : Block();
}

}  // namespace

std::optional<Stretch> any_stretch(Proposer& p) {
  Inst first = p.any_inst([&](Inst inst) {
    return can_insert_before(inst) && !inst.block().is_loop_header() && p.state.analyses.reachable(inst.block());
  });
  if (!first) return std::nullopt;
  const bool whole_statements = p.random.percent(75);
  for (uint32_t i = 0; i < kLongestRun && whole_statements && !starts_statement(first); ++i) first = first.previous();

  Block last = first.block();
  for (uint32_t hops = p.random.below(kMostHops + 1); hops > 0; --hops) {
    const Block next = hop_from(last);
    if (!next || next.is_loop_header()) break;
    last = next;
  }
  Inst stop = last == first.block() ? first : first_site(last);
  const uint32_t run = p.random.between(1, kLongestRun / 2);
  for (uint32_t i = 0; i < kLongestRun && stop != last.exit(); ++i) {
    if (i >= run && (!whole_statements || starts_statement(stop))) break;
    stop = stop.next();
  }

  std::optional<Region> around = Region::between(first.block(), last);
  if (first == stop || !around || around->blocks().size() > kMostStretchBlocks || !around->has_single_entry()) {
    return std::nullopt;
  }
  return Stretch{first, stop, std::move(*around)};
}

std::optional<Region> isolate(Proposer& p, const Stretch& stretch) {
  Block entry = stretch.first.block();
  if (stretch.first != entry.first() || is_merge_or_continue_target(entry) || !only_predecessor(entry)) {
    entry = split_at(p, stretch.first);
  }
  Block exit = stretch.stop.block();
  if (entry && is_merge_or_continue_target(exit)) exit = split_at(p, first_site(exit));
  if (!entry || !exit || (stretch.stop != exit.terminator() && !split_at(p, stretch.stop))) return std::nullopt;
  return Region::between(entry, exit);
}

Block split_at(Proposer& p, Inst first) {
  pb::TransformationSplitBlock step;
  *step.mutable_instruction_to_split_before() = describe(first);
  step.set_fresh_id(p.fresh());
  return p.submit(step) ? first.block() : Block();
}

void map_to_fresh_ids(Proposer& p, const Ids& keys, RepeatedPairs* pairs) {
  for (const Id key : keys) add_pair(pairs, key, p.fresh());
}

}  // namespace morph
