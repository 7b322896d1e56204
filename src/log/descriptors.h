#pragma once

#include "ir/module.h"
#include "log/schema.h"

// How a step names an instruction or an operand, in a way that survives the removal of other steps.
namespace morph {

// Nothing if the module has no such instruction in a block.
Inst find_inst(const Module& module, const pb::InstructionDescriptor& descriptor);
// `inst` is in a block.
pb::InstructionDescriptor describe(Inst inst);

// Nothing unless that operand is an id, and the id of interest.
Use find_use(const Module& module, const pb::IdUseDescriptor& descriptor);
pb::IdUseDescriptor describe(Use use);

}  // namespace morph
