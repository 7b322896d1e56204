#pragma once

#include <unordered_map>

#include "kinds/proposer.h"

namespace morph {

// The recipient's stand-ins for one donor's types, constants and variables, each declared when first asked for.
// Every method gives 0 where there is none.
class DonatedDeclarations {
 public:
  explicit DonatedDeclarations(Proposer& p) : p_(p) {}

  // Plain data without a layout. A width that the recipient lacks becomes 32 bits, an array becomes short, and a
  // member that is no data becomes an integer. Pointers, images and void have no stand-in.
  Id data_type(Type donor_type);
  // For a constant of any sort, or an undefined value.
  Id constant(Inst donor_constant);
  // An initialised private variable, whose content is irrelevant.
  Id variable(Inst donor_variable);
  // For a variable whose pointee has a stand-in.
  Id initialiser(Inst donor_variable);
  // Of one of the recipient's types.
  Id zero(Id type);

  Analyses donor_analyses;

 private:
  Id new_type(Type type);
  Id new_struct(Type type);
  Id new_array(Type type);
  Id new_constant(Inst constant, Type type);
  uint32_t scalars_in(Id type) const { return p_.state.analyses.traits(p_.module.type(type)).scalars; }

  Proposer& p_;
  std::unordered_map<Id, Id> stand_ins_;
};

}  // namespace morph
