#include "kinds/donate/donation.h"

#include <fmt/format.h>

#include <map>
#include <optional>

#include "edit/drafts/typing_rules.h"
#include "edit/flow/flow_rules.h"
#include "kinds/donate/guards.h"
#include "kinds/donate/translation.h"
#include "kinds/donors.h"

namespace morph {
namespace {

// In instructions, without debug information.
constexpr uint32_t kLargestFunction = 500;
constexpr uint32_t kLargestDonation = 800;
constexpr uint32_t kDeepestCallee = 5;
// About what the declarations of one donation take.
constexpr size_t kStepsForADonation = 30;
constexpr uint32_t kLivesafePercent = 75;
constexpr int kFunctionsTried = 4;

// Stops counting soon after kLargestFunction.
uint32_t donated_size(Function function) {
  uint32_t size = function.block_count();
  for (const Block block : function.blocks()) {
    for (const Inst inst : block.insts()) {
      if (!is_debug_info(inst) && ++size > kLargestFunction) return size;
    }
  }
  return size;
}

// Null if nothing stands in the way.
const char* obstacle_to_donating(Function function, const Analyses& analyses, const State& recipient) {
  if (!function.entry()) return "imported";
  if (donated_size(function) > kLargestFunction) return "too large";
  if (!is_kernel(recipient.module) && check_structure(function, analyses.flow(function))) {
    return "without the structured control flow that a shader needs";
  }
  return nullptr;
}

class Donation {
 public:
  Donation(Proposer& p, bool livesafe) : p_(p), declarations_(p), livesafe_(livesafe) {}

  // The copy, or nothing.
  Function donate(Function function, uint32_t depth = 0) {
    if (const auto known = copies_.find(function.id()); known != copies_.end()) return known->second;
    // A kernel's function may call itself.
    copies_[function.id()] = {};
    const uint32_t size = donated_size(function);
    if (depth > kDeepestCallee || size_ + size > kLargestDonation || !p_.has_room(size_t{2} * (size_ + size)) ||
        obstacle_to_donating(function, declarations_.donor_analyses, p_.state) != nullptr) {
      return {};
    }
    size_ += size;
    Draft draft(p_.state);
    const auto callee = [&](Function called) { return donate(called, depth + 1); };
    if (!translate_function(p_, declarations_, function, livesafe_, callee, draft)) return {};
    if (!livesafe_ || !submit(draft, true)) submit(draft, false);
    return copies_[function.id()] = p_.module.function(draft.function.id());
  }

 private:
  // Some loops cannot be limited: the new exit would bypass a definition, or there is no merge block to go to.
  bool submit(const Draft& draft, bool livesafe) {
    pb::TransformationAddFunction step;
    draft.write(step);
    if (livesafe) ask_for_livesafe(p_, draft, step);
    return p_.submit(step);
  }

  Proposer& p_;
  DonatedDeclarations declarations_;
  bool livesafe_;
  uint32_t size_ = 0;
  std::map<Id, Function> copies_;
};

void donate_from(Proposer& p, const Module& donor) {
  if (donor.functions().empty()) return;
  Donation donation(p, p.random.percent(kLivesafePercent));
  for (int i = 0; i < kFunctionsTried; ++i) {
    if (donation.donate(Function(&donor, FunctionHandle{p.random.between(1, donor.function_rows() - 1)}))) return;
  }
}

}  // namespace

void donate_any_function(Proposer& p) {
  const Donors* donors = p.options.donors;
  if (donors == nullptr || donors->size() == 0 || !p.has_steps_left(kStepsForADonation)) return;
  const size_t drawn = p.random.below(donors->size());
  if (drawn < donors->all.size()) return donate_from(p, donors->all[drawn].module);
  if (const auto donor = donors->read(drawn - donors->all.size())) donate_from(p, *donor);
}

std::optional<std::string> why_passed_over(const Donor& donor, const State& recipient) {
  const Analyses analyses;
  std::map<std::string, uint32_t> obstacles;
  for (const Function function : donor.module.functions()) {
    const char* obstacle = obstacle_to_donating(function, analyses, recipient);
    if (obstacle == nullptr) return std::nullopt;
    ++obstacles[obstacle];
  }
  if (obstacles.empty()) return "it has no functions";
  std::string reasons;
  for (const auto& [obstacle, count] : obstacles) {
    reasons += fmt::format("{}{} {}", reasons.empty() ? "" : ", ", count, obstacle);
  }
  return fmt::format("none of its functions can be copied ({})", reasons);
}

}  // namespace morph
