#include "run/interpreter/cooperative_matrices.h"

#include "ir/constants.h"
#include "ir/opcodes.h"
#include "run/interpreter/collectives.h"
#include "run/interpreter/float_ops.h"
#include "run/interpreter/memory.h"
#include "run/interpreter/openness.h"

namespace morph::run::interpreter {
namespace {

// The operands of OpCooperativeMatrixMulAddKHR, whose first four bits say which matrices are signed.
constexpr uint16_t kSignedResult = 8;
constexpr uint16_t kSaturating = 16;

struct MatrixShape {
  uint32_t rows = 0;
  uint32_t columns = 0;
  bool spans_workgroup = false;
  Shape scalars;
};

MatrixShape matrix_shape(Decoder& decoder, Id type) {
  decoder.cell_count(type);
  const Inst declared = decoder.module.def(type);
  const auto number = [&](uint32_t word) { return offset_of(decoder.known_bits(declared[word]).value_or(0)); };
  return {number(2), number(3), number(1) == spv::ScopeWorkgroup, decoder.shape(type)};
}

// Which components an invocation holds is the device's choice.
const Op* touch_component(const Op& op, Invocation& self) {
  if (self.machine.consult_device().is_interpreter) return &op + 1;
  self.machine.trace.has_open_flow = true;
  taint_everything(self, Cause::Device);
  return &op + 1;
}

bool reaches_component(Decoder& decoder) {
  const Source& source = decoder.source;
  const bool is_chain = is_one_of(source.opcode, {spv::OpAccessChain, spv::OpInBoundsAccessChain});
  if (!is_chain && !is_one_of(source.opcode, {spv::OpCompositeExtract, spv::OpCompositeInsert})) return false;
  size_t operand = source.opcode == spv::OpCompositeInsert ? 1 : 0;
  Inst type = decoder.module.def(decoder.type_of(source[operand]));
  if (is_chain) type = type.def(1);
  while (++operand < source.operands.size()) {
    if (type.is(kMatrixType)) return true;
    const uint64_t index = is_chain ? decoder.known_bits(source[operand]).value_or(0) : source[operand];
    type = type.def(type.is(spv::OpTypeStruct) ? index : 0);
  }
  return false;
}

// For the rest of an access, c is 1 if the matrix spans the workgroup.
uint32_t holders_of(const Op& op, const Machine& machine) {
  return op.c != 0 ? capped_product(machine.program.local_size) : subgroup_size(machine);
}

// All that hold the matrix must come, with the same pointer in a and stride in b.
void meet_for_access(const Op& op, Group group) {
  Machine& machine = group[0]->machine;
  const uint32_t holders = holders_of(op, machine);
  for (size_t at = 0; at < group.size(); ++at) {
    const Invocation& first = *group[at - at % holders];
    const auto agrees = [&](uint32_t cell) { return group[at]->cells[cell].bits == first.cells[cell].bits; };
    const bool is_whole =
        group.size() % holders == 0 && group[at]->lane == first.lane - first.lane % holders + at % holders;
    if (!is_whole || !agrees(op.a) || !agrees(op.b)) {
      machine.stop(Cause::NonUniform, op.origin,
                   "a cooperative matrix that part of its scope lacks or finds elsewhere");
    }
    if (op.c == 0 && is_inexact(mark_of_subgroups(machine))) taint_everything(*group[at], Cause::Subgroup);
  }
}

// Skips d operations, unless it is the first of those that hold the matrix.
const Op* leave_to_first(const Op& op, Invocation& self) {
  return &op + 1 + (self.lane % holders_of(op, self.machine) != 0 ? op.d : 0);
}

// The pointer in a, moved on by c times the stride in b. The line must start no later than the offset d.
const Op* point_at_line(const Op& op, Invocation& self) {
  const Cell& stride = self.cells[op.b];
  Cell line = depending_on(self.cells[op.a], stride.mark);
  const uint64_t distance = std::min(stride.bits, kMemoryStride) * op.c;
  if (!is_undefined(line.mark) && offset_of(line.bits) + distance > op.d) line.mark = self.fault(op, Cause::Index);
  self.cells[op.result] = {line.bits + distance, 0, merged(line.mark)};
  return &op + 1;
}

// The pointer in a and the stride in b, which counts units of c bytes, are multiples of d bytes. A store has variant 1.
const Op* check_placement(const Op& op, Invocation& self) {
  const uint64_t stride = self.cells[op.b].bits;
  if (op.variant == 1 && stride == 0) self.machine.stop(Cause::Protocol, op.origin, "a store with a stride of 0");
  if (offset_of(self.cells[op.a].bits) % op.d != 0 || stride * op.c % op.d != 0) {
    self.machine.stop(Cause::Protocol, op.origin, "a cooperative matrix that is not aligned");
  }
  return &op + 1;
}

bool points_at_member(Inst pointer) {
  if (!pointer.is(spv::OpAccessChain, spv::OpInBoundsAccessChain) || pointer.size() < 2) return false;
  Type container = pointer.def(0).type().pointee();
  for (uint32_t word = 1; word + 1 < pointer.size(); ++word) container = container.part(pointer.def(word)[0]);
  return container.is_struct();
}

// A load or a store, as one access for each row, or for each column.
class MatrixAccess {
 public:
  MatrixAccess(Decoder& decoder, bool stores)
      : decoder_(decoder),
        source_(decoder.source),
        stores_(stores),
        matrix_(matrix_shape(decoder, stores ? decoder.type_of(source_[1]) : source_.type)),
        cells_(stores ? decoder.cell_of(source_[1]) : source_.result),
        operands_(memory_operands(source_, stores ? 4 : 3)),
        is_buffer_(space_of(decoder, source_[0]) == Space::Buffer) {
    const std::optional<uint64_t> layout = decoder.known_bits(source_[stores ? 2 : 1]);
    if (layout.value_or(2) > 1 || source_[stores ? 3 : 2] == 0) throw Lacking{"this layout of a cooperative matrix"};
    if (points_at_member(decoder.module.def(source_[0]))) throw Lacking{"a cooperative matrix outside an array"};
    is_row_major_ = layout == 0;
    stride_ = decoder.cell_of(source_[stores ? 3 : 2]);
    measure_line();
  }

