#include "analysis/image_values.h"

#include <fmt/format.h>

namespace morph {
namespace {

bool is_used_in_another_block(Inst value) {
  for (const Use use : value.module().uses(value.id())) {
    if (use.inst().block() && use.inst().block() != value.block()) return true;
  }
  return false;
}

Inst first_stray_image(const Module& module) {
  for (const Function function : module.functions()) {
    for (const Block block : function.blocks()) {
      for (const Inst inst : block.insts()) {
        if (is_image_value(inst) && is_used_in_another_block(inst)) return inst;
      }
    }
  }
  return {};
}

}  // namespace

bool is_image_value(Inst inst) {
  return inst.block() && inst.type().is(spv::OpTypeImage, spv::OpTypeSampler, spv::OpTypeSampledImage);
}

std::optional<std::string> stray_image_error(const Module& variant, const Module& original) {
  const Inst stray = first_stray_image(variant);
  if (!stray || first_stray_image(original)) return std::nullopt;
  return fmt::format("the image or sampler %{} is used outside its block", stray.id());
}

}  // namespace morph
