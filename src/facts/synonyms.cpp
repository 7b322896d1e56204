#include "facts/synonyms.h"

#include <algorithm>
#include <utility>

namespace morph {
namespace {

constexpr uint32_t kLeadingPartsRelated = 10;
// Nested arrays multiply, so one fact relates at most this many pairs.
constexpr size_t kMaxPairsForOneFact = 4096;

uint64_t child_key(uint32_t parent, uint32_t index) { return uint64_t{parent} << 32 | index; }

template <typename Lists>
void append_list(Lists& lists, uint32_t from, uint32_t to) {
  const auto moved = lists.extract(from);
  if (moved) lists[to].insert(lists[to].end(), moved.mapped().begin(), moved.mapped().end());
}

}  // namespace

bool holds_same_bits(Type a, Type b) {
  if (a == b) return static_cast<bool>(a);
  return !a.is_matrix() && a.scalar().is_int() && b.scalar().is_int() && a.lanes() == b.lanes() &&
         a.width() == b.width();
}

Synonyms::Node Synonyms::find_child(Node parent, uint32_t index) const {
  const auto found = children_.find(child_key(parent, index));
  return found == children_.end() ? 0 : found->second;
}

Synonyms::Node Synonyms::find_node(const Part& part) const {
  Node node = part.id < wholes_.size() ? wholes_[part.id] : 0;
  for (const Word index : part.path) node = find_child(node, index);
  return node;
}

Synonyms::Node Synonyms::add_node(NodeRow row) {
  const auto node = static_cast<Node>(nodes_.size());
  row.leader = row.next = node;
  if (row.whole == 0) row.whole = node;
  nodes_.push_back(row);
  return node;
}

Synonyms::Node Synonyms::make_child(const Module& module, Node parent, uint32_t index) {
  Node& child = children_[child_key(parent, index)];
  const NodeRow row = nodes_[parent];
  if (child == 0) child = add_node({row.id, module.type(row.type).part(index).id(), row.whole, parent, index});
  return child;
}

Synonyms::Node Synonyms::make_node(const Module& module, const Part& part) {
  if (part.id >= wholes_.size()) wholes_.resize(size_t{part.id} * 2);
  if (wholes_[part.id] == 0) wholes_[part.id] = add_node({part.id, module.def(part.id).type_id()});
  Node node = wholes_[part.id];
  for (const Word index : part.path) node = make_child(module, node, index);
  return node;
}

Synonyms::Node Synonyms::leader(Node node) const {
  while (nodes_[node].leader != node) node = nodes_[node].leader;
  return node;
}

Part Synonyms::part_of(Node node) const {
  Part part(nodes_[node].id);
  for (; nodes_[node].parent != 0; node = nodes_[node].parent) part.path.push_back(nodes_[node].index);
  std::ranges::reverse(part.path);
  return part;
}

bool Synonyms::are_synonyms(const Part& a, const Part& b) const { return same(find_node(a), find_node(b)); }

std::vector<Part> Synonyms::of(const Part& part, size_t limit) const {
  std::vector<Part> found;
  const Node start = find_node(part);
  for (Node node = nodes_[start].next; node != start && found.size() < limit; node = nodes_[node].next) {
    if (is_current(node)) found.push_back(part_of(node));
  }
  return found;
}

std::vector<std::vector<Part>> Synonyms::classes() const {
  std::vector<std::vector<Part>> all;
  for (Node start = 1; start < nodes_.size(); ++start) {
    if (nodes_[start].leader != start) continue;
    std::vector<Part> members;
    Node node = start;
    do {
      if (is_current(node)) members.push_back(part_of(node));
      node = nodes_[node].next;
    } while (node != start);
    if (members.size() > 1) all.push_back(std::move(members));
  }
  return all;
}

void Synonyms::unite(Node a, Node b) {
  for (const Node node : {a, b}) {
    NodeRow& row = nodes_[node];
    if (!std::exchange(row.related, true) && row.parent == 0) ids_with_synonyms_.push_back(row.id);
  }
  Node kept = leader(a);
  Node joined = leader(b);
  if (kept == joined) return;
  if (nodes_[kept].class_size < nodes_[joined].class_size) std::swap(kept, joined);
  nodes_[joined].leader = kept;
  nodes_[kept].class_size += nodes_[joined].class_size;
  std::swap(nodes_[kept].next, nodes_[joined].next);
  append_list(definitions_, joined, kept);
  append_list(conversions_, joined, kept);
  united_since_closure_.push_back(kept);
}

void Synonyms::relate(const Module& module, Node a, Node b) {
  std::vector<std::pair<Node, Node>> pairs = {{a, b}};
  for (size_t next = 0; next < pairs.size() && next < kMaxPairsForOneFact; ++next) {
    const auto [first, second] = pairs[next];
    unite(first, second);
    for (const auto& results : equal_conversions(module, first)) pairs.push_back(results);
    const uint32_t count = module.type(nodes_[first].type).part_count();
    for (uint32_t index = 0; index < count && pairs.size() < kMaxPairsForOneFact; ++index) {
      if (index == kLeadingPartsRelated) index = count - 1;
      const Node part = make_child(module, first, index);
      pairs.emplace_back(part, make_child(module, second, index));
    }
  }
}

void Synonyms::add(const Module& module, const Part& a, const Part& b) {
  const Node first = make_node(module, a);
  relate(module, first, make_node(module, b));
}

void Synonyms::forget(Id id) {
  if (id >= wholes_.size() || std::exchange(wholes_[id], 0) == 0) return;
  std::erase_if(equations_, [&](const Equation& equation) {
    return equation.result == id || std::ranges::count(equation.operands, id) != 0;
  });
}

}  // namespace morph