  void emit() {
    const uint32_t start = cell_of_target(decoder_, source_[0], operands_.alignment);
    Op& meeting = emit_collective(decoder_, meet_for_access, 0);
    std::tie(meeting.a, meeting.b, meeting.c) = std::tuple(start, stride_, matrix_.spans_workgroup ? 1U : 0U);
    std::vector<Op>& ops = decoder_.program.ops;
    // Vulkan asks for 16 bytes, or a whole line if that is less. Workgroup memory has no addresses here.
    const uint32_t alignment = is_buffer_ ? std::clamp(components_.cells * components_.width / 8, 1U, 16U) : 1;
    ops.push_back({.run = check_placement,
                   .a = start,
                   .b = stride_,
                   .c = unit_,
                   .d = alignment,
                   .origin = source_.origin,
                   .variant = static_cast<uint16_t>(stores_)});
    const size_t guard = ops.size();
    if (stores_) ops.push_back({.run = leave_to_first, .c = matrix_.spans_workgroup ? 1U : 0U});
    for (uint32_t line = 0; line < (is_row_major_ ? matrix_.rows : matrix_.columns); ++line) emit_line(start, line);
    if (stores_) ops[guard].d = static_cast<uint32_t>(ops.size() - guard - 1);
  }

 private:
  // Workgroup memory holds the scalars that it is declared with, which need not be the matrix's.
  void measure_line() {
    const Type pointee = decoder_.module.type_of(source_[0]).pointee();
    const Shape item =
        pointee ? decoder_.shape(pointee.id()) : Shape{1, 0, 0, matrix_.scalars.kind, matrix_.scalars.width};
    components_ = stored_ = matrix_.scalars;
    components_.cells = stored_.cells = is_row_major_ ? matrix_.columns : matrix_.rows;
    unit_ = is_buffer_ ? item.cells * item.width / 8 : item.cells;
    if (is_buffer_) return;
    const uint32_t bits = components_.cells * components_.width;
    Inst variable = decoder_.module.def(source_[0]);
    while (is_access_chain(variable) || variable.is(spv::OpCopyObject)) variable = variable.def(0);
    if (item.width < 8 || bits % item.width != 0 || !variable.is(spv::OpVariable))
      throw Lacking{"a cooperative matrix in such memory"};
    stored_ = item;
    stored_.cells = bits / item.width;
    const uint64_t end = decoder_.program.cells[decoder_.cell_of(variable.id())].bits +
                         decoder_.cell_count(variable.type().pointee().id());
    last_start_ = offset_of(end - std::min<uint64_t>(end, stored_.cells));
  }

  void emit_line(uint32_t start, uint32_t line) {
    const uint32_t pointer = decoder_.allocate(1);
    const uint32_t components = decoder_.allocate(components_.cells);
    const bool is_same = stored_.width == components_.width && stored_.kind == components_.kind;
    const uint32_t stored = is_same ? components : decoder_.allocate(stored_.cells);
    const auto in_matrix = [&](uint32_t at) {
      return cells_ + (is_row_major_ ? line * matrix_.columns + at : at * matrix_.columns + line);
    };
    decoder_.program.ops.push_back(
        {point_at_line, pointer, start, stride_, line * unit_, last_start_, 0, source_.origin});
    for (uint32_t at = 0; stores_ && at < components_.cells; ++at)
      decoder_.emit_copy(components + at, in_matrix(at), 1);
    if (stores_ && !is_same) emit_reinterpret(decoder_, stored, stored_, components, components_);
    emit_run_access(decoder_, {is_buffer_, stores_, pointer, stored, stored_, operands_.sharing});
    if (!stores_ && !is_same) emit_reinterpret(decoder_, components, components_, stored, stored_);
    for (uint32_t at = 0; !stores_ && at < components_.cells; ++at)
      decoder_.emit_copy(in_matrix(at), components + at, 1);
  }

