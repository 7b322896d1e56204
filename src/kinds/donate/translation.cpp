#include "kinds/donate/translation.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "edit/drafts/livesafe.h"
#include "edit/drafts/typing_rules.h"
#include "kinds/donate/guards.h"
#include "kinds/value_parts/glsl_import.h"

namespace morph {
namespace {

bool has_fragment_stage(const Module& module) {
  return std::ranges::any_of(module.section(Section::EntryPoints),
                             [](Inst entry_point) { return entry_point[0] == spv::ExecutionModelFragment; });
}

// Of a control mask: inlining, flattening or unrolling, or its opposite. The rest promise what may no longer hold.
Word first_hint(Word mask) { return (mask & 1) != 0 ? 1 : mask & 2; }

// Memory operands and branch weights stay behind.
uint32_t words_kept(Inst inst) {
  if (inst.is(spv::OpLoad)) return 1;
  if (inst.is(spv::OpStore, spv::OpCopyMemory, spv::OpSelectionMerge)) return 2;
  return inst.is(spv::OpBranchConditional, spv::OpLoopMerge) ? 3 : inst.size();
}

class Translation {
 public:
  Translation(Proposer& p, DonatedDeclarations& declarations, bool livesafe, const CalleeSource& callees, Draft& draft)
      : p_(p), declarations_(declarations), callees_(callees), draft_(draft), livesafe_(livesafe) {}

  bool translate(Function function) {
    if (!start(function)) return false;
    for (const Block block : function.blocks()) {
      block_ = draft_.module.add_block(draft_.function, block_, id_for(block.label()));
      for (const Inst inst : block.insts()) {
        if (is_debug_info(inst)) continue;
        if (is_terminator(inst) || is_merge(inst)) {
          add_control_flow(inst);
        } else if (inst.type().is_pointer()) {
          ids_[inst.id()] = add_pointer(inst);
        } else {
          add_ordinary(inst);
        }
      }
    }
    return true;
  }

 private:
  bool start(Function function) {
    Id returned = declarations_.data_type(function.return_type());
    if (returned == 0) returned = p_.module.find(spv::OpTypeVoid, 0, {});
    if (returned == 0) returned = p_.need_int_type(32, false);
    std::vector<Inst> kept;
    Ids types;
    for (const Inst parameter : function.parameters()) {
      if (const Id type = parameter_type(parameter.type())) {
        kept.push_back(parameter);
        types.push_back(type);
      }
    }
    const Id function_type = p_.need_function_type(returned, types);
    if (function_type == 0) return false;
    draft_.start(returned, p_.fresh(), first_hint(function.inst()[0]), function_type);
    for (size_t i = 0; i < kept.size(); ++i) {
      draft_.add(Position::after_parameters(draft_.function), spv::OpFunctionParameter, types[i], id_for(kept[i]), {});
    }
    return true;
  }

  Id pointer_type(Word storage_class, Type donor_pointer) {
    return p_.need_pointer_type(storage_class, declarations_.data_type(donor_pointer.pointee()));
  }

  Id parameter_type(Type type) {
    return type.is_pointer() ? pointer_type(spv::StorageClassFunction, type) : declarations_.data_type(type);
  }

  Id id_for(Inst def) {
    Id& id = ids_[def.id()];
    if (id == 0) id = p_.fresh();
    return id;
  }

  // 0 if it has no counterpart.
  Id operand_for(Inst def) {
    if (def.is(spv::OpLabel)) return id_for(def);
    if (def.is(spv::OpExtInstImport)) {
      return def.module().instruction_set(def.id()) == InstructionSet::Glsl ? kinds::find_glsl_import(p_.module) : 0;
    }
    if (!def.type().is_pointer()) {
      if (def.is_global() || def.is(spv::OpUndef)) return declarations_.constant(def);
      return declarations_.data_type(def.type()) != 0 ? id_for(def) : 0;
    }
    if (!def.is_global() || ids_.contains(def.id())) return ids_[def.id()];
    const bool stays_global = def.is(spv::OpVariable) && !is_kernel(p_.module);
    const Id pointer = stays_global ? declarations_.variable(def) : add_local(def);
    draft_.import(pointer);
    return ids_[def.id()] = pointer;
  }

