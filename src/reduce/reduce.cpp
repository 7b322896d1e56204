#include "reduce/reduce.h"

#include <array>
#include <set>
#include <unordered_map>

#include "base/error.h"
#include "engine/search/search.h"
#include "reduce/cuts/cuts.h"
#include "reduce/renumber.h"
#include "run/comparison/compare.h"
#include "run/inputs/make_inputs.h"
#include "run/interpreter/interpreter.h"
#include "run/run_facts.h"

namespace morph::reduce {
namespace {

constexpr uint64_t kLeastFuel = uint64_t{1} << 14;
constexpr uint64_t kFuelTimesCurrent = 4;
// So that a cut may trade an instruction in a function for a type and a constant.
constexpr size_t kWeightOfCode = 3;

constexpr std::array kReductions = {
#define REDUCTION(name) &(name),
#include "reduce/cuts/reductions.def"
#undef REDUCTION
};

enum class Pace : uint8_t {
  // Many cuts at once, each taking with it whatever only fed it.
  Bold,
  // Many at once, leaving out those that the test has refused.
  Brisk,
  // Each on its own.
  Thorough,
};

size_t weight_of(const Words& module) {
  size_t weight = 0;
  bool is_code = false;
  for (size_t at = kHeaderWords; at < module.size(); at += module[at] >> spv::WordCountShift) {
    is_code |= (module[at] & spv::OpCodeMask) == spv::OpFunction;
    weight += is_code ? kWeightOfCode : 1;
  }
  return weight;
}

// Handles do not outlive a scene, but ids do.
uint64_t identity_of(size_t reduction, const Cut& cut) {
  const Inst subject = cut.subject;
  Words words = {static_cast<Word>(reduction), static_cast<Word>(cut.choice), subject.opcode(), subject.id()};
  for (uint32_t word = 0; subject.id() == 0 && word < subject.size(); ++word) words.push_back(subject[word]);
  return hash_words(words);
}

struct Candidate {
  Words module;
  std::shared_ptr<const run::Inputs> inputs;
  uint64_t inputs_key = 0;

  uint64_t key() const { return key_of_module(module) + inputs_key; }
};

// A cut can give an array the length of a huge default, and its inputs could then not be read back.
bool is_within_input_limits(const Module& module, run::Inputs inputs) {
  try {
    run::complete_inputs(module, {}, inputs);
    return true;
  } catch (const Error&) {
    return false;
  }
}

class Reducer {
 public:
  Reducer(Case start, const CaseTest& test, const ReduceOptions& options)
      : test_(test),
        options_(options),
        tester_(options.limits),
        current_{std::move(start.module), std::make_shared<const run::Inputs>(std::move(start.inputs))},
        best_(current_) {}

  ReduceResult run() {
    measure_fuel();
    const bool start_is_interesting = attempt(current_);
    if (start_is_interesting) {
      run_round(Pace::Bold);
      do {
        while (run_round(Pace::Brisk)) {
        }
      } while (run_round(Pace::Thorough));
    }
    const bool stopped_early = tester_.is_spent();
    Candidate tidy = best_;
    tidy.module = renumbered(best_.module);
    if (start_is_interesting && is_admissible(tidy)) attempt(tidy);
    return {start_is_interesting, {best_.module, *best_.inputs}, tester_.tests(), stopped_early};
  }

 private:
  bool runs() const { return options_.running != Running::Never; }

  // A cut can make a loop endless, so a candidate gets little more than the current module needs.
  void measure_fuel() {
    if (!runs()) return;
    const run::Outcome outcome = run::interpret(Module(current_.module), *current_.inputs);
    if (outcome.status != run::Status::Result) fail("the module has no result to keep: {}", run::describe(outcome));
    fuel_ = std::max(kLeastFuel, kFuelTimesCurrent * outcome.trace.steps);
  }

  bool is_admissible(const Candidate& candidate) {
    const auto [known, is_new] = admissible_.emplace(candidate.key(), false);
    if (!is_new || validation_error(candidate.module, options_.validator)) return known->second;
    if (!runs()) return known->second = true;
    const Module module(candidate.module);
    known->second = run::interpret(module, *candidate.inputs, {.fuel = fuel_}).status == run::Status::Result &&
                    is_within_input_limits(module, *candidate.inputs);
    return known->second;
  }

