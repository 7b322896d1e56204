#include "reduce/scene.h"

#include "ir/annotations.h"

namespace morph::reduce {

Scene::Scene(const Words& words, const run::Inputs& case_inputs, Running how_it_runs)
    : module(words), inputs(case_inputs), running(how_it_runs) {
  // A module that has just been read has its rows in order.
  for (const Inst inst : instructions_of(module)) (inst.function() ? code : declarations).push_back(inst);
}

bool is_mere_mention(Use use) {
  const Inst user = use.inst();
  if (user.is(spv::OpEntryPoint)) return use.word() > 1;
  if (user.is(spv::OpExecutionMode, spv::OpExecutionModeId, spv::OpTypeForwardPointer)) return use.word() == 0;
  return is_annotation(use);
}

std::vector<Use> real_uses(Inst def) {
  if (def.id() == 0) return {};
  std::vector<Use> uses = def.module().uses(def.id()).to_vector();
  std::erase_if(uses, is_mere_mention);
  return uses;
}

std::vector<Inst> instructions_of(const Module& module) {
  std::vector<Inst> present;
  for (uint32_t row = 1; row < module.inst_rows(); ++row) {
    const Inst inst(&module, InstHandle{row});
    if (!inst.is_erased()) present.push_back(inst);
  }
  return present;
}

}  // namespace morph::reduce
