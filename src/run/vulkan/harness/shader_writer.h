#pragma once

#include <functional>

#include "ir/module.h"

namespace morph::run {

// A cursor that adds code to a module, with whatever that code needs.
class ShaderWriter {
 public:
  explicit ShaderWriter(Module& module) : module_(module) {}

  // The variables that an entry point must list if it reaches the new code.
  const Ids& interface_additions() const { return additions_; }

  Id type(spv::Op opcode, const Words& operands) { return declared(opcode, 0, operands); }
  Id uint_type() { return type(spv::OpTypeInt, {32, 0}); }
  Id float_type() { return type(spv::OpTypeFloat, {32}); }
  Id bool_type() { return type(spv::OpTypeBool, {}); }
  Id vector_of(Id scalar, Word lanes) { return type(spv::OpTypeVector, {scalar, lanes}); }
  // Never one that has a stride.
  Id array_of(Id item, Word length) { return unique_type(spv::OpTypeArray, {item, constant(length)}); }
  Id pointer_to(spv::StorageClass storage, Id pointee) { return type(spv::OpTypePointer, {storage, pointee}); }
  Id unique_type(spv::Op opcode, const Words& operands) {
    return module_.declare(opcode, 0, module_.bound(), operands);
  }
  Id constant(Word value) { return declared(spv::OpConstant, uint_type(), {value}); }
  Id float_constant(float value);
  Id zero_of(Id of) { return declared(spv::OpConstantNull, of, {}); }

  Id variable(spv::StorageClass storage, Id pointee, Id initialiser = 0);
  Id built_in(spv::StorageClass storage, Id pointee, spv::BuiltIn which);
  // A storage buffer of words.
  Id word_buffer(uint32_t set, uint32_t binding, bool is_writable);
  void add_to(Section section, spv::Op opcode, const Words& operands) {
    module_.add(Position::end_of(section), opcode, 0, 0, operands);
  }
  void decorate(Id target, spv::Decoration which, const Words& operands = {});
  void enable(spv::Capability capability);

  // It takes uints and returns nothing. The cursor moves into it.
  Function begin_function(uint32_t parameters = 0);
  void move_before(Inst inst) { position_ = Position::before(inst); }
  void move_after(Inst inst) { position_ = Position::after(inst); }
  // Only in a function that was begun here.
  void when(Id condition, const std::function<void()>& body);
  Id value(spv::Op opcode, Id result_type, const Words& operands) {
    return module_.add(position_, opcode, result_type, module_.bound(), operands).id();
  }
  void statement(spv::Op opcode, const Words& operands = {}) { module_.add(position_, opcode, 0, 0, operands); }
  void call(Id function, Ids arguments = {});

  Id load(Id pointer) { return value(spv::OpLoad, module_.type_of(pointer).pointee().id(), {pointer}); }
  void store(Id pointer, Id object) { statement(spv::OpStore, {pointer, object}); }
  // `item`, unless it is 0, is a first index that need not be constant.
  Id pointer_into(Id variable, Id item, const Words& path, Id pointee);
  Id pointer_to_word(Id buffer, Id index);

  Id cast(Id scalar, Id to) {
    return module_.def(scalar).type_id() == to ? scalar : value(spv::OpBitcast, to, {scalar});
  }
  Id sum(Id a, Id b) { return value(spv::OpIAdd, uint_type(), {a, b}); }
  Id next(Id a) { return sum(a, constant(1)); }
  Id times(Id a, Word factor) { return factor == 1 ? a : value(spv::OpIMul, uint_type(), {a, constant(factor)}); }
  Id equals(Id a, Word b) { return value(spv::OpIEqual, bool_type(), {a, constant(b)}); }
  Id select(Id condition, Id a, Id b) { return value(spv::OpSelect, uint_type(), {condition, a, b}); }

  // Between a scalar and the one or two uints that a LocationValue holds it in.
  Ids words_of(Id scalar);
  Id scalar_of(const Ids& words, Type to);
  // An integer of any width and sign.
  Id as_uint(Id integer) { return words_of(integer)[0]; }

 private:
  Id declared(spv::Op opcode, Id result_type, const Words& operands);
  Id wide_type(Type scalar) { return scalar.is_float() ? float_type() : uint_type(); }
  Block add_block() { return module_.add_block(function_, function_.last_block(), module_.bound()); }

  Module& module_;
  Function function_;
  Position position_;
  Ids additions_;
};

}  // namespace morph::run
