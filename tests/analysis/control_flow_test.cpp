#include <gtest/gtest.h>

#include <algorithm>

#include "analysis/analyses.h"
#include "analysis/edges.h"
#include "analysis/random_graph.h"

namespace morph::test {
namespace {

bool reaches_an_exit(const RandomGraph& graph, uint32_t from, uint32_t avoided = UINT32_MAX) {
  for (uint32_t node = 0; node < graph.size(); ++node) {
    if (graph.successors[node].empty() && graph.has_path(from, node, avoided)) return true;
  }
  return false;
}

TEST(ControlFlow, DominatorsMatchTheirDefinition) {
  for (uint64_t seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    const RandomGraph graph(seed);
    const Module module = graph.module();
    const Analyses analyses;
    const ControlFlow& flow = analyses.flow(*module.functions().begin());
    const std::vector<Block> order = flow.reverse_post_order();
    for (uint32_t b = 0; b < graph.size(); ++b) {
      const Block below = module.block(RandomGraph::label(b));
      ASSERT_EQ(flow.reachable(below), graph.has_path(0, b));
      for (uint32_t a = 0; a < graph.size(); ++a) {
        const Block above = module.block(RandomGraph::label(a));
        ASSERT_EQ(flow.dominates(above, below), graph.dominates(a, b));
        ASSERT_EQ(flow.dominates(above, flow.immediate_dominator(below)), a != b && graph.dominates(a, b));
        ASSERT_EQ(flow.post_dominates(above, below), reaches_an_exit(graph, b) && !reaches_an_exit(graph, b, a));
        ASSERT_EQ(std::ranges::count(predecessors(below), above), std::ranges::count(graph.successors[a], b));
        ASSERT_TRUE(!graph.dominates(a, b) || std::ranges::find(order, above) <= std::ranges::find(order, below));
      }
    }
  }
}

class Constructs : public testing::Test {
 protected:
  enum Label : uint8_t {
    kNone,
    kEntry = 10,
    kLoop,
    kSwitch,
    kCase,
    kThen,
    kEndIf,
    kEndSwitch,
    kContinue,
    kInner,
    kLatch,
    kEnd,
    kOrphan,
  };

  Block at(Label label) const { return module_.block(label); }
  const ControlFlow& flow() const { return analyses_.flow(at(kEntry)); }

  // A loop holds a switch, whose case holds a selection that never merges. Its continue construct holds a loop.
  Module module_{assemble(R"(
    OpCapability Shader OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %7 "main" OpExecutionMode %7 LocalSize 1 1 1
    %1 = OpTypeVoid %2 = OpTypeFunction %1 %3 = OpTypeInt 32 0 %4 = OpConstant %3 0
    %5 = OpTypeBool %6 = OpConstantTrue %5 %7 = OpFunction %1 None %2
    %10 = OpLabel OpBranch %11
    %11 = OpLabel OpLoopMerge %20 %17 None OpBranch %12
    %12 = OpLabel OpSelectionMerge %16 None OpSwitch %4 %16 1 %13
    %13 = OpLabel OpSelectionMerge %15 None OpBranchConditional %6 %14 %16
    %14 = OpLabel OpBranch %17
    %15 = OpLabel OpBranch %16
    %16 = OpLabel OpBranch %17
    %17 = OpLabel OpBranch %18
    %18 = OpLabel OpLoopMerge %19 %18 None OpBranchConditional %6 %18 %19
    %19 = OpLabel OpBranchConditional %6 %11 %20
    %20 = OpLabel OpReturn
    %21 = OpLabel OpBranch %20
    OpFunctionEnd)",
                          "the constructs")};
  Analyses analyses_;
};

TEST_F(Constructs, EachBlockKnowsWhatIsAroundIt) {
  struct Row {
    Label block, header, loop, switch_header;
    bool in_continue;
  };
  for (const Row& row : std::initializer_list<Row>{{kEntry, kNone, kNone, kNone, false},
                                                   {kLoop, kNone, kNone, kNone, false},
                                                   {kSwitch, kLoop, kLoop, kNone, false},
                                                   {kCase, kSwitch, kLoop, kSwitch, false},
                                                   {kThen, kCase, kLoop, kSwitch, false},
                                                   {kEndIf, kSwitch, kLoop, kSwitch, false},
                                                   {kEndSwitch, kLoop, kLoop, kNone, false},
                                                   {kContinue, kLoop, kLoop, kNone, true},
                                                   {kInner, kLoop, kLoop, kNone, true},
                                                   {kLatch, kLoop, kLoop, kNone, true},
                                                   {kEnd, kNone, kNone, kNone, false},
                                                   {kOrphan, kNone, kNone, kNone, false}}) {
    SCOPED_TRACE(Id{row.block});
    EXPECT_EQ(flow().enclosing_header(at(row.block)).id(), row.header);
    EXPECT_EQ(flow().enclosing_loop(at(row.block)).id(), row.loop);
    EXPECT_EQ(flow().enclosing_switch(at(row.block)).id(), row.switch_header);
    EXPECT_EQ(flow().in_continue_construct(at(row.block)), row.in_continue);
    EXPECT_EQ(flow().in_construct(at(kLoop), at(row.block)), row.block >= kLoop && row.block < kEnd);
  }
}

TEST_F(Constructs, AnUnreachedMergeBlockIsStructurallyReachable) {
  EXPECT_FALSE(flow().reachable(at(kEndIf)));
  EXPECT_TRUE(flow().structurally_dominates(at(kCase), at(kEndIf)));
  EXPECT_FALSE(flow().structurally_reachable(at(kOrphan)));
}

TEST_F(Constructs, HeadersAndBackEdgesAreFound) {
  EXPECT_EQ(header_merging_at(at(kEndSwitch)).id(), kSwitch);
  EXPECT_EQ(loop_continuing_at(at(kContinue)).id(), kLoop);
  EXPECT_EQ(flow().back_edge_block(at(kLoop)).id(), kLatch);
  EXPECT_EQ(flow().back_edge_block(at(kInner)).id(), kInner);
}

TEST_F(Constructs, AContinueConstructIsLeftOnlyByItsBackEdgeBlock) {
  EXPECT_TRUE(break_targets(flow(), at(kThen)) == (std::vector{at(kEndIf), at(kEnd)}));
  EXPECT_TRUE(break_targets(flow(), at(kContinue)).empty());
  EXPECT_TRUE(break_targets(flow(), at(kLatch)) == std::vector{at(kEnd)});
  EXPECT_EQ(continue_target_from(flow(), at(kThen)).id(), kContinue);
  EXPECT_FALSE(continue_target_from(flow(), at(kInner)));
}

TEST_F(Constructs, AnEditRebuildsTheGraph) {
  ASSERT_FALSE(flow().reachable(at(kEndIf)));
  module_.set_operand(at(kThen).terminator(), 0, kEndIf);
  EXPECT_TRUE(flow().dominates(at(kThen), at(kEndIf)));
}

}  // namespace
}  // namespace morph::test
