#pragma once

#include <cstddef>
#include <cstdint>

namespace morph {

constexpr size_t kMebibyte = size_t{1} << 20;

constexpr size_t kMaxModuleBytes = 64 * kMebibyte;
constexpr size_t kMaxLogBytes = 256 * kMebibyte;
// Facts, inputs, donor lists and configuration.
constexpr size_t kMaxTextBytes = 64 * kMebibyte;
// The specification's universal limit.
constexpr uint32_t kMaxIdBound = 4'194'303;
constexpr uint32_t kMaxSteps = 1'000'000;

}  // namespace morph
