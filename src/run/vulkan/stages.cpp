#include "run/vulkan/stages.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "ir/annotations.h"
#include "run/interface/specialisation.h"
#include "run/vulkan/main_writer.h"
#include "run/vulkan/supplies.h"

namespace morph::run {
namespace {

void copy_placement(MainWriter& writer, Inst from, Id to) {
  for (const Inst annotation : decorations(from.module(), from.id())) {
    const Word which = annotation[annotation.is(spv::OpMemberDecorate) ? 2 : 1];
    if (which != spv::DecorationLocation && which != spv::DecorationComponent && which != spv::DecorationBlock)
      continue;
    Words operands = annotation.operands();
    operands[0] = to;
    writer.annotate(annotation.opcode(), operands);
  }
}

// Stages must agree on the whole type of a variable, not only on what lies at each location.
Id copy_varying_type(MainWriter& writer, Type type, const Inputs& inputs) {
  if (type.is_scalar()) return writer.type(type.opcode(), type.operands());
  if (!type.is_struct()) {
    const Id part = copy_varying_type(writer, type.part(), inputs);
    if (!type.is_array()) return writer.type(type.opcode(), {part, type.part_count()});
    const auto length = static_cast<Word>(specialised_value(type.def(1), inputs.specialisations));
    return writer.type(spv::OpTypeArray, {part, writer.constant(length)});
  }
  Ids members;
  for (uint32_t member = 0; member < type.part_count(); ++member) {
    members.push_back(copy_varying_type(writer, type.part(member), inputs));
  }
  const Id copy = writer.unique_type(spv::OpTypeStruct, members);
  copy_placement(writer, type, copy);
  return copy;
}

// Lane by lane, as a module may be able to load and store narrow numbers without being able to gather them.
Id pointer_to_lane(MainWriter& writer, Id variable, const Varying& varying, uint32_t lane, Id scalar) {
  Words path = varying.path;
  if (varying.type.is_vector()) path.push_back(lane);
  return writer.pointer_into(variable, path, scalar);
}

void write_fragment_inputs(MainWriter& writer, const Module& module, const Interface& fragment, const Inputs& inputs,
                           const std::function<Id(uint32_t word)>& word_at_corner) {
  std::map<Id, Id> outputs;
  for (const Varying& input : fragment.inputs) {
    Id& output = outputs[input.variable.id()];
    if (output == 0) {
      output =
          writer.variable(spv::StorageClassOutput, copy_varying_type(writer, input.variable.type().pointee(), inputs));
      copy_placement(writer, input.variable, output);
    }
    const Type scalar = module.type(copy_varying_type(writer, input.type.scalar(), inputs));
    for (uint32_t lane = 0; lane < input.type.lanes(); ++lane) {
      Ids words = {word_at_corner(input.first_word(lane))};
      if (scalar.width() == 64) words.push_back(word_at_corner(input.first_word(lane) + 1));
      writer.statement(spv::OpStore,
                       {pointer_to_lane(writer, output, input, lane, scalar.id()), writer.scalar_of(words, scalar)});
    }
  }
}

void declare_varying_capabilities(MainWriter& writer, const std::vector<Varying>& varyings) {
  std::set<Word> capabilities = {spv::CapabilityShader};
  for (const Varying& varying : varyings) {
    const bool is_float = varying.type.scalar().is_float();
    if (varying.type.width() == 16) capabilities.insert(spv::CapabilityStorageInputOutput16);
    if (varying.type.width() == 64) capabilities.insert(is_float ? spv::CapabilityFloat64 : spv::CapabilityInt64);
  }
  for (const Word capability : capabilities) writer.add_to(Section::Capabilities, spv::OpCapability, {capability});
}

std::optional<Varying> find_built_in(Inst entry_point, spv::BuiltIn which) {
  const Module& module = entry_point.module();
  for (const Inst variable : listed_variables(entry_point)) {
    const Type type = variable.type().pointee();
    if (decoration(module, variable.id(), spv::DecorationBuiltIn) == which) return Varying{variable, {}, type};
    for (uint32_t member = 0; type.is_struct() && member < type.part_count(); ++member) {
      if (member_decoration(module, type.id(), member, spv::DecorationBuiltIn) == which) {
        return Varying{variable, {member}, type.part(member)};
      }
    }
  }
  return std::nullopt;
}

Id declare_capture_buffer(MainWriter& writer, Word version, Slot slot) {
  const bool modern = version >= spirv_version(1, 3);
  const Id array = writer.unique_type(spv::OpTypeRuntimeArray, {writer.uint_type()});
  const Id block = writer.unique_type(spv::OpTypeStruct, {array});
  const Id buffer = writer.variable(modern ? spv::StorageClassStorageBuffer : spv::StorageClassUniform, block);
  writer.annotate(spv::OpDecorate, {array, spv::DecorationArrayStride, 4});
  writer.annotate(spv::OpDecorate, {block, modern ? spv::DecorationBlock : spv::DecorationBufferBlock});
  writer.annotate(spv::OpMemberDecorate, {block, 0, spv::DecorationOffset, 0});
  writer.annotate(spv::OpDecorate, {buffer, spv::DecorationDescriptorSet, slot.set});
  writer.annotate(spv::OpDecorate, {buffer, spv::DecorationBinding, slot.binding});
  return buffer;
}

class VertexCapturer {
 public:
  explicit VertexCapturer(CapturedVertexShader& shader)
      : shader_(shader), module_(shader.module), interface_(reflect(module_, shader.inputs)), writer_(module_) {}

