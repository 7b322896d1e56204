#pragma once

#include <map>

#include "run/stages/stage.h"
#include "run/vulkan/harness/harness.h"
#include "run/vulkan/harness/shader_writer.h"

namespace morph::run {

// Rewrites a harness's shader so that it copies its outputs to the harness's buffer, laid out as the interpreter gives
// them. Not every driver has transform feedback, and no stage but the last could use it.
class Capture {
 public:
  // Makes room for every output variable, unless the harness is only compiled.
  Capture(Harness& harness, Output::Row row);

  ShaderWriter& code() { return code_; }
  const Launch& launch() const { return launch_; }
  // Those that have one of these opcodes.
  std::vector<Inst> instructions(std::initializer_list<spv::Op> opcodes) const;
  // Makes room for a Call, with one item for each row or for each vertex. Gives its first word.
  uint32_t add_call(spv::Op opcode, Output::Item item);

  // These all write code at the cursor. An item counts from the start of the first row.

  // An integer built-in, as a uint.
  Id input(spv::BuiltIn which, uint32_t lane = 0);
  // A built-in whose type is `type` if the shader does not declare it.
  Id load_built_in(spv::BuiltIn which, Id type);
  Id workgroup_row();
  void store_words(uint32_t start, Id item, const Ids& words);
  // `vertex` chooses from an array of outputs.
  void copy_outputs(Rate rate, Id item, Id vertex = 0);
  // Points must have a size, which the shader is free to replace.
  void write_point_size();
  // After it, an invocation can read what the others have written to outputs or to a payload.
  void barrier();

  // For a stage that cannot read its outputs: repeats each store to one. If the shader writes them in some other way,
  // none is captured.
  void mirror_stores();

  // Gives the shader a new entry point, which runs the old one between these two unless the harness idles.
  void wrap(const std::function<void()>& before, const std::function<void()>& after);
  // Lists the new variables in the entry point. It comes last.
  void finish();

 private:
  // A scalar or vector among the outputs.
  struct Part {
    Varying varying;
    // For each of its words, where the first item's lies in the buffer.
    std::vector<uint32_t> starts;
  };
  class Mirror;

  void keep_only_entry_point();
  void add_built_in(Varying whole);
  void add_part(const Varying& varying);
  uint32_t start_of(Output like);
  void store_word(Id index, Id word) {
    if (buffer_ != 0) code_.store(code_.pointer_to_word(buffer_, index), word);
  }
  Id pointer_to_built_in(spv::BuiltIn which, spv::StorageClass storage, Id type);

  Harness& harness_;
  Module& module_;
  Output::Row row_;
  ShaderWriter code_;
  Interface interface_;
  Launch launch_;
  // 0 if nothing is captured.
  Id buffer_ = 0;
  std::vector<Part> parts_;
  std::map<std::pair<Output::Sort, Slot>, uint32_t> starts_;
  std::map<spv::BuiltIn, Id> added_built_ins_;
};

// Whether the module may read and write a built-in that one of its blocks declares.
bool may_use_built_in(const Interface& interface, spv::BuiltIn which);

}  // namespace morph::run
