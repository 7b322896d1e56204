#pragma once

#include "reduce/draft.h"

namespace morph::reduce {

// One thing that a reduction could take away.
struct Cut {
  // Nothing if it is about the whole case.
  Inst subject;
  // Which part of the subject, or what replaces it.
  uint64_t choice = 0;
};

using Cuts = std::vector<Cut>;

// The search applies any subset of a list, last first, and prefers to spare the early ones. So of two cuts that exclude
// each other, the better comes later.
struct Reduction {
  Cuts (*list)(const Scene& scene);
  // The subject is the draft's. Other cuts may have changed its operands, but not its opcode.
  void (*apply)(Draft& draft, Inst subject, uint64_t choice);
};

template <typename Predicate>
Cuts cuts_where(const std::vector<Inst>& instructions, Predicate is_subject) {
  Cuts cuts;
  for (const Inst inst : instructions) {
    if (is_subject(inst)) cuts.push_back({inst});
  }
  return cuts;
}

#define REDUCTION(name) extern const Reduction name;
#include "reduce/cuts/reductions.def"
#undef REDUCTION

}  // namespace morph::reduce
