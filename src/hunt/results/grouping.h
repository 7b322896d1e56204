#pragma once

#include <functional>
#include <span>

#include "hunt/results/finding.h"

namespace morph::hunt {

// Whether two shrunk findings are taken to have one cause.
bool are_one_bug(const Finding& first, const Finding& second);
// The name of the bug that the finding is, from the ways in which bugs have shown so far.
std::optional<std::string> bug_among(std::span<const Finding> sightings, const Finding& finding);
// Whether `other`, of the same bug, says more exactly what it takes.
bool is_simpler(const Finding& other, const Finding& kept);

// Finding::Reduction::stale_after, or empty.
std::string stale_after(const Finding& finding);
// The same for passes that share most of their code.
std::string pass_family(const std::string& pass);

// The same for one cause in any hunt and on any build, as far as that can be told. Two causes may share it.
std::string group_name(const Finding& finding);
// With a number after it if need be.
std::string unused_name(const std::string& name, const std::function<bool(const std::string&)>& is_taken);

// For Finding::novelties.
std::vector<std::string> novelties_of(const Words& variant, const Words& original);

}  // namespace morph::hunt
