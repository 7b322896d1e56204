// The synonyms among composites that follow from synonyms among their parts.

#include <algorithm>

#include "facts/synonyms.h"

namespace morph {

bool Synonyms::all_parts_related(const Module& module, Node a, Node b, uint32_t max_class_size) const {
  const uint32_t count = module.type(nodes_[a].type).part_count();
  for (uint32_t index = 0; index < count; ++index) {
    const Node part = find_child(a, index);
    if (!same(part, find_child(b, index)) || nodes_[leader(part)].class_size > max_class_size) return false;
  }
  return count != 0;
}

void Synonyms::close(const Module& module, uint32_t max_class_size) {
  // Two composites can only have become equal if a pair of their parts has, so unchanged classes are passed over.
  while (!united_since_closure_.empty()) {
    std::vector<Node> changed = std::exchange(united_since_closure_, {});
    for (Node& node : changed) node = leader(node);
    std::ranges::sort(changed);
    changed.erase(std::unique(changed.begin(), changed.end()), changed.end());

    for (const Node start : changed) {
      if (nodes_[leader(start)].class_size > max_class_size) continue;
      // One member for each class of composites met so far.
      std::vector<Node> distinct;
      Node member = start;
      std::vector<Node> members;
      do {
        if (nodes_[member].parent != 0 && is_current(member)) members.push_back(member);
        member = nodes_[member].next;
      } while (member != start);
      for (const Node part : members) {
        const Node composite = nodes_[part].parent;
        const auto match = std::ranges::find_if(distinct, [&](Node other) {
          const Node candidate = nodes_[other].parent;
          return nodes_[other].index == nodes_[part].index && nodes_[candidate].type == nodes_[composite].type &&
                 all_parts_related(module, composite, candidate, max_class_size);
        });
        if (match == distinct.end()) {
          distinct.push_back(part);
        } else {
          unite(composite, nodes_[*match].parent);
        }
      }
    }
  }
}

}  // namespace morph