  void rewrite() {
    while (interface_.resource_at(shader_.buffer) != nullptr) ++shader_.buffer.binding;
    buffer_ = declare_capture_buffer(writer_, module_.version(), shader_.buffer);
    const Id vertex = index_input(spv::BuiltInVertexIndex);
    first_word_ = writer_.value(spv::OpIMul, writer_.uint_type(), {item_of(vertex), writer_.constant(4)});
    // Points must have a size.
    writer_.statement(spv::OpStore,
                      {built_in_pointer(spv::BuiltInPointSize, spv::StorageClassOutput, writer_.float_type()),
                       writer_.cast(writer_.constant(std::bit_cast<Word>(1.0F)), writer_.float_type())});
    const Id count = writer_.constant(shader_.inputs.vertex_count);
    const Id wanted = writer_.value(spv::OpULessThan, writer_.bool_type(), {vertex, count});
    const Block body = writer_.add_block();
    const Block end = writer_.add_block();
    writer_.statement(spv::OpSelectionMerge, {end.id(), spv::SelectionControlMaskNone});
    writer_.statement(spv::OpBranchConditional, {wanted, body.id(), end.id()});
    writer_.continue_in(body);
    writer_.value(spv::OpFunctionCall, writer_.type(spv::OpTypeVoid, {}), {interface_.entry_point[1]});
    copy_outputs();
    writer_.statement(spv::OpBranch, {end.id()});
    writer_.continue_in(end);
    writer_.statement(spv::OpReturn);
    replace_entry_point();
  }

 private:
  Id built_in_pointer(spv::BuiltIn which, spv::StorageClass storage, Id type) {
    const auto found = find_built_in(interface_.entry_point, which);
    return found ? writer_.pointer_into(found->variable.id(), found->path, found->type.id())
                 : writer_.built_in(storage, type, which);
  }

  Id index_input(spv::BuiltIn which) {
    return writer_.cast(writer_.load(built_in_pointer(which, spv::StorageClassInput, writer_.uint_type())),
                        writer_.uint_type());
  }

  Id item_of(Id vertex) {
    if (shader_.inputs.instance_count == 1) return vertex;
    const Id instance = index_input(spv::BuiltInInstanceIndex);
    const Id first =
        writer_.value(spv::OpIMul, writer_.uint_type(), {instance, writer_.constant(shader_.inputs.vertex_count)});
    return writer_.value(spv::OpIAdd, writer_.uint_type(), {first, vertex});
  }

