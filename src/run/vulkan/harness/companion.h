#pragma once

#include <map>

#include "run/stages/stage.h"
#include "run/vulkan/harness/harness.h"
#include "run/vulkan/harness/shader_writer.h"

namespace morph::run {

// Writes a shader that a pipeline needs beside the tested one. The cursor starts in its entry point.
class Companion {
 public:
  // The word that a varying holds at this place, counted in components from location 0.
  using WordSource = std::function<Id(const Varying&, uint32_t word)>;

  Companion(spv::ExecutionModel stage, const Interface& tested, Harness& harness);

  ShaderWriter& code() { return code_; }
  void mode(spv::ExecutionMode which, const Words& operands = {});
  // An integer built-in.
  Id input(spv::BuiltIn which) { return code_.load(code_.built_in(spv::StorageClassInput, code_.uint_type(), which)); }

  // A variable that matches one of the tested shader's. An array for each vertex gets this length, or with 0 is left
  // out.
  Id counterpart(Inst variable, spv::StorageClass storage, Rate rate = Rate::Row, uint32_t vertices = 0);
  // Writes the tested shader's inputs of this rate. In a control shader, `vertex` chooses from its outputs.
  void write_inputs(Rate rate, const WordSource& source, Id vertex = 0);
  // For that: the values in Inputs for this item, which reach the companion through the harness's buffer.
  WordSource given_at(Id item);
  // From four floats.
  void write_position(const Ids& coordinates);
  // A uint that depends on all of the tested shader's outputs, so that a linker keeps them.
  Id digest_outputs();

  // Ends the entry point, and adds the shader to the harness.
  void finish(spv::Op terminator = spv::OpReturn, const Words& operands = {});

 private:
  void declare_stage();
  Id copy_type(Type type, spv::StorageClass storage);
  Id copy_scalar(Type scalar, spv::StorageClass storage);
  void copy_placement(Inst from, Id to);
  Id pointer_to_lane(Id variable, Id vertex, const Varying& varying, uint32_t lane);
  Id read_counterpart(const Varying& output);

  spv::ExecutionModel stage_;
  const Interface& tested_;
  Harness& harness_;
  Launch launch_;
  Module module_;
  ShaderWriter code_{module_};
  Function main_;
  Id buffer_ = 0;
  // By the tested shader's variable, and by location.
  std::map<Id, Id> counterparts_;
  std::map<uint32_t, uint32_t> starts_;
};

// Draws with a vertex shader that gives a geometry or control shader its inputs.
void add_feeding_vertex_shader(const Interface& tested, Harness& harness, Harness::Topology topology);

// Unless the harness runs, adds a fragment shader that reads the outputs, so that the driver compiles a whole pipeline.
void add_reading_fragment_shader(const Interface& tested, Harness& harness);

}  // namespace morph::run
