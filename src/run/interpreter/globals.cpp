#include <algorithm>
#include <bit>
#include <map>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "run/images/texel.h"
#include "run/interface/layout.h"
#include "run/interpreter/memory.h"

// Types, constants and global variables, and the memory behind descriptors.
namespace morph::run::interpreter {
namespace {

constexpr uint32_t kMaxDescriptors = 1U << 16;

class GlobalDecoder {
 public:
  explicit GlobalDecoder(Decoder& decoder)
      : decoder_(decoder), module_(decoder.module), inputs_(decoder.machine.inputs), source_(decoder.source) {}

  // Members are not told apart, as an address does not say which block it points into.
  void add_addressed_memories() {
    if (decoder_.machine.address_starts.empty()) return;
    const bool is_coherent = std::ranges::any_of(module_.section(Section::Globals), [&](Inst inst) {
      const Type type(inst);
      return type.storage_class() == spv::StorageClassPhysicalStorageBuffer &&
             !coherent_members(type.pointee()).empty();
    });
    for (uint32_t number = 0; number < decoder_.machine.address_starts.size(); ++number) {
      Memory& memory = memories().emplace_back(supplied_memory(Output::Sort::Buffer, addressed_slot(number)));
      memory.is_writable = true;
      if (is_coherent) memory.coherent.push_back({0, kMemoryStride});
    }
  }

  void decode(Inst inst) {
    if (inst.type_id() == 0) return decoder_.define_type(inst);
    if (decoder_.shape(inst.type_id()).cells > kMaxCells) return;
    decoder_.begin(inst, inst.is(spv::OpSpecConstantOp) ? 1 : 0);
    const size_t first_op = decoder_.program.ops.size();
    try {
      if (is_any_variable(inst)) return decode_variable(inst);
      decode_constant(inst);
    } catch (const Lacking&) {
      decoder_.program.ops.resize(first_op);
      decoder_.fix_result(undefined(Cause::NotModelled));
    }
  }

 private:
  struct Range {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  Cell undefined(Cause cause) const { return {0, 0, undefined_mark(cause, source_.origin)}; }

  void decode_constant(Inst inst) {
    if (inst.is(spv::OpConstant, spv::OpConstantTrue, spv::OpConstantFalse)) {
      decoder_.fix_result({constant_bits(inst).value_or(0)});
    } else if (inst.is(spv::OpSpecConstant, spv::OpSpecConstantTrue, spv::OpSpecConstantFalse)) {
      decoder_.fix_result({specialised_bits(inst)});
    } else if (inst.is(spv::OpConstantNull)) {
      const bool is_logical_pointer =
          inst.type().is_pointer() && inst.type().storage_class() != spv::StorageClassPhysicalStorageBuffer;
      decoder_.fix_result(is_logical_pointer ? undefined(Cause::NullPointer) : Cell());
    } else {
      if (inst.is(spv::OpConstantComposite, spv::OpSpecConstantComposite)) source_.opcode = spv::OpCompositeConstruct;
      if (inst.is(spv::OpSpecConstantOp)) source_.opcode = inst[0];
      evaluate();
    }
  }

  uint64_t specialised_bits(Inst constant) const {
    const auto spec_id = decoration(module_, constant.id(), spv::DecorationSpecId);
    const auto given = spec_id ? inputs_.specialisations.find(*spec_id) : inputs_.specialisations.end();
    const bool is_given = given != inputs_.specialisations.end();
    if (!constant.is(spv::OpSpecConstant)) return is_given ? given->second != 0 : constant.is(spv::OpSpecConstantTrue);
    return (is_given ? given->second : uint64_t{constant[1]} << 32 | constant[0]) & width_mask(constant.type().width());
  }

  // A division by zero in a constant that nothing uses does no harm.
  void evaluate() {
    const size_t first_op = decoder_.program.ops.size();
    decoder_.decode_operation();
    try {
      decoder_.run_now(first_op);
    } catch (const Stop& stop) {
      decoder_.fix_result(undefined(stop.cause < Cause::NotSupplied ? Cause::Domain : Cause::NotModelled));
    }
  }

  void decode_variable(Inst variable) {
    const Type pointee = data_type_of(variable);
    if (!pointee) throw Lacking{};
    switch (variable[0]) {
      case spv::StorageClassUniform:
      case spv::StorageClassStorageBuffer:
        return decode_buffer(pointee, variable[0] == spv::StorageClassStorageBuffer);
      case spv::StorageClassPushConstant:
        decoder_.fix_result({memories().size() * kMemoryStride});
        memories().push_back(
            {.contents = {.bytes = inputs_.push_constants}, .is_supplied = !inputs_.push_constants.empty()});
        return;
      case spv::StorageClassUniformConstant:
        return decode_handles(pointee);
      case spv::StorageClassShaderRecordBufferKHR:
        decoder_.fix_result({memories().size() * kMemoryStride});
        memories().push_back(supplied_memory(Output::Sort::Buffer, kShaderRecordSlot));
        return;
      default:
        if (variable[0] == spv::StorageClassWorkgroup && decoder_.program.has_workgroup_blocks)
          return decode_workgroup_block(variable);
        if (variable.is(kUntypedVariable)) throw Lacking{};
        if (space_of(decoder_, variable.id()) == Space::Own) return decode_own_variable(decoder_);
        return decode_workgroup_variable(pointee);
    }
  }

