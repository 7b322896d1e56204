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

// The decorations that describe a value, and not those that describe how it is computed.
void copy_value_decorations(Module& module, Id from, Id to);
// Those and NoContraction, for an instruction that takes over the value's uses.
void decorate_as_stand_in(Module& module, Id value, Id stand_in);

// Gives the instruction a new result, with the same decorations. The caller then defines the old id as a stand-in.
void move_to_new_result(Module& module, Inst inst, Id result);

}  // namespace morph
