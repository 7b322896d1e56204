// New shaders, as 'spirv-morph invent' writes them. It needs C++17, and keeps the promises of morph.h.

#pragma once

#include <spirv-morph/morph.h>

#pragma GCC visibility push(default)

namespace spirv_morph {

struct InventOptions {
  // Within one release, the same options give the same shader.
  std::uint64_t seed = 0;
  // As --allow: versions such as "spv1.5", capabilities such as "Int16", or "all". Empty: what every Vulkan 1.1 device
  // takes.
  std::vector<std::string> allow{};
  // As --stage, such as "compute" or "mesh". Empty: drawn.
  std::string stage{};
  // Roughly how many its functions hold, from 20 to 20,000. By default, drawn.
  std::optional<std::uint32_t> instructions{};
};

struct Invention {
  // Such as "invented-7.frag".
  std::string name;
  Module module;
  // It ends and is well defined on these. On others it may not be.
  Inputs inputs;
  // Those that it uses, by the names that `allow` takes.
  std::vector<std::string> features;
};

Invention invent(const InventOptions& options = {});

}  // namespace spirv_morph

#pragma GCC visibility pop
