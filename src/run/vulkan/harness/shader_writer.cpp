#include "run/vulkan/harness/shader_writer.h"

#include <bit>

namespace morph::run {
namespace {

spv::Op resizing(Type scalar) {
  if (scalar.is_float()) return spv::OpFConvert;
  return scalar.is_signed() ? spv::OpSConvert : spv::OpUConvert;
}

}  // namespace

Id ShaderWriter::declared(spv::Op opcode, Id result_type, const Words& operands) {
  const Id found = module_.find(opcode, result_type, operands);
  return found != 0 ? found : module_.declare(opcode, result_type, module_.bound(), operands);
}

Id ShaderWriter::float_constant(float value) {
  return declared(spv::OpConstant, float_type(), {std::bit_cast<Word>(value)});
}

Id ShaderWriter::variable(spv::StorageClass storage, Id pointee, Id initialiser) {
  const Id pointer = pointer_to(storage, pointee);
  const Id made = module_.declare(spv::OpVariable, pointer, module_.bound(),
                                  initialiser != 0 ? Words{storage, initialiser} : Words{storage});
  const bool listed = storage == spv::StorageClassInput || storage == spv::StorageClassOutput;
  if (listed || module_.version() >= spirv_version(1, 4)) additions_.push_back(made);
  return made;
}

Id ShaderWriter::built_in(spv::StorageClass storage, Id pointee, spv::BuiltIn which) {
  const Id made = variable(storage, pointee);
  decorate(made, spv::DecorationBuiltIn, {which});
  return made;
}

Id ShaderWriter::word_buffer(uint32_t set, uint32_t binding, bool is_writable) {
  const bool modern = module_.version() >= spirv_version(1, 3);
  const Id array = unique_type(spv::OpTypeRuntimeArray, {uint_type()});
  const Id block = unique_type(spv::OpTypeStruct, {array});
  const Id buffer = variable(modern ? spv::StorageClassStorageBuffer : spv::StorageClassUniform, block);
  decorate(array, spv::DecorationArrayStride, {sizeof(Word)});
  decorate(block, modern ? spv::DecorationBlock : spv::DecorationBufferBlock);
  add_to(Section::Annotations, spv::OpMemberDecorate, {block, 0, spv::DecorationOffset, 0});
  if (!is_writable) add_to(Section::Annotations, spv::OpMemberDecorate, {block, 0, spv::DecorationNonWritable});
  decorate(buffer, spv::DecorationDescriptorSet, {set});
  decorate(buffer, spv::DecorationBinding, {binding});
  return buffer;
}

void ShaderWriter::decorate(Id target, spv::Decoration which, const Words& operands) {
  Words all = {target, which};
  all.insert(all.end(), operands.begin(), operands.end());
  add_to(Section::Annotations, spv::OpDecorate, all);
}

void ShaderWriter::enable(spv::Capability capability) {
  if (!module_.has_capability(capability)) add_to(Section::Capabilities, spv::OpCapability, {capability});
}

Function ShaderWriter::begin_function(uint32_t parameters) {
  Words signature = {type(spv::OpTypeVoid, {})};
  if (parameters != 0) signature.resize(parameters + 1, uint_type());
  const Id function_type = type(spv::OpTypeFunction, signature);
  function_ = module_.add_function(signature[0], module_.bound(), spv::FunctionControlMaskNone, function_type);
  for (uint32_t index = 0; index < parameters; ++index) {
    module_.add(Position::after_parameters(function_), spv::OpFunctionParameter, signature[1], module_.bound(), {});
  }
  position_ = Position::end_of(add_block());
  return function_;
}

void ShaderWriter::when(Id condition, const std::function<void()>& body) {
  const Block taken = add_block();
  const Block merge = add_block();
  statement(spv::OpSelectionMerge, {merge.id(), spv::SelectionControlMaskNone});
  statement(spv::OpBranchConditional, {condition, taken.id(), merge.id()});
  position_ = Position::end_of(taken);
  body();
  statement(spv::OpBranch, {merge.id()});
  if (function_.last_block() != merge) module_.move_block(merge, function_, function_.last_block());
  position_ = Position::end_of(merge);
}

void ShaderWriter::call(Id function, Ids arguments) {
  arguments.insert(arguments.begin(), function);
  value(spv::OpFunctionCall, type(spv::OpTypeVoid, {}), arguments);
}

Id ShaderWriter::pointer_into(Id variable, Id item, const Words& path, Id pointee) {
  Words operands = {variable};
  if (item != 0) operands.push_back(item);
  for (const Word index : path) operands.push_back(constant(index));
  if (operands.size() == 1) return variable;
  return value(spv::OpAccessChain, pointer_to(module_.type_of(variable).storage_class(), pointee), operands);
}

Id ShaderWriter::pointer_to_word(Id buffer, Id index) {
  const Id pointer = pointer_to(module_.type_of(buffer).storage_class(), uint_type());
  return value(spv::OpAccessChain, pointer, {buffer, constant(0), index});
}

Ids ShaderWriter::words_of(Id scalar) {
  const Type from = module_.type_of(scalar);
  if (from.is_bool()) {
    const Id one = constant(1);
    return {select(scalar, one, constant(0))};
  }
  if (from.width() == 64) {
    const Id pair = cast(scalar, vector_of(uint_type(), 2));
    return {value(spv::OpCompositeExtract, uint_type(), {pair, 0}),
            value(spv::OpCompositeExtract, uint_type(), {pair, 1})};
  }
  if (from.width() < 32) scalar = value(resizing(from), wide_type(from), {scalar});
  return {cast(scalar, uint_type())};
}

Id ShaderWriter::scalar_of(const Ids& words, Type to) {
  if (to.is_bool()) return value(spv::OpINotEqual, to.id(), {words[0], constant(0)});
  if (to.width() == 64) return cast(value(spv::OpCompositeConstruct, vector_of(uint_type(), 2), words), to.id());
  return to.width() == 32 ? cast(words[0], to.id()) : value(resizing(to), to.id(), {cast(words[0], wide_type(to))});
}

}  // namespace morph::run
