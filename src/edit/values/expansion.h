#pragma once

#include <vector>

#include "ir/builder.h"
#include "log/schema.h"

namespace morph {

// Instructions that spell out what one instruction does, planned before anything is edited. They take a step's fresh
// ids in order. With too few ids the plan still tells how many it needs.
class Expansion {
 public:
  struct Planned {
    spv::Op opcode;
    Id type;
    Id result;
    Words operands;
  };

  Expansion() = default;
  explicit Expansion(const RepeatedWords& fresh_ids) : ids_(to_words(fresh_ids)) {}

  Id add(spv::Op opcode, Type type, Words operands) {
    const Id result = planned_.size() < ids_.size() ? ids_[planned_.size()] : 0;
    planned_.push_back({opcode, type.id(), result, std::move(operands)});
    return result;
  }
  Id extract(Type part, Id composite, uint32_t index) { return add(spv::OpCompositeExtract, part, {composite, index}); }
  // Combines two or more terms, from the first to the last.
  Id fold(spv::Op opcode, Type type, const Ids& terms) {
    Id total = add(opcode, type, {terms[0], terms[1]});
    for (size_t i = 2; i < terms.size(); ++i) total = add(opcode, type, {terms[i], total});
    return total;
  }

  const std::vector<Planned>& planned() const { return planned_; }
  size_t size() const { return planned_.size(); }
  bool uses_every_id() const { return planned_.size() == ids_.size(); }

  // Emits as many as there are ids, and gives the last result.
  Id emit_at(Module& module, Position position) const {
    Builder builder(module, position);
    for (size_t i = 0; i < ids_.size(); ++i)
      builder.value(planned_[i].opcode, planned_[i].type, ids_[i], planned_[i].operands);
    return ids_.back();
  }
  Id emit_before(Module& module, Inst site) const { return emit_at(module, Position::before(site)); }

 private:
  Ids ids_;
  std::vector<Planned> planned_;
};

}  // namespace morph
