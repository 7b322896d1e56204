// Any bytes as the inputs of a shader, which the first byte picks. Accepted ones are saved, loaded again and run.

#include "examples.h"
#include "mutations.h"
#include "run/inputs/inputs_file.h"
#include "run/subject.h"
#include "target.h"

namespace morph::fuzz {
namespace {

constexpr const char* kInputsName = "the-inputs";
constexpr uint64_t kFuelForInputs = 1000;

constexpr const char* kEveryKey = R"({"spirv_morph_inputs": 1, "entry_point": "main", "groups": [2, 1, 1], "size": 2,
  "vertex_count": 2, "specialisations": [{"id": 0, "i32": 3}], "push_constants": {"size": 8, "data": [{"u16": [7]}]},
  "buffers": [{"set": 0, "binding": 1, "element": 0, "data": [{"offset": 16, "f16": [1.5, "0x7e00"]}, {"i64": [-1]}]}],
  "images": [{"binding": 9, "format": "Rgba8", "width": 2, "height": 1, "depth": 1, "data": [{"u8": [1, 2]}]}],
  "samplers": [{"binding": 2, "linear": true, "repeat": true}], "locations": [{"location": 0, "f64": [[1, 2]]}]})";
constexpr const char* kShaderJob = R"({"first": {"func": "glUniform2f", "args": [0.0, 1.0], "binding": 0},
  "second": {"func": "glUniformMatrix2fv", "args": [1, 2, 3, 4]}, "$compute": {"num_groups": [1, 1, 1],
  "buffer": {"binding": 0, "fields": [{"type": "int", "data": [1, 2]}, {"type": "vec3", "data": [1.0, 2.0, 3.0]}]}}})";

class InputsTarget : public Target {
 public:
  std::vector<std::string> seeds() override {
    std::vector<std::string> seeds;
    for (size_t index = 0; index < shaders_.size(); ++index) {
      const Module& module = shaders_[index].state.module;
      const std::string made_up = run::inputs_as_json(module, run::make_inputs(module, {.size = 2}));
      for (const char* text : {made_up.c_str(), kEveryKey, kShaderJob}) seeds.push_back(std::to_string(index) + text);
    }
    return seeds;
  }

  void test(const std::string& input) override {
    if (input.empty()) return;
    const Module& module = shaders_[static_cast<uint8_t>(input[0]) % shaders_.size()].state.module;
    const auto parse = [&](const std::string& text) {
      return run::parse_inputs(text, kInputsName, module, {.size = 2}).inputs;
    };
    const auto inputs = unless_refused(kInputsName, [&] { return parse(input.substr(1)); });
    if (!inputs || !are_small(*inputs)) return;
    if (parse(run::inputs_as_json(module, *inputs)) != *inputs) report_bug("saved inputs load as other inputs");
    run::interpret(module, *inputs, {.fuel = kFuelForInputs});
  }

  std::string mutated(const std::string& input, Random& random) override {
    if (input.empty()) fail("no shader is picked");
    return input[0] + mutated_json(input.substr(1), random);
  }

 private:
  const std::vector<Original> shaders_ = {bundled_original("texture_taps.frag.spv"),
                                          bundled_original("histogram.comp.spv"),
                                          bundled_original("skinned_wave.vert.spv")};
};

}  // namespace

std::unique_ptr<Target> inputs_target() { return std::make_unique<InputsTarget>(); }

}  // namespace morph::fuzz