  uint32_t add_output(Output::Sort sort, Slot slot, spv::ImageFormat format) {
    const uint32_t count = shader_.inputs.vertex_count * shader_.inputs.instance_count;
    shader_.outputs.push_back({sort, slot, format, shader_.inputs.vertex_count, Bytes(count * sizeof(LocationValue))});
    return static_cast<uint32_t>(shader_.outputs.size() - 1) * count * 4;
  }

  void copy_outputs() {
    std::map<uint32_t, uint32_t> starts;
    for (const auto& [location, format] : location_formats(interface_.outputs)) {
      starts[location] = add_output(Output::Sort::Varying, {0, location}, format);
    }
    for (const Varying& output : interface_.outputs) copy_output(output, starts);
    if (const auto position = find_built_in(interface_.entry_point, spv::BuiltInPosition)) {
      copy_output(*position, {{0, add_output(Output::Sort::Position, {}, spv::ImageFormatRgba32f)}});
    }
    for (const spv::BuiltIn which : {spv::BuiltInPointSize, spv::BuiltInLayer, spv::BuiltInViewportIndex})
      copy_built_in(which);
    // A block may declare these without the capability to use them.
    for (const Inst capability : module_.section(Section::Capabilities)) {
      if (capability[0] == spv::CapabilityClipDistance) copy_built_in(spv::BuiltInClipDistance);
      if (capability[0] == spv::CapabilityCullDistance) copy_built_in(spv::BuiltInCullDistance);
    }
  }

  void copy_built_in(spv::BuiltIn which) {
    const auto whole = find_built_in(interface_.entry_point, which);
    const auto is_copied = [&](const Output& output) {
      return output.sort == Output::Sort::BuiltIn && output.slot.binding == which;
    };
    if (!whole || std::ranges::any_of(shader_.outputs, is_copied)) return;
    const bool is_array = whole->type.is_array();
    const uint64_t count = is_array ? specialised_value(whole->type.def(1), shader_.inputs.specialisations) : 1;
    uint32_t start = 0;
    for (uint32_t index = 0; index < count; ++index) {
      Varying part{whole->variable, whole->path, is_array ? whole->type.part() : whole->type, 0, index % 4};
      if (is_array) part.path.push_back(index);
      if (index % 4 == 0) start = add_output(Output::Sort::BuiltIn, {0, which, index / 4}, wide_format(part.type));
      copy_output(part, {{0, start}});
    }
  }

  void copy_output(const Varying& output, const std::map<uint32_t, uint32_t>& starts) {
    const Id pointer_type = writer_.pointer_to(module_.type_of(buffer_).storage_class(), writer_.uint_type());
    for (uint32_t lane = 0; lane < output.type.lanes(); ++lane) {
      const Id scalar =
          writer_.load(pointer_to_lane(writer_, output.variable.id(), output, lane, output.type.scalar().id()));
      uint32_t offset = starts.at(output.first_word(lane) / 4) + output.first_word(lane) % 4;
      for (const Id word : writer_.words_of(scalar)) {
        const Id index = writer_.value(spv::OpIAdd, writer_.uint_type(), {first_word_, writer_.constant(offset++)});
        const Id pointer = writer_.value(spv::OpAccessChain, pointer_type, {buffer_, writer_.constant(0), index});
        writer_.statement(spv::OpStore, {pointer, word});
      }
    }
  }

  void replace_entry_point() {
    Words operands = interface_.entry_point.operands();
    for (const Inst mode : module_.section(Section::ExecutionModes)) {
      if (mode[0] == operands[1]) module_.set_operand(mode, 0, writer_.id());
    }
    operands[1] = writer_.id();
    operands.insert(operands.end(), writer_.interface_additions().begin(), writer_.interface_additions().end());
    module_.rewrite(interface_.entry_point, spv::OpEntryPoint, operands);
  }

