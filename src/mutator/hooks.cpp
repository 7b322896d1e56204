// A library of its own, because libFuzzer takes these functions wherever they are linked.

#include "mutator/hooks.h"

#include <spirv-morph/morph.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <random>
#include <sstream>

namespace {

using spirv_morph::Mutator;
using spirv_morph::Words;

constexpr unsigned kAflCallsForEachCrossing = 8;

void print_error(const spirv_morph::Error& error) { std::fprintf(stderr, "spirv-morph: %s\n", error.what()); }

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<std::string> words_in_variable(const char* name) {
  std::istringstream text(environment_variable(name));
  return {std::istream_iterator<std::string>(text), {}};
}

Mutator mutator_from_environment() {
  spirv_morph::MutatorOptions options;
  options.target_env = environment_variable("SPIRV_MORPH_TARGET_ENV");
  options.validator_flags = words_in_variable("SPIRV_MORPH_VALIDATOR_FLAGS");
  options.allow = words_in_variable("SPIRV_MORPH_ALLOW");
  try {
    return Mutator(options);
  } catch (const spirv_morph::Error& error) {
    print_error(error);
    // libFuzzer would take exit() for a crash of its target.
    std::_Exit(1);
  }
}

// libFuzzer passes no context to keep this in.
const Mutator& libfuzzer_mutator() {
  static const Mutator mutator = mutator_from_environment();
  return mutator;
}

std::string_view view_of(const uint8_t* data, size_t size) { return {reinterpret_cast<const char*>(data), size}; }

// A bug of ours is printed, and must not end someone's campaign or count as a bug in their compiler.
Words mutation(const Mutator& mutator, std::string_view input, std::string_view other, size_t max_size, uint64_t seed) {
  try {
    return other.empty() ? mutator.mutate(input, max_size, seed) : mutator.cross(input, other, max_size, seed);
  } catch (const spirv_morph::Error& error) {
    print_error(error);
    return {};
  }
}

size_t copy_bytes(const Words& words, uint8_t* out) {
  const size_t size = words.size() * sizeof(uint32_t);
  std::copy_n(reinterpret_cast<const uint8_t*>(words.data()), size, out);
  return size;
}

struct AflSession {
  Mutator mutator;
  std::mt19937_64 seeds;
  // Never empty, because AFL++ stops at a null pointer.
  std::vector<uint8_t> output = {0};
};

}  // namespace

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  return copy_bytes(mutation(libfuzzer_mutator(), view_of(data, size), {}, max_size, seed), data);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* other, size_t other_size,
                                 uint8_t* out, size_t max_size, unsigned seed) {
  return copy_bytes(mutation(libfuzzer_mutator(), view_of(data, size), view_of(other, other_size), max_size, seed),
                    out);
}

void* afl_custom_init(void* /*afl*/, unsigned seed) {
  return new AflSession{mutator_from_environment(), std::mt19937_64(seed)};
}

size_t afl_custom_fuzz(void* session, uint8_t* data, size_t size, uint8_t** out, uint8_t* other, size_t other_size,
                       size_t max_size) {
  auto& [mutator, seeds, output] = *static_cast<AflSession*>(session);
  const bool crosses = other != nullptr && seeds() % kAflCallsForEachCrossing == 0;
  const Words words =
      mutation(mutator, view_of(data, size), crosses ? view_of(other, other_size) : "", max_size, seeds());
  output.resize(std::max(output.size(), words.size() * sizeof(uint32_t)));
  *out = output.data();
  return copy_bytes(words, *out);
}

void afl_custom_deinit(void* session) { delete static_cast<AflSession*>(session); }

int32_t afl_custom_init_trim(void* /*session*/, uint8_t* /*data*/, size_t /*size*/) { return 0; }

size_t afl_custom_trim(void* session, uint8_t** out) {
  *out = static_cast<AflSession*>(session)->output.data();
  return 0;
}

int32_t afl_custom_post_trim(void* /*session*/, unsigned char /*success*/) { return 0; }
