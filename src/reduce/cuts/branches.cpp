// Cuts that take edges away.

#include <algorithm>

#include "ir/opcodes.h"
#include "reduce/cuts/cuts.h"
#include "run/interpreter/interpreter.h"

namespace morph::reduce {
namespace {

bool is_choice(Inst inst) { return inst.is(spv::OpBranchConditional, spv::OpSwitch); }

Ids distinct_targets(Inst branch) {
  Ids targets;
  for_each_target_word(branch, [&](uint32_t word) {
    if (std::ranges::count(targets, branch[word]) == 0) targets.push_back(branch[word]);
  });
  return targets;
}

Cuts list_constructs(const Scene& scene) { return cuts_where(scene.code, is_merge); }

void drop_construct(Draft& draft, Inst merge, uint64_t /*choice*/) {
  const Block header = merge.block();
  const Id after = merge[0];
  draft.module.erase(merge);
  draft.branch(header, after);
}

Cuts list_branches(const Scene& scene) {
  Cuts cuts;
  for (const Inst inst : scene.code) {
    if (!is_choice(inst)) continue;
    for (const Id target : distinct_targets(inst)) cuts.push_back({inst, target});
  }
  return cuts;
}

Cuts list_branches_as_run(const Scene& scene) {
  if (!scene.runs()) return {};
  const Ids unentered = run::survey(scene.module, scene.inputs).unentered_blocks;
  Cuts cuts;
  for (const Inst inst : scene.code) {
    Ids targets = is_choice(inst) ? distinct_targets(inst) : Ids();
    const size_t untaken =
        std::erase_if(targets, [&](Id label) { return std::ranges::binary_search(unentered, label); });
    if (untaken != 0 && targets.size() == 1) cuts.push_back({inst, targets[0]});
  }
  return cuts;
}

void fold_branch(Draft& draft, Inst branch, uint64_t target) { draft.branch(branch.block(), static_cast<Id>(target)); }

Cuts list_switch_cases(const Scene& scene) {
  Cuts cuts;
  for (const Inst inst : scene.code) {
    if (!inst.is(spv::OpSwitch)) continue;
    for_each_target_word(inst, [&](uint32_t word) {
      if (word > 1) cuts.push_back({inst, word});
    });
  }
  return cuts;
}

void drop_switch_case(Draft& draft, Inst inst, uint64_t label_word) {
  Words operands = inst.operands();
  const auto label = operands.begin() + static_cast<std::ptrdiff_t>(label_word);
  operands.erase(label - (inst.def(0).type().width() > 32 ? 2 : 1), label + 1);
  draft.module.rewrite(inst, spv::OpSwitch, operands);
}

Cuts list_loops(const Scene& scene) {
  return cuts_where(scene.code, [](Inst inst) { return inst.is(spv::OpLoopMerge); });
}

// Where a block of the loop goes once that is straight code. 0 if it goes where it did.
Id target_without_loop(const ControlFlow& flow, Block header, Block block) {
  const Inst branch = block.terminator();
  const Id merge = header.merge_block().id();
  const auto leaves_trip = [&](Id label) { return label == merge || label == header.continue_target().id(); };
  if (block == flow.back_edge_block(header)) return merge;
  if (block != header && block.merge()) return 0;
  if (branch.is(spv::OpBranchConditional)) {
    if (branch[1] == merge || branch[2] == merge) return branch[1] == merge ? branch[2] : branch[1];
    return leaves_trip(branch[1]) ? branch[2] : leaves_trip(branch[2]) ? branch[1] : 0;
  }
  const bool is_nested = block != header && flow.enclosing_header(block) != header;
  return branch.is(spv::OpBranch) && is_nested && leaves_trip(branch[0]) ? flow.enclosing_header(block).merge()[0] : 0;
}

void run_loop_once(Draft& draft, Inst merge, uint64_t /*choice*/) {
  const Block header = merge.block();
  const ControlFlow& flow = draft.analyses.flow(header);
  std::vector<std::pair<Block, Id>> branches;
  for (const Block block : flow.structural_order()) {
    if (block != header && flow.enclosing_loop(block) != header) continue;
    if (const Id target = target_without_loop(flow, header, block)) branches.emplace_back(block, target);
  }
  draft.module.erase(merge);
  for (const auto& [block, target] : branches) draft.branch(block, target);
}

}  // namespace

const Reduction kDropConstructs = {list_constructs, drop_construct};
const Reduction kFoldBranches = {list_branches, fold_branch};
const Reduction kFoldBranchesAsRun = {list_branches_as_run, fold_branch};
const Reduction kDropSwitchCases = {list_switch_cases, drop_switch_case};
const Reduction kRunLoopsOnce = {list_loops, run_loop_once};

}  // namespace morph::reduce
