#include "api/access.h"
#include "api/bundled_modules.h"
#include "base/limits.h"
#include "base/version.h"
#include "engine/sentence.h"
#include "kinds/registry.h"
#include "log/log_file.h"
#include "spirv/environment.h"
#include "spirv/module_file.h"

namespace spirv_morph {
namespace {

Words checked_words(std::string_view bytes, std::string_view name, const std::string& target_env) {
  if (bytes.size() > morph::kMaxModuleBytes) {
    morph::fail("{}: larger than the limit of {} MiB", name, morph::kMaxModuleBytes / morph::kMebibyte);
  }
  return morph::decode_module(bytes, name, target_env);
}

const morph::pb::Transformation& step_at(const Log& log, size_t step) {
  if (step >= log.size()) throw Error(fmt::format("there is no step {} in a log of {}", step, log.size()));
  return Access::content(log).log.transformation(static_cast<int>(step));
}

}  // namespace

std::string version() { return morph::kVersion; }

morph::ValidatorSettings validator_settings(const std::string& target_env, const std::vector<std::string>& flags) {
  morph::ValidatorSettings settings{target_env};
  for (const std::string& flag : flags) settings.relax(flag);
  return settings;
}

Module derived_module(const morph::Original& original, const morph::ValidatorSettings& requested, std::string name,
                      Words words) {
  const auto settings = requested.target_env.empty() ? morph::admitting(words, original.validator) : original.validator;
  morph::Original derived = morph::make_original(std::move(name), std::move(words), settings);
  derived.bound_inputs_hash = original.bound_inputs_hash;
  for (const morph::pb::Fact& fact : original.facts.fact()) {
    // A fact is refused if a compiler has removed its uniform.
    if (fact.has_constant_uniform_fact() && !derived.state.facts.add_given(derived.state.module, fact)) {
      *derived.facts.add_fact() = fact;
    }
  }
  return Access::make<Module>(std::move(derived), requested);
}

Module::Module(std::shared_ptr<const Content> content) : content_(std::move(content)) {}

Module Module::from_file(const std::filesystem::path& path, const LoadOptions& options) {
  return with_public_errors([&] {
    const morph::ValidatorSettings settings = validator_settings(options.target_env, options.validator_flags);
    return Access::make<Module>(morph::read_original(path, settings, options.facts_file), settings);
  });
}

Module Module::from_bytes(std::string_view bytes, const LoadOptions& options) {
  return with_public_errors([&] {
    const std::string name = "the module";
    const morph::ValidatorSettings settings = validator_settings(options.target_env, options.validator_flags);
    morph::Original original = morph::make_original(name, checked_words(bytes, name, settings.target_env), settings);
    if (!options.facts_file.empty()) {
      morph::add_facts(original, morph::read_facts(options.facts_file), options.facts_file.string());
    }
    return Access::make<Module>(std::move(original), settings);
  });
}

Module Module::from_words(const Words& words, const LoadOptions& options) {
  return from_bytes(morph::bytes_of(words), options);
}

Module Module::with_words(const Words& words) const {
  return with_public_errors([&] {
    const std::string name = "the new form of " + content_->original.name;
    return derived_module(content_->original, content_->requested, name,
                          checked_words(morph::bytes_of(words), name, target_env()));
  });
}

const Words& Module::words() const { return content_->original.words; }

const std::string& Module::target_env() const { return content_->original.validator.target_env; }

Log::Log(std::shared_ptr<const Content> content) : content_(std::move(content)) {}

Log Log::from_file(const std::filesystem::path& path) {
  return with_public_errors([&] { return Access::make<Log>(morph::read_log(path)); });
}

Log Log::from_bytes(std::string_view bytes) {
  if (bytes.size() > morph::kMaxLogBytes) {
    throw Error(fmt::format("the log: larger than the limit of {} MiB", morph::kMaxLogBytes / morph::kMebibyte));
  }
  return with_public_errors([&] { return Access::make<Log>(morph::decode_log(bytes, "the log")); });
}

std::string Log::to_bytes() const { return content_->log.SerializeAsString(); }

std::string Log::to_json() const {
  return with_public_errors([&] { return morph::log_as_json(content_->log); });
}

size_t Log::size() const { return static_cast<size_t>(content_->log.transformation_size()); }

std::string Log::kind(size_t step) const {
  const morph::RegisteredKind* kind = morph::kind_of(step_at(*this, step));
  return std::string(kind != nullptr ? kind->name : "unknown");
}

std::string Log::sentence(size_t step) const { return morph::sentence_for(step_at(*this, step)); }

Donors::Donors(std::shared_ptr<const Content> content) : content_(std::move(content)) {}

Donors::Donors(const std::vector<Module>& modules) {
  auto content = std::make_shared<Content>();
  for (const Module& module : modules) {
    content->donors.all.push_back({original_of(module).name, original_of(module).state.module});
  }
  content_ = std::move(content);
}

Donors Donors::none() { return Access::make<Donors>(); }

Donors Donors::bundled() {
  morph::Donors donors;
  for (const Words& words : morph::bundled_modules()) donors.all.push_back({"a bundled shader", morph::Module(words)});
  return Access::make<Donors>(std::move(donors));
}

}  // namespace spirv_morph
