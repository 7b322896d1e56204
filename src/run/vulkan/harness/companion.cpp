#include "run/vulkan/harness/companion.h"

#include <algorithm>

#include "base/error.h"
#include "ir/annotations.h"
#include "run/vulkan/harness/capture.h"
#include "run/vulkan/supplies.h"

namespace morph::run {
namespace {

bool is_between_stages(spv::StorageClass storage) {
  return storage == spv::StorageClassInput || storage == spv::StorageClassOutput;
}

}  // namespace

Companion::Companion(spv::ExecutionModel stage, const Interface& tested, Harness& harness)
    : stage_(stage), tested_(tested), harness_(harness), launch_(launch_of(tested, harness.inputs)) {
  declare_stage();
  code_.add_to(Section::MemoryModel, spv::OpMemoryModel, {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  main_ = code_.begin_function();
}

void Companion::declare_stage() {
  const auto extend = [&](spv::Capability capability, std::string_view extension) {
    module_.set_version(spirv_version(1, 4));
    code_.enable(capability);
    code_.add_to(Section::Extensions, spv::OpExtension, encode_string(extension));
  };
  code_.enable(spv::CapabilityShader);
  if (stage_of(stage_)->has_arrayed_inputs) code_.enable(spv::CapabilityTessellation);
  if (harness_.pipeline == Harness::Pipeline::Mesh) extend(spv::CapabilityMeshShadingEXT, "SPV_EXT_mesh_shader");
  if (harness_.pipeline == Harness::Pipeline::Rays) extend(spv::CapabilityRayTracingKHR, "SPV_KHR_ray_tracing");
}

void Companion::mode(spv::ExecutionMode which, const Words& operands) {
  Words all = {main_.id(), which};
  all.insert(all.end(), operands.begin(), operands.end());
  code_.add_to(Section::ExecutionModes, spv::OpExecutionMode, all);
}

void Companion::copy_placement(Inst from, Id to) {
  constexpr std::array<Word, 6> kMatched = {spv::DecorationLocation, spv::DecorationComponent,
                                            spv::DecorationBlock,    spv::DecorationBuiltIn,
                                            spv::DecorationPatch,    spv::DecorationPerPrimitiveEXT};
  for (const Inst annotation : decorations(from.module(), from.id())) {
    const Word which = annotation[annotation.is(spv::OpMemberDecorate) ? 2 : 1];
    if (std::ranges::count(kMatched, which) == 0) continue;
    if (which == spv::DecorationPerPrimitiveEXT && harness_.pipeline != Harness::Pipeline::Mesh) {
      fail("cannot supply an input for each primitive");
    }
    Words operands = annotation.operands();
    operands[0] = to;
    code_.add_to(Section::Annotations, annotation.opcode(), operands);
  }
}

// An address is only passed on, so two words serve.
Id Companion::copy_scalar(Type scalar, spv::StorageClass storage) {
  if (scalar.is_pointer()) return code_.vector_of(code_.uint_type(), 2);
  if (!scalar.is_scalar()) fail("cannot pass an {} between stages", op_name(scalar.opcode()));
  if (scalar.width() == 64) code_.enable(scalar.is_float() ? spv::CapabilityFloat64 : spv::CapabilityInt64);
  if (scalar.width() == 8) code_.enable(spv::CapabilityInt8);
  if (scalar.width() == 16 && is_between_stages(storage)) {
    module_.set_version(std::max(module_.version(), spirv_version(1, 3)));
    code_.enable(spv::CapabilityStorageInputOutput16);
  } else if (scalar.width() == 16) {
    code_.enable(scalar.is_float() ? spv::CapabilityFloat16 : spv::CapabilityInt16);
  }
  return code_.type(scalar.opcode(), scalar.operands());
}

// Stages must agree on the whole type of a variable, not only on what lies at each location.
Id Companion::copy_type(Type type, spv::StorageClass storage) {
  if (!type.is_composite()) return copy_scalar(type, storage);
  if (!type.is_struct()) {
    const Id part = copy_type(type.part(), storage);
    if (!type.is_array()) return code_.type(type.opcode(), {part, type.part_count()});
    return code_.array_of(part, static_cast<Word>(specialised_value(type.def(1), harness_.inputs.specialisations)));
  }
  Ids members;
  for (uint32_t member = 0; member < type.part_count(); ++member)
    members.push_back(copy_type(type.part(member), storage));
  const Id copy = code_.unique_type(spv::OpTypeStruct, members);
  if (is_between_stages(storage)) copy_placement(type, copy);
  return copy;
}

Id Companion::counterpart(Inst variable, spv::StorageClass storage, Rate rate, uint32_t vertices) {
  Id& made = counterparts_[variable.id()];
  if (made != 0) return made;
  const bool is_arrayed = rate == Rate::Vertex || rate == Rate::Primitive;
  const Type pointee = variable.type().pointee();
  const Id item = copy_type(is_arrayed ? pointee.part() : pointee, storage);
  made = code_.variable(storage, is_arrayed && vertices != 0 ? code_.array_of(item, vertices) : item);
  if (is_between_stages(storage)) copy_placement(variable, made);
  return made;
}

// Lane by lane, as a module may be able to load and store narrow numbers without being able to gather them.
Id Companion::pointer_to_lane(Id variable, Id vertex, const Varying& varying, uint32_t lane) {
  Words path = varying.path;
  if (varying.type.is_vector()) path.push_back(lane);
  return code_.pointer_into(variable, vertex, path,
                            code_.type(varying.type.scalar().opcode(), varying.type.scalar().operands()));
}

void Companion::write_inputs(Rate rate, const WordSource& source, Id vertex) {
  for (const Varying& input : tested_.inputs) {
    if (input.rate != rate || !may_use_built_in(tested_, input.built_in)) continue;
    if (input.built_in == spv::BuiltInClipDistance) code_.enable(spv::CapabilityClipDistance);
    if (input.built_in == spv::BuiltInCullDistance) code_.enable(spv::CapabilityCullDistance);
    if (input.built_in == spv::BuiltInPointSize && vertex != 0) code_.enable(spv::CapabilityTessellationPointSize);
    const auto storage =
        input.location < kPayloadLocations ? spv::StorageClassOutput : spv::StorageClassTaskPayloadWorkgroupEXT;
    const Id output = counterpart(input.variable, storage, rate, vertex != 0 ? launch_.input_vertices : 0);
    for (uint32_t lane = 0; lane < input.type.lanes(); ++lane) {
      Ids words = {source(input, input.first_word(lane))};
      if (input.type.width() == 64) words.push_back(source(input, input.first_word(lane) + 1));
      const Id pointer = pointer_to_lane(output, vertex, input, lane);
      code_.store(pointer, code_.scalar_of(words, module_.type_of(pointer).pointee()));
    }
  }
}

Companion::WordSource Companion::given_at(Id item) {
  return [this, offset = code_.times(item, 4)](const Varying& input, uint32_t word) {
    // Any value will do that a linker cannot fold.
    if (harness_.use == HarnessUse::Compile) return code_.times(offset, word + 2);
    const Slot slot = harness_.buffer_slot();
    if (buffer_ == 0) buffer_ = code_.word_buffer(slot.set, slot.binding, false);
    const auto [start, is_new] = starts_.try_emplace(word / 4);
    if (is_new) {
      const auto count = static_cast<uint32_t>(launch_.input_values(input.rate));
      const LocationValue* values = values_at_location(harness_.inputs, word / 4, count).data();
      start->second = harness_.add_to_buffer({reinterpret_cast<const uint8_t*>(values), count * sizeof(LocationValue)});
    }
    return code_.load(code_.pointer_to_word(buffer_, code_.sum(offset, code_.constant(start->second + word % 4))));
  };
}

void Companion::write_position(const Ids& coordinates) {
  const Id vec4 = code_.vector_of(code_.float_type(), 4);
  const Id position = code_.built_in(spv::StorageClassOutput, vec4, spv::BuiltInPosition);
  code_.store(position, code_.value(spv::OpCompositeConstruct, vec4, coordinates));
}

// Integers and doubles cannot be interpolated.
Id Companion::read_counterpart(const Varying& output) {
  const bool is_new = !counterparts_.contains(output.variable.id());
  const bool is_fragment = stage_ == spv::ExecutionModelFragment;
  const Id variable =
      counterpart(output.variable, spv::StorageClassInput, output.rate, is_fragment ? 0 : launch_.output_vertices);
  const bool must_be_flat = std::ranges::any_of(tested_.outputs, [&](const Varying& other) {
    return other.variable == output.variable && (!other.type.scalar().is_float() || other.type.width() == 64);
  });
  if (is_new && is_fragment && must_be_flat) code_.decorate(variable, spv::DecorationFlat);
  return variable;
}

Id Companion::digest_outputs() {
  Id digest = code_.constant(0);
  for (const Varying& output : tested_.outputs) {
    // Only the first stream is rasterised.
    const bool is_passed_on =
        decoration(output.variable.module(), output.variable.id(), spv::DecorationStream).value_or(0) == 0;
    if (!is_passed_on) continue;
    const Id variable = read_counterpart(output);
    const Id vertex = output.is_arrayed() && stage_ != spv::ExecutionModelFragment ? code_.constant(0) : 0;
    for (uint32_t lane = 0; lane < output.type.lanes(); ++lane) {
      for (const Id word : code_.words_of(code_.load(pointer_to_lane(variable, vertex, output, lane)))) {
        digest = code_.sum(digest, word);
      }
    }
  }
  return digest;
}

void Companion::finish(spv::Op terminator, const Words& operands) {
  code_.statement(terminator, operands);
  Words entry = {stage_, main_.id()};
  std::ranges::copy(encode_string("main"), std::back_inserter(entry));
  std::ranges::copy(code_.interface_additions(), std::back_inserter(entry));
  code_.add_to(Section::EntryPoints, spv::OpEntryPoint, entry);
  harness_.companions.push_back(module_.words());
}

void add_feeding_vertex_shader(const Interface& tested, Harness& harness, Harness::Topology topology) {
  const Launch launch = launch_of(tested, harness.inputs);
  harness.draw(topology, capped_product(launch.input_rows, launch.input_vertices));
  Companion feeder(spv::ExecutionModelVertex, tested, harness);
  feeder.write_inputs(Rate::Vertex, feeder.given_at(feeder.input(spv::BuiltInVertexIndex)));
  feeder.finish();
}

void add_reading_fragment_shader(const Interface& tested, Harness& harness) {
  if (harness.use == HarnessUse::Run) return;
  Companion reader(spv::ExecutionModelFragment, tested, harness);
  ShaderWriter& code = reader.code();
  reader.mode(spv::ExecutionModeOriginUpperLeft);
  const Id colour = code.variable(spv::StorageClassOutput, code.uint_type());
  code.decorate(colour, spv::DecorationLocation, {0});
  // An evaluation shader stands between it and a control shader.
  const bool is_next = tested.stage != spv::ExecutionModelTessellationControl;
  code.store(colour, is_next ? reader.digest_outputs() : code.constant(1));
  reader.finish();
}

}  // namespace morph::run