  std::optional<Words> operands_for(Inst inst) {
    Words operands;
    for (uint32_t word = 0; word < words_kept(inst); ++word) {
      if (inst.role(word) == Role::LiteralTail) continue;
      operands.push_back(inst.is_id(word) ? operand_for(inst.def(word)) : inst[word]);
      if (inst.is_id(word) && operands.back() == 0) return std::nullopt;
    }
    return operands;
  }

  Inst emit(spv::Op opcode, Id type, Id result, const Words& operands) {
    return draft_.add(Position::end_of(block_), opcode, type, result, operands);
  }

  // Takes the instruction back if the recipient cannot have it.
  bool try_emit(spv::Op opcode, Id type, Id result, const Words& operands) {
    const Inst inst = emit(opcode, type, result, operands);
    if (is_well_typed(draft_, inst) && (!livesafe_ || guard_operands(p_, draft_, inst))) return true;
    draft_.module.erase(inst);
    return false;
  }

  // A variable that stands in for the donor's pointer.
  Id add_local(Inst pointer) {
    const Id type = pointer_type(spv::StorageClassFunction, pointer.type());
    if (type == 0) return 0;
    const Id initialiser = pointer.is(spv::OpVariable) ? declarations_.initialiser(pointer)
                                                       : declarations_.zero(p_.module.type(type).pointee().id());
    const Position first = Position::start_of(draft_.function.entry());
    return draft_.add(first, spv::OpVariable, type, p_.fresh(), {spv::StorageClassFunction, initialiser}).id();
  }

  Id add_pointer(Inst inst) {
    const Id chain = inst.is(spv::OpAccessChain, spv::OpInBoundsAccessChain) ? add_chain(inst) : 0;
    if (chain != 0) return chain;
    const bool stays_near_base = inst.is(spv::OpCopyObject, spv::OpPtrAccessChain, spv::OpInBoundsPtrAccessChain);
    const Id base = stays_near_base && inst.def(0).type() == inst.type() ? operand_for(inst.def(0)) : 0;
    return base != 0 ? base : add_local(inst);
  }

  Id add_chain(Inst chain) {
    if (declarations_.data_type(chain.type().pointee()) == 0) return 0;
    Words operands = {operand_for(chain.def(0))};
    const Type base = draft_.module.type_of(operands[0]);
    Type composite = base.pointee();
    for (uint32_t word = 1; word < chain.size(); ++word) {
      if (!composite.is_composite()) return 0;
      // The array may have become shorter.
      const Inst index = chain.def(word);
      const bool is_known = index.is_global() || index.is(spv::OpUndef);
      const uint32_t part = index_value(index).value_or(0) % composite.part_count();
      operands.push_back(is_known ? p_.need_int(part, index.type().is_signed()) : operand_for(index));
      composite = composite.part(part);
    }
    const Id result = p_.fresh();
    const Id type = base ? pointer_type(base.storage_class(), chain.type()) : 0;
    return type != 0 && try_emit(chain.opcode(), type, result, operands) ? result : 0;
  }

  bool may_keep(Inst inst) const {
    if (inst.is(spv::OpKill, spv::OpDPdx, spv::OpDPdy, spv::OpFwidth))
      return !livesafe_ && has_fragment_stage(p_.module);
    return inst.is(spv::OpVectorShuffle) || may_run_anywhere(inst);
  }

