#pragma once

#include "kinds/proposer.h"

// The module's import of GLSL.std.450.
namespace morph::kinds {

// 0 if there is none.
inline Id find_glsl_import(const Module& module) {
  for (const Inst import : module.section(Section::Imports)) {
    if (module.instruction_set(import.id()) == InstructionSet::Glsl) return import.id();
  }
  return 0;
}

// Finds it, or submits the step that adds it. 0 if that is refused, as in a kernel.
inline Id need_glsl_import(Proposer& p) {
  if (const Id found = find_glsl_import(p.module)) return found;
  const Id id = p.fresh();
  pb::TransformationAddGlslImport step;
  step.set_fresh_id(id);
  return p.submit(step) ? id : 0;
}

}  // namespace morph::kinds
