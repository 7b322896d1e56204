#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <utility>

namespace morph {

// SplitMix64. The standard library's distributions differ between builds, and a seed must not.
// The order in which function arguments are evaluated differs too: draw once in each call.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }
  uint32_t word() { return static_cast<uint32_t>(next() >> 32); }
  // In [0, bound); 0 when bound is 0.
  uint32_t below(uint64_t bound) { return static_cast<uint32_t>((word() * bound) >> 32); }
  // In [low, high].
  uint32_t between(uint32_t low, uint32_t high) { return low + below(uint64_t{high} - low + 1); }
  bool percent(uint32_t chance) { return below(100) < chance; }
  bool coin() { return percent(50); }

  // `items` is not empty.
  template <typename Items>
  auto pick(const Items& items) {
    return items[below(std::size(items))];
  }
  template <typename T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

  template <typename Items>
  void shuffle(Items& items) {
    for (size_t size = std::size(items); size > 1; --size) std::swap(items[size - 1], items[below(size)]);
  }

 private:
  uint64_t state_;
};

}  // namespace morph
