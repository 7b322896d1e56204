#pragma once

#include <cstdint>
#include <vector>

#include "spirv/words.h"

namespace morph {

// A row for each id. It is paged, so that a small module with large ids costs little.
template <typename Row>
class IdTable {
 public:
  // A default row for an id that was never edited.
  const Row& operator[](Id id) const {
    const uint32_t page = id / kPageRows;
    return rows_[(page < first_rows_.size() ? first_rows_[page] : 0) + id % kPageRows];
  }

  // The reference lasts until the next edit.
  Row& edit(Id id) {
    const uint32_t page = id / kPageRows;
    if (page >= first_rows_.size()) first_rows_.resize(page + 1);
    if (first_rows_[page] == 0) {
      first_rows_[page] = static_cast<uint32_t>(rows_.size());
      rows_.resize(rows_.size() + kPageRows);
    }
    return rows_[first_rows_[page] + id % kPageRows];
  }

 private:
  static constexpr uint32_t kPageRows = 128;

  std::vector<uint32_t> first_rows_;
  // The first page stays empty, and stands for all that are missing.
  std::vector<Row> rows_ = std::vector<Row>(kPageRows);
};

}  // namespace morph
