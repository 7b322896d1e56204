#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <utility>

#include "hunt/targets/compiler.h"
#include "hunt/text/text.h"
#include "spirv/environment.h"

namespace morph::hunt {
namespace {

// Those that keep a shader's meaning, interface and precision.
constexpr std::array kSafePasses = {"--ccp",
                                    "--cfg-cleanup",
                                    "--combine-access-chains",
                                    "--compact-ids",
                                    "--convert-local-access-chains",
                                    "--copy-propagate-arrays",
                                    "--eliminate-dead-branches",
                                    "--eliminate-dead-code-aggressive",
                                    "--eliminate-dead-const",
                                    "--eliminate-dead-functions",
                                    "--eliminate-dead-inserts",
                                    "--eliminate-dead-members",
                                    "--eliminate-dead-variables",
                                    "--eliminate-local-single-block",
                                    "--eliminate-local-single-store",
                                    "--fold-spec-const-op-composite",
                                    "--if-conversion",
                                    "--inline-entry-points-exhaustive",
                                    "--local-redundancy-elimination",
                                    "--loop-fission=4",
                                    "--loop-fusion=64",
                                    "--loop-invariant-code-motion",
                                    "--loop-peeling",
                                    "--loop-unroll",
                                    "--loop-unroll-partial=2",
                                    "--loop-unswitch",
                                    "--merge-blocks",
                                    "--merge-return",
                                    "--private-to-local",
                                    "--reduce-load-size",
                                    "--redundancy-elimination",
                                    "--scalar-replacement",
                                    "--simplify-instructions",
                                    "--ssa-rewrite",
                                    "--strength-reduction",
                                    "--strip-debug",
                                    "--unify-const",
                                    "--vector-dce",
                                    "--wrap-opkill"};
constexpr const char* kLegaliseFlag = "--legalize-hlsl";
// The help does not list them. These are the ones that change a shader that is legal already.
constexpr std::array kLegalisingPasses = {"--wrap-opkill",
                                          "--eliminate-dead-branches",
                                          "--merge-return",
                                          "--inline-entry-points-exhaustive",
                                          "--eliminate-dead-functions",
                                          "--private-to-local",
                                          "--eliminate-local-single-block",
                                          "--eliminate-local-single-store",
                                          "--eliminate-dead-code-aggressive",
                                          "--scalar-replacement=0",
                                          "--ssa-rewrite",
                                          "--combine-access-chains",
                                          "--ccp",
                                          "--loop-unroll",
                                          "--eliminate-dead-branches",
                                          "--simplify-instructions",
                                          "--copy-propagate-arrays",
                                          "--vector-dce",
                                          "--eliminate-dead-inserts",
                                          "--reduce-load-size",
                                          "--eliminate-dead-code-aggressive"};
// The one documented precondition among the passes.
constexpr const char* kMergeReturn = "--merge-return";
constexpr const char* kBeforeMergeReturn = "--eliminate-dead-branches";

// The help lists the passes of -O and -Os, one a line after two tabs.
Flags passes_in_help(const std::string& help, const std::string& level) {
  Flags passes;
  for (const std::string& line : lines_of(help.substr(std::min(help.size(), help.find("\n  " + level + "\n"))))) {
    const size_t tabs = line.find("\t\t");
    if (tabs != std::string::npos) passes.push_back("--" + line.substr(tabs + 2));
    if (tabs == std::string::npos && !passes.empty()) break;
  }
  return passes;
}

// The help lists the environments. Every release with SPIR-V 1.5 knows all of our capabilities.
Features features_in_help(std::string help) {
  std::erase_if(help, [](char c) { return c == ' ' || c == '\n'; });
  Features features = every_feature();
  for (; features.highest_version >= spirv_version(1, 5); features.highest_version -= spirv_version(0, 1)) {
    if (help.find("|" + environment_for(features.highest_version, false)) != std::string::npos) return features;
  }
  return {};
}

class SpirvOpt : public Compiler {
 public:
  SpirvOpt(const TargetSpec& spec, const Path& scratch, const std::atomic<bool>& cancel)
      : Compiler(spec, scratch, cancel) {
    const std::string& help = Compiler::help();
    for (const char* level : {"-O", "-Os"}) levels_[level] = passes_in_help(help, level);
    const auto is_known = [&](const char* flag) { return help.find(pass_name(flag)) != std::string::npos; };
    std::ranges::copy_if(kSafePasses, std::back_inserter(known_passes_), is_known);
    std::ranges::copy_if(kLegalisingPasses, std::back_inserter(levels_[kLegaliseFlag]), is_known);
    features_ = features_in_help(help);
    const Path beside = Path(spec.location).replace_filename("spirv-val");
    if (beside.has_parent_path() && std::filesystem::exists(beside)) own_validator_ = beside;
  }

