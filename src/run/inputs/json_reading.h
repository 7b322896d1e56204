#pragma once

#include <nlohmann/json.hpp>

#include "run/inputs/inputs_file.h"
#include "run/interface/numbers.h"

// What the readers of the two input formats share. Each function throws Error.
namespace morph::run {

using Json = nlohmann::json;

// A number that fits the type, a boolean, or the bits in hexadecimal as a string.
uint64_t bits_from_json(const Json& value, NumberType type);
uint32_t count_from_json(const Json& object, const char* key, std::optional<uint32_t> fallback = std::nullopt);
// Empty if the key is absent.
const Json& list_from_json(const Json& object, const char* key);
std::array<uint32_t, 3> groups_from_json(const Json& object, const char* key);

LoadedInputs read_shader_job(const Json& job, const Module& module, const InputOptions& options);

}  // namespace morph::run
