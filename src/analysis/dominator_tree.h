#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace morph {

using Edges = std::vector<std::pair<uint32_t, uint32_t>>;

// The successors of each node of a graph, packed in one array. They keep the order of the edges.
class Adjacency {
 public:
  void build(uint32_t nodes, const Edges& edges);
  std::span<const uint32_t> of(uint32_t node) const {
    return {targets_.data() + starts_[node], targets_.data() + starts_[node + 1]};
  }
  uint32_t node_count() const { return static_cast<uint32_t>(starts_.size() - 1); }

 private:
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> targets_;
};

// Dominators by Cooper, Harvey and Kennedy's iteration, without recursion. Node 0 is never reached.
class DominatorTree {
 public:
  void build(const Adjacency& successors, uint32_t root);

  bool reaches(uint32_t node) const { return nodes_[node].finish != 0; }
  // 0 for the root and for a node that is not reached.
  uint32_t parent(uint32_t node) const { return nodes_[node].parent; }
  bool dominates(uint32_t a, uint32_t b) const {
    return reaches(b) && nodes_[b].position - nodes_[a].position < nodes_[a].size;
  }
  // Reverse post-order: a node comes after its dominators.
  std::span<const uint32_t> order() const { return order_; }

 private:
  struct Node {
    uint32_t parent = 0;
    // Post-order number, from 1.
    uint32_t finish = 0;
    // Its subtree takes the positions [position, position + size).
    uint32_t position = 0;
    uint32_t size = 0;
    uint32_t cursor = 0;
  };

  void order_nodes(const Adjacency& successors, uint32_t root);
  uint32_t common_dominator(uint32_t a, uint32_t b) const;
  bool take_edge(uint32_t from, uint32_t to);
  void number_subtrees();

  std::vector<Node> nodes_;
  std::vector<uint32_t> order_;
  std::vector<uint32_t> stack_;
  Edges retreating_;
};

}  // namespace morph