  // All start at the same byte.
  void decode_workgroup_block(Inst variable) {
    const Type block = data_type_of(variable);
    const std::vector<Inst> listed = listed_variables(decoder_.program.entry_point);
    if (std::ranges::count(listed, variable) == 0 || decoder_.shape(block.id()).cells > kMaxCells) throw Lacking{};
    const uint64_t size = Layout(block, inputs_.specialisations).size(0);
    if (size > kMaxCells) throw Lacking{};
    auto memory = std::ranges::find_if(memories(), [](const Memory& at) { return at.workgroup_start.has_value(); });
    if (memory == memories().end()) {
      memory = memories().insert(memory, {.is_supplied = true,
                                          .is_writable = true,
                                          .workgroup_start = Certainty::Undefined,
                                          .coherent = {{0, kMemoryStride}}});
    }
    memory->contents.bytes.resize(std::max<uint64_t>(memory->contents.bytes.size(), size));
    // The only initialiser allowed here is a null, and it clears all of the blocks.
    if (variable[variable.is(kUntypedVariable) ? 2 : 1] != 0) memory->workgroup_start = Certainty::Exact;
    decoder_.fix_result({pointer_to(*memory)});
  }

  void decode_workgroup_variable(Type pointee) {
    std::vector<Cell>& cells = decoder_.program.workgroup_cells;
    const uint32_t count = decoder_.cell_count(pointee.id());
    if (cells.size() + count > kMaxCells) throw Lacking{};
    decoder_.fix_result({cells.size()});
    if (source_[1] == 0) {
      cells.insert(cells.end(), count,
                   undefined(source_[0] == spv::StorageClassOutput ? Cause::Unwritten : Cause::Unset));
    } else {
      const uint32_t initial = decoder_.cell_of(source_[1]);
      std::copy_n(decoder_.program.cells.begin() + initial, count, std::back_inserter(cells));
    }
  }

  std::vector<Memory>& memories() { return decoder_.machine.memories; }

  Slot slot(uint32_t element) const {
    return {decoration(module_, source_.id, spv::DecorationDescriptorSet).value_or(0),
            decoration(module_, source_.id, spv::DecorationBinding).value_or(0), element};
  }

  // Gives the type of one descriptor. A runtime array is as long as the inputs make it.
  Type count_descriptors(Type pointee) {
    if (!pointee.is(spv::OpTypeArray, spv::OpTypeRuntimeArray)) return pointee;
    Slot next = slot(pointee.is_array() ? decoder_.shape(pointee.id()).length : 0);
    while (!pointee.is_array() &&
           (inputs_.buffers.contains(next) || inputs_.images.contains(next) || inputs_.samplers.contains(next))) {
      ++next.element;
    }
    if (next.element > kMaxDescriptors) throw Lacking{};
    decoder_.info(source_.id).descriptors = std::max(next.element, 1U);
    return pointee.part();
  }

  // Variables that share a binding share its memory.
  std::span<Memory> bind(Output::Sort sort) {
    Slot at = slot(0);
    const uint32_t count = std::max(decoder_.info(source_.id).descriptors, 1U);
    const auto [entry, is_new] = bound_.try_emplace({sort, at}, Range{static_cast<uint32_t>(memories().size()), count});
    if (entry->second.count < count) throw Lacking{};
    for (; is_new && at.element < count; ++at.element) memories().push_back(supplied_memory(sort, at));
    return std::span(memories()).subspan(entry->second.first, count);
  }

  Memory supplied_memory(Output::Sort sort, Slot at) const {
    Memory memory{.contents = {sort, at}};
    if (sort == Output::Sort::Buffer && inputs_.buffers.contains(at)) {
      memory.contents.bytes = inputs_.buffers.at(at);
      memory.is_supplied = true;
    } else if (sort == Output::Sort::Image && inputs_.images.contains(at)) {
      const Image& image = inputs_.images.at(at);
      const uint64_t texel_bytes = texel_format(image.format).bytes();
      memory.contents = {sort, at, image.format, image.width, image.texels};
      memory.image = &image;
      memory.granule = static_cast<uint32_t>(std::countr_zero(texel_bytes));
      memory.is_supplied = !image.texels.empty() && image.texels.size() == texel_bytes * image.texel_count();
    }
    return memory;
  }

  uint64_t pointer_to(const Memory& memory) {
    return static_cast<uint64_t>(&memory - memories().data()) * kMemoryStride;
  }

  std::vector<Extent> coherent_members(Type type) const {
    std::vector<Extent> extents;
    for (uint32_t member = 0; type.is_struct() && member < type.size(); ++member) {
      if (member_decoration(module_, type.id(), member, spv::DecorationCoherent) ||
          member_decoration(module_, type.id(), member, spv::DecorationVolatile)) {
        extents.push_back(member_extent(type, member));
      }
    }
    return extents;
  }

