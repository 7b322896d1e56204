#include "run/interpreter/decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "run/interpreter/cooperative_matrices.h"
#include "run/interpreter/float_controls.h"
#include "run/interpreter/real.h"
#include "run/interpreter/stage_run.h"
#include "run/interpreter/uniformity.h"

namespace morph::run::interpreter {
namespace {

// Enough to stand for any operand that an instruction lacks.
constexpr uint32_t kZeroCells = 4;

const Op* copy_cell(const Op& op, Invocation& self) {
  self.cells[op.result] = self.cells[op.a];
  return &op + 1;
}

const Op* copy_cells(const Op& op, Invocation& self) {
  std::copy_n(self.cells + op.a, op.count, self.cells + op.result);
  return &op + 1;
}

const Op* stop_run(const Op& op, Invocation& self) {
  throw Stop{static_cast<Cause>(op.variant), self.machine.program.reasons[op.d]};
}

const Op* relax_cells(const Op& op, Invocation& self) {
  const auto kind = static_cast<ScalarKind>(op.variant);
  for (Cell& cell : std::span(self.cells + op.result, op.count)) {
    if (kind == ScalarKind::Float) {
      cell = relaxed_float(cell);
    } else if (kind == ScalarKind::Signed ? sign_extend(cell.bits, 16) != sign_extend(cell.bits, 32)
                                          : cell.bits > width_mask(16)) {
      cell = depending_on(cell, inexact_mark(Cause::Device));
    }
  }
  return &op + 1;
}

uint32_t capped_cells(uint64_t cells) { return static_cast<uint32_t>(std::min<uint64_t>(cells, kMaxCells + 1)); }

Shape scalar_shape(ScalarKind kind, Word width) {
  return {.cells = 1, .kind = kind, .width = static_cast<uint8_t>(width)};
}

void read_modes(Decoder& decoder, Id function) {
  std::array<uint32_t, 3>& size = decoder.program.local_size;
  for (const Inst mode : decoder.module.section(Section::ExecutionModes)) {
    if (mode[0] == function) decoder.program.modes.insert(mode[1]);
    for (uint32_t axis = 0; axis < 3 && mode[0] == function; ++axis) {
      if (mode[1] == spv::ExecutionModeLocalSize) size[axis] = mode[2 + axis];
      if (mode[1] == spv::ExecutionModeLocalSizeId)
        size[axis] = offset_of(decoder.known_bits(mode[2 + axis]).value_or(0));
    }
  }
  for (const Inst inst : decoder.module.section(Section::Annotations)) {
    if (!inst.is(spv::OpDecorate) || inst[1] != spv::DecorationBuiltIn || inst[2] != spv::BuiltInWorkgroupSize)
      continue;
    if (!inst.def(0).type().is_vector()) continue;
    const uint32_t first = decoder.cell_of(inst[0]);
    for (uint32_t axis = 0; axis < 3; ++axis) size[axis] = offset_of(decoder.program.cells[first + axis].bits);
  }
}

}  // namespace

Decoder::Decoder(Machine& target)
    : machine(target), module(target.module), program(target.program), ids_(module.bound()) {
  program.ops.reserve(module.size());
  program.cells.reserve(module.size() + kZeroCells);
  allocate(kZeroCells);
  read_decorations();
  has_mip_chains = std::ranges::any_of(machine.inputs.images, [](const auto& at) { return at.second.levels > 1; });
  tracks_constructs = checks_uniformity = chooses_resources(module);
  for (uint32_t row = 1; row < module.inst_rows(); ++row) {
    const spv::Op opcode = Inst(&module, InstHandle{row}).opcode();
    tracks_constructs |= waits_for_others(opcode);
    program.has_barriers |= opcode == spv::OpControlBarrier;
  }
  for (const Inst model : module.section(Section::MemoryModel)) {
    program.has_vulkan_memory_model = model[1] == spv::MemoryModelVulkan;
  }
  const Claims* claims = machine.options.claims;
  if (claims == nullptr) return;
  dead_blocks_ = claims->dead_blocks;
  std::ranges::sort(dead_blocks_);
  for (const Claims::Synonym& synonym : claims->synonyms) synonyms_.emplace(synonym.later.id, &synonym);
  for (const Claims::Equation& equation : claims->equations) equations_.emplace(equation.result, &equation);
  for (const FixedValue& value : claims->fixed_values) fixed_values_.emplace(value.id, value.bits);
}

void Decoder::note_decoration(Id target, Word decoration) {
  IdInfo& known = info(target);
  known.is_relaxed |= decoration == spv::DecorationRelaxedPrecision;
  known.is_non_uniform |= decoration == spv::DecorationNonUniform;
  known.has_float_decoration |=
      decoration == spv::DecorationNoContraction || decoration == spv::DecorationFPFastMathMode;
  known.has_no_signed_wrap |= decoration == spv::DecorationNoSignedWrap;
  known.has_no_unsigned_wrap |= decoration == spv::DecorationNoUnsignedWrap;
}

// A struct type counts as relaxed if one of its own members is.
void Decoder::read_decorations() {
  for (const Inst inst : module.section(Section::Annotations)) {
    if (inst.is(spv::OpDecorate, spv::OpMemberDecorate)) {
      note_decoration(inst[0], inst[inst.is(spv::OpDecorate) ? 1 : 2]);
    } else if (inst.is(spv::OpGroupDecorate, spv::OpGroupMemberDecorate)) {
      for (const Inst shared : decorations(module, inst[0])) {
        for (uint32_t word = 1; word < inst.size(); ++word) {
          if (inst.is_id(word)) note_decoration(inst[word], shared[1]);
        }
      }
    }
  }
}

Shape Decoder::array_shape(Inst type) {
  Shape array = shape(type[0]);
  const auto number = [&](uint32_t word) { return std::min<uint64_t>(known_bits(type[word]).value_or(0), UINT32_MAX); };
  uint64_t length = type.is(spv::OpTypeArray) ? number(1) : type[1];
  if (type.is(kMatrixType)) length = number(2) * number(3);
  array.length = static_cast<uint32_t>(std::min<uint64_t>(length, UINT32_MAX));
  array.cells = length == 0 ? kMaxCells + 1 : capped_cells(uint64_t{array.cells} * array.length);
  return array;
}

Shape Decoder::struct_shape(Inst type) {
  Shape structure{.cells = 0, .first_member = static_cast<uint32_t>(member_offsets_.size())};
  structure.has_relaxed_member = info(type.id()).is_relaxed;
  for (uint32_t index = 0; index < type.size(); ++index) {
    member_offsets_.push_back(structure.cells);
    structure.cells = capped_cells(structure.cells + shape(type[index]).cells);
    structure.has_relaxed_member |= shape(type[index]).has_relaxed_member;
  }
  return structure;
}

void Decoder::define_type(Inst type) {
  Shape defined;
  if (type.is(spv::OpTypeVoid)) {
    defined.cells = 0;
  } else if (type.is(spv::OpTypeBool)) {
    defined = scalar_shape(ScalarKind::Bool, 1);
  } else if (type.is(spv::OpTypeInt) && type[0] <= 64) {
    defined = scalar_shape(type[1] != 0 ? ScalarKind::Signed : ScalarKind::Unsigned, type[0]);
  } else if (Type(type).is_float()) {
    defined = scalar_shape(ScalarKind::Float, type[0]);
  } else if (type.is(spv::OpTypePointer, kUntypedPointerType, spv::OpTypeForwardPointer, spv::OpTypeImage,
                     spv::OpTypeSampler, spv::OpTypeSampledImage, spv::OpTypeAccelerationStructureKHR)) {
    defined = scalar_shape(ScalarKind::Other, 64);
  } else if (type.is(spv::OpTypeRayQueryKHR)) {
    defined.cells = kRayQueryCells;
  } else if (type.is(spv::OpTypeVector, spv::OpTypeMatrix, spv::OpTypeArray, spv::OpTypeRuntimeArray, kMatrixType)) {
    has_cooperative_matrices |= type.is(kMatrixType);
    defined = array_shape(type);
  } else if (type.is(spv::OpTypeStruct)) {
    defined = struct_shape(type);
  }
  info(type.is(spv::OpTypeForwardPointer) ? type[0] : type.id()).place = static_cast<uint32_t>(shapes_.size());
  shapes_.push_back(defined);
}

uint32_t Decoder::cell_count(Id type) {
  const uint32_t cells = shape(type).cells;
  if (cells > kMaxCells) throw Lacking{"values of the type " + machine.describe(module.def(type).index())};
  return cells;
}

Part Decoder::member(Id structure, uint32_t index) {
  return {module.def(structure)[index], member_offsets_[shape(structure).first_member + index]};
}

Part Decoder::part(Id type, std::span<const Word> path) {
  Part found{type, 0};
  for (const Word index : path) {
    const Inst whole = module.def(found.type);
    const bool is_struct = whole.is(spv::OpTypeStruct);
    if (index >= (is_struct ? whole.size() : shape(found.type).length)) throw Lacking{"a part that is out of range"};
    const Part inner = is_struct ? member(found.type, index) : Part{whole[0], index * cell_count(whole[0])};
    found = {inner.type, found.offset + inner.offset};
  }
  return found;
}

uint32_t Decoder::allocate(uint32_t count, Cell initial) {
  const size_t first = program.cells.size();
  if (first + count > kMaxCells) throw Lacking{"the room for this much data"};
  program.cells.insert(program.cells.end(), count, initial);
  return static_cast<uint32_t>(first);
}

uint32_t Decoder::cell_of(Id value) {
  IdInfo& known = info(value);
  if (known.place == 0) known.place = allocate(cell_count(type_of(value)));
  return known.place;
}

std::optional<uint64_t> Decoder::known_bits(Id value) {
  if (info(value).place == 0 || !module.def(value).is_global()) return std::nullopt;
  const Cell cell = program.cells[info(value).place];
  return is_undefined(cell.mark) ? std::nullopt : std::optional(cell.bits);
}

void Decoder::fix_result(Cell cell) {
  info(source.id).is_fixed = true;
  std::fill_n(program.cells.begin() + source.result, cell_count(source.type), cell);
}

void Decoder::begin(Inst inst, uint32_t skipped_operands) {
  source.opcode = inst.opcode();
  source.type = inst.type_id();
  source.id = inst.id();
  source.origin = inst.index();
  source.operands.clear();
  for (uint32_t word = skipped_operands; word < inst.size(); ++word) source.operands.push_back(inst[word]);
  source.result = source.type != 0 ? cell_of(source.id) : 0;
}

Op& Decoder::emit(Handler handler, uint32_t operand_count) {
  std::array<uint32_t, 4> cells = {};
  for (uint32_t index = 0; index < operand_count; ++index) {
    cells[index] = cell_of(source[index]);
    if (info(source.id).is_relaxed) cells[index] = relaxed_copy(cells[index], type_of(source[index]));
  }
  const Shape result = source.type != 0 ? shape(source.type) : Shape{.cells = 0};
  const uint8_t operand_width = operand_count != 0 ? shape_of(source[0]).width : 0;
  return program.ops.emplace_back(Op{handler, source.result, cells[0], cells[1], cells[2], cells[3], result.cells,
                                     source.origin, result.width, operand_width, 0, info(source.id).is_relaxed});
}

void Decoder::emit_copy(uint32_t to, uint32_t from, uint32_t count) {
  if (count == 0 || to == from) return;
  program.ops.push_back(
      {.run = count == 1 ? copy_cell : copy_cells, .result = to, .a = from, .count = count, .origin = source.origin});
}

void Decoder::emit_stop(Cause cause, std::string reason) {
  program.ops.push_back({.run = stop_run,
                         .d = static_cast<uint32_t>(program.reasons.size()),
                         .origin = source.origin,
                         .variant = static_cast<uint16_t>(cause)});
  program.reasons.push_back(std::move(reason));
}

void Decoder::emit_relax(uint32_t cell, Id type) {
  const Shape relaxed = shape(type);
  const Inst declaration = module.def(type);
  if (relaxed.width == 32) {
    program.ops.push_back({.run = relax_cells,
                           .result = cell,
                           .count = relaxed.cells,
                           .origin = source.origin,
                           .variant = static_cast<uint16_t>(relaxed.kind)});
  } else if (relaxed.width == 0) {
    const uint32_t parts = declaration.is(spv::OpTypeStruct) ? declaration.size() : relaxed.length;
    for (Word index = 0; index < parts; ++index) {
      const Part inner = part(type, {&index, 1});
      emit_relax(cell + inner.offset, inner.type);
    }
  }
}

uint32_t Decoder::relaxed_copy(uint32_t cell, Id type) {
  const uint32_t copy = allocate(cell_count(type));
  emit_copy(copy, cell, cell_count(type));
  emit_relax(copy, type);
  return copy;
}

void Decoder::run_now(size_t first_op) {
  std::vector<Op> ops(program.ops.begin() + static_cast<ptrdiff_t>(first_op), program.ops.end());
  program.ops.resize(first_op);
  ops.push_back({.run = [](const Op&, Invocation&) -> const Op* { return nullptr; }});
  Invocation evaluator(machine);
  evaluator.cells = program.cells.data();
  evaluator.run(ops.data());
}

void Decoder::decode_operation() {
  if (source.opcode != spv::OpExtInst) {
    if (decode_cooperative_matrix(*this) || decode_memory(*this) || decode_composite(*this) || decode_integer(*this) ||
        decode_float(*this) || decode_atomic(*this) || decode_image(*this) || decode_collective(*this) ||
        decode_dot_product(*this) || decode_ray_query(*this)) {
      return;
    }
  } else if (module.instruction_set(source[0]) == InstructionSet::Glsl) {
    source.opcode = source[1];
    source.operands.erase(source.operands.begin(), source.operands.begin() + 2);
    if (decode_glsl_integer(*this) || decode_glsl_float(*this) || decode_glsl_geometry(*this) ||
        decode_glsl_packing(*this)) {
      return;
    }
  }
  throw Lacking{"the instruction"};
}

std::unique_ptr<StageRun> decode(Decoder& decoder) {
  Machine& machine = decoder.machine;
  const Inst entry_point = find_entry_point(machine.module, machine.inputs.entry_point);
  if (!entry_point || stage_of(entry_point[0]) == nullptr) {
    throw Stop{Cause::NotModelled, fmt::format("the module has no entry point{} in a stage that the interpreter runs",
                                               machine.inputs.entry_point.empty() ? "" : " of that name")};
  }
  machine.program.entry_point = entry_point;
  machine.program.stage = stage_of(entry_point[0]);
  machine.trace.is_modelled = machine.program.stage->is_modelled;
  try {
    decode_globals(decoder);
    read_modes(decoder, entry_point[1]);
    decode_float_modes(decoder, entry_point[1]);
    decode_ports(decoder);
    std::unique_ptr<StageRun> stage = machine.program.stage->interpret(machine);
    machine.stage = stage.get();
    decode_functions(decoder, machine.module.function(entry_point[1]));
    return stage;
  } catch (const Lacking& lacking) {
    throw Stop{Cause::NotModelled, "the interpreter lacks " + lacking.what};
  }
}

}  // namespace morph::run::interpreter
