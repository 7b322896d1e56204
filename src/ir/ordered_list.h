#pragma once

#include <cstdint>
#include <vector>

// Linked lists inside flat tables. Row 0 of each table stands for "none". Gapped keys make "which comes first" one
// comparison.
namespace morph {

template <typename Handle>
struct Links {
  Handle previous{};
  Handle next{};
  uint64_t key = 0;
};

template <typename Handle>
struct ListEnds {
  Handle first{};
  Handle last{};
};

template <typename Handle, typename Row>
class Table {
 public:
  Row& operator[](Handle handle) { return rows_[static_cast<uint32_t>(handle)]; }
  const Row& operator[](Handle handle) const { return rows_[static_cast<uint32_t>(handle)]; }
  uint32_t size() const { return static_cast<uint32_t>(rows_.size()); }
  void reserve(size_t rows) { rows_.reserve(rows); }

  Handle add(const Row& row) {
    rows_.push_back(row);
    return Handle{size() - 1};
  }

  // Puts `item` before `next`, or at the end if `next` is none.
  void link(ListEnds<Handle>& list, Handle item, Handle next) {
    const Handle previous = next == Handle{} ? list.last : links(next).previous;
    links(item) = {previous, next, 0};
    (previous == Handle{} ? list.first : links(previous).next) = item;
    (next == Handle{} ? list.last : links(next).previous) = item;
    if (previous == Handle{}) {
      links(item).key = next == Handle{} ? kFirstKey : links(next).key - kGap;
    } else if (next == Handle{}) {
      links(item).key = links(previous).key + kGap;
    } else {
      spread_keys(previous);
    }
  }

  void unlink(ListEnds<Handle>& list, Handle item) {
    const Links<Handle> old = links(item);
    (old.previous == Handle{} ? list.first : links(old.previous).next) = old.next;
    (old.next == Handle{} ? list.last : links(old.next).previous) = old.previous;
    links(item) = {};
  }

 private:
  static constexpr uint64_t kFirstKey = uint64_t{1} << 63;
  static constexpr uint64_t kGap = uint64_t{1} << 32;

  Links<Handle>& links(Handle handle) { return (*this)[handle].links; }

  // Gives the item after `start` a key. Where there is no room, it spaces out the shortest run that has some.
  void spread_keys(Handle start) {
    const uint64_t low = links(start).key;
    uint64_t gaps = 2;
    Handle end = links(links(start).next).next;
    for (; end != Handle{} && links(end).key - low <= gaps * gaps; end = links(end).next) ++gaps;
    const uint64_t gap = end == Handle{} ? kGap : (links(end).key - low) / gaps;
    uint64_t key = low;
    for (Handle item = links(start).next; item != end; item = links(item).next) links(item).key = key += gap;
  }

  std::vector<Row> rows_ = std::vector<Row>(1);
};

}  // namespace morph
