#pragma once

#include <unordered_map>
#include <vector>

#include "ir/module.h"

namespace morph {

// A value, or the part of it that literal indices lead to.
struct Part {
  Part(Id whole = 0, Words indices = {}) : id(whole), path(std::move(indices)) {}
  bool operator==(const Part&) const = default;

  Id id;
  Words path;
};

// "result = opcode(operands)".
struct Equation {
  Id result = 0;
  spv::Op opcode = spv::OpNop;
  Ids operands;
};

// Equal types, or scalars or vectors of integers that differ only in signedness.
bool holds_same_bits(Type a, Type b);

// Which parts hold the same bits wherever both are available, and the equations that lead to more such pairs.
// Logs depend on exactly what is deduced: a stronger engine would apply steps that used to be skipped.
class Synonyms {
 public:
  bool are_synonyms(const Part& a, const Part& b) const;
  // Whether the value, or a part of it, is in a synonym or an equation.
  bool mentions(Id id) const { return find_node(id) != 0; }
  // The others in its class, at most `limit` of them.
  std::vector<Part> of(const Part& part, size_t limit = SIZE_MAX) const;
  // Every class of two or more.
  std::vector<std::vector<Part>> classes() const;
  // For sampling: ids that have had a synonym, as a whole. Some may be gone.
  const Ids& ids() const { return ids_with_synonyms_; }
  // As they were given.
  const std::vector<Equation>& equations() const { return equations_; }

  // Also relates their parts: all of a small composite's, and the first few and the last of a large array's.
  void add(const Module& module, const Part& a, const Part& b);
  // Deduces synonyms where operations cancel, as in (a + b) - b and !!a.
  void add_equation(const Module& module, const Equation& equation);
  // Relates composites whose parts are all related, looking only at classes of at most that size.
  void close(const Module& module, uint32_t max_class_size);
  // For an id that is gone, or whose value has changed. What was deduced through it stays.
  void forget(Id id);

 private:
  using Node = uint32_t;
  struct NodeRow {
    Id id = 0;
    Id type = 0;
    // The node of the whole value, and of the composite that this is part `index` of.
    Node whole = 0;
    Node parent = 0;
    uint32_t index = 0;
    // Union-find, and a ring through the members of the class.
    Node leader = 0;
    Node next = 0;
    uint32_t class_size = 1;
    bool related = false;
  };
  // An equation among nodes, kept with the leader of its result's class.
  struct Definition {
    spv::Op opcode;
    Node first;
    Node second;
  };
  struct Conversion {
    spv::Op opcode;
    Node result;
  };

  Node find_node(const Part& part) const;
  Node find_child(Node parent, uint32_t index) const;
  Node make_node(const Module& module, const Part& part);
  Node make_child(const Module& module, Node parent, uint32_t index);
  Node add_node(NodeRow row);
  Node leader(Node node) const;
  bool same(Node a, Node b) const { return a != 0 && b != 0 && leader(a) == leader(b); }
  bool is_current(Node node) const { return wholes_[nodes_[node].id] == nodes_[node].whole; }
  Part part_of(Node node) const;
  void unite(Node a, Node b);
  void relate(const Module& module, Node a, Node b);
  void define(const Module& module, Node result, Definition definition);
  std::vector<Definition> definitions_of(Node node) const;
  void cancel_sum(const Module& module, Node result, Node left, Node right);
  void cancel_difference(const Module& module, Node result, Node left, Node right);
  std::vector<std::pair<Node, Node>> equal_conversions(const Module& module, Node operand) const;
  bool all_parts_related(const Module& module, Node a, Node b, uint32_t max_class_size) const;

  std::vector<NodeRow> nodes_ = std::vector<NodeRow>(1);
  // By id.
  std::vector<Node> wholes_ = std::vector<Node>(1);
  std::unordered_map<uint64_t, Node> children_;
  std::unordered_map<Node, std::vector<Definition>> definitions_;
  // By the leader of the converted operand.
  std::unordered_map<Node, std::vector<Conversion>> conversions_;
  std::vector<Node> united_since_closure_;
  Ids ids_with_synonyms_;
  std::vector<Equation> equations_;
};

}  // namespace morph
