#pragma once

#include <functional>

#include "run/interpreter/machine.h"

// Device addresses. A shader computes with them as numbers, and each is looked up where it is used.
namespace morph::run::interpreter {

using RunAtAddresses = std::function<Outcome(const Inputs&, std::span<const uint64_t> starts)>;

std::vector<uint64_t> made_up_starts(const Inputs& inputs);

// A driver has addresses of its own. This runs again with the memories elsewhere, and leaves open whatever changes.
void distrust_addresses(Outcome& outcome, const Inputs& inputs, const RunAtAddresses& run);

}  // namespace morph::run::interpreter
