#include "run/vulkan/harness/capture.h"

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "ir/annotations.h"
#include "run/vulkan/needs.h"

namespace morph::run {
namespace {

// Every device can bind this much.
constexpr uint64_t kMostCapturedBytes = 128 * kMebibyte;

// Each whole, whether it is a variable or a member of a block.
std::vector<Varying> built_ins_of(const StageVariable& shared) {
  const Module& module = shared.variable.module();
  Varying whole{.variable = shared.variable, .type = shared.variable.type().pointee(), .rate = shared.rate};
  if (whole.is_arrayed()) whole.type = whole.type.part();
  if (const auto which = decoration(module, shared.variable.id(), spv::DecorationBuiltIn)) {
    whole.built_in = static_cast<spv::BuiltIn>(*which);
    return {whole};
  }
  std::vector<Varying> members;
  for (uint32_t member = 0; whole.type.is_struct() && member < whole.type.part_count(); ++member) {
    const auto which = member_decoration(module, whole.type.id(), member, spv::DecorationBuiltIn);
    if (!which) continue;
    members.push_back(
        {whole.variable, {member}, whole.type.part(member), 0, 0, whole.rate, static_cast<spv::BuiltIn>(*which)});
  }
  return members;
}

std::pair<Output::Sort, Slot> output_holding(const Varying& varying, uint32_t word) {
  if (varying.built_in == spv::BuiltInPosition) return {Output::Sort::Position, {}};
  if (varying.built_in != spv::BuiltInMax) return {Output::Sort::BuiltIn, {0, varying.built_in, word / 4}};
  return {word / 4 < kPayloadLocations ? Output::Sort::Varying : Output::Sort::Payload,
          {0, word / 4 % kPayloadLocations}};
}

spv::Capability point_size_capability(spv::ExecutionModel stage) {
  if (stage == spv::ExecutionModelGeometry) return spv::CapabilityGeometryPointSize;
  const bool tessellates =
      stage == spv::ExecutionModelTessellationControl || stage == spv::ExecutionModelTessellationEvaluation;
  return tessellates ? spv::CapabilityTessellationPointSize : spv::CapabilityShader;
}

}  // namespace

bool may_use_built_in(const Interface& interface, spv::BuiltIn which) {
  const Module& module = interface.entry_point.module();
  if (which == spv::BuiltInClipDistance) return module.has_capability(spv::CapabilityClipDistance);
  if (which == spv::BuiltInCullDistance) return module.has_capability(spv::CapabilityCullDistance);
  const spv::Capability sizes = point_size_capability(interface.stage);
  return which != spv::BuiltInPointSize || sizes == spv::CapabilityShader || module.has_capability(sizes);
}

Capture::Capture(Harness& harness, Output::Row row)
    : harness_(harness),
      module_(harness.module),
      row_(row),
      code_(module_),
      interface_(reflect(module_, harness.inputs)),
      launch_(launch_of(interface_, harness.inputs)) {
  keep_only_entry_point();
  // A later stage then keeps the outputs alive, and not every device can store from the stages before it.
  if (harness.use == HarnessUse::Compile && interface_.stage != spv::ExecutionModelTaskEXT) return;
  const Slot slot = harness.buffer_slot();
  buffer_ = code_.word_buffer(slot.set, slot.binding, true);
  for (const Varying& output : interface_.outputs) add_part(output);
  for (const StageVariable& shared : stage_variables(interface_.entry_point)) {
    if (!shared.is_output) continue;
    for (const Varying& whole : built_ins_of(shared)) add_built_in(whole);
  }
}

// Another would have to list the new variables too, if it shares a function.
void Capture::keep_only_entry_point() {
  for (const Inst mode : module_.section(Section::ExecutionModes)) {
    if (mode[0] != interface_.entry_point[1]) module_.erase(mode);
  }
  for (const Inst other : module_.section(Section::EntryPoints)) {
    if (other != interface_.entry_point) module_.erase(other);
  }
}

void Capture::add_built_in(Varying whole) {
  if (!may_use_built_in(interface_, whole.built_in)) return;
  if (!whole.type.is_array()) return add_part(whole);
  const uint64_t count = specialised_value(whole.type.def(1), harness_.inputs.specialisations);
  whole.type = whole.type.part();
  whole.path.push_back(0);
  for (uint32_t index = 0; index < count; ++index) {
    whole.path.back() = whole.component = index;
    add_part(whole);
  }
}

void Capture::add_part(const Varying& varying) {
  Output like{.format = wide_format(varying.type), .width = launch_.output_vertices};
  if (varying.type.scalar().is_bool()) like.format = spv::ImageFormatRgba32ui;
  if (varying.rate == Rate::Primitive) {
    like.width = launch_.output_primitives;
    like.item = Output::Item::Primitive;
  } else if (varying.rate == Rate::Row) {
    like.width = 1;
    like.item = Output::Item::WholeRow;
  }
  Part part{varying};
  for (uint32_t word = varying.first_word(0); word < varying.first_word(varying.type.lanes()); ++word) {
    std::tie(like.sort, like.slot) = output_holding(varying, word);
    part.starts.push_back(start_of(like) + word % 4);
  }
  parts_.push_back(std::move(part));
}

uint32_t Capture::start_of(Output like) {
  const auto [entry, is_new] = starts_.try_emplace({like.sort, like.slot});
  if (!is_new) return entry->second;
  const uint64_t bytes = uint64_t{capped_product(like.width, launch_.output_rows)} * sizeof(LocationValue);
  if (harness_.inputs.buffers.at(harness_.buffer_slot()).size() + bytes > kMostCapturedBytes) {
    fail("its outputs take more than {} MiB", kMostCapturedBytes / kMebibyte);
  }
  like.row = row_;
  like.bytes.resize(bytes);
  entry->second = harness_.add_to_buffer(like.bytes);
  harness_.captured.push_back({std::move(like), entry->second});
  return entry->second;
}

uint32_t Capture::add_call(spv::Op opcode, Output::Item item) {
  if (buffer_ == 0) return 0;
  return start_of({.sort = Output::Sort::Call,
                   .slot = {0, opcode},
                   .format = spv::ImageFormatRgba32ui,
                   .width = item == Output::Item::WholeRow ? 1 : launch_.output_vertices,
                   .item = item});
}

std::vector<Inst> Capture::instructions(std::initializer_list<spv::Op> opcodes) const {
  std::vector<Inst> found;
  for_each_instruction(module_, [&](Inst inst) {
    if (std::ranges::count(opcodes, inst.opcode()) != 0) found.push_back(inst);
  });
  return found;
}

Id Capture::pointer_to_built_in(spv::BuiltIn which, spv::StorageClass storage, Id type) {
  for (const StageVariable& shared : stage_variables(interface_.entry_point)) {
    if (shared.variable[0] != storage) continue;
    for (const Varying& whole : built_ins_of(shared)) {
      if (whole.built_in == which) return code_.pointer_into(whole.variable.id(), 0, whole.path, whole.type.id());
    }
  }
  Id& added = added_built_ins_[which];
  if (added == 0) added = code_.built_in(storage, type, which);
  return added;
}

Id Capture::load_built_in(spv::BuiltIn which, Id type) {
  return code_.load(pointer_to_built_in(which, spv::StorageClassInput, type));
}

Id Capture::input(spv::BuiltIn which, uint32_t lane) {
  const bool is_vector = which == spv::BuiltInWorkgroupId;
  const Id whole = load_built_in(which, is_vector ? code_.vector_of(code_.uint_type(), 3) : code_.uint_type());
  if (!is_vector) return code_.as_uint(whole);
  return code_.as_uint(code_.value(spv::OpCompositeExtract, module_.type_of(whole).scalar().id(), {whole, lane}));
}

Id Capture::workgroup_row() {
  Id row = input(spv::BuiltInWorkgroupId, 2);
  for (const uint32_t axis : {1U, 0U}) {
    row = code_.times(row, harness_.inputs.groups[axis]);
    row = code_.sum(row, input(spv::BuiltInWorkgroupId, axis));
  }
  return row;
}

void Capture::store_words(uint32_t start, Id item, const Ids& words) {
  const Id offset = code_.times(item, 4);
  for (const Id word : words) store_word(code_.sum(offset, code_.constant(start++)), word);
}

// Lane by lane, as a module may be able to load and store narrow numbers without being able to gather them.
void Capture::copy_outputs(Rate rate, Id item, Id vertex) {
  const Id offset = code_.times(item, 4);
  for (const auto& [varying, starts] : parts_) {
    if (varying.rate != rate) continue;
    auto start = starts.begin();
    for (uint32_t lane = 0; lane < varying.type.lanes(); ++lane) {
      Words path = varying.path;
      if (varying.type.is_vector()) path.push_back(lane);
      const Id scalar = code_.load(code_.pointer_into(varying.variable.id(), vertex, path, varying.type.scalar().id()));
      for (const Id word : code_.words_of(scalar)) store_word(code_.sum(offset, code_.constant(*start++)), word);
    }
  }
}

void Capture::write_point_size() {
  code_.enable(point_size_capability(interface_.stage));
  const Id pointer = pointer_to_built_in(spv::BuiltInPointSize, spv::StorageClassOutput, code_.float_type());
  code_.store(pointer, code_.float_constant(1));
}

// Without the Vulkan memory model, a barrier orders a control shader's outputs by itself.
void Capture::barrier() {
  Word semantics = interface_.stage == spv::ExecutionModelTaskEXT ? Word{spv::MemorySemanticsWorkgroupMemoryMask} : 0;
  if (module_.has_capability(spv::CapabilityVulkanMemoryModel)) semantics |= spv::MemorySemanticsOutputMemoryMask;
  if (semantics != 0) semantics |= spv::MemorySemanticsAcquireReleaseMask;
  code_.statement(spv::OpControlBarrier, {code_.constant(spv::ScopeWorkgroup),
                                          code_.constant(semantics != 0 ? spv::ScopeWorkgroup : spv::ScopeInvocation),
                                          code_.constant(semantics)});
}

void Capture::wrap(const std::function<void()>& before, const std::function<void()>& after) {
  const Id old_main = interface_.entry_point[1];
  const Id new_main = code_.begin_function().id();
  const auto run = [&] {
    code_.call(old_main);
    after();
  };
  before();
  if (harness_.use == HarnessUse::Idle) {
    const Id first_word = code_.load(code_.pointer_to_word(buffer_, code_.constant(0)));
    code_.when(code_.equals(first_word, 1), run);
  } else {
    run();
  }
  code_.statement(spv::OpReturn);
  for (const Inst mode : module_.section(Section::ExecutionModes)) module_.set_operand(mode, 0, new_main);
  module_.set_operand(interface_.entry_point, 1, new_main);
}

void Capture::finish() {
  Words operands = interface_.entry_point.operands();
  operands.insert(operands.end(), code_.interface_additions().begin(), code_.interface_additions().end());
  module_.rewrite(interface_.entry_point, spv::OpEntryPoint, operands);
}

}  // namespace morph::run
