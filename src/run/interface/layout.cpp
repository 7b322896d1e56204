#include "run/interface/layout.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "ir/annotations.h"
#include "run/images/texel.h"

namespace morph::run {
namespace {

// Larger than any buffer, and small enough that sums of sizes cannot wrap.
constexpr uint64_t kHugeSize = uint64_t{1} << 48;

}  // namespace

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

void Layout::add_places(const Node& node, NumberPlaces around, std::vector<NumberPlaces>& places) {
  around.offset += node.offset;
  if (node.stride != 0) around.repeats.push_back({node.stride, node.count});
  for (const Node& part : node.parts) add_places(part, around, places);
  if (!node.parts.empty() || node.type.is_struct()) return;
  around.type = NumberType::of(node.type);
  std::ranges::sort(around.repeats, std::greater(), &NumberPlaces::Repeat::stride);
  places.push_back(std::move(around));
}

std::vector<NumberPlaces> Layout::number_places() const {
  std::vector<NumberPlaces> places;
  add_places(root_, {}, places);
  return places;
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
