#include "kinds/value_parts/glsl_import.h"

namespace morph::kinds::add_glsl_import {
namespace {

using Step = pb::TransformationAddGlslImport;

Checked<> check(const State& state, const Step& /*step*/) {
  REQUIRE(state.module.has_capability(spv::CapabilityShader), "missing_capability");
  REQUIRE(find_glsl_import(state.module) == 0, "import_exists");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  state.module.add(Position::end_of(Section::Imports), spv::OpExtInstImport, 0, step.fresh_id(),
                   encode_string("GLSL.std.450"));
}

void propose(Proposer& p) { need_glsl_import(p); }

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Imports the GLSL.std.450 instructions into a shader that lacks them.",
    .why_safe = "Nothing uses them yet.",
    .sentence = "Imports GLSL.std.450 as {%fresh_id}.",
    .prepares = true,
    .propose = propose,
    .weight = 1,
});

}  // namespace morph::kinds::add_glsl_import
