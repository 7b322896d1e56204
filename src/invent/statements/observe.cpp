#include "invent/statements/observe.h"

#include <algorithm>
#include <utility>

#include "invent/memory/places.h"
#include "invent/operations/constants.h"
#include "invent/stages/stage.h"
#include "invent/statements/debug_info.h"

namespace morph::invent {
namespace {

constexpr uint32_t kSinkLanes = 4;
// After scaling.
constexpr double kFineSlack = 0x1p-16;

Element element_of(Sinks::Sort sort) {
  return sort == Sinks::Checksum || sort == Sinks::LooseChecksum ? kUint32 : kFloat32;
}

Variable* sink_variable(Program& program, Sinks::Sort sort) {
  Variable*& variable = program.sinks->variables[sort];
  if (variable != nullptr) return variable;
  const Type* type = program.numeric(element_of(sort), kSinkLanes);
  if (program.sinks->are_outputs) {
    variable = add_output(program, type);
    variable->contents->held.trust = Trust::Loose;
    return variable;
  }
  const Id zero = float_constant(program, type, 0)->id;
  const bool has_initialiser = program.random.coin();
  const Id id = program.global_variable(spv::StorageClassPrivate, type, has_initialiser ? zero : 0);
  if (!has_initialiser) program.initial_stores.push_back({id, zero});
  return variable = program.add_variable({id, spv::StorageClassPrivate, type});
}

class Observer {
 public:
  explicit Observer(Program& program) : program_(program) {}

  void add(const Value* value) { add_part(value, value->id, value->type, 0); }
  void add_word(Word word) { add_piece(Sinks::Checksum, program_.writer.word(word), 1); }

  void finish() {
    for (uint8_t sort = 0; sort < Sinks::kCount; ++sort) {
      if (!bundles_[sort].empty()) fold(static_cast<Sinks::Sort>(sort));
    }
  }

 private:
  // Scalars and vectors that fill the lanes of a sink together.
  struct Bundle {
    Words pieces;
    uint32_t lanes = 0;
  };

  void add_piece(Sinks::Sort sort, Id id, uint32_t lanes) {
    std::vector<Bundle>& bundles = bundles_[sort];
    const auto room =
        std::ranges::find_if(bundles, [&](const Bundle& each) { return each.lanes + lanes <= kSinkLanes; });
    Bundle& bundle = room != bundles.end() ? *room : bundles.emplace_back();
    bundle.pieces.push_back(id);
    bundle.lanes += lanes;
  }

  // `start` is where the part begins among the value's scalars.
  void add_part(const Value* value, Id id, const Type* type, uint32_t start) {
    if (type->is_scalar_or_vector()) {
      if (type->holds(Kind::Float)) return add_floats(value, id, type, start);
      return add_integers(value->trust == Trust::Loose ? Sinks::LooseChecksum : Sinks::Checksum, id, type);
    }
    for (Word index = 0; index < type->part_count(); ++index) {
      const Id part = program_.emit(spv::OpCompositeExtract, type->parts[index], {id, index});
      add_part(value, part, type->parts[index], start + type->start_of(index));
    }
  }

  void add_integers(Sinks::Sort sort, Id id, const Type* type) {
    const Element element = type->element();
    const Type* words = program_.numeric(kUint32, type->rows);
    if (element.kind == Kind::Bool) {
      const Id yes = integer_constant(program_, words, 1)->id;
      id = program_.emit(spv::OpSelect, words, {id, yes, integer_constant(program_, words, 0)->id});
    } else if (element.width == 64) {
      const Id upper = program_.emit(spv::OpShiftRightLogical, type, {id, integer_constant(program_, words, 32)->id});
      add_piece(sort, program_.emit(spv::OpUConvert, words, {upper}), type->rows);
      id = program_.emit(spv::OpUConvert, words, {id});
    } else if (element != kUint32) {
      const spv::Op widening = element.is_signed ? spv::OpSConvert : spv::OpUConvert;
      id = program_.emit(element.width == 32 ? spv::OpBitcast : widening, words, {id});
    }
    add_piece(sort, id, type->rows);
  }

