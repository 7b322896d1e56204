#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ir/module.h"
#include "run/inputs/inputs.h"
#include "run/interface/numbers.h"
#include "run/interface/specialisation.h"

// Where the numbers of a uniform, storage or push-constant block lie in memory.
namespace morph::run {

// One number in a block, or a device address.
struct Element {
  Type type;
  // From the block's struct.
  Words path;
  uint64_t offset = 0;
  bool in_array = false;
  // Then the path ends in its column and row.
  bool in_matrix = false;

  uint32_t bytes() const { return type.is_number() ? type.width() / 8 : 8; }
};

class Layout {
 public:
  Layout(Type block, const Specialisations& specialisations);

  // The bytes needed when a runtime array has this many items.
  uint64_t size(uint32_t runtime_length) const { return size_of(root_, runtime_length); }
  // Those that fit in `size` bytes, in order of their paths, for as long as `visit` returns true.
  void for_each_element(uint64_t size, const std::function<bool(const Element&)>& visit) const;
  // Nothing unless the path leads to a number.
  std::optional<Element> element_at(std::span<const Word> path) const;
  std::vector<NumberPlaces> number_places() const;

 private:
  struct Node {
    Type type;
    // Within a struct.
    uint32_t offset = 0;
    // Of parts; 0 for a runtime array.
    uint32_t count = 0;
    uint32_t stride = 0;
    // A struct's members, or the one part that any other composite repeats.
    std::vector<Node> parts;
  };
  struct MatrixOrder {
    uint32_t stride = 0;
    bool row_major = false;
  };

  static Node node_of(Type type, MatrixOrder order, const Specialisations& specialisations);
  static uint64_t size_of(const Node& node, uint32_t runtime_length);
  static const Node& enter(const Node& node, uint32_t index, Element& element);
  static bool walk(const Node& node, Element& element, uint64_t size, const std::function<bool(const Element&)>& visit);
  static void add_places(const Node& node, NumberPlaces around, std::vector<NumberPlaces>& places);

  Node root_;
};

// The nearest 16-, 32- or 64-bit float.
uint64_t float_bits(double value, uint32_t width);

// Little-endian, and within `bytes`.
uint64_t load_bits(const Bytes& bytes, uint64_t offset, uint32_t size);
void store_bits(Bytes& bytes, uint64_t offset, uint32_t size, uint64_t bits);

}  // namespace morph::run