  void add_ordinary(Inst inst) {
    const Id type = declarations_.data_type(inst.type());
    if (inst.is(spv::OpUndef) || (inst.is(spv::OpFunctionCall) && add_call(inst, type))) return;
    if (inst.type_id() != 0 && type == 0) return;
    const Id result = type == 0 ? 0 : id_for(inst);
    std::optional<Words> operands = may_keep(inst) && !inst.is(spv::OpFunctionCall) ? operands_for(inst) : std::nullopt;
    if (operands && inst.is(spv::OpVectorShuffle)) std::ranges::replace(*operands, kUndefinedLane, 0U);
    if (operands && inst.is(spv::OpPhi)) {
      // Its operands may come later, so it cannot be checked yet.
      emit(spv::OpPhi, type, result, *operands);
    } else if (!(operands && try_emit(inst.opcode(), type, result, *operands)) && type != 0) {
      emit(spv::OpCopyObject, type, result, {substitute_for(inst, type)});
    }
  }

  // An operand keeps more of the data flow than a zero does.
  Id substitute_for(Inst inst, Id type) {
    for (uint32_t word = 0; word < inst.size(); ++word) {
      const auto known = inst.is_id(word) ? ids_.find(inst[word]) : ids_.end();
      if (known != ids_.end() && draft_.module.def(known->second).type_id() == type) return known->second;
    }
    return declarations_.zero(type);
  }

  bool add_call(Inst call, Id type) {
    const Function callee = callees_(call.def(0).function());
    if (!callee || (livesafe_ && !p_.facts.is_livesafe(callee))) return false;
    Words operands = {callee.id()};
    for (uint32_t word = 1; word < call.size(); ++word) {
      const Inst argument = call.def(word);
      const Id expected = parameter_type(argument.type());
      if (expected == 0) continue;
      Id passed = operand_for(argument);
      const Inst def = draft_.module.def(passed);
      const bool is_own_variable = def.is(spv::OpVariable, spv::OpFunctionParameter) && def.type_id() == expected &&
                                   std::ranges::count(operands, passed) == 0;
      if (argument.type().is_pointer() && !is_own_variable) passed = add_local(argument);
      operands.push_back(passed);
    }
    return try_emit(spv::OpFunctionCall, callee.inst().type_id(), type != 0 ? id_for(call) : p_.fresh(), operands);
  }

  void add_return(Inst inst) {
    const Type returned = draft_.function.return_type();
    if (returned.is_void()) {
      emit(spv::OpReturn, 0, 0, {});
    } else {
      const bool has_value = declarations_.data_type(inst.def(0).type()) != 0;
      emit(spv::OpReturnValue, 0, 0, {has_value ? operand_for(inst.def(0)) : declarations_.zero(returned.id())});
    }
  }

  void add_control_flow(Inst inst) {
    if (is_return(inst)) return add_return(inst);
    std::optional<Words> operands = may_keep(inst) ? operands_for(inst) : std::nullopt;
    if (!operands) {
      emit(spv::OpUnreachable, 0, 0, {});
      return;
    }
    if (is_merge(inst)) operands->back() = first_hint(operands->back());
    if (inst.is(spv::OpSwitch) && p_.module.type(declarations_.data_type(inst.def(0).type())).width() != 32) {
      const Id narrow = p_.need_int_type(32, false);
      const Position position =
          is_merge(block_.terminator()) ? Position::before(block_.terminator()) : Position::end_of(block_);
      operands->front() = draft_.add(position, spv::OpUConvert, narrow, p_.fresh(), {operands->front()}).id();
    }
    emit(inst.opcode(), 0, 0, *operands);
  }

  Proposer& p_;
  DonatedDeclarations& declarations_;
  const CalleeSource& callees_;
  Draft& draft_;
  bool livesafe_;
  Block block_;
  // By the donor's id.
  std::unordered_map<Id, Id> ids_;
};

}  // namespace

bool translate_function(Proposer& p, DonatedDeclarations& declarations, Function function, bool livesafe,
                        const CalleeSource& callees, Draft& draft) {
  return Translation(p, declarations, livesafe, callees, draft).translate(function);
}

}  // namespace morph