  void note_coherence(Memory& memory, Type type) const {
    if (decoration(module_, source_.id, spv::DecorationCoherent) ||
        decoration(module_, source_.id, spv::DecorationVolatile)) {
      memory.coherent.push_back({0, kMemoryStride});
    }
    std::ranges::copy(coherent_members(type), std::back_inserter(memory.coherent));
  }

  void decode_buffer(Type pointee, bool is_storage) {
    const Type block = count_descriptors(pointee);
    const std::span<Memory> buffers = bind(Output::Sort::Buffer);
    for (Memory& buffer : buffers) {
      buffer.is_writable |= is_storage || decoration(module_, block.id(), spv::DecorationBufferBlock).has_value();
      buffer.is_in_array |= block != pointee;
      if (!buffer.is_writable) continue;
      if (buffer.contents.declared.empty())
        buffer.contents.declared = Layout(block, inputs_.specialisations).number_places();
      note_coherence(buffer, block);
    }
    decoder_.fix_result({pointer_to(buffers[0])});
  }

  // All hold the same scene, so each is only its place in its array.
  void decode_acceleration_structures(Type pointee) {
    constexpr uint32_t kInRuntimeArray = 4;
    const uint32_t count = pointee.is_array() ? decoder_.shape(pointee.id()).length
                           : pointee.part()   ? kInRuntimeArray
                                              : 0;
    if (count > kMaxDescriptors) throw Lacking{};
    decoder_.info(source_.id).descriptors = count;
    const Slot at = slot(0);
    const uint32_t first = decoder_.allocate(std::max(count, 1U));
    for (uint32_t element = 0; element < std::max(count, 1U); ++element) {
      decoder_.program.cells[first + element].bits = Word{at.set << 24 ^ at.binding << 16 ^ element};
    }
    decoder_.fix_result({first});
    decoder_.info(source_.id).fixed_target = first;
  }

  void decode_handles(Type pointee) {
    if ((pointee.part() ? pointee.part() : pointee).is(spv::OpTypeAccelerationStructureKHR)) {
      return decode_acceleration_structures(pointee);
    }
    const Type handle = count_descriptors(pointee);
    if (!handle.is(spv::OpTypeImage, spv::OpTypeSampler, spv::OpTypeSampledImage)) throw Lacking{};
    const uint32_t count = std::max(decoder_.info(source_.id).descriptors, 1U);
    const std::span<Memory> images = handle.is(spv::OpTypeSampler) ? std::span<Memory>() : bind(Output::Sort::Image);
    const uint32_t first = decoder_.allocate(count);
    for (Slot at = slot(0); at.element < count; ++at.element) {
      Cell& cell = decoder_.program.cells[first + at.element];
      if (!handle.is(spv::OpTypeImage) && inputs_.samplers.contains(at)) {
        const Sampler& sampler = inputs_.samplers.at(at);
        cell.bits = (sampler.linear ? kLinearFilter : 0) | (sampler.repeat ? kRepeatAddress : 0);
      }
      if (handle.is(spv::OpTypeSampler)) cell.bits |= at.element << kSamplerElementShift;
      if (images.empty()) continue;
      Memory& image = images[at.element];
      image.is_writable |= handle.is(spv::OpTypeImage) && handle[5] == 2 && handle[1] != spv::DimSubpassData;
      image.is_in_array |= handle != pointee;
      note_coherence(image, handle);
      cell = image.is_supplied ? Cell{cell.bits | pointer_to(image)} : undefined(Cause::NotSupplied);
    }
    decoder_.fix_result({first});
    decoder_.info(source_.id).fixed_target = first;
  }

  Decoder& decoder_;
  const Module& module_;
  const Inputs& inputs_;
  Source& source_;
  std::map<std::pair<Output::Sort, Slot>, Range> bound_;
};

}  // namespace

void decode_globals(Decoder& decoder) {
  decoder.program.has_workgroup_blocks =
      std::ranges::any_of(listed_variables(decoder.program.entry_point), [&](Inst variable) {
        return variable[0] == spv::StorageClassWorkgroup &&
               decoration(decoder.module, data_type_of(variable).id(), spv::DecorationBlock);
      });
  GlobalDecoder globals(decoder);
  globals.add_addressed_memories();
  for (const Inst inst : decoder.module.section(Section::Globals)) {
    if (!inst.is(spv::OpExtInst)) globals.decode(inst);
  }
  for (Memory& memory : decoder.machine.memories) {
    if (!memory.is_writable) continue;
    memory.contents.certainty.assign(memory.contents.bytes.size(), Certainty::Exact);
    memory.contents.causes.assign(memory.contents.bytes.size(), Cause::Untouched);
  }
  const size_t first_check = decoder.program.ops.size();
  for (const Inst inst : decoder.module.section(Section::Globals)) {
    if (inst.type_id() != 0) decoder.emit_claims(inst.id());
  }
  decoder.run_now(first_check);
}

}  // namespace morph::run::interpreter
