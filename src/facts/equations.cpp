// The synonyms that follow from equations.

#include "facts/synonyms.h"

namespace morph {
namespace {

bool are_cast_lane_by_lane(Type a, Type b) {
  return !a.is_matrix() && !b.is_matrix() && a.width() != 0 && a.width() == b.width() && a.lanes() == b.lanes();
}

}  // namespace

void Synonyms::add_equation(const Module& module, const Equation& equation) {
  equations_.push_back(equation);
  const Node result = make_node(module, equation.result);
  const Node first = make_node(module, equation.operands[0]);
  const Node second = equation.operands.size() > 1 ? make_node(module, equation.operands[1]) : 0;
  define(module, result, {equation.opcode, first, second});
}

// A copy, because deducing from one definition can add or move others.
std::vector<Synonyms::Definition> Synonyms::definitions_of(Node node) const {
  const auto found = definitions_.find(leader(node));
  return found == definitions_.end() ? std::vector<Definition>() : found->second;
}

void Synonyms::define(const Module& module, Node result, Definition definition) {
  const auto [opcode, first, second] = definition;
  for (const Definition& known : definitions_of(result)) {
    if (known.opcode == opcode && same(known.first, first) && (second == 0 || same(known.second, second))) return;
  }
  definitions_[leader(result)].push_back(definition);
  if (opcode == spv::OpIAdd) cancel_sum(module, result, first, second);
  if (opcode == spv::OpISub) cancel_difference(module, result, first, second);
  if (opcode == spv::OpSNegate || opcode == spv::OpLogicalNot) {
    for (const Definition& inner : definitions_of(first)) {
      if (inner.opcode == opcode) relate(module, result, inner.first);
    }
  }
  // So a class can mix integers and floats.
  if (opcode == spv::OpBitcast &&
      are_cast_lane_by_lane(module.type(nodes_[result].type), module.type(nodes_[first].type))) {
    relate(module, result, first);
  }
  if (opcode == spv::OpConvertSToF || opcode == spv::OpConvertUToF) {
    conversions_[leader(first)].push_back({opcode, result});
    for (const auto& [a, b] : equal_conversions(module, first)) relate(module, a, b);
  }
}

void Synonyms::cancel_sum(const Module& module, Node result, Node left, Node right) {
  // (x - y) + y, in either order, is x.
  for (const auto& [difference, other] : {std::pair(left, right), std::pair(right, left)}) {
    for (const Definition& inner : definitions_of(difference)) {
      if (inner.opcode == spv::OpISub && same(inner.second, other)) relate(module, result, inner.first);
    }
  }
}

void Synonyms::cancel_difference(const Module& module, Node result, Node left, Node right) {
  const auto is_negation_of = [&](Node operand) { define(module, result, {spv::OpSNegate, operand, 0}); };
  for (const auto& [opcode, x, y] : definitions_of(left)) {
    if (opcode == spv::OpIAdd && same(x, right)) relate(module, result, y);  // (x + y) - x
    if (opcode == spv::OpIAdd && same(y, right)) relate(module, result, x);  // (x + y) - y
    if (opcode == spv::OpISub && same(x, right)) is_negation_of(y);          // (x - y) - x
  }
  for (const auto& [opcode, x, y] : definitions_of(right)) {
    if (opcode == spv::OpIAdd && same(x, left)) is_negation_of(y);          // x - (x + y)
    if (opcode == spv::OpIAdd && same(y, left)) is_negation_of(x);          // y - (x + y)
    if (opcode == spv::OpISub && same(x, left)) relate(module, result, y);  // x - (x - y)
  }
}

// The results, not yet related, of one conversion applied to two members of the operand's class.
std::vector<std::pair<Synonyms::Node, Synonyms::Node>> Synonyms::equal_conversions(const Module& module,
                                                                                   Node operand) const {
  std::vector<std::pair<Node, Node>> pairs;
  const auto found = conversions_.find(leader(operand));
  if (found == conversions_.end()) return pairs;
  for (const Conversion& later : found->second) {
    for (const Conversion& earlier : found->second) {
      const Type type = module.type(nodes_[later.result].type);
      if (earlier.opcode != later.opcode || type.id() != nodes_[earlier.result].type) continue;
      if (!same(earlier.result, later.result)) pairs.emplace_back(earlier.result, later.result);
      break;
    }
  }
  return pairs;
}

}  // namespace morph
