#include "run/layout.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/error.h"
#include "ir/annotations.h"
#include "ir/constants.h"
#include "run/texel.h"

namespace morph::run {
namespace {

// Larger than any buffer, and small enough that sums of sizes cannot wrap.
constexpr uint64_t kHugeSize = uint64_t{1} << 48;

// Operations may share operands, so each is worked out once.
using KnownValues = std::map<Id, uint64_t>;

uint64_t value_with(Inst constant, const Specialisations& specialisations, KnownValues& known);

uint64_t specialised_operation(Inst operation, const Specialisations& specialisations, KnownValues& known) {
  const spv::Op opcode = to_opcode(operation[0]);
  if (opcode == spv::OpCompositeExtract) {
    Inst part = operation.def(1);
    for (const Word index : operation.operands(2)) {
      if (!part.is(spv::OpConstantComposite, spv::OpSpecConstantComposite)) break;
      part = part.def(index);
    }
    return value_with(part, specialisations, known);
  }
  const auto operand = [&](uint32_t word) {
    return operation.is_id(word) ? value_with(operation.def(word), specialisations, known) : 0;
  };
  const uint64_t a = operand(1);
  const uint64_t b = operand(2);
  const int64_t signed_a = sign_extend(a, operation.def(1).type().width());
  const int64_t signed_b = sign_extend(b, operation.def(1).type().width());
  switch (opcode) {
    case spv::OpUConvert:
      return a;
    case spv::OpSConvert:
      return static_cast<uint64_t>(signed_a);
    case spv::OpIAdd:
      return a + b;
    case spv::OpISub:
      return a - b;
    case spv::OpIMul:
      return a * b;
    // Lengths come from positive numbers.
    case spv::OpSDiv:
    case spv::OpUDiv:
      return b == 0 ? 0 : a / b;
    case spv::OpSMod:
    case spv::OpSRem:
    case spv::OpUMod:
      return b == 0 ? 0 : a % b;
    case spv::OpShiftLeftLogical:
      return a << b % 64;
    case spv::OpShiftRightArithmetic:
    case spv::OpShiftRightLogical:
      return a >> b % 64;
    case spv::OpLogicalAnd:
    case spv::OpBitwiseAnd:
      return a & b;
    case spv::OpLogicalOr:
    case spv::OpBitwiseOr:
      return a | b;
    case spv::OpBitwiseXor:
      return a ^ b;
    case spv::OpSelect:
      return a != 0 ? b : operand(3);
    case spv::OpIEqual:
      return a == b ? 1 : 0;
    case spv::OpINotEqual:
      return a != b ? 1 : 0;
    case spv::OpULessThan:
      return a < b ? 1 : 0;
    case spv::OpUGreaterThan:
      return a > b ? 1 : 0;
    case spv::OpSLessThan:
      return signed_a < signed_b ? 1 : 0;
    case spv::OpSGreaterThan:
      return signed_a > signed_b ? 1 : 0;
    default:
      fail("cannot work out a length that depends on {}", op_name(opcode));
  }
}

uint64_t value_with(Inst constant, const Specialisations& specialisations, KnownValues& known) {
  const uint64_t mask = constant.type().is_bool() ? 1 : width_mask(constant.type().width());
  if (known.contains(constant.id())) return known[constant.id()];
  if (constant.is(spv::OpSpecConstantOp))
    return known[constant.id()] = specialised_operation(constant, specialisations, known) & mask;
  if (const auto id = decoration(constant.module(), constant.id(), spv::DecorationSpecId)) {
    if (const auto given = specialisations.find(*id); given != specialisations.end()) return given->second & mask;
  }
  if (constant.is(spv::OpSpecConstant)) return (uint64_t{constant[1]} << 32 | constant[0]) & mask;
  return constant.is(spv::OpSpecConstantTrue) ? 1 : constant_bits(constant).value_or(0);
}

}  // namespace

uint64_t specialised_value(Inst constant, const Specialisations& specialisations) {
  KnownValues known;
  return value_with(constant, specialisations, known);
}

Layout::Layout(Type block, const Specialisations& specialisations) : root_(node_of(block, {}, specialisations)) {}

Layout::Node Layout::node_of(Type type, MatrixOrder order, const Specialisations& specialisations) {
  const Module& module = type.module();
  Node node{.type = type, .count = type.part_count()};
  const uint32_t scalar_bytes = type.width() / 8;
  if (type.is_struct()) {
    for (uint32_t member = 0; member < node.count; ++member) {
      const auto decorated = [&](spv::Decoration which) { return member_decoration(module, type.id(), member, which); };
      const MatrixOrder own{decorated(spv::DecorationMatrixStride).value_or(0),
                            decorated(spv::DecorationRowMajor).has_value()};
      node.parts.push_back(node_of(type.part(member), own, specialisations));
      node.parts.back().offset = decorated(spv::DecorationOffset).value_or(0);
    }
  } else if (type.part()) {
    node.parts.push_back(node_of(type.part(), order, specialisations));
    node.stride = scalar_bytes;
    if (type.is_matrix()) {
      (order.row_major ? node.parts[0] : node).stride = order.stride;
    } else if (!type.is_vector()) {
      node.stride = decoration(module, type.id(), spv::DecorationArrayStride).value_or(0);
    }
    if (type.is_array()) node.count = static_cast<uint32_t>(specialised_value(type.def(1), specialisations));
  }
  return node;
}

uint64_t Layout::size_of(const Node& node, uint32_t runtime_length) {
  if (node.type.is_struct()) {
    uint64_t size = 0;
    for (const Node& member : node.parts) size = std::max(size, member.offset + size_of(member, runtime_length));
    return size;
  }
  if (node.parts.empty()) return Element{node.type}.bytes();
  const uint64_t count = node.count != 0 ? node.count : runtime_length;
  if (count == 0) return 0;
  const uint64_t last = std::max<uint64_t>(node.stride, size_of(node.parts[0], runtime_length));
  return std::min((count - 1) * node.stride, kHugeSize) + last;
}

const Layout::Node& Layout::enter(const Node& node, uint32_t index, Element& element) {
  const Node& part = node.parts[node.type.is_struct() ? index : 0];
  element.type = part.type;
  element.path.push_back(index);
  element.offset += part.offset + uint64_t{index} * node.stride;
  element.in_array |= node.type.is(spv::OpTypeArray, spv::OpTypeRuntimeArray);
  element.in_matrix |= node.type.is_matrix();
  return part;
}

bool Layout::walk(const Node& node, Element& element, uint64_t size, const std::function<bool(const Element&)>& visit) {
  if (node.parts.empty()) return node.type.is_struct() || element.offset + element.bytes() > size || visit(element);
  const Element whole{node.type, {}, element.offset, element.in_array, element.in_matrix};
  uint64_t count = node.count;
  if (!node.type.is_struct()) {
    // Items without a stride overlap, so the first stands for them all.
    const uint64_t fitting = node.stride == 0 ? 1 : (size - std::min(size, whole.offset)) / node.stride + 1;
    count = count == 0 ? fitting : std::min(count, fitting);
  }
  for (uint32_t index = 0; index < count; ++index) {
    if (!walk(enter(node, index, element), element, size, visit)) return false;
    element.path.pop_back();
    element.offset = whole.offset;
    element.in_array = whole.in_array;
    element.in_matrix = whole.in_matrix;
  }
  return true;
}

void Layout::for_each_element(uint64_t size, const std::function<bool(const Element&)>& visit) const {
  Element element{root_.type};
  walk(root_, element, size, visit);
}

std::optional<Element> Layout::element_at(std::span<const Word> path) const {
  Element element{root_.type};
  const Node* node = &root_;
  for (const Word index : path) {
    if (index >= node->count && !node->type.is(spv::OpTypeRuntimeArray)) return std::nullopt;
    node = &enter(*node, index, element);
  }
  if (!element.type.is_number()) return std::nullopt;
  return element;
}

uint64_t float_bits(double value, uint32_t width) {
  if (width == 64) return std::bit_cast<uint64_t>(value);
  return width == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : to_half(value);
}

uint64_t load_bits(const Bytes& bytes, uint64_t offset, uint32_t size) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data() + offset, size);
  return bits;
}

void store_bits(Bytes& bytes, uint64_t offset, uint32_t size, uint64_t bits) {
  std::memcpy(bytes.data() + offset, &bits, size);
}

}  // namespace morph::run
