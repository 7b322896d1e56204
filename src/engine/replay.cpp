#include "engine/replay.h"

#include <algorithm>
#include <set>

#include "analysis/verifier.h"
#include "base/error.h"
#include "base/limits.h"
#include "kinds/registry.h"
#include "log/log_file.h"
#include "spirv/environment.h"
#include "spirv/module_file.h"

namespace morph {

bool is_lenient(const Log& log) { return !log.has_provenance() || log.provenance().from_spirv_fuzz(); }

State starting_state(const Original& original, const Log& log) {
  State state = original.state;
  state.lenient = is_lenient(log);
  state.rules_edition = log.provenance().rules_edition();
  state.next_overflow_id = std::max(state.module.bound(), log.provenance().first_overflow_id());
  for (const pb::Transformation& step : log.transformation()) {
    for (const Id id : fresh_ids_of(step)) {
      if (id < kMaxIdBound) state.next_overflow_id = std::max(state.next_overflow_id, id + 1);
    }
  }
  return state;
}

Replay replay(const Original& original, const Log& log, const ReplayOptions& options) {
  Replay result{.state = starting_state(original, log)};
  State& state = result.state;
  const Id first_overflow_id = state.next_overflow_id;
  const uint32_t count = std::min(options.max_steps, static_cast<uint32_t>(log.transformation_size()));
  for (uint32_t index = 0; index < count; ++index) {
    const pb::Transformation& step = log.transformation(static_cast<int>(index));
    const std::string_view kind = kind_of(step) != nullptr ? kind_of(step)->name : "unknown";
    if (const Refusal refusal = apply_step(state, step)) {
      result.skipped.push_back({index, kind, refusal.name});
      continue;
    }
    *result.variant.log.add_transformation() = step;
    for (const std::string_view rule : std::set<std::string_view>(state.warnings.begin(), state.warnings.end())) {
      result.warnings.push_back({index, kind, rule});
    }
    if (!options.validate_each_step) continue;
    auto error = verification_error(state.module, state.analyses);
    if (!error) error = variant_error(state.module.words(), original.validator);
    if (error) {
      fail("step {} ({}) made {} invalid, which is a bug in spirv-morph: {}", index + 1, kind, original.name, *error);
    }
  }

  pb::Provenance& record = *result.variant.log.mutable_provenance();
  record = original.provenance();
  if (log.provenance().has_seed()) record.set_seed(log.provenance().seed());
  record.set_from_spirv_fuzz(state.lenient);
  record.set_rules_edition(state.rules_edition);
  if (state.next_overflow_id != first_overflow_id) record.set_first_overflow_id(first_overflow_id);
  result.variant.words = state.module.words();
  return result;
}

std::vector<FileContent> variant_files(const Variant& variant, const Path& path) {
  std::vector<FileContent> files = log_files(path, variant.log);
  files.push_back(module_file(path, variant.words));
  return files;
}

void write_variant(const Original& original, const Variant& variant, const Path& path,
                   const std::vector<FileContent>& beside) {
  if (const auto error = variant_error(variant.words, original.validator)) {
    write_logs(path, variant.log);
    // An earlier variant would pass for this log's.
    if (std::filesystem::is_regular_file(path)) std::filesystem::remove(path);
    fail("the variant of {} is invalid, which is a bug in spirv-morph; please report it with {}: {}", original.name,
         log_path_for(path).string(), *error);
  }
  std::vector<FileContent> files = variant_files(variant, path);
  files.insert(files.end(), beside.begin(), beside.end());
  write_files(files);
}

}  // namespace morph