  Flags passes(const Flags& flags) const override {
    Flags all;
    for (const std::string& flag : flags) {
      const auto level = levels_.find(flag);
      if (level != levels_.end() && level->second.empty()) return {};
      std::ranges::copy(level != levels_.end() ? level->second : Flags{flag}, std::back_inserter(all));
    }
    return all;
  }

  bool allows(const Flags& passes) const override {
    for (size_t at = 0; at < passes.size(); ++at) {
      if (passes[at] == kMergeReturn && (at == 0 || passes[at - 1] != kBeforeMergeReturn)) return false;
    }
    return true;
  }

 private:
  Route route(const Words& module, const Trial& trial) const override {
    ValidatorSettings settings = settings_for_output(module, trial);
    const Flags environment = {"--target-env=" + std::exchange(settings.target_env, "")};
    return {{joined(joined(joined(environment, settings.arguments()), trial.flags), {kIn, "-o", kOut}), "spv"}};
  }

  Path validator() const override { return own_validator_.empty() ? Compiler::validator() : own_validator_; }

  // The rules change between releases, and a compiler answers to those of its own.
  bool own_validator_accepts_output(const Words& module, const Trial& trial) const {
    if (own_validator_.empty()) return false;
    const Flags argv = joined(joined(spec().launcher, {own_validator_, output_path()}),
                              settings_for_output(module, trial).arguments());
    return run::run_process(argv, limits(trial), spec().environment).succeeded();
  }

  Observation observe(const Words& module, const Trial& trial) override {
    Observation seen = Compiler::observe(module, trial);
    if (seen.verdict == Verdict::InvalidOutput && !trial.sought && own_validator_accepts_output(module, trial)) {
      seen.conclude(Verdict::None, "only another release's validator rejects the output: " + seen.detail);
    }
    return seen;
  }

  Features supported_features(const Shader& /*shader*/) override { return features_; }

  Flags random_flags(Random& random, const std::vector<std::string>& avoided_passes) const override {
    Flags flags = {random.percent(60) ? "-O" : "-Os"};
    // As DXC runs it, with or without optimising.
    if (random.percent(8)) return random.coin() ? Flags{kLegaliseFlag} : Flags{kLegaliseFlag, flags[0]};
    if (known_passes_.empty() || random.percent(45)) return flags;
    // The first passes of a level prepare the ground for many of the others.
    flags = passes(flags);
    const bool keeps_level = random.percent(35);
    if (!keeps_level) flags.resize(random.coin() ? random.below(flags.size() / 2) : 0);
    for (uint32_t more = keeps_level ? 0 : random.between(3, 20); more > 0; --more) {
      const std::string flag = random.pick(known_passes_);
      if (flag == kMergeReturn) flags.emplace_back(kBeforeMergeReturn);
      flags.push_back(flag);
    }
    std::erase_if(flags,
                  [&](const std::string& flag) { return std::ranges::count(avoided_passes, pass_name(flag)) != 0; });
    if (!allows(flags)) std::erase(flags, kMergeReturn);
    return flags.empty() ? usual_flags() : flags;
  }

  std::map<std::string, Flags> levels_;
  Flags known_passes_;
  Features features_;
  Path own_validator_;
};

}  // namespace

const TargetSort& sorts::spirv_opt() {
  static const TargetSort sort{.name = "spirv-opt",
                               .diet = TargetSort::Diet::Anything,
                               .pipelines = {{1, {"-O"}}},
                               .keeps_form = true,
                               .can_be_forked = true,
                               .legalising_flag = kLegaliseFlag,
                               .make = make_as<SpirvOpt>};
  return sort;
}

}  // namespace morph::hunt
