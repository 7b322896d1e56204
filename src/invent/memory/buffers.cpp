#include "invent/memory/buffers.h"

#include <fmt/format.h>

#include <algorithm>

#include "invent/operations/constants.h"
#include "invent/stages/stage.h"
#include "run/inputs/addresses.h"

namespace morph::invent {
namespace {

// What every device has.
constexpr uint32_t kPushConstantBytes = 128;
constexpr uint32_t kUniformBufferBytes = 16384;
constexpr uint32_t kShaderRecordBytes = 1024;
constexpr uint32_t kMostRuntimeArrays = 2;
constexpr uint32_t kMostAddressed = 4;
constexpr spv::Op kUntypedVariable = to_opcode(4418);
// A reader of the inputs gives each column of a row-major matrix whole strides, and would make up what a buffer lacks.
constexpr uint32_t kBytesAfterMatrix = 24;

bool has_narrow_numbers(const Type* type) {
  return std::ranges::any_of(type->elements, [](Element element) { return element.width < 32; });
}

// The rules for uniform buffers round strides up to 16 bytes.
bool is_padded_as_uniform(const Value& held) {
  if (held.type->is_aggregate() || held.type->is(spv::OpTypeMatrix)) return true;
  return held.frame != kUniformFrame && held.type->size() * held.type->element().width < 3 * 32;
}

void bind_at(Program& program, Id variable, uint32_t binding) {
  program.writer.decorate(variable, spv::DecorationDescriptorSet, {0});
  program.writer.decorate(variable, spv::DecorationBinding, {binding});
}

Buffer storage_buffer_like(const Buffer& other, bool is_writable) { return {other.storage, other.rule, is_writable}; }

void open_buffer(Program& program, Buffer& buffer) {
  if (buffer.block != nullptr) return;
  buffer.block = program.types.distinct(spv::OpTypeStruct, {});
  const bool is_old_storage = buffer.storage == spv::StorageClassUniform && &buffer != &program.buffers->uniforms;
  buffer.block->block = is_old_storage ? spv::DecorationBufferBlock : spv::DecorationBlock;
  buffer.variables = {program.writer.fresh()};
  if (buffer.storage != spv::StorageClassPushConstant && run::has_descriptor(buffer.slot))
    buffer.slot.binding = program.bindings++;
  if (buffer.rule == LayoutRule::Scalar) program.use(Feature::ScalarLayout);
}

Variable* add_to(Program& program, Buffer& buffer, const Value& held, const LaidOut& row, const LaidOut& whole) {
  open_buffer(program, buffer);
  auto end = static_cast<uint32_t>(buffer.bytes.size());
  const uint32_t start = add_member(program, *buffer.block, whole, end);
  buffer.bytes.resize(end);
  std::vector<uint32_t> offsets;
  for (size_t index = 0; index < held.numbers.size(); ++index) {
    const Element element = held.type->elements[index % held.type->size()];
    const uint64_t bits = bits_of(held.numbers[index], element);
    const uint32_t offset = offsets.emplace_back(start + whole.offsets[index]);
    for (uint32_t byte = 0; byte < element.width / 8; ++byte) {
      buffer.bytes[offset + byte] = static_cast<uint8_t>(bits >> 8 * byte);
    }
  }
  for (const Element element : held.type->elements) {
    if (element.width == 8) program.use(Feature::StorageBuffer8BitAccess);
    if (element.width == 16) program.use(Feature::StorageBuffer16BitAccess);
  }
  Contents* contents = program.add_contents(held, buffer.is_writable);
  contents->is_output = true;
  if (buffer.is_writable) program.buffers->written.push_back({contents, buffer.slot, std::move(offsets)});
  return program.add_variable({buffer.variables[0], buffer.storage, row.type, contents, buffer.block->part_count() - 1,
                               held.frame == kUniformFrame ? Variable::Row::None : Variable::Row::OfInvocation});
}

// Null if it would not fit in `most_bytes`.
Variable* add_within(Program& program, Buffer& buffer, const Value& held, size_t most_bytes = SIZE_MAX) {
  const LaidOut row = lay_out(program, held.type, buffer.rule);
  const LaidOut whole = held.frame == kUniformFrame
                            ? row
                            : lay_out_array(program, row, program.invocations(), buffer.rule, spv::OpTypeArray);
  // Three alignments cover the padding before it.
  if (buffer.bytes.size() + whole.size + size_t{3} * whole.alignment + kBytesAfterMatrix > most_bytes) return nullptr;
  return add_to(program, buffer, held, row, whole);
}

void decorate_members(Program& program, const Buffer& buffer, spv::Decoration decoration) {
  for (Word member = 0; member < buffer.block->part_count(); ++member) {
    program.writer.add(Writer::Section::Annotations, spv::OpMemberDecorate,
                       {buffer.block->id, member, static_cast<Word>(decoration)});
  }
}

void supply_bytes(Program& program, Buffer& buffer) {
  const bool has_runtime_array = buffer.block->parts.back()->is(spv::OpTypeRuntimeArray);
  const size_t tail = buffer.block->has_matrix() && !has_runtime_array ? kBytesAfterMatrix : 0;
  buffer.bytes.resize((buffer.bytes.size() + tail + 3) / 4 * 4);
  run::Inputs& inputs = program.invention.inputs;
  (buffer.storage == spv::StorageClassPushConstant ? inputs.push_constants : inputs.buffers[buffer.slot]) =
      std::move(buffer.bytes);
}

void declare_buffer(Program& program, Buffer& buffer) {
  if (buffer.block == nullptr) return;
  Writer& writer = program.writer;
  supply_bytes(program, buffer);
  for (const Id variable : buffer.variables) program.global_variable(buffer.storage, buffer.block, 0, variable);
  for (Word member = 0; program.policy.has(Feature::Lines) && member < buffer.block->part_count(); ++member) {
    writer.add(Writer::Section::Names, spv::OpMemberName,
               joined({buffer.block->id, member}, encode_string(fmt::format("m{}", member))));
  }
  if (buffer.storage == spv::StorageClassPushConstant || !run::has_descriptor(buffer.slot)) return;
  for (const Id variable : buffer.variables) {
    bind_at(program, variable, buffer.slot.binding);
    if (buffer.variables.size() > 1) writer.decorate(variable, spv::DecorationAliased);
  }
  // The other stages need a feature to write to a buffer.
  const bool says_read_only = !writes_buffers(program) || program.random.coin();
  if (!buffer.is_writable && &buffer != &program.buffers->uniforms && says_read_only) {
    decorate_members(program, buffer, spv::DecorationNonWritable);
  } else if (buffer.is_writable && !program.policy.has(Feature::VulkanMemoryModel) &&
             program.random.percent(program.policy.hints / 2)) {
    decorate_members(program, buffer, spv::DecorationCoherent);
  }
}

// An input that holds it, as a pair of words or as one number.
Variable* add_address(Program& program, uint64_t address) {
  const bool is_wide = program.policy.has(Feature::Int64) && program.random.coin();
  const Value* held =
      program.blank(is_wide ? program.numeric({Kind::Int, 64}) : program.numeric(kUint32, 2), kUniformFrame);
  held->numbers[0].bits = address & held->type->element().mask();
  if (!is_wide) held->numbers[1].bits = address >> 32;
  return add_buffer_input(program, *held);
}

void add_forecasts(Program& program, const Buffers::Written& written) {
  const Value& held = written.contents->held;
  if (held.trust != Trust::Known) return;
  for (size_t index = 0; index < written.offsets.size(); ++index) {
    const Element element = held.type->elements[index % held.type->size()];
    const Number& number = held.numbers[index];
    program.invention.forecasts.push_back({written.slot, written.offsets[index], element.width,
                                           element.kind == Kind::Float, number.bits, number.real.low(),
                                           number.real.high()});
  }
}

}  // namespace

Buffers::Buffers(Program& program) {
  const Policy& policy = program.policy;
  const bool is_scalar = policy.has(Feature::ScalarLayout);
  const bool needs_new_class = policy.has_version(4) || policy.has(Feature::StorageBuffer16BitAccess) ||
                               policy.has(Feature::VariablePointersStorageBuffer);
  const bool has_new_class = needs_new_class || (policy.has_version(3) && program.random.coin());
  uniforms.rule = is_scalar ? LayoutRule::Scalar : LayoutRule::Uniform;
  push_constants = {spv::StorageClassPushConstant, is_scalar ? LayoutRule::Scalar : LayoutRule::Storage};
  shader_record = {
      .storage = spv::StorageClassShaderRecordBufferKHR, .rule = push_constants.rule, .slot = run::kShaderRecordSlot};
  inputs = {has_new_class ? spv::StorageClassStorageBuffer : spv::StorageClassUniform, push_constants.rule};
  outputs = storage_buffer_like(inputs, true);
}

bool fits_in_buffer(const Program& program, const Type* type) {
  return std::ranges::all_of(type->elements, [&](Element element) {
    if (element.width == 8) return program.policy.has(Feature::StorageBuffer8BitAccess);
    return element.width == 16 ? program.policy.has(Feature::StorageBuffer16BitAccess) : element.kind != Kind::Bool;
  });
}

Variable* add_buffer_input(Program& program, const Value& held) {
  Buffers& buffers = *program.buffers;
  Variable* variable = nullptr;
  if (!has_narrow_numbers(held.type) && program.policy.stage >= Stage::RayGeneration && program.random.percent(20)) {
    variable = add_within(program, buffers.shader_record, held, kShaderRecordBytes);
  } else if (!has_narrow_numbers(held.type) && program.random.percent(60)) {
    // An array among the push constants may only have an index that is uniform.
    const bool may_push = held.frame == kUniformFrame && !held.type->is_aggregate();
    if (may_push && program.random.coin()) {
      variable = add_within(program, buffers.push_constants, held, kPushConstantBytes);
    } else if (!is_padded_as_uniform(held) || program.policy.has(Feature::Padding)) {
      if (is_padded_as_uniform(held)) program.use(Feature::Padding);
      variable = add_within(program, buffers.uniforms, held, kUniformBufferBytes);
    }
  }
  return variable != nullptr ? variable : add_within(program, buffers.inputs, held);
}

Variable* add_buffer_output(Program& program, const Value& held) {
  return add_within(program, program.buffers->outputs, held);
}

Variable* add_runtime_array(Program& program, const Value& held, uint32_t& length) {
  if (program.buffers->runtime_arrays == kMostRuntimeArrays) return nullptr;
  ++program.buffers->runtime_arrays;
  Buffer buffer = storage_buffer_like(program.buffers->inputs, writes_buffers(program));
  const LaidOut row = lay_out(program, held.type, buffer.rule);
  length = program.invocations() + program.random.below(3);
  const LaidOut whole = lay_out_array(program, row, length, buffer.rule, spv::OpTypeRuntimeArray);
  Variable* variable = add_to(program, buffer, held, row, whole);
  variable->block = buffer.block;
  // The buffer is padded to whole words, which may hold another narrow row.
  length += static_cast<uint32_t>((0 - buffer.bytes.size()) % 4) / whole.type->stride;
  declare_buffer(program, buffer);
  return variable;
}

Variable* add_addressed_memory(Program& program, const Value& held) {
  if (program.buffers->addressed == kMostAddressed) return nullptr;
  const uint32_t number = program.buffers->addressed++;
  program.use(Feature::PhysicalStorageBufferAddresses);
  Buffer buffer{.storage = spv::StorageClassPhysicalStorageBuffer,
                .rule = program.buffers->inputs.rule,
                .is_writable = writes_buffers(program),
                .slot = run::addressed_slot(number)};
  Variable* variable = add_within(program, buffer, held);
  variable->block = buffer.block;
  variable->address = add_address(program, run::made_up_address(number));
  supply_bytes(program, buffer);
  return variable;
}

Variable* alias_of_addressed(Program& program, const Variable& variable) {
  const Value& address = variable.address->contents->held;
  Variable* alias = program.add_variable(variable);
  alias->address =
      add_address(program, address.numbers[0].bits | (address.numbers.size() > 1 ? address.numbers[1].bits << 32 : 0));
  return alias;
}

Variable* add_word_buffer(Program& program, const Value& held) {
  Buffer buffer = storage_buffer_like(program.buffers->inputs, true);
  LaidOut words{.size = held.type->size() * 4, .alignment = 16};
  Type* array = program.types.distinct(spv::OpTypeArray, held.type->parts);
  array->stride = 4;
  words.type = array;
  for (uint32_t offset = 0; offset < words.size; offset += 4) words.offsets.push_back(offset);
  Variable* variable = add_to(program, buffer, held, words, words);
  variable->contents->held.trust = Trust::Opaque;
  declare_buffer(program, buffer);
  return variable;
}

Variable* add_untyped_buffer(Program& program, const Value& held) {
  if (program.buffers->runtime_arrays == kMostRuntimeArrays) return nullptr;
  ++program.buffers->runtime_arrays;
  Writer& writer = program.writer;
  Buffer buffer = storage_buffer_like(program.buffers->inputs, false);
  Variable* variable = add_within(program, buffer, held);
  variable->block = buffer.block;
  supply_bytes(program, buffer);
  const Id pointer = writer.id_of(program.types.shared(kUntypedPointerType, {}, {buffer.storage}));
  writer.add(Writer::Section::Globals, kUntypedVariable,
             {pointer, variable->base, buffer.storage, writer.id_of(buffer.block)});
  program.interface.push_back(variable->base);
  bind_at(program, variable->base, buffer.slot.binding);
  decorate_members(program, buffer, spv::DecorationNonWritable);
  return variable;
}

Variable* alias_of_output(Program& program, const Variable& variable) {
  if (!program.policy.has(Feature::Aliasing)) return nullptr;
  program.use(Feature::Aliasing);
  Ids& variables = program.buffers->outputs.variables;
  if (variables.size() == 1) variables.push_back(program.writer.fresh());
  Variable* alias = program.add_variable(variable);
  alias->base = variables[1];
  return alias;
}

Word add_binding(Program& program, Id variable) {
  bind_at(program, variable, program.bindings);
  return program.bindings++;
}

void finish_buffers(Program& program) {
  Buffers& buffers = *program.buffers;
  for (Buffer* buffer :
       {&buffers.uniforms, &buffers.push_constants, &buffers.shader_record, &buffers.inputs, &buffers.outputs}) {
    declare_buffer(program, *buffer);
  }
  for (const Buffers::Written& written : buffers.written) add_forecasts(program, written);
}

}  // namespace morph::invent