  CapturedVertexShader& shader_;
  Module& module_;
  Interface interface_;
  MainWriter writer_;
  Id buffer_ = 0;
  Id first_word_ = 0;
};

}  // namespace

Words covering_vertex_shader(const Interface& fragment, const Inputs& inputs) {
  Module module;
  const bool narrow =
      std::ranges::any_of(fragment.inputs, [](const Varying& input) { return input.type.width() == 16; });
  if (narrow) module.set_version(spirv_version(1, 3));
  MainWriter writer(module);
  declare_varying_capabilities(writer, fragment.inputs);
  writer.add_to(Section::MemoryModel, spv::OpMemoryModel, {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  const Id vertex = writer.load(writer.built_in(spv::StorageClassInput, writer.uint_type(), spv::BuiltInVertexIndex));
  // Corners 1 and 2 change places to make it counter-clockwise.
  const Id at_first = writer.value(spv::OpIEqual, writer.bool_type(), {vertex, writer.constant(0)});
  const Id at_second = writer.value(spv::OpIEqual, writer.bool_type(), {vertex, writer.constant(2)});
  const auto choose = [&](Word first, Word second, Word third) {
    const Id later =
        writer.value(spv::OpSelect, writer.uint_type(), {at_second, writer.constant(second), writer.constant(third)});
    return writer.value(spv::OpSelect, writer.uint_type(), {at_first, writer.constant(first), later});
  };

  Ids coordinates;
  for (const auto& axis :
       {std::array{-1.0F, 3.0F, -1.0F}, {-1.0F, -1.0F, 3.0F}, {0.5F, 0.5F, 0.5F}, {1.0F, 1.0F, 1.0F}}) {
    const auto bits = std::bit_cast<std::array<Word, 3>>(axis);
    coordinates.push_back(writer.cast(choose(bits[0], bits[1], bits[2]), writer.float_type()));
  }
  const Id vec4 = writer.type(spv::OpTypeVector, {writer.float_type(), 4});
  writer.statement(spv::OpStore, {writer.built_in(spv::StorageClassOutput, vec4, spv::BuiltInPosition),
                                  writer.value(spv::OpCompositeConstruct, vec4, coordinates)});
  write_fragment_inputs(writer, module, fragment, inputs, [&](uint32_t word) {
    const std::vector<LocationValue>& corners = values_at_location(inputs, word / 4, 3);
    return choose(corners[0][word % 4], corners[1][word % 4], corners[2][word % 4]);
  });
  writer.statement(spv::OpReturn);

  Words entry = {spv::ExecutionModelVertex, writer.id()};
  std::ranges::copy(encode_string("main"), std::back_inserter(entry));
  std::ranges::copy(writer.interface_additions(), std::back_inserter(entry));
  writer.add_to(Section::EntryPoints, spv::OpEntryPoint, entry);
  return module.words();
}

CapturedVertexShader capture_vertex_outputs(const Module& module, const Inputs& inputs) {
  CapturedVertexShader shader{module, inputs};
  VertexCapturer(shader).rewrite();
  shader.inputs.buffers[shader.buffer] =
      Bytes(shader.outputs.size() * inputs.vertex_count * inputs.instance_count * sizeof(LocationValue));
  return shader;
}

void unpack_captured(const CapturedVertexShader& shader, std::vector<Output>& outputs) {
  const auto buffer = std::ranges::find(outputs, shader.buffer, &Output::slot);
  if (buffer == outputs.end()) return;
  const Bytes bytes = std::move(buffer->bytes);
  outputs.erase(buffer);
  const uint8_t* next = bytes.data();
  for (Output output : shader.outputs) {
    std::copy_n(next, output.bytes.size(), output.bytes.begin());
    next += output.bytes.size();
    outputs.push_back(std::move(output));
  }
}

}  // namespace morph::run
