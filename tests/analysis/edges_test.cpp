#include "analysis/edges.h"

#include <gtest/gtest.h>

#include "analysis/analyses.h"
#include "analysis/random_graph.h"
#include "ir/builder.h"

namespace morph::test {
namespace {

// Gives each block a value, and makes some of them copies of a dominator's.
Module with_values(const RandomGraph& graph, Random& random) {
  Module module = graph.module();
  for (uint32_t node = 0; node < graph.size(); ++node) {
    const uint32_t source = random.below(graph.size());
    const Id operand = source != node && graph.dominates(source, node) ? 200 + source : 4;
    Builder(module, module.block(RandomGraph::label(node)).terminator())
        .value(spv::OpCopyObject, 3, 200 + node, {operand});
  }
  return module;
}

bool has_undominated_use(const RandomGraph& graph, const Module& module) {
  for (uint32_t node = 0; node < graph.size(); ++node) {
    const Id operand = module.def(200 + node)[0];
    if (operand >= 200 && !graph.dominates(operand - 200, node)) return true;
  }
  return false;
}

TEST(Edges, ANewEdgeBypassesADefinitionExactlyWhenASearchSaysSo) {
  Random random(1);
  int bypasses = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const RandomGraph graph(seed);
    const Module module = with_values(graph, random);
    const Analyses analyses;
    for (uint32_t pair = 0; pair < graph.size() * graph.size(); ++pair) {
      const uint32_t from = pair / graph.size();
      const uint32_t to = pair % graph.size();
      if (to == 0 || !graph.has_path(0, to)) continue;
      RandomGraph after = graph;
      after.successors[from].push_back(to);
      const Block source = module.block(RandomGraph::label(from));
      const bool said = edge_bypasses_definition(analyses.flow(source), source, module.block(RandomGraph::label(to)));
      ASSERT_EQ(said, has_undominated_use(after, module)) << "seed " << seed << ": " << from << " to " << to;
      bypasses += said ? 1 : 0;
    }
  }
  EXPECT_GT(bypasses, 20);
}

bool has_block_ahead_of_dominator(const RandomGraph& graph) {
  for (uint32_t later = 0; later < graph.size(); ++later) {
    for (uint32_t earlier = 0; earlier < later; ++earlier) {
      if (graph.dominates(later, earlier)) return true;
    }
  }
  return false;
}

TEST(Edges, ALostEdgeSpoilsTheLayoutExactlyWhenASearchSaysSo) {
  int spoilt = 0;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    const RandomGraph graph(seed);
    if (has_block_ahead_of_dominator(graph)) continue;
    const Module module = graph.module();
    const Analyses analyses;
    for (uint32_t from = 0; from < graph.size(); ++from) {
      if (graph.successors[from].size() != 1) continue;
      RandomGraph after = graph;
      after.successors[from].clear();
      const Block source = module.block(RandomGraph::label(from));
      const bool said = effect_of_losing_edge(analyses.flow(source), source) == EdgeLoss::BlockPrecedesDominator;
      ASSERT_EQ(said, has_block_ahead_of_dominator(after)) << "seed " << seed << ": " << from;
      spoilt += said ? 1 : 0;
    }
  }
  EXPECT_GT(spoilt, 5);
}

}  // namespace
}  // namespace morph::test
