#pragma once

#include <string>

#include "run/comparison/outcome.h"

// Outcomes and their values in words.
namespace morph::run {

// One number of an output.
struct Number {
  size_t offset = 0;
  NumberType type;
};

// The one that holds this byte, in its declared type. Padding is taken as unsigned words.
Number number_around(const Output& output, size_t byte);
// "?" if it is undefined.
std::string number_text(const Output& output, Number number);
// Such as "0.99 to 1.01".
std::string range_text(const Range& range);
// Such as "colour at location 0, pixel (1, 2), component 3".
std::string place_text(const Output& output, size_t byte);

// As in JSON output: "result", "undefined-behaviour", "out-of-memory" and so on.
std::string status_name(Status status);
// The status and its reason, on one line.
std::string describe(const Outcome& outcome);
// Such as "buffer at set 0, binding 1" or "colour at location 0".
std::string describe(const Output& output);

}  // namespace morph::run