  bool attempt(const Candidate& candidate) {
    const auto ask = [&] { return test_(candidate.module, *candidate.inputs); };
    if (!tester_.is_interesting({candidate.key(), ask})) return false;
    current_ = candidate;
    if (line_count(current_.module) > line_count(best_.module)) return true;
    const bool is_news = current_.key() != best_.key() || tester_.tests() == 1;
    best_ = current_;
    if (is_news && options_.on_progress) options_.on_progress(best_.module, *best_.inputs, tester_.tests());
    return true;
  }

  static Candidate with_cuts(Candidate base, const Scene& scene, const Reduction& reduction, const Cuts& cuts,
                             Pace pace) {
    Draft draft(scene);
    // Last first, so that removing a member or a parameter does not move those that earlier cuts name.
    for (auto cut = cuts.rbegin(); cut != cuts.rend(); ++cut) {
      const Inst subject(&draft.module, cut->subject.handle());
      if (subject.opcode() == cut->subject.opcode()) reduction.apply(draft, subject, cut->choice);
    }
    base.module = draft.finish(pace == Pace::Bold ? Sweep::Values : Sweep::Declarations);
    if (draft.changed_inputs && *draft.changed_inputs != *base.inputs) {
      base.inputs_key = std::hash<std::string>()(run::hash_of_inputs(*draft.changed_inputs));
      base.inputs = std::make_shared<const run::Inputs>(std::move(*draft.changed_inputs));
    }
    return base;
  }

  void run_reduction(size_t number, Pace pace) {
    const Reduction& reduction = *kReductions[number];
    const Candidate base = current_;
    const Scene scene(base.module, *base.inputs, options_.running);
    Cuts cuts = reduction.list(scene);
    if (pace == Pace::Brisk)
      std::erase_if(cuts, [&](const Cut& cut) { return refused_.contains(identity_of(number, cut)); });

    const auto sparing = [&](const Subset& spared) {
      return with_cuts(base, scene, reduction, picked(cuts, without(indices_below(cuts.size()), spared)), pace);
    };
    const auto is_taken = [&](const Subset& spared) {
      if (tester_.is_spent()) return false;
      const Candidate candidate = sparing(spared);
      return weight_of(candidate.module) <= weight_of(current_.module) && is_admissible(candidate) &&
             attempt(candidate);
    };
    if (pace == Pace::Thorough) {
      Subset spared = indices_below(cuts.size());
      for (auto at = static_cast<uint32_t>(cuts.size()); at-- > 0 && !tester_.is_spent();) {
        if (is_taken(without(spared, {at}))) spared = without(spared, {at});
      }
      return;
    }
    // Validating is far cheaper than testing, so the cuts that it rules out are found first.
    const Subset ruled_out = needed_items(
        cuts.size(), [&](const Subset& spared) { return tester_.is_spent() || is_admissible(sparing(spared)); });
    cuts = picked(cuts, without(indices_below(cuts.size()), ruled_out));
    for (const uint32_t index : needed_items(cuts.size(), is_taken)) refused_.insert(identity_of(number, cuts[index]));
  }

  // Whether the best module got shorter, which it cannot do for ever.
  bool run_round(Pace pace) {
    const auto size = [&] { return std::pair(line_count(best_.module), best_.module.size()); };
    const auto before = size();
    for (size_t number = 0; number < kReductions.size() && !tester_.is_spent(); ++number) run_reduction(number, pace);
    if (size() >= before || tester_.is_spent()) return false;
    measure_fuel();
    return true;
  }

  const CaseTest& test_;
  const ReduceOptions& options_;
  Tester tester_;
  // It may be a little longer than the best, on the way to something shorter.
  Candidate current_;
  Candidate best_;
  uint64_t fuel_ = 0;
  std::unordered_map<uint64_t, bool> admissible_;
  std::set<uint64_t> refused_;
};

}  // namespace

ReduceResult reduce(Case start, const CaseTest& test, const ReduceOptions& options) {
  return Reducer(std::move(start), test, options).run();
}

uint32_t line_count(const Words& module) {
  uint32_t lines = kHeaderWords;
  for (size_t at = kHeaderWords; at < module.size(); at += module[at] >> spv::WordCountShift) ++lines;
  return lines;
}

}  // namespace morph::reduce
