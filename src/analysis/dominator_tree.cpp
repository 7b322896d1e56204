#include "analysis/dominator_tree.h"

#include <algorithm>

namespace morph {

void Adjacency::build(uint32_t nodes, const Edges& edges, Direction direction) {
  const bool forward = direction == Direction::Forward;
  starts_.assign(size_t{nodes} + 1, 0);
  targets_.resize(edges.size());
  for (const auto& [from, to] : edges) ++starts_[forward ? from : to];
  for (uint32_t node = 1; node <= nodes; ++node) starts_[node] += starts_[node - 1];
  for (size_t i = edges.size(); i-- > 0;) {
    const auto [from, to] = edges[i];
    targets_[--starts_[forward ? from : to]] = forward ? to : from;
  }
}

void DominatorTree::order_nodes(const Adjacency& successors, uint32_t root) {
  order_.clear();
  stack_.assign(1, root);
  nodes_[root].size = 1;
  while (!stack_.empty()) {
    Node& node = nodes_[stack_.back()];
    const auto next = successors.of(stack_.back());
    if (node.cursor == next.size()) {
      order_.push_back(stack_.back());
      node.finish = static_cast<uint32_t>(order_.size());
      stack_.pop_back();
    } else if (const uint32_t target = next[node.cursor++]; target != 0 && nodes_[target].size == 0) {
      nodes_[target].size = 1;
      stack_.push_back(target);
    }
  }
  std::ranges::reverse(order_);
}

uint32_t DominatorTree::common_dominator(uint32_t a, uint32_t b) const {
  while (a != b) {
    uint32_t& lower = nodes_[a].finish < nodes_[b].finish ? a : b;
    lower = nodes_[lower].parent;
  }
  return a;
}

void DominatorTree::build(const Adjacency& successors, const Adjacency& predecessors, uint32_t root) {
  nodes_.assign(successors.node_count(), {});
  order_nodes(successors, root);
  const auto below_root = order().subspan(1);

  nodes_[root].parent = root;
  for (bool changed = true; changed;) {
    changed = false;
    for (const uint32_t node : below_root) {
      uint32_t parent = 0;
      for (const uint32_t from : predecessors.of(node)) {
        if (nodes_[from].parent != 0) parent = parent == 0 ? from : common_dominator(from, parent);
      }
      changed |= std::exchange(nodes_[node].parent, parent) != parent;
    }
  }
  nodes_[root].parent = 0;

  for (size_t i = below_root.size(); i-- > 0;) nodes_[parent(below_root[i])].size += nodes_[below_root[i]].size;
  nodes_[root].cursor = 1;
  for (const uint32_t node : below_root) {
    Node& own = nodes_[node];
    own.position = nodes_[own.parent].cursor;
    nodes_[own.parent].cursor += own.size;
    own.cursor = own.position + 1;
  }
}

}  // namespace morph
