#include "run/interface/address_members.h"

#include <set>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/opcodes.h"

// An integer that becomes a pointer is followed back to the members that it was loaded from. All objects of one struct
// type are taken together, which is coarse, but needs no analysis of control flow.
namespace morph::run {
namespace {

bool is_device_pointer(Type type) {
  return type.is_pointer() && type.storage_class() == spv::StorageClassPhysicalStorageBuffer;
}

// A variable or parameter, with kWhole, or a member.
using Holder = Member;
constexpr uint32_t kWhole = UINT32_MAX;

// The last member that an access chain or an extraction passes through, from the word `first` on.
std::optional<Holder> last_member(Inst inst, Type type, uint32_t first) {
  std::optional<Holder> last;
  for (uint32_t word = first; word < inst.size(); ++word) {
    const auto index = static_cast<uint32_t>(inst.is_id(word) ? constant_bits(inst.def(word)).value_or(0) : inst[word]);
    if (type.is_struct()) last = {type.id(), index};
    type = type.part(index);
  }
  return last;
}

Holder holder_behind(Inst pointer) {
  for (; is_access_chain(pointer) || pointer.is(spv::OpCopyObject); pointer = pointer.def(0)) {
    const uint32_t first = pointer.is(spv::OpPtrAccessChain, spv::OpInBoundsPtrAccessChain) ? 2 : 1;
    if (const auto member = last_member(pointer, pointer.def(0).type().pointee(), first)) return *member;
  }
  return {pointer.id(), kWhole};
}

class AddressTracer {
 public:
  explicit AddressTracer(const Module& module) : module_(module) {
    for (const Function function : module.functions()) {
      for (const Block block : function.blocks()) {
        for (const Inst inst : block.insts()) note_flow(inst);
      }
    }
  }

  std::map<Member, Type> trace() {
    std::map<Member, Type> pointers;
    // Small integers read as floats are denormal, so memory that is read both ways is filled with floats.
    std::ranges::stable_sort(casts_, {}, [](Inst cast) { return !cast.type().pointee().scalar().is_float(); });
    for (const Inst cast : casts_) {
      for (pending_ = {{cast[0], kWhole}}; !pending_.empty();) {
        const Holder holder = pending_.back();
        pending_.pop_back();
        if (!seen_.insert(holder).second) continue;
        if (holder.second != kWhole) pointers.emplace(holder, cast.type());
        if (holder.second == kWhole) follow_value(module_.def(holder.first));
        const auto [first, end] = sources_.equal_range(holder);
        for (auto source = first; source != end; ++source) pending_.push_back(source->second);
      }
    }
    return pointers;
  }

 private:
  void note_flow(Inst inst) {
    if (inst.is(spv::OpConvertUToPtr, spv::OpBitcast) && is_device_pointer(inst.type())) casts_.push_back(inst);
    if (inst.is(spv::OpStore)) sources_.emplace(holder_behind(inst.def(0)), Holder{inst[1], kWhole});
    if (inst.is(spv::OpCopyMemory)) sources_.emplace(holder_behind(inst.def(0)), holder_behind(inst.def(1)));
    if (inst.is(spv::OpReturnValue)) sources_.emplace(Holder{inst.function().id(), kWhole}, Holder{inst[0], kWhole});
    if (inst.is(spv::OpCopyLogical)) pair_members(inst.type(), inst.def(0).type());
    if (inst.is(spv::OpCompositeInsert)) {
      sources_.emplace(last_member(inst, inst.type(), 2).value_or(Holder{inst.id(), kWhole}), Holder{inst[0], kWhole});
    }
    if (inst.is(spv::OpCompositeConstruct) && inst.type().is_struct()) {
      for (uint32_t at = 0; at < inst.size(); ++at)
        sources_.emplace(Holder{inst.type_id(), at}, Holder{inst[at], kWhole});
    }
    if (inst.is(spv::OpFunctionCall)) {
      uint32_t word = 1;
      for (const Inst parameter : inst.def(0).function().parameters()) {
        sources_.emplace(Holder{parameter.id(), kWhole}, holder_behind(inst.def(word++)));
      }
    }
  }

