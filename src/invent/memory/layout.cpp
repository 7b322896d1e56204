#include "invent/memory/layout.h"

#include <algorithm>

namespace morph::invent {
namespace {

constexpr uint32_t kUniformAlignment = 16;

uint32_t aligned_up(uint32_t offset, uint32_t alignment) { return (offset + alignment - 1) / alignment * alignment; }

uint32_t padded(Program& program, uint32_t size, uint32_t alignment) {
  if (!program.policy.has(Feature::Padding) || !program.random.percent(20)) return aligned_up(size, alignment);
  program.use(Feature::Padding);
  return aligned_up(size, alignment) + program.random.between(1, 2) * alignment;
}

uint32_t composite_alignment(uint32_t of_parts, LayoutRule rule) {
  return rule == LayoutRule::Uniform ? std::max(of_parts, kUniformAlignment) : of_parts;
}

uint32_t vector_alignment(uint32_t bytes, uint32_t lanes, LayoutRule rule) {
  return rule == LayoutRule::Scalar ? bytes : bytes * (lanes == 3 ? 4 : lanes);
}

LaidOut lay_out_matrix(Program& program, const Type* type, LayoutRule rule) {
  const uint32_t bytes = type->element().width / 8;
  const bool is_row_major = program.policy.has(Feature::RowMajor) && program.random.percent(60);
  if (is_row_major) program.use(Feature::RowMajor);
  const uint32_t lanes = is_row_major ? type->columns : type->rows;
  const uint32_t alignment = composite_alignment(vector_alignment(bytes, lanes, rule), rule);
  const uint32_t stride = padded(program, bytes * lanes, alignment);
  LaidOut laid{type, stride * (type->size() / lanes), alignment, {}, {0, stride, is_row_major}};
  for (uint32_t index = 0; index < type->size(); ++index) {
    const uint32_t row = index % type->rows;
    const uint32_t column = index / type->rows;
    laid.offsets.push_back(is_row_major ? row * stride + column * bytes : column * stride + row * bytes);
  }
  return laid;
}

LaidOut lay_out_struct(Program& program, const Type* type, LayoutRule rule) {
  Type* structure = program.types.distinct(spv::OpTypeStruct, {});
  structure->plain = type;
  LaidOut laid{structure};
  for (const Type* part : type->parts) {
    const LaidOut member = lay_out(program, part, rule);
    const uint32_t start = add_member(program, *structure, member, laid.size);
    for (const uint32_t offset : member.offsets) laid.offsets.push_back(start + offset);
    laid.alignment = std::max(laid.alignment, composite_alignment(member.alignment, rule));
  }
  laid.size = aligned_up(laid.size, laid.alignment);
  return laid;
}

}  // namespace

LaidOut lay_out(Program& program, const Type* type, LayoutRule rule) {
  if (type->is(spv::OpTypeStruct)) return lay_out_struct(program, type, rule);
  if (type->is(spv::OpTypeMatrix)) return lay_out_matrix(program, type, rule);
  if (type->is(spv::OpTypeArray)) {
    const LaidOut element = lay_out(program, type->parts[0], rule);
    return lay_out_array(program, element, type->part_count(), rule, spv::OpTypeArray, type);
  }
  const uint32_t bytes = type->element().width / 8;
  LaidOut laid{type, bytes * type->rows, vector_alignment(bytes, type->rows, rule)};
  for (uint32_t lane = 0; lane < type->rows; ++lane) laid.offsets.push_back(lane * bytes);
  return laid;
}

LaidOut lay_out_array(Program& program, const LaidOut& element, uint32_t count, LayoutRule rule, spv::Op opcode,
                      const Type* plain) {
  Type* array = program.types.distinct(opcode, std::vector(opcode == spv::OpTypeArray ? count : 1, element.type));
  const uint32_t alignment = composite_alignment(element.alignment, rule);
  array->plain = plain;
  array->stride = padded(program, element.size, alignment);
  LaidOut laid{array, array->stride * count, alignment, {}, element.matrices};
  for (uint32_t index = 0; index < count; ++index) {
    for (const uint32_t offset : element.offsets) laid.offsets.push_back(index * array->stride + offset);
  }
  return laid;
}

uint32_t add_member(Program& program, Type& structure, const LaidOut& member, uint32_t& end) {
  MemberPlace place = member.matrices;
  place.offset = padded(program, end, member.alignment);
  end = place.offset + member.size;
  structure.parts.push_back(member.type);
  structure.members.push_back(place);
  if (!structure.block) {
    structure.elements.insert(structure.elements.end(), member.type->elements.begin(), member.type->elements.end());
  }
  return place.offset;
}

Id with_type(Program& program, Id value, const Type* from, const Type* to) {
  if (from == to) return value;
  if (program.policy.has_version(4) && program.random.percent(80)) return program.emit(spv::OpCopyLogical, to, {value});
  Words parts;
  for (Word index = 0; index < to->part_count(); ++index) {
    const Id part = program.emit(spv::OpCompositeExtract, from->parts[index], {value, index});
    parts.push_back(with_type(program, part, from->parts[index], to->parts[index]));
  }
  return program.emit(spv::OpCompositeConstruct, to, parts);
}

}  // namespace morph::invent
