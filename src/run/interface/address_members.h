#pragma once

#include <map>
#include <utility>

#include "ir/module.h"

// Which members of a module's blocks hold device addresses, also where they are declared as integers.
namespace morph::run {

// A struct type and one of its members.
using Member = std::pair<Id, uint32_t>;

class AddressMembers {
 public:
  explicit AddressMembers(const Module& module);

  // The type of pointer that the number at this path is used as. Nothing if it is no address, or is its upper half.
  Type pointer_at(Type block, std::span<const Word> path) const;
  // Whether the module promises that some of its pointers do not alias.
  bool has_restrictions() const { return has_restrictions_; }

 private:
  std::map<Member, Type> pointers_;
  bool has_restrictions_ = false;
};

}  // namespace morph::run
