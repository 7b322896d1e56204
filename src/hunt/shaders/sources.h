#pragma once

#include <optional>

#include "engine/original.h"
#include "hunt/shaders/fossilize.h"

// Shaders as people keep them: SPIR-V, source in a shading language, or an archive.
namespace morph::hunt {

struct ShaderSource {
  ShaderSource(Path file, std::optional<ArchivedModule> module = std::nullopt)  // NOLINT(google-explicit-constructor)
      : path(std::move(file)), archived(std::move(module)) {}

  Path path;
  std::optional<ArchivedModule> archived;

  // For one in an archive, such as "game.foz/00c0ffee00c0ffee".
  Path name() const { return archived ? path / archived->hash : path; }
  // Where its inputs would be.
  Path inputs_path() const;
};

// The shaders among and below `places`, in order. Throws Error for a place that is missing or holds none. Source in a
// folder is passed over, with a warning, if its compiler is missing.
std::vector<ShaderSource> shader_sources(const std::vector<Path>& places);

// With the facts beside it. Throws Error.
Original read_source(const ShaderSource& source, const ValidatorSettings& settings);

}  // namespace morph::hunt
