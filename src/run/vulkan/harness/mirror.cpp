#include <algorithm>
#include <set>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/opcodes.h"
#include "run/vulkan/harness/capture.h"

namespace morph::run {

class Capture::Mirror {
 public:
  explicit Mirror(Capture& capture) : capture_(capture), module_(capture.module_), code_(capture.code_) {}

  // Gives false if an output is written in a way that cannot be repeated.
  bool find_stores() {
    std::set<Id> variables;
    for (const Part& part : capture_.parts_) variables.insert(part.varying.variable.id());
    return std::ranges::all_of(variables, [&](Id variable) {
      return module_.def(variable).size() == 1 && follow({.variable = variable}, variable);
    });
  }

  void repeat_stores() {
    write_keeper();
    for (const Store& store : stores_) repeat(store);
  }

 private:
  struct Store {
    Inst inst;
    Id variable = 0;
    // Of every access chain on the way. The first chooses a vertex or a primitive.
    Ids indices;
  };
  // Where no word goes.
  static constexpr Word kNowhere = ~Word{0};

  bool follow(const Store& so_far, Id pointer) {
    return std::ranges::all_of(module_.uses(pointer), [&](Use use) {
      Store next{use.inst(), so_far.variable, so_far.indices};
      const Inst inst = use.inst();
      if (inst.is(spv::OpAccessChain, spv::OpInBoundsAccessChain, spv::OpCopyObject)) {
        std::ranges::copy(inst.operands(1), std::back_inserter(next.indices));
        return follow(next, inst.id());
      }
      if (!inst.is(spv::OpStore, spv::OpCopyMemory))
        return !inst.block() || inst.is(spv::OpLoad) || is_debug_info(inst);
      if (use.word() == 0) stores_.push_back(std::move(next));
      return true;
    });
  }

  // A call needs no new blocks around the store.
  void write_keeper() {
    keeper_ = code_.begin_function(2);
    const Id index = keeper_.parameters()[0].id();
    code_.when(code_.value(spv::OpINotEqual, code_.bool_type(), {index, code_.constant(kNowhere)}),
               [&] { capture_.store_word(index, keeper_.parameters()[1].id()); });
    code_.statement(spv::OpReturn);
  }

  void repeat(const Store& store) {
    code_.move_before(store.inst);
    const Id stored = store.inst.is(spv::OpStore) ? store.inst[1] : code_.load(store.inst[1]);
    const Id row = capture_.workgroup_row();
    for (const Part& part : capture_.parts_) {
      if (part.varying.variable.id() != store.variable || !part.varying.is_arrayed()) continue;
      const Launch& launch = capture_.launch_;
      const uint32_t width = part.varying.rate == Rate::Primitive ? launch.output_primitives : launch.output_vertices;
      if (!store.indices.empty()) {
        repeat_part(part, store.indices, stored, code_.times(row, width));
        continue;
      }
      const Type array = module_.type_of(stored);
      for (uint32_t item = 0; item < std::min(width, array.part_count()); ++item) {
        const Id one = code_.value(spv::OpCompositeExtract, array.part().id(), {stored, item});
        repeat_part(part, {code_.constant(item)}, one, code_.times(row, width));
      }
    }
  }

  // Whether the indices after the first may lead along this path.
  bool may_lead_to(const Ids& indices, const Words& path) const {
    for (size_t depth = 1; depth < indices.size(); ++depth) {
      if (constant_bits(module_.def(indices[depth])).value_or(path[depth - 1]) != path[depth - 1]) return false;
    }
    return true;
  }

  void repeat_part(const Part& part, const Ids& indices, Id stored, Id first_item) {
    const Varying& varying = part.varying;
    for (uint32_t lane = 0; lane < varying.type.lanes(); ++lane) {
      Words path = varying.path;
      if (varying.type.is_vector()) path.push_back(lane);
      if (indices.size() > path.size() + 1 || !may_lead_to(indices, path)) continue;
      Words extraction = {stored};
      extraction.insert(extraction.end(), path.begin() + std::ssize(indices) - 1, path.end());
      const Id scalar = extraction.size() == 1
                            ? stored
                            : code_.value(spv::OpCompositeExtract, varying.type.scalar().id(), extraction);
      const Ids words = code_.words_of(scalar);
      const Id offset = code_.times(code_.sum(first_item, code_.as_uint(indices[0])), 4);
      for (size_t half = 0; half < words.size(); ++half) {
        const Id index = code_.sum(offset, code_.constant(part.starts[lane * words.size() + half]));
        code_.call(keeper_.id(), {only_along(path, indices, index), words[half]});
      }
    }
  }

  Id only_along(const Words& path, const Ids& indices, Id index) {
    for (size_t depth = 1; depth < indices.size(); ++depth) {
      if (constant_bits(module_.def(indices[depth]))) continue;
      const Id is_along = code_.equals(code_.as_uint(indices[depth]), path[depth - 1]);
      index = code_.select(is_along, index, code_.constant(kNowhere));
    }
    return index;
  }

  Capture& capture_;
  Module& module_;
  ShaderWriter& code_;
  std::vector<Store> stores_;
  Function keeper_;
};

void Capture::mirror_stores() {
  Mirror mirror(*this);
  if (mirror.find_stores()) return mirror.repeat_stores();
  std::erase_if(harness_.captured,
                [](const Harness::CapturedOutput& captured) { return captured.output.sort != Output::Sort::Call; });
}

}  // namespace morph::run
