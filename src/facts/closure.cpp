// The synonyms among composites that follow from synonyms among their parts.

#include <algorithm>
#include <map>
#include <utility>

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
  // The composite's type and the classes of its parts. Empty if some part is in no class.
  const auto signature_of = [&](Node composite) {
    Words signature = {nodes_[composite].type};
    for (uint32_t index = 0; index < module.type(signature[0]).part_count(); ++index) {
      const Node part = find_child(composite, index);
      if (part == 0) return Words();
      signature.push_back(leader(part));
    }
    return signature;
  };
  const auto unite_equal_parents = [&](Node start) {
    std::map<Words, Node> first_with_signature;
    std::vector<std::pair<Node, Node>> equal;
    Node member = start;
    do {
      const Node composite = nodes_[member].parent;
      Words signature = composite != 0 && is_current(member) ? signature_of(composite) : Words();
      if (!signature.empty()) {
        const Node first = first_with_signature.try_emplace(std::move(signature), composite).first->second;
        if (!same(first, composite) && all_parts_related(module, first, composite, max_class_size)) {
          equal.emplace_back(first, composite);
        }
      }
      member = nodes_[member].next;
    } while (member != start);
    for (const auto& [a, b] : equal) unite(a, b);
  };

  // Two composites can only have become equal if a pair of their parts has, so unchanged classes are passed over.
  std::vector<Node> too_large;
  while (!united_since_closure_.empty()) {
    std::vector<Node> changed = std::exchange(united_since_closure_, {});
    for (Node& node : changed) node = leader(node);
    std::ranges::sort(changed);
    changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
    for (const Node start : changed) {
      if (nodes_[leader(start)].class_size > max_class_size) {
        too_large.push_back(start);
      } else {
        unite_equal_parents(start);
      }
    }
  }
  // A later closure may have a higher limit.
  united_since_closure_ = std::move(too_large);
}

}  // namespace morph
