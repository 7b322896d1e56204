#include "engine/original.h"

#include "base/error.h"
#include "base/version.h"
#include "log/log_file.h"
#include "spirv/environment.h"
#include "spirv/module_file.h"

namespace morph {
namespace {

std::string hash_of(const Words& words) {
  return fmt::format("{:016x}", hash_words(std::span(words).subspan(kHeaderWords)));
}

ValidatorSettings combined(ValidatorSettings settings, const pb::ValidatorOptions& recorded) {
  if (settings.target_env.empty()) settings.target_env = recorded.target_env();
  settings.before_hlsl_legalization |= recorded.before_hlsl_legalization();
  settings.relax_block_layout |= recorded.relax_block_layout();
  settings.relax_logical_pointer |= recorded.relax_logical_pointer();
  settings.relax_struct_store |= recorded.relax_struct_store();
  settings.scalar_block_layout |= recorded.scalar_block_layout();
  settings.skip_block_layout |= recorded.skip_block_layout();
  return settings;
}

void require_log_within(const std::string& environment, const Log& log) {
  const Word highest = minor_version_of(highest_version_in(environment));
  for (const pb::Transformation& step : log.transformation()) {
    const Word minor = step.raise_version().minor_version();
    if (!environment.empty() && minor > highest) {
      fail("the log raises the version to SPIR-V 1.{}, which --target-env {} does not take", minor, environment);
    }
  }
}

}  // namespace

std::string Original::hash() const { return hash_of(words); }

pb::Provenance Original::provenance() const {
  pb::Provenance record;
  record.set_format_version(kLogFormatVersion);
  record.set_tool_version(kVersion);
  record.set_rules_edition(kRulesEdition);
  record.set_input_hash(hash());
  *record.mutable_facts() = facts;
  record.set_bound_inputs_hash(bound_inputs_hash);
  pb::ValidatorOptions& options = *record.mutable_validator();
  options.set_target_env(validator.target_env);
  options.set_before_hlsl_legalization(validator.before_hlsl_legalization);
  options.set_relax_block_layout(validator.relax_block_layout);
  options.set_relax_logical_pointer(validator.relax_logical_pointer);
  options.set_relax_struct_store(validator.relax_struct_store);
  options.set_scalar_block_layout(validator.scalar_block_layout);
  options.set_skip_block_layout(validator.skip_block_layout);
  return record;
}

Original make_original(std::string name, Words words, const ValidatorSettings& settings) {
  Original original;
  original.validator = validate_input(words, settings, name);
  original.state.module = Module(words);
  original.state.vulkan = original.validator.is_vulkan();
  original.name = std::move(name);
  original.words = std::move(words);
  return original;
}

void add_facts(Original& original, const pb::FactSequence& facts, std::string_view source) {
  for (int i = 0; i < facts.fact_size(); ++i) {
    if (const auto problem = original.state.facts.add_given(original.state.module, facts.fact(i))) {
      fail("{}: fact {} is wrong for {}: {}", source, i + 1, original.name, *problem);
    }
  }
  original.facts.MergeFrom(facts);
}

Original read_original(const Path& path, const ValidatorSettings& settings, const Path& facts_path) {
  Original original = make_original(path.string(), read_module_file(path, settings.target_env), settings);
  const Path source = facts_path.empty() ? facts_path_for(path) : facts_path;
  if (!facts_path.empty() || std::filesystem::exists(source)) add_facts(original, read_facts(source), source.string());
  return original;
}

Original make_original_for(const Log& log, std::string name, Words words, const ValidatorSettings& settings) {
  require_log_within(settings.target_env, log);
  const pb::Provenance& record = log.provenance();
  Original original = make_original(std::move(name), std::move(words), combined(settings, record.validator()));
  add_facts(original, record.facts(), "the log");
  original.bound_inputs_hash = record.bound_inputs_hash();
  return original;
}

Original read_original_for(const Log& log, const Path& path, const ValidatorSettings& settings, OtherModule other,
                           const Path& facts_path) {
  require_log_within(settings.target_env, log);
  const pb::Provenance& record = log.provenance();
  if (record.input_hash().empty()) return read_original(path, settings, facts_path);
  Words words = read_module_file(path, settings.target_env);
  if (hash_of(words) != record.input_hash()) {
    if (other == OtherModule::Accept) return read_original(path, settings, facts_path);
    fail("{}: the log was made for another module (hash {}, not {}); --force goes on regardless", path.string(),
         record.input_hash(), hash_of(words));
  }
  return make_original_for(log, path.string(), std::move(words), settings);
}

}  // namespace morph
