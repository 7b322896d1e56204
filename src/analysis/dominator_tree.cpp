#include "analysis/dominator_tree.h"

#include <algorithm>

namespace morph {

void Adjacency::build(uint32_t nodes, const Edges& edges) {
  starts_.assign(size_t{nodes} + 1, 0);
  targets_.resize(edges.size());
  for (const auto& [from, to] : edges) ++starts_[from];
  for (uint32_t node = 1; node <= nodes; ++node) starts_[node] += starts_[node - 1];
  for (size_t i = edges.size(); i-- > 0;) {
    const auto [from, to] = edges[i];
    targets_[--starts_[from]] = to;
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

// Whether that moved `to` up the tree.
bool DominatorTree::take_edge(uint32_t from, uint32_t to) {
  const uint32_t before = parent(to);
  return (nodes_[to].parent = before == 0 ? from : common_dominator(from, before)) != before;
}

void DominatorTree::number_subtrees() {
  const auto below_root = order().subspan(1);
  for (size_t i = below_root.size(); i-- > 0;) nodes_[parent(below_root[i])].size += nodes_[below_root[i]].size;
  nodes_[order_[0]].cursor = 1;
  for (const uint32_t node : below_root) {
    Node& own = nodes_[node];
    own.position = nodes_[own.parent].cursor;
    nodes_[own.parent].cursor += own.size;
    own.cursor = own.position + 1;
  }
}

void DominatorTree::build(const Adjacency& successors, uint32_t root) {
  nodes_.assign(successors.node_count(), {});
  order_nodes(successors, root);
  const auto for_each_edge = [&](const auto& visit) {
    for (const uint32_t from : order_) {
      for (const uint32_t to : successors.of(from)) {
        if (to != 0 && to != root) visit(from, to);
      }
    }
  };

  retreating_.clear();
  for_each_edge([&](uint32_t from, uint32_t to) {
    if (nodes_[to].finish < nodes_[from].finish) {
      take_edge(from, to);
    } else {
      retreating_.emplace_back(from, to);
    }
  });
  number_subtrees();
  // One pass is enough unless a loop can be entered at two places, which structured control flow rules out.
  const auto changes_nothing = [&](const auto& edge) { return dominates(parent(edge.second), edge.first); };
  if (std::ranges::all_of(retreating_, changes_nothing)) return;

  for (bool changed = true; std::exchange(changed, false);) {
    for_each_edge([&](uint32_t from, uint32_t to) { changed |= take_edge(from, to); });
  }
  for (const uint32_t node : order_) nodes_[node].size = 1;
  number_subtrees();
}

}  // namespace morph
