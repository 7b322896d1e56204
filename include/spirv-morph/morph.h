// spirv-morph's library. It needs C++17.
//
// An object of a class here never changes, and its copies share their content. So copying is cheap, and any number of
// threads may use it at once. There is no global state, and nothing is printed.
//
// Later releases keep source that uses this header working. They may add functions, enumerators, and fields at the end
// of a struct, whose defaults change nothing.

#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)

namespace spirv_morph {

using Words = std::vector<std::uint32_t>;

// What every function throws for bad input. The message is one line.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Of the library that is loaded, such as "0.1.0".
std::string version();

// The library's way into its own objects.
struct Access;

// Loading

struct LoadOptions {
  // As spirv-val's --target-env. Empty: the Vulkan version that the module's version implies if the module passes it,
  // and otherwise plain SPIR-V.
  std::string target_env{};
  // spirv-val's relaxations, such as "--scalar-block-layout".
  std::vector<std::string> validator_flags{};
  // Empty: none, except that from_file takes the .facts file beside the module if there is one.
  std::filesystem::path facts_file{};
};

// A valid module, with the rules that it is valid under and its facts.
class Module {
 public:
  // A binary of either byte order, or assembly text.
  static Module from_file(const std::filesystem::path& path, const LoadOptions& options = {});
  static Module from_bytes(std::string_view bytes, const LoadOptions& options = {});
  static Module from_words(const Words& words, const LoadOptions& options = {});

  // Another form of the same shader, such as a compiler's output. It must be valid under the same rules.
  Module with_words(const Words& words) const;

  const Words& words() const;
  const std::string& target_env() const;

 private:
  friend Access;
  struct Content;
  explicit Module(std::shared_ptr<const Content> content);
  std::shared_ptr<const Content> content_;
};

// A list of steps. Its bytes are those of a .transformations file.
class Log {
 public:
  // The binary or the JSON form.
  static Log from_file(const std::filesystem::path& path);
  static Log from_bytes(std::string_view bytes);

  std::string to_bytes() const;
  std::string to_json() const;

  std::size_t size() const;
  // Such as "split_block". Steps count from 0.
  std::string kind(std::size_t step) const;
  // The step in plain words, for people to read.
  std::string sentence(std::size_t step) const;

 private:
  friend Access;
  struct Content;
  explicit Log(std::shared_ptr<const Content> content);
  std::shared_ptr<const Content> content_;
};

// Modules that a variant may copy functions from.
class Donors {
 public:
  explicit Donors(const std::vector<Module>& modules);
  static Donors none();
  // The shaders that come with spirv-morph. The library holds them, so no file is read.
  static Donors bundled();

 private:
  friend Access;
  struct Content;
  explicit Donors(std::shared_ptr<const Content> content);
  std::shared_ptr<const Content> content_;
};

// Generating and replaying

// A module with the same result as its original, and the steps that made it.
struct Variant {
  Module module;
  Log log;
};

struct GenerateOptions {
  std::uint64_t seed = 0;
  // The most steps to take. By default it is drawn from the seed.
  std::optional<std::uint32_t> steps{};
  Donors donors = Donors::bundled();
  // If not empty, only these kinds are proposed, with what they need.
  std::vector<std::string> kinds{};
  // Keeps to the kinds that spirv-fuzz can replay.
  bool classic = false;
  // Also takes steps that Vulkan allows but that can change a float's bits.
  bool inexact_floats = false;
  // What a variant may use beyond its original: versions such as "spv1.5", capabilities such as "Int64", or "all".
  std::vector<std::string> allow{};
};

// Within one release, the same original and options give the same variant.
Variant generate(const Module& original, const GenerateOptions& options = {});

struct ReplayOptions {
  // Only the first steps.
  std::uint32_t max_steps = UINT32_MAX;
  // Otherwise a log that was made for another module is an Error.
  bool accept_other_module = false;
};

// Applies each step whose check passes. The variant's log holds those, and not the steps that were skipped.
Variant replay(const Module& original, const Log& log, const ReplayOptions& options = {});

// Shrinking

// Whether a candidate still shows the bug. An exception ends the search, and passes to its caller.
using Test = std::function<bool(const Words& candidate)>;

struct ShrinkOptions {
  std::uint32_t max_tests = UINT32_MAX;
  // Above 1, the test is called from that many threads at once.
  std::uint32_t jobs = 1;
  // A candidate shows the bug if any of this many calls says so.
  std::uint32_t repeat = 1;
  // Called with the first variant and then with each better one.
  std::function<void(const Variant& best)> on_progress{};
};

struct ShrinkResult {
  // Nothing if the whole log does not show the bug.
  std::optional<Variant> best{};
  std::uint32_t tests = 0;
  // It reached max_tests.
  bool stopped_early = false;
  // The test gave two answers for one module.
  bool flaky = false;
};

// Looks for the fewest and simplest of the log's steps that still show the bug.
ShrinkResult shrink(const Module& original, const Log& log, const Test& test, const ShrinkOptions& options = {});

// Interpreting

struct InputOptions {
  std::uint64_t seed = 0;
  // A fragment shader draws this many pixels each way.
  std::uint32_t size = 32;
  // Empty: the first compute, fragment or vertex shader.
  std::string entry_point{};
};

// Everything that a shader reads. An original's inputs serve its variants too.
class Inputs {
 public:
  // They agree with the module's facts.
  static Inputs made_up(const Module& module, const InputOptions& options = {});
  // What to_json gives, or a GraphicsFuzz shader job. What it leaves out is made up.
  static Inputs from_json(const Module& module, std::string_view json, const InputOptions& options = {});