  void add_floats(const Value* value, Id id, const Type* type, uint32_t start) {
    std::array<double, kSinkLanes> largest = {};
    std::array<double, kSinkLanes> slack = {};
    bool has_certain_bits = value->trust == Trust::Known;
    for (const Point point : program_.points_of(value)) {
      for (uint32_t lane = 0; lane < type->rows; ++lane) {
        const Bounded& real = program_.at(value, point)[start + lane].real;
        largest[lane] = std::max(largest[lane], std::abs(real.value));
        slack[lane] = std::max(slack[lane], real.slack);
        has_certain_bits &= real.has_certain_bits() && (real.width != 64 || at_width(real, 32).is_exact());
      }
    }
    const Type* floats = program_.numeric(kFloat32, type->rows);
    if (type != floats) id = program_.emit(spv::OpFConvert, floats, {id});
    if (has_certain_bits) return add_integers(Sinks::Checksum, id, floats);

    const auto scale = [&](uint32_t lane) {
      return largest[lane] > 16 ? std::ldexp(1.0, -std::ilogb(largest[lane])) : 1;
    };
    bool is_fine = true;
    for (uint32_t lane = 0; lane < type->rows; ++lane) is_fine &= slack[lane] * scale(lane) < kFineSlack;
    if (*std::ranges::max_element(largest) > 16) {
      const Value* scales =
          fixed_constant(program_, floats, [&](uint32_t lane, Element) { return number_of(kFloat32, scale(lane)); });
      id = program_.emit(spv::OpFMul, floats, {id, scales->id});
    }
    add_piece(value->trust == Trust::Loose ? Sinks::LooseSum
              : is_fine                    ? Sinks::FineSum
                                           : Sinks::RoughSum,
              id, type->rows);
  }

  Id joined_up(Bundle& bundle, const Type* type) {
    if (bundle.lanes == kSinkLanes && bundle.pieces.size() == 1) return bundle.pieces[0];
    const Id zero = program_.writer.scalar(type->element(), 0);
    // At either end, so that no one lane gathers all the errors.
    const auto where = program_.random.coin() ? bundle.pieces.begin() : bundle.pieces.end();
    bundle.pieces.insert(where, kSinkLanes - bundle.lanes, zero);
    return program_.emit(spv::OpCompositeConstruct, type, bundle.pieces);
  }

  // Each step can be undone, so no difference is lost. The shift brings one in a top bit down, where a second cannot
  // cancel it.
  void fold(Sinks::Sort sort) {
    constexpr Word kOddFactor = 0x9e3779b1;
    Variable* variable = sink_variable(program_, sort);
    const Type* type = variable->type;
    const Id pointer = whole_of(program_, variable).pointer;
    const bool is_checksum = element_of(sort) == kUint32;
    Id sum = program_.emit(spv::OpLoad, type, {pointer});
    if (is_checksum) {
      const Id upper = program_.emit(spv::OpShiftRightLogical, type, {sum, integer_constant(program_, type, 15)->id});
      sum = program_.emit(spv::OpBitwiseXor, type, {sum, upper});
    }
    for (Bundle& bundle : bundles_[sort]) {
      if (is_checksum) sum = program_.emit(spv::OpIMul, type, {sum, integer_constant(program_, type, kOddFactor)->id});
      sum = program_.emit(is_checksum ? spv::OpIAdd : spv::OpFAdd, type, {sum, joined_up(bundle, type)});
    }
    program_.emit(spv::OpStore, {pointer, sum});
  }

  Program& program_;
  std::array<std::vector<Bundle>, Sinks::kCount> bundles_;
};

// Code that runs once can give a value an output of its own.
bool store_directly(Program& program, const Value* value) {
  if (program.flow.frame != kInvocationFrame || program.flow.is_dead || !has_output_for(program, value->type) ||
      !program.random.percent(program.policy.direct_stores)) {
    return false;
  }
  store(program, whole_of(program, add_output(program, value->type)), value);
  return true;
}

}  // namespace

bool observe_unseen(Program& program, size_t spared) {
  const std::vector<Value*>& pool = program.function.pool;
  size_t first = pool.size();
  while (first > 0 && pool[first - 1]->scope == program.flow.scope) --first;
  Observer observer(program);
  bool has_any = false;
  for (size_t at = first; at + spared < pool.size(); ++at) {
    if (!std::exchange(pool[at]->is_unseen, false)) continue;
    if (!std::exchange(has_any, true)) describe_line(program);
    if (!store_directly(program, pool[at])) observer.add(pool[at]);
  }
  observer.finish();
  return has_any;
}

void mark_path(Program& program) {
  Observer observer(program);
  observer.add_word(program.flow.scope + 1);
  observer.finish();
}

void copy_sinks_to_outputs(Program& program) {
  if (program.sinks->are_outputs) return;
  for (const Variable* sink : program.sinks->variables) {
    if (sink == nullptr) continue;
    Variable* output = add_output(program, sink->type);
    output->contents->held.trust = Trust::Loose;
    const Id sum = program.emit(spv::OpLoad, sink->type, {sink->base});
    program.emit(spv::OpStore, {whole_of(program, output).pointer, sum});
  }
}

}  // namespace morph::invent