  void pair_members(Type to, Type from) {
    if (!paired_.emplace(to.id(), from.id()).second) return;
    if (to.is_array()) return pair_members(to.part(), from.part());
    for (uint32_t member = 0; to.is_struct() && member < to.size(); ++member) {
      sources_.emplace(Holder{to.id(), member}, Holder{from.id(), member});
      pair_members(to.part(member), from.part(member));
    }
  }

  // The other operand of a sum is an offset, which is usually widened, scaled or constant.
  static bool looks_like_offset(Inst value) {
    return value.is_global() || value.is(spv::OpUConvert, spv::OpSConvert, spv::OpIMul, spv::OpShiftLeftLogical);
  }

  void follow(Id value) { pending_.emplace_back(value, kWhole); }

  void follow_value(Inst value) {
    if (value.is(spv::OpLoad)) {
      pending_.push_back(holder_behind(value.def(0)));
    } else if (value.is(spv::OpCompositeExtract) && !value.def(0).is(spv::OpIAddCarry)) {
      pending_.push_back(last_member(value, value.def(0).type(), 1).value_or(Holder{value[0], kWhole}));
    } else if (value.is(spv::OpIAdd, spv::OpIAddCarry)) {
      follow(value[looks_like_offset(value.def(0)) && !looks_like_offset(value.def(1)) ? 1 : 0]);
    } else if (value.is(spv::OpSelect, spv::OpPhi)) {
      const bool is_phi = value.is(spv::OpPhi);
      for (uint32_t word = is_phi ? 0 : 1; word < value.size(); word += is_phi ? 2 : 1) follow(value[word]);
    } else if (value.is(spv::OpCompositeInsert)) {
      follow(value[1]);
    } else if (value.is(spv::OpCopyObject, spv::OpBitcast, spv::OpISub, spv::OpBitwiseAnd, spv::OpFunctionCall,
                        spv::OpCompositeExtract, spv::OpCompositeConstruct, spv::OpVectorShuffle)) {
      follow(value[0]);
    }
  }

  const Module& module_;
  std::vector<Inst> casts_;
  // What is put into each holder.
  std::multimap<Holder, Holder> sources_;
  std::set<std::pair<Id, Id>> paired_;
  std::set<Holder> seen_;
  std::vector<Holder> pending_;
};

}  // namespace

AddressMembers::AddressMembers(const Module& module) {
  const Inst model = *module.section(Section::MemoryModel).begin();
  if (model[0] != spv::AddressingModelPhysicalStorageBuffer64) return;
  pointers_ = AddressTracer(module).trace();
  has_restrictions_ = std::ranges::any_of(module.section(Section::Annotations), [](Inst inst) {
    const Word which = inst[inst.is(spv::OpMemberDecorate) ? 2 : 1];
    return inst.is(spv::OpDecorate, spv::OpMemberDecorate) &&
           (which == spv::DecorationRestrict || which == spv::DecorationRestrictPointer);
  });
}

Type AddressMembers::pointer_at(Type block, std::span<const Word> path) const {
  Member member;
  Type parent;
  Type type = block;
  for (const Word index : path) {
    if (type.is_struct()) member = {type.id(), index};
    parent = std::exchange(type, type.part(index));
  }
  if (is_device_pointer(type)) return type;
  const auto found = pointers_.find(member);
  if (found == pointers_.end() || !type.is_int()) return {};
  if (type.width() == 64) return found->second;
  // Two words: a vector, or a member and the next.
  const bool is_pair = parent.is_struct() ? parent.part(path.back() + 1) == type : parent.lanes() % 2 == 0;
  return type.width() == 32 && is_pair && (parent.is_struct() || path.back() % 2 == 0) ? found->second : Type();
}

}  // namespace morph::run