  Decoder& decoder_;
  const Source& source_;
  bool stores_;
  MatrixShape matrix_;
  uint32_t cells_;
  MemoryOperands operands_;
  bool is_buffer_;
  bool is_row_major_ = true;
  uint32_t stride_ = 0;
  // The bytes or cells that the stride counts in.
  uint32_t unit_ = 0;
  uint32_t last_start_ = UINT32_MAX;
  // Of one line.
  Shape components_;
  Shape stored_;
};

// For both products, a, b and c are the matrices. d holds the terms of a sum in its lower half, and the columns of the
// result in its upper. The factors are operand_width wide.
template <typename Term>
void for_each_term(const Op& op, Invocation& self, uint32_t index, Term add) {
  const uint32_t terms = op.d & 0xffff;
  const uint32_t columns = op.d >> 16;
  self.machine.fuel -= terms;
  for (uint32_t term = 0; term < terms; ++term) {
    add(self.cells[op.a + index / columns * terms + term], self.cells[op.b + term * columns + index % columns]);
  }
}

// Vulkan gives no precision. A product is taken to be exact if it fits its factors' width, and a sum if it fits its
// own.
const Op* multiply_floats(const Op& op, Invocation& self) {
  for (uint32_t index = 0; index < op.count; ++index) {
    Real sum(self.cells[op.c + index], op.width);
    for_each_term(op, self, index, [&](const Cell& a, const Cell& b) {
      sum = sum + converted(Real(a, op.operand_width) * Real(b, op.operand_width), op.width);
    });
    self.cells[op.result + index] = (sum.error == 0 ? sum : on_our_device(sum, self.machine)).cell(op.origin);
  }
  return &op + 1;
}

// The variant holds the operands. The result is at most 32 bits wide, and the factors 16.
const Op* multiply_integers(const Op& op, Invocation& self) {
  const auto widened = [&](const Cell& cell, uint32_t width, uint32_t matrix) {
    return (op.variant >> matrix & 1) != 0 ? sign_extend(cell.bits, width) : static_cast<int64_t>(cell.bits);
  };
  const auto most = static_cast<int64_t>(width_mask((op.variant & kSignedResult) != 0 ? op.width - 1U : op.width));
  const int64_t least = (op.variant & kSignedResult) != 0 ? -most - 1 : 0;
  for (uint32_t index = 0; index < op.count; ++index) {
    Mark mark = merged(self.cells[op.c + index].mark);
    std::array<int64_t, 2> sums = {};
    for_each_term(op, self, index, [&](const Cell& a, const Cell& b) {
      const int64_t product = widened(a, op.operand_width, 0) * widened(b, op.operand_width, 1);
      sums[product < 0 ? 0 : 1] += product;
      mark = merged(mark, merged(a.mark, b.mark));
    });
    int64_t sum = sums[0] + sums[1] + widened(self.cells[op.c + index], op.width, 2);
    if ((op.variant & kSaturating) != 0) {
      if (sums[0] < least || sums[1] > most) mark = merged(mark, undefined_mark(Cause::Domain, op.origin));
      sum = std::clamp(sum, least, most);
    }
    self.cells[op.result + index] = {static_cast<uint64_t>(sum) & width_mask(op.width), 0, mark};
  }
  return &op + 1;
}

void decode_multiply_add(Decoder& decoder) {
  const Source& source = decoder.source;
  const MatrixShape a = matrix_shape(decoder, decoder.type_of(source[0]));
  const MatrixShape b = matrix_shape(decoder, decoder.type_of(source[1]));
  const Shape result = decoder.shape(source.type);
  const Shape c = decoder.shape_of(source[2]);
  const bool is_float = result.kind == ScalarKind::Float;
  const bool fits = a.columns == b.rows && a.rows * b.columns == result.cells && c.cells == result.cells &&
                    std::max(b.rows, b.columns) <= 0xffff;
  const bool is_mixed = a.scalars.width != b.scalars.width || c.width != result.width ||
                        (a.scalars.kind == ScalarKind::Float) != is_float;
  if (!fits || is_mixed || (!is_float && (a.scalars.width > 16 || result.width > 32)))
    throw Lacking{"a product of such matrices"};
  Op& op = decoder.emit(is_float ? multiply_floats : multiply_integers, 3);
  op.d = b.columns << 16 | b.rows;
  op.variant = static_cast<uint16_t>(source[3]);
}

}  // namespace

bool decode_cooperative_matrix(Decoder& decoder) {
  const Source& source = decoder.source;
  if (!decoder.has_cooperative_matrices) return false;
  if (source.opcode == kMatrixLength || reaches_component(decoder)) decoder.emit(touch_component);
  if (source.opcode == kMatrixLength) {
    decoder.fix_result({decoder.cell_count(source[0])});
  } else if (source.opcode == kMatrixLoad || source.opcode == kMatrixStore) {
    MatrixAccess(decoder, source.opcode == kMatrixStore).emit();
  } else if (source.opcode == kMatrixMulAdd) {
    decode_multiply_add(decoder);
  } else {
    return false;
  }
  return true;
}

}  // namespace morph::run::interpreter
