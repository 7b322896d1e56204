#pragma once

#include <unordered_map>

#include "ir/module.h"

// Copying and moving code under new ids.
namespace morph {

class Renaming {
 public:
  void add(Id from, Id to) { ids_[from] = to; }
  // An id without an entry stays as it is.
  Id operator()(Id id) const;

  // For an instruction that we understand. The copy has its decorations.
  Inst copy(Module& module, Inst inst, Position position) const;
  void rename_operands(Module& module, Inst inst) const;

 private:
  std::unordered_map<Id, Id> ids_;
};

Ids ids_of(const std::vector<Inst>& insts);

// For a phi or a parameter that stands for a value: copies the decorations that describe the value, and not those that
// describe how it is computed.
void copy_value_decorations(Module& module, Id from, Id to);

// Gives the instruction a new result, with the same decorations. The caller then defines the old id as a stand-in.
void move_to_new_result(Module& module, Inst inst, Id result);

}  // namespace morph
