#pragma once

#include <string>

#include "base/random.h"
#include "log/schema.h"

// One small random change each, which keeps the form of the data and so gets past its parser.
namespace morph::fuzz {

// A neighbour, a small number or one at the edge of a range.
Word mutated_number(Word old, Random& random);

// `module` is whole instructions.
Words mutated_module(const Words& module, Random& random);

// Changes any field at any depth, set or not. `ids` gives numbers that mean something in it.
void mutate_message(google::protobuf::Message& message, const Ids& ids, Random& random);

// Throws Error if it is not JSON.
std::string mutated_json(const std::string& text, Random& random);

}  // namespace morph::fuzz
