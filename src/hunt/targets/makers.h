#pragma once

#include <memory>

#include "hunt/targets/target.h"

// Each is in the file of its sort of target.
namespace morph::hunt {

using TargetMaker = std::unique_ptr<Target>(const TargetSpec& spec, const Path& scratch,
                                            const std::atomic<bool>& cancel);

TargetMaker make_spirv_opt;
TargetMaker make_spirv_cross;
TargetMaker make_driver;
TargetMaker make_command;
TargetMaker make_self;

}  // namespace morph::hunt
