#include "analysis/calls.h"

#include <algorithm>

#include "ir/annotations.h"
#include "ir/opcodes.h"

namespace morph {

std::vector<Inst> calls_to(Function function) {
  std::vector<Inst> calls;
  if (!function) return calls;
  for (const Use use : function.module().uses(function.id())) {
    if (use.inst().is(spv::OpFunctionCall) && use.word() == 0) calls.push_back(use.inst());
  }
  return calls;
}

std::vector<Function> with_callers(Function function) {
  if (!function) return {};
  std::vector<Function> found = {function};
  std::vector<bool> seen(function.module().function_rows());
  seen[function.index()] = true;
  for (size_t next = 0; next < found.size(); ++next) {
    for (const Use use : function.module().uses(found[next].id())) {
      const Function caller = use.inst().function();
      if (!use.inst().is(spv::OpFunctionCall) || seen[caller.index()]) continue;
      seen[caller.index()] = true;
      found.push_back(caller);
    }
  }
  return found;
}

bool reaches(Function from, Function to) { return std::ranges::count(with_callers(to), from) != 0; }

bool is_entry_point(Function function) {
  return function && std::ranges::any_of(function.module().section(Section::EntryPoints),
                                         [&](Inst entry) { return entry[1] == function.id(); });
}

std::vector<Inst> entry_points_reaching(Function function) {
  std::vector<Inst> entries;
  if (!function) return entries;
  const std::vector<Function> callers = with_callers(function);
  for (const Inst entry : function.module().section(Section::EntryPoints)) {
    if (std::ranges::count(callers, entry.def(1).function()) != 0) entries.push_back(entry);
  }
  return entries;
}

bool has_fixed_signature(Function function) {
  if (!function.entry() || decoration(function.module(), function.id(), spv::DecorationLinkageAttributes)) return true;
  return std::ranges::any_of(function.module().uses(function.id()), [](Use use) {
    return !use.inst().is(spv::OpFunctionCall) && !is_annotation(use) && !is_debug_info(use.inst());
  });
}

}  // namespace morph