  std::string to_json() const;

 private:
  friend Access;
  struct Content;
  explicit Inputs(std::shared_ptr<const Content> content);
  std::shared_ptr<const Content> content_;
};

struct Output {
  enum class Sort {
    // A storage buffer. The memory behind a device address has the set 0xffffffff, and its number as `binding`.
    Buffer,
    // A storage image or texel buffer, tightly packed in its declared format.
    Image,
    // A fragment output: four 32-bit components for each pixel, top row first.
    Colour,
    // An output of any other stage: four 32-bit components for each vertex.
    Varying,
    // Four floats for each vertex.
    Position,
    // Any other built-in that the shader writes, whose SPIR-V number is `binding`. It is laid out as a Colour or a
    // Varying, and `element` counts its groups of four components.
    BuiltIn,
    // As Colour, for the second source of a blend.
    SecondColour,
    // The scalar or vector numbered `binding` in a payload: four 32-bit components for each workgroup or ray.
    Payload,
    // The operands of an instruction such as OpEmitVertex or OpTraceRayKHR, whose opcode is `binding`. `set` counts a
    // ray's calls, and `element` the groups of four components.
    Call,
  };
  // What a correct implementation may give for a byte.
  enum class Certainty : std::uint8_t { Exact, Inexact, Undefined };

  Sort sort = Sort::Buffer;
  std::uint32_t set = 0;
  // For a Colour or a Varying, the location.
  std::uint32_t binding = 0;
  // Within an array of descriptors.
  std::uint32_t element = 0;
  // Texels or pixels in a row.
  std::uint32_t width = 0;
  std::vector<std::uint8_t> bytes{};
  // One for each byte.
  std::vector<Certainty> certainty{};
};

struct Outcome {
  enum class Status { Result, UndefinedBehaviour, Inconclusive };

  Status status = Status::Inconclusive;
  // Why there is no result, for people to read.
  std::string reason{};
  std::vector<Output> outputs{};
};

struct InterpretOptions {
  // The instructions to execute, over all invocations, before the answer is Inconclusive.
  std::uint64_t fuel = 200'000'000;
};

// Runs a compute, fragment or vertex shader. Inputs that contradict the module's facts are an Error.
Outcome interpret(const Module& module, const Inputs& inputs, const InterpretOptions& options = {});

struct Comparison {
  enum class Verdict { Same, Different, Inconclusive };

  Verdict verdict = Verdict::Inconclusive;
  // The first place that differs, or why there is no verdict, for people to read.
  std::string detail{};
};

// Interprets both. They are Different only in a byte that Vulkan pins down. A variant replayed from a log that is
// bound to saved inputs, as a hunt's may be, takes only those: others are an Error.
Comparison compare(const Module& first, const Module& second, const Inputs& inputs,
                   const InterpretOptions& options = {});

// Reducing

struct ReduceOptions {
  std::uint32_t max_tests = UINT32_MAX;
  // A candidate shows the bug if any of this many calls says so.
  std::uint32_t repeat = 1;
  // For a wrong result: the test gets only candidates that have a result in the interpreter on these inputs. It is an
  // Error if the module itself has none.
  std::optional<Inputs> defined_on{};
  // Called with the module and then with each better one.
  std::function<void(const Module& best)> on_progress{};
};

struct ReduceResult {
  // Nothing if the module does not show the bug.
  std::optional<Module> best{};
  std::uint32_t tests = 0;
  // It reached max_tests.
  bool stopped_early = false;
};

// Looks for the smallest valid module that still shows the bug. Unlike shrinking, it needs no log and changes the
// module's result.
ReduceResult reduce(const Module& module, const Test& test, const ReduceOptions& options = {});

// Mutating, for coverage-guided fuzzers

struct MutatorOptions {
  // As in LoadOptions. Inputs are judged by these rules, and every output keeps them.
  std::string target_env{};
  std::vector<std::string> validator_flags{};
  // As in GenerateOptions.
  Donors donors = Donors::bundled();
  std::vector<std::string> allow{};
};

class Mutator {
 public:
  explicit Mutator(const MutatorOptions& options = {});

  // A valid module of at most `max_bytes`, whatever the input holds. Empty only if no module is that small.
  Words mutate(std::string_view input, std::size_t max_bytes, std::uint64_t seed) const;
  // The same, but it copies functions from `other` and calls them.
  Words cross(std::string_view input, std::string_view other, std::size_t max_bytes, std::uint64_t seed) const;

 private:
  struct Content;
  std::shared_ptr<const Content> content_;
};

}  // namespace spirv_morph

#pragma GCC visibility pop
