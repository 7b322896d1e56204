#pragma once

#include "ir/module.h"

namespace morph::run {

// Adds a function, and whatever it needs, to a module.
class MainWriter {
 public:
  explicit MainWriter(Module& module) : module_(module) {
    const Id result = type(spv::OpTypeVoid, {});
    const Id signature = type(spv::OpTypeFunction, {result});
    function_ = module_.add_function(result, module_.bound(), spv::FunctionControlMaskNone, signature);
    block_ = add_block();
  }

  Id id() const { return function_.id(); }
  const Ids& interface_additions() const { return additions_; }

  Id type(spv::Op opcode, const Words& operands) { return declared(opcode, 0, operands); }
  Id uint_type() { return type(spv::OpTypeInt, {32, 0}); }
  Id float_type() { return type(spv::OpTypeFloat, {32}); }
  Id bool_type() { return type(spv::OpTypeBool, {}); }
  Id pointer_to(spv::StorageClass storage, Id pointee) { return type(spv::OpTypePointer, {storage, pointee}); }
  Id constant(Word value) { return declared(spv::OpConstant, uint_type(), {value}); }
  Id unique_type(spv::Op opcode, const Words& operands) {
    return module_.declare(opcode, 0, module_.bound(), operands);
  }

  Id variable(spv::StorageClass storage, Id pointee) {
    const Id pointer = pointer_to(storage, pointee);
    const Id made = module_.declare(spv::OpVariable, pointer, module_.bound(), {storage});
    const bool listed = storage == spv::StorageClassInput || storage == spv::StorageClassOutput;
    if (listed || module_.version() >= spirv_version(1, 4)) additions_.push_back(made);
    return made;
  }
  Id built_in(spv::StorageClass storage, Id pointee, spv::BuiltIn which) {
    const Id made = variable(storage, pointee);
    annotate(spv::OpDecorate, {made, spv::DecorationBuiltIn, which});
    return made;
  }
  void annotate(spv::Op opcode, const Words& operands) { add_to(Section::Annotations, opcode, operands); }
  void add_to(Section section, spv::Op opcode, const Words& operands) {
    module_.add(Position::end_of(section), opcode, 0, 0, operands);
  }

  Block add_block() { return module_.add_block(function_, function_.last_block(), module_.bound()); }
  void continue_in(Block block) { block_ = block; }
  Id value(spv::Op opcode, Id result_type, const Words& operands) {
    return module_.add(Position::end_of(block_), opcode, result_type, module_.bound(), operands).id();
  }
  void statement(spv::Op opcode, const Words& operands = {}) {
    module_.add(Position::end_of(block_), opcode, 0, 0, operands);
  }
  Id load(Id pointer) { return value(spv::OpLoad, module_.type_of(pointer).pointee().id(), {pointer}); }
  Id pointer_into(Id variable, const Words& path, Id pointee) {
    if (path.empty()) return variable;
    Words operands = {variable};
    for (const Word index : path) operands.push_back(constant(index));
    return value(spv::OpAccessChain, pointer_to(module_.type_of(variable).storage_class(), pointee), operands);
  }
  Id cast(Id scalar, Id to) {
    return module_.def(scalar).type_id() == to ? scalar : value(spv::OpBitcast, to, {scalar});
  }

  // Between a scalar and the one or two uints that a LocationValue holds it in.
  Ids words_of(Id scalar) {
    const Type from = module_.type_of(scalar);
    if (from.width() == 64) {
      const Id pair = cast(scalar, type(spv::OpTypeVector, {uint_type(), 2}));
      const Id low = value(spv::OpCompositeExtract, uint_type(), {pair, 0});
      return {low, value(spv::OpCompositeExtract, uint_type(), {pair, 1})};
    }
    if (from.width() < 32) scalar = value(resizing(from), wide_type(from), {scalar});
    return {cast(scalar, uint_type())};
  }
  Id scalar_of(const Ids& words, Type to) {
    if (to.width() == 64) {
      return cast(value(spv::OpCompositeConstruct, type(spv::OpTypeVector, {uint_type(), 2}), words), to.id());
    }
    return to.width() == 32 ? cast(words[0], to.id()) : value(resizing(to), to.id(), {cast(words[0], wide_type(to))});
  }

 private:
  Id declared(spv::Op opcode, Id result_type, const Words& operands) {
    const Id found = module_.find(opcode, result_type, operands);
    return found != 0 ? found : module_.declare(opcode, result_type, module_.bound(), operands);
  }
  Id wide_type(Type scalar) { return scalar.is_float() ? float_type() : uint_type(); }
  static spv::Op resizing(Type scalar) {
    if (scalar.is_float()) return spv::OpFConvert;
    return scalar.is_signed() ? spv::OpSConvert : spv::OpUConvert;
  }

  Module& module_;
  Function function_;
  Block block_;
  Ids additions_;
};

}  // namespace morph::run
